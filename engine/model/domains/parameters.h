// Parameters: the values that are fixed while a region runs but that isl cannot compute, and the
// contexts, which say for which of their values the model holds.
#pragma once

#include "model/scop.h"
#include "model/symbolic/trace.h"

namespace polyplay::model {

struct Region;

isl::val to_val(Int value);
int parameter_count(const isl::set& set);
isl::set all_parameters();
isl::set without_parameter(const isl::set& set, int position);

class Parameters {
 public:
  explicit Parameters(Region& region) : region_(region) {}

  /// The parameter for a printable atom, or for a product of them.
  isl::id id_of(const Monomial& monomial);
  /// The term with the difference of two pointers as one value. If it `is_tested` against zero, a lone
  /// pointer becomes 0 or 1. The guard may bound such values, where it must not bound an address.
  Term without_addresses(Term term, bool is_tested);
  /// Whether the set constrains a parameter that is a product of others.
  bool involves_product(const isl::set& set) const;
  bool is_used(AtomId id) const { return indices_.contains({id}); }

  /// What is known of the parameters that `about` has: their types' ranges, and the user's facts.
  isl::set known(const isl::set& about);
  bool is_possible(const isl::set& set) { return !set.intersect_params(known(set)).is_empty(); }
  /// Whether an assumption that fails on `bad` would fail in every run.
  bool rules_out_all(const isl::set& bad, const isl::set& runs);
  /// Whether it would fail in every run with parameters of an everyday size.
  bool rules_out_ordinary(const isl::set& bad, const isl::set& runs);

  void add(Assumption::Kind kind, const isl::set& parameters, std::string reason, SourceRange range);

  /// Notes that generated code will compute this address at the region's start.
  void need_base(AtomId base);
  /// Finds where each value that might fault may be computed. Call once all are known.
  void guard_evaluations();
  /// C for the address. Call after guard_evaluations.
  std::string base_text(AtomId base);
  /// Fills in the Scop's parameters and contexts.
  void finish();

  /// The same object with only the parameters that it needs, in the Scop's order.
  isl::set tidy(const isl::set& set) const;
  isl::map tidy(const isl::map& map) const;

 private:
  struct Entry {
    Monomial monomial;
    std::string name;
    const Variable* variable = nullptr;  ///< If it is just that variable's value.
    TypePtr type;
    Int low = 0;
    Int high = 0;
    SourceRange range;
  };

  Entry describe(const Monomial& monomial);
  void bound_factors(const Entry& product);
  void need_parts(AtomId id);
  bool is_safe_load(const Atom& load) const;
  void guard_evaluation(AtomId id, const std::vector<std::pair<NodeId, Term>>& sites,
                        const std::vector<NodeId>& stops);
  std::set<AtomId> loads_behind(AtomId id, const isl::set& runs) const;
  isl::set user_facts();
  isl::set between(const Entry& entry, Int low, Int high) const;
  const Entry* find(const isl::set& set, int position) const;
  std::pair<int, int> rank(const Entry& entry) const;
  isl::space ordered(const isl::space& space) const;

  std::string text(const Monomial& monomial);
  std::string text(Term term);
  std::string text_of_part(AtomId id);
  std::string text_of_atom(AtomId id);
  std::string text_of_load(const Atom& load);

  Region& region_;
  std::deque<Entry> entries_;
  std::map<Monomial, int> indices_;
  std::map<std::string, int> by_name_;
  std::vector<AtomId> risky_;  ///< Atoms that might fault and that generated code computes.
  std::map<AtomId, isl::set> evaluate_when_;
  std::optional<isl::set> facts_;
};

}  // namespace polyplay::model
