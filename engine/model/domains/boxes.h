// Boxing: a branch that is not affine turns the smallest single-entry, single-exit part of the flow around
// it into one statement, as Polly's non-affine subregions do. Its entry dominates the branch and its exit
// post-dominates it.
#pragma once

#include "model/symbolic/trace.h"

namespace polyplay::model {

struct Box {
  NodeId entry = 0;
  NodeId exit = 0;
  std::vector<NodeId> members;  ///< Sorted. Error nodes may be in several boxes.
  Diagnostic why;
  Run source;          ///< Its text, if it has one.
  bool jumps = false;  ///< That text ends early by `break` or `continue`.
};

struct Boxes {
  /// The box that holds the node, or null.
  const Box* around(NodeId node) const { return index_of[node] == kNone ? nullptr : &all[index_of[node]]; }
  /// The node that stands for this one: its box's entry, or itself.
  NodeId owner(NodeId node) const { return index_of[node] == kNone ? node : all[index_of[node]].entry; }
  bool is_modelled(NodeId node) const { return index_of[node] == kNone && !flow.nodes[node].error; }

  const Flow& flow;
  std::vector<Box> all;       ///< One that a larger box has taken in has no members.
  std::vector<int> index_of;  ///< By node.
};

/// Asks to count a loop whose iterator starts at a value that is not affine.
OrRefinements<Boxes> find_boxes(const Trace& trace);

/// Whether the statement's text can be copied: it has no directive but pragmas, and no jump out of it.
bool is_self_contained(const Sources& sources, const Construct& construct);

}  // namespace polyplay::model
