// Writes a script by taking its steps, for the parts of the engine that choose steps themselves.
#pragma once

#include "dependence/order.h"
#include "transform/apply.h"
#include "transform/steps/table.h"

namespace polyplay::transform {

using Statements = std::set<int>;

/// Copy one to try something out. Its methods throw Error as the steps do.
class Editor {
 public:
  explicit Editor(Draft start) : draft(std::move(start)) {}

  void run(const Step& step);
  void run(const StepKind& kind, const std::vector<int>& loops, const Options& options = {});

  /// Adds `factor` times the value of `by` to the value of `loop`, whichever way their variables count.
  void skew(int loop, int by, long long factor);

  /// Splits the loop into one for each group, in the groups' order, and returns their ids. The groups
  /// share out the statements under it.
  std::vector<int> distribute(int loop, const std::vector<Statements>& groups);

  struct Halves {
    int earlier = 0;
    int later = 0;
  };
  /// Takes a step that makes two loops of one. Absent, with no step taken, if all iterations lie on one side.
  std::optional<Halves> split(const StepKind& kind, int loop, const Options& options);
  std::optional<Halves> cut(int loop, const std::string& at) {
    return split(steps::kCut, loop, {{"at", at}});
  }

  /// Puts the children of the loop (or of the root, for -1) that hold the `wanted` statements in that order.
  void order_children(int loop, const std::vector<int>& wanted);

  bool is_legal() const;
  /// How a step names the loop.
  std::string reference(int loop);
  const std::string& statement_name(int statement) const { return draft.scop().statements[statement].name; }
  std::string statement_names(const Statements& statements) const;

  Draft draft;
  Script script;
  bool qualifies = false;  ///< Name each loop by a statement too, as `S1.j`, even where `j` would do.

 private:
  /// Returns the ids of the loop over `first` and of the one over the rest.
  std::pair<int, int> split_off(int loop, const Statements& first);
};

/// The dependences between statements under `place` that no loop around it carries.
std::vector<std::pair<const Dependence*, Order::Pairs>> open_dependences(const Draft& draft,
                                                                         const Order& order,
                                                                         const Place& place);

/// The most groups that the loop can be distributed into, in an order that their dependences allow and
/// as near to the code's as that leaves: the strongly connected components (Allen and Kennedy, 1987).
std::vector<Statements> components_of(Draft& draft, int loop);

/// The loop and those perfectly nested in it.
std::vector<int> perfect_chain(const Node& node);

}  // namespace polyplay::transform
