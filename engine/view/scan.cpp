#include "view/scan.h"

#include <algorithm>
#include <functional>

#include "support/numbers.h"
#include "support/sorting.h"
#include "view/constraints.h"

namespace polyplay {
namespace {

constexpr long long kScanSteps = 5'000'000;

/// Nested loops over one convex piece. Its integer divisions are further, innermost, dimensions.
class Scanner {
 public:
  /// Gets the outer coordinates and the innermost dimension's range, and returns whether to go on.
  using RunVisitor = std::function<bool(Point&, long long, long long)>;

  explicit Scanner(const isl::basic_set& piece) {
    isl::basic_set prefix = isl::manage(isl_basic_set_flatten(isl_basic_set_lift(piece.copy())));
    bounds_.resize(isl_basic_set_dim(prefix.get(), isl_dim_set));
    for (size_t depth = bounds_.size(); depth-- > 0;) {
      bounds_[depth] = constraints_of(prefix);
      std::erase_if(bounds_[depth], [&](const Constraint& row) { return row.coefficients[depth] == 0; });
      prefix = isl::manage(
          isl_basic_set_remove_divs(isl_basic_set_remove_dims(prefix.release(), isl_dim_set, depth, 1)));
    }
    point_.resize(bounds_.size());
  }

  /// False if it was stopped, ran out of steps, or met a missing bound.
  bool run(const RunVisitor& visit, size_t depth = 0) {
    std::optional<long long> first;
    std::optional<long long> last;
    if (!find_range(depth, first, last) || !first || !last) return false;
    if (*first > *last) return true;
    if (depth + 1 == bounds_.size()) return visit(point_, *first, *last);
    for (point_[depth] = *first;; ++point_[depth]) {
      if (++steps_ > kScanSteps || !run(visit, depth + 1)) return false;
      if (point_[depth] == *last) return true;
    }
  }

 private:
  /// False on overflow.
  bool find_range(size_t depth, std::optional<long long>& first, std::optional<long long>& last) const {
    const auto apply = [&](long long factor, long long constant) {
      if (factor > 0) {
        const long long bound = -floor_div(constant, factor);
        first = std::max(first.value_or(bound), bound);
      } else {
        const long long bound = floor_div(constant, -factor);
        last = std::min(last.value_or(bound), bound);
      }
    };
    for (const Constraint& row : bounds_[depth]) {
      long long rest = row.coefficients.back();
      for (size_t k = 0; k < depth; ++k) {
        long long term = 0;
        if (__builtin_mul_overflow(row.coefficients[k], point_[k], &term)) return false;
        if (__builtin_add_overflow(rest, term, &rest)) return false;
      }
      long long negated = 0;
      if (__builtin_sub_overflow(0, rest, &negated)) return false;
      apply(row.coefficients[depth], rest);
      if (row.equality) apply(-row.coefficients[depth], negated);
    }
    return true;
  }

  std::vector<std::vector<Constraint>> bounds_;  ///< By dimension: the rows that end with it.
  Point point_;
  long long steps_ = 0;
};

/// Scans each piece of a set with at least one dimension.
bool scan(const isl::set& set, const Scanner::RunVisitor& visit) {
  bool complete = true;
  set.foreach_basic_set([&](const isl::basic_set& piece) {
    if (complete && !piece.is_empty()) complete = Scanner(piece).run(visit);
  });
  return complete;
}

/// Gives each point one value for each division, so that a scan meets it once.
isl::set with_explicit_divisions(const isl::set& set) {
  return isl::manage(isl_set_compute_divs(set.copy()));
}

}  // namespace

std::optional<std::vector<Point>> points_of(const isl::set& set, size_t limit) {
  const size_t rank = set.tuple_dim();
  if (rank == 0) return std::vector<Point>(set.is_empty() ? 0 : 1);
  const isl::set pieces = with_explicit_divisions(set);
  const size_t room = limit * pieces.n_basic_set();  // Pieces may overlap.
  std::vector<Point> points;
  const bool complete = scan(pieces, [&](Point& point, long long first, long long last) {
    for (point.back() = first;; ++point.back()) {
      if (points.size() >= room) return false;
      points.emplace_back(point.begin(), point.begin() + static_cast<std::ptrdiff_t>(rank));
      if (point.back() == last) return true;
    }
  });
  if (!complete) return std::nullopt;
  if (pieces.n_basic_set() > 1) {
    sort_by(points);
    points.erase(std::unique(points.begin(), points.end()), points.end());
  }
  if (points.size() > limit) return std::nullopt;
  return points;
}

std::optional<long long> count_points(const isl::set& set) {
  if (set.tuple_dim() == 0) return set.is_empty() ? 0 : 1;
  long long count = 0;
  const isl::set disjoint = isl::manage(isl_set_make_disjoint(with_explicit_divisions(set).release()));
  const bool complete = scan(with_explicit_divisions(disjoint), [&](Point&, long long first, long long last) {
    long long span = 0;
    return !__builtin_sub_overflow(last, first, &span) && !__builtin_add_overflow(count, span, &count) &&
           !__builtin_add_overflow(count, 1, &count);
  });
  return complete ? std::optional(count) : std::nullopt;
}

}  // namespace polyplay
