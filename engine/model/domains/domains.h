// Domains: for each node, the points of its loops' space at which it runs.
//
// Nodes are visited in order, ignoring back edges. A node's domain is the union of what its incoming edges
// carry, and a branch on C splits D into D ∩ C and D \ C. A loop's header starts with all of the points
// from the iterator's start on. Once the latch is known, let X be the header's points that do not reach it:
// everything strictly after a point of X never runs, and is taken out of each node in the loop.
//
//     for (i = 0; i < n; i++)     header { i >= 0 },  latch { 0 <= i < n },  X = { i >= 0, i >= n }
//                                 so the header keeps { 0 <= i <= max(n, 0) }
//
// Where X is empty the loop never ends. Such parameter values become invalid, as do those that reach an
// error node or a hazard.
#pragma once

#include "model/domains/affinity.h"
#include "support/isl.h"

namespace polyplay::model {

class Parameters;

/// By node: where its own values are wrong, or it is an error.
using InvalidPoints = std::map<NodeId, isl::set>;

class Domains {
 public:
  explicit Domains(const Trace& trace);

  /// All points of a loop's space.
  isl::set universe(LoopId loop) const;
  /// For a modelled node or a box's entry.
  const isl::set& of(NodeId node) const { return domains_[node]; }
  /// The points of `to` that control reaches straight from `from`.
  isl::set arrivals(NodeId from, NodeId to) const;
  /// From a point of the loop's parent, the loop's dimension when it is left.
  isl::pw_multi_aff exit_value(LoopId loop) const;
  /// From a point of the loop to the points that come later in the same run of it.
  isl::map later(LoopId loop) const;
  /// The parameter values that reach an error node ahead of this node.
  isl::set errors_before(NodeId node, bool is_unconditional) const;

  /// What happened, for Construction: a node's new domain, set while bounding `loop` if that is not kNone.
  struct Step {
    LoopId loop = kNone;
    NodeId node = 0;
    isl::set domain;
  };
  std::vector<Step> steps;
  InvalidPoints invalid_points;

 private:
  friend class DomainBuilder;

  isl::set edge(NodeId from, NodeId to) const;

  const Trace& trace_;
  const Flow& flow_;
  std::vector<isl::set> domains_;
  std::vector<std::vector<isl::set>> cases_;  ///< By node: the condition of each successor but the last.
  std::vector<isl::set> leaving_;             ///< By loop: X.
  std::vector<std::pair<NodeId, isl::set>> errors_;
};

/// Adds the parameters that conditions need, and the invalid values. Asks for exact wrapping where assuming
/// none rules out ordinary runs, and to box a loop that never ends.
OrRefinements<Domains> build_domains(const Affinity& affinity, Parameters& parameters);

}  // namespace polyplay::model
