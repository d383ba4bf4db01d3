// Prints the loop AST: chooses each variable's name and type, and lays out loops and tests.
//
// A loop that stands for a source variable keeps that variable's type if the ranges show that it fits, even
// one step past the end. Other loops count in the wide type.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "codegen/passes/openmp.h"

namespace polyplay::codegen {

class LoopPrinter {
 public:
  LoopPrinter(const Frame& frame, const StatementPrinter& statements, const DirectivePlanner& directives,
              TermPrinter& terms, int& labels);

  Passage print(const std::vector<Code>& list, const Scope& scope);

  /// For C89: what the enclosing block must declare for the loops printed so far.
  std::vector<std::string> declarations() const;

 private:
  /// A loop variable that is declared outside its loop.
  struct Hoisted {
    std::string name;
    IntegerType type;
    bool exists = false;  ///< The function declares it, and has no more use for its value.
  };

  Passage print(const Code& code, const Scope& scope);
  Passage unlabelled(const Code& code, const Scope& scope);
  Passage branch(const Code& code, const Scope& scope);
  Passage let(const Code& code, Scope scope);
  Passage loop(const Code& code, Scope outer);
  Term named_bound(const Code& code, const Term& last, Scope& scope, Passage& declaration);
  std::string test(const Code& code, const Term& variable, const Term& last, const Ranges& ranges);
  std::string increment(const Code& code, const std::string& name, const Ranges& ranges);
  IntegerType type_for(const Code& code, Interval values);
  std::string name_for(const Code& code, const IntegerType& type, const Scope& scope) const;
  bool is_spare(const std::string& name, const IntegerType& type) const;

  const Frame& frame_;
  const StatementPrinter& statements_;
  const DirectivePlanner& directives_;
  TermPrinter& terms_;
  int& labels_;
  std::set<std::string> variable_names_;
  std::vector<Hoisted> hoisted_;
  std::vector<std::string> counters_;  ///< The name of each `for` printed so far.
};

}  // namespace polyplay::codegen
