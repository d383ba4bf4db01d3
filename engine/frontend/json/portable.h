// One function's types and expressions, rewritten to stand without the file round them: no typedef or
// macro names a type, and no two variables share a name.
#pragma once

#include <map>

#include "program/program.h"

namespace polyplay::frontend {

/// Each method throws Error for what a JSON Program cannot hold.
class Portable {
 public:
  /// The variables of `counters` may share names with each other, as the counters of two loops do.
  Portable(const Program& program, std::set<const Variable*> counters)
      : program_(program), counters_(std::move(counters)) {}

  /// The variable under its new name and type.
  const Variable& variable(const Variable& original);
  std::string text(const Expr& expr) { return to_c(*rewrite(expr)); }
  TypePtr type(const Type& original, SourceRange range);

  /// The variables met so far, in order of declaration.
  std::vector<const Variable*> originals() const;
  /// Declarations of the structures met so far, each after those that it holds.
  const std::vector<std::string>& records() const { return records_; }
  /// New parameters, for the inner extents of arrays that nothing declares.
  const std::vector<std::string>& extents() const { return extents_; }

 private:
  ExprPtr rewrite(const Expr& expr);
  TypePtr with_extents(const Type& original, const std::string& array, int dimension);
  std::string record_name(const Record& record, SourceRange range);
  std::string fresh(const std::string& stem);

  const Program& program_;
  std::set<const Variable*> counters_;
  std::map<int, Variable> variables_;
  std::map<std::string, bool> taken_;  ///< With whether counters hold it.
  std::map<const Record*, std::string> record_names_;
  std::vector<std::string> records_;
  std::vector<std::string> extents_;
  int depth_ = 0;
  int types_ = 0;
};

}  // namespace polyplay::frontend
