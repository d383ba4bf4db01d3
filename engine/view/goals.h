// Whether a legal schedule does what an exercise asks. docs/lessons.md defines the goals.
//
// A goal is judged by the order that the schedule gives, for all valid parameter values, and not by the steps
// that made it. So a loop counts only if the code would have it: one that never runs two iterations does not,
// nor does an unrolled one, and coalesced loops count as one.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "dependence/legality.h"
#include "support/points.h"

namespace polyplay {

struct Goal {
  enum Kind {
    kParallel,
    kInnermostParallel,
    kAllParallel,
    kTiled,
    kFused,
    kOrder,
    kConcurrentStart,
    kThreads,
    kVectors,
    kPacked,
    kContracted
  };

  Kind kind = kParallel;
  size_t depth = 1;  ///< 1 is the outermost loop.
  std::vector<std::uint32_t>
      sizes;          ///< For kTiled: a tile's iterations of each source loop, or empty for any.
  size_t rows = 1;    ///< For kVectors: the fewest unrolled copies round the lanes.
  std::string array;  ///< For kPacked and kContracted.
};

struct Answer {
  const Scop& scop;
  const Dependences& dependences;
  const Schedule& schedule;
  const std::map<int, LoopFacts>& facts;
  const ParameterValues& shown;  ///< The values at which the student sees it.
};

/// Sentences that say why the goal is missed, with an example. Empty if it is met. `solution` is read for
/// Goal::kOrder alone.
std::vector<std::string> misses(const Answer& answer, const Goal& goal, const Schedule& solution);

/// "When n = 2, ", or nothing where there are no parameters.
std::string when(const ParameterValues& values);

}  // namespace polyplay
