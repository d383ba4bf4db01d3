// Declarations of variables, in namespaces, classes and functions. A name becomes a constant, a variable as
// in C, a reference, or the root of Paths. Inside a function, only the second and the third can be in a
// region.
#include <algorithm>

#include "frontend/cpp/reader.h"

namespace polyplay::frontend::cpp {

void Reader::read_declaration(bool in_loop_header, const std::string& label) {
  const size_t first = in_.position();
  const CppSpecifiers specifiers = read_specifiers();
  const bool is_local = here_.space->kind == Space::kLocal;
  const auto keep_out = [&](const char* why) {
    if (is_local) mark_unread({Failure::kInput, "unsupported", why, specifiers.basis}, first);
  };
  if (specifiers.defines_type || specifiers.is_typedef) keep_out("A region cannot declare a type.");
  for (Instruction instruction{.label = label, .in_loop_header = in_loop_header}; !in_.peek().is(";");) {
    if (specifiers.is_auto && in_.peek(in_.peek().is("&") || in_.peek().is("&&")).is("[")) {
      in_.move_to(end_of_clause(in_.position(), false));
      keep_out("polyplay does not read structured bindings.");
      if (is_local) emit(unread(first, void_type()), first, {});
      declare_unknown_names(first, in_.position());
      break;
    }
    Declared declared = read_declarator(specifiers);
    if (here_.space->owner && !specifiers.is_static && !specifiers.is_typedef) {
      declare_member(specifiers, declared);
    } else if (!declared.name) {
      in_.fail_expected("a name to declare");
    } else if (specifiers.is_typedef) {
      if (in_.peek().is("(")) declared.type = unknown_type();
      in_.move_to(end_of_clause(in_.position(), true));
      declare_alias(in_.token(*declared.name).text, declared);
    } else if (is_local) {
      declare_local(specifiers, declared, instruction);
    } else {
      const Initialiser initialiser = read_initialiser(declared);
      declared.type = deduced(declared, initialiser);
      if (!declare_constant(declared, initialiser)) declare_global(specifiers, declared, initialiser);
    }
    instruction.label.clear();
    if (!in_.accept(",")) break;
  }
  in_.expect(";", "after the declaration");
}

Initialiser Reader::read_initialiser(const Declared& declared) {
  Initialiser result{.is_given = is_one_of(in_.peek().text, {"=", "{", "("}), .first = in_.position()};
  if (!result.is_given) return result;
  const size_t end = end_of_clause(result.first, true);
  result.failure = attempt([&] {
    const ExprPtr value = initial_value(declared, result);
    if (in_.position() != end) in_.fail_expected("`;` after the initial value");
    result.value = value;
    if (!declared.is_reference)
      require_known(*value, value->type->record && is_trivial(*value->type) ? value.get() : nullptr);
    require_own_text(*value, result.first + 1);
  });
  here_.is_half_closed = false;
  in_.move_to(end);
  return result;
}

/// `= x`, `(x)`, `{x}` and `{}` for a number or a pointer; a braced list for an array or a structure.
ExprPtr Reader::initial_value(const Declared& declared, Initialiser& initialiser) {
  const Type& type = *declared.type;
  const bool is_copied = in_.accept("=");
  const bool is_scalar = declared.is_auto || is_arithmetic(type) || type.kind == Type::kPointer;
  if (!is_scalar && !declared.is_reference && !is_trivial(type)) {
    not_read(ticked(in_.token(*declared.name).text) +
                 " is an object, whose constructor and destructor may do anything.",
             in_.token(*declared.name).range);
  }
  const bool is_list = in_.peek().is("{") && !is_scalar;
  const std::string_view closing = is_list                         ? ""
                                   : in_.accept("{")               ? "}"
                                   : !is_copied && in_.accept("(") ? ")"
                                                                   : "";
  if (closing == "}" && (declared.is_auto ? is_copied : declared.is_reference))
    not_read("polyplay does not read an `initializer_list`.", in_.peek().range);
  if (closing == "}" && in_.peek().is("}")) return build_.integer(0, int_type(), in_.take().range);
  const size_t first = in_.position();
  ExprPtr value = initializer();
  if (in_.is_whole_since(first)) initialiser.text = in_.outer_range_since(first);
  if (is_list) {
    Expr list = *value;
    list.form = list.text;
    list.shown = list.operands;
    value = build_.make(std::move(list));
  }
  if (!closing.empty()) in_.expect(closing, "after the initial value");
  return value;
}

/// The declared type, with `auto` and the length of an array worked out.
TypePtr Reader::deduced(const Declared& declared, const Initialiser& initialiser) {
  const TypePtr& written = declared.type;
  const ExprPtr& value = initialiser.value;
  if (written->kind == Type::kArray && !written->length && value && value->kind == Expr::kInitializer) {
    const bool is_flat = is_arithmetic(*written->element) && std::ranges::count(value->text, '{') == 1 &&
                         value->text.find('[') == std::string::npos;
    return is_flat ? array_of(written->element,
                              build_.integer(std::ssize(value->operands), int_type(), value->range))
                   : unknown_type();
  }
  if (written->kind == Type::kArray && !written->length) return unknown_type();
  if (!declared.is_auto) return written;
  TypePtr type = value ? exact_type(*value) : type_of_unread(initialiser.first, in_.position());
  const bool is_array = type->kind == Type::kArray || type->length;
  if (type->kind == Type::kPointer && type->length) type = array_of(type->element, type->length);
  if (is_array && !declared.is_reference && type->length && !type->is_std_array) return unknown_type();
  if (!declared.is_reference) type = as_declared(std::make_shared<const Type>(assignable(*type)));
  const Qualifiers own{written->is_const, written->is_volatile, written->is_restrict};
  if (written->kind != Type::kPointer) return qualified(type, own);
  if (type->kind != Type::kPointer || written->element->kind != Type::kUnknown) return unknown_type();
  return qualified(pointer_to(qualified(type->element, {written->element->is_const})), own);
}

/// The type of an initialiser that is one conversion or one call, whatever its arguments are.
TypePtr Reader::type_of_unread(size_t first, size_t last) {
  const Visit there(*this, *here_.space, first);
  TypePtr type;
  attempt([&] {
    if (!in_.accept("=")) return;
    if (in_.peek().is("static_cast") && in_.peek(1).is("<")) {
      in_.take();
      type = template_arguments().at(0).type;
    } else if (starts_type()) {
      type = read_specifiers().type;
    } else if (const Meaning callee = read_name(false); callee.entity) {
      const Entity& entity = *callee.entity;
      if (entity.routines.empty() || entity.has_unknown_overloads ||
          declaring_spaces_[std::string(callee.name)].size() > 1)
        return;
      for (const Routine* routine : entity.routines) {
        if (routine->template_head) not_read("Its type rests on the arguments.", {});
        const TypePtr result = read_signature(*routine, scope_for(*routine)).result.type;
        type = !type || same_representation(*type, *result) ? result : unknown_type();
      }
    } else if (is_one_of(callee.library, {"stoi", "atoi"})) {
      type = int_type();
    } else if (is_one_of(callee.library, {"stol", "atol", "stoul", "strtoul"})) {
      type = integer_type(64, !callee.library.ends_with("ul"));
    } else if (is_one_of(callee.library, {"stod", "atof"})) {
      type = floating_type(64);
    }
  });
  const bool is_all = (in_.peek().is("(") || in_.peek().is("{")) && after_brackets(in_.position()) == last;
  return type && is_all ? type : unknown_type();
}

/// False if the name is no constant. A constant has no variable, so its declaration must stay in scope.
bool Reader::declare_constant(const Declared& declared, const Initialiser& initialiser) {
  const Type& type = *declared.type;
  if (!type.is_const || type.is_volatile || declared.is_reference || !initialiser.is_given) return false;
  const Token& name = in_.token(*declared.name);
  ExprPtr value;
  if (type.is_integer() && initialiser.value && !initialiser.failure) {
    const auto may_vary = [](const Expr& part) {
      const bool is_of_template = part.variable && part.variable->declarations.empty() &&
                                  !part.variable->stand_in && part.variable->storage == Variable::kParameter;
      return !part.type->is_integer() || (part.variable && !is_of_template) || part.kind == Expr::kCall;
    };
    if (has_part(*initialiser.value, may_vary)) return false;
    if (attempt([&] { require_repeatable(*initialiser.value); })) return false;
    value = build_.cast(initialiser.value, unqualified(declared.type), name.range);
    if (const auto number = constant_value(*value)) value = build_.integer(*number, value->type, name.range);
  } else if (type.kind == Type::kFloating && here_.space->kind != Space::kLocal) {
    value = build_.make({.kind = Expr::kFloating,
                         .type = unqualified(declared.type),
                         .text = here_.space->prefix + std::string(name.text)});
    const auto is_data = [](const Expr& part) {
      return part.variable && part.variable->type->kind != Type::kFunction;
    };
    if (initialiser.value && !initialiser.failure && !has_part(*initialiser.value, is_data))
      program_.named_numbers[value->text] = build_.cast(initialiser.value, value->type, name.range);
  }
  if (!value) return false;
  Entity& entity = declare(name.text);
  entity.constant = value;
  if (const Class* owner = here_.space->owner; owner && owner->access != "public") entity.owner = owner;
  entity.symbol.basis = entity.symbol.declaration =
      join(declared.range, in_.outer_range_since(*declared.name));
  return true;
}

/// An alias keeps its own name only where every use that can see the type can see that name.
void Reader::declare_alias(std::string_view name, const Declared& declared) {
  TypePtr type = declared.is_auto ? unknown_type() : declared.type;
  const bool is_visible = !declared.is_reference &&
                          (here_.space == global_ || (here_.space->kind == Space::kLocal && frame_.routine));
  const bool is_unnamed = type->spelling.ends_with('}');
  if (is_unnamed || (is_visible && is_arithmetic(*type) && !type->is_dependent &&
                     !frame_.template_types.contains(type->spelling)))
    type = spelled_as(type, (is_visible ? "" : here_.space->prefix) + std::string(name));
  if (declared.attributes.changes_layout) type = realigned(type);
  Entity& entity = declare(name);
  entity.symbol = {.type = type, .basis = declared.range, .declaration = declared.range};
  entity.is_reference_type = declared.is_reference;
}

/// One of a namespace, or a static member.
void Reader::declare_global(const CppSpecifiers& specifiers, const Declared& declared,
                            const Initialiser& initialiser) {
  const std::string name(in_.token(*declared.name).text);
  if (here_.space->owner || declared.attributes.is_alias || declared.attributes.is_weak) {
    declare(name);
    return;
  }
  const auto earlier = here_.space->names.find(name);
  if (earlier != here_.space->names.end() && earlier->second.root) return;
  Path& root = declare_root(declared, here_.space->prefix + name);
  root.is_from_caller = true;
  root.is_thread_local = specifiers.attributes.is_thread_local;
  const bool is_memory = is_trivial(*declared.type) || (declared.type->record && !is_object(*declared.type));
  if (here_.space != global_ || declared.is_reference || !is_memory) return;
  Variable& variable = declare_own(declared, declared.type, Variable::kGlobal);
  here_.space->names.at(name).root = &root;
  if (initialiser.value && !initialiser.failure && variable.type->is_integer())
    program_.initial_values[variable.index] = build_.convert(initialiser.value, variable.type);
}

/// A variable as C has them.
Variable& Reader::declare_own(const Declared& declared, TypePtr type, Variable::Storage storage) {
  const Token& name = in_.token(*declared.name);
  Variable& variable = new_variable(name.text, std::move(type), storage, name.range);
  variable.declarations = {declared.range};
  variable.attributes = declared.attributes.text;
  variable.attributes_use_names = declared.attributes.use_names;
  variable.is_thread_local = declared.attributes.is_thread_local;
  if (here_.space->kind == Space::kLocal) {
    variable.hides_another = find(name.text) != nullptr;
    here_.space->variables.push_back(&variable);
  }
  // Whatever its type is here, another build may make it a class.
  declare(name.text).symbol = {.variable = &variable, .basis = declared.basis, .declaration = declared.range};
  return variable;
}

Path& Reader::declare_root(const Declared& declared, std::string text) {
  const Token& name = in_.token(*declared.name);
  const bool is_pointer = points_at_object(*declared.type);
  Path& root =
      paths_.emplace_back(Path{.type = is_pointer ? declared.type->element : as_declared(declared.type),
                               .name = std::string(name.text),
                               .text = is_pointer ? "(*" + text + ")" : std::move(text)});
  root.owner = root.text;
  root.range = name.range;
  root.root_is_object = !declared.is_reference && !is_pointer;
  root.may_fault = is_pointer;
  root.is_thread_local = declared.attributes.is_thread_local;
  Entity& entity = declare(name.text);
  entity.root = &root;
  entity.is_pointer = is_pointer;
  entity.symbol.basis = declared.basis;
  return root;
}

void Reader::declare_local(const CppSpecifiers& specifiers, Declared declared, Instruction instruction) {
  const size_t name = *declared.name;
  const Token& token = in_.token(name);
  const bool is_plain = in_.position() == name + 1;
  const bool may_be_function = in_.peek().is("(") && (in_.peek(1).is(")") || [&] {
                                 const Visit trial(*this, *here_.space, in_.position() + 1);
                                 return starts_declaration() && !in_.peek(1).is("(");
                               }());
  Initialiser initialiser = read_initialiser(declared);
  declared.type = may_be_function || specifiers.is_extern ? unknown_type() : deduced(declared, initialiser);
  // Outside loops a constant stays where it is, as arrays and templates may need it to.
  if (frame_.loops == 0 && !instruction.in_loop_header && declare_constant(declared, initialiser))
    return mark_unread({Failure::kInput, "unsupported", "A region cannot declare a constant.", token.range},
                       name);
  const std::optional<Error> failure = attempt([&] {
    if (initialiser.failure) throw Error(*initialiser.failure);
    if (specifiers.is_static) not_read("A region cannot declare a `static` variable.", token.range);
    if (declared.is_reference) return declare_reference(declared, initialiser, instruction);
    if (!is_trivial(*declared.type)) {
      not_read(declared.type->kind == Type::kUnknown
                   ? "polyplay does not know the type of " + ticked(token.text) + "."
                   : ticked(token.text) + " is an object, whose constructor and destructor may do anything.",
               token.range);
    }
    const ExprPtr& value = initialiser.value;
    const bool is_list = value && value->kind == Expr::kInitializer;
    if (value && !is_list &&
        (declared.type->kind == Type::kArray || declared.type->record != value->type->record))
      not_read("polyplay does not know how " + ticked(token.text) + " is made from this.", value->range);
    const Variable& variable = declare_own(declared, declared.type, Variable::kLocal);
    note_requirements(*variable.type, token.range);
    ExprPtr effect;
    if (value) {
      effect = build_.make(
          {.kind = Expr::kAssign,
           .type = unqualified(variable.type),
           .text = "=",
           .operands = {mention(variable, token), is_list ? value : build_.convert(value, variable.type)},
           .range = in_.range_since(name)});
      if (variable.type->is_integer()) program_.initial_values[variable.index] = effect->operands[1];
    }
    instruction.declares = &variable;
    instruction.spelled = is_plain;
    instruction.initialiser = initialiser.text;
    emit(effect, name, instruction);
  });
  if (!failure) return;
  mark_unread(*failure, name);
  if (specifiers.is_static && !declared.is_reference && is_trivial(*declared.type)) {
    emit(unread(name, void_type()), name, {});
    declare_own(declared, declared.type, Variable::kGlobal);
  } else {
    declare_unread(declared, name);
  }
}

/// Declares a name whose value comes from the unread tokens since `first`.
void Reader::declare_unread(const Declared& declared, size_t first) {
  // The name is not yet in scope, so that only the other variables among the tokens count as exposed.
  declare(in_.token(*declared.name).text);
  const ExprPtr value = unread(first, declared.type);
  const Type& type = *declared.type;
  const bool is_memory = is_trivial(type) || (type.kind == Type::kRecord && !is_object(type));
  if (declared.is_reference || !is_memory) {
    emit(value, first, {});
    declare_root(declared, std::string(in_.token(*declared.name).text));
    return;
  }
  Variable& variable = declare_own(declared, declared.type, Variable::kLocal);
  variable.address_taken = !is_arithmetic(type) && type.kind != Type::kPointer;  // By its constructor.
  emit(assignment_to(variable, value, value->range), first, {.declares = &variable, .spelled = false});
}

}  // namespace polyplay::frontend::cpp
