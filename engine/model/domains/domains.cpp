#include "model/domains/domains.h"

#include <algorithm>

#include "model/region.h"
#include "model/symbolic/evaluator.h"
#include "support/limits.h"

namespace polyplay::model {
namespace {

isl::set outer_part(const isl::set& set, int depth) {
  const int extra = static_cast<int>(set.tuple_dim()) - depth;
  return extra == 0 ? set : isl::manage(isl_set_project_out(set.copy(), isl_dim_set, depth, extra));
}

isl::set extended(const isl::set& set, int depth) {
  const int extra = depth - static_cast<int>(set.tuple_dim());
  return extra == 0 ? set : isl::manage(isl_set_add_dims(set.copy(), isl_dim_set, extra));
}

}  // namespace

bool Domains::is_visited(NodeId node) const {
  return !region_.flow.nodes[node].error && region_.owner(node) == node;
}

std::vector<NodeId> Domains::successors(NodeId node) const {
  if (region_.box_of[node] != kNone) return {region_.boxes[region_.box_of[node]].exit};
  return region_.flow.nodes[node].successors;
}

void Domains::build() {
  const Flow& flow = region_.flow;
  domains_.resize(flow.nodes.size());
  cases_.resize(flow.nodes.size());
  leaving_.resize(flow.loops.size());
  endless_.resize(flow.loops.size());
  for (NodeId node = 0; node <= flow.exit(); ++node) {
    if (is_visited(node)) enter(node);
    if (region_.is_modelled(node) && flow.nodes[node].choice != nullptr) split(node);
    for (LoopId loop = region_.loop_of(node); loop != kNone && flow.loops[loop].last == node;
         loop = flow.loops[loop].parent) {
      if (region_.is_modelled(flow.loops[loop].header)) bound(loop);
    }
  }
  for (NodeId node = 0; node <= flow.exit(); ++node) {
    if (!cases_[node].empty()) check_errors(node);
  }
  settle_wraps();
  for (LoopId loop = 0; loop < std::ssize(flow.loops) && !region_.retry; ++loop) {
    if (!endless_[loop].is_null()) check_endless(loop);
  }
  collect_promises();
}

void Domains::set_domain(NodeId node, const isl::set& domain, LoopId bounding) {
  if (static_cast<int>(domain.n_basic_set()) >= limits::kDomainDisjuncts) {
    NodeId branch = region_.flow.nodes[node].dominator;
    while (branch > 0 && region_.flow.nodes[branch].choice == nullptr)
      branch = region_.flow.nodes[branch].dominator;
    throw Error(Failure::kLimit, "too-many-disjuncts",
                "The iterations that run after this condition form " +
                    std::to_string(limits::kDomainDisjuncts) + " or more separate convex sets.",
                branch > 0 ? region_.flow.nodes[branch].choice->range : SourceRange{});
  }
  domains_[node] = domain;
  if (region_.options.record_construction) steps.push_back({bounding, node, domain});
}

isl::set Domains::edge(NodeId from, NodeId to) const {
  const std::vector<isl::set>& cases = cases_[from];
  if (cases.empty()) return domains_[from];
  const std::vector<NodeId>& targets = region_.flow.nodes[from].successors;
  // Error paths are assumed away, so they take nothing from the one way on.
  const auto is_same_or_error = [&](NodeId other) { return other == to || region_.flow.nodes[other].error; };
  if (!region_.flow.nodes[to].error && std::ranges::all_of(targets, is_same_or_error)) return domains_[from];
  const bool is_default = targets.back() == to;
  isl::set listed = isl::set::empty(cases[0].space());
  for (size_t k = 0; k < cases.size(); ++k) {
    if ((targets[k] == to) != is_default) listed = listed.unite(cases[k]);
  }
  return is_default ? domains_[from].subtract(listed) : domains_[from].intersect(listed);
}

isl::set Domains::arrivals(NodeId from, NodeId to) const {
  return outer_part(edge(from, to), region_.flow.depth(region_.loop_of(to)));
}

/// The nearest dominator in the same loop, if each time that it runs, this node runs too; else kNone.
NodeId Domains::equivalent_dominator(NodeId node) const {
  const Flow& flow = region_.flow;
  const LoopId loop = region_.loop_of(node);
  NodeId above = region_.owner(flow.nodes[node].dominator);
  while (region_.loop_of(above) != loop) {
    if (flow.encloses(region_.loop_of(above), loop)) return kNone;
    above = flow.loops[region_.loop_of(above)].preheader;
  }
  std::set<NodeId> seen{node};
  for (std::vector<NodeId> stack{above}; !stack.empty();) {
    const NodeId next = stack.back();
    stack.pop_back();
    if (flow.nodes[next].error || !seen.insert(next).second) continue;
    if (next > node || (loop != kNone && next == flow.loops[loop].latch)) return kNone;
    const std::vector<NodeId> targets = successors(next);
    stack.insert(stack.end(), targets.begin(), targets.end());
  }
  return above;
}

void Domains::enter(NodeId node) {
  const Flow& flow = region_.flow;
  const LoopId loop = region_.loop_of(node);
  if (node == 0) return set_domain(node, region_.translator.universe(kNone), kNone);
  if (loop != kNone && flow.loops[loop].header == node) {
    const isl::set entered = extended(domains_[flow.loops[loop].preheader], flow.depth(loop));
    return set_domain(node, entered.intersect(region_.translator.lattice(loop)).coalesce(), kNone);
  }
  if (const NodeId same = equivalent_dominator(node); same != kNone)
    return set_domain(node, domains_[same], kNone);
  std::set<NodeId> sources;
  for (const NodeId from : flow.nodes[node].predecessors) {
    if (from < node) sources.insert(region_.owner(from));
  }
  isl::set domain = isl::set::empty(region_.translator.universe(loop).space());
  for (const NodeId from : sources) domain = domain.unite(arrivals(from, node));
  set_domain(node, domain.coalesce(), kNone);
}

void Domains::split(NodeId node) {
  const FlowNode& branch = region_.flow.nodes[node];
  const Term choice = region_.trace.choices[node];
  if (!branch.is_switch()) {
    cases_[node] = {region_.translator.condition(choice, node)};
    return;
  }
  for (const long long label : branch.block->terminator.cases) {
    const Term value = region_.terms.wrap(region_.terms.constant(label), branch.choice->type, branch.choice);
    cases_[node].push_back(region_.translator.condition(region_.terms.equal(choice, value), node));
  }
}

isl::map Domains::later(LoopId loop) const {
  const int own = region_.flow.depth(loop) - 1;
  isl_map* pairs = isl_map_universe(region_.translator.universe(loop).space().map_from_set().release());
  for (int k = 0; k < own; ++k) pairs = isl_map_equate(pairs, isl_dim_in, k, isl_dim_out, k);
  const auto order = region_.trace.inductions[loop].step > 0 ? isl_map_order_lt : isl_map_order_gt;
  return isl::manage(order(pairs, isl_dim_in, own, isl_dim_out, own));
}

void Domains::bound(LoopId loop) {
  const Flow& flow = region_.flow;
  const FlowLoop& nodes = flow.loops[loop];
  leaving_[loop] = domains_[nodes.header].subtract(domains_[nodes.latch]).coalesce();
  isl::set dead = leaving_[loop].apply(later(loop));
  const isl::set endless = domains_[nodes.preheader].subtract(outer_part(leaving_[loop], nodes.depth - 1));
  if (!endless.is_empty()) {
    endless_[loop] = endless;
    dead = dead.unite(extended(endless, nodes.depth));
  }
  dead = dead.coalesce();

  std::set<NodeId> unchanged;
  std::map<const isl_set*, std::pair<isl::set, isl::set>> done;  // Many nodes share one domain.
  for (NodeId node = nodes.header; node <= nodes.last; ++node) {
    if (!is_visited(node)) continue;
    const isl::set before = domains_[node];
    if (!unchanged.contains(region_.owner(flow.nodes[node].dominator))) {
      auto& [kept, after] = done[before.get()];
      if (kept.is_null()) {
        const isl::set gone = extended(dead, flow.depth(region_.loop_of(node)));
        kept = before;
        after = before.is_disjoint(gone) ? before : before.subtract(gone).coalesce();
      }
      if (after.get() != before.get()) {
        set_domain(node, after, loop);
        continue;
      }
    }
    unchanged.insert(node);
  }
}

isl::pw_multi_aff Domains::exit_value(LoopId loop) const {
  const int outer = region_.flow.depth(loop) - 1;
  const isl::map exits = isl::manage(
      isl_map_move_dims(isl_map_from_range(leaving_[loop].copy()), isl_dim_in, 0, isl_dim_out, 0, outer));
  return region_.trace.inductions[loop].step > 0 ? exits.lexmin_pw_multi_aff() : exits.lexmax_pw_multi_aff();
}

void Domains::check_endless(LoopId loop) {
  const FlowLoop& nodes = region_.flow.loops[loop];
  // Bounding an outer loop has since emptied the points at which this one never ends.
  isl::set entered = domains_[nodes.preheader];
  const isl::set bad = endless_[loop].intersect(entered).params();
  if (!region_.parameters.is_possible(bad)) return;
  if (region_.parameters.rules_out_ordinary(bad, entered.params())) {
    for (NodeId node = nodes.header; node <= nodes.last; ++node) {
      if (cases_[node].empty()) continue;
      region_.terms.for_each_atom(region_.trace.choices[node], [&](AtomId id) {
        const Atom& atom = region_.terms.atom(id);
        if (atom.kind == Atom::kWrap && atom.latest == nodes.header && atom.type->bits < 32) make_exact(id);
      });
    }
    if (!region_.retry && region_.parameters.rules_out_all(bad, entered.params())) {
      region_.attempts.to_box[nodes.header] = {Severity::kWarning,
                                               "endless-loop",
                                               "This loop never ends, unless its iterator overflows.",
                                               region_.loop_range(loop),
                                               {}};
      region_.retry = true;
    }
  }
  invalid_points[nodes.preheader] = endless_[loop].intersect(entered);
  region_.parameters.add(Assumption::kInvalid, bad, "The " + region_.loop_phrase(loop) + " would never end.",
                         region_.loop_range(loop));
}

void Domains::check_errors(NodeId node) {
  const FlowNode& branch = region_.flow.nodes[node];
  for (const NodeId to : std::set(branch.successors.begin(), branch.successors.end())) {
    if (!region_.flow.nodes[to].error) continue;
    const isl::set points = edge(node, to);
    errors_.emplace_back(node, points.params().coalesce());
    invalid_points[to] = points;
    region_.parameters.add(Assumption::kInvalid, errors_.back().second,
                           "The test " + region_.quote(*branch.choice) + " would lead to an error path.",
                           branch.choice->range);
  }
}

isl::set Domains::errors_before(NodeId node, bool is_unconditional) const {
  isl::set reached = isl::set::empty(isl::space::unit(isl_context()));
  for (const auto& [branch, parameters] : errors_) {
    if (region_.flow.may_run_before(branch, node, is_unconditional)) reached = reached.unite(parameters);
  }
  return reached;
}

void Domains::collect_promises() {
  for (const Item& item : region_.trace.items) {
    if (!region_.is_modelled(item.node)) continue;
    for (const Guarded& promise : item.promises) {
      const Term broken =
          region_.terms.select(promise.guard, region_.terms.negation(promise.value), Terms::kZero);
      if (!region_.affinity.is_affine(broken)) continue;
      const isl::set points = domains_[item.node].intersect(region_.translator.condition(broken, item.node));
      region_.parameters.add(Assumption::kKnown, points.params().complement(), "The program promises this.",
                             item.range());
    }
  }
}

void Domains::assume_no_wrap(NodeId node, const isl::set& where, AtomId wrap) {
  no_wrap_assumptions_.push_back({node, where, wrap});
}

bool Domains::make_exact(AtomId wrap) {
  constexpr int kModulo = 2;
  if (made_exact_.contains(wrap)) return true;
  int& exactness = region_.attempts.exactness[wrap];
  if (exactness == kModulo) return false;
  ++exactness;
  made_exact_.insert(wrap);
  // An iterator that wraps takes a value twice, so it cannot tell iterations apart.
  if (const Atom* iterator = region_.terms.as(Atom::kIterator, region_.terms.atom(wrap).operands[0])) {
    const Induction& induction = region_.trace.inductions[iterator->index];
    if (induction.variable != nullptr &&
        induction.variable->type->bits == region_.terms.atom(wrap).type->bits) {
      region_.attempts.lessons.counted.insert(iterator->index);
    }
  }
  return region_.retry = true;
}

void Domains::settle_wraps() {
  Parameters& parameters = region_.parameters;
  std::set<std::pair<const isl_set*, const isl_set*>> done;
  const std::vector<NoWrapAssumption> assumptions = std::exchange(no_wrap_assumptions_, {});
  for (const auto& [node, where, wrap] : assumptions) {
    if (!done.emplace(where.get(), domains_[node].get()).second) continue;
    const isl::set points = where.intersect(domains_[node]);
    if (!parameters.is_possible(points)) continue;
    const isl::set bad = points.params().coalesce();
    const isl::set runs = domains_[node].params();
    const Atom& atom = region_.terms.atom(wrap);
    const bool is_size = atom.latest == kNone && atom.type->bits >= 32;
    if ((is_size ? parameters.rules_out_all(bad, runs) : parameters.rules_out_ordinary(bad, runs)) &&
        make_exact(wrap)) {
      continue;
    }
    const auto [earlier, is_first] = invalid_points.try_emplace(node, points);
    if (!is_first) earlier->second = earlier->second.unite(points);
    const std::string type = atom.type->spelling.empty() ? plain_name(*atom.type) : atom.type->spelling;
    parameters.add(Assumption::kInvalid, bad,
                   region_.quote(*atom.origin) + " would wrap around in `" + type + "`.", atom.origin->range);
  }
}

}  // namespace polyplay::model
