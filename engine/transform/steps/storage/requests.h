// `pack` and `contract` only ask for buffers. Their cells depend on the order, so they are worked out again
// after each step, and any step may follow them.
#pragma once

#include "transform/call.h"

namespace polyplay::transform::steps {

/// Replaces the draft's packed, contracted and scratch buffers by those that its present order needs.
void renew_buffers(const Call& call);

/// The indices in Scop::arrays of the arrays that the call's operands name. Fails for a scalar.
std::vector<int> arrays_called(const Call& call);

/// Absent if no access to the array in that loop, or for -1 in the region, can use a buffer.
std::optional<Buffer> packed_buffer(const Call& call, int array, int loop,
                                    const std::set<AccessId>& left_out);

/// Absent if the array needs a cell for each element.
std::optional<Buffer> contracted_buffer(const Draft& draft, int array);

}  // namespace polyplay::transform::steps
