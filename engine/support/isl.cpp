#include "support/isl.h"

#include <cstdlib>
#include <memory>

#include "support/deadline.h"

namespace polyplay {

isl::ctx isl_context() {
  static isl_ctx* const context = [] {
    isl_ctx* made = isl_ctx_alloc();
    isl_options_set_on_error(made, ISL_ON_ERROR_CONTINUE);
    return made;
  }();
  return context;
}

isl::id make_id(const std::string& name) {
  return isl::manage(isl_id_alloc(isl_context().get(), name.c_str(), nullptr));
}

std::string adopt_text(char* text) {
  if (!text) isl::exception::throw_last_error(isl_context());
  const std::unique_ptr<char, decltype(&std::free)> owned(text, std::free);
  return text;
}

WorkBudget::WorkBudget(unsigned long operations) : outer_(isl_ctx_get_max_operations(isl_context().get())) {
  deadline::enter_budget();
  isl_ctx_reset_operations(isl_context().get());
  isl_ctx_set_max_operations(isl_context().get(), operations);
}

WorkBudget::~WorkBudget() {
  deadline::leave_budget();
  isl_ctx_reset_error(isl_context().get());
  isl_ctx_reset_operations(isl_context().get());
  isl_ctx_set_max_operations(isl_context().get(), outer_);
}

bool WorkBudget::exhausted() {
  // isl has no getter for its counter, but every allocation counts as an operation and fails past the cap.
  isl_val* probe = isl_val_zero(isl_context().get());
  const bool failed = probe == nullptr;
  isl_val_free(probe);
  isl_ctx_reset_error(isl_context().get());
  return failed;
}

}  // namespace polyplay
