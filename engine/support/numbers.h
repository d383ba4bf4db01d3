// 64-bit integers to and from isl, whose own interface takes `long`: 32 bits in WebAssembly.
#pragma once

#include <optional>

#include "support/isl.h"

namespace polyplay {

isl::val to_val(long long value);

/// 2 to the power `exponent`.
isl::val power_of_two(int exponent);

/// Absent for a fraction, an infinity, NaN, or a value past 64 bits.
std::optional<long long> try_integer(const isl::val& value);

/// Throws Error(Failure::kLimit) where try_integer gives nothing.
long long to_integer(const isl::val& value);

/// Division that rounds down, for a positive divisor.
constexpr long long floor_div(long long dividend, long long divisor) {
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

}  // namespace polyplay
