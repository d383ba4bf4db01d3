#include "model/region.h"

#include <algorithm>

#include "model/accesses/accesses.h"
#include "model/accesses/helper_stops.h"
#include "model/domains/construction.h"
#include "model/regions/author_pragmas.h"
#include "model/regions/set_up.h"
#include "model/stand_ins.h"
#include "model/statements/bodies.h"
#include "model/statements/placement.h"
#include "model/statements/predication.h"
#include "model/statements/statements.h"
#include "model/symbolic/summaries.h"
#include "model/trusted_calls.h"
#include "model/verify.h"
#include "support/limits.h"

namespace polyplay::model {
namespace {

constexpr int kMostAttempts = 24;

/// Refuses a region that is far too large, before any costly pass. Boxing and recomputing will leave fewer
/// statements than there are instructions, so this allows several times the limit on statements.
void check_size(const Scope& scope, const Flow& flow) {
  size_t instructions = 0;
  for (const FlowNode& node : flow.nodes) instructions += node.block ? node.block->instructions.size() : 0;
  if (instructions > size_t{5} * limits::kStatements) throw too_many_statements(scope.range);
  for (const FlowLoop& loop : flow.loops) {
    if (loop.depth <= limits::kLoopDepth) continue;
    const Construct* written = find_loop(scope.run, loop.source_header);
    throw Error(Failure::kLimit, "too-deep",
                "Loops nest more than " + std::to_string(limits::kLoopDepth) + " deep here.",
                written != nullptr ? written->range : SourceRange{}, {kMarkAPart});
  }
}

/// Throws if every loop is boxed.
void check_boxes(const Boxes& boxes) {
  const Flow& flow = boxes.flow;
  const auto is_modelled = [&](const FlowLoop& loop) { return boxes.is_modelled(loop.header); };
  if (std::ranges::any_of(flow.loops, is_modelled)) return;
  for (const FlowLoop& loop : flow.loops) {
    if (boxes.around(loop.header) == nullptr) continue;
    const Diagnostic& why = boxes.around(loop.header)->why;
    throw Error(Failure::kInput, why.code, why.message, why.range,
                {"A loop can be transformed only if its bounds, and the conditions around it, are affine."});
  }
}

/// Throws if the model holds only where nothing runs.
void check_valid(const Scope& scope, const Scop& scop) {
  if (scop.assumptions.empty()) return;
  const auto runs = [&](const Statement& statement) {
    const isl::set values = statement.domain.params().intersect(scop.context).intersect(scop.assumed);
    return !values.is_subset(scop.invalid);
  };
  if (std::ranges::any_of(scop.statements, runs)) return;
  const Assumption& last = scop.assumptions.back();
  throw Error(Failure::kInput, "never-valid",
              "No statement runs with the parameter values for which the model holds.",
              last.range.known() ? last.range : scope.range, {last.reason});
}

/// Writes the C for each address. That waits until the end, since it may name any parameter.
void fill_addresses(Scop& scop, Parameters& parameters, const Choice& choice, const MemoryModel& memory,
                    const Bodies& bodies) {
  const auto text = [&](AtomId base) { return base == kNone ? std::string() : parameters.base_text(base); };
  for (const auto& [statement, binding, bases] : bodies.bases)
    std::ranges::transform(bases, std::back_inserter(scop.statements[statement].body.bindings[binding].bases),
                           text);
  for (size_t k = 0; k < choice.final_bases.size(); ++k)
    std::ranges::transform(choice.final_bases[k], std::back_inserter(scop.placement.final_values[k].bases),
                           text);
  for (size_t k = 0; k < memory.array_bases.size(); ++k) scop.arrays[k].address = text(memory.array_bases[k]);
}

std::vector<Diagnostic> box_warnings(const Boxes& boxes, const Candidates& candidates, const Scop& scop) {
  std::vector<Diagnostic> warnings;
  for (const Box& box : boxes.all) {
    if (box.members.empty()) continue;
    warnings.push_back(box.why);
    const int statement = std::ranges::find(candidates, &box, &Candidate::box)->statement;
    if (statement == kNone) continue;
    warnings.back().notes.push_back("So all that it controls is one statement, " +
                                    scop.statements[statement].name + ".");
  }
  return warnings;
}

std::vector<SourceRange> helper_texts(const Trace& trace) {
  std::vector<SourceRange> texts;
  texts.reserve(trace.helpers.size());
  for (const Function* helper : trace.helpers) texts.push_back(text_of(*helper));
  return texts;
}

template <class Element, class... Lists>
std::vector<Element> concatenated(std::vector<Element> all, const Lists&... more) {
  (all.insert(all.end(), more.begin(), more.end()), ...);
  return all;
}

struct ModelledRegion {
  Scop scop;
  std::vector<Diagnostic> warnings;
};

/// The passes after symbolic execution. `parameters` and `names` are tables that several of them add to.
OrRefinements<ModelledRegion> model_trace(const Trace& trace) {
  const Scope& scope = trace.scope;
  if (Refinements more = find_needless_summaries(trace); !more.empty()) return more;
  if (Refinements more = find_overwritten_loads(trace); !more.empty()) return more;
  check_stand_ins(trace);
  check_set_up(trace);
  OrRefinements<Boxes> boxes = find_boxes(trace);
  if (!boxes) return boxes.refinements();
  check_boxes(*boxes);

  const Affinity affinity(trace, *boxes);
  NameSupply names(scope.program);
  Parameters parameters(affinity, names);
  OrRefinements<Domains> domains = build_domains(affinity, parameters);
  if (!domains) return domains.refinements();

  const Analyses in(affinity, *domains);
  Translator translator(in, parameters);
  OrRefinements<StopParameters> stops = rule_out_helper_stops(in, translator);
  if (!stops) return stops.refinements();
  Choice choice = choose_statements(in, translator);
  OrRefinements<ScheduledStatements> scheduled =
      build_statements(in, std::move(choice.candidates), parameters, names);
  if (!scheduled) return scheduled.refinements();
  const Candidates& candidates = scheduled->candidates;

  OrRefinements<MemoryModel> memory =
      build_accesses(in, translator, names, candidates, std::move(scheduled->statements));
  if (!memory) return memory.refinements();
  if (Refinements more = find_changing_tests(in, parameters, candidates, memory->statements); !more.empty())
    return more;
  for (const Candidate& candidate : candidates) {
    if (candidate.statement == kNone) continue;
    Statement& statement = memory->statements[candidate.statement];
    statement.strides = strides_of(in, translator, candidate, statement);
  }
  Scop scop = with_author_loops(trace, *boxes,
                                {.function = scope.function.name != nullptr ? scope.function.name->name : "",
                                 .arrays = std::move(memory->arrays),
                                 .statements = std::move(memory->statements),
                                 .original = std::move(scheduled->original),
                                 .context = all_parameters(),
                                 .assumed = all_parameters(),
                                 .invalid = all_parameters().complement(),
                                 .overlap_tests = std::move(memory->overlap_tests),
                                 .index_scans = std::move(memory->index_scans),
                                 .row_sets = std::move(memory->row_sets)});

  Bodies bodies = build_bodies(in, translator, candidates, scop.statements);
  for (size_t k = 0; k < scop.statements.size(); ++k) scop.statements[k].body = std::move(bodies.bodies[k]);
  OrRefinements<Placement> placement = place_declarations(in, translator, candidates, scop.statements);
  if (!placement) return placement.refinements();
  scop.placement = complete_placement(
      in, translator, candidates, std::move(*placement),
      concatenated(parameters.relied_on(), memory->relied_on, bodies.relied_on, helper_texts(trace)));
  for (const auto& [variable, value] : trace.constants)
    scop.placement.macro_facts.push_back(
        {variable->name + " == " + std::to_string(value), false, variable->range});
  for (const std::string& condition : memory->distinct_owners)
    scop.placement.macro_facts.push_back(owners_test(condition));
  scop.placement.final_values = std::move(choice.final_values);

  OrRefinements<Speculation> speculation = guard_evaluations(in, translator, memory->overwrites, *stops);
  if (!speculation) return speculation.refinements();
  scop.may_stop_early = !speculation->stops.empty();
  for (const Candidate& candidate : candidates) {
    const auto is_own = [&](NodeId stop) { return boxes->owner(stop) == candidate.node; };
    if (candidate.statement != kNone)
      scop.statements[candidate.statement].may_stop = std::ranges::any_of(speculation->stops, is_own);
  }
  // The guard may not read what the original might never get to.
  if (scop.may_stop_early && (!scop.index_scans.empty() || !scop.row_sets.empty()))
    return Refinements{.scans_indices = false, .tests_rows = false};
  scop.trusted = concatenated(memory->trusted, trusted_calls(trace), speculation->trusted);
  OrRefinements<InvalidPoints> wraps = settle_wraps(in, translator);
  if (!wraps) return wraps.refinements();

  fill_addresses(scop, parameters, choice, *memory, bodies);
  scop = parameters.with_contexts(std::move(scop));
  check_valid(scope, scop);
  if (scope.options.record_construction) scop.construction = record_construction(in, parameters, *wraps);
  std::vector<Diagnostic> warnings = concatenated(box_warnings(*boxes, candidates, scop), memory->warnings);
  return ModelledRegion{std::move(scop), std::move(warnings)};
}

/// All passes, once. Where the accesses of helpers are too much for them, it asks to do without those.
OrRefinements<ModelledRegion> attempt(const Scope& scope, const Flow& flow, Terms& terms,
                                      const Refinements& known) {
  const Trace trace = trace_region(scope, flow, terms, known);
  try {
    return model_trace(trace);
  } catch (const Error& error) {
    const std::string& code = error.diagnostic.code;
    const bool may_be_of_helper =
        code == "too-many-pieces" || code == "too-many-overlaps" || code == "never-valid" || code == "macro";
    if (trace.helpers.empty() || !may_be_of_helper) throw;
    return Refinements{.summarises = false};
  }
}

}  // namespace

Scop model_region(const Scope& scope, std::vector<Diagnostic>& warnings) {
  const Flow flow(scope.function, scope.entry, scope.exit);
  if (flow.nodes[0].error) {
    const auto stops = std::ranges::find_if(scope.run, [&](const Construct& construct) {
      return flow.node_of(construct.exit) == kNone || construct.exit == scope.exit;
    });
    throw Error(Failure::kInput, "endless-loop", "Control never gets past this statement.", stops->range);
  }
  check_size(scope, flow);
  Refinements known;
  Terms terms(known.varying);
  for (int count = 0; count < kMostAttempts; ++count) {
    OrRefinements<ModelledRegion> modelled = attempt(scope, flow, terms, known);
    if (modelled) {
      verify(modelled->scop);
      warnings.insert(warnings.end(), modelled->warnings.begin(), modelled->warnings.end());
      return std::move(modelled->scop);
    }
    known.add(modelled.refinements());
  }
  throw Error(Failure::kLimit, "too-many-attempts", "The model of this region does not settle.", scope.range);
}

}  // namespace polyplay::model
