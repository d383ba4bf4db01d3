#include "transform/steps/table.h"

#include <algorithm>

#include "transform/words.h"

namespace polyplay::transform {

const StepKind& kind_of(const Step& step) {
  const std::string name = lower_case(trimmed(step.verb));
  std::string meant = name;
  std::vector<std::string> verbs;
  for (const StepKind* kind : steps::kTable) {
    if (name == kind->verb) return *kind;
    if (std::ranges::count(kind->other_names, name) > 0) meant = kind->verb;
    verbs.emplace_back(kind->verb);
  }
  throw Error(Failure::kUsage, "unknown-step", "There is no step " + backticked(step.verb) + ".",
              step.verb_range(), suggestions(meant, verbs, "The steps are"));
}

Step make_step(const StepKind& kind, const std::vector<std::string>& operands, const Options& options) {
  Step step{kind.verb, {}, {}, {}};
  for (const std::string& operand : operands) step.operands.push_back({operand, {}});
  for (const auto& [key, value] : options) step.options.emplace_back(key, Step::Word{value, {}});
  return step;
}

}  // namespace polyplay::transform
