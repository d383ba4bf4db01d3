#include "codegen/mlir/fragments.h"

#include "frontend/words.h"

namespace polyplay::codegen::to_mlir {
namespace {

bool is_type_word(std::string_view word) {
  constexpr std::string_view kWords = " void _Bool char short int long signed unsigned float double const ";
  return !word.empty() && kWords.find(" " + std::string(word) + " ") != std::string_view::npos;
}

class FragmentParser {
 public:
  explicit FragmentParser(const frontend::Tokens& tokens) : next_(tokens.begin()) {}

  std::optional<Value> whole() {
    Value value = conditional();
    if (has_failed_ || next_->kind != frontend::Token::kEnd) return std::nullopt;
    return value;
  }

 private:
  bool accept(std::string_view word) {
    if (!next_->is(word)) return false;
    ++next_;
    return true;
  }

  void expect(std::string_view word) { has_failed_ |= !accept(word); }

  Value conditional() {
    Value condition = operation(kLogicalOr);
    if (!accept("?")) return condition;
    Value then = conditional();
    expect(":");
    return selection(std::move(condition), std::move(then), conditional());
  }

  Value operation(int loosest) {
    Value left = operand();
    while (binary_precedence(next_->text) >= loosest) {
      const Op op = binary_operator(next_++->text);
      left = binary(std::move(left), op, operation(precedence_of(op) + 1));
    }
    return left;
  }

  Value operand() {
    if (const Op op = unary_operator(next_->text); op != Op::kNone) {
      ++next_;
      return unary(op, operand());
    }
    if (next_->is("(") && is_type_word(next_[1].text)) {
      std::string spelling;
      for (++next_; is_type_word(next_->text); ++next_)
        spelling.append(spelling.empty() ? "" : " ").append(next_->text);
      TypePtr type = resolved(type_named(spelling));
      if (accept("*")) type = pointer_to(type);
      expect(")");
      return cast(type, operand());
    }
    Value value = primary();
    while (accept("[")) {
      value = subscript(std::move(value), conditional());
      expect("]");
    }
    return value;
  }

  Value primary() {
    if (accept("(")) {
      Value inner = conditional();
      expect(")");
      return inner;
    }
    const std::string word(next_->text);
    const frontend::Token::Kind kind = next_->kind;
    has_failed_ |= kind != frontend::Token::kNumber && kind != frontend::Token::kIdentifier;
    if (has_failed_) return {};
    ++next_;
    if (kind == frontend::Token::kNumber) return number(word);
    if (!accept("(")) return named(word);
    std::vector<Value> arguments;
    while (!has_failed_ && !accept(")")) {
      if (!arguments.empty()) expect(",");
      arguments.push_back(conditional());
    }
    return call(word, std::move(arguments));
  }

  frontend::Tokens::const_iterator next_;
  bool has_failed_ = false;
};

}  // namespace

std::optional<Value> parse_fragment(const std::string& text) {
  const Words words(text);
  return FragmentParser(words.tokens()).whole();
}

TypePtr resolved(const TypePtr& type) {
  if (!type || type->kind != Type::kUnknown) return type;
  const std::set<std::string> words = names_in(type->spelling);
  Type own{.kind = Type::kInteger,
           .bits = 32,
           .is_signed = !words.contains("unsigned"),
           .spelling = type->spelling};
  for (const auto& [word, bits] :
       {std::pair{"_Bool", 1}, {"char", 8}, {"short", 16}, {"long", 64}, {"double", 64}}) {
    if (words.contains(word)) own.bits = bits;
  }
  if (words.contains("float") || words.contains("double")) own.kind = Type::kFloating;
  if (words.contains("_Bool")) own.kind = Type::kBool;
  if (words.contains("void")) own.kind = Type::kVoid;
  return std::make_shared<Type>(std::move(own));
}

}  // namespace polyplay::codegen::to_mlir
