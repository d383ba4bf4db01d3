#include "codegen/passes/labels.h"

#include <algorithm>

#include "support/attempt.h"

namespace polyplay::codegen {
namespace {

constexpr unsigned long kLabelOperations = 400'000;

enum Label { kUnlabelled = 0, kFullTiles = 1, kRemainder = 2 };

/// The instances of a leaf that lie in full tiles of all the loops round it. Absent if no loop sets them
/// apart.
std::optional<isl::set> in_full_tiles(const PlacedLeaf& placed) {
  if (std::ranges::none_of(placed.loops, &Loop::isolates_full_tiles) ||
      std::ranges::any_of(placed.loops, &Loop::has_runtime_size)) {
    return std::nullopt;
  }
  isl::set full = placed.leaf->instances;
  isl::map time = isl::manage(isl_map_from_domain(full.copy()));
  for (const Loop* loop : placed.loops) {
    time = isl::manage(
        isl_map_flat_range_product(time.release(), value_on(*loop, *placed.leaf).as_map().release()));
    if (loop->isolated && loop->isolates_full_tiles)
      full = full.intersect(time.intersect_range(*loop->isolated).domain());
  }
  return full;
}

class Labeller {
 public:
  explicit Labeller(const Node& root) {
    for (const PlacedLeaf& placed : leaves_of(root)) {
      if (const std::optional<isl::set> full = in_full_tiles(placed)) full_.emplace(placed.leaf, *full);
    }
  }

  /// A set of Label, as bits. If the list has both, each part that has one gets it.
  unsigned label(std::vector<Code>& list, const Known& known) const {
    std::vector<unsigned> kinds;
    unsigned all = kUnlabelled;
    for (Code& code : list) {
      // Instances side by side are copies from one tile.
      const bool is_copy =
          code.kind == Code::kInstance && &code != list.data() && (&code - 1)->leaf == code.leaf;
      kinds.push_back(is_copy ? kinds.back() : kinds_in(code, known));
      all |= kinds.back();
    }
    for (size_t k = 0; k < list.size() && all == kBoth; ++k) {
      if (k == 0 || kinds[k] != kinds[k - 1]) put(list[k], kinds[k]);
    }
    return all;
  }

 private:
  static constexpr unsigned kBoth = kFullTiles | kRemainder;

  static void put(Code& code, unsigned kinds) {
    if (kinds == kFullTiles || kinds == kRemainder)
      code.note = kinds == kFullTiles ? "Full tiles" : "Remainder";
  }

  unsigned kinds_in(Code& code, const Known& known) const {
    if (code.kind == Code::kInstance) return kind_of(code, known);
    if (code.kind != Code::kIf) return label(code.body, known.inside(code));
    const unsigned then = label(code.body, known.given(code.value));
    if (code.otherwise.empty()) return then;
    const unsigned otherwise = label(code.otherwise, known.given(negation(code.value)));
    if ((then | otherwise) == kBoth && !code.body.empty()) {
      put(code.body[0], then);
      put(code.otherwise[0], otherwise);
    }
    return then | otherwise;
  }

  Label kind_of(const Code& instance, const Known& known) const {
    const auto full = full_.find(instance.leaf);
    if (full == full_.end()) return kUnlabelled;
    isl::pw_aff_list iterators(isl_context(), static_cast<int>(instance.iterators.size()));
    for (const Term& iterator : instance.iterators) {
      const std::optional<isl::pw_aff> value = known.function_of(iterator);
      if (!value) return kUnlabelled;
      iterators = iterators.add(*value);
    }
    const isl::set run =
        isl::multi_pw_aff(full->second.space(), iterators).as_set().intersect_params(known.values());
    return run.is_disjoint(full->second) ? kRemainder
           : run.is_subset(full->second) ? kFullTiles
                                         : kUnlabelled;
  }

  std::map<const Leaf*, isl::set> full_;
};

}  // namespace

void label_full_tiles(std::vector<Code>& list, const Known& known, const Node& root) {
  bool isolates = false;
  for_each_node(root, [&](const Node& node, const std::vector<const Loop*>&) {
    isolates |= node.loop && node.loop->isolates_full_tiles;
  });
  // What has been labelled when the budget ends is still true.
  if (isolates) within_attempt(kLabelOperations, [&] { Labeller(root).label(list, known); });
}

}  // namespace polyplay::codegen
