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

Error too_many_statements(SourceRange range) {
  return {Failure::kLimit,
          "too-many-statements",
          "This region has more than " + std::to_string(limits::kStatements) + " statements.",
          range,
          {kMarkAPart}};
}

}  // namespace polyplay::model
