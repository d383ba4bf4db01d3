// The concurrent kernel's loops and accesses; see concurrency.h. A marked loop becomes
//
//     run its header alone, to count the iterations;  enter
//     loop:  if (count > 0) { i = first + --count * step;  next iteration;  spoil the private scalars }
//            else { i = its value after the loop;  leave;  restore the private scalars }
//            the loop's own test, body and increment
#include <algorithm>

#include "run/compiler.h"

namespace polyplay::run {

using wasm::Value;

namespace {

/// As wasm_bindings/src/run/races.ts numbers them.
enum LoopEvent : std::uint8_t { kEnter, kNextIteration, kLeave };

/// What a private scalar holds when an iteration starts.
constexpr int kSpoiledValue = 113;

}  // namespace

bool Compiler::start_concurrent(const model::Flow& flow, const model::FlowLoop& loop) {
  if (!is_site_ || !unit_.concurrency) return false;
  const auto marked = unit_.concurrency->loops.find(loop.source_header);
  if (marked == unit_.concurrency->loops.end()) return false;
  OpenLoop open{&marked->second};
  const Expr* test = nullptr;
  const Expr* increment = nullptr;
  std::map<int, const Expr*> copies;
  const auto survey = [&](const Expr& part) {
    if (part.kind == Expr::kAssign || part.kind == Expr::kIncrement)
      open.assigned.insert(part.operands[0]->variable);
    if (part.kind == Expr::kVariable && !open.loop->range.contains(part.variable->range) &&
        open.owns(*part.variable))
      copies[part.variable->index] = &part;
  };
  for (model::NodeId id = loop.header; id <= loop.last; ++id) {
    const model::FlowNode& node = flow.nodes[id];
    if (!test) test = node.choice;
    if (!node.block) continue;
    for (const Instruction& each : node.block->instructions) {
      if (!each.effect) continue;
      for_each_part(*each.effect, survey);
      if (each.in_loop_header) increment = each.effect.get();
    }
  }
  if (!test || !increment || !increment->operands[0]->variable)
    throw std::logic_error("an OpenMP loop does not have the canonical form");
  open.counter = increment->operands[0].get();
  for (const auto& [index, name] : copies) {
    if (name->variable != open.counter->variable) open.copies.emplace_back(name, -1);
  }

  const Type& type = *open.counter->type;
  const Value kind = value_type(type);
  for (int* local : {&open.first, &open.step, &open.count, &open.end}) *local = new_local(kind);
  temporaries_used_.clear();
  value(*open.counter);
  code_.set(open.first).constant(kind, 0).set(open.count).open(wasm::kLoop);
  condition(*test);
  code_.open(wasm::kIf);
  value(*open.counter);
  code_.set(open.step);
  effect(*increment);
  value(*open.counter);
  code_.get(open.step);
  operation(Op::kSubtract, type);
  code_.set(open.step).get(open.count).constant(kind, 1);
  operation(Op::kAdd, type);
  code_.set(open.count).op(wasm::kBr, 1).op(wasm::kEnd).op(wasm::kEnd);
  value(*open.counter);
  code_.set(open.end);

  open.name = note({open.counter->variable->name});
  code_.i32(kEnter).i32(open.name).op(wasm::kCall, kLoop);
  open_loops_.push_back(std::move(open));
  for (auto& [name, saved] : open_loops_.back().copies) {
    if (!name->type->is_integer() && name->type->kind != Type::kFloating) continue;
    value(*name);
    code_.set(saved = new_local(value_type(*name->type)));
  }
  return true;
}

void Compiler::choose_iteration() {
  const OpenLoop& open = open_loops_.back();
  const Type& type = *open.counter->type;
  const Value kind = value_type(type);
  const auto assign = [&](const Expr& name) {
    const int source = temporary(value_type(*name.type));
    code_.set(source);
    write(place(name), source);
  };
  code_.get(open.count).constant(kind, 0);
  comparison(Op::kNotEqual, type);
  code_.open(wasm::kIf).i32(kNextIteration).i32(open.name).op(wasm::kCall, kLoop);
  code_.get(open.count).constant(kind, 1);
  operation(Op::kSubtract, type);
  code_.tee(open.count).get(open.step);
  operation(Op::kMultiply, type);
  code_.get(open.first);
  operation(Op::kAdd, type);
  assign(*open.counter);
  for (const auto& [name, saved] : open.copies) {
    forget(*name->variable);
    if (saved < 0 || open.loop->copied.contains(name->variable->name)) continue;
    code_.constant(value_type(*name->type), name->type->kind == Type::kBool ? 1 : kSpoiledValue);
    assign(*name);
  }
  code_.op(wasm::kElse).i32(kLeave).i32(open.name).op(wasm::kCall, kLoop).get(open.end);
  assign(*open.counter);
  for (const auto& [name, saved] : open.copies) {
    if (saved < 0) continue;
    code_.get(saved);
    assign(*name);
  }
  code_.op(wasm::kEnd);
}

bool Compiler::OpenLoop::owns(const Variable& variable) const {
  return (counter && counter->variable == &variable) || loop->range.contains(variable.range) ||
         loop->privates.contains(variable.name) || loop->copied.contains(variable.name);
}

/// A variable that is not in memory has its index for an address, and no size.
void Compiler::forget(const Variable& variable) {
  if (open_loops_.empty()) return;
  if (lives_in_memory(variable)) {
    const Datum* input = input_of(variable);
    input ? code_.i32(input->start) : code_.get(local_of(variable));
    size_of(*variable.type, variable.range);
  } else {
    code_.i32(variable.index).i32(0);
  }
  code_.op(wasm::kCall, kForget);
}

void Compiler::report_access(const Place& place, bool writes) {
  if (!unit_.concurrency || (is_site_ && open_loops_.empty())) return;
  const Expr& access = *place.expr;
  const Variable* root = root_variable(access);
  if (is_site_) {
    const auto reduces = [&](const OpenLoop& open) {
      return root && open.loop->reduced.contains(root->name);
    };
    const auto holds = [&](SourceRange statement) { return statement.contains(access.range); };
    if (std::ranges::any_of(open_loops_, reduces) || std::ranges::any_of(unit_.concurrency->exclusive, holds))
      return;
    if (root && unit_.concurrency->slices.contains(root->name)) return;
    const OpenLoop& innermost = open_loops_.back();
    if (access.kind == Expr::kVariable && innermost.owns(*access.variable)) return;
    if (!place.in_memory && !innermost.assigned.contains(access.variable)) return;
  } else if (!place.in_memory) {
    return;
  }
  code_.i32(note({to_c(access)})).i32(writes ? 1 : 0);
  if (place.in_memory) {
    code_.get(place.local).i32(size_in_bytes(*access.type).value_or(1));
  } else {
    code_.i32(access.variable->index).i32(0);
  }
  code_.op(wasm::kCall, kAccess);
}

}  // namespace polyplay::run
