// The loop IR without the parts that only a C compiler could read, so that it can be printed in SSA form.
//
// No value is kWritten, kText or kName any longer, and each variable has a symbol of its own. An instance is
// a kEvaluate, and a box is code like any other: its loops are kFor with the values first, step and end.
#pragma once

#include "codegen/frame.h"
#include "codegen/ir/code.h"

namespace polyplay::codegen::to_mlir {

struct PlainVariable {
  std::string name;
  TypePtr type;                     ///< Null for the variable of a generated loop.
  const Variable* outer = nullptr;  ///< Set if the code does not declare it.
};

struct PlainCode {
  std::vector<Code> code;
  std::map<int, PlainVariable> variables;  ///< By symbol.
};

/// `kept` are variables that need a symbol even if the code does not use them.
PlainCode make_plain(const Frame& frame, const Nest& nest, const std::vector<const Variable*>& kept);

/// The Error for a part of a region that has no form in MLIR.
Error unprintable(const std::string& what, SourceRange range);

}  // namespace polyplay::codegen::to_mlir
