#include "support/stage.h"

namespace polyplay {

void check_work(const char* doing, SourceRange where, bool isl_failed) {
  const bool is_late = deadline::has_passed();
  if (!is_late && !(isl_failed && WorkBudget::exhausted())) return;
  const std::string advice =
      "Try a smaller region, fewer tiled loops, or `--assume` to narrow the parameters.";
  if (is_late) {
    throw Error(
        Failure::kLimit, "time-limit",
        std::string(doing) + " takes the work past the limit of " + std::to_string(deadline::limit()) + " s.",
        where, {advice, "On the command line, `--timeout 60` allows more time."});
  }
  throw Error(Failure::kLimit, "work-limit",
              std::string(doing) + " takes more than the limit of " + std::to_string(limits::kIslOperations) +
                  " isl operations.",
              where, {advice});
}

}  // namespace polyplay
