#include "transform/steps/strip_mining.h"

#include <algorithm>

#include "dependence/private_buffers.h"
#include "support/limits.h"
#include "support/numbers.h"
#include "transform/call.h"
#include "transform/names.h"
#include "transform/steps/storage/expand.h"
#include "transform/values.h"

namespace polyplay::transform::steps {
namespace {

/// Unrolled copies count as statements for a further `jam`, which then repeats them as a block. So do lanes,
/// which stay innermost.
bool is_straight(const Draft& draft, const Node& node, const Loop& group) {
  if (!node.loop) return true;
  if (group.lanes > 0) return false;
  if (node.loop->lanes > 0) return true;
  const auto is_group = [&](const Loop* loop) {
    return loop->lanes > 0 || draft.notes.at(loop->id).isolation;
  };
  return is_unrolled(draft, node.loop->id) &&
         std::ranges::all_of(leaves_of(node), [&](const PlacedLeaf& placed) {
           return std::ranges::all_of(placed.loops, is_group);
         });
}

void push_down(Draft& draft, Node& node, const Loop& group, std::vector<std::set<int>>& runs) {
  std::vector<Node> children;
  bool in_run = false;
  for (Node& child : node.children) {
    if (!is_straight(draft, child, group)) {
      push_down(draft, child, group, runs);
      children.push_back(std::move(child));
      in_run = false;
      continue;
    }
    if (!in_run) {
      children.push_back(node_of(draft.copy_of(group), {}));
      runs.emplace_back();
    }
    in_run = true;
    for_each_loop(child, [&](const Loop& loop) {
      std::optional<Isolation>& isolation = draft.notes.at(loop.id).isolation;
      if (isolation) isolation->step = draft.steps_done;  // A block is full when all its groups are.
    });
    runs.back().merge(statements_under(child));
    children.back().children.push_back(std::move(child));
  }
  node.children = std::move(children);
}

}  // namespace

long long extent_of(const Loop& loop, long long size) {
  return to_integer(to_val(loop.step).mul(to_val(size)));
}

Loop strip_mine(const Call& call, const Place& place, long long factor, const std::string& prefix) {
  Draft& draft = call.draft;
  Loop& loop = place.loop();
  Loop group = draft.new_loop(fresh_name(draft, prefix + loop.name, place.loops_above(), *place.node),
                              loop.value, loop.range);
  group.descending = loop.descending;
  group.step = loop.step;
  draft.notes.at(group.id).sign = draft.notes.at(loop.id).sign;
  draft.notes.at(group.id).groups_loop = loop.id;
  const long long extent = extent_of(loop, factor);
  loop.value = scaled(floor_of(loop.value, extent), extent);
  loop.tile.reset();
  for (const std::string& name : call.new_names(1)) loop.name = name;
  return group;
}

Loop strip_mine_unrolled(const Call& call, const Place& place, long long factor,
                         const std::optional<isl::union_set>& where) {
  if (factor > limits::kUnrolledCopies) {
    throw Error(Failure::kLimit, "too-many-copies",
                "A factor of " + std::to_string(factor) + " is past the limit of " +
                    std::to_string(limits::kUnrolledCopies) + " copies.",
                call.required("factor").range);
  }
  Loop copies = strip_mine(call, place, factor, "u");
  LoopNotes& notes = call.draft.notes.at(copies.id);
  notes.requests.push_back({LoopOption::kUnroll, where, call.step.range, true});
  notes.isolation = Isolation{call.draft.steps_done, true, where};
  return copies;
}

void sink(Draft& draft, Node& node, const Loop& group, long long factor) {
  std::vector<std::set<int>> runs;
  push_down(draft, node, group, runs);

  const Scop& scop = draft.scop();
  const isl::union_pw_aff iteration = floor_of(group.value, group.step);
  const isl::union_map slot = isl::manage(
      isl_union_map_from_union_pw_aff(isl_union_pw_aff_mod_val(iteration.copy(), to_val(factor).release())));
  for (const PrivateVariable& variable : draft.subject->dependences.privates) {
    if (scop.arrays[variable.array].indirect_use) continue;
    const isl::union_set users = variable.to_iteration.domain();
    const auto is_user = [&](int statement) { return !users.is_disjoint(scop.statements[statement].domain); };
    const auto has_user = [&](const std::set<int>& run) { return std::ranges::any_of(run, is_user); };
    const bool is_scalar = scop.arrays[variable.array].is_scalar();
    if (std::ranges::count_if(runs, has_user) < 2 || !users.is_subset(slot.domain())) continue;
    if (!variable.to_iteration.reverse().apply_range(slot).is_single_valued()) continue;
    if (is_scalar) {
      steps::add_expansion(draft, variable.array, slot.intersect_domain(users), group.lanes == 0);
    } else if (std::ranges::all_of(statements_under(node), [&](int statement) {
                 return can_have_private_buffer(scop, variable, statement);
               })) {
      draft.notes.at(loop_of(node).id)
          .scratch.emplace(std::pair(variable.array, variable.loop), slot.intersect_domain(users));
    }
  }
}

}  // namespace polyplay::transform::steps
