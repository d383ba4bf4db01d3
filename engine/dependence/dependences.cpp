#include "dependence/dependences.h"

#include <algorithm>

#include "dependence/blocks.h"
#include "dependence/order.h"
#include "dependence/privacy.h"
#include "dependence/uses.h"
#include "model/buffers.h"

namespace polyplay {
namespace {

/// Finds the dependences on one array.
class ArrayAnalysis {
 public:
  ArrayAnalysis(const Scop& scop, const Order& order, int array, const std::vector<Use>& uses)
      : scop_(scop), order_(order), array_(array), uses_(uses), valid_(scop) {}

  void add_to(Dependences& result) {
    privacy_.emplace(scop_, order_, result, array_, uses_);
    if (!privacy_->variables().empty()) {
      std::vector<Dependence> remaining;
      for (const Dependence& dependence : result.value_based.values(array_).dependences)
        keep(privacy_->what_remains(dependence), remaining);
      result.value_based.narrow(array_, std::move(remaining));
    }
    for (const Use& source : uses_) {
      for (const Use& sink : uses_) add_memory_based(source, sink, result);
    }
    std::ranges::copy(privacy_->variables(), std::back_inserter(result.privates));
  }

 private:
  Dependence memory_based(Dependence::Kind kind, const Use& source, const isl::map& first, const Use& sink,
                          const isl::map& second) const {
    const isl::map conflicts =
        between_whole_blocks(meeting(first, second), scop_.statements[source.statement].strides,
                             scop_.statements[sink.statement].strides);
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
    if (keep_valid_parts(dependence, valid_)) list.push_back(std::move(dependence));
  }

  const Scop& scop_;
  const Order& order_;
  int array_;
  const std::vector<Use>& uses_;
  ValidParameters valid_;
  std::optional<Privacy> privacy_;
};

}  // namespace

Dependences find_dependences(const Scop& scop) {
  const Order order(scop, scop.original.root);
  const std::vector<std::vector<Use>> uses = uses_by_array(scop);
  Dependences result{Dataflow(scop, uses)};
  for (const int array : result.value_based.arrays())
    ArrayAnalysis(scop, order, array, uses[array]).add_to(result);
  sort_dependences(result.memory_based);
  return result;
}

isl::union_map live_in_reads(const Scop& scop, const Dependences& dependences, int array) {
  isl::union_map reads = isl::union_map::empty(isl_context());
  if (scop.arrays[array].declared_depth > 0) return reads;
  if (dependences.value_based.is_written(array)) return dependences.value_based.values(array).live_in;
  for (const AccessId id : accesses_to(scop, array)) reads = reads.unite(elements_touched(scop, id));
  return reads;
}

isl::union_map live_out_writes(const Scop& scop, const Dependences& dependences, int array) {
  if (!dependences.value_based.is_written(array) || !scop.arrays[array].live_after ||
      scop.arrays[array].declared_depth > 0)
    return isl::union_map::empty(isl_context());
  const ArrayValues& values = dependences.value_based.values(array);
  const isl::union_map killed =
      values.overwrites.intersect_range(values.certain_writes.wrap()).range_factor_range();
  return values.writes.subtract(killed).coalesce();
}

const char* name_of(Dependence::Kind kind) {
  return kind == Dependence::kFlow ? "flow" : kind == Dependence::kAnti ? "anti" : "output";
}

}  // namespace polyplay
