// The memory of a buffer: a flat array over the box around its cells, or a plain variable for a single cell.
#pragma once

#include <string>
#include <vector>

#include "codegen/frame.h"

namespace polyplay::codegen {

/// A coordinate of a cell, as a quotient that is known to be exact.
struct Coordinate {
  Term numerator;
  Wide denominator = 1;
};

struct BufferLayout {
  const Buffer* buffer = nullptr;
  int number = 0;  ///< Its index in Schedule::buffers.
  int array = 0;
  std::string name;
  /// Where a test on data decides which cells are written: an array of the same shape that records which.
  std::string flags;
  TypePtr type;             ///< Of a cell.
  std::vector<Term> lower;  ///< By dimension, in the parameters.
  std::vector<Term> sizes;  ///< These hold wherever a cell is used.
  bool is_on_heap = false;  ///< Otherwise it is small, and of a constant size.

  bool is_variable() const { return sizes.empty() && flags.empty(); }
  /// The sizes, but at least 1 for any parameter values.
  std::vector<Term> extents() const;
  Term position_of(const std::vector<Coordinate>& cell) const;
  Value at(const Term& position) const;
  /// The position of the instance's cell, where it has one, as an expanded scalar's instances do.
  std::vector<Term> cell_of(const Code& instance) const;
  /// Whether the code, or any in it, uses the buffer.
  bool is_used_in(const Code& code) const;
  /// Those of its cells, and of its flags if it has any. A small buffer's are local variables.
  std::vector<Code> declarations() const;
};

/// One for each of the schedule's buffers, in their order.
std::vector<BufferLayout> lay_out_cells(Frame& frame);

/// Whether each iteration of the loop has a buffer of its own.
bool is_renewed_by(const Frame& frame, const Buffer& buffer, const Loop& loop);

/// A buffer that the statement has in place of the array, if any.
const BufferLayout* cells_for(const std::vector<BufferLayout>& all, int statement, int array);

/// The cell that the instance has for one of its accesses; null if that goes to the array.
const CellUse* cell_for(const Code& instance, int access);

}  // namespace polyplay::codegen
