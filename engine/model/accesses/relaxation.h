// Subscripts that are not affine, as affine functions of unknown integers.
//
// Each value that isl cannot compute becomes a kData atom, about which some facts may be known: the range of
// a narrow type, or a test on the way to the access. Projecting the unknowns out leaves all elements that the
// access may touch, as pet does for nested accesses.
//
//     B[i][x < 0 ? 0 : x > top ? top : x]     { [i] -> [i, j] : j = 0 or j = top or 0 <= j <= top }
//
// `(i + 1) % n` needs no unknown where its dividend stays within a few periods: it is affine in pieces.
#pragma once

#include "model/accesses/memory.h"

namespace polyplay::model {

class Relaxation {
 public:
  /// For values at one touch, which runs at most at `instances`.
  Relaxation(const Analyses& in, Translator& translator, const Touch& touch, const isl::set& instances);

  /// An affine term that equals `term` for some values of its kData atoms.
  Term relax(Term term);
  /// Whether a relaxed term has such an atom.
  bool has_data(Term relaxed) const;
  /// A relation of the instances that was built from relaxed terms, for all values that the unknowns may
  /// have.
  isl::map for_all_data(const isl::map& relation);
  /// The instances at which the guard of the touch holds for some values of the data in it.
  isl::set where_guard_may_hold();
  /// Assumes that a fixed term is at least `least` wherever the touch runs.
  void assume_at_least(Term value, Int least, const std::string& reason);
  bool is_never_negative(Term term);

 private:
  Term relax_atom(AtomId id);
  Term relax_remainder(AtomId id);
  Term on_ring(Term dividend, Term divisor, const Expr& origin);
  Term data_for(Term source);
  void add_type_range(Term data, const Type& type);
  void add_tests();
  isl::set where(Term condition);

  const Analyses& in_;
  Terms& terms_;
  Translator& translator_;
  const Touch& touch_;
  const isl::set& instances_;
  NodeId node_;
  int choices_left_ = 0;
  std::map<AtomId, Term> relaxed_;
  std::set<AtomId> unknown_;  ///< The atoms that kData atoms stand for.
  std::vector<Term> facts_;   ///< Relaxed conditions that hold at the touch.
};

}  // namespace polyplay::model
