// The OpenMP directive for a loop that steps marked `parallel` or `vectorize`.
//
// Only the outermost parallel loop forks. A reduction into a scalar, or into one array element, gets a
// `reduction` clause; one into several elements makes each update atomic.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "codegen/statements.h"

namespace polyplay::codegen {

struct Directive {
  bool forks = false;
  bool simd = false;
  std::vector<std::string> privates;
  std::vector<std::string> reductions;  ///< As in the clause: `+: sum`.
  std::set<int> shared_reductions;
  /// A clause touches an array element, which may not exist when the loop is empty.
  bool needs_an_iteration = false;

  std::string text() const;
};

class DirectivePlanner {
 public:
  DirectivePlanner(const Frame& frame, const std::vector<Cells>& cells, const StatementPrinter& statements);

  /// Absent for a loop that runs as it stands.
  std::optional<Directive> plan(const Code& loop, const Scope& scope, TermPrinter& terms) const;

  /// Whether to tell the compiler, outside OpenMP, that the loop's iterations are independent. Compilers test
  /// that at run time for a loop of one statement, but give up on the many accesses of jammed copies.
  bool deserves_hint(const Code& loop) const;

 private:
  bool keeps_privates_in_registers(const Statement& statement) const;
  bool add_private(int array, const Code& loop, Directive& directive) const;
  std::optional<std::string> reduced_element(int array, const Code& loop, const Ranges& ranges,
                                             TermPrinter& terms) const;

  const Frame& frame_;
  const std::vector<Cells>& cells_;
  const StatementPrinter& statements_;
  std::map<int, LoopFacts> facts_;
};

}  // namespace polyplay::codegen
