// Affine terms to isl: a value as a piecewise quasi-affine function, a condition as a set.
//
// Each loop has a space with one unnamed dimension for itself and each loop around it. A result comes with
// its *hazards*: the points where it may differ from the machine's, because a value is assumed not to wrap.
//     (unsigned)(i - 2)   is   { [i] -> i - 2 },   with the hazard   { [i] : i < 2 or i >= 2^32 + 2 }
#pragma once

#include "model/domains/analyses.h"
#include "model/domains/parameters.h"

namespace polyplay::model {

struct Hazard {
  isl::set where;
  AtomId wrap = kNone;
};

/// The model is wrong if the node runs at one of these points, where `wrap` wraps.
struct NoWrapAssumption {
  NodeId node;
  isl::set where;
  AtomId wrap;
};

class Translator {
 public:
  Translator(const Analyses& in, Parameters& parameters) : in_(in), parameters_(parameters) {}

  /// Where it enters the values that isl cannot compute.
  Parameters& parameters() const { return parameters_; }
  const std::vector<NoWrapAssumption>& no_wrap_assumptions() const { return no_wrap_assumptions_; }

  // These take affine terms, and turn the hazards that lie in `where` into no-wrap assumptions.
  isl::pw_aff value(Term term, NodeId node, const std::optional<isl::set>& where = std::nullopt);
  isl::set condition(Term term, NodeId node, const std::optional<isl::set>& where = std::nullopt);
  /// A fixed term as a function of the parameters alone. Its hazards count only if the model relies on it.
  isl::pw_aff fixed_value(Term term, bool is_relied_on = true);
  /// The loop's points from its start on, at its step.
  isl::set lattice(LoopId loop);

  struct Cover {
    isl::set instances;
    bool exact = true;
    isl::set points;  ///< The instances together with the guard's sweeps, which are still parameters here.
  };
  /// The instances of the node's owner in which the node runs and `guard`, any term, holds; or more.
  Cover cover(NodeId node, Term guard);

  /// The same as if no predicate or loop over blocks skipped any point of the owner's domain.
  Cover cover_if_reached(NodeId node, Term guard);
  /// Some of the instances in which the node is sure to run and `guard` to hold.
  isl::set certain_instances(NodeId node, Term guard);
  /// The function from points of `to` to the point of `from` that ran last.
  isl::pw_multi_aff view(LoopId from, LoopId to);

 private:
  struct Value {
    isl::pw_aff function;
    std::vector<Hazard> hazards;
  };
  struct Truth {
    isl::set set;
    std::vector<Hazard> hazards;
  };

  isl::set universe(LoopId loop) const { return in_.domains.universe(loop); }
  isl::id product_id(const Monomial& product);
  const Value& value_at(Term term, LoopId loop);
  Value atom_at(AtomId id, LoopId loop);
  Value wrap_at(AtomId id, LoopId loop);
  Value join_at(const Atom& join, LoopId loop);
  const Truth& truth_at(Term term, LoopId loop);
  Truth choice_at(const Atom& choice, LoopId loop);
  Truth less_at(Term a, Term b, LoopId loop, int splits);
  Truth equal_at(Term a, Term b, LoopId loop);
  Cover cover_at(Term term, bool holds, NodeId node, const isl::set& where);
  bool assumes(AtomId wrap) const;
  isl::pw_aff constant(Int value, LoopId loop) const;
  void report(const std::vector<Hazard>& hazards, NodeId node, const std::optional<isl::set>& where);
  void check_size(const isl::set& pieces) const;

  const Analyses& in_;
  Parameters& parameters_;
  std::vector<NoWrapAssumption> no_wrap_assumptions_;
  NodeId node_ = 0;  ///< Where the term in hand is used.
  std::map<std::pair<Term, LoopId>, Value> values_;
  std::map<std::pair<Term, LoopId>, Truth> truths_;
  std::map<std::pair<LoopId, LoopId>, isl::pw_multi_aff> views_;
};

}  // namespace polyplay::model
