// Reads a text for a test, and describes what came of it.
#pragma once

#include <gtest/gtest.h>

#include "frontend/c/walk.h"
#include "frontend/frontend.h"

namespace polyplay {

using Texts = std::vector<std::string>;

/// A text that starts with `{"` or `{ "` is JSON. Throws Error as the readers do.
struct Read {
  explicit Read(const std::string& text, const ReadOptions& options = {});

  /// The last function that has a site.
  const Function& function() const;
  const Variable& variable(const std::string& name) const;
  std::string declaration(const std::string& name) const { return declare(*variable(name).type, name); }
  std::string text(SourceRange range) const { return std::string(program.sources.text(range)); }
  /// The function's instructions outside loop headers, in the order of its blocks.
  std::vector<Instruction> statements() const;
  Texts printed() const;
  Texts sites() const;
  /// The conditions of the facts whose range overlaps the last place where `piece` is written.
  std::set<std::string> facts_on(const std::string& piece) const;

  Program program;
  std::set<std::string> wanted_files;
};

/// Why a text is refused, and the user's own text that the error points at.
struct Refusal {
  Failure failure = Failure::kInput;
  std::string message;
  std::string notes;
  std::string at;
  Position position;
};

/// Fails the test if the text reads.
Refusal refusal(const std::string& text, const ReadOptions& options = {});

std::string repeated(const std::string& text, int count);

/// What the machine's C compiler makes of a program: its output when run.
std::string compile_and_run(const std::string& source, const std::string& flags = "");

}  // namespace polyplay
