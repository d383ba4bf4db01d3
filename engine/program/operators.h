// How tightly C's operators bind, for the parsers and the printer.
#pragma once

#include <string_view>
#include <utility>

namespace polyplay {

enum Precedence { kComma = 1, kAssignment, kConditional, kLogicalOr, kUnary = 14, kPostfix };

/// From kLogicalOr up for a binary operator, else 0. The comma and assignments count as none.
inline int binary_precedence(std::string_view op) {
  static constexpr std::pair<std::string_view, int> kLevels[] = {
      {"+", 12}, {"-", 12}, {"*", 13},  {"/", 13},  {"%", 13}, {"<", 10}, {">", 10}, {"<=", 10}, {">=", 10},
      {"==", 9}, {"!=", 9}, {"<<", 11}, {">>", 11}, {"&", 8},  {"^", 7},  {"|", 6},  {"&&", 5},  {"||", 4}};
  for (const auto& [text, level] : kLevels) {
    if (text == op) return level;
  }
  return 0;
}

inline bool is_comparison(std::string_view op) {
  const int level = binary_precedence(op);
  return level == 9 || level == 10;
}

}  // namespace polyplay
