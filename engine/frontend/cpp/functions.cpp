// The second pass: signatures, and the bodies of the file's functions and of the helpers that those call.
#include <algorithm>

#include "frontend/c/walk.h"
#include "frontend/cpp/reader.h"

namespace polyplay::frontend::cpp {

/// A new scope for the function's parameters, inside one that has those of its class's template.
Space& Reader::scope_for(const Routine& routine) {
  Space& outer = new_space(Space::kLocal, routine.space);
  if (const Class* owner = routine.space->owner; owner && !routine.class_head.empty()) {
    const Visit there(*this, outer);
    for (size_t k = 0; k < std::min(routine.class_head.size(), owner->arguments.size()); ++k)
      bind(routine.class_head[k], owner->arguments[k]);
  }
  return new_space(Space::kLocal, &outer);
}

Signature Reader::read_signature(const Routine& routine, Space& scope) {
  const Visit there(*this, scope, routine.first);
  Signature signature{.result = {.type = unknown_type()}};
  if (!routine.is_special) {
    const CppSpecifiers specifiers = read_specifiers();
    signature.result = {specifiers.type, specifiers.is_reference, specifiers.is_auto, std::nullopt,
                        specifiers.attributes};
    pointer_operators(signature.result);
    if (in_.position() != routine.name_at) signature.result = {.type = unknown_type()};
  }
  in_.move_to(routine.parameters + 1);
  if (in_.peek().is("void") && in_.peek(1).is(")")) in_.take();
  while (!in_.peek().is(")")) {
    signature.is_variadic |= in_.accept("...");
    if (signature.is_variadic) break;
    Declared& parameter = signature.parameters.emplace_back(read_declarator(read_specifiers()));
    if (parameter.is_auto) parameter.type = unknown_type();
    if (const TypePtr array = parameter.type;
        array->kind == Type::kArray && !array->is_std_array && !parameter.is_reference)
      parameter.type = pointer_to(array->element);
    if (!in_.peek().is("=")) signature.required = signature.parameters.size();
    if (in_.peek().is("(")) parameter.type = unknown_type();
    in_.move_to(end_of_clause(in_.position(), true));
    if (!in_.accept(",")) break;
  }
  in_.expect(")", "after the parameters");
  if (!routine.is_special) attempt([&] { attributes(signature.result.attributes); });
  if (routine.result_at) {
    in_.move_to(routine.result_at);
    signature.result.type = unknown_type();
    signature.result.is_auto = false;
    attempt([&] {
      const CppSpecifiers specifiers = read_specifiers();
      Declared result{specifiers.type, specifiers.is_reference, specifiers.is_auto, std::nullopt,
                      signature.result.attributes};
      pointer_operators(result);
      signature.result = result;
    });
  }
  return signature;
}

/// Whether the model can take its calls as it takes C's, with a reference as a pointer.
bool Reader::is_like_c(const Routine& routine, const Signature& signature) const {
  const auto can_pass = [&](const Declared& one) {
    return one.type->kind != Type::kArray && is_trivial(*one.type);
  };
  const Declared& result = signature.result;
  const bool needs_object = routine.space->owner && !routine.is_static;
  const bool has_plain_result =
      result.type->kind == Type::kVoid || (can_pass(result) && !result.type->record);
  const bool is_of_template = routine.is_template() || (routine.space->owner && routine.space->owner->origin);
  return !needs_object && !is_of_template && !routine.is_unusual && !signature.is_variadic &&
         has_plain_result && !result.is_reference && !result.is_auto &&
         std::ranges::all_of(signature.parameters, can_pass);
}

bool Reader::is_chosen(const Routine& routine) const {
  const std::string owner = routine.class_template ? routine.class_template->name
                            : routine.space->owner ? routine.space->owner->name
                                                   : "";
  const std::string full = (owner.empty() ? routine.space->prefix : "::" + owner + "::") + routine.name;
  const std::string wanted = "::" + options_.function;
  return full.ends_with(wanted) || (routine.space->prefix + routine.name).ends_with(wanted);
}

Variable& Reader::variable_of(Routine& routine, const Signature& signature) {
  if (routine.variable) return *routine.variable;
  std::vector<TypePtr> parameters;
  parameters.reserve(signature.parameters.size());
  for (const Declared& one : signature.parameters)
    parameters.push_back(one.is_reference ? pointer_to(one.type) : one.type);
  const TypePtr result = routine.is_special ? void_type() : signature.result.type;
  const bool returns_as_c =
      !signature.result.is_reference && (result->kind == Type::kVoid || is_arithmetic(*result));
  const TypePtr type = function_returning(
      returns_as_c || is_like_c(routine, signature) ? result : unknown_type(), parameters, false);
  const std::string& name = is_chosen(routine) ? options_.function : routine.name;
  Variable& variable = new_variable(name, type, Variable::kGlobal, in_.token(routine.name_at).range);
  const auto entity = global_->names.find(name);
  const auto has_body = [](const Routine* one) { return one->body != 0; };
  // Its bare name must mean it alone, wherever new code may write that.
  variable.hides_another =
      routine.space != global_ || entity == global_->names.end() || declaring_spaces_[name].size() > 1 ||
      entity->second.routines.size() > 2 ||
      (entity->second.routines.size() == 2 && std::ranges::count_if(entity->second.routines, has_body) != 1);
  variable.is_weak = signature.result.attributes.is_weak;
  FunctionTraits& traits = parsed_.traits[variable.index] = signature.result.attributes.function;
  traits.is_defined = routine.body != 0 || routine.space != global_;
  if (routine.body) queue(routine);
  return *(routine.variable = &variable);
}

void Reader::queue(Routine& routine) {
  if (!std::exchange(routine.is_queued, true)) queue_.push_back(&routine);
}

void Reader::read_function(Routine& routine) {
  const std::optional<Error> failure = attempt([&] {
    for (;;) {
      const size_t facts = parsed_.facts.size();
      read_body(routine);
      if (!give_up_unsteady_captures(program_.functions.back())) return;
      program_.functions.pop_back();
      parsed_.facts.resize(facts);
    }
  });
  if (failure) {
    const bool is_needed =
        options_.function.empty() ? holds_scop(routine.body, routine.end) : is_chosen(routine);
    const Diagnostic& why = failure->diagnostic;
    if (is_needed) throw Error(Failure::kInput, why.code, why.message, why.range, {kPassIr});
    in_.move_to(routine.end);
    frame_ = {.routine = &routine};
    note_lost_loops(routine.first, *failure);
  }
  frame_ = {};
}

void Reader::read_body(Routine& routine) {
  frame_ = {.routine = &routine};
  Routine own = routine;
  if (ClassTemplate* pattern = routine.class_template) {
    const Visit there(*this, new_space(Space::kLocal, pattern->space), routine.first);
    const TypePtr instance =
        instantiate(*pattern, bind_generically(routine.class_head, routine.body, routine.end), true);
    if (!class_of(*instance) || !class_of(*instance)->members)
      not_read("polyplay has not read the class of this function.", in_.token(routine.name_at).range);
    own.space = class_of(*instance)->members;
  }
  const Visit there(*this, scope_for(own), routine.body);
  if (routine.template_head) bind_generically(*routine.template_head, routine.body, routine.end);
  for (const Space* space = here_.space; space; space = space->parent) {
    for (const auto& [name, entity] :
         space->kind == Space::kLocal ? space->names : decltype(space->names){}) {
      if (entity.symbol.type && entity.symbol.type->spelling == name) frame_.template_types.insert(name);
    }
  }
  frame_.owner = own.space->owner;
  if (frame_.owner) {
    Path self{.type = qualified(frame_.owner->type, {routine.is_const}), .name = "this", .text = "(*this)"};
    self.owner = self.text;
    self.range = in_.token(routine.name_at).range;
    self.is_from_caller = true;
    const Path& root = root_for(paths_.emplace_back(std::move(self)));
    here_.self = use_of(*root.object, root.range);
  }
  const Signature signature = read_signature(own, *here_.space);
  Function function{.name = &variable_of(routine, signature)};
  in_block([&] {
    for (const Declared& parameter : signature.parameters)
      function.parameters.push_back(declare_parameter(parameter));
    // A constructor's initialisers may keep a reference to any parameter that they name.
    in_.move_to(routine.body);
    if (const size_t tail = after_brackets(routine.parameters); routine.is_special && tail < routine.body)
      unread(tail, void_type());
    body_ = {.result = function.name->type->element, .tolerant = holds_scop(routine.body + 1, routine.end)};
    compound(function.body);
  });
  for (const Directive& mark : in_.marks_before(routine.first, routine.first + 1)) {
    for (const Tokens& words : mark.pragmas) {
      const std::string text = spell(words);
      if (text.starts_with("omp declare simd"))
        function.body.pragmas.push_back({mark.range, Pragma::kNoConstructs});
      if (text.starts_with("acc routine")) function.body.pragmas.push_back({mark.range, Pragma::kSealed});
    }
  }
  // The compiler may have to run it, and then could not run a guard.
  for (size_t at = routine.first; at < routine.name_at; ++at) {
    if ((in_.token(at).is("constexpr") || in_.token(at).is("consteval")) && body_.has_loop)
      not_read("A `constexpr` function is left as it is, since a guard is no constant expression.",
               in_.token(at).range);
  }
  finish_function(std::move(function), routine.body);
}

const Variable* Reader::declare_parameter(const Declared& parameter) {
  const Type& type = *parameter.type;
  const SourceRange range = parameter.name ? in_.token(*parameter.name).range : parameter.range;
  const bool is_memory =
      type.kind == Type::kRecord ? !is_object(type) : type.kind != Type::kArray && is_trivial(type);
  if (parameter.name && is_memory && !parameter.is_reference)
    return &declare_own(parameter, parameter.type, Variable::kParameter);
  if (parameter.name) {
    Path& root = declare_root(parameter, std::string(in_.token(*parameter.name).text));
    root.is_from_caller = parameter.is_reference;
    if (is_memory && type.kind != Type::kPointer)
      return contents_of(root_for(root), *parameter.name)->operands[0]->variable;
  }
  return &new_variable("", parameter.is_reference ? pointer_to(parameter.type) : parameter.type,
                       Variable::kParameter, range);
}

/// A Capture is right only if its expression means the same all through its scope. Returns whether any was
/// not, in which case the function must be read again.
bool Reader::give_up_unsteady_captures(const Function& function) {
  if (frame_.captures.empty()) return false;
  std::multimap<const Variable*, SourceRange> changes;
  std::multimap<std::string_view, SourceRange> declarations;
  for_each_node(function, [&](const Expr& expr) {
    if (expr.kind == Expr::kAssign || expr.kind == Expr::kIncrement)
      changes.emplace(expr.operands[0]->variable, expr.range);
  });
  for (const Block& block : function.blocks) {
    for (const Instruction& instruction : block.instructions) {
      if (instruction.declares) declarations.emplace(instruction.declares->name, instruction.declares->range);
    }
  }
  const size_t known = unsteady_.size();
  for (const Capture& capture : frame_.captures) {
    const SourceRange scope = capture.variable->scope;
    const auto is_inside = [&](const auto& entry) { return scope.overlaps(entry.second); };
    spend(std::ssize(frame_.unread));
    bool is_steady =
        std::ranges::none_of(frame_.unread, [&](SourceRange text) { return scope.overlaps(text); });
    for_each_part(*capture.row, [&](const Expr& part) {
      const Variable* variable = part.variable;
      if (!variable) return;
      const auto [first_namesake, last_namesake] = declarations.equal_range(variable->name);
      const auto [first_change, last_change] = changes.equal_range(variable);
      spend(std::distance(first_namesake, last_namesake) + std::distance(first_change, last_change));
      is_steady &= std::none_of(first_namesake, last_namesake, is_inside);
      if (variable->stand_in || variable->type->is_const || variable->type->kind == Type::kArray) return;
      is_steady &= variable->storage != Variable::kGlobal && !variable->address_taken &&
                   std::none_of(first_change, last_change, is_inside);
    });
    if (!is_steady) unsteady_.insert(capture.position);
  }
  return unsteady_.size() > known;
}

}  // namespace polyplay::frontend::cpp
