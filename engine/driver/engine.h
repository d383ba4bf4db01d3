// The engine's one entry point. wasm_bindings/src/protocol.ts describes the requests and the results.
#pragma once

#include <string>

namespace polyplay {

/// JSON in, JSON out. Never throws: a failure is a result with diagnostics. Stages are cached by their
/// input between calls.
std::string handle_request(const std::string& request);

}  // namespace polyplay
