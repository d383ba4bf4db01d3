#include "model/work.h"

#include <algorithm>

#include "support/extremes.h"
#include "support/numbers.h"

namespace polyplay {
namespace {

/// The divisor of a value that is one floor, as that of a loop over tiles or groups is.
std::optional<long long> divisor_of(const isl::pw_aff& value) {
  if (value.n_piece() != 1) return std::nullopt;
  std::optional<long long> divisor;
  isl::pw_multi_aff(value).foreach_piece([&](const isl::set&, const isl::multi_aff& piece) {
    const isl::aff sum = piece.at(0);
    if (isl_aff_dim(sum.get(), isl_dim_div) != 1) return;
    const isl::aff quotient = isl::manage(isl_aff_get_div(sum.get(), 0));
    divisor = try_integer(isl::manage(isl_aff_get_denominator_val(quotient.get())));
  });
  return divisor;
}

/// For each iterator of the leaf's statement, how far it can still vary inside `around`; 0 for all the way.
/// Each of those loops holds still the first free iterator that it depends on, or keeps the last one within a
/// tile.
std::optional<std::vector<long long>> spans_inside(const Leaf& leaf, const std::vector<const Loop*>& around) {
  std::vector<long long> spans(leaf.instances.tuple_dim(), 0);
  for (const Loop* loop : around) {
    const isl::pw_aff value = value_on(*loop, leaf);
    const std::optional<long long> span = value.involves_locals() ? divisor_of(value) : 1;
    if (loop->has_runtime_size() || !span) return std::nullopt;
    std::vector<size_t> free;
    for (size_t k = 0; k < spans.size(); ++k) {
      if (spans[k] != 1 && isl_pw_aff_involves_dims(value.get(), isl_dim_in, k, 1) == isl_bool_true)
        free.push_back(k);
    }
    if (!free.empty()) spans[span == 1 ? free.front() : free.back()] = *span;
  }
  return spans;
}

bool is_same_width(const isl::pw_aff& a, const isl::pw_aff& b) { return a.plain_is_equal(b); }

long long step_of(const Scop& scop, int loop) {
  long long step = 1;
  for_each_node(scop.original.root, [&](const Node& node, const std::vector<const Loop*>&) {
    if (node.loop && node.loop->id == loop) step = node.loop->step;
  });
  return step;
}

std::optional<WorkTerm> work_of(const Scop& scop, const Leaf& leaf, const std::vector<const Loop*>& around) {
  const Statement& statement = scop.statements[leaf.statement];
  const std::optional<std::vector<long long>> spans = spans_inside(leaf, around);
  if (!spans || statement.length == Statement::kUnbounded) return std::nullopt;
  const isl::set hull = isl::manage(isl_set_remove_divs(statement.domain.copy())).unshifted_simple_hull();
  WorkTerm term;
  for (int k = 0; k < std::ssize(*spans); ++k) {
    // The loops inside one over blocks already span its whole range.
    if ((*spans)[k] == 1 ||
        std::ranges::count(statement.strides, statement.iterators[k].loop, &Stride::loop) > 0)
      continue;
    term.constant /= static_cast<double>(step_of(scop, statement.iterators[k].loop));
    if ((*spans)[k] > 0) {
      term.constant *= static_cast<double>((*spans)[k]);
      continue;
    }
    const isl::val most = greatest_along(statement.domain, k).sub(least_along(statement.domain, k));
    if (const std::optional<long long> span = try_integer(most)) {
      term.constant *= static_cast<double>(*span) + 1;
      continue;
    }
    // A loop that a test on data ends has no bound, and a hull may lose one.
    if (isl_set_is_bounded(hull.get()) != isl_bool_true) return std::nullopt;
    const isl::pw_aff last = isl::manage(isl_set_dim_max(hull.copy(), k));
    const isl::pw_aff first = isl::manage(isl_set_dim_min(hull.copy(), k));
    if (last.involves_nan() || first.involves_nan()) return std::nullopt;
    const isl::pw_aff width = last.sub(first).add_constant(1).coalesce();
    term.factors.push_back(width.gist_params(width.domain().params()));
  }
  return term;
}

}  // namespace

std::optional<std::vector<WorkTerm>> estimate_work(const Scop& scop, const Node& node,
                                                   const std::vector<const Loop*>& around) {
  std::vector<WorkTerm> terms;
  std::set<int> counted;
  for (const PlacedLeaf& placed : leaves_of(node)) {
    if (!counted.insert(placed.leaf->statement).second) continue;
    const std::optional<WorkTerm> own = work_of(scop, *placed.leaf, around);
    if (!own) return std::nullopt;
    const auto alike = std::ranges::find_if(terms, [&](const WorkTerm& other) {
      return std::ranges::is_permutation(own->factors, other.factors, is_same_width);
    });
    if (alike == terms.end()) {
      terms.push_back(*own);
    } else {
      alike->constant += own->constant;
    }
  }
  // A term adds little beside one that has all its factors and more, unless its constant is larger.
  const std::vector<WorkTerm> all = terms;
  std::erase_if(terms, [&](const WorkTerm& term) {
    return std::ranges::any_of(all, [&](const WorkTerm& other) {
      return other.factors.size() > term.factors.size() && other.constant >= term.constant &&
             std::ranges::all_of(term.factors, [&](const isl::pw_aff& factor) {
               return std::ranges::any_of(other.factors, std::bind_front(is_same_width, factor));
             });
    });
  });
  return terms;
}

double most_work(const Scop& scop, const std::vector<WorkTerm>& terms, double enough) {
  double sum = 0;
  for (const WorkTerm& term : terms) {
    double product = term.constant;
    for (const isl::pw_aff& factor : term.factors) {
      const std::optional<long long> widest = try_integer(greatest_of(factor.intersect_params(scop.valid())));
      if (!widest) return enough;
      product *= static_cast<double>(*widest);
    }
    sum += product;
    if (sum >= enough) return enough;
  }
  return sum;
}

}  // namespace polyplay
