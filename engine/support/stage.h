// Runs one stage of one region under the limits on work: isl's operations, and the request's time.
#pragma once

#include <type_traits>

#include "support/deadline.h"
#include "support/diagnostic.h"
#include "support/isl.h"
#include "support/limits.h"

namespace polyplay {

/// Throws Error(Failure::kLimit) if the time is up, or if isl has failed and its operations are spent.
void check_work(const char* doing, SourceRange where, bool isl_failed);

/// `doing` starts the message: "Generating code".
template <class Stage>
auto within_budget(const char* doing, const Stage& stage, SourceRange where = {}) {
  const WorkBudget budget(limits::kIslOperations);
  try {
    if constexpr (std::is_void_v<decltype(stage())>) {
      stage();
      check_work(doing, where, false);
    } else {
      auto result = stage();
      check_work(doing, where, false);
      return result;
    }
  } catch (const isl::exception&) {
    check_work(doing, where, true);
    throw;
  } catch (const Error& error) {
    if (error.failure != Failure::kLimit) check_work(doing, where, false);
    throw;
  }
}

}  // namespace polyplay
