// Preprocessed C++ in; the variables, records and functions of the C that it means out.
//
// A statement is read only if the meaning of each of its names and operators is known. Any other is *unread*:
// it may do anything, and no region holds it, though regions may lie inside it. So no region constructs or
// destroys an object, throws, or changes the size of a container.
#pragma once

#include "frontend/c/parse.h"

namespace polyplay::frontend {

/// As parse() does for C.
Parsed parse_cpp(const Preprocessed& text, const ReadOptions& options, const FreeTypes& free_types,
                 Program& program);

}  // namespace polyplay::frontend
