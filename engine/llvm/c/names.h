// Turns any text into a C identifier that nothing else in its scope has.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace polyplay::ir {

/// `text` with an underscore for each character that C forbids, and after a keyword or a standard macro.
std::string c_identifier(std::string_view text);

class Names {
 public:
  void reserve(const std::string& name) { taken_.insert(name); }
  bool is_taken(const std::string& name) const { return taken_.contains(name); }
  /// `c_identifier(wanted)`, with `_1`, `_2`, … appended if that is taken.
  std::string claim(std::string_view wanted);

 private:
  std::set<std::string> taken_;
  std::map<std::string, int> last_suffix_;
};

}  // namespace polyplay::ir
