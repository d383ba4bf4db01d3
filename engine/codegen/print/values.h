// Expressions and statements of the loop IR as C, with only the parentheses that they need.
#pragma once

#include <map>
#include <string>

#include "codegen/ir/code.h"

namespace polyplay::codegen {

class ValuePrinter {
 public:
  explicit ValuePrinter(const Sources& sources) : sources_(sources) {}

  void declare(int symbol, const std::string& name) { names_[symbol] = name; }

  /// In parentheses if it binds more loosely than `needed`. It must hold no kIndex.
  std::string print(const Value& value, int needed = kAssignment) const;
  /// The same, broken into lines at `&&` and `||` if it is long. It starts in the given column.
  std::string condition(const Value& value, size_t column) const;
  /// An instance, in its author's words. It may take several lines.
  std::string statement(const Body& body, const Code& instance) const;
  /// `type name`, for code that declares a variable.
  std::string declarator(const Code& code, const std::string& name) const;

 private:
  std::string unparenthesised(const Value& value) const;
  std::string operation(const Value& value) const;
  void add_replacements(const Value& written, Replacements& replacements) const;

  const Sources& sources_;
  std::map<int, std::string> names_;
};

}  // namespace polyplay::codegen
