// An OpenMP loop that makes its own team may be run by one thread, so its pragma is a hint. Every other
// OpenMP construct works with threads that the region cannot see.
#include "frontend/pragmas.h"

#include <algorithm>

namespace polyplay::frontend {

Directive::Kind classify_pragma(std::span<const Token> words) {
  const std::string text = spell(words.first(std::min<size_t>(words.size(), 6)));
  const auto starts = [&](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
  };
  if (!words.empty() && words[0].is("scop")) return Directive::kScop;
  if (!words.empty() && words[0].is("endscop")) return Directive::kEndScop;
  if (starts({"omp parallel for", "omp parallel loop", "omp simd", "omp unroll", "omp tile", "acc loop",
              "acc parallel loop", "acc kernels loop"})) {
    return Directive::kHint;
  }
  if (starts({"omp", "acc ", "STDC", "clang fp"})) return Directive::kBinding;
  return changes_layout(words) || starts({"push_macro", "pop_macro", "once"}) ? Directive::kDefinition
                                                                              : Directive::kHint;
}

bool changes_layout(std::span<const Token> words) {
  return !words.empty() && (words[0].is("pack") || words[0].is("ms_struct") || words[0].is("options"));
}

void collect_marks(Preprocessed& text, int c_file) {
  Tokens& tokens = text.tokens;
  size_t kept = 0;
  auto directive = text.directives.begin();
  for (size_t at = 0; at < tokens.size(); ++at) {
    for (; directive != text.directives.end() && directive->next_token <= at; ++directive) {
      if (directive->range.file == c_file)
        text.marks.push_back({directive->kind, directive->range, kept, directive->macro});
    }
    if (!tokens[at].is("_Pragma") || at + 4 >= tokens.size() || tokens[at + 2].kind != Token::kString) {
      tokens[kept++] = tokens[at];
      continue;
    }
    const std::string_view literal = tokens[at + 2].text;
    const Tokens words =
        lex(std::string(literal.substr(1, literal.size() - 2)), SourceRange::kNowhere, text.pool);
    const SourceRange range = join(text.uses.outermost(tokens[at]), text.uses.outermost(tokens[at + 3]));
    text.packs_records |= changes_layout(words);
    if (range.file == c_file) text.marks.push_back({classify_pragma(words), range, kept});
    at += 3;
  }
  tokens.resize(kept);
}

}  // namespace polyplay::frontend
