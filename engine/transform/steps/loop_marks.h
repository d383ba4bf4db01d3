// For the steps that keep the order and say how a loop is to run or to print.
#pragma once

#include "transform/call.h"
#include "transform/steps/step.h"

namespace polyplay::transform::steps {

inline constexpr Option kReduceOption{"reduce", Argument::kReduction,
                                      "the reductions that may be reassociated", Option::kList};
inline constexpr Option kWhereOption{"where", Argument::kCondition, "the iterations to treat so, if not all"};

/// Fails if no loop of the region may run on threads.
void need_threads(const Call& call);
/// Sets `flag` on each loop that the step names, and allows the reductions of `reduce=` there.
void mark_loops_as(const Call& call, bool Loop::* flag);
/// Adds what `parallel` and `vectorize` said of `other` to a loop that takes over its iterations.
void add_marks(Loop& loop, const Loop& other);
/// The remedies for a mark on a loop that carries a dependence.
void repair_mark(Remedies& remedies);

/// The instances under the loop that meet `where=`, which may use that loop and those around it.
std::optional<isl::union_set> chosen_instances(const Call& call, int id);
/// Asks for one of isl's AST options on each loop that the step names.
void request_option(const Call& call, LoopOption::Kind kind);

}  // namespace polyplay::transform::steps
