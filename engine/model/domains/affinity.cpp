#include "model/domains/affinity.h"

#include <algorithm>

#include "model/names.h"
#include "model/symbolic/evaluator.h"
#include "support/limits.h"

namespace polyplay::model {
namespace {

constexpr int kMostCheapPieces = 24;
constexpr int kMostFixedChoices = 5;

/// How many pieces the term's choices make, if none merge. It stops counting past the limit.
int pieces_of(const Terms& terms, Term term, std::map<AtomId, int>& known) {
  int product = 1;
  for (const auto& [monomial, coefficient] : terms[term]) {
    if (monomial.size() != 1) continue;
    const Atom& atom = terms.atom(monomial[0]);
    if ((atom.kind != Atom::kSelect || atom.index == 1) && atom.kind != Atom::kJoin) continue;
    if (!known.contains(monomial[0])) {
      int sum = 0;
      const std::set<Term> arms(atom.operands.begin() + (atom.kind == Atom::kSelect ? 1 : 0),
                                atom.operands.end());
      for (const Term arm : arms) sum += pieces_of(terms, arm, known);
      known[monomial[0]] = std::min(sum, limits::kValuePieces + 1);
    }
    product = std::min(product * known[monomial[0]], limits::kValuePieces + 1);
  }
  return product;
}

int pieces_of(const Terms& terms, Term term) {
  std::map<AtomId, int> known;
  return pieces_of(terms, term, known);
}

bool is_load(const Expr& expr) {
  return expr.kind == Expr::kSubscript || expr.kind == Expr::kMember || expr.op == Op::kDereference;
}

std::string why_operator(const Expr& expr) {
  if (expr.kind == Expr::kCall) return "the model cannot tell what this call returns";
  if (is_load(expr)) return "it is data, read from memory while the loops run";
  if (expr.kind == Expr::kCast || expr.type->kind == Type::kFloating ||
      (!expr.operands.empty() && expr.operands[0]->type->kind == Type::kFloating)) {
    return "it is computed in floating point";
  }
  const Op op = expr.op;
  if (op == Op::kMultiply)
    return "one factor of a product must be a constant, unless neither changes in the loops";
  if (op == Op::kDivide || op == Op::kRemainder) return "the divisor must be a constant other than 0";
  if (op == Op::kShiftLeft || op == Op::kShiftRight) return "it must shift by a constant";
  if (op == Op::kBitAnd || op == Op::kBitOr || op == Op::kBitXor)
    return "a bitwise operation needs a constant mask of adjacent bits";
  return "it is not a sum of constant multiples of iterators and parameters";
}

}  // namespace

bool Affinity::is_printable(AtomId id) const {
  if (const auto known = printable_.find(id); known != printable_.end()) return known->second;
  const Atom& atom = trace.terms.atom(id);
  bool printable = atom.latest == kNone && atom.kind != Atom::kUndefined && atom.kind != Atom::kUnknown &&
                   !trace.refinements.varying.contains(id);
  if (atom.kind == Atom::kAddress) printable &= !trace.declared.contains(atom.variable);
  for (const Term operand : atom.operands) {
    for (const auto& [monomial, coefficient] : trace.terms[operand]) {
      printable = printable && std::ranges::all_of(monomial, [&](AtomId part) { return is_printable(part); });
    }
  }
  return printable_[id] = printable;
}

bool Affinity::is_affine(Term term) const {
  if (pieces_of(trace.terms, term) > limits::kValuePieces) return false;
  return std::ranges::all_of(trace.terms[term], [&](const auto& entry) {
    const Monomial& monomial = entry.first;
    if (monomial.size() == 1) return is_affine_atom(monomial[0]);
    return std::ranges::all_of(monomial, [&](AtomId id) { return is_printable(id); });
  });
}

bool Affinity::is_affine_atom(AtomId id) const {
  if (const auto known = affine_.find(id); known != affine_.end()) return known->second;
  const Atom& atom = trace.terms.atom(id);
  bool affine = false;
  switch (atom.kind) {
    case Atom::kUnknown:
    case Atom::kCarried:
      break;
    case Atom::kUndefined:
    case Atom::kData:
    case Atom::kSweep:
      affine = true;
      break;
    case Atom::kIterator:
      affine = boxes.is_modelled(atom.node);
      break;
    case Atom::kJoin:
      affine = is_affine_join(atom);
      break;
    case Atom::kAddress:
    case Atom::kEntry:
    case Atom::kLoad:
    case Atom::kApply: {
      const Type& type = atom.kind == Atom::kAddress ? *atom.variable->type : *atom.type;
      const bool is_unsized = trace.terms.is_pointer(id) && !has_size(type.element ? *type.element : type);
      affine = is_printable(id) && !is_unsized;
      break;
    }
    default:
      affine = std::ranges::all_of(atom.operands, [&](Term operand) { return is_affine(operand); });
  }
  return affine_[id] = affine;
}

bool Affinity::is_affine_join(const Atom& join) const {
  const FlowNode& node = trace.flow.nodes[join.node];
  if (node.error || boxes.owner(join.node) != join.node || boxes.joins_arms(join.node) ||
      node.predecessors.size() != join.operands.size()) {
    return false;
  }
  std::map<NodeId, Term> by_owner;
  for (size_t k = 0; k < join.operands.size(); ++k) {
    const Term value = join.operands[k];
    if (by_owner.try_emplace(boxes.owner(node.predecessors[k]), value).first->second != value) return false;
  }
  return std::ranges::all_of(join.operands, [&](Term operand) { return is_affine(operand); });
}

bool Affinity::is_needed(AtomId id) const {
  if (needed_) return needed_->contains(id);
  std::set<AtomId>& needed = needed_.emplace();
  const auto need = [&](Term term) {
    trace.terms.for_each_atom(term, [&](AtomId part) { needed.insert(part); });
  };
  for (const Item& item : trace.items) {
    if (!boxes.is_modelled(item.node)) continue;
    if (item.instruction == nullptr && !boxes.is_predicate(item.node)) need(trace.choices[item.node]);
    for (const MemoryUse& use : item.memory) {
      need(trace.terms.without_rows(use.address));
      if (use.call != nullptr) need(use.guard);
    }
  }
  for (const HelperStop& stop : trace.stops) need(stop.guard);
  for (LoopId loop = 0; loop < std::ssize(trace.flow.loops); ++loop) {
    if (boxes.is_modelled(trace.flow.loops[loop].header)) need(trace.inductions[loop].start);
  }
  return needed.contains(id);
}

bool Affinity::is_fixed_choice(AtomId id) const {
  const Atom& atom = trace.terms.atom(id);
  const bool chooses = atom.kind == Atom::kMin || atom.kind == Atom::kMax || atom.kind == Atom::kSelect;
  const auto has_pointer = [&](const Polynomial::value_type& entry) {
    return std::ranges::any_of(entry.first, [&](AtomId part) { return trace.terms.is_pointer(part); });
  };
  return chooses && !trace.terms.is_boolean(trace.terms.of_atom(id)) && is_printable(id) &&
         std::ranges::none_of(atom.operands, [&](Term operand) {
           return std::ranges::any_of(trace.terms[operand], has_pointer);
         });
}

bool Affinity::is_folded_choice(AtomId id) const {
  return is_fixed_choice(id) && is_needed(id) && std::ranges::count_if(needed_.value(), [&](AtomId other) {
                                                   return is_fixed_choice(other);
                                                 }) > kMostFixedChoices;
}

bool Affinity::is_cheap(Term term) const {
  bool cheap = is_affine(term) && pieces_of(trace.terms, term) <= kMostCheapPieces;
  trace.terms.for_each_atom(cheap ? term : Terms::kZero, [&](AtomId id) {
    const Atom& atom = trace.terms.atom(id);
    const bool is_derived = atom.may_fault || atom.kind == Atom::kApply || trace.terms.is_pointer(id);
    cheap &= !is_derived || is_needed(id);
  });
  return cheap;
}

bool Affinity::is_at_fault(const Expr& expr) const {
  const auto found = trace.values.find(&expr);
  if (found == trace.values.end() || expr.type->kind == Type::kFunction) return false;
  return !is_affine(trace.resolver().value(found->second));
}

std::string Affinity::why_variable(const Expr& expr) const {
  if (expr.type->is_volatile) return "it is volatile";
  if (expr.type->kind == Type::kUnknown) return "its type is not known";
  if (!trace.tracks(expr.variable != nullptr ? expr.variable : assigned_by(expr)))
    return "a call or a store in the loops may change it";
  std::string why = "it is computed from a product, a call or some other value that is not affine";
  const auto value = trace.values.find(&expr);
  if (value == trace.values.end()) return why;
  if (pieces_of(trace.terms, trace.resolver().value(value->second)) > limits::kValuePieces) {
    return "its value falls into more than " + std::to_string(limits::kValuePieces) + " pieces";
  }
  trace.terms.for_each_atom(trace.resolver().value(value->second), [&](AtomId id) {
    const Atom& atom = trace.terms.atom(id);
    if (atom.kind == Atom::kCarried) why = "it does not change by the same amount in every iteration";
    if (atom.kind == Atom::kLoad && atom.node != kNone) why = "its value comes from " + quote(*atom.origin);
    if (atom.kind == Atom::kIterator && !is_affine_atom(id)) why = "it steps with a loop that is not affine";
  });
  return why;
}

Diagnostic Affinity::blame(const Expr& expr) const {
  const Expr* culprit = &expr;
  while (!is_load(*culprit) && culprit->kind != Expr::kCall) {
    const auto inner =
        std::ranges::find_if(culprit->operands, [&](const ExprPtr& part) { return is_at_fault(*part); });
    if (inner == culprit->operands.end()) break;
    culprit = inner->get();
  }
  const bool is_variable = culprit->kind == Expr::kVariable ||
                           (culprit->kind == Expr::kIncrement && assigned_by(*culprit) != nullptr);
  const std::string why = is_variable ? why_variable(*culprit) : why_operator(*culprit);
  return {
      Severity::kWarning, "non-affine", quote(*culprit) + " is not affine: " + why + ".", culprit->range, {}};
}

Diagnostic Affinity::blame_address(const Expr& expr) const {
  const Expr* place = &without_casts(expr);
  for (; is_load(*place) || place->op == Op::kAddressOf; place = &without_casts(*place->operands[0])) {
    if (place->kind == Expr::kSubscript && is_at_fault(*place->operands[1]))
      return blame(*place->operands[1]);
  }
  return blame(is_at_fault(*place) ? *place : expr);
}

}  // namespace polyplay::model
