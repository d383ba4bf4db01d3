// The number of integer points of a set, as a piecewise quasi-polynomial in its parameters:
//
//     [n] -> { [i, j] : 0 <= j <= i < n }     has     [n] -> { 1/2 * n^2 + 1/2 * n : n > 0 }
//
// It sums over one variable at a time, as in Pugh, "Counting solutions to Presburger formulas: how and why",
// 1994. Where a variable has several bounds, the rest of the set is cut by which of them is the tightest.
// Where it lies inside a floor, each remainder is summed by itself. Both can multiply the work, so a count
// has a budget.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "view/counts/quasi_polynomial.h"

namespace polyplay {

class Count {
 public:
  struct Piece {
    isl::set where;  ///< Parameter values.
    QuasiPolynomial value;
  };

  /// Absent if the set has no bound for some parameter values, or if it takes too much work.
  static std::optional<Count> of(const isl::set& set);

  void add(const Count& other, long long times = 1);

  /// Disjoint. The count is 0 outside them.
  const std::vector<Piece>& pieces() const { return pieces_; }

  /// Absent if `values` lacks a parameter that the count depends on.
  std::optional<isl::val> at(const ParameterValues& values) const;

 private:
  friend class Summation;

  void add(const isl::set& where, const QuasiPolynomial& value);
  void join_pieces();

  std::vector<Piece> pieces_;
};

/// The number of points of a set without parameters. Absent as for Count::of, and past 64 bits.
std::optional<long long> size_of_set(const isl::set& set);

}  // namespace polyplay
