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

#include <string>

namespace polyplay {

/// The process's isl context. The engine is single-threaded.
isl::ctx isl_context();

/// An identifier without a user pointer, so that it equals the one isl's parser makes of the same name.
isl::id make_id(const std::string& name);

/// Takes over a string that isl allocated. Throws isl::exception for null.
std::string adopt_text(char* text);

// isl's own `operator<<` would link C++ streams, which weigh too much for the page.
#define POLYPLAY_PRINTED(TYPE) \
  inline char* printed(isl_##TYPE* object) { return isl_##TYPE##_to_str(object); }
POLYPLAY_PRINTED(aff)
POLYPLAY_PRINTED(ast_expr)
POLYPLAY_PRINTED(basic_map)
POLYPLAY_PRINTED(basic_set)
POLYPLAY_PRINTED(id)
POLYPLAY_PRINTED(map)
POLYPLAY_PRINTED(multi_aff)
POLYPLAY_PRINTED(multi_pw_aff)
POLYPLAY_PRINTED(multi_union_pw_aff)
POLYPLAY_PRINTED(multi_val)
POLYPLAY_PRINTED(point)
POLYPLAY_PRINTED(pw_aff)
POLYPLAY_PRINTED(pw_multi_aff)
POLYPLAY_PRINTED(schedule)
POLYPLAY_PRINTED(schedule_node)
POLYPLAY_PRINTED(set)
POLYPLAY_PRINTED(space)
POLYPLAY_PRINTED(union_map)
POLYPLAY_PRINTED(union_pw_aff)
POLYPLAY_PRINTED(union_pw_multi_aff)
POLYPLAY_PRINTED(union_set)
POLYPLAY_PRINTED(val)
#undef POLYPLAY_PRINTED

/// Any isl object in isl notation.
template <class Object>
std::string to_text(const Object& object) {
  if (object.is_null()) return {};
  return adopt_text(printed(object.get()));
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
