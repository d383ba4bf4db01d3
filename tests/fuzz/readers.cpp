// The libFuzzer target for the C reader, or with FUZZ_FORM=cpp, json or mlir for that reader.
#include "readers.h"

#include <cstdint>
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using polyplay::InputForm;
  static const std::string_view kForm = std::getenv("FUZZ_FORM") ? std::getenv("FUZZ_FORM") : "";
  polyplay::fuzz::read_anything({reinterpret_cast<const char*>(data), size},
                                kForm == "json"   ? InputForm::kJson
                                : kForm == "mlir" ? InputForm::kMlir
                                : kForm == "cpp"  ? InputForm::kCpp
                                                  : InputForm::kC);
  return 0;
}
