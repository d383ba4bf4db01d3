// The clock behind support/deadline.h, in WebAssembly.
#pragma once

namespace polyplay {

/// Time before this call is not reported.
void restart_clock();

}  // namespace polyplay
