#include "model/accesses/inspection.h"

#include <algorithm>

namespace polyplay::model {
namespace {

/// Whether the subscripts from `first` on have an offset that generated code can compute.
bool has_sizes_after(const Array& array, size_t first) {
  return array.element_bytes > 0 && first < array.extents.size() &&
         std::all_of(
             array.extents.begin() + static_cast<std::ptrdiff_t>(first) + 1, array.extents.end(),
             [](const auto& extent) { return extent.has_value(); });
}

isl::set leading(const isl::set& elements, size_t count) {
  return isl::manage(isl_set_project_out(elements.copy(), isl_dim_set, count, elements.tuple_dim() - count));
}

}  // namespace

bool can_inspect(const Scope& scope) { return std::ranges::none_of(scope.run[0].pragmas, &Pragma::shares); }

std::optional<IndexScans::Scan> IndexScans::of_load(AtomId load) {
  if (!in_->trace.refinements.scans_indices || !can_inspect(in_->scope)) return std::nullopt;
  const Term value = in_->terms.of_atom(load);
  const auto yields_it = [&](const Touch& touch) {
    return touch.use != nullptr && touch.use->value == value;
  };
  std::optional<Scan> found;
  for (const Object& object : *objects_) {
    const auto touch = std::ranges::find_if(object.touches, yields_it);
    if (touch == object.touches.end()) continue;
    // A load that may be from either of two arrays would need a scan of each.
    if (touch->is_partial) return std::nullopt;
    found = of_touch(object, *touch);
  }
  return found;
}

std::optional<IndexScans::Scan> IndexScans::of_touch(const Object& object, const Touch& touch) {
  const TypePtr& type = touch.use->type;
  if (object.base == kNone || object.row_depth > 0 || object.is_written() || !touch.bounded ||
      type->kind != Type::kInteger || size_in_bytes(*type) != object.array.element_bytes ||
      !has_sizes_after(object.array, 0))
    return std::nullopt;
  isl::set elements = isl::set::empty(object.everything.space());
  isl::set read = elements;
  for (const Touch& other : object.touches) {
    if (other.use->value == touch.use->value) elements = elements.unite(other.relation.range());
    if (other.exact) read = read.unite(other.relation.range());
  }
  if (!elements.is_subset(read)) return std::nullopt;
  for (const Scan& scan : scans_) {
    if (scan.object == &object && is_same_number(*scan.type, *type) && elements.is_equal(scan.elements))
      return scan;
  }
  const Term least = parameters_->scanned_value(object.array.name + "_least");
  const Term greatest = parameters_->scanned_value(object.array.name + "_greatest");
  return scans_.emplace_back(Scan{&object, parameters_->tidy(elements.coalesce()), type, least, greatest});
}

std::optional<isl::set> elements_in_rows(Parameters& parameters, const Object& object,
                                         const std::vector<Object>& objects) {
  if (!has_sizes_after(object.array, object.row_depth)) return std::nullopt;
  isl::set all = isl::set::empty(object.everything.space());
  isl::set followed = leading(all, object.row_depth);
  for (const Touch& touch : object.touches) {
    if (!touch.bounded) return std::nullopt;
    all = all.unite(touch.relation.range()).coalesce();
    if (touch.exact) followed = followed.unite(leading(touch.relation.range(), object.row_depth));
  }
  // A row's pointer may be loaded although a test on data then keeps the region from following it.
  for (const Object& table : objects) {
    if (table.base != object.base || table.row_depth + 1 != object.row_depth ||
        table.array.extents.size() != object.row_depth || table.array.element_bytes != kPointerBytes)
      continue;
    for (const Touch& touch : table.touches) {
      if (touch.exact) followed = followed.unite(touch.relation.range());
    }
  }
  if (!leading(all, object.row_depth).is_subset(followed)) return std::nullopt;
  return parameters.tidy(all);
}

}  // namespace polyplay::model
