// `interchange`: swaps two loops of one nest.
#include "transform/call.h"
#include "transform/offers.h"
#include "transform/perfect.h"
#include "transform/repair/strategies.h"
#include "transform/steps/table.h"

namespace polyplay::transform::steps {
namespace {

void apply_interchange(const Call& call) {
  Draft& draft = call.draft;
  const std::vector<int> ids = call.nested(call.loops());
  make_perfect(call, ids[0], ids[1]);
  const std::vector<Node*> chain =
      chain_between(draft.locate(ids[0]), draft.locate(last_of_group(draft, ids[1])));
  // A coalesced group moves as one loop.
  std::vector<std::vector<Loop>> units;
  for (const Node* node : chain) {
    if (units.empty() || units.back().size() > static_cast<size_t>(units.back()[0].coalesced))
      units.emplace_back();
    units.back().push_back(loop_of(*node));
  }
  std::swap(units.front(), units.back());
  auto node = chain.begin();
  for (std::vector<Loop>& unit : units) {
    for (Loop& loop : unit) (*node++)->loop = std::move(loop);
  }
}

void repair_interchange(Remedies& remedies) {
  prepare_band(remedies);
  take_on_distributed_pieces(remedies);
  distribute_or_reverse_afterwards(remedies);
  mend_afterwards(remedies);
}

void offer_interchange(OfferSite& site) {
  if (site.outer) site.offer({*site.outer, site.self});
  if (site.inner) site.offer({site.self, *site.inner});
}

}  // namespace

const StepKind kInterchange{
    .verb = "interchange",
    .summary = "Swap two loops",
    .example = "interchange i j",
    .other_names = {"swap", "permute", "reorder"},
    .operands = {Argument::kLoop, 2, 2},
    .apply = apply_interchange,
    .repair = repair_interchange,
    .offer = offer_interchange,
};

}  // namespace polyplay::transform::steps
