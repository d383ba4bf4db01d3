#include "codegen/ir/ranges.h"

#include <algorithm>

namespace polyplay::codegen {

namespace {

constexpr Wide kUnbounded = Interval::kUnbounded;

Wide size_of(Wide value) { return value < 0 ? -value : value; }

bool is_bounded(Wide end) { return size_of(end) < kUnbounded; }

Wide add(Wide a, Wide b, Wide unbounded) {
  return is_bounded(a) && is_bounded(b) && is_bounded(a + b) ? a + b : unbounded;
}

Wide multiply(Wide a, Wide b) {
  if (a == 0 || b == 0) return 0;
  if (size_of(a) < kUnbounded / size_of(b)) return a * b;
  return (a < 0) == (b < 0) ? kUnbounded : -kUnbounded;
}

Interval quotient(Interval dividend, Interval divisor) {
  const auto end = [](Wide value, Wide by) { return is_bounded(value) ? floor_divide(value, by) : value; };
  const Wide least = std::max<Wide>(divisor.low, 1);
  const Wide most = std::max(divisor.high, least);
  return {std::min(end(dividend.low, least), end(dividend.low, most)),
          std::max(end(dividend.high, least), end(dividend.high, most))};
}

/// `n - n % 4` lies between 0 and `n`, which its two operands do not show one at a time.
void round_towards_zero(const Term& sum, std::vector<Interval>& parts) {
  for (size_t k = 0; k < parts.size(); ++k) {
    const Term& remainder = sum.operands[k];
    if (remainder.kind != Term::kRemainder || !remainder.operands[1].is_constant()) continue;
    const auto whole =
        static_cast<size_t>(std::ranges::find(sum.operands, remainder.operands[0]) - sum.operands.begin());
    if (whole == parts.size() || sum.factors[whole] != -sum.factors[k]) continue;
    for (Wide* end : {&parts[whole].low, &parts[whole].high}) {
      if (is_bounded(*end)) *end -= *end % remainder.operands[1].constant;
    }
    parts[k] = {0, 0};
  }
}

Interval truth(bool certain, bool impossible) { return {certain ? 1 : 0, impossible ? 0 : 1}; }

}  // namespace

Interval hull(Interval a, Interval b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

Interval operator+(Interval a, Interval b) {
  return {add(a.low, b.low, -kUnbounded), add(a.high, b.high, kUnbounded)};
}

Interval operator*(Interval a, Interval b) {
  const auto [low, high] = std::minmax(
      {multiply(a.low, b.low), multiply(a.low, b.high), multiply(a.high, b.low), multiply(a.high, b.high)});
  return {low, high};
}

Interval Ranges::of(const Term& term) const {
  if (term.kind == Term::kSelect) {
    const Interval then = given(term.operands[0]).of(term.operands[1]);
    const Interval otherwise = given(negation(term.operands[0])).of(term.operands[2]);
    return hull(then, otherwise);
  }
  std::vector<Interval> parts;
  parts.reserve(term.operands.size());
  for (const Term& operand : term.operands) parts.push_back(of(operand));
  switch (term.kind) {
    case Term::kSum: {
      Interval sum{term.constant, term.constant};
      round_towards_zero(term, parts);
      for (size_t k = 0; k < parts.size(); ++k)
        sum = sum + parts[k] * Interval{term.factors[k], term.factors[k]};
      return sum;
    }
    case Term::kSymbol: {
      const auto known = values_.find(static_cast<int>(term.constant));
      return known == values_.end() ? Interval{} : known->second;
    }
    case Term::kProduct:
      return parts[0] * parts[1];
    case Term::kWithin:
      return {0, std::max<Wide>(0, std::min(parts[0].high, parts[1].high))};
    case Term::kQuotient:
      // isl's promise about the dividend may rest on a neighbouring test, so allow for rounding up.
      return quotient(parts[0], parts[1]) + Interval{0, parts[0].high < 0 ? 1 : 0};
    case Term::kFloor:
      return quotient(parts[0], parts[1]);
    case Term::kRemainder: {
      const Wide most = is_bounded(parts[1].high) ? std::max<Wide>(parts[1].high - 1, 0) : kUnbounded;
      return {std::clamp<Wide>(parts[0].low, -most, 0), std::clamp<Wide>(parts[0].high, 0, most)};
    }
    case Term::kMin:
    case Term::kAnd:
      return {std::ranges::min(parts, {}, &Interval::low).low,
              std::ranges::min(parts, {}, &Interval::high).high};
    case Term::kMax:
    case Term::kOr:
      return {std::ranges::max(parts, {}, &Interval::low).low,
              std::ranges::max(parts, {}, &Interval::high).high};
    case Term::kSelect:
      break;
    case Term::kNonNegative:
      return truth(parts[0].low >= 0, parts[0].high < 0);
    case Term::kZero:
      return truth(Interval{0, 0}.contains(parts[0]), !parts[0].contains({0, 0}));
    case Term::kNonZero:
      return truth(!parts[0].contains({0, 0}), Interval{0, 0}.contains(parts[0]));
  }
  return {};
}

Ranges Ranges::given(const Term& condition) const {
  Ranges narrowed = *this;
  narrowed.assume(condition);
  return narrowed;
}

void Ranges::assume(const Term& condition) {
  if (condition.kind == Term::kAnd) {
    for (const Term& operand : condition.operands) assume(operand);
  } else if (condition.kind == Term::kNonNegative) {
    assume_non_negative(condition.operands[0]);
  } else if (condition.kind == Term::kZero) {
    assume_non_negative(condition.operands[0]);
    assume_non_negative(-condition.operands[0]);
  }
}

void Ranges::assume_non_negative(const Term& value) {
  const Term sum = as_sum(value);
  for (size_t k = 0; k < sum.operands.size(); ++k) {
    if (sum.operands[k].kind != Term::kSymbol) continue;
    // factor · symbol + rest >= 0, so factor · symbol >= -(the most that rest can be).
    Term rest = sum;
    rest.factors[k] = 0;
    const Wide most = of(rest).high;
    if (!is_bounded(most)) continue;
    const Wide factor = sum.factors[k];
    Interval& values = values_[static_cast<int>(sum.operands[k].constant)];
    // A condition that cannot hold leaves one value, not none: the code under it never runs.
    if (factor > 0) {
      values.low = std::clamp(-floor_divide(most, factor), values.low, values.high);
    } else {
      values.high = std::clamp(floor_divide(most, -factor), values.low, values.high);
    }
  }
}

Term Ranges::simplify(const Term& term) const {
  if (term.kind == Term::kSymbol || term.is_constant()) return term;
  if (term.kind == Term::kAnd || term.kind == Term::kOr) {
    Ranges so_far = *this;
    std::vector<Term> tests;
    for (const Term& operand : term.operands) {
      tests.push_back(so_far.simplify(operand));
      so_far.assume(term.kind == Term::kAnd ? operand : negation(operand));
    }
    return combine(term.kind, tests);
  }
  if (term.kind == Term::kSelect) {
    const Term& condition = term.operands[0];
    return select(simplify(condition), given(condition).simplify(term.operands[1]),
                  given(negation(condition)).simplify(term.operands[2]));
  }

  Term result = term;
  for (Term& operand : result.operands) operand = simplify(operand);
  if (term.kind == Term::kSum) {
    Term sum = constant(term.constant);
    for (size_t k = 0; k < term.factors.size(); ++k)
      sum = sum + constant(term.factors[k]) * result.operands[k];
    return sum;
  }
  if (term.kind == Term::kMin || term.kind == Term::kMax) {
    std::vector<Term>& arms = result.operands;
    for (size_t k = arms.size(); k-- > 0;) {
      const bool outdone = std::ranges::any_of(arms, [&](const Term& other) {
        return &other != &arms[k] && of(term.kind == Term::kMin ? arms[k] - other : other - arms[k]).low >= 0;
      });
      if (outdone) arms.erase(arms.begin() + static_cast<int>(k));
    }
    return combine(term.kind, arms);
  }
  const Interval values = of(result);
  if (values.low == values.high && is_bounded(values.low)) return constant(values.low);
  if (term.kind == Term::kRemainder && term.operands[1].is_constant()) {
    const Wide most = term.operands[1].constant - 1;
    if (Interval{-most, most}.contains(of(result.operands[0]))) return result.operands[0];
  }
  if (term.kind == Term::kFloor && of(result.operands[0]).low >= 0) result.kind = Term::kQuotient;
  return result;
}

}  // namespace polyplay::codegen
