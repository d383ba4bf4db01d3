#include "transform/auto/choices.h"

namespace polyplay::transform {
namespace {

void mark_under(Editor& editor, int loop, const FactsByLoop& facts, bool in_parallel) {
  Draft& draft = editor.draft;
  if (is_unrolled(draft, loop)) return;
  const Place place = draft.locate(loop);
  LoopPath path = place.loops_above();
  path.push_back(&place.loop());
  const bool innermost = is_innermost(draft, loop);
  const bool useful = facts.at(loop).parallel && (innermost || !in_parallel) &&
                      !last_by_others(points_of(path, leaves_under(*place.node))).is_single_valued();
  const std::string name = loop_names(draft, {loop});
  const std::string why_not =
      name + (!facts.at(loop).parallel ? " carries a dependence." : " has too few iterations.");
  if (useful && !in_parallel) {
    if (!place.loop().parallel) editor.run(steps::kParallel, {loop});
    rules::kParallel.applied(draft, loop, name + " is the outermost loop that carries no dependence.");
  } else if (!in_parallel) {
    rules::kParallel.declined(draft, loop, why_not);
  }
  if (useful && innermost && !is_short(draft, loop)) {
    editor.run(steps::kVectorize, {loop});
    rules::kVectorize.applied(draft, loop, name + " is innermost, and carries no dependence.");
  } else if (innermost) {
    rules::kVectorize.declined(draft, loop, why_not);
  }
  for (const int id : inner_loops(draft, loop)) mark_under(editor, id, facts, in_parallel || useful);
}

}  // namespace

std::string why_no_threads(const Scop& scop) {
  if (!scop.thread_local_use.empty())
    return "Each thread would have its own `" + scop.thread_local_use + "`.";
  return scop.enclosing.inside != Pragma::kAnything
             ? "The nest lies inside an OpenMP construct of the author's."
             : "";
}

void mark_loops(Editor& editor) {
  const FactsByLoop facts = facts_of(editor.draft);
  const std::string no_threads = why_no_threads(editor.draft.scop());
  for (const int loop : loops_among(editor.draft.root().children)) {
    if (!no_threads.empty()) rules::kParallel.declined(editor.draft, loop, no_threads);
    mark_under(editor, loop, facts, !no_threads.empty());
  }
}

}  // namespace polyplay::transform
