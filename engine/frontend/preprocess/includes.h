// An `#include`'s name to the header's path among the files that the caller gave.
#pragma once

#include <optional>

#include "frontend/frontend.h"

namespace polyplay::frontend {

/// Looks beside `includer` if the name is in quotes, then in each `-I` folder. Each path tried in vain
/// goes into `wanted_files`.
std::optional<std::string> find_header(const std::string& name, bool in_quotes, const std::string& includer,
                                       const ReadOptions& options, std::set<std::string>& wanted_files);

}  // namespace polyplay::frontend
