#include "transform/schedule_only.h"

#include <algorithm>
#include <cctype>

#include "transform/steps/table.h"
#include "transform/words.h"

namespace polyplay::transform {
namespace {

struct Inexpressible {
  const StepKind* kind;
  const char* effect;
  const char* advice;
};

constexpr const char* kShapesCode = "says how the code of a loop is laid out";
constexpr const char* kMovesValues = "moves values to other storage";

constexpr Inexpressible kInexpressible[] = {
    {&steps::kParallel, "marks a loop for threads",
     "With `-polly-parallel`, Polly finds the parallel loops of the new order itself."},
    {&steps::kVectorize, "marks a loop for lanes",
     "Make that loop the innermost, and LLVM's vectoriser can take it."},
    {&steps::kUnroll, "copies the body of a loop",
     "`tile` gives a loop of a constant length, which LLVM can unroll."},
    {&steps::kJam, "copies the body of a loop", "`tile` and `interchange` give the same order."},
    {&steps::kCoalesce, "makes one loop whose variables are not affine in the old ones", ""},
    {&steps::kSeparate, kShapesCode, "`cut` and `peel` split a loop in the schedule itself."},
    {&steps::kAtomic, kShapesCode, ""},
    {&steps::kIsolate, kShapesCode, "`cut` and `peel` split a loop in the schedule itself."},
    {&steps::kExpand, kMovesValues, ""},
    {&steps::kPromote, kMovesValues, ""},
    {&steps::kPack, kMovesValues, ""},
    {&steps::kContract, kMovesValues, ""},
    {&steps::kBypass, "adds a test at run time", ""}};

Error beyond_a_schedule(const std::string& what, SourceRange range, const std::string& advice) {
  return {Failure::kUsage, "not-a-schedule", what + ", and a JSCoP file holds only an affine schedule.",
          range, advice.empty() ? std::vector<std::string>() : std::vector{advice}};
}

}  // namespace

bool takes_only_schedules(const Subject& subject) {
  return subject.program && subject.program->form == InputForm::kJscop;
}

void require_a_schedule(const Call& call, const StepKind& kind) {
  if (!takes_only_schedules(*call.draft.subject)) return;
  for (const auto& [refused, effect, advice] : kInexpressible) {
    if (refused == &kind)
      throw beyond_a_schedule(backticked(kind.verb) + " " + effect, call.step.range, advice);
  }
  for (const Option& option : kind.options) {
    const Step::Word* size = option.type == Argument::kSize ? call.option(option.key) : nullptr;
    if (size && std::ranges::any_of(
                    size->text, [](char letter) { return std::isalpha(static_cast<unsigned char>(letter)); }))
      throw beyond_a_schedule("A size that is read at run time is not affine", size->range, "Give a number.");
  }
}

}  // namespace polyplay::transform
