// `distribute`: gives the children of a loop copies of it, one after another.
#include <algorithm>

#include "transform/call.h"
#include "transform/names.h"
#include "transform/offers.h"
#include "transform/repair/strategies.h"
#include "transform/steps/table.h"
#include "transform/words.h"

namespace polyplay::transform::steps {
namespace {

/// One copy of the loop for each run of its leaves. `ends` holds the last leaf of each run. Inner loops
/// are copied too where a run ends inside them.
std::vector<Node> runs_of(Draft& draft, const Node& node, const std::vector<const Leaf*>& ends) {
  const std::vector<const Leaf*> leaves = leaves_under(node);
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

void apply_distribute(const Call& call) {
  Draft& draft = call.draft;
  const int id = call.loops()[0];
  const Place place = draft.locate(id);
  const std::vector<const Leaf*> leaves = leaves_under(*place.node);
  std::vector<const Leaf*> ends;
  if (const Step::Word* after = call.option("after")) {
    const std::vector<const Leaf*> named = find_leaves(draft, *after);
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

void repair_distribute(Remedies& remedies) {
  remedies.add([loop = remedies.nest[0]](Editor& editor) {
    const std::vector<Statements> groups = components_of(editor.draft, loop);
    if (groups.size() > 1) editor.distribute(loop, groups);
    return groups.size() > 1;
  });
  let_another_loop_carry(remedies);
  mend_afterwards(remedies);
  try_other_loops(remedies, [](const Node& other) { return leaves_under(other).size() > 1; });
}

void offer_distribute(OfferSite& site) {
  if (leaves_under(*site.place.node).size() > 1) site.offer({site.self});
}

}  // namespace

const StepKind kDistribute{
    .verb = "distribute",
    .summary = "Split a loop's body into separate loops",
    .example = "distribute i after=S0",
    .other_names = {"fission"},
    .operands = {Argument::kLoop, 1, 1},
    .options = {{"after", Argument::kStatement, "the one place to split at"},
                {"as", Argument::kNewName, "names for the loops", Option::kList}},
    .apply = apply_distribute,
    .repair = repair_distribute,
    .offer = offer_distribute,
};

}  // namespace polyplay::transform::steps
