// Keeps in vector variables the elements that stay the same all through a loop, such as the tile of a
// product.
//
//     for k                                  C_0 = *(f64x4 *)&C[i][j];
//       for lane                    ->       for k
//         C[i][j + lane] += …;                 C_0 += …;
//                                            *(f64x4 *)&C[i][j] = C_0;
//
// An element qualifies if the loop is sure to touch it, and nothing else there touches it unless both only
// read.
#pragma once

#include "codegen/vectors/vector_loop.h"

namespace polyplay::codegen {

struct Accumulators {
  std::vector<HeldVector> held;
  Term is_entered;  ///< The loads and stores may run only under this, and the loop does nothing otherwise.
  std::vector<Code> before;
  std::vector<Code> after;
};

class AccumulatorPlanner {
 public:
  explicit AccumulatorPlanner(VectorContext& context);

  /// For a loop that holds vector loops. Those of `outer` are in variables already.
  Accumulators plan(const Code& loop, const std::vector<HeldVector>& outer);

 private:
  struct Touch;

  void collect(const std::vector<Code>& list, bool is_certain, std::vector<Touch>& touches);
  void add_instance(const Code& instance, const Code* vector_loop, bool is_certain,
                    std::vector<Touch>& touches);
  bool may_meet(const Code& loop, const Touch& a, const Touch& b);
  isl::set elements_by_run(const Code& loop, const Touch& touch) const;
  void hold(const std::vector<const Touch*>& uses, Accumulators& plan);

  VectorContext& context_;
  std::map<const Leaf*, std::vector<const Loop*>> loops_around_;
  std::map<std::tuple<const Loop*, const Leaf*, int, const Leaf*, int>, bool> meetings_;
};

}  // namespace polyplay::codegen
