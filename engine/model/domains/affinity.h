// Which terms are quasi-affine in the iterators and parameters, and for those that are not, why.
// This looks at terms alone, so that one cheap sweep finds every box before isl is asked anything.
#pragma once

#include "model/domains/boxes.h"

namespace polyplay::model {

class Affinity {
 public:
  Affinity(const Trace& executed, const Boxes& found) : trace(executed), boxes(found) {}

  bool is_affine(Term term) const;
  /// Whether C can compute the atom at the region's start.
  bool is_printable(AtomId id) const;
  /// Whether it is affine without parameters that only it would need, such as a load.
  bool is_cheap(Term term) const;
  /// Whether a condition, a subscript or a loop's start has the atom, so that the model needs it anyway.
  bool is_needed(AtomId id) const;
  /// Whether the atom is a choice among fixed values, such as a clamp ahead of the loops, that is to be one
  /// parameter. That is so where the model needs many of them, since each would double its pieces.
  bool is_folded_choice(AtomId id) const;
  /// Call when the boxes change.
  void forget() { affine_.clear(); }

  /// Points at the smallest part of `expr` that is not affine, and says why.
  Diagnostic blame(const Expr& expr) const;
  /// The same for the subscripts of an lvalue, or for a pointer.
  Diagnostic blame_address(const Expr& expr) const;

  const Trace& trace;
  const Boxes& boxes;

 private:
  bool is_affine_atom(AtomId id) const;
  bool is_affine_join(const Atom& join) const;
  bool is_fixed_choice(AtomId id) const;
  bool is_at_fault(const Expr& expr) const;
  std::string why_variable(const Expr& expr) const;

  mutable std::map<AtomId, bool> affine_;
  mutable std::map<AtomId, bool> printable_;
  mutable std::optional<std::set<AtomId>> needed_;
};

}  // namespace polyplay::model
