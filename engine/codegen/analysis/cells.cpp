#include "codegen/analysis/cells.h"

#include <algorithm>
#include <stdexcept>

#include "model/buffers.h"
#include "support/extremes.h"
#include "support/limits.h"

namespace polyplay::codegen {

namespace {

std::optional<Cells::Last> last_cell(const Frame& frame, const Cells& cells, const isl::union_set& written) {
  if (written.is_empty()) return std::nullopt;
  const isl::set last = written.as_set().coalesce();
  const isl::pw_multi_aff point = last.lexmax_pw_multi_aff();
  std::vector<Term> coordinates;
  coordinates.reserve(cells.sizes.size());
  for (int k = 0; k < static_cast<int>(cells.sizes.size()); ++k) {
    coordinates.push_back(value_for(point.at(k), frame.context, frame.parameters));
  }
  return Cells::Last{condition_for(last.params(), frame.context, frame.parameters), cells.index(coordinates)};
}

/// Counts each coordinate in steps of its stride, so that a loop that steps by 8 leaves no gaps between
/// cells.
isl::union_map without_gaps(const isl::union_map& cell, const isl::set& used) {
  const isl::multi_aff identity = used.space().identity_multi_aff_on_domain();
  isl::multi_aff packed = identity;
  for (int k = 0; k < static_cast<int>(used.tuple_dim()); ++k) {
    const isl::val stride = used.stride(k);
    if (!stride.gt(1)) continue;
    const isl::multi_aff tighter = packed.set_at(k, identity.at(k).scale_down(stride).floor());
    if (tighter.as_map().intersect_domain(used).is_injective()) packed = tighter;
  }
  return cell.apply_range(packed.as_map());
}

void measure(const Frame& frame, const isl::set& used, Cells& cells) {
  for (int k = 0; k < static_cast<int>(used.tuple_dim()); ++k) {
    const isl::val least = least_along(used, k);
    const isl::val most = greatest_along(used, k);
    if (least.is_int() && most.is_int() && most.sub(least).lt(limits::kUnrolledCopies)) {
      cells.lower.push_back(constant(to_wide(least)));
      cells.sizes.push_back(constant(to_wide(most.sub(least)) + 1));
      continue;
    }
    const auto bound = [&](isl_pw_aff* (*extreme)(isl_set*, int)) {
      return value_for(isl::manage(extreme(isl_set_remove_divs(used.copy()), k)), frame.context,
                       frame.parameters);
    };
    cells.lower.push_back(bound(isl_set_dim_min));
    cells.sizes.push_back(
        combine(Term::kMax, {constant(1), bound(isl_set_dim_max) - cells.lower.back() + constant(1)}));
  }
}

}  // namespace

bool Cells::is_local() const { return count().is_constant() && count().constant <= limits::kPrintedCopies; }

Term Cells::index(const std::vector<Term>& cell) const {
  Term index;
  for (size_t k = 0; k < cell.size(); ++k) index = count_product({index, sizes[k]}) + (cell[k] - lower[k]);
  return index;
}

std::vector<Term> Cells::cell_of(const Frame& frame, const Code& instance) const {
  std::vector<Term> cell;
  for (const InstanceFunction& coordinate : coordinates.at(instance.statement))
    cell.push_back(coordinate.at(instance.iterators, frame.parameters));
  return cell;
}

const Cells* cells_for(const std::vector<Cells>& all, int statement, int array) {
  const auto found = std::ranges::find_if(
      all, [&](const Cells& cells) { return cells.array == array && cells.coordinates.contains(statement); });
  return found == all.end() ? nullptr : &*found;
}

std::vector<Cells> lay_out_cells(Frame& frame) {
  std::vector<Cells> all;
  if (frame.schedule.buffers.empty()) return all;
  const Scop& scop = frame.scop;
  for (const Buffer& buffer : frame.schedule.buffers) {
    const Array& array = scop.arrays[buffer.array];
    if (!array.can_expand())
      throw std::logic_error("a step has expanded `" + array.name + "`, which must stay in place");
    const isl::union_set runs = instances_of(scop.original.root).intersect_params(frame.context);
    const isl::union_set used = runs.apply(instance_to_cell(buffer));
    if (used.is_empty() || !array.variable) continue;
    Cells cells{buffer.array, frame.reserve(array.variable->name + "_cells"),
                without_gaps(instance_to_cell(buffer), used.as_set().coalesce())};
    const isl::union_map cell = cells.cell.intersect_domain(runs);
    measure(frame, cell.range().as_set().coalesce(), cells);
    for (int index = 0; index < static_cast<int>(scop.statements.size()); ++index) {
      const isl::set& domain = scop.statements[index].domain;
      const isl::union_map own = cells.cell.intersect_domain(domain.space());
      if (own.is_empty()) continue;
      const isl::pw_multi_aff function = own.as_map().gist_domain(domain).as_pw_multi_aff();
      std::vector<InstanceFunction>& coordinates = cells.coordinates[index];
      for (int k = 0; k < static_cast<int>(cells.sizes.size()); ++k)
        coordinates.emplace_back(function.at(k), domain);
    }
    cells.needs_initial_value = !frame.is_local(array.variable) && buffer.copy_in;
    if (buffer.copy_out) {
      const isl::union_map renumbered = instance_to_cell(buffer).reverse().apply_range(cell);
      cells.last = last_cell(frame, cells, isl::union_set(buffer.copy_out->domain()).apply(renumbered));
    }
    all.push_back(std::move(cells));
  }
  return all;
}

}  // namespace polyplay::codegen
