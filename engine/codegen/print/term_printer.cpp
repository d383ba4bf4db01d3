#include "codegen/print/term_printer.h"

#include <algorithm>
#include <optional>
#include <tuple>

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

}  // namespace

std::string to_decimal(Wide number) {
  if (number < 0) return "-" + to_decimal(-number);
  std::string digits;
  do {
    digits.insert(digits.begin(), static_cast<char>('0' + number % 10));
    number /= 10;
  } while (number != 0);
  return digits;
}

IntegerType IntegerType::of(const TypePtr& type) {
  if (!type || !type->is_integer()) return {};
  Type plain = *type;
  plain.is_const = plain.is_volatile = false;
  return {type->bits, type->is_signed, polyplay::declare(plain, "")};
}

Interval IntegerType::values() const {
  if (bits > 100) return {is_signed ? -Interval::kUnbounded : 0, Interval::kUnbounded};
  if (!is_signed) return {0, (Wide{1} << bits) - 1};
  return {-(Wide{1} << (bits - 1)), (Wide{1} << (bits - 1)) - 1};
}

Printed Printed::cast_to(const IntegerType& target) const {
  return {"(" + target.spelling + ")" + at(Precedence::kUnary), Precedence::kUnary, target};
}

void TermPrinter::declare(int symbol, const std::string& name, const IntegerType& type) {
  variables_[symbol] = {name, Precedence::kPrimary, type};
}

bool TermPrinter::fits(Interval values, const IntegerType& type) const {
  if (wide_.bits == 32 && type.bits >= 32) return type.is_signed || values.low >= 0;
  return type.values().contains(values);
}

Printed TermPrinter::print(const Term& term, const Ranges& ranges) {
  return static_cast<const Printed&>(value(ranges.simplify(term), ranges));
}

Printed TermPrinter::compare(const Term& left, const char* op, const Term& right, const Ranges& ranges) {
  Value a = value(ranges.simplify(left), ranges);
  Value b = value(ranges.simplify(right), ranges);
  match(a, b);
  return {a.at(Precedence::kSum) + " " + op + " " + b.at(Precedence::kSum), Precedence::kComparison};
}

TermPrinter::Value TermPrinter::literal(Wide number) {
  Value result{
      {to_decimal(number), number < 0 ? Precedence::kUnary : Precedence::kPrimary}, {number, number}, true};
  const Interval digits{0, number < 0 ? -number : number};
  if (!result.type.values().contains(digits)) {
    require_wide(digits);
    result = widened(result);
  }
  return result;
}

TermPrinter::Value TermPrinter::widened(Value operand) const {
  if (!operand.is_literal) return {operand.cast_to(wide_), operand.values};
  if (wide_.bits > 32) operand.text += wide_.spelling == "long" ? "L" : "LL";
  operand.type = wide_;
  return operand;
}

IntegerType TermPrinter::balance(Value& left, Value& right, Interval needed) {
  IntegerType type = common_type(left.type, right.type);
  if (fits(needed, type)) return type;
  require_wide(hull(needed, hull(left.values, right.values)));
  for (Value* operand : {&left, &right}) {
    if (!operand->type.is_signed && operand->type.bits >= wide_.bits) *operand = widened(*operand);
  }
  if (common_type(left.type, right.type).bits < wide_.bits) {
    Value& chosen = right.is_literal ? right : left;
    chosen = widened(chosen);
  }
  return common_type(left.type, right.type);
}

IntegerType TermPrinter::match(Value& left, Value& right) {
  IntegerType type = balance(left, right, hull(left.values, right.values));
  Value& with_sign = promoted(left.type).is_signed ? left : right;
  Value& without = promoted(left.type).is_signed ? right : left;
  if (type.is_signed || !promoted(with_sign.type).is_signed || with_sign.is_literal || wide_.bits == 32)
    return type;
  if (fits(without.values, promoted(with_sign.type))) type = promoted(with_sign.type);
  Value& converted = type.is_signed ? without : with_sign;
  converted = {converted.cast_to(type), converted.values};
  return type;
}

TermPrinter::Value TermPrinter::binary(Value left, const std::string& op, Value right, Interval result) {
  // Unsigned sums and products wrap to the right value; division needs its operands as they are.
  const bool divides = op == "/" || op == "%";
  const IntegerType type = balance(left, right, divides ? hull(left.values, right.values) : result);
  const Precedence level = op == "+" || op == "-" ? Precedence::kSum : Precedence::kProduct;
  const Precedence tighter = level == Precedence::kSum ? Precedence::kProduct : Precedence::kUnary;
  return {{left.at(level) + " " + op + " " + right.at(tighter), level, type}, result};
}

TermPrinter::Value TermPrinter::sum(const Term& term, const Ranges& ranges) {
  // What is added comes before what is subtracted, and loop variables before parameters.
  const auto rank = [&](size_t k) {
    return std::pair(term.factors[k] < 0, innermost_symbol(term.operands[k]) < kFirstLocalSymbol);
  };
  const std::vector<size_t> order =
      sorted_indices(term.operands.size(), [&](size_t a, size_t b) { return rank(a) < rank(b); });

  Wide offset = term.constant;
  std::optional<Value> total;
  if (order.empty() || (term.factors[order[0]] < 0 && offset > 0)) total = literal(std::exchange(offset, 0));
  const auto append = [&](bool subtract, const Value& part) {
    const Wide sign = subtract ? -1 : 1;
    total = binary(*total, subtract ? "-" : "+", part, total->values + part.values * Interval{sign, sign});
  };
  for (const size_t k : order) {
    const bool subtract = total && term.factors[k] < 0;
    const Wide factor = subtract ? -term.factors[k] : term.factors[k];
    Value part = value(term.operands[k], ranges);
    const Interval values = part.values * Interval{factor, factor};
    if (factor == -1) {
      if (!fits(values, promoted(part.type))) {
        require_wide(hull(values, part.values));
        part = widened(part);
      }
      part = {{"-" + part.at(Precedence::kUnary), Precedence::kUnary, promoted(part.type)}, values};
    } else if (factor != 1) {
      part = binary(literal(factor), "*", part, values);
    }
    if (total) {
      append(subtract, part);
    } else {
      total = part;
    }
  }
  if (offset != 0) append(offset < 0, literal(offset < 0 ? -offset : offset));
  return total.value_or(Value{});
}

/// A balanced tree, since each level of macro calls doubles the text that the compiler sees.
TermPrinter::Value TermPrinter::extremum(Helper helper, const Term* first, size_t count,
                                         const Ranges& ranges) {
  if (count == 1) return value(*first, ranges);
  const size_t half = (count + 1) / 2;
  Value a = extremum(helper, first, half, ranges);
  Value b = extremum(helper, first + half, count - half, ranges);
  const IntegerType type = match(a, b);
  const auto pick = [&](Wide x, Wide y) { return helper == Helper::kMin ? std::min(x, y) : std::max(x, y); };
  return {{call(helper) + "(" + a.text + ", " + b.text + ")", Precedence::kPrimary, type},
          {pick(a.values.low, b.values.low), pick(a.values.high, b.values.high)}};
}

/// `n - i - 1 >= 0` is `i < n`: the innermost variable on the left, and no minus signs.
TermPrinter::Value TermPrinter::test(const Term& term, const Ranges& ranges) {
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
  const char* op = term.kind == Term::kZero ? "==" : "!=";
  if (term.kind == Term::kNonNegative) {
    op = flipped ? "<=" : ">=";
    if (whole.constant == -1 || (whole.constant < 0 && !right.is_constant())) {
      op = flipped ? "<" : ">";
      right = right - constant(sign);
    }
  }
  return {compare(left, op, right, ranges), {0, 1}};
}

TermPrinter::Value TermPrinter::logical(const Term& term, const Ranges& ranges) {
  const bool all = term.kind == Term::kAnd;
  Value result{{"", all ? Precedence::kAnd : Precedence::kOr}, {0, 1}};
  Ranges so_far = ranges;
  for (const Term& operand : term.operands) {
    if (!result.text.empty()) result.text += all ? " && " : " || ";
    result.text += value(operand, so_far).at(Precedence::kComparison);
    so_far = so_far.given(all ? operand : negation(operand));
  }
  return result;
}

TermPrinter::Value TermPrinter::value(const Term& term, const Ranges& ranges) {
  const auto operand = [&](int k) { return value(term.operands[k], ranges); };
  switch (term.kind) {
    case Term::kSum:
      return sum(term, ranges);
    case Term::kSymbol:
      used_symbols_.insert(static_cast<int>(term.constant));
      return {variable(static_cast<int>(term.constant)), ranges.of(term)};
    case Term::kProduct:
      return binary(operand(0), "*", operand(1), ranges.of(term));
    case Term::kWithin: {
      const Term& inner = term.operands[0];
      if (inner.kind == Term::kProduct) {
        return binary(value(inner.operands[0], ranges), "*", value(inner.operands[1], ranges),
                      ranges.of(term));
      }
      if (inner.kind == Term::kSum && inner.constant == 0 && inner.operands.size() == 1) {
        return binary(literal(inner.factors[0]), "*", value(inner.operands[0], ranges), ranges.of(term));
      }
      return {static_cast<const Printed&>(operand(0)), ranges.of(term)};
    }
    case Term::kQuotient:
      return binary(operand(0), "/", operand(1), ranges.of(term));
    case Term::kRemainder:
      return binary(operand(0), "%", operand(1), ranges.of(term));
    case Term::kFloor: {
      Value a = operand(0);
      Value b = operand(1);
      const IntegerType type = balance(a, b, hull(a.values, b.values));
      return {{call(Helper::kFloor) + "(" + a.text + ", " + b.text + ")", Precedence::kPrimary, type},
              ranges.of(term)};
    }
    case Term::kMin:
    case Term::kMax:
      return extremum(term.kind == Term::kMin ? Helper::kMin : Helper::kMax, term.operands.data(),
                      term.operands.size(), ranges);
    case Term::kSelect: {
      Value a = value(term.operands[1], ranges.given(term.operands[0]));
      Value b = value(term.operands[2], ranges.given(negation(term.operands[0])));
      const Interval values = hull(a.values, b.values);
      const IntegerType type = match(a, b);
      return {{operand(0).at(Precedence::kOr) + " ? " + a.at(Precedence::kOr) + " : " + b.text,
               Precedence::kConditional, type},
              values};
    }
    case Term::kNonNegative:
    case Term::kZero:
    case Term::kNonZero:
      return test(term, ranges);
    case Term::kAnd:
    case Term::kOr:
      return logical(term, ranges);
  }
  return {};
}

}  // namespace polyplay::codegen
