// Lines and lists of text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace polyplay::codegen {

/// Without their line ends.
std::vector<std::string> lines_of(std::string_view text);

std::string_view indentation_of(std::string_view line);

std::string joined(const std::vector<std::string>& parts, std::string_view separator);

}  // namespace polyplay::codegen
