// An outermost loop nest or two, taken alone, so that work on them does not grow with the rest of the region.
#pragma once

#include "transform/editor.h"

namespace polyplay::transform {

class Nest {
 public:
  /// The children of `top` are neighbouring children of the root of `whole`.
  Nest(const Draft& whole, const Node& top);
  Nest(const Nest&) = delete;  // Its editors point into it.
  Nest& operator=(const Nest&) = delete;

  /// An editor of a tree with only these nests. Its script applies to the whole tree too.
  Editor editor() const;
  const Dependences& dependences() const { return dependences_; }

 private:
  Dependences dependences_;
  Subject subject_;
  Draft draft_;
  bool alone_;
};

}  // namespace polyplay::transform
