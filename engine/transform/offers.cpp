// Takes a script, and returns the common steps that could follow it, each judged: those for one of its loops,
// or the best for the whole region.
#include "transform/offers.h"

#include <algorithm>

#include "support/deadline.h"
#include "support/sorting.h"
#include "transform/names.h"

namespace polyplay::transform {
namespace {

constexpr unsigned long kOperationsPerOffer = 3'000'000;

/// The menu of a region has this many kinds of step, besides those that choose other steps.
constexpr size_t kCommonKinds = 9;
constexpr size_t kJudgedUsesOfKind = 4;
/// Tiles that the plot's few points can show.
constexpr const char* kOfferedTileSize = "4";

void add_uses(Draft& draft, int loop, const StepKind& kind, Script& offered) {
  if (kind.offer == nullptr) return;
  OfferSite site(draft, loop, kind, offered);
  kind.offer(site);
}

/// Absent if the step does not apply.
std::optional<Offer> judged(const Draft& draft, const Step& step) {
  const deadline::Attempt budget(kOperationsPerOffer);
  try {
    Draft next = draft;
    apply_step(next, step);
    const std::vector<Violation> violations =
        find_violations(draft.scop(), draft.subject->dependences, finish(next));
    return Offer{to_text(step), violations.empty(),
                 violations.empty() ? "" : find_witness(draft.scop(), violations).sentence};
  } catch (const Error&) {
    return std::nullopt;
  } catch (const isl::exception&) {
    if (!WorkBudget::exhausted()) throw;
    return Offer{to_text(step), false, "Judging this step takes too much work."};
  }
}

std::optional<Offer> best_use(Draft& draft, const StepKind& kind) {
  std::vector<int> loops;
  for_each_loop(draft.root(), [&](const Loop& loop) {
    if (!loop.tile || kind.claims_independence) loops.push_back(loop.id);
  });
  Script uses;
  for (const int loop : loops) add_uses(draft, loop, kind, uses);
  sort_by(uses, [](const Step& use) { return -std::ssize(use.operands); });
  uses.resize(std::min(uses.size(), kJudgedUsesOfKind));
  std::optional<Offer> best;
  for (const Step& use : uses) {
    std::optional<Offer> offer = judged(draft, use);
    if (offer && offer->legal && (!best || use.operands.size() == uses[0].operands.size())) return offer;
    if (!best) best = std::move(offer);
  }
  return best;
}

}  // namespace

OfferSite::OfferSite(Draft& draft, int loop, const StepKind& kind, Script& offered)
    : place(draft.locate(loop)),
      self(reference_to(draft, loop)),
      draft_(draft),
      kind_(kind),
      offered_(offered) {
  if (place.parent().loop) outer = word(loop_of(place.parent()).id);
  const std::vector<Node>& children = place.node->children;
  const auto child = std::ranges::find_if(children, [](const Node& node) { return node.loop.has_value(); });
  if (child != children.end()) inner = word(loop_of(*child).id);
}

std::string OfferSite::word(int loop) const { return reference_to(draft_, loop); }

void OfferSite::offer(const std::vector<std::string>& operands, const Options& options) {
  offered_.push_back(make_step(kind_, operands, options));
}

}  // namespace polyplay::transform

namespace polyplay {

using namespace transform;

std::vector<Offer> offers_for_loop(const Subject& subject, const Script& script, int loop_id) {
  Draft draft(subject);
  for (const Step& step : script) apply_step(draft, step);
  bool found = false;
  for_each_node(draft.root(), [&](const Node& node, const std::vector<const Loop*>& around) {
    if (!node.loop || node.loop->id != loop_id || found) return;
    found = true;
    for (size_t k = 0; k < around.size(); ++k) {
      if (k + around[k]->coalesced >= around.size()) loop_id = around[k]->id;
    }
  });
  if (!found)
    throw Error(Failure::kUsage, "unknown-loop",
                "There is no loop with the id " + std::to_string(loop_id) + ".");

  Script uses;
  for (const StepKind* kind : steps::kTable) add_uses(draft, loop_id, *kind, uses);
  std::vector<Offer> offers;
  for (const Step& use : uses) {
    if (const std::optional<Offer> offer = judged(draft, use)) offers.push_back(*offer);
  }
  return offers;
}

std::vector<Offer> offers_for_region(const Subject& subject, const Script& script) {
  Draft draft(subject);
  for (const Step& step : script) apply_step(draft, step);
  std::vector<Offer> offers;
  for (const StepKind* kind : steps::kTable) {
    if (kind->choose != nullptr) {
      // It starts afresh, and takes only legal steps.
      offers.push_back({to_text(make_step(*kind, {}, {{"tile", kOfferedTileSize}})), true, ""});
    } else if (offers.size() < kCommonKinds) {
      if (const std::optional<Offer> offer = best_use(draft, *kind)) offers.push_back(*offer);
    }
  }
  return offers;
}

}  // namespace polyplay
