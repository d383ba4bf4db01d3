// Takes a script and returns its schedule: checks each step's form against the table of steps, applies it,
// and keeps the tree within the stated limits.
#include "transform/apply.h"

#include <algorithm>

#include "support/limits.h"
#include "transform/call.h"
#include "transform/schedule_only.h"
#include "transform/steps/storage/requests.h"
#include "transform/steps/table.h"
#include "transform/words.h"

namespace polyplay::transform {
namespace {

/// Such as "two or more loops".
std::string in_words(const Operands& operands) {
  if (operands.type == Argument::kSchedule) return "one isl map or tree, in quotes";
  constexpr const char* kCounts[] = {"no", "one", "two"};
  const std::string count =
      operands.fewest < std::size(kCounts) ? kCounts[operands.fewest] : std::to_string(operands.fewest);
  const char* noun = operands.type == Argument::kStatement ? " statement"
                     : operands.type == Argument::kScalar  ? " scalar"
                     : operands.type == Argument::kArray   ? " array"
                                                           : " loop";
  return count + (operands.most > operands.fewest ? " or more" : "") + noun + (operands.most > 1 ? "s" : "");
}

void check_form(const Call& call, const StepKind& kind) {
  const Step& step = call.step;
  const size_t most = kind.operands.most;
  if (step.operands.size() < kind.operands.fewest || step.operands.size() > most) {
    call.malformed(backticked(kind.verb) + " takes " + in_words(kind.operands) + ".",
                   step.operands.size() > most ? step.operands[most].range : step.range);
  }
  std::vector<std::string> keys;
  for (const Option& option : kind.options) keys.emplace_back(option.key);
  for (const auto& [written, value] : step.options) {
    const std::string key = lower_case(written);
    if (std::ranges::count(keys, key) == 0) {
      throw Error(Failure::kUsage, "malformed-step",
                  backticked(kind.verb) + " has no option " + backticked(key) + ".", step.range,
                  suggestions(key, keys, "It takes"));
    }
    if (call.option(key) != &value) call.malformed(backticked(key + "=") + " is given twice.", value.range);
  }
}

void check_size(const Draft& draft, const Step& step) {
  size_t depth = 0;
  size_t leaves = 0;
  for_each_node(draft.root(), [&](const Node& node, const std::vector<const Loop*>& around) {
    depth = std::max(depth, around.size());
    if (node.leaf) ++leaves;
  });
  if (depth > limits::kScheduleDepth) {
    throw Error(Failure::kLimit, "too-deep",
                "This step would nest more than " + std::to_string(limits::kScheduleDepth) + " loops.",
                step.range);
  }
  if (leaves > limits::kSchedulePieces) {
    throw Error(Failure::kLimit, "too-many-pieces",
                "This step would cut the statements into more than " +
                    std::to_string(limits::kSchedulePieces) + " pieces.",
                step.range);
  }
}

/// Takes the step out of the remark that has it, and returns that remark's message. `auto` may since have
/// changed the step's sizes, or joined the schedules of several nests into one.
std::string take_reason(std::vector<Remark>& remarks, const Step& step) {
  const auto is_alike = [&](const Step& taken) {
    return taken.verb == step.verb &&
           (taken.operands.empty() ||
            std::ranges::equal(taken.operands, step.operands, {}, &Step::Word::text, &Step::Word::text));
  };
  for (Remark& remark : remarks) {
    const auto found = std::ranges::find_if(remark.steps, is_alike);
    if (found == remark.steps.end()) continue;
    remark.steps.erase(found);
    return remark.message;
  }
  return "";
}

}  // namespace

Script apply_step(Draft& draft, const Step& step) {
  const StepKind& kind = kind_of(step);
  const Call call(draft, step, kind.example);
  check_form(call, kind);
  require_a_schedule(call, kind);
  const int index = draft.steps_done;
  Script done{step};
  if (kind.apply != nullptr) {
    kind.apply(call);
  } else {
    done = kind.choose(call);
    for_each_loop(draft.root(), [&](Loop& loop) { loop.marked_by = std::min(loop.marked_by, index); });
  }
  check_size(draft, step);
  steps::renew_buffers(call);
  draft.steps_done = index + 1;
  return done;
}

}  // namespace polyplay::transform

namespace polyplay {

using namespace transform;

bool chooses_steps(const Step& step) {
  return std::ranges::any_of(steps::kTable, [&](const StepKind* kind) {
    return kind->choose != nullptr && lower_case(step.verb) == kind->verb;
  });
}

Transformed apply_script(const Subject& subject, const Script& script) {
  Draft draft(subject);
  std::vector<std::string> lines;
  std::vector<TakenStep> story;
  for (const Step& step : script) {
    for (const Step& done : apply_step(draft, step)) {
      lines.push_back(to_text(done));
      story.push_back({done, chooses_steps(step) ? take_reason(draft.remarks, done) : ""});
    }
  }
  return {finish(draft), joined(lines, "\n"), draft.remarks, draft.warnings, story};
}

}  // namespace polyplay
