#include "frontend/mlir/cursor.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "support/limits.h"
#include "support/utf8.h"

namespace polyplay::mlir {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool continues_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) || letter == '_' || letter == '$' || letter == '.';
}

size_t length_of_string(std::string_view text) {
  size_t length = 1;
  while (length < text.size() && text[length] != '"' && text[length] != '\n')
    length += text[length] == '\\' ? 2 : 1;
  return std::min(length + 1, text.size());
}

size_t length_of_number(std::string_view text) {
  size_t length = 0;
  const auto run = [&](std::string_view letters) {
    length = std::min(text.find_first_not_of(letters, length), text.size());
  };
  if (text.starts_with("0x") && text.size() > 2 && std::isxdigit(static_cast<unsigned char>(text[2]))) {
    length = 2;
    run("0123456789abcdefABCDEF");
    return length;
  }
  run("0123456789");
  if (!text.substr(length).starts_with('.')) return length;
  ++length;
  run("0123456789");
  if (length + 1 < text.size() && (text[length] == 'e' || text[length] == 'E')) {
    length += text[length + 1] == '+' || text[length + 1] == '-' ? 2 : 1;
    run("0123456789");
  }
  return length;
}

}  // namespace

Cursor::Cursor(std::string_view file, SourceRange range)
    : text_(file.substr(0, range.end)), at_(range.begin), taken_(range.begin) {
  if (at_ == 0 && text_.starts_with("\xEF\xBB\xBF")) at_ = 3;
  skip_space();
}

void Cursor::skip_space() {
  while (!at_end()) {
    const std::string_view rest = text_.substr(at_);
    // The fence of a Markdown block counts as a comment.
    if (rest.starts_with("//") || (starts_line_ && rest.starts_with("```"))) {
      at_ += std::min(rest.find_first_of("\r\n"), rest.size());
    } else if (std::isspace(static_cast<unsigned char>(rest[0]))) {
      starts_line_ |= rest[0] == '\n' || rest[0] == '\r';
      ++at_;
    } else {
      return;
    }
  }
}

std::string_view Cursor::next() const {
  if (at_end()) return {};
  const std::string_view rest = text_.substr(at_);
  const char first = rest[0];
  if (first == '"') return rest.substr(0, length_of_string(rest));
  if (rest.starts_with("@\"")) return rest.substr(0, 1 + length_of_string(rest.substr(1)));
  if (is_digit(first)) return rest.substr(0, length_of_number(rest));
  if (rest.starts_with("->")) return rest.substr(0, 2);
  if (!continues_name(first) && std::string_view("%#!@^").find(first) == std::string_view::npos)
    return rest.substr(0, first_character(rest).length);
  const bool is_value = first == '%' || first == '^';
  const bool is_numbered = is_value && rest.size() > 1 && is_digit(rest[1]);
  size_t length = 1;
  while (length < rest.size() &&
         (is_numbered ? is_digit(rest[length])
                      : continues_name(rest[length]) || (is_value && rest[length] == '-')))
    ++length;
  if (first == '%' && length + 1 < rest.size() && rest[length] == '#' && is_digit(rest[length + 1]))
    length = std::min(rest.find_first_not_of("0123456789", length + 1), rest.size());
  return rest.substr(0, length);
}

std::string_view Cursor::take() {
  const std::string_view word = next();
  taken_ = at_ += word.size();
  starts_line_ = false;
  skip_space();
  return word;
}

void Cursor::move_to(int offset) {
  taken_ = at_ = std::min<size_t>(offset, text_.size());
  skip_space();
}

bool Cursor::accept(std::string_view word) {
  if (peek() != word[0] || next() != word) return false;
  take();
  return true;
}

void Cursor::expect(std::string_view word) {
  if (!accept(word)) fail_expecting("`" + std::string(word) + "`");
}

std::string_view Cursor::name(char sigil, const std::string& what) {
  if (peek() != sigil || next().size() < 2) fail_expecting(what);
  return take();
}

long long Cursor::integer() {
  const int begin = offset();
  const bool is_negative = accept("-");
  if (!is_digit(peek())) fail_expecting("an integer");
  std::string_view digits = take();
  const bool is_hexadecimal = digits.starts_with("0x");
  if (is_hexadecimal) digits.remove_prefix(2);
  long long value = 0;
  const char* const first = &digits.front();
  const auto [end, error] = std::from_chars(first, first + digits.size(), value, is_hexadecimal ? 16 : 10);
  if (error != std::errc() || end != first + digits.size())
    fail("This is not an integer of 64 bits.", since(begin));
  return is_negative ? -value : value;
}

void Cursor::skip_brackets() {
  constexpr std::string_view kOpen = "([{<";
  constexpr std::string_view kClose = ")]}>";
  if (at_end()) fail_expecting("more");
  const int begin = offset();
  std::string wanted;
  do {
    if (at_end()) fail("This bracket is never closed.", {0, begin, begin + 1});
    const bool counts_angles = wanted.empty() || wanted.back() == '>';
    const size_t kinds = counts_angles ? 4 : 3;
    if (const size_t kind = kOpen.find(peek()); kind < kinds) {
      wanted += kClose[kind];
      check_count(std::ssize(wanted), limits::kNesting, "levels of brackets", {0, offset(), offset() + 1});
    } else if (kClose.find(peek()) < kinds && !wanted.empty()) {
      if (peek() != wanted.back()) fail_expecting("`" + wanted.substr(wanted.size() - 1) + "`");
      wanted.pop_back();
    }
    take();
  } while (!wanted.empty());
}

void Cursor::skip_optional(char bracket) {
  if (peek() == bracket) skip_brackets();
}

void Cursor::fail_expecting(const std::string& what) const {
  const std::string_view word = next();
  const bool is_shown = !word.empty() && word.size() <= 40;
  throw Error(Failure::kInput, "expected",
              "Expected " + what +
                  (at_end()   ? " before the end."
                   : is_shown ? ", not `" + std::string(word) + "`."
                              : "."),
              {0, offset(), offset() + static_cast<int>(word.size())});
}

void Cursor::fail(const std::string& message, SourceRange range) const {
  throw Error(Failure::kInput, "bad-mlir", message, range);
}

void check_count(long long count, long long limit, const std::string& what, SourceRange range) {
  if (count > limit) {
    throw Error(Failure::kLimit, "size-limit",
                "The input has more than the limit of " + std::to_string(limit) + " " + what + ".", range);
  }
}

}  // namespace polyplay::mlir
