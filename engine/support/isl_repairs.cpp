// isl 0.27's coalescing can fail its own consistency checks on sets with several integer divisions.
// Coalescing only simplifies, so such a set is kept as it stands. The linker routes all calls of the two
// functions through here, including those from isl's other files; CMakeLists.txt has the options.
#include <isl/map.h>
#include <isl/set.h>

namespace {

template <class Union>
Union* or_as_it_stands(Union* given, Union* (*coalesce)(Union*), isl_ctx* context, Union* (*copy)(Union*),
                       Union* (*free)(Union*)) {
  Union* const result = coalesce(copy(given));
  if (!result && given && isl_ctx_last_error(context) == isl_error_internal) {
    isl_ctx_reset_error(context);
    return given;
  }
  free(given);
  return result;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
extern "C" {

isl_map* __real_isl_map_coalesce(isl_map* map);
isl_set* __real_isl_set_coalesce(isl_set* set);

isl_map* __wrap_isl_map_coalesce(isl_map* map) {
  return or_as_it_stands(map, __real_isl_map_coalesce, isl_map_get_ctx(map), isl_map_copy, isl_map_free);
}

isl_set* __wrap_isl_set_coalesce(isl_set* set) {
  return or_as_it_stands(set, __real_isl_set_coalesce, isl_set_get_ctx(set), isl_set_copy, isl_set_free);
}
}
// NOLINTEND(bugprone-reserved-identifier)
