// `tile`: strip-mines each loop of a band, and lifts the loops over the strips above the whole band.
#include <algorithm>

#include "transform/call.h"
#include "transform/names.h"
#include "transform/offers.h"
#include "transform/perfect.h"
#include "transform/repair/strategies.h"
#include "transform/steps/strip_mining.h"
#include "transform/steps/table.h"
#include "transform/values.h"
#include "transform/words.h"

namespace polyplay::transform::steps {
namespace {

constexpr size_t kMostOfferedLoops = 4;

void check_size_name(const Call& call, const Step::Word& size) {
  const Scop& scop = call.draft.scop();
  if (std::ranges::count(scop.parameters, size.text, &Parameter::name) > 0) return;
  std::string is;
  for (const Statement& statement : scop.statements) {
    if (std::ranges::count(statement.iterators, size.text, &Iterator::name) > 0) is = "a loop's iterator";
    for (const Access& access : statement.accesses) {
      const Array& array = scop.arrays[access.array];
      if (array.name != size.text) continue;
      if (access.kind != Access::kRead) is = "changed by these loops";
      if (!array.is_scalar() || (array.element && !array.element->is_integer())) is = "not an integer";
    }
  }
  if (is_keyword(size.text)) is = "a keyword of C";
  if (is.empty()) return;
  throw Error(Failure::kUsage, "bad-tile-size",
              backticked(size.text) + " cannot be a tile size: it is " + is + ".", size.range);
}

/// The loop's value less its first, which must be the same all through the band that starts at `top`.
isl::union_pw_aff counted_from_start(const Call& call, const Place& top, const Place& place) {
  const Loop& loop = place.loop();
  const std::vector<const Leaf*> leaves = leaves_under(*top.node);
  call.need_affine_bounds(loop.id);
  const LoopPath outside = affine_part(top.loops_above());
  const LoopPath around = affine_part(place.loops_above());
  const std::optional<Span> overall = span_of(outside, loop, leaves);
  const std::optional<Span> each = span_of(around, loop, leaves);
  if (!overall || !each)
    call.fail("unbounded-loop", call.spell(loop.id) + " has no first or no last iteration.");
  return value_from(leaves, [&](const Leaf& leaf) {
    const isl::pw_aff start = on_instances(overall->first, outside, leaf);
    if (!start.ne_set(on_instances(each->first, around, leaf)).is_disjoint(leaf.instances)) {
      call.fail("not-rectangular",
                "`origin=start` needs a rectangular nest, but where " + call.spell(loop.id) +
                    " starts depends on a loop around it.",
                {"Without `origin=start`, tiles work on any shape."});
    }
    return formula_of(loop, leaf).sub(start);
  });
}

bool wants_start(const Call& call) {
  const Step::Word* origin = call.option("origin");
  const std::string text = origin != nullptr ? lower_case(origin->text) : "zero";
  if (text != "start" && text != "zero" && text != "0") {
    call.malformed("`origin=` is `start` or `zero`, not " + backticked(origin->text) + ".", origin->range);
  }
  return text == "start";
}

void apply_tile(const Call& call) {
  Draft& draft = call.draft;
  const std::vector<int> listed_ids = call.loops();
  const std::vector<int> ids = call.nested(listed_ids);
  const std::vector<std::string> names = call.new_names(ids.size());
  const bool from_start = wants_start(call);
  const SourceRange sizes_range = call.required("size").range;
  std::vector<Step::Word> sizes = call.list("size");
  if (sizes.size() == 1) sizes.resize(ids.size(), Step::Word(sizes[0]));
  if (sizes.size() != ids.size()) {
    call.malformed("`tile` names " + std::to_string(ids.size()) + (ids.size() == 1 ? " loop" : " loops") +
                       " but has " + std::to_string(sizes.size()) + " sizes.",
                   sizes_range);
  }
  for (const int id : ids) call.need_affine(id);
  make_perfect(call, ids.front(), ids.back());

  const Place top = draft.locate(ids.front());
  std::vector<Loop> tiles;
  tiles.reserve(ids.size());
  LoopPath around = top.loops_above();
  for (const int id : ids) {
    const size_t k = std::ranges::find(listed_ids, id) - listed_ids.begin();
    const Place place = draft.locate(id);
    const Loop& point = place.loop();
    const std::string name =
        names.empty() ? fresh_name(draft, "t" + point.name, around, *top.node) : names[k];
    Loop made =
        draft.new_loop(name, from_start ? counted_from_start(call, top, place) : point.value, point.range);
    if (is_identifier(sizes[k].text)) {
      check_size_name(call, sizes[k]);
      made.tile = Loop::Tile{point.step, id, sizes[k].text};
    } else {
      const long long extent = extent_of(point, call.positive(sizes[k], "A tile size"));
      made.tile = Loop::Tile{extent, id, ""};
      made.value = floor_of(made.value, extent);
    }
    tiles.push_back(std::move(made));
    around.push_back(&tiles.back());
  }
  for (; !tiles.empty(); tiles.pop_back()) {
    Node outer = node_of(std::move(tiles.back()), {});
    outer.children.push_back(std::move(*top.node));
    *top.node = std::move(outer);
  }
}

/// Tiles only a run of the loops: the longest runs first, and of those the innermost.
void tile_fewer_loops(Remedies& remedies) {
  const Step& step = remedies.step;
  const std::vector<int>& operands = remedies.operands;
  const size_t count = operands.size();
  const auto part = [&](const std::string& key, const std::vector<size_t>& kept) {
    const std::vector<std::string> items = split_at(option_of(step, key), ',');
    std::vector<std::string> chosen;
    chosen.reserve(kept.size());
    for (const size_t k : kept) chosen.push_back(items[items.size() == count ? k : 0]);
    return chosen[0].empty() ? "" : joined(chosen, ",");
  };
  for (size_t length = count - 1; length > 0; --length) {
    for (size_t first = count - length + 1; first-- > 0;) {
      std::vector<size_t> kept;
      for (size_t k = first; k < first + length; ++k)
        kept.push_back(std::ranges::find(operands, remedies.nest[k]) - operands.begin());
      Step fewer = with_option(with_option(step, "size", part("size", kept)), "as", part("as", kept));
      fewer.operands.clear();
      for (const size_t k : kept) fewer.operands.push_back(step.operands[k]);
      remedies.add_weaker(fewer);
    }
  }
}

void repair_tile(Remedies& remedies) {
  prepare_band(remedies);
  take_on_distributed_pieces(remedies);
  tile_fewer_loops(remedies);
  mend_afterwards(remedies);
}

void offer_tile(OfferSite& site) {
  std::vector<std::string> band;
  for (const int loop : perfect_chain(*site.place.node)) {
    if (band.size() == kMostOfferedLoops) return;
    band.push_back(site.word(loop));
    site.offer(band, {{"size", joined(std::vector<std::string>(band.size(), "4"), ",")}});
  }
}

}  // namespace

const StepKind kTile{
    .verb = "tile",
    .summary = "Run the iterations block by block",
    .example = "tile i j size=4,8",
    .finishes = true,
    .other_names = {"block", "stripmine"},
    .operands = {Argument::kLoop, 1, kWholeNest},
    .options = {{"size", Argument::kSize, "one size for all loops, or one for each",
                 Option::kRequired | Option::kList},
                {"origin", Argument::kChoice, "where the first tile begins", 0, {"start", "zero"}},
                {"as", Argument::kNewName, "names for the tile loops", Option::kList}},
    .apply = apply_tile,
    .repair = repair_tile,
    .offer = offer_tile,
};

}  // namespace polyplay::transform::steps
