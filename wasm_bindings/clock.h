// The clock behind support/deadline.h, in WebAssembly. It has no thread, so busy code has to look at it.
#pragma once

namespace polyplay::request_clock {

/// Only the time between these is reported.
void start();
void stop();

/// Reports the time. If the engine works on well past its deadline, this traps, and the host starts another.
void look();

/// Cheap enough for each allocation.
inline void tick() {
  constexpr unsigned kTicksPerLook = 1024;
  static unsigned ticks = 0;
  if (++ticks % kTicksPerLook == 0) look();
}

}  // namespace polyplay::request_clock
