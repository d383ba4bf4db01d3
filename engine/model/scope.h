// Where a region is in its program: the input that is the same in every attempt at modelling it.
#pragma once

#include <span>

#include "model/model.h"
#include "model/symbolic/variables.h"

namespace polyplay::model {

/// Sibling statements.
using Run = std::span<const Construct>;

class Summaries;

struct Scope {
  const Program& program;
  const Function& function;
  const FunctionFacts& facts;
  const ModelOptions& options;
  Summaries& summaries;  ///< Of helpers, which are made when a call first needs them.
  Run run;
  SourceRange range;
  BlockId entry = 0;
  BlockId exit = 0;
  bool is_marked = false;              ///< It lies in a `#pragma scop`, and so needs no loop if it has none.
  std::vector<const Pragma*> pragmas;  ///< Of the statements that it lies in.
  bool is_helper = false;              ///< It is a whole function that is being summarised.
};

/// The loop statement, in the run or below it, that has this header; else null.
const Construct* find_loop(Run run, BlockId header);

/// Itself included.
std::set<BlockId> blocks_reached_from(const Function& function, BlockId first);

/// The next step for a region that is past a limit.
inline constexpr const char* kMarkAPart = "Put `#pragma scop` and `#pragma endscop` round a smaller part.";

/// The error for a region with more than limits::kStatements statements.
Error too_many_statements(SourceRange range);

}  // namespace polyplay::model
