// The libFuzzer target for the C reader, or with FUZZ_FORM=json in the environment for the JSON reader.
#include "readers.h"

#include <cstdint>
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using polyplay::InputForm;
  static const char* const kForm = std::getenv("FUZZ_FORM");
  polyplay::fuzz::read_anything(
      {reinterpret_cast<const char*>(data), size},
      kForm && kForm == std::string_view("json") ? InputForm::kJson : InputForm::kC);
  return 0;
}
