// How a region sits in its file: where its variables are declared, the macros that it rests on, and the nests
// that can keep their own text.
#pragma once

#include "model/statements/candidates.h"

namespace polyplay::model {

/// A Placement with its range, declarations, fallback and locals. Asks to box each block whose declarations
/// cannot move.
OrRefinements<Placement> place_declarations(const Analyses& in, Translator& translator,
                                            const Candidates& candidates,
                                            const std::vector<Statement>& statements);

/// The placement with its nests and macro facts. `relied_on` is text whose meaning earlier passes used.
Placement complete_placement(const Analyses& in, Translator& translator, const Candidates& candidates,
                             Placement placement, std::vector<SourceRange> relied_on);

}  // namespace polyplay::model
