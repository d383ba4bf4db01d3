#include "dependence/dependences.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "dependence/order.h"
#include "dependence/uses.h"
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

/// The pairs whose first `depth` iterators are equal.
isl::map within_iteration(isl::map relation, size_t depth) {
  for (int k = 0; k < static_cast<int>(depth); ++k) {
    relation = isl::manage(isl_map_equate(relation.release(), isl_dim_in, k, isl_dim_out, k));
  }
  return relation;
}

/// Finds the dependences on one array.
class ArrayAnalysis {
 public:
  ArrayAnalysis(const Scop& scop, const Order& order, int array, const std::vector<Use>& uses)
      : scop_(scop), order_(order), array_(array), uses_(uses) {}

  void add_to(Dependences& result) {
    std::vector<Dependence> by_value = value_based();
    if (may_be_private()) find_private_depths(by_value);
    for (const Dependence& dependence : by_value) keep(dependence, result.value_based);
    for (const Use& source : uses_) {
      for (const Use& sink : uses_) add_memory_based(source, sink, result.memory_based);
    }
    add_privates(result.privates);
  }

 private:
  const Array& array() const { return scop_.arrays[array_]; }
  const std::vector<Iterator>& iterators(int statement) const {
    return scop_.statements[statement].iterators;
  }

  bool may_be_private() const {
    return array().declared_depth > 0 || (array().is_scalar() && array().variable && !array().live_after);
  }

  std::vector<Dependence> value_based() {
    const isl::union_map none = isl::union_map::empty(isl_context());
    isl::union_map reads = none;
    isl::union_map writes = none;
    isl::union_map certain = none;
    std::map<std::string, int> statements;
    for (const Use& use : uses_) {
      reads = reads.unite(use.reads);
      writes = writes.unite(use.writes);
      certain = certain.unite(use.certain_writes);
      statements[isl_map_get_tuple_name(use.reads.get(), isl_dim_in)] = use.statement;
    }
    const isl::union_map uncertain = writes.subtract(certain);
    const isl::schedule schedule = to_isl(only_statements(scop_.original.root, statements));
    const auto towards = [&](const isl::union_map& sinks) {
      return isl::union_access_info(sinks).set_schedule(schedule);
    };

    std::vector<Dependence> found;
    const auto add = [&](Dependence::Kind kind, const isl::union_map& relations) {
      relations.foreach_map([&](const isl::map& relation) {
        found.push_back({kind, array_, statements.at(relation.domain_tuple_id().name()),
                         statements.at(relation.range_tuple_id().name()), relation});
      });
    };
    isl::union_map flows = none;
    isl::union_map antis = none;
    live_in_ = none.domain();
    for (const isl::union_map& some : in_layers(reads)) {
      const isl::union_flow flow =
          towards(some).set_must_source(certain).set_may_source(uncertain).compute_flow();
      live_in_ = live_in_.unite(flow.may_no_source().domain());
      flows = flows.unite(flow.may_dependence());
      antis =
          antis.unite(towards(writes).set_may_source(some).set_kill(certain).compute_flow().may_dependence());
    }
    add(Dependence::kFlow, flows);
    add(Dependence::kAnti, antis);
    add(Dependence::kOutput,
        towards(writes).set_must_source(certain).set_may_source(uncertain).compute_flow().may_dependence());
    return found;
  }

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

  void add_memory_based(const Use& source, const Use& sink, std::vector<Dependence>& list) const {
    const size_t known = list.size();
    keep(memory_based(Dependence::kOutput, source, source.writes, sink, sink.writes), list);
    const bool has_output = list.size() > known;
    // An update such as `A[i] += 1` reads just what it writes, so its dependences are one relation.
    const auto add = [&](Dependence::Kind kind, const Use& reader, const isl::map& first,
                         const isl::map& second) {
      if (isl_map_plain_is_equal(reader.reads.get(), reader.writes.get()) != isl_bool_true) {
        keep(memory_based(kind, source, first, sink, second), list);
      } else if (has_output) {
        list.push_back({kind, array_, source.statement, sink.statement, list[known].relation});
      }
    };
    add(Dependence::kFlow, sink, source.writes, sink.reads);
    add(Dependence::kAnti, source, source.reads, sink.writes);
  }

  bool under(int statement, size_t depth, int loop) const {
    return depth <= iterators(statement).size() && iterators(statement)[depth - 1].loop == loop;
  }

  /// Whether no value enters or leaves an iteration of `loop`, the `depth`th around some use.
  bool is_private_in(int loop, size_t depth, const std::vector<Dependence>& by_value) const {
    const size_t declared = array().declared_depth;
    for (const Use& use : uses_) {
      if (declared > 0 || !under(use.statement, depth, loop)) continue;
      if (order_.occurs(use.reads.intersect_domain(live_in_.extract_set(use.reads.domain().space()))))
        return false;
    }
    return std::ranges::all_of(by_value, [&](const Dependence& flow) {
      const bool from_inside = under(flow.source, depth, loop);
      const bool to_inside = under(flow.sink, depth, loop);
      if (flow.kind != Dependence::kFlow || (!from_inside && !to_inside)) return true;
      const isl::map real = within_iteration(flow.relation, declared);
      return !order_.occurs(from_inside && to_inside ? real.subtract(within_iteration(real, depth)) : real);
    });
  }

  void find_private_depths(const std::vector<Dependence>& by_value) {
    const size_t declared = array().declared_depth;
    std::map<int, bool> verdicts;
    for (const Use& use : uses_) {
      size_t depth = iterators(use.statement).size();
      for (; depth > declared; --depth) {
        const int loop = iterators(use.statement)[depth - 1].loop;
        if (!verdicts.contains(loop))
          verdicts[loop] = array().is_scalar() && is_private_in(loop, depth, by_value);
        if (verdicts[loop]) break;
      }
      if (depth > 0) private_depths_[use.statement] = depth;
    }
  }

  /// Adds what is left of `dependence` once private copies and invalid parameter values are set aside.
  void keep(Dependence dependence, std::vector<Dependence>& list) const {
    const auto source = private_depths_.find(dependence.source);
    const auto sink = private_depths_.find(dependence.sink);
    if (source != private_depths_.end() && sink != private_depths_.end()) {
      const size_t depth = source->second;
      if (sink->second != depth ||
          !under(dependence.sink, depth, iterators(dependence.source)[depth - 1].loop))
        return;
      dependence.relation = within_iteration(dependence.relation, depth);
    }
    isl::map kept = isl::map::empty(dependence.relation.space());
    dependence.relation.foreach_basic_map([&](const isl::basic_map& part) {
      if (order_.occurs(part)) kept = kept.unite(part);
    });
    if (kept.is_empty()) return;
    dependence.relation = kept.coalesce();
    list.push_back(dependence);
  }

  void add_privates(std::vector<PrivateVariable>& privates) const {
    std::map<int, isl::union_map> by_loop;
    for (const auto& [statement, depth] : private_depths_) {
      const isl::map identity = scop_.statements[statement].domain.identity();
      const size_t inner = iterators(statement).size() - depth;
      const isl::map outer = isl::manage(isl_map_reset_tuple_id(
          isl_map_project_out(identity.copy(), isl_dim_out, depth, inner), isl_dim_out));
      const auto [entry, is_new] = by_loop.try_emplace(iterators(statement)[depth - 1].loop, outer);
      if (!is_new) entry->second = entry->second.unite(outer);
    }
    for (const auto& [loop, to_iteration] : by_loop) privates.push_back({array_, loop, to_iteration});
  }

  const Scop& scop_;
  const Order& order_;
  int array_;
  const std::vector<Use>& uses_;
  isl::union_set live_in_;                ///< Instances that may read a value from before the region.
  std::map<int, size_t> private_depths_;  ///< Statement -> how many of its loops have their own copy.
};

}  // namespace

Dependences find_dependences(const Scop& scop) {
  const Order order(scop, scop.original.root);
  const std::vector<std::vector<Use>> uses = uses_by_array(scop);
  Dependences result;
  for (int array = 0; array < static_cast<int>(uses.size()); ++array) {
    if (std::ranges::all_of(uses[array], [](const Use& use) { return use.writes.is_empty(); })) continue;
    ArrayAnalysis(scop, order, array, uses[array]).add_to(result);
  }
  const auto key = [](const Dependence& d) { return std::tuple(d.kind, d.source, d.sink, d.array); };
  sort_by(result.value_based, key);
  sort_by(result.memory_based, key);
  return result;
}

const char* name_of(Dependence::Kind kind) {
  return kind == Dependence::kFlow ? "flow" : kind == Dependence::kAnti ? "anti" : "output";
}

}  // namespace polyplay
