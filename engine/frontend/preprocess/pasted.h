// C as it arrives from a PDF or a chat in, C that compiles out.
#pragma once

#include <optional>

#include "support/source.h"

namespace polyplay::frontend {

/// A copy of the file without its Markdown fence, and with C's own characters for no-break spaces, `−`,
/// `≤` and the like outside comments and strings. Its derivations lead back. Absent if nothing changes.
std::optional<SourceFile> tidy_pasted_text(const Sources& sources, int file, bool is_cpp = false);

/// The language that a text which is not C seems to be in; empty if nothing shows it.
std::string other_language(std::string_view text);

}  // namespace polyplay::frontend
