#include "support/deadline.h"

#include "support/isl.h"

namespace polyplay::deadline {
namespace {

int open_budgets = 0;
double spent_seconds = 0;

}  // namespace

void spend(double seconds) {
  if (open_budgets > 0 && (spent_seconds += seconds) > kSeconds) isl_ctx_abort(isl_context().get());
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
