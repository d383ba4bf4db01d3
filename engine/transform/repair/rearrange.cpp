#include "transform/repair/rearrange.h"

#include <algorithm>

#include "transform/apply.h"
#include "transform/steps/table.h"

namespace polyplay::transform {
namespace {

bool is_mark(const Step& step) { return kind_of(step).claims_independence; }

/// A loop keeps its mark through later steps, which may make it carry a dependence. So this moves the
/// user's marks to the end of the script, and leaves out those of `auto`.
Script with_marks_last(const Subject& subject, const Script& script) {
  Draft draft(subject);
  Script steps;
  for (const Step& step : script) {
    std::ranges::remove_copy_if(apply_step(draft, step), std::back_inserter(steps), is_mark);
  }
  std::ranges::copy_if(script, std::back_inserter(steps), is_mark);
  return steps;
}

Script moved(Script script, size_t from, size_t to) {
  const Step step = script[from];
  script.erase(script.begin() + static_cast<std::ptrdiff_t>(from));
  script.insert(script.begin() + static_cast<std::ptrdiff_t>(to), step);
  return script;
}

/// Where a coalesced loop does not allow a step, one of the loops that it was made of may.
void add_before_coalescing(const Script& script, size_t fault, std::vector<Script>& variants) {
  for (size_t k = fault; k-- > 0 && script[fault].operands.size() == 1;) {
    if (!kind_of(script[k]).merges_nest) continue;
    for (const Step::Word& member : script[k].operands) {
      variants.push_back(moved(script, fault, k));
      variants.back()[k].operands = {member};
    }
    return;
  }
}

}  // namespace

std::vector<Script> rearrangements(const Subject& subject, const Script& script, size_t fault) {
  std::vector<Script> variants{with_marks_last(subject, script)};
  add_before_coalescing(script, fault, variants);
  if (fault > 0 && !chooses_steps(script[fault - 1])) variants.push_back(moved(script, fault, fault - 1));
  if (fault + 1 < script.size() && !chooses_steps(script[fault + 1]))
    variants.push_back(moved(script, fault, fault + 1));
  std::erase_if(variants, [&](const Script& variant) { return to_text(variant) == to_text(script); });
  return variants;
}

}  // namespace polyplay::transform
