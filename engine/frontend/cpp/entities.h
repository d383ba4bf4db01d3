// What the names of a C++ file stand for. Templates and functions are kept as positions among the tokens, and
// are read again for each use, with their parameters bound.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "frontend/c/parser.h"

namespace polyplay::frontend::cpp {

struct Class;
struct Space;

/// Of a template: a type or a constant, or with neither, something that is not known.
struct Argument {
  TypePtr type;
  ExprPtr value;
};

struct TemplateParameter {
  std::string name;
  size_t first = 0;
  size_t default_at = 0;  ///< The position after its `=`, or 0.
  bool is_pack = false;
};
using TemplateHead = std::vector<TemplateParameter>;

struct ClassTemplate {
  std::string name;
  Space* space = nullptr;
  TemplateHead parameters;
  size_t head = 0;              ///< The position of `class` in its definition; 0 until that is seen.
  bool is_specialised = false;  ///< Some arguments may give another class than its definition says.
  std::map<std::string, TypePtr> instances;
};

/// One declaration of a function or a function template.
struct Routine {
  std::string name;
  Space* space = nullptr;  ///< The namespace, or the members of the class, that it belongs to.
  std::optional<TemplateHead> template_head;  ///< Empty for an explicit specialisation.
  /// For a member of a class template that is defined outside it: that template, and its parameters' names
  /// here.
  ClassTemplate* class_template = nullptr;
  TemplateHead class_head;

  size_t first = 0;       ///< The position of its specifiers.
  size_t name_at = 0;     ///< Of its name, with any qualifiers.
  size_t parameters = 0;  ///< Of its `(`.
  size_t result_at = 0;   ///< Of its trailing return type, or 0.
  size_t body = 0;        ///< Of its `{`, or 0.
  size_t end = 0;
  bool is_const = false;
  bool is_static = false;
  bool is_virtual = false;
  bool is_public = true;
  bool is_special = false;  ///< A constructor, a destructor or a conversion.
  /// It has a constraint or a qualifier such as `&&`, or is deleted, so that a call may not mean what it
  /// seems to.
  bool is_unusual = false;

  Variable* variable = nullptr;  ///< Once a call or its definition needs one.
  bool is_queued = false;

  bool is_template() const { return template_head && !template_head->empty(); }
};

/// An object that a chain of names denotes: `v`, `grid.cells` or `this->n`. Such a chain means the same
/// object all through a region, so each value that is taken from it can be a stand-in.
struct Path {
  TypePtr type;
  std::string name;   ///< An identifier to name its stand-ins after.
  std::string text;   ///< Accessible C++ for it. Empty if it is private.
  std::string owner;  ///< `text`, or else that of the nearest object that holds it.
  SourceRange range;  ///< Where its root is declared.
  const Variable* root = nullptr;
  bool root_is_object = false;
  bool is_from_caller = false;  ///< It existed before the function was called.
  bool is_thread_local = false;
  bool is_member = false;
  bool may_fault = false;   ///< The chain follows a pointer.
  bool hides_rows = false;  ///< See StandIn::hides_rows.
  bool is_lent = false;     ///< It is a private number to which an accessor returns a mutable reference.
  bool has_tried_getters = false;

  Variable* object = nullptr;  ///< Stands for all of it while an expression is read. No finished tree has it.
  std::map<std::string, Path*> members;
  std::map<std::string, Variable*> stand_ins;
};

struct Member {
  TypePtr type;
  Class* owner = nullptr;
  bool is_reference = false;
  bool is_public = false;
  bool is_mutable = false;
  bool is_protected = false;
};

/// What one name means in one scope. With nothing set, it is declared, but as something that is not known.
struct Entity {
  size_t position = 0;
  Symbol symbol;     ///< A variable that C could have, or a type.
  ExprPtr constant;  ///< Made of numbers and the parameters of templates.
  /// An object, or a reference that is no variable of a region. Each function works on a copy of its own.
  const Path* root = nullptr;
  bool is_reference_type = false;  ///< The name is an alias for a reference to `symbol.type`.
  bool is_pointer = false;         ///< The name is a pointer to `root`.
  ExprPtr row;                     ///< For a reference that holds a last subscript: what that subscripts.
  ExprPtr argument;  ///< For a parameter of a function that is being written out: what the caller passes.
  std::optional<Member> member;
  const Class* owner = nullptr;  ///< For a constant that is not public: its class.
  Space* space = nullptr;
  ClassTemplate* class_template = nullptr;
  std::vector<Routine*> routines;
  bool has_unknown_overloads = false;
  std::string library;           ///< The name in `std` that a using-declaration has brought here.
  std::string_view enumeration;  ///< For an enumerator: the name of its type.

  bool is_value() const { return symbol.variable || constant || root || member || argument; }
};

/// A namespace, the members of a class, the parameters of a template, or a block.
struct Space {
  enum Kind { kNamespace, kClass, kLocal };
  Kind kind = kLocal;
  Space* parent = nullptr;
  std::string prefix;  ///< What qualifies its names: `::geometry::`.
  Class* owner = nullptr;
  std::map<std::string, Entity, std::less<>> names;
  std::vector<std::pair<Space*, size_t>> directives;  ///< Each `using namespace`, and its position.
  std::vector<Variable*> variables;
};

struct Class {
  enum Kind {
    kUser,
    kVector,
    kSpan,
    kUniqueArray,  ///< `std::unique_ptr<T[]>`.
  };
  Kind kind = kUser;
  TypePtr type;
  Record* record = nullptr;
  std::string name;
  std::vector<Argument> arguments;  ///< Of its template. The first of a container's is the element.
  ClassTemplate* origin = nullptr;

  size_t head = 0;  ///< The position of `class` in its definition. The instances of a template share it.
  Space* members = nullptr;
  std::vector<Class*> bases;
  std::set<std::string, std::less<>> friends;  ///< Each identifier in its `friend` declarations.
  bool has_unknown_members = false;
  bool has_simple_layout = true;
  std::string_view access;  ///< Of the members that are being read.
  /// It holds only public numbers, and arrays and structures of them, at known offsets. Its objects are
  /// memory, as in C. Those of any other class are Paths.
  bool is_plain = false;
  bool is_trivial = true;  ///< Creating, copying and destroying it runs no code of the author's.
};

/// A name as it is written, with its qualifiers and its template arguments.
struct Meaning {
  const Entity* entity = nullptr;
  TypePtr type;
  std::string library;  ///< Its name in `std`, or in C's library.
  bool is_in_std = false;
  bool is_qualified = false;
  std::vector<Argument> arguments;
  std::string_view name;
};

struct CppSpecifiers {
  TypePtr type;  ///< For `auto`, a type that is unknown, with the qualifiers.
  bool is_auto = false;
  bool is_reference = false;  ///< By an alias.
  bool is_static = false;
  bool is_extern = false;
  bool is_typedef = false;
  bool is_mutable = false;
  bool is_constexpr = false;
  bool defines_type = false;
  Attributes attributes;
  SourceRange basis;
};

struct Declared {
  TypePtr type;
  bool is_reference = false;
  bool is_auto = false;
  std::optional<size_t> name;  ///< The token's position.
  Attributes attributes;
  SourceRange basis;
  SourceRange range;
};

struct Signature {
  Declared result;
  std::vector<Declared> parameters;
  size_t required = 0;
  bool is_variadic = false;
};

/// A function that a call may mean, read with the template arguments of that call.
struct Candidate {
  Routine* routine = nullptr;
  Space* scope = nullptr;
  Signature signature;
};

/// What a call writes before and after its arguments. An @ at the start stands for the object.
struct CallForm {
  std::string opening;
  std::string closing;

  std::string with(size_t arguments) const {
    std::string form = opening;
    for (size_t k = 0; k < arguments; ++k) form += k > 0 ? ", @" : "@";
    return form + closing;
  }
};

struct Initialiser {
  bool is_given = false;
  ExprPtr value;  ///< Null if it could not be read.
  SourceRange text;
  std::optional<Error> failure;
  size_t first = 0;
};

}  // namespace polyplay::frontend::cpp
