#include "codegen/jscop_file.h"

#include <cstdlib>
#include <memory>

#include "frontend/json/json_value.h"
#include "model/untouched.h"
#include "support/stage.h"

namespace polyplay {
namespace {

/// For each statement, instance -> time, without the dimensions that are one constant for all of them.
std::vector<isl::map> times_for_polly(const Scop& scop, const Node& root) {
  const isl::union_map all = instance_to_time(root);
  if (all.is_empty()) return {};
  const isl::set times = all.range().as_set().project_out_all_params();
  std::vector<isl::map> maps;
  for (const Statement& statement : scop.statements) {
    isl::map own = all.extract_map(statement.domain.space().add_unnamed_tuple(times.tuple_dim()));
    // The context may leave a statement with no instance. Polly wants a map for it all the same.
    if (own.is_empty()) own = isl::multi_aff::zero(own.space()).as_map();
    for (int k = static_cast<int>(times.tuple_dim()) - 1; k >= 0 && own.range_tuple_dim() > 1; --k) {
      const isl::val least = times.dim_min_val(k);
      if (least.is_int() && least.eq(times.dim_max_val(k)))
        own = isl::manage(isl_map_project_out(own.release(), isl_dim_out, k, 1));
    }
    maps.push_back(own);
  }
  return maps;
}

/// Polly takes the parameters by position, so each map lists them all, in the order of the context.
std::string schedule_for_polly(const Scop& scop, const Statement& statement, const isl::map& times) {
  const isl::map aligned = isl::manage(isl_map_align_params(times.copy(), scop.assumed.space().release()));
  char* const printed =
      isl_pw_multi_aff_to_str(aligned.as_pw_multi_aff().gist(statement.domain).coalesce().get());
  const std::unique_ptr<char, decltype(&std::free)> owner(printed, &std::free);
  if (!printed) isl::exception::throw_last_error(isl_context());
  return printed;
}

}  // namespace

void JscopFile::replace(const ScheduledRegion& region) {
  if (is_untouched(region.scop, region.schedule)) return;
  const JsonValue root = parse_json(program_.sources, 0);
  const std::vector<JsonValue>& statements = root.at("statements").as_array();
  within_budget("Writing the schedule", [&] {
    std::string text = text_;
    const std::vector<isl::map> times = times_for_polly(region.scop, region.schedule.root);
    for (size_t k = times.size(); k-- > 0;) {
      const SourceRange old = statements[k].at("schedule").text_range();
      text.replace(old.begin, old.end - old.begin,
                   schedule_for_polly(region.scop, region.scop.statements[k], times[k]));
    }
    text_ = std::move(text);
  });
}

}  // namespace polyplay
