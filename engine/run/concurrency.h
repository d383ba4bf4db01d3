// The loops that the exported C asks OpenMP to run at once, read from its own pragmas.
//
// A run has one thread. So its *concurrent* kernel runs each such loop backward, gives `private` scalars a
// wrong value at the start of each iteration, and tells the host of each access, which finds the races.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "run/site.h"

namespace polyplay::run {

/// A call that a run puts at the start of each fallback. Its argument is a bit to set in kFallbackCell.
inline constexpr std::string_view kFallbackMarker = "polyplay_fallback";

struct ConcurrentLoop {
  SourceRange range;
  std::set<std::string> privates;  ///< Each iteration may start with any value of these.
  std::set<std::string> copied;    ///< Those in `firstprivate`.
  std::set<std::string> reduced;
};

struct Concurrency {
  /// Leaves out fallbacks, and the author's own loops, which `original` has.
  Concurrency(const Site& site, std::string_view original);

  std::map<BlockId, ConcurrentLoop> loops;  ///< By Construct::header.
  std::set<std::string> slices;             ///< The pointers to memory that a thread has to itself.
  std::vector<SourceRange> exclusive;       ///< Statements under `atomic` or `critical`.
};

/// What follows `#pragma omp` on the line just above the statement; empty if that is no such line.
std::string_view directive_above(const Sources& sources, const Construct& statement);

/// Whether it is a `simd` without `safelen`. With that clause, iterations may depend on each other.
bool has_independent_lanes(std::string_view directive);

}  // namespace polyplay::run
