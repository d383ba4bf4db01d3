// `auto`: chooses a script and takes it, so that the script which it reports is exactly what it did.
//
// It starts from the original order and treats each outermost nest alone. First isl's scheduler may give
// the nest deeper bands, and then come the stages of choices.h. A nest stays as it was if a stage fails, is
// illegal or spends its budget.
#include <algorithm>

#include "transform/auto/choices.h"
#include "transform/auto/explain.h"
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

Reordering reorder(const Draft& original, const Node& node, TileSize size) {
  Reordering result{{node}, {}, Script()};
  if (!node.loop) return result;
  const Nest nest(original, {node});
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
  Reorderings unkept;
  Reorderings& known = original.subject->reorderings != nullptr ? *original.subject->reorderings : unkept;
  if (!known.contains(size.has_value())) {
    std::vector<Reordering> found;
    for (const Node& node : original.root().children) found.push_back(reorder(original, node, size));
    known.emplace(size.has_value(), std::move(found));
  }
  const std::vector<Reordering>& nests = known.at(size.has_value());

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
  for (const Reordering& nest : nests) std::ranges::copy(nest.nodes, std::back_inserter(root.children));
  editor.run(make_step("schedule", {times_as_text(original.scop(), root)}));
}

struct Stage {
  std::function<void(Editor&)> take_steps;
  bool needs_judging = false;  ///< Other stages check each step that could be illegal.
};

/// Takes the steps of each stage that leaves these nests of the editor's tree legal.
void improve(Editor& whole, std::vector<Node> nodes, const std::vector<Stage>& stages) {
  const Nest nest(whole.draft, std::move(nodes));
  Editor best = nest.editor();
  for (const Stage& stage : stages) {
    Editor editor = best;
    const bool legal = succeeds([&] {
      stage.take_steps(editor);
      return !stage.needs_judging || editor.script.size() == best.script.size() || editor.is_legal();
    });
    if (legal) best = std::move(editor);
  }
  for (const Step& step : best.script) whole.run(step);
}

void improve_each(Editor& editor, const std::vector<Stage>& stages) {
  for (const int loop : loops_among(editor.draft.root().children))
    improve(editor, {*editor.draft.locate(loop).node}, stages);
}

void fuse_neighbours(Editor& editor) {
  for (size_t next = 1; next < editor.draft.root().children.size();) {
    const std::vector<Node>& nodes = editor.draft.root().children;
    const size_t count = nodes.size();
    const Node& first = nodes[next - 1];
    const Node& second = nodes[next];
    if (first.loop && second.loop &&
        succeeds([&] { return shares_a_pass(editor.draft, loop_of(first).id, loop_of(second).id); }))
      improve(editor, {first, second}, {{fuse_passes}});
    if (nodes.size() == count) ++next;
  }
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
  const Stage arrange{[size](Editor& nest) { improve_locality(nest, size); }, true};
  if (size) {
    improve_each(editor, {arrange, {mark_loops}});
  } else {
    improve_each(editor, {{cut_at_pivots}, arrange});
    fuse_neighbours(editor);
    improve_each(editor, {{tile_for_registers}, {mark_loops}});
  }
  call.draft = std::move(editor.draft);
  return editor.script;
}

}  // namespace polyplay::transform::steps
