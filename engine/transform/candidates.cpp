#include "transform/candidates.h"

#include <algorithm>
#include <numeric>

#include "transform/repair/remedies.h"
#include "transform/steps/table.h"
#include "transform/words.h"

namespace polyplay::transform {
namespace {

/// Beyond this many loops, a band's orders are too many to try.
constexpr size_t kMostPermutedLoops = 4;
constexpr int kSearchedSizes[] = {4, 8, 16, 32, 64, 128, 256};
/// Sizes up to this are tried however small the parameters are.
constexpr long long kSmallestLargeSize = 32;

using Band = std::vector<const Loop*>;

/// The permutable bands of at least two loops that lie in no other.
std::vector<Band> outermost_bands(const SearchStart& start) {
  Band loops;
  for_each_node(start.root, [&](const Node& node, const Band&) {
    if (node.loop) loops.push_back(&*node.loop);
  });
  std::vector<Band> bands;
  // A band's loops are perfectly nested, so they follow each other in the list.
  for (auto next = loops.begin(); next != loops.end();) {
    const int size = std::max(start.facts.at((*next)->id).permutable, 1);
    next += size;
    if (size >= 2) bands.emplace_back(next - std::min(size, static_cast<int>(kMostPermutedLoops)), next);
  }
  return bands;
}

void append_step(std::string& script, const Step& step) {
  script.append(script.empty() ? "" : "\n").append(to_text(step));
}

}  // namespace
}  // namespace polyplay::transform

namespace polyplay {

using namespace transform;

std::vector<Candidate::Tiling> other_block_sizes(const Script& script) {
  const bool has_cuts = std::ranges::count(script, steps::kCut.verb, &Step::verb) > 0;
  std::vector<Candidate::Tiling> tilings;
  for (const int first_halves : {1, 2, 4}) {
    for (const int other_halves : {1, 2, 4}) {
      Candidate::Tiling tiling;
      for (Step step : script) {
        std::vector<std::string> sizes = split_at(option_of(step, "size"), ',');
        // A cut after a block of pivots repeats that block's size.
        if (!sizes[0].empty() && (!has_cuts || std::stoi(sizes[0]) > kSmallestLargeSize)) {
          for (std::string& size : sizes)
            size =
                std::to_string(std::stoi(size) * (&size == sizes.data() ? first_halves : other_halves) / 2);
          step = with_option(step, "size", joined(sizes, ","));
          if (tiling.outer == 0) tiling = {std::stoi(sizes[0]), std::stoi(sizes.back()), tiling.script};
        }
        append_step(tiling.script, step);
      }
      if (tiling.outer > 0 && std::ranges::count(tilings, tiling.script, &Candidate::Tiling::script) == 0)
        tilings.push_back(std::move(tiling));
    }
  }
  return tilings;
}

std::vector<Candidate> candidates_from(const Scop& scop, const SearchStart& start,
                                       long long largest_parameter) {
  const std::vector<Band> bands = outermost_bands(start);
  const std::map<int, std::string> references = loop_references(scop, start.root);
  size_t depth = 0;
  for (const Band& band : bands) depth = std::max(depth, band.size());
  std::vector<size_t> order(depth);
  std::iota(order.begin(), order.end(), 0);

  std::vector<Candidate> candidates;
  do {
    Candidate& candidate = candidates.emplace_back(Candidate{start.title, start.script, {}});
    std::vector<std::vector<std::string>> permuted;
    for (const Band& band : bands) {
      std::vector<std::string>& now = permuted.emplace_back();
      for (const Loop* loop : band) now.push_back(references.at(loop->id));
      if (band.size() < depth) continue;
      const bool gives_label = candidate.label == start.title;
      for (size_t k = 0; k < depth; ++k) {
        const Loop& wanted = *band[order[k]];
        if (gives_label) candidate.label.append(candidate.label.empty() ? "" : " ").append(wanted.name);
        std::string& there = *std::ranges::find(now, references.at(wanted.id));
        if (there != now[k]) append_step(candidate.script, make_step(steps::kInterchange, {now[k], there}));
        std::swap(now[k], there);
      }
    }
    for (const int outer : kSearchedSizes) {
      for (const int inner : kSearchedSizes) {
        if (bands.empty() || std::max(outer, inner) / 2 >= std::max(largest_parameter, kSmallestLargeSize))
          continue;
        std::string script = candidate.script;
        for (const std::vector<std::string>& band : permuted) {
          std::vector<std::string> sizes(band.size(), std::to_string(outer));
          sizes.back() = std::to_string(inner);
          append_step(script, make_step(steps::kTile, band, {{"size", joined(sizes, ",")}}));
        }
        candidate.tilings.push_back({outer, inner, script});
      }
    }
  } while (std::ranges::next_permutation(order).found);
  return candidates;
}

}  // namespace polyplay
