// `isolate`: asks for separate code for full tiles, or for chosen iterations.
#include "transform/call.h"
#include "transform/offers.h"
#include "transform/steps/loop_marks.h"
#include "transform/steps/table.h"

namespace polyplay::transform::steps {
namespace {

void apply_isolate(const Call& call) {
  Draft& draft = call.draft;
  const std::vector<int> ids = call.nested(call.loops());
  const std::optional<isl::union_set> instances = chosen_instances(call, ids.back());
  bool tiled = true;
  for (const int id : ids) {
    call.need_affine(id);
    if (!tile_loops_of(draft, draft.locate(id)).empty()) continue;
    tiled = false;
    if (instances) continue;
    call.fail("not-tiled",
              "`isolate` sets full tiles apart, but " + call.spell(id) + " is not a point loop of a tile.",
              {"Tile it first, or say which iterations to set apart with `where=`."});
  }
  for (const int id : ids) {
    if (tiled || id == ids.back())
      draft.notes.at(id).isolation = Isolation{draft.steps_done, tiled, instances};
  }
}

void offer_isolate(OfferSite& site) { site.offer({site.self}); }

}  // namespace

const StepKind kIsolate{
    .verb = "isolate",
    .summary = "Set full tiles apart from partial ones",
    .example = "isolate i j",
    .finishes = true,
    .operands = {Argument::kLoop, 1, kWholeNest},
    .options = {kWhereOption},
    .apply = apply_isolate,
    .offer = offer_isolate,
};

}  // namespace polyplay::transform::steps
