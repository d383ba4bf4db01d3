// How a loop under an OpenMP directive performs a reduction that `reduce=` allows.
#pragma once

#include "codegen/passes/openmp.h"

namespace polyplay::codegen {

/// The instances of the scop's statements, in the order of the code.
std::vector<const Code*> instances_in(const Code& loop);

/// Adds a clause to the directive, or else makes the reduction a shared one. False if neither would be right.
bool add_reduction(const Frame& frame, const StatementPrinter& statements, const Reduction& reduction,
                   const Code& loop, const Scope& scope, TermPrinter& terms, Directive& directive);

}  // namespace polyplay::codegen
