// Names for what the model adds to a program, and for the program's parts in messages.
#pragma once

#include "program/program.h"

namespace polyplay::model {

/// Hands out names that neither the program nor the model has yet.
class NameSupply {
 public:
  explicit NameSupply(const Program& program) : program_(program) {}

  std::string fresh(const std::string& wanted);

 private:
  const Program& program_;
  std::set<std::string> taken_;
};

/// The name as isl's parser will take it.
std::string isl_name(const std::string& name);

/// The expression as the user wrote it, in backticks.
std::string quote(const Expr& expr);

}  // namespace polyplay::model
