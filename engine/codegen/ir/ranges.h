// What values each variable can have at one point of the generated code, by interval arithmetic.
//
// Inside `for (i = 0; i < n; i++)` with an `int n`, i is in [0, 2^31 - 2] and n in [1, 2^31 - 1]. So `i + 1`
// and `n - 1` fit an int there, and `i + n` needs a wider type.
#pragma once

#include <map>

#include "codegen/ir/term.h"

namespace polyplay::codegen {

/// Both ends are included. An end at ±kUnbounded stands for no bound at all.
struct Interval {
  static constexpr Wide kUnbounded = Wide{1} << 110;

  Wide low = -kUnbounded;
  Wide high = kUnbounded;

  bool contains(Interval inner) const { return low <= inner.low && inner.high <= high; }
};

Interval hull(Interval a, Interval b);
Interval operator+(Interval a, Interval b);
Interval operator*(Interval a, Interval b);

class Ranges {
 public:
  void set(int symbol, Interval values) { values_[symbol] = values; }

  /// A condition has [1, 1] where it is certain to hold, and [0, 0] where it cannot.
  Interval of(const Term& term) const;

  /// These ranges, narrowed by a condition that is known to hold.
  Ranges given(const Term& condition) const;

  /// The same value, without the tests and the operands of min and max that these ranges decide.
  Term simplify(const Term& term) const;

 private:
  void assume(const Term& condition);
  void assume_non_negative(const Term& value);

  std::map<int, Interval> values_;
};

}  // namespace polyplay::codegen
