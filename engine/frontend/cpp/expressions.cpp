// Operands: names, casts, and the postfix operators. The binary operators are Parser's, and refuse any class.
#include "frontend/c/library.h"
#include "frontend/c/literals.h"
#include "frontend/cpp/reader.h"

namespace polyplay::frontend::cpp {

/// The type that C++ gives the expression, where C's would be `int`.
TypePtr Reader::exact_type(const Expr& expr) {
  const bool is_test = is_comparison(expr.op) || is_logical(expr.op) || expr.op == Op::kNot;
  if (is_test && expr.kind != Expr::kAssign) return spelled_as(bool_type(), "bool");
  if (expr.kind != Expr::kConditional) return expr.type;
  const TypePtr then = exact_type(without_conversions(*expr.operands[1]));
  const bool is_one_type = same_representation(*then, *exact_type(without_conversions(*expr.operands[2])));
  return is_one_type && is_arithmetic(*then) ? then : expr.type;
}

/// A copy of the node that stands for the tokens since `first`, and is written as `form`.
ExprPtr Reader::shown_as(const ExprPtr& expr, std::string form, std::vector<ExprPtr> shown, size_t first) {
  Expr copy = *expr;
  copy.form = std::move(form);
  copy.shown = std::move(shown);
  copy.range = in_.range_since(first);
  copy.spelled = copy.is_parenthesised = false;
  return build_.make(std::move(copy));
}

ExprPtr Reader::unary() {
  const Nesting nesting(depth_, in_.peek().range);
  const size_t first = in_.position();
  const std::string op(in_.peek().text);
  if (op == "sizeof") return read_size_of(first);
  if (const std::optional<Declared> type = type_in_parentheses()) {
    const ExprPtr operand = unary();
    return converted(operand, *type, first);
  }
  const bool steps = op == "++" || op == "--";
  if (!steps && unary_operator(op) == Op::kNone) return read_postfix(read_primary(), first);
  in_.take();
  const ExprPtr operand = unary();
  if (op == "*" && operand->op == Op::kAddressOf && path_of(*operand->operands[0]))
    return operand->operands[0];
  if (op == "&") note_address_taken(*operand);
  const SourceRange range = in_.range_since(first);
  return written_since(
      first, steps ? build_.increment(op, operand, false, range) : build_.unary(op, operand, range));
}

ExprPtr Reader::read_size_of(size_t first) {
  in_.take();
  const std::optional<Declared> named = type_in_parentheses();
  const ExprPtr operand = named ? nullptr : unary();
  const TypePtr type = named ? named->type : exact_type(*operand);
  const Type* part = type.get();
  while (part->kind == Type::kArray) part = part->element.get();
  const bool stands_in =
      operand && operand->variable && operand->variable->stand_in && type->kind == Type::kPointer;
  const std::optional<long long> bytes = size_in_bytes(*type);
  if (!bytes || !has_known_size(*part) || stands_in)
    not_read("polyplay does not know this size.", in_.range_since(first));
  const SourceRange range = in_.range_since(first);
  if (part->record) rely(range, record_ranges_[part->record]);
  if (operand) {
    for_each_part(*operand, [&](const Expr& one) {
      if (one.variable && !one.variable->declarations.empty()) rely(range, one.variable->declarations[0]);
    });
  }
  if (frame_.statement) note_requirements(*type, frame_.statement_start);
  return build_.integer(*bytes, size_type(), range);
}

/// Takes it if the cursor is at one.
std::optional<Declared> Reader::type_in_parentheses() {
  const size_t first = in_.position();
  if (!in_.accept("(")) return std::nullopt;
  Declared type;
  const int lists = std::exchange(here_.argument_lists, 0);
  const bool is_type = starts_type() && !attempt([&] { type = read_type(); }) && in_.accept(")");
  here_.argument_lists = lists;
  if (is_type) return type;
  here_.is_half_closed = false;
  in_.move_to(first);
  return std::nullopt;
}

ExprPtr Reader::converted(const ExprPtr& operand, const Declared& target, size_t first) {
  const Type& to = *target.type;
  const ExprPtr value = build_.decay(operand);
  const bool changes_pointer = to.kind == Type::kPointer && value->type->kind == Type::kPointer &&
                               !same_representation(*to.element, *value->type->element);
  // A cast between classes may move the pointer, and the size of a template's type is not known.
  const bool is_unknown =
      changes_pointer && (!has_known_size(*to.element) || !has_known_size(*value->type->element) ||
                          (to.element->record && value->type->element->record));
  if (target.is_reference || is_unknown ||
      !(is_arithmetic(to) || to.kind == Type::kPointer || to.kind == Type::kVoid))
    not_read("polyplay does not know what this conversion does.", in_.range_since(first));
  return written_since(first, build_.cast(value, unqualified(target.type), in_.range_since(first)));
}

ExprPtr Reader::read_primary() {
  const size_t first = in_.position();
  const Token& token = in_.peek();
  const auto literal = [&](long long value, TypePtr type) {
    return written_since(first, build_.integer(value, std::move(type), in_.take().range));
  };
  if (token.kind == Token::kNumber) return written_since(first, build_.make(read_literal(in_.take())));
  if (token.kind == Token::kCharacter && token.text.starts_with('\'') && !in_.at_name(1)) {
    const long long value = read_literal(token).value;
    return literal(value,
                   value >= INT8_MIN && value <= INT8_MAX ? integer_type(8, true, "char") : int_type());
  }
  if (token.kind == Token::kString) return strings();
  if (token.is("true") || token.is("false"))
    return literal(token.is("true"), spelled_as(bool_type(), "bool"));
  if (token.is("nullptr")) {
    const ExprPtr null = build_.cast(literal(0, int_type()), pointer_to(void_type()), token.range);
    return shown_as(null, "nullptr", {}, first);
  }
  if (token.is("this") && here_.self) return build_.unary("&", here_.self, in_.take().range);
  if (token.is("[")) not_read("polyplay does not read lambdas.", token.range);
  if (is_one_of(token.text, {"throw", "new", "delete", "typeid", "dynamic_cast", "co_await", "co_yield",
                             "co_return", "asm"}))
    not_read("A region cannot hold " + ticked(token.text) + ".", token.range);
  if (in_.accept("(")) {
    const int lists = std::exchange(here_.argument_lists, 0);
    const ExprPtr inner = expression();
    here_.argument_lists = lists;
    in_.expect(")", "to close the parenthesis");
    return parenthesised_since(first, inner);
  }
  if (options_.only_parses && token.is("const_cast") && in_.peek(1).is("<")) {
    ExprPtr object;
    if (!attempt([&] { object = object_without_const(); })) return object;
    here_.is_half_closed = false;
    in_.move_to(first);
  }
  Declared target;
  if (is_one_of(token.text, {"static_cast", "reinterpret_cast", "const_cast"}) && in_.peek(1).is("<")) {
    in_.take();
    const std::vector<Argument> arguments = template_arguments();
    target.type = arguments.size() == 1 && arguments[0].type ? arguments[0].type : unknown_type();
  } else if (starts_type()) {
    const CppSpecifiers specifiers = read_specifiers();
    target = {specifiers.type, specifiers.is_reference};
  } else {
    return named_value();
  }
  const std::string_view closing = in_.accept("{") ? "}" : in_.accept("(") ? ")" : "";
  if (closing.empty()) in_.fail_expected("a value, not a type");
  if (!is_arithmetic(*target.type) && target.type->kind != Type::kPointer && target.type->kind != Type::kVoid)
    not_read("This makes an object, whose constructor may do anything.", in_.range_since(first));
  const ExprPtr operand = in_.peek().is(closing) ? build_.integer(0, int_type(), token.range) : assignment();
  in_.expect(closing, "after the value");
  return converted(operand, target, first);
}

/// `const_cast<Matrix &>(m)`, which a guard writes to reach an accessor, and which a run has to read back.
ExprPtr Reader::object_without_const() {
  const size_t first = in_.position();
  in_.move_to(first + 2);
  const Declared target = read_type();
  in_.expect(">", "after the type");
  const std::vector<ExprPtr> arguments = read_arguments();
  const SourceRange range = in_.range_since(first);
  if (!target.is_reference || arguments.size() != 1 || !path_of(*arguments[0]) ||
      arguments[0]->type->record != target.type->record)
    not_read("polyplay does not know what this conversion does.", range);
  return build_.make(
      {.kind = Expr::kVariable, .type = target.type, .variable = arguments[0]->variable, .range = range});
}

ExprPtr Reader::named_value() {
  const size_t first = in_.position();
  if (!at_qualified_name()) in_.fail_expected("an expression");
  const Meaning meaning = read_name(false);
  if (!meaning.entity || !meaning.entity->symbol.variable) note_name_in_macro(in_.token(first));
  return meaning.entity ? value_of(meaning, first) : undeclared_value(meaning, first);
}

ExprPtr Reader::value_of(const Meaning& meaning, size_t first) {
  const Entity& entity = *meaning.entity;
  const SourceRange range = in_.range_since(first);
  rely(range, entity.symbol.basis);
  if (entity.argument) return entity.argument;
  if (entity.constant) return use_of_constant(entity, first);
  if (entity.symbol.variable || entity.root) return use_of_variable(entity, first, meaning.is_qualified);
  if (entity.member && here_.self && !meaning.is_qualified)
    return member_of(here_.self, meaning.name, *entity.member, first);
  if (!entity.routines.empty() && in_.peek().is("(")) {
    const std::string callee = spelling_since(first);
    const std::vector<ExprPtr> arguments = read_arguments();
    const bool is_member = entity.routines[0]->space->owner && !meaning.is_qualified;
    return call_of(meaning, is_member ? here_.self : nullptr, arguments, {callee + "(", ")"}, first);
  }
  not_read("polyplay does not know what " + ticked(spelling_since(first)) + " is.", range);
}

ExprPtr Reader::use_of_constant(const Entity& entity, size_t first) {
  const SourceRange range = in_.range_since(first);
  if (!entity.enumeration.empty() && overloaded_for_.contains(entity.enumeration))
    not_read("The file overloads an operator for " + ticked(entity.enumeration) + ".", range);
  const ExprPtr& constant = entity.constant;
  if (constant->kind == Expr::kFloating && entity.owner && entity.owner != frame_.owner && build_.is_inlining)
    not_read("New code could not name the private constant " + ticked(spelling_since(first)) + ".", range);
  if (constant->kind == Expr::kInteger && entity.symbol.declaration.known() && !build_.is_inlining &&
      frame_.statement && range.file == program_.c_file && !in_.token(first).from_macro)
    parsed_.name_uses.push_back(
        {program_.sources.text(range), range, entity.symbol.declaration, nullptr, constant->value});
  // The parameter of a template may have another name here, so its text is not that of the variable.
  return shown_as(constant->kind == Expr::kVariable
                      ? build_.cast(constant, unqualified(constant->type), range)
                      : constant,
                  constant->kind == Expr::kVariable ? constant->variable->name : "", {}, first);
}

ExprPtr Reader::use_of_variable(const Entity& entity, size_t first, bool is_qualified) {
  const Variable* variable = entity.symbol.variable;
  if (variable && variable->is_reference()) return use_of_reference(entity, first);
  // New code may copy a variable under its own name, which only a use by that bare name would see.
  if (variable && (!entity.root || (!is_qualified && !build_.is_inlining))) {
    if (variable->type->element && !variable->type->is_std_array)
      parsed_.name_uses.push_back(
          {variable->name, in_.token(first).range, entity.symbol.declaration, variable->type});
    return mention(*variable, in_.token(first));
  }
  const ExprPtr contents = contents_of(root_for(*entity.root), first);
  return entity.is_pointer ? build_.unary("&", contents, contents->range) : contents;
}

ExprPtr Reader::undeclared_value(const Meaning& meaning, size_t first) {
  if (!meaning.library.empty()) {
    const bool is_c = library_function(meaning.library) || library_constant(meaning.library) ||
                      library_variable(meaning.library);
    // In a bare nest, names take their types from their uses as they do in C.
    if (frame_.is_bare && !meaning.is_qualified && !is_c && !(meaning.is_in_std && in_.peek().is("("))) {
      in_.move_to(first);
      return name_expression();
    }
    if (const ExprPtr value = library_value(meaning, first)) return value;
  }
  not_read("polyplay does not know what " + ticked(spelling_since(first)) + " is.", in_.range_since(first));
}

/// From the `(` on.
std::vector<ExprPtr> Reader::read_arguments() {
  std::vector<ExprPtr> arguments;
  in_.expect("(", "before the arguments");
  if (!in_.peek().is(")")) {
    do {
      arguments.push_back(assignment());
    } while (in_.accept(","));
  }
  in_.expect(")", "after the arguments");
  return arguments;
}

ExprPtr Reader::read_postfix(ExprPtr operand, size_t first) {
  for (;;) {
    if (operand->kind != Expr::kVariable && !operand->is_parenthesised &&
        operand->range == in_.range_since(first))
      written_since(first, operand);
    const std::string op(in_.peek().text);
    const Class* owner = class_of(*operand->type);
    if (in_.accept("[")) {
      const ExprPtr index = assignment();
      in_.expect("]", "after the subscript");
      operand = owner && owner->kind == Class::kUser
                    ? operator_call(operand, "operator[]", {index}, first)
                    : build_.subscript(owner ? elements_of(operand) : operand, index, in_.range_since(first));
    } else if (op == "(" && owner) {
      const std::vector<ExprPtr> arguments = read_arguments();
      operand = operator_call(operand, "operator()", arguments, first);
    } else if (op == "(") {
      if (!operand->variable || operand->variable->storage != Variable::kFree)
        not_read("polyplay does not know what this call does.", operand->range);
      const std::vector<ExprPtr> arguments = read_arguments();
      operand = build_.call(operand, arguments, in_.range_since(first));
    } else if (in_.accept(".")) {
      operand = selection(operand, first);
    } else if (in_.accept("->")) {
      const bool is_address =
          operand->op == Op::kAddressOf && (build_.is_inlining || path_of(*operand->operands[0]));
      operand =
          selection(is_address ? operand->operands[0] : build_.unary("*", operand, operand->range), first);
    } else if (in_.accept("++") || in_.accept("--")) {
      operand = build_.increment(op, operand, true, in_.range_since(first));
    } else {
      return operand;
    }
  }
}

/// The cursor is after the `.` or the `->`.
ExprPtr Reader::selection(const ExprPtr& whole, size_t first) {
  const Token& name = in_.expect_name("a member's name");
  if (is_container(*whole)) return container_call(whole, name.text, first);
  const Class* owner = class_of(*whole->type);
  if (!owner || !owner->members)
    not_read("polyplay does not know the members of " + ticked(to_c(*whole)) + ".", in_.range_since(first));
  const Entity* entity = find_in(*owner->members, name.text);
  if (entity) rely(in_.range_since(first), entity->symbol.basis);
  if (entity && entity->member) return member_of(whole, name.text, *entity->member, first);
  if (entity && entity->constant && path_of(*whole)) return use_of_constant(*entity, first);
  if (!entity || entity->routines.empty() || !in_.peek().is("("))
    not_read("polyplay does not know the member " + ticked(name.text) + " of " + ticked(owner->name) + ".",
             name.range);
  const std::vector<ExprPtr> arguments = read_arguments();
  return call_of({.entity = entity, .name = name.text}, whole, arguments,
                 {"@." + std::string(name.text) + "(", ")"}, first);
}

}  // namespace polyplay::frontend::cpp
