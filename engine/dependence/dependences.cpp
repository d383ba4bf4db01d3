#include "dependence/dependences.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "dependence/order.h"
#include "dependence/privacy.h"
#include "dependence/uses.h"
#include "model/buffers.h"
#include "support/sorting.h"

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

/// Finds the dependences on one array.
class ArrayAnalysis {
 public:
  ArrayAnalysis(const Scop& scop, const Order& order, int array, const std::vector<Use>& uses)
      : scop_(scop), order_(order), array_(array), uses_(uses) {}

  /// Adds the value-based dependences of one thread with one copy of the array.
  ArrayValues follow_values(std::vector<Dependence>& found) const {
    const isl::union_map none = isl::union_map::empty(isl_context());
    ArrayValues values{none, none, none, none, none};
    isl::union_map reads = none;
    std::map<std::string, int> statements;
    for (const Use& use : uses_) {
      reads = reads.unite(use.reads);
      values.writes = values.writes.unite(use.writes);
      values.certain_writes = values.certain_writes.unite(use.certain_writes);
      statements[isl_map_get_tuple_name(use.reads.get(), isl_dim_in)] = use.statement;
    }
    const isl::union_map& certain = values.certain_writes;
    const isl::union_map uncertain = values.writes.subtract(certain);
    const isl::schedule schedule = to_isl(only_statements(scop_.original.root, statements));
    const auto towards = [&](const isl::union_map& sinks) {
      return isl::union_access_info(sinks).set_schedule(schedule);
    };

    const auto add = [&](Dependence::Kind kind, const isl::union_map& relations) {
      relations.foreach_map([&](const isl::map& relation) {
        found.push_back({kind, array_, statements.at(relation.domain_tuple_id().name()),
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

  void add_to(Dependences& result, const std::vector<Dependence>& by_value) {
    privacy_.emplace(scop_, order_, result, array_, uses_, by_value);
    for (const Dependence& dependence : by_value) {
      if (dependence.array == array_) keep(privacy_->what_remains(dependence), result.value_based);
    }
    for (const Use& source : uses_) {
      for (const Use& sink : uses_) add_memory_based(source, sink, result);
    }
    std::ranges::copy(privacy_->variables(), std::back_inserter(result.privates));
  }

 private:
  Dependence memory_based(Dependence::Kind kind, const Use& source, const isl::map& first, const Use& sink,
                          const isl::map& second) const {
    const isl::map conflicts = meeting(first, second);
    isl::map ordered = isl::map::empty(conflicts.space());
    if (!conflicts.is_empty()) {
      for (const Order::Pairs& pairs : order_.split(source.statement, sink.statement, conflicts)) {
        ordered = ordered.unite(order_.before(pairs));
      }
    }
    return {kind, array_, source.statement, sink.statement, ordered};
  }

  void add_memory_based(const Use& source, const Use& sink, Dependences& result) const {
    std::vector<Dependence>& list = result.memory_based;
    const size_t known = list.size();
    const Dependence output = memory_based(Dependence::kOutput, source, source.writes, sink, sink.writes);
    keep(privacy_->what_remains(output), list);
    keep(privacy_->to_leaving(output, source.writes), result.to_leaving);
    const bool has_output = list.size() > known;
    // An update such as `A[i] += 1` reads just what it writes, so its dependences are one relation.
    const auto add = [&](Dependence::Kind kind, const Use& reader, const isl::map& first,
                         const isl::map& second) {
      if (privacy_->has_boundary() ||
          isl_map_plain_is_equal(reader.reads.get(), reader.writes.get()) != isl_bool_true) {
        keep(privacy_->what_remains(memory_based(kind, source, first, sink, second)), list);
      } else if (has_output) {
        list.push_back({kind, array_, source.statement, sink.statement, list[known].relation});
      }
    };
    add(Dependence::kFlow, sink, source.writes, sink.reads);
    add(Dependence::kAnti, source, source.reads, sink.writes);
  }

  /// Adds the part of `dependence` that valid parameter values have.
  void keep(Dependence dependence, std::vector<Dependence>& list) const {
    isl::map kept = isl::map::empty(dependence.relation.space());
    dependence.relation.foreach_basic_map([&](const isl::basic_map& part) {
      if (order_.occurs(part)) kept = kept.unite(part);
    });
    if (kept.is_empty()) return;
    dependence.relation = kept.coalesce();
    list.push_back(dependence);
  }

  const Scop& scop_;
  const Order& order_;
  int array_;
  const std::vector<Use>& uses_;
  std::optional<Privacy> privacy_;
};

}  // namespace

Dependences find_dependences(const Scop& scop) {
  const Order order(scop, scop.original.root);
  const std::vector<std::vector<Use>> uses = uses_by_array(scop);
  Dependences result;
  std::vector<Dependence> by_value;
  for (int array = 0; array < static_cast<int>(uses.size()); ++array) {
    if (std::ranges::all_of(uses[array], [](const Use& use) { return use.writes.is_empty(); })) continue;
    result.values.emplace(array, ArrayAnalysis(scop, order, array, uses[array]).follow_values(by_value));
  }
  for (const auto& [array, values] : result.values)
    ArrayAnalysis(scop, order, array, uses[array]).add_to(result, by_value);
  const auto key = [](const Dependence& d) { return std::tuple(d.kind, d.source, d.sink, d.array); };
  sort_by(result.value_based, key);
  sort_by(result.memory_based, key);
  return result;
}

isl::union_map live_in_reads(const Scop& scop, const Dependences& dependences, int array) {
  isl::union_map reads = isl::union_map::empty(isl_context());
  if (scop.arrays[array].declared_depth > 0) return reads;
  if (const auto found = dependences.values.find(array); found != dependences.values.end())
    return found->second.live_in;
  for (const AccessId id : accesses_to(scop, array)) reads = reads.unite(elements_touched(scop, id));
  return reads;
}

isl::union_map live_out_writes(const Scop& scop, const Dependences& dependences, int array) {
  const auto found = dependences.values.find(array);
  if (found == dependences.values.end() || !scop.arrays[array].live_after ||
      scop.arrays[array].declared_depth > 0)
    return isl::union_map::empty(isl_context());
  const ArrayValues& values = found->second;
  const isl::union_map killed =
      values.overwrites.intersect_range(values.certain_writes.wrap()).range_factor_range();
  return values.writes.subtract(killed).coalesce();
}

const char* name_of(Dependence::Kind kind) {
  return kind == Dependence::kFlow ? "flow" : kind == Dependence::kAnti ? "anti" : "output";
}

}  // namespace polyplay
