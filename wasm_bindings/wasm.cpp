// The engine's one export in WebAssembly. wasm_bindings/src/worker/module.ts calls it.
#include <string>

#include "driver/engine.h"

/// Takes and returns JSON in UTF-8. The caller owns `request`; the result lasts until the next call.
extern "C" const char* polyplay_request(const char* request) {
  static std::string result;
  result = polyplay::handle_request(request);
  return result.c_str();
}
