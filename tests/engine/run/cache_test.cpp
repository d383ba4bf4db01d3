// The simulator against plain lists of lines.
#include "run/cache.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <map>
#include <random>

#include "support/diagnostic.h"

namespace polyplay {
namespace {

/// Moves `line` to the front, and returns where it was, or -1.
long position_before_use(std::vector<std::uint32_t>& lines, std::uint32_t line) {
  const auto found = std::ranges::find(lines, line);
  const long position = found == lines.end() ? -1 : found - lines.begin();
  if (position >= 0) lines.erase(found);
  lines.insert(lines.begin(), line);
  return position;
}

std::vector<std::uint32_t> random_walk() {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): the same walk on every run.
  std::vector<std::uint32_t> addresses = {0};
  while (addresses.size() < 20'000)
    addresses.push_back((addresses.back() + (random() % 4 ? random() % 200 - 90 : random())) % 8192);
  return addresses;
}

TEST(Cache, CountsMissesByLevelAndArray) {
  const std::vector<std::vector<CacheLevel>> caches = {{{256, 32, 0}},
                                                       {{32, 32, 0}},
                                                       {{512, 16, 1}},
                                                       {{768, 32, 2}},
                                                       {{256, 16, 4}, {1024, 64, 0}, {4096, 64, 8}}};
  const std::vector<std::uint32_t> addresses = random_walk();
  for (const std::vector<CacheLevel>& cache : caches) {
    std::map<std::pair<size_t, std::uint32_t>, std::vector<std::uint32_t>> sets;
    std::vector<std::vector<long long>> expected(cache.size(), {0, 0});
    for (const std::uint32_t address : addresses) {
      for (size_t k = 0; k < cache.size(); ++k) {
        const int ways = cache[k].ways > 0 ? cache[k].ways : cache[k].bytes / cache[k].line;
        const std::uint32_t line = address / cache[k].line;
        const long position =
            position_before_use(sets[{k, line % (cache[k].bytes / cache[k].line / ways)}], line);
        if (position >= 0 && position < ways) break;
        ++expected[k][address < 3072 ? 0 : 1];
      }
    }
    CacheSimulator simulator(cache, {0, 3072}, false);
    simulator.feed(addresses);
    for (size_t k = 0; k < cache.size(); ++k) EXPECT_EQ(simulator.misses(k), expected[k]) << cache[k].bytes;
  }
}

TEST(Cache, GroupsReuseDistancesByPowersOfTwo) {
  const std::vector<std::uint32_t> addresses = random_walk();
  CacheSimulator simulator({{256, 16, 2}}, {0}, true);
  simulator.feed(addresses);
  std::vector<long long> expected(simulator.reuse().size());
  std::vector<std::uint32_t> stack;
  for (const std::uint32_t address : addresses) {
    const long distance = position_before_use(stack, address / 16);
    ++(distance < 0 ? expected.back() : expected[std::bit_width(static_cast<unsigned>(distance))]);
  }
  EXPECT_EQ(simulator.reuse(), expected);
}

TEST(Cache, RefusesShapesThatMakeNoCache) {
  for (const CacheLevel& level :
       std::vector<CacheLevel>{{1024, 48, 2}, {1000, 64, 2}, {0, 64, 0}, {64, 64, 2}}) {
    EXPECT_THROW(check_cache({level}), Error);
  }
}

}  // namespace
}  // namespace polyplay
