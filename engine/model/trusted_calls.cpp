#include "model/trusted_calls.h"

namespace polyplay::model {

std::vector<Trusted> trusted_calls(const Trace& trace) {
  std::vector<Trusted> trusted;
  const Program& program = trace.scope.program;
  Variables listed;
  bool lists_errno = false;
  const auto note = [&](const Expr& call) {
    if (call.kind != Expr::kCall) return;
    const CallFacts facts = facts_of_call(program, call);
    if (facts.is_presumed_pure && listed.insert(callee_of(call)).second) {
      trusted.push_back({callee_of(call)->name + " is pure",
                         "Nothing declares it, so it is taken to compute a value and to change nothing.",
                         call.range});
    }
    if (facts.sets_errno && !program.reads_errno && !std::exchange(lists_errno, true)) {
      trusted.push_back({"errno is not read",
                         "`" + callee_of(call)->name +
                             "` may set `errno`. This file never reads it, so such calls may move.",
                         call.range});
    }
  };
  for (const Item& item : trace.items) {
    if (item.expr != nullptr) for_each_expr(*item.expr, note);
  }
  return trusted;
}

}  // namespace polyplay::model
