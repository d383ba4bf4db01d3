// Feeds any bytes to the whole engine as MLIR or as JSCoP, and checks the answer.
#pragma once

#include <string_view>

#include "driver/byte_strings.h"
#include "driver/engine.h"
#include "driver/json.h"
#include "promises.h"

namespace polyplay::fuzz {

/// Returns whether the text gave code. `form` is as in `--from`.
inline bool generate_from_anything(std::string_view bytes, const std::string& form) {
  // A JSCoP file without steps would only be copied.
  const Json request = {
      {"op", "codegen"}, {"source", to_byte_string(std::string(bytes))},     {"bytes", true},
      {"from", form},    {"steps", form == "jscop" ? "tile i0 size=2" : ""}, {"workSeconds", 10}};
  const std::string answer = handle_request(request.dump());
  require(answer.find("\"internal-error\"") == std::string::npos, "the engine has no fault of its own",
          answer);
  const Json result = Json::parse(answer);
  require(result.contains("code") == (result["status"] == 0), "only success has code", result.dump());
  require(result.contains("code") || !result["diagnostics"].empty(), "a failure has a reason", result.dump());
  return result.contains("code");
}

}  // namespace polyplay::fuzz
