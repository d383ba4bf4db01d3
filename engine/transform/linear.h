// Affine functions as plain rows of coefficients, for the reasoning that needs no more.
#pragma once

#include <optional>
#include <vector>

#include "support/isl.h"

namespace polyplay::transform {

/// One coefficient for each iterator. Parameters and the constant are left out.
using Row = std::vector<long long>;

/// Absent for a function in several pieces, or with a division.
std::optional<Row> row_of(const isl::pw_aff& function);

/// The function's value, if it is the same number everywhere.
std::optional<long long> constant_of(const isl::pw_aff& function);

bool is_zero(const Row& row);
long long dot(const Row& a, const Row& b);

/// A basis of the integer vectors of length `size` on which every row is zero, each without a common factor.
/// Empty too if the numbers grow past what products can hold.
std::vector<Row> null_space(const std::vector<Row>& rows, size_t size);

}  // namespace polyplay::transform
