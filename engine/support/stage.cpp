#include "support/stage.h"

#include "support/deadline.h"

namespace polyplay {

void check_work(const char* doing, SourceRange where, bool isl_failed) {
  const bool is_late = deadline::has_passed();
  if (!is_late && !(isl_failed && WorkBudget::exhausted())) return;
  const std::string limit = is_late ? std::to_string(deadline::limit()) + " s."
                                    : std::to_string(limits::kIslOperations) + " isl operations.";
  std::vector<std::string> notes = {
      "Try a smaller region, fewer tiled loops, or `--assume` to narrow the parameters."};
  if (is_late) notes.emplace_back("On the command line, `--timeout 60` allows more time.");
  throw Error(Failure::kLimit, is_late ? "time-limit" : "work-limit",
              std::string(doing) + " takes more than the limit of " + limit, where, std::move(notes));
}

}  // namespace polyplay
