// Parameters: the values that are fixed while a region runs but that isl cannot compute, and the
// contexts, which say for which of their values the model holds.
#pragma once

#include "model/domains/affinity.h"
#include "model/names.h"

namespace polyplay::model {

isl::val to_val(Int value);
int parameter_count(const isl::set& set);
isl::set all_parameters();
isl::set without_parameter(const isl::set& set, int position);

/// A kData or kSweep atom is a parameter for isl, but one that no Scop may have.
isl::id unknown_id(AtomId id);
/// The union over all values of such parameters.
isl::set without_unknowns(const isl::set& set);
isl::map without_unknowns(const isl::map& map);

class Parameters {
 public:
  struct Entry {
    Monomial monomial;
    std::string name;
    const Variable* variable = nullptr;  ///< If it is just that variable's value.
    TypePtr type;
    Int low = 0;
    Int high = 0;
    SourceRange range;
  };

  Parameters(const Affinity& affinity, NameSupply& names)
      : trace_(affinity.trace), terms_(affinity.trace.terms), affinity_(affinity), names_(names) {}

  /// The parameter for a printable atom, or for a product of them.
  isl::id id_of(const Monomial& monomial);
  /// One parameter for all of a printable term, which isl need not look into.
  isl::id id_of_term(Term term, const std::string& name);
  /// A value that the guard finds by an IndexScan, in a variable with a name like `wanted`.
  Term scanned_value(const std::string& wanted);
  /// The term with the difference of two pointers as one value. If it `is_tested` against zero, a lone
  /// pointer becomes 0 or 1. The guard may bound such values, where it must not bound an address.
  Term without_addresses(Term term, bool is_tested);
  /// Whether the set constrains a parameter that is a product of others.
  bool involves_product(const isl::set& set) const;
  /// Null unless `id_of` has made it a parameter.
  const Entry* entry_of(const Monomial& monomial) const;
  /// The parameter at this position of the set.
  const Entry* find(const isl::set& set, int position) const;
  /// What the entry is, or would be.
  Entry describe(const Monomial& monomial);
  /// The order in which generated code computes parameters.
  std::pair<int, int> rank(const Entry& entry) const;
  /// The text whose meaning the parameters rest on.
  const std::vector<SourceRange>& relied_on() const { return relied_on_; }

  /// What is known of the parameters that `about` has: their types' ranges, and the user's facts.
  isl::set known(const isl::set& about);
  bool is_possible(const isl::set& set) { return !set.intersect_params(known(set)).is_empty(); }
  /// Whether an assumption that fails on `bad` would fail in every run.
  bool rules_out_all(const isl::set& bad, const isl::set& runs);
  /// Whether it would fail in every run with parameters of an everyday size.
  bool rules_out_ordinary(const isl::set& bad, const isl::set& runs);
  bool holds_in_ordinary_runs(const isl::set& good, const isl::set& runs) {
    return rules_out_ordinary(good, runs);
  }

  void add(Assumption::Kind kind, const isl::set& parameters, std::string reason, SourceRange range);
  /// Assumes that there are no such points, which are among `instances`.
  void assume_never(const isl::set& points, const isl::set& instances, std::string reason, SourceRange range);

  /// Notes that generated code will compute this address at the region's start.
  void need_base(AtomId base);
  /// The atoms that generated code computes and that might fault.
  const std::vector<AtomId>& risky() const { return risky_; }
  /// Makes generated code compute one of them only for these parameter values.
  void evaluate_only_when(AtomId id, const isl::set& safe);
  /// C for the address. Call after guard_evaluations.
  std::string base_text(AtomId base);
  /// The Scop with its parameters, assumptions and contexts.
  Scop with_contexts(Scop scop);

  /// The same object with only the parameters that it needs, in the Scop's order.
  isl::set tidy(const isl::set& set) const;
  isl::map tidy(const isl::map& map) const;

 private:
  void need_parts(AtomId id);
  isl::set user_facts();
  isl::set between(const Entry& entry, Int low, Int high) const;
  isl::space ordered(const isl::space& space) const;

  std::string text(const Monomial& monomial);
  std::string text(Term term);
  std::string text_of_part(AtomId id);
  std::string text_of_atom(AtomId id);
  std::string text_of_load(const Atom& load);

  const Trace& trace_;
  Terms& terms_;
  const Affinity& affinity_;
  NameSupply& names_;
  std::vector<Assumption> assumptions_;
  std::vector<SourceRange> relied_on_;
  std::deque<Entry> entries_;
  std::map<Monomial, int> indices_;
  std::map<std::string, int> by_name_;
  std::map<AtomId, std::string> names_of_terms_;
  std::set<Monomial> scanned_;
  std::vector<AtomId> risky_;
  std::map<AtomId, isl::set> evaluate_when_;
  std::optional<isl::set> facts_;
};

}  // namespace polyplay::model
