#include "support/numbers.h"

#include <cstdint>
#include <limits>

#include "support/diagnostic.h"

namespace polyplay {

isl::val to_val(long long value) {
  if (value == static_cast<std::int32_t>(value)) return isl::val(isl_context(), static_cast<long>(value));
  const auto bits = static_cast<std::uint64_t>(value);
  const std::uint64_t magnitude = value < 0 ? 0 - bits : bits;
  const isl::val result =
      isl::manage(isl_val_int_from_chunks(isl_context().get(), 1, sizeof magnitude, &magnitude));
  return value < 0 ? result.neg() : result;
}

isl::val power_of_two(int exponent) { return to_val(exponent).pow2(); }

std::optional<long long> try_integer(const isl::val& value) {
  if (!value.is_int()) return std::nullopt;
  if (value.is_zero()) return 0;
  std::uint64_t magnitude = 0;
  if (isl_val_n_abs_num_chunks(value.get(), sizeof magnitude) > 1) return std::nullopt;
  if (isl_val_get_abs_num_chunks(value.get(), sizeof magnitude, &magnitude) < 0) return std::nullopt;
  const std::uint64_t largest = std::numeric_limits<long long>::max();
  if (magnitude > largest + (value.is_neg() ? 1 : 0)) return std::nullopt;
  return static_cast<long long>(value.is_neg() ? 0 - magnitude : magnitude);
}

long long to_integer(const isl::val& value) {
  if (const std::optional<long long> integer = try_integer(value)) return *integer;
  throw Error(Failure::kLimit, "number-limit", "The number " + to_text(value) + " does not fit in 64 bits.");
}

}  // namespace polyplay
