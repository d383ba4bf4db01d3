// Pieces of the C text that stands for an MLIR file, each with the places in that file that it came from.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "program/mlir.h"
#include "program/operators.h"

namespace polyplay::mlir {

struct CText {
  std::string text;
  int precedence = kPostfix;
  std::vector<Derivation> derivations;
  std::vector<std::pair<int, std::string>> flags;  ///< As in Module::flags.
  bool reads = false;  ///< It loads or calls, so its place among the stores matters.
  bool calls = false;

  int size() const { return static_cast<int>(text.size()); }
  /// Adds `part`, in parentheses unless it binds at least this tightly.
  void append(const CText& part, int needed = kComma);
  /// Says that all from `begin` on stands for `origin`.
  void derive(SourceRange origin, int begin = 0) { derivations.push_back({begin, size(), origin}); }
};

CText c_integer(long long value);
CText c_binary(const CText& left, std::string_view op, const CText& right, const std::string& flags = "");
/// `prefix` is an operator or a cast.
CText c_prefixed(const std::string& prefix, const CText& operand);
CText c_cast(const std::string& type, const CText& operand);
CText c_call(const std::string& callee, const std::vector<CText>& arguments);
CText c_choice(const CText& condition, const CText& then, const CText& otherwise);
/// `callee`, which takes two, applied to all.
CText c_fold(const std::string& callee, const std::vector<CText>& operands);

/// The name with only the characters that C allows, and clear of those that the reader makes up.
std::string c_name(std::string_view name);

}  // namespace polyplay::mlir
