#include "model/symbolic/recurrences.h"

#include <algorithm>
#include "model/symbolic/run_time_steps.h"

namespace polyplay::model {

void Recurrences::solve(LoopId loop, std::vector<AtomId> carried) {
  Induction& induction = trace_.inductions[loop];
  induction.dimension =
      terms_.make({.kind = Atom::kIterator, .index = loop, .node = flow_.loops[loop].header});
  for (bool first = true, progress = true; progress && !carried.empty(); first = false) {
    Resolver resolver(terms_, trace_.closed_forms);
    if (first) choose_iterator(loop, carried, resolver);
    std::map<AtomId, Term> found;
    for (const AtomId variable : carried) {
      if (const Term form = closed_form(loop, variable, resolver); form != kNone) found[variable] = form;
    }
    trace_.closed_forms.insert(found.begin(), found.end());
    progress = std::erase_if(carried, [&](AtomId variable) { return found.contains(variable); }) > 0;
  }
  if (!induction.is_blocked) find_exit_value(loop);
}

std::vector<NodeId> Recurrences::exits(LoopId loop) const {
  const FlowLoop& nodes = flow_.loops[loop];
  std::vector<NodeId> result;
  for (NodeId node = nodes.header; node <= nodes.last; ++node) {
    const auto leaves = [&](NodeId to) { return !nodes.contains(to) && !flow_.nodes[to].error; };
    if (std::ranges::any_of(flow_.nodes[node].successors, leaves)) result.push_back(node);
  }
  return result;
}

/// next − variable, taken inside a choice whose arms both add to the variable.
Term Recurrences::change(Term next, AtomId variable) {
  const Term plain = terms_.subtract(next, terms_.of_atom(variable));
  if (terms_[next].contains({variable})) return plain;
  for (const auto& [monomial, coefficient] : terms_[next]) {
    if (monomial.size() != 1 || coefficient != 1) continue;
    const Atom& choice = terms_.atom(monomial[0]);
    if (choice.kind != Atom::kSelect || choice.height > 8 || !terms_.contains(choice.operands[1], variable))
      continue;
    const Term arms = terms_.select(choice.operands[0], change(choice.operands[1], variable),
                                    change(choice.operands[2], variable));
    return terms_.add(terms_.subtract(next, terms_.of_atom(monomial[0])), arms);
  }
  return plain;
}

Recurrences::Progression Recurrences::progression(LoopId loop, AtomId variable, Resolver& resolver) {
  const Carry& carry = trace_.carries.at(variable);
  Term next = resolver.address(carry.next);
  const Atom* wrap = terms_.as(Atom::kWrap, next);
  if (wrap != nullptr) {
    const bool fits = IntegerRange(*wrap->type).holds(IntegerRange(*terms_.atom(variable).type));
    if (!fits && terms_.wrap(carry.start, wrap->type, wrap->origin) != carry.start) return {};
    next = wrap->operands[0];
  }
  const NodeId header = flow_.loops[loop].header;
  Term step = change(next, variable);
  if (terms_.latest(step) >= header && !terms_.contains(step, variable)) {
    // What inner loops add up to may be the same in each iteration of this one.
    Terms::Rewriter after_inner_loops(terms_, [&](AtomId id) {
      const auto found = exit_values_.find(id);
      const bool is_inner = found != exit_values_.end() && terms_.atom(id).node > header;
      return is_inner ? resolver.address(found->second) : kNone;
    });
    step = after_inner_loops(step);
  }
  return terms_.latest(step) < header ? Progression{step, wrap} : Progression{};
}

void Recurrences::choose_iterator(LoopId loop, const std::vector<AtomId>& carried, Resolver& resolver) {
  const FlowLoop& nodes = flow_.loops[loop];
  Variables stepped;
  for (NodeId node = nodes.header; node <= nodes.last; ++node) {
    if (flow_.nodes[node].loop != loop) continue;
    for (const int index : trace_.items_of[node]) {
      const Item& item = trace_.items[index];
      if (item.instruction == nullptr || !item.instruction->in_loop_header) continue;
      for (const auto& [variable, use] : item.variables) {
        if (use.assigns && use.reads) stepped.insert(variable);
      }
    }
  }
  const std::vector<NodeId> tests = exits(loop);
  int best = 0;
  AtomId chosen = kNone;
  for (const AtomId id : carried) {
    const Variable* variable = terms_.atom(id).variable;
    if (!variable->type->is_integer()) continue;
    const Term step = progression(loop, id, resolver).step;
    if (step == kNone || step == Terms::kZero) continue;
    const auto tests_it = [&](NodeId node) {
      return terms_.contains(resolver.address(trace_.choices[node]), id);
    };
    const int score = (stepped.contains(variable) ? 4 : 0) + (!tests.empty() && tests_it(tests[0]) ? 2 : 0) +
                      (std::ranges::any_of(tests, tests_it) ? 1 : 0);
    if (score <= best) continue;
    best = score;
    chosen = id;
    const std::optional<Int> stride = terms_.as_constant(step);
    Induction& induction = trace_.inductions[loop];
    induction.variable = variable;
    induction.counts = !stride || magnitude(*stride) > power(31) ||
                       trace_.refinements.counted.contains(loop) ||
                       trace_.refinements.counted_for_start.contains(loop);
    induction.start = induction.counts ? Terms::kZero : resolver.address(trace_.carries.at(id).start);
    induction.run_time_step = stride ? kNone : step;
    induction.step = induction.counts ? 1 : stride.value_or(1);
    // The body of `while (i-- > 0)` sees the value after the step.
    const std::vector<int>& first = trace_.items_of[nodes.header + 1];
    if (induction.counts || first.size() != 1 || trace_.items[first[0]].instruction != nullptr) continue;
    const VariableMap<VariableUse>& uses = trace_.items[first[0]].variables;
    if (uses.contains(variable) && uses.at(variable).assigns)
      induction.start = terms_.add(induction.start, step);
  }
  if (trace_.inductions[loop].run_time_step != kNone)
    take_as_loop_over_blocks(trace_, loop, chosen, progression(loop, chosen, resolver).wrap);
}

Term Recurrences::closed_form(LoopId loop, AtomId variable, Resolver& resolver) {
  const Induction& induction = trace_.inductions[loop];
  const Term start = resolver.address(trace_.carries.at(variable).start);
  if (terms_.atom(variable).type->kind == Type::kFloating) return kNone;
  if (induction.is_blocked) return form_by_blocks(loop, variable, resolver);
  if (const auto [step, wrap] = progression(loop, variable, resolver); step != kNone) {
    const Term travelled = terms_.subtract(induction.dimension, induction.start);
    const auto [ratio, rest] = terms_.divide(step, terms_.constant(induction.step));
    const Term count = iterations_done(loop);
    const Term exact = terms_.add(
        start, rest == Terms::kZero ? terms_.multiply(ratio, travelled) : terms_.multiply(step, count));
    return wrap != nullptr ? terms_.wrap(exact, wrap->type, wrap->origin) : exact;
  }

  // A function of the dimension alone: after the first iteration, its value one step back.
  const Term next = resolver.address(trace_.carries.at(variable).next);
  const AtomId dimension = terms_.as_atom(induction.dimension);
  bool is_function = true;
  terms_.for_each_atom(next, [&](AtomId id) {
    is_function &= id == dimension || terms_.atom(id).node < flow_.loops[loop].header;
  });
  if (!is_function) return periodic_form(loop, variable, resolver);
  const Term previous =
      terms_.substitute(next, dimension, terms_.add_constant(induction.dimension, -induction.step));
  if (terms_.substitute(previous, dimension, induction.start) == start) return previous;
  return terms_.select(terms_.equal(induction.dimension, induction.start), start, previous);
}

/// No term counts the iterations of a loop over blocks, so only what keeps pace with its iterator has a form.
Term Recurrences::form_by_blocks(LoopId loop, AtomId variable, Resolver& resolver) {
  const Induction& induction = trace_.inductions[loop];
  if (terms_.atom(variable).variable == induction.variable) return induction.dimension;
  const auto [step, wrap] = progression(loop, variable, resolver);
  if (step == kNone || wrap != nullptr) return kNone;
  const auto [ratio, rest] = terms_.divide(step, induction.run_time_step);
  if (rest != Terms::kZero) return kNone;
  return terms_.add(resolver.address(trace_.carries.at(variable).start),
                    terms_.multiply(ratio, terms_.subtract(induction.dimension, induction.start)));
}

Term Recurrences::iterations_done(LoopId loop) {
  const Induction& induction = trace_.inductions[loop];
  const Term travelled = terms_.subtract(induction.dimension, induction.start);
  return terms_.division(Atom::kFloor, terms_.scale(travelled, induction.step < 0 ? -1 : 1),
                         magnitude(induction.step));
}

/// For variables that are back at their first values after a few iterations, as with `cur = 1 - cur` or a
/// swap of two pointers: a choice by the number of iterations modulo that period.
Term Recurrences::periodic_form(LoopId loop, AtomId variable, Resolver& resolver) {
  constexpr size_t kLongestPeriod = 4;
  std::map<AtomId, Term> first;
  bool is_closed = true;
  for (std::vector<AtomId> stack{variable}; !stack.empty() && is_closed;) {
    const Carry& carry = trace_.carries.at(stack.back());
    const bool is_new = first.emplace(stack.back(), resolver.address(carry.start)).second;
    stack.pop_back();
    terms_.for_each_atom(is_new ? resolver.address(carry.next) : Terms::kZero, [&](AtomId id) {
      const Atom& atom = terms_.atom(id);
      if (atom.kind == Atom::kCarried && atom.index == loop) return stack.push_back(id);
      is_closed &= atom.node < flow_.loops[loop].header;
    });
  }
  if (!is_closed) return kNone;

  std::vector<Term> values;
  for (std::map<AtomId, Term> now = first; values.empty() || now != first;) {
    if (values.size() == kLongestPeriod) return kNone;
    values.push_back(now.at(variable));
    const std::map<AtomId, Term> before = now;
    Terms::Rewriter step(terms_, [&](AtomId id) { return before.contains(id) ? before.at(id) : kNone; });
    for (auto& [id, value] : now) value = step(resolver.address(trace_.carries.at(id).next));
  }
  const Term count = iterations_done(loop);
  const Int period = std::ssize(values);
  const Term phase =
      terms_.subtract(count, terms_.scale(terms_.division(Atom::kFloor, count, period), period));
  if (const auto jump = terms_.as_constant(terms_.subtract(values.back(), values[0])); jump && period == 2)
    return terms_.add(values[0], terms_.scale(phase, *jump));
  Term form = values.back();
  for (int k = static_cast<int>(period) - 2; k >= 0; --k)
    form = terms_.select(terms_.equal(phase, terms_.constant(k)), values[k], form);
  return form;
}

void Recurrences::find_exit_value(LoopId loop) {
  const std::vector<NodeId> tests = exits(loop);
  if (tests.size() != 1) return;
  const FlowNode& test = flow_.nodes[tests[0]];
  const FlowLoop& nodes = flow_.loops[loop];
  if (test.loop != loop || test.is_switch() || !flow_.dominates(tests[0], nodes.latch)) return;
  Induction& induction = trace_.inductions[loop];
  const AtomId dimension = terms_.as_atom(induction.dimension);
  const Term taken = Resolver(terms_, trace_.closed_forms).value(trace_.choices[tests[0]]);
  const Term stays = nodes.contains(test.successors[0]) ? taken : terms_.negation(taken);

  const Atom* less = terms_.as(Atom::kLess, stays);
  const Atom* equal = terms_.as(Atom::kEqual, terms_.negation(stays));
  if (less == nullptr && equal == nullptr) return;
  Term left = (less != nullptr ? less : equal)->operands[0];
  const Term right = (less != nullptr ? less : equal)->operands[1];
  // Counting up by one from 0, an unsigned iterator meets a bound of its own width before it wraps.
  if (const Atom* wrap = terms_.as(Atom::kWrap, left);
      wrap != nullptr && wrap->operands[0] == induction.dimension) {
    const AtomId bound = terms_.as_atom(right);
    const IntegerRange range(*wrap->type);
    const bool fits = bound != kNone
                          ? terms_.atom(bound).type && range.holds(IntegerRange(*terms_.atom(bound).type))
                          : terms_.as_constant(right).value_or(range.high + 1) <= range.high;
    if (fits && less != nullptr && induction.step == 1) left = induction.dimension;
  }

  // The loop goes on while gap < 0, or gap ≠ 0, and each iteration adds `closing` to the gap.
  const auto [slope, rest] = terms_.divide(terms_.subtract(left, right), induction.dimension);
  const Int closing = terms_.as_constant(slope).value_or(0) * induction.step;
  if (closing == 0 || (less != nullptr && closing < 0) || terms_.latest(rest) >= nodes.header) return;
  const Term distance =
      terms_.scale(terms_.add(rest, terms_.multiply(slope, induction.start)), closing < 0 ? 1 : -1);
  const Term rounded = terms_.add_constant(distance, magnitude(closing) - 1);
  Term trips = terms_.division(Atom::kFloor, rounded, magnitude(closing));
  if (less != nullptr) trips = terms_.extremum(Atom::kMax, trips, Terms::kZero);
  induction.trips = trips;
  induction.after = test.successors[nodes.contains(test.successors[0]) ? 1 : 0];
  exit_values_[dimension] = terms_.add(induction.start, terms_.scale(trips, induction.step));
}

}  // namespace polyplay::model
