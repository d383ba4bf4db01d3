#include "model/domains/predicates.h"

#include <algorithm>

#include "frontend/words.h"

namespace polyplay::model {
namespace {

/// A larger part is more likely the driver of a program than a kernel, and is cheaper to analyse as a box.
constexpr int kMostPredicatedStores = 16;

bool keeps_its_order(const Item& item) {
  return item.ordered != nullptr || item.wild_reader != nullptr || item.wild_writer != nullptr;
}

bool stores(const Item& item) { return std::ranges::any_of(item.memory, &MemoryUse::writes); }

/// Whether the test would mean or yield something else after the item.
bool disturbs(const Item& item, const Item& test, const std::set<std::string>& names) {
  const Variable* declared = item.instruction != nullptr ? item.instruction->declares : nullptr;
  return (declared != nullptr && names.contains(declared->name)) ||
         std::ranges::any_of(item.variables, [&](const auto& entry) {
           return entry.second.assigns && test.variables.contains(entry.first);
         });
}

/// Whether some path from the start of the node reads the variable's present value.
bool is_live_at(const Trace& trace, NodeId start, const Variable* variable) {
  std::set<NodeId> seen;
  for (std::vector<NodeId> stack{start}; !stack.empty();) {
    const NodeId node = stack.back();
    stack.pop_back();
    if (!seen.insert(node).second) continue;
    if (node == trace.flow.exit() && trace.is_live_after(variable)) return true;
    bool is_killed = false;
    for (const int index : trace.items_of[node]) {
      const auto use = trace.items[index].variables.find(variable);
      if (is_killed || use == trace.items[index].variables.end()) continue;
      if (use->second.reads) return true;
      is_killed = use->second.kills;
    }
    const std::vector<NodeId>& next = trace.flow.nodes[node].successors;
    if (!is_killed) stack.insert(stack.end(), next.begin(), next.end());
  }
  return false;
}

}  // namespace

bool can_predicate(const Trace& trace, NodeId branch, const Box& box) {
  const Flow& flow = trace.flow;
  const auto is_inside = [&](const FlowLoop& loop) {
    return std::ranges::binary_search(box.members, loop.header);
  };
  if (box.members[0] != branch || flow.loop_of(branch) == kNone || flow.nodes[branch].is_switch() ||
      !flow.irreducible_edges.empty() || std::ranges::none_of(flow.loops, is_inside))
    return false;
  const Item& test = trace.items[trace.items_of[branch].back()];
  const std::set<std::string> names = names_in(to_c(*test.expr));
  if (stores(test) || disturbs(test, test, names) ||
      has_directive(trace.scope.program.sources.text(test.range())))
    return false;
  int count = 0;
  for (const NodeId node : box.members) {
    const FlowNode& here = flow.nodes[node];
    if (here.error || (node != branch && !here.is_empty() && flow.arm_towards(branch, node) == kNone))
      return false;
    for (const int index : trace.items_of[node]) {
      const Item& item = trace.items[index];
      if (keeps_its_order(item) || (node != branch && disturbs(item, test, names))) return false;
      count += stores(item) ? 1 : 0;
    }
  }
  return count <= kMostPredicatedStores;
}

std::vector<LoopId> blocked_loops_around(const Trace& trace, NodeId node) {
  std::vector<LoopId> loops;
  for (LoopId loop = trace.flow.loop_of(node); loop != kNone; loop = trace.flow.loops[loop].parent) {
    if (trace.inductions[loop].is_blocked) loops.insert(loops.begin(), loop);
  }
  return loops;
}

bool may_be_skipped(const Trace& trace, const Boxes& boxes, NodeId node) {
  return boxes.is_predicated(node) || !blocked_loops_around(trace, node).empty();
}

bool is_confined(const Trace& trace, const Boxes& boxes, NodeId node, const Variable* variable) {
  const auto crosses_predicate = [&](const Predicate& one) {
    return one.controls(node) &&
           (is_live_at(trace, one.branch, variable) || is_live_at(trace, one.exit, variable));
  };
  const auto crosses_block = [&](LoopId loop) {
    return is_live_at(trace, trace.flow.loops[loop].header, variable);
  };
  return std::ranges::none_of(boxes.predicates, crosses_predicate) &&
         std::ranges::none_of(blocked_loops_around(trace, node), crosses_block);
}

}  // namespace polyplay::model
