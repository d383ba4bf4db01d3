// `unroll`: prints a copy of the body for each iteration of a loop, or of a group of its iterations.
#include "transform/call.h"
#include "transform/offers.h"
#include "transform/steps/loop_marks.h"
#include "transform/steps/strip_mining.h"
#include "transform/steps/table.h"

namespace polyplay::transform::steps {
namespace {

void strip_and_unroll(const Call& call, int loop_id, long long factor,
                      const std::optional<isl::union_set>& where) {
  if (factor == 1) return;
  const Place place = call.draft.locate(loop_id);
  Node inner = node_of(strip_mine_unrolled(call, place, factor, where), {});
  std::swap(inner.children, place.node->children);
  place.node->children.push_back(std::move(inner));
}

void apply_unroll(const Call& call) {
  const Step::Word* word = call.option("factor");
  if (word == nullptr) {
    if (const Step::Word* names = call.option("as"))
      call.malformed("A full unroll leaves no loop to name.", names->range);
    request_option(call, LoopOption::kUnroll);
    return;
  }
  const long long factor = call.positive(*word, "The factor");
  if (call.step.operands.size() > 1)
    call.malformed("With a factor, `unroll` takes one loop.", call.step.operands[1].range);
  const int id = call.loops()[0];
  call.need_affine(id);
  strip_and_unroll(call, id, factor, chosen_instances(call, id));
}

void offer_unroll(OfferSite& site) {
  site.offer({site.self}, {{"factor", "4"}});
  site.offer({site.self});
}

}  // namespace

const StepKind kUnroll{
    .verb = "unroll",
    .summary = "Write out copies of a loop's body",
    .example = "unroll i factor=4",
    .finishes = true,
    .operands = {Argument::kLoop, 1, kWholeNest},
    .options = {{"factor", Argument::kInteger, "the iterations in a group; all by default"},
                kWhereOption,
                {"as", Argument::kNewName, "a name for the loop over groups"}},
    .apply = apply_unroll,
    .offer = offer_unroll,
};

}  // namespace polyplay::transform::steps
