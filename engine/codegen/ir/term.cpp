#include "codegen/ir/term.h"

#include <algorithm>
#include <map>

#include "support/diagnostic.h"

namespace polyplay::codegen {

namespace {

/// a · b + c.
Wide multiply_add(Wide a, Wide b, Wide c) {
  const auto size = [](Wide value) { return value < 0 ? -value : value; };
  constexpr Wide kLargest = Wide{1} << 100;
  if (size(c) > kLargest || (a != 0 && size(b) > kLargest / size(a))) {
    throw Error(Failure::kLimit, "number-too-large",
                "The generated code would need a constant beyond 64 bits.");
  }
  return a * b + c;
}

bool is_min_or_max(const Term& term) { return term.kind == Term::kMin || term.kind == Term::kMax; }

Term sum_of(const std::map<Term, Wide>& factors, Wide offset) {
  Term sum = constant(offset);
  for (const auto& [operand, factor] : factors) {
    if (factor == 0) continue;
    sum.operands.push_back(operand);
    sum.factors.push_back(factor);
  }
  if (offset == 0 && sum.factors == std::vector<Wide>{1}) return sum.operands[0];
  return sum;
}

/// floor(-x / d), which reads better as -floor((x + d - 1) / d) when a minus sign comes before it.
bool is_floor_of_negative(const Term& term) {
  if (term.kind != Term::kFloor) return false;
  return std::ranges::all_of(as_sum(term.operands[0]).factors, [](Wide factor) { return factor < 0; }) &&
         !term.operands[0].is_constant();
}

Term scale(const Term& term, Wide by) {
  if (by == 1) return term;
  if (by < 0 && is_min_or_max(term)) {
    std::vector<Term> negated;
    negated.reserve(term.operands.size());
    for (const Term& operand : term.operands) negated.push_back(-operand);
    return scale(combine(term.kind == Term::kMin ? Term::kMax : Term::kMin, negated), -by);
  }
  const Term sum = as_sum(term);
  std::map<Term, Wide> factors;
  Term flipped;
  for (size_t k = 0; k < sum.operands.size(); ++k) {
    const Term& operand = sum.operands[k];
    const Wide factor = multiply_add(sum.factors[k], by, 0);
    if (factor < 0 && is_floor_of_negative(operand)) {
      const Term& divisor = operand.operands[1];
      const Term dividend = divisor - constant(1) - operand.operands[0];
      flipped = flipped + scale(divide(Term::kFloor, dividend, divisor), -factor);
    } else {
      factors[operand] += factor;
    }
  }
  return sum_of(factors, multiply_add(sum.constant, by, 0)) + flipped;
}

Term test(Term::Kind kind, const Term& value) {
  if (value.is_constant()) {
    return constant(kind == Term::kNonNegative ? value.constant >= 0 : (kind == Term::kZero) == value.is(0));
  }
  if (kind == Term::kNonNegative && is_min_or_max(value)) {
    std::vector<Term> tests;
    tests.reserve(value.operands.size());
    for (const Term& operand : value.operands) tests.push_back(test(kind, operand));
    return combine(value.kind == Term::kMin ? Term::kAnd : Term::kOr, tests);
  }
  return {kind, 0, {value}};
}

}  // namespace

std::strong_ordering Term::operator<=>(const Term& other) const {
  if (kind != other.kind) return kind <=> other.kind;
  if (constant != other.constant) return constant <=> other.constant;
  if (factors != other.factors) return factors <=> other.factors;
  return std::lexicographical_compare_three_way(operands.begin(), operands.end(), other.operands.begin(),
                                                other.operands.end());
}

Wide floor_divide(Wide dividend, Wide divisor) { return dividend / divisor - (dividend % divisor < 0); }

std::string to_decimal(Wide number) {
  if (number < 0) return "-" + to_decimal(-number);
  std::string digits;
  do {
    digits.insert(digits.begin(), static_cast<char>('0' + number % 10));
    number /= 10;
  } while (number != 0);
  return digits;
}

Term constant(Wide value) { return {Term::kSum, value}; }

Term symbol(int number) { return {Term::kSymbol, number}; }

Term as_sum(const Term& term) { return term.kind == Term::kSum ? term : Term{Term::kSum, 0, {term}, {1}}; }

Term operator+(const Term& a, const Term& b) {
  if (a.is(0)) return b;
  if (b.is(0)) return a;
  if (is_min_or_max(a) != is_min_or_max(b)) {
    const Term& extremum = is_min_or_max(a) ? a : b;
    std::vector<Term> sums;
    sums.reserve(extremum.operands.size());
    for (const Term& operand : extremum.operands) sums.push_back(operand + (is_min_or_max(a) ? b : a));
    return combine(extremum.kind, sums);
  }
  std::map<Term, Wide> factors;
  Wide offset = 0;
  for (const Term& sum : {as_sum(a), as_sum(b)}) {
    for (size_t k = 0; k < sum.operands.size(); ++k) factors[sum.operands[k]] += sum.factors[k];
    offset = multiply_add(1, sum.constant, offset);
  }
  return sum_of(factors, offset);
}

Term operator-(const Term& a) { return scale(a, -1); }

Term operator-(const Term& a, const Term& b) { return a + -b; }

Term operator*(const Term& a, const Term& b) {
  if (a.is_constant()) return scale(b, a.constant);
  if (b.is_constant()) return scale(a, b.constant);
  return {Term::kProduct, 0, {a, b}};
}

Term divide(Term::Kind kind, const Term& dividend, const Term& divisor) {
  if (dividend.is(0)) return dividend;
  if (divisor.is(1)) return kind == Term::kRemainder ? constant(0) : dividend;
  if (dividend.is_constant() && divisor.is_constant() && divisor.constant > 0) {
    if (kind == Term::kRemainder) return constant(dividend.constant % divisor.constant);
    return constant(floor_divide(dividend.constant, divisor.constant));
  }
  return {kind, 0, {dividend, divisor}};
}

Term combine(Term::Kind kind, const std::vector<Term>& operands) {
  const bool logical = kind == Term::kAnd || kind == Term::kOr;
  const Wide neutral = kind == Term::kAnd ? 1 : 0;
  Term result{kind};
  for (const Term& operand : operands) {
    for (const Term& part : parts_of(kind, operand)) {
      if (logical && part.is_constant()) {
        if (part.is(neutral)) continue;
        return part;
      }
      const auto twin = std::ranges::find_if(result.operands, [&](const Term& kept) {
        return kept == part || (!logical && (kept - part).is_constant());
      });
      if (twin == result.operands.end()) {
        result.operands.push_back(part);
      } else if (*twin != part && ((part - *twin).constant < 0) == (kind == Term::kMin)) {
        *twin = part;
      }
    }
  }
  if (result.operands.empty()) return constant(neutral);
  return result.operands.size() == 1 ? result.operands[0] : result;
}

Term within(const Term& value, const Term& most) {
  return value.is_constant() ? value : Term{Term::kWithin, 0, {value, most}};
}

Term count_product(const std::vector<Term>& counts) {
  Term product = constant(1);
  for (const Term& count : counts) {
    const bool trivial = product.is(1) || count.is(1);
    product = product * count;
    if (!trivial) product = within(product, constant(kLargestCount));
  }
  return product;
}

Term select(const Term& condition, const Term& then, const Term& otherwise) {
  if (condition.is_constant() || then == otherwise) return condition.is(0) ? otherwise : then;
  return {Term::kSelect, 0, {condition, then, otherwise}};
}

Term at_least(const Term& a, const Term& b) { return test(Term::kNonNegative, a - b); }

Term equal(const Term& a, const Term& b) { return test(Term::kZero, a - b); }

Term negation(const Term& condition) {
  switch (condition.kind) {
    case Term::kNonNegative:
      return at_least(constant(-1), condition.operands[0]);
    case Term::kZero:
      return test(Term::kNonZero, condition.operands[0]);
    case Term::kNonZero:
      return test(Term::kZero, condition.operands[0]);
    case Term::kAnd:
    case Term::kOr: {
      std::vector<Term> negated;
      negated.reserve(condition.operands.size());
      for (const Term& operand : condition.operands) negated.push_back(negation(operand));
      return combine(condition.kind == Term::kAnd ? Term::kOr : Term::kAnd, negated);
    }
    default:
      return test(Term::kZero, condition);
  }
}

std::vector<Term> parts_of(Term::Kind kind, const Term& term) {
  return term.kind == kind ? term.operands : std::vector<Term>{term};
}

Term replaced(const Term& term, int symbol, const Term& value) {
  if (term.is_symbol(symbol)) return value;
  Term result = term;
  for (Term& operand : result.operands) operand = replaced(operand, symbol, value);
  if (term.kind == Term::kProduct) return result.operands[0] * result.operands[1];
  if (term.kind != Term::kSum) return result;
  Term sum = constant(term.constant);
  for (size_t k = 0; k < term.factors.size(); ++k) sum = sum + constant(term.factors[k]) * result.operands[k];
  return sum;
}

void collect_symbols(const Term& term, std::set<int>& symbols) {
  if (term.kind == Term::kSymbol) symbols.insert(static_cast<int>(term.constant));
  for (const Term& operand : term.operands) collect_symbols(operand, symbols);
}

bool uses_any(const Term& term, const std::set<int>& symbols) {
  if (term.kind == Term::kSymbol) return symbols.contains(static_cast<int>(term.constant));
  return std::ranges::any_of(term.operands, [&](const Term& operand) { return uses_any(operand, symbols); });
}

}  // namespace polyplay::codegen
