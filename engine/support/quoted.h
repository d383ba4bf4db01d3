// Where a C string or character constant ends, for every scanner of C text.
//
// In Shift-JIS, GBK and Big5, a character's second byte may be 0x5C, which is `\` in ASCII: `"表"` is
// 22 95 5C 22. So a literal that is not UTF-8 can be read in two ways. The byte is a backslash, as for a
// compiler that is told no encoding, unless only the other reading leaves C on the rest of the line.
#pragma once

#include <string_view>

namespace polyplay {

struct QuotedText {
  size_t length = 0;  ///< With both quotes. An unclosed literal takes the rest of its line.
  bool closed = false;
  bool ambiguous = false;  ///< Both readings leave C on the line, and they end in different places.
};

/// The literal whose opening quote starts `text`.
QuotedText quoted_text(std::string_view text);

}  // namespace polyplay
