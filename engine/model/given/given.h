// Models that the user gives directly: isl notation, Polly's JSCoP, and the scop form of the JSON Program.
#pragma once

#include <string>

#include "frontend/frontend.h"
#include "model/model.h"

namespace polyplay {

/// Each reads file 0 of `program`, adds to it what code generation needs, and throws Error for bad input.
Model read_isl_notation(Program& program, const ModelOptions& options);
Model read_json_scop(Program& program, const ReadOptions& reading, const ModelOptions& options);
Model read_jscop(Program& program, const ModelOptions& options);

/// Whether this JSON Program has "statements". Never throws.
bool is_json_scop(const std::string& text);
/// Whether the text starts as isl notation does: with a set, a map, or a key such as `domain:`.
bool looks_like_isl(const std::string& text);

/// Whether code must come from Scop::given, because no step has changed the schedule. Throws Error if one
/// has, and Scop::original only approximates what was given.
bool uses_given_schedule(const Scop& scop, const Schedule& schedule);

/// The index of the statement that isl's generator prints as this call, or -1.
int given_statement(const Scop& scop, const std::string& callee, int arguments);

}  // namespace polyplay
