// An exact simulator of LRU, write-allocate caches. Each level sees the misses of the one before it.
//
// The *reuse distance* of an access is the number of other lines touched since its own line last was. A
// fully associative cache of n lines hits exactly the accesses whose distance is below n (Mattson et al.,
// "Evaluation techniques for storage hierarchies", 1970).
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace polyplay {

struct CacheLevel {
  int bytes = 0;
  int line = 0;  ///< A power of two.
  int ways = 0;  ///< 0 for fully associative.
};

/// Lines in the order of their last use, cut into consecutive groups of given sizes.
class LruStack {
 public:
  explicit LruStack(std::vector<std::uint32_t> group_sizes);

  /// Moves `line` to the front. Returns the group that it was in: the number of groups if it had fallen off
  /// the end, and one more if it is new.
  size_t touch(std::uint32_t line);

 private:
  struct Link {
    std::uint32_t newer = 0;
    std::uint32_t older = 0;
    std::uint8_t group = 0;
  };

  std::vector<std::uint32_t> room_;    ///< By group: how many more lines it takes.
  std::vector<std::uint32_t> oldest_;  ///< By group: its last line.
  std::vector<Link> links_;            ///< By line + 1. Entry 0 closes the ring.
};

class CacheSimulator {
 public:
  /// `starts` are the addresses at which arrays begin, ascending and on lines. Throws Error(Failure::kUsage)
  /// for levels that make no cache.
  CacheSimulator(const std::vector<CacheLevel>& levels, std::vector<std::uint32_t> starts, bool with_reuse);

  void feed(std::span<const std::uint32_t> addresses);
  /// Whether the first level misses. It is not counted, and the other levels do not see it.
  bool misses_first_level(std::uint32_t address);

  /// By array: the accesses, and the misses at one level.
  const std::vector<long long>& accesses() const { return accesses_; }
  const std::vector<long long>& misses(size_t level) const { return levels_[level].misses; }
  size_t level_count() const { return levels_.size(); }
  /// Accesses by reuse distance in first-level lines: 0, 1, 2–3, 4–7, and so on. First uses come last.
  const std::vector<long long>& reuse() const { return reuse_; }

 private:
  struct Level {
    int shift = 0;
    std::uint32_t sets = 0;
    std::uint32_t ways = 0;
    std::vector<std::uint32_t> lines;  ///< By set, newest first; each is its line + 1.
    std::vector<LruStack> stack;       ///< In place of `lines` when fully associative.
    std::vector<long long> misses;     ///< By array.

    /// Writes the addresses that miss to `missed`, which may be where they are, and returns their number.
    size_t filter(std::span<const std::uint32_t> addresses, std::uint32_t* missed);
  };

  void count_by_array(std::span<const std::uint32_t> addresses, std::vector<long long>& counts) const;

  std::vector<Level> levels_;
  std::vector<std::uint32_t> starts_;
  std::vector<long long> accesses_;
  std::vector<std::uint32_t> missed_;
  std::vector<LruStack> reuse_stack_;
  std::vector<long long> reuse_;
};

/// Throws as CacheSimulator does. Returns the longest line.
int check_cache(const std::vector<CacheLevel>& levels);

}  // namespace polyplay
