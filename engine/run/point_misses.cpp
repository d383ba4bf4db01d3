#include "run/point_misses.h"

#include <algorithm>

#include "run/memory.h"

namespace polyplay::run {
namespace {

std::vector<Datum> lay_out_arrays(const Scop& scop, const Plot& plot, int line_bytes) {
  std::vector<Datum> data(scop.arrays.size());
  const std::vector<Box> boxes = touched_boxes(scop, plot);
  long long next = 0;
  for (size_t index = 0; index < data.size(); ++index) {
    const Array& array = scop.arrays[index];
    if (array.is_scalar()) continue;
    Datum& datum = data[index] = {.name = array.name,
                                  .element_bytes = array.element_bytes > 0 ? array.element_bytes : 8};
    for (size_t k = 0; k < array.extents.size(); ++k) {
      const long long declared = extent_at(array, k, plot.parameters).value_or(0);
      datum.lower.push_back(std::min(boxes[index].lower[k], 0LL));
      datum.shape.push_back(std::max(declared, boxes[index].upper[k] + 1) - datum.lower[k]);
    }
    next = place(datum, next, line_bytes);
  }
  return data;
}

}  // namespace

std::vector<int> point_misses(const Scop& scop, const Plot& plot, const Layout& layout,
                              const std::vector<CacheLevel>& cache) {
  const std::vector<Datum> data = lay_out_arrays(scop, plot, check_cache(cache));
  std::vector<size_t> in_order(layout.time.size());
  for (size_t instance = 0; instance < in_order.size(); ++instance)
    in_order[layout.time[instance]] = instance;
  CacheSimulator simulator(cache, {0}, false);
  std::vector<int> misses(in_order.size());
  for (const size_t instance : in_order) {
    for (const Plot::Touch& touch : plot.touches[instance]) {
      const Datum& datum = data[touch.array];
      if (!datum.is_array()) continue;
      long long address = datum.origin();
      for (size_t k = 0; k < touch.element.size(); ++k) address += touch.element[k] * datum.stride(k);
      if (simulator.misses_first_level(static_cast<std::uint32_t>(address))) ++misses[instance];
    }
  }
  return misses;
}

}  // namespace polyplay::run
