// The loops that copy between an array and a buffer.
//
// isl generates them once, with the values of the loops around as parameters. They are then put wherever the
// scan has marked the start or the end of an iteration, so they add little to the work of the main scan.
#pragma once

#include "codegen/analysis/cells.h"

namespace polyplay::codegen {

class CopyLoops {
 public:
  /// `copies` is the buffer's `copy_in` or its `copy_out`.
  CopyLoops(const Frame& frame, const BufferLayout& cells, const isl::map& copies);

  /// Makes the statement for one cell, given its position and the subscripts of its element.
  using Copy = std::function<Code(const Term&, const std::vector<Term>&)>;
  /// For the iteration in which the loops around have these values. They visit the cells in order.
  std::vector<Code> at(const std::vector<Term>& times, const Copy& copy, int& next_symbol) const;

 private:
  const Frame& frame_;
  const BufferLayout& cells_;
  isl::ast_node ast_;
};

}  // namespace polyplay::codegen
