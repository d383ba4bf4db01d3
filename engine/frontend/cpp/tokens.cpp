// Finding where things end by their brackets alone, for text that is read later or not at all.
#include <algorithm>

#include "frontend/cpp/reader.h"
#include "support/limits.h"

namespace polyplay::frontend::cpp {
namespace {

bool opens_bracket(const Token& token) { return token.is("(") || token.is("[") || token.is("{"); }
bool closes_bracket(const Token& token) { return token.is(")") || token.is("]") || token.is("}"); }

}  // namespace

void not_read(std::string why, SourceRange range) { fail_input("unsupported", std::move(why), range); }

Reader::Visit::Visit(Reader& reader, Space& space, std::optional<size_t> position)
    : reader_(reader),
      outer_(reader.here_),
      was_inlining_(reader.build_.is_inlining),
      nesting_(reader.depth_, reader.in_.peek().range) {
  reader.here_.space = &space;
  if (!position) return;
  return_to_ = reader.in_.position();
  reader.in_.move_to(*position);
  reader.here_.is_half_closed = false;
  reader.here_.argument_lists = 0;
}

Reader::Visit::~Visit() {
  reader_.here_ = std::move(outer_);
  reader_.build_.is_inlining = was_inlining_;
  if (return_to_) reader_.in_.move_to(*return_to_);
}

std::optional<Error> Reader::attempt(const std::function<void()>& read) {
  try {
    read();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.failure != Failure::kInput) throw;
    return error;
  }
}

/// Templates, overloads and tentative readings each visit tokens again, so a short file could take very long.
void Reader::spend(long long steps) {
  check_limit(steps_ += steps, limits::kCppSteps, "steps in reading C++", in_.peek().range);
}

/// `at` is an opening bracket.
size_t Reader::after_brackets(size_t at) {
  Cursor cursor(text_);
  cursor.move_to(at);
  cursor.skip_brackets();
  spend(static_cast<long long>(cursor.position() - at) / 8);
  return cursor.position();
}

/// `at` is a `<`. Absent if what follows cannot be the arguments of a template.
std::optional<size_t> Reader::after_angles(size_t at) {
  for (int depth = 0;;) {
    spend();
    const Token& token = in_.token(at);
    if (token.kind == Token::kEnd || token.is(";") || token.is("{") || closes_bracket(token))
      return std::nullopt;
    depth += token.is("<") - token.is(">") - 2 * token.is(">>");
    at = opens_bracket(token) ? after_brackets(at) : at + 1;
    if (depth <= 0) return at;
  }
}

/// The position of the next `;` or closing bracket that is in no brackets, or of the next such comma.
size_t Reader::end_of_clause(size_t at, bool stops_at_comma) {
  for (;;) {
    const Token& token = in_.token(at);
    if (token.kind == Token::kEnd || token.is(";") || closes_bracket(token) ||
        (stops_at_comma && token.is(",")))
      return at;
    std::optional<size_t> next = opens_bracket(token) ? after_brackets(at) : at + 1;
    if (stops_at_comma && token.kind == Token::kIdentifier && in_.token(at + 1).is("<")) {
      const Entity* entity = find(token.text);
      const bool is_value = entity && entity->is_value();
      if (!is_value) next = after_angles(at + 1);
    }
    at = next.value_or(at + 1);
  }
}

bool Reader::holds_loop(size_t first, size_t last) const {
  const auto tokens = std::span(text_.tokens).subspan(first, last - first);
  return std::ranges::any_of(tokens, [](const Token& token) { return token.is("for") || token.is("while"); });
}

std::string Reader::spelling_since(size_t first) const { return spell(in_.tokens_since(first)); }

}  // namespace polyplay::frontend::cpp
