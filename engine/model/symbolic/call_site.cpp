#include "model/symbolic/call_site.h"

#include <algorithm>

#include "model/symbolic/evaluator.h"

namespace polyplay::model {
namespace {

/// Whether the argument, without the conversions of the call, has the parameter's meaning as an operand.
bool can_stand_for(const Type& argument, const Type& parameter) {
  if (parameter.is_integer())
    return argument.is_integer() && IntegerRange(parameter).holds(IntegerRange(argument));
  if (parameter.kind == Type::kRecord) return true;
  if (parameter.kind != Type::kPointer || !argument.element) return false;
  const Type& a = *argument.element;
  const Type& b = *parameter.element;
  return a.kind == b.kind && a.record == b.record && a.bits == b.bits && a.is_signed == b.is_signed &&
         !a.element;
}

}  // namespace

CallSite::CallSite(Trace& trace, const Summary& summary, const Expr& call, NodeId node,
                   const std::vector<Term>& arguments, const Values& values)
    : trace_(trace),
      terms_(trace.terms),
      summary_(summary),
      call_(call),
      node_(node),
      arguments_(arguments),
      values_(values) {}

Term CallSite::translate(Term term) {
  if (term == kNone) return kNone;
  Term sum = Terms::kZero;
  for (const auto& [monomial, coefficient] : summary_.terms[term]) {
    Term product = terms_.constant(coefficient);
    for (const AtomId id : monomial) {
      if (!translated_.contains(id)) {
        const Term translation = translate_atom(id);
        translated_[id] = translation;
      }
      product = terms_.multiply(product, translated_.at(id));
    }
    sum = terms_.add(sum, product);
  }
  return sum;
}

MemoryUse CallSite::translate(MemoryUse use) {
  for (Term* term : {&use.address, &use.bytes, &use.guard, &use.value}) *term = translate(*term);
  use.call = &call_;
  return use;
}

bool CallSite::has_unchecked_load() {
  return std::ranges::any_of(summary_.uses, [&](const Summary::Use& use) {
    const Term value = use.memory.value;
    return !use.is_of_copy && value != kNone && summary_.terms.is_fixed(value) &&
           !terms_.is_fixed(translate(value));
  });
}

Term CallSite::lose(const TypePtr& type) {
  has_lost_a_value_ = true;
  return terms_.unknown(node_, type);
}

Term CallSite::argument_for(const Variable* parameter) const {
  const std::vector<const Variable*>& parameters = summary_.function.parameters;
  const auto found = std::ranges::find(parameters, parameter);
  return found == parameters.end() ? kNone : arguments_[found - parameters.begin()];
}

Term CallSite::translate_atom(AtomId id) {
  Atom atom = summary_.terms.atom(id);
  switch (atom.kind) {
    case Atom::kEntry:
      if (const Term argument = argument_for(atom.variable); argument != kNone) return argument;
      return trace_.tracks(atom.variable) ? values_[trace_.slots.at(atom.variable)] : lose(atom.type);
    case Atom::kAddress:
      if (summary_.copies.contains(atom.variable)) return argument_for(atom.variable);
      return summary_.globals.contains(atom.variable) ? terms_.make(std::move(atom)) : lose();
    case Atom::kSweep:
      return terms_.make({.kind = Atom::kSweep, .index = trace_.sweeps++, .node = node_});
    case Atom::kLoad: {
      const auto yields_it = [&](const Summary::Use& use) {
        return use.memory.value != kNone && summary_.terms.as_atom(use.memory.value) == id;
      };
      return std::ranges::any_of(summary_.uses, yields_it) ? translate_load(atom) : lose(atom.type);
    }
    case Atom::kApply: {
      // Any other text may name a function or a type that the caller cannot.
      const auto is_integer = [&](Term operand) {
        const AtomId part = summary_.terms.as_atom(operand);
        return part == kNone || !summary_.terms.atom(part).type ||
               summary_.terms.atom(part).type->kind != Type::kFloating;
      };
      if (atom.may_fault || atom.variable != nullptr || !atom.type->is_integer() ||
          !std::ranges::all_of(atom.operands, is_integer))
        return lose(atom.type);
      break;
    }
    case Atom::kUndefined:
    case Atom::kUnknown:
    case Atom::kIterator:
    case Atom::kCarried:
    case Atom::kJoin:
      return lose(atom.type);
    default:
      break;
  }
  for (Term& operand : atom.operands) operand = translate(operand);
  return rebuild_with_constants(terms_, std::move(atom));
}

Term CallSite::translate_load(const Atom& load) {
  const ExprPtr origin = in_callers_words(*load.origin);
  return terms_.load({.kind = Atom::kLoad,
                      .operands = {translate(load.operands[0])},
                      .type = load.type,
                      .index = trace_.loads++,
                      .node = node_,
                      .may_fault = true,
                      .origin = origin ? terms_.keep(origin) : load.origin});
}

/// `m->w` of the helper as `a->w`, at the place of the call. Null unless it is that simple.
ExprPtr CallSite::in_callers_words(const Expr& place) const {
  const Function& helper = summary_.function;
  if (!place.form.empty()) return nullptr;
  Expr copy = place;
  copy.range = call_.range;
  copy.spelled = false;
  if (place.kind == Expr::kInteger ||
      (place.kind == Expr::kVariable && summary_.globals.contains(place.variable)))
    return std::make_shared<const Expr>(std::move(copy));
  if (place.kind == Expr::kVariable) {
    const auto parameter = std::ranges::find(helper.parameters, place.variable);
    if (parameter == helper.parameters.end() || !summary_.unchanged.contains(place.variable)) return nullptr;
    ExprPtr argument = call_.operands[parameter - helper.parameters.begin() + 1];
    while (argument->kind == Expr::kCast && argument->implicit) argument = argument->operands[0];
    return can_stand_for(*argument->type, *place.type) ? argument : nullptr;
  }
  const bool follows = place.op == Op::kDereference;
  // A structure that a later helper looks into may not be complete where the caller is.
  const bool selects = place.kind == Expr::kMember && is_defined_before(helper, trace_.scope.function);
  if (!follows && !selects && place.kind != Expr::kSubscript &&
      (place.kind != Expr::kCast || !place.implicit))
    return nullptr;
  for (ExprPtr& operand : copy.operands) {
    operand = in_callers_words(*operand);
    if (!operand) return nullptr;
  }
  const Expr& inner = *copy.operands[0];
  if (follows && inner.op == Op::kAddressOf) return inner.operands[0];
  return std::make_shared<const Expr>(std::move(copy));
}

}  // namespace polyplay::model
