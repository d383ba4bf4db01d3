// Builds a typed tree by precedence climbing, and leaves the arithmetic to constant_value.
#include "frontend/preprocess/condition.h"

#include "frontend/c/library.h"
#include "frontend/c/literals.h"
#include "frontend/c/types.h"
#include "frontend/c/typing.h"
#include "program/operators.h"

namespace polyplay::frontend {
namespace {

class ConditionParser {
 public:
  ConditionParser(const Tokens& tokens, SourceRange directive) : tokens_(tokens), range_(directive) {}

  ExprPtr whole() {
    ExprPtr value = conditional();
    if (at_ < tokens_.size()) fail("an operator");
    return value;
  }

 private:
  std::string_view peek() const { return at_ < tokens_.size() ? tokens_[at_].text : ""; }
  bool accept(std::string_view text) { return peek() == text && ++at_; }
  [[noreturn]] void fail(const std::string& what) const {
    fail_input("expected", "Expected " + what + " in this directive's condition.",
               at_ < tokens_.size() ? tokens_[at_].range : range_);
  }

  ExprPtr widen(const ExprPtr& value) {
    return build_.cast(value, integer_type(64, value->type->is_signed), range_);
  }

  ExprPtr conditional() {
    const Nesting nesting(depth_, range_);
    ExprPtr test = binary(kLogicalOr);
    if (!accept("?")) return test;
    const ExprPtr then = conditional();
    if (!accept(":")) fail("`:`");
    return build_.conditional(test, then, conditional(), range_);
  }

  ExprPtr binary(int at_least) {
    ExprPtr left = unary();
    while (binary_precedence(peek()) >= at_least) {
      const std::string op(tokens_[at_++].text);
      left = build_.binary(op, left, binary(binary_precedence(op) + 1), range_);
      if (left->type->bits < 64) left = widen(left);
    }
    return left;
  }

  ExprPtr unary() {
    const Nesting nesting(depth_, range_);
    for (const char* op : {"!", "-", "+", "~"}) {
      if (accept(op)) return widen(build_.unary(op, unary(), range_));
    }
    if (accept("(")) {
      ExprPtr inner = conditional();
      if (!accept(")")) fail("`)`");
      return inner;
    }
    if (at_ == tokens_.size()) fail("a value");
    const Token& token = tokens_[at_];
    if (token.kind == Token::kIdentifier) return name();
    if (token.kind != Token::kNumber && token.kind != Token::kCharacter) fail("an integer");
    const Expr literal = read_literal(token);
    if (literal.kind != Expr::kInteger) fail("an integer");
    ++at_;
    const bool is_unsigned = !literal.type->is_signed &&
                             (literal.value < 0 || token.text.find_first_of("uU") != std::string_view::npos);
    return build_.integer(literal.value, integer_type(64, !is_unsigned), range_);
  }

  /// A call, as of `__has_attribute` or of a macro from an absent header, is 0 too.
  ExprPtr name() {
    const std::optional<Expr> known = library_constant(tokens_[at_++].text);
    if (known && known->kind == Expr::kInteger) return widen(build_.make(*known));
    for (int depth = accept("("); depth > 0; ++at_) {
      if (at_ == tokens_.size()) fail("`)`");
      depth += (peek() == "(") - (peek() == ")");
    }
    return build_.integer(0, integer_type(64, true), range_);
  }

  const Tokens& tokens_;
  SourceRange range_;
  size_t at_ = 0;
  int depth_ = 0;
  ExprBuilder build_;
};

}  // namespace

bool evaluate_condition(const Tokens& tokens, SourceRange directive) {
  const auto value = constant_value(*ConditionParser(tokens, directive).whole());
  if (!value) fail_input("no-value", "This condition divides by zero or shifts too far.", directive);
  return *value != 0;
}

}  // namespace polyplay::frontend
