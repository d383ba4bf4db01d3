// `skew`: adds a multiple of one loop's variable to another's.
#include "transform/call.h"
#include "transform/names.h"
#include "transform/offers.h"
#include "transform/permutable.h"
#include "transform/repair/strategies.h"
#include "transform/steps/skewing.h"
#include "transform/steps/table.h"

namespace polyplay::transform::steps {
namespace {

void apply_skew(const Call& call) {
  const std::vector<int> ids = find_loops(call.draft, {call.step.operands[0], call.required("by")});
  const Step::Word* word = call.option("factor");
  const long long factor = word != nullptr ? call.integer(*word, "The factor") : 1;
  add_multiple(call, ids[0], ids[1],
               factor * call.draft.notes.at(ids[0]).sign * call.draft.notes.at(ids[1]).sign);
}

void repair_skew(Remedies& remedies) {
  try_small_amounts(remedies, "factor");
  const int by = find_loops(remedies.before, {{option_of(remedies.step, "by"), {}}})[0];
  remedies.add_before(
      [top = remedies.operands[0], by](Editor& editor) { return make_permutable(editor, top, {by}); });
  distribute_or_reverse_afterwards(remedies);
  mend_afterwards(remedies);
}

void offer_skew(OfferSite& site) {
  if (site.outer) site.offer({site.self}, {{"by", *site.outer}, {"factor", "1"}});
}

}  // namespace

const StepKind kSkew{
    .verb = "skew",
    .summary = "Add a multiple of an outer loop to an inner one",
    .example = "skew j by=i factor=1",
    .operands = {Argument::kLoop, 1, 1},
    .options = {{"by", Argument::kLoop, "the loop to add", Option::kRequired},
                {"factor", Argument::kInteger, "how many times to add it; 1 by default"},
                kOnlyOption},
    .apply = apply_skew,
    .repair = repair_skew,
    .offer = offer_skew,
};

}  // namespace polyplay::transform::steps
