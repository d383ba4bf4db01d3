#include "support/deadline.h"

#include <algorithm>
#include <map>

namespace polyplay::deadline {
namespace {

int open_budgets = 0;
int limit_seconds = kSeconds;
double spent_seconds = 0;

/// By the stage's name and the budgets around it.
std::map<std::pair<std::string_view, int>, double> longest_runs;

void stop_isl_if_late() {
  if (open_budgets > 0 && has_passed()) isl_ctx_abort(isl_context().get());
}

}  // namespace

void start(int seconds) {
  limit_seconds = seconds;
  spent_seconds = 0;
  longest_runs.clear();
}

int limit() { return limit_seconds; }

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

StageRun::StageRun(const char* stage, unsigned long operations)
    : budget_(operations), stage_(stage), spent_before_(spent_seconds) {}

StageRun::~StageRun() {
  if (has_passed()) return;
  const double own = spent_seconds - spent_before_;
  double& longest = longest_runs[{stage_, open_budgets}];
  spent_seconds -= std::min(own, longest);
  longest = std::max(own, longest);
}

Attempt::Attempt(unsigned long operations) : budget_(operations), spent_before_(spent_seconds) {}

Attempt::~Attempt() {
  if (!has_passed()) spent_seconds = spent_before_;
}

}  // namespace polyplay::deadline
