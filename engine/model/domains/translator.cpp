#include "model/domains/translator.h"

#include <algorithm>

#include "model/domains/predicates.h"
#include "support/limits.h"

namespace polyplay::model {
namespace {

constexpr int kWidestExactWrap = 7;
constexpr int kWidestModulo = 16;
constexpr int kMostSplits = 6;

void append(std::vector<Hazard>& all, const std::vector<Hazard>& more) {
  for (const Hazard& hazard : more) {
    const auto same = std::ranges::find(all, hazard.wrap, &Hazard::wrap);
    if (same == all.end()) {
      all.push_back(hazard);
    } else if (same->where.get() != hazard.where.get()) {
      same->where = same->where.unite(hazard.where).coalesce();
    }
  }
}

void append_within(std::vector<Hazard>& all, std::vector<Hazard> more, const isl::set& where) {
  for (Hazard& hazard : more) hazard.where = hazard.where.intersect(where);
  append(all, more);
}

bool is_linear(const Terms& terms, Term term) {
  return std::ranges::all_of(terms[term], [](const auto& entry) { return entry.first.size() <= 1; });
}

}  // namespace

isl::pw_aff Translator::constant(Int value, LoopId loop) const {
  return universe(loop).pw_aff_on_domain(to_val(value));
}

void Translator::report(const std::vector<Hazard>& hazards, NodeId node,
                        const std::optional<isl::set>& where) {
  for (const Hazard& hazard : hazards) {
    no_wrap_assumptions_.push_back(
        {node, without_unknowns(where ? hazard.where.intersect(*where) : hazard.where), hazard.wrap});
  }
}

isl::pw_aff Translator::value(Term term, NodeId node, const std::optional<isl::set>& where) {
  node_ = node;
  const Value& result = value_at(term, in_.flow.loop_of(node));
  report(result.hazards, node, where);
  return result.function;
}

isl::set Translator::condition(Term term, NodeId node, const std::optional<isl::set>& where) {
  node_ = node;
  const Truth& result = truth_at(term, in_.flow.loop_of(node));
  report(result.hazards, node, where);
  return result.set;
}

isl::pw_aff Translator::fixed_value(Term term, bool is_relied_on) {
  const isl::pw_aff function = is_relied_on ? value(term, 0) : value_at(term, kNone).function;
  return isl::manage(isl_pw_aff_project_domain_on_params(function.copy()));
}

isl::set Translator::lattice(LoopId loop) {
  Terms& terms = in_.terms;
  const Induction& induction = in_.trace.inductions[loop];
  const NodeId preheader = in_.flow.loops[loop].preheader;
  value(induction.start, preheader);
  const Term travelled =
      terms.scale(terms.subtract(induction.dimension, induction.start), induction.step < 0 ? -1 : 1);
  const isl::set onwards = less_at(terms.constant(-1), travelled, loop, kMostSplits).set;
  if (magnitude(induction.step) == 1) return onwards;
  const isl::pw_aff phase = value_at(travelled, loop).function.mod(to_val(magnitude(induction.step)));
  return onwards.intersect(phase.eq_set(constant(0, loop))).coalesce();
}

void Translator::check_size(const isl::set& pieces) const {
  if (static_cast<int>(pieces.n_basic_set()) <= limits::kValuePieces) return;
  const std::vector<int>& items = in_.trace.items_of[node_];
  throw Error(Failure::kLimit, "too-many-pieces",
              "This value falls into more than " + std::to_string(limits::kValuePieces) + " affine pieces.",
              items.empty() ? SourceRange{} : in_.trace.items[items.back()].range());
}

isl::pw_multi_aff Translator::view(LoopId from, LoopId to) {
  if (const auto known = views_.find({from, to}); known != views_.end()) return known->second;
  const Flow& flow = in_.flow;
  isl::pw_multi_aff result;
  if (flow.encloses(from, to)) {
    result = isl::manage(isl_pw_multi_aff_project_out_map(
        universe(to).space().release(), isl_dim_set, flow.depth(from), flow.depth(to) - flow.depth(from)));
  } else {
    const isl::pw_multi_aff outer = view(flow.loops[from].parent, to);
    result = outer.flat_range_product(in_.domains.exit_value(from).pullback(outer));
  }
  return views_[{from, to}] = result;
}

/// A product that the source never computes, since it came from multiplying out, might overflow. Its factors
/// are then assumed to be small enough.
isl::id Translator::product_id(const Monomial& product) {
  const bool is_new = parameters_.entry_of(product) == nullptr;
  isl::id id = parameters_.id_of(product);
  const Parameters::Entry& entry = *parameters_.entry_of(product);
  if (!is_new || entry.high <= power(62) || !in_.terms.was_expanded(product)) return id;
  const isl::val limit = to_val(power(62 / static_cast<int>(product.size())));
  for (const AtomId part : product) {
    const isl::pw_aff factor = fixed_value(in_.terms.of_atom(part));
    const isl::pw_aff most = factor.domain().pw_aff_on_domain(limit);
    parameters_.add(Assumption::kAssumed, factor.le_set(most).intersect(factor.ge_set(most.neg())).params(),
                    "The product `" + entry.name + "` fits in 64 bits.", entry.range);
  }
  return id;
}

const Translator::Value& Translator::value_at(Term term, LoopId loop) {
  if (const auto known = values_.find({term, loop}); known != values_.end()) return known->second;
  if (const Term plain = parameters_.without_addresses(term, false); plain != term)
    return value_at(plain, loop);
  Terms& terms = in_.terms;
  Value sum;
  if (const AtomId id = terms.as_atom(term); id != kNone) {
    sum = atom_at(id, loop);
  } else {
    sum.function = constant(terms[term].contains({}) ? terms[term].at({}) : 0, loop);
    for (const auto& [monomial, coefficient] : terms[term]) {
      if (monomial.empty()) continue;
      const Value part = monomial.size() == 1
                             ? value_at(terms.of_atom(monomial[0]), loop)
                             : Value{universe(loop).param_pw_aff_on_domain(product_id(monomial)), {}};
      sum.function =
          sum.function.add(coefficient == 1 ? part.function : part.function.scale(to_val(coefficient)));
      append(sum.hazards, part.hazards);
      if (isl_pw_aff_n_piece(sum.function.get()) > limits::kValuePieces) check_size(sum.function.domain());
    }
  }
  if (isl_pw_aff_n_piece(sum.function.get()) > 1) {
    sum.function = sum.function.coalesce();
    check_size(sum.function.domain());
  }
  return values_[{term, loop}] = std::move(sum);
}

Translator::Value Translator::atom_at(AtomId id, LoopId loop) {
  Terms& terms = in_.terms;
  const Atom& atom = terms.atom(id);
  if (in_.affinity.is_folded_choice(id))
    return {universe(loop).param_pw_aff_on_domain(parameters_.id_of({id})), {}};
  switch (atom.kind) {
    case Atom::kUndefined:
      return {constant(0, loop), {}};
    case Atom::kData:
    case Atom::kSweep:
      return {universe(loop).param_pw_aff_on_domain(unknown_id(id)), {}};
    case Atom::kIterator:
      return {view(atom.index, loop).at(in_.flow.depth(atom.index) - 1), {}};
    case Atom::kJoin:
      return join_at(atom, loop);
    case Atom::kRow:
      return value_at(atom.operands[0], loop);
    case Atom::kWrap:
      if (!is_linear(terms, atom.operands[0]) && in_.affinity.is_printable(id)) break;
      return wrap_at(id, loop);
    case Atom::kLess:
    case Atom::kEqual: {
      const Truth& truth = truth_at(terms.of_atom(id), loop);
      return {truth.set.indicator_function(), truth.hazards};
    }
    case Atom::kSelect: {
      const Truth& test = truth_at(atom.operands[0], loop);
      const Value& then = value_at(atom.operands[1], loop);
      const Value& otherwise = value_at(atom.operands[2], loop);
      Value result{
          then.function.intersect_domain(test.set).union_add(otherwise.function.subtract_domain(test.set)),
          test.hazards};
      append_within(result.hazards, then.hazards, test.set);
      if (!otherwise.hazards.empty()) append_within(result.hazards, otherwise.hazards, test.set.complement());
      return result;
    }
    case Atom::kFloor:
    case Atom::kQuotient:
    case Atom::kRemainder:
    case Atom::kMin:
    case Atom::kMax: {
      Value result = value_at(atom.operands[0], loop);
      const Value& other = value_at(atom.operands[1], loop);
      isl::pw_aff& function = result.function;
      if (atom.kind == Atom::kFloor) function = function.div(other.function).floor();
      if (atom.kind == Atom::kQuotient) function = function.tdiv_q(other.function);
      if (atom.kind == Atom::kRemainder) function = function.tdiv_r(other.function);
      if (atom.kind == Atom::kMin) function = function.min(other.function);
      if (atom.kind == Atom::kMax) function = function.max(other.function);
      append(result.hazards, other.hazards);
      return result;
    }
    case Atom::kUnknown:
    case Atom::kCarried:
      throw std::logic_error("translating a term that is not affine");
    default:
      break;
  }
  return {universe(loop).param_pw_aff_on_domain(parameters_.id_of({id})), {}};
}

bool Translator::assumes(AtomId wrap) const {
  const Atom& atom = in_.terms.atom(wrap);
  return atom.kind == Atom::kWrap && atom.type->bits > kWidestExactWrap &&
         !in_.trace.refinements.wrapping.contains(wrap) &&
         (is_linear(in_.terms, atom.operands[0]) || !in_.affinity.is_printable(wrap));
}

Translator::Value Translator::wrap_at(AtomId id, LoopId loop) {
  const Atom& atom = in_.terms.atom(id);
  const IntegerRange range(*atom.type);
  const Int period = power(atom.type->bits);
  Value result = value_at(atom.operands[0], loop);
  const isl::pw_aff exact = result.function;
  Int slack = 0;
  if (!assumes(id)) {
    if (atom.type->bits <= kWidestModulo || in_.trace.refinements.wrapping.at(id) == Wrapping::kModulo) {
      result.function =
          exact.add_constant(to_val(-range.low)).mod(to_val(period)).add_constant(to_val(range.low));
      return result;
    }
    const isl::set below = exact.lt_set(constant(range.low, loop));
    const isl::set above = exact.gt_set(constant(range.high, loop));
    result.function =
        exact.add(below.indicator_function().sub(above.indicator_function()).scale(to_val(period)));
    slack = period;
  }
  const isl::set outside =
      exact.lt_set(constant(range.low - slack, loop)).unite(exact.gt_set(constant(range.high + slack, loop)));
  append(result.hazards, {{outside, id}});
  return result;
}

Translator::Value Translator::join_at(const Atom& join, LoopId loop) {
  const LoopId home = in_.flow.loop_of(join.node);
  Value result{constant(0, home).subtract_domain(universe(home)), {}};
  std::set<NodeId> done;
  for (size_t k = 0; k < join.operands.size(); ++k) {
    const NodeId from = in_.boxes.owner(in_.flow.nodes[join.node].predecessors[k]);
    if (!done.insert(from).second) continue;
    const isl::set edge = in_.domains.arrivals(from, join.node);
    const Value& incoming = value_at(join.operands[k], home);
    result.function = result.function.union_add(incoming.function.intersect_domain(edge));
    append_within(result.hazards, incoming.hazards, edge);
  }
  if (home == loop) return result;
  result.function = result.function.pullback(view(home, loop));
  for (Hazard& hazard : result.hazards) hazard.where = hazard.where.preimage(view(home, loop));
  return result;
}

const Translator::Truth& Translator::truth_at(Term term, LoopId loop) {
  if (const auto known = truths_.find({term, loop}); known != truths_.end()) return known->second;
  const Terms& terms = in_.terms;
  Truth truth;
  if (const Atom* less = terms.as(Atom::kLess, term)) {
    truth = less_at(less->operands[0], less->operands[1], loop, kMostSplits);
  } else if (const Atom* equal = terms.as(Atom::kEqual, term)) {
    truth = equal_at(equal->operands[0], equal->operands[1], loop);
  } else if (const Atom* choice = terms.as(Atom::kSelect, term)) {
    truth = choice_at(*choice, loop);
  } else {
    const Value& number = value_at(parameters_.without_addresses(term, true), loop);
    const isl::pw_aff zero = constant(0, loop);
    truth = {terms.is_boolean(term) ? number.function.gt_set(zero) : number.function.ne_set(zero),
             number.hazards};
  }
  if (truth.set.n_basic_set() > 1) truth.set = truth.set.coalesce();
  check_size(truth.set);
  return truths_[{term, loop}] = std::move(truth);
}

Translator::Truth Translator::choice_at(const Atom& choice, LoopId loop) {
  const Truth& test = truth_at(choice.operands[0], loop);
  const Truth& then = truth_at(choice.operands[1], loop);
  const Truth& otherwise = truth_at(choice.operands[2], loop);
  Truth result{test.set.intersect(then.set), test.hazards};
  result.set =
      result.set.unite(choice.operands[1] == Terms::kOne ? otherwise.set : otherwise.set.subtract(test.set));
  append_within(result.hazards, then.hazards, test.set);
  if (!otherwise.hazards.empty()) append_within(result.hazards, otherwise.hazards, test.set.complement());
  return result;
}

Translator::Truth Translator::less_at(Term a, Term b, LoopId loop, int splits) {
  Terms& terms = in_.terms;
  // With e for a's value before it wraps, an unsigned a < b means 0 <= e < b. A negative e wraps to a large
  // value, so the hazard is only where b is larger still.
  if (const AtomId wrap = terms.as_atom(a);
      wrap != kNone && assumes(wrap) && !terms.atom(wrap).type->is_signed) {
    const Term inner = terms.atom(wrap).operands[0];
    const Int period = power(terms.atom(wrap).type->bits);
    const Value& exact = value_at(inner, loop);
    const isl::set negative = exact.function.lt_set(constant(0, loop));
    Truth result = less_at(inner, b, loop, splits);
    result.set = result.set.subtract(negative);
    const isl::set reached = exact.function.add_constant(to_val(period)).lt_set(value_at(b, loop).function);
    append(result.hazards,
           {{negative.intersect(reached).unite(exact.function.ge_set(constant(period, loop))), wrap}});
    return result;
  }
  // x < min(y, z) is one convex set, although the minimum has two pieces.
  const Term gap = terms.subtract(a, b);
  for (const auto& [monomial, coefficient] : terms[gap]) {
    if (monomial.size() != 1 || splits == 0) continue;
    const Atom& extremum = terms.atom(monomial[0]);
    if (extremum.kind != Atom::kMin && extremum.kind != Atom::kMax) continue;
    if (in_.affinity.is_folded_choice(monomial[0])) continue;
    const Term rest = terms.subtract(gap, terms.scale(terms.of_atom(monomial[0]), coefficient));
    const auto with = [&, factor = coefficient](Term operand) {
      return less_at(terms.add(rest, terms.scale(operand, factor)), Terms::kZero, loop, splits - 1);
    };
    Truth result = with(extremum.operands[0]);
    const Truth other = with(extremum.operands[1]);
    const bool needs_both = (extremum.kind == Atom::kMax) == (coefficient > 0);
    result.set = needs_both ? result.set.intersect(other.set) : result.set.unite(other.set);
    append(result.hazards, other.hazards);
    return result;
  }
  const Value& difference = value_at(gap, loop);
  return {difference.function.lt_set(constant(0, loop)), difference.hazards};
}

Translator::Truth Translator::equal_at(Term a, Term b, LoopId loop) {
  Terms& terms = in_.terms;
  if (terms.as_constant(a)) std::swap(a, b);
  if (const Atom* remainder = terms.as(Atom::kRemainder, a); remainder != nullptr && b == Terms::kZero) {
    const Value& dividend = value_at(remainder->operands[0], loop);
    const isl::val divisor = to_val(terms.as_constant(remainder->operands[1]).value_or(1));
    return {dividend.function.mod(divisor).eq_set(constant(0, loop)), dividend.hazards};
  }
  // `i != (size_t)-1` asks whether i is -1.
  if (const Atom* wrap = terms.as(Atom::kWrap, a);
      wrap != nullptr && !wrap->type->is_signed && wrap->type->bits >= 32) {
    const Int other = terms.as_constant(b).value_or(0);
    if (other >= power(wrap->type->bits - 1) && other < power(wrap->type->bits)) {
      const auto as_signed = std::make_shared<Type>(Type{.kind = Type::kInteger, .bits = wrap->type->bits});
      a = terms.wrap(a, as_signed, wrap->origin);
      b = terms.wrap(b, as_signed, wrap->origin);
    }
  }
  const Term gap = parameters_.without_addresses(terms.subtract(a, b), true);
  const Value& difference = value_at(gap, loop);
  // The complement of `<= 0` is convex, and that of `== 0` is not.
  const isl::pw_aff zero = constant(0, loop);
  return {terms.is_boolean(gap) ? difference.function.le_set(zero) : difference.function.eq_set(zero),
          difference.hazards};
}

Translator::Cover Translator::cover_at(Term term, bool holds, NodeId node, const isl::set& where) {
  if (term == (holds ? Terms::kOne : Terms::kZero)) return {where};
  if (in_.affinity.is_cheap(term)) {
    const isl::set truth = condition(term, node, where);
    return {holds ? where.intersect(truth) : where.subtract(truth)};
  }
  std::vector<Term> conjuncts;
  in_.terms.add_conjuncts(holds ? term : in_.terms.negation(term), conjuncts);
  if (conjuncts.size() > 1) {
    isl::set instances = where;
    for (const Term conjunct : conjuncts) instances = cover_at(conjunct, true, node, instances).instances;
    return {instances.coalesce(), false};
  }
  const Atom* choice = in_.terms.as(Atom::kSelect, term);
  if (choice == nullptr || choice->height > kMostSplits + 2) return {where, false};
  isl::set instances = isl::set::empty(where.space());
  for (const bool arm : {true, false}) {
    const isl::set taken = cover_at(choice->operands[0], arm, node, where).instances;
    instances = instances.unite(cover_at(choice->operands[arm ? 1 : 2], holds, node, taken).instances);
  }
  return {instances.coalesce(), false};
}

Translator::Cover Translator::cover(NodeId node, Term guard) {
  Cover result = cover_if_reached(node, guard);
  result.exact = result.exact && !may_be_skipped(in_.trace, in_.boxes, node);
  return result;
}

isl::set Translator::certain_instances(NodeId node, Term guard) {
  const Cover reached = cover_if_reached(node, guard);
  if (!reached.exact || in_.boxes.is_predicated(node)) return isl::set::empty(reached.instances.space());
  isl::set instances = reached.instances;
  for (const LoopId loop : blocked_loops_around(in_.trace, node)) {
    const Induction& induction = in_.trace.inductions[loop];
    const Term is_first = in_.terms.equal(induction.dimension, induction.start);
    instances = instances.intersect(condition(is_first, in_.boxes.owner(node)));
  }
  return instances;
}

Translator::Cover Translator::cover_if_reached(NodeId node, Term guard) {
  const Flow& flow = in_.flow;
  const NodeId owner = in_.boxes.owner(node);
  Cover result{in_.domains.of(owner)};
  if (node != owner) {
    for (NodeId above = flow.nodes[node].dominator; above >= owner; above = flow.nodes[above].dominator) {
      const int arm = flow.nodes[above].choice == nullptr || flow.nodes[above].is_switch()
                          ? kNone
                          : flow.arm_towards(above, node);
      if (arm != kNone)
        result.instances = cover_at(in_.trace.choices[above], arm == 0, owner, result.instances).instances;
    }
    const auto may_abort = [&](NodeId member) { return flow.nodes[member].error; };
    result.exact = flow.common_post_dominator(owner, node) == node &&
                   std::ranges::none_of(in_.boxes.around(node)->members, may_abort);
  }
  const Cover guarded = cover_at(guard, true, owner, result.instances);
  return {without_unknowns(guarded.instances), result.exact && guarded.exact, guarded.instances};
}

}  // namespace polyplay::model
