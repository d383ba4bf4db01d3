// `#pragma polyplay`: finds the nest or the marked region that each one gives a script.
#pragma once

#include "frontend/c/parse.h"

namespace polyplay::frontend {

/// Fills Program::scripts, and gives a site to each nest with a script that has none. The steps themselves
/// are not read here. Throws Error for a pragma that stands above neither a loop nor a `#pragma scop`.
void find_scripts(Program& program, const Preprocessed& text, const Parsed& parsed,
                  const ReadOptions& options);

}  // namespace polyplay::frontend
