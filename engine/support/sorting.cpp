#include "support/sorting.h"

#include <algorithm>
#include <numeric>

namespace polyplay {

std::vector<size_t> sorted_indices(size_t count, const std::function<bool(size_t, size_t)>& less) {
  std::vector<size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::vector<size_t> merged(count);
  for (size_t run = 1; run < count; run *= 2) {
    const auto at = [&](size_t position) { return order.data() + std::min(position, count); };
    for (size_t first = 0; first < count; first += 2 * run)
      std::merge(at(first), at(first + run), at(first + run), at(first + 2 * run), merged.data() + first,
                 std::ref(less));
    order.swap(merged);
  }
  return order;
}

}  // namespace polyplay
