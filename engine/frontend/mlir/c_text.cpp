#include "frontend/mlir/c_text.h"

#include <algorithm>
#include <cctype>
#include <limits>

#include "frontend/c/library.h"
#include "program/program.h"

namespace polyplay::mlir {

void CText::append(const CText& part, int needed) {
  const bool is_loose = part.precedence < needed;
  if (is_loose) text += '(';
  for (const Derivation& own : part.derivations)
    derivations.push_back({own.begin + size(), own.end + size(), own.origin});
  for (const auto& [offset, words] : part.flags) flags.emplace_back(offset + size(), words);
  text += part.text;
  if (is_loose) text += ')';
  reads |= part.reads;
  calls |= part.calls;
}

CText c_integer(long long value) {
  if (value == std::numeric_limits<long long>::min()) return {"-9223372036854775807 - 1", kAdditive};
  return {std::to_string(value), value < 0 ? kUnary : kPostfix};
}

CText c_binary(const CText& left, std::string_view op, const CText& right, const std::string& flags) {
  CText whole{.precedence = binary_precedence(op)};
  whole.append(left, whole.precedence);
  if (!flags.empty()) whole.flags.emplace_back(whole.size() + 1, flags);
  whole.text.append(" ").append(op).append(" ");
  whole.append(right, whole.precedence + 1);
  return whole;
}

CText c_prefixed(const std::string& prefix, const CText& operand) {
  CText whole{prefix, kUnary};
  whole.append(operand, prefix == "-" ? kPostfix : kUnary);
  return whole;
}

CText c_cast(const std::string& type, const CText& operand) { return c_prefixed("(" + type + ")", operand); }

CText c_call(const std::string& callee, const std::vector<CText>& arguments) {
  CText whole{callee + "("};
  for (const CText& argument : arguments) {
    if (&argument != arguments.data()) whole.text += ", ";
    whole.append(argument);
  }
  whole.text += ")";
  return whole;
}

CText c_choice(const CText& condition, const CText& then, const CText& otherwise) {
  CText whole{.precedence = kConditional};
  whole.append(condition, kLogicalOr);
  whole.text += " ? ";
  whole.append(then, kLogicalOr);
  whole.text += " : ";
  whole.append(otherwise, kConditional);
  return whole;
}

CText c_fold(const std::string& callee, const std::vector<CText>& operands) {
  CText whole = operands[0];
  for (size_t k = 1; k < operands.size(); ++k) whole = c_call(callee, {whole, operands[k]});
  return whole;
}

std::string c_name(std::string_view name) {
  std::string plain;
  for (const char letter : name) {
    if (letter != '%' && letter != '"')
      plain += std::isalnum(static_cast<unsigned char>(letter)) ? letter : '_';
  }
  const auto starts = [&](std::string_view prefix) { return plain.starts_with(prefix); };
  if (plain.empty() || !std::isalpha(static_cast<unsigned char>(plain[0])) ||
      std::ranges::any_of(std::initializer_list<std::string_view>{"arith_", "math_", "unknown_", "opaque_"},
                          starts))
    plain.insert(0, "v");
  const bool is_taken = plain == "min" || plain == "max" || plain == "floord" || plain == "malloc" ||
                        plain == "free" || plain == "defined" || plain == "NULL" || plain == "main" ||
                        frontend::library_type(plain);
  return is_taken ? plain + "_" : Program().safe_spelling(plain);
}

}  // namespace polyplay::mlir
