// Boxing: a branch that is not affine turns the smallest single-entry, single-exit part of the flow around
// it into one statement, as Polly's non-affine subregions do. Its entry dominates the branch and its exit
// post-dominates it.
#pragma once

#include <algorithm>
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

/// A test on data that would box an affine loop, and that each statement under it repeats instead:
///
///     if (mask[i] > 0)                            for (j = 0; j < m; j++)
///       for (j = 0; j < m; j++) A[i][j] *= 2;       if (mask[i] > 0) A[i][j] *= 2;
///
/// Both arms get the whole domain of the branch (Benabderrahmane et al., "The polyhedral model is more widely
/// applicable than you think", 2010). This needs a test without effects, whose value nothing under it
/// changes.
struct Predicate {
  NodeId branch = 0;
  NodeId exit = 0;
  std::vector<NodeId> members;  ///< Sorted, and without the branch.
  Diagnostic why;               ///< That of its box.

  bool controls(NodeId node) const { return std::ranges::binary_search(members, node); }
};

struct Boxes {
  /// The box that holds the node, or null.
  const Box* around(NodeId node) const { return index_of[node] == kNone ? nullptr : &all[index_of[node]]; }
  /// The node that stands for this one: its box's entry, or itself.
  NodeId owner(NodeId node) const { return index_of[node] == kNone ? node : all[index_of[node]].entry; }
  bool is_modelled(NodeId node) const { return index_of[node] == kNone && !flow.nodes[node].error; }

  bool is_predicate(NodeId node) const {
    return std::ranges::count(predicates, node, &Predicate::branch) > 0;
  }
  bool is_predicated(NodeId node) const;
  /// Whether a predicate decides by which edge control comes to the node.
  bool joins_arms(NodeId node) const;

  const Flow& flow;
  std::vector<Box> all;               ///< One that a larger box has taken in has no members.
  std::vector<int> index_of;          ///< By node.
  std::vector<Predicate> predicates;  ///< Outer before inner.
};

/// Asks to count a loop whose iterator starts at a value that is not affine, and to model loops over blocks.
OrRefinements<Boxes> find_boxes(const Trace& trace);

/// Whether the statement's text can be copied: it has no directive but pragmas, and no jump out of it.
bool is_self_contained(const Sources& sources, const Construct& construct);

}  // namespace polyplay::model
