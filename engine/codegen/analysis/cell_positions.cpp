#include "codegen/analysis/cell_positions.h"

#include <algorithm>

#include "model/buffers.h"

namespace polyplay::codegen {

namespace {

/// The affine function, perhaps with fractions, that gives the one value of the relation, if there is one.
std::optional<isl::aff> affine_form(const isl::map& relation) {
  const isl::basic_set hull =
      isl::manage(isl_basic_set_remove_divs(relation.wrap().flatten().affine_hull().release()));
  struct Search {
    int last = 0;
    isl_aff* found = nullptr;
  } search{static_cast<int>(relation.domain_tuple_dim())};
  const auto look = [](isl_constraint* constraint, void* user) {
    auto& [last, found] = *static_cast<Search*>(user);
    if (!found && isl_constraint_is_equality(constraint) == isl_bool_true &&
        isl_constraint_involves_dims(constraint, isl_dim_set, last, 1) == isl_bool_true)
      found = isl_constraint_get_bound(constraint, isl_dim_set, last);
    isl_constraint_free(constraint);
    return isl_stat_ok;
  };
  isl_basic_set_foreach_constraint(hull.get(), look, &search);
  if (!search.found) return std::nullopt;
  return isl::manage(isl_aff_drop_dims(search.found, isl_dim_in, search.last, 1));
}

/// The copies that a macro makes of its argument have one text, and so need one formula. So do all uses of a
/// scalar.
bool share_their_text(const Scop& scop, AccessId a, AccessId b) {
  return a.statement == b.statement &&
         (scop.arrays[access_at(scop, a).array].is_scalar() || have_one_text(scop, a, b));
}

}  // namespace

CellPositions::CellPositions(const Frame& frame, const std::vector<BufferLayout>& cells)
    : frame_(frame), cells_(cells), scales_(frame.schedule.root.children) {
  for (PlacedLeaf& placed : leaves_of(frame.schedule.root))
    loops_around_[placed.leaf] = std::move(placed.loops);
}

std::vector<CellPositions::Route> CellPositions::routes_of(const Leaf& leaf) const {
  isl::map arguments = leaf.instances.identity();
  for (const Loop* loop : loops_around_.at(&leaf)) {
    if (has_divisions(*loop, leaf))
      arguments = side_by_side(arguments, value_on(*loop, leaf).scale(scales_.of(*loop)).as_map());
  }
  const isl::map to_instance =
      isl::manage(isl_map_reset_tuple_id(arguments.release(), isl_dim_out)).reverse();

  std::vector<Route> routes;
  for (int buffer = 0; buffer < std::ssize(cells_); ++buffer) {
    const std::map<AccessId, isl::map>& all = cells_[buffer].buffer->cells;
    const auto first = all.lower_bound({leaf.statement, 0});
    const auto last = all.lower_bound({leaf.statement + 1, 0});
    for (auto own = first; own != last; ++own) {
      isl::map cell = own->second;
      for (auto other = first; other != last; ++other) {
        if (other != own && share_their_text(frame_.scop, own->first, other->first))
          cell = cell.unite(other->second).coalesce();
      }
      cell = cell.intersect_domain(leaf.instances);
      if (cell.is_empty()) continue;
      Route& route = routes.emplace_back(Route{own->first.access, buffer});
      const isl::multi_aff coordinates = cell.space().range().identity_multi_aff_on_domain();
      for (int k = 0; k < static_cast<int>(cell.range_tuple_dim()); ++k) {
        const isl::map coordinate = cell.apply_range(coordinates.at(k).as_map());
        if (const std::optional<isl::aff> form = affine_form(to_instance.apply_range(coordinate))) {
          const isl::val denominator = isl::manage(isl_aff_get_denominator_val(form->get()));
          route.cell.push_back({{form->scale(denominator), form->domain()}, to_wide(denominator)});
        } else {
          const isl::set domain = coordinate.domain();
          route.cell.push_back({{coordinate.gist_domain(domain).as_pw_multi_aff().at(0), domain}});
        }
      }
    }
  }
  return routes;
}

std::vector<CellUse> CellPositions::of(const Code& instance) {
  if (std::ranges::none_of(frame_.schedule.buffers,
                           [&](const Buffer& buffer) { return is_used_by(buffer, instance.statement); }))
    return {};
  const auto [routes, is_new] = routes_.try_emplace(instance.leaf);
  if (is_new) routes->second = routes_of(*instance.leaf);
  std::vector<Term> arguments = instance.iterators;
  arguments.insert(arguments.end(), instance.times.begin(), instance.times.end());
  std::vector<CellUse> uses;
  for (const Route& route : routes->second) {
    std::vector<Coordinate> cell;
    cell.reserve(route.cell.size());
    for (const Formula& formula : route.cell)
      cell.push_back({formula.numerator.at(arguments, frame_.parameters), formula.denominator});
    uses.push_back({route.buffer, route.access, cells_[route.buffer].position_of(cell)});
    if (std::ranges::any_of(cell, [](const Coordinate& one) { return one.denominator != 1; })) continue;
    for (const Coordinate& one : cell) uses.back().coordinates.push_back(one.numerator);
  }
  return uses;
}

}  // namespace polyplay::codegen
