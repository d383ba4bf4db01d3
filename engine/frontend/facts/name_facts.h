// Facts about enumerators and arrays whose declarations no test of a macro can vouch for: those in a header,
// which may be edited, and those made from a macro that is gone by the time of the region. The test asks the
// compiler about the name itself: `(K) == 4`, `sizeof(T[0]) == 8 * sizeof(T[0][0])`.
#pragma once

#include "frontend/c/parse.h"

namespace polyplay::frontend {

/// Text outside the sites that another compilation may see differently, untested.
struct UntestedText {
  std::set<SourceRange> expansions;
  std::vector<SourceRange> conditionals;
};

/// Whether one of the parts starts within the text.
bool holds_one_of(SourceRange text, const std::set<SourceRange>& parts);

/// Adds to Program::macro_facts, which must hold the macros' own facts already.
void find_name_facts(Program& program, const Parsed& parsed, UntestedText untested);

}  // namespace polyplay::frontend
