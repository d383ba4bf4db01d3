// The machine that `auto` and vector widths are chosen for. It changes choices only: the output is right on
// every machine.
#pragma once

#include <string_view>

namespace polyplay {

struct Target {
  std::string_view name;
  long long first_cache_bytes = 0;  ///< Of one core, like the next.
  long long second_cache_bytes = 0;
  int vector_bytes = 0;
  int vector_registers = 0;
  /// The threads that a parallel loop should have iterations for.
  long long threads = 16;
  /// About as many simple statements run in the time that it takes to start and to join a team of threads.
  long long fork_cost = 32768;
  /// With fewer statements to run, the data fits the caches, and tiles and buffers cost more than they gain.
  long long small_work = 32768;
};

/// Each has the smallest caches that are common with its instruction set. The default comes first.
inline constexpr Target kTargets[] = {
    {"avx2", 32 << 10, 256 << 10, 32, 16}, {"sse2", 32 << 10, 256 << 10, 16, 16},
    {"avx512", 32 << 10, 1 << 20, 64, 32}, {"neon", 64 << 10, 512 << 10, 16, 32},
    {"wasm", 32 << 10, 256 << 10, 16, 16},
};

}  // namespace polyplay
