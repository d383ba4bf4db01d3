#include "model/domains/boxes.h"

#include <algorithm>

#include "frontend/words.h"
#include "model/domains/affinity.h"
#include "model/domains/blocks.h"
#include "model/domains/predicates.h"
#include "support/sorting.h"

namespace polyplay::model {
namespace {

std::set<NodeId> reached(const Flow& flow, NodeId entry, NodeId exit) {
  std::set<NodeId> members;
  for (std::vector<NodeId> stack{entry}; !stack.empty();) {
    const NodeId node = stack.back();
    stack.pop_back();
    if (node == exit || !members.insert(node).second) continue;
    stack.insert(stack.end(), flow.nodes[node].successors.begin(), flow.nodes[node].successors.end());
  }
  return members;
}

/// The smallest box around `wanted`, which takes in the boxes that it meets.
Box enclose(const Boxes& boxes, std::set<NodeId> wanted) {
  const Flow& flow = boxes.flow;
  NodeId entry = *wanted.begin();
  NodeId exit = flow.nodes[entry].post_dominator;
  for (size_t known = 0; known != wanted.size();) {
    known = wanted.size();
    for (const NodeId node : wanted) {
      entry = flow.common_dominator(entry, node);
      const NodeId after = flow.nodes[node].post_dominator;
      if (!wanted.contains(after)) exit = flow.common_post_dominator(exit, after);
    }
    // The exit has to post-dominate a new entry before anything is reached from it.
    if (wanted.insert(entry).second) continue;
    const std::set<NodeId> members = reached(flow, entry, exit);
    if (!std::ranges::includes(members, wanted)) wanted.insert(exit);
    for (const NodeId node : members) {
      if (flow.nodes[node].error) continue;
      wanted.insert({node, boxes.owner(node)});
      const LoopId loop = flow.nodes[node].loop;
      if (node == entry && (loop == kNone || flow.loops[loop].header != node)) continue;
      wanted.insert(flow.nodes[node].predecessors.begin(), flow.nodes[node].predecessors.end());
    }
  }
  const std::set<NodeId> members = reached(flow, entry, exit);
  return {.entry = entry, .exit = exit, .members = {members.begin(), members.end()}};
}

void add_box(Boxes& boxes, const std::set<NodeId>& wanted, const Diagnostic& why) {
  Box box = enclose(boxes, wanted);
  box.why = why;
  for (const NodeId node : box.members) {
    if (boxes.flow.nodes[node].error) continue;
    const int inner = std::exchange(boxes.index_of[node], static_cast<int>(boxes.all.size()));
    if (inner == kNone || boxes.all[inner].members.empty()) continue;
    // The earlier box is the first cause, unless this one adds a loop.
    if (boxes.flow.loop_of(boxes.all[inner].entry) == boxes.flow.loop_of(box.entry))
      box.why = boxes.all[inner].why;
    boxes.all[inner].members.clear();
  }
  boxes.all.push_back(std::move(box));
}

/// Adds the node at which the statement starts, and that of each statement in it.
void collect_nodes(const Flow& flow, const Construct& construct, std::set<NodeId>& nodes) {
  const NodeId node = flow.node_of(construct.entry);
  if (node != kNone && !flow.nodes[node].error) nodes.insert(node);
  for (const Construct& child : construct.children) collect_nodes(flow, child, nodes);
}

/// Whether the text can stand alone. Notes a `break` or `continue` that leaves it.
bool is_closed(const Construct& construct, bool in_loop, bool in_switch, bool& jumps) {
  if (construct.kind == Construct::kReturn) return false;
  if (!construct.label.empty() && (!construct.spelled || construct.labels_end < 0)) return false;
  if (construct.kind == Construct::kJump) {
    if (!construct.is_break && !construct.is_continue) return false;
    jumps |= !in_loop && !(in_switch && construct.is_break);
  }
  return std::ranges::all_of(construct.children, [&](const Construct& child) {
    return is_closed(child, in_loop || construct.header >= 0,
                     in_switch || construct.kind == Construct::kSwitch, jumps);
  });
}

/// Finds the source text of boxes.
class SourceFinder {
 public:
  SourceFinder(const Trace& trace, Boxes& boxes) : trace_(trace), flow_(trace.flow), boxes_(boxes) {
    index(trace.scope.run);
  }

  void find(int index) {
    Box& box = boxes_.all[index];
    for (NodeId entry = box.entry;; entry = flow_.nodes[entry].predecessors[0]) {
      for (const Run& rest : starts_[entry]) {
        if (!take(box, rest)) continue;
        for (NodeId node = entry; node != box.entry; node = flow_.nodes[node].successors[0]) {
          box.members.push_back(node);
          boxes_.index_of[node] = index;
        }
        box.entry = entry;
        sort_by(box.members);
        return;
      }
      // A `for` starts with its first clause, ahead of its loop.
      if (flow_.nodes[entry].predecessors.size() != 1) return;
      const NodeId before = flow_.nodes[entry].predecessors[0];
      const FlowNode& node = flow_.nodes[before];
      if (node.block == nullptr || node.choice != nullptr || !boxes_.is_modelled(before) ||
          !std::ranges::all_of(node.block->instructions, &Instruction::in_loop_header)) {
        return;
      }
    }
  }

 private:
  void index(Run run) {
    for (size_t k = 0; k < run.size(); ++k) {
      index(run[k].children);
      NodeId node = flow_.node_of(run[k].entry);
      if (node == kNone) continue;
      starts_[node].push_back(run.subspan(k));
      const LoopId loop = flow_.nodes[node].loop;
      if (loop != kNone && flow_.loops[loop].source_header == run[k].entry) {
        starts_[flow_.loops[loop].preheader].push_back(run.subspan(k));
      }
    }
  }

  NodeId skip_empty(NodeId node) const {
    while (node != kNone && flow_.nodes[node].block != nullptr && flow_.nodes[node].is_empty() &&
           flow_.nodes[node].successors.size() == 1) {
      node = flow_.nodes[node].successors[0];
    }
    return node;
  }

  /// Makes the shortest start of `rest` that is just this box its source.
  bool take(Box& box, Run rest) const {
    SourceRange needed;
    for (const NodeId node : box.members) {
      for (const int item : trace_.items_of[node]) {
        const Item& here = trace_.items[item];
        needed = join(needed, here.expr != nullptr ? here.range() : here.instruction->declares->range);
      }
    }
    bool jumps = false;
    for (size_t count = 1; count <= rest.size(); ++count) {
      const Construct& last = rest[count - 1];
      if (!last.spelled || !is_closed(last, false, false, jumps)) return false;
      const SourceRange range = join(rest[0].range, last.range);
      if (!range.contains(needed)) continue;
      const NodeId next = flow_.node_of(last.exit);
      if (next != kNone && skip_empty(next) != skip_empty(box.exit) && !is_back_at(next, box.exit))
        return false;
      const auto declares = [](const Construct& construct) {
        return construct.kind == Construct::kDeclaration;
      };
      if (count < rest.size() && std::ranges::any_of(rest.first(count), declares)) return false;
      if (has_directive(trace_.scope.program.sources.text(range))) return false;
      box.source = rest.first(count);
      box.jumps = jumps;
      return true;
    }
    return false;
  }

  /// Whether `node` starts a loop whose preheader or latch the box leads to.
  bool is_back_at(NodeId node, NodeId exit) const {
    const LoopId loop = flow_.nodes[node].loop;
    if (loop == kNone || flow_.loops[loop].header + 1 != node) return false;
    return skip_empty(exit) == flow_.loops[loop].preheader || skip_empty(exit) == flow_.loops[loop].latch;
  }

  const Trace& trace_;
  const Flow& flow_;
  Boxes& boxes_;
  std::map<NodeId, std::vector<Run>> starts_;  ///< Each statement with the siblings after it, inner first.
};

/// A loop whose iterator starts at a value that is not affine can still have a counter as its dimension.
Refinements loops_to_count(const Trace& trace, const Boxes& boxes) {
  const Affinity affinity(trace, boxes);
  Refinements more;
  for (LoopId loop = 0; loop < std::ssize(trace.flow.loops); ++loop) {
    if (boxes.is_modelled(trace.flow.loops[loop].header) && !trace.inductions[loop].is_blocked &&
        !affinity.is_affine(trace.inductions[loop].start))
      more.counted_for_start.insert(loop);
  }
  return more;
}

/// Starts afresh. The `futile` branches do not become predicates.
void box_what_is_not_affine(const Trace& trace, const std::set<NodeId>& futile, Boxes& boxes) {
  const Flow& flow = trace.flow;
  boxes.all.clear();
  boxes.predicates.clear();
  std::ranges::fill(boxes.index_of, kNone);
  for (const auto& [from, to] : flow.irreducible_edges) {
    if (flow.nodes[from].error) continue;
    const Block* block = flow.nodes[from].block;
    add_box(boxes, {from, to},
            {Severity::kWarning,
             "irreducible",
             "This jump closes a cycle that can be entered in two places.",
             block != nullptr ? block->terminator.range : trace.scope.range,
             {}});
  }
  for (const auto& [node, why] : trace.refinements.boxed_nodes) add_box(boxes, {node}, why);
  for (const auto& [block, why] : trace.refinements.boxed_blocks) {
    std::set<NodeId> nodes;
    collect_nodes(flow, *block, nodes);
    add_box(boxes, nodes, why);
  }
  Affinity affinity(trace, boxes);
  for (bool grew = true; grew;) {
    grew = false;
    for (NodeId node = 0; node < flow.exit(); ++node) {
      const Term choice = trace.choices[node];
      if (choice == kNone || !boxes.is_modelled(node) || boxes.is_predicate(node) ||
          affinity.is_affine(choice))
        continue;
      const Diagnostic why = affinity.blame(*flow.nodes[node].choice);
      if (const Box box = enclose(boxes, {node}); !futile.contains(node) && can_predicate(trace, node, box)) {
        boxes.predicates.push_back({node, box.exit, {box.members.begin() + 1, box.members.end()}, why});
      } else {
        add_box(boxes, {node}, why);
      }
      affinity.forget();
      grew = true;
    }
  }
}

/// Adds the predicates that have left no loop of the model under them. False if there are none.
bool add_futile_predicates(const Boxes& boxes, std::set<NodeId>& futile) {
  const size_t known = futile.size();
  for (const Predicate& predicate : boxes.predicates) {
    const auto is_freed = [&](const FlowLoop& loop) {
      return predicate.controls(loop.header) && boxes.is_modelled(loop.header);
    };
    if (!boxes.is_modelled(predicate.branch) || std::ranges::none_of(boxes.flow.loops, is_freed))
      futile.insert(predicate.branch);
  }
  return futile.size() > known;
}

}  // namespace

bool Boxes::is_predicated(NodeId node) const {
  return std::ranges::any_of(predicates, [&](const Predicate& one) { return one.controls(node); });
}

bool Boxes::joins_arms(NodeId node) const {
  return std::ranges::any_of(predicates, [&](const Predicate& one) {
    return node == one.exit || (one.controls(node) && flow.arm_towards(one.branch, node) == kNone);
  });
}

bool is_self_contained(const Sources& sources, const Construct& construct) {
  bool jumps = false;
  return construct.spelled && is_closed(construct, false, false, jumps) && !jumps &&
         !has_directive(sources.text(construct.range));
}

OrRefinements<Boxes> find_boxes(const Trace& trace) {
  const Flow& flow = trace.flow;
  Boxes boxes{.flow = flow, .index_of = std::vector<int>(flow.nodes.size(), kNone)};
  if (Refinements more = loops_to_count(trace, boxes); !more.empty()) return more;

  std::set<NodeId> futile;
  do {
    box_what_is_not_affine(trace, futile, boxes);
  } while (add_futile_predicates(boxes, futile));
  if (Refinements more = find_loops_over_blocks(Affinity(trace, boxes)); !more.empty()) return more;
  if (Refinements more = loops_to_count(trace, boxes); !more.empty()) return more;
  if (boxes.all.empty()) return boxes;
  SourceFinder finder(trace, boxes);
  for (int index = 0; index < std::ssize(boxes.all); ++index) {
    if (!boxes.all[index].members.empty()) finder.find(index);
  }
  return boxes;
}

}  // namespace polyplay::model
