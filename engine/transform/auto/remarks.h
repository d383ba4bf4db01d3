// How the rules of `auto` say what they did, or why they declined.
//
// A remark is kept in the draft that it is about. So one made on a trial copy is dropped with that copy, and
// a rule that gives up a trial leaves its remark on the draft that it started from.
#pragma once

#include "transform/draft.h"

namespace polyplay::transform {

/// Makes the remarks of one rule. Each points at the source of the loop with the given id, or at the first
/// statement for a negative id.
class Rule {
 public:
  explicit constexpr Rule(const char* name) : name_(name) {}

  /// Call it just after taking the steps, since it becomes their reason in the story of the script.
  void applied(Draft& draft, int loop, std::string message) const;
  void declined(Draft& draft, int loop, std::string message) const;

  /// Runs `work` under a budget, and returns whether it ran to its end and returned true. A limit that ends
  /// it leaves a remark that the rule declined. Any other error is a fault in the rule, and leaves one that
  /// it failed. `work` must not change the tree of `draft`.
  bool attempt(Draft& draft, int loop, const std::function<bool()>& work) const;

 private:
  void add(Draft& draft, int loop, Remark::Outcome outcome, std::string message) const;

  const char* name_;
};

namespace rules {
inline constexpr Rule kReschedule("reschedule"), kNameSteps("name-steps"), kCutAtPivot("cut-at-pivot"),
    kBlockTriangle("block-triangle"), kContraction("contraction"), kStencil("stencil"), kBypass("bypass"),
    kDistribute("distribute"), kTile("tile"), kWavefront("wavefront"), kInterchange("interchange"),
    kPipeline("pipeline"), kFuse("fuse"), kJam("jam"), kPromote("promote"), kParallel("parallel"),
    kVectorize("vectorize");
}  // namespace rules

/// "`i`, `j` and `k`".
std::string loop_names(Draft& draft, const std::vector<int>& loops);

/// Appends those that `to` does not have yet. Copies of one loop often get the same remark.
void add_remarks(Draft& to, const std::vector<Remark>& remarks);

}  // namespace polyplay::transform
