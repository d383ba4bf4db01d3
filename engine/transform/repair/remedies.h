// Ideas for making one illegal step legal while keeping what it was meant to do. The step's own file lists
// them, from strategies.h and of its own.
#pragma once

#include "transform/editor.h"

namespace polyplay::transform {

/// Takes steps in place of the illegal one. Returns false, or throws Error, if the idea does not apply.
/// The result still has to be judged.
using Remedy = std::function<bool(Editor&)>;

/// `step` turns the legal `before` into `after`, which has `violations`. The closest remedy comes first.
std::vector<Remedy> remedies_for(Draft before, const Step& step, Draft after,
                                 const std::vector<Violation>& violations);

/// One illegal step, and the remedies listed for it so far. They outlive this, so they capture by value.
class Remedies {
 public:
  Remedies(Draft legal, const Step& faulty, Draft illegal, const std::vector<Violation>& broken);

  /// These three first expand the scalars that stand in the step's way.
  void add(const Remedy& remedy);
  void add_before(const Remedy& preparation);
  void add_after(const std::function<void(Editor&)>& mend);
  /// Another step in its place, and nothing else.
  void add_weaker(const Step& other);

  std::vector<Remedy> release() { return std::move(list_); }

  Draft before;
  Draft after;
  const Step& step;
  const std::vector<Violation>& violations;
  std::vector<int> operands;  ///< The loops that the step names, in its order.
  std::vector<int> nest;      ///< The same, outermost or earliest first.

 private:
  Step expansion_;
  std::vector<Remedy> list_;
};

/// The remedy that takes just this step.
Remedy taking(const Step& step);

/// Empty if the step lacks the option.
std::string option_of(const Step& step, const std::string& key);
/// An empty value removes the option.
Step with_option(Step step, const std::string& key, const std::string& value);

}  // namespace polyplay::transform
