// `auto`: chooses a script and takes it, so that the script which it reports is exactly what it did.
//
// It starts from the original order and treats each outermost nest alone. First isl's scheduler may give
// the nest deeper bands, and then locality.h tiles, reorders and marks them. Each stage's result is judged
// on the exact dependences, and a nest stays as it was if a stage fails or spends its budget.
#include <algorithm>

#include "transform/auto/explain.h"
#include "transform/auto/locality.h"
#include "transform/auto/nest.h"
#include "transform/auto/scheduler.h"
#include "transform/timetable.h"

namespace polyplay::transform::steps {
namespace {

constexpr unsigned long kOperationsPerStage = 8'000'000;

/// Whether `work` ran to its end and returned true.
bool succeeds(const std::function<bool()>& work) {
  const WorkBudget budget(kOperationsPerStage);
  try {
    return work();
  } catch (const isl::exception&) {
    return false;
  } catch (const Error&) {
    return false;
  }
}

/// A nest's new loops, before tiling.
struct Reordering {
  std::vector<Node> nodes;
  Script expansions;
  std::optional<Script> named_steps;
};

Reordering reorder(const Draft& original, const Node& node, TileSize size) {
  Reordering result{{node}, {}, Script()};
  if (!node.loop) return result;
  const Nest nest(original, node);
  succeeds([&] {
    Draft draft = nest.editor().draft;
    const auto facts_now = [&] { return loop_facts(draft.scop(), nest.dependences(), draft.schedule); };
    const std::map<int, LoopFacts> facts = facts_now();
    if (facts.size() == 1) return false;
    const bool serial = std::ranges::none_of(facts, [](const auto& entry) { return entry.second.parallel; });
    if (!size && !serial && !has_reuse(draft)) return false;
    std::optional<Script> expansions = reschedule(draft);
    if (!expansions) return false;
    const auto is_band = [](const auto& entry) { return entry.second.permutable > 1; };
    if (!size && !(serial ? std::ranges::any_of(facts_now(), is_band) : has_band_worth_tiling(draft)))
      return false;

    Editor editor = nest.editor();
    const bool explained = succeeds([&] { return explain(editor, draft.root()); });
    result = {draft.root().children, *expansions, explained ? std::optional(editor.script) : std::nullopt};
    return true;
  });
  return result;
}

/// The steps that take the editor's tree to the order that tiling starts from.
void reorder_all(Editor& editor, TileSize size) {
  const Draft original(*editor.draft.subject);
  std::vector<Reordering> nests;
  for (const Node& node : original.root().children) nests.push_back(reorder(original, node, size));

  std::set<std::string> expanded;
  for (const Reordering& nest : nests) {
    for (const Step& step : nest.expansions) {
      if (expanded.insert(to_text(step)).second) editor.run(step);
    }
  }
  const auto is_named = [](const Reordering& nest) { return nest.named_steps.has_value(); };
  if (editor.script.size() == static_cast<size_t>(editor.draft.steps_done) &&
      std::ranges::all_of(nests, is_named)) {
    for (const Reordering& nest : nests) {
      for (const Step& step : nest.named_steps.value_or(Script())) editor.run(step);
    }
    return;
  }
  Node root;
  for (Reordering& nest : nests) std::ranges::move(nest.nodes, std::back_inserter(root.children));
  editor.run(make_step("schedule", {times_as_text(original.scop(), root)}));
}

Script improve(const Draft& whole, const Node& node, TileSize size) {
  const Nest nest(whole, node);
  Editor best = nest.editor();
  const auto stage = [&](const std::function<void(Editor&)>& take_steps) {
    Editor editor = best;
    const bool legal = succeeds([&] {
      take_steps(editor);
      return editor.script.size() == best.script.size() || editor.is_legal();
    });
    if (legal) best = std::move(editor);
  };
  stage([&](Editor& editor) { improve_locality(editor, size); });
  stage(mark_loops);
  return best.script;
}

}  // namespace

Script automatic(const Call& call) {
  TileSize size;
  if (const Step::Word* word = call.option("tile")) {
    size = call.integer(*word, "The tile size");
    if (*size < 0) call.malformed("The tile size must be at least 1, or 0 for no tiles.", word->range);
  }
  Editor editor(call.draft);
  reorder_all(editor, size);
  const Draft reordered = editor.draft;
  for (const Node& node : reordered.root().children) {
    if (!node.loop) continue;
    for (const Step& step : improve(reordered, node, size)) editor.run(step);
  }
  call.draft = std::move(editor.draft);
  return editor.script;
}

}  // namespace polyplay::transform::steps
