// `std::vector`, `std::array`, `std::span` and `std::unique_ptr<T[]>`. An `std::string` counts as a vector.
// The first element of each is a pointer that a stand-in holds. An `std::array` is a C array. A nested vector
// is an array whose rows have no length, so that no subscript reaches from one row into the next.
#include <algorithm>

#include "frontend/c/library.h"
#include "frontend/cpp/reader.h"
#include "support/limits.h"

namespace polyplay::frontend::cpp {
namespace {

bool is_vector_row(const Type& type) { return type.kind == Type::kArray && !type.length; }

/// `name[0]…[0]`, with that many subscripts.
std::string first_row(std::string name, int depth) {
  for (int level = 0; level < depth; ++level) name += "[0]";
  return name;
}

}  // namespace

/// Null if the name is no type of the library's.
TypePtr Reader::standard_type(const Meaning& meaning) {
  const std::string& name = meaning.library;
  if (const TypePtr type = library_type(name))
    return meaning.is_qualified && meaning.is_in_std ? spelled_as(type, "std::" + name) : type;
  const TypePtr letter = integer_type(8, true, "char");
  if (meaning.is_in_std && name == "string") return container(Class::kVector, {{letter}}, "std::string");
  if (meaning.is_in_std && name == "string_view")
    return container(Class::kSpan, {{qualified(letter, {true})}}, "std::string_view");
  if (!meaning.is_in_std || !is_one_of(name, {"vector", "array", "span", "unique_ptr"})) return nullptr;
  const std::vector<Argument>& arguments = meaning.arguments;
  if (arguments.empty() || !arguments[0].type) return unknown_type("std::" + name);
  const TypePtr& element = arguments[0].type;
  if (name == "vector") return container(Class::kVector, arguments);
  if (name == "span") return container(Class::kSpan, arguments, "std::span");
  if (name == "unique_ptr" && arguments.size() == 1 && is_vector_row(*element))
    return container(Class::kUniqueArray, {{element->element}}, "std::unique_ptr");
  const bool has_length = name == "array" && arguments.size() == 2 && arguments[1].value &&
                          constant_value(*arguments[1].value).value_or(1) > 0;
  if (!has_length || !is_in_memory(*element) || element->height >= limits::kNesting)
    return unknown_type("std::" + name);
  Type array = *as_std_array(array_of(element, arguments[1].value));
  array.spelling = name_and_key("std::array", arguments).first;
  return std::make_shared<const Type>(std::move(array));
}

TypePtr Reader::container(Class::Kind kind, std::vector<Argument> arguments, const std::string& name) {
  const auto [spelling, key] = name_and_key(name, arguments);
  TypePtr& type = containers_[key];
  if (type) return type;
  Class& made = new_class(name, name.starts_with("std::string") ? name : spelling);
  made.kind = kind;
  made.arguments = std::move(arguments);
  return type = made.type;
}

/// Whether such elements lie one after the other, at distances that the model can work with.
bool Reader::is_in_memory(const Type& element) {
  if (element.kind == Type::kArray) return element.length && is_in_memory(*element.element);
  return is_arithmetic(element) || element.kind == Type::kPointer ||
         (element.record && element.record->bytes);
}

/// Null if the elements are not memory.
TypePtr Reader::element_in_memory(const Class& container, bool is_const) const {
  const TypePtr& element = container.arguments[0].type;
  const bool is_vector = container.kind == Class::kVector;
  if (const Class* row = class_of(*element); is_vector && row && row->kind == Class::kVector) {
    const TypePtr inner = element_in_memory(*row, is_const);
    const bool holds_pointers = inner && (inner->kind == Type::kPointer || is_object(*inner));
    return inner && !holds_pointers ? array_of(inner, nullptr) : nullptr;
  }
  if (!is_in_memory(*element) || (is_vector && element->kind == Type::kBool)) return nullptr;
  return qualified(element, {is_const && is_vector});
}

/// The vector that a row's type stands for. Any other type stays.
TypePtr Reader::as_declared(const TypePtr& type) {
  if (!is_vector_row(*type)) return type;
  const TypePtr element = as_declared(type->element);
  return qualified(container(Class::kVector, {{unqualified(element)}}), {element->is_const});
}

bool Reader::is_container(const Expr& expr) const {
  const Class* owner = class_of(*expr.type);
  return owner ? owner->kind != Class::kUser : expr.type->kind == Type::kArray || expr.type->length;
}

/// What a subscript on the container applies to.
ExprPtr Reader::elements_of(const ExprPtr& container) {
  const Class* owner = class_of(*container->type);
  if (!owner) return container;
  Path* path = path_of(*container);
  const TypePtr element = path ? element_in_memory(*owner, path->type->is_const) : nullptr;
  if (!element) {
    const bool holds_bits = owner->type->spelling.find("std::vector<bool") != std::string::npos;
    not_read(holds_bits ? "The elements of a `vector<bool>` share words of memory, so they are not modelled."
                        : "polyplay does not know how the elements of a " + ticked(owner->type->spelling) +
                              " lie in memory.",
             container->range);
  }
  StandIn meaning{.elements = path->text,
                  .may_change = true,
                  .may_fault = path->may_fault,
                  .hides_rows = path->hides_rows};
  meaning.vector_depth = owner->kind == Class::kVector;
  for (const Type* row = element.get(); is_vector_row(*row); row = row->element.get()) ++meaning.vector_depth;
  if (!path->text.empty()) {
    meaning.value = member_text(first_row(path->text, meaning.vector_depth - 1),
                                owner->kind == Class::kUniqueArray ? "get()" : "data()");
  }
  Expr use = *use_of(stand_in(*path, "", pointer_to(element), std::move(meaning)), container->range);
  use.form = path->text;
  return build_.make(std::move(use));
}

ExprPtr Reader::size_of_container(const ExprPtr& container, size_t first) {
  const SourceRange range = in_.range_since(first);
  if (Path* path = path_of(*container)) {
    if (class_of(*path->type)->kind == Class::kUniqueArray) not_read("A `unique_ptr` has no size.", range);
    const std::string text = path->text.empty() ? "" : member_text(path->text, "size()");
    return use_of(stand_in(*path, "size", size_type(),
                           {.value = text, .may_change = true, .may_fault = path->may_fault}),
                  range);
  }
  if (!container->type->element)
    not_read("polyplay does not know the size of " + ticked(to_c(*container)) + ".", range);
  if (container->type->length) rely(range, container->type->length->range);
  ExprPtr size = is_vector_row(*container->type) ? size_of_row(container, first)
                                                 : build_.cast(container->type->length, size_type(), range);
  if (container->variable && container->variable->stand_in) return size;
  // The container stays in the tree, so that the variables in its text are seen. It does not become a
  // pointer.
  return build_.make({.kind = Expr::kBinary,
                      .type = size_type(),
                      .text = ",",
                      .operands = {container, size},
                      .range = range});
}

/// All rows are taken to be as long as the first, and the guard tests that.
ExprPtr Reader::size_of_row(const ExprPtr& row, size_t first) {
  const SourceRange range = in_.range_since(first);
  int depth = 0;
  bool is_first = true;
  const Expr* whole = row.get();
  for (; whole->kind == Expr::kSubscript; whole = &without_conversions(*whole->operands[0]), ++depth)
    is_first &= constant_value(*whole->operands[1]) == 0;
  const std::optional<StandIn> vector = whole->variable ? whole->variable->stand_in : std::nullopt;
  const auto holds_it = [&](const auto& entry) {
    const auto own = entry.second->stand_ins.find("");
    return own != entry.second->stand_ins.end() && own->second == whole->variable;
  };
  const auto path = std::ranges::find_if(frame_.roots, holds_it);
  spend(std::ssize(frame_.roots));
  if (!vector || path == frame_.roots.end() || (!is_first && (vector->elements.empty() || vector->may_fault)))
    not_read("polyplay cannot test that the rows of this vector have one length.", range);
  std::string has_none;
  std::string loops;
  std::string inner = vector->elements;
  for (int level = 0; level < depth; ++level) {
    has_none += (level > 0 ? " || " : "") + first_row(vector->elements, level) + ".empty()";
    const std::string outer = std::exchange(inner, "pp_row" + std::to_string(level + 1));
    loops.append("for (const auto &").append(inner).append(" : ").append(outer).append(") ");
  }
  const std::string length = "(" + has_none + " ? 0 : " + first_row(vector->elements, depth) + ".size())";
  if (!is_first && frame_.statement) {
    parsed_.facts.push_back(
        {"[&] { " + loops + "if (" + inner + ".size() != " + length + ") return false; return true; }()",
         false, frame_.statement_start, "", MacroFact::kStatement, false, true});
  }
  const StandIn meaning{
      .value = vector->elements.empty() ? "" : length, .may_change = true, .may_fault = vector->may_fault};
  return use_of(
      stand_in(*path->second, depth == 1 ? "columns" : "size" + std::to_string(depth), size_type(), meaning),
      range);
}

/// The cursor is after the member's name.
ExprPtr Reader::container_call(const ExprPtr& container, std::string_view name, size_t first) {
  const SourceRange own = in_.token(in_.position() - 1).range;
  if (name == "at") not_read("`at` may throw, so the order of its calls matters. `[]` does not.", own);
  if (!is_one_of(name, {"size", "length", "empty", "data", "get", "front", "back"}) || !in_.accept("(") ||
      !in_.accept(")"))
    not_read("A region cannot hold a container's " + ticked(name) + ". It can hold `[]`, `size` and `data`.",
             own);
  require_repeatable(*container);
  const SourceRange range = in_.range_since(first);
  const auto number = [&](long long value) { return build_.integer(value, int_type(), range); };
  ExprPtr result;
  if (name == "size" || name == "length") {
    result = size_of_container(container, first);
  } else if (name == "empty") {
    result = build_.binary("==", size_of_container(container, first), number(0), range);
  } else if (name == "front" || name == "back") {
    const ExprPtr index = name == "front"
                              ? number(0)
                              : build_.binary("-", size_of_container(container, first), number(1), range);
    result = build_.subscript(elements_of(container), index, range);
  } else {
    const ExprPtr start = build_.decay(elements_of(container));
    if (is_vector_row(*start->type->element))
      not_read("polyplay does not follow a pointer to a row of a vector.", range);
    result = build_.cast(start, pointer_to(start->type->element), range);
  }
  return shown_as(result, "@." + std::string(name) + "()", {container}, first);
}

}  // namespace polyplay::frontend::cpp
