// Translation phases 2 and 3 of C11: line splices, comments and preprocessing tokens.
#include "frontend/preprocess/lexer.h"

#include <algorithm>
#include <set>

#include "support/limits.h"
#include "support/quoted.h"
#include "support/utf8.h"

namespace polyplay::frontend {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_line_end(char c) { return c == '\n' || c == '\r'; }
bool is_word(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || is_digit(c);
}

/// Accented Latin, Greek and Cyrillic letters, by the first byte of their UTF-8.
bool starts_letter(std::string_view text) {
  const auto byte = static_cast<unsigned char>(text.empty() ? '\0' : text[0]);
  return byte >= 0xC3 && byte <= 0xD4 && first_character(text).valid;
}

/// Whether the first line of `text` has more than blanks and a `//` comment.
bool starts_with_code(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return !text.empty() && !is_line_end(text[0]) && !text.starts_with("//");
}

[[noreturn]] void fail_ambiguous_backslash(const std::string& message, SourceRange range,
                                           std::string advice) {
  fail_input("ambiguous-backslash", message, range,
             {"The file is not UTF-8. In Shift-JIS, GBK and Big5, the byte 0x5C of `\\` also ends other "
              "characters, and a compiler reads it one way or the other by its settings.",
              std::move(advice)});
}

size_t punctuator_length(std::string_view text) {
  static constexpr std::string_view kLong[] = {"...", "<<=", ">>=", "->", "++", "--", "<<", ">>",
                                               "<=",  ">=",  "==",  "!=", "&&", "||", "+=", "-=",
                                               "*=",  "/=",  "%=",  "&=", "|=", "^=", "##"};
  if (std::string_view("[](){},;~?:").find(text[0]) != std::string_view::npos) return 1;
  for (const std::string_view candidate : kLong) {
    if (text[0] == candidate[0] && text.starts_with(candidate)) return candidate.size();
  }
  return std::string_view(".&*+-!/%<>^|=#").find(text[0]) != std::string_view::npos ? 1 : 0;
}

class Lexer {
 public:
  /// Keeps `text` without its line splices, and where they were.
  Lexer(const std::string& text, int file, std::string& kept, bool is_cpp) : file_(file), is_cpp_(is_cpp) {
    std::optional<bool> utf8;
    for (size_t at = 0; at < text.size(); ++at) {
      const size_t end = text[at] == '\\' ? text.find_first_not_of(" \t", at + 1) : std::string::npos;
      if (end == std::string::npos || !is_line_end(text[end])) {
        kept += text[at];
        continue;
      }
      const size_t backslash = at;
      at = text.compare(end, 2, "\r\n") == 0 ? end + 1 : end;
      if (backslash > 0 && (text[backslash - 1] & 0x80) != 0 &&
          starts_with_code(std::string_view(text).substr(at + 1))) {
        if (!utf8) utf8 = is_utf8(text);
        if (!*utf8) ambiguous_splices_.insert(static_cast<int>(backslash));
      }
      splices_.emplace_back(kept.size(), at + 1 - kept.size());
    }
    text_ = kept;
    if (text_.starts_with("\xEF\xBB\xBF")) at_ = 3;
  }

  Tokens run() {
    Tokens tokens;
    do {
      Token token;
      token.starts_line = tokens.empty();
      skip_blanks(token);
      const size_t begin = at_;
      token.kind = scan();
      token.text = text_.substr(begin, at_ - begin);
      token.range = range(begin, at_);
      check_limit(std::ssize(tokens), limits::kExpandedTokens, "tokens", token.range);
      tokens.push_back(token);
    } while (tokens.back().kind != Token::kEnd);
    tokens.back().starts_line = true;
    if (!ambiguous_splices_.empty()) {
      const int backslash = *ambiguous_splices_.begin();
      fail_ambiguous_backslash(
          "This line ends in a byte 0x5C, which may be a backslash that continues it over the next line, or "
          "part of a character.",
          {file_, backslash, backslash + 1},
          "Put a `.` after the character or a space before the backslash, or convert the file to UTF-8.");
    }
    return tokens;
  }

 private:
  char peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }

  int original(size_t offset) const {
    const auto next = std::ranges::upper_bound(splices_, offset, {}, &std::pair<size_t, size_t>::first);
    return static_cast<int>(offset + (next == splices_.begin() ? 0 : std::prev(next)->second));
  }
  SourceRange range(size_t begin, size_t end) const {
    return {file_, original(begin), end > begin ? original(end - 1) + 1 : original(begin)};
  }

  void skip_blanks(Token& next) {
    for (;; next.after_space = true) {
      const char c = peek();
      if (c == ' ' || (c >= '\t' && c <= '\r') || c == '\x1A') {
        next.starts_line |= is_line_end(c);
        ++at_;
      } else if (c == '/' && peek(1) == '/') {
        while (at_ < text_.size() && !is_line_end(peek())) ++at_;
      } else if (c == '/' && peek(1) == '*') {
        const size_t end = text_.find("*/", at_ + 2);
        if (end == std::string_view::npos) {
          fail_input("expected", "Expected `*/` to close this comment.", range(at_, at_ + 2));
        }
        // Here it makes no difference whether a line is continued.
        ambiguous_splices_.erase(ambiguous_splices_.lower_bound(original(at_)),
                                 ambiguous_splices_.lower_bound(original(end)));
        at_ = end + 2;
      } else {
        return;
      }
    }
  }

  Token::Kind scan() {
    if (at_ == text_.size()) return Token::kEnd;
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) return scan_number();
    const size_t begin = at_;
    while (is_word(peek()) || starts_letter(text_.substr(at_))) skip_character();
    const std::string_view word = text_.substr(begin, at_ - begin);
    const bool is_prefix = word.empty() || word == "L" || word == "u" || word == "U" || word == "u8";
    if (is_prefix && (peek() == '"' || peek() == '\'')) return scan_quoted();
    const bool is_raw = word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R";
    if (is_cpp_ && is_raw && peek() == '"' && skip_raw_string()) return Token::kString;
    if (!word.empty()) return Token::kIdentifier;
    const size_t length =
        is_cpp_ && peek() == ':' && peek(1) == ':' ? 2 : punctuator_length(text_.substr(at_));
    at_ += length;
    if (length > 0) return Token::kPunctuator;
    skip_character();
    return Token::kStray;
  }

  void skip_character() { at_ += first_character(text_.substr(at_)).length; }

  /// False if no raw string starts at the quote. One that is never closed takes the rest of the text.
  bool skip_raw_string() {
    constexpr size_t kLongestDelimiter = 16;
    const size_t length = text_.substr(at_ + 1, kLongestDelimiter + 1).find_first_of("( )\\\t\r\n");
    if (length == std::string_view::npos || peek(length + 1) != '(') return false;
    const std::string closing = ")" + std::string(text_.substr(at_ + 1, length)) + "\"";
    const size_t end = text_.find(closing, at_ + length + 2);
    at_ = end == std::string_view::npos ? text_.size() : end + closing.size();
    return true;
  }

  Token::Kind scan_number() {
    for (++at_;; ++at_) {
      if (is_cpp_ && peek() == '\'' && is_word(peek(1))) continue;
      const bool after_exponent = std::string_view("eEpP").find(text_[at_ - 1]) != std::string_view::npos;
      const bool is_sign = peek() == '+' || peek() == '-';
      if (!is_word(peek()) && peek() != '.' && !(after_exponent && is_sign)) return Token::kNumber;
    }
  }

  /// An unclosed quote takes the rest of its line.
  Token::Kind scan_quoted() {
    const char quote = peek();
    const QuotedText literal = quoted_text(text_.substr(at_));
    if (literal.ambiguous) {
      fail_ambiguous_backslash(
          "Where this quoted text ends depends on whether a byte 0x5C in it is a backslash or part of a "
          "character.",
          range(at_, at_ + literal.length), "Convert the file to UTF-8.");
    }
    at_ += literal.length;
    return !literal.closed ? Token::kStray : quote == '"' ? Token::kString : Token::kCharacter;
  }

  std::string_view text_;
  int file_;
  bool is_cpp_;
  size_t at_ = 0;
  std::vector<std::pair<size_t, size_t>> splices_;  ///< An offset in text_, and the bytes dropped before it.
  std::set<int> ambiguous_splices_;  ///< Where in the file a splice's `\` may be a character's second byte.
};

bool would_merge(const Token& left, const Token& right) {
  if (is_word(left.text.back())) return is_word(right.text.front());
  if (left.kind != Token::kPunctuator || right.kind != Token::kPunctuator) return false;
  const std::string both = std::string(left.text) + std::string(right.text);
  return both.starts_with("/*") || both.starts_with("//") || punctuator_length(both) > left.text.size();
}

}  // namespace

Tokens lex(const std::string& text, int file, TextPool& pool, bool is_cpp) {
  return Lexer(text, file, pool.emplace_back(), is_cpp).run();
}

void replace_operator_words(Tokens& tokens) {
  static constexpr std::pair<std::string_view, std::string_view> kWords[] = {
      {"and", "&&"}, {"or", "||"},   {"not", "!"},     {"not_eq", "!="}, {"bitand", "&"}, {"bitor", "|"},
      {"xor", "^"},  {"compl", "~"}, {"and_eq", "&="}, {"or_eq", "|="},  {"xor_eq", "^="}};
  for (Token& token : tokens) {
    for (const auto& [word, sign] : kWords) {
      if (!token.is(word)) continue;
      token.text = sign;
      token.kind = Token::kPunctuator;
    }
  }
}

std::string spell(std::span<const Token> tokens) {
  std::string text;
  const Token* previous = nullptr;
  for (const Token& token : tokens) {
    if (token.text.empty()) continue;
    if (previous && (token.after_space || would_merge(*previous, token))) text += ' ';
    text += token.text;
    previous = &token;
  }
  return text;
}

std::string ticked(std::string_view text) {
  size_t length = std::min<size_t>(text.size(), 60);
  while (length < text.size() && length > 0 && (text[length] & 0xC0) == 0x80) --length;
  std::string shown(text.substr(0, length));
  std::ranges::replace_if(shown, [](char c) { return (c >= 0 && c < ' ') || c == '\x7F'; }, '?');
  return "`" + shown + (length < text.size() ? "…`" : "`");
}

void fail_input(std::string code, std::string message, SourceRange range, std::vector<std::string> notes) {
  throw Error(Failure::kInput, std::move(code), std::move(message), range, std::move(notes));
}

void check_limit(long long count, int limit, const char* what, SourceRange range) {
  if (count <= limit) return;
  throw Error(Failure::kLimit, "limit",
              "The program is past the limit of " + std::to_string(limit) + " " + what + ".", range);
}

Nesting::Nesting(int& depth, SourceRange range) : depth_(depth) {
  check_limit(depth + 1, limits::kNesting, "levels of nesting", range);
  ++depth_;
}

}  // namespace polyplay::frontend
