// The libFuzzer target from text to code, for JSCoP if FUZZ_FORM=jscop is in the environment and else for
// MLIR.
#include "forms.h"

#include <cstdint>
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const kForm = std::getenv("FUZZ_FORM");
  polyplay::fuzz::generate_from_anything({reinterpret_cast<const char*>(data), size},
                                         kForm && kForm == std::string_view("jscop") ? "jscop" : "mlir");
  return 0;
}
