// `move`: reorders the outermost siblings that part two statements.
#include <algorithm>

#include "transform/call.h"
#include "transform/names.h"
#include "transform/steps/table.h"
#include "transform/words.h"

namespace polyplay::transform::steps {
namespace {

/// Returns whether it found siblings that part `moved` from `anchor`.
bool move_among(Node& node, const std::vector<const Leaf*>& moved, const std::vector<const Leaf*>& anchor,
                bool before) {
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

void apply_move(const Call& call) {
  const Step::Word* before = call.option("before");
  const Step::Word* after = call.option("after");
  if ((before == nullptr) == (after == nullptr)) {
    call.malformed("`move` needs either `before=` or `after=`.", call.step.range);
  }
  const Step::Word& moved = call.step.operands[0];
  const Step::Word& anchor = before != nullptr ? *before : *after;
  const std::vector<const Leaf*> moved_leaves = find_leaves(call.draft, moved);
  const std::vector<const Leaf*> anchor_leaves = find_leaves(call.draft, anchor);
  if (!move_among(call.draft.root(), moved_leaves, anchor_leaves, before != nullptr)) {
    call.fail("not-siblings", backticked(moved.text) + " cannot move past " + backticked(anchor.text) +
                                  ": one holds the other.");
  }
}

}  // namespace

const StepKind kMove{
    .verb = "move",
    .summary = "Reorder sibling statements or loops",
    .example = "move S1 before=S0",
    .operands = {Argument::kStatement, 1, 1},
    .options = {{"before", Argument::kStatement, "what it is to precede"},
                {"after", Argument::kStatement, "what it is to follow"}},
    .apply = apply_move,
};

}  // namespace polyplay::transform::steps
