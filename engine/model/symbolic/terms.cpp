#include "model/symbolic/terms.h"

#include <algorithm>
#include <iterator>

#include "support/limits.h"

namespace polyplay::model {
namespace {

constexpr double kLargestCoefficient = 1e33;
constexpr size_t kMostFactors = 8;
constexpr size_t kMostMonomials = 256;

bool multiplies_safely(Int a, Int b) {
  return static_cast<double>(magnitude(a)) * static_cast<double>(magnitude(b)) < kLargestCoefficient;
}

bool by_degree(const Polynomial::value_type& a, const Polynomial::value_type& b) {
  return a.first.size() != b.first.size() ? a.first.size() < b.first.size() : a.first < b.first;
}

Int wrapped(Int value, Int low, int bits) {
  return value - floor_quotient(value - low, power(bits)) * power(bits);
}

/// The two sides of a comparison, less what both have: s + k < s + 3 is affine whatever s is.
std::vector<Term> without_common_part(Terms& terms, Term a, Term b) {
  Polynomial common;
  for (const auto& [monomial, coefficient] : terms[b]) {
    if (!monomial.empty() && terms[a].contains(monomial)) common[monomial] = coefficient;
  }
  const Term part = terms.make(std::move(common));
  return {terms.subtract(a, part), terms.subtract(b, part)};
}

}  // namespace

std::string to_string(Int value) {
  std::string digits;
  for (Int rest = magnitude(value); rest > 0 || digits.empty(); rest /= 10) {
    digits.insert(digits.begin(), static_cast<char>('0' + rest % 10));
  }
  return value < 0 ? "-" + digits : digits;
}

Int floor_quotient(Int dividend, Int divisor) {
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

IntegerRange::IntegerRange(const Type& type) {
  const int bits = type.kind == Type::kBool ? 1 : type.is_integer() ? std::min(type.bits, 64) : 64;
  const bool is_signed = type.kind != Type::kBool && (type.is_signed || !type.is_integer());
  low = is_signed ? -power(bits - 1) : 0;
  high = low + power(bits) - 1;
}

Terms::Terms(const std::set<AtomId>& varying, bool has_invariant_loads)
    : varying_(varying), has_invariant_loads_(has_invariant_loads) {
  constant(0);
  constant(1);
}

Term Terms::make(Polynomial polynomial) {
  std::erase_if(polynomial, [](const auto& entry) { return entry.second == 0; });
  const auto [found, is_new] = term_ids_.try_emplace(std::move(polynomial), terms_.size());
  if (!is_new) return found->second;
  Entry entry{&found->first, kNone, 0, false};
  for (const auto& [monomial, coefficient] : found->first) {
    for (const AtomId id : monomial) {
      entry.latest = std::max(entry.latest, atoms_[id].latest);
      entry.height = std::max(entry.height, atoms_[id].height);
      entry.has_rows |= atoms_[id].kind == Atom::kRow;
      for (const Term operand : atoms_[id].operands) entry.has_rows |= terms_[operand].has_rows;
    }
  }
  terms_.push_back(entry);
  return found->second;
}

Term Terms::make(Atom atom) {
  atom.latest = atom.node;
  atom.height = 1;
  for (const Term operand : atom.operands) {
    atom.latest = std::max(atom.latest, latest(operand));
    atom.height = std::max(atom.height, terms_[operand].height + 1);
  }
  if (atom.height > limits::kTermDepth) return unknown(std::max(atom.latest, 0), atom.type);
  const int type = !atom.type ? 0 : (atom.type->kind * 1024 + atom.type->bits) * 2 + atom.type->is_signed;
  AtomKey key{atom.kind,  atom.operands, type,       atom.variable != nullptr ? atom.variable->index : kNone,
              atom.index, atom.node,     atom.format};
  const auto [found, is_new] = atom_ids_.try_emplace(std::move(key), atoms_.size());
  if (is_new) atoms_.push_back(std::move(atom));
  return of_atom(found->second);
}

Term Terms::unknown(NodeId node, TypePtr type) {
  return make({.kind = Atom::kUnknown, .type = std::move(type), .index = unknowns_++, .node = node});
}

std::optional<Int> Terms::as_constant(Term term) const {
  const Polynomial& polynomial = (*this)[term];
  if (polynomial.empty()) return 0;
  if (polynomial.size() > 1 || !polynomial.begin()->first.empty()) return std::nullopt;
  return polynomial.begin()->second;
}

AtomId Terms::as_atom(Term term) const {
  const Polynomial& polynomial = (*this)[term];
  if (polynomial.size() != 1) return kNone;
  const auto& [monomial, coefficient] = *polynomial.begin();
  return coefficient == 1 && monomial.size() == 1 ? monomial[0] : kNone;
}

const Atom* Terms::as(Atom::Kind kind, Term term) const {
  const AtomId id = as_atom(term);
  return id != kNone && atoms_[id].kind == kind ? &atoms_[id] : nullptr;
}

bool Terms::is_boolean(Term term) const {
  if (term == kZero || term == kOne || as(Atom::kLess, term) || as(Atom::kEqual, term)) return true;
  const AtomId id = as_atom(term);
  if (id == kNone) return false;
  const Atom& atom = atoms_[id];
  return atom.kind == Atom::kSelect ? atom.index == 1 : atom.type && atom.type->kind == Type::kBool;
}

void Terms::for_each_atom(Term term, const std::function<void(AtomId)>& visit) const {
  std::set<AtomId> seen;
  for (std::vector<Term> stack{term}; !stack.empty();) {
    const Polynomial& polynomial = (*this)[stack.back()];
    stack.pop_back();
    for (const auto& [monomial, coefficient] : polynomial) {
      for (const AtomId id : monomial) {
        if (!seen.insert(id).second) continue;
        visit(id);
        stack.insert(stack.end(), atoms_[id].operands.begin(), atoms_[id].operands.end());
      }
    }
  }
}

bool Terms::contains(Term term, AtomId wanted) const {
  bool found = false;
  if (latest(term) >= atoms_[wanted].latest) for_each_atom(term, [&](AtomId id) { found |= id == wanted; });
  return found;
}

bool Terms::is_pointer(AtomId id) const {
  return atoms_[id].kind == Atom::kAddress || (atoms_[id].type && atoms_[id].type->kind == Type::kPointer);
}

AtomId Terms::base_of(Term address) const {
  AtomId base = kNone;
  for (const auto& [monomial, coefficient] : (*this)[address]) {
    if (std::ranges::none_of(monomial, [&](AtomId id) { return is_pointer(id); })) continue;
    if (base != kNone || coefficient != 1 || monomial.size() != 1) return kNone;
    base = monomial[0];
  }
  return base;
}

AtomId Terms::choice_of_base(Term address) const {
  AtomId found = kNone;
  for (const auto& [monomial, coefficient] : (*this)[address]) {
    if (std::ranges::any_of(monomial, [&](AtomId id) { return is_pointer(id); })) return kNone;
    if (monomial.size() != 1 || atoms_[monomial[0]].kind != Atom::kSelect) continue;
    const Term then = atoms_[monomial[0]].operands[1];
    if (base_of(then) == kNone && choice_of_base(then) == kNone) continue;
    if (found != kNone || coefficient != 1) return kNone;
    found = monomial[0];
  }
  return found;
}

AtomId Terms::common_base(const std::vector<Term>& addresses) const {
  const AtomId base = base_of(addresses[0]);
  return std::ranges::all_of(addresses, [&](Term other) { return base_of(other) == base; }) ? base : kNone;
}

Term Terms::add(Term a, Term b) {
  if (a == kZero || b == kZero) return a + b;
  Polynomial sum = (*this)[a];
  bool fits = true;
  for (const auto& [monomial, coefficient] : (*this)[b]) {
    fits &= multiplies_safely(sum[monomial] += coefficient, 1);
  }
  if (!fits || sum.size() > kMostMonomials) return unknown(std::max({latest(a), latest(b), 0}));
  return make(std::move(sum));
}

Term Terms::multiply(Term a, Term b) {
  if (a == kOne || b == kOne) return a == kOne ? b : a;
  const bool expands = (*this)[a].size() * (*this)[b].size() > 1;
  Polynomial product;
  for (const auto& [left, left_factor] : (*this)[a]) {
    for (const auto& [right, right_factor] : (*this)[b]) {
      if (!multiplies_safely(left_factor, right_factor) || left.size() + right.size() > kMostFactors ||
          product.size() > kMostMonomials) {
        return unknown(std::max({latest(a), latest(b), 0}));
      }
      Monomial monomial;
      std::ranges::merge(left, right, std::back_inserter(monomial));
      if (expands && !left.empty() && !right.empty()) expanded_.insert(monomial);
      product[monomial] += left_factor * right_factor;
    }
  }
  return make(std::move(product));
}

std::pair<Term, Term> Terms::divide(Term dividend, Term divisor) {
  if (divisor == kZero) return {kZero, dividend};
  const auto& [leading, leading_factor] = *std::ranges::max_element((*this)[divisor], by_degree);
  Term quotient = kZero;
  for (size_t round = 0; round < kMostMonomials; ++round) {
    Polynomial part;
    for (const auto& [monomial, coefficient] : (*this)[dividend]) {
      if (!std::ranges::includes(monomial, leading)) continue;
      Monomial rest;
      std::ranges::set_difference(monomial, leading, std::back_inserter(rest));
      part[rest] = coefficient / leading_factor;
    }
    const Term step = make(std::move(part));
    if (step == kZero) break;
    quotient = add(quotient, step);
    dividend = subtract(dividend, multiply(step, divisor));
  }
  return {quotient, dividend};
}

Term Terms::modulo_bits(Term term, int bits) {
  Term result = kZero;
  for (const auto& [monomial, coefficient] : (*this)[term]) {
    Term product = constant(wrapped(coefficient, -power(bits - 1), bits));
    for (const AtomId id : monomial) {
      const Atom& factor = atoms_[id];
      const bool drops = factor.kind == Atom::kWrap && factor.type->bits >= bits;
      product = multiply(product, drops ? modulo_bits(factor.operands[0], bits) : of_atom(id));
    }
    result = add(result, product);
  }
  return result;
}

Term Terms::wrap(Term term, const TypePtr& type, const Expr* origin) {
  const IntegerRange range(*type);
  const Term inner = modulo_bits(term, type->bits);
  if (const std::optional<Int> value = as_constant(inner)) {
    return constant(wrapped(*value, range.low, type->bits));
  }
  if (is_boolean(inner) && range.high > 0) return inner;
  if (const AtomId id = as_atom(inner); id != kNone && atoms_[id].type && atoms_[id].type->is_integer()) {
    if (range.holds(IntegerRange(*atoms_[id].type))) return inner;
  }
  if (type->bits == 64 && base_of(inner) != kNone) return inner;  // Addresses are taken not to overflow.
  return make({.kind = Atom::kWrap, .operands = {inner}, .type = type, .origin = origin});
}

Term Terms::division(Atom::Kind kind, Term dividend, Int divisor) {
  const auto [quotient, rest] = divide(dividend, constant(divisor));
  if (const std::optional<Int> left = as_constant(rest)) {
    if (kind == Atom::kFloor) return add_constant(quotient, floor_quotient(*left, divisor));
    if (*left == 0 || as_constant(dividend)) return kind == Atom::kQuotient ? quotient : rest;
  }
  return make({.kind = kind, .operands = {dividend, constant(divisor)}});
}

Term Terms::less(Term a, Term b) {
  if (const std::optional<Int> gap = as_constant(subtract(a, b))) return *gap < 0 ? kOne : kZero;
  return make({.kind = Atom::kLess, .operands = without_common_part(*this, a, b)});
}

Term Terms::equal(Term a, Term b) {
  if (const std::optional<Int> gap = as_constant(subtract(a, b))) return *gap == 0 ? kOne : kZero;
  if (is_boolean(a) && (b == kZero || b == kOne)) return b == kOne ? a : negation(a);
  if (is_boolean(a) && is_boolean(b)) return select(a, b, negation(b));
  return make({.kind = Atom::kEqual, .operands = without_common_part(*this, a, b)});
}

Term Terms::select(Term condition, Term then, Term otherwise) {
  if (const std::optional<Int> value = as_constant(condition)) return *value != 0 ? then : otherwise;
  if (then == otherwise) return then;
  if (then == kOne && otherwise == kZero && is_boolean(condition)) return condition;
  if (const Atom* inner = as(Atom::kSelect, condition);
      inner != nullptr && inner->operands[1] == kZero && inner->operands[2] == kOne) {
    return select(inner->operands[0], otherwise, then);
  }
  if (const AtomId base = common_base({then, otherwise}); base != kNone) {
    const Term start = of_atom(base);
    return add(start, select(condition, subtract(then, start), subtract(otherwise, start)));
  }
  const bool boolean = is_boolean(then) && is_boolean(otherwise);
  if (const Atom* test = as(Atom::kLess, condition); test != nullptr && !boolean) {
    const Term gap = subtract(test->operands[0], test->operands[1]);
    for (const Term difference : {gap, add(gap, kOne)}) {
      if (difference == subtract(then, otherwise)) return extremum(Atom::kMin, then, otherwise);
      if (difference == subtract(otherwise, then)) return extremum(Atom::kMax, then, otherwise);
    }
  }
  return make({.kind = Atom::kSelect, .operands = {condition, then, otherwise}, .index = boolean ? 1 : 0});
}

Term Terms::extremum(Atom::Kind kind, Term a, Term b) {
  if (const std::optional<Int> gap = as_constant(subtract(a, b))) {
    return (*gap < 0) == (kind == Atom::kMin) ? a : b;
  }
  return make({.kind = kind, .operands = {std::min(a, b), std::max(a, b)}});
}

Term Terms::join(NodeId node, std::vector<Term> incoming) {
  if (std::ranges::count(incoming, incoming[0]) == std::ssize(incoming)) return incoming[0];
  const AtomId base = common_base(incoming);
  const Term start = base == kNone ? kZero : of_atom(base);
  for (Term& value : incoming) value = subtract(value, start);
  return add(start, make({.kind = Atom::kJoin, .operands = std::move(incoming), .node = node}));
}

Term Terms::load(Atom load) {
  load.operands[0] = without_rows(load.operands[0]);
  if (has_invariant_loads_ && is_fixed(load.operands[0])) {
    Atom invariant = load;
    invariant.node = invariant.index = kNone;
    const Term term = make(std::move(invariant));
    if (!varying_.contains(as_atom(term))) return term;
  }
  return make(std::move(load));
}

Term Terms::rebuild(Atom atom) {
  const std::vector<Term>& in = atom.operands;
  switch (atom.kind) {
    case Atom::kWrap:
      return wrap(in[0], atom.type, atom.origin);
    case Atom::kFloor:
    case Atom::kQuotient:
    case Atom::kRemainder:
      return division(atom.kind, in[0], as_constant(in[1]).value_or(1));
    case Atom::kLess:
      return less(in[0], in[1]);
    case Atom::kEqual:
      return equal(in[0], in[1]);
    case Atom::kSelect:
      return select(in[0], in[1], in[2]);
    case Atom::kMin:
    case Atom::kMax:
      return extremum(atom.kind, in[0], in[1]);
    case Atom::kJoin:
      return join(atom.node, in);
    case Atom::kLoad:
      return load(std::move(atom));
    default:
      return make(std::move(atom));
  }
}

void Terms::add_conjuncts(Term condition, std::vector<Term>& conjuncts) {
  constexpr size_t kMostConjuncts = 64;
  if (conjuncts.size() >= kMostConjuncts) return conjuncts.push_back(condition);
  const Atom* choice = as(Atom::kSelect, condition);
  const bool is_negated = choice != nullptr && choice->operands[1] == kZero && choice->operands[2] == kOne;
  if (is_negated) choice = as(Atom::kSelect, choice->operands[0]);
  for (const int arm : {1, 2}) {
    if (choice == nullptr || choice->operands[3 - arm] != (is_negated ? kOne : kZero)) continue;
    add_conjuncts(arm == 1 ? choice->operands[0] : negation(choice->operands[0]), conjuncts);
    return add_conjuncts(is_negated ? negation(choice->operands[arm]) : choice->operands[arm], conjuncts);
  }
  conjuncts.push_back(condition);
}

Term Terms::Rewriter::operator()(Term term) {
  const auto changes = [&](const Polynomial::value_type& entry) {
    return std::ranges::any_of(entry.first,
                               [&](AtomId id) { return terms_.as_atom(rewrite_atom(id)) != id; });
  };
  if (std::ranges::none_of(terms_[term], changes)) return term;
  Term result = kZero;
  for (const auto& [monomial, coefficient] : terms_[term]) {
    Term product = terms_.constant(coefficient);
    for (const AtomId id : monomial) product = terms_.multiply(product, rewrite_atom(id));
    result = terms_.add(result, product);
  }
  return result;
}

Term Terms::Rewriter::rewrite_atom(AtomId id) {
  if (const auto found = done_.find(id); found != done_.end()) return found->second;
  Term result = replace_(id);
  if (result == kNone) {
    Atom atom = terms_.atom(id);
    for (Term& operand : atom.operands) operand = (*this)(operand);
    result = atom.operands == terms_.atom(id).operands ? terms_.of_atom(id) : terms_.rebuild(std::move(atom));
  }
  return done_[id] = result;
}

Term Terms::substitute(Term term, AtomId old_atom, Term replacement) {
  return Rewriter(*this, [&](AtomId id) {
    if (id == old_atom) return replacement;
    return atoms_[id].latest < atoms_[old_atom].latest ? of_atom(id) : kNone;
  })(term);
}

Term Terms::without_rows(Term term) {
  if (!terms_[term].has_rows) return term;
  return Rewriter(*this, [&](AtomId id) {
    return atoms_[id].kind == Atom::kRow ? without_rows(atoms_[id].operands[0]) : kNone;
  })(term);
}

}  // namespace polyplay::model
