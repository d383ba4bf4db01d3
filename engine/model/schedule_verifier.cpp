#include "model/schedule_verifier.h"

#include <set>
#include <stdexcept>

#include "model/buffers.h"

namespace polyplay {
namespace {

void require_of_schedule(bool holds, const std::string& otherwise) {
  if (!holds) throw std::logic_error("malformed schedule: " + otherwise);
}

void verify_tree(const Scop& scop, const Node& root) {
  std::set<int> ids;
  std::vector<isl::set> seen;
  seen.reserve(scop.statements.size());
  for (const Statement& statement : scop.statements)
    seen.push_back(isl::set::empty(statement.domain.space()));
  for_each_node(root, [&](const Node& node, const std::vector<const Loop*>& around) {
    require_of_schedule(&node == &root || node.loop.has_value() != node.leaf.has_value(),
                        "a node is neither a loop nor a leaf");
    if (node.loop)
      require_of_schedule(ids.insert(node.loop->id).second, "two loops have the id of " + node.loop->name);
    if (!node.leaf) return;
    const Leaf& leaf = *node.leaf;
    const std::string& name = scop.statements.at(leaf.statement).name;
    require_of_schedule(leaf.instances.is_disjoint(seen[leaf.statement]),
                        "an instance of " + name + " runs twice");
    seen[leaf.statement] = seen[leaf.statement].unite(leaf.instances);
    for (const Loop* loop : around) {
      require_of_schedule(
          leaf.instances.intersect_params(scop.context).is_subset(value_on(*loop, leaf).domain()),
          loop->name + " has no value for an instance of " + name);
    }
  });
  for (size_t k = 0; k < seen.size(); ++k) {
    require_of_schedule(seen[k]
                            .intersect_params(scop.context)
                            .is_equal(scop.statements[k].domain.intersect_params(scop.context)),
                        "the leaves of " + scop.statements[k].name + " are not its instances");
  }
}

void verify_buffer(const Scop& scop, const Node& root, const Buffer& buffer) {
  const std::string of_buffer = " of the buffer for " + scop.arrays.at(buffer.array).name;
  isl::union_map held = isl::union_map::empty(isl_context());  // [iteration, cell] -> element
  isl::union_map written = held;
  for (const auto& [id, cell] : buffer.cells) {
    const Access& access = access_at(scop, id);
    require_of_schedule(access.array == buffer.array, "another array's access has a cell" + of_buffer);
    require_of_schedule(cell.is_single_valued() && access.relation.is_single_valued(),
                        "an access has several cells" + of_buffer);
    require_of_schedule(cell.range_tuple_dim() == buffer.cells.begin()->second.range_tuple_dim(),
                        "cells" + of_buffer + " differ in rank");
    const isl::map iteration = instance_to_iteration(scop, root, buffer.loop, id.statement);
    require_of_schedule(cell.domain().is_subset(iteration.domain()),
                        "an access is outside the loop" + of_buffer);
    const isl::map elements = side_by_side(iteration, cell).reverse().apply_range(access.relation);
    held = held.unite(elements);
    if (access.kind != Access::kRead) written = written.unite(elements);
  }
  if (!buffer.copy_in && !buffer.copy_out) return;
  require_of_schedule(held.is_single_valued(),
                      "two elements share a cell" + of_buffer + ", which has copies");
  require_of_schedule(!buffer.copy_in || isl::union_map(*buffer.copy_in).is_subset(held),
                      "a cell" + of_buffer + " is copied in and not used");
  require_of_schedule(!buffer.copy_out || isl::union_map(*buffer.copy_out).is_subset(written),
                      "a cell" + of_buffer + " is copied out and not written");
}

}  // namespace

void verify(const Scop& scop, const Schedule& schedule) {
  verify_tree(scop, schedule.root);
  std::map<AccessId, isl::set> placed;
  for (const Buffer& buffer : schedule.buffers) {
    verify_buffer(scop, schedule.root, buffer);
    for (const auto& [id, cell] : buffer.cells) {
      const auto [known, is_new] = placed.try_emplace(id, cell.domain());
      if (is_new) continue;
      require_of_schedule(known->second.is_disjoint(cell.domain()), "an access uses two buffers");
      known->second = known->second.unite(cell.domain());
    }
  }
}

}  // namespace polyplay
