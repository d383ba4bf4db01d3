// Visits a function's expressions.
#pragma once

#include <functional>

#include "program/program.h"

namespace polyplay::frontend {

using Visit = std::function<void(const Expr&)>;

/// Each instruction's effect and each terminator's value.
inline void for_each_root(const Function& function, const Visit& visit) {
  for (const Block& block : function.blocks) {
    for (const Instruction& instruction : block.instructions) {
      if (instruction.effect) visit(*instruction.effect);
    }
    if (block.terminator.value) visit(*block.terminator.value);
  }
}

inline void for_each_node(const Function& function, const Visit& visit) {
  for_each_root(function, [&](const Expr& root) { for_each_part(root, visit); });
}

/// The function that a call names; null for any other expression, and for a call through a pointer.
inline const Variable* callee_of(const Expr& expr) {
  const Variable* callee = expr.kind == Expr::kCall ? expr.operands[0]->variable : nullptr;
  return callee && callee->type->kind == Type::kFunction ? callee : nullptr;
}

inline const Construct& compound_of(const Function& function, const Site& site) {
  const Construct* construct = &function.body;
  for (const int index : site.path) construct = &construct->children[index];
  return *construct;
}

inline SourceRange range_of(const Function& function, const Site& site) {
  const Construct& compound = compound_of(function, site);
  return join(compound.children[site.first].range, compound.children[site.last - 1].range);
}

}  // namespace polyplay::frontend
