#include "support/deadline.h"

#include "support/isl.h"

namespace polyplay::deadline {
namespace {

int open_budgets = 0;
int limit_seconds = kSeconds;
double spent_seconds = 0;

}  // namespace

int limit() { return limit_seconds; }
void set_limit(int seconds) { limit_seconds = seconds; }

void spend(double seconds) {
  if (open_budgets == 0) return;
  spent_seconds += seconds;
  if (spent_seconds > limit_seconds) isl_ctx_abort(isl_context().get());
}

bool has_passed() { return isl_ctx_aborted(isl_context().get()) > 0; }

void enter_budget() {
  ++open_budgets;
  spent_seconds = 0;
}

void leave_budget() {
  spent_seconds = 0;
  if (--open_budgets == 0) isl_ctx_resume(isl_context().get());
}

}  // namespace polyplay::deadline
