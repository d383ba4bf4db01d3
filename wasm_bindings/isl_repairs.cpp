// Two parts of isl 0.27 can fail their own checks on sets with several integer divisions: coalescing, and a
// shortcut that looks for a `%` before a lexicographic optimum. isl can do without either, so the linker
// routes all calls of them through here, isl's own included, and a failure counts as having found nothing.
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

/// isl's private `isl_maybe_isl_aff`.
struct MaybeAff {
  isl_bool valid;
  isl_aff* value;
};
MaybeAff __real_isl_basic_map_try_find_any_output_div_mod(isl_basic_map* map, int* position);

MaybeAff __wrap_isl_basic_map_try_find_any_output_div_mod(isl_basic_map* map, int* position) {
  const MaybeAff found = __real_isl_basic_map_try_find_any_output_div_mod(map, position);
  isl_ctx* const context = isl_basic_map_get_ctx(map);
  if (found.valid == isl_bool_false || found.value || !map ||
      isl_ctx_last_error(context) != isl_error_invalid)
    return found;
  isl_ctx_reset_error(context);
  return {isl_bool_false, nullptr};
}

isl_map* __wrap_isl_map_coalesce(isl_map* map) {
  return or_as_it_stands(map, __real_isl_map_coalesce, isl_map_get_ctx(map), isl_map_copy, isl_map_free);
}

isl_set* __wrap_isl_set_coalesce(isl_set* set) {
  return or_as_it_stands(set, __real_isl_set_coalesce, isl_set_get_ctx(set), isl_set_copy, isl_set_free);
}
}
// NOLINTEND(bugprone-reserved-identifier)
