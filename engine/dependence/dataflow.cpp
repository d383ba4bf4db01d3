#include "dependence/dataflow.h"

#include <algorithm>
#include <tuple>

#include "dependence/blocks.h"
#include "support/attempt.h"
#include "support/sorting.h"
#include "support/stage.h"

namespace polyplay {
namespace {

/// The tree without the leaves of other statements, which isl's dataflow would walk for nothing.
Node only_statements(const Node& node, const std::map<std::string, int>& kept) {
  Node pruned{node.loop, node.leaf, {}};
  for (const Node& child : node.children) {
    if (child.leaf && !kept.contains(isl_set_get_tuple_name(child.leaf->instances.get()))) continue;
    Node part = only_statements(child, kept);
    if (part.leaf || !part.children.empty()) pruned.children.push_back(std::move(part));
  }
  return pruned;
}

/// Parts of `accesses` with a few convex pieces of each statement's. Reads do not affect one another's
/// sources, and isl's dataflow takes far longer on many pieces at once than on each in turn.
std::vector<isl::union_map> in_layers(const isl::union_map& accesses) {
  constexpr size_t kPiecesInLayer = 8;
  std::vector<isl::union_map> layers;
  accesses.foreach_map([&](const isl::map& own) {
    size_t count = 0;
    own.foreach_basic_map([&](const isl::basic_map& piece) {
      const size_t layer = count++ / kPiecesInLayer;
      if (layer == layers.size()) layers.push_back(isl::union_map::empty(isl_context()));
      layers[layer] = layers[layer].unite(piece);
    });
  });
  return layers;
}

ArrayValues follow_values(const Node& root, int array, const std::vector<Use>& uses) {
  const isl::union_map none = isl::union_map::empty(isl_context());
  ArrayValues values{none, none, none, none, none};
  isl::union_map reads = none;
  std::map<std::string, int> statements;
  for (const Use& use : uses) {
    reads = reads.unite(use.reads);
    values.writes = values.writes.unite(use.writes);
    values.certain_writes = values.certain_writes.unite(use.certain_writes);
    statements[isl_map_get_tuple_name(use.reads.get(), isl_dim_in)] = use.statement;
  }
  const isl::union_map& certain = values.certain_writes;
  const isl::union_map uncertain = values.writes.subtract(certain);
  const isl::schedule schedule = to_isl(only_statements(root, statements));
  const auto towards = [&](const isl::union_map& sinks) {
    return isl::union_access_info(sinks).set_schedule(schedule);
  };

  const auto add = [&](Dependence::Kind kind, const isl::union_map& relations) {
    relations.foreach_map([&](const isl::map& relation) {
      values.dependences.push_back({kind, array, statements.at(relation.domain_tuple_id().name()),
                                    statements.at(relation.range_tuple_id().name()), relation});
    });
  };
  isl::union_map flows = none;
  isl::union_map antis = none;
  for (const isl::union_map& some : in_layers(reads)) {
    const isl::union_flow flow =
        towards(some).set_must_source(certain).set_may_source(uncertain).compute_flow();
    values.live_in = values.live_in.unite(flow.may_no_source());
    values.flows = values.flows.unite(flow.full_may_dependence());
    flows = flows.unite(flow.may_dependence());
    antis = antis.unite(
        towards(values.writes).set_may_source(some).set_kill(certain).compute_flow().may_dependence());
  }
  const isl::union_flow outputs =
      towards(values.writes).set_must_source(certain).set_may_source(uncertain).compute_flow();
  values.overwrites = outputs.full_may_dependence();
  add(Dependence::kFlow, flows);
  add(Dependence::kAnti, antis);
  add(Dependence::kOutput, outputs.may_dependence());
  return values;
}

/// The same for a variable of which each iteration of the outer `depth` loops has its own. With those
/// iterators as subscripts isl need not look for sources in other iterations, which is most of its work.
ArrayValues follow_own_values(const Node& root, int array, std::vector<Use> uses, int depth) {
  if (depth == 0) return follow_values(root, array, uses);
  for (Use& use : uses) {
    const isl::map all = isl::set::universe(use.reads.space().domain()).identity();
    const isl::map outer = isl::manage(isl_map_reset_tuple_id(
        isl_map_project_out(all.copy(), isl_dim_out, depth, all.range_tuple_dim() - depth), isl_dim_out));
    for (isl::map* accesses : {&use.reads, &use.writes, &use.certain_writes})
      *accesses = outer.range_product(*accesses);
  }
  ArrayValues values = follow_values(root, array, uses);
  const isl::map to_element =
      isl::manage(isl_map_range_map(isl::set::universe(uses[0].reads.space().range()).unwrap().release()));
  for (isl::union_map* accesses : {&values.live_in, &values.writes, &values.certain_writes})
    *accesses = accesses->apply_range(to_element);
  for (isl::union_map* pairs : {&values.flows, &values.overwrites})
    *pairs = pairs->uncurry().apply_range(to_element).curry();
  return values;
}

}  // namespace

struct Dataflow::Shared {
  struct Entry {
    std::vector<Use> uses;
    int declared_depth = 0;
    std::optional<ArrayValues> values;
    std::optional<Error> too_costly;
    std::optional<bool> is_quick;
    std::vector<Dependence> listed;  ///< Set with `values`.
  };

  Node root;
  ValidParameters valid;
  std::map<int, Entry> by_array;
  std::vector<std::vector<Stride>> strides;  ///< By statement.

  /// The entry with its values, and what it lists.
  Entry analysed(int array) const {
    Entry entry = by_array.at(array);
    ArrayValues& found =
        entry.values.emplace(follow_own_values(root, array, entry.uses, entry.declared_depth));
    for (Dependence& dependence : found.dependences) {
      dependence.relation =
          between_whole_blocks(dependence.relation, strides[dependence.source], strides[dependence.sink]);
    }
    for (Dependence dependence : found.dependences) {
      if (keep_valid_parts(dependence, valid)) entry.listed.push_back(std::move(dependence));
    }
    return entry;
  }
};

bool keep_valid_parts(Dependence& dependence, const ValidParameters& valid) {
  isl::map kept = isl::map::empty(dependence.relation.space());
  dependence.relation.foreach_basic_map([&](const isl::basic_map& part) {
    if (valid.admit_some_of(part)) kept = kept.unite(part);
  });
  if (kept.is_empty()) return false;
  dependence.relation = kept.coalesce();
  return true;
}

void sort_dependences(std::vector<Dependence>& dependences) {
  sort_by(dependences, [](const Dependence& d) { return std::tuple(d.kind, d.source, d.sink, d.array); });
}

Dataflow::Dataflow(const Scop& scop, const std::vector<std::vector<Use>>& uses)
    : shared_(std::make_shared<Shared>(Shared{scop.original.root, ValidParameters(scop)})) {
  for (const Statement& statement : scop.statements) shared_->strides.push_back(statement.strides);
  for (int array = 0; array < std::ssize(uses); ++array) {
    if (std::ranges::any_of(uses[array], [](const Use& use) { return !use.writes.is_empty(); }))
      shared_->by_array[array] = {uses[array], scop.arrays[array].declared_depth};
  }
}

std::vector<int> Dataflow::arrays() const {
  std::vector<int> written;
  if (!shared_) return written;
  for (const auto& [array, entry] : shared_->by_array) written.push_back(array);
  return written;
}

bool Dataflow::is_written(int array) const { return shared_ && shared_->by_array.contains(array); }

const ArrayValues& Dataflow::values(int array) const {
  Shared::Entry& entry = shared_->by_array.at(array);
  // A budget restarts its caller's count of operations. It is opened even for what is known, so that the
  // caller's attempt ends alike whatever an earlier request has left here.
  const WorkBudget restart(limits::kIslOperations);
  if (entry.too_costly) throw Error(*entry.too_costly);
  try {
    if (!is_quick(array) && !entry.values)
      entry = within_budget("Finding the dependences", [&] { return shared_->analysed(array); });
  } catch (const Error& error) {
    if (!deadline::has_passed()) entry.too_costly = error;
    throw;
  }
  return entry.values.value();
}

bool Dataflow::is_quick(int array) const {
  constexpr unsigned long kQuickOperations = 1'500'000;
  Shared::Entry& entry = shared_->by_array.at(array);
  const WorkBudget restart(limits::kIslOperations);  // As in `values`.
  if (entry.is_quick) return *entry.is_quick;
  Shared::Entry found;
  const bool ended = within_attempt(kQuickOperations, [&] { found = shared_->analysed(array); });
  check_work("Finding the dependences", {}, false);
  if (ended) entry = std::move(found);
  return entry.is_quick.emplace(ended);
}

std::vector<Dependence> Dataflow::on(int array) const {
  std::vector<Dependence> found;
  if (!is_written(array)) return found;
  const Shared::Entry& entry = shared_->by_array.at(array);
  const auto holds = [&](int statement) { return !statements_ || statements_->contains(statement); };
  if (std::ranges::none_of(entry.uses, [&](const Use& use) { return holds(use.statement); })) return found;
  values(array);
  for (const Dependence& dependence : entry.listed) {
    if (holds(dependence.source) && holds(dependence.sink)) found.push_back(dependence);
  }
  sort_dependences(found);
  return found;
}

void Dataflow::narrow(int array, std::vector<Dependence> remaining) {
  values(array);
  shared_->by_array.at(array).listed = std::move(remaining);
  all_.reset();
}

Dataflow Dataflow::within(const std::set<int>& statements) const {
  Dataflow part;
  part.shared_ = shared_;
  part.statements_ = statements;
  if (statements_) std::erase_if(*part.statements_, [&](int one) { return !statements_->contains(one); });
  return part;
}

const std::vector<Dependence>& Dataflow::all() const {
  const WorkBudget restart(limits::kIslOperations);  // As in `values`.
  if (all_) return *all_;
  std::vector<Dependence> found;
  for (const int array : arrays()) std::ranges::move(on(array), std::back_inserter(found));
  sort_dependences(found);
  return all_.emplace(std::move(found));
}

}  // namespace polyplay
