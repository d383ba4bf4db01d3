#include "view/counts/count.h"

#include <algorithm>

#include "support/attempt.h"
#include "support/numbers.h"
#include "view/formulas.h"
#include "view/scan.h"

namespace polyplay {
namespace {

constexpr unsigned long kOperationsForCount = 4'000'000;
constexpr long kLongestPeriod = 1024;
/// A piece with up to this many parameter values is joined to one whose formula agrees on all of them.
constexpr size_t kMostComparedValues = 64;

/// What the constraints of a convex set say of one variable. Bounds are rational.
struct VariableBounds {
  std::vector<isl::aff> lower;
  std::vector<isl::aff> upper;
  std::optional<isl::aff> value;  ///< From an equality that makes it an integer function of the others.
  double cost = 1;                ///< A guess at how many sums it leads to.
};

std::vector<isl::aff> constraint_functions(const isl::basic_set& piece, bool equalities) {
  std::vector<isl::aff> functions;
  isl_constraint_list* const list = isl_basic_set_get_constraint_list(piece.get());
  const isl_size count = isl_constraint_list_size(list);
  std::vector<isl_aff*> found;
  for (int k = 0; k < count; ++k) {
    isl_constraint* const constraint = isl_constraint_list_get_at(list, k);
    if (constraint == nullptr || (isl_constraint_is_equality(constraint) == isl_bool_true) == equalities)
      found.push_back(isl_constraint_get_aff(constraint));
    isl_constraint_free(constraint);
  }
  isl_constraint_list_free(list);
  if (count < 0) found.push_back(nullptr);
  // After one failure the rest are null too, so nothing leaks when this throws.
  functions.reserve(found.size());
  for (isl_aff* function : found) functions.push_back(isl::manage(function));
  return functions;
}

isl::basic_set where_not_negative(const isl::aff& function, bool strictly = false) {
  const isl::aff zero = function.scale(0);
  return isl::manage((strictly ? isl_aff_gt_basic_set : isl_aff_ge_basic_set)(function.copy(), zero.copy()));
}

/// The parameter values in a set that has few.
std::optional<std::vector<ParameterValues>> few_values(const isl::set& where) {
  const int count = isl_set_dim(where.get(), isl_dim_param);
  const isl::set values = isl::manage(
      isl_set_move_dims(isl_set_from_params(where.copy()), isl_dim_set, 0, isl_dim_param, 0, count));
  if (isl_set_is_bounded(values.get()) != isl_bool_true) return std::nullopt;
  const std::optional<std::vector<Point>> points = points_of(values, kMostComparedValues);
  if (!points) return std::nullopt;
  std::vector<ParameterValues> all(points->size());
  for (size_t at = 0; at < all.size(); ++at) {
    for (int k = 0; k < count; ++k)
      all[at].emplace_back(isl_set_get_dim_name(where.get(), isl_dim_param, k), (*points)[at][k]);
  }
  return all;
}

}  // namespace

/// Sums over a convex set without integer divisions. A variable that has been summed over stays in the space,
/// with no constraint on it.
class Summation {
 public:
  explicit Summation(Count& total) : total_(total) {}

  /// Adds the sum of `summand` over the `open` variables of `piece`. False if that cannot be done.
  bool add(isl::basic_set piece, const QuasiPolynomial& summand, std::vector<int> open) {
    if (summand.is_zero() || piece.is_empty()) return true;
    if (open.empty()) {
      total_.add(isl::set(piece).params(), summand);
      return true;
    }
    piece = isl::manage(isl_basic_set_remove_redundancies(piece.release()));
    int variable = -1;
    VariableBounds bounds;
    for (const int each : open) {
      VariableBounds own = bounds_of(piece, each, open);
      own.cost *= isl_val_get_d(summand.period_in(each).get());
      if (variable >= 0 && own.cost > bounds.cost) continue;
      variable = each;
      bounds = std::move(own);
    }
    const isl::multi_aff same = isl::set(piece).space().identity_multi_aff_on_domain();
    const auto add_with = [&](const isl::aff& value) {
      const isl::multi_aff values = same.set_at(variable, value);
      return add(isl::manage(isl_basic_set_preimage_multi_aff(piece.copy(), values.copy())),
                 summand.substituted(values), open);
    };
    if (const isl::val period = summand.period_in(variable); !bounds.value && !period.is_one()) {
      bool summed = period.le(kLongestPeriod);
      for (long remainder = 0; summed && period.gt(remainder); ++remainder)
        summed = add_with(same.at(variable).scale(period).add_constant(remainder));
      return summed;
    }
    std::erase(open, variable);
    return bounds.value ? add_with(*bounds.value) : add_between(piece, summand, variable, bounds, open);
  }

 private:
  static VariableBounds bounds_of(const isl::basic_set& piece, int variable, const std::vector<int>& open) {
    VariableBounds bounds;
    for (const bool is_equality : {true, false}) {
      for (const isl::aff& function : constraint_functions(piece, is_equality)) {
        const isl::val own = coefficient_of(function, isl_dim_in, variable);
        if (own.is_zero()) continue;
        const isl::aff bound =
            isl::manage(isl_aff_set_coefficient_si(function.copy(), isl_dim_in, variable, 0))
                .scale(own.neg().inv());
        if (is_equality && own.abs().is_one()) return {{}, {}, bound, 0};
        if (is_equality || own.is_pos()) bounds.lower.push_back(bound);
        if (is_equality || own.is_neg()) bounds.upper.push_back(bound);
        // Each variable that ends up inside a floor will be summed remainder by remainder.
        const auto is_in_bound = [&](int other) {
          return !coefficient_of(bound, isl_dim_in, other).is_int();
        };
        if (std::ranges::any_of(open, is_in_bound)) bounds.cost *= 2 * isl_val_get_d(own.abs().get());
      }
    }
    bounds.cost *= static_cast<double>(bounds.lower.size() * bounds.upper.size());
    return bounds;
  }

  /// Where the rational bounds leave no integer between them, the sum is 0 by itself.
  bool add_between(const isl::basic_set& piece, const QuasiPolynomial& summand, int variable,
                   const VariableBounds& bounds, const std::vector<int>& open) {
    const auto& [lower, upper, value, cost] = bounds;
    if (lower.empty() || upper.empty()) return false;
    const isl::basic_set rest =
        isl::manage(isl_basic_set_drop_constraints_involving_dims(piece.copy(), isl_dim_set, variable, 1));
    for (size_t a = 0; a < lower.size(); ++a) {
      for (size_t b = 0; b < upper.size(); ++b) {
        isl::basic_set chamber = rest.intersect(where_not_negative(upper[b].sub(lower[a])));
        // Among equal bounds, the first is taken as the tightest.
        for (size_t k = 0; k < lower.size(); ++k)
          chamber = chamber.intersect(where_not_negative(lower[a].sub(lower[k]), k < a));
        for (size_t k = 0; k < upper.size(); ++k)
          chamber = chamber.intersect(where_not_negative(upper[k].sub(upper[b]), k < b));
        if (chamber.is_empty()) continue;
        const QuasiPolynomial sum =
            summand.summed(variable, QuasiPolynomial(lower[a].ceil()), QuasiPolynomial(upper[b].floor()));
        if (!add(chamber, sum, open)) return false;
      }
    }
    return true;
  }

  Count& total_;
};

std::optional<Count> Count::of(const isl::set& set) {
  Count count;
  bool is_counted = true;
  const bool ended = within_attempt(kOperationsForCount, [&] {
    const isl::set apart = isl::manage(isl_set_make_disjoint(isl_set_compute_divs(set.coalesce().release())));
    apart.foreach_basic_set([&](const isl::basic_set& piece) {
      // Each division becomes a variable. It is a function of the others, so the number of points stays.
      const isl::basic_set lifted = isl::manage(isl_basic_set_flatten(isl_basic_set_lift(piece.copy())));
      std::vector<int> variables(isl_basic_set_dim(lifted.get(), isl_dim_set));
      for (size_t k = 0; k < variables.size(); ++k) variables[k] = static_cast<int>(k);
      is_counted = is_counted && Summation(count).add(lifted, QuasiPolynomial(to_val(1)), variables);
    });
    if (is_counted) count.join_pieces();
  });
  return ended && is_counted ? std::optional(count) : std::nullopt;
}

void Count::add(const isl::set& where, const QuasiPolynomial& value) {
  std::vector<Piece> pieces;
  const auto keep = [&](const isl::set& own, const QuasiPolynomial& sum) {
    if (!sum.is_zero() && !own.is_empty()) pieces.push_back({own.coalesce(), sum});
  };
  isl::set rest = where;
  for (const Piece& piece : pieces_) {
    keep(piece.where.subtract(where), piece.value);
    keep(piece.where.intersect(where), piece.value + value);
    rest = rest.subtract(piece.where);
  }
  keep(rest, value);
  pieces_ = std::move(pieces);
}

void Count::add(const Count& other, long long times) {
  for (const Piece& piece : other.pieces_) add(piece.where, piece.value.scaled(to_val(times)));
  join_pieces();
}

void Count::join_pieces() {
  for (size_t k = pieces_.size(); k-- > 0;) {
    const Piece piece = pieces_[k];
    const std::optional<std::vector<ParameterValues>> few = few_values(piece.where);
    const auto agrees = [&](const QuasiPolynomial& value) {
      const QuasiPolynomial difference = value + piece.value.scaled(to_val(-1));
      const auto is_zero_at = [&](const ParameterValues& values) { return difference.at(values).is_zero(); };
      return difference.is_zero() || (few && std::ranges::all_of(*few, is_zero_at));
    };
    pieces_.erase(pieces_.begin() + static_cast<std::ptrdiff_t>(k));
    const auto like = std::ranges::find_if(pieces_, agrees, &Piece::value);
    if (like != pieces_.end()) {
      like->where = like->where.unite(piece.where).coalesce();
    } else if (!agrees({})) {
      pieces_.insert(pieces_.begin() + static_cast<std::ptrdiff_t>(k), piece);
    }
  }
}

std::optional<isl::val> Count::at(const ParameterValues& values) const {
  isl::val sum = to_val(0);
  for (const auto& [where, value] : pieces_) {
    for (int k = 0; k < isl_set_dim(where.get(), isl_dim_param); ++k) {
      const char* name = isl_set_get_dim_name(where.get(), isl_dim_param, k);
      if (isl_set_involves_dims(where.get(), isl_dim_param, k, 1) == isl_bool_true &&
          std::ranges::count(values, name, &ParameterValues::value_type::first) == 0)
        return std::nullopt;
    }
    if (!at_parameters(where, values).is_empty()) sum = value.at(values);
  }
  return sum.is_nan() ? std::nullopt : std::optional(sum);
}

std::optional<long long> size_of_set(const isl::set& set) {
  const std::optional<Count> count = Count::of(set);
  return count ? try_integer(count->at({}).value()) : std::nullopt;
}

}  // namespace polyplay
