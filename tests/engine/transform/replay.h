// Runs a schedule instance by instance, at fixed parameter values, for tests to compare with what the
// engine proves symbolically.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysed.h"
#include "support/points.h"
#include "transform/transform.h"

namespace polyplay {

/// A source with a script applied and judged.
struct Scripted {
  Scripted(const Analysed& analysed, const std::string& steps);

  Subject subject;
  Script script;
  Transformed transformed;
  std::optional<Refusal> refusal;
};

struct Instance {
  int statement = 0;
  Point point;

  auto operator<=>(const Instance&) const = default;
};

class Replay {
 public:
  /// Run-time tile sizes are all `tile_size`.
  Replay(const Scop& scop, const Schedule& schedule, const ParameterValues& parameters,
         long long tile_size = 3);

  /// In the order that they run, repeats included.
  const std::vector<Instance>& instances() const { return order_; }
  bool runs_before(const Instance& a, const Instance& b) const;
  /// Whether a marked loop has them in different iterations, and they are not two updates of `array` that it
  /// may reassociate.
  bool run_at_once(const Instance& a, const Instance& b, int array) const;
  /// Whether both touch one element of `array`, and one of them writes it.
  bool conflict(const Instance& a, const Instance& b, int array) const;

  /// Empty if each read sees the same write as in `original` and does not run at once with it, the arrays
  /// that outlive the region end with the same writes, and pairs that conflict on those keep their order.
  /// That last rule spares expanded and contracted arrays, and the `privates`. Otherwise the first
  /// difference.
  std::string difference_from(const Replay& original,
                              const std::vector<PrivateVariable>& privates = {}) const;

  /// The cells that the buffer's accesses use, in the order of their first use.
  std::vector<Point> cells_in_order(size_t buffer) const;

 private:
  struct Touch {
    int array = 0;
    Point element;
    bool writes = false;
    int access = 0;
  };
  struct Facts {
    Point time;  ///< Position, value, position, …
    std::vector<Loop> loops;
    std::vector<Touch> touches;
    std::map<int, std::pair<size_t, Point>> cells;  ///< By access: its buffer, and the cell.
  };
  /// The instance that wrote it. A value from before the region has statement -1, and its element as the
  /// point.
  using Value = Instance;
  using Memory = std::map<std::pair<int, Point>, Value>;
  struct Outcome {
    std::map<Instance, std::vector<std::pair<int, Value>>> seen;  ///< By reader: the array and the value.
    Memory memory;
  };
  struct Copies {
    int array = 0;
    int loop = -1;
    std::multimap<Point, Point> in;  ///< Iteration and cell -> element.
    std::multimap<Point, Point> out;
  };

  /// Whether `a` still touches an element before `b` does, if their innermost loop runs each statement's
  /// loads and then its stores for all lanes at once.
  bool lanes_keep_order(const Instance& a, bool a_writes, const Instance& b, bool b_writes) const;
  std::optional<Point> iteration_of(const Facts& facts, int loop) const;
  Outcome execute() const;

  std::vector<Copies> buffers_;
  const Scop& scop_;
  std::vector<Instance> order_;
  std::map<Instance, Facts> facts_;
};

}  // namespace polyplay
