// From a flow graph to WebAssembly's nested blocks. Flow orders nodes so that each loop is consecutive and
// other edges lead forward, so a forward branch is a `block` that ends just before its target.
#include <algorithm>

#include "run/compiler.h"
#include "run/inner_loop.h"

namespace polyplay::run {

using model::NodeId;
using wasm::Value;

int Compiler::new_local(Value type) {
  out_.locals.push_back(type);
  return static_cast<int>(out_.signature.parameters.size() + out_.locals.size()) - 1;
}

int Compiler::temporary(Value type) {
  std::vector<int>& pool = temporaries_[type];
  size_t& used = temporaries_used_[type];
  if (used == pool.size()) pool.push_back(new_local(type));
  return pool[used++];
}

wasm::Definition Compiler::compile_site() {
  const Site& site = unit_.site;
  is_site_ = true;
  if (unit_.traced && site.callees.empty()) trace_length_ = new_local(Value::kI32);
  if (unit_.traced) {
    code_.i32(0);
    set_trace_length();
  }
  std::vector<std::pair<const Variable*, const Datum*>> scalars;
  for (const Variable* input : site.inputs) {
    const Datum& datum = *input_of(*input);
    if (lives_in_memory(*input) || input->storage == Variable::kGlobal) continue;
    if (input->type->kind == Type::kPointer) {
      code_.i32(datum.origin());
    } else {
      code_.i32(datum.start);
      load(*input->type, 0);
      scalars.emplace_back(input, &datum);
    }
    code_.set(local_of(*input));
  }
  flow(*site.function, site.entry, site.exit, false);
  for (const auto& [input, datum] : scalars) {
    if (!datum->is_result) continue;
    code_.i32(datum->start).get(local_of(*input));
    store(*input->type, 0);
  }
  if (unit_.traced) get_trace_length().op(wasm::kCall, kFlush);
  return std::move(out_);
}

wasm::Definition Compiler::compile_callee(const Function& function) {
  for (const Variable* parameter : function.parameters) {
    if (parameter->address_taken)
      cannot_run(parameter->name, "it is a parameter whose address is taken", parameter->range);
    locals_[parameter] = static_cast<int>(out_.signature.parameters.size());
    out_.signature.parameters.push_back(value_type(*parameter->type, parameter->range));
  }
  out_.signature.result = value_type(*function.name->type->element, function.name->range);
  const bool returns_value = out_.signature.result != Value::kNone;
  flow(function, function.body.entry, function.exit, returns_value);
  if (returns_value) code_.constant(out_.signature.result, 0);
  return std::move(out_);
}

void Compiler::flow(const Function& function, BlockId entry, BlockId exit, bool returns_value) {
  const model::Flow graph(function, entry, exit);
  if (!graph.irreducible_edges.empty())
    cannot_run("goto", "it jumps into the middle of a loop", function.body.range);
  returns_value_ = returns_value;
  level(graph, 0, graph.exit(), model::kNone);
}

/// Nodes [first, last], which are the whole graph or one loop.
void Compiler::level(const model::Flow& flow, NodeId first, NodeId last, model::LoopId loop) {
  const auto needs_label = [&](NodeId id) {
    return flow.nodes[id].loop == loop && std::ranges::any_of(flow.nodes[id].predecessors, [&](NodeId from) {
             return from < id && (from != id - 1 || flow.nodes[from].choice || flow.nodes[from].loop != loop);
           });
  };
  for (NodeId id = last; id > first; --id) {
    if (!needs_label(id)) continue;
    code_.open(wasm::kBlock);
    labels_.push_back(id);
  }
  for (NodeId id = first; id <= last; ++id) {
    const model::FlowNode& node = flow.nodes[id];
    if (node.loop != loop) {
      const model::FlowLoop& inner = flow.loops[node.loop];
      if (unit_.concurrency || !InnerLoop::compile(*this, flow, inner)) {
        const bool is_concurrent = start_concurrent(flow, inner);
        code_.open(wasm::kLoop);
        labels_.push_back(id);
        if (is_concurrent) choose_iteration();
        level(flow, id, inner.last, node.loop);
        if (is_concurrent) open_loops_.pop_back();
        labels_.pop_back();
        code_.op(wasm::kEnd);
      }
      id = inner.last;
      continue;
    }
    if (id > first && needs_label(id)) {
      code_.op(wasm::kEnd);
      labels_.pop_back();
    }
    if (node.block) {
      for (const Instruction& each : node.block->instructions) instruction(each);
    }
    leave(flow, id);
  }
}

int Compiler::label_of(NodeId target) const {
  const auto found = std::find(labels_.rbegin(), labels_.rend(), target);
  if (found == labels_.rend()) throw std::logic_error("a branch has no label");
  return static_cast<int>(found - labels_.rbegin());
}

void Compiler::leave(const model::Flow& flow, NodeId id) {
  const model::FlowNode& node = flow.nodes[id];
  temporaries_used_.clear();
  if (node.block && node.block->terminator.kind == Terminator::kReturn && node.block->terminator.value) {
    const Expr& result = *node.block->terminator.value;
    if (returns_value_) {
      value(result);
      code_.op(wasm::kReturn);
      return;
    }
    is_site_ ? keep_result(result) : effect(result);
  }
  if (node.choice) watch(node.choice->range);
  if (node.is_switch()) {
    const Value type = value_type(*node.choice->type);
    const int chosen = temporary(type);
    value(*node.choice);
    code_.set(chosen);
    for (size_t k = 0; k + 1 < node.successors.size(); ++k) {
      code_.get(chosen).constant(type, node.block->terminator.cases[k]);
      comparison(Op::kEqual, *node.choice->type);
      code_.op(wasm::kBrIf, label_of(node.successors[k]));
    }
  } else if (node.choice) {
    condition(*node.choice);
    code_.op(wasm::kBrIf, label_of(node.successors[0]));
  }
  if (node.successors.empty()) {
    if (id != flow.exit()) code_.op(wasm::kUnreachable);
    return;
  }
  const NodeId next = node.successors.back();
  const bool falls_through = next == id + 1 && flow.encloses(node.loop, flow.nodes[next].loop);
  if (!falls_through) code_.op(wasm::kBr, label_of(next));
}

/// Stores the value that the site's function returns.
void Compiler::keep_result(const Expr& result) {
  const Datum* cell = unit_.memory.find(kReturnCell);
  if (!cell) return effect(result);
  code_.i32(cell->start);
  value(result);
  if (result.type->kind == Type::kPointer) {
    // The address of a temporary depends on which others came before it.
    const int pointer = temporary(Value::kI32);
    code_.tee(pointer).i32(-1).get(pointer).i32(unit_.memory.end).op(wasm::kI32LtU).op(wasm::kSelect);
  } else {
    convert(*result.type, *cell->element);
  }
  store(*cell->element, 0);
}

void Compiler::watch(SourceRange range) {
  const auto holds = [&](SourceRange text) { return text.contains(range); };
  if (unit_.traced && std::ranges::any_of(unit_.watched, holds))
    code_.i32(unit_.memory.find(kRanCell)->start).i32(1).op(wasm::kI32Store).memory_operand(0);
}

void Compiler::instruction(const Instruction& instruction) {
  temporaries_used_.clear();
  watch(instruction.range);
  if (instruction.declares) {
    declare_variable(instruction);
  } else if (instruction.effect) {
    effect(*instruction.effect);
  }
}

}  // namespace polyplay::run
