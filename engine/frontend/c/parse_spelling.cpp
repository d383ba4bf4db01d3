// Which expressions have a text of their own, so that generated code can put another in their place and keep
// the author's words around it. Macros are what stands in the way: after `#define T A[i] +`, the `A[i]` of
// `T 1` has none.
#include <algorithm>

#include "frontend/c/parser.h"

namespace polyplay::frontend {
namespace {

/// Whether tokens in a macro's argument are those of one copy of it, each once and in the order of the text.
bool is_one_copy(std::span<const Token> tokens) {
  const Token& first = tokens.front();
  const Token& last = tokens.back();
  return first.spelled && last.spelled && first.range <= last.range &&
         std::ranges::count(tokens, first.range, &Token::range) == 1 &&
         std::ranges::count(tokens, last.range, &Token::range) == 1;
}

}  // namespace

/// Whether a macro supplies the token before or after those from `first` on, which lie in that use of a
/// macro.
bool Parser::borders_macro(size_t first, int use) const {
  const auto is_foreign = [&](const Token& token) { return !token.spelled || token.use != use; };
  return (first > 0 && is_foreign(in_.token(first - 1))) || is_foreign(in_.token(in_.position()));
}

/// Notes how the expression that was just read, from the token at `first` on, is written.
ExprPtr Parser::written_since(size_t first, const ExprPtr& expr) {
  if (build_.is_inlining) return expr;
  const std::span<const Token> tokens = in_.tokens_since(first);
  const MacroUses::Place place = text_.uses.place_of(tokens);
  const auto is_inside = [&](size_t position) { return place.range.contains(in_.token(position).range); };
  const std::shared_ptr<Expr> own = std::const_pointer_cast<Expr>(expr);
  own->borders_macro = borders_macro(first, place.use);
  own->macro_use = place.use;
  own->spelled = place.range == expr->range && (first == 0 || !is_inside(first - 1)) &&
                 !is_inside(in_.position()) && (place.use < 0 || is_one_copy(tokens));
  if (own->spelled && place.use >= 0) argument_uses_[{tokens.front().range, place.range}].push_back(own);
  return expr;
}

/// The same for an expression in parentheses. Where one macro gives both, the macro's use is its text.
ExprPtr Parser::parenthesised_since(size_t first, const ExprPtr& expr) {
  if (build_.is_inlining) return expr;
  if (expr->kind != Expr::kVariable && !expr->spelled && in_.range_since(first) == expr->range)
    return written_since(first, expr);
  const auto is_beside = [&](const Token& token) { return token.spelled && token.use == expr->macro_use; };
  std::const_pointer_cast<Expr>(expr)->is_parenthesised |=
      is_beside(in_.token(first)) && is_beside(in_.token(in_.position() - 1));
  return expr;
}

/// A macro may put one argument to several uses: `#define GET(x) s.x + x`. Then its text cannot be replaced.
void Parser::unspell_shared_arguments() {
  std::map<SourceRange, size_t> copies;
  for (const Token& token : text_.tokens) {
    if (token.use >= 0) ++copies[token.range];
  }
  for (const auto& [ranges, uses] : argument_uses_) {
    const SourceRange start = ranges.first;
    const Expr& one = *uses[0];
    const bool alike = std::ranges::all_of(
        uses, [&](const auto& use) { return use->variable == one.variable && use->op == one.op; });
    const bool spelled = alike && copies[start] == uses.size() && !text_.uses.taken_as_text.contains(start);
    for (const auto& use : uses) use->spelled = spelled;
  }
}

}  // namespace polyplay::frontend
