// Headers of dependencies, compiled once for all of the engine's files.
#pragma once

// clang-format off
#include <isl/cpp.h>
// clang-format on

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <numeric>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>
