#include "model/names.h"

#include <algorithm>
#include <array>

namespace polyplay::model {

std::string NameSupply::fresh(const std::string& wanted) {
  std::string name = program_.safe_spelling(wanted);
  for (int suffix = 0; program_.names.contains(name) || !taken_.insert(name).second; ++suffix) {
    name = program_.safe_spelling(wanted + "_" + std::to_string(suffix));
  }
  return name;
}

std::string isl_name(const std::string& name) {
  constexpr std::array<std::string_view, 18> kReserved{
      "and",   "ceil", "ceild", "exists", "false", "floor", "floord", "implies", "infinity",
      "infty", "max",  "min",   "mod",    "nan",   "not",   "or",     "rat",     "true"};
  std::string lower = name;
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return std::ranges::count(kReserved, lower) > 0 ? name + "_" : name;
}

std::string quote(const Expr& expr) {
  constexpr size_t kLongest = 60;
  std::string text = to_c(expr);
  if (text.size() > kLongest) {
    size_t cut = kLongest;
    while ((text[cut] & 0xC0) == 0x80) --cut;
    text = text.substr(0, cut) + "…";
  }
  return "`" + text + "`";
}

}  // namespace polyplay::model
