// Expressions (C11 6.5), by precedence climbing.
#include <algorithm>
#include <utility>

#include "frontend/c/literals.h"
#include "frontend/c/parser.h"
#include "program/operators.h"

namespace polyplay::frontend {
namespace {

bool is_assignment(const Token& token) {
  return token.kind == Token::kPunctuator && token.text.ends_with('=') && !is_comparison(token.text);
}

/// The graph would lack the edges of a jump out of a statement expression.
void refuse_hidden_jumps(std::span<const Token> tokens) {
  for (const Token& token : tokens) {
    if (token.is("return") || token.is("goto") || token.is("break") || token.is("continue")) {
      fail_input("unsupported", "polyplay cannot follow a " + ticked(token.text) + " inside an expression.",
                 token.range);
    }
  }
}

}  // namespace

ExprPtr Parser::expression() {
  const size_t first = in_.position();
  ExprPtr left = assignment();
  while (in_.accept(",")) {
    const ExprPtr right = assignment();
    left = build_.binary(",", left, right, in_.range_since(first));
  }
  return left;
}

ExprPtr Parser::assignment() {
  const size_t first = in_.position();
  ExprPtr target = conditional();
  if (!is_assignment(in_.peek())) return target;
  const Nesting nesting(depth_, in_.peek().range);
  const std::string op(in_.take().text);
  const ExprPtr value = assignment();
  return written_since(first, build_.assign(op, target, value, in_.range_since(first)));
}

ExprPtr Parser::conditional() {
  const size_t first = in_.position();
  ExprPtr test = binary(kLogicalOr);
  if (!in_.accept("?")) return test;
  const Nesting nesting(depth_, in_.peek().range);
  if (in_.accept(":")) {
    const TypePtr type = common_type(test->type, conditional()->type);
    return opaque(first, type);
  }
  const ExprPtr then = expression();
  in_.expect(":", "after the first choice of `?`");
  const ExprPtr otherwise = conditional();
  return build_.conditional(test, then, otherwise, in_.range_since(first));
}

ExprPtr Parser::binary(int at_least) {
  const size_t first = in_.position();
  ExprPtr left = unary();
  for (int level = binary_precedence(in_.peek().text); level >= at_least;
       level = binary_precedence(in_.peek().text)) {
    const std::string op(in_.take().text);
    const ExprPtr right = binary(level + 1);
    left = written_since(first, build_.binary(op, left, right, in_.range_since(first)));
  }
  return left;
}

ExprPtr Parser::unary() {
  const Nesting nesting(depth_, in_.peek().range);
  const size_t first = in_.position();
  const std::string op(standard_spelling(in_.peek().text));
  if (in_.accept("__extension__")) return unary();
  if (op == "sizeof" || op == "_Alignof") return size_of(first, op == "_Alignof");
  if (at_cast()) return cast(first);
  if (op == "__real__" || op == "__imag__") {
    in_.take();
    unary();
    return opaque(first, unknown_type());
  }
  const bool steps = op == "++" || op == "--";
  if (!steps && (op.size() != 1 || op.find_first_of("+-!~*&") != 0)) return postfix(primary(), first);
  in_.take();
  const ExprPtr operand = unary();
  if (op == "&") note_address_taken(*operand);
  const SourceRange range = in_.range_since(first);
  return written_since(
      first, steps ? build_.increment(op, operand, false, range) : build_.unary(op, operand, range));
}

/// A type from an absent header shows by what follows it: `(real *)p`, `(real)n`.
bool Parser::at_cast() const {
  if (!in_.peek().is("(")) return false;
  if (at_type(1)) return true;
  if (!in_.at_name(1) || lookup(in_.peek(1).text)) return false;
  if (in_.peek(2).is(")")) return in_.at_name(3) || in_.peek(3).kind == Token::kNumber;
  return in_.peek(2).is("*") && (in_.peek(3).is(")") || (in_.peek(3).is("*") && in_.peek(4).is(")")));
}

ExprPtr Parser::cast(size_t first) {
  in_.take();
  const TypePtr type = type_name();
  in_.expect(")", "after the type");
  if (!in_.peek().is("{")) {
    const ExprPtr operand = unary();
    return build_.cast(operand, unqualified(type), in_.range_since(first));
  }
  in_.skip_brackets();  // A compound literal is an object of its own.
  return postfix(opaque(first, type), first);
}

ExprPtr Parser::size_of(size_t first, bool alignment) {
  in_.take();
  const bool outer = std::exchange(in_sizeof_, true);
  TypePtr type;
  if (at_cast()) {
    in_.take();
    type = type_name();
    in_.expect(")", "after the type");
  } else {
    type = unary()->type;
    if (alignment) type = realigned(type);  // An object may be aligned more than its type, or less.
  }
  in_sizeof_ = outer;
  const SourceRange range = in_.range_since(first);
  const Type* inner = type.get();
  while (inner->kind == Type::kArray && inner->length) inner = inner->element.get();
  if (inner->record) rely(range, record_ranges_[inner->record]);
  const bool has_name = inner->kind != Type::kArray && (inner->element || !inner->spelling.empty());
  if (!alignment && has_name) return build_.size_of(type, range);
  const auto bytes = alignment ? alignment_of(*type) : size_in_bytes(*type);
  return bytes ? build_.integer(*bytes, size_type(), range) : opaque(first, size_type());
}

ExprPtr Parser::postfix(ExprPtr operand, size_t first) {
  for (;; operand = written_since(first, operand)) {
    const std::string op(in_.peek().text);
    if (in_.accept("[")) {
      const ExprPtr index = expression();
      in_.expect("]", "after the subscript");
      if (index->op == Op::kComma && operand->kind == Expr::kVariable &&
          operand->variable->storage == Variable::kFree) {
        fail_input("comma-subscript", "In C a comma in a subscript throws away what is before it.",
                   index->range, {"Write `A[i][j]` for an element of a matrix."});
      }
      operand = build_.subscript(operand, index, in_.range_since(first));
    } else if (in_.accept("(")) {
      std::vector<ExprPtr> arguments;
      if (!in_.peek().is(")")) {
        do {
          arguments.push_back(assignment());
        } while (in_.accept(","));
      }
      in_.expect(")", "after the arguments");
      operand = build_.call(operand, arguments, in_.range_since(first));
    } else if (in_.accept(".") || in_.accept("->")) {
      const std::string name(in_.expect_name("a member's name").text);
      if (op == "->") operand = build_.unary("*", operand, operand->range);
      if (operand->type->record) rely(in_.range_since(first), record_ranges_[operand->type->record]);
      operand = build_.member(operand, name, in_.range_since(first));
    } else if (in_.accept("++") || in_.accept("--")) {
      operand = build_.increment(op, operand, true, in_.range_since(first));
    } else {
      return operand;
    }
  }
}

ExprPtr Parser::primary() {
  const size_t first = in_.position();
  const Token& token = in_.peek();
  if (token.kind == Token::kNumber || token.kind == Token::kCharacter)
    return written_since(first, build_.make(read_literal(in_.take())));
  if (token.kind == Token::kString) return strings();
  const bool takes_types = token.is("_Generic") || token.text.ends_with("va_arg") || token.is("offsetof") ||
                           token.is("__builtin_offsetof") || token.is("__builtin_types_compatible_p");
  if ((takes_types && in_.peek(1).is("(")) || (token.is("(") && in_.peek(1).is("{"))) {
    if (takes_types) in_.take();
    in_.skip_brackets();
    refuse_hidden_jumps(in_.tokens_since(first));
    return opaque(first, unknown_type());
  }
  if (in_.at_name()) return name_expression();
  if (!in_.accept("(")) in_.fail_expected("an expression");
  ExprPtr inner = expression();
  in_.expect(")", "to close the parenthesis");
  return parenthesised_since(first, inner);
}

/// Adjacent literals, and between them macros of absent headers such as `PRId64`.
ExprPtr Parser::strings() {
  const size_t first = in_.position();
  while (in_.peek().kind == Token::kString || (in_.peek().text.starts_with("PRI") && in_.at_name()))
    in_.take();
  return build_.make({.kind = Expr::kString,
                      .type = array_of(integer_type(8, true, "char"), nullptr),
                      .text = spell(in_.tokens_since(first)),
                      .range = in_.range_since(first)});
}

ExprPtr Parser::initializer() {
  if (!in_.peek().is("{")) return assignment();
  const size_t first = in_.position();
  Expr list{.kind = Expr::kInitializer, .type = unknown_type()};
  braced_list(list);
  list.range = in_.range_since(first);
  return build_.make(std::move(list));
}

void Parser::braced_list(Expr& list) {
  const Nesting nesting(depth_, in_.take().range);
  list.text += '{';
  while (!in_.peek().is("}")) {
    const size_t first = in_.position();
    while (in_.peek().is(".") || in_.peek().is("[")) {
      if (in_.accept(".")) {
        list.text += "." + std::string(in_.expect_name("a member's name").text);
      } else {
        in_.take();
        list.text += "[" + std::to_string(constant(integer_type(64, true), "an index"));
        if (in_.accept("..."))
          list.text += " ... " + std::to_string(constant(integer_type(64, true), "an index"));
        in_.expect("]", "after the index");
        list.text += ']';
      }
    }
    if (in_.position() > first) {
      in_.expect("=", "after the designator");
      list.text += " = ";
    }
    if (in_.peek().is("{")) {
      braced_list(list);
    } else {
      list.operands.push_back(build_.decay(assignment()));
      list.text += '@';
    }
    if (!in_.accept(",") || in_.peek().is("}")) break;
    list.text += ", ";
  }
  in_.expect("}", "after the initial values");
  list.text += '}';
}

long long Parser::constant(const TypePtr& type, std::string_view what) {
  const ExprPtr expr = conditional();
  const auto value = constant_value(*build_.convert(expr, type));
  if (!value) {
    fail_input(
        "not-constant",
        "Expected an integer constant as " + std::string(what) + ", but found " + ticked(to_c(*expr)) + ".",
        expr->range);
  }
  return *value;
}

}  // namespace polyplay::frontend
