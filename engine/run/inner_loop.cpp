#include "run/inner_loop.h"

#include <algorithm>

namespace polyplay::run {

using wasm::Value;

namespace {

/// Arithmetic in these types agrees with the addresses' own, modulo 2^32.
bool is_wide(const Type& type) {
  return type.kind == Type::kPointer || type.kind == Type::kArray ||
         (type.kind == Type::kInteger && type.bits >= 32);
}

/// The same for equal expressions, and different for others, even where one name hides another.
std::string key_of(const Expr& expr) {
  std::string key = to_c(expr);
  for_each_part(expr, [&](const Expr& part) {
    key += part.variable ? "#" + std::to_string(part.variable->index) : "";
  });
  return key;
}

/// How much `v++`, `v--`, `v += c` or `v -= c` adds.
std::optional<long long> step_of(const Expr& effect) {
  const bool assigns = effect.kind == Expr::kIncrement || effect.kind == Expr::kAssign;
  if (!assigns || (effect.op != Op::kAdd && effect.op != Op::kSubtract)) return std::nullopt;
  const Expr& target = *effect.operands[0];
  if (target.kind != Expr::kVariable || target.type->kind != Type::kInteger || !is_wide(*target.type))
    return std::nullopt;
  const std::optional<long long> amount =
      effect.kind == Expr::kIncrement ? 1 : constant_value(*effect.operands[1]);
  if (!amount) return std::nullopt;
  return effect.op == Op::kAdd ? *amount : -*amount;
}

}  // namespace

void InnerLoop::Linear::add(const Linear& other, std::uint32_t factor) {
  constant += other.constant * factor;
  stride += other.stride * factor;
  for (const auto& [key, term] : other.terms) {
    terms.try_emplace(key, Addend{term.expr, 0}).first->second.coefficient += term.coefficient * factor;
  }
}

bool InnerLoop::compile(Compiler& compiler, const model::Flow& flow, const model::FlowLoop& loop) {
  InnerLoop inner(compiler);
  if (!inner.recognise(flow, loop)) return false;
  inner.simd_ = !compiler.unit_.traced && inner.is_marked_simd(loop);
  inner.find_steps();
  inner.emit();
  return true;
}

/// One test at the top, then a chain of nodes back to it.
bool InnerLoop::recognise(const model::Flow& flow, const model::FlowLoop& loop) {
  for (model::NodeId id = loop.header; id <= loop.last; ++id) {
    const model::FlowNode& node = flow.nodes[id];
    if (node.loop != flow.nodes[loop.header].loop || node.is_switch() || node.successors.empty())
      return false;
    if (node.successors[0] != (id == loop.last ? loop.header : id + 1)) return false;
    if (node.block) {
      for (const Instruction& instruction : node.block->instructions) body_.push_back(&instruction);
    }
    if (!node.choice) continue;
    if (test_ || !body_.empty() || loop.contains(node.successors[1])) return false;
    test_ = node.choice;
    exit_ = node.successors[1];
  }
  return test_ != nullptr;
}

void InnerLoop::find_steps() {
  for_each_evaluated([&](const Expr& part) {
    if (part.kind == Expr::kAssign || part.kind == Expr::kIncrement) ++changes_[part.operands[0]->variable];
  });
  for (const Instruction* instruction : body_) {
    if (!instruction->effect) ++changes_[instruction->declares];
  }
  while (!body_.empty() && !body_.back()->declares) {
    const Expr& effect = *body_.back()->effect;
    const std::optional<long long> step = step_of(effect);
    const Variable* variable = step ? effect.operands[0]->variable : nullptr;
    if (!step || changes_[variable] != 1 || compiler_.lives_in_memory(*variable)) break;
    steps_.emplace_back(variable, *step);
    body_.pop_back();
  }
}

/// Whether it has one value all through the loop, and can be evaluated before it whatever happens.
bool InnerLoop::is_invariant(const Expr& expr) const {
  switch (expr.kind) {
    case Expr::kInteger:
    case Expr::kFloating:
      return true;
    case Expr::kVariable:
      return !changes_.contains(expr.variable) && expr.type->kind != Type::kFunction &&
             (expr.type->kind == Type::kArray || !compiler_.lives_in_memory(*expr.variable));
    case Expr::kUnary:
      if (expr.op == Op::kDereference || expr.op == Op::kAddressOf) return false;
      break;
    case Expr::kBinary:
      if ((expr.op == Op::kDivide || expr.op == Op::kRemainder) && expr.type->is_integer() &&
          constant_value(*expr.operands[1]).value_or(0) <= 0)
        return false;
      break;
    case Expr::kSubscript:
      if (expr.type->kind != Type::kArray) return false;
      break;
    case Expr::kConditional:
    case Expr::kCast:
      break;
    default:
      return false;
  }
  return expr.type->kind != Type::kVoid &&
         std::ranges::all_of(expr.operands, [&](const ExprPtr& operand) { return is_invariant(*operand); });
}

std::optional<InnerLoop::Linear> InnerLoop::linear(const Expr& expr) const {
  if (const std::optional<long long> constant = constant_value(expr))
    return Linear{{}, static_cast<std::uint32_t>(*constant), 0};
  const auto as_term = [&](long long stride) {
    return Linear{{{key_of(expr), {&expr, 1}}}, 0, static_cast<std::uint32_t>(stride)};
  };
  if (expr.kind == Expr::kVariable) {
    if (derived_.contains(expr.variable)) return derived_.at(expr.variable);
    const auto step = std::ranges::find(steps_, expr.variable, &decltype(steps_)::value_type::first);
    if (step != steps_.end()) return as_term(step->second);
  }
  const bool wide = is_wide(*expr.type) && std::ranges::all_of(expr.operands, [](const ExprPtr& operand) {
                      return is_wide(*operand->type);
                    });
  if (wide && expr.kind == Expr::kCast) return linear(*expr.operands[0]);
  if (expr.kind == Expr::kSubscript && expr.type->kind == Type::kArray) return address_of(expr);
  if (wide && expr.type->is_integer() && expr.op == Op::kNegate) {
    const std::optional<Linear> operand = linear(*expr.operands[0]);
    Linear negated;
    if (operand) negated.add(*operand, ~0U);
    return operand ? std::optional(negated) : std::nullopt;
  }
  if (wide && expr.kind == Expr::kBinary && expr.type->is_integer() && expr.operands[0]->type->is_integer()) {
    std::optional<Linear> left = linear(*expr.operands[0]);
    std::optional<Linear> right = linear(*expr.operands[1]);
    if (left && right && (expr.op == Op::kAdd || expr.op == Op::kSubtract)) {
      left->add(*right, expr.op == Op::kAdd ? 1 : ~0U);
      return left;
    }
    if (left && right && expr.op == Op::kMultiply && (left->terms.empty() || right->terms.empty())) {
      Linear product;
      left->terms.empty() ? product.add(*right, left->constant) : product.add(*left, right->constant);
      return product;
    }
  }
  return is_invariant(expr) ? std::optional(as_term(0)) : std::nullopt;
}

std::optional<InnerLoop::Linear> InnerLoop::address_of(const Expr& subscript) const {
  std::optional<Linear> base = linear(*subscript.operands[0]);
  const std::optional<Linear> index = linear(*subscript.operands[1]);
  const std::optional<long long> stride = compiler_.stride_of(*subscript.operands[0]);
  if (!base || !index || !stride) return std::nullopt;
  base->add(*index, static_cast<std::uint32_t>(*stride));
  return base;
}

void InnerLoop::survey(const Expr& expr, bool certain) {
  if (!expr.operands.empty() && is_invariant(expr)) return invariants_.push_back(&expr);
  if (expr.kind == Expr::kSubscript && expr.type->kind != Type::kArray) {
    if (std::optional<Linear> address = address_of(expr))
      return subscripts_.push_back({&expr, std::move(*address), certain});
  }
  const bool short_circuits =
      expr.kind == Expr::kConditional || is_logical(expr.op) || expr.op == Op::kAddressOf;
  for (size_t k = 0; k < expr.operands.size(); ++k)
    survey(*expr.operands[k], certain && !(short_circuits && (k > 0 || expr.kind == Expr::kUnary)));
}

void InnerLoop::start_cursors() {
  std::map<std::string, std::vector<const Subscript*>> groups;
  for (const Subscript& subscript : subscripts_) {
    std::string key;
    for (const auto& [name, term] : subscript.address.terms)
      key.append(std::to_string(term.coefficient)).append("*").append(name).append(";");
    groups[key].push_back(&subscript);
  }
  for (const auto& [key, group] : groups) {
    // An offset in a load does not wrap round, so it counts from the lowest address that is surely used.
    const auto constant = [](const Subscript* subscript) {
      return static_cast<std::int32_t>(subscript->address.constant);
    };
    const Subscript* base = std::ranges::min(
        group, {}, [&](const Subscript* each) { return std::pair(!each->certain, constant(each)); });
    const auto stride = static_cast<std::int32_t>(base->address.stride);
    const int local = compiler_.new_local(Value::kI32);
    code_.i32(constant(base));
    for (const auto& [name, term] : base->address.terms) {
      compiler_.index(*term.expr);
      code_.i32(term.coefficient).op(wasm::kI32Mul).op(wasm::kI32Add);
    }
    code_.set(local);
    pointers_.push_back({local, 0, stride});
    for (const Subscript* each : group) {
      const long long offset = static_cast<long long>(constant(each)) - constant(base);
      compiler_.cursors_[each->expr] = {local, offset, stride, offset == 0 || (base->certain && offset > 0)};
    }
  }
}

void InnerLoop::for_each_evaluated(const std::function<void(const Expr&)>& visit) const {
  for_each_part(*test_, visit);
  for (const Instruction* instruction : body_) {
    if (instruction->effect) for_each_part(*instruction->effect, visit);
  }
}

/// Of one iteration, if they surely fit the trace.
std::optional<int> InnerLoop::most_accesses() const {
  constexpr int kMost = kTraceBytes / 8;
  int accesses = 0;
  for_each_evaluated([&](const Expr& part) {
    const bool is_place = part.kind == Expr::kSubscript || part.op == Op::kDereference;
    accesses = std::min(kMost, accesses + (part.kind == Expr::kCall ? kMost : is_place ? 2 : 0));
  });
  return accesses < kMost ? std::optional(accesses) : std::nullopt;
}

/// Null unless each iteration writes memory just once, through a cursor.
const InnerLoop::Subscript* InnerLoop::only_store() const {
  std::vector<const Expr*> stores;
  for_each_evaluated([&](const Expr& part) {
    if (part.kind == Expr::kCall) stores.push_back(&part);
    if (part.kind != Expr::kAssign && part.kind != Expr::kIncrement) return;
    const Expr& target = *part.operands[0];
    if (target.kind != Expr::kVariable || compiler_.lives_in_memory(*target.variable))
      stores.push_back(&target);
  });
  const auto store = std::ranges::find(subscripts_, stores.empty() ? nullptr : stores[0], &Subscript::expr);
  return stores.size() == 1 && store != subscripts_.end() && store->certain ? &*store : nullptr;
}

/// Lets loads of what the iteration before stored read a local, which this fills for the first iteration.
/// Returns that local, and the one whose value it must take at the end of each iteration.
std::optional<std::pair<int, int>> InnerLoop::forward_store() {
  const Subscript* store = compiler_.unit_.traced ? nullptr : only_store();
  if (!store) return std::nullopt;
  Compiler::Cursor& written = compiler_.cursors_.at(store->expr);
  const Type& type = *store->expr->type;
  if (written.stride != 0 && std::abs(written.stride) < size_in_bytes(type)) return std::nullopt;
  std::vector<const Subscript*> loads;
  for (const Subscript& other : subscripts_) {
    const Compiler::Cursor& cursor = compiler_.cursors_.at(other.expr);
    const Type& own = *other.expr->type;
    if (cursor.local == written.local && cursor.offset == written.offset - written.stride &&
        own.kind == type.kind && own.bits == type.bits && own.is_signed == type.is_signed)
      loads.push_back(&other);
  }
  const auto certain = std::ranges::find(loads, true, &Subscript::certain);
  if (certain == loads.end()) return std::nullopt;
  const int last = compiler_.new_local(value_type(type));
  compiler_.read(compiler_.place(*(*certain)->expr));
  code_.set(last);
  for (const Subscript* load : loads) compiler_.cursors_.at(load->expr).read_from = last;
  written.copy_to = written.stride == 0 ? last : compiler_.new_local(value_type(type));
  return std::pair(last, written.copy_to);
}

void InnerLoop::advance(int iterations) {
  for (const auto& [variable, step] : steps_) {
    const int local = compiler_.local_of(*variable);
    code_.get(local).constant(value_type(*variable->type), step * iterations);
    compiler_.operation(Op::kAdd, *variable->type);
    code_.set(local);
  }
  for (const Compiler::Cursor& pointer : pointers_) {
    if (pointer.stride != 0)
      code_.get(pointer.local).i32(pointer.stride * iterations).op(wasm::kI32Add).set(pointer.local);
  }
}

void InnerLoop::emit() {
  survey(*test_, false);
  for (const Instruction* instruction : body_) {
    if (!instruction->effect) continue;
    survey(*instruction->effect, true);
    const Variable* declared = instruction->declares;
    if (!declared || changes_[declared] != 1 || !declared->type->is_integer() || !is_wide(*declared->type) ||
        declared->address_taken)
      continue;
    if (std::optional<Linear> value = linear(*instruction->effect->operands[1]))
      derived_[declared] = std::move(*value);
  }
  compiler_.temporaries_used_.clear();
  for (const Expr* invariant : invariants_) {
    const int local = compiler_.new_local(value_type(*invariant->type, invariant->range));
    compiler_.value(*invariant);
    code_.set(local);
    compiler_.hoisted_[invariant] = local;
  }
  start_cursors();
  if (const Type* element = simd_ ? vector_element() : nullptr) vector_loop(*element);

  compiler_.condition(*test_);
  code_.open(wasm::kIf);
  const std::optional<std::pair<int, int>> forwarded = forward_store();
  code_.open(wasm::kLoop);
  if (const std::optional<int> accesses = compiler_.unit_.traced ? most_accesses() : std::nullopt) {
    compiler_.make_trace_room(*accesses);
    compiler_.has_trace_room_ = true;
  }
  for (const Instruction* instruction : body_) compiler_.instruction(*instruction);
  if (forwarded) code_.get(forwarded->second).set(forwarded->first);
  advance(1);
  compiler_.condition(*test_);
  code_.op(wasm::kBrIf, 0).op(wasm::kEnd).op(wasm::kEnd).op(wasm::kBr, compiler_.label_of(exit_));
  compiler_.has_trace_room_ = false;
  compiler_.hoisted_.clear();
  compiler_.cursors_.clear();
}

}  // namespace polyplay::run
