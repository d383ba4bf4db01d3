#include "transform/perfect.h"

#include "support/numbers.h"
#include "transform/values.h"

namespace polyplay::transform {
namespace {

std::vector<Node> take_children(Node& node, size_t first, size_t last) {
  const auto begin = std::make_move_iterator(node.children.begin());
  return {begin + static_cast<std::ptrdiff_t>(first), begin + static_cast<std::ptrdiff_t>(last)};
}

/// Gives the siblings of `loop_id` copies of their parent, before and after it.
void distribute_around(Draft& draft, int loop_id) {
  const Place place = draft.locate(loop_id);
  Node& parent = place.parent();
  const size_t position = place.position();
  std::vector<Node> pieces;
  const auto set_aside = [&](size_t first, size_t last) {
    if (first == last) return;
    const Loop copy = draft.copy_of(loop_of(parent));
    draft.notes.at(copy.id).aside = true;
    pieces.push_back(node_of(copy, take_children(parent, first, last)));
  };
  set_aside(0, position);
  pieces.push_back(node_of(loop_of(parent), take_children(parent, position, position + 1)));
  set_aside(position + 1, parent.children.size());
  const Place outer = draft.locate(loop_of(parent).id);
  replace_child(outer.parent(), outer.position(), std::move(pieces));
}

/// Moves the siblings of `loop_id` into its first and its last iteration.
void sink_into(const Call& call, int loop_id) {
  const Place place = call.draft.locate(loop_id);
  Node& parent = place.parent();
  if (parent.children.size() == 1) return;
  call.need_affine(loop_id);
  Loop loop = place.loop();
  const LoopPath around = affine_part(place.loops_above());
  const std::vector<const Leaf*> inside = leaves_under(*place.node);
  const std::optional<Span> span = span_of(around, loop, inside);
  if (!span)
    call.fail("unbounded-loop", "Statements cannot sink into " + call.spell(loop_id) + ", which has no end.");

  // Where the loop is empty any value keeps the order, so long as both sides take the same one.
  const isl::set runs = points_of(around, inside);
  isl::pw_aff spare;
  span->first.foreach_piece(
      [&](const isl::set&, const isl::multi_aff& piece) { spare = piece.at(0).floor(); });
  const auto completed = [&](const isl::pw_aff& bound) {
    return bound.intersect_domain(runs).union_add(spare.subtract_domain(runs));
  };
  const isl::pw_aff first = completed(span->first);
  const isl::pw_aff last = completed(span->last);

  const size_t position = place.position();
  isl::union_pw_aff value = value_from(leaves_under(parent), [&](const Leaf& leaf) {
    size_t child = 0;
    while (std::ranges::count(leaves_under(parent.children[child]), &leaf) == 0) ++child;
    if (child == position) return formula_of(loop, leaf);
    return on_instances(child < position ? first : last, around, leaf);
  });
  loop.value = value;
  replace_child(parent, position, std::move(place.node->children));
  Node sunk = node_of(std::move(loop), std::move(parent.children));
  parent.children.clear();
  parent.children.push_back(std::move(sunk));
}

}  // namespace

void make_perfect(const Call& call, int outer, int inner) {
  Draft& draft = call.draft;
  std::vector<int> chain;
  bool perfect = true;
  for (const Node* node : chain_between(draft.locate(outer), draft.locate(inner))) {
    chain.push_back(loop_of(*node).id);
    perfect = perfect && (chain.back() == inner || node->children.size() == 1);
  }
  if (perfect) return;

  Draft distributed = draft;
  for (size_t k = chain.size() - 1; k > 0; --k) distribute_around(distributed, chain[k]);
  if (is_legal(draft.scop(), draft.subject->dependences, distributed.schedule)) {
    draft = std::move(distributed);
    return;
  }
  for (size_t k = 1; k < chain.size(); ++k) sink_into(call, chain[k]);
}

}  // namespace polyplay::transform
