#include "model/domains/blocks.h"

#include <algorithm>

namespace polyplay::model {
namespace {

/// Adds the loops whose count is a factor of a product in the term. The addresses of loads do not count.
void find_multiplied_counts(const Trace& trace, Term term, std::set<AtomId>& seen, std::set<LoopId>& loops) {
  for (const auto& [monomial, coefficient] : trace.terms[term]) {
    for (const AtomId id : monomial) {
      const Atom& atom = trace.terms.atom(id);
      if (atom.kind == Atom::kIterator && monomial.size() > 1 &&
          trace.inductions[atom.index].run_time_step != kNone &&
          !trace.refinements.blocked.contains(atom.index))
        loops.insert(atom.index);
      if (atom.kind == Atom::kLoad || !seen.insert(id).second) continue;
      for (const Term operand : atom.operands) find_multiplied_counts(trace, operand, seen, loops);
    }
  }
}

std::set<LoopId> multiplied_counts(const Trace& trace, Term term) {
  std::set<AtomId> seen;
  std::set<LoopId> loops;
  find_multiplied_counts(trace, term, seen, loops);
  return loops;
}

}  // namespace

Refinements find_loops_over_blocks(const Affinity& affinity) {
  const Trace& trace = affinity.trace;
  const Flow& flow = trace.flow;
  Refinements more;
  for (LoopId loop = 0; loop < std::ssize(flow.loops); ++loop) {
    const Induction& induction = trace.inductions[loop];
    const FlowLoop& nodes = flow.loops[loop];
    if (induction.run_time_step == kNone) continue;
    const bool is_modelled = affinity.boxes.is_modelled(nodes.header);
    if (induction.is_blocked && (!is_modelled || !affinity.is_affine(induction.run_time_step) ||
                                 !affinity.is_affine(induction.start)))
      more.blocked[loop] = Blocking::kNever;
    if (!is_modelled || std::ranges::count(flow.loops, loop, &FlowLoop::parent) == 0) continue;
    for (NodeId node = nodes.header; node <= nodes.last; ++node) {
      if (trace.choices[node] != kNone && multiplied_counts(trace, trace.choices[node]).contains(loop))
        more.blocked[loop] = Blocking::kClamped;
    }
  }
  return more;
}

Refinements find_loops_over_whole_blocks(const Trace& trace, Term address) {
  Refinements more;
  bool has_data = false;
  trace.terms.for_each_atom(address, [&](AtomId id) {
    const Atom& atom = trace.terms.atom(id);
    has_data |= atom.node != kNone && atom.kind != Atom::kIterator;
  });
  if (has_data) return more;
  for (const LoopId loop : multiplied_counts(trace, address)) {
    if (std::ranges::count(trace.flow.loops, loop, &FlowLoop::parent) > 0)
      more.blocked[loop] = Blocking::kWhole;
  }
  return more;
}

}  // namespace polyplay::model
