// The LLVM module's entry points: one function for WebAssembly, and natively one request a line.
#include <string>

#include "llvm/lower.h"

#ifdef __EMSCRIPTEN__

/// The result belongs to the module, and lasts until the next call.
extern "C" const char* polyplay_request(const char* request) {
  static std::string result;
  result = polyplay::ir::answer(request);
  return result.c_str();
}

#else

#include <iostream>

int main() {
  for (std::string request; std::getline(std::cin, request);)
    std::cout << polyplay::ir::answer(request) << '\n' << std::flush;
}

#endif
