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

[[noreturn]] void reject(const std::string& message) { throw Error(Failure::kUsage, "bad-cache", message); }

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
    : starts_(std::move(starts)), counts_(starts_.size() * (levels.size() + 1)) {
  check_cache(levels);
  for (const CacheLevel& given : levels) {
    Level& level = levels_.emplace_back();
    const auto lines = static_cast<std::uint32_t>(given.bytes / given.line);
    level.shift = std::countr_zero(static_cast<unsigned>(given.line));
    level.ways = given.ways;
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

inline bool CacheSimulator::Level::hit(std::uint32_t address) {
  const std::uint32_t line = address >> shift;
  if (ways == 0) return stack[0].touch(line) == 0;
  const std::uint32_t set = (sets & (sets - 1)) == 0 ? line & (sets - 1) : line % sets;
  std::uint32_t* const slots = lines.data() + static_cast<size_t>(set) * ways;
  std::uint32_t carried = line + 1;
  for (std::uint32_t way = 0; way < ways; ++way) {
    std::swap(carried, slots[way]);
    if (carried == line + 1) return true;
  }
  return false;
}

void CacheSimulator::own_lines_up_to(std::uint32_t line) {
  for (size_t next = owners_.size(); next <= line; ++next) {
    const auto after = std::ranges::upper_bound(starts_, next << levels_[0].shift);
    owners_.push_back(static_cast<std::uint16_t>(std::max<std::ptrdiff_t>(after - starts_.begin() - 1, 0)));
  }
}

size_t CacheSimulator::access(std::uint32_t address) {
  size_t missed = 0;
  for (Level& level : levels_) {
    if (level.hit(address)) break;
    ++missed;
  }
  return missed;
}

void CacheSimulator::count(std::span<const std::uint32_t> addresses) {
  const Level& first = levels_[0];
  const int shift = first.shift;
  const size_t columns = levels_.size() + 1;
  const std::uint16_t* const owners = owners_.data();
  long long* const counts = counts_.data();
  // Most accesses are to the newest line of their set, which changes nothing.
  const bool has_shortcut = std::has_single_bit(first.sets);
  const std::uint32_t* const lines = first.lines.data();
  const std::uint32_t mask = first.sets - 1;
  const size_t ways = first.ways;
  for (const std::uint32_t address : addresses) {
    const std::uint32_t line = address >> shift;
    const bool is_newest = has_shortcut && lines[(line & mask) * ways] == line + 1;
    ++counts[owners[line] * columns + (is_newest ? 0 : access(address))];
  }
}

void CacheSimulator::feed(std::span<const std::uint32_t> addresses) {
  const int shift = levels_[0].shift;
  std::uint32_t highest = 0;
  for (const std::uint32_t address : addresses) highest = std::max(highest, address);
  own_lines_up_to(highest >> shift);
  count(addresses);
  for (LruStack& stack : reuse_stack_) {
    for (const std::uint32_t address : addresses)
      ++reuse_[std::min(stack.touch(address >> shift), kReuseGroups)];
  }
}

std::vector<long long> CacheSimulator::column(size_t first, size_t last) const {
  std::vector<long long> sums(starts_.size());
  for (size_t array = 0; array < sums.size(); ++array) {
    for (size_t k = first; k <= last; ++k) sums[array] += counts_[array * (levels_.size() + 1) + k];
  }
  return sums;
}

}  // namespace polyplay
