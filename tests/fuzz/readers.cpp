// The libFuzzer target for the C and JSON readers. docs/input.md says how to build and run it.
#include "readers.h"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  polyplay::fuzz::read_anything({reinterpret_cast<const char*>(data), size});
  return 0;
}
