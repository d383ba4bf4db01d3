#include "model/statements/bindings.h"

#include <algorithm>

#include "model/symbolic/evaluator.h"
#include "support/limits.h"
#include "support/sorting.h"

namespace polyplay::model {
namespace {

/// base + affine + Σ products, where each product has one factor that changes in the loops.
struct Parts {
  std::vector<AtomId> bases;
  Term choice = Terms::kZero;  ///< The index of the base.
  Term affine = Terms::kZero;
  std::vector<std::vector<Term>> products;
};

/// An address as the index of a base and the bytes past that.
struct Located {
  Term choice = kNone;
  Term offset = kNone;
};

/// Adds to `bases` those among which the address chooses, as `t % 2 == 0 ? from : to` does.
std::optional<Located> locate_among(const Analyses& in, Term address, std::vector<AtomId>& bases,
                                    int choices) {
  Terms& terms = in.terms;
  if (const AtomId base = terms.base_of(address); base != kNone) {
    if (!in.affinity.is_printable(base) || (terms.atom(base).may_fault && !in.affinity.is_needed(base)))
      return std::nullopt;
    if (std::ranges::count(bases, base) == 0) bases.push_back(base);
    return Located{terms.constant(std::ranges::find(bases, base) - bases.begin()),
                   terms.subtract(address, terms.of_atom(base))};
  }
  const AtomId id = choices > 0 ? terms.choice_of_base(address) : kNone;
  if (id == kNone) return std::nullopt;
  const std::vector<Term>& operands = terms.atom(id).operands;
  const std::optional<Located> then = locate_among(in, operands[1], bases, choices - 1);
  const std::optional<Located> otherwise = locate_among(in, operands[2], bases, choices - 1);
  if (!then || !otherwise) return std::nullopt;
  return Located{terms.select(operands[0], then->choice, otherwise->choice),
                 terms.add(terms.subtract(address, terms.of_atom(id)),
                           terms.select(operands[0], then->offset, otherwise->offset))};
}

std::optional<Parts> parts_of(const Analyses& in, const Variable& variable, Term value) {
  Terms& terms = in.terms;
  if (variable.type->kind == Type::kFloating) return std::nullopt;
  Parts parts;
  if (variable.type->kind == Type::kPointer) {
    const std::optional<Located> located = locate_among(in, value, parts.bases, kMostBaseChoices);
    if (!located || !in.affinity.is_cheap(located->choice)) return std::nullopt;
    parts.choice = located->choice;
    value = located->offset;
    if (value != Terms::kZero && !has_size(*variable.type->element)) return std::nullopt;
  }
  Polynomial affine;
  for (const auto& [monomial, coefficient] : terms[value]) {
    const auto is_fixed = [&](AtomId id) { return terms.atom(id).latest == kNone; };
    const auto moving = std::ssize(monomial) - std::ranges::count_if(monomial, is_fixed);
    if (moving > 1 || (!monomial.empty() && magnitude(coefficient) > power(31))) return std::nullopt;
    if (monomial.size() < 2 || (moving == 0 && parts.bases.empty())) {
      affine[monomial] = coefficient;
      continue;
    }
    std::vector<Term>& factors = parts.products.emplace_back();
    for (const AtomId id : monomial) factors.push_back(terms.of_atom(id));
    sort_by(factors, [&](Term factor) { return std::pair(terms.is_fixed(factor), factor); });
    factors[0] = terms.scale(factors[0], coefficient);
    if (!std::ranges::all_of(factors, [&](Term factor) { return in.affinity.is_cheap(factor); }))
      return std::nullopt;
  }
  parts.affine = terms.make(std::move(affine));
  bool is_tame = in.affinity.is_cheap(parts.affine);
  terms.for_each_atom(value, [&](AtomId id) {
    const Atom& atom = terms.atom(id);
    if (atom.kind != Atom::kWrap) return;
    is_tame &= atom.type->bits <= 32 || !in.trace.refinements.wrapping.contains(id);
    for (const auto& [monomial, coefficient] : terms[atom.operands[0]])
      is_tame &= magnitude(coefficient) <= power(24);
  });
  return is_tame ? std::optional(parts) : std::nullopt;
}

/// Follows a variable's value back through choices, PHIs and loops to its last assignment.
class LastAssignment {
 public:
  LastAssignment(const Analyses& in, Translator& translator) : in_(in), translator_(translator) {}

  /// `term` on the points `where` of `node`, left undefined where it is just `unchanged`.
  std::optional<isl::pw_aff> at(Term term, NodeId node, const isl::set& where, Term unchanged,
                                int depth = 0) {
    isl::pw_aff nowhere = isl::set::empty(where.space()).pw_aff_on_domain(0);
    if (term == unchanged || in_.terms.as(Atom::kUndefined, term) != nullptr || where.is_empty())
      return nowhere;
    if (--budget_ < 0 || depth > limits::kNesting) return std::nullopt;
    std::optional<isl::pw_aff> result;
    if (const Atom* choice = in_.terms.as(Atom::kSelect, term)) {
      if (!in_.affinity.is_cheap(choice->operands[0])) return std::nullopt;
      const isl::set test = translator_.condition(choice->operands[0], node, where);
      result = either(at(choice->operands[1], node, where.intersect(test), unchanged, depth + 1),
                      at(choice->operands[2], node, where.subtract(test), unchanged, depth + 1));
    } else if (const Atom* join = in_.terms.as(Atom::kJoin, term)) {
      result = seen_from(after_join(*join, unchanged, depth + 1), join->node, node, where);
    } else if (const Atom* carried = in_.terms.as(Atom::kCarried, term)) {
      result = after_iterations(term, *carried, node, where, unchanged, depth + 1);
    } else if (can_bind_plainly(term)) {
      result = translator_.value(term, node, where).intersect_domain(where);
    }
    if (result && isl_pw_aff_n_piece(result->get()) > limits::kDomainDisjuncts) return std::nullopt;
    return result;
  }

 private:
  using Partial = std::optional<isl::pw_aff>;

  static Partial either(const Partial& a, const Partial& b) {
    return a && b ? Partial(a->union_add(*b).coalesce()) : std::nullopt;
  }

  bool can_bind_plainly(Term term) {
    static const Variable kNumber{.type = std::make_shared<Type>(Type{.kind = Type::kInteger, .bits = 64})};
    const std::optional<Parts> parts = parts_of(in_, kNumber, term);
    bool is_safe = parts && parts->products.empty();
    in_.terms.for_each_atom(term, [&](AtomId id) {
      is_safe &= in_.terms.atom(id).kind != Atom::kEntry || !in_.terms.atom(id).may_fault;
    });
    return is_safe;
  }

  Partial seen_from(const Partial& value, NodeId home, NodeId node, const isl::set& where) {
    if (!value) return std::nullopt;
    return value->pullback(translator_.view(in_.flow.loop_of(home), in_.flow.loop_of(node)))
        .intersect_domain(where);
  }

  Partial after_join(const Atom& join, Term unchanged, int depth) {
    if (in_.boxes.owner(join.node) != join.node || in_.boxes.joins_arms(join.node)) return std::nullopt;
    Partial result = isl::set::empty(in_.domains.of(join.node).space()).pw_aff_on_domain(0);
    std::map<NodeId, Term> incoming;
    for (size_t k = 0; k < join.operands.size(); ++k) {
      const NodeId from = in_.boxes.owner(in_.flow.nodes[join.node].predecessors[k]);
      if (incoming.try_emplace(from, join.operands[k]).first->second != join.operands[k]) return std::nullopt;
    }
    for (const auto& [from, value] : incoming) {
      result = either(result, at(value, join.node, in_.domains.arrivals(from, join.node), unchanged, depth));
    }
    return result;
  }

  /// What the latest earlier iteration that assigned the variable left in it, else what the loop found.
  Partial after_iterations(Term term, const Atom& carried, NodeId node, const isl::set& where, Term unchanged,
                           int depth) {
    const LoopId loop = carried.index;
    const FlowLoop& nodes = in_.flow.loops[loop];
    if (!in_.boxes.is_modelled(nodes.header) || in_.trace.inductions[loop].is_blocked) return std::nullopt;
    const Carry& carry = in_.trace.carries.at(in_.terms.as_atom(term));
    const Partial next =
        at(in_.trace.resolver().value(carry.next), nodes.latch, in_.domains.of(nodes.latch), term, depth);
    if (!next) return std::nullopt;
    const isl::map earlier = translator_.view(loop, in_.flow.loop_of(node))
                                 .as_map()
                                 .intersect_domain(where)
                                 .apply_range(in_.domains.later(loop).reverse())
                                 .intersect_range(next->domain());
    const bool ascends = in_.trace.inductions[loop].step > 0;
    const isl::pw_aff last =
        next->pullback(ascends ? earlier.lexmax_pw_multi_aff() : earlier.lexmin_pw_multi_aff());
    return either(last, at(in_.trace.resolver().value(carry.start), node,
                           where.subtract(last.domain()).coalesce(), unchanged, depth));
  }

  const Analyses& in_;
  Translator& translator_;
  int budget_ = limits::kStatements;
};

isl::pw_aff on_parameters(const isl::pw_aff& value) {
  return isl::manage(isl_pw_aff_project_domain_on_params(value.copy())).coalesce();
}

}  // namespace

bool can_bind(const Analyses& in, const Variable& variable, Term value) {
  return parts_of(in, variable, value).has_value();
}

Binding bind(const Analyses& in, Translator& translator, const Variable& variable, Term value, NodeId node,
             std::vector<AtomId>& bases) {
  const Parts parts = parts_of(in, variable, value).value_or(Parts{});
  const isl::set& domain = in.domains.of(node);
  const auto translate = [&](Term term) {
    const isl::pw_aff function = translator.value(term, node);
    return isl_pw_aff_n_piece(function.get()) > 1 ? function.intersect_domain(domain).gist(domain).coalesce()
                                                  : function;
  };
  Binding binding{.variable = &variable, .value = translate(parts.affine)};
  for (const std::vector<Term>& factors : parts.products) {
    std::ranges::transform(factors, std::back_inserter(binding.products.emplace_back()), translate);
  }
  bases = parts.bases;
  for (const AtomId base : bases) translator.parameters().need_base(base);
  if (bases.size() > 1) binding.choice = translate(parts.choice);
  return binding;
}

isl::pw_aff on_instances_of(const Statement& statement, const isl::pw_aff& value) {
  const isl::multi_aff rename = isl::manage(isl_multi_aff_identity(
      isl_space_map_from_domain_and_range(isl_space_drop_all_params(statement.domain.space().release()),
                                          isl_space_drop_all_params(value.domain().space().release()))));
  return value.pullback(rename);
}

std::optional<isl::pw_aff> leftover_value(const Analyses& in, Translator& translator, Term value,
                                          NodeId node) {
  const isl::set& domain = in.domains.of(node);
  const std::optional<isl::pw_aff> last = LastAssignment(in, translator).at(value, node, domain, kNone);
  if (!last) return std::nullopt;
  return last->union_add(domain.subtract(last->domain()).pw_aff_on_domain(0)).gist(domain).coalesce();
}

std::optional<Binding> final_value(const Analyses& in, Translator& translator, const Variable& variable,
                                   std::vector<AtomId>& bases) {
  const NodeId exit = in.flow.exit();
  const int slot = in.trace.slots.at(&variable);
  const Term initial = (*in.trace.entering[0])[slot];
  const Term value = in.trace.resolver().value((*in.trace.entering[exit])[slot]);
  if (variable.type->is_integer()) {
    if (const auto last = LastAssignment(in, translator).at(value, exit, in.domains.of(exit), initial)) {
      return Binding{.variable = &variable, .value = on_parameters(*last)};
    }
  }
  const Atom* entry = in.terms.as(Atom::kEntry, initial);
  if (!can_bind(in, variable, value) || (entry != nullptr && entry->may_fault)) return std::nullopt;
  Binding binding = bind(in, translator, variable, value, exit, bases);
  if (binding.choice) binding.choice = on_parameters(*binding.choice);
  binding.value = on_parameters(binding.value);
  for (std::vector<isl::pw_aff>& factors : binding.products)
    std::ranges::transform(factors, factors.begin(), on_parameters);
  return binding;
}

}  // namespace polyplay::model
