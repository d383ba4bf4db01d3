// Takes a script and one of its loops, and returns the common steps that apply to that loop, each judged.
#include "transform/offers.h"

#include <algorithm>

#include "support/deadline.h"
#include "transform/names.h"

namespace polyplay::transform {
namespace {

constexpr unsigned long kOperationsPerOffer = 3'000'000;

Script candidates(Draft& draft, int loop) {
  Script offered;
  for (const StepKind* kind : steps::kTable) {
    if (kind->offer == nullptr) continue;
    OfferSite site(draft, loop, *kind, offered);
    kind->offer(site);
  }
  return offered;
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

  std::vector<Offer> offers;
  for (const Step& step : candidates(draft, loop_id)) {
    const deadline::Attempt budget(kOperationsPerOffer);
    try {
      Draft next = draft;
      apply_step(next, step);
      const std::vector<Violation> violations =
          find_violations(subject.scop, subject.dependences, finish(next));
      offers.push_back({to_text(step), violations.empty(),
                        violations.empty() ? "" : find_witness(subject.scop, violations).sentence});
    } catch (const Error&) {
      continue;  // The step does not apply.
    } catch (const isl::exception&) {
      if (!WorkBudget::exhausted()) throw;
      offers.push_back({to_text(step), false, "Judging this step takes too much work."});
    }
  }
  return offers;
}

}  // namespace polyplay
