#include "driver/advice_json.h"

#include <limits>

#include "driver/step_json.h"
#include "transform/candidates.h"
#include "transform/outline.h"
#include "transform/steps/table.h"
#include "transform/words.h"

namespace polyplay {
namespace {

void add_candidate(Json& list, const Candidate& candidate) {
  Json& entry = list.emplace_back();
  entry["order"] = candidate.label.empty() ? "original" : candidate.label;
  entry["script"] = candidate.script;
  entry["tilings"] = Json::array();
  for (const Candidate::Tiling& tiling : candidate.tilings) {
    Json& tiled = entry["tilings"].emplace_back();
    tiled["sizes"] = std::vector<long long>{tiling.outer, tiling.inner};
    tiled["script"] = tiling.script;
  }
}

/// Null unless the script is legal and has no tiles.
Outcome* search_start(RegionStages& region, const std::string& script) {
  try {
    Outcome& outcome = region.after(parse_script(script), {.text = script});
    bool is_tiled = false;
    for_each_node(outcome.schedule().root, [&](const Node& node, const std::vector<const Loop*>&) {
      is_tiled |= node.loop && node.loop->tile;
    });
    return outcome.refusal() || is_tiled ? nullptr : &outcome;
  } catch (const Error&) {
    if (deadline::has_passed()) throw;
    return nullptr;
  }
}

}  // namespace

Json to_json(const std::vector<Offer>& offers) {
  Json list = Json::array();
  for (const Offer& offer : offers) {
    Json& entry = list.emplace_back();
    entry["step"] = offer.step;
    entry["summary"] = transform::kind_of(parse_script(offer.step).at(0)).summary;
    entry["legal"] = offer.legal;
    if (!offer.legal) entry["reason"] = offer.reason;
  }
  return list;
}

void add_outline(Json& result, const std::string& script, bool completes) {
  constexpr const char* kKinds[] = {"step", "off", "comment"};
  const Locator locator(nullptr, {{SourceRange::kSteps, script}});
  result["entries"] = Json::array();
  for (const transform::ScriptEntry& entry : transform::entries_of(script)) {
    Json& json = result["entries"].emplace_back();
    json["kind"] = kKinds[entry.kind];
    json["text"] = script.substr(entry.range.begin, entry.range.end - entry.range.begin);
    json["comment"] = entry.comment;
    json["toggled"] = entry.toggled;
    locator.locate(json, entry.range);
  }
  const auto completion = completes ? transform::completion_after(script) : std::nullopt;
  if (!completion) return;
  Json& json = result["completion"];
  json["typed"] = completion->typed;
  json["words"] = Json::array();
  for (const transform::Completion::Word& word : completion->words) {
    Json& entry = json["words"].emplace_back();
    entry["label"] = word.label;
    entry["detail"] = word.detail;
  }
  if (completion->names) json["names"] = type_name(*completion->names);
  json["used"] = completion->used;
}

Json candidates_json(RegionStages& region, const std::string& own, const ParameterValues& parameters) {
  long long largest = parameters.empty() ? std::numeric_limits<int>::max() : 0;
  for (const auto& parameter : parameters) largest = std::max(largest, parameter.second);
  const transform::StepKind& automatic = transform::steps::kAuto;
  Json list = Json::array();
  const Outcome& chosen = region.after(parse_script(automatic.verb), {.text = automatic.verb});
  add_candidate(list, {automatic.verb, automatic.verb,
                       other_block_sizes(parse_script(chosen.transformed().explicit_script))});
  const std::pair<const char*, std::string> starts[] = {
      {"", ""},
      {"script:", std::string(transform::trimmed(own))},
      {"auto:", to_text(transform::make_step(automatic, {}, {{"tile", "0"}}))}};
  std::set<std::string> seen;
  for (const auto& [title, script] : starts) {
    Outcome* outcome = search_start(region, script);
    if (!outcome || !seen.insert(to_text(instance_to_time(outcome->schedule().root))).second) continue;
    const SearchStart start{title, script, outcome->schedule().root, outcome->facts()};
    for (const Candidate& candidate : candidates_from(region.scop(), start, largest))
      add_candidate(list, candidate);
  }
  return list;
}

}  // namespace polyplay
