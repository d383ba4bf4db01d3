// Steps in their JSON form: `tile i j size=4,8` is {"verb": "tile", "loops": ["i", "j"], "size": [4, 8]}.
#pragma once

#include <string>

#include "driver/json.h"
#include "driver/locator.h"
#include "transform/steps/step.h"

namespace polyplay {

struct RegionScript;

/// As protocol.ts spells it.
const char* type_name(transform::Argument type);

Json to_json(const Step& step);

/// The words of the steps that were parsed from `text`, each with its range there.
Json words_json(const Script& script, const std::string& text);

/// The table of steps, as `StepDescription` in protocol.ts.
Json step_table_json();

/// Adds a region's `stepsFrom` and `pragma`.
void add_script_origin(Json& region, const RegionScript& script, const Sources& sources,
                       const Locator& locator);

Json story_json(const std::vector<TakenStep>& story);
Json remarks_json(const std::vector<Remark>& remarks, const Locator& locator);

/// The script's text, one step a line. Throws Error(Failure::kUsage) for what is not a list of steps.
std::string script_from_json(const Json& steps);

}  // namespace polyplay
