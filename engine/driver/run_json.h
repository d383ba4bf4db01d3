// The engine's half of a run. wasm_bindings/src/run/plan.ts describes these shapes, and executes them.
#pragma once

#include <cstdint>
#include <span>

#include "driver/locator.h"
#include "run/cache.h"
#include "run/harness.h"

namespace polyplay {

/// `may_round` says that the steps let a floating-point reduction run in any order.
Json plan_json(const run::Kernels& kernels, bool may_round, const std::vector<CacheLevel>& cache,
               const Locator& locator);

/// With `as_bytes`, the code has one byte in each character.
Json harness_json(const run::Harness& harness, bool may_round, bool as_bytes);

// One simulation at a time. Addresses come as they lie in memory, since there may be billions.
void start_simulation(const std::vector<CacheLevel>& cache, const std::vector<std::uint32_t>& starts,
                      bool with_reuse);
/// False if memory ran out.
bool feed_simulation(std::span<const std::uint32_t> addresses) noexcept;
Json finish_simulation();

}  // namespace polyplay
