// One step about to be applied: its arguments, read and checked, and the draft that it changes.
#pragma once

#include "transform/draft.h"
#include "transform/formula.h"

namespace polyplay::transform {

/// Every method that reads an argument throws a located Error(Failure::kUsage) for a bad one.
class Call {
 public:
  Call(Draft& target, const Step& called, std::string usage)
      : draft(target), step(called), usage_(std::move(usage)) {}

  /// For a step that is well formed and cannot be applied.
  [[noreturn]] void fail(const std::string& code, const std::string& message,
                         std::vector<std::string> notes = {}) const;
  /// For one that is not: adds how the step is written.
  [[noreturn]] void malformed(const std::string& message, SourceRange range) const;

  /// For one that is applied, and does less than its user may expect.
  void warn(const std::string& code, const std::string& message, std::vector<std::string> notes = {}) const;

  /// The ids of the loops that the operands name, in the operands' order.
  std::vector<int> loops() const;
  /// The same, outermost first. Fails unless each is inside the one before.
  std::vector<int> nested(std::vector<int> ids) const;
  /// Fails for a run-time tile loop and for a loop coalesced from parametric bounds.
  void need_affine(int loop_id) const;
  /// Fails for a point loop of a run-time tile, whose first and last iterations are not affine.
  void need_affine_bounds(int loop_id) const;
  /// The loop's reference, in backticks.
  std::string spell(int loop_id) const;

  const Step::Word* option(const std::string& key) const;
  const Step::Word& required(const std::string& key) const;
  /// The items between commas. Empty if the option is absent.
  std::vector<Step::Word> list(const std::string& key) const;
  long long integer(const Step::Word& word, const std::string& what) const;
  long long positive(const Step::Word& word, const std::string& what) const;
  /// The names of `as=`: `count` of them, or none if it is absent.
  std::vector<std::string> new_names(size_t count) const;

  /// What a formula on a leaf's instances can use: the parameters and the variables of `loops`.
  std::vector<NamedValue> terms(const Leaf& leaf, const std::vector<const Loop*>& loops) const;

  Draft& draft;
  const Step& step;

 private:
  std::string usage_;
};

/// Whether `name` is an integer that generated code can read, and that the region does not change.
bool is_steady_integer(const Subject& subject, const std::string& name);

}  // namespace polyplay::transform
