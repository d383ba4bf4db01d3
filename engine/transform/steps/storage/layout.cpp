#include "transform/steps/storage/layout.h"

#include <isl/fixed_box.h>
#include <isl/stride_info.h>

#include <algorithm>

#include "model/buffers.h"

namespace polyplay::transform::steps {
namespace {

/// The one expression that gives a relation to one value, if there is one.
std::optional<isl::aff> single_expression(const isl::map& relation) {
  if (relation.is_empty() || !relation.is_single_valued()) return std::nullopt;
  const isl::pw_aff function = simplified(relation.as_pw_multi_aff().at(0), relation.domain());
  return function.isa_aff() ? std::optional(function.as_aff()) : std::nullopt;
}

/// The first of the values, or a bound below them, as a function of what they go with.
std::optional<isl::aff> first_of(const isl::map& values) {
  const isl::fixed_box box = values.range_simple_fixed_box_hull();
  if (box.is_valid()) return box.offset().at(0);
  const isl::map hull = isl::manage(isl_map_remove_divs(values.copy())).polyhedral_hull();
  if (isl_set_dim_has_lower_bound(hull.wrap().get(), isl_dim_set, hull.domain_tuple_dim()) != isl_bool_true)
    return std::nullopt;
  const isl::pw_aff least = isl::manage(isl_map_dim_min(hull.copy(), 0));
  const isl::pw_aff whole = simplified(least, values.domain());
  return whole.isa_aff() ? std::optional(whole.as_aff()) : std::nullopt;
}

class CellNumbering {
 public:
  CellNumbering(const isl::set& slots, size_t iteration_size)
      : slots_(slots),
        iteration_size_(static_cast<int>(iteration_size)),
        known_(isl::multi_aff::zero(slots.space().add_unnamed_tuple(0))) {
    for (int k = 0; k < iteration_size_; ++k) append(coordinate(k));
  }

  isl::aff coordinate(int k) const { return slots_.space().identity_multi_aff_on_domain().at(k); }

  /// Adds a function of the slots as the cell's next coordinate, counted from 0 in steps of 1, unless the
  /// coordinates so far decide it.
  void add(isl::aff value) {
    value = aligned(value);
    isl::map values = values_of(value);
    if (values.is_single_valued()) return;
    isl_stride_info* const stride = isl_map_get_range_stride_info(values.get(), 0);
    const isl::val step = isl::manage(isl_stride_info_get_stride(stride));
    const isl::aff offset = isl::manage(isl_stride_info_get_offset(stride));
    isl_stride_info_free(stride);
    if (step.gt(1)) {
      value = value.sub(aligned(offset).pullback(known_)).scale_down(step).floor();
      values = values_of(value);
    }
    const std::optional<isl::aff> first = first_of(values);
    append(first ? value.sub(aligned(first->ceil()).pullback(known_)) : value);
  }

  isl::multi_aff cell() const {
    return isl::manage(isl_multi_aff_drop_dims(known_.copy(), isl_dim_out, 0, iteration_size_));
  }

 private:
  /// Expressions can only be added if they list the same parameters.
  isl::aff aligned(const isl::aff& value) const {
    return isl::manage(isl_aff_align_params(value.copy(), slots_.space().release()));
  }

  void append(const isl::aff& value) { known_ = known_.flat_range_product(isl::multi_aff(value)); }

  /// The iteration and the coordinates so far -> the values that go with them.
  isl::map values_of(const isl::aff& value) const {
    return value.as_map().intersect_domain(slots_).apply_domain(known_.as_map()).coalesce();
  }

  isl::set slots_;
  int iteration_size_;
  isl::multi_aff known_;  ///< Slot -> its iteration, and the cell's coordinates so far.
};

/// Whether each use in the loop finds its panel from the loop's variable. One that does not, such as B[j + 1]
/// beside B[j], would have to divide.
bool suits_all(const isl::aff& panel, const Loop& loop, const std::vector<SlotUse>& uses, size_t depth) {
  return !panel.involves_locals() || std::ranges::all_of(uses, [&](const SlotUse& use) {
    if (std::ranges::count(use.inner, &loop) == 0) return use.inner.size() < depth;
    const isl::map own = use.instance_to_slot.apply_range(panel.as_map());
    return &use == uses.data() ||
           value_on(loop, *use.leaf).as_map().reverse().apply_range(own).is_single_valued();
  });
}

}  // namespace

isl::multi_aff lay_out_by_use(const std::vector<SlotUse>& all_uses, size_t iteration_size) {
  std::vector<SlotUse> uses = all_uses;
  std::swap(uses[0],
            *std::ranges::max_element(uses, {}, [](const SlotUse& use) { return use.inner.size(); }));
  const SlotUse& leading = uses[0];
  const isl::map& access = leading.instance_to_slot;
  isl::set slots = isl::set::empty(access.space().range());
  for (const SlotUse& use : uses) slots = slots.unite(use.instance_to_slot.range());
  for (const Loop* loop : leading.inner)
    slots = slots.intersect_params(isl::set::universe(loop->value.space().params()));
  CellNumbering numbering(slots.coalesce(), iteration_size);

  const auto of_instances = [&](int k) { return access.apply_range(numbering.coordinate(k).as_map()); };
  isl::map fixed = isl::manage(isl_map_from_domain(access.domain().release()));
  std::vector<int> subscripts;
  for (int k = 0; k < static_cast<int>(slots.tuple_dim()); ++k) {
    if (k < static_cast<int>(iteration_size)) {
      fixed = side_by_side(fixed, of_instances(k));
    } else {
      subscripts.push_back(k);
    }
  }
  // A loop over tiles, groups or a digit of a subscript adds its own value if the element tells it. Any loop
  // then adds the subscripts that it settles.
  for (const Loop* loop : leading.inner) {
    const isl::pw_aff value = formula_of(*loop, *leading.leaf);
    const std::optional<isl::aff> panel = single_expression(access.reverse().apply_range(value.as_map()));
    if (panel && (value.involves_locals() || panel->involves_locals()) &&
        suits_all(*panel, *loop, uses, leading.inner.size()))
      numbering.add(*panel);
    fixed = side_by_side(fixed, value.as_map());
    std::erase_if(subscripts, [&](int k) {
      const bool is_settled = fixed.reverse().apply_range(of_instances(k)).is_single_valued();
      if (is_settled) numbering.add(numbering.coordinate(k));
      return is_settled;
    });
  }
  for (const int k : subscripts) numbering.add(numbering.coordinate(k));
  return numbering.cell();
}

isl::multi_aff without_gaps(const isl::set& points) {
  CellNumbering numbering(points, 0);
  for (int k = 0; k < static_cast<int>(points.tuple_dim()); ++k) numbering.add(numbering.coordinate(k));
  return numbering.cell();
}

}  // namespace polyplay::transform::steps
