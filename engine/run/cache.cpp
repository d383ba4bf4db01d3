#include "run/cache.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <string>
#include <utility>

#include "support/diagnostic.h"

namespace polyplay {
namespace {

constexpr size_t kMostLevels = 3;
constexpr size_t kReuseGroups = 29;
constexpr std::integral_constant<std::uint32_t, 8> kUsualWays;

[[noreturn]] void reject(const std::string& message) { throw Error(Failure::kUsage, "bad-cache", message); }

/// As CacheSimulator::Level::filter. `ways` may be a constant, for the compiler to unroll by.
template <class SetOf, class Ways>
size_t misses_in_sets(std::span<const std::uint32_t> addresses, std::uint32_t* missed, std::uint32_t* lines,
                      int shift, SetOf set_of, Ways ways) {
  size_t count = 0;
#pragma GCC unroll 4
  for (const std::uint32_t address : addresses) {
    const std::uint32_t entry = (address >> shift) + 1;
    std::uint32_t* const slots = lines + static_cast<size_t>(set_of(entry - 1)) * ways;
    std::uint32_t carried = slots[0];
    if (carried == entry) continue;
    slots[0] = entry;
    for (std::uint32_t way = 1; way < ways && carried != entry; ++way) std::swap(carried, slots[way]);
    if (carried != entry) missed[count++] = address;
  }
  return count;
}

}  // namespace

LruStack::LruStack(std::vector<std::uint32_t> group_sizes)
    : room_(std::move(group_sizes)), oldest_(room_.size()), links_(1) {}

size_t LruStack::touch(std::uint32_t line) {
  const std::uint32_t entry = line + 1;
  const size_t groups = room_.size();
  if (entry >= links_.size())
    links_.resize(entry + entry / 4 + 1, {0, 0, static_cast<std::uint8_t>(groups + 1)});
  Link& link = links_[entry];
  const size_t found = link.group;
  if (links_[0].older == entry) return found;
  if (found <= groups) {
    links_[link.newer].older = link.older;
    links_[link.older].newer = link.newer;
  }
  if (found < groups) {
    ++room_[found];
    if (oldest_[found] == entry) oldest_[found] = link.newer;
  }
  link = {0, links_[0].older, 0};
  links_[link.older].newer = entry;
  links_[0].older = entry;

  // Each full group passes its oldest line on to the next.
  std::uint32_t arriving = entry;
  for (size_t group = 0; group < groups; ++group) {
    if (room_[group] > 0) {
      --room_[group];
      if (oldest_[group] == 0 || links_[oldest_[group]].group != group) oldest_[group] = arriving;
      break;
    }
    arriving = oldest_[group];
    oldest_[group] = links_[arriving].newer;
    links_[arriving].group = static_cast<std::uint8_t>(group + 1);
  }
  return found;
}

int check_cache(const std::vector<CacheLevel>& levels) {
  if (levels.empty() || levels.size() > kMostLevels) reject("A cache has one, two or three levels.");
  int longest = 0;
  for (const CacheLevel& level : levels) {
    if (level.line < 4 || level.line > 4096 || !std::has_single_bit(static_cast<unsigned>(level.line))) {
      reject("A cache line is a power of two from 4 to 4096 bytes, which " + std::to_string(level.line) +
             " is not.");
    }
    const long long set = static_cast<long long>(level.line) * std::max(level.ways, 1);
    if (level.ways < 0 || level.bytes <= 0 || level.bytes % set != 0) {
      reject("A cache of " + std::to_string(level.bytes) + " bytes is not a whole number of sets of " +
             std::to_string(set) + " bytes.");
    }
    longest = std::max(longest, level.line);
  }
  return longest;
}

CacheSimulator::CacheSimulator(const std::vector<CacheLevel>& levels, std::vector<std::uint32_t> starts,
                               bool with_reuse)
    : starts_(std::move(starts)), accesses_(starts_.size()) {
  check_cache(levels);
  for (const CacheLevel& given : levels) {
    Level& level = levels_.emplace_back();
    const auto lines = static_cast<std::uint32_t>(given.bytes / given.line);
    level.shift = std::countr_zero(static_cast<unsigned>(given.line));
    level.ways = given.ways;
    level.misses.resize(starts_.size());
    if (given.ways == 0) {
      level.stack.emplace_back(std::vector{lines});
    } else {
      level.sets = lines / level.ways;
      level.lines.resize(lines);
    }
  }
  if (!with_reuse) return;
  std::vector<std::uint32_t> sizes = {1};
  for (size_t group = 1; group < kReuseGroups; ++group) sizes.push_back(1U << (group - 1));
  reuse_stack_.emplace_back(std::move(sizes));
  reuse_.resize(kReuseGroups + 1);
}

size_t CacheSimulator::Level::filter(std::span<const std::uint32_t> addresses, std::uint32_t* missed) {
  if (ways == 0) {
    const auto misses = [&](std::uint32_t address) { return stack[0].touch(address >> shift) != 0; };
    return std::ranges::copy_if(addresses, missed, misses).out - missed;
  }
  const auto masked = [mask = sets - 1](std::uint32_t line) { return line & mask; };
  const auto divided = [sets = sets](std::uint32_t line) { return line % sets; };
  if (!std::has_single_bit(sets))
    return misses_in_sets(addresses, missed, lines.data(), shift, divided, ways);
  if (ways == kUsualWays) return misses_in_sets(addresses, missed, lines.data(), shift, masked, kUsualWays);
  return misses_in_sets(addresses, missed, lines.data(), shift, masked, ways);
}

bool CacheSimulator::misses_first_level(std::uint32_t address) {
  return levels_[0].filter({&address, 1}, &address) > 0;
}

/// A pass for each array stores nothing, and so beats one pass that counts into a table.
void CacheSimulator::count_by_array(std::span<const std::uint32_t> addresses,
                                    std::vector<long long>& counts) const {
  size_t from_here = addresses.size();
  for (size_t array = 0; array < starts_.size() && from_here > 0; ++array) {
    size_t past = 0;
    if (array + 1 < starts_.size()) {
      const std::uint32_t next = starts_[array + 1];
#pragma GCC unroll 8
      for (const std::uint32_t address : addresses) past += address >= next ? 1 : 0;
    }
    counts[array] += static_cast<long long>(from_here - past);
    from_here = past;
  }
}

void CacheSimulator::feed(std::span<const std::uint32_t> addresses) {
  count_by_array(addresses, accesses_);
  missed_.resize(addresses.size());
  std::span<const std::uint32_t> arriving = addresses;
  for (Level& level : levels_) {
    arriving = {missed_.data(), level.filter(arriving, missed_.data())};
    count_by_array(arriving, level.misses);
  }
  const int shift = levels_[0].shift;
  for (LruStack& stack : reuse_stack_) {
    for (const std::uint32_t address : addresses)
      ++reuse_[std::min(stack.touch(address >> shift), kReuseGroups)];
  }
}

}  // namespace polyplay
