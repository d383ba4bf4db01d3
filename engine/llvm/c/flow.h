// One function as C statements in a control-flow graph, and the steps that take it out of SSA form.
//
// Each PHI starts as a variable of its own, assigned on the edges into its block. Variables that are copies
// of each other, or that the source gave one name, then merge unless one is assigned while the other is
// live (Chaitin et al., "Register allocation via coloring", 1981). So `%sum.next = fadd %sum, %x` with its
// two PHIs is `sum += x` again, and not three statements.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "llvm/c/c_expr.h"
#include "llvm/c/names.h"

namespace polyplay::ir {

struct Variable {
  /// Where `name` comes from. A merged variable keeps the best name, and better names are claimed first.
  enum Naming : std::uint8_t { kSource, kIterator, kNumbered };

  std::string name;
  Naming naming = kNumbered;
  std::string before;  ///< Its declaration is `before`, its name, `after` and its run-time extents.
  std::string after;
  std::vector<ExprPtr> extents;
  IntType type;
  bool is_parameter = false;
  bool may_merge = false;    ///< Its address is never taken, and only whole assignments change it.
  bool is_iterator = false;  ///< Loops that do not overlap share one variable, as they would in C.
};

struct Statement {
  ExprPtr target;  ///< Null for an expression that runs for its effect.
  ExprPtr value;
  int line = 0;
  std::string name;  ///< Its label in the source, if it had one.
};

struct Block {
  enum Exit : std::uint8_t { kGoto, kIf, kSwitch, kReturn, kUnreachable };

  std::string label;
  std::vector<Statement> body;
  Exit exit = kGoto;
  ExprPtr value;
  std::vector<int> targets;  ///< True, then false; or one for each case, then the default.
  std::vector<ExprPtr> cases;
  int line = 0;
};

struct Flow {
  std::vector<Variable> variables;
  std::vector<Block> blocks;  ///< The first is the entry.
};

/// Orders assignments to variables that must act all at once, adding variables to break cycles.
std::vector<Statement> in_sequence(std::vector<Statement> copies, Flow& flow);

/// Merges variables and drops the copies that become needless. Returns what each variable is now part of.
std::vector<int> merge_variables(Flow& flow);

/// Drops the blocks that only jump.
void skip_empty_blocks(Flow& flow);

/// A name for each variable, the same for those that merged.
std::vector<std::string> name_variables(const Flow& flow, const std::vector<int>& merged_into, Names names);

}  // namespace polyplay::ir
