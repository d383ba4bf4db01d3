// Where the guard may compute a value that could fault: a load, a division, a call.
//
// It may only where the original is sure to compute that same value. So nothing that could end the program
// may come first, as `if (!usable(list)) exit(1)` does before `list->length`, and nor may a store that could
// change what the value is computed from, since the guard tests for overlap only afterwards.
#include <algorithm>

#include "model/region.h"

namespace polyplay::model {
namespace {

/// The nodes at which the program may end, or wait, for reasons that the model cannot see.
std::vector<NodeId> early_stops(const Region& region) {
  const Flow& flow = region.flow;
  std::vector<NodeId> stops;
  for (NodeId node = 0; node < flow.exit(); ++node) {
    const FlowNode& here = flow.nodes[node];
    if (here.error) continue;
    const bool is_in_boxed_loop = here.loop != kNone && !region.is_modelled(flow.loops[here.loop].header);
    const auto may_stop = [&](int index) {
      const Item& item = region.trace.items[index];
      return item.wild_writer != nullptr || (item.ordered != nullptr && is_in_boxed_loop);
    };
    const auto is_error = [&](NodeId to) { return flow.nodes[to].error; };
    if (std::ranges::any_of(region.trace.items_of[node], may_stop) ||
        (!region.is_modelled(node) && std::ranges::any_of(here.successors, is_error))) {
      stops.push_back(node);
    }
  }
  return stops;
}

/// Whether a store to another array may come before the site and change one of these loads. Where C's rule
/// for types says that it cannot, that is taken on trust.
bool may_be_stale(Region& region, const std::set<AtomId>& loads, NodeId site, bool is_unconditional) {
  for (const AtomId load : loads) {
    for (auto [store, end] = region.overwrites.equal_range(load); store != end; ++store) {
      const NodeId node = store->second.node;
      if (!region.flow.may_run_before(node, site, is_unconditional)) continue;
      if (!store->second.is_of_other_type) return true;
      const Expr& origin = *region.terms.atom(load).origin;
      const std::string claim = to_c(origin) + " is not overwritten";
      if (std::ranges::count(region.scop.trusted, claim, &Trusted::claim) > 0) continue;
      region.scop.trusted.push_back(
          {claim, "The guard needs it before it can test for overlap, and C does not let these types alias.",
           origin.range});
    }
  }
  return false;
}

}  // namespace

/// The loads that decide what the value is, or for these parameter values whether it is computed at all. A
/// load from the value's own object does not count for the second: that object exists.
std::set<AtomId> Parameters::loads_behind(AtomId id, const isl::set& runs) const {
  Terms& terms = region_.terms;
  const auto base_of = [&](const Atom& load) {
    return load.kind == Atom::kLoad ? terms.base_of(load.operands[0]) : kNone;
  };
  std::set<AtomId> loads;
  terms.for_each_atom(terms.of_atom(id), [&](AtomId part) {
    if (part != id && terms.atom(part).kind == Atom::kLoad) loads.insert(part);
  });
  const isl::set lean = runs.drop_unused_params();
  for (int k = 0; k < isl_set_dim(lean.get(), isl_dim_param); ++k) {
    for (const AtomId factor : find(lean, k)->monomial) {
      terms.for_each_atom(terms.of_atom(factor), [&](AtomId part) {
        const Atom& load = terms.atom(part);
        if (load.kind == Atom::kLoad && base_of(load) != base_of(terms.atom(id))) loads.insert(part);
      });
    }
  }
  return loads;
}

bool Parameters::is_safe_load(const Atom& load) const {
  Terms& terms = region_.terms;
  const AtomId base = load.kind == Atom::kLoad ? terms.base_of(load.operands[0]) : kNone;
  if (base == kNone || terms.atom(base).kind != Atom::kAddress) return false;
  if (terms.atom(base).variable->is_weak) return false;
  const Type& object = *terms.atom(base).variable->type;
  const Int offset = terms.as_constant(terms.subtract(load.operands[0], terms.of_atom(base))).value_or(-1);
  return offset >= 0 && offset + size_in_bytes(*load.type).value_or(0) <= size_in_bytes(object).value_or(0);
}

void Parameters::guard_evaluations() {
  const std::vector<NodeId> stops = early_stops(region_);
  region_.scop.may_stop_early = !stops.empty();
  if (risky_.empty()) return;
  std::map<AtomId, std::vector<std::pair<NodeId, Term>>> sites;
  for (const Item& item : region_.trace.items) {
    if (region_.flow.nodes[item.node].error) continue;
    for (const Guarded& risk : item.risky)
      sites[region_.terms.as_atom(risk.value)].emplace_back(item.node, risk.guard);
    // A variable that may be uninitialised also reaches reads through PHIs.
    for (const auto& [variable, use] : item.variables) {
      if (!use.reads || region_.terms.as_atom(use.before) == kNone) continue;
      region_.terms.for_each_atom(use.before, [&](AtomId id) {
        const Atom& atom = region_.terms.atom(id);
        const bool is_own = atom.kind == Atom::kEntry && atom.may_fault && atom.variable == variable;
        if (is_own && region_.terms.as_atom(use.before) != id) sites[id].emplace_back(item.node, kNone);
      });
    }
  }
  for (size_t k = 0; k < risky_.size(); ++k) {  // NOLINT(modernize-loop-convert): guards may add to it.
    if (!is_safe_load(region_.terms.atom(risky_[k]))) guard_evaluation(risky_[k], sites[risky_[k]], stops);
  }
}

/// The value may be computed where the original certainly computes it, whatever later parameters are.
/// Parameter values for which the original only might compute it become invalid.
void Parameters::guard_evaluation(AtomId id, const std::vector<std::pair<NodeId, Term>>& sites,
                                  const std::vector<NodeId>& stops) {
  const Atom& atom = region_.terms.atom(id);
  isl::set certain = isl::set::empty(all_parameters().space());
  isl::set possible = certain;
  for (const auto& [node, guard] : sites) {
    const Translator::Cover cover = region_.translator.cover(node, guard == kNone ? Terms::kOne : guard);
    const bool is_unconditional = guard == Terms::kOne;
    const isl::set runs =
        cover.instances.params().subtract(region_.domains.errors_before(node, is_unconditional));
    possible = possible.unite(runs);
    const auto comes_first = [&, site = node](NodeId stop) {
      return stop == site || region_.flow.may_run_before(stop, site, is_unconditional);
    };
    // Reading a variable that has no value is harmless once the original would have ended.
    const bool is_hindered =
        atom.kind != Atom::kEntry && (std::ranges::any_of(stops, comes_first) ||
                                      may_be_stale(region_, loads_behind(id, runs), node, is_unconditional));
    if (cover.exact && guard != kNone && !is_hindered) certain = certain.unite(runs);
  }
  const auto own = indices_.find({id});
  const auto project = [&](isl::set set) {
    set = set.intersect(known(set));
    for (int k = parameter_count(set) - 1; k >= 0; --k) {
      const Entry& entry = *find(set, k);
      bool is_later = own != indices_.end() && rank(entry) >= rank(entries_[own->second]);
      for (const AtomId part : entry.monomial)
        is_later |= region_.terms.contains(region_.terms.of_atom(part), id);
      if (is_later) set = without_parameter(set, k);
    }
    return set;
  };
  const isl::set unsafe = project(certain.complement());
  const isl::set missed = project(possible).intersect(unsafe);
  if (is_possible(missed) && rules_out_ordinary(missed, project(possible))) {
    region_.retry |= region_.terms.varying.insert(id).second;
    return;
  }
  const std::string what =
      atom.origin != nullptr ? region_.quote(*atom.origin) : "`" + atom.variable->name + "`";
  add(Assumption::kInvalid, missed, what + " cannot be read ahead of the loops.", describe({id}).range);
  if (!is_possible(unsafe)) return;
  evaluate_when_[id] = tidy(unsafe.complement().gist(known(unsafe)).coalesce());
  if (region_.terms.is_pointer(id)) id_of({id});
}

}  // namespace polyplay::model
