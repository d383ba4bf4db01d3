// Fits the sites to the directives in them, so that replacing a site's text harms no other text.
//
// A site is split round each `#include` and each change in a name's meaning, round a statement that a
// binding pragma governs, and where it would hold only part of an `#if`.
#pragma once

#include "frontend/preprocess/preprocessor.h"

namespace polyplay::frontend {

/// Also fills Program::ties, and adds to Program::obstacles.
void fit_sites(Program& program, const Preprocessed& text);

}  // namespace polyplay::frontend
