// Writes out a call of a function that only names values and returns one, such as `operator()` of a matrix.
// The body is read again with the arguments in place of the parameters, and the call keeps its own text.
#include <algorithm>

#include "frontend/cpp/reader.h"

namespace polyplay::frontend::cpp {

/// Whether the statement at `at` is an `assert` of something without effects. One that fails ends the program
/// whatever the order of the statements, so the model can leave it out.
bool Reader::is_plain_assertion(size_t at) {
  if (!in_.token(at).is("assert") || !in_.token(at + 1).is("(")) return false;
  const size_t end = after_brackets(at + 1);
  for (at += 2; at < end; ++at) {
    const Token& token = in_.token(at);
    const bool assigns =
        token.kind == Token::kPunctuator && token.text.ends_with('=') && !is_comparison(token.text);
    const bool calls = token.is("(") && in_.token(at - 1).kind == Token::kIdentifier &&
                       !is_one_of(in_.token(at - 1).text, {"size", "rows", "cols", "empty"});
    if (assigns || calls || token.is("++") || token.is("--")) return false;
  }
  return in_.token(end).is(";");
}

/// Whether the body ends in its only `return`, with nothing before it but what may be assertions and
/// declarations.
bool Reader::only_returns(const Routine& routine) {
  if (!routine.body) return false;
  for (size_t at = routine.body + 1; at < routine.end; at = end_of_clause(at, false) + 1) {
    const Token& first = in_.token(at);
    if (first.is("return")) return end_of_clause(at, false) + 2 == routine.end;
    const Token& second = in_.token(at + 1);
    const bool may_declare = first.kind == Token::kIdentifier &&
                             !is_one_of(first.text, {"if", "for", "while", "do", "switch"}) &&
                             (second.kind == Token::kIdentifier || is_one_of(second.text, {"::", "&", "*"}));
    if (!may_declare && !is_plain_assertion(at)) return false;
  }
  return false;
}

/// In a function that is being written out, a declaration gives its name to an expression.
void Reader::name_values() {
  const CppSpecifiers specifiers = read_specifiers();
  do {
    Declared declared = read_declarator(specifiers);
    if (!declared.name || specifiers.is_static || specifiers.is_extern || specifiers.is_typedef ||
        !is_one_of(in_.peek().text, {"=", "{", "("}))
      not_read("It has a variable that does more than name a value.", in_.peek().range);
    Initialiser initialiser{.is_given = true};
    const ExprPtr value = initialiser.value = initial_value(declared, initialiser);
    require_repeatable(*value);
    const TypePtr type = deduced(declared, initialiser);
    const bool is_scalar = is_arithmetic(*type) || (type->kind == Type::kPointer && !points_at_object(*type));
    const bool is_same =
        same_representation(*type, *value->type) || same_representation(*type, *as_declared(value->type));
    if (declared.is_reference ? !is_same || value->is_copy : !is_scalar)
      not_read("It makes an object, whose constructor may do anything.", value->range);
    declare(in_.token(*declared.name).text).argument =
        declared.is_reference ? value : build_.cast(value, unqualified(type), value->range);
  } while (in_.accept(","));
  in_.expect(";", "after the declaration");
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
  if (routine.is_virtual) not_read(name + " is virtual, so another function may run in its place.", call);
  if (!routine.body) not_read(name + " is not defined in this file or its headers.", call);
  if (!only_returns(routine) || here_.inlined_calls == kDeepestCalls)
    not_read(name + " does more than return an expression, so polyplay cannot tell what it touches.", call);
  const Declared& declared = callee.signature.result;
  ExprPtr result;
  const std::optional<Error> failure = attempt([&] {
    const Visit there(*this, new_space(Space::kLocal, callee.scope), routine.body + 1);
    build_.is_inlining = true;
    ++here_.inlined_calls;
    here_.self = self;
    for (size_t k = 0; k < arguments.size(); ++k) {
      if (const std::optional<size_t> at = callee.signature.parameters[k].name)
        declare(in_.token(*at).text).argument = arguments[k];
    }
    while (!in_.accept("return")) {
      if (is_plain_assertion(in_.position())) {
        in_.move_to(end_of_clause(in_.position(), false) + 1);
      } else {
        name_values();
      }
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

}  // namespace polyplay::frontend::cpp
