#include "clock.h"

#include <emscripten.h>
#include <emscripten/console.h>

#include <algorithm>
#include <string>

#include "support/deadline.h"

// Only Node tells processor time, without which a busy machine would run into the limit early.
// clang-format off
EM_JS(double, processor_milliseconds, (), {
  const use = globalThis.process && globalThis.process.cpuUsage && globalThis.process.cpuUsage();
  return use ? (use.user + use.system) / 1000 : performance.now();
})
// clang-format on

namespace polyplay::request_clock {
namespace {

constexpr double kShortestMilliseconds = 50;
/// A longer gap between two looks is taken for a sleeping machine.
constexpr double kLongestMilliseconds = 4000;
/// For the engine to give up by itself, which names the stage and keeps the caches.
constexpr double kSecondsOfGrace = 0.5;

bool is_running = false;
double last_wall = 0;
double last_processor = 0;

}  // namespace

void start() {
  is_running = true;
  last_wall = emscripten_get_now();
  last_processor = processor_milliseconds();
}

void stop() { is_running = false; }

void look() {
  const double wall = emscripten_get_now();
  if (!is_running || wall - last_wall < kShortestMilliseconds) return;
  // Processor time counts other threads too, so it can run ahead of the wall clock.
  const double processor = processor_milliseconds();
  deadline::spend(std::min({wall - last_wall, processor - last_processor, kLongestMilliseconds}) / 1000);
  last_wall = wall;
  last_processor = processor;
  if (deadline::overrun() <= kSecondsOfGrace) return;
  stop();
  // src/failures.ts reads this.
  emscripten_err(("time limit " + std::to_string(deadline::limit())).c_str());
  __builtin_trap();
}

}  // namespace polyplay::request_clock

// isl can pivot for long without allocating. It has no hook, so the linker routes its count of operations
// here.
extern "C" {

int __real_isl_ctx_next_operation(isl_ctx* context);

int __wrap_isl_ctx_next_operation(isl_ctx* context) {
  polyplay::request_clock::tick();
  return __real_isl_ctx_next_operation(context);
}
}
