// A statement's part in a reduction: updates of an array that give the same value in any order.
//
//     s += A[i];                                       +
//     if (A[i] > 0) { H[bin[i]]++; s -= A[i]; }        + into H, and + into s
//     if (A[i] < 0) found = 1;                         =1
//     if (A[i] > top) { top = A[i]; where = i; }       max into top, and a position in where
//     if (A[i] < 0) last = i;                          a position in last
//
// Integer updates commute exactly, in arithmetic modulo the target's size. Floating-point updates commute but
// for rounding and the sign of zero, also where infinities and NaNs take part. Updates with a position do not
// commute, but they associate: runs of iterations can be reduced apart, and their results merged in order.
#pragma once

#include "model/schedule.h"
#include "program/expr.h"

namespace polyplay {

/// All that one statement does with one array, where that is nothing but updates by one operator.
struct Accumulation {
  /// When another order is sure to keep the result, and so needs no permission.
  enum Exactness {
    kNever,
    kAlways,
    kRising,  ///< Among others of the kind. A signed sum of terms of one sign cannot overflow on the way.
    kFalling,
  };
  static constexpr const char* kPosition = "position";

  Reduction reduction;
  Exactness exactness = kNever;
  std::vector<const Expr*> updates;  ///< The assignments and increments.
  std::vector<const Expr*> uses;     ///< Each expression that names an updated element, in tests too.
  /// For a position and for its extremum: the arrays that change together, the extremum first if there is
  /// one.
  std::vector<int> group;
  bool takes_ties = false;  ///< In such a group, the last of equal values counts and not the first.

  const Expr& target() const { return *updates[0]->operands[0]; }
};

/// Whether the two see their element as one kind of number, which through a union they may not.
inline bool is_same_number(const Type& a, const Type& b) {
  return a.kind == b.kind && a.bits == b.bits && a.is_signed == b.is_signed;
}

}  // namespace polyplay
