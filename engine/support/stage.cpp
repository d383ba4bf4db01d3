#include "support/stage.h"

#include "support/deadline.h"

namespace polyplay {

void check_work(const char* doing, SourceRange where, bool isl_failed) {
  const bool is_late = deadline::has_passed();
  if (!is_late && !(isl_failed && WorkBudget::exhausted())) return;
  const std::string limit = is_late ? std::to_string(deadline::kSeconds) + " s."
                                    : std::to_string(limits::kIslOperations) + " isl operations.";
  throw Error(Failure::kLimit, is_late ? "time-limit" : "work-limit",
              std::string(doing) + " takes more than the limit of " + limit, where,
              {"Try a smaller region, fewer tiled loops, or `--assume` to narrow the parameters."});
}

}  // namespace polyplay
