// The control flow of one region: its nodes in execution order, dominators and natural loops.
//
// A node d *dominates* n if every path from the entry to n passes d, and *post-dominates* n if every path
// from n to the exit does. An edge to a dominator is a back edge, and the nodes that reach it without
// passing its target form a natural loop.
//
// Guarantees: node 0 is an empty entry and the last node an empty exit. Each loop has an empty preheader,
// header and latch, so a header has exactly those two predecessors. Edges lead to higher numbers, except
// back edges and those that close an irreducible cycle. A loop's nodes are consecutive.
#pragma once

#include <map>
#include <set>
#include <utility>
#include <vector>

#include "program/program.h"

namespace polyplay::model {

using NodeId = int;
using LoopId = int;
inline constexpr int kNone = -1;

struct FlowNode {
  const Block* block = nullptr;    ///< Null for a node that was added.
  const Expr* choice = nullptr;    ///< The value that picks among the successors, if there are several.
  std::vector<NodeId> successors;  ///< With a choice, in the order of the terminator's targets.
  std::vector<NodeId> predecessors;
  NodeId dominator = kNone;
  NodeId post_dominator = kNone;  ///< Leaves error nodes out.
  LoopId loop = kNone;            ///< The innermost.
  bool error = false;             ///< No path leads from here to the exit.

  bool is_switch() const { return choice != nullptr && block->terminator.kind == Terminator::kSwitch; }
  bool is_empty() const { return choice == nullptr && (block == nullptr || block->instructions.empty()); }
};

struct FlowLoop {
  NodeId preheader = 0;
  NodeId header = 0;
  NodeId latch = 0;
  NodeId last = 0;
  LoopId parent = kNone;
  int depth = 1;
  BlockId source_header = 0;

  bool contains(NodeId node) const { return header <= node && node <= last; }
};

struct Flow {
  /// The blocks from `entry` up to `exit`. A `return` counts as an edge to the exit.
  Flow(const Function& function, BlockId entry, BlockId exit);

  NodeId exit() const { return static_cast<NodeId>(nodes.size()) - 1; }
  LoopId loop_of(NodeId node) const { return nodes[node].loop; }
  int depth(LoopId loop) const { return loop == kNone ? 0 : loops[loop].depth; }
  bool encloses(LoopId outer, LoopId inner) const;
  bool dominates(NodeId above, NodeId below) const;
  /// Whether `early` may run before `site` first does. If what `site` computes is conditional within it, then
  /// before any run of it.
  bool may_run_before(NodeId early, NodeId site, bool is_unconditional) const {
    return early < site || (common_loop(nodes[early].loop, nodes[site].loop) != kNone &&
                            !(is_unconditional && dominates(site, early)));
  }
  NodeId common_dominator(NodeId a, NodeId b) const;
  NodeId common_post_dominator(NodeId a, NodeId b) const;
  LoopId common_loop(LoopId a, LoopId b) const;
  /// The node of a block, or kNone if the region never gets there.
  NodeId node_of(BlockId block) const;
  /// Which successor of `branch` every path to `node` last took, or kNone if they differ.
  int arm_towards(NodeId branch, NodeId node) const;

  std::vector<FlowNode> nodes;
  std::vector<FlowLoop> loops;  ///< In the order of their headers, so outer before inner.
  std::vector<std::pair<NodeId, NodeId>> irreducible_edges;
  std::map<BlockId, NodeId> nodes_by_block;
};

}  // namespace polyplay::model
