// Calls of the author's functions. An overload is chosen only where the choice is beyond doubt: it takes the
// arguments as they are, or it is the only one that can take them at all.
#include <algorithm>

#include "frontend/c/library.h"
#include "frontend/cpp/reader.h"

namespace polyplay::frontend::cpp {
namespace {

/// What a type parameter is bound to while its argument is being deduced starts so.
constexpr std::string_view kToDeduce = "$";

bool have_same_parameters(const Candidate& a, const Candidate& b) {
  return std::ranges::equal(
      a.signature.parameters, b.signature.parameters, [](const Declared& x, const Declared& y) {
        const bool is_const_alike =
            x.type->element ? y.type->element && x.type->element->is_const == y.type->element->is_const
                            : !x.is_reference || x.type->is_const == y.type->is_const;
        return same_representation(*x.type, *y.type) && x.is_reference == y.is_reference && is_const_alike &&
               (x.type->bits != 64 ||
                x.type->spelling.ends_with("long long") == y.type->spelling.ends_with("long long"));
      });
}

}  // namespace

/// Those that the call can see, with the definitions of members that stand outside their class.
std::vector<Routine*> Reader::overloads_of(const Entity& entity) {
  std::vector<Routine*> all = entity.routines;
  Space* space = all[0]->space;
  if (!space->owner) return all;
  for (auto [at, end] = outside_.equal_range({space->owner->head, all[0]->name}); at != end; ++at) {
    Routine*& own = outside_instances_[{at->second, space}];
    if (!own) own = at->second->class_template ? &routines_.emplace_back(*at->second) : at->second;
    own->space = space;
    all.push_back(own);
  }
  return all;
}

bool Reader::deduce(const Type& pattern, const TypePtr& given, std::map<std::string, Argument>& found) const {
  if (pattern.kind == Type::kUnknown && pattern.spelling.starts_with(kToDeduce)) {
    const TypePtr type = unqualified(given);
    const Argument& earlier = found.try_emplace(pattern.spelling.substr(1), Argument{type}).first->second;
    return earlier.type && same_representation(*earlier.type, *type) && given->kind != Type::kArray &&
           !given->length;
  }
  if (pattern.kind == Type::kPointer)
    return given->element && deduce(*pattern.element, given->element, found);
  const Class* wanted = class_of(pattern);
  const Class* actual = class_of(*given);
  if (!wanted || wanted->arguments.empty()) return true;
  if (!actual || actual->kind != wanted->kind || actual->origin != wanted->origin ||
      actual->arguments.size() != wanted->arguments.size())
    return false;
  for (size_t k = 0; k < wanted->arguments.size(); ++k) {
    const TypePtr& part = wanted->arguments[k].type;
    if (part && (!actual->arguments[k].type || !deduce(*part, actual->arguments[k].type, found)))
      return false;
  }
  return true;
}

/// Absent if it takes another number of arguments. Throws if what it takes cannot be worked out.
std::optional<Candidate> Reader::candidate_for(Routine& routine, const Meaning& meaning,
                                               const std::vector<ExprPtr>& arguments) {
  const TemplateHead head = routine.template_head.value_or(TemplateHead{});
  const auto read_with = [&](const std::function<Argument(const TemplateParameter&)>& argument_for) {
    Space& scope = scope_for(routine);
    const Visit there(*this, scope, routine.first);
    for (size_t k = 0; k < head.size(); ++k)
      bind(head[k], k < meaning.arguments.size() ? meaning.arguments[k] : argument_for(head[k]));
    return Candidate{&routine, &scope, read_signature(routine, scope)};
  };
  Candidate candidate = read_with(
      [](const TemplateParameter& one) { return Argument{unknown_type(std::string(kToDeduce) + one.name)}; });
  const Signature& signature = candidate.signature;
  const bool has_pack = std::ranges::any_of(head, &TemplateParameter::is_pack) || signature.is_variadic;
  if (!has_pack && (arguments.size() < signature.required || arguments.size() > signature.parameters.size()))
    return std::nullopt;
  if (has_pack || arguments.size() != signature.parameters.size() || head.size() < meaning.arguments.size())
    not_read("polyplay does not read calls with default arguments or parameter packs.", {});
  if (head.empty()) return candidate;
  std::map<std::string, Argument> found;
  for (size_t k = 0; k < arguments.size(); ++k) {
    if (!deduce(*signature.parameters[k].type, exact_type(*arguments[k]), found))
      not_read("polyplay cannot work out the arguments of this template.", {});
  }
  return read_with([&](const TemplateParameter& one) {
    if (!found.contains(one.name))
      not_read("polyplay cannot work out the template's argument " + ticked(one.name) + ".", {});
    return found.at(one.name);
  });
}

/// One function, or the two members that differ only in `const`.
std::vector<Candidate> Reader::best_candidates(const Meaning& meaning, const std::vector<ExprPtr>& arguments,
                                               SourceRange call) {
  const std::string doubt = "polyplay cannot tell which " + ticked(meaning.name) + " this calls.";
  const Entity& entity = *meaning.entity;
  const bool is_member = entity.routines[0]->space->owner != nullptr;
  // An argument's class brings in the functions of its own namespace.
  const bool has_class = std::ranges::any_of(arguments, [](const ExprPtr& one) {
    return one->type->record ||
           (one->type->element && (one->type->element->record || one->type->kind == Type::kArray));
  });
  const bool is_library_name =
      library_function(meaning.name) ||
      is_one_of(meaning.name, {"min", "max", "clamp", "swap", "size", "gcd", "lcm", "lerp", "midpoint"});
  const bool has_rival =
      !is_member && is_library_name && (!meaning.is_qualified || entity.routines[0]->space == global_);
  if (entity.has_unknown_overloads || (!is_member && !meaning.is_qualified && has_class &&
                                       declaring_spaces_[std::string(meaning.name)].size() > 1))
    not_read(doubt, call);
  std::vector<Candidate> viable;
  std::vector<Candidate> later;
  for (Routine* routine : overloads_of(entity)) {
    std::optional<Candidate> candidate;
    if (const std::optional<Error> failure =
            attempt([&] { candidate = candidate_for(*routine, meaning, arguments); }))
      not_read(failure->diagnostic.message, call);
    const bool is_seen =
        is_member ? std::ranges::count(entity.routines, routine) > 0 : routine->name_at < in_.position();
    if (candidate) (is_seen ? viable : later).push_back(std::move(*candidate));
  }
  // A definition takes the place of the declarations that it repeats.
  later.insert(later.end(), viable.begin(), viable.end());
  for (Candidate& declared : viable) {
    spend(std::ssize(later));
    for (const Candidate& other : later) {
      Routine& own = *declared.routine;
      Routine& definition = *other.routine;
      if (own.body || !definition.body || own.is_const != definition.is_const ||
          own.is_template() != definition.is_template() || !have_same_parameters(declared, other))
        continue;
      definition.is_public = own.is_public;
      definition.is_static = own.is_static;
      definition.is_virtual |= own.is_virtual;
      declared = other;
    }
  }
  const auto is_exact = [&](const Candidate& one) {
    return std::ranges::equal(
        one.signature.parameters, arguments, [&](const Declared& parameter, const ExprPtr& argument) {
          return same_representation(*parameter.type, *exact_type(*build_.decay(argument)));
        });
  };
  const auto is_exact_function = [&](const Candidate& one) {
    return is_exact(one) && !one.routine->is_template();
  };
  const auto is_dependent = [](const ExprPtr& one) {
    return one->type->is_dependent || (one->type->element && one->type->element->is_dependent);
  };
  // Which overload a template's own type fits is known only for each instance.
  if (std::ranges::none_of(arguments, is_dependent)) {
    // The tree does not tell `long` from `long long`, or `char` from `signed char`, and a template would.
    const auto has_twin = [](const ExprPtr& one) {
      return one->type->kind == Type::kInteger && (one->type->bits == 64 || one->type->bits == 8);
    };
    const bool has_template =
        std::ranges::any_of(viable, [](const Candidate& one) { return one.routine->is_template(); });
    if (std::ranges::any_of(viable, is_exact_function)) {
      if (has_template && std::ranges::any_of(arguments, has_twin)) not_read(doubt, call);
      std::erase_if(viable, std::not_fn(is_exact_function));
    } else if (std::ranges::any_of(viable, is_exact)) {
      std::erase_if(viable, std::not_fn(is_exact));
    }
  }
  if (viable.empty() || (has_rival && !is_exact_function(viable[0]))) not_read(doubt, call);
  std::vector<Candidate> best{viable[0]};
  for (const Candidate& one : viable) {
    const auto is_same = [&](const Candidate& other) {
      return other.routine == one.routine || (!one.routine->body && !other.routine->body && !is_member);
    };
    if (!have_same_parameters(one, best[0]) || one.routine->is_unusual) not_read(doubt, call);
    if (std::ranges::none_of(best, is_same)) best.push_back(one);
  }
  if (best.size() > 2 || (best.size() == 2 && best[0].routine->is_const == best[1].routine->is_const))
    not_read(doubt, call);
  return best;
}

ExprPtr Reader::operator_call(const ExprPtr& object, const std::string& name,
                              const std::vector<ExprPtr>& arguments, size_t first) {
  const Class& owner = *class_of(*object->type);
  const Entity* entity = owner.members ? find_in(*owner.members, name) : nullptr;
  if (!entity || entity->routines.empty())
    not_read("polyplay has not read the " + ticked(name) + " of " + ticked(owner.name) + ".",
             in_.range_since(first));
  return call_of({.entity = entity, .name = name}, object, arguments,
                 name.ends_with(']') ? CallForm{"@[", "]"} : CallForm{"@(", ")"}, first);
}

ExprPtr Reader::call_of(const Meaning& meaning, const ExprPtr& self, const std::vector<ExprPtr>& arguments,
                        const CallForm& form, size_t first) {
  const SourceRange range = in_.range_since(first);
  Path* object = self ? path_of(*self) : nullptr;
  if (object) find_getters(*object);
  const std::vector<Candidate> best = best_candidates(meaning, arguments, range);
  const Candidate& callee =
      best.size() == 2 && self && best[1].routine->is_const == self->type->is_const ? best[1] : best[0];
  std::vector<ExprPtr> shown = arguments;
  if (form.opening.starts_with('@')) shown.insert(shown.begin(), self);
  const bool takes_references = std::ranges::any_of(callee.signature.parameters, &Declared::is_reference);
  const bool is_called =
      is_like_c(*callee.routine, callee.signature) && (object || !form.opening.starts_with('@'));
  if (is_called && ((!takes_references && !build_.is_inlining) || !only_returns(*callee.routine)))
    return shown_as(plain_call(callee, arguments, first), form.with(arguments.size()), shown, first);

  if (self) require_repeatable(*self);
  const std::vector<ExprPtr> values = passed(callee, arguments);
  ExprPtr result = inlined(callee, self, values, range);
  rely(range, join(in_.token(callee.routine->first).range, in_.token(callee.routine->end - 1).range));
  // Inside another function that is written out, `const` may have been lost on the way to the object.
  if (best.size() == 2 && build_.is_inlining &&
      !are_alike(*inlined(best[0], self, values, range), *inlined(best[1], self, values, range)))
    not_read("The `const` overload of " + ticked(meaning.name) + " does something else than the other.",
             range);
  // Text that the tree does not hold could name a variable that new code no longer has.
  std::set<const Expr*> parts;
  for_each_part(*result, [&](const Expr& part) { parts.insert(&part); });
  const auto is_dropped = [&](const ExprPtr& one) {
    return !parts.contains(one.get()) && !path_of(*one) &&
           has_part(*one, [](const Expr& part) { return part.variable != nullptr; });
  };
  if (std::ranges::any_of(shown, is_dropped))
    not_read(ticked(meaning.name) + " does not use one of its arguments as a number.", range);
  if (path_of(*result)) return use_of(*result->variable, range);

  if (object && !object->text.empty() && callee.routine->is_public) {
    // Only the overload that returns a reference gives an address.
    const Candidate& accessor = callee.signature.result.is_reference ? callee
                                : &callee == &best[0]                ? best.back()
                                                                     : best[0];
    const Declared& returned = accessor.signature.result;
    if (accessor.routine->is_public && (returned.is_reference || result->type->kind == Type::kPointer) &&
        has_part(*result, is_private_value)) {
      attempt([&] {
        const ExprPtr place = &accessor == &callee ? result : inlined(accessor, self, values, range);
        result = measured(result, *accessor.routine, *place, *object, values);
      });
    }
    if (arguments.empty() && is_arithmetic(*result->type) && !callee.signature.result.is_reference) {
      const auto reads_memory = [](const Expr& part) {
        return part.kind == Expr::kSubscript || part.kind == Expr::kMember || part.op == Op::kDereference;
      };
      if (has_part(*result, is_private_value) && !has_part(*result, reads_memory)) {
        const std::string text = member_text(callable_text(*object, *callee.routine), meaning.name) + "()";
        result = use_of(stand_in(*object, std::string(meaning.name), result->type,
                                 {.value = text, .may_change = true, .may_fault = true}),
                        range);
      }
    }
  }
  // An argument that comes back as it is keeps its own node, and so its own text.
  if (!result->is_inlined && !(result->variable && result->variable->stand_in)) {
    if (!is_arithmetic(*result->type) && result->type->kind != Type::kPointer)
      not_read("polyplay does not follow what " + ticked(meaning.name) + " returns.", range);
    result = build_.cast(result, unqualified(result->type), range);
  }
  const auto call =
      std::const_pointer_cast<Expr>(shown_as(result, form.with(arguments.size()), shown, first));
  call->is_copy = !callee.signature.result.is_reference;
  return call;
}

/// A call that stays one, as in C. A reference is passed as a pointer.
ExprPtr Reader::plain_call(const Candidate& callee, const std::vector<ExprPtr>& arguments, size_t first) {
  const SourceRange range = in_.range_since(first);
  if (build_.is_inlining)
    not_read("polyplay writes out only functions that call none but the library's.", range);
  // It may swap two vectors under a reference to a row.
  if (!callee.routine->body && !options_.pure.contains(callee.routine->name)) frame_.unread.push_back(range);
  std::vector<ExprPtr> values = arguments;
  for (size_t k = 0; k < values.size(); ++k) {
    const Declared& parameter = callee.signature.parameters[k];
    const Expr& value = *values[k];
    const bool is_place = value.kind == Expr::kVariable || value.kind == Expr::kSubscript ||
                          value.kind == Expr::kMember || value.op == Op::kDereference;
    if (parameter.type->record != value.type->record ||
        (parameter.is_reference &&
         (!is_place || value.is_copy || !same_representation(*parameter.type, *value.type))))
      not_read("This argument becomes a temporary object, which polyplay does not follow.", value.range);
    if (!parameter.is_reference) continue;
    note_address_taken(value);
    values[k] = build_.unary("&", values[k], value.range);
  }
  return build_.call(use_of(variable_of(*callee.routine, callee.signature), range), values, range);
}

}  // namespace polyplay::frontend::cpp
