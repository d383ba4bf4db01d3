#include "frontend/preprocess/pragmas.h"

#include <algorithm>

#include "frontend/preprocess/clauses.h"
#include "support/sorting.h"

namespace polyplay::frontend {
namespace {

bool starts_with_one(std::span<const Token> words, std::initializer_list<std::string_view> prefixes) {
  const std::string text = spell(words.first(std::min<size_t>(words.size(), 3)));
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

/// Whether it may move the members of structures, as `pack` does.
bool changes_layout(std::span<const Token> words) {
  return !words.empty() && (words[0].is("pack") || words[0].is("ms_struct") || words[0].is("options"));
}

bool is_loop_keyword(const Token& token) { return token.is("for") || token.is("while") || token.is("do"); }

/// Whether the use of a macro gave no token, and stands where a statement may start. Another compilation may
/// define it as a pragma.
bool is_empty_prefix(const Preprocessed& text, SourceRange use, size_t next_token) {
  const Token& next = text.tokens[next_token];
  const SourceRange after = text.uses.outermost(next);
  if (after.file != use.file || after.begin < use.end) return false;
  if (next.kind != Token::kIdentifier && !next.is("{")) return false;
  if (next_token == 0) return true;
  const Token& before = text.tokens[next_token - 1];
  return before.is(";") || before.is("{") || before.is("}") || before.is(")") || before.is(":") ||
         before.is("else") || before.is("do");
}

/// A hint must leave with its loop. One that cannot, because a directive stands between them, binds it.
void bind_parted_hints(Preprocessed& text) {
  std::vector<Directive>& marks = text.marks;
  bool is_parted = false;
  for (size_t k = marks.size(); k-- > 0;) {
    Directive& mark = marks[k];
    if (k + 1 == marks.size() || marks[k + 1].next_token != mark.next_token) is_parted = false;
    if (mark.kind == Directive::kHint && !mark.pragmas.empty()) {
      const Token& next = text.tokens[mark.next_token];
      const bool is_openmp = std::ranges::any_of(mark.pragmas, is_directive_for_threads);
      const auto has_macro = [&](const Tokens& words) { return hides_clauses(words, text); };
      if ((is_parted && is_loop_keyword(next)) ||
          (is_openmp && (!next.is("for") || std::ranges::any_of(mark.pragmas, has_macro)))) {
        mark.kind = Directive::kBinding;
      }
    }
    is_parted |= !mark.keeps_hints_attached();
  }
}

}  // namespace

Directive::Kind classify_pragma(std::span<const Token> words) {
  if (!words.empty() && words[0].is("scop")) return Directive::kScop;
  if (!words.empty() && words[0].is("endscop")) return Directive::kEndScop;
  if (!words.empty() && words[0].is("polyplay")) return Directive::kScript;
  if (is_directive_for_threads(words)) return classify_directive(words);
  if (starts_with_one(words, {"STDC", "clang fp", "float_control", "fp_contract", "fenv_access"}))
    return Directive::kBinding;
  if (starts_with_one(words, {"GCC diagnostic", "clang diagnostic", "warning", "message", "region",
                              "endregion", "mark", "weak"})) {
    return Directive::kRemark;
  }
  return changes_layout(words) || starts_with_one(words, {"push_macro", "pop_macro", "once"})
             ? Directive::kDefinition
             : Directive::kHint;
}

Directive::Kind classify_choice(const std::vector<Tokens>& pragmas, const Conditional& conditional) {
  std::set<Directive::Kind> kinds;
  for (const Tokens& words : pragmas) kinds.insert(classify_pragma(words));
  if (kinds.contains(Directive::kBinding)) return Directive::kBinding;
  if (!kinds.contains(Directive::kHint) || std::ranges::none_of(pragmas, is_directive_for_threads))
    return *kinds.rbegin();
  // New code prints a directive under no condition. That is the same only where OpenMP itself is the
  // condition, and the directive does nothing without it: `-fopenmp-simd` obeys `simd` but sets no `_OPENMP`.
  const bool asks_for_openmp =
      conditional.lines.size() == 2 && conditional.tests.size() == 1 &&
      std::set<std::string_view>{"defined(_OPENMP)", "defined _OPENMP", "_OPENMP"}.contains(
          conditional.tests[0].condition);
  const auto has = [&](const char* word) { return std::ranges::count(pragmas[0], word, &Token::text) > 0; };
  return asks_for_openmp && pragmas.size() == 1 && !(has("simd") && has("reduction")) ? Directive::kHint
                                                                                      : Directive::kBinding;
}

void collect_marks(Preprocessed& text, int c_file) {
  Tokens& tokens = text.tokens;
  std::vector<size_t> kept_before(tokens.size());
  std::set<SourceRange> pragma_uses;
  size_t kept = 0;
  for (size_t at = 0; at < tokens.size(); ++at) {
    kept_before[at] = kept;
    if (!tokens[at].is("_Pragma") || at + 4 >= tokens.size() || tokens[at + 2].kind != Token::kString) {
      tokens[kept++] = tokens[at];
      continue;
    }
    const std::string_view literal = tokens[at + 2].text;
    Tokens words = lex(std::string(literal.substr(1, literal.size() - 2)), SourceRange::kNowhere, text.pool);
    words.pop_back();
    const SourceRange range = join(text.uses.outermost(tokens[at]), text.uses.outermost(tokens[at + 3]));
    if (range.file == c_file) text.marks.push_back({classify_pragma(words), range, kept, {}, {words}});
    pragma_uses.insert(range);
    text.pragmas.push_back(std::move(words));
    std::fill_n(kept_before.begin() + static_cast<std::ptrdiff_t>(at), 4, kept);
    at += 3;
  }
  tokens.resize(kept);
  // Even a pragma that is skipped counts, since another compilation may obey it.
  text.packs_records = std::ranges::any_of(text.pragmas, changes_layout);

  for (const Directive& directive : text.directives) {
    if (directive.range.file != c_file) continue;
    text.marks.push_back(directive);
    text.marks.back().next_token = kept_before[directive.next_token];
  }
  SourceRange outermost;
  for (const Expansion& expansion : text.expansions) {
    if (expansion.range.file != c_file || outermost.contains(expansion.range)) continue;
    outermost = expansion.range;
    const size_t next = kept_before[expansion.next_token];
    if (!pragma_uses.contains(outermost) && is_empty_prefix(text, outermost, next))
      text.marks.push_back({Directive::kHint, outermost, next});
  }
  sort_by(text.marks, [](const Directive& mark) { return std::pair(mark.next_token, mark.range.begin); });
  bind_parted_hints(text);
}

void apply_pragmas_to_globals(const Preprocessed& text, Program& program) {
  std::multimap<std::string_view, const Tokens*> named_by;
  for (const Tokens& words : text.pragmas) {
    if (!starts_with_one(words, {"omp threadprivate", "weak", "redefine_extname"})) continue;
    for (const Token& word : std::span(words).subspan(1)) named_by.emplace(word.text, &words);
  }
  for (Variable& variable : program.variables) {
    if (variable.storage != Variable::kGlobal && variable.storage != Variable::kFree) continue;
    for (auto [at, end] = named_by.equal_range(variable.name); at != end; ++at) {
      const Tokens& words = *at->second;
      variable.is_thread_local |= words[0].is("omp");
      variable.is_weak |= words[0].is("weak") && words[1].is(variable.name);
      variable.is_alias |= !words[0].is("omp") && words.size() > 2 && words[1].is(variable.name);
    }
  }
}

}  // namespace polyplay::frontend
