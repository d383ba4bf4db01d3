#include "support/quoted.h"

#include <algorithm>

#include "support/utf8.h"

namespace polyplay {
namespace {

/// What a byte 0x5C is when it follows a byte outside ASCII.
enum class Reading { kBackslash, kSecondByte };

bool is_line_break(char c) { return c == '\n' || c == '\r'; }

QuotedText read_quoted(std::string_view text, Reading reading) {
  size_t at = 1;
  for (; at < text.size() && !is_line_break(text[at]); ++at) {
    if (text[at] == text[0]) return {at + 1, true};
    if (text[at] != '\\' || (reading == Reading::kSecondByte && (text[at - 1] & 0x80) != 0)) continue;
    at += text.substr(at + 1, 2) == "\r\n" ? 2 : 1;
  }
  return {std::min(at, text.size()), false};
}

/// Whether the line's quotes all close, with no backslash left between its literals.
bool leaves_c(std::string_view text, Reading reading) {
  // Each literal of a line asks again, so a bound keeps a very long line from taking quadratic time.
  int literals = 16;
  while (!text.empty() && !is_line_break(text[0]) && !text.starts_with("//") && literals > 0) {
    size_t length = 1;
    if (text[0] == '"' || text[0] == '\'') {
      const QuotedText literal = read_quoted(text, reading);
      if (!literal.closed) return false;
      length = literal.length;
      --literals;
    } else if (text.starts_with("/*")) {
      length = std::min(text.find("*/", 2), text.size() - 2) + 2;
    } else if (text[0] == '\\') {
      return text.size() == 1 || is_line_break(text[1]);
    }
    text.remove_prefix(length);
  }
  return true;
}

}  // namespace

QuotedText quoted_text(std::string_view text) {
  QuotedText bytewise = read_quoted(text, Reading::kBackslash);
  if (is_utf8(text.substr(0, bytewise.length))) return bytewise;
  const QuotedText paired = read_quoted(text, Reading::kSecondByte);
  if (paired.length == bytewise.length && paired.closed == bytewise.closed) return bytewise;
  if (!leaves_c(text, Reading::kSecondByte)) return bytewise;
  if (!leaves_c(text, Reading::kBackslash)) return paired;
  bytewise.ambiguous = true;
  return bytewise;
}

}  // namespace polyplay
