// `diamond`: tiles a time loop and a space loop so that a whole row of tiles can start at once (Bandishti,
// Pananilath and Bondhugula, "Tiling stencil computations to maximize parallelism", 2012).
//
// If one step of t carries values at most a cells down along i and b cells up, no dependence runs backward
// along a·t + i or along b·t − i. A tile is a cell of the grid that those two make:
//
//     (u, v) = (floor((a·t + i) / size), floor((b·t − i) / size))
//
// A dependence between two tiles raises u + v, so tiles with the same sum, a *row*, are independent. The i in
// the sum cancels, so a row lies along one moment of time. The new loops are over u + v and, inside it, u.
#include "support/extremes.h"
#include "support/numbers.h"
#include "transform/call.h"
#include "transform/names.h"
#include "transform/perfect.h"
#include "transform/permutable.h"
#include "transform/repair/strategies.h"
#include "transform/steps/loop_marks.h"
#include "transform/steps/strip_mining.h"
#include "transform/steps/table.h"
#include "transform/values.h"

namespace polyplay::transform::steps {
namespace {

constexpr long long kSteepestSide = 16;

struct Side {
  long long slope = 1;
  std::map<int, long long> offsets;  ///< By statement. They let a later sweep of one time step lag behind.
};

/// The least whole s >= 0 for which s·t + direction·i, with offsets, never falls along a dependence. Where
/// there is none up to kSteepestSide it gives 1, and leaves it to legality to show what breaks.
Side side_for(std::vector<BandDistances> dependences, long direction) {
  if (dependences.empty()) return {0};
  const int last = static_cast<int>(dependences[0].distances.tuple_dim()) - 1;
  for (BandDistances& along : dependences) {
    const isl::multi_aff same = along.distances.space().identity_multi_aff_on_domain();
    along.distances = along.distances.preimage(same.set_at(last, same.at(last).scale(direction)));
    along.against_text = false;  // The loops inside a tile keep their order.
  }
  for (std::vector<long long> factors(last); factors[0] <= kSteepestSide; ++factors[0]) {
    if (auto offsets = shifts_for(dependences, factors)) return {factors[0], std::move(*offsets)};
  }
  return {};
}

void apply_diamond(const Call& call) {
  need_threads(call);
  Draft& draft = call.draft;
  const std::vector<int> ids = call.nested(call.loops());
  const long long size = call.positive(call.required("size"), "A tile size");
  const std::vector<std::string> names = call.new_names(2);
  for (const Node* node : chain_between(draft.locate(ids[0]), draft.locate(ids[1])))
    call.need_affine(loop_of(*node).id);
  make_perfect(call, ids[0], ids[1]);

  const std::vector<BandDistances> dependences = distances_in_band(draft, ids[0], ids[1]);
  Side down = side_for(dependences, 1);
  Side up = side_for(dependences, -1);
  if (down.slope == 0 && up.slope == 0) down.slope = up.slope = 1;  // The two sides would be parallel.

  const Place top = draft.locate(ids[0]);
  const Loop& time = top.loop();
  const Loop& space = draft.locate(ids[1]).loop();
  const auto tile_index = [&](Side& side, long direction) {
    const isl::union_pw_aff value = value_from(leaves_under(*top.node), [&](const Leaf& leaf) {
      return formula_of(time, leaf)
          .scale(to_val(side.slope))
          .add(formula_of(space, leaf).scale(direction))
          .add_constant(to_val(side.offsets[leaf.statement]));
    });
    return floor_of(value, extent_of(space, size));
  };
  const isl::union_pw_aff u = tile_index(down, 1);
  LoopPath around = top.loops_above();
  const auto name = [&](size_t k, const Loop& point) {
    return names.empty() ? fresh_name(draft, "t" + point.name, around, *top.node) : names[k];
  };
  Loop row = draft.new_loop(name(0, time), u.add(tile_index(up, -1)), time.range);
  around.push_back(&row);
  Loop tile = draft.new_loop(name(1, space), u, space.range);
  tile.parallel = true;
  tile.marked_by = draft.steps_done;
  *top.node = node_of(std::move(row), {node_of(std::move(tile), {*top.node})});
}

/// The weaker form is an ordinary tiling of the skewed band, which a dependence within one time step allows.
void repair_diamond(Remedies& remedies) {
  Step tile = remedies.step;
  tile.verb = kTile.verb;
  remedies.add([tile, nest = remedies.nest](Editor& editor) {
    return make_permutable(editor, nest[0], {nest[1]}) && taking(tile)(editor);
  });
  take_on_distributed_pieces(remedies);
}

}  // namespace

const StepKind kDiamond{
    .verb = "diamond",
    .summary = "Tile time and space so that a row of tiles starts at once",
    .example = "diamond t i size=8",
    .finishes = true,
    .operands = {Argument::kLoop, 2, 2},
    .options = {{"size", Argument::kInteger, "the width of a tile along the inner loop", Option::kRequired},
                {"as", Argument::kNewName, "names for the loops over rows and over a row's tiles",
                 Option::kList}},
    .apply = apply_diamond,
    .repair = repair_diamond,
};

}  // namespace polyplay::transform::steps
