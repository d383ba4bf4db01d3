#include "model/domains/domains.h"

#include <algorithm>

#include "model/domains/predicates.h"
#include "model/domains/wraps.h"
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

Domains::Domains(const Trace& trace)
    : trace_(trace),
      flow_(trace.flow),
      domains_(flow_.nodes.size()),
      cases_(flow_.nodes.size()),
      leaving_(flow_.loops.size()) {}

isl::set Domains::universe(LoopId loop) const {
  return isl::set::universe(isl::space::unit(isl_context()).add_unnamed_tuple(flow_.depth(loop)));
}

isl::set Domains::edge(NodeId from, NodeId to) const {
  const std::vector<isl::set>& cases = cases_[from];
  if (cases.empty()) return domains_[from];
  const std::vector<NodeId>& targets = flow_.nodes[from].successors;
  // Error paths are assumed away, so they take nothing from the one way on.
  const auto is_same_or_error = [&](NodeId other) { return other == to || flow_.nodes[other].error; };
  if (!flow_.nodes[to].error && std::ranges::all_of(targets, is_same_or_error)) return domains_[from];
  const bool is_default = targets.back() == to;
  isl::set listed = isl::set::empty(cases[0].space());
  for (size_t k = 0; k < cases.size(); ++k) {
    if ((targets[k] == to) != is_default) listed = listed.unite(cases[k]);
  }
  return is_default ? domains_[from].subtract(listed) : domains_[from].intersect(listed);
}

isl::set Domains::arrivals(NodeId from, NodeId to) const {
  return outer_part(edge(from, to), flow_.depth(flow_.loop_of(to)));
}

isl::map Domains::later(LoopId loop) const {
  const int own = flow_.depth(loop) - 1;
  isl_map* pairs = isl_map_universe(universe(loop).space().map_from_set().release());
  for (int k = 0; k < own; ++k) pairs = isl_map_equate(pairs, isl_dim_in, k, isl_dim_out, k);
  const auto order = trace_.inductions[loop].step > 0 ? isl_map_order_lt : isl_map_order_gt;
  return isl::manage(order(pairs, isl_dim_in, own, isl_dim_out, own));
}

isl::pw_multi_aff Domains::exit_value(LoopId loop) const {
  const int outer = flow_.depth(loop) - 1;
  const isl::map exits = isl::manage(
      isl_map_move_dims(isl_map_from_range(leaving_[loop].copy()), isl_dim_in, 0, isl_dim_out, 0, outer));
  return trace_.inductions[loop].step > 0 ? exits.lexmin_pw_multi_aff() : exits.lexmax_pw_multi_aff();
}

isl::set Domains::errors_before(NodeId node, bool is_unconditional) const {
  isl::set reached = isl::set::empty(isl::space::unit(isl_context()));
  for (const auto& [branch, parameters] : errors_) {
    if (flow_.may_run_before(branch, node, is_unconditional)) reached = reached.unite(parameters);
  }
  return reached;
}

class DomainBuilder {
 public:
  DomainBuilder(const Affinity& affinity, Parameters& parameters)
      : built_(affinity.trace),
        in_(affinity, built_),
        parameters_(parameters),
        translator_(in_, parameters) {}

  OrRefinements<Domains> run() {
    const Flow& flow = in_.flow;
    for (NodeId node = 0; node <= flow.exit(); ++node) {
      if (is_visited(node)) enter(node);
      if (in_.boxes.is_modelled(node) && flow.nodes[node].choice != nullptr && !in_.boxes.is_predicate(node))
        split(node);
      for (LoopId loop = in_.flow.loop_of(node); loop != kNone && flow.loops[loop].last == node;
           loop = flow.loops[loop].parent) {
        if (in_.boxes.is_modelled(flow.loops[loop].header)) bound(loop);
      }
    }
    for (NodeId node = 0; node <= flow.exit(); ++node) {
      if (!built_.cases_[node].empty()) check_errors(node);
    }
    assume_premises();
    OrRefinements<InvalidPoints> wraps = settle_wraps(in_, translator_);
    if (!wraps) return wraps.refinements();
    built_.invalid_points.merge(*wraps);
    for (const auto& [loop, points] : endless_) {
      if (Refinements more = check_endless(loop, points); !more.empty()) return more;
    }
    const size_t settled = translator_.no_wrap_assumptions().size();
    collect_promises();
    if (translator_.no_wrap_assumptions().size() > settled) {
      if (const auto promised = settle_wraps(in_, translator_); !promised) return promised.refinements();
    }
    return std::move(built_);
  }

 private:
  bool is_visited(NodeId node) const { return !in_.flow.nodes[node].error && in_.boxes.owner(node) == node; }

  std::vector<NodeId> successors(NodeId node) const {
    if (in_.boxes.around(node) != nullptr) return {in_.boxes.around(node)->exit};
    return in_.flow.nodes[node].successors;
  }

  void set_domain(NodeId node, const isl::set& domain, LoopId bounding) {
    if (static_cast<int>(domain.n_basic_set()) >= limits::kDomainDisjuncts) {
      NodeId branch = in_.flow.nodes[node].dominator;
      while (branch > 0 && in_.flow.nodes[branch].choice == nullptr)
        branch = in_.flow.nodes[branch].dominator;
      throw Error(Failure::kLimit, "too-many-disjuncts",
                  "The iterations that run after this condition form " +
                      std::to_string(limits::kDomainDisjuncts) + " or more separate convex sets.",
                  branch > 0 ? in_.flow.nodes[branch].choice->range : SourceRange{});
    }
    built_.domains_[node] = domain;
    if (in_.scope.options.record_construction) built_.steps.push_back({bounding, node, domain});
  }

  /// The nearest dominator in the same loop, if each time that it runs, this node runs too; else kNone.
  NodeId equivalent_dominator(NodeId node) const {
    const Flow& flow = in_.flow;
    const LoopId loop = in_.flow.loop_of(node);
    NodeId above = in_.boxes.owner(flow.nodes[node].dominator);
    while (in_.flow.loop_of(above) != loop) {
      if (flow.encloses(in_.flow.loop_of(above), loop)) return kNone;
      above = flow.loops[in_.flow.loop_of(above)].preheader;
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

  void enter(NodeId node) {
    const Flow& flow = in_.flow;
    const LoopId loop = in_.flow.loop_of(node);
    if (node == 0) return set_domain(node, built_.universe(kNone), kNone);
    if (loop != kNone && flow.loops[loop].header == node) {
      const isl::set entered = extended(built_.domains_[flow.loops[loop].preheader], flow.depth(loop));
      return set_domain(node, entered.intersect(translator_.lattice(loop)).coalesce(), kNone);
    }
    if (const NodeId same = equivalent_dominator(node); same != kNone)
      return set_domain(node, built_.domains_[same], kNone);
    std::set<NodeId> sources;
    for (const NodeId from : flow.nodes[node].predecessors) {
      if (from < node) sources.insert(in_.boxes.owner(from));
    }
    isl::set domain = isl::set::empty(built_.universe(loop).space());
    for (const NodeId from : sources) domain = domain.unite(built_.arrivals(from, node));
    set_domain(node, domain.coalesce(), kNone);
  }

  void split(NodeId node) {
    const FlowNode& branch = in_.flow.nodes[node];
    const Term choice = in_.trace.choices[node];
    if (!branch.is_switch()) {
      built_.cases_[node] = {translator_.condition(choice, node)};
      return;
    }
    for (const long long label : branch.block->terminator.cases) {
      const Term value = in_.terms.wrap(in_.terms.constant(label), branch.choice->type, branch.choice);
      built_.cases_[node].push_back(translator_.condition(in_.terms.equal(choice, value), node));
    }
  }

  void bound(LoopId loop) {
    const Flow& flow = in_.flow;
    const FlowLoop& nodes = flow.loops[loop];
    built_.leaving_[loop] = built_.domains_[nodes.header].subtract(built_.domains_[nodes.latch]).coalesce();
    isl::set dead = built_.leaving_[loop].apply(built_.later(loop));
    const isl::set endless =
        built_.domains_[nodes.preheader].subtract(outer_part(built_.leaving_[loop], nodes.depth - 1));
    if (!endless.is_empty()) {
      endless_[loop] = endless;
      dead = dead.unite(extended(endless, nodes.depth));
    }
    dead = dead.coalesce();

    std::set<NodeId> unchanged;
    std::map<const isl_set*, std::pair<isl::set, isl::set>> done;  // Many nodes share one domain.
    for (NodeId node = nodes.header; node <= nodes.last; ++node) {
      if (!is_visited(node)) continue;
      const isl::set before = built_.domains_[node];
      if (!unchanged.contains(in_.boxes.owner(flow.nodes[node].dominator))) {
        auto& [kept, after] = done[before.get()];
        if (kept.is_null()) {
          const isl::set gone = extended(dead, flow.depth(in_.flow.loop_of(node)));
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

  Refinements check_endless(LoopId loop, const isl::set& endless) {
    const FlowLoop& nodes = in_.flow.loops[loop];
    // Bounding an outer loop has since emptied the points at which this one never ends.
    isl::set entered = built_.domains_[nodes.preheader];
    const isl::set bad = endless.intersect(entered).params();
    Refinements more;
    if (!parameters_.is_possible(bad)) return more;
    if (parameters_.rules_out_ordinary(bad, entered.params())) {
      for (NodeId node = nodes.header; node <= nodes.last; ++node) {
        if (built_.cases_[node].empty()) continue;
        in_.terms.for_each_atom(in_.trace.choices[node], [&](AtomId id) {
          const Atom& atom = in_.terms.atom(id);
          if (atom.kind == Atom::kWrap && atom.latest == nodes.header && atom.type->bits < 32)
            refine_wrap(in_.trace, id, more);
        });
      }
      if (more.empty() && parameters_.rules_out_all(bad, entered.params())) {
        more.boxed_nodes[nodes.header] = {Severity::kWarning,
                                          "endless-loop",
                                          "This loop never ends, unless its iterator overflows.",
                                          in_.trace.inductions[loop].range,
                                          {}};
      }
    }
    built_.invalid_points[nodes.preheader] = endless.intersect(entered);
    parameters_.add(Assumption::kInvalid, bad,
                    "The " + in_.trace.inductions[loop].phrase() + " would never end.",
                    in_.trace.inductions[loop].range);
    return more;
  }

  void check_errors(NodeId node) {
    const FlowNode& branch = in_.flow.nodes[node];
    for (const NodeId to : std::set(branch.successors.begin(), branch.successors.end())) {
      if (!in_.flow.nodes[to].error) continue;
      const isl::set points = built_.edge(node, to);
      built_.errors_.emplace_back(node, points.params().coalesce());
      built_.invalid_points[to] = points;
      parameters_.add(Assumption::kInvalid, built_.errors_.back().second,
                      "The test " + quote(*branch.choice) + " would lead to an error path.",
                      branch.choice->range);
    }
  }

  void assume_premises() {
    for (const Premise& premise : in_.trace.premises) {
      if (in_.flow.nodes[premise.node].error || !in_.affinity.is_affine(premise.holds)) continue;
      const NodeId node = in_.boxes.owner(premise.node);
      const isl::set& runs = built_.domains_[node];
      parameters_.assume_never(runs.subtract(translator_.condition(premise.holds, node)), runs,
                               premise.reason, premise.range);
    }
  }

  void collect_promises() {
    for (const Item& item : in_.trace.items) {
      if (item.promises.empty() || !in_.boxes.is_modelled(item.node) ||
          may_be_skipped(in_.trace, in_.boxes, item.node))
        continue;
      for (const Guarded& promise : item.promises) {
        const Term broken = in_.terms.select(promise.guard, in_.terms.negation(promise.value), Terms::kZero);
        if (!in_.affinity.is_affine(broken)) continue;
        const isl::set points =
            built_.domains_[item.node].intersect(translator_.condition(broken, item.node));
        parameters_.add(Assumption::kKnown, points.params().complement(), "The program promises this.",
                        item.range());
      }
    }
  }

  Domains built_;
  const Analyses in_;  ///< A condition is translated with the domains of the nodes before it.
  Parameters& parameters_;
  Translator translator_;
  std::map<LoopId, isl::set> endless_;  ///< The points of a loop's parent where X is empty.
};

OrRefinements<Domains> build_domains(const Affinity& affinity, Parameters& parameters) {
  return DomainBuilder(affinity, parameters).run();
}

}  // namespace polyplay::model
