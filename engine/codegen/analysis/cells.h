// Storage for an expanded scalar: a flat array over the bounding box of its cells, counted in their strides.
//
// A cell that is read before it is written starts with the scalar's value. If later code reads the scalar,
// it gets the cell that the original order writes last.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "codegen/frame.h"

namespace polyplay::codegen {

struct Cells {
  int array = 0;  ///< Index in Scop::arrays.
  std::string name;
  isl::union_map cell;                                       ///< Instance -> cell.
  std::vector<Term> lower;                                   ///< By dimension, in the parameters.
  std::vector<Term> sizes;                                   ///< At least 1.
  std::map<int, std::vector<InstanceFunction>> coordinates;  ///< By statement.
  bool needs_initial_value = false;

  struct Last {
    Term condition;
    Term index;
  };
  std::optional<Last> last;

  Term count() const { return count_product(sizes); }
  /// Small constant storage is a local array, of which each thread can have its own. The rest is allocated.
  bool is_local() const;
  Term index(const std::vector<Term>& cell) const;
  /// The instance must use them.
  std::vector<Term> cell_of(const Frame& frame, const Code& instance) const;
};

/// One for each of the schedule's expansions.
std::vector<Cells> lay_out_cells(Frame& frame);

/// The expansion that the statement has in place of the array, if any.
const Cells* cells_for(const std::vector<Cells>& all, int statement, int array);

}  // namespace polyplay::codegen
