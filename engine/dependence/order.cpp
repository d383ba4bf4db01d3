#include "dependence/order.h"

#include <algorithm>

namespace polyplay {

Order::Order(const Scop& scop, const Node& root)
    : valid_(scop), leaves_(leaves_of(root)), by_statement_(scop.statements.size()) {
  for (size_t k = 0; k < leaves_.size(); ++k) {
    by_statement_[leaves_[k].leaf->statement].push_back(static_cast<int>(k));
  }
}

size_t Order::shared_depth(const Pairs& pairs) const {
  return polyplay::shared_depth(leaves_[pairs.first], leaves_[pairs.second]);
}

std::vector<Order::Pairs> Order::split(int source, int sink, const isl::map& relation) const {
  const std::vector<int>& firsts = by_statement_[source];
  const std::vector<int>& seconds = by_statement_[sink];
  if (firsts.size() == 1 && seconds.size() == 1) return {{firsts[0], seconds[0], relation}};
  std::vector<Pairs> parts;
  for (const int first : firsts) {
    for (const int second : seconds) {
      const isl::map part = relation.intersect_domain(leaves_[first].leaf->instances)
                                .intersect_range(leaves_[second].leaf->instances);
      if (!part.is_empty()) parts.push_back({first, second, part});
    }
  }
  return parts;
}

const isl::pw_aff& Order::value(int leaf, size_t depth) const {
  auto found = values_.find({leaf, depth});
  if (found == values_.end()) {
    const PlacedLeaf& placed = leaves_[leaf];
    const isl::pw_aff value = value_on(*placed.loops[depth], *placed.leaf);
    found = values_.emplace(std::pair(leaf, depth), value.gist(placed.leaf->instances)).first;
  }
  return found->second;
}

int Order::form_of(int leaf, size_t depth) const {
  const auto known = form_indices_.find({leaf, depth});
  if (known != form_indices_.end()) return known->second;
  const isl::pw_aff form = isl::manage(isl_pw_aff_reset_tuple_id(value(leaf, depth).copy(), isl_dim_in));
  const auto same =
      std::ranges::find_if(forms_, [&](const isl::pw_aff& other) { return form.plain_is_equal(other); });
  const auto index = static_cast<int>(same - forms_.begin());
  if (same == forms_.end()) forms_.push_back(form);
  return form_indices_[{leaf, depth}] = index;
}

isl::map Order::select(const Pairs& pairs, size_t depth, Comparison comparison) const {
  if (isl_map_plain_is_empty(pairs.relation.get()) == isl_bool_true) return pairs.relation;
  const int first = form_of(pairs.first, depth);
  const int second = form_of(pairs.second, depth);
  auto& [relation, selected] = selections_[{pairs.relation.get(), first, second, comparison}];
  if (!selected.is_null()) return selected;
  relation = pairs.relation;
  isl::map& compared = comparisons_[{first, second, comparison}];
  if (compared.is_null()) {
    const auto compare = comparison == kLess      ? isl_pw_aff_lt_map
                         : comparison == kGreater ? isl_pw_aff_gt_map
                                                  : isl_pw_aff_eq_map;
    compared = isl::manage(compare(forms_[first].copy(), forms_[second].copy()));
  }
  return selected = relation.intersect(compared.set_domain_tuple(relation.domain_tuple_id())
                                           .set_range_tuple(relation.range_tuple_id()));
}

isl::map Order::forward(const Pairs& pairs, size_t depth) const { return select(pairs, depth, kLess); }
isl::map Order::backward(const Pairs& pairs, size_t depth) const { return select(pairs, depth, kGreater); }
isl::map Order::equal(const Pairs& pairs, size_t depth) const { return select(pairs, depth, kEqual); }

Order::Pairs Order::tied(const Pairs& pairs, size_t depth) const {
  if (loop_at(pairs, depth).has_runtime_size()) return pairs;
  return {pairs.first, pairs.second, equal(pairs, depth)};
}

isl::map Order::before(Pairs pairs, size_t depth) const {
  isl::map ordered = isl::map::empty(pairs.relation.space());
  for (; depth < shared_depth(pairs); ++depth) {
    ordered = ordered.unite(forward(pairs, depth));
    pairs = tied(pairs, depth);
  }
  return pairs.first < pairs.second ? ordered.unite(pairs.relation) : ordered;
}

}  // namespace polyplay
