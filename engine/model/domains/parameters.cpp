#include "model/domains/parameters.h"

#include <isl/mat.h>

#include <algorithm>

#include "model/assume.h"
#include "model/statements/identifier.h"
#include "model/symbolic/evaluator.h"
#include "support/sorting.h"

namespace polyplay::model {
namespace {

constexpr Int kOrdinaryLow = 16;
constexpr Int kOrdinaryHigh = 100;

constexpr const char* kUnknownPrefix = "unknown ";
constexpr const char* kPointerIsSet = "($0 != 0)";
constexpr const char* kPointerGap = "(long long)((unsigned long long)$0 - (unsigned long long)$1)";

/// For a value that no one expression yields: after a variable that has it.
std::string name_of_holder(const Trace& trace, AtomId id) {
  for (const Item& item : trace.items) {
    for (const auto& [variable, use] : item.variables) {
      if (use.before != kNone && trace.terms.as_atom(use.before) == id) return variable->name + "_value";
    }
  }
  return "value";
}

bool implies(const Assumption& strong, const Assumption& weak) {
  if (strong.kind != weak.kind ||
      isl_space_has_equal_params(strong.parameters.space().get(), weak.parameters.space().get()) !=
          isl_bool_true) {
    return false;
  }
  return strong.kind == Assumption::kInvalid ? weak.parameters.is_subset(strong.parameters)
                                             : strong.parameters.is_subset(weak.parameters);
}

}  // namespace

int parameter_count(const isl::set& set) { return isl_set_dim(set.get(), isl_dim_param); }

isl::set all_parameters() { return isl::set::universe(isl::space::unit(isl_context())); }

isl::set without_parameter(const isl::set& set, int position) {
  return isl::manage(isl_set_project_out(set.copy(), isl_dim_param, position, 1));
}

isl::id unknown_id(AtomId id) { return make_id(kUnknownPrefix + std::to_string(id)); }

isl::set without_unknowns(const isl::set& set) {
  isl::set rest = set;
  for (int k = parameter_count(set) - 1; k >= 0; --k) {
    if (std::string_view(isl_set_get_dim_name(set.get(), isl_dim_param, k)).starts_with(kUnknownPrefix))
      rest = without_parameter(rest, k);
  }
  return rest.get() == set.get() ? set : rest.coalesce();
}

isl::map without_unknowns(const isl::map& map) { return without_unknowns(map.wrap()).unwrap(); }

isl::val to_val(Int value) {
  if (magnitude(value) < power(31)) return isl::val(isl_context(), static_cast<long>(value));
  return isl::val(isl_context(), to_string(value));
}

Term Parameters::without_addresses(Term term, bool is_tested) {
  Terms& terms = terms_;
  Polynomial rest = terms[term];
  std::vector<std::pair<AtomId, Int>> pointers;
  for (const auto& [monomial, coefficient] : rest) {
    if (monomial.size() == 1 && terms.is_pointer(monomial[0]) && affinity_.is_printable(monomial[0]))
      pointers.emplace_back(monomial[0], coefficient);
  }
  if (is_tested && rest.size() == 1 && pointers.size() == 1) {
    return terms.make({.kind = Atom::kApply,
                       .operands = {terms.of_atom(pointers[0].first)},
                       .type = boolean_type(),
                       .format = kPointerIsSet});
  }
  if (pointers.size() != 2 || pointers[0].second != -pointers[1].second) return term;
  for (const auto& [pointer, coefficient] : pointers) rest.erase({pointer});
  const Term gap =
      terms.make({.kind = Atom::kApply,
                  .operands = {terms.of_atom(pointers[1].first), terms.of_atom(pointers[0].first)},
                  .type = long_long(),
                  .format = kPointerGap});
  return terms.add(terms.make(std::move(rest)), terms.scale(gap, pointers[1].second));
}

Parameters::Entry Parameters::describe(const Monomial& monomial) {
  Terms& terms = terms_;
  const Atom& atom = terms.atom(monomial[0]);
  Entry entry{.monomial = monomial, .type = long_long()};
  entry.range = atom.origin != nullptr     ? atom.origin->range
                : atom.variable != nullptr ? atom.variable->range
                                           : SourceRange{};
  const Atom* address = atom.kind == Atom::kLoad ? terms.as(Atom::kAddress, atom.operands[0]) : nullptr;
  if (monomial.size() > 1) {
    for (const AtomId id : monomial)
      entry.name += (entry.name.empty() ? "" : "_times_") + describe({id}).name;
  } else if (atom.kind == Atom::kApply && (atom.format == kPointerGap || atom.format == kPointerIsSet)) {
    const auto name_of = [&](Term pointer) {
      const std::string name = describe({terms.as_atom(pointer)}).name;
      return name.substr(0, name.rfind("_address"));
    };
    entry.name = name_of(atom.operands[0]) +
                 (atom.format == kPointerGap ? "_minus_" + name_of(atom.operands[1]) : "_is_set");
    entry.range = describe({terms.as_atom(atom.operands[0])}).range;
  } else if (const auto given = trace_.value_names.find(monomial[0]); given != trace_.value_names.end()) {
    entry.name = given->second;
  } else if (atom.origin == nullptr &&
             (is_division(atom, Op::kDivide) || is_division(atom, Op::kRemainder))) {
    const auto name_of = [&](Term operand) {
      const Polynomial& sum = terms[operand];
      return sum.size() == 1 && !sum.begin()->first.empty() ? describe(sum.begin()->first).name : "value";
    };
    entry.name = name_of(atom.operands[0]) + (is_division(atom, Op::kDivide) ? "_over_" : "_mod_") +
                 name_of(atom.operands[1]);
  } else if (monomial.size() == 1 && names_of_terms_.contains(monomial[0])) {
    entry.name = names_of_terms_.at(monomial[0]);
  } else if (atom.kind == Atom::kApply && atom.variable != nullptr) {
    entry.name = atom.variable->name + "_length";
  } else if (atom.variable != nullptr || (address != nullptr && atom.origin->kind == Expr::kVariable)) {
    entry.variable = atom.variable != nullptr ? atom.variable : address->variable;
    entry.name = entry.variable->name;
  } else {
    entry.name =
        atom.origin != nullptr ? as_identifier(to_c(*atom.origin)) : name_of_holder(trace_, monomial[0]);
  }
  if (monomial.size() == 1 && terms.is_pointer(monomial[0])) {
    entry.name += "_address";
    entry.variable = nullptr;
  } else if (monomial.size() == 1 && atom.type && atom.type->is_integer()) {
    entry.type = atom.type;
  }
  const IntegerRange range(*entry.type);
  entry.low = range.low;
  entry.high = range.high;
  return entry;
}

isl::id Parameters::id_of(const Monomial& monomial) {
  if (const auto known = indices_.find(monomial); known != indices_.end())
    return make_id(entries_[known->second].name);
  for (const AtomId id : monomial) need_parts(id);
  if (const auto known = indices_.find(monomial); known != indices_.end())
    return make_id(entries_[known->second].name);

  Entry entry = describe(monomial);
  const Atom& atom = terms_.atom(monomial[0]);
  const auto has_name = [&](const Variable* other) { return other->name == entry.name; };
  const bool keeps_name = entry.variable != nullptr && !entry.variable->stand_in &&
                          isl_name(entry.name) == entry.name &&
                          !(atom.kind == Atom::kEntry && atom.may_fault) && !by_name_.contains(entry.name) &&
                          std::ranges::none_of(trace_.assigned, has_name);
  // A member's name may end in `_`, and C++ reserves names with two of those in a row.
  if (trace_.scope.program.form == InputForm::kCpp && !keeps_name && !scanned_.contains(monomial) &&
      entry.name.size() > 1 && entry.name.ends_with('_'))
    entry.name.pop_back();
  if (!keeps_name && !scanned_.contains(monomial)) entry.name = names_.fresh(isl_name(entry.name));
  double largest = 1;
  for (const AtomId id : monomial) largest *= static_cast<double>(describe({id}).high);
  if (monomial.size() > 1 && largest <= static_cast<double>(power(62))) {
    entry.high = power(62);
    entry.low = -power(62);
  }
  indices_[monomial] = by_name_[entry.name] = static_cast<int>(entries_.size());
  entries_.push_back(entry);
  facts_.reset();

  if (entry.high >= power(63)) {
    add(Assumption::kInvalid, between(entry, power(63), entry.high),
        "`" + entry.name + "` has its top bit set.", entry.range);
  }
  return make_id(entry.name);
}

isl::id Parameters::id_of_term(Term term, const std::string& name) {
  const AtomId id = terms_.as_atom(
      terms_.make({.kind = Atom::kApply, .operands = {term}, .type = long_long(), .format = "$0"}));
  names_of_terms_.emplace(id, name);
  return id_of({id});
}

Term Parameters::scanned_value(const std::string& wanted) {
  const std::string name = names_.fresh(isl_name(wanted));
  const Term value = terms_.make({.kind = Atom::kApply, .type = long_long(), .format = name});
  names_of_terms_.emplace(terms_.as_atom(value), name);
  scanned_.insert({terms_.as_atom(value)});
  return value;
}

/// Integers that might fault are parameters of their own, so that each is computed under its own guard.
void Parameters::need_parts(AtomId id) {
  std::vector<AtomId> parts;
  terms_.for_each_atom(terms_.of_atom(id), [&](AtomId part) { parts.push_back(part); });
  sort_by(parts);
  for (const AtomId part : parts) {
    const Atom& atom = terms_.atom(part);
    if (atom.origin != nullptr) relied_on_.push_back(atom.origin->range);
    if (!atom.may_fault || std::ranges::count(risky_, part) > 0) continue;
    risky_.push_back(part);
    if (atom.type->is_integer()) id_of({part});
  }
}

void Parameters::need_base(AtomId base) { need_parts(base); }

void Parameters::evaluate_only_when(AtomId id, const isl::set& safe) {
  evaluate_when_[id] = tidy(safe);
  if (terms_.is_pointer(id)) id_of({id});
}

const Parameters::Entry* Parameters::entry_of(const Monomial& monomial) const {
  const auto found = indices_.find(monomial);
  return found == indices_.end() ? nullptr : &entries_[found->second];
}

const Parameters::Entry* Parameters::find(const isl::set& set, int position) const {
  const auto found = by_name_.find(isl_set_get_dim_name(set.get(), isl_dim_param, position));
  return found == by_name_.end() ? nullptr : &entries_[found->second];
}

bool Parameters::involves_product(const isl::set& set) const {
  for (int k = 0; k < parameter_count(set); ++k) {
    if (find(set, k)->monomial.size() > 1 && isl_set_involves_dims(set.get(), isl_dim_param, k, 1))
      return true;
  }
  return false;
}

isl::set Parameters::between(const Entry& entry, Int low, Int high) const {
  isl_set* set = isl::set::universe(isl::space::unit(isl_context()).add_param(make_id(entry.name))).release();
  set = isl_set_lower_bound_val(set, isl_dim_param, 0, to_val(low).release());
  return isl::manage(isl_set_upper_bound_val(set, isl_dim_param, 0, to_val(high).release()));
}

isl::set Parameters::user_facts() {
  if (facts_) return *facts_;
  isl::set facts = all_parameters();
  for (const std::string& text : trace_.scope.options.assume) facts = facts.intersect(parse_assumption(text));
  for (int k = parameter_count(facts) - 1; k >= 0; --k) {
    const std::string name = isl_set_get_dim_name(facts.get(), isl_dim_param, k);
    const auto entry = std::ranges::find_if(entries_, [&](const Entry& candidate) {
      return candidate.variable != nullptr ? candidate.variable->name == name : candidate.name == name;
    });
    facts = entry == entries_.end() ? without_parameter(facts, k)
                                    : isl::manage(isl_set_set_dim_id(facts.release(), isl_dim_param, k,
                                                                     make_id(entry->name).release()));
  }
  facts_ = facts;
  return facts;
}

isl::set Parameters::known(const isl::set& about) {
  const isl::set facts = without_unknowns(isl::set::universe(about.space().params())).intersect(user_facts());
  // One matrix, because isl simplifies the whole set again for each constraint that is added alone.
  const int count = parameter_count(facts);
  isl_mat* rows = isl_mat_add_zero_rows(isl_mat_alloc(isl_context().get(), 0, count + 1), 2 * count);
  for (int k = 0; k < count; ++k) {
    const Entry& entry = *find(facts, k);
    rows = isl_mat_set_element_si(isl_mat_set_element_si(rows, k, k + 1, 1), count + k, k + 1, -1);
    rows = isl_mat_set_element_val(rows, k, 0, to_val(-entry.low).release());
    rows = isl_mat_set_element_val(rows, count + k, 0, to_val(entry.high).release());
  }
  isl_basic_set* ranges = isl_basic_set_from_constraint_matrices(
      facts.space().release(), isl_mat_alloc(isl_context().get(), 0, count + 1), rows, isl_dim_cst,
      isl_dim_param, isl_dim_set, isl_dim_div);
  return isl::manage(isl_set_from_basic_set(ranges)).intersect(facts);
}

bool Parameters::rules_out_all(const isl::set& bad, const isl::set& runs) {
  return !is_possible(runs.subtract(bad));
}

void Parameters::assume_never(const isl::set& points, const isl::set& instances, std::string reason,
                              SourceRange range) {
  const isl::set bad = without_unknowns(points.params()).coalesce();
  if (is_possible(bad))
    add(Assumption::kAssumed, bad.complement().gist(without_unknowns(instances.params())), std::move(reason),
        range);
}

bool Parameters::rules_out_ordinary(const isl::set& bad, const isl::set& runs) {
  isl::set ordinary = runs.intersect(isl::set::universe(bad.space()));
  for (int k = 0; k < parameter_count(ordinary); ++k) {
    const Entry& entry = *find(ordinary, k);
    if (entry.monomial.size() > 1 || terms_.is_pointer(entry.monomial[0]) || entry.high < kOrdinaryHigh)
      continue;
    const isl::set sizes = between(entry, kOrdinaryLow, kOrdinaryHigh);
    const auto excludes_them = [&](const Assumption& one) {
      return one.kind == Assumption::kAssumed && one.parameters.is_disjoint(sizes);
    };
    // A step may have been assumed to be negative.
    ordinary = ordinary.intersect(std::ranges::any_of(assumptions_, excludes_them)
                                      ? between(entry, -kOrdinaryHigh, -kOrdinaryLow)
                                      : sizes);
  }
  return rules_out_all(bad, is_possible(ordinary) ? ordinary : runs);
}

void Parameters::add(Assumption::Kind kind, const isl::set& parameters, std::string reason,
                     SourceRange range) {
  const isl::set simple = tidy(parameters.gist(known(parameters)).coalesce());
  const bool says_nothing =
      kind == Assumption::kInvalid ? simple.is_empty() : all_parameters().is_subset(simple);
  const Assumption entry{kind, simple, std::move(reason), range};
  std::vector<Assumption>& entries = assumptions_;
  if (says_nothing ||
      std::ranges::any_of(entries, [&](const Assumption& other) { return implies(other, entry); }))
    return;
  std::erase_if(entries, [&](const Assumption& other) { return implies(entry, other); });
  entries.push_back(entry);
}

/// Plain variables in order of declaration, then the rest, each after those that it is computed from.
std::pair<int, int> Parameters::rank(const Entry& entry) const {
  const Atom& atom = terms_.atom(entry.monomial[0]);
  const bool is_plain = entry.variable != nullptr && (atom.kind == Atom::kLoad || !atom.may_fault);
  if (is_plain) return {0, entry.variable->index};
  if (entry.monomial.size() == 1 && atom.operands.empty() && !atom.may_fault) return {1, entry.monomial[0]};
  // What is measured on a C++ object waits for the bounds, which say whether the object has elements.
  bool is_measured = false;
  if (trace_.scope.program.form == InputForm::kCpp) {
    terms_.for_each_atom(terms_.make(Polynomial{{entry.monomial, 1}}), [&](AtomId id) {
      const Atom& part = terms_.atom(id);
      is_measured |= part.kind == Atom::kEntry && part.may_fault && part.variable->stand_in &&
                     (part.variable->stand_in->is_measured || terms_.is_pointer(id));
    });
  }
  return {is_measured ? 3 : 2, 2 * entry.monomial.back() + (entry.monomial.size() > 1 ? 1 : 0)};
}

isl::space Parameters::ordered(const isl::space& space) const {
  std::vector<const Entry*> used(isl_space_dim(space.get(), isl_dim_param));
  for (int k = 0; k < std::ssize(used); ++k) {
    used[k] = &entries_[by_name_.at(isl_space_get_dim_name(space.get(), isl_dim_param, k))];
  }
  sort_by(used, [&](const Entry* entry) { return std::pair(rank(*entry), entry->name); });
  isl::space result = isl::space::unit(isl_context());
  for (const Entry* entry : used) result = result.add_param(make_id(entry->name));
  return result;
}

isl::set Parameters::tidy(const isl::set& set) const {
  const isl::set lean = set.drop_unused_params();
  return isl::manage(isl_set_align_params(lean.copy(), ordered(lean.space()).release()));
}

isl::map Parameters::tidy(const isl::map& map) const {
  const isl::map lean = map.drop_unused_params();
  return isl::manage(isl_map_align_params(lean.copy(), ordered(lean.space()).release()));
}

Scop Parameters::with_contexts(Scop scop) {
  scop.assumptions = assumptions_;
  isl::space space = isl::space::unit(isl_context());
  for (const Entry& entry : entries_) space = space.add_param(make_id(entry.name));
  space = ordered(space);
  scop.assumed = isl::set::universe(space);
  scop.invalid = isl::set::empty(space);
  scop.context = known(scop.assumed);
  for (int k = 0; k < parameter_count(scop.assumed); ++k) {
    const Entry& entry = *find(scop.assumed, k);
    Parameter parameter{.name = entry.name,
                        .text = text(entry.monomial),
                        .type = entry.type,
                        .is_address = terms_.is_pointer(entry.monomial[0]),
                        .range = entry.range};
    if (const auto when = evaluate_when_.find(entry.monomial[0]);
        when != evaluate_when_.end() && entry.monomial.size() == 1) {
      parameter.evaluate_when = when->second;
    }
    scop.parameters.push_back(std::move(parameter));
  }
  for (const Assumption& assumption : scop.assumptions) {
    if (assumption.kind == Assumption::kAssumed)
      scop.assumed = scop.assumed.intersect(assumption.parameters).coalesce();
    if (assumption.kind == Assumption::kInvalid) scop.invalid = scop.invalid.unite(assumption.parameters);
  }
  scop.invalid = scop.invalid.coalesce();
  for (Assumption& assumption : scop.assumptions) {
    if (assumption.kind != Assumption::kKnown) continue;
    // A promise is known to hold only where the domain that it was made on is right.
    scop.context = scop.context.intersect(assumption.parameters.unite(scop.invalid).coalesce());
  }
  if (!all_parameters().is_subset(user_facts())) {
    scop.assumptions.push_back(
        {Assumption::kKnown, user_facts(), "You vouched for this with `--assume`.", {}});
  }
  return scop;
}

}  // namespace polyplay::model
