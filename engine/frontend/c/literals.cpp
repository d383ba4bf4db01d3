// An integer takes the first type that holds it, of those that its base and suffix allow.
#include "frontend/c/literals.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "frontend/c/types.h"

namespace polyplay::frontend {
namespace {

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

[[noreturn]] void fail_number(const Token& token) {
  fail_input("bad-number", ticked(token.text) + " is not a number in C.", token.range,
             {"A product needs its `*`, as in `2 * i`."});
}

Expr read_floating(const Token& token, std::string_view text, bool is_hex) {
  const auto skip = [&](std::string_view set) {
    const size_t length = std::min(text.find_first_not_of(set), text.size());
    text.remove_prefix(length);
    return length;
  };
  if (is_hex) text.remove_prefix(2);
  const std::string_view digits = is_hex ? "0123456789abcdef" : "0123456789";
  skip(digits);
  if (skip(".") > 1) fail_number(token);
  skip(digits);
  if (skip(is_hex ? "p" : "e") > 0 && (skip("+-") > 1 || skip("0123456789") == 0)) fail_number(token);
  TypePtr type;
  if (text.empty() || text == "f64") type = floating_type(64);
  if (text == "f" || text == "f32") type = floating_type(32);
  if (text == "l" || text == "q" || text == "f128") type = floating_type(128);
  if (text == "f16") type = floating_type(16);
  if (text == "i" || text == "if" || text == "fi") type = unknown_type();
  if (!type) fail_number(token);
  return {.kind = Expr::kFloating, .type = type, .text = std::string(token.text), .range = token.range};
}

Expr read_number(const Token& token) {
  std::string text = lower_case(token.text);
  std::erase(text, '\'');  // C++'s digit separators.
  const int base = text.starts_with("0x") ? 16 : text.starts_with("0b") ? 2 : text[0] == '0' ? 8 : 10;
  if (text.find_first_of(base == 16 ? ".p" : ".e") != std::string::npos)
    return read_floating(token, text, base == 16);
  unsigned long long value = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] =
      std::from_chars(text.data() + (base == 16 || base == 2 ? 2 : 0), last, value, base);
  if (error == std::errc::result_out_of_range) {
    fail_input("bad-number", ticked(token.text) + " does not fit in 64 bits.", token.range);
  }
  std::string_view suffix(end, last - end);
  const bool is_unsigned = suffix.starts_with('u') || suffix.ends_with('u');
  if (is_unsigned) suffix = suffix.substr(suffix.starts_with('u'), suffix.size() - 1);
  if (error != std::errc() || (!suffix.empty() && suffix != "l" && suffix != "ll")) fail_number(token);
  const bool narrow = suffix.empty() && value <= (is_unsigned || base != 10 ? UINT32_MAX : INT32_MAX);
  const bool is_signed =
      !is_unsigned && value <= static_cast<unsigned long long>(narrow ? INT32_MAX : INT64_MAX);
  const std::string spelling = suffix != "ll" ? "" : is_signed ? "long long" : "unsigned long long";
  return {.kind = Expr::kInteger,
          .type = integer_type(narrow ? 32 : 64, is_signed, spelling),
          .value = static_cast<long long>(value),
          .range = token.range};
}

/// Takes one character, or one escape, from the front of `text`.
unsigned take_character(std::string_view& text) {
  unsigned value = static_cast<unsigned char>(text[0]);
  text.remove_prefix(1);
  if (value != '\\' || text.empty()) return value;
  const bool is_hex = text[0] == 'x' || text[0] == 'u' || text[0] == 'U';
  const std::string_view digits = is_hex ? text.substr(1) : text.substr(0, 3);
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), value, is_hex ? 16 : 8);
  if (error != std::errc()) {
    const size_t which = std::string_view("abefnrtv").find(text[0]);
    value =
        static_cast<unsigned char>(which == std::string_view::npos ? text[0] : "\a\b\x1B\f\n\r\t\v"[which]);
  }
  text.remove_prefix(error == std::errc() ? end - text.data() : 1);
  return value;
}

Expr read_character(const Token& token) {
  const size_t quote = token.text.find('\'');
  std::string_view text = token.text.substr(quote + 1, token.text.size() - quote - 2);
  if (text.empty()) fail_input("expected", "Expected a character between the quotes.", token.range);
  unsigned value = take_character(text);
  if (quote > 0 && !text.empty()) {
    return {.kind = Expr::kOpaque, .type = int_type(), .text = std::string(token.text), .range = token.range};
  }
  if (quote == 0 && text.empty() && (value & 0x80) != 0) value |= ~0xFFU;  // `char` is signed.
  while (!text.empty()) value = value << 8 | (take_character(text) & 0xFF);
  return {.kind = Expr::kInteger, .type = int_type(), .value = static_cast<int>(value), .range = token.range};
}

}  // namespace

Expr read_literal(const Token& token) {
  return token.kind == Token::kNumber ? read_number(token) : read_character(token);
}

}  // namespace polyplay::frontend
