// A statement's trees as values of the loop IR, with the slot of each node worked out.
//
// Another build may define a macro differently, so a node beside one takes only what would mean the same
// beside anything: an expression of its own type, in parentheses.
#pragma once

#include "codegen/ir/value.h"
#include "model/scop.h"

namespace polyplay::codegen {

/// One for each tree of each action, in order.
std::vector<Value> trees_of(const Sources& sources, const Statement& statement);

/// The nodes that are alike to `expr`, if a variable can take the place of each. Otherwise none.
std::vector<const Expr*> replaceable_copies(const std::vector<Value>& trees, const Expr& expr);

/// Whether the trees show all that the text does: it has no directive, and names nothing only for its size.
bool shows_all_uses(const Sources& sources, const Body& body);

}  // namespace polyplay::codegen
