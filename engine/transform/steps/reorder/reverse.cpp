// `reverse`: negates a loop's value.
#include "transform/call.h"
#include "transform/offers.h"
#include "transform/repair/strategies.h"
#include "transform/steps/table.h"
#include "transform/values.h"

namespace polyplay::transform::steps {
namespace {

void apply_reverse(const Call& call) {
  Draft& draft = call.draft;
  for (const int id : call.loops()) {
    for (Node* node : chain_between(draft.locate(id), draft.locate(last_of_group(draft, id)))) {
      Loop loop = loop_of(*node);
      // floor((-v - 1) / T) = -floor(v / T) - 1, so run-time tiles stay the same and come in reverse.
      const long offset = loop.has_runtime_size() ? -1 : 0;
      loop.value = value_from(leaves_under(*node), [&](const Leaf& leaf) {
        return formula_of(loop, leaf).neg().add_constant(offset);
      });
      if (!loop.has_runtime_size()) loop.descending = !loop.descending;
      node->loop = std::move(loop);
    }
  }
}

void repair_reverse(Remedies& remedies) {
  take_on_distributed_pieces(remedies);
  let_another_loop_carry(remedies);
  mend_afterwards(remedies);
  try_other_loops(remedies);
}

void offer_reverse(OfferSite& site) { site.offer({site.self}); }

}  // namespace

const StepKind kReverse{
    .verb = "reverse",
    .summary = "Run a loop backwards",
    .example = "reverse i",
    .operands = {Argument::kLoop, 1, kWholeNest},
    .apply = apply_reverse,
    .repair = repair_reverse,
    .offer = offer_reverse,
};

}  // namespace polyplay::transform::steps
