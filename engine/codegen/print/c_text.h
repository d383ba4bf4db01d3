// Just enough of C's lexical rules to put new text into old.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace polyplay::codegen {

struct Token {
  int offset = 0;
  std::string_view text;

  int end() const { return offset + static_cast<int>(text.size()); }
  bool is_name() const;
  bool is_number() const;
};

/// Without comments. The tokens point into `text`.
std::vector<Token> tokens_of(std::string_view text);

/// Every identifier, except the names of members.
std::set<std::string> names_in(std::string_view text);

/// Without their line ends.
std::vector<std::string> lines_of(std::string_view text);

std::string_view indentation_of(std::string_view line);

std::string joined(const std::vector<std::string>& parts, std::string_view separator);

}  // namespace polyplay::codegen
