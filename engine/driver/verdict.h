// How far the legality check reaches for a schedule, so that results say only what was checked.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "transform/transform.h"

namespace polyplay {

struct Verdict {
  Verdict(const Scop& scop, const Schedule& schedule, bool keeps_dependences);

  /// As protocol.ts spells it: illegal, unchecked, rounding or legal, whichever applies first.
  const char* name() const;
  /// What a user must know of a script that is not refused, and yet not sure to keep each bit.
  std::optional<Diagnostic> caveat(const Script& script) const;

  bool is_legal = true;
  std::vector<std::string> unchecked;  ///< Statements whose accesses are not given.
  std::vector<std::string> rounded;    ///< Floating-point variables whose reductions may be reassociated.
};

/// The verdict on a script that `judge` offers as a repair.
Verdict verdict_on_repair(const Subject& subject, const std::string& repair);

/// Whether a statement at or below the node has unknown accesses.
bool holds_unchecked(const Scop& scop, const Node& node);

}  // namespace polyplay
