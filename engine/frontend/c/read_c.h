// The C front end's passes, in order, for every reader that ends in C.
#pragma once

#include "frontend/frontend.h"

namespace polyplay::frontend {

/// Reads Program::c_file. When `strict`, code that cannot be read is an error even outside the sites.
void read_c_file(Program& program, const ReadOptions& options, std::set<std::string>& wanted_files,
                 bool strict);

}  // namespace polyplay::frontend
