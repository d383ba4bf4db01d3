// Mends IR that was pasted from a tool that filters it, or printed by a later LLVM.
//
// Text is only ever replaced by text of the same length, so every position still points into what the user
// wrote. What is dropped only promised more about the program, so its meaning stays.
#pragma once

#include <string>

namespace polyplay::ir {

/// Whether a name without quotes may hold it.
bool is_name_character(char c);

/// Blanks what lies outside Markdown fences, comments, no-break spaces and the hints that LLVM 19 does not
/// know. Ends every line with LF, and turns a demangled `@f(int, double*)(…)` into `@f(…)`.
std::string with_known_syntax(std::string text);

/// Whether each `!12` that the text uses has a line that defines it.
bool has_all_metadata(const std::string& text);

/// Blanks all metadata, debug records included. Takes the result of `with_known_syntax`.
std::string without_metadata(std::string text);

/// The offset of the first bracket that nests deeper than `limit`, or npos.
std::size_t find_deep_nesting(const std::string& text, int limit);

}  // namespace polyplay::ir
