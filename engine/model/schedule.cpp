#include "model/schedule.h"

#include <algorithm>

#include "support/numbers.h"

namespace polyplay {
namespace {

using Visitor = std::function<void(const Node&, const std::vector<const Loop*>&)>;

void walk(const Node& node, std::vector<const Loop*>& around, const Visitor& visit) {
  visit(node, around);
  if (node.loop) around.push_back(&*node.loop);
  for (const Node& child : node.children) walk(child, around, visit);
  if (node.loop) around.pop_back();
}

void collect_leaves(const Node& node, PlacedLeaf& place, std::vector<PlacedLeaf>& leaves) {
  if (node.leaf) {
    leaves.push_back({&*node.leaf, place.loops, place.positions});
    return;
  }
  if (node.loop) place.loops.push_back(&*node.loop);
  for (size_t k = 0; k < node.children.size(); ++k) {
    place.positions.push_back(static_cast<int>(k));
    collect_leaves(node.children[k], place, leaves);
    place.positions.pop_back();
  }
  if (node.loop) place.loops.pop_back();
}

isl::map constant_on(const isl::set& instances, long long value) {
  return isl::manage(isl_pw_aff_val_on_domain(instances.copy(), to_val(value).release())).as_map();
}

/// Joins halves, since isl copies both operands of each join.
isl::schedule in_sequence(const std::vector<Node>& nodes, size_t first, size_t last) {
  if (first == last) return isl::schedule::from_domain(isl::union_set::empty(isl_context()));
  if (first + 1 == last) return to_isl(nodes[first]);
  const size_t middle = (first + last) / 2;
  isl::schedule head = in_sequence(nodes, first, middle);
  isl::schedule tail = in_sequence(nodes, middle, last);
  return isl::manage(isl_schedule_sequence(head.release(), tail.release()));
}

}  // namespace

void for_each_node(const Node& node, const Visitor& visit) {
  std::vector<const Loop*> around;
  walk(node, around, visit);
}

std::vector<PlacedLeaf> leaves_of(const Node& root) {
  std::vector<PlacedLeaf> leaves;
  PlacedLeaf place;
  collect_leaves(root, place, leaves);
  return leaves;
}

size_t shared_depth(const PlacedLeaf& a, const PlacedLeaf& b) {
  return std::ranges::mismatch(a.loops, b.loops).in1 - a.loops.begin();
}

isl::union_set instances_of(const Node& node) {
  isl::union_set instances = isl::union_set::empty(isl_context());
  for (const PlacedLeaf& placed : leaves_of(node)) {
    instances = isl::manage(isl_union_set_add_set(instances.release(), placed.leaf->instances.copy()));
  }
  return instances;
}

isl::pw_aff value_on(const Loop& loop, const Leaf& leaf) {
  isl::space space = leaf.instances.space().add_unnamed_tuple(1);
  return isl::manage(isl_union_pw_aff_extract_pw_aff(loop.value.get(), space.release()));
}

isl::union_map instance_to_time(const Node& root) {
  const std::vector<PlacedLeaf> leaves = leaves_of(root);
  size_t depth = 0;
  for (const PlacedLeaf& placed : leaves) depth = std::max(depth, placed.loops.size());

  isl::union_map times = isl::union_map::empty(isl_context());
  for (const PlacedLeaf& placed : leaves) {
    const isl::set everywhere = isl::set::universe(placed.leaf->instances.space());
    isl::map time = isl::manage(isl_map_from_domain(placed.leaf->instances.copy()));
    const auto append = [&](isl::map part) {
      time = isl::manage(isl_map_flat_range_product(time.release(), part.release()));
    };
    for (size_t k = 0; k <= depth; ++k) {
      append(constant_on(everywhere, k < placed.positions.size() ? placed.positions[k] : 0));
      if (k == depth) break;
      const bool affine = k < placed.loops.size() && !placed.loops[k]->has_runtime_size();
      append(affine ? value_on(*placed.loops[k], *placed.leaf).as_map() : constant_on(everywhere, 0));
    }
    times = isl::manage(isl_union_map_add_map(times.release(), time.release()));
  }
  return times;
}

isl::schedule to_isl(const Node& root) {
  if (root.leaf) return isl::schedule::from_domain(root.leaf->instances);
  isl::schedule inner = in_sequence(root.children, 0, root.children.size());
  if (!root.loop || root.loop->has_runtime_size()) return inner;
  const isl::union_set domain = inner.domain();
  if (domain.is_empty()) return inner;
  isl::multi_union_pw_aff member(root.loop->value.intersect_domain(domain.universe()));
  return isl::manage(isl_schedule_insert_partial_schedule(inner.release(), member.release()));
}

std::vector<std::string> tile_size_names(const Node& root) {
  std::vector<std::string> names;
  for_each_node(root, [&](const Node& node, const std::vector<const Loop*>&) {
    if (!node.loop || !node.loop->tile || !node.loop->has_runtime_size()) return;
    const std::string& name = node.loop->tile->size_name;
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  });
  return names;
}

Node with_tile_sizes(Node root, const std::function<long long(const std::string&)>& size_of) {
  if (root.loop && root.loop->tile && root.loop->has_runtime_size()) {
    Loop::Tile& tile = *root.loop->tile;
    isl::val extent = to_val(tile.extent).mul(to_val(size_of(tile.size_name)));
    tile.extent = to_integer(extent);
    tile.size_name.clear();
    root.loop->value = isl::manage(
        isl_union_pw_aff_floor(isl_union_pw_aff_scale_down_val(root.loop->value.copy(), extent.release())));
  }
  for (Node& child : root.children) child = with_tile_sizes(std::move(child), size_of);
  return root;
}

}  // namespace polyplay
