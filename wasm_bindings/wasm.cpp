// The engine's exports in WebAssembly. wasm_bindings/src/worker/module.ts calls them.
#include <string>

#include "clock.h"
#include "driver/engine.h"
#include "driver/run_json.h"

/// Takes and returns JSON in UTF-8. The caller owns `request`; the result lasts until the next call.
extern "C" const char* polyplay_request(const char* request) {
  static std::string result;
  polyplay::request_clock::start();
  result = polyplay::handle_request(request);
  polyplay::request_clock::stop();
  return result.c_str();
}

/// Feeds the cache simulation that a request has started. False if memory ran out.
extern "C" bool polyplay_feed(const std::uint32_t* addresses, size_t count) {
  return polyplay::feed_simulation({addresses, count});
}
