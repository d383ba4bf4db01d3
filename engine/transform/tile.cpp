// Strip-mining, and the steps made of it: `tile`, `unroll factor=` and `jam`.
//
// Strip-mining a loop with value v by an extent e puts a loop over floor(v / e) above it. That alone keeps
// the order. Tiling lifts such loops above a whole band, and jamming pushes the old loop to the bottom.
#include <algorithm>

#include "support/limits.h"
#include "support/numbers.h"
#include "transform/names.h"
#include "transform/steps.h"
#include "transform/values.h"
#include "transform/words.h"

namespace polyplay::transform::steps {
namespace {

long long extent_of(const Loop& loop, long long size) {
  return to_integer(to_val(loop.step).mul(to_val(size)));
}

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

/// Turns the loop into one over groups of `factor` iterations, and returns an unrolled loop over one group.
/// The groups keep the name, and the first value of each is theirs, so that they print as `i += 4`.
Loop group(const Call& call, const Place& place, long long factor,
           const std::optional<isl::union_set>& where) {
  Draft& draft = call.draft;
  Loop& loop = place.loop();
  if (factor > limits::kUnrolledCopies) {
    throw Error(Failure::kLimit, "too-many-copies",
                "A factor of " + std::to_string(factor) + " is past the limit of " +
                    std::to_string(limits::kUnrolledCopies) + " copies.",
                call.required("factor").range);
  }
  Loop copies = draft.new_loop(fresh_name(draft, "u" + loop.name, place.loops_above(), *place.node),
                               loop.value, loop.range);
  copies.descending = loop.descending;
  copies.step = loop.step;
  LoopNotes& notes = draft.notes.at(copies.id);
  notes.sign = draft.notes.at(loop.id).sign;
  notes.requests.push_back({LoopOption::kUnroll, where, call.step.range, true});
  notes.isolation = Isolation{draft.steps_done, true, where};

  const long long extent = extent_of(loop, factor);
  loop.value = scaled(floor_of(loop.value, extent), extent);
  loop.tile.reset();
  for (const std::string& name : call.new_names(1)) loop.name = name;
  return copies;
}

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
    if (!scop.arrays[variable.array].is_scalar()) continue;
    const isl::union_set users = variable.to_iteration.domain();
    const auto is_user = [&](int statement) { return !users.is_disjoint(scop.statements[statement].domain); };
    const auto has_user = [&](const std::set<int>& run) { return std::ranges::any_of(run, is_user); };
    if (std::ranges::count_if(runs, has_user) < 2 || !users.is_subset(slot.domain())) continue;
    if (!variable.to_iteration.reverse().apply_range(slot).is_single_valued()) continue;
    add_expansion(draft.schedule, {variable.array, slot.intersect_domain(users)});
  }
}

}  // namespace

void tile(const Call& call) {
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

void strip_and_unroll(const Call& call, int loop_id, long long factor,
                      const std::optional<isl::union_set>& where) {
  if (factor == 1) return;
  const Place place = call.draft.locate(loop_id);
  Node inner = node_of(group(call, place, factor, where), {});
  std::swap(inner.children, place.node->children);
  place.node->children.push_back(std::move(inner));
}

void jam(const Call& call) {
  const int id = call.loops()[0];
  call.need_affine(id);
  const long long factor = call.positive(call.required("factor"), "The factor");
  if (factor == 1) return;
  const Place place = call.draft.locate(id);
  const Loop copies = group(call, place, factor, std::nullopt);
  std::vector<std::set<int>> runs;
  push_down(call.draft, *place.node, copies, runs);
  expand_privates(call.draft, copies, factor, runs);
}

}  // namespace polyplay::transform::steps
