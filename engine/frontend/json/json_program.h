// The parts of the JSON reader that the scop form shares with the other two.
#pragma once

#include "frontend/frontend.h"
#include "frontend/json/json_value.h"

namespace polyplay {

/// A C file with a gap where its one function's statements go.
struct JsonFrame {
  std::string before;  ///< Includes, declarations, and the function up to its locals; whole lines.
  std::string after;
  std::vector<Derivation> derivations;  ///< For `before`.
};

/// Checks the version and the top-level keys too. The includes cover the "do" texts of "statements".
JsonFrame print_json_frame(const Sources& sources, const JsonValue& root);

/// The value's text, if it can be nothing but one C expression. Else throws a located Error.
std::string checked_expression(const JsonValue& value);

/// Adds C that was printed from JSON, makes it Program::c_file, and reads it. All of it must be readable,
/// and every name declared.
void read_derived_c(Program& program, SourceFile file, const ReadOptions& options);

}  // namespace polyplay
