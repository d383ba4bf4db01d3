#include "model/domains/speculation.h"

#include <algorithm>

namespace polyplay::model {
namespace {

/// The nodes at which the program may end, or wait, for reasons that the model cannot see.
std::vector<NodeId> early_stops(const Analyses& in) {
  const Flow& flow = in.flow;
  std::vector<NodeId> stops;
  for (NodeId node = 0; node < flow.exit(); ++node) {
    const FlowNode& here = flow.nodes[node];
    if (here.error) continue;
    const bool is_in_boxed_loop = here.loop != kNone && !in.boxes.is_modelled(flow.loops[here.loop].header);
    const auto may_stop = [&](int index) {
      const Item& item = in.trace.items[index];
      return item.wild_writer != nullptr || (item.ordered != nullptr && is_in_boxed_loop);
    };
    const auto is_error = [&](NodeId to) { return flow.nodes[to].error; };
    if (std::ranges::any_of(in.trace.items_of[node], may_stop) ||
        (!in.boxes.is_modelled(node) && std::ranges::any_of(here.successors, is_error))) {
      stops.push_back(node);
    }
  }
  return stops;
}

class Speculator {
 public:
  Speculator(const Analyses& in, Translator& translator, const Overwrites& overwrites,
             const StopParameters& helper_stops)
      : in_(in),
        translator_(translator),
        parameters_(translator.parameters()),
        overwrites_(overwrites),
        helper_stops_(helper_stops),
        stops_(early_stops(in)) {}

  OrRefinements<Speculation> run() {
    result_.stops = stops_;
    const std::vector<AtomId>& risky = parameters_.risky();
    if (risky.empty()) return result_;
    std::map<AtomId, std::vector<std::pair<NodeId, Guarded>>> sites;
    for (const Item& item : in_.trace.items) {
      if (in_.flow.nodes[item.node].error) continue;
      for (const Guarded& risk : item.risky)
        sites[in_.terms.as_atom(risk.value)].emplace_back(item.node, risk);
      // A variable that may be uninitialised also reaches reads through PHIs.
      for (const auto& [variable, use] : item.variables) {
        if (!use.reads || in_.terms.as_atom(use.before) == kNone) continue;
        in_.terms.for_each_atom(use.before, [&](AtomId id) {
          const Atom& atom = in_.terms.atom(id);
          const bool is_own = atom.kind == Atom::kEntry && atom.may_fault && atom.variable == variable;
          if (is_own && in_.terms.as_atom(use.before) != id)
            sites[id].emplace_back(item.node, Guarded{.guard = kNone});
        });
      }
    }
    for (size_t k = 0; k < risky.size(); ++k) {  // NOLINT(modernize-loop-convert): guards may add to it.
      if (!is_safe_load(in_.terms.atom(risky[k]))) guard_evaluation(risky[k], sites[risky[k]]);
    }
    if (!more_.empty()) return more_;
    return result_;
  }

 private:
  /// Whether a store to another array may come before the site and change one of these loads. Where C's rule
  /// for types says that it cannot, that is taken on trust.
  bool may_be_stale(const std::set<AtomId>& loads, NodeId site, const Guarded& risk) {
    for (const AtomId load : loads) {
      for (auto [store, end] = overwrites_.equal_range(load); store != end; ++store) {
        const NodeId node = store->second.node;
        if (!in_.flow.may_run_before(node, site, risk.guard == Terms::kOne) &&
            (node != site || !risk.follows_store))
          continue;
        if (!store->second.is_of_other_type) return true;
        const Expr& origin = *in_.terms.atom(load).origin;
        const std::string claim = to_c(origin) + " is not overwritten";
        if (std::ranges::count(result_.trusted, claim, &Trusted::claim) > 0) continue;
        result_.trusted.push_back(
            {claim,
             "The guard needs it before it can test for overlap, and C does not let these types alias.",
             origin.range});
      }
    }
    return false;
  }

  /// The loads that the value is computed from, and those that `runs`, the condition under which it is
  /// computed, depends on. The latter leave out loads from the value's own object, which is known to exist.
  std::set<AtomId> loads_behind(AtomId id, const isl::set& runs) const {
    Terms& terms = in_.terms;
    const auto base_of = [&](const Atom& load) {
      return load.kind == Atom::kLoad ? terms.base_of(load.operands[0]) : kNone;
    };
    std::set<AtomId> loads;
    terms.for_each_atom(terms.of_atom(id), [&](AtomId part) {
      if (part != id && terms.atom(part).kind == Atom::kLoad) loads.insert(part);
    });
    const isl::set lean = runs.drop_unused_params();
    for (int k = 0; k < isl_set_dim(lean.get(), isl_dim_param); ++k) {
      for (const AtomId factor : parameters_.find(lean, k)->monomial) {
        terms.for_each_atom(terms.of_atom(factor), [&](AtomId part) {
          const Atom& load = terms.atom(part);
          if (load.kind == Atom::kLoad && base_of(load) != base_of(terms.atom(id))) loads.insert(part);
        });
      }
    }
    return loads;
  }

  /// The parameter values with which the program may end before it computes the value.
  isl::set errors_before(NodeId node, const Guarded& risk) const {
    const bool is_unconditional = risk.guard == Terms::kOne;
    isl::set errors = in_.domains.errors_before(node, is_unconditional);
    for (size_t k = 0; k < helper_stops_.size(); ++k) {
      if (k < risk.stops_before || in_.flow.may_run_before(in_.trace.stops[k].node, node, is_unconditional))
        errors = errors.unite(helper_stops_[k]);
    }
    return errors;
  }

  bool is_safe_load(const Atom& load) const {
    Terms& terms = in_.terms;
    const AtomId base = load.kind == Atom::kLoad ? terms.base_of(load.operands[0]) : kNone;
    if (base == kNone || terms.atom(base).kind != Atom::kAddress) return false;
    if (terms.atom(base).variable->is_weak) return false;
    const Type& object = *terms.atom(base).variable->type;
    const Int offset = terms.as_constant(terms.subtract(load.operands[0], terms.of_atom(base))).value_or(-1);
    return offset >= 0 && offset + size_in_bytes(*load.type).value_or(0) <= size_in_bytes(object).value_or(0);
  }

  /// The value may be computed where the original certainly computes it, whatever later parameters are.
  /// Parameter values for which the original only might compute it become invalid.
  void guard_evaluation(AtomId id, const std::vector<std::pair<NodeId, Guarded>>& sites) {
    const Atom& atom = in_.terms.atom(id);
    isl::set certain = isl::set::empty(all_parameters().space());
    isl::set possible = certain;
    for (const auto& [node, risk] : sites) {
      const Term guard = risk.guard;
      const Translator::Cover cover = translator_.cover(node, guard == kNone ? Terms::kOne : guard);
      const bool is_unconditional = guard == Terms::kOne;
      const isl::set runs = cover.instances.params().subtract(errors_before(node, risk));
      possible = possible.unite(runs);
      const auto comes_first = [&, site = node](NodeId stop) {
        return stop == site || in_.flow.may_run_before(stop, site, is_unconditional);
      };
      // Reading a variable that has no value is harmless once the original would have ended.
      const bool is_hindered =
          atom.kind != Atom::kEntry &&
          (std::ranges::any_of(stops_, comes_first) || may_be_stale(loads_behind(id, runs), node, risk));
      if (guard == kNone || is_hindered) continue;
      certain = certain.unite(
          cover.exact ? runs : runs.intersect(translator_.certain_instances(node, guard).params()));
    }
    // A pointer becomes a parameter only below, once it is known to need a condition.
    const Parameters::Entry pointer = parameters_.describe({id});
    const Parameters::Entry* own = parameters_.entry_of({id});
    if (own == nullptr && atom.kind == Atom::kEntry && atom.variable->stand_in) own = &pointer;
    const auto project = [&](isl::set set) {
      set = set.intersect(parameters_.known(set));
      for (int k = parameter_count(set) - 1; k >= 0; --k) {
        const Parameters::Entry& entry = *parameters_.find(set, k);
        bool is_later = own != nullptr && parameters_.rank(entry) >= parameters_.rank(*own);
        for (const AtomId part : entry.monomial) is_later |= in_.terms.contains(in_.terms.of_atom(part), id);
        if (is_later) set = without_parameter(set, k);
      }
      return set;
    };
    const isl::set unsafe = project(certain.complement());
    const isl::set missed = project(possible).intersect(unsafe);
    if (parameters_.is_possible(missed) && parameters_.rules_out_ordinary(missed, project(possible))) {
      more_.varying.insert(id);
      return;
    }
    const std::string what = atom.origin != nullptr ? quote(*atom.origin) : "`" + atom.variable->name + "`";
    parameters_.add(Assumption::kInvalid, missed, what + " cannot be read ahead of the loops.",
                    parameters_.describe({id}).range);
    if (!parameters_.is_possible(unsafe)) return;
    parameters_.evaluate_only_when(id, unsafe.complement().gist(parameters_.known(unsafe)).coalesce());
  }

  const Analyses& in_;
  Translator& translator_;
  Parameters& parameters_;
  const Overwrites& overwrites_;
  const StopParameters& helper_stops_;
  const std::vector<NodeId> stops_;
  Speculation result_;
  Refinements more_;
};

}  // namespace

OrRefinements<Speculation> guard_evaluations(const Analyses& in, Translator& translator,
                                             const Overwrites& overwrites,
                                             const StopParameters& helper_stops) {
  return Speculator(in, translator, overwrites, helper_stops).run();
}

}  // namespace polyplay::model
