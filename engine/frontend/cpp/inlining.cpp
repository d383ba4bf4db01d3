// Writes out a call of a function that only returns an expression, such as `operator()` of a matrix. The body
// is read again with the arguments in place of the parameters, and the call keeps its own text.
//
// A guard cannot name a private member that no getter returns. If the accessor is `cells_[i * n_ + j]`, it
// can still measure them: the storage starts at `&m(0, 0)`, and `n_` is `&m(1, 0) - &m(0, 0)`.
#include <algorithm>

#include "frontend/cpp/reader.h"

namespace polyplay::frontend::cpp {
namespace {

/// Each monomial lists the indices of its variables in order. Coefficients count modulo 2^64.
using Polynomial = std::map<std::vector<int>, unsigned long long>;

/// Works an offset out for fixed values of an accessor's arguments.
class OffsetEvaluator {
 public:
  /// The argument `one` is 1, if there is such a one, and the others are 0.
  OffsetEvaluator(const std::vector<ExprPtr>& arguments, const Expr* one)
      : arguments_(arguments), one_(one) {}

  /// Absent unless it is a polynomial in stand-ins.
  std::optional<Polynomial> value(const Expr& expr) const {
    if (std::ranges::count(arguments_, &expr, &ExprPtr::get) > 0) return constant(&expr == one_);
    if (!expr.type->is_integer() || expr.type->bits < 32) return std::nullopt;
    if (expr.kind == Expr::kInteger) return constant(expr.value);
    if (expr.kind == Expr::kVariable) return Polynomial{{{expr.variable->index}, 1}};
    if (expr.kind == Expr::kCast) return value(*expr.operands[0]);
    if (expr.kind != Expr::kBinary) return std::nullopt;
    const std::optional<Polynomial> left = value(*expr.operands[0]);
    const std::optional<Polynomial> right = value(*expr.operands[1]);
    const bool left_is_zero = left && left->empty();
    if (expr.op == Op::kMultiply && (left_is_zero || (right && right->empty()))) return Polynomial{};
    if (expr.op == Op::kDivide && left_is_zero && constant_value(*expr.operands[1]) > 0) return Polynomial{};
    if (!left || !right) return std::nullopt;
    if (expr.op == Op::kMultiply) return product(*left, *right);
    if (expr.op != Op::kAdd && expr.op != Op::kSubtract) return std::nullopt;
    Polynomial sum = *left;
    for (const auto& [monomial, coefficient] : *right)
      add(sum, monomial, expr.op == Op::kAdd ? coefficient : -coefficient);
    return sum;
  }

 private:
  static Polynomial constant(long long number) {
    return number == 0 ? Polynomial{} : Polynomial{{{}, static_cast<unsigned long long>(number)}};
  }

  static void add(Polynomial& sum, const std::vector<int>& monomial, unsigned long long coefficient) {
    if ((sum[monomial] += coefficient) == 0) sum.erase(monomial);
  }

  static std::optional<Polynomial> product(const Polynomial& a, const Polynomial& b) {
    constexpr size_t kMostTerms = 64;
    if (a.size() * b.size() > kMostTerms) return std::nullopt;
    Polynomial result;
    for (const auto& [first, x] : a) {
      for (const auto& [second, y] : b) {
        std::vector<int> both;
        std::ranges::merge(first, second, std::back_inserter(both));
        add(result, both, x * y);
      }
    }
    return result;
  }

  const std::vector<ExprPtr>& arguments_;
  const Expr* one_;
};

/// An address as a pointer variable and what is added to it, outermost subscript last.
struct Address {
  const Variable* base = nullptr;
  std::vector<const Expr*> offsets;
  bool has_rows = false;  ///< The offsets count in different units.
};

Address address_in(const Expr& pointer, Address found) {
  const Expr* place =
      pointer.op == Op::kAddressOf || pointer.kind == Expr::kCast ? pointer.operands[0].get() : nullptr;
  if (pointer.kind == Expr::kVariable) {
    found.base = pointer.variable;
  } else if (pointer.kind == Expr::kCast && place->type->kind == Type::kPointer) {
    if (same_representation(*place->type, *pointer.type)) return address_in(*place, found);
  } else if (place && place->kind == Expr::kSubscript && place->type->kind != Type::kPointer) {
    found.has_rows |= place->type->kind == Type::kArray;
    found.offsets.push_back(place->operands[1].get());
    return address_in(*place->operands[0], found);
  } else if (pointer.kind == Expr::kBinary && pointer.op == Op::kAdd &&
             pointer.operands[1]->type->is_integer()) {
    found.offsets.push_back(pointer.operands[1].get());
    return address_in(*pointer.operands[0], found);
  }
  return found;
}

}  // namespace

/// The position of the expression, if the body is `return` of one after nothing but assertions. One that
/// fails ends the program whatever the order of the statements, so the model can leave them out.
std::optional<size_t> Reader::returned_expression(const Routine& routine) {
  if (!routine.body) return std::nullopt;
  size_t at = routine.body + 1;
  while (in_.token(at).is("assert") && in_.token(at + 1).is("(") && !find("assert")) {
    const size_t end = after_brackets(at + 1);
    for (at += 2; at < end; ++at) {
      const Token& token = in_.token(at);
      const bool assigns =
          token.kind == Token::kPunctuator && token.text.ends_with('=') && !is_comparison(token.text);
      const bool calls = token.is("(") && in_.token(at - 1).kind == Token::kIdentifier &&
                         !is_one_of(in_.token(at - 1).text, {"size", "rows", "cols", "empty"});
      if (assigns || calls || token.is("++") || token.is("--")) return std::nullopt;
    }
    at += in_.token(at).is(";");
  }
  const bool is_all = in_.token(at).is("return") && end_of_clause(at, false) + 2 == routine.end;
  return is_all ? std::optional(at + 1) : std::nullopt;
}

/// What each parameter stands for. A number is converted as the call converts it.
std::vector<ExprPtr> Reader::passed(const Candidate& callee, const std::vector<ExprPtr>& arguments) {
  std::vector<ExprPtr> values;
  for (size_t k = 0; k < arguments.size(); ++k) {
    const Declared& parameter = callee.signature.parameters[k];
    const Type& type = *parameter.type;
    const ExprPtr& argument = arguments[k];
    require_repeatable(*argument);
    const bool is_same = same_representation(type, *build_.decay(argument)->type);
    if (is_arithmetic(type) ? is_arithmetic(*argument->type)
                            : type.kind == Type::kPointer && is_same && !points_at_object(type)) {
      values.push_back(build_.cast(argument, unqualified(parameter.type), argument->range));
    } else if (type.kind == Type::kRecord && is_same && (parameter.is_reference || is_trivial(type))) {
      values.push_back(argument);
    } else {
      not_read("polyplay does not follow this argument into " + ticked(callee.routine->name) + ".",
               argument->range);
    }
  }
  return values;
}

ExprPtr Reader::inlined(const Candidate& callee, const ExprPtr& self, const std::vector<ExprPtr>& arguments,
                        SourceRange call) {
  constexpr int kDeepestCalls = 8;
  const Routine& routine = *callee.routine;
  const std::string name = ticked(routine.name);
  const std::optional<size_t> expression_at = returned_expression(routine);
  if (routine.is_virtual) not_read(name + " is virtual, so another function may run in its place.", call);
  if (!routine.body) not_read(name + " is not defined in this file or its headers.", call);
  if (!expression_at || here_.inlined_calls == kDeepestCalls)
    not_read(name + " does more than return an expression, so polyplay cannot tell what it touches.", call);
  const Declared& declared = callee.signature.result;
  ExprPtr result;
  const std::optional<Error> failure = attempt([&] {
    const Visit there(*this, new_space(Space::kLocal, callee.scope), *expression_at);
    build_.is_inlining = true;
    ++here_.inlined_calls;
    here_.self = self;
    for (size_t k = 0; k < arguments.size(); ++k) {
      if (const std::optional<size_t> at = callee.signature.parameters[k].name)
        declare(in_.token(*at).text).argument = arguments[k];
    }
    result = expression();
    in_.expect(";", "after the value");
    require_repeatable(*result);
    const TypePtr type = declared.is_auto ? exact_type(*result) : declared.type;
    const bool is_whole =
        type->kind == Type::kRecord ||
        (declared.is_reference && (result->type->kind == Type::kArray || result->type->length));
    const bool is_same =
        same_representation(*type, *result->type) || same_representation(*type, *as_declared(result->type));
    if (is_whole ? !declared.is_reference || !is_same : !is_arithmetic(*type) && type->kind != Type::kPointer)
      not_read("It returns an object, whose constructor may do anything.", call);
    if (is_whole || (is_same && !result->type->length)) return;
    if (declared.is_reference) not_read("It returns a reference to a temporary.", call);
    result = build_.cast(result, unqualified(type), result->range);
  });
  if (!failure) return result;
  const std::string& why = failure->diagnostic.message;
  not_read(here_.inlined_calls > 0 ? why : "polyplay cannot write out " + name + ". " + why, call);
}

/// The object as the function needs it.
std::string Reader::callable_text(const Path& object, const Routine& routine) {
  if (routine.is_const || !object.type->is_const) return object.text;
  return "const_cast<" + object.type->spelling + " &>(" + object.text + ")";
}

void Reader::measure_private_parts(const Candidate& accessor, const Path& object, const Expr& result,
                                   const std::vector<ExprPtr>& arguments) {
  const bool is_element = accessor.signature.result.is_reference && result.kind == Expr::kSubscript;
  const auto is_index = [](const ExprPtr& one) { return one->type->kind == Type::kInteger; };
  if (!std::ranges::all_of(arguments, is_index) || (!is_element && result.type->kind != Type::kPointer))
    return;
  const bool is_row = is_element && result.type->kind == Type::kArray;
  if (is_element && !is_row && !is_arithmetic(*result.type)) return;
  const Address address = is_element
                              ? address_in(*result.operands[0], {nullptr, {result.operands[1].get()}, is_row})
                              : address_in(result, {});
  if (!address.base || !address.base->stand_in) return;
  const auto offset = [&](const Expr* one) -> std::optional<Polynomial> {
    Polynomial sum;
    for (const Expr* part : address.offsets) {
      const std::optional<Polynomial> value = OffsetEvaluator(arguments, one).value(*part);
      if (!value || (!value->empty() && !sum.empty())) return std::nullopt;
      if (!value->empty()) sum = *value;
    }
    return sum;
  };
  const std::string& name = accessor.routine->name;
  const auto text_at = [&](const Expr* one) {
    std::string list;
    for (const ExprPtr& argument : arguments) {
      const std::string& type = argument->type->spelling;
      list += (list.empty() ? "" : ", ") + (type == "int" ? "" : "(" + type + ")") +
              (argument.get() == one ? "1" : "0");
    }
    const std::string whole = callable_text(object, *accessor.routine);
    const std::string call = name == "operator[]"   ? whole + "[" + list + "]"
                             : name == "operator()" ? whole + "(" + list + ")"
                                                    : member_text(whole, name) + "(" + list + ")";
    return (is_element ? "&" : "") + call + (is_row ? "[0]" : "");
  };
  if (offset(nullptr) != Polynomial{}) return;
  if (StandIn& start = *program_.variables[address.base->index].stand_in; start.value.empty()) {
    start.value = "(" + text_at(nullptr) + ")";
    start.may_fault = true;
  }
  for (const ExprPtr& argument : arguments) {
    const std::optional<Polynomial> step = address.has_rows ? std::nullopt : offset(argument.get());
    if (!step || step->size() != 1 || step->begin()->first.size() != 1 || step->begin()->second != 1)
      continue;
    std::optional<StandIn>& stride = program_.variables[step->begin()->first[0]].stand_in;
    if (!stride || !stride->value.empty()) continue;
    stride->value = "(" + text_at(argument.get()) + " - " + text_at(nullptr) + ")";
    stride->may_fault = stride->is_measured = true;
  }
}

}  // namespace polyplay::frontend::cpp
