#include "transform/values.h"

#include <algorithm>

#include "support/numbers.h"

namespace polyplay::transform {
namespace {

isl::pw_aff everywhere_if_one_piece(const isl::pw_aff& function) {
  if (isl_pw_aff_n_piece(function.get()) != 1) return function;
  isl::pw_aff whole;
  function.foreach_piece([&](const isl::set&, const isl::multi_aff& piece) { whole = piece.at(0); });
  return whole;
}

isl::map to_coordinate(const Loop& loop, const Leaf& leaf) {
  const isl::pw_aff value = formula_of(loop, leaf);
  if (!loop.tile || !loop.has_runtime_size()) return value.as_map();
  const isl::space line = isl::space::unit(isl_context()).add_unnamed_tuple(1);
  const isl::pw_aff origin = coordinate_of(line, 0);
  const isl::pw_aff end =
      origin.add(parameter_on(line, loop.tile->size_name).scale(to_val(loop.tile->extent)));
  return isl::manage(isl_pw_aff_ge_map(value.copy(), origin.copy()))
      .intersect(isl::manage(isl_pw_aff_lt_map(value.copy(), end.copy())));
}

}  // namespace

isl::pw_aff formula_of(const Loop& loop, const Leaf& leaf) {
  isl::pw_aff value = value_on(loop, leaf);
  if (isl_pw_aff_n_piece(value.get()) > 1) value = value.intersect_domain(leaf.instances);
  if (isl_pw_aff_n_piece(value.get()) == 0) return constant_on(leaf.instances.space(), 0);
  return everywhere_if_one_piece(value);
}

isl::union_pw_aff value_from(const std::vector<const Leaf*>& leaves,
                             const std::function<isl::pw_aff(const Leaf&)>& on_leaf) {
  std::map<int, std::vector<std::pair<const Leaf*, isl::pw_aff>>> by_statement;
  for (const Leaf* leaf : leaves) by_statement[leaf->statement].emplace_back(leaf, on_leaf(*leaf));

  isl::union_pw_aff value = isl::manage(isl_union_pw_aff_empty_ctx(isl_context().get()));
  for (const auto& [statement, parts] : by_statement) {
    isl::pw_aff whole = parts[0].second;
    const auto same = [&](const auto& part) { return whole.plain_is_equal(part.second); };
    if (!std::ranges::all_of(parts, same)) {
      whole = whole.intersect_domain(parts[0].first->instances);
      for (size_t k = 1; k < parts.size(); ++k) {
        whole = whole.union_add(parts[k].second.intersect_domain(parts[k].first->instances));
      }
    }
    value = isl::manage(isl_union_pw_aff_add_pw_aff(value.release(), whole.release()));
  }
  return value;
}

isl::pw_aff constant_on(const isl::space& set_space, long long value) {
  return set_space.zero_aff_on_domain().add_constant(to_val(value));
}

isl::pw_aff parameter_on(const isl::space& set_space, const std::string& name) {
  return set_space.add_param(make_id(name)).param_aff_on_domain(make_id(name));
}

isl::pw_aff coordinate_of(const isl::space& set_space, size_t position) {
  return set_space.identity_multi_aff_on_domain().at(static_cast<int>(position));
}

isl::union_pw_aff scaled(const isl::union_pw_aff& value, long long factor) {
  return isl::manage(isl_union_pw_aff_scale_val(value.copy(), to_val(factor).release()));
}

isl::union_pw_aff floor_of(const isl::union_pw_aff& value, long long divisor) {
  return isl::manage(
      isl_union_pw_aff_floor(isl_union_pw_aff_scale_down_val(value.copy(), to_val(divisor).release())));
}

isl::map to_points(const LoopPath& path, const Leaf& leaf) {
  isl::map points = isl::manage(isl_map_from_domain(isl_set_universe(leaf.instances.space().release())));
  for (const Loop* loop : path) {
    points = isl::manage(isl_map_flat_range_product(points.release(), to_coordinate(*loop, leaf).release()));
  }
  return points;
}

isl::set points_of(const LoopPath& path, const std::vector<const Leaf*>& leaves) {
  isl::set points = isl::set::empty(isl::space::unit(isl_context()).add_unnamed_tuple(path.size()));
  for (const Leaf* leaf : leaves) points = points.unite(leaf->instances.apply(to_points(path, *leaf)));
  return points.coalesce();
}

isl::set first_coordinates(const isl::set& points, size_t count) {
  return isl::manage(isl_set_project_out(points.copy(), isl_dim_set, count, points.tuple_dim() - count));
}

isl::set padded(const isl::set& points, size_t count) {
  return isl::manage(isl_set_add_dims(points.copy(), isl_dim_set, count - points.tuple_dim()));
}

isl::map last_by_others(const isl::set& points) {
  return isl::manage(isl_map_move_dims(isl_map_from_range(points.copy()), isl_dim_in, 0, isl_dim_out, 0,
                                       points.tuple_dim() - 1));
}

LoopPath affine_part(LoopPath path) {
  std::erase_if(path, [](const Loop* loop) { return loop->has_runtime_size(); });
  return path;
}

std::optional<Span> span_of(const LoopPath& around, const Loop& loop,
                            const std::vector<const Leaf*>& leaves) {
  LoopPath path = around;
  path.push_back(&loop);
  const isl::set points = points_of(path, leaves);
  const int last = static_cast<int>(around.size());
  const isl::map values = last_by_others(points);
  // With the other coordinates as parameters, isl tells whether the last has both bounds.
  const isl::set alone =
      isl::manage(isl_map_range(isl_map_move_dims(values.copy(), isl_dim_param, 0, isl_dim_in, 0, last)));
  if (points.is_empty() || isl_set_is_bounded(alone.get()) != isl_bool_true) return std::nullopt;
  const isl::set outer = values.domain();
  return Span{simplified(values.lexmin_pw_multi_aff().at(0), outer),
              simplified(values.lexmax_pw_multi_aff().at(0), outer), to_integer(points.stride(last))};
}

isl::pw_aff on_instances(const isl::pw_aff& function, const LoopPath& path, const Leaf& leaf) {
  isl::pw_multi_aff point = isl::multi_aff::zero(leaf.instances.space().add_unnamed_tuple(0));
  for (const Loop* loop : path) point = point.flat_range_product(isl::pw_multi_aff(formula_of(*loop, leaf)));
  const isl::pw_aff pulled = function.pullback(point);
  return isl_pw_aff_n_piece(pulled.get()) > 1 ? simplified(pulled, leaf.instances) : pulled;
}

isl::pw_aff simplified(const isl::pw_aff& function, const isl::set& domain) {
  const isl::pw_aff exact = function.intersect_domain(domain).coalesce();
  if (isl_pw_aff_n_piece(exact.get()) == 1) return everywhere_if_one_piece(exact);
  std::optional<isl::pw_aff> whole;
  exact.foreach_piece([&](const isl::set&, const isl::multi_aff& piece) {
    const isl::pw_aff candidate = piece.at(0);
    if (!whole && exact.ne_set(candidate).is_empty()) whole = candidate;
  });
  return whole.value_or(exact);
}

}  // namespace polyplay::transform
