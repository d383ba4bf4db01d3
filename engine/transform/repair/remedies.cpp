#include "transform/repair/remedies.h"

#include "support/sorting.h"
#include "transform/names.h"
#include "transform/repair/strategies.h"
#include "transform/steps/table.h"
#include "transform/words.h"

namespace polyplay::transform {
namespace {

/// The `expand` step for those scalars of the violations that can be expanded. It may have no operands.
Step expansion_for(const Draft& before, const std::vector<Violation>& violations) {
  std::set<std::string> names;
  for (const Violation& violation : violations) {
    const Array& array = before.scop().arrays[violation.dependence.array];
    if (array.variable != nullptr && array.is_scalar()) names.insert(array.name);
  }
  // Expansion does not help a value that really passes from one iteration to another.
  for (const Violation& violation : violations) {
    const Dependence& broken = violation.dependence;
    const bool carried = violation.cause == Violation::kParallel && broken.kind == Dependence::kFlow &&
                         broken.source == broken.sink;
    if (carried) names.erase(before.scop().arrays[broken.array].name);
  }
  std::vector<std::string> scalars;
  for (const std::string& name : names) {
    Editor attempt(before);
    try {
      attempt.run(make_step(steps::kExpand, {name}));
    } catch (const Error&) {
      continue;
    }
    if (attempt.is_legal()) scalars.push_back(name);
  }
  return make_step(steps::kExpand, scalars);
}

}  // namespace

Remedy taking(const Step& step) {
  return [step](Editor& editor) {
    editor.run(step);
    return true;
  };
}

std::string option_of(const Step& step, const std::string& key) {
  for (const auto& [name, value] : step.options) {
    if (lower_case(name) == key) return value.text;
  }
  return {};
}

Step with_option(Step step, const std::string& key, const std::string& value) {
  std::erase_if(step.options, [&](const auto& option) { return lower_case(option.first) == key; });
  if (!value.empty()) step.options.emplace_back(key, Step::Word{value, {}});
  return step;
}

Remedies::Remedies(Draft legal, const Step& faulty, Draft illegal, const std::vector<Violation>& broken)
    : before(std::move(legal)),
      after(std::move(illegal)),
      step(faulty),
      violations(broken),
      expansion_(expansion_for(before, broken)) {
  if (kind_of(step).operands.type == Argument::kLoop && !step.operands.empty())
    operands = find_loops(before, step.operands);
  nest = operands;
  sort_by(nest,
          [&](int id) { return std::pair(before.locate(id).above.size(), before.locate(id).position()); });
  if (!expansion_.operands.empty()) add(taking(step));
}

void Remedies::add(const Remedy& remedy) {
  list_.emplace_back([expansion = expansion_, remedy](Editor& editor) {
    if (!expansion.operands.empty()) editor.run(expansion);
    return remedy(editor);
  });
}

void Remedies::add_before(const Remedy& preparation) {
  add([preparation, take = taking(step)](Editor& editor) { return preparation(editor) && take(editor); });
}

void Remedies::add_after(const std::function<void(Editor&)>& mend) {
  add([mend, faulty = step](Editor& editor) {
    editor.run(faulty);
    mend(editor);
    return true;
  });
}

void Remedies::add_weaker(const Step& other) { list_.push_back(taking(other)); }

std::vector<Remedy> remedies_for(Draft before, const Step& step, Draft after,
                                 const std::vector<Violation>& violations) {
  Remedies remedies(std::move(before), step, std::move(after), violations);
  const StepKind& kind = kind_of(step);
  (kind.repair != nullptr ? kind.repair : mend_afterwards)(remedies);
  if (!kind.claims_independence) take_on_cut_pieces(remedies);
  return remedies.release();
}

}  // namespace polyplay::transform
