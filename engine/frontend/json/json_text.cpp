// Looks at each token once, with the brackets that are open round it.
#include "frontend/json/json_text.h"

#include <algorithm>

#include "frontend/c/cursor.h"
#include "frontend/preprocess/pasted.h"
#include "program/operators.h"

namespace polyplay::frontend {
namespace {

bool is_listed(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// One line, in C's own characters, without a last semicolon.
std::string tidied(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c >= 0 && c < ' '; }, ' ');
  Sources sources;
  if (auto tidy = tidy_pasted_text(sources, sources.add({"", text}))) text = std::move(tidy->text);
  std::ranges::replace(text, '\n', ' ');
  text.erase(text.find_last_not_of(' ') + 1);
  if (text.ends_with(';')) text.pop_back();
  return text;
}

class PieceChecker {
 public:
  PieceChecker(const JsonValue& value, Piece::Kind kind) : value_(value), kind_(kind) {}

  Piece run() {
    const bool is_number = value_.kind == JsonValue::kNumber && kind_ == Piece::kExpression;
    if (value_.kind != JsonValue::kString && !is_number) fail("as a string");
    piece_ = {.text = tidied(value_.text), .precedence = kPostfix};
    piece_.name_offset = piece_.text.size();
    // A trigraph could end a string early.
    if (piece_.text.find("??") != std::string::npos) fail("but it has `??`");
    TextPool pool;
    tokens_ = lex(piece_.text + " /**/", SourceRange::kNowhere, pool);  // That closes an open comment.
    if (tokens_.size() == 1) fail("but it is empty");
    for (size_t at = 0; at < tokens_.size(); ++at) check(at);
    if (!open_.empty()) fail("but it lacks a closing " + ticked(open_.substr(open_.size() - 1)));
    return piece_;
  }

 private:
  [[noreturn]] void fail(const std::string& detail) const {
    constexpr const char* kNames[] = {"one C expression", "a C type", "a name or one C declaration",
                                      "one C declaration"};
    value_.fail(std::string("must be ") + kNames[kind_] + ", " + detail);
  }

  void check(size_t at) {
    const Token& token = tokens_[at];
    const size_t gap = at > 0 ? tokens_[at - 1].range.end : 0;
    if (piece_.text.find_first_not_of(' ', gap) < static_cast<size_t>(token.range.begin))
      fail("with no comment");
    if (token.kind == Token::kEnd) return;
    if (!is_allowed(at)) fail("but it has " + ticked(token.text));
    const Token& next = tokens_[at + 1];
    if (token.kind == Token::kIdentifier) piece_.names.emplace(token.text);
    if (token.kind == Token::kIdentifier && next.is("(")) piece_.called.emplace(token.text);
    if (open_.empty()) note_operator(token);
    note_name_place(at);
    if (token.kind != Token::kPunctuator) return;
    if (const size_t which = std::string_view("([{").find(token.text[0]); which != std::string_view::npos) {
      open_ += ")]}"[which];
    } else if (is_listed(token.text, {")", "]", "}"})) {
      if (!open_.ends_with(token.text)) fail("but its " + ticked(token.text) + " closes nothing");
      open_.pop_back();
    }
  }

  bool is_allowed(size_t at) const {
    const Token& token = tokens_[at];
    const Token& next = tokens_[at + 1];
    const std::string_view word = standard_spelling(token.text);
    const bool is_digraph = (word == "<" && (next.is("%") || next.is(":"))) || (word == "%" && next.is(":"));
    if (token.kind == Token::kStray || is_digraph ||
        is_listed(word, {"#", "##", "_Pragma", "if", "else", "for", "while", "do", "switch", "case", "goto",
                         "break", "continue", "return"})) {
      return false;
    }
    if (word == "asm") {  // Only as the plain name of a symbol.
      if (kind_ != Piece::kDeclaration || at == 0 || at + 4 >= tokens_.size() || !tokens_[at + 3].is(")"))
        return false;
      std::string symbol(tokens_[at + 2].text);
      std::ranges::replace_if(symbol, [](char c) { return c == '.' || c == '$' || c == '"'; }, '_');
      return is_c_name(symbol);
    }
    if (word == ";") return open_.ends_with('}');
    if (word == "{") {
      const bool follows_parenthesis = at > 0 && (tokens_[at - 1].is("(") || tokens_[at - 1].is(")"));
      return kind_ == Piece::kDeclaration && at > 0 && !follows_parenthesis && !tokens_[at - 1].is("]");
    }
    if (!open_.empty() || kind_ == Piece::kDeclaration) return true;
    if (kind_ != Piece::kExpression) return word != "," && word != "=";
    // Else it would read as a declaration or a label.
    if (word == ":") return piece_.precedence <= kConditional;
    if (token.kind != Token::kIdentifier || word == "sizeof" || word == "_Alignof") return true;
    return !is_keyword(word) && next.kind != Token::kIdentifier;
  }

  void note_operator(const Token& token) {
    if (token.kind != Token::kPunctuator) return;
    int level = binary_precedence(token.text);
    if (level == 0)
      level = token.is(",")               ? kComma
              : token.is("?")             ? kConditional
              : token.text.ends_with('=') ? kAssignment
                                          : kPostfix;
    piece_.precedence = std::min(piece_.precedence, level);
  }

  /// A name goes before the first `[`, `)` or parameter list that is no part of a specifier.
  void note_name_place(size_t at) {
    const Token& token = tokens_[at];
    if (specifier_depth_ && open_.size() > *specifier_depth_) return;
    specifier_depth_.reset();
    if (token.is("(") && at > 0 &&
        is_listed(standard_spelling(tokens_[at - 1].text),
                  {"_BitInt", "typeof", "_Atomic", "__attribute__"})) {
      specifier_depth_ = open_.size();
    } else if (token.is("[") || token.is(")") || (token.is("(") && !tokens_[at + 1].is("*"))) {
      piece_.name_offset = std::min<size_t>(piece_.name_offset, token.range.begin);
    }
  }

  const JsonValue& value_;
  Piece::Kind kind_;
  Piece piece_;
  Tokens tokens_;
  std::string open_;  ///< The closing brackets that are due.
  std::optional<size_t> specifier_depth_;
};

}  // namespace

Piece checked_piece(const JsonValue& value, Piece::Kind kind) { return PieceChecker(value, kind).run(); }

bool is_c_name(std::string_view text) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; };
  return !text.empty() && is_letter(text[0]) && !is_keyword(text) && text != "_Pragma" &&
         std::ranges::all_of(text, [&](char c) { return is_letter(c) || (c >= '0' && c <= '9'); });
}

const std::string& checked_name(const JsonValue& value) {
  if (!is_c_name(value.as_string())) {
    value.fail("must be a name that C allows: letters, digits and `_`, and not a keyword");
  }
  return value.text;
}

}  // namespace polyplay::frontend
