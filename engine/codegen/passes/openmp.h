// The OpenMP directive for a loop that steps marked `parallel` or `vectorize`.
//
// Only the outermost parallel loop forks. A reduction into one scalar or one array element gets a
// `reduction` clause, on the variable itself or on an accumulator; one into several elements makes each
// update atomic. The code means the same with -fopenmp, with -fopenmp-simd and with neither.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "codegen/print/statements.h"

namespace polyplay::codegen {

struct Directive {
  bool forks = false;
  bool simd = false;
  std::string team_clauses;  ///< The author's.
  std::vector<std::string> privates;
  std::vector<std::string> declarations;  ///< Of variables that are private by standing in the loop's body.
  std::vector<std::string> reductions;    ///< As in the clause: `+:sum`.
  std::set<std::string> operators;        ///< The `declare reduction` directives that those need.
  std::map<int, Accumulator> accumulators;
  std::set<int> copied;  ///< Arrays of which each thread gets a copy.
  std::map<int, Scope::Exclusion> shared_reductions;
  /// It must not run for an empty loop: it touches an element that may not exist then, or adds 0 to -0.0.
  bool needs_an_iteration = false;

  /// Adds what holds in the loop's body.
  void enter(Scope& scope) const;
  Passage around_body(Passage body) const;
  /// The loop under its pragma, between the loads and stores of its accumulators.
  Passage around(Passage loop, int id) const;
};

class DirectivePlanner {
 public:
  DirectivePlanner(const Frame& frame, const std::vector<Cells>& cells, const StatementPrinter& statements);

  /// Absent for a loop that runs as it stands.
  std::optional<Directive> plan(const Code& loop, const Scope& scope, TermPrinter& terms) const;

  /// Whether each use of the variable in the code lies in a loop that declares its own, once that is printed.
  bool declares_for_all(const Variable* variable, const std::vector<Code>& list) const;

  /// Why marked loops did not get their pragmas, once the nest has been printed.
  std::vector<Diagnostic> warnings() const;

  /// Whether to tell the compiler, outside OpenMP, that the loop's iterations are independent. Compilers test
  /// that at run time for a loop of one statement, but give up on the many accesses of jammed copies.
  bool deserves_hint(const Code& loop) const;

 private:
  bool keeps_privates_in_registers(const Statement& statement) const;
  bool add_private(int array, const Code& loop, Directive& directive) const;
  /// Records that the loop does not get `pragma`.
  void withhold(const Loop& loop, const std::string& pragma, const std::string& reason) const;

  const Frame& frame_;
  const std::vector<Cells>& cells_;
  const StatementPrinter& statements_;
  std::map<int, LoopFacts> facts_;
  mutable std::set<std::pair<const Code*, const Variable*>> declared_;
  mutable std::set<int> planned_;                                       ///< Ids of loops.
  mutable std::map<std::pair<int, std::string>, Diagnostic> warnings_;  ///< By loop id and pragma.
};

}  // namespace polyplay::codegen
