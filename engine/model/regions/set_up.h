// Set-up code, which a region must leave out for its nests to be modelled well.
//
//     int m = read_size();                      in one region, m is data and the loop is a box
//     for (int i = 0; i < m; i++) A[i] = 0;     in a region of its own, m is a parameter
//
// The same goes for a pointer from `malloc`, and for a global bound that a `printf` beside the nest might
// change.
#pragma once

#include "model/symbolic/trace.h"

namespace polyplay::model {

/// The code of the Error below. It is no fault of the program's, and so is never reported.
inline constexpr const char* kSetUp = "set-up";

/// Throws an Error that points at a statement outside some loop, if that statement is all that keeps the
/// loop's bounds, subscripts or pointers from being fixed.
void check_set_up(const Trace& trace);

}  // namespace polyplay::model
