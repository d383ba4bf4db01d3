#include "model/symbolic/evaluator.h"
#include "model/regions/author_pragmas.h"

#include <algorithm>

namespace polyplay::model {
namespace {

bool is_pointer(const Type& type) { return type.kind == Type::kPointer; }

/// The field's type and offset, looking into unnamed members.
const Field* field_of(const Type& type, const std::string& name) {
  if (type.record == nullptr) return nullptr;
  const auto found = std::ranges::find(type.record->fields, name, &Field::name);
  return found == type.record->fields.end() ? nullptr : &*found;
}

/// C for the number of parts in an array.
std::string length_text(const std::string& array, const std::string& part) {
  return "(sizeof " + part + " ? (long long)(sizeof " + array + " / sizeof " + part + ") : 0)";
}

bool follows_helper_store(const Item& item) {
  return std::ranges::any_of(item.memory,
                             [](const MemoryUse& use) { return use.writes && use.call != nullptr; });
}

bool is_measured_stride(const Expr& factor) {
  const Variable* variable = without_casts(factor).variable;
  return variable != nullptr && variable->stand_in && variable->stand_in->is_measured;
}

/// The type that `x++` computes in.
TypePtr promoted(const TypePtr& type) {
  if (!type->is_integer() || type->bits >= 32 || type->is_bit_precise) return type;
  return std::make_shared<Type>(Type{.kind = Type::kInteger, .bits = 32, .spelling = "int"});
}

}  // namespace

Term Evaluator::run(Item& item, Values& values) {
  item_ = &item;
  values_ = &values;
  if (const Variable* declared = item.instruction != nullptr ? item.instruction->declares : nullptr) {
    measure_now(*declared->type);
    if (trace_.tracks(declared)) {
      VariableUse& fresh = use(declared, declared->range);
      fresh.kills = true;
      values[trace_.slots.at(declared)] = terms_.make({.kind = Atom::kUndefined, .variable = declared});
    } else if (declared->type->kind == Type::kArray && declared->type->length) {
      trace_.outer_lengths[declared] = trace_.row_lengths.at(declared->type->length.get());
    }
  }
  Term result = kNone;
  if (item.expr != nullptr) {
    const bool is_test = item.expr == trace_.flow.nodes[item.node].choice && !item.expr->type->is_integer();
    result = is_test ? condition(*item.expr) : value(*item.expr);
  }
  // Floating arithmetic reads the rounding mode and sets flags, so it stays between the calls that use those.
  const auto is_floating = [](const Expr& part) { return part.type->kind == Type::kFloating; };
  if (scope_.program.uses_float_environment && item.expr != nullptr && item.ordered == nullptr &&
      has_part(*item.expr, is_floating)) {
    item.ordered = item.expr;
  }
  for (auto& [variable, used] : item.variables) used.after = values[trace_.slots.at(variable)];
  return result;
}

void Evaluator::measure(const Variable& variable, Values& values) {
  Item scratch;
  item_ = &scratch;
  values_ = &values;
  const auto still_holds = [&](const Expr& length) {
    bool holds = true;
    for_each_expr(length, [&](const Expr& part) {
      if (part.kind == Expr::kVariable) {
        holds &= part.type->is_integer() && scope_.facts.is_constant(part.variable) &&
                 !scope_.facts.is_hidden(part.variable, scope_.range) && can_name(scope_, part.variable);
      }
      holds &= part.kind != Expr::kCall && assigned_by(part) == nullptr;
    });
    return holds;
  };
  std::string object = variable.name;
  for (const Type* level = variable.type.get(); level->element; level = level->element.get()) {
    const std::string part = object + "[0]";
    const bool outermost = level == variable.type.get();
    if (level->length && still_holds(*level->length)) {
      trace_.row_lengths[level->length.get()] = value(*level->length);
    } else if (level->length && level->kind == Type::kArray) {
      const Type size{.kind = Type::kInteger, .bits = 64, .spelling = "long long"};
      const std::string text = length_text(object, part);
      trace_.row_lengths.try_emplace(level->length.get(), terms_.make({.kind = Atom::kApply,
                                                                       .type = std::make_shared<Type>(size),
                                                                       .variable = &variable,
                                                                       .format = text}));
    }
    if (const auto length = trace_.row_lengths.find(level->length.get());
        outermost && length != trace_.row_lengths.end()) {
      trace_.outer_lengths[&variable] = length->second;
    }
    object = part;
  }
  item_ = nullptr;
}

void Evaluator::measure_now(const Type& type) {
  for (const Expr* length : lengths_in(type)) {
    // A typedef's lengths were fixed where it was declared, which is not here.
    const bool written_here = scope_.range.contains(length->range);
    if (written_here || !trace_.row_lengths.contains(length)) {
      const Term now = value(*length);
      trace_.row_lengths[length] = written_here || terms_.as_constant(now) ? now : unknown(*length);
    }
  }
}

Term Evaluator::size_of(const Type& type) {
  if (type.kind != Type::kArray) return terms_.constant(std::max(size_in_bytes(type).value_or(1), 1LL));
  Term length = kNone;
  if (const auto known = trace_.row_lengths.find(type.length.get()); known != trace_.row_lengths.end()) {
    length = known->second;
  } else if (const auto whole = size_in_bytes(type), one = size_in_bytes(*type.element); whole && one > 0) {
    length = terms_.constant(*whole / one.value_or(1));
  } else if (type.length && without_casts(*type.length).kind == Expr::kInteger) {
    length = terms_.constant(without_casts(*type.length).value);
  } else {
    length = type.length ? terms_.unknown(item_->node) : open_length(terms_, type);
  }
  return terms_.multiply(terms_.make({.kind = Atom::kRow, .operands = {length}}), size_of(*type.element));
}

Term Evaluator::value(const Expr& expr) {
  const Term result = compute(expr);
  trace_.values[&expr] = result;
  return result;
}

Term Evaluator::guarded_value(const Expr& expr, Term condition) {
  const Term outer = std::exchange(guard_, terms_.select(guard_, condition, Terms::kZero));
  const Term result = value(expr);
  guard_ = outer;
  return result;
}

Term Evaluator::condition(const Expr& expr) {
  const Term tested = value(expr);
  return is_symbolic(*expr.type) ? note_risk(convert(terms_, tested, *expr.type, boolean_type(), expr))
                                 : terms_.truth(tested);
}

Term Evaluator::note_risk(Term value) {
  const AtomId id = terms_.as_atom(value);
  if (id != kNone && terms_.atom(id).may_fault)
    item_->risky.push_back({value, guard_, trace_.stops.size(), follows_helper_store(*item_)});
  return value;
}

Term Evaluator::compute(const Expr& expr) {
  switch (expr.kind) {
    case Expr::kInteger:
      return terms_.constant(expr.value < 0 && !expr.type->is_signed ? expr.value + power(64) : expr.value);
    case Expr::kFloating:
      return terms_.make({.kind = Atom::kApply, .type = expr.type, .format = expr.text});
    case Expr::kVariable:
      if (expr.type->kind == Type::kFunction) return unknown(expr);
      return read(place(expr), expr);
    case Expr::kSubscript:
    case Expr::kMember:
      return read(place(expr), expr);
    case Expr::kUnary:
      return unary(expr);
    case Expr::kBinary:
      return binary(expr);
    case Expr::kAssign:
    case Expr::kIncrement:
      return assignment(expr);
    case Expr::kConditional: {
      const Term test = condition(*expr.operands[0]);
      const Expr& last = *expr.operands[2];
      const Variable* callee = last.kind == Expr::kCall ? callee_of(last) : nullptr;
      const Term then = guarded_value(*expr.operands[1], test);
      if (callee != nullptr && callee->name == "__builtin_unreachable") {
        item_->promises.push_back({test, guard_});
        return then;
      }
      const Term otherwise = guarded_value(last, terms_.negation(test));
      const bool is_number = expr.type->is_integer() || is_pointer(*expr.type);
      return is_number ? terms_.select(test, then, otherwise) : unknown(expr);
    }
    case Expr::kCast:
      return cast(expr);
    case Expr::kCall:
      return call(expr);
    case Expr::kSizeOf: {
      if (!has_size(*expr.operand_type)) return unknown(expr);
      for (const Expr* length : lengths_in(*expr.operand_type)) {
        if (scope_.range.contains(length->range) && !trace_.row_lengths.contains(length)) {
          trace_.row_lengths[length] = value(*length);
        }
      }
      return size_of(*expr.operand_type);
    }
    case Expr::kOpaque:
      return opaque(expr);
    case Expr::kInitializer:
      for (const ExprPtr& operand : expr.operands) value(*operand);
      return unknown(expr);
    case Expr::kString:
      break;
  }
  return unknown(expr);
}

Term Evaluator::opaque(const Expr& expr) {
  item_->wild_reader = item_->wild_writer = item_->ordered = &expr;
  for (const ExprPtr& operand : expr.operands) value(*operand);
  return unknown(expr);
}

Term Evaluator::unary(const Expr& expr) {
  const Expr& operand = *expr.operands[0];
  if (expr.op == Op::kDereference) return read(place(expr), expr);
  if (expr.op == Op::kAddressOf)
    return operand.type->kind == Type::kFunction ? unknown(expr) : address(place(operand));
  if (expr.op == Op::kNot) return terms_.negation(condition(operand));
  const Term inner = value(operand);
  if (!is_symbolic(*expr.type)) return unknown(expr);
  if (expr.op == Op::kPlus) return inner;
  if (expr.type->kind == Type::kFloating) {
    return note_risk(arithmetic(terms_, Op::kMultiply, terms_.constant(-1), inner, expr.type, expr));
  }
  return arithmetic(terms_, Op::kSubtract, terms_.constant(expr.op == Op::kComplement ? -1 : 0), inner,
                    expr.type, expr);
}

Term Evaluator::binary(const Expr& expr) {
  const Expr& left = *expr.operands[0];
  const Expr& right = *expr.operands[1];
  if (is_logical(expr.op)) {
    const bool is_and = expr.op == Op::kAnd;
    const Term first = condition(left);
    const Term runs = is_and ? first : terms_.negation(first);
    const Term outer = std::exchange(guard_, terms_.select(guard_, runs, Terms::kZero));
    const Term second = condition(right);
    guard_ = outer;
    return is_and ? terms_.select(first, second, Terms::kZero) : terms_.select(first, Terms::kOne, second);
  }
  if (expr.op == Op::kMultiply && is_measured_stride(left) != is_measured_stride(right)) {
    const Term rows = value(is_measured_stride(left) ? right : left);
    const Term stride = guarded_value(is_measured_stride(left) ? left : right, terms_.truth(rows));
    return combine(expr.op, rows, left.type, stride, *right.type, expr);
  }
  const Term a = value(left);
  const Term b = value(right);
  return expr.op == Op::kComma ? b : combine(expr.op, a, left.type, b, *right.type, expr);
}

Term Evaluator::combine(Op op, Term a, const TypePtr& left, Term b, const Type& right, const Expr& expr) {
  if (!is_symbolic(*left) || !is_symbolic(right)) return unknown(expr);
  if ((op != Op::kAdd && op != Op::kSubtract) || (!is_pointer(*left) && !is_pointer(right))) {
    return note_risk(arithmetic(terms_, op, a, b, left, expr));
  }
  const Term size = size_of(is_pointer(*left) ? *left->element : *right.element);
  if (is_pointer(*left) && is_pointer(right)) {
    const std::optional<Int> bytes = terms_.as_constant(terms_.without_rows(size));
    const Term gap = terms_.without_rows(terms_.subtract(a, b));
    return bytes > 0 ? terms_.division(Atom::kFloor, gap, bytes.value_or(1)) : unknown(expr);
  }
  if (is_pointer(right)) std::swap(a, b);
  return terms_.add(
      a, terms_.scale(terms_.multiply(terms_.modulo_bits(b, 64), size), op == Op::kSubtract ? -1 : 1));
}

Term Evaluator::assignment(const Expr& expr) {
  const Expr& target = *expr.operands[0];
  const Place where = place(target);
  if (expr.kind == Expr::kAssign && expr.op == Op::kNone) {
    const Term assigned = value(*expr.operands[1]);
    write(where, target, assigned);
    return where.whole ? unknown(expr) : assigned;  // A bit-field may not hold all of it.
  }
  const Term old = read(where, target);
  const bool steps = expr.kind == Expr::kIncrement;
  const Term operand = steps ? Terms::kOne : value(*expr.operands[1]);
  const TypePtr wide = steps || !expr.operand_type ? promoted(target.type) : expr.operand_type;
  Term result = kNone;
  if (is_pointer(*target.type)) {
    const Type index{.kind = Type::kInteger, .bits = 64};
    result = combine(expr.op, old, target.type, operand, steps ? index : *expr.operands[1]->type, expr);
  } else if (target.type->is_integer() && wide->is_integer() && is_symbolic(*wide)) {
    const Term exact =
        combine(expr.op, convert(terms_, old, *target.type, wide, expr), wide, operand, *wide, expr);
    result = convert(terms_, exact, *wide, target.type, expr);
  } else {
    result = unknown(expr);
  }
  write(where, target, result);
  return expr.postfix ? old : result;
}

Term Evaluator::cast(const Expr& expr) {
  const Expr& operand = *expr.operands[0];
  if (operand.type->kind == Type::kArray) {
    return operand.kind == Expr::kString ? unknown(expr) : address(place(operand));
  }
  if (!expr.implicit) measure_now(*expr.type);
  const Term inner = value(operand);
  if (!is_symbolic(*operand.type) || !is_symbolic(*expr.type)) return unknown(expr);
  const Type* from = is_pointer(*operand.type) ? &innermost(*operand.type->element) : nullptr;
  const Type* to = is_pointer(*expr.type) ? &innermost(*expr.type->element) : nullptr;
  const bool unsized = (from != nullptr && !has_size(*from)) || (to != nullptr && !has_size(*to));
  if (unsized && inner != Terms::kZero &&
      (from == nullptr || to == nullptr || from->spelling != to->spelling)) {
    return terms_.add(inner, terms_.unknown(item_->node));
  }
  return note_risk(convert(terms_, inner, *operand.type, expr.type, expr));
}

Evaluator::Place Evaluator::place(const Expr& expr) {
  Place result;
  if (expr.kind == Expr::kVariable) {
    if (trace_.tracks(expr.variable)) {
      result.tracked = expr.variable;
    } else {
      result.address = terms_.make({.kind = Atom::kAddress, .variable = expr.variable});
    }
  } else if (expr.kind == Expr::kSubscript) {
    const Expr& pointer = *expr.operands[0];
    const Term start = value(pointer);
    const Term index = value(*expr.operands[1]);
    const bool is_known = is_pointer(*pointer.type) && is_symbolic(*expr.operands[1]->type);
    result.address = is_known ? combine(Op::kAdd, start, pointer.type, index, *expr.operands[1]->type, expr)
                              : terms_.add(start, terms_.unknown(item_->node));
  } else if (expr.kind == Expr::kMember) {
    const Expr& object = *expr.operands[0];
    result = place(object);
    const Field* field = field_of(*object.type, expr.text);
    if (result.whole) return result;
    if (field != nullptr && field->byte_offset && has_size(*object.type)) {
      result.address = terms_.add_constant(result.address, *field->byte_offset);
    } else {
      result.whole = object.type;
    }
  } else if (expr.op == Op::kDereference) {
    result.address = value(*expr.operands[0]);
  } else {
    value(expr);
    result.address = terms_.unknown(item_->node);
  }
  result.is_volatile |= expr.type->is_volatile;
  return result;
}

Term Evaluator::address(const Place& place) {
  return place.whole ? terms_.add(place.address, terms_.unknown(item_->node)) : place.address;
}

VariableUse& Evaluator::use(const Variable* variable, SourceRange range) {
  const VariableUse first{.before = (*values_)[trace_.slots.at(variable)], .range = range};
  return item_->variables.try_emplace(variable, first).first->second;
}

/// An atomic access is where other threads' stores become visible, so nothing that they can reach may cross
/// it.
void Evaluator::note_order(const Place& place, const Expr& expr) {
  if (place.is_volatile) item_->ordered = &expr;
  if (expr.type->is_atomic) item_->wild_reader = item_->wild_writer = &expr;
}

Term Evaluator::read(const Place& place, const Expr& expr) {
  if (place.tracked != nullptr) {
    VariableUse& used = use(place.tracked, expr.range);
    used.reads |= !used.kills;
    return note_risk((*values_)[trace_.slots.at(place.tracked)]);
  }
  if (expr.type->kind == Type::kArray || expr.type->kind == Type::kFunction) return address(place);
  const TypePtr& type = place.whole ? place.whole : expr.type;
  const bool is_number = type->kind != Type::kFloating || expr.kind == Expr::kVariable;
  Term loaded = kNone;
  note_order(place, expr);
  if (is_symbolic(*type) && is_number && !place.is_volatile && !place.whole) {
    loaded = note_risk(terms_.load({.kind = Atom::kLoad,
                                    .operands = {place.address},
                                    .type = type,
                                    .index = trace_.loads++,
                                    .node = item_->node,
                                    .may_fault = true,
                                    .origin = &expr}));
  } else {
    loaded = unknown(expr);
  }
  item_->memory.push_back({.address = place.address,
                           .bytes = size_of(*type),
                           .type = type,
                           .guard = guard_,
                           .value = loaded,
                           .expr = &expr});
  return loaded;
}

void Evaluator::write(const Place& place, const Expr& expr, Term value) {
  if (place.tracked != nullptr) {
    VariableUse& used = use(place.tracked, expr.range);
    used.assigns = true;
    used.kills |= guard_ == Terms::kOne;
    Term& slot = (*values_)[trace_.slots.at(place.tracked)];
    slot = expr.type->kind == Type::kFloating ? unknown(expr) : terms_.select(guard_, value, slot);
    return;
  }
  note_order(place, expr);
  const TypePtr& type = place.whole ? place.whole : expr.type;
  item_->memory.push_back({.writes = true,
                           .certain = !place.whole,
                           .address = place.address,
                           .bytes = size_of(*type),
                           .type = type,
                           .guard = guard_,
                           .expr = &expr});
}

}  // namespace polyplay::model
