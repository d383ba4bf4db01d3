// The code that a run executes: the site that holds a region, and the functions that it calls.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/scop.h"
#include "program/program.h"

namespace polyplay::run {

/// Names a site so that it can be found again in the generated file.
struct SiteName {
  std::string function;
  std::optional<size_t> index;  ///< In Function::marked_sites. Absent for the whole function.
  /// In place of both: the statements in this text. A function of C++ may make objects, which a run cannot.
  SourceRange text;
};

struct Site {
  Site(const Program& program, const SiteName& name);

  const Function* definition_of(const Variable& callee) const;

  /// The parameter's text in terms of the inputs' names: `v_size` for `v.size()`.
  std::string text_of(const Parameter& parameter) const;

  const Program& program;
  const Function* function = nullptr;
  BlockId entry = 0;
  BlockId exit = 0;
  std::vector<const Function*> callees;  ///< Those defined in the file, reached directly or not.
  std::vector<const Variable*> inputs;   ///< What it uses and does not declare, in order of declaration.
  /// What the same input is called in both programs. Inputs of different scopes may share a name.
  std::map<const Variable*, std::string> keys;
  std::set<const Variable*> declared;
  /// For a part of a function: its variables that later code may read. The scalars among them
  /// that the site declares count as inputs, so that they have a place to be compared in.
  std::set<const Variable*> live_after;
  bool is_part = false;
  std::vector<const Expr*> calls;
  std::set<const Variable*> assigned;
  int expressions = 0;  ///< How many it has, to tell whether it is all that its function does.
};

SiteName site_holding(const Program& program, SourceRange region);

/// Throws Error: "`what` cannot be run: `why`."
[[noreturn]] void cannot_run(const std::string& what, const std::string& why, SourceRange range);

}  // namespace polyplay::run
