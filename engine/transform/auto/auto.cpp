// `auto`: chooses a script and takes it, so that the script which it reports is exactly what it did.
//
// It starts from the original order and treats each outermost nest alone. First isl's scheduler may give
// the nest deeper bands, and then come the stages of choices.h. A nest stays as it was if a stage fails, is
// illegal or spends its budget. Each rule leaves remarks on what it did (remarks.h).
#include <algorithm>

#include "dependence/author_threads.h"
#include "transform/auto/choices.h"
#include "transform/auto/contraction.h"
#include "transform/auto/explain.h"
#include "transform/auto/nest.h"
#include "transform/auto/scheduler.h"
#include "transform/call.h"
#include "transform/map_to_tree.h"
#include "transform/schedule_only.h"
#include "transform/words.h"

namespace polyplay::transform::steps {
namespace {

constexpr int kWholeRegion = -1;  ///< In place of a loop's id.

long long usual_size(const Draft& draft) { return Sizes(*draft.subject->target).side; }

constexpr const char* kBlockedByHand =
    "Its author has blocked the nest, by a size that is not known until run time.";

bool is_blocked_by_hand(const Draft& draft) {
  return std::ranges::any_of(statements_under(draft.root()), [&](int statement) {
    return !draft.scop().statements[statement].strides.empty();
  });
}

/// Such a call depends on all other statements, which leaves isl's scheduler much work and little freedom.
bool has_opaque_call(const Draft& draft) {
  const Scop& scop = draft.scop();
  const auto is_outside_state = [&](const Access& access) {
    return !access.exact && scop.arrays[access.array].variable == nullptr &&
           scop.arrays[access.array].is_scalar();
  };
  return !scop.given && std::ranges::any_of(statements_under(draft.root()), [&](int statement) {
    return std::ranges::any_of(scop.statements[statement].accesses, is_outside_state);
  });
}

/// Gives the draft, which holds one nest, the order of isl's scheduler, and returns the `expand` steps that
/// this needs. Absent, with `why_not` set, if the nest is better left as it is.
std::optional<Script> reschedule_if_useful(Draft& draft, TileSize size, std::string& why_not) {
  const auto decline = [&](const char* reason) {
    why_not = reason;
    return std::nullopt;
  };
  const FactsByLoop facts = facts_of(draft);
  if (facts.size() == 1) return decline("A single loop has no other order to find.");
  if (is_blocked_by_hand(draft)) return decline(kBlockedByHand);
  if (has_opaque_call(draft)) return decline("The nest calls a function that may touch any of its arrays.");
  const bool serial = std::ranges::none_of(facts, [](const auto& entry) { return entry.second.parallel; });
  if (!size && !serial && !has_reuse(draft))
    return decline("The nest has a parallel loop already, and reuses no data.");
  const int top = loop_of(draft.root().children.at(0)).id;
  if (Editor trial(draft); !size && facts.at(top).parallel &&
                           (!find_contractions(draft, top).empty() || reveal_contractions(trial, top)))
    return decline("The nest is a contraction, and has a rule of its own.");
  std::optional<Script> expansions =
      reschedule(draft, size ? std::vector<int>() : batch_loops(draft, top, facts));
  if (!expansions) return decline("isl's scheduler finds no legal order within its budget.");
  const auto is_band = [](const auto& entry) { return entry.second.permutable > 1; };
  if (!size && !(serial ? std::ranges::any_of(facts_of(draft), is_band) : has_band_worth_tiling(draft)))
    return decline("The order from isl's scheduler has no band that is worth tiling.");
  return expansions;
}

/// Whether the node holds a loop that its author made parallel, and that the model cannot show to be so. Any
/// step could cost the author's threads then.
bool has_unproven_threads(const Subject& subject, const Node& node) {
  return std::ranges::any_of(subject.scop.author_loops, [&](const AuthorLoop& author) {
    return author.pragma->has_threads() && statements_under(node).contains(*author.statements.begin()) &&
           !is_shown_parallel(subject.scop, subject.dependences, author);
  });
}

Reordering reorder(const Draft& original, const Node& node, TileSize size) {
  Reordering result{{node}, {}, Script()};
  if (!node.loop || has_unproven_threads(*original.subject, node)) return result;
  const int top = node.loop->id;
  const Nest nest(original, {.children = {node}});
  Draft unchanged = nest.editor().draft;
  Draft draft = unchanged;
  std::optional<Script> expansions;
  std::string why_not;
  if (rules::kReschedule.attempt(unchanged, top, [&] {
        expansions = reschedule_if_useful(draft, size, why_not);
        return expansions.has_value();
      })) {
    Editor editor = nest.editor();
    const bool named =
        rules::kNameSteps.attempt(unchanged, top, [&] { return explain(editor, draft.root()); });
    result = {draft.root().children, expansions.value_or(Script()),
              named ? std::optional(editor.script) : std::nullopt};
    if (named && editor.script.empty()) {
      rules::kReschedule.declined(unchanged, top, "isl's scheduler finds the order that the nest has.");
    } else {
      unchanged.unexplained = named ? editor.script : Script{make_step(kSchedule, {})};
      std::ranges::copy(result.expansions, std::back_inserter(unchanged.unexplained));
      rules::kReschedule.applied(
          unchanged, top, "Takes the order from isl's scheduler, for deeper bands of permutable loops.");
    }
    if (!named)
      rules::kNameSteps.declined(unchanged, top,
                                 "No named steps give that order, so it is written as `schedule`.");
  } else if (!why_not.empty()) {
    rules::kReschedule.declined(unchanged, top, why_not);
  }
  result.remarks = std::move(unchanged.remarks);
  return result;
}

/// The steps that take the editor's tree to the order that tiling starts from.
void reorder_all(Editor& editor, TileSize size, AutoMemory& memory) {
  const Draft original(*editor.draft.subject);
  auto& known = memory.reorderings;
  if (!known.contains(size.has_value())) {
    std::vector<Reordering> found;
    for (const Node& node : original.root().children) found.push_back(reorder(original, node, size));
    known.emplace(size.has_value(), std::move(found));
  }
  const std::vector<Reordering>& nests = known.at(size.has_value());

  std::set<std::string> expanded;
  for (const Reordering& nest : nests) {
    add_remarks(editor.draft, nest.remarks);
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
  editor.run(make_step(kSchedule, {times_as_text(original.scop(), root)}));
}

/// For each statement that its author runs on threads, the most serial loops that lie round those threads. A
/// statement that has lost them has more than any nest has loops.
std::map<int, size_t> depths_of_threads(const Draft& draft) {
  std::map<int, size_t> depths;
  if (draft.scop().author_loops.empty()) return depths;
  Schedule schedule = finish(draft);
  const std::vector<const AuthorLoop*> lost =
      carry_over_directives(draft.scop(), draft.subject->dependences, schedule);
  for (const PlacedLeaf& placed : leaves_of(schedule.root)) {
    const size_t serial = std::ranges::find_if(placed.loops, &Loop::parallel) - placed.loops.begin();
    for (const AuthorLoop& author : draft.scop().author_loops) {
      if (!author.pragma->has_threads() || !author.statements.contains(placed.leaf->statement)) continue;
      size_t& depth = depths[placed.leaf->statement];
      depth = std::max(depth, std::ranges::count(lost, &author) > 0 ? kWholeNest : serial);
    }
  }
  return depths;
}

/// Whether the author's threads start no more often after some steps than before them.
bool keeps_threads_outside(const Draft& before, const Draft& after) {
  return std::ranges::equal(depths_of_threads(after), depths_of_threads(before), std::less_equal());
}

struct Stage {
  const Rule& rule;  ///< Gets the remark if the stage fails, is illegal or spends its budget.
  std::function<void(Editor&)> take_steps;
  bool needs_judging = false;  ///< Other stages check each step that could be illegal.
};

/// Takes the steps of each stage that leaves these nests of the editor's tree legal.
void improve(Editor& whole, std::vector<Node> nodes, const std::vector<Stage>& stages) {
  for (const Node& node : nodes) {
    if (!has_unproven_threads(*whole.draft.subject, node)) continue;
    return rules::kParallel.declined(
        whole.draft, loop_of(node).id,
        "The model cannot show that the author's loop is parallel, so the nest stays as it is.");
  }
  const Nest nest(whole.draft, {.children = std::move(nodes)});
  Editor best = nest.editor();
  for (const Stage& stage : stages) {
    Editor editor = best;
    const int top = loop_of(best.draft.root().children.at(0)).id;
    if (&stage.rule != &rules::kParallel && is_blocked_by_hand(best.draft)) {
      stage.rule.declined(best.draft, top, kBlockedByHand);
      continue;
    }
    bool legal = true;
    bool keeps_threads = true;
    const bool ended = stage.rule.attempt(best.draft, top, [&] {
      stage.take_steps(editor);
      legal = !stage.needs_judging || editor.script.size() == best.script.size() || editor.is_legal();
      keeps_threads = !legal || editor.script.size() == best.script.size() ||
                      keeps_threads_outside(best.draft, editor.draft);
      return true;
    });
    if (!legal)
      stage.rule.declined(best.draft, top,
                          "The tiles and the order that suit the cache would break a dependence.");
    if (!keeps_threads)
      stage.rule.declined(
          best.draft, top,
          "Its steps would cost the author's loop its threads, or move them inside a serial loop.");
    if (ended && legal && keeps_threads) best = std::move(editor);
  }
  add_remarks(whole.draft, best.draft.remarks);
  for (const Step& step : best.script) whole.run(step);
}

void improve_each(Editor& editor, const std::vector<Stage>& stages) {
  for (const int loop : loops_among(editor.draft.root().children))
    improve(editor, {*editor.draft.locate(loop).node}, stages);
}

/// Takes the steps of a rule that looks at all nests together, unless it fails or spends its budget.
void take_whole(Editor& editor, const Rule& rule, const std::function<void(Editor&)>& take_steps) {
  Editor trial = editor;
  const auto work = [&] {
    take_steps(trial);
    return true;
  };
  if (rule.attempt(editor.draft, kWholeRegion, work)) editor = std::move(trial);
}

void fuse_neighbours(Editor& editor) {
  for (size_t next = 1; next < editor.draft.root().children.size();) {
    const std::vector<Node>& nodes = editor.draft.root().children;
    const size_t count = nodes.size();
    const Node& first = nodes[next - 1];
    const Node& second = nodes[next];
    const auto is_wanted = [&] {
      const std::optional<std::string> reason =
          reason_not_to_fuse(editor.draft, loop_of(first).id, loop_of(second).id);
      if (reason) rules::kFuse.declined(editor.draft, loop_of(second).id, *reason);
      return !reason;
    };
    if (first.loop && second.loop && rules::kFuse.attempt(editor.draft, second.loop->id, is_wanted))
      improve(editor, {first, second}, {{rules::kFuse, fuse_passes}});
    if (nodes.size() == count) ++next;
  }
}

Stage arranging(TileSize size) {
  return {rules::kTile, [size](Editor& nest) { improve_locality(nest, size); }, true};
}

/// Whether the loops that are longer than one tile are the same at this size as at the target's usual size.
bool tiles_as_usual(Draft& draft, long long size) {
  bool alike = true;
  for_each_loop(draft.root(), [&](const Loop& loop) {
    const std::optional<long long> most = most_iterations(draft, loop.id);
    alike = alike && (!most || (*most > size) == (*most > usual_size(draft)));
  });
  return alike;
}

/// Takes the steps that suit the usual size, with this size in them, so that a new size needs no new choices.
/// False, with no step taken, if that is illegal.
bool tile_as_usual(Editor& editor, long long size, AutoMemory& memory) {
  if (!memory.tiling) {
    Editor usual(editor.draft);
    usual.draft.remarks.clear();
    improve_each(usual, {arranging(usual_size(editor.draft)), {rules::kParallel, mark_loops}});
    memory.tiling_remarks = usual.draft.remarks;
    memory.tiling = usual.script;
  }
  Editor sized = editor;
  const bool legal = rules::kTile.attempt(editor.draft, kWholeRegion, [&] {
    for (Step step : *memory.tiling) {
      const std::vector<std::string> sizes(step.operands.size(), std::to_string(size));
      if (&kind_of(step) == &kTile) step.options = {{"size", {joined(sizes, ",")}}};
      sized.run(step);
    }
    return size == usual_size(editor.draft) || sized.is_legal();
  });
  if (!legal) return false;
  editor = std::move(sized);
  add_remarks(editor.draft, memory.tiling_remarks);
  return true;
}

bool loses_threads(const Draft& draft) {
  if (draft.scop().author_loops.empty()) return false;
  return std::ranges::any_of(lost_directives(draft.scop(), draft.subject->dependences, finish(draft)),
                             [](const AuthorLoop* author) { return author->pragma->has_threads(); });
}

Script choose_steps(const Call& call) {
  TileSize size;
  if (const Step::Word* word = call.option("tile")) {
    size = call.integer(*word, "The tile size");
    if (*size < 0) call.malformed("The tile size must be at least 1, or 0 for no tiles.", word->range);
  }
  // The rules that a size turns off need steps that a schedule cannot express.
  if (!size && takes_only_schedules(*call.draft.subject)) size = usual_size(call.draft);
  Editor editor(call.draft);
  editor.draft.remarks.clear();
  // An earlier step may have expanded a scalar, which changes what is legal.
  AutoMemory own;
  AutoMemory* const kept = call.draft.subject->memory;
  AutoMemory& memory = kept != nullptr && call.draft.steps_done == 0 ? *kept : own;
  const bool is_small = !size && is_always_small(editor.draft);
  if (!is_small) reorder_all(editor, size, memory);
  if (is_small) {
    rules::kTile.declined(editor.draft, kWholeRegion,
                          "The region has too little work for tiles, copies or buffers to pay.");
    improve_each(editor, {arranging(0), {rules::kParallel, mark_loops}});
  } else if (!size) {
    improve_each(editor, {{rules::kCutAtPivot, cut_at_pivots}, arranging(size)});
    std::set<int> temporaries;
    take_whole(editor, rules::kPipeline, [&](Editor& all) { temporaries = fuse_pipelines(all); });
    fuse_neighbours(editor);
    improve_each(editor, {{rules::kJam, tile_for_registers}, {rules::kParallel, mark_loops}});
    take_whole(editor, rules::kPipeline, [&](Editor& all) { contract_temporaries(all, temporaries); });
    take_whole(editor, rules::kBypass, bypass_small_inputs);
  } else if (*size == 0 ||
             !rules::kTile.attempt(editor.draft, kWholeRegion,
                                   [&] { return tiles_as_usual(editor.draft, *size); }) ||
             !tile_as_usual(editor, *size, memory)) {
    improve_each(editor, {arranging(size), {rules::kParallel, mark_loops}});
  }
  if (loses_threads(editor.draft)) {
    rules::kParallel.declined(call.draft, kWholeRegion,
                              "The best order found would cost the author's loop its threads.");
    return {};
  }
  call.draft = std::move(editor.draft);
  return editor.script;
}

}  // namespace

const StepKind kAuto{
    .verb = "auto",
    .summary = "Let the engine choose order and tiles",
    .example = "auto tile=32",
    .other_names = {"pluto"},
    .options = {{"tile", Argument::kInteger, "one size for all tiles, or 0 for none"}},
    .choose = choose_steps,
};

}  // namespace polyplay::transform::steps
