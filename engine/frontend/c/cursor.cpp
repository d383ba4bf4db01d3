// Every error here names what was expected and what was found.
#include "frontend/c/cursor.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "support/utf8.h"

namespace polyplay::frontend {
namespace {

int bracket_step(const Token& token) {
  if (token.kind != Token::kPunctuator) return 0;
  const char c = token.text[0];
  return (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
}

}  // namespace

std::string_view standard_spelling(std::string_view word) {
  // clang-format off
  static const std::unordered_map<std::string_view, std::string_view> kAliases = {
      {"__restrict", "restrict"}, {"__restrict__", "restrict"}, {"__inline", "inline"}, {"__inline__", "inline"},
      {"__forceinline", "inline"}, {"__const", "const"}, {"__const__", "const"}, {"__volatile", "volatile"},
      {"__volatile__", "volatile"}, {"__signed", "signed"}, {"__signed__", "signed"}, {"__asm", "asm"},
      {"__asm__", "asm"}, {"__typeof", "typeof"}, {"__typeof__", "typeof"}, {"__attribute", "__attribute__"},
      {"__alignof", "_Alignof"}, {"__alignof__", "_Alignof"}, {"alignof", "_Alignof"}, {"alignas", "_Alignas"},
      {"__thread", "_Thread_local"}, {"thread_local", "_Thread_local"}, {"__complex__", "_Complex"},
      {"static_assert", "_Static_assert"}, {"__float128", "_Float128"}, {"__fp16", "_Float16"}};
  // clang-format on
  const auto found = kAliases.find(word);
  return found == kAliases.end() ? word : found->second;
}

bool is_keyword(std::string_view word) {
  // clang-format off
  static const std::unordered_set<std::string_view> kKeywords = {
      "asm", "auto", "break", "case", "char", "const", "continue", "default", "do", "double", "else", "enum",
      "extern", "float", "for", "goto", "if", "inline", "int", "long", "register", "restrict", "return", "short",
      "signed", "sizeof", "static", "struct", "switch", "typedef", "typeof", "union", "unsigned", "void",
      "volatile", "while", "_Alignas", "_Alignof", "_Atomic", "_BitInt", "_Bool", "_Complex", "_Float16",
      "_Float128", "_Generic", "_Noreturn", "_Static_assert", "_Thread_local", "__attribute__", "__declspec",
      "__extension__", "__int128"};
  // clang-format on
  return kKeywords.contains(standard_spelling(word));
}

void Cursor::expect(std::string_view text, std::string_view purpose) {
  if (!accept(text)) fail_expected(ticked(text) + " " + std::string(purpose));
}

const Token& Cursor::expect_name(std::string_view what) {
  if (!at_name()) fail_expected(std::string(what));
  return take();
}

void Cursor::fail_expected(const std::string& what) const {
  const Token& found = peek();
  // What is missing at the end of a line belongs there, not on the next.
  const bool ends_line = at_ > 0 && (at_end() || (found.starts_line && what.starts_with("`;`")));
  std::vector<std::string> notes;
  if (found.kind == Token::kStray && found.text.find_first_of("\"'") != std::string_view::npos) {
    notes.emplace_back("This quote is not closed on its line.");
  } else if (found.kind == Token::kStray && !is_utf8(found.text)) {
    notes.emplace_back("This byte is not UTF-8. Only comments and strings may be in another encoding.");
  }
  if (found.from_macro) notes.emplace_back("That comes from the expansion of a macro.");
  fail_input(
      "expected",
      "Expected " + what + ", but " + (at_end() ? "the text ends" : "found " + ticked(found.text)) + ".",
      token(at_ - ends_line).range, notes);
}

void Cursor::skip_brackets() {
  if (bracket_step(peek()) != 1) fail_expected("`(`");
  for (int depth = bracket_step(take()); depth > 0; depth += bracket_step(take())) {
    if (at_end()) fail_expected("a closing bracket");
  }
}

size_t Cursor::end_of_item(size_t first) const {
  int braces = 0;
  int others = 0;
  size_t at = first;
  for (; token(at).kind != Token::kEnd; ++at) {
    const Token& next = token(at);
    if (next.is("}") && braces == 0) break;
    int& depth = next.is("{") || next.is("}") ? braces : others;
    depth = std::max(depth + bracket_step(next), 0);
    const bool ends = braces == 0 && (next.is("}") || (next.is(";") && others == 0));
    if (ends && !token(at + 1).is("else")) return at + 1;
  }
  return at;
}

std::span<const Token> Cursor::tokens_since(size_t first) const {
  return std::span(text_.tokens).subspan(first, std::max<size_t>(at_ - first, 1));
}

SourceRange Cursor::range_since(size_t first) const { return text_.uses.cover(tokens_since(first)); }

SourceRange Cursor::outer_range_since(size_t first) const {
  return join(text_.uses.outermost(token(first)), text_.uses.outermost(tokens_since(first).back()));
}

bool Cursor::has_gap_before(size_t position) const {
  if (position == 0) return true;
  const SourceRange before = text_.uses.outermost(token(position - 1));
  const SourceRange after = text_.uses.outermost(token(position));
  return before.file != after.file || before.end <= after.begin;
}

bool Cursor::is_whole_since(size_t first) const {
  return has_gap_before(first) && has_gap_before(at_) && token(first).range.file == token(at_ - 1).range.file;
}

std::span<const Directive> Cursor::marks_before(size_t first, size_t last) const {
  return {std::ranges::lower_bound(text_.marks, first, {}, &Directive::next_token),
          std::ranges::lower_bound(text_.marks, std::max(first, last), {}, &Directive::next_token)};
}

}  // namespace polyplay::frontend
