// `vectorize`: marks a loop to run on the lanes of vectors. With `width=`, it strip-mines the loop instead,
// and moves the loop over one strip below all inner loops, where it becomes explicit vectors.
#include <bit>
#include <utility>

#include "transform/call.h"
#include "transform/names.h"
#include "transform/offers.h"
#include "transform/repair/remedies.h"
#include "transform/steps/loop_marks.h"
#include "transform/steps/strip_mining.h"
#include "transform/steps/table.h"

namespace polyplay::transform::steps {
namespace {

void make_lanes(const Call& call, const Step::Word& word) {
  const long long width = call.positive(word, "The width");
  if (width < 2 || width > limits::kLanes)
    call.malformed("The width must be from 2 to " + std::to_string(limits::kLanes) + ".", word.range);
  if (const Step::Word* length = call.option("safelen"))
    call.malformed("`safelen=` cannot go with `width=`, which is a safe length too.", length->range);
  if (call.step.operands.size() > 1) call.malformed("`width=` is for one loop.", call.step.operands[1].range);
  const int id = call.loops()[0];
  call.need_affine(id);
  const Place place = call.draft.locate(id);
  std::vector<Reduction> earlier = place.loop().reductions;
  mark_loops_as(call, &Loop::vectorize);
  Loop lanes = strip_mine(call, place, width, "v");
  lanes.vectorize = std::exchange(place.loop().vectorize, false);
  lanes.reductions = std::exchange(place.loop().reductions, std::move(earlier));
  lanes.marked_by = call.draft.steps_done;
  lanes.lanes = static_cast<int>(width);
  sink(call.draft, *place.node, lanes, width);
}

void apply_vectorize(const Call& call) {
  if (const Step::Word* width = call.option("width")) return make_lanes(call, *width);
  mark_loops_as(call, &Loop::vectorize);
  const Step::Word* length = call.option("safelen");
  for (const int id : call.loops())
    call.draft.locate(id).loop().safe_length =
        length != nullptr ? call.positive(*length, "The safe length") : 0;
}

/// Splits statements through temporaries. A buffer for one iteration moves the loads of an array ahead of all
/// its stores, and lanes then keep each anti dependence on it.
void load_before_storing(Remedies& remedies) {
  if (remedies.operands.size() != 1) return;
  std::set<std::string> arrays;
  for (const Violation& violation : remedies.violations) {
    const Array& array = remedies.before.scop().arrays[violation.dependence.array];
    if (violation.dependence.kind == Dependence::kAnti && !array.is_scalar()) arrays.insert(array.name);
  }
  if (arrays.empty()) return;
  remedies.add_before(taking(make_step(steps::kPack, {arrays.begin(), arrays.end()},
                                       {{"at", reference_to(remedies.before, remedies.operands[0])}})));
}

/// Fewer lanes come last, since the other remedies leave all of them.
void repair_vectorize(Remedies& remedies) {
  repair_mark(remedies);
  load_before_storing(remedies);
  const std::string width = option_of(remedies.step, "width");
  const int most = width.empty()
                       ? remedies.before.subject->target->vector_bytes / static_cast<int>(sizeof(float))
                       : static_cast<int>(std::bit_floor(std::stoul(width) - 1));
  for (int lanes = most; lanes > 1; lanes /= 2)
    remedies.add(
        taking(with_option(remedies.step, width.empty() ? "safelen" : "width", std::to_string(lanes))));
}

void offer_vectorize(OfferSite& site) {
  if (!site.place.loop().vectorize && !site.inner) site.offer({site.self});
  if (!site.place.loop().vectorize) site.offer({site.self}, {{"width", "4"}});
}

}  // namespace

const StepKind kVectorize{
    .verb = "vectorize",
    .summary = "Mark a loop for SIMD",
    .example = "vectorize j",
    .finishes = true,
    .other_names = {"simd"},
    .operands = {Argument::kLoop, 1, kWholeNest},
    .options = {{"width", Argument::kInteger, "the lanes of explicit vectors"},
                kReduceOption,
                {"safelen", Argument::kInteger, "the most iterations that may run at once"}},
    .apply = apply_vectorize,
    .repair = repair_vectorize,
    .offer = offer_vectorize,
    .claims_independence = true,
};

}  // namespace polyplay::transform::steps
