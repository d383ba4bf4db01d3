// `coalesce`: one loop over the product of the trip counts of a perfect rectangular nest.
//
// With loops k that start at L_k, step by s_k and run N_k times, the new loop's value is
//     sum over k of (v_k - L_k) / s_k · (the product of N_j for j > k).
// That is affine when the inner counts are constants, and the result is then an ordinary loop. Otherwise
// the loops stay in the tree, marked for the code generator to print as one.
#include "transform/steps/regroup/coalesce.h"

#include <algorithm>

#include "support/extremes.h"
#include "support/numbers.h"
#include "transform/call.h"
#include "transform/names.h"
#include "transform/offers.h"
#include "transform/steps/loop_marks.h"
#include "transform/steps/table.h"
#include "transform/values.h"
#include "transform/words.h"

namespace polyplay::transform::steps {
namespace {

LoopPath members_of(const Node& head, SourceRange range) {
  LoopPath members{&loop_of(head)};
  for (const Node* node = &head; members.size() <= static_cast<size_t>(members[0]->coalesced);) {
    if (node->children.size() != 1 || !node->children[0].loop) {
      throw Error(Failure::kUsage, "not-perfect",
                  "A later step parts the loops that are coalesced into " +
                      backticked(members[0]->coalesced_name) + ".",
                  range, {"Move `coalesce` after that step."});
    }
    node = &node->children[0];
    members.push_back(&loop_of(*node));
  }
  return members;
}

/// Whether `points` fills `box` but for what a guard such as `i != j` or `(i + j) % 2` leaves out: parts
/// that are surrounded, or that lie on a line or a lattice.
bool has_only_holes(const isl::set& box, const isl::set& points) {
  bool thin = true;
  box.subtract(points).foreach_basic_set(
      [&](const isl::basic_set& missing) { thin = thin && !box.is_subset(missing.affine_hull()); });
  return thin || box.is_subset(points.polyhedral_hull());
}

/// The value of the coalesced loop, if it is affine.
std::optional<isl::union_pw_aff> flat_value(const LoopPath& around, const LoopPath& members,
                                            const std::vector<const Leaf*>& leaves) {
  if (affine_part(around).size() != around.size()) return std::nullopt;
  const isl::set outer = points_of(around, leaves);
  std::vector<Span> spans;
  std::vector<isl::val> counts;
  for (const Loop* member : members) {
    const std::optional<Span> span = span_of(around, *member, leaves);
    if (!span) return std::nullopt;
    const isl::pw_aff length = span->last.sub(span->first).intersect_domain(outer);
    const isl::val longest = greatest_of(length);
    if (!spans.empty() && (!longest.is_int() || !longest.eq(least_of(length)))) return std::nullopt;
    counts.push_back(spans.empty() ? to_val(1) : longest.div(to_val(span->stride)).add(1));
    spans.push_back(*span);
  }
  return value_from(leaves, [&](const Leaf& leaf) {
    isl::pw_aff flat = constant_on(leaf.instances.space(), 0);
    for (size_t k = 0; k < members.size(); ++k) {
      const isl::pw_aff offset =
          formula_of(*members[k], leaf).sub(on_instances(spans[k].first, around, leaf));
      flat = flat.scale(counts[k]).add(offset.scale_down(to_val(spans[k].stride)).floor());
    }
    return flat;
  });
}

/// Moves the marks of the loops to the first. A mark says that its own loop carries no dependence, so the
/// whole keeps one only if each loop has some mark.
void merge_marks(const Call& call, const std::vector<int>& ids, const std::string& name) {
  Draft& draft = call.draft;
  const bool is_independent = std::ranges::all_of(ids, [&](int id) {
    const Loop& loop = draft.locate(id).loop();
    return loop.parallel || loop.vectorize;
  });
  Loop merged;
  for (const int id : ids) {
    Loop& loop = draft.locate(id).loop();
    if (is_independent) {
      add_marks(merged, loop);
    } else if (loop.parallel || loop.vectorize) {
      const std::string verb = (loop.parallel ? kParallel : kVectorize).verb;
      call.warn(
          "mark-dropped",
          "`coalesce` drops the mark " + backticked(verb) + " of " + call.spell(id) +
              ", since not all of its loops have a mark.",
          {"To mark the one loop, add " + backticked(std::string(verb).append(" ").append(name)) + "."});
    }
    loop.coalesced = 0;
    loop.parallel = loop.vectorize = false;
    loop.reductions.clear();
  }
  if (is_independent) merged.marked_by = draft.steps_done;
  add_marks(draft.locate(ids.front()).loop(), merged);
}

void apply_coalesce(const Call& call) {
  Draft& draft = call.draft;
  const std::vector<int> ids = call.nested(call.loops());
  const std::vector<std::string> names = call.new_names(1);
  const Place top = draft.locate(ids.front());
  std::vector<Node*> chain = chain_between(top, draft.locate(ids.back()));
  for (int left = loop_of(*chain.back()).coalesced; left > 0; --left)
    chain.push_back(&chain.back()->children.at(0));

  std::string wish;
  int hidden = 0;  // Loops that are left of a group coalesced earlier.
  for (Node* node : chain) {
    const Loop& loop = loop_of(*node);
    if (loop.has_runtime_size()) call.need_affine(loop.id);
    if (hidden == 0 && std::ranges::count(ids, loop.id) == 0) {
      call.fail("not-adjacent",
                "`coalesce` needs adjacent loops, but " + call.spell(loop.id) + " lies between them.",
                {"Name it too, or `interchange` it out of the way."});
    }
    if (node != chain.back() && node->children.size() != 1) {
      call.fail("not-perfect",
                "`coalesce` needs a perfect nest, but " + call.spell(loop.id) +
                    " holds more than one loop or statement.",
                {"Try `distribute " + reference_to(draft, loop.id) + "` first."});
    }
    hidden = hidden > 0 ? hidden - 1 : loop.coalesced;
    wish += loop.name;
  }
  const LoopPath around = top.loops_above();
  if (is_keyword(wish)) wish += "_";
  const std::string name = names.empty() ? fresh_name(draft, wish, around, *top.node) : names[0];
  merge_marks(call, ids, name);
  Loop& head = top.loop();
  head.coalesced = static_cast<int>(chain.size()) - 1;
  head.coalesced_name = name;
  draft.notes.at(head.id).coalesced_by = call.step.range;
  check_coalesced(around, *top.node, call.step.range);

  if (const auto value = flat_value(around, members_of(*top.node, {}), leaves_under(*top.node))) {
    Loop flat = draft.new_loop(name, *value, head.range);
    for (const int id : ids) {
      const LoopNotes& notes = draft.notes.at(id);
      if (notes.requests.empty() && !notes.isolation) continue;
      call.warn("mark-dropped",
                "`coalesce` drops the unrolling or the splitting that an earlier step asked of " +
                    call.spell(id) + ".",
                {"Take that step on " + backticked(name) + ", after `coalesce`."});
    }
    add_marks(flat, head);
    flat.promote = std::ranges::any_of(chain, [](const Node* node) { return loop_of(*node).promote; });
    *top.node = node_of(std::move(flat), std::move(chain.back()->children));
  }
}

void offer_coalesce(OfferSite& site) {
  if (site.inner) site.offer({site.self, *site.inner});
}

}  // namespace

void check_coalesced(const std::vector<const Loop*>& around, const Node& head, SourceRange range) {
  const LoopPath members = members_of(head, range);
  const std::vector<const Leaf*> leaves = leaves_under(head);
  LoopPath path = around;
  for (const Loop* member : members) {
    path.push_back(member);
    if (member == members[0]) continue;
    // The box of the earlier members' points and this one's values.
    LoopPath alone = around;
    alone.push_back(member);
    const isl::set points = points_of(path, leaves);
    const isl::set values = isl::manage(isl_set_insert_dims(points_of(alone, leaves).release(), isl_dim_set,
                                                            around.size(), path.size() - alone.size()));
    const isl::set box = padded(first_coordinates(points, path.size() - 1), path.size()).intersect(values);
    if (has_only_holes(box, points)) continue;
    throw Error(Failure::kUsage, "not-rectangular",
                "`coalesce` needs a rectangular nest, but the bounds of " + backticked(member->name) +
                    " depend on a loop that it is coalesced with.",
                range);
  }
}

const StepKind kCoalesce{
    .verb = "coalesce",
    .summary = "Flatten a nest into one loop",
    .example = "coalesce i j",
    .other_names = {"collapse"},
    .operands = {Argument::kLoop, 2, kWholeNest},
    .options = {{"as", Argument::kNewName, "a name for the one loop"}},
    .apply = apply_coalesce,
    .offer = offer_coalesce,
    .merges_nest = true,
};

}  // namespace polyplay::transform::steps
