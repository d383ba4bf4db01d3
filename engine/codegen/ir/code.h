// The loop AST: isl's AST, in terms of the user's loops, before it has names, types or layout.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codegen/ir/isl_terms.h"
#include "model/scop.h"

namespace polyplay::codegen {

struct Code {
  enum Kind {
    kFor,       ///< `symbol` runs from `value` through `last`, by `step`.
    kLet,       ///< `symbol` is `value` within `body`.
    kIf,        ///< On `value`.
    kInstance,  ///< Of `statement`, at `iterators`.
  };

  enum Label { kUnlabelled = 0, kFullTiles = 1, kRemainder = 2 };

  Kind kind = kInstance;
  Term value;
  std::vector<Code> body;
  std::vector<Code> otherwise;

  int symbol = 0;
  std::string name;            ///< The name that the symbol should have, if it is free.
  const Loop* loop = nullptr;  ///< Null for a variable of isl's or of the printer's own making.
  std::optional<Term> last;    ///< Absent for an endless loop.
  Term step;                   ///< Positive.
  bool descending = false;
  bool is_entered = false;   ///< It is known to run at least once.
  Term known = constant(1);  ///< A condition that holds in a kLet's body.

  int statement = -1;          ///< -1 for one that only a given schedule tree knows.
  const Leaf* leaf = nullptr;  ///< Null under a given schedule.
  std::vector<Term> iterators;
  Label label = kUnlabelled;
  std::string callee;  ///< Set where `statement` is -1.
};

struct Nest {
  std::vector<Code> code;
  int next_symbol = kFirstLocalSymbol;
  /// Lists of functions of the parameters. The guard must keep each product below kLargestCount.
  std::vector<std::vector<Term>> counts;
};

/// Loops that run each instance once, in the schedule's order, for the parameter values in `context`.
/// The result points into `schedule`. With `labels`, full tiles and remainders are marked as such.
Nest scan(const Scop& scop, const Schedule& schedule, const isl::set& context, const Environment& parameters,
          bool labels = false);

/// Merges the loops that `root` asks to have coalesced.
void coalesce_loops(const Node& root, Nest& nest);

/// Calls `visit` on each part of `code`, parents first.
template <class Visit>
void for_each_code(const Code& code, const Visit& visit) {
  visit(code);
  for (const Code& inner : code.body) for_each_code(inner, visit);
  for (const Code& inner : code.otherwise) for_each_code(inner, visit);
}

}  // namespace polyplay::codegen
