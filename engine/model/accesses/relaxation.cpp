#include "model/accesses/relaxation.h"

#include <algorithm>

#include "model/symbolic/evaluator.h"

namespace polyplay::model {
namespace {

/// Each choice may double the pieces of a value, so those past this many in one touch are unknowns.
constexpr int kMostChoices = 8;
constexpr size_t kMostFactsFromTests = 12;
/// The range of a wider type is no bound that an overlap test could pass with.
constexpr int kWidestBoundedType = 16;
/// A divisor of this size is a ring's length, and not a small modulus.
constexpr Int kLongRing = 1024;

}  // namespace

Relaxation::Relaxation(const Analyses& in, Translator& translator, const Touch& touch,
                       const isl::set& instances)
    : in_(in),
      terms_(in.terms),
      translator_(translator),
      touch_(touch),
      instances_(instances),
      node_(touch.candidate != nullptr ? touch.candidate->node : in.boxes.owner(touch.node)),
      choices_left_(kMostChoices) {}

isl::set Relaxation::where(Term condition) {
  return instances_.intersect(translator_.condition(condition, node_, instances_));
}

bool Relaxation::has_data(Term relaxed) const {
  bool found = false;
  terms_.for_each_atom(relaxed, [&](AtomId id) { found |= terms_.atom(id).kind == Atom::kData; });
  return found;
}

Term Relaxation::data_for(Term source) {
  for (const auto& [monomial, coefficient] : terms_[source])
    unknown_.insert(monomial.begin(), monomial.end());
  return terms_.make({.kind = Atom::kData, .index = source, .node = node_});
}

Term Relaxation::relax(Term term) {
  if (in_.affinity.is_affine(term)) return term;
  Term sum = Terms::kZero;
  for (const auto& [monomial, coefficient] : terms_[term]) {
    if (std::ranges::any_of(monomial, [&](AtomId id) { return terms_.is_pointer(id); }))
      return data_for(term);
    Term part = terms_.make(Polynomial{{monomial, 1}});
    if (!in_.affinity.is_affine(part)) part = monomial.size() == 1 ? relax_atom(monomial[0]) : data_for(part);
    sum = terms_.add(sum, terms_.scale(part, coefficient));
  }
  return in_.affinity.is_affine(sum) ? sum : data_for(term);
}

Term Relaxation::relax_atom(AtomId id) {
  if (const auto known = relaxed_.find(id); known != relaxed_.end()) return known->second;
  Atom atom = terms_.atom(id);
  const bool chooses = atom.kind == Atom::kSelect || atom.kind == Atom::kMin || atom.kind == Atom::kMax;
  const bool is_simple = atom.kind == Atom::kLess || atom.kind == Atom::kEqual || atom.kind == Atom::kFloor ||
                         atom.kind == Atom::kQuotient || atom.kind == Atom::kRemainder;
  if (is_simple || (chooses && choices_left_-- > 0)) {
    for (Term& operand : atom.operands) operand = relax(operand);
    return relaxed_[id] = terms_.rebuild(std::move(atom));
  }
  if (is_division(atom, Op::kRemainder) && atom.origin != nullptr && terms_.is_fixed(atom.operands[1]) &&
      in_.affinity.is_affine(atom.operands[1]))
    return relaxed_[id] = relax_remainder(id);

  const Term data = relaxed_[id] = data_for(terms_.of_atom(id));
  // These hold in the type that they were loaded or converted to. Others may be sums that only their users
  // wrap.
  if (atom.kind == Atom::kLoad || atom.kind == Atom::kWrap || atom.kind == Atom::kApply)
    add_type_range(data, *atom.type);
  if (atom.kind == Atom::kIterator) {
    const Induction& induction = in_.trace.inductions[atom.index];
    const Term travelled = terms_.scale(terms_.subtract(data, relax(induction.start)), induction.step);
    facts_.push_back(terms_.less(terms_.constant(-1), travelled));
  }
  return data;
}

void Relaxation::add_type_range(Term data, const Type& type) {
  if (!type.is_integer()) return;
  // Any other name may be a macro or a typedef that differs in another build.
  const std::string standard = (type.is_signed ? "int" : "uint") + std::to_string(type.bits) + "_t";
  if (type.spelling != plain_name(type) && type.spelling != standard && type.spelling != "size_t" &&
      type.spelling != "unsigned int" && type.spelling != "unsigned long")
    return;
  const IntegerRange range(type);
  const bool is_narrow = type.bits <= kWidestBoundedType;
  if (is_narrow || range.low == 0) facts_.push_back(terms_.less(terms_.constant(range.low - 1), data));
  if (is_narrow) facts_.push_back(terms_.less(data, terms_.constant(range.high + 1)));
}

Term Relaxation::relax_remainder(AtomId id) {
  const Atom& atom = terms_.atom(id);
  const Term divisor = atom.operands[1];
  assume_at_least(divisor, 1, "The divisor of " + quote(*atom.origin) + " is positive.");
  if (in_.affinity.is_affine(atom.operands[0])) {
    if (const Term pieces = on_ring(atom.operands[0], divisor, *atom.origin); pieces != kNone) return pieces;
  }
  const Term data = data_for(terms_.of_atom(id));
  const bool is_natural = !atom.type->is_signed || is_never_negative(atom.operands[0]);
  facts_.push_back(terms_.less(is_natural ? terms_.constant(-1) : terms_.scale(divisor, -1), data));
  facts_.push_back(terms_.less(data, divisor));
  return data;
}

/// The remainder in up to three pieces, or kNone unless that is right in all ordinary runs.
Term Relaxation::on_ring(Term dividend, Term divisor, const Expr& origin) {
  Parameters& parameters = translator_.parameters();
  const auto below = [&](Int periods) { return terms_.less(dividend, terms_.scale(divisor, periods)); };
  const isl::set long_ring = where(terms_.less(terms_.constant(kLongRing), divisor));
  if (!parameters.is_possible(long_ring.intersect(where(terms_.less(divisor, terms_.scale(dividend, 2))))))
    return kNone;

  const isl::set above = where(terms_.less(terms_.scale(divisor, -1), dividend));
  Term pieces = terms_.subtract(dividend, divisor);
  for (const Int periods : {2, 3}) {
    const isl::set outside = instances_.subtract(above.intersect(where(below(periods))));
    if (parameters.holds_in_ordinary_runs(without_unknowns(outside).params().complement(),
                                          without_unknowns(instances_).params()) &&
        (periods == 3 ||
         !parameters.is_possible(outside.intersect(where(terms_.less(Terms::kZero, divisor)))))) {
      parameters.assume_never(outside, instances_,
                              "The dividend of " + quote(origin) + " stays within a few periods.",
                              touch_.range);
      return terms_.select(below(1), dividend, pieces);
    }
    pieces = terms_.select(below(2), pieces, terms_.subtract(pieces, divisor));
  }
  return kNone;
}

void Relaxation::assume_at_least(Term value, Int least, const std::string& reason) {
  translator_.parameters().assume_never(where(terms_.less(value, terms_.constant(least))), instances_, reason,
                                        touch_.range);
}

bool Relaxation::is_never_negative(Term term) {
  isl::set negative = where(terms_.less(relax(term), Terms::kZero));
  for (const Term fact : facts_) negative = negative.intersect(where(fact));
  return !translator_.parameters().is_possible(without_unknowns(negative));
}

/// Adds the tests that lead to the touch and that say something of its unknowns. Each value has one
/// definition, which comes before the test, so the test and the touch see the same value even in a boxed
/// loop.
void Relaxation::add_tests() {
  const Flow& flow = in_.flow;
  if (!flow.irreducible_edges.empty() || flow.nodes[touch_.node].error) return;
  std::vector<Term> tests{touch_.guard};
  for (NodeId above = flow.nodes[touch_.node].dominator; above >= node_;
       above = flow.nodes[above].dominator) {
    const FlowNode& branch = flow.nodes[above];
    const int arm =
        branch.choice == nullptr || branch.is_switch() ? kNone : flow.arm_towards(above, touch_.node);
    if (arm != kNone)
      tests.push_back(arm == 0 ? in_.trace.choices[above] : terms_.negation(in_.trace.choices[above]));
  }
  std::vector<Term> comparisons;
  for (const Term test : tests) terms_.add_conjuncts(test, comparisons);
  // A test may bring in another unknown, as `j < k` does, which the next round may find a test for.
  size_t added = 0;
  for (size_t before = SIZE_MAX; std::exchange(before, added) != added;) {
    for (Term& test : comparisons) {
      const Atom* negated = terms_.as(Atom::kSelect, test);
      const Atom* less = terms_.as(
          Atom::kLess,
          negated != nullptr && terms_.negation(test) == negated->operands[0] ? negated->operands[0] : test);
      if (less == nullptr || added == kMostFactsFromTests) continue;
      const auto has_unknown = [&](const Polynomial::value_type& entry) {
        return std::ranges::any_of(entry.first, [&](AtomId id) { return unknown_.contains(id); });
      };
      if (std::ranges::none_of(terms_[terms_.subtract(less->operands[0], less->operands[1])], has_unknown))
        continue;
      const Term holds = terms_.less(relax(less->operands[0]), relax(less->operands[1]));
      facts_.push_back(negated != nullptr ? terms_.negation(holds) : holds);
      test = Terms::kOne;
      ++added;
    }
  }
}

isl::map Relaxation::for_all_data(const isl::map& relation) {
  if (unknown_.empty()) return without_unknowns(relation);
  add_tests();
  isl::map known = relation;
  for (const Term fact : facts_)
    known = known.intersect_domain(translator_.condition(fact, node_, instances_));
  return without_unknowns(known);
}

isl::set Relaxation::where_guard_may_hold() {
  std::vector<Term> conjuncts;
  terms_.add_conjuncts(touch_.guard, conjuncts);
  isl::set points = instances_;
  for (const Term conjunct : conjuncts) {
    choices_left_ = kMostChoices;
    points = points.intersect(translator_.condition(relax(conjunct), node_, points)).coalesce();
  }
  return for_all_data(isl::manage(isl_map_from_domain(points.release()))).domain();
}

}  // namespace polyplay::model
