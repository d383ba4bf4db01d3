#include "transform/steps/strip_mining.h"

#include "support/limits.h"
#include "support/numbers.h"
#include "transform/call.h"
#include "transform/names.h"
#include "transform/values.h"

namespace polyplay::transform::steps {

long long extent_of(const Loop& loop, long long size) {
  return to_integer(to_val(loop.step).mul(to_val(size)));
}

Loop strip_mine_unrolled(const Call& call, const Place& place, long long factor,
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
  notes.groups_loop = loop.id;
  notes.isolation = Isolation{draft.steps_done, true, where};

  const long long extent = extent_of(loop, factor);
  loop.value = scaled(floor_of(loop.value, extent), extent);
  loop.tile.reset();
  for (const std::string& name : call.new_names(1)) loop.name = name;
  return copies;
}

}  // namespace polyplay::transform::steps
