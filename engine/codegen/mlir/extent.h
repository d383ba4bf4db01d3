// The operations of the MLIR file that a region of the C text stands for.
//
// Most have no statement of their own, since the reader wrote them out where they are used. If later code
// uses one of those, it must outlive the region's text, and so it moves before the new code or is repeated
// after it.
#pragma once

#include "model/scop.h"
#include "program/mlir.h"

namespace polyplay::codegen::to_mlir {

struct Extent {
  using Operations = std::vector<const mlir::Operation*>;

  SourceRange range;  ///< In file 0.
  const mlir::Body* body = nullptr;
  Operations before;    ///< Those that need nothing that the region computes.
  Operations original;  ///< The others.
  Operations after;
  /// What the region's statements compute for later code, or for the operations in `after`.
  std::vector<const mlir::SsaValue*> results;
  std::vector<const mlir::SsaValue*> escaping;  ///< All that it defines and that is used there.

  bool defines(const mlir::SsaValue& value) const { return range.contains(value.range); }
};

Extent extent_of(const mlir::Module& module, const Scop& scop);

}  // namespace polyplay::codegen::to_mlir
