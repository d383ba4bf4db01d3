// A program whose undeclared names have no type yet in, a type for each out.
//
// A name is an `int` if it takes part in a subscript, a loop's header, an operation on integers, or a
// condition with nothing floating in it. Otherwise it is a `double`. With subscripts it is an array of
// those, and with arguments a function that returns one.
#pragma once

#include "frontend/c/parse.h"

namespace polyplay::frontend {

FreeTypes infer_free_types(const Program& program);

}  // namespace polyplay::frontend
