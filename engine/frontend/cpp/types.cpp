// Specifiers and declarators. Any type can be passed over: one that is not known is Type::kUnknown, so that a
// declaration still says which names it hides.
#include "frontend/c/library.h"
#include "frontend/cpp/reader.h"
#include "support/limits.h"

namespace polyplay::frontend::cpp {
namespace {

bool is_cpp_specifier(std::string_view word) {
  return is_type_word(word) ||
         is_one_of(word, {"const",     "volatile",      "static",   "extern",        "typedef",   "struct",
                          "class",     "union",         "enum",     "auto",          "constexpr", "constinit",
                          "consteval", "inline",        "register", "typename",      "decltype",  "typeof",
                          "mutable",   "_Thread_local", "_Alignas", "__attribute__", "bool"});
}

}  // namespace

/// Whether the cursor is at a type that is known to be one.
bool Reader::starts_type() {
  if (is_cpp_specifier(standard_spelling(in_.peek().text))) return true;
  if (!at_qualified_name()) return false;
  const Visit trial(*this, *here_.space, in_.position());
  bool is_type = false;
  attempt([&] { is_type = read_name(false).type != nullptr; });
  return is_type;
}

bool Reader::starts_declaration() {
  const std::string_view word = standard_spelling(in_.peek().text);
  if (is_cpp_specifier(word) || (word == "[" && in_.peek(1).is("["))) return true;
  if (!at_qualified_name() ||
      is_one_of(word, {"throw", "delete", "new", "co_return", "co_await", "co_yield"}))
    return false;
  const Visit trial(*this, *here_.space, in_.position());
  Meaning meaning;
  if (attempt([&] { meaning = read_name(true); })) return false;
  const Entity* entity = meaning.entity;
  if (!meaning.type && entity && (entity->is_value() || !entity->routines.empty())) return false;
  if (meaning.type && in_.peek().is("(") && is_one_of(in_.peek(1).text, {"*", "&"})) return true;
  while (is_one_of(standard_spelling(in_.peek().text), {"*", "&", "&&", "const", "volatile", "restrict"}))
    in_.take();
  return at_qualified_name();
}

CppSpecifiers Reader::read_specifiers() {
  const Nesting nesting(depth_, in_.peek().range);
  const size_t first = in_.position();
  CppSpecifiers result;
  Qualifiers qualifiers;
  std::vector<std::string_view> words;
  size_t type_begin = 0;
  size_t type_end = 0;
  for (attributes(result.attributes); !here_.is_half_closed; attributes(result.attributes)) {
    spend();
    const size_t at = in_.position();
    const std::string_view word = standard_spelling(in_.peek().text);
    const bool untyped = !result.type && words.empty();
    if (qualifier(qualifiers)) continue;
    if (is_one_of(word,
                  {"static", "extern", "typedef", "mutable", "constexpr", "_Thread_local", "constinit",
                   "consteval", "inline", "register", "typename", "virtual", "explicit", "__extension__"})) {
      result.is_static |= word == "static" || word == "_Thread_local";
      result.is_extern |= word == "extern";
      result.is_typedef |= word == "typedef";
      result.is_mutable |= word == "mutable";
      result.is_constexpr |= word == "constexpr";
      result.attributes.is_thread_local |= word == "_Thread_local";
      in_.take();
      continue;
    }
    if (!untyped && !is_type_word(word)) break;
    if (is_type_word(word)) {
      words.push_back(word);
      in_.take();
    } else if (in_.accept("auto")) {
      result.is_auto = true;
      result.type = unknown_type();
    } else if (word == "decltype" || word == "typeof") {
      result.type = read_decltype();
    } else if (word == "enum") {
      result.type = read_enumeration();
      result.defines_type = true;
    } else if (is_one_of(word, {"class", "struct", "union"})) {
      result.type = read_class(result.defines_type);
    } else if (at_qualified_name()) {
      note_name_in_macro(in_.peek());
      const Meaning meaning = read_name(true);
      result.type =
          meaning.type ? meaning.type : unknown_type(spelling_since(at) + (here_.is_half_closed ? ">" : ""));
      result.is_reference = meaning.entity && meaning.entity->is_reference_type;
    } else {
      break;
    }
    if (untyped) type_begin = at;
    type_end = in_.position();
  }
  if (!result.type && words.empty()) in_.fail_expected("a type");
  if (!result.type) result.type = basic_type(words);
  const std::string macro = is_arithmetic(*result.type) && !result.type->is_dependent && !build_.is_inlining
                                ? macro_spelling(type_begin, type_end)
                                : "";
  if (!macro.empty()) result.type = spelled_as(result.type, macro);
  if (result.attributes.changes_type) result.type = unknown_type();
  if (!result.is_reference) result.type = qualified(result.type, qualifiers);
  result.basis = in_.outer_range_since(first);
  return result;
}

/// Known only of a value that is a number. The type of an element would be a reference. What new
/// code writes in one, which a run reads back, is always a value.
TypePtr Reader::read_decltype() {
  in_.take();
  const size_t open = in_.position();
  const size_t end = after_brackets(open);
  TypePtr type = unknown_type();
  attempt([&] {
    const Visit inside(*this, *here_.space, open + 1);
    const bool is_name = end == open + 3;
    const bool is_size = in_.token(end - 4).is("size");
    if (!is_name && !is_size && !options_.only_parses) return;
    const ExprPtr value = expression();
    if (is_arithmetic(*value->type) && value->kind != Expr::kSubscript) type = value->type;
  });
  in_.move_to(end);
  return type;
}

/// The enumerators of a plain enumeration are constants. Its variables are not read, since new code could not
/// give one a number.
TypePtr Reader::read_enumeration() {
  const size_t first = in_.position();
  in_.take();
  const bool is_scoped = in_.accept("class") || in_.accept("struct");
  Attributes ignored;
  attributes(ignored);
  const std::string_view name = in_.at_name() ? in_.take().text : "";
  const TypePtr type = unknown_type(std::string(name));
  const bool has_base = in_.accept(":");
  const TypePtr base = has_base ? promoted(read_specifiers().type) : int_type();
  if (!name.empty()) declare(name).symbol.type = type;
  if (!in_.peek().is("{")) return type;
  const size_t end = after_brackets(in_.position());
  std::optional<long long> value = 0;
  for (in_.take(); !is_scoped && in_.at_name(); in_.accept(",")) {
    const std::string_view enumerator = in_.take().text;
    const size_t next = end_of_clause(in_.position(), true);
    if (in_.position() != next && (!in_.accept("=") || attempt([&] {
          value = constant_value(*conditional());
        }) || in_.position() != next))
      value.reset();
    in_.move_to(next);
    Entity& entity = declare(enumerator);
    if (value && (*value < INT32_MIN || *value > INT32_MAX || !base->is_integer())) value.reset();
    if (!value) continue;
    entity.constant = build_.integer((*value)++, base, in_.token(next - 1).range);
    entity.enumeration = name;
    entity.symbol.basis = entity.symbol.declaration = in_.outer_range_since(first);
  }
  in_.move_to(end);
  return type;
}

void Reader::pointer_operators(Declared& declared) {
  for (int count = 0; !here_.is_half_closed; ++count) {
    check_limit(count, limits::kNesting, "levels of nesting", in_.peek().range);
    attributes(declared.attributes);
    const bool is_pointer = in_.accept("*");
    if (!is_pointer && !in_.accept("&") && !in_.accept("&&")) return;
    Qualifiers qualifiers;
    while (qualifier(qualifiers)) {
    }
    declared.is_reference |= !is_pointer;
    if (is_pointer) declared.type = qualified(pointer_to(declared.type), qualifiers);
  }
}

/// Up to any initialiser. The parameters of a function are left for the caller, as an initialiser's are.
Declared Reader::read_declarator(const CppSpecifiers& specifiers) {
  const size_t first = in_.position();
  Declared result{.type = specifiers.type,
                  .is_reference = specifiers.is_reference,
                  .is_auto = specifiers.is_auto,
                  .attributes = specifiers.attributes,
                  .basis = specifiers.basis};
  pointer_operators(result);
  if (here_.is_half_closed) return result;
  std::optional<size_t> inner;
  if (in_.peek().is("(") && is_one_of(in_.peek(1).text, {"*", "&"}) &&
      is_one_of(in_.token(after_brackets(in_.position())).text, {"[", "("})) {
    inner = in_.position() + 1;
    in_.skip_brackets();
  } else {
    if (in_.accept("...")) result.type = unknown_type();
    if (in_.at_name()) result.name = in_.position();
    if (result.name) in_.take();
    if (in_.peek().is("::"))
      not_read("polyplay does not read a variable that is defined under a qualified name.", in_.peek().range);
  }
  std::vector<ExprPtr> lengths;
  bool is_known = true;
  while (in_.peek().is("[") && !in_.peek(1).is("[")) {
    check_limit(std::ssize(lengths), limits::kNesting, "levels of nesting", in_.peek().range);
    const size_t end = after_brackets(in_.position());
    ExprPtr& length = lengths.emplace_back();
    in_.take();
    if (in_.position() + 1 < end) {
      is_known &= !attempt([&] { require_known(*(length = assignment())); }) && in_.position() + 1 == end &&
                  length->type->is_integer();
    }
    in_.move_to(end);
  }
  for (auto length = lengths.rbegin(); length != lengths.rend(); ++length)
    result.type = is_known ? array_of(result.type, *length) : unknown_type();
  if (inner) {
    if (in_.peek().is("(")) {
      in_.skip_brackets();
      result.type = unknown_type();
    }
    const Visit inside(*this, *here_.space, inner);
    pointer_operators(result);
    if (in_.at_name()) result.name = in_.position();
    if (!in_.peek(result.name ? 1 : 0).is(")")) result.type = unknown_type();
  }
  attributes(result.attributes);
  if (result.attributes.changes_type) result.type = unknown_type();
  if (specifiers.is_constexpr) result.type = qualified(result.type, {.is_const = true});
  check_limit(result.type->height, limits::kNesting, "levels in one type", in_.peek().range);
  result.range = join(specifiers.basis, in_.outer_range_since(std::min(first, in_.position() - 1)));
  return result;
}

Declared Reader::read_type() {
  const Declared declared = read_declarator(read_specifiers());
  if (!declared.name) return declared;
  in_.move_to(*declared.name);
  in_.fail_expected("the end of the type");
}

}  // namespace polyplay::frontend::cpp
