// A source taken through its steps to code, and an interpreter for that code.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysed.h"
#include "codegen/codegen.h"
#include "codegen/ir/code.h"

namespace polyplay {

using Point = std::vector<long long>;
using Values = std::map<std::string, long long>;

/// One instance, and the variables of the generated loops around it.
struct Visit {
  std::string statement;
  Point iterators;
  Point loops;
};

/// The term's value, with C's rounding.
codegen::Wide evaluate(const codegen::Term& term, const std::map<int, codegen::Wide>& symbols);

class Generated {
 public:
  /// The source is C, or isl notation. Throws Error as the stages do.
  explicit Generated(const std::string& source, const std::string& steps = "");

  std::string nest(const CodeOptions& options = {}) const;
  std::vector<CodeLine> lines() const;
  std::string file(const CodeOptions& options = {}) const;
  /// The first region's loop IR after that pass.
  std::string after(const std::string& pass, const CodeOptions& options = {}) const;
  /// The instances that the loop IR runs, in order.
  std::vector<Visit> run(const Values& parameters = {}) const;
  const Model& model() const { return model_; }

 private:
  Program program_;
  Model model_;
  std::vector<Dependences> dependences_;
  std::vector<Schedule> schedules_;
};

/// The diagnostic with which generating the file fails.
Error failure_of(const std::string& source, const std::string& steps = "");

int occurrences(const std::string& text, const std::string& part);

}  // namespace polyplay
