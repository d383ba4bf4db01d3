// The code that a run executes: the site that holds a region, and the functions that it calls.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "program/program.h"

namespace polyplay::run {

/// Names a site so that it can be found again in the generated file.
struct SiteName {
  std::string function;
  size_t index = 0;
};

struct Site {
  Site(const Program& program, const SiteName& name);

  const Function* definition_of(const Variable& callee) const;

  const Program& program;
  const Function* function = nullptr;
  BlockId entry = 0;
  BlockId exit = 0;
  std::vector<const Function*> callees;  ///< Those defined in the file, reached directly or not.
  std::vector<const Variable*> inputs;   ///< What it uses and does not declare, in order of declaration.
  std::vector<const Expr*> calls;
  std::set<const Variable*> assigned;
};

SiteName site_holding(const Program& program, SourceRange region);

/// Throws Error: "`what` cannot be run: `why`."
[[noreturn]] void cannot_run(const std::string& what, const std::string& why, SourceRange range);

}  // namespace polyplay::run
