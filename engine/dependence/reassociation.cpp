#include "dependence/reassociation.h"

#include <algorithm>

namespace polyplay {
namespace {

/// The source's accumulation, if both ends update the array by one operator and as one kind of number.
const Accumulation* shared_accumulation(const Scop& scop, const Dependence& dependence) {
  const Accumulation* first = scop.statements[dependence.source].accumulation_into(dependence.array);
  const Accumulation* second = scop.statements[dependence.sink].accumulation_into(dependence.array);
  const bool is_shared = first && second && first->reduction.op == second->reduction.op &&
                         is_same_number(*first->target().type, *second->target().type) &&
                         (first == second || (first->group.empty() && second->group.empty()));
  return is_shared ? first : nullptr;
}

/// Whether no other statement in the loop touches the array.
bool is_only_user(const Scop& scop, const Order& order, const Loop& loop, int user, int array) {
  for (int statement = 0; statement < std::ssize(scop.statements); ++statement) {
    if (statement == user ||
        std::ranges::count(scop.statements[statement].accesses, array, &Access::array) == 0)
      continue;
    for (const int leaf : order.leaves_of_statement(statement)) {
      if (std::ranges::count(order.leaf(leaf).loops, &loop) > 0) return false;
    }
  }
  return true;
}

}  // namespace

bool commutes(const Scop& scop, const Dependence& dependence) {
  const Accumulation* own = shared_accumulation(scop, dependence);
  return own && own->exactness != Accumulation::kNever &&
         own->exactness == scop.statements[dependence.sink].accumulation_into(dependence.array)->exactness;
}

bool is_permitted(const Scop& scop, const Order& order, const Loop& loop, const Dependence& dependence) {
  const Accumulation* own = shared_accumulation(scop, dependence);
  const auto allowed = std::ranges::find(loop.reductions, dependence.array, &Reduction::array);
  if (!own || allowed == loop.reductions.end() || allowed->op != own->reduction.op) return false;
  // Until the parts are merged, a position may be one that the original never takes.
  return std::ranges::all_of(own->group, [&](int array) {
    return std::ranges::count(loop.reductions, array, &Reduction::array) > 0 &&
           is_only_user(scop, order, loop, dependence.source, array);
  });
}

}  // namespace polyplay
