// `pack`: keeps the elements of an array that one iteration of a loop touches in a buffer of their own.
//
// An access stays in the array if its element is not known, or if it reads an element that the iteration need
// not touch, which may then not exist. So does any access that depends on such a one within the iteration.
#include <algorithm>

#include "dependence/uses.h"
#include "model/buffers.h"
#include "transform/names.h"
#include "transform/steps/storage/layout.h"
#include "transform/steps/storage/requests.h"
#include "transform/steps/table.h"
#include "transform/words.h"

namespace polyplay::transform::steps {
namespace {

/// An access under the loop.
struct PackedAccess {
  AccessId id;
  isl::map iteration;  ///< Instance -> iteration of the loop.
  isl::map slot;       ///< Instance -> that iteration, and then the element.
  bool writes = false;
  bool stays = false;
};

std::vector<PackedAccess> accesses_under(const Draft& draft, int array, int loop) {
  const Scop& scop = draft.scop();
  std::vector<PackedAccess> found;
  for (const AccessId id : accesses_to(scop, array)) {
    const isl::map iteration = instance_to_iteration(scop, draft.root(), loop, id.statement);
    const isl::map slot = side_by_side(iteration, elements_touched(scop, id));
    if (slot.is_empty()) continue;
    const bool has_buffer = std::ranges::any_of(draft.schedule.buffers, [&](const Buffer& other) {
      return other.cells.contains(id) && !other.cells.at(id).domain().is_disjoint(slot.domain());
    });
    found.push_back({id, iteration, slot, access_at(scop, id).kind != Access::kRead,
                     has_buffer || !can_use_buffer(scop, id)});
  }
  return found;
}

/// Leaves only the accesses that can use the buffer.
void drop_those_that_stay(const Scop& scop, std::vector<PackedAccess>& accesses) {
  isl::set certain = isl::set::empty(accesses[0].slot.space().range());
  for (const PackedAccess& access : accesses) {
    if (access_at(scop, access.id).exact) certain = certain.unite(access.slot.range());
  }
  std::vector<const PackedAccess*> staying;
  for (PackedAccess& access : accesses) {
    access.stays |=
        !access.writes && !access_at(scop, access.id).exact && !access.slot.range().is_subset(certain);
    if (access.stays) staying.push_back(&access);
  }
  for (size_t next = 0; next < staying.size(); ++next) {
    const PackedAccess& known = *staying[next];
    for (PackedAccess& access : accesses) {
      if (access.stays) continue;
      const bool depends = (access.writes || known.writes) && !meeting(access.slot, known.slot).is_empty();
      if (!depends && !have_one_text(scop, access.id, known.id)) continue;
      access.stays = true;
      staying.push_back(&access);
    }
  }
  std::erase_if(accesses, [](const PackedAccess& access) { return access.stays; });
}

/// Slot -> cell.
isl::multi_aff layout_of(const Node& node, const std::vector<PackedAccess>& accesses) {
  std::vector<SlotUse> uses;
  for (const PlacedLeaf& placed : leaves_of(node)) {
    const LoopPath inner = affine_part({placed.loops.begin() + (node.loop ? 1 : 0), placed.loops.end()});
    for (const PackedAccess& access : accesses) {
      if (access.id.statement == placed.leaf->statement)
        uses.push_back({placed.leaf, inner, access.slot.intersect_domain(placed.leaf->instances)});
    }
  }
  return lay_out_by_use(uses, accesses[0].iteration.range_tuple_dim());
}

/// Those that are not in the loop, and those that it moves, or its tiles or its copies do.
std::set<AccessId> accesses_not_shared(const Draft& draft, int array, int loop) {
  const std::vector<AccessId> all = accesses_to(draft.scop(), array);
  std::set<AccessId> left_out(all.begin(), all.end());
  for (const PlacedLeaf& placed : leaves_of(draft.root())) {
    LoopPath others = affine_part(placed.loops);
    const auto is_part = [&](const Loop* one) {
      return one->id == loop || draft.notes.at(one->id).groups_loop == loop;
    };
    if (std::erase_if(others, is_part) == 0) continue;
    std::erase_if(others, [](const Loop* one) { return one->tile.has_value(); });
    const isl::map instances =
        to_points(others, *placed.leaf).intersect_domain(placed.leaf->instances).reverse();
    for (const AccessId id : all) {
      if (id.statement == placed.leaf->statement &&
          instances.apply_range(elements_touched(draft.scop(), id)).is_single_valued())
        left_out.erase(id);
    }
  }
  return left_out;
}

void need_fixed_tiles(const Call& call, int array, int loop) {
  const Place place = call.draft.locate(loop);
  std::vector<const Loop*> loops = place.loops_above();
  loops.push_back(&place.loop());
  const auto tiles = std::ranges::find_if(loops, &Loop::has_runtime_size);
  if (tiles == loops.end()) return;
  call.fail("run-time-tile",
            backticked(call.draft.scop().arrays[array].name) + " cannot be packed at " + call.spell(loop) +
                ": the tiles of " + call.spell((*tiles)->id) +
                " have a size that is not known until run time.",
            {"Give those tiles a constant size."});
}

void need_whole_iterations(const Call& call, int array, int loop) {
  const Scop& scop = call.draft.scop();
  const auto may_stop = [&](int statement) { return scop.statements[statement].may_stop; };
  if (std::ranges::none_of(statements_under(call.draft.node_at(loop)), may_stop)) return;
  throw Error(
      Failure::kIllegal, "cannot-pack",
      "Packing " + backticked(scop.arrays[array].name) +
          " could change the result: the loops may end the program before they touch all that would be "
          "copied.",
      call.step.range);
}

void apply_pack(const Call& call) {
  Draft& draft = call.draft;
  const Step::Word* const at = call.option("at");
  const int loop = at ? last_of_group(draft, find_loops(draft, {*at})[0]) : -1;
  const std::string where = at ? " in " + backticked(at->text) : "";
  for (const int array : arrays_called(call)) {
    const std::string name = backticked(draft.scop().arrays[array].name);
    const auto refuse = [&](const std::string& why) {
      throw Error(Failure::kIllegal, "cannot-pack",
                  ("Packing " + name).append(" could change the result: ").append(why).append("."),
                  call.step.range);
    };
    if (at) need_fixed_tiles(call, array, loop);
    if (accesses_under(draft, array, loop).empty())
      call.fail(
          "nothing-to-pack",
          ("No statement" + where).append(" uses ").append(name).append(", so there is nothing to pack."));
    need_whole_iterations(call, array, loop);
    if (!can_copy_elements(draft.scop().arrays[array]))
      refuse("its elements have no address outside their statements");
    std::set<AccessId>& left_out = (at ? draft.notes.at(loop).packed : draft.packed)[array];
    if (const Step::Word* shared = call.option("shared"))
      left_out = accesses_not_shared(draft, array, find_loops(draft, {*shared})[0]);
    const bool has_buffer = std::ranges::count(draft.schedule.buffers, array, &Buffer::array) > 0;
    if (!has_buffer && !left_out.empty() && !packed_buffer(call, array, loop, left_out))
      call.fail("nothing-to-pack", "No access to " + name +
                                       " that can be packed is the same in all iterations of " +
                                       backticked(call.required("shared").text) + ".");
    if (!has_buffer && left_out.empty() && !packed_buffer(call, array, loop, left_out))
      refuse("which of its elements the statements" + where +
             " touch depends on data, or a macro or a call hides them");
  }
}

}  // namespace

std::optional<Buffer> packed_buffer(const Call& call, int array, int loop,
                                    const std::set<AccessId>& left_out) {
  if (loop >= 0) need_fixed_tiles(call, array, loop);
  need_whole_iterations(call, array, loop);
  std::vector<PackedAccess> accesses = accesses_under(call.draft, array, loop);
  for (PackedAccess& access : accesses) access.stays |= left_out.contains(access.id);
  if (!accesses.empty()) drop_those_that_stay(call.draft.scop(), accesses);
  if (accesses.empty()) return std::nullopt;
  const isl::map slot_to_cell = layout_of(call.draft.node_at(loop), accesses).as_map();
  Buffer buffer{Buffer::kPacked, array, loop};
  for (const PackedAccess& access : accesses) {
    const isl::map cell = access.slot.apply_range(slot_to_cell);
    buffer.cells.emplace(access.id, cell);
    add_copies(access.writes ? buffer.copy_out : buffer.copy_in, side_by_side(access.iteration, cell),
               elements_touched(call.draft.scop(), access.id));
  }
  return buffer;
}

const StepKind kPack{
    .verb = "pack",
    .summary = "Copy what an iteration uses of an array into a buffer",
    .example = "pack A at=tj",
    .other_names = {"stage_mem", "cache_read"},
    .operands = {Argument::kArray, 1, kWholeNest},
    .options = {{"at", Argument::kLoop, "the loop whose iterations each fill the buffer"},
                {"shared", Argument::kLoop, "only the accesses that this loop does not move"}},
    .apply = apply_pack,
};

}  // namespace polyplay::transform::steps
