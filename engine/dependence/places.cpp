#include "dependence/places.h"

#include <algorithm>

#include "dependence/uses.h"
#include "model/buffers.h"

namespace polyplay {
namespace {

bool is_plainly(const isl::map& a, const isl::map& b) {
  return isl_map_plain_is_equal(a.get(), b.get()) == isl_bool_true;
}

/// A statement has one entry for all its reads of the array itself, and one for its writes.
void add_in_array(std::vector<PlacedAccess>& all, int statement, bool writes, const isl::map& element,
                  bool is_copy) {
  const auto same = std::ranges::find_if(all, [&](const PlacedAccess& other) {
    return other.statement == statement && other.writes == writes && !other.buffer &&
           other.is_copy == is_copy;
  });
  if (same == all.end()) {
    all.push_back({statement, writes, nullptr, element, element, element, is_copy});
  } else if (!is_plainly(same->element, element)) {
    same->element = same->place = same->reaches_array = same->element.unite(element);
  }
}

void add_in_buffer(std::vector<PlacedAccess>& all, PlacedAccess access) {
  if (std::ranges::any_of(all, [&](const PlacedAccess& other) {
        return other.statement == access.statement && other.writes == access.writes &&
               other.buffer == access.buffer && is_plainly(other.element, access.element) &&
               is_plainly(other.place, access.place);
      }))
    return;
  const std::optional<isl::map>& copy = access.writes ? access.buffer->copy_out : access.buffer->copy_in;
  access.reaches_array = isl::map::empty(access.element.space());
  if (copy) {
    const isl::map copied = access.place.apply_range(*copy);
    access.reaches_array =
        access.element.is_subset(copied) ? access.element : access.element.intersect(copied);
    // The region's own copies run before and after all else, so no order concerns them.
    if (access.buffer->loop >= 0)
      add_in_array(all, access.statement, access.writes, access.reaches_array, true);
  }
  all.push_back(std::move(access));
}

}  // namespace

std::vector<PlacedAccess> place_accesses(const Scop& scop, const Schedule& schedule, int array) {
  std::vector<PlacedAccess> all;
  for (const AccessId id : accesses_to(scop, array)) {
    const bool writes = access_at(scop, id).kind != Access::kRead;
    isl::map left = elements_touched(scop, id);
    for (const Buffer& buffer : schedule.buffers) {
      const auto cell = buffer.cells.find(id);
      if (cell == buffer.cells.end()) continue;
      const isl::set instances = cell->second.domain();
      isl::map place = cell->second.intersect_domain(left.domain());
      if (buffer.loop >= 0)
        place = side_by_side(instance_to_iteration(scop, schedule.root, buffer.loop, id.statement), place);
      const bool takes_all = left.domain().is_subset(instances);
      add_in_buffer(all, {id.statement, writes, &buffer, takes_all ? left : left.intersect_domain(instances),
                          place, left});
      left = takes_all ? isl::map::empty(left.space())
                       : isl::manage(isl_map_subtract_domain(left.copy(), instances.copy()));
    }
    if (isl_map_plain_is_empty(left.get()) != isl_bool_true)
      add_in_array(all, id.statement, writes, left, false);
  }
  return all;
}

isl::map in_one_place(const PlacedAccess& first, const PlacedAccess& second) {
  if (first.buffer == second.buffer) return meeting(first.place, second.place);
  return isl::map::empty(meeting(first.element, second.element).space());
}

}  // namespace polyplay
