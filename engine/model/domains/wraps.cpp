#include "model/domains/wraps.h"

#include "model/symbolic/evaluator.h"

namespace polyplay::model {

void add_invalid_points(InvalidPoints& all, NodeId node, const isl::set& points) {
  const auto [earlier, is_first] = all.try_emplace(node, points);
  if (!is_first) earlier->second = earlier->second.unite(points);
}

bool refine_wrap(const Trace& trace, AtomId wrap, Refinements& more) {
  const auto present = trace.refinements.wrapping.find(wrap);
  const bool is_assumed = present == trace.refinements.wrapping.end();
  if (!is_assumed && present->second == Wrapping::kModulo) return false;
  more.wrapping[wrap] = is_assumed ? Wrapping::kOnce : Wrapping::kModulo;
  // An iterator that wraps takes a value twice, so it cannot tell iterations apart.
  const Atom& atom = trace.terms.atom(wrap);
  if (const Atom* iterator = trace.terms.as(Atom::kIterator, atom.operands[0])) {
    const Variable* variable = trace.inductions[iterator->index].variable;
    if (variable != nullptr && variable->type->bits == atom.type->bits) more.counted.insert(iterator->index);
  }
  return true;
}

OrRefinements<InvalidPoints> settle_wraps(const Analyses& in, Translator& translator) {
  Parameters& parameters = translator.parameters();
  Refinements more;
  InvalidPoints invalid;
  std::set<std::pair<const isl_set*, const isl_set*>> done;
  for (const auto& [node, where, wrap] : translator.no_wrap_assumptions()) {
    const isl::set& domain = in.domains.of(node);
    if (!done.emplace(where.get(), domain.get()).second) continue;
    const isl::set points = where.intersect(domain);
    if (!parameters.is_possible(points)) continue;
    const isl::set bad = points.params().coalesce();
    const isl::set runs = domain.params();
    const Atom& atom = in.terms.atom(wrap);
    const bool is_size = atom.latest == kNone && atom.type->bits >= 32;
    if ((is_size ? parameters.rules_out_all(bad, runs) : parameters.rules_out_ordinary(bad, runs)) &&
        refine_wrap(in.trace, wrap, more)) {
      continue;
    }
    add_invalid_points(invalid, node, points);
    const std::string type = atom.type->spelling.empty() ? plain_name(*atom.type) : atom.type->spelling;
    parameters.add(Assumption::kInvalid, bad, quote(*atom.origin) + " would wrap around in `" + type + "`.",
                   atom.origin->range);
  }
  if (!more.empty()) return more;
  return invalid;
}

}  // namespace polyplay::model
