#include "transform/steps/splitting.h"

#include "transform/call.h"
#include "transform/names.h"

namespace polyplay::transform::steps {

void split(const Call& call, const Place& place, const std::vector<Boundary>& boundaries, size_t main,
           bool others_aside) {
  Draft& draft = call.draft;
  const std::vector<std::string> names = call.new_names(boundaries.size() + 1);
  std::vector<Node> pieces;
  for (size_t k = 0; k <= boundaries.size(); ++k) {
    std::optional<Node> piece = restricted(*place.node, [&](const Leaf& leaf) {
      isl::set instances =
          k < boundaries.size() ? leaf.instances.intersect(boundaries[k](leaf)) : leaf.instances;
      for (size_t earlier = 0; earlier < k; ++earlier)
        instances = instances.subtract(boundaries[earlier](leaf));
      return instances.coalesce();
    });
    if (!piece) continue;
    if (k != main) draft.renumber(*piece);
    if (k != main && others_aside)
      for_each_loop(*piece, [&](Loop& loop) { draft.notes.at(loop.id).aside = true; });
    if (!names.empty()) rename(*piece, names[k]);
    pieces.push_back(std::move(*piece));
  }
  if (!pieces.empty()) replace_child(place.parent(), place.position(), std::move(pieces));
}

}  // namespace polyplay::transform::steps
