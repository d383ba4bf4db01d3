// Everything that the page draws of one region at fixed parameter values.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dependence/witness.h"
#include "view/layout.h"

namespace polyplay {

/// A schedule with what holds for its loops.
struct JudgedOrder {
  const Node& root;
  const std::map<int, LoopFacts>& facts;
};

struct PlotInput {
  const Scop& scop;
  const Dependences& dependences;
  JudgedOrder before;
  JudgedOrder after;
  const std::vector<Violation>& violations;
  const Witness* witness = nullptr;
  ParameterValues wanted;  ///< Parameters and run-time tile sizes.
  size_t max_points = 0;
  std::vector<Buffer> buffers;  ///< Those of the order after the steps.
};

/// Points are named by their number in `instances`.
struct Plot {
  struct Arrow {
    int source = 0;
    int sink = 0;
    int dependence = -1;  ///< Index in Dependences::value_based, or -1 for a memory-based pair.
    bool violated = false;
  };
  struct Touch {
    int array = 0;
    bool writes = false;
    Point element;
  };

  ParameterValues parameters;
  bool valid = true;
  Instances instances;
  Layout before;
  Layout after;
  std::vector<Arrow> arrows;
  std::optional<Arrow> witness;
  std::vector<std::vector<Touch>> touches;
  std::vector<std::vector<Touch>> cells;  ///< The same for buffers, where `array` indexes PlotInput::buffers.
  std::string omitted;
};

Plot make_plot(const PlotInput& input);

struct Box {
  Point lower;
  Point upper;
};

/// By array: the box round the elements that the plot touches, from 0 to -1 if there are none.
std::vector<Box> touched_boxes(const Scop& scop, const Plot& plot);
/// The same by buffer.
std::vector<Box> touched_boxes(const std::vector<Buffer>& buffers, const Plot& plot);

}  // namespace polyplay
