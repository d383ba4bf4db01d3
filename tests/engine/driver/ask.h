// Requests as the bindings make them.
#pragma once

#include <gtest/gtest.h>

#include "driver/engine.h"
#include "driver/json.h"

namespace polyplay {

inline Json ask(const std::string& op, Json request) {
  request["op"] = op;
  return Json::parse(handle_request(request.dump()));
}

}  // namespace polyplay
