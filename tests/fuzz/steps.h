// Feeds any bytes to the engine as a script, in its JSON form if they start with `[`, and checks the answer.
#pragma once

#include <string_view>

#include "driver/engine.h"
#include "driver/step_json.h"
#include "promises.h"

namespace polyplay::fuzz {

/// Two nests, with a skewable dependence, a private scalar, a reduction and a triangle.
inline constexpr const char* kNests = R"(
void f(int n, int m, double A[restrict n][m], double B[restrict n], double C[restrict n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < m - 1; j++)
      S: A[i][j] = A[i - 1][j + 1];
  for (int k = 0; k < n; k += 2) {
    double s = 0;
    for (int p = 0; p <= k; p++) s += C[k][p];
    Q: B[k] = s;
  }
})";

inline void check_round_trip(const std::string& text) {
  const Script script = parse_script(text);
  for (const Step& step : script) {
    require(0 <= step.range.begin && step.range.begin < step.range.end && step.range.end <= std::ssize(text),
            "a step lies within its script");
  }
  const std::string printed = to_text(script);
  try {
    require(to_text(parse_script(printed)) == printed, "a printed script has the same words", printed);
  } catch (const Error& error) {
    require(false, "a printed script can be read", error.what());
  }
}

/// Returns whether the steps gave code.
inline bool apply_anything(std::string_view bytes) {
  Json request = {{"op", "codegen"}, {"source", kNests}, {"emit", "openmp"}};
  try {
    if (bytes.starts_with('[')) {
      request["steps"] = Json::parse(bytes, nullptr, false);
      if (!request["steps"].is_array()) return false;
      check_round_trip(script_from_json(request["steps"]));
    } else {
      request["steps"] = bytes;
      check_round_trip(std::string(bytes));
    }
  } catch (const Error& error) {
    require(error.failure == Failure::kUsage || error.failure == Failure::kLimit, "a bad step is bad usage");
    return false;
  }
  const std::string answer = handle_request(request.dump(-1, ' ', false, Json::error_handler_t::replace));
  const Json result = Json::parse(answer);
  require(result["status"] != Failure::kInput, "steps are never the program's fault, nor the engine's",
          answer);
  require(result.contains("code") == (result["status"] == 0), "only success has code", answer);
  require(result.contains("code") || !result["diagnostics"].empty(), "a failure has a reason", answer);
  return result.contains("code");
}

}  // namespace polyplay::fuzz
