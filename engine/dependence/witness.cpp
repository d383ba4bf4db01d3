#include "dependence/witness.h"

#include <algorithm>
#include <tuple>

#include "dependence/uses.h"
#include "support/points.h"

namespace polyplay {
namespace {

/// Whether the source and the sink write.
std::pair<bool, bool> writers_of(const Violation& violation) {
  if (violation.cause == Violation::kInputLost) return {false, false};
  const Dependence::Kind kind = violation.dependence.kind;
  return {kind != Dependence::kAnti, kind != Dependence::kFlow};
}

/// The violation's pairs for valid parameter values, with every parameter of the region in its order.
isl::set valid_pairs(const Scop& scop, const Violation& violation) {
  isl::space parameters = isl::space::unit(isl_context());
  for (const Parameter& parameter : scop.parameters)
    parameters = parameters.add_param(make_id(parameter.name));
  const isl::set pairs = violation.dependence.relation.intersect_params(scop.valid()).wrap();
  return isl::manage(isl_set_align_params(pairs.copy(), parameters.release()));
}

Witness first_pair(const Scop& scop, const Violation& violation) {
  const Dependence& dependence = violation.dependence;
  const isl::set pairs = valid_pairs(scop, violation);
  Witness witness;
  witness.violation = violation;
  witness.parameters = smallest_parameters(pairs);
  const Point pair = first_point(at_parameters(pairs, witness.parameters));
  const auto middle = pair.begin() + dependence.relation.domain_tuple_dim();
  witness.source = {scop.statements[dependence.source].name, {pair.begin(), middle}};
  witness.sink = {scop.statements[dependence.sink].name, {middle, pair.end()}};
  return witness;
}

auto size_of(const Witness& witness) {
  return std::tuple(magnitude_of(witness.parameters), witness.violation.dependence.kind,
                    witness.source.coordinates, witness.sink.coordinates);
}

NamedPoint shared_element(const Scop& scop, const Witness& witness) {
  const Dependence& dependence = witness.violation.dependence;
  const std::vector<Use> uses = uses_by_array(scop)[dependence.array];
  const auto touched = [&](int statement, bool writes, const NamedPoint& instance) {
    const Use& use = *std::ranges::find(uses, statement, &Use::statement);
    const isl::map access = at_parameters(writes ? use.writes : use.reads, witness.parameters);
    return only_point(access.domain(), instance.coordinates).apply(access);
  };
  const auto [source_writes, sink_writes] = writers_of(witness.violation);
  const isl::set by_source = touched(dependence.source, source_writes, witness.source);
  const isl::set by_both = by_source.intersect(touched(dependence.sink, sink_writes, witness.sink));
  return {scop.arrays[dependence.array].name, first_point(by_both.is_empty() ? by_source : by_both)};
}

/// "reads", or "may read" where the model only covers what the statement touches.
std::string verb(const Statement& statement, int array, bool writes) {
  const bool certain = std::ranges::all_of(statement.accesses, [&](const Access& access) {
    if (access.array != array || (access.kind != Access::kRead) != writes) return true;
    return access.exact && access.kind != Access::kMayWrite;
  });
  if (certain) return writes ? "writes" : "reads";
  return writes ? "may write" : "may read";
}

std::string sentence_of(const Scop& scop, const Witness& witness) {
  const Dependence& dependence = witness.violation.dependence;
  const auto [source_writes, sink_writes] = writers_of(witness.violation);
  const std::string source = instance_text(witness.source.name, witness.source.coordinates);
  const std::string source_acts =
      source + " " + verb(scop.statements[dependence.source], dependence.array, source_writes) + " it";
  const std::string sink_acts = instance_text(witness.sink.name, witness.sink.coordinates) + " " +
                                verb(scop.statements[dependence.sink], dependence.array, sink_writes) + " " +
                                element_text(witness.element.name, witness.element.coordinates);
  switch (witness.violation.cause) {
    case Violation::kReversed:
      return sink_acts + ", but would now run before " + source_acts + ".";
    case Violation::kParallel:
      return sink_acts + ", but could now run at the same time as " + source_acts + ".";
    case Violation::kNotPermutable:
      return sink_acts + ", but for some tile sizes would run before " + source_acts + ".";
    case Violation::kMisplaced:
      return sink_acts + " after " + source_acts + ", but the two would now keep it in different places.";
    case Violation::kInputLost:
      return sink_acts + " as it was before the loops, but its buffer would not have that value.";
    case Violation::kOutputLost:
      return sink_acts + ", which code after the loops may read, but the value would stay in a buffer.";
    case Violation::kInterleaved:
      break;
  }
  return sink_acts + " as " + source + " left it, but another iteration would now overwrite it in between.";
}

}  // namespace

Witness find_witness(const Scop& scop, const std::vector<Violation>& violations) {
  Witness best = first_pair(scop, violations.at(0));
  for (size_t k = 1; k < violations.size(); ++k) {
    Witness candidate = first_pair(scop, violations[k]);
    if (size_of(candidate) < size_of(best)) best = std::move(candidate);
  }
  best.element = shared_element(scop, best);
  best.sentence = sentence_of(scop, best);
  return best;
}

}  // namespace polyplay
