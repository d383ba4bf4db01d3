#include "model/symbolic/run_time_steps.h"

#include <algorithm>

#include "model/symbolic/evaluator.h"

namespace polyplay::model {
namespace {

/// Below 2 to this power, the sum of a distance and a step cannot overflow.
constexpr int kDistanceBits = 61;

class TripCounter {
 public:
  TripCounter(Trace& trace, LoopId loop)
      : trace_(trace),
        terms_(trace.terms),
        loop_(loop),
        nodes_(trace.flow.loops[loop]),
        induction_(trace.inductions[loop]) {}

  /// The loop goes on while a gap is negative, so to end at all it must make that gap grow.
  void run() {
    for (NodeId node = nodes_.header; node <= nodes_.last; ++node) {
      const FlowNode& branch = trace_.flow.nodes[node];
      const auto leaves = [&](NodeId to) { return !nodes_.contains(to); };
      if (branch.choice == nullptr || branch.is_switch() || std::ranges::none_of(branch.successors, leaves))
        continue;
      const bool stays = nodes_.contains(branch.successors[0]);
      const Term choice = Resolver(terms_, trace_.closed_forms).value(trace_.choices[node]);
      std::vector<Term> conjuncts;
      terms_.add_conjuncts(stays ? choice : terms_.negation(choice), conjuncts);
      Term bounded = Terms::kOne;
      for (const Term conjunct : conjuncts) {
        const Term bound = as_bound(conjunct, trace_.flow.dominates(node, nodes_.latch));
        bounded = terms_.select(bounded, bound != kNone ? bound : conjunct, Terms::kZero);
      }
      trace_.choices[node] = stays ? bounded : terms_.negation(bounded);
    }
  }

 private:
  void require(Term low, Term high, const char* what) {
    trace_.premises.push_back({nodes_.preheader, terms_.less(low, high),
                               "The " + induction_.phrase() + " " + what + ".", induction_.range});
  }

  /// The condition as a bound on the count, or kNone unless it compares the iterator with a fixed value.
  Term as_bound(Term condition, bool is_always_tested) {
    const Atom* less = terms_.as(Atom::kLess, condition);
    const Atom* reverse = terms_.as(Atom::kLess, terms_.negation(condition));
    if (less == nullptr && reverse == nullptr) return kNone;
    const Term left = less != nullptr ? less->operands[0] : reverse->operands[1];
    const Term right = less != nullptr ? less->operands[1] : terms_.add_constant(reverse->operands[0], 1);
    const auto [gap_wrap, gap] = without_wrap(terms_.subtract(left, right));
    const auto [slope, rest] = terms_.divide(gap, induction_.dimension);
    if (terms_.as_constant(slope) || !terms_.is_fixed(slope) || !terms_.is_fixed(rest)) return kNone;
    if (gap_wrap != nullptr && (!is_always_tested || !unwrap_iterator(*gap_wrap, gap))) return kNone;

    require(Terms::kZero, slope, "steps towards its bound");
    for (const Term size : {slope, rest, terms_.scale(rest, -1)})
      require(size, terms_.constant(power(kDistanceBits)), "has a trip count that can be computed");
    const Term trips =
        divide_wide(terms_, Op::kDivide, terms_.add_constant(terms_.subtract(slope, rest), -1), slope);
    trace_.value_names.emplace(terms_.as_atom(trips), induction_.variable->name + "_trips");
    return terms_.less(induction_.dimension, trips);
  }

  /// The wrap round the iterator in the gap, if it has one, and the gap without it.
  std::pair<const Atom*, Term> without_wrap(Term gap) {
    for (const auto& [monomial, coefficient] : terms_[gap]) {
      if (monomial.size() != 1 || coefficient != 1) continue;
      const Atom& atom = terms_.atom(monomial[0]);
      if (atom.kind == Atom::kWrap && atom.latest == nodes_.header)
        return {&atom, terms_.add(terms_.subtract(gap, terms_.of_atom(monomial[0])), atom.operands[0])};
    }
    return {nullptr, gap};
  }

  /// An unsigned iterator that goes up to a bound does not wrap if two more steps fit beyond that bound. Its
  /// closed form, and its value after the step, then lose their wraps. False if `wrap` is something else.
  bool unwrap_iterator(const Atom& wrap, Term gap) {
    const Term exact = wrap.operands[0];
    const auto is_iterator = [&](const auto& entry) {
      const Atom& carried = terms_.atom(entry.first);
      return carried.index == loop_ && carried.variable == induction_.variable;
    };
    const auto& [carried, carry] = *std::ranges::find_if(trace_.carries, is_iterator);
    const Atom* own =
        terms_.as(Atom::kWrap, Resolver(terms_, trace_.closed_forms).value(terms_.of_atom(carried)));
    const Atom* stepped = terms_.as(Atom::kWrap, carry.next);
    if (own != &wrap || stepped == nullptr) return false;
    const auto [step, start] = terms_.divide(exact, induction_.dimension);
    if (!terms_.is_fixed(start) || stepped->operands[0] != terms_.add(terms_.of_atom(carried), step))
      return false;
    const IntegerRange range(*wrap.type);
    require(terms_.constant(range.low - 1), start, "does not wrap around");
    for (const Term value : {start, terms_.subtract(exact, gap)})
      require(terms_.add(value, terms_.scale(step, 2)), terms_.constant(range.high), "does not wrap around");
    trace_.closed_forms[carried] = exact;
    trace_.closed_forms[terms_.as_atom(carry.next)] = stepped->operands[0];
    return true;
  }

  Trace& trace_;
  Terms& terms_;
  LoopId loop_;
  const FlowLoop& nodes_;
  const Induction& induction_;
};

/// The values that `position` must stay below for the loop to go on. Empty unless those tests are its only
/// exit, and come first in each iteration.
std::vector<Term> ends_of(Trace& trace, LoopId loop, Term position, Resolver& resolver) {
  Terms& terms = trace.terms;
  const FlowLoop& nodes = trace.flow.loops[loop];
  const NodeId test = nodes.header + 1;
  for (NodeId node = nodes.header; node <= nodes.last; ++node) {
    const auto leaves = [&](NodeId to) { return !nodes.contains(to) && !trace.flow.nodes[to].error; };
    if (std::ranges::any_of(trace.flow.nodes[node].successors, leaves) != (node == test)) return {};
  }
  const FlowNode& branch = trace.flow.nodes[test];
  if (branch.loop != loop || branch.is_switch() || trace.items_of[test].size() != 1 ||
      may_have_effect(*branch.choice))
    return {};
  const Term taken = resolver.value(trace.choices[test]);
  std::vector<Term> conjuncts;
  terms.add_conjuncts(nodes.contains(branch.successors[0]) ? taken : terms.negation(taken), conjuncts);
  std::vector<Term> ends;
  for (const Term conjunct : conjuncts) {
    const Atom* less = terms.as(Atom::kLess, conjunct);
    if (less == nullptr) return {};
    ends.push_back(terms.add(position, terms.subtract(less->operands[1], less->operands[0])));
    if (terms.latest(ends.back()) >= nodes.header) return {};
  }
  return ends;
}

}  // namespace

void bound_run_time_steps(Trace& trace) {
  for (LoopId loop = 0; loop < std::ssize(trace.inductions); ++loop) {
    const Induction& induction = trace.inductions[loop];
    if (induction.run_time_step != kNone && !induction.is_blocked) TripCounter(trace, loop).run();
  }
}

void take_as_loop_over_blocks(Trace& trace, LoopId loop, AtomId iterator, const Atom* wrap) {
  Terms& terms = trace.terms;
  Induction& induction = trace.inductions[loop];
  const auto wish = trace.refinements.blocked.find(loop);
  if (wish == trace.refinements.blocked.end() || wish->second == Blocking::kNever ||
      trace.refinements.counted.contains(loop) || !terms.is_fixed(induction.run_time_step))
    return;
  const auto is_negative = [](const Polynomial::value_type& entry) { return entry.second < 0; };
  const Int sign = std::ranges::all_of(terms[induction.run_time_step], is_negative) ? -1 : 1;
  Resolver resolver(terms, trace.closed_forms);
  const Term size = terms.scale(resolver.value(induction.run_time_step), sign);
  const Term start = resolver.value(trace.carries.at(iterator).start);
  const std::vector<Term> ends = ends_of(trace, loop, terms.scale(terms.of_atom(iterator), sign), resolver);
  const bool is_whole = wish->second == Blocking::kWhole;
  const bool has_fixed_end = ends.size() == 1 && sign > 0 && terms.is_fixed(ends[0]);
  if (ends.empty() || ((is_whole || wrap != nullptr) && !has_fixed_end) ||
      (is_whole && !terms.is_fixed(start)))
    return;

  const FlowLoop& nodes = trace.flow.loops[loop];
  const auto require = [&](Term holds, const char* what) {
    trace.premises.push_back(
        {nodes.preheader, holds, "The " + induction.phrase() + " " + what + ".", induction.range});
  };
  require(terms.less(Terms::kZero, size), "steps towards its bound");
  if (wrap != nullptr) {
    require(terms.less(terms.add(ends[0], size), terms.constant(IntegerRange(*wrap->type).high)),
            "does not wrap around");
  }
  if (is_whole) {
    const Term rest = divide_wide(terms, Op::kRemainder, terms.subtract(ends[0], start), size);
    require(terms.equal(rest, Terms::kZero), "has only whole blocks");
    const Term fits = terms.less(terms.add(terms.of_atom(iterator), size), terms.add_constant(ends[0], 1));
    const bool stays = nodes.contains(trace.flow.nodes[nodes.header + 1].successors[0]);
    trace.choices[nodes.header + 1] = stays ? fits : terms.negation(fits);
  }
  induction.is_blocked = true;
  induction.counts = false;
  induction.start = start;
  induction.step = sign;
}

}  // namespace polyplay::model
