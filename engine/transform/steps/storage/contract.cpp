// `contract`: folds a temporary array onto as many cells as are alive at once.
//
// Two elements *conflict* if one is written while the other's value is still needed, or if threads use them
// at once. Each subscript in turn is taken modulo one more than the greatest distance along it between
// conflicting elements whose earlier subscripts are equal (Lefebvre and Feautrier, "Automatic storage
// management for parallel programs", 1998). A subscript with no constant bound on that distance stays whole.
#include <isl/fixed_box.h>

#include <algorithm>

#include "dependence/live_ranges.h"
#include "dependence/uses.h"
#include "model/buffers.h"
#include "support/extremes.h"
#include "transform/steps/storage/requests.h"
#include "transform/steps/table.h"
#include "transform/words.h"

namespace polyplay::transform::steps {
namespace {

/// Past this, a distance is bounded by the range of a type and not by the program.
constexpr long kLargestModulus = 1L << 20;

class Contraction {
 public:
  Contraction(const Draft& draft, int array)
      : scop_(draft.scop()),
        root_(draft.root()),
        order_(scop_, root_),
        array_(array),
        uses_(uses_by_array(scop_)[array]),
        distances_(isl::set::empty(uses_.at(0).reads.space().range())) {
    for (const Dependence& flow : draft.subject->dependences.value_based.on(array)) {
      if (flow.kind != Dependence::kFlow) continue;
      std::ranges::copy(order_.split(flow.source, flow.sink, flow.relation),
                        std::back_inserter(live_ranges_));
    }
  }

  std::optional<Buffer> buffer() {
    const auto [loop, depth] = lifetime();
    for (const Order::Pairs& live : live_ranges_) add_conflicts_during(live);
    for (const Use& first : uses_) {
      for (const Use& second : uses_) add_concurrent_conflicts(first, second, depth);
    }
    std::map<AccessId, isl::map> slots;
    for (const AccessId id : accesses_to(scop_, array_)) {
      slots.emplace(id, side_by_side(instance_to_iteration(scop_, root_, loop, id.statement),
                                     elements_touched(scop_, id)));
    }
    isl::set all = isl::set::empty(slots.begin()->second.space().range());
    for (const auto& [id, slot] : slots) all = all.unite(slot.range());
    const std::optional<isl::multi_aff> fold = folding(all.coalesce(), static_cast<int>(depth));
    if (!fold) return std::nullopt;
    Buffer made{Buffer::kContracted, array_, loop};
    for (const auto& [id, slot] : slots) made.cells.emplace(id, slot.apply_range(fold->as_map()));
    return made;
  }

 private:
  const Use& use_of(int leaf) const {
    return *std::ranges::find(uses_, order_.leaf(leaf).leaf->statement, &Use::statement);
  }

  /// The innermost loop whose iterations keep all values to themselves, and how many loops are around its
  /// body. Each of those iterations has a buffer of its own.
  std::pair<int, size_t> lifetime() const {
    const PlacedLeaf& first = order_.leaf(order_.leaves_of_statement(uses_[0].statement).at(0));
    size_t shared = first.loops.size();
    for (const Use& use : uses_) {
      for (const int leaf : order_.leaves_of_statement(use.statement))
        shared = std::min(shared, shared_depth(first, order_.leaf(leaf)));
    }
    std::pair<int, size_t> found(-1, 0);
    for (size_t depth = 0, group_end = 0; depth < shared && !first.loops[depth]->has_runtime_size();
         ++depth) {
      const auto crosses = [&](const Order::Pairs& live) {
        return order_.occurs(live.relation.subtract(order_.equal(live, depth)));
      };
      if (std::ranges::any_of(live_ranges_, crosses)) break;
      if (depth >= group_end) group_end = depth + first.loops[depth]->coalesced + 1;
      if (depth + 1 == group_end) found = {first.loops[depth]->id, depth + 1};
    }
    return found;
  }

  /// `pairs` are instances, and the other two say which elements they touch.
  void add_conflicts(const isl::map& pairs, const isl::map& first, const isl::map& second) {
    const isl::set apart =
        pairs.apply_domain(first).apply_range(second).deltas().intersect_params(scop_.valid());
    distances_ = distances_.unite(apart.project_out_all_params()).coalesce();
  }

  void add_conflicts_during(const Order::Pairs& live) {
    for (const Use& writer : uses_) {
      if (writer.writes.is_empty()) continue;
      const isl::map any = isl::manage(
          isl_map_from_domain_and_range(live.relation.domain().release(), writer.writes.domain().release()));
      for (const int leaf : order_.leaves_of_statement(writer.statement)) {
        if (const auto found = find_intrusions(scop_, order_, live, {live.first, leaf, any}))
          add_conflicts(found->intruders(live.relation), use_of(live.first).writes, writer.writes);
      }
    }
  }

  /// Adds those between iterations of the marked loops that share a buffer, which are at `first_shared` or
  /// deeper.
  void add_concurrent_conflicts(const Use& writer, const Use& other, size_t first_shared) {
    const isl::map touches = other.reads.unite(other.writes);
    const isl::map any = isl::manage(
        isl_map_from_domain_and_range(writer.writes.domain().release(), touches.domain().release()));
    for (Order::Pairs pairs : order_.split(writer.statement, other.statement, any)) {
      size_t concurrent_end = 0;
      for (size_t depth = 0; depth < order_.shared_depth(pairs); ++depth) {
        const Loop& loop = order_.loop_at(pairs, depth);
        if (loop.parallel || loop.vectorize) concurrent_end = depth + loop.coalesced + 1;
        if (depth >= first_shared && depth < concurrent_end)
          add_conflicts(order_.forward(pairs, depth).unite(order_.backward(pairs, depth)), writer.writes,
                        touches);
        pairs = order_.tied(pairs, depth);
      }
    }
  }

  /// A subscript as one of `count` cells. Counting from the first element of an iteration needs no division.
  static isl::aff folded(const isl::set& slots, int depth, int position, const isl::val& count) {
    const isl::multi_aff coordinates = slots.space().identity_multi_aff_on_domain();
    const isl::multi_aff iteration = isl::manage(
        isl_multi_aff_drop_dims(coordinates.copy(), isl_dim_out, depth, slots.tuple_dim() - depth));
    const isl::aff subscript = coordinates.at(position);
    const isl::fixed_box box = subscript.as_map()
                                   .intersect_domain(slots)
                                   .apply_domain(iteration.as_map())
                                   .range_simple_fixed_box_hull();
    if (!box.is_valid() || box.size().at(0).gt(count)) return subscript.mod(count);
    return subscript.sub(box.offset().at(0).pullback(iteration));
  }

  /// Slot -> cell, where a slot is `depth` values of loops and then an element. Absent if no subscript folds.
  std::optional<isl::multi_aff> folding(const isl::set& slots, int depth) const {
    const isl::set valid = slots.intersect_params(scop_.valid());
    isl::aff_list cell(isl_context(), 0);
    isl::set left = distances_;
    bool folds = false;
    for (int k = 0; k < static_cast<int>(left.tuple_dim()); ++k) {
      const isl::val farthest = left.is_empty()
                                    ? isl::val::zero(isl_context())
                                    : greatest_along(left, k).abs().max(least_along(left, k).abs());
      const bool is_short = farthest.lt(kLargestModulus) &&
                            farthest.lt(greatest_along(valid, depth + k).sub(least_along(valid, depth + k)));
      if (!is_short) cell = cell.add(slots.space().identity_multi_aff_on_domain().at(depth + k));
      if (is_short && !farthest.is_zero()) cell = cell.add(folded(slots, depth, depth + k, farthest.add(1)));
      folds |= is_short;
      left = isl::manage(isl_set_fix_si(left.release(), isl_dim_set, k, 0));
    }
    if (!folds) return std::nullopt;
    return isl::multi_aff(slots.space().add_unnamed_tuple(cell.size()), cell);
  }

  const Scop& scop_;
  const Node& root_;
  const Order order_;
  int array_;
  std::vector<Use> uses_;
  std::vector<Order::Pairs> live_ranges_;
  isl::set distances_;  ///< Between conflicting elements, for any valid parameter values.
};

void apply_contract(const Call& call) {
  const Scop& scop = call.draft.scop();
  for (const int array : arrays_called(call)) {
    const std::string name = backticked(scop.arrays[array].name);
    if (!call.draft.subject->dependences.value_based.is_written(array))
      call.fail("nothing-to-contract", "No statement writes " + name + ", so it is not a temporary.");
    for (const AccessId id : accesses_to(scop, array)) {
      if (can_use_buffer(scop, id)) continue;
      throw Error(Failure::kIllegal, "cannot-contract",
                  "Contracting " + name + " could change the result: " + scop.statements[id.statement].name +
                      " reaches it other than at one known element.",
                  call.step.range);
    }
    call.draft.contracted.insert(array);
  }
}

}  // namespace

std::optional<Buffer> contracted_buffer(const Draft& draft, int array) {
  return Contraction(draft, array).buffer();
}

const StepKind kContract{
    .verb = "contract",
    .summary = "Keep only the cells of a temporary array that are alive at once",
    .example = "contract T",
    .other_names = {"fold_storage"},
    .operands = {Argument::kArray, 1, kWholeNest},
    .apply = apply_contract,
};

}  // namespace polyplay::transform::steps
