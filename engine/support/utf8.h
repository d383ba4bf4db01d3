// A source is bytes, as for a compiler. Only positions and messages need characters, and take them as UTF-8.
#pragma once

#include <string_view>

namespace polyplay {

struct Utf8Character {
  size_t length = 1;
  bool valid = true;
};

/// The character that a text, which must not be empty, starts with. An invalid one spans the bytes that a
/// decoder shows as one U+FFFD (a "maximal subpart" in the Unicode Standard), so columns fit the decoded
/// text.
Utf8Character first_character(std::string_view text);

bool is_utf8(std::string_view text);

}  // namespace polyplay
