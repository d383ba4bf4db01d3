#include "support/deadline.h"

namespace polyplay::deadline {
namespace {

int open_budgets = 0;
int limit_seconds = kSeconds;
double spent_seconds = 0;
bool is_default = true;

void stop_isl_if_late() {
  if (open_budgets > 0 && has_passed()) isl_ctx_abort(isl_context().get());
}

}  // namespace

void start(std::optional<int> seconds) {
  is_default = !seconds;
  limit_seconds = seconds.value_or(kSeconds);
  spent_seconds = 0;
}

void allow_for_file() {
  if (is_default) limit_seconds = kFileSeconds;
}

int limit() { return limit_seconds; }

double spent() { return spent_seconds; }

void spend(double seconds) {
  spent_seconds += seconds;
  stop_isl_if_late();
}

double overrun() { return spent_seconds - limit_seconds; }

void enter_budget() {
  ++open_budgets;
  stop_isl_if_late();
}

void leave_budget() {
  if (--open_budgets == 0) isl_ctx_resume(isl_context().get());
}

}  // namespace polyplay::deadline
