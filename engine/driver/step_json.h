// Steps in their JSON form: `tile i j size=4,8` is {"verb": "tile", "loops": ["i", "j"], "size": [4, 8]}.
#pragma once

#include <string>

#include "driver/json.h"
#include "transform/transform.h"

namespace polyplay {

Json to_json(const Step& step);

/// The script's text, one step a line. Throws Error(Failure::kUsage) for what is not a list of steps.
std::string script_from_json(const Json& steps);

}  // namespace polyplay
