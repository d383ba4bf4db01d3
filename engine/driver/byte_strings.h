// JSON carries only Unicode text. Under a request's `bytes`, each byte of a source or of generated code
// travels as the character with its value, U+0000 to U+00FF.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace polyplay {

/// Takes valid UTF-8. Absent if it has a character past U+00FF.
std::optional<std::string> from_byte_string(std::string_view text);

std::string to_byte_string(std::string_view bytes);

}  // namespace polyplay
