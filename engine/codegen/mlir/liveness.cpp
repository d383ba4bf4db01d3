#include "codegen/mlir/liveness.h"

#include <ranges>

namespace polyplay::codegen::to_mlir {
namespace {

bool assigns_variable(const Value& value) {
  return value.kind == Value::kAssign && value.operands[0].kind == Value::kSymbol;
}

void add_reads(const Value& value, Symbols& live) {
  for_each_node(value, [&](const Value& node) {
    if (node.kind == Value::kSymbol) live.insert(node.symbol);
    collect_symbols(node.term, live);
  });
}

}  // namespace

void step_back(const Code& code, Symbols& live) {
  if (code.kind == Code::kEvaluate && assigns_variable(code.values[0]) && code.values[0].op == Op::kNone) {
    live.erase(code.values[0].operands[0].symbol);
    return add_reads(code.values[0].operands[1], live);
  }
  if (code.kind == Code::kFor) {
    live.merge(live_before(code.body, {}));
  } else if (code.kind == Code::kIf) {
    Symbols otherwise = live_before(code.otherwise, live);
    live = live_before(code.body, std::move(live));
    live.merge(otherwise);
  } else {
    live = live_before(code.body, std::move(live));
  }
  if (code.declares() || code.kind == Code::kFor || code.kind == Code::kLet) live.erase(code.symbol);
  for (const Value& value : code.values) add_reads(value, live);
  for (const Term& term : {code.value, code.step, code.last.value_or(Term())}) collect_symbols(term, live);
}

Symbols live_before(const std::vector<Code>& list, Symbols live) {
  for (const Code& code : std::views::reverse(list)) step_back(code, live);
  return live;
}

Symbols assigned_in(const Code& code, const Symbols& by_original) {
  Symbols assigned;
  for_each_code(code, [&](const Code& part) {
    if (part.kind == Code::kFallback || part.kind == Code::kOriginal)
      assigned.insert(by_original.begin(), by_original.end());
    for (const Value& value : part.values) {
      for_each_node(value, [&](const Value& node) {
        if (assigns_variable(node)) assigned.insert(node.operands[0].symbol);
      });
    }
  });
  return assigned;
}

}  // namespace polyplay::codegen::to_mlir
