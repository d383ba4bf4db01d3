// The JSON type of requests and results. Keys keep the order in which they were added.
#pragma once

#include <nlohmann/json.hpp>

namespace polyplay {

using Json = nlohmann::ordered_json;

}  // namespace polyplay
