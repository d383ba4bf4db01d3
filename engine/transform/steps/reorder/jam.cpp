// `jam`: unroll-and-jam. Strip-mines a loop, and moves the unrolled loop over one strip below all inner
// loops.
#include <algorithm>

#include "support/numbers.h"
#include "transform/call.h"
#include "transform/offers.h"
#include "transform/repair/strategies.h"
#include "transform/steps/strip_mining.h"
#include "transform/steps/table.h"
#include "transform/values.h"

namespace polyplay::transform::steps {
namespace {

/// Says so if the copies share no inner loop, which leaves a plain unrolling.
void warn_if_nothing_to_jam(const Call& call, int id) {
  if (!is_innermost(call.draft, id)) return;
  std::vector<std::string> notes{"The step does what `unroll` does."};
  for (const int index : statements_under(*call.draft.locate(id).node)) {
    const Statement& statement = call.draft.scop().statements[index];
    if (statement.boxed)
      notes.push_back(statement.name + " is one statement, so no loop in it is a loop of the model.");
  }
  call.warn("nothing-jammed", "`jam` jams nothing, since " + call.spell(id) + " holds no loop.", notes);
}

void apply_jam(const Call& call) {
  const int id = call.loops()[0];
  call.need_affine(id);
  const long long factor = call.positive(call.required("factor"), "The factor");
  if (factor == 1) return call.warn("nothing-jammed", "`jam` jams nothing with a factor of 1.");
  warn_if_nothing_to_jam(call, id);
  const Place place = call.draft.locate(id);
  sink(call.draft, *place.node, strip_mine_unrolled(call, place, factor, std::nullopt), factor);
}

void repair_jam(Remedies& remedies) {
  prepare_whole_nest(remedies);
  const long long factor = std::stoll(option_of(remedies.step, "factor"));
  for (long long smaller = factor - 1; smaller > 1; smaller = smaller > 8 ? smaller / 2 : smaller - 1)
    remedies.add(taking(with_option(remedies.step, "factor", std::to_string(smaller))));
  take_on_distributed_pieces(remedies);
  mend_afterwards(remedies);
  Step unroll = remedies.step;
  unroll.verb = kUnroll.verb;
  remedies.add_weaker(unroll);
}

void offer_jam(OfferSite& site) {
  if (site.inner) site.offer({site.self}, {{"factor", "2"}});
}

}  // namespace

const StepKind kJam{
    .verb = "jam",
    .summary = "Unroll an outer loop into the inner one",
    .example = "jam i factor=4",
    .finishes = true,
    .operands = {Argument::kLoop, 1, 1},
    .options = {{"factor", Argument::kInteger, "the iterations in a group", Option::kRequired},
                {"as", Argument::kNewName, "a name for the loop over groups"}},
    .apply = apply_jam,
    .repair = repair_jam,
    .offer = offer_jam,
};

}  // namespace polyplay::transform::steps
