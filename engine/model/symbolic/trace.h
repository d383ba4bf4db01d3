// Symbolic execution of a region: the value of each expression as a term, and what each instruction
// does to variables and memory.
//
// A *tracked* variable is a scalar that only its own name can reach; all others are memory. At a loop's
// header a tracked variable gets a closed form where it has one: `k += 3` in a loop over i from 0 makes
// k = k₀ + 3·i. A loop's own dimension is its iterator's value, not a count of iterations, wherever that
// iterator starts at an affine value.
#pragma once

#include <memory>
#include <set>
#include <vector>

#include "model/symbolic/terms.h"
#include "model/symbolic/variables.h"

namespace polyplay::model {

/// Where a region is, and what it may rely on.
struct Scope {
  const Program& program;
  const Function& function;
  const FunctionFacts& facts;
  SourceRange range;
  BlockId entry = 0;
  BlockId exit = 0;
  bool is_marked = false;              ///< It lies in a `#pragma scop`, and so needs no loop if it has none.
  std::vector<const Pragma*> pragmas;  ///< Of the statements that it lies in.
};

struct MemoryUse {
  bool writes = false;
  bool certain = true;  ///< It touches every one of these bytes whenever `guard` holds.
  Term address = Terms::kZero;
  Term bytes = kNone;  ///< kNone for all of the array behind `address`.
  TypePtr type;        ///< Null for raw bytes.
  Term guard = Terms::kOne;
  Term value = kNone;  ///< What a read yields.
  const Expr* expr = nullptr;
};

struct VariableUse {
  Term before = kNone;
  Term after = kNone;
  bool reads = false;  ///< The value from before.
  bool assigns = false;
  bool kills = false;  ///< The value from before is certainly gone.
  SourceRange range;
};

/// A value that is computed only where `guard` holds.
struct Guarded {
  Term value = kNone;
  Term guard = Terms::kOne;
};

/// An instruction, or the expression that a node branches on.
struct Item {
  NodeId node = 0;
  const Instruction* instruction = nullptr;  ///< Null for a branch.
  const Expr* expr = nullptr;                ///< Null for a declaration without an initialiser.
  VariableMap<VariableUse> variables;
  std::vector<MemoryUse> memory;
  std::vector<Guarded> risky;         ///< Values that it might not be safe to compute elsewhere.
  std::vector<Guarded> promises;      ///< Arguments of `__builtin_assume`.
  const Expr* wild_reader = nullptr;  ///< A call that may read all that it can reach.
  const Expr* wild_writer = nullptr;  ///< One that may write it too.
  const Expr* ordered = nullptr;      ///< Something that keeps its order: such a call, or a volatile use.
  bool calls = false;                 ///< It calls a function that the model does not see through.

  SourceRange range() const { return instruction != nullptr ? instruction->range : expr->range; }
};

/// A loop's dimension: it takes the values start, start + step, …
struct Induction {
  const Variable* variable = nullptr;  ///< The iterator that names the loop, if it has one.
  bool counts = true;                  ///< The dimension is 0, 1, 2, … and not that variable's value.
  Term start = Terms::kZero;
  Int step = 1;
  Term dimension = kNone;
};

/// The two operands of a kCarried atom.
struct Carry {
  Term start = kNone;
  Term next = kNone;
};

/// What earlier attempts at a region have shown not to work.
struct Lessons {
  std::set<LoopId> counted;  ///< Loops whose iterator cannot serve as their dimension.
  Variables untracked;
};

/// The values of the tracked variables at one point, by Trace::slots.
using Values = std::vector<Term>;

struct Trace {
  bool tracks(const Variable* variable) const { return slots.contains(variable); }

  VariableMap<int> slots;
  Variables assigned;  ///< By name, anywhere in the region.
  VariableMap<NodeId> declared;
  Variables mentioned;

  std::vector<Item> items;                 ///< In the order of their nodes.
  std::vector<std::vector<int>> items_of;  ///< By node.
  std::vector<Term> choices;               ///< By node: what it branches on, else kNone.
  std::vector<Induction> inductions;       ///< By loop.
  std::map<AtomId, Carry> carries;
  std::map<const Expr*, Term> values;       ///< Not yet resolved.
  std::map<const Expr*, Term> row_lengths;  ///< By Type::length.
  VariableMap<Term> outer_lengths;          ///< The declared first extent of arrays and array parameters.
  std::vector<std::shared_ptr<const Values>> entering;  ///< By node. Not yet resolved.
  std::map<AtomId, Term> closed_forms;                  ///< Of kCarried atoms.
};

/// Puts closed forms in place of the kCarried atoms that have them.
class Resolver {
 public:
  Resolver(Terms& terms, const Trace& trace);
  Resolver(const Resolver&) = delete;
  Resolver& operator=(const Resolver&) = delete;

  Term address(Term term) { return rewriter_(term); }
  Term value(Term term) { return term == kNone ? kNone : terms_.without_rows(rewriter_(term)); }

 private:
  Terms& terms_;
  Terms::Rewriter rewriter_;
};

Trace trace_region(const Scope& scope, const Flow& flow, Terms& terms, const Lessons& lessons);

}  // namespace polyplay::model
