// One outermost loop nest, taken alone, so that work on it does not grow with the rest of the region.
#pragma once

#include "transform/editor.h"

namespace polyplay::transform {

class Nest {
 public:
  /// `node` is a child of the root of `whole`, or stands in for one.
  Nest(const Draft& whole, const Node& node);
  Nest(const Nest&) = delete;  // Its editors point into it.
  Nest& operator=(const Nest&) = delete;

  /// An editor of a tree with only this nest. Its script applies to the whole tree too.
  Editor editor() const;
  const Dependences& dependences() const { return dependences_; }

 private:
  Dependences dependences_;
  Subject subject_;
  Draft draft_;
  bool alone_;
};

}  // namespace polyplay::transform
