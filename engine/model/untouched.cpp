#include "model/untouched.h"

#include <algorithm>
#include <span>

#include "model/buffers.h"

namespace polyplay {
namespace {

bool has_mark(const Loop& loop) {
  return loop.tile || loop.coalesced > 0 || loop.parallel || loop.vectorize || loop.promote ||
         !loop.options.empty() || loop.isolated;
}

bool is_as_written(const Node& node, const Node& original) {
  if (node.leaf && original.leaf)
    return node.leaf->statement == original.leaf->statement &&
           node.leaf->instances.is_equal(original.leaf->instances);
  if (!node.loop || !original.loop || has_mark(*node.loop) ||
      !std::ranges::equal(node.children, original.children, is_as_written)) {
    return false;
  }
  return std::ranges::all_of(leaves_of(node), [&](const PlacedLeaf& placed) {
    return value_on(*node.loop, *placed.leaf)
        .as_map()
        .is_equal(value_on(*original.loop, *placed.leaf).as_map());
  });
}

/// For each statement, the children of the root that hold it.
std::multimap<int, size_t> children_by_statement(const Node& root) {
  std::multimap<int, size_t> children;
  for (const PlacedLeaf& placed : leaves_of(root))
    children.emplace(placed.leaf->statement, placed.positions[0]);
  return children;
}

/// From the first child that holds one of the nest's statements to the last.
UntouchedNest extent_of(const SourceNest& nest, const std::multimap<int, size_t>& children) {
  UntouchedNest extent{&nest, SIZE_MAX, 0};
  for (const int statement : nest.statements) {
    for (auto [child, end] = children.equal_range(statement); child != end; ++child) {
      extent.first = std::min(extent.first, child->second);
      extent.last = std::max(extent.last, child->second + 1);
    }
  }
  extent.first = std::min(extent.first, extent.last);
  return extent;
}

}  // namespace

bool is_untouched(const Scop& scop, const Schedule& schedule) {
  return schedule.buffers.empty() &&
         std::ranges::equal(schedule.root.children, scop.original.root.children, is_as_written);
}

std::vector<UntouchedNest> untouched_nests(const Scop& scop, const Schedule& schedule) {
  const std::multimap<int, size_t> now = children_by_statement(schedule.root);
  const std::multimap<int, size_t> before = children_by_statement(scop.original.root);
  const auto nodes = [](const Node& root, const UntouchedNest& extent) {
    return std::span(root.children).subspan(extent.first, extent.last - extent.first);
  };
  const auto has_cells = [&](int statement) {
    return std::ranges::any_of(schedule.buffers,
                               [&](const Buffer& buffer) { return is_used_by(buffer, statement); });
  };
  std::vector<UntouchedNest> untouched;
  for (const SourceNest& nest : scop.placement.nests) {
    const UntouchedNest extent = extent_of(nest, now);
    if (std::ranges::none_of(nest.statements, has_cells) &&
        std::ranges::equal(nodes(schedule.root, extent), nodes(scop.original.root, extent_of(nest, before)),
                           is_as_written)) {
      untouched.push_back(extent);
    }
  }
  return untouched;
}

}  // namespace polyplay
