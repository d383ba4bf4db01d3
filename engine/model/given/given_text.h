// isl's parser, with errors that point into the user's text.
#pragma once

#include <string>
#include <vector>

#include "support/diagnostic.h"
#include "support/isl.h"

namespace polyplay::given {

/// Text in isl notation, and where it stands.
struct Notation {
  std::string text;
  SourceRange range;
};

[[noreturn]] void reject(SourceRange range, const std::string& message, std::vector<std::string> notes = {});

/// Remembers the parameters that it has seen, so that later text need not declare them again.
class Parser {
 public:
  void declare(const std::string& parameter);
  const std::vector<std::string>& parameters() const { return parameters_; }

  isl::union_set set(const Notation& notation);
  isl::union_map map(const Notation& notation);
  /// A set of parameter values.
  isl::set context(const Notation& notation);
  isl::schedule tree(const Notation& notation);

 private:
  void declare_all(const isl::space& space);
  Notation with_parameters(const Notation& notation, int& added) const;

  std::vector<std::string> parameters_;
};

/// Whether the text is a schedule tree, in isl's YAML.
bool is_tree(const std::string& text);
/// Whether the text is a map, where a set could stand too.
bool is_map(const std::string& text);

}  // namespace polyplay::given
