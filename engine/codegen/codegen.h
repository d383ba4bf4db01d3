// Schedules in, C out, through isl's AST generator.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "dependence/legality.h"

namespace polyplay {

struct CodeOptions {
  bool openmp = false;
  bool trap = false;  ///< Abort where the guard fails, in place of the original code.

  bool operator==(const CodeOptions&) const = default;
};

struct CodeLine {
  std::string text;
  int statement = -1;  ///< Index in Scop::statements, or -1.
  int loop = -1;       ///< Loop::id, or -1.
};

struct ScheduledRegion {
  const Scop& scop;
  const Dependences& dependences;
  const Schedule& schedule;
  /// If set, printing with OpenMP leaves here why marked loops got no pragma.
  std::vector<Diagnostic>* pragma_warnings = nullptr;
  /// The request has a script, so what no step touched keeps its text. Otherwise all loops are generated
  /// anew.
  bool keeps_untouched = false;
  std::string script;  ///< The steps that give `schedule`, on one line, for a comment above the new code.
};

/// The bare loop nest, as the page shows it: no guard, no fallback, no wide types.
std::vector<CodeLine> generate_nest(const Program& program, const ScheduledRegion& region,
                                    const CodeOptions& options);

/// What `polyplay codegen` prints: the C file with these regions replaced, or for isl notation
/// the nest alone.
std::string generate_file(const Program& program, const std::vector<ScheduledRegion>& regions,
                          const CodeOptions& options);

}  // namespace polyplay
