#include "model/statements/long_running.h"

#include <algorithm>

#include "frontend/c/library.h"
#include "frontend/c/walk.h"

namespace polyplay::model {
namespace {

/// Helpers that are nested deeper may well be recursive.
constexpr int kDeepestHelper = 3;

bool holds_loop_or_jump(const Construct& construct) {
  return construct.header >= 0 || construct.kind == Construct::kJump ||
         std::ranges::any_of(construct.children, holds_loop_or_jump);
}

Statement::Length length_of_call(const Program& program, const Expr& call, int depth) {
  const Variable* callee = callee_of(call);
  if (callee == nullptr) return Statement::kUnbounded;
  const auto helper = std::ranges::find(program.functions, callee, &Function::name);
  if (helper == program.functions.end()) {
    const std::optional<frontend::LibraryFunction> known = frontend::library_function(callee->name);
    if (known && !known->returns) return Statement::kPlain;
    return known && known->effect == CallEffect::kNone ? Statement::kMathematics : Statement::kUnbounded;
  }
  if (depth == kDeepestHelper || holds_loop_or_jump(helper->body)) return Statement::kUnbounded;
  Statement::Length length = Statement::kHelper;
  frontend::for_each_node(*helper, [&](const Expr& part) {
    if (part.kind == Expr::kCall && length != Statement::kUnbounded)
      length = std::max(length, length_of_call(program, part, depth + 1));
  });
  return length;
}

}  // namespace

Statement::Length length_of(const Program& program, const Flow& flow, NodeId entry,
                            const std::vector<const Item*>& items) {
  Statement::Length length = Statement::kPlain;
  for (const Item* item : items) {
    if (flow.nodes[item->node].loop != flow.nodes[entry].loop) return Statement::kUnbounded;
    if (item->calls) {
      for_each_part(*item->expr, [&](const Expr& part) {
        if (part.kind == Expr::kCall) length = std::max(length, length_of_call(program, part, 0));
      });
    }
    const bool has_wide_access =
        std::ranges::any_of(item->memory, [](const MemoryUse& use) { return use.type == nullptr; });
    if (has_wide_access && length != Statement::kHelper) return Statement::kUnbounded;
  }
  return length;
}

}  // namespace polyplay::model
