#include "codegen/analysis/term_types.h"

#include <algorithm>
#include <optional>

#include "support/sorting.h"

namespace polyplay::codegen {

namespace {

IntegerType promoted(const IntegerType& type) { return type.bits < 32 ? IntegerType{} : type; }

/// C's usual arithmetic conversions.
IntegerType common_type(const IntegerType& left, const IntegerType& right) {
  IntegerType a = promoted(left);
  IntegerType b = promoted(right);
  if (a.bits != b.bits) return a.bits > b.bits ? a : b;
  return a.is_signed ? b : a;
}

/// The newest variable in a term, which is that of the innermost loop.
int innermost_symbol(const Term& term) {
  std::set<int> symbols;
  collect_symbols(term, symbols);
  return symbols.empty() ? -1 : *symbols.rbegin();
}

bool is_literal(const Typed& operand) { return operand.value.kind == Value::kNumber; }

}  // namespace

Typed Typed::cast_to(const IntegerType& target) && {
  return {cast(target.as_type(), std::move(value)), target, values};
}

void TermTyper::declare(int symbol, Value variable, const IntegerType& type) {
  variables_[symbol] = {std::move(variable), type};
}

bool TermTyper::fits(Interval values, const IntegerType& type) const {
  if (wide_.bits == 32 && type.bits >= 32) return type.is_signed || values.low >= 0;
  return type.values().contains(values);
}

Typed TermTyper::convert(const Term& term, const Ranges& ranges) {
  return typed(ranges.simplify(term), ranges);
}

Value TermTyper::compare(const Term& left, Op op, const Term& right, const Ranges& ranges) {
  Typed a = convert(left, ranges);
  Typed b = convert(right, ranges);
  match(a, b);
  return binary(std::move(a.value), op, std::move(b.value));
}

Typed TermTyper::literal(Wide value) {
  Typed result{number(to_decimal(value)), {}, {value, value}};
  const Interval digits{0, value < 0 ? -value : value};
  if (result.type.values().contains(digits)) return result;
  require_wide(digits);
  return widened(std::move(result));
}

Typed TermTyper::widened(Typed operand) const {
  if (!is_literal(operand)) return std::move(operand).cast_to(wide_);
  if (wide_.bits > 32 && operand.type.bits == 32) operand.value.text += wide_.spelling == "long" ? "L" : "LL";
  operand.type = wide_;
  return operand;
}

IntegerType TermTyper::balance(Typed& left, Typed& right, Interval needed) {
  IntegerType type = common_type(left.type, right.type);
  if (fits(needed, type)) return type;
  require_wide(hull(needed, hull(left.values, right.values)));
  for (Typed* operand : {&left, &right}) {
    if (!operand->type.is_signed && operand->type.bits >= wide_.bits) *operand = widened(std::move(*operand));
  }
  if (common_type(left.type, right.type).bits < wide_.bits) {
    Typed& chosen = is_literal(right) ? right : left;
    chosen = widened(std::move(chosen));
  }
  return common_type(left.type, right.type);
}

IntegerType TermTyper::match(Typed& left, Typed& right) {
  IntegerType type = balance(left, right, hull(left.values, right.values));
  Typed& with_sign = promoted(left.type).is_signed ? left : right;
  Typed& without = promoted(left.type).is_signed ? right : left;
  if (type.is_signed || !promoted(with_sign.type).is_signed || is_literal(with_sign) || wide_.bits == 32)
    return type;
  if (fits(without.values, promoted(with_sign.type))) type = promoted(with_sign.type);
  Typed& converted = type.is_signed ? without : with_sign;
  converted = std::move(converted).cast_to(type);
  return type;
}

Typed TermTyper::arithmetic(Typed left, Op op, Typed right, Interval result) {
  // Unsigned sums and products wrap to the right value; division needs its operands as they are.
  const bool divides = op == Op::kDivide || op == Op::kRemainder;
  IntegerType type = balance(left, right, divides ? hull(left.values, right.values) : result);
  return {binary(std::move(left.value), op, std::move(right.value)), std::move(type), result};
}

Typed TermTyper::sum(const Term& term, const Ranges& ranges) {
  // What is added comes before what is subtracted, and loop variables before parameters.
  const auto rank = [&](size_t k) {
    return std::pair(term.factors[k] < 0, innermost_symbol(term.operands[k]) < kFirstLocalSymbol);
  };
  const std::vector<size_t> order =
      sorted_indices(term.operands.size(), [&](size_t a, size_t b) { return rank(a) < rank(b); });

  Wide offset = term.constant;
  std::optional<Typed> total;
  if (order.empty() || (term.factors[order[0]] < 0 && offset > 0)) total = literal(std::exchange(offset, 0));
  const auto append = [&](bool subtract, Typed part) {
    const Wide sign = subtract ? -1 : 1;
    const Interval values = total->values + part.values * Interval{sign, sign};
    total = arithmetic(std::move(*total), subtract ? Op::kSubtract : Op::kAdd, std::move(part), values);
  };
  for (const size_t k : order) {
    const bool subtract = total && term.factors[k] < 0;
    const Wide factor = subtract ? -term.factors[k] : term.factors[k];
    Typed part = typed(term.operands[k], ranges);
    const Interval values = part.values * Interval{factor, factor};
    if (factor == -1) {
      if (!fits(values, promoted(part.type))) {
        require_wide(hull(values, part.values));
        part = widened(std::move(part));
      }
      part = {unary(Op::kNegate, std::move(part.value)), promoted(part.type), values};
    } else if (factor != 1) {
      part = arithmetic(literal(factor), Op::kMultiply, std::move(part), values);
    }
    if (total) {
      append(subtract, std::move(part));
    } else {
      total = std::move(part);
    }
  }
  if (offset != 0) append(offset < 0, literal(offset < 0 ? -offset : offset));
  return std::move(total).value();
}

/// A balanced tree, since each level of macro calls doubles the text that the compiler sees.
Typed TermTyper::extremum(Helper helper, const Term* first, size_t count, const Ranges& ranges) {
  if (count == 1) return typed(*first, ranges);
  const size_t half = (count + 1) / 2;
  Typed a = extremum(helper, first, half, ranges);
  Typed b = extremum(helper, first + half, count - half, ranges);
  IntegerType type = match(a, b);
  const auto pick = [&](Wide x, Wide y) { return helper == Helper::kMin ? std::min(x, y) : std::max(x, y); };
  return {call(helper_names_.at(helper), {a.value, b.value}),
          std::move(type),
          {pick(a.values.low, b.values.low), pick(a.values.high, b.values.high)}};
}

/// `n - i - 1 >= 0` is `i < n`: the innermost variable on the left, and no minus signs.
Typed TermTyper::test(const Term& term, const Ranges& ranges) {
  const Term whole = as_sum(term.operands[0]);
  const auto lead = std::ranges::max_element(whole.operands, {}, innermost_symbol);
  const bool flipped = lead != whole.operands.end() && whole.factors[lead - whole.operands.begin()] < 0;
  const Wide sign = flipped ? -1 : 1;
  Term left;
  Term right = constant(-sign * whole.constant);
  for (size_t k = 0; k < whole.operands.size(); ++k) {
    const Wide factor = sign * whole.factors[k];
    Term& side = factor > 0 ? left : right;
    side = side + constant(factor > 0 ? factor : -factor) * whole.operands[k];
  }
  Op op = term.kind == Term::kZero ? Op::kEqual : Op::kNotEqual;
  if (term.kind == Term::kNonNegative) {
    op = flipped ? Op::kLessEqual : Op::kGreaterEqual;
    if (whole.constant == -1 || (whole.constant < 0 && !right.is_constant())) {
      op = flipped ? Op::kLess : Op::kGreater;
      right = right - constant(sign);
    }
  }
  return {compare(left, op, right, ranges), {}, {0, 1}};
}

Typed TermTyper::connective(const Term& term, const Ranges& ranges) {
  const bool all = term.kind == Term::kAnd;
  std::vector<Value> tests;
  Ranges so_far = ranges;
  for (const Term& operand : term.operands) {
    tests.push_back(typed(operand, so_far).value);
    so_far = so_far.given(all ? operand : negation(operand));
  }
  return {logical(all ? Op::kAnd : Op::kOr, std::move(tests)), {}, {0, 1}};
}

Typed TermTyper::typed(const Term& term, const Ranges& ranges) {
  const auto operand = [&](int k) { return typed(term.operands[k], ranges); };
  switch (term.kind) {
    case Term::kSum:
      return sum(term, ranges);
    case Term::kSymbol: {
      used_symbols_.insert(static_cast<int>(term.constant));
      Typed variable = variables_.at(static_cast<int>(term.constant));
      variable.values = ranges.of(term);
      return variable;
    }
    case Term::kProduct:
      return arithmetic(operand(0), Op::kMultiply, operand(1), ranges.of(term));
    case Term::kWithin: {
      const Term& inner = term.operands[0];
      if (inner.kind == Term::kProduct) {
        return arithmetic(typed(inner.operands[0], ranges), Op::kMultiply, typed(inner.operands[1], ranges),
                          ranges.of(term));
      }
      if (inner.kind == Term::kSum && inner.constant == 0 && inner.operands.size() == 1) {
        return arithmetic(literal(inner.factors[0]), Op::kMultiply, typed(inner.operands[0], ranges),
                          ranges.of(term));
      }
      Typed narrowed = operand(0);
      narrowed.values = ranges.of(term);
      return narrowed;
    }
    case Term::kQuotient:
      return arithmetic(operand(0), Op::kDivide, operand(1), ranges.of(term));
    case Term::kRemainder:
      return arithmetic(operand(0), Op::kRemainder, operand(1), ranges.of(term));
    case Term::kFloor: {
      Typed a = operand(0);
      Typed b = operand(1);
      IntegerType type = balance(a, b, hull(a.values, b.values));
      return {call(helper_names_.at(Helper::kFloor), {a.value, b.value}), std::move(type), ranges.of(term)};
    }
    case Term::kMin:
    case Term::kMax:
      return extremum(term.kind == Term::kMin ? Helper::kMin : Helper::kMax, term.operands.data(),
                      term.operands.size(), ranges);
    case Term::kSelect: {
      Typed a = typed(term.operands[1], ranges.given(term.operands[0]));
      Typed b = typed(term.operands[2], ranges.given(negation(term.operands[0])));
      IntegerType type = match(a, b);
      return {selection(operand(0).value, std::move(a.value), std::move(b.value)), std::move(type),
              hull(a.values, b.values)};
    }
    case Term::kNonNegative:
    case Term::kZero:
    case Term::kNonZero:
      return test(term, ranges);
    case Term::kAnd:
    case Term::kOr:
      break;
  }
  return connective(term, ranges);
}

}  // namespace polyplay::codegen
