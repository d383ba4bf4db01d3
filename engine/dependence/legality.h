// Whether a schedule keeps the program's result, judged exactly and for all valid parameter values.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "dependence/lanes.h"

namespace polyplay {

struct Violation {
  enum Cause {
    kReversed,       ///< The sink would run before the source.
    kParallel,       ///< A loop marked parallel or vectorize carries it.
    kNotPermutable,  ///< It runs backward along a loop tiled with a run-time size.
    kInterleaved,    ///< Another value would take its place between write and read.
    kMisplaced,      ///< The source leaves its value in one place, and the sink uses another.
    kInputLost,      ///< A read needs a value from before the region, and its buffer does not get that.
    kOutputLost,     ///< Later code may read what a write leaves in a buffer, and nothing copies that back.
  };

  Cause cause = kReversed;
  /// Its relation holds only the offending pairs. A lost input or output pairs the instance with itself.
  Dependence dependence;
  int loop = -1;  ///< The id of the loop at which it breaks; -1 at a sequence.
};

enum class Wanted {
  kAll,
  kFirst,              ///< It stops at one violation, which is much quicker.
  kFirstAfterMarking,  ///< Nor does it follow values through storage, which marks on loops do not change.
};

/// Empty when the schedule is legal.
std::vector<Violation> find_violations(const Scop& scop, const Dependences& dependences,
                                       const Schedule& schedule, Wanted wanted = Wanted::kAll);

inline bool is_legal(const Scop& scop, const Dependences& dependences, const Schedule& schedule) {
  return find_violations(scop, dependences, schedule, Wanted::kFirst).empty();
}

/// The pairs between the ends of `dependence` that violations of its kind, on its array, hold.
isl::map violated_pairs(const std::vector<Violation>& violations, const Dependence& dependence);

/// What holds for one loop of a schedule.
struct LoopFacts {
  bool parallel = false;  ///< It carries no dependence, once private variables and `reductions` are copied.
  /// How many loops, from this one inward and perfectly nested, can be permuted and tiled together.
  int permutable = 0;
  std::vector<int> privates;  ///< Indices of the arrays of which each iteration can have its own copy.
  /// Those that it carries, and whose result no order can change. They need no permission.
  std::vector<Reduction> reductions;
  LaneOrder lanes = LaneOrder::kIndependent;  ///< Known only for a loop that is marked `vectorize`.
  /// Within one run of it, nothing depends on another lane of explicit vectors. So it can run for some of the
  /// lanes, and then again for the rest.
  bool keeps_lanes_apart = true;
};

bool reduces_into_array(const Scop& scop, const LoopFacts& facts);

/// By loop id.
std::map<int, LoopFacts> loop_facts(const Scop& scop, const Dependences& dependences,
                                    const Schedule& schedule);

}  // namespace polyplay
