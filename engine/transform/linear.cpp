#include "transform/linear.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "support/numbers.h"

namespace polyplay::transform {
namespace {

/// Products of three such numbers, summed over any nest, fit in 64 bits.
constexpr long long kLargest = 1 << 18;

std::optional<isl::aff> only_piece(const isl::pw_aff& function) {
  if (isl_pw_aff_n_piece(function.get()) != 1) return std::nullopt;
  isl::aff whole;
  function.foreach_piece([&](const isl::set&, const isl::multi_aff& piece) { whole = piece.at(0); });
  return whole;
}

}  // namespace

std::optional<Row> row_of(const isl::pw_aff& function) {
  const std::optional<isl::aff> aff = only_piece(function);
  if (!aff) return std::nullopt;
  for (int k = 0; k < isl_aff_dim(aff->get(), isl_dim_div); ++k) {
    if (!isl::manage(isl_aff_get_coefficient_val(aff->get(), isl_dim_div, k)).is_zero()) return std::nullopt;
  }
  Row row;
  for (int k = 0; k < isl_aff_dim(aff->get(), isl_dim_in); ++k) {
    const auto entry = try_integer(isl::manage(isl_aff_get_coefficient_val(aff->get(), isl_dim_in, k)));
    if (!entry || *entry > kLargest || *entry < -kLargest) return std::nullopt;
    row.push_back(*entry);
  }
  return row;
}

std::optional<long long> constant_of(const isl::pw_aff& function) {
  const std::optional<isl::aff> aff = only_piece(function);
  return aff && aff->is_cst() ? try_integer(aff->constant_val()) : std::nullopt;
}

bool is_zero(const Row& row) {
  return std::ranges::all_of(row, [](long long entry) { return entry == 0; });
}

long long dot(const Row& a, const Row& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0LL); }

std::vector<Row> null_space(const std::vector<Row>& rows, size_t size) {
  std::vector<Row> basis(size, Row(size, 0));
  for (size_t k = 0; k < size; ++k) basis[k][k] = 1;
  for (const Row& row : rows) {
    const auto found = std::ranges::find_if(basis, [&](const Row& vector) { return dot(row, vector) != 0; });
    if (found == basis.end()) continue;
    const Row pivot = std::move(*found);
    basis.erase(found);
    for (Row& vector : basis) {
      const long long along = dot(row, vector);
      long long common = 0;
      for (size_t k = 0; k < size; ++k) {
        vector[k] = vector[k] * dot(row, pivot) - pivot[k] * along;
        common = std::gcd(common, vector[k]);
      }
      for (long long& entry : vector) {
        entry /= std::max(common, 1LL);
        if (std::llabs(entry) > kLargest) return {};
      }
    }
  }
  return basis;
}

}  // namespace polyplay::transform
