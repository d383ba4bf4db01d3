// Which variables a region makes a pointer to that may outlast its statement.
//
// New code can give a variable another place, such as a cell or a thread's copy, by rewriting its name. That
// holds in `frexp(x, &e)` and `memset(t, 0, 32)`, but not after `p = &s`.
#pragma once

#include "model/symbolic/trace.h"

namespace polyplay::model {

/// With the first place where each is taken.
VariableMap<SourceRange> find_escapes(const Trace& trace);

}  // namespace polyplay::model
