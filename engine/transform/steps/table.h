// The one list of the steps.
#pragma once

#include "transform/steps/step.h"

namespace polyplay::transform {

namespace steps {

extern const StepKind kTile, kInterchange, kSkew, kReverse, kShift, kFuse, kDistribute, kParallel, kVectorize,
    kWavefront, kDiamond, kAuto, kMatrix, kMove, kExpand, kCut, kPeel, kCoalesce, kUnroll, kJam, kPromote,
    kPack, kContract, kSeparate, kAtomic, kIsolate, kBypass, kSchedule;

/// The commonest first, which is the order of menus and of completion.
inline constexpr const StepKind* kTable[] = {
    &kTile,     &kInterchange, &kSkew,      &kReverse,  &kShift,   &kFuse,   &kDistribute,
    &kParallel, &kVectorize,   &kWavefront, &kDiamond,  &kAuto,    &kMatrix, &kMove,
    &kExpand,   &kCut,         &kPeel,      &kCoalesce, &kUnroll,  &kJam,    &kPromote,
    &kPack,     &kContract,    &kSeparate,  &kAtomic,   &kIsolate, &kBypass, &kSchedule};

}  // namespace steps

/// Throws Error(Failure::kUsage) for an unknown verb.
const StepKind& kind_of(const Step& step);

using Options = std::vector<std::pair<std::string, std::string>>;

/// A step that the engine writes itself.
Step make_step(const StepKind& kind, const std::vector<std::string>& operands, const Options& options = {});

}  // namespace polyplay::transform
