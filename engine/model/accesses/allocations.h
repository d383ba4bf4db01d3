// Memory from `malloc` that a local pointer holds. It is an array of its own, which needs no overlap test,
// and what a region leaves in it is dead if the function then only frees it.
#pragma once

#include "model/scope.h"

namespace polyplay::model {

/// Whether the pointer only ever holds null or a new allocation.
bool holds_own_allocation(const Scope& scope, const Variable* pointer);

/// For such a pointer: whether nothing reads its memory once the region has ended.
bool is_only_freed_afterwards(const Scope& scope, const Variable* pointer);

}  // namespace polyplay::model
