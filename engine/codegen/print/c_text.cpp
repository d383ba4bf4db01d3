#include "codegen/print/c_text.h"

#include <algorithm>

#include "support/quoted.h"
#include "support/source.h"

namespace polyplay::codegen {

namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

size_t token_length(std::string_view rest) {
  if (rest[0] == '"' || rest[0] == '\'') return quoted_text(rest).length;
  size_t length = 1;
  if (is_word(rest[0])) {
    while (length < rest.size() && (is_word(rest[length]) || (is_digit(rest[0]) && rest[length] == '.')))
      ++length;
    return length;
  }
  for (const std::string_view pair : {"->", "++", "--", "&&", "||", "<<", ">>", "<=", ">=", "==", "!=", "+=",
                                      "-=", "*=", "/=", "%=", "&=", "|=", "^="}) {
    if (rest.starts_with(pair)) return 2;
  }
  return 1;
}

}  // namespace

bool Token::is_name() const { return !text.empty() && is_word(text[0]) && !is_number(); }

bool Token::is_number() const { return !text.empty() && is_digit(text[0]); }

std::vector<Token> tokens_of(std::string_view text) {
  std::vector<Token> tokens;
  for (size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    if (static_cast<unsigned char>(rest[0]) <= ' ' || rest[0] == '\\') {
      ++at;
    } else if (rest.starts_with("//")) {
      at += logical_line_length(rest);
    } else if (rest.starts_with("/*")) {
      at += std::min(rest.find("*/", 2), rest.size()) + 2;
    } else {
      tokens.push_back({static_cast<int>(at), rest.substr(0, token_length(rest))});
      at += tokens.back().text.size();
    }
  }
  return tokens;
}

std::set<std::string> names_in(std::string_view text) {
  std::set<std::string> names;
  std::string_view before;
  for (const Token& token : tokens_of(text)) {
    if (token.is_name() && before != "." && before != "->") names.emplace(token.text);
    before = token.text;
  }
  return names;
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines(1);
  for (size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at).starts_with("\r\n")) continue;
    if (text[at] == '\n' || text[at] == '\r') {
      lines.emplace_back();
    } else {
      lines.back() += text[at];
    }
  }
  return lines;
}

std::string_view indentation_of(std::string_view line) {
  return line.substr(0, line.find_first_not_of(" \t"));
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

}  // namespace polyplay::codegen
