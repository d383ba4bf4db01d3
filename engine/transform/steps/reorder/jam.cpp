// `jam`: unroll-and-jam. Strip-mines a loop, and moves the unrolled loop over one strip below all inner
// loops.
#include <algorithm>

#include "support/numbers.h"
#include "transform/call.h"
#include "transform/offers.h"
#include "transform/repair/strategies.h"
#include "transform/steps/storage/expand.h"
#include "transform/steps/strip_mining.h"
#include "transform/steps/table.h"
#include "transform/values.h"

namespace polyplay::transform::steps {
namespace {

/// Wraps each run of statements at or below `node` in a loop like `copies`. Loops that are unrolled
/// already count as statements, so that a second `jam` repeats the first one's copies as a block.
void push_down(Draft& draft, Node& node, const Loop& copies, std::vector<std::set<int>>& runs) {
  const auto is_straight = [&](const Node& child) {
    if (!child.loop) return true;
    return draft.notes.at(child.loop->id).isolation && is_unrolled(draft, child.loop->id) &&
           std::ranges::all_of(leaves_of(child), [&](const PlacedLeaf& placed) {
             return std::ranges::all_of(placed.loops, [&](const Loop* loop) {
               return draft.notes.at(loop->id).isolation.has_value();
             });
           });
  };
  std::vector<Node> children;
  bool in_run = false;
  for (Node& child : node.children) {
    if (!is_straight(child)) {
      push_down(draft, child, copies, runs);
      children.push_back(std::move(child));
      in_run = false;
      continue;
    }
    if (!in_run) {
      children.push_back(node_of(draft.copy_of(copies), {}));
      runs.emplace_back();
    }
    in_run = true;
    for_each_loop(child, [&](const Loop& loop) {
      std::optional<Isolation>& isolation = draft.notes.at(loop.id).isolation;
      if (isolation) isolation->step = draft.steps_done;  // A block is full when all its groups are.
    });
    runs.back().merge(statements_under(child));
    children.back().children.push_back(std::move(child));
  }
  node.children = std::move(children);
}

/// Jammed iterations are alive together, so a private scalar that passes from one run of statements to
/// another needs a cell for each.
void expand_privates(Draft& draft, const Loop& copies, long long factor,
                     const std::vector<std::set<int>>& runs) {
  const Scop& scop = draft.scop();
  const isl::union_pw_aff iteration = floor_of(copies.value, copies.step);
  const isl::union_map slot = isl::manage(
      isl_union_map_from_union_pw_aff(isl_union_pw_aff_mod_val(iteration.copy(), to_val(factor).release())));
  for (const PrivateVariable& variable : draft.subject->dependences.privates) {
    if (!scop.arrays[variable.array].can_expand()) continue;
    const isl::union_set users = variable.to_iteration.domain();
    const auto is_user = [&](int statement) { return !users.is_disjoint(scop.statements[statement].domain); };
    const auto has_user = [&](const std::set<int>& run) { return std::ranges::any_of(run, is_user); };
    if (std::ranges::count_if(runs, has_user) < 2 || !users.is_subset(slot.domain())) continue;
    if (!variable.to_iteration.reverse().apply_range(slot).is_single_valued()) continue;
    add_expansion(draft, variable.array, slot.intersect_domain(users));
  }
}

/// Says so if the copies share no inner loop, which leaves a plain unrolling.
void warn_if_nothing_to_jam(const Call& call, int id) {
  if (!is_innermost(call.draft, id)) return;
  std::vector<std::string> notes{"The step does what `unroll` does."};
  for (const int index : statements_under(*call.draft.locate(id).node)) {
    const Statement& statement = call.draft.scop().statements[index];
    if (statement.boxed)
      notes.push_back(statement.name + " is one statement, so no loop in it is a loop of the model.");
  }
  call.warn("nothing-jammed", "`jam` jams nothing, since " + call.spell(id) + " holds no loop.", notes);
}

void apply_jam(const Call& call) {
  const int id = call.loops()[0];
  call.need_affine(id);
  const long long factor = call.positive(call.required("factor"), "The factor");
  if (factor == 1) return call.warn("nothing-jammed", "`jam` jams nothing with a factor of 1.");
  warn_if_nothing_to_jam(call, id);
  const Place place = call.draft.locate(id);
  const Loop copies = strip_mine_unrolled(call, place, factor, std::nullopt);
  std::vector<std::set<int>> runs;
  push_down(call.draft, *place.node, copies, runs);
  expand_privates(call.draft, copies, factor, runs);
}

void repair_jam(Remedies& remedies) {
  prepare_whole_nest(remedies);
  const long long factor = std::stoll(option_of(remedies.step, "factor"));
  for (long long smaller = factor - 1; smaller > 1; smaller = smaller > 8 ? smaller / 2 : smaller - 1)
    remedies.add(taking(with_option(remedies.step, "factor", std::to_string(smaller))));
  take_on_distributed_pieces(remedies);
  mend_afterwards(remedies);
  Step unroll = remedies.step;
  unroll.verb = kUnroll.verb;
  remedies.add_weaker(unroll);
}

void offer_jam(OfferSite& site) {
  if (site.inner) site.offer({site.self}, {{"factor", "2"}});
}

}  // namespace

const StepKind kJam{
    .verb = "jam",
    .summary = "Unroll an outer loop into the inner one",
    .example = "jam i factor=4",
    .finishes = true,
    .operands = {Argument::kLoop, 1, 1},
    .options = {{"factor", Argument::kInteger, "the iterations in a group", Option::kRequired},
                {"as", Argument::kNewName, "a name for the loop over groups"}},
    .apply = apply_jam,
    .repair = repair_jam,
    .offer = offer_jam,
};

}  // namespace polyplay::transform::steps
