// Templates. A use with arguments reads the template's tokens again with those bound. The template's own
// loops are read once, generically: a type parameter is any type of number, and a size is a parameter of the
// model.
#include "frontend/cpp/reader.h"
#include "frontend/words.h"

namespace polyplay::frontend::cpp {
namespace {

/// It leaves out `bool`, whose vectors pack their elements into words. `__is_same` needs no header.
constexpr std::string_view kIsNumber =
    "#define POLYPLAY_IS(T, U) __is_same(const T, const U)\n"
    "#define POLYPLAY_IS_ANY(T, U) (POLYPLAY_IS(T, signed U) || POLYPLAY_IS(T, unsigned U))\n"
    "#define POLYPLAY_IS_NUMBER(T) (POLYPLAY_IS(T, float) || POLYPLAY_IS(T, double) || POLYPLAY_IS(T, long "
    "double) "
    "|| POLYPLAY_IS(T, char) || POLYPLAY_IS_ANY(T, char) || POLYPLAY_IS_ANY(T, short) || POLYPLAY_IS_ANY(T, "
    "int) "
    "|| POLYPLAY_IS_ANY(T, long) || POLYPLAY_IS_ANY(T, long long))\n";

std::string spelling_of(const Argument& argument) {
  return argument.value ? to_c(*argument.value) : argument.type ? declare(*argument.type, "") : "";
}

/// Tells apart the parameters of different templates that have one name.
std::string key_of(const Argument& argument) {
  std::string key = spelling_of(argument);
  const auto add_variables = [&](const Expr& expr) {
    for_each_part(expr, [&](const Expr& part) {
      if (part.variable) key += " " + std::to_string(part.variable->index);
    });
  };
  if (argument.value) add_variables(*argument.value);
  for (const Type* level = argument.type.get(); level; level = level->element.get()) {
    key += " " + std::to_string(level->kind) + "." +
           std::to_string(level->is_signed ? level->bits : -level->bits);
    if (level->record) key += " " + std::to_string(reinterpret_cast<uintptr_t>(level->record));
    if (level->length) add_variables(*level->length);
  }
  return key;
}

}  // namespace

std::pair<std::string, std::string> name_and_key(const std::string& name,
                                                 const std::vector<Argument>& arguments) {
  std::string list;
  std::string key = name;
  for (const Argument& argument : arguments) {
    list += (list.empty() ? "" : ", ") + spelling_of(argument);
    key += "," + key_of(argument);
  }
  constexpr size_t kLongest = 4000;
  if (key.size() > kLongest) not_read("The name of this type is too long.", {});
  return {name + "<" + list + ">", key};
}

/// From `template` through its `>`.
TemplateHead Reader::template_head() {
  in_.take();
  const std::optional<size_t> end = after_angles(in_.position());
  if (!end) in_.fail_expected("the parameters of a template");
  TemplateHead head;
  for (size_t at = in_.position() + 1; at + 1 < *end; ++at) {
    TemplateParameter& parameter = head.emplace_back(TemplateParameter{.first = at});
    while (at + 1 < *end && !in_.token(at).is(",")) {
      const Token& token = in_.token(at);
      if (!parameter.default_at && at > parameter.first && token.kind == Token::kIdentifier &&
          !is_keyword(token.text))
        parameter.name = token.text;
      if (!parameter.default_at && token.is("=")) parameter.default_at = at + 1;
      parameter.is_pack |= token.is("...") || token.is("template") || token.is("auto");
      at = token.is("(") ? after_brackets(at) : token.is("<") ? after_angles(at).value_or(at + 1) : at + 1;
    }
  }
  in_.move_to(*end);
  return head;
}

Argument Reader::template_argument() {
  const size_t first = in_.position();
  const Entity* entity = in_.at_name() ? find(in_.peek().text) : nullptr;
  const bool is_unknown_name = at_qualified_name() && !in_.peek().is("true") && !in_.peek().is("false") &&
                               (!entity || entity == &unknown_ || entity->space == std_);
  if (is_unknown_name || starts_type()) {
    const Declared declared = read_type();
    return {declared.is_reference ? unknown_type() : declared.type};
  }
  ExprPtr value = binary(kAdditive);
  require_known(*value);
  // A variable of a region may be gone from new code, and this text would still name it.
  const auto may_vary = [](const Expr& part) {
    return part.kind == Expr::kVariable &&
           (part.variable->storage == Variable::kLocal || part.variable->stand_in);
  };
  if (!value->type->is_integer() || has_part(*value, may_vary))
    not_read("This argument of a template is not a constant that polyplay can work out.",
             in_.range_since(first));
  if (const auto number = constant_value(*value)) value = build_.integer(*number, value->type, value->range);
  return {nullptr, value};
}

/// From the `<` on. A list that cannot be read gives one argument that is not known.
std::vector<Argument> Reader::template_arguments() {
  const Nesting nesting(depth_, in_.peek().range);
  const size_t open = in_.position();
  std::vector<Argument> arguments;
  const int outer_lists = here_.argument_lists++;
  const std::optional<Error> failure = attempt([&] {
    in_.take();
    if (!in_.peek().is(">") && !in_.peek().is(">>")) {
      do {
        arguments.push_back(template_argument());
      } while (!here_.is_half_closed && in_.accept(","));
    }
    if (in_.peek().is(">>") && !here_.is_half_closed && outer_lists > 0) {
      here_.is_half_closed = true;
    } else {
      in_.expect(std::exchange(here_.is_half_closed, false) ? ">>" : ">",
                 "after the arguments of a template");
    }
  });
  here_.argument_lists = outer_lists;
  if (!failure) return arguments;
  here_.is_half_closed = false;
  const std::optional<size_t> end = outer_lists == 0 ? after_angles(open) : std::nullopt;
  if (!end) throw Error(*failure);
  in_.move_to(*end);
  return {Argument{}};
}

/// The type of a parameter such as `int N`. Null for any other kind.
TypePtr Reader::integer_parameter(const TemplateParameter& parameter) {
  const Visit there(*this, *here_.space, parameter.first);
  TypePtr type;
  if (parameter.is_pack || in_.peek().is("typename") || in_.peek().is("class")) return type;
  attempt([&] { type = read_declarator(read_specifiers()).type; });
  return type && type->is_integer() ? unqualified(type) : nullptr;
}

void Reader::bind(const TemplateParameter& parameter, const Argument& argument) {
  const TypePtr integer = integer_parameter(parameter);
  Entity& entity = declare(parameter.name);
  if (parameter.is_pack) return;
  if (integer && argument.value) entity.constant = build_.convert(argument.value, integer);
  if (!integer) entity.symbol.type = argument.type ? argument.type : unknown_type();
}

/// Binds the parameters for reading the template's own loops, which lie among the tokens [first, last).
std::vector<Argument> Reader::bind_generically(const TemplateHead& head, size_t first, size_t last) {
  std::vector<Argument> arguments;
  for (const TemplateParameter& parameter : head) {
    Argument& argument = arguments.emplace_back();
    const SourceRange range = in_.token(parameter.first).range;
    bool counts_a_loop = false;
    spend(static_cast<long long>(last - first) / 8);
    for (size_t at = first; at < last; ++at)
      counts_a_loop |=
          in_.token(at).is("for") && in_.token(at + 2).is(parameter.name) && in_.token(at + 4).is("=");
    if (const TypePtr integer = integer_parameter(parameter)) {
      const TypePtr type = qualified(integer, {.is_const = true});
      argument.value = use_of(new_variable(parameter.name, type, Variable::kParameter, range), range);
    } else if (!parameter.is_pack && !parameter.name.empty()) {
      argument.type = counts_a_loop ? spelled_as(int_type(), parameter.name) : dependent_type(parameter.name);
    }
    bind(parameter, argument);
  }
  return arguments;
}

/// A generic instance is the one whose member functions are read for their loops.
TypePtr Reader::instantiate(ClassTemplate& pattern, std::vector<Argument> arguments, bool is_generic) {
  if (pattern.head == 0 || (pattern.is_specialised && !is_generic) ||
      arguments.size() > pattern.parameters.size())
    return unknown_type(pattern.name);
  const Visit there(*this, new_space(Space::kLocal, pattern.space), pattern.head);
  build_.is_inlining = false;
  for (size_t k = 0; k < pattern.parameters.size(); ++k) {
    const TemplateParameter& parameter = pattern.parameters[k];
    if (k == arguments.size()) {
      if (!parameter.default_at) return unknown_type(pattern.name);
      const Visit fallback(*this, *here_.space, parameter.default_at);
      attempt([&, &argument = arguments.emplace_back()] { argument = template_argument(); });
    }
    bind(parameter, arguments[k]);
  }
  const auto [spelling, key] = name_and_key(pattern.space->prefix + pattern.name, arguments);
  if (const auto known = pattern.instances.find(key); known != pattern.instances.end() && !is_generic)
    return known->second;
  Class& instance = new_class(pattern.name, spelling);
  instance.arguments = std::move(arguments);
  instance.origin = &pattern;
  if (!pattern.is_specialised) pattern.instances[key] = instance.type;
  const bool outer = std::exchange(queues_members_, is_generic && queues_members_);
  const std::optional<Error> failure = attempt([&] { define_class(instance); });
  queues_members_ = outer;
  instance.has_unknown_members |= failure.has_value();
  return instance.type;
}

/// Makes new code for `use` test, at compile time, each parameter of a template that the type is made from.
void Reader::note_requirements(const Type& type, SourceRange use) {
  if (type.element) return note_requirements(*type.element, use);
  if (!frame_.routine || !is_arithmetic(type) || (!type.is_dependent && type.bits != 32)) return;
  const auto add = [&](const std::string& condition, std::string_view preamble) {
    const auto is_same = [&](const MacroFact& fact) {
      return fact.condition == condition && fact.range == use;
    };
    constexpr size_t kRecent = 8;
    if (std::ranges::none_of(std::span(parsed_.facts).last(std::min(kRecent, parsed_.facts.size())), is_same))
      parsed_.facts.push_back({condition, false, use, std::string(preamble), MacroFact::kStatement, true});
  };
  if (!type.is_dependent) {
    if (frame_.template_types.contains(type.spelling)) add("__is_same(" + type.spelling + ", int)", "");
    return;
  }
  for (const std::string& name : names_in(type.spelling)) {
    if (frame_.template_types.contains(name)) add("POLYPLAY_IS_NUMBER(" + name + ")", kIsNumber);
  }
}

}  // namespace polyplay::frontend::cpp
