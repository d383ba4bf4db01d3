// Which terms are quasi-affine in the iterators and parameters, and for those that are not, why.
// This looks at terms alone, so that one cheap sweep finds every box before isl is asked anything.
#pragma once

#include "model/symbolic/trace.h"

namespace polyplay::model {

struct Region;

class Affinity {
 public:
  explicit Affinity(Region& region) : region_(region) {}

  bool is_affine(Term term);
  /// Whether C can compute the atom at the region's start.
  bool is_printable(AtomId id);
  /// Whether it is affine without parameters that only it would need, such as a load.
  bool is_cheap(Term term);
  /// Notes that the model needs this term's parameters anyway.
  void need(Term term);
  bool is_needed(AtomId id) const { return needed_.contains(id); }
  /// Call when the boxes change.
  void forget() { affine_.clear(); }

  /// Points at the smallest part of `expr` that is not affine, and says why.
  Diagnostic blame(const Expr& expr);
  /// The same for the subscripts of an lvalue, or for a pointer.
  Diagnostic blame_address(const Expr& expr);

 private:
  bool is_affine_atom(AtomId id);
  bool is_affine_join(const Atom& join);
  bool is_at_fault(const Expr& expr);
  std::string why_variable(const Expr& expr);

  Region& region_;
  std::map<AtomId, bool> affine_;
  std::map<AtomId, bool> printable_;
  std::set<AtomId> needed_;
};

}  // namespace polyplay::model
