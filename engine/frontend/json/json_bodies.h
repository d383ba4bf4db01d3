// The body of one function of a JSON Program, printed as C statements.
#pragma once

#include "frontend/json/c_writer.h"

namespace polyplay::frontend {

/// The structured form: a list of loops, ifs and statements.
void print_nodes(const JsonValue& nodes, CWriter& out);

/// The cfg form: a list of blocks, as labels and `goto`s.
void print_blocks(const JsonValue& blocks, CWriter& out);

}  // namespace polyplay::frontend
