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

#include "model/refinements.h"
#include "model/scope.h"

namespace polyplay::model {

struct Summary;

struct MemoryUse {
  bool writes = false;
  bool certain = true;  ///< It touches every one of these bytes whenever `guard` holds.
  Term address = Terms::kZero;
  Term bytes = kNone;  ///< kNone for all of the array behind `address`.
  TypePtr type;        ///< Null for raw bytes.
  Term guard = Terms::kOne;
  Term value = kNone;  ///< What a read yields.
  const Expr* expr = nullptr;
  const Expr* call = nullptr;  ///< If `expr` is in a helper: the call in the region that leads to it.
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
  size_t stops_before = 0;     ///< This many of Trace::stops come before it.
  bool follows_store = false;  ///< A helper that its own statement calls may store first.
};

/// Where `guard` holds, a helper ends the program.
struct HelperStop {
  NodeId node = 0;
  Term guard = Terms::kOne;
  const Expr* call = nullptr;
};

/// A condition on fixed values that the trace takes to hold whenever the node runs.
struct Premise {
  NodeId node = 0;
  Term holds = Terms::kOne;
  std::string reason;
  SourceRange range;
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
  Term run_time_step = kNone;  ///< The step of `variable`, if that is not a constant.
  /// With such a step, the dimension takes every value from `start` on, and only some of them run: see
  /// Stride.
  bool is_blocked = false;
  /// How often the back edge is taken, where one simple test shows it, and the node that the loop then leads
  /// to.
  Term trips = kNone;
  NodeId after = kNone;
  SourceRange range;  ///< Of the loop.

  /// What a message calls the loop.
  std::string phrase() const { return variable != nullptr ? "loop over `" + variable->name + "`" : "loop"; }
};

/// The two operands of a kCarried atom.
struct Carry {
  Term start = kNone;
  Term next = kNone;
};

/// The values of the tracked variables at one point, by Trace::slots.
using Values = std::vector<Term>;

/// Puts closed forms in place of the kCarried atoms that have them.
class Resolver {
 public:
  Resolver(Terms& terms, const std::map<AtomId, Term>& closed_forms);
  Resolver(const Resolver&) = delete;
  Resolver& operator=(const Resolver&) = delete;

  Term address(Term term) { return rewriter_(term); }
  Term value(Term term) { return term == kNone ? kNone : terms_.without_rows(rewriter_(term)); }

 private:
  Terms& terms_;
  Terms::Rewriter rewriter_;
};

struct Trace {
  bool tracks(const Variable* variable) const { return slots.contains(variable); }
  /// Whether code after the region may read what the region leaves in the variable.
  bool is_live_after(const Variable* variable) const;
  /// The summary that stands for a call, or null.
  const Summary* summary_of(const Expr& call) const;
  /// For the terms below that are not yet resolved. The trace must stay in place once this is called.
  Resolver& resolver() const;

  const Scope& scope;
  const Flow& flow;
  Terms& terms;
  const Refinements& refinements;

  bool is_repeated = false;  ///< A loop around the region runs it again.
  VariableMap<int> slots;
  Variables assigned;  ///< By name, anywhere in the region.
  VariableMap<NodeId> declared;
  Variables mentioned;
  /// Variables that are taken to have these values, which the guard must test.
  VariableMap<long long> constants;
  std::vector<const Function*> helpers;  ///< Those whose summaries it uses.
  std::vector<HelperStop> stops;
  std::vector<Premise> premises;
  std::map<AtomId, std::string> value_names;  ///< For values that the source does not compute.
  std::map<NodeId, Term> returned;            ///< In a helper: what each `return` yields. Not yet resolved.
  int loads = 0;                              ///< How many kLoad and kSweep atoms have been told apart.
  int sweeps = 0;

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
  mutable std::unique_ptr<Resolver> cached_resolver;
};

Trace trace_region(const Scope& scope, const Flow& flow, Terms& terms, const Refinements& refinements);

/// Marks as varying each load that was taken to be invariant although the region stores to its very address
/// or calls something that may. This looks at terms alone, and so runs before any costly pass.
Refinements find_overwritten_loads(const Trace& trace);

}  // namespace polyplay::model
