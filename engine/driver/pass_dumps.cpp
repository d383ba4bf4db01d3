#include "driver/pass_dumps.h"

#include <algorithm>

#include "model/dump.h"
#include "model/schedule_dump.h"

namespace polyplay {

PassDumps::PassDumps(const JsonRequest& request, Json& result)
    : wanted_(request.text("printAfter")), result_(result) {
  if (wanted_.empty()) return;
  std::vector<std::string> names{"all", "model", "steps"};
  names.insert(names.end(), code_passes().begin(), code_passes().end());
  if (std::ranges::count(names, wanted_) == 0) {
    std::string listed;
    for (const std::string& name : names) listed += (listed.empty() ? "" : ", ") + name;
    throw Error(Failure::kUsage, "unknown-pass", "There is no pass `" + wanted_ + "`.", {},
                {"The choices are " + listed + "."});
  }
  result_["dumps"] = Json::array();
}

void PassDumps::add_model(size_t region, const Scop& scop) const {
  if (const Dumps dumps = for_region(region); dumps.wants("model")) dumps.take("model", dump(scop));
}

void PassDumps::add_schedule(size_t region, const Scop& scop, const Schedule& schedule) const {
  if (const Dumps dumps = for_region(region); dumps.wants("steps")) dumps.take("steps", dump(scop, schedule));
}

Dumps PassDumps::for_region(size_t region) const {
  return {wanted_, [&result = result_, region](const std::string& pass, const std::string& text) {
            Json& entry = result["dumps"].emplace_back();
            entry["region"] = region;
            entry["pass"] = pass;
            entry["text"] = text;
          }};
}

}  // namespace polyplay
