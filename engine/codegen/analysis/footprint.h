// The box round the elements of one array that one run of a loop updates.
//
// In `for (k…) for (j = 0; j < m; j++) C[i][j] += …`, that of the loop k is row i, from column 0 to m - 1.
#pragma once

#include <optional>
#include <vector>

#include "codegen/analysis/updates.h"

namespace polyplay::codegen {

/// An instance, and its statement's part in one reduction.
struct UpdateSite {
  const Code* instance = nullptr;
  const Update* update = nullptr;
};

class Footprint {
 public:
  struct Side {
    Term first;
    Term size;  ///< In the parameters alone, and at least 1.
  };

  /// Absent where the elements are not bounded, or generated code has no way to name them.
  static std::optional<Footprint> of(const Frame& frame, const Code& loop,
                                     const std::vector<UpdateSite>& sites);

  const std::vector<Side>& sides() const { return sides_; }
  std::vector<Term> sizes() const;
  bool is_one_element() const;

  /// The array's element that lies so far from the box's first, along each side.
  Value element(const std::vector<Term>& offsets) const;
  /// Which of the box's elements, counted row by row, lies so far from its first.
  Term position(const std::vector<Term>& offsets) const;
  /// The same for the element that `node`, one of the instance's updated ones, names.
  Value position(const Code& instance, const Value& node) const;

 private:
  Footprint(const Frame& frame, int array) : frame_(&frame), array_(&frame.scop.arrays[array]) {}

  const Frame* frame_;
  const Array* array_;
  std::vector<Side> sides_;
};

/// The symbols of the loop, and of all variables inside it.
std::set<int> symbols_bound_in(const Code& loop);

}  // namespace polyplay::codegen
