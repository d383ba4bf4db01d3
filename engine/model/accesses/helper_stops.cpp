#include "model/accesses/helper_stops.h"

#include "model/accesses/relaxation.h"

namespace polyplay::model {

OrRefinements<StopParameters> rule_out_helper_stops(const Analyses& in, Translator& translator) {
  Parameters& parameters = translator.parameters();
  StopParameters reaching;
  Refinements more;
  for (const HelperStop& stop : in.trace.stops) {
    reaching.push_back(all_parameters().complement());
    if (in.flow.nodes[stop.node].error) continue;
    const Translator::Cover cover = translator.cover(stop.node, stop.guard);
    isl::set points = cover.instances;
    if (!cover.exact) {
      const Touch site{.node = stop.node, .guard = stop.guard, .range = stop.call->range};
      points = Relaxation(in, translator, site, cover.points).where_guard_may_hold();
    }
    const isl::set bad = reaching.back() = points.params().coalesce();
    if (!parameters.is_possible(bad)) continue;
    const isl::set runs = in.domains.of(in.boxes.owner(stop.node)).params();
    if (cover.exact ? parameters.rules_out_all(bad, runs) : parameters.rules_out_ordinary(bad, runs))
      more.unsummarised.insert(stop.call);
    parameters.add(Assumption::kInvalid, bad, quote(*stop.call) + " would take an error path.",
                   stop.call->range);
  }
  if (!more.empty()) return more;
  return reaching;
}

}  // namespace polyplay::model
