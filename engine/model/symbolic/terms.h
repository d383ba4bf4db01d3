// Symbolic integers: polynomials over atoms, each stored once, so that equal terms have equal ids.
//
// A term stands for the mathematical value of a C expression: an unsigned one is never negative, and an
// address is a number of bytes. `A[i * m + j]`, with 8-byte elements, is at  A + 8·i·m + 8·j.
// Signed arithmetic is trusted not to overflow; all other arithmetic sits inside a kWrap atom.
#pragma once

#include <compare>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/symbolic/flow.h"

namespace polyplay::model {

using Int = __int128;
using Term = int;
using AtomId = int;
using Monomial = std::vector<AtomId>;  ///< Sorted. Empty for the constant.
using Polynomial = std::map<Monomial, Int>;

std::string to_string(Int value);
Int floor_quotient(Int dividend, Int divisor);
inline Int magnitude(Int value) { return value < 0 ? -value : value; }
inline Int power(int exponent) { return Int{1} << exponent; }

/// The values of an integer type. An address counts as a signed 64-bit number.
struct IntegerRange {
  explicit IntegerRange(const Type& type);

  bool holds(const IntegerRange& other) const { return low <= other.low && other.high <= high; }
  Int low;
  Int high;
};

struct Atom {
  enum Kind {
    kEntry,      ///< What `variable` holds at the region's start.
    kAddress,    ///< Of `variable`.
    kUndefined,  ///< What a variable holds before it is initialised.
    kUnknown,    ///< Some value that `node` computes; `index` tells them apart.
    kIterator,   ///< Of loop `index`. Seen from outside the loop, its value when the loop was left.
    kCarried,    ///< What `variable` holds at the header of loop `index`, where no formula is known.
    kJoin,       ///< A PHI at `node`: one operand for each predecessor.
    kLoad,       ///< From address operands[0]. With a `node` it may differ each time; else it is invariant.
    kRow,        ///< operands[0], marked as a declared row length so that subscripts can be told apart.
    kWrap,       ///< operands[0] modulo 2^bits, in the range of `type`.
    kFloor,      ///< operands[0] / operands[1], a positive constant, rounded down.
    kQuotient,   ///< The same, rounded towards zero.
    kRemainder,  ///< What kQuotient leaves.
    kLess,       ///< 0 or 1.
    kEqual,      ///< 0 or 1.
    kSelect,     ///< operands[0] ? operands[1] : operands[2].
    kMin,
    kMax,
    kApply,  ///< Any other pure operation: `format` is C, with $0, $1, … for the operands.
    kData,   ///< Stands for term `index`, which is not affine, as an unknown that isl will project out.
    kSweep,  ///< Counts the iterations of a loop inside a helper. isl will project it out too.
  };

  Kind kind = kUnknown;
  std::vector<Term> operands;
  TypePtr type;
  const Variable* variable = nullptr;
  int index = kNone;
  NodeId node = kNone;
  std::string format;
  bool may_fault = false;        ///< Evaluate it only where the original does.
  const Expr* origin = nullptr;  ///< The first expression that had this value; no part of its identity.

  NodeId latest = kNone;  ///< The last node whose execution it depends on. Terms fills in these two.
  int height = 0;
};

/// How many nested choices among pointers the model follows.
inline constexpr int kMostBaseChoices = 4;

class Terms {
 public:
  /// `varying` lists the loads that were taken to be invariant and turned out not to be. It may grow.
  explicit Terms(const std::set<AtomId>& varying, bool has_invariant_loads = true);

  static constexpr Term kZero = 0;
  static constexpr Term kOne = 1;

  const Polynomial& operator[](Term term) const { return *terms_[term].polynomial; }
  const Atom& atom(AtomId id) const { return atoms_[id]; }
  Term make(Polynomial polynomial);
  Term make(Atom atom);
  Term of_atom(AtomId id) { return make(Polynomial{{{id}, 1}}); }
  Term constant(Int value) { return make(Polynomial{{{}, value}}); }
  /// A value that equals no other.
  Term unknown(NodeId node, TypePtr type = nullptr);
  /// Owns an expression that no Program does, so that it can be the origin of an atom.
  const Expr* keep(ExprPtr origin) { return origins_.emplace_back(std::move(origin)).get(); }

  std::optional<Int> as_constant(Term term) const;
  /// The atom, if the term is just that; else kNone.
  AtomId as_atom(Term term) const;
  const Atom* as(Atom::Kind kind, Term term) const;
  NodeId latest(Term term) const { return terms_[term].latest; }
  /// Whether it has one value all through the region.
  bool is_fixed(Term term) const { return latest(term) == kNone; }
  bool is_boolean(Term term) const;
  /// Whether the monomial came from multiplying out a sum, so that the source never computes it.
  bool was_expanded(const Monomial& monomial) const { return expanded_.contains(monomial); }
  /// Calls `visit` once for each atom in the term, at any depth.
  void for_each_atom(Term term, const std::function<void(AtomId)>& visit) const;
  bool contains(Term term, AtomId wanted) const;
  /// The one pointer that the term is an offset from; else kNone.
  AtomId base_of(Term address) const;
  /// For an address without one base: the kSelect among pointers that it is an offset from; else kNone.
  AtomId choice_of_base(Term address) const;
  bool is_pointer(AtomId id) const;

  Term add(Term a, Term b);
  Term add_constant(Term a, Int value) { return add(a, constant(value)); }
  Term subtract(Term a, Term b) { return add(a, scale(b, -1)); }
  Term scale(Term a, Int factor) { return multiply(a, constant(factor)); }
  Term multiply(Term a, Term b);
  /// dividend = quotient · divisor + remainder, with every multiple of the divisor's leading monomial
  /// moved to the quotient.
  std::pair<Term, Term> divide(Term dividend, Term divisor);

  /// The term without the wraps that do not change it modulo 2^bits.
  Term modulo_bits(Term term, int bits);
  Term wrap(Term term, const TypePtr& type, const Expr* origin);
  /// `kind` is kFloor, kQuotient or kRemainder, and the divisor is positive.
  Term division(Atom::Kind kind, Term dividend, Int divisor);
  Term less(Term a, Term b);
  Term equal(Term a, Term b);
  Term negation(Term condition) { return select(condition, kZero, kOne); }
  Term truth(Term value) { return is_boolean(value) ? value : negation(equal(value, kZero)); }
  Term select(Term condition, Term then, Term otherwise);
  Term extremum(Atom::Kind kind, Term a, Term b);
  Term join(NodeId node, std::vector<Term> incoming);
  /// `load` is a kLoad with a node. It loses the node if its address is fixed and it is not known to vary.
  Term load(Atom load);

  /// The atom, simplified, after its operands have been replaced.
  Term rebuild(Atom atom);
  /// Appends conditions that all hold just if this one does: the operands of its `&&`s, from left to right.
  void add_conjuncts(Term condition, std::vector<Term>& conjuncts);

  /// Replaces atoms at any depth, and simplifies. `replace` gives kNone to keep an atom.
  class Rewriter {
   public:
    Rewriter(Terms& terms, std::function<Term(AtomId)> replace)
        : terms_(terms), replace_(std::move(replace)) {}
    Term operator()(Term term);

   private:
    Term rewrite_atom(AtomId id);

    Terms& terms_;
    std::function<Term(AtomId)> replace_;
    std::map<AtomId, Term> done_;
  };
  Term substitute(Term term, AtomId old_atom, Term replacement);
  /// The term with each kRow replaced by its length.
  Term without_rows(Term term);

 private:
  struct Entry {
    const Polynomial* polynomial;
    NodeId latest;
    int height;
    bool has_rows;
  };
  using AtomKey = std::tuple<int, std::vector<Term>, int, int, int, NodeId, std::string>;

  AtomId common_base(const std::vector<Term>& addresses) const;

  const std::set<AtomId>& varying_;
  bool has_invariant_loads_;
  std::vector<ExprPtr> origins_;
  std::map<Polynomial, Term> term_ids_;
  std::vector<Entry> terms_;
  std::map<AtomKey, AtomId> atom_ids_;
  std::deque<Atom> atoms_;
  std::set<Monomial> expanded_;
  int unknowns_ = 0;
};

}  // namespace polyplay::model
