// The steps that change which statements share a loop, and the order of siblings.
#include <algorithm>
#include <numeric>

#include "support/sorting.h"
#include "transform/names.h"
#include "transform/steps.h"
#include "transform/values.h"
#include "transform/words.h"

namespace polyplay::transform::steps {
namespace {

using Leaves = std::vector<const Leaf*>;

bool holds_any(const Node& node, const Leaves& leaves) {
  const Leaves own = leaves_under(node);
  return std::ranges::find_first_of(own, leaves) != own.end();
}

std::string first_statement(const Draft& draft, const Node& node) {
  return draft.scop().statements[leaves_under(node).at(0)->statement].name;
}

void check_adjacent(const Call& call, const Place& first, const Place& second) {
  const std::string both = call.spell(first.loop().id) + " and " + call.spell(second.loop().id);
  if (first.is_inside(second) || second.is_inside(first)) {
    call.fail("not-siblings", "`fuse` needs loops side by side, but " + both + " are nested.",
              {"`coalesce` makes one loop of nested ones."});
  }
  if (&first.parent() != &second.parent()) {
    call.fail("not-siblings", "`fuse` needs loops side by side, but " + both + " are inside different loops.",
              {"Fuse the loops around them first."});
  }
  if (first.position() + 1 != second.position()) {
    const std::string between = first_statement(call.draft, first.parent().children[first.position() + 1]);
    call.fail("not-adjacent",
              "`fuse` needs adjacent loops, but " + backticked(between) + " lies between " + both + ".",
              {"Try `move " + first_statement(call.draft, *second.node) + " before=" + between + "` first."});
  }
}

void absorb(Draft& draft, const Place& first, const Place& second) {
  Loop& loop = first.loop();
  const Loop& other = second.loop();
  LoopNotes& notes = draft.notes.at(loop.id);
  const LoopNotes& other_notes = draft.notes.at(other.id);

  const Leaves joining = leaves_under(*second.node);
  Leaves all = leaves_under(*first.node);
  all.insert(all.end(), joining.begin(), joining.end());
  loop.value = value_from(all, [&](const Leaf& leaf) {
    if (std::ranges::count(joining, &leaf) == 0) return formula_of(loop, leaf);
    return formula_of(other, leaf).scale(static_cast<long>(notes.sign) * other_notes.sign);
  });
  loop.step = std::gcd(loop.step, other.step);
  if (!other.tile || !loop.tile || other.tile->extent != loop.tile->extent) loop.tile.reset();
  loop.parallel = loop.parallel || other.parallel;
  loop.vectorize = loop.vectorize || other.vectorize;
  loop.promote = loop.promote || other.promote;
  loop.marked_by = std::max(loop.marked_by, other.marked_by);
  for (const Reduction& reduction : other.reductions) {
    if (std::ranges::count(loop.reductions, reduction.array, &Reduction::array) == 0)
      loop.reductions.push_back(reduction);
  }
  notes.aside = notes.aside && other_notes.aside;
  notes.aliases.push_back(other.name);
  notes.aliases.insert(notes.aliases.end(), other_notes.aliases.begin(), other_notes.aliases.end());
  notes.requests.insert(notes.requests.end(), other_notes.requests.begin(), other_notes.requests.end());

  std::ranges::move(second.node->children, std::back_inserter(first.node->children));
  replace_child(second.parent(), second.position(), {});
}

/// One copy of the loop for each run of its leaves. `ends` holds the last leaf of each run. Inner loops
/// are copied too where a run ends inside them.
std::vector<Node> runs_of(Draft& draft, const Node& node, const Leaves& ends) {
  const Leaves leaves = leaves_under(node);
  std::vector<Node> pieces;
  std::set<int> used_ids;
  auto begin = leaves.begin();
  for (const Leaf* last : ends) {
    const auto end = std::find(begin, leaves.end(), last) + 1;
    std::optional<Node> piece = restricted(node, [&](const Leaf& leaf) {
      return std::find(begin, end, &leaf) != end ? leaf.instances : isl::set::empty(leaf.instances.space());
    });
    begin = end;
    if (!piece) continue;
    for_each_loop(*piece, [&](Loop& loop) {
      if (!used_ids.insert(loop.id).second) loop = draft.copy_of(loop);
    });
    pieces.push_back(std::move(*piece));
  }
  return pieces;
}

/// Returns whether it found siblings that part `moved` from `anchor`.
bool move_among(Node& node, const Leaves& moved, const Leaves& anchor, bool before) {
  enum Role { kOther, kMoved, kAnchor };
  std::vector<Role> roles;
  bool found = false;
  for (Node& child : node.children) {
    const bool anchored = holds_any(child, anchor);
    const bool moves = holds_any(child, moved);
    if (anchored && moves) found = move_among(child, moved, anchor, before) || found;
    roles.push_back(anchored ? kAnchor : moves ? kMoved : kOther);
  }
  if (std::ranges::count(roles, kMoved) == 0 || std::ranges::count(roles, kAnchor) == 0) return found;
  const size_t gap = before ? std::ranges::find(roles, kAnchor) - roles.begin()
                            : roles.rend() - std::find(roles.rbegin(), roles.rend(), kAnchor);
  std::vector<Node> children;
  const auto take = [&](size_t first, size_t last, bool moving) {
    for (size_t k = first; k < last; ++k) {
      if ((roles[k] == kMoved) == moving) children.push_back(std::move(node.children[k]));
    }
  };
  take(0, gap, false);
  take(0, roles.size(), true);
  take(gap, roles.size(), false);
  node.children = std::move(children);
  return true;
}

}  // namespace

void fuse(const Call& call) {
  Draft& draft = call.draft;
  std::vector<int> ids = call.loops();
  const std::vector<std::string> names = call.new_names(1);
  for (const int id : ids) call.need_affine(id);
  sort_by(ids, [&](int id) { return draft.locate(id).position(); });
  for (size_t k = 1; k < ids.size(); ++k)
    check_adjacent(call, draft.locate(ids[k - 1]), draft.locate(ids[k]));
  for (size_t k = 1; k < ids.size(); ++k) absorb(draft, draft.locate(ids[0]), draft.locate(ids[k]));
  if (names.empty()) return;
  Loop& loop = draft.locate(ids[0]).loop();
  draft.notes.at(loop.id).aliases.push_back(loop.name);
  loop.name = names[0];
}

void distribute(const Call& call) {
  Draft& draft = call.draft;
  const int id = call.loops()[0];
  const Place place = draft.locate(id);
  const Leaves leaves = leaves_under(*place.node);
  Leaves ends;
  if (const Step::Word* after = call.option("after")) {
    const Leaves named = find_leaves(draft, *after);
    const auto last = std::find_first_of(leaves.rbegin(), leaves.rend(), named.begin(), named.end());
    if (last == leaves.rend())
      call.fail("not-inside", backticked(after->text) + " is not inside " + call.spell(id) + ".");
    if (last == leaves.rbegin()) {
      call.fail("nothing-after",
                "Nothing follows " + backticked(after->text) + " inside " + call.spell(id) + ".");
    }
    // The cut falls after the child that holds the statement, or within it if that child is the last.
    const Node* parent = place.node;
    while (holds_any(parent->children.back(), {*last})) parent = &parent->children.back();
    const auto child =
        std::ranges::find_if(parent->children, [&](const Node& c) { return holds_any(c, {*last}); });
    ends = {leaves_under(*child).back(), leaves.back()};
  } else {
    const Node* parent = place.node;
    while (parent->children.size() == 1 && parent->children[0].loop) parent = &parent->children[0];
    for (const Node& child : parent->children) ends.push_back(leaves_under(child).back());
  }
  const std::vector<std::string> names = call.new_names(ends.size());
  std::vector<Node> pieces = runs_of(draft, *place.node, ends);
  for (size_t k = 0; k < names.size() && k < pieces.size(); ++k) rename(pieces[k], names[k]);
  if (!pieces.empty()) replace_child(place.parent(), place.position(), std::move(pieces));
}

void move(const Call& call) {
  const Step::Word* before = call.option("before");
  const Step::Word* after = call.option("after");
  if ((before == nullptr) == (after == nullptr)) {
    call.malformed("`move` needs either `before=` or `after=`.", call.step.range);
  }
  const Step::Word& moved = call.step.operands[0];
  const Step::Word& anchor = before != nullptr ? *before : *after;
  const Leaves moved_leaves = find_leaves(call.draft, moved);
  const Leaves anchor_leaves = find_leaves(call.draft, anchor);
  if (!move_among(call.draft.root(), moved_leaves, anchor_leaves, before != nullptr)) {
    call.fail("not-siblings", backticked(moved.text) + " cannot move past " + backticked(anchor.text) +
                                  ": one holds the other.");
  }
}

}  // namespace polyplay::transform::steps
