// The one place that includes isl. Its C++ interface has to come before its C headers.
//
// Hold isl objects in the owning C++ types. Where only C has a function, write
// `isl::manage(isl_set_foo(set.copy()))`, which throws isl::exception on a null result.
#pragma once

// clang-format off
#include <isl/cpp.h>
// clang-format on

#include <isl/aff.h>
#include <isl/ast.h>
#include <isl/ast_build.h>
#include <isl/constraint.h>
#include <isl/ctx.h>
#include <isl/flow.h>
#include <isl/id.h>
#include <isl/ilp.h>
#include <isl/local_space.h>
#include <isl/map.h>
#include <isl/options.h>
#include <isl/point.h>
#include <isl/schedule.h>
#include <isl/schedule_node.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <isl/val.h>

#include <sstream>
#include <string>

namespace polyplay {

/// The process's isl context. The engine is single-threaded.
isl::ctx isl_context();

/// An identifier without a user pointer, so that it equals the one isl's parser makes of the same name.
isl::id make_id(const std::string& name);

/// Any isl object in isl notation.
template <class Object>
std::string to_text(const Object& object) {
  std::ostringstream out;
  out << object;
  return out.str();
}

/// Caps isl's work while it lives. Past the cap every isl call throws, and `exhausted()` is true.
/// Budgets nest: an inner one lets a caller give up on one attempt and carry on. An inner budget's work
/// does not count against the outer one, so bound the number of attempts.
class WorkBudget {
 public:
  explicit WorkBudget(unsigned long operations);
  ~WorkBudget();
  WorkBudget(const WorkBudget&) = delete;
  WorkBudget& operator=(const WorkBudget&) = delete;

  /// Whether the innermost budget has run out. Ask this in a handler for isl::exception: isl reports
  /// a spent budget through several exception types.
  static bool exhausted();

 private:
  unsigned long outer_;
};

}  // namespace polyplay
