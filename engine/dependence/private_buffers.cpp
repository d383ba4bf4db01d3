#include "dependence/private_buffers.h"

#include <algorithm>

#include "dependence/storage.h"
#include "model/buffers.h"
#include "support/limits.h"

namespace polyplay {
namespace {

/// A cell is an element, after any slot, so the buffer has the array's own layout.
void add_to_private_buffer(const Scop& scop, const Node& root, const PrivateVariable& variable,
                           const std::vector<Buffer>& inner, Buffer& buffer,
                           const std::optional<isl::union_map>& slot = {}) {
  const isl::union_set users = variable.to_iteration.domain();
  for (const AccessId id : accesses_to(scop, variable.array)) {
    const isl::map iteration = instance_to_iteration(scop, root, buffer.loop, id.statement);
    isl::set instances = iteration.domain();
    for (const Buffer& other : inner) {
      if (other.cells.contains(id)) instances = instances.subtract(other.cells.at(id).domain());
    }
    const isl::map element = elements_touched(scop, id).intersect_domain(instances);
    if (users.is_disjoint(element.domain())) continue;
    isl::map cell = isl::manage(isl_map_reset_tuple_id(element.copy(), isl_dim_out));
    if (slot) cell = side_by_side(slot->intersect_domain(element.space().domain()).as_map(), cell);
    buffer.cells.emplace(id, cell);
    const bool writes = access_at(scop, id).kind != Access::kRead;
    const isl::map copied =
        element.intersect((writes ? variable.leaving : variable.entering).extract_map(element.space()));
    add_copies(writes ? buffer.copy_out : buffer.copy_in, side_by_side(iteration, cell), copied);
  }
}

}  // namespace

bool needs_private_buffer(const Scop& scop, const PrivateVariable& variable) {
  const Array& array = scop.arrays[variable.array];
  if (!variable.entering.is_empty() || !variable.leaving.is_empty()) return true;
  if (array.is_scalar() || array.declared_depth > 0) return false;
  const Variable& own = *array.variable;
  const bool is_on_stack = own.storage == Variable::kLocal && own.type->kind == Type::kArray;
  const std::optional<long long> bytes = size_in_bytes(*own.type);
  return !is_on_stack || !bytes || *bytes > limits::kStackBufferBytes;
}

bool can_have_private_buffer(const Scop& scop, const PrivateVariable& variable, int statement) {
  const bool is_scalar = scop.arrays[variable.array].is_scalar();
  const bool has_copies = !variable.entering.is_empty() || !variable.leaving.is_empty();
  if (has_copies && !can_copy_elements(scop.arrays[variable.array])) return false;
  return std::ranges::all_of(accesses_to(scop, variable.array), [&](AccessId id) {
    if (id.statement != statement) return true;
    // Copying in must not touch an element that the loops might not.
    const Access& access = access_at(scop, id);
    const bool exists = is_scalar || access.kind != Access::kRead || (access.exact && !scop.may_stop_early);
    return can_use_buffer(scop, id) && (exists || variable.entering.is_disjoint(access.relation));
  });
}

Buffer copies_side_by_side(const Scop& scop, const Node& root, const PrivateVariable& variable, int loop,
                           const isl::union_map& slot) {
  Buffer buffer{Buffer::kPrivate, variable.array, loop};
  add_to_private_buffer(scop, root, variable, {}, buffer, slot);
  return buffer;
}

Schedule with_private_buffers(const Scop& scop, const Dependences& dependences, Schedule schedule,
                              const std::function<bool(const Loop&)>& runs_at_once) {
  const auto needs_buffer = [&](const PrivateVariable& variable) {
    return needs_private_buffer(scop, variable);
  };
  if (std::ranges::none_of(dependences.privates, needs_buffer)) return schedule;
  const Order order(scop, schedule.root);
  const Storage storage(scop, dependences, schedule, order);
  std::vector<Buffer> added;
  const auto visit = [&](const auto& self, const Node& node, size_t depth) -> void {
    // An inner loop comes first: what its iterations have to themselves, an outer loop's do not share.
    for (const Node& child : node.children) self(self, child, depth + (node.loop ? 1 : 0));
    if (!node.loop || !(node.loop->parallel || node.loop->vectorize) || !runs_at_once(*node.loop)) return;
    const Node* body = &node;
    for (int k = 0; k < node.loop->coalesced; ++k) body = body->children.data();
    for (const int array : storage.sharing(*node.loop, depth).privates) {
      const auto is_own = [&](const PrivateVariable& variable) { return variable.array == array; };
      if (std::ranges::none_of(dependences.privates,
                               [&](const auto& one) { return is_own(one) && needs_buffer(one); }))
        continue;
      Buffer buffer{Buffer::kPrivate, array, body->loop.value_or(Loop()).id};
      for (const PrivateVariable& variable : dependences.privates) {
        if (is_own(variable)) add_to_private_buffer(scop, schedule.root, variable, added, buffer);
      }
      if (!buffer.cells.empty()) added.push_back(std::move(buffer));
    }
  };
  visit(visit, schedule.root, 0);
  std::ranges::move(added, std::back_inserter(schedule.buffers));
  return schedule;
}

}  // namespace polyplay
