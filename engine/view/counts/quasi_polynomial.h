// Polynomials with rational coefficients, whose factors are variables, parameters, and floors of affine
// functions of those: n²/2 - n·floor((n + 1)/2).
//
// isl has such a type too, but cannot substitute into a floor or sum over a variable, and its code would add
// more to the download than this does.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/points.h"

namespace polyplay {

/// The functions given to one polynomial share one space, for as long as it has variables.
class QuasiPolynomial {
 public:
  QuasiPolynomial() = default;
  explicit QuasiPolynomial(const isl::val& constant);
  /// No floor in `function` may lie inside another.
  explicit QuasiPolynomial(const isl::aff& function);

  QuasiPolynomial operator+(const QuasiPolynomial& other) const;
  QuasiPolynomial operator*(const QuasiPolynomial& other) const;
  QuasiPolynomial scaled(const isl::val& factor) const;
  bool is_zero() const { return terms_.empty(); }

  /// With each variable replaced by its entry in `values`, which have no floors.
  QuasiPolynomial substituted(const isl::multi_aff& values) const;

  /// The least m such that no floor has the variable x in it, once x is replaced by m·x + r.
  isl::val period_in(int variable) const;

  /// The sum for the variable from `first` to `last`, which is right if `last` >= `first` - 1. Neither bound
  /// has the variable in it, and its period is 1.
  QuasiPolynomial summed(int variable, const QuasiPolynomial& first, const QuasiPolynomial& last) const;

  /// For a polynomial without variables. NaN if `values` lacks one of its parameters.
  isl::val at(const ParameterValues& values) const;

  /// In isl notation: `1/2 * n^2 + 1/2 * n`.
  std::string isl_text() const;
  /// As a person writes it: `(n² + n)/2`.
  std::string readable_text() const;

 private:
  struct Factor {
    std::string name;  ///< The text of `argument`, which tells factors apart.
    isl::aff argument;
    bool is_floor = false;
  };
  struct Monomial {
    isl::val coefficient;
    std::vector<Factor> factors;  ///< Sorted by name.
  };

  void add(Monomial term);
  std::string text(bool for_isl) const;

  std::map<std::string, Monomial> terms_;  ///< By the names of their factors. No coefficient is 0.
};

}  // namespace polyplay
