// Two nests that each stream through the same array read it from memory twice. With their outermost loops
// fused, the second finds each row in the cache. Inner loops stay apart, so each can still run on vectors.
#include <algorithm>

#include "transform/auto/choices.h"

namespace polyplay::transform {
namespace {

/// Past this, the streams of one loop are too many for the prefetcher and for the registers.
constexpr size_t kMostFusedStatements = 8;

/// The arrays that the loop makes one pass over, and how deep it is nested to do so.
std::set<std::pair<int, size_t>> passes_of(Draft& draft, int loop) {
  std::set<std::pair<int, size_t>> passes;
  for (const AccessStrides& strides : heavy_statements(draft, loop)) {
    if (reuses_data(strides, loop)) return {};
    for (const int array : strides.walked_by_rows(loop)) passes.emplace(array, strides.depth());
  }
  return passes;
}

std::set<int> arrays_under(const Draft& draft, const Node& node) {
  std::set<int> arrays;
  for (const int statement : statements_under(node)) {
    for (const Access& access : draft.scop().statements[statement].accesses) arrays.insert(access.array);
  }
  return arrays;
}

template <class Set>
bool have_one_in_common(const Set& a, const Set& b) {
  return std::ranges::any_of(a, [&](const auto& member) { return b.contains(member); });
}

}  // namespace

std::optional<std::string> reason_not_to_fuse(Draft& draft, int first, int second) {
  const Node& a = *draft.locate(first).node;
  const Node& b = *draft.locate(second).node;
  if (loop_of(a).tile || loop_of(b).tile) return "This nest or the one before it is tiled.";
  if (loop_of(a).descending != loop_of(b).descending)
    return "This nest and the one before it run in opposite directions.";
  if (leaves_under(a).size() + leaves_under(b).size() > kMostFusedStatements)
    return "With the nest before it, one loop would have too many statements.";
  if (!have_one_in_common(arrays_under(draft, a), arrays_under(draft, b)) ||
      !have_one_in_common(passes_of(draft, first), passes_of(draft, second)))
    return "There is no array over which this nest and the one before it each make one pass.";
  return std::nullopt;
}

void fuse_passes(Editor& editor) {
  const std::vector<int> loops = loops_among(editor.draft.root().children);
  const FactsByLoop apart = facts_of(editor.draft);
  const auto is_parallel = [&](int loop) { return apart.at(loop).parallel; };
  const bool is_flat = std::ranges::any_of(loops, [&](int loop) { return is_innermost(editor.draft, loop); });
  const bool must_be_parallel =
      is_flat ? std::ranges::any_of(loops, is_parallel) : std::ranges::all_of(loops, is_parallel);
  Editor attempt = editor;
  attempt.run(steps::kFuse, loops);
  if (!attempt.is_legal())
    return rules::kFuse.declined(editor.draft, loops[1],
                                 "Fusion with the nest before it would break a dependence.");
  if (must_be_parallel && !facts_of(attempt.draft).at(loops[0]).parallel)
    return rules::kFuse.declined(editor.draft, loops[1],
                                 "Fusion with the nest before it would cost a parallel loop.");
  editor = std::move(attempt);
  rules::kFuse.applied(editor.draft, loops[0],
                       "Fuses this nest with the next, which then finds their shared rows in the cache.");
}

}  // namespace polyplay::transform
