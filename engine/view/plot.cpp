#include "view/plot.h"

#include <algorithm>

#include "model/buffers.h"
#include "support/limits.h"

namespace polyplay {
namespace {

void leave_out(Plot& plot, const std::string& what) {
  if (plot.omitted.find(what) == std::string::npos) plot.omitted += (plot.omitted.empty() ? "" : " ") + what;
}

/// The greater of each iterator at the two ends of the witness.
Point reach_of(const Witness* witness) {
  if (witness == nullptr) return {};
  Point reach = witness->sink.coordinates;
  const Point& other = witness->source.coordinates;
  for (size_t k = 0; k < other.size(); ++k) {
    if (k == reach.size()) reach.push_back(other[k]);
    reach[k] = std::max(reach[k], other[k]);
  }
  return reach;
}

void note_corner(Plot& plot, bool has_witness) {
  const std::optional<long long> corner = plot.instances.corner();
  if (!corner) return;
  double total = 0;
  for (const std::optional<long long>& count : plot.instances.counts())
    total += count ? static_cast<double>(*count) : 1e18;
  const std::string of_all = total < 1e15 ? " of " + std::to_string(static_cast<long long>(total)) : "";
  leave_out(plot, "Showing " + std::to_string(plot.instances.size()) + of_all +
                      " points: " + (has_witness ? "" : "the lowest ") + std::to_string(*corner) +
                      " values of each iterator" + (has_witness ? ", near the pair that would swap." : "."));
}

void add_arrows(const PlotInput& input, Plot& plot) {
  const auto pairs_of = [&](const Dependence& dependence) {
    const size_t room = limits::kPlottedArrows - plot.arrows.size();
    auto pairs = plot.instances.pairs(dependence.source, dependence.sink, dependence.relation, room);
    if (pairs) return std::move(*pairs);
    leave_out(plot, std::string("Some ") + name_of(dependence.kind) + " dependences on " +
                        input.scop.arrays[dependence.array].name + " have too many arrows to draw.");
    return std::vector<std::pair<int, int>>();
  };

  const std::vector<Dependence>& listed = input.dependences.value_based.all();
  for (size_t index = 0; index < listed.size(); ++index) {
    Dependence broken = listed[index];
    broken.relation = broken.relation.intersect(violated_pairs(input.violations, broken));
    const auto broken_pairs = pairs_of(broken);
    for (const auto& pair : pairs_of(listed[index])) {
      plot.arrows.push_back(
          {pair.first, pair.second, static_cast<int>(index), std::ranges::binary_search(broken_pairs, pair)});
    }
  }
  if (std::ranges::any_of(plot.arrows, &Plot::Arrow::violated)) return;
  // Memory-based pairs are many, so they are drawn only where nothing else shows the fault.
  for (const Violation& violation : input.violations) {
    for (const auto& [source, sink] : pairs_of(violation.dependence))
      plot.arrows.push_back({source, sink, -1, true});
  }
}

/// Marks the witness if these parameter values have it too, else the first violated pair.
void mark_witness(const PlotInput& input, Plot& plot) {
  if (!input.witness) return;
  const Dependence& dependence = input.witness->violation.dependence;
  const std::optional<int> source = plot.instances.find(dependence.source, input.witness->source.coordinates);
  const std::optional<int> sink = plot.instances.find(dependence.sink, input.witness->sink.coordinates);
  Point pair = input.witness->source.coordinates;
  pair.insert(pair.end(), input.witness->sink.coordinates.begin(), input.witness->sink.coordinates.end());
  if (source && sink &&
      !only_point(at_parameters(dependence.relation.wrap(), plot.parameters), pair).is_empty()) {
    const Plot::Arrow witness{*source, *sink, -1, true};
    const auto shows_it = [&](const Plot::Arrow& arrow) {
      return arrow.violated && arrow.source == witness.source && arrow.sink == witness.sink;
    };
    if (std::ranges::none_of(plot.arrows, shows_it)) plot.arrows.push_back(witness);
    plot.witness = witness;
    return;
  }
  const auto first = std::ranges::find_if(plot.arrows, &Plot::Arrow::violated);
  if (first != plot.arrows.end()) plot.witness = *first;
}

void add_touches(const Scop& scop, Plot& plot) {
  plot.touches.resize(plot.instances.size());
  size_t room = limits::kPlottedAccesses;
  for (int statement = 0; statement < static_cast<int>(scop.statements.size()); ++statement) {
    for (const Access& access : scop.statements[statement].accesses) {
      if (!access.exact) continue;
      auto rows = plot.instances.images(statement, access.relation, room);
      if (!rows) {
        leave_out(plot,
                  "Some accesses to " + scop.arrays[access.array].name + " touch too many elements to show.");
        continue;
      }
      room -= rows->size();
      for (auto& [instance, element] : *rows) {
        plot.touches[instance].push_back({access.array, access.kind != Access::kRead, std::move(element)});
      }
    }
  }
}

void add_cells(const PlotInput& input, Plot& plot) {
  if (input.buffers.empty()) return;
  plot.cells.resize(plot.instances.size());
  size_t room = limits::kPlottedAccesses;
  for (int buffer = 0; buffer < std::ssize(input.buffers); ++buffer) {
    for (const auto& [id, cells] : input.buffers[buffer].cells) {
      auto rows = plot.instances.images(id.statement, cells, room);
      if (!rows) return leave_out(plot, "Some buffers have too many cells to show.");
      room -= rows->size();
      const bool writes = access_at(input.scop, id).kind != Access::kRead;
      for (auto& [instance, cell] : *rows) plot.cells[instance].push_back({buffer, writes, std::move(cell)});
    }
  }
}

Box empty_box(size_t rank) { return {Point(rank, 0), Point(rank, -1)}; }

std::vector<Box> widened(std::vector<Box> boxes, const std::vector<std::vector<Plot::Touch>>& by_point) {
  for (const std::vector<Plot::Touch>& touches : by_point) {
    for (const Plot::Touch& touch : touches) {
      Box& box = boxes[touch.array];
      if (box.upper < box.lower) box = {touch.element, touch.element};
      for (size_t k = 0; k < touch.element.size(); ++k) {
        box.lower[k] = std::min(box.lower[k], touch.element[k]);
        box.upper[k] = std::max(box.upper[k], touch.element[k]);
      }
    }
  }
  return boxes;
}

}  // namespace

std::vector<Box> touched_boxes(const Scop& scop, const Plot& plot) {
  std::vector<Box> boxes;
  boxes.reserve(scop.arrays.size());
  for (const Array& array : scop.arrays) boxes.push_back(empty_box(array.extents.size()));
  return widened(std::move(boxes), plot.touches);
}

std::vector<Box> touched_boxes(const std::vector<Buffer>& buffers, const Plot& plot) {
  std::vector<Box> boxes;
  boxes.reserve(buffers.size());
  for (const Buffer& buffer : buffers)
    boxes.push_back(empty_box(buffer.cells.empty() ? 0 : buffer.cells.begin()->second.range_tuple_dim()));
  return widened(std::move(boxes), plot.cells);
}

Plot make_plot(const PlotInput& input) {
  const size_t depth = deepest_nest(input.scop);
  const long long legible = depth <= 1 ? 12 : depth == 2 ? 8 : depth == 3 ? 6 : depth == 4 ? 4 : 3;
  const ParameterValues parameters = all_parameters(input.scop, input.after.root, input.wanted, legible);
  Plot plot{parameters, !at_parameters(input.scop.valid(), parameters).is_empty(),
            Instances(input.scop, parameters, input.max_points, reach_of(input.witness))};
  plot.before = lay_out(plot.instances, input.before.root, input.before.facts);
  plot.after = lay_out(plot.instances, at_tile_sizes(input.after.root, parameters), input.after.facts);
  note_corner(plot, input.witness != nullptr);
  add_arrows(input, plot);
  mark_witness(input, plot);
  add_touches(input.scop, plot);
  add_cells(input, plot);
  return plot;
}

}  // namespace polyplay
