#include "dependence/storage.h"

#include <algorithm>
#include <span>

#include "dependence/live_ranges.h"
#include "dependence/private_buffers.h"
#include "dependence/uses.h"
#include "model/buffers.h"

namespace polyplay {

Storage::Storage(const Scop& scop, const Dependences& dependences, const Schedule& schedule,
                 const Order& order)
    : scop_(scop), dependences_(dependences), schedule_(schedule), order_(order) {
  const auto place = [&](int array) {
    if (!accesses_.contains(array)) accesses_.emplace(array, place_accesses(scop, schedule, array));
  };
  for (const Buffer& buffer : schedule.buffers) place(buffer.array);
  for (const PrivateVariable& variable : dependences.privates) {
    place(variable.array);
    for (const PlacedAccess& access : accesses_.at(variable.array)) {
      if (private_in(variable.array, access.statement)) continue;
      const isl::union_map part = variable.to_iteration.intersect_domain(access.element.space().domain());
      if (!part.is_empty()) owners_.insert({{variable.array, access.statement}, {&variable, part.as_map()}});
    }
  }
  for (const Dependence& dependence : dependences.memory_based)
    remaining_.push_back(in_shared_places(dependence));
  for (const Dependence& dependence : dependences.to_leaving)
    to_leaving_.push_back(in_shared_places(dependence));
}

const Storage::Owner* Storage::private_in(int array, int statement) const {
  const auto found = owners_.find({array, statement});
  return found == owners_.end() ? nullptr : &found->second;
}

/// Whether both ends use one private variable.
bool Storage::stays_private(const Dependence& flow) const {
  const Owner* writer = private_in(flow.array, flow.source);
  const Owner* reader = private_in(flow.array, flow.sink);
  return writer && reader && writer->variable == reader->variable;
}

bool Storage::has_buffer(int array) const {
  return std::ranges::count(schedule_.buffers, array, &Buffer::array) > 0;
}

bool Storage::can_reassociate(int array) const {
  return scop_.arrays[array].is_scalar() || !has_buffer(array);
}

/// The accesses that may be the two ends of the dependence.
std::vector<Storage::AccessPair> Storage::ends_of(const Dependence& dependence) const {
  std::vector<AccessPair> ends;
  const std::vector<PlacedAccess>& accesses = accesses_.at(dependence.array);
  for (const PlacedAccess& source : accesses) {
    if (source.statement != dependence.source || source.writes != (dependence.kind != Dependence::kAnti))
      continue;
    for (const PlacedAccess& sink : accesses) {
      if (sink.statement == dependence.sink && sink.writes == (dependence.kind != Dependence::kFlow))
        ends.emplace_back(&source, &sink);
    }
  }
  return ends;
}

Dependence Storage::in_shared_places(Dependence dependence) const {
  if (!has_buffer(dependence.array)) return dependence;
  isl::map shared = isl::map::empty(dependence.relation.space());
  for (const bool in_array : {true, false}) {
    for (const auto& [source, sink] : ends_of(dependence)) {
      if ((source->buffer == nullptr) == in_array) shared = shared.unite(in_one_place(*source, *sink));
    }
    // Where all is copied, this spares the later tests the cells' divisions.
    if (in_array && dependence.relation.is_subset(shared)) return dependence;
  }
  dependence.relation = dependence.relation.intersect(shared);
  return dependence;
}

/// The pairs that run while one instance of the first's or of the second's buffer lasts.
isl::map Storage::in_one_lifetime(const PlacedAccess& first, const PlacedAccess& second) const {
  isl::map pairs = isl::map::empty(meeting(first.element, second.element).space());
  for (const Buffer* buffer : {first.buffer, second.buffer == first.buffer ? nullptr : second.buffer}) {
    if (!buffer) continue;
    pairs =
        pairs.unite(meeting(instance_to_iteration(scop_, schedule_.root, buffer->loop, first.statement),
                            instance_to_iteration(scop_, schedule_.root, buffer->loop, second.statement)));
  }
  return pairs;
}

/// The pairs of a flow whose value does not arrive, or of an output dependence whose writes a copy may swap.
isl::map Storage::misplaced(const Dependence& dependence) const {
  isl::map found = isl::map::empty(dependence.relation.space());
  for (const auto& [source, sink] : ends_of(dependence)) {
    if (source->is_copy || sink->is_copy || (!source->buffer && !sink->buffer)) continue;
    isl::map pairs = dependence.relation.intersect(meeting(source->element, sink->element));
    const isl::map through_array = meeting(source->reaches_array, sink->reaches_array);
    if (dependence.kind == Dependence::kFlow) {
      found = found.unite(pairs.subtract(through_array).subtract(in_one_place(*source, *sink)));
    }
    pairs = pairs.intersect(through_array);
    if (pairs.is_empty()) continue;
    found =
        found.unite(pairs.intersect(in_one_lifetime(*source, *sink)).subtract(in_one_place(*source, *sink)));
  }
  return found;
}

/// Reports the live-in reads, or the live-out writes, that do not reach the array.
void Storage::add_uncopied(int array, bool writes, std::vector<Violation>& violations) const {
  std::optional<isl::union_map> live;
  for (const PlacedAccess& access : accesses_.at(array)) {
    if (access.writes != writes || !access.buffer) continue;
    const isl::map uncopied = access.element.subtract(access.reaches_array);
    if (uncopied.is_empty()) continue;
    if (!live) live = (writes ? live_out_writes : live_in_reads)(scop_, dependences_, array);
    const isl::map lost = uncopied.intersect(live->extract_map(uncopied.space()));
    if (!order_.occurs(lost)) continue;
    violations.push_back({writes ? Violation::kOutputLost : Violation::kInputLost,
                          {writes ? Dependence::kOutput : Dependence::kFlow, array, access.statement,
                           access.statement, lost.domain().identity()}});
  }
}

const Storage::Strangers& Storage::strangers(int array, const PlacedAccess& first,
                                             const PlacedAccess& second) const {
  Strangers& known = strangers_[{&first, &second}];
  if (!known.ordered.is_null()) return known;
  const isl::map shared = in_one_place(first, second);
  const isl::map none = isl::map::empty(shared.space());
  const Owner* owner = private_in(array, first.statement);
  const Owner* other = private_in(array, second.statement);
  std::optional<isl::map> ordered;
  if (owner && other)
    ordered = owner->variable == other->variable ? meeting(owner->to_iteration, other->to_iteration) : none;
  if (first.buffer && !scop_.arrays[array].is_scalar()) {
    const isl::map one_element = meeting(first.element, second.element);
    ordered = ordered ? ordered->intersect(one_element) : one_element;
  }
  return known = ordered ? Strangers{shared, *ordered} : Strangers{none, none};
}

/// The live ranges of the flow in which a stranger would write their place.
isl::map Storage::interleaved(const Dependence& flow) const {
  isl::map lost = isl::map::empty(flow.relation.space());
  for (const auto& [write, read] : ends_of(flow)) {
    // Dependences protect a value in the array on its way into a loop, and out of one.
    if (write->buffer != read->buffer || (!write->buffer && !stays_private(flow))) continue;
    isl::map ranges = flow.relation;
    if (has_buffer(flow.array)) ranges = ranges.intersect(in_one_place(*write, *read));
    for (const PlacedAccess& intruder : accesses_.at(flow.array)) {
      if (!intruder.writes || intruder.buffer != write->buffer) continue;
      const auto& [candidates, ordered] = strangers(flow.array, *write, intruder);
      if (candidates.is_empty()) continue;
      for (const Order::Pairs& live : order_.split(flow.source, flow.sink, ranges)) {
        for (const int leaf : order_.leaves_of_statement(intruder.statement)) {
          const auto found = find_intrusions(scop_, order_, live, {live.first, leaf, candidates}, ordered);
          if (found) lost = lost.unite(found->ranges(live.relation));
        }
      }
    }
  }
  return lost;
}

std::vector<Violation> Storage::lost_values() const {
  std::vector<Violation> violations;
  const auto report = [&](Violation::Cause cause, const Dependence& dependence, const isl::map& pairs) {
    if (!order_.occurs(pairs)) return;
    violations.push_back({cause, dependence});
    violations.back().dependence.relation = pairs.coalesce();
  };
  std::vector<Dependence> followed;
  for (const auto& [array, accesses] : accesses_)
    std::ranges::move(dependences_.value_based.on(array), std::back_inserter(followed));
  sort_dependences(followed);
  for (const Dependence& dependence : followed) {
    if (dependence.kind == Dependence::kAnti) continue;
    if (has_buffer(dependence.array)) report(Violation::kMisplaced, dependence, misplaced(dependence));
    if (dependence.kind == Dependence::kFlow)
      report(Violation::kInterleaved, dependence, interleaved(dependence));
  }
  for (const auto& [array, accesses] : accesses_) {
    for (const bool writes : {false, true}) add_uncopied(array, writes, violations);
  }
  return violations;
}

bool Storage::under(int leaf, const Loop& loop, size_t depth) const {
  const std::vector<const Loop*>& loops = order_.leaf(leaf).loops;
  return depth < loops.size() && loops[depth] == &loop;
}

bool Storage::is_used_under(int statement, const Loop& loop, size_t depth) const {
  return std::ranges::any_of(order_.leaves_of_statement(statement),
                             [&](int leaf) { return under(leaf, loop, depth); });
}

/// The pairs under `loop` that it, or a loop coalesced with it, carries.
isl::map Storage::carried(Order::Pairs pairs, const Loop& loop, size_t depth) const {
  for (size_t outer = 0; outer < depth; ++outer) pairs = order_.tied(pairs, outer);
  isl::map found = isl::map::empty(pairs.relation.space());
  for (size_t k = depth; k <= depth + loop.coalesced && k < order_.shared_depth(pairs); ++k) {
    found = found.unite(order_.forward(pairs, k)).unite(order_.backward(pairs, k));
  }
  return found;
}

/// Whether each iteration of `loop` can work on a copy of the array: no value passes from one to another.
bool Storage::can_have_copies(int array, const Loop& loop, size_t depth) const {
  if (scop_.arrays[array].indirect_use) return false;  // A pointer could lead to another thread's copy.
  for (const PlacedAccess& access : accesses_.at(array)) {
    if (!is_used_under(access.statement, loop, depth)) continue;
    const Owner* owner = private_in(array, access.statement);
    if (!owner || access.is_copy) return false;
    if (!needs_private_buffer(scop_, *owner->variable)) continue;
    if (has_buffer(array) || !can_have_private_buffer(scop_, *owner->variable, access.statement))
      return false;
    for (const int leaf : order_.leaves_of_statement(access.statement)) {
      const std::vector<const Loop*>& loops = order_.leaf(leaf).loops;
      if (under(leaf, loop, depth) &&
          std::ranges::any_of(std::span(loops).first(depth + loop.coalesced + 1), &Loop::has_runtime_size))
        return false;
    }
  }
  for (const Dependence& flow : dependences_.value_based.on(array)) {
    if (flow.kind != Dependence::kFlow) continue;
    for (const Order::Pairs& live : order_.split(flow.source, flow.sink, flow.relation)) {
      const bool from_inside = under(live.first, loop, depth);
      const bool to_inside = under(live.second, loop, depth);
      // A value that enters or leaves a private variable's loop is copied, before or after the iteration.
      if (stays_private(flow) ? from_inside != to_inside : from_inside && to_inside) return false;
      if (!from_inside || !to_inside) continue;
      for (size_t k = 0; k <= depth + loop.coalesced && k < order_.shared_depth(live); ++k) {
        if (order_.occurs(live.relation.subtract(order_.equal(live, k)))) return false;
      }
    }
  }
  return true;
}

/// The strangers, one of them writing, that `loop` would run at once.
std::vector<Dependence> Storage::conflicts_carried(int array, const Loop& loop, size_t depth,
                                                   bool first_only) const {
  std::vector<const PlacedAccess*> inside;
  for (const PlacedAccess& access : accesses_.at(array)) {
    if (is_used_under(access.statement, loop, depth)) inside.push_back(&access);
  }
  std::vector<Dependence> conflicts;
  for (const PlacedAccess* writer : inside) {
    for (const PlacedAccess* other : inside) {
      if (!writer->writes || writer->buffer != other->buffer) continue;
      // The read of an update adds nothing to its write.
      if (!other->writes && std::ranges::any_of(inside, [&](const PlacedAccess* update) {
            return update->writes && update->buffer == other->buffer &&
                   isl_map_plain_is_equal(update->place.get(), other->place.get()) == isl_bool_true;
          }))
        continue;
      const auto& [shared, ordered] = strangers(array, *writer, *other);
      if (shared.is_empty()) continue;
      for (const Order::Pairs& pairs : order_.split(writer->statement, other->statement, shared)) {
        if (!under(pairs.first, loop, depth) || !under(pairs.second, loop, depth)) continue;
        const isl::map racing = carried(pairs, loop, depth).subtract(ordered);
        if (!order_.occurs(racing)) continue;
        const Dependence::Kind kind = other->writes ? Dependence::kOutput : Dependence::kFlow;
        conflicts.push_back({kind, array, writer->statement, other->statement, racing});
        if (first_only) return conflicts;
      }
    }
  }
  return conflicts;
}

Storage::Sharing Storage::sharing(const Loop& loop, size_t depth) const {
  Sharing sharing;
  for (const auto& [array, accesses] : accesses_) {
    if (conflicts_carried(array, loop, depth, true).empty()) continue;
    if (can_have_copies(array, loop, depth)) {
      sharing.privates.push_back(array);
    } else {
      sharing.has_race = true;
    }
  }
  return sharing;
}

std::vector<Dependence> Storage::races(const Loop& loop, size_t depth) const {
  std::vector<Dependence> all;
  for (const auto& [array, accesses] : accesses_) {
    if (!can_have_copies(array, loop, depth))
      std::ranges::move(conflicts_carried(array, loop, depth, false), std::back_inserter(all));
  }
  return all;
}

}  // namespace polyplay
