// Integer expressions of generated code: bounds, conditions and the values of variables.
//
// A term is mathematical: it has no C type and never overflows (the `widths` pass sees to both). Sums are
// kept in a normal form, so that `-(-i) + 1 - 1` is `i` and equal sums compare equal.
#pragma once

#include <compare>
#include <set>
#include <string>
#include <vector>

namespace polyplay::codegen {

/// Holds every value of every C integer type.
using Wide = __int128;

struct Term {
  enum Kind {
    kSum,        ///< `constant` + Σ factors[k] · operands[k]. With no operands, a constant.
    kSymbol,     ///< The variable numbered `constant`.
    kProduct,    ///< Of two terms, neither of them constant.
    kWithin,     ///< The first operand, which is known to lie between 0 and the second.
    kQuotient,   ///< C's `/`: the divisor is positive, and the dividend is non-negative or a multiple of it.
    kFloor,      ///< Division by a positive divisor, rounded down.
    kRemainder,  ///< C's `%`.
    kMin,
    kMax,
    kSelect,       ///< condition, then, else.
    kNonNegative,  ///< Conditions, from here on. The constants 0 and 1 are conditions too.
    kZero,
    kNonZero,
    kAnd,  ///< Left to right, stopping early as in C.
    kOr,
  };

  Kind kind = kSum;
  Wide constant = 0;
  std::vector<Term> operands;
  std::vector<Wide> factors;

  bool is_constant() const { return kind == kSum && operands.empty(); }
  bool is(Wide value) const { return is_constant() && constant == value; }
  bool is_symbol(int symbol) const { return kind == kSymbol && constant == symbol; }

  bool operator==(const Term& other) const { return (*this <=> other) == 0; }
  std::strong_ordering operator<=>(const Term& other) const;
};

/// The guard keeps each product of trip counts, or of the sizes of an expanded scalar, below this.
inline constexpr Wide kLargestCount = Wide{1} << 62;

/// Parameters are numbered from 0, and the variables of generated loops from here, outer ones first.
inline constexpr int kFirstLocalSymbol = 1'000'000;

Wide floor_divide(Wide dividend, Wide divisor);
std::string to_decimal(Wide number);

Term constant(Wide value);
Term symbol(int number);

Term operator+(const Term& a, const Term& b);
Term operator-(const Term& a, const Term& b);
Term operator-(const Term& a);
Term operator*(const Term& a, const Term& b);

/// `kind` is kQuotient, kFloor or kRemainder.
Term divide(Term::Kind kind, const Term& dividend, const Term& divisor);
/// `kind` is kMin, kMax, kAnd or kOr.
Term combine(Term::Kind kind, const std::vector<Term>& operands);
Term within(const Term& value, const Term& most);
/// The product of non-negative terms that the guard keeps below kLargestCount.
Term count_product(const std::vector<Term>& counts);
Term select(const Term& condition, const Term& then, const Term& otherwise);

Term at_least(const Term& a, const Term& b);
Term equal(const Term& a, const Term& b);
Term negation(const Term& condition);

/// The term as a kSum, even if that has one operand with a factor of 1.
Term as_sum(const Term& term);
/// The operands of a term of this kind; any other term alone.
std::vector<Term> parts_of(Term::Kind kind, const Term& term);

/// With `value` in place of the symbol.
Term replaced(const Term& term, int symbol, const Term& value);

void collect_symbols(const Term& term, std::set<int>& symbols);
bool uses_any(const Term& term, const std::set<int>& symbols);

}  // namespace polyplay::codegen
