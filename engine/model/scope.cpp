#include "model/scope.h"

#include "support/limits.h"

namespace polyplay::model {

const Construct* find_loop(Run run, BlockId header) {
  for (const Construct& construct : run) {
    if (construct.header == header) return &construct;
    if (const Construct* inner = find_loop(construct.children, header)) return inner;
  }
  return nullptr;
}

std::set<BlockId> blocks_reached_from(const Function& function, BlockId first) {
  std::set<BlockId> seen;
  for (std::vector<BlockId> stack{first}; !stack.empty();) {
    const BlockId block = stack.back();
    stack.pop_back();
    if (!seen.insert(block).second) continue;
    const std::vector<BlockId>& targets = function.blocks[block].terminator.targets;
    stack.insert(stack.end(), targets.begin(), targets.end());
  }
  return seen;
}

Error too_many_statements(SourceRange range) {
  return {Failure::kLimit,
          "too-many-statements",
          "This region has more than " + std::to_string(limits::kStatements) + " statements.",
          range,
          {kMarkAPart}};
}

}  // namespace polyplay::model
