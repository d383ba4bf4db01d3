// Nests whose outermost loop picks a *pivot*, a row or a column that all the others read: eliminations,
// triangular solves, shortest paths. Away from the pivot, their inner loops are parallel.
#include <algorithm>

#include "transform/auto/choices.h"
#include "transform/words.h"

namespace polyplay::transform {
namespace {

bool counts_up_by_one(Draft& draft, int loop) {
  const Loop& own = draft.locate(loop).loop();
  return draft.notes.at(loop).sign > 0 && own.step == 1 && !own.tile && !own.descending;
}

/// Cuts the loop before and after the iteration that equals an outer loop's variable, if that makes both
/// sides parallel. Returns those two loops, or else none.
std::vector<int> cut_around_pivot(Editor& editor, int loop) {
  if (!counts_up_by_one(editor.draft, loop)) return {};
  for (const Loop* outer : editor.draft.locate(loop).loops_above()) {
    Editor attempt = editor;
    const std::optional<Editor::Halves> around = attempt.cut(loop, outer->name + "+1");
    if (!around || !facts_of(attempt.draft).at(around->later).parallel) continue;
    const std::optional<Editor::Halves> before = attempt.cut(around->earlier, outer->name);
    if (!before || !facts_of(attempt.draft).at(before->earlier).parallel) continue;
    const std::string pivot = backticked(outer->name);
    editor = std::move(attempt);
    rules::kCutAtPivot.applied(editor.draft, before->earlier,
                               "Cuts " + loop_names(editor.draft, {before->earlier}) + " where it meets " +
                                   pivot + ", so that the parts on both sides are parallel.");
    return {before->earlier, around->later};
  }
  return {};
}

/// Whether the loop's value is never less than the other's, for any of the instances in it.
bool never_behind(Draft& draft, int loop, int other) {
  const Place place = draft.locate(loop);
  return std::ranges::all_of(leaves_under(*place.node), [&](const Leaf* leaf) {
    return formula_of(place.loop(), *leaf)
        .lt_set(formula_of(draft.locate(other).loop(), *leaf))
        .is_disjoint(leaf->instances);
  });
}

/// The loop of this family among those perfectly nested from `top`.
int relative_under(Draft& draft, int top, int family) {
  const std::vector<int> chain = perfect_chain(*draft.locate(top).node);
  return *std::ranges::find(chain, family, [&](int loop) { return draft.notes.at(loop).family; });
}

}  // namespace

void cut_at_pivots(Editor& editor) {
  Draft& draft = editor.draft;
  const Node& nest = draft.root().children.at(0);
  const std::vector<int> chain = perfect_chain(nest);
  const auto decline = [&](const char* reason) { rules::kCutAtPivot.declined(draft, chain[0], reason); };
  if (chain.size() < 2 || !inner_loops(draft, chain.back()).empty())
    return decline("It takes only a perfect nest of two or more loops.");
  if (facts_of(draft).at(chain.back()).parallel) return decline("The innermost loop is parallel already.");
  if (std::ranges::any_of(heavy_statements(draft, chain[0]),
                          [&](const AccessStrides& strides) { return strides.recurs_along(chain.back()); }))
    return decline("The innermost loop has a recurrence, which no cut removes.");
  const size_t steps_before = editor.script.size();
  // Rows are for threads, and the innermost loop is for vectors.
  std::vector<int> rows;
  if (chain.size() > 2) rows = cut_around_pivot(editor, chain[1]);
  if (rows.empty()) rows = {chain[0]};
  for (const int row : rows) cut_around_pivot(editor, perfect_chain(*draft.locate(row).node).back());
  if (editor.script.size() == steps_before)
    decline("No cut at an outer loop's variable makes a loop parallel.");
}

std::optional<Blocks> block_triangle(Editor& editor, const std::vector<int>& band) {
  const std::string names = loop_names(editor.draft, band);
  const auto decline = [&](const char* reason) {
    rules::kBlockTriangle.declined(editor.draft, band[0], names + reason);
    return std::nullopt;
  };
  Editor attempt = editor;
  Draft& draft = attempt.draft;
  const std::vector<AccessStrides> heavy = heavy_statements(draft, band[0]);
  const bool is_triangle = std::ranges::all_of(band, [&](int loop) {
    return counts_up_by_one(draft, loop) && !is_short(draft, loop) && never_behind(draft, loop, band[0]);
  });
  if (!is_triangle || heavy[0].depth() != band.size() + draft.locate(band[0]).loops_above().size() ||
      heavy.size() == leaves_under(*draft.locate(band[0]).node).size())
    return decline(" are not a triangle with a pivot.");

  // The usual blocking is right-looking: each block of pivots updates all that lies past it. A single pass
  // whose rows run along the pivots' loop is left-looking instead, which keeps those rows whole: each block
  // of rows applies all the pivots before it.
  const bool looks_back =
      band.size() == 2 && !reuses_data(heavy[0], band[0]) && best_innermost(heavy, band, true) == band[0];
  const int blocked = band[looks_back ? 1 : 0];
  std::vector<int> families;
  for (const int loop : band) {
    if (loop != blocked) families.insert(families.begin(), draft.notes.at(loop).family);
  }
  const std::string size = std::to_string(Sizes(*draft.subject->target).side);
  if (looks_back) attempt.run(steps::kInterchange, {band[0], blocked});
  attempt.run(steps::kTile, {blocked}, {{"size", size}});
  const std::string at =
      size + "*" + loop_of(draft.locate(blocked).parent()).name + (looks_back ? "" : "+" + size);

  Blocks blocks{blocked};
  for (const int family : families) {
    const int loop = relative_under(draft, blocks.interior, family);
    attempt.run(steps::kInterchange, {blocks.interior, loop});
    blocks.interior = loop;
    const std::optional<Editor::Halves> halves = attempt.cut(loop, at);
    if (!halves) continue;
    blocks.interior = looks_back ? halves->earlier : halves->later;
    blocks.edges.push_back(looks_back ? halves->later : halves->earlier);
  }
  const FactsByLoop facts = facts_of(draft);
  const std::vector<int> chain = perfect_chain(*draft.locate(blocks.interior).node);
  if (blocks.edges.empty() ||
      std::ranges::none_of(chain, [&](int loop) { return facts.at(loop).parallel; }) ||
      (!draft.subject->dependences.privates.empty() && !attempt.is_legal()))
    return decline(" are a triangle, but blocks of pivots leave no legal parallel part.");
  editor = std::move(attempt);
  rules::kBlockTriangle.applied(
      editor.draft, blocks.interior,
      names + " are a triangle: takes its pivots in blocks, and cuts off the part away from them.");
  return blocks;
}

}  // namespace polyplay::transform
