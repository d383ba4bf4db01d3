// A script as an editor needs it: cut into entries that can be moved or switched off, and with the words that
// may follow the cursor. The script may be half typed, so nothing here throws for a mistake in it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "transform/steps/step.h"

namespace polyplay::transform {

/// Null for an unknown verb.
const StepKind* known_kind(const Step& step);

/// A step with the comment that ends its line, or a comment on a line of its own.
struct ScriptEntry {
  enum Kind { kStep, kOff, kComment };  ///< A comment is kOff if it reads as steps.

  Kind kind = kStep;
  SourceRange range;
  std::string comment;  ///< The part from `#` on.
  std::string toggled;  ///< Its text when switched off, on one line, or back on.
};

/// In order. A line that cannot be read is one step. Empty for a script past the limit on steps.
std::vector<ScriptEntry> entries_of(const std::string& text);

struct Completion {
  struct Word {
    std::string label;
    std::string detail;
  };

  std::string typed;  ///< The end of the text, which a word would replace.
  std::vector<Word> words;
  std::optional<Argument> names;  ///< The region's names of this type may follow too,
  std::vector<std::string> used;  ///< except these.
};

/// What may stand at the end of `text`. Absent in a comment or in quotes.
std::optional<Completion> completion_after(const std::string& text);

}  // namespace polyplay::transform
