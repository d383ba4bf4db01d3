#include "model/statements/long_running.h"

#include <algorithm>

#include "frontend/c/library.h"

namespace polyplay::model {
namespace {

bool is_quick_call(const Program& program, const Expr& call) {
  const Variable* callee = callee_of(call);
  if (callee == nullptr || std::ranges::count(program.functions, callee, &Function::name) > 0) return false;
  const std::optional<frontend::LibraryFunction> known = frontend::library_function(callee->name);
  return known && (known->effect == CallEffect::kNone || !known->returns);
}

}  // namespace

bool may_run_long(const Program& program, const Flow& flow, NodeId entry,
                  const std::vector<const Item*>& items) {
  return std::ranges::any_of(items, [&](const Item* item) {
    bool is_long =
        flow.nodes[item->node].loop != flow.nodes[entry].loop ||
        std::ranges::any_of(item->memory, [](const MemoryUse& use) { return use.type == nullptr; });
    if (item->calls)
      for_each_part(*item->expr, [&](const Expr& part) {
        is_long |= part.kind == Expr::kCall && !is_quick_call(program, part);
      });
    return is_long;
  });
}

}  // namespace polyplay::model
