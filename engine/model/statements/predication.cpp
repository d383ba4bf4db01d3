#include "model/statements/predication.h"

#include <algorithm>

#include "model/domains/predicates.h"
#include "model/statements/bindings.h"

namespace polyplay::model {
namespace {

bool is_load_of(const Item& test, const Access& access) {
  return access.kind == Access::kRead && std::ranges::any_of(test.memory, [&](const MemoryUse& use) {
           return (use.call != nullptr ? use.call : use.expr)->range == access.range;
         });
}

/// Adds to `all`, for the access's array, the map from the first `depth` iterators to the elements.
void add_by_iteration(std::map<int, isl::map>& all, const Statement& statement, const Access& access,
                      int depth) {
  const isl::map relation = access.relation.intersect_domain(statement.domain);
  const isl::map outer = isl::manage(isl_map_reset_tuple_id(
      isl_map_project_out(relation.copy(), isl_dim_in, depth, relation.domain_tuple_dim() - depth),
      isl_dim_in));
  const auto [known, is_new] = all.try_emplace(access.array, outer);
  if (!is_new) known->second = known->second.unite(outer).coalesce();
}

}  // namespace

void add_tests(const Analyses& in, Candidate& candidate) {
  for (const Predicate& predicate : in.boxes.predicates) {
    if (!predicate.controls(candidate.node)) continue;
    Item test = in.trace.items[in.trace.items_of[predicate.branch].back()];
    test.node = candidate.node;
    for (const auto& [variable, use] : test.variables) candidate.variables.try_emplace(variable, use);
    candidate.tests.push_back({&predicate, in.flow.arm_towards(predicate.branch, candidate.node) == 0,
                               std::make_shared<const Item>(std::move(test))});
  }
}

Refinements find_changing_tests(const Analyses& in, Parameters& parameters, const Candidates& candidates,
                                const std::vector<Statement>& statements) {
  Refinements more;
  for (const Predicate& predicate : in.boxes.predicates) {
    const int depth = in.flow.depth(in.flow.loop_of(predicate.branch));
    const Item& test = in.trace.items[in.trace.items_of[predicate.branch].back()];
    std::map<int, isl::map> loaded;
    std::map<int, isl::map> stored;
    for (const Candidate& candidate : candidates) {
      if (candidate.statement == kNone || !predicate.controls(candidate.node)) continue;
      const Statement& statement = statements[candidate.statement];
      for (const Access& access : statement.accesses) {
        if (is_load_of(test, access)) add_by_iteration(loaded, statement, access, depth);
        if (access.kind != Access::kRead) add_by_iteration(stored, statement, access, depth);
      }
    }
    for (const auto& [array, loads] : loaded) {
      if (!stored.contains(array) || !parameters.is_possible(loads.intersect(stored.at(array)).domain()))
        continue;
      Diagnostic& why = more.boxed_nodes[predicate.branch] = predicate.why;
      why.notes.push_back(
          "The statements under this test may change what it reads, so they cannot repeat it.");
    }
  }
  return more;
}

std::vector<Stride> strides_of(const Analyses& in, Translator& translator, const Candidate& candidate,
                               const Statement& statement) {
  std::vector<Stride> strides;
  for (const LoopId loop : blocked_loops_around(in.trace, candidate.node)) {
    const Induction& induction = in.trace.inductions[loop];
    const Term offset =
        in.terms.scale(in.terms.subtract(induction.dimension, induction.start), induction.step);
    const Term step = in.terms.scale(induction.run_time_step, induction.step);
    strides.push_back({statement.iterators[in.flow.depth(loop) - 1].loop,
                       on_instances_of(statement, translator.value(offset, candidate.node)),
                       translator.fixed_value(step)});
  }
  return strides;
}

}  // namespace polyplay::model
