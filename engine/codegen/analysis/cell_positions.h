// Which cell each access of an instance uses, in terms of the variables of the loops around it.
//
// As a function of the statement's iterators, a packed cell is full of divisions: [floor(j / 8) mod 4, j mod
// 8]. But the loops over tiles and groups have computed those already. So each coordinate is sought as an
// affine function of the iterators *and* of those loops' variables, here [(jr - tj) / 8, j - jr], by the
// affine hull.
#pragma once

#include <map>
#include <optional>

#include "codegen/analysis/cells.h"
#include "codegen/ir/scan_tree.h"

namespace polyplay::codegen {

class CellPositions {
 public:
  CellPositions(const Frame& frame, const std::vector<BufferLayout>& cells);

  std::vector<CellUse> of(const Code& instance);

 private:
  struct Formula {
    InstanceFunction numerator;  ///< Of the iterators, followed by Code::times.
    Wide denominator = 1;
  };
  struct Route {
    int access = 0;
    int buffer = 0;
    std::vector<Formula> cell;
  };

  std::vector<Route> routes_of(const Leaf& leaf) const;

  const Frame& frame_;
  const std::vector<BufferLayout>& cells_;
  LoopScales scales_;
  std::map<const Leaf*, std::vector<const Loop*>> loops_around_;
  std::map<const Leaf*, std::vector<Route>> routes_;
};

}  // namespace polyplay::codegen
