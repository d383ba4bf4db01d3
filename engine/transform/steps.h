// The steps. Each changes the call's draft or throws Error, and none judges legality.
// docs/steps.md says what they mean.
#pragma once

#include "transform/call.h"

namespace polyplay::transform {

/// Checks the step's form, and applies it. Returns the steps that it stands for: itself, except for `auto`.
Script apply_step(Draft& draft, const Step& step);

/// The schedule with its AST options. Throws Error for an unrolling or a coalescing that the final loops
/// do not allow.
Schedule finish(const Draft& draft);

/// A step that the engine writes itself.
Step make_step(std::string verb, const std::vector<std::string>& operands,
               const std::vector<std::pair<std::string, std::string>>& options = {});

/// Leaves each loop from `outer` down to `inner` with one child, the next. What lay between them is
/// distributed into loops of its own if that is legal, and else sunk into the first or last iteration of
/// the inner loops, which keeps the order.
void make_perfect(const Call& call, int outer, int inner);

/// Fails unless the loops of a coalesced group are perfectly nested and rectangular.
void check_coalesced(const std::vector<const Loop*>& around, const Node& head, SourceRange range);

/// Gives each cell of `expansion` a further index, or adds it to the schedule.
void add_expansion(Schedule& schedule, const Expansion& expansion);

namespace steps {

// reorder.cpp
void interchange(const Call& call);
void skew(const Call& call);
void shift(const Call& call);
void reverse(const Call& call);
void matrix(const Call& call);
void wavefront(const Call& call);

// tile.cpp
void tile(const Call& call);
void strip_and_unroll(const Call& call, int loop_id, long long factor,
                      const std::optional<isl::union_set>& where);
void jam(const Call& call);

// coalesce.cpp
void coalesce(const Call& call);

// regroup.cpp
void fuse(const Call& call);
void distribute(const Call& call);
void move(const Call& call);

// split.cpp
void cut(const Call& call);
void peel(const Call& call);

// marks.cpp
void parallel(const Call& call);
void vectorize(const Call& call);
void promote(const Call& call);
void unroll(const Call& call);
void separate(const Call& call);
void atomic(const Call& call);
void isolate(const Call& call);

// expand.cpp
void expand(const Call& call);

// raw_schedule.cpp
void schedule(const Call& call);

// auto/auto.cpp
Script automatic(const Call& call);

}  // namespace steps

}  // namespace polyplay::transform
