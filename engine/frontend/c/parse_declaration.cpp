// Declarators (C11 6.7.6), and declarations inside functions.
#include <algorithm>

#include "frontend/c/parser.h"
#include "support/limits.h"

namespace polyplay::frontend {
namespace {

/// A parameter declared as an array is a pointer, which keeps the array's length.
TypePtr adjusted(const TypePtr& type, Qualifiers qualifiers) {
  if (type->kind == Type::kFunction) return pointer_to(type);
  if (type->kind != Type::kArray) return type;
  Type pointer = *qualified(pointer_to(type->element), qualifiers);
  pointer.length = type->length;
  pointer.height = type->height;
  return std::make_shared<const Type>(std::move(pointer));
}

/// The bytes of adjacent string literals with their final zero, if they have no prefix and only the escapes
/// of one letter.
std::optional<long long> count_bytes(std::string_view literals) {
  long long count = 1;
  bool is_inside = false;
  for (size_t at = 0; at < literals.size(); ++at) {
    const char c = literals[at];
    if (c == '"') {
      is_inside = !is_inside;
    } else if (is_inside) {
      if (c == '\\' && std::string_view("abfnrtv\\'\"?").find(literals[++at]) == std::string_view::npos)
        return {};
      ++count;
    } else if (c != ' ') {
      return {};
    }
  }
  return count;
}

/// How many elements `"abc"` or `{a, b, c}` gives an array, where each item is plainly one.
std::optional<long long> count_elements(const Type& element, const Expr& list) {
  if (list.kind == Expr::kString && element.bits == 8) return count_bytes(list.text);
  if (list.kind != Expr::kInitializer) return {};
  const bool is_scalar = is_arithmetic(element) || element.kind == Type::kPointer;
  long long count = 0;
  int depth = 0;
  for (const char c : list.text) {
    if (depth == 1 && (c == '[' || (c == '@' && !is_scalar))) return {};
    count += depth == 1 && (c == '@' || c == '{');
    depth += (c == '{') - (c == '}');
  }
  if (element.bits == 8 && count == 1) return {};  // It may be a string in braces.
  return count;
}

}  // namespace

bool Parser::qualifier(Qualifiers& qualifiers) {
  const std::string_view word = standard_spelling(in_.peek().text);
  bool* flag = word == "const"                           ? &qualifiers.is_const
               : word == "restrict"                      ? &qualifiers.is_restrict
               : word == "volatile" || word == "_Atomic" ? &qualifiers.is_volatile
                                                         : nullptr;
  if (!flag) return false;
  in_.take();
  *flag = true;
  qualifiers.is_atomic |= word == "_Atomic";
  return true;
}

Declarator Parser::declarator(bool name_required) {
  const Nesting nesting(depth_, in_.peek().range);
  Declarator result;
  attributes(result.attributes);
  while (in_.accept("*")) {
    check_limit(std::ssize(result.layers), limits::kNesting, "levels of nesting", in_.peek().range);
    Qualifiers& qualifiers = result.layers.emplace_back().qualifiers;
    do {
      attributes(result.attributes);
    } while (qualifier(qualifiers));
    if (in_.at_name() && in_.at_name(1) && !lookup(in_.peek().text)) in_.take();  // `* RESTRICT p`
  }
  Declarator inner;
  const bool opens_parameters =
      !name_required && (in_.peek(1).is(")") || in_.peek(1).is("...") || at_type(1));
  if (in_.peek().is("(") && !opens_parameters) {
    in_.take();
    inner = declarator(name_required);
    in_.expect(")", "after the declarator");
  } else if (in_.at_name()) {
    inner.name = in_.position();
    in_.take();
  } else if (name_required) {
    in_.fail_expected("a name to declare");
  }
  const std::ptrdiff_t pointers = std::ssize(result.layers);
  while (in_.peek().is("(") || (in_.peek().is("[") && !in_.peek(1).is("["))) {
    check_limit(std::ssize(result.layers), limits::kNesting, "levels of nesting", in_.peek().range);
    result.layers.insert(result.layers.begin() + pointers,
                         in_.peek().is("(") ? function_layer() : array_layer());
  }
  result.name = inner.name;
  result.attributes.add(inner.attributes);
  std::ranges::move(inner.layers, std::back_inserter(result.layers));
  if (standard_spelling(in_.peek().text) == "asm") {
    in_.take();
    in_.skip_brackets();
    result.attributes.is_alias = true;
  }
  attributes(result.attributes);
  return result;
}

Declarator::Layer Parser::array_layer() {
  in_.take();
  Declarator::Layer layer{.kind = Type::kArray};
  while (in_.accept("static") || qualifier(layer.qualifiers)) {
  }
  if (in_.peek().is("*") && in_.peek(1).is("]")) in_.take();
  if (!in_.peek().is("]")) layer.length = assignment();
  in_.expect("]", "after the array's length");
  return layer;
}

Declarator::Layer Parser::function_layer() {
  in_.take();
  Declarator::Layer layer{.kind = Type::kFunction};
  if (in_.peek().is("void") && in_.peek(1).is(")")) in_.take();
  if (in_.accept(")")) return layer;
  const bool names_only = in_.at_name() && !at_type() && (in_.peek(1).is(",") || in_.peek(1).is(")"));
  scopes_.emplace_back();
  do {
    layer.is_variadic = in_.accept("...");
    if (layer.is_variadic) break;
    const size_t first = in_.position();
    const bool is_bare_name = names_only && (in_.peek(1).is(",") || in_.peek(1).is(")"));
    const Specifiers base = is_bare_name ? Specifiers{.type = int_type()} : specifiers(true);
    const Declarator parameter = declarator(false);
    const TypePtr type = adjusted(
        apply(base, parameter), parameter.layers.empty() ? Qualifiers{} : parameter.layers.back().qualifiers);
    const Token& name = in_.token(parameter.name.value_or(first));
    if (parameter.name && scopes_.back().contains(name.text)) {
      fail_input("declared-twice", "The parameter " + ticked(name.text) + " is declared twice.", name.range);
    }
    layer.parameters.push_back(
        {.variable = &new_variable(parameter.name ? name.text : "", type, Variable::kParameter, name.range),
         .basis = type->is_integer() ? base.basis : SourceRange{},
         .declaration = in_.outer_range_since(first)});
    // With the token before it, so that a macro which gave no token is inside the range too.
    layer.parameters.back().variable->declarations = {in_.outer_range_since(first - 1)};
    if (parameter.name) scopes_.back()[std::string(name.text)] = layer.parameters.back();
  } while (in_.accept(","));
  in_.expect(")", "after the parameters");
  scopes_.pop_back();
  return layer;
}

/// The declarations between the parameters' names and the body, in the style of K&R.
void Parser::old_style_parameters() {
  while (!in_.peek().is("{")) {
    const Specifiers base = specifiers(true);
    do {
      const Declarator given = declarator(true);
      const Token& name = in_.token(given.name.value_or(0));
      const auto found = scopes_.back().find(name.text);
      if (found == scopes_.back().end() || !found->second.variable) {
        fail_input("expected", "Expected `{` or `;` before the declaration of " + ticked(name.text) + ".",
                   name.range);
      }
      found->second.variable->type = adjusted(apply(base, given), {});
      found->second.variable->declarations = {join(base.basis, name.range)};
    } while (in_.accept(","));
    in_.expect(";", "after the declaration");
  }
}

TypePtr Parser::apply(const Specifiers& specifiers, const Declarator& declarator) {
  TypePtr type = specifiers.type;
  if (specifiers.attributes.changes_type || declarator.attributes.changes_type) type = unknown_type();
  for (const Declarator::Layer& layer : declarator.layers) {
    if (layer.kind == Type::kPointer) {
      type = qualified(pointer_to(type), layer.qualifiers);
    } else if (layer.kind == Type::kArray) {
      type = array_of(type, layer.length);
    } else {
      std::vector<TypePtr> parameters;
      parameters.reserve(layer.parameters.size());
      for (const Symbol& parameter : layer.parameters) parameters.push_back(parameter.variable->type);
      type = function_returning(type, std::move(parameters), layer.is_variadic);
    }
    check_limit(type->height, limits::kNesting, "levels in one type", in_.peek().range);
  }
  return type;
}

TypePtr Parser::type_name() {
  const Specifiers base = specifiers(true);
  const Declarator abstract = declarator(false);
  if (abstract.name) {
    in_.move_to(*abstract.name);
    in_.fail_expected("`)` after the type");
  }
  return apply(base, abstract);
}

bool Parser::static_assertion() {
  if (standard_spelling(in_.peek().text) != "_Static_assert") return false;
  in_.take();
  in_.skip_brackets();
  in_.expect(";", "after the assertion");
  return true;
}

void Parser::declaration(bool in_loop_header, const std::string& label) {
  const size_t first = in_.position();
  const Specifiers base = specifiers(true);
  if (in_.accept(";")) return;
  Instruction instruction{.label = label, .in_loop_header = in_loop_header};
  do {
    finish_declarator(base, declarator(true), first, instruction);
    instruction.label.clear();
  } while (in_.accept(","));
  in_.expect(";", "after the declaration");
}

/// Declares the name and reads its initialiser. Only an automatic variable leaves an instruction.
void Parser::finish_declarator(const Specifiers& specifiers, const Declarator& declarator, size_t first,
                               Instruction instruction) {
  if (specifiers.storage == "typedef") return declare_typedef(specifiers, declarator, first);
  const size_t name = declarator.name.value_or(first);
  Variable& variable = declare_variable(specifiers, declarator, first);
  const bool is_plain = in_.position() == name + 1;
  ExprPtr effect;
  if (in_.accept("=")) {
    const size_t start = in_.position();
    const ExprPtr value = initializer();
    if (in_.is_whole_since(start)) {
      // From the `=` on, so that it holds a macro that is empty in this compilation.
      SourceRange text = in_.outer_range_since(start);
      text.begin = text_.uses.outermost(in_.token(start - 1)).end;
      text.begin += static_cast<int>(program_.sources.text(text).find_first_not_of(" \t\r\n"));
      instruction.initialiser = text;
    }
    if (variable.type->kind == Type::kArray && !variable.type->length) {
      if (const auto count = count_elements(*variable.type->element, *value)) {
        variable.type = array_of(variable.type->element, build_.integer(*count, int_type(), value->range));
      }
    }
    const bool is_whole = variable.type->kind == Type::kArray || value->kind == Expr::kInitializer;
    effect = build_.make({.kind = Expr::kAssign,
                          .type = unqualified(variable.type),
                          .text = "=",
                          .operands = {mention(variable, in_.token(name)),
                                       is_whole ? value : build_.convert(value, variable.type)},
                          .range = in_.range_since(name)});
  }
  if (effect && variable.type->is_integer()) program_.initial_values[variable.index] = effect->operands[1];
  if (variable.storage != Variable::kLocal) return;
  instruction.declares = &variable;
  instruction.spelled = is_plain;
  emit(effect, name, std::move(instruction));
}

}  // namespace polyplay::frontend
