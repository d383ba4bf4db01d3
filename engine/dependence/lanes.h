// The dependences that the lanes of a vector keep, although their loop carries them.
//
// Lanes run an innermost loop's statements one after another, each for several iterations at once, and a
// statement loads before it stores. So they keep a *lexically forward* dependence, whose source stands before
// its sink in the loop's body:
//
//     A[i] = A[i + 1] * B[i];        all lanes read A[i + 1] before any writes A[i]
//     A[i + 1] = B[i]; C[i] = A[i];  all lanes write A[i + 1] before any reads A[i]
//
// A buffer of the loop's own moves its loads to the start of the body, and its stores to the end. So
// `pack A at=i` splits a statement through a temporary, and makes each anti dependence on `A` a forward one.
//
// With a safe length they also keep any dependence between iterations that are at least so far apart.
#pragma once

#include "dependence/dependences.h"

namespace polyplay {

/// What a loop's lanes rest on, from the least to the most.
enum class LaneOrder {
  kIndependent,
  kFarApart,  ///< It carries dependences, but none within its safe length.
  kInOrder,   ///< It carries lexically forward ones, and a vectoriser has no cause to reorder their accesses.
  /// It carries ones that compilers are not sure to keep. OpenMP asks them to, but they take `omp simd` to
  /// mean that iterations are independent. GCC 12 and Clang 19 then move strided loads and stores together,
  /// past the accesses between them, and may put the arms of a branch in either order.
  kFragile,
};

/// Both methods take some pairs of `dependence` that are tied above the marked loop at `depth`.
class Lanes {
 public:
  Lanes(const Scop& scop, const Dependences& dependences, const Schedule& schedule, const Order& order)
      : scop_(scop), dependences_(dependences), schedule_(schedule), order_(order) {}

  /// The pairs that the loop carries, and that its lanes or its threads may run in the wrong order.
  isl::map broken(const Dependence& dependence, const Order::Pairs& pairs, size_t depth) const;
  /// The loop must be legal, and marked `vectorize`.
  LaneOrder order_needed(const Dependence& dependence, const Order::Pairs& pairs, size_t depth) const;

 private:
  const Buffer* buffer_of(const Loop& loop, int array) const;
  bool is_forward(const Dependence& dependence, const Order::Pairs& pairs, const Loop& loop) const;

  const Scop& scop_;
  const Dependences& dependences_;
  const Schedule& schedule_;
  const Order& order_;
};

}  // namespace polyplay
