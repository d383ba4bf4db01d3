#include "view/plot.h"

#include <algorithm>

#include "model/borrowed.h"
#include "support/limits.h"

namespace polyplay {
namespace {

constexpr long long kDefaultTileSize = 4;

void leave_out(Plot& plot, const std::string& what) {
  if (plot.omitted.find(what) == std::string::npos) plot.omitted += (plot.omitted.empty() ? "" : " ") + what;
}

void note_corner(Plot& plot) {
  const std::optional<long long> corner = plot.instances.corner();
  if (!corner) return;
  double total = 0;
  for (const std::optional<long long>& count : plot.instances.counts())
    total += count ? static_cast<double>(*count) : 1e18;
  const std::string of_all = total < 1e15 ? " of " + std::to_string(static_cast<long long>(total)) : "";
  leave_out(plot, "Showing " + std::to_string(plot.instances.size()) + of_all + " points: the lowest " +
                      std::to_string(*corner) + " values of each iterator.");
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

}  // namespace

std::vector<Box> touched_boxes(const Scop& scop, const Plot& plot) {
  std::vector<Box> boxes;
  boxes.reserve(scop.arrays.size());
  for (const Array& array : scop.arrays)
    boxes.push_back({Point(array.extents.size(), 0), Point(array.extents.size(), -1)});
  for (const std::vector<Plot::Touch>& touches : plot.touches) {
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

Plot make_plot(const PlotInput& input) {
  ParameterValues wanted = input.wanted;
  const auto wanted_size = [&](const std::string& name) {
    const auto found = std::ranges::find(wanted, name, &ParameterValues::value_type::first);
    return found == wanted.end() ? kDefaultTileSize : std::max(found->second, 1LL);
  };
  ParameterValues sizes;
  for (const std::string& name : tile_size_names(input.after.root))
    sizes.emplace_back(name, wanted_size(name));
  for (const auto& size : sizes) {
    std::erase_if(wanted, [&](const auto& entry) { return entry.first == size.first; });
    wanted.push_back(size);
  }
  const size_t depth = deepest_nest(input.scop);
  const long long legible = depth <= 1 ? 12 : depth == 2 ? 8 : depth == 3 ? 6 : depth == 4 ? 4 : 3;
  ParameterValues parameters = choose_parameters(input.scop, wanted, legible, input.scop.valid());
  for (const auto& size : sizes) {
    if (std::ranges::find(parameters, size) == parameters.end()) parameters.push_back(size);
  }
  for (const std::string& name : borrowed_parameters(input.scop, input.after.root)) {
    if (std::ranges::count(parameters, name, &ParameterValues::value_type::first) > 0) continue;
    const auto found = std::ranges::find(wanted, name, &ParameterValues::value_type::first);
    parameters.emplace_back(name, found == wanted.end() ? legible / 2 : found->second);
  }

  Plot plot{parameters, !at_parameters(input.scop.valid(), parameters).is_empty(),
            Instances(input.scop, parameters, input.max_points)};
  plot.before = lay_out(plot.instances, input.before.root, input.before.facts);
  plot.after = lay_out(plot.instances, with_tile_sizes(input.after.root, wanted_size), input.after.facts);
  note_corner(plot);
  add_arrows(input, plot);
  mark_witness(input, plot);
  add_touches(input.scop, plot);
  return plot;
}

}  // namespace polyplay
