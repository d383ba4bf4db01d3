// Models that the user gives directly: isl notation, and the scop form of the JSON Program.
#pragma once

#include "model/model.h"

namespace polyplay {

/// Each reads file 0 of `program`, adds to it what code generation needs, and throws Error for bad input.
Model read_isl_notation(Program& program, const ModelOptions& options);
Model read_json_scop(Program& program, const ModelOptions& options);

bool is_json_scop(const std::string& text);
bool looks_like_isl(const std::string& text);

}  // namespace polyplay
