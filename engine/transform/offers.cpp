// Takes a script and one of its loops, and returns the common steps that apply to that loop, each judged.
#include "support/deadline.h"
#include "transform/editor.h"
#include "transform/names.h"

namespace polyplay::transform {
namespace {

constexpr unsigned long kOperationsPerOffer = 3'000'000;
constexpr size_t kMostTiledLoops = 4;

Script candidates(Draft& draft, int id) {
  const Place place = draft.locate(id);
  const auto word = [&](int loop) { return reference_to(draft, loop); };
  const std::string self = word(id);
  const std::vector<int> chain = perfect_chain(*place.node);
  Script steps;
  std::vector<std::string> band;
  std::string sizes;
  for (size_t k = 0; k < chain.size() && k < kMostTiledLoops; ++k) {
    band.push_back(word(chain[k]));
    sizes += k == 0 ? "4" : ",4";
    steps.push_back(make_step("tile", band, {{"size", sizes}}));
  }
  if (place.parent().loop) {
    const std::string outer = word(loop_of(place.parent()).id);
    steps.push_back(make_step("interchange", {outer, self}));
    steps.push_back(make_step("skew", {self}, {{"by", outer}, {"factor", "1"}}));
  }
  bool has_inner_loop = false;
  for (const Node& child : place.node->children) {
    if (!child.loop || has_inner_loop) continue;
    has_inner_loop = true;
    const std::string inner = word(child.loop->id);
    for (const char* verb : {"interchange", "wavefront", "coalesce"})
      steps.push_back(make_step(verb, {self, inner}));
    steps.push_back(make_step("jam", {self}, {{"factor", "2"}}));
  }
  steps.push_back(make_step("reverse", {self}));
  if (leaves_under(*place.node).size() > 1) {
    for (const char* verb : {"distribute", "separate"}) steps.push_back(make_step(verb, {self}));
  }
  const std::vector<Node>& siblings = place.parent().children;
  const size_t position = place.position();
  if (position > 0 && siblings[position - 1].loop) {
    steps.push_back(make_step("fuse", {word(loop_of(siblings[position - 1]).id), self}));
  }
  if (position + 1 < siblings.size() && siblings[position + 1].loop) {
    steps.push_back(make_step("fuse", {self, word(loop_of(siblings[position + 1]).id)}));
  }
  if (siblings.size() > 1) steps.push_back(make_step("shift", {self}, {{"by", "1"}}));
  if (!place.loop().parallel) steps.push_back(make_step("parallel", {self}));
  if (!place.loop().vectorize && !has_inner_loop) steps.push_back(make_step("vectorize", {self}));
  if (!place.loop().promote && !has_inner_loop) steps.push_back(make_step("promote", {self}));
  steps.push_back(make_step("unroll", {self}, {{"factor", "4"}}));
  steps.push_back(make_step("unroll", {self}));
  steps.push_back(make_step("peel", {self}, {{"first", "1"}}));
  steps.push_back(make_step("isolate", {self}));
  return steps;
}

}  // namespace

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
