// The libFuzzer target for scripts of steps.
#include "steps.h"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  polyplay::fuzz::apply_anything({reinterpret_cast<const char*>(data), size});
  return 0;
}
