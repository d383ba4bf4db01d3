// Reports the time while isl works. isl has no hook for this, so the linker routes two of its frequent
// internal calls through here.
#include "clock.h"

#include <emscripten.h>

#include <algorithm>
#include <cstddef>

#include "support/deadline.h"

// Only Node tells processor time, without which a busy machine would run into the limit early.
// clang-format off
EM_JS(double, processor_milliseconds, (), {
  const use = globalThis.process && globalThis.process.cpuUsage && globalThis.process.cpuUsage();
  return use ? (use.user + use.system) / 1000 : performance.now();
})
// clang-format on

namespace {

constexpr unsigned kCallsPerLook = 256;
constexpr double kShortestMilliseconds = 50;
/// A longer gap between two looks is taken for a sleeping machine.
constexpr double kLongestMilliseconds = 4000;

double last_wall = 0;
double last_processor = 0;

void report_time() {
  static unsigned calls = 0;
  if (++calls % kCallsPerLook != 0) return;
  const double wall = emscripten_get_now();
  if (wall - last_wall < kShortestMilliseconds) return;
  // Processor time counts other threads too, so it can run ahead of the wall clock.
  const double processor = processor_milliseconds();
  polyplay::deadline::spend(std::min({wall - last_wall, processor - last_processor, kLongestMilliseconds}) /
                            1000);
  last_wall = wall;
  last_processor = processor;
}

}  // namespace

void polyplay::restart_clock() {
  last_wall = emscripten_get_now();
  last_processor = processor_milliseconds();
}

extern "C" {

int __real_isl_ctx_next_operation(isl_ctx* context);
void* __real_isl_calloc_or_die(isl_ctx* context, std::size_t count, std::size_t bytes);

int __wrap_isl_ctx_next_operation(isl_ctx* context) {
  report_time();
  return __real_isl_ctx_next_operation(context);
}

void* __wrap_isl_calloc_or_die(isl_ctx* context, std::size_t count, std::size_t bytes) {
  report_time();
  return __real_isl_calloc_or_die(context, count, bytes);
}
}
