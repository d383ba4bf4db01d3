// What the engine tells a user about their input. Bugs in the engine are std::logic_error instead.
#pragma once

#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "support/source.h"

namespace polyplay {

/// Why a request failed. The values are the command line's exit codes.
enum class Failure { kInput = 1, kUsage = 2, kIllegal = 3, kLimit = 4 };

enum class Severity { kError, kWarning, kNote };

struct Diagnostic {
  Severity severity = Severity::kError;
  std::string code;     ///< Stable, in kebab case: "non-affine", "unknown-loop".
  std::string message;  ///< One sentence, in the user's own names. Code goes in `backticks`.
  SourceRange range;
  std::vector<std::string> notes;  ///< Further lines: the cause, the next step.
};

/// Thrown for input that a stage cannot go on with.
class Error : public std::exception {
 public:
  Error(Failure why, std::string code, std::string message, SourceRange range = {},
        std::vector<std::string> notes = {})
      : failure(why),
        diagnostic{Severity::kError, std::move(code), std::move(message), range, std::move(notes)} {}

  const char* what() const noexcept override { return diagnostic.message.c_str(); }

  Failure failure;
  Diagnostic diagnostic;
};

}  // namespace polyplay
