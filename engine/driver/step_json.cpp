#include "driver/step_json.h"

#include <algorithm>
#include <cctype>

#include "driver/scripts.h"
#include "transform/outline.h"
#include "transform/steps/table.h"
#include "transform/words.h"

namespace polyplay {
namespace {

bool is_name(const std::string& text) {
  return !text.empty() &&
         std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) || c == '_'; });
}

Json number_or_text(const std::string& text) {
  const bool numeric = text.size() < 16 && text.find_first_not_of("-0123456789") == std::string::npos;
  Json number = numeric ? Json::parse(text, nullptr, false) : Json();
  return number.is_number_integer() ? number : Json(text);
}

Json option_to_json(const std::string& key, const std::string& text) {
  if (key != "size" && key != "as") return number_or_text(text);
  Json items = Json::array();
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(',', start), text.size());
    items.push_back(number_or_text(text.substr(start, end - start)));
    start = end + 1;
  }
  return items;
}

Json option_description(const transform::Option& option) {
  Json json;
  json["key"] = option.key;
  json["type"] = type_name(option.type);
  json["meaning"] = option.meaning;
  json["required"] = (option.flags & transform::Option::kRequired) != 0;
  json["list"] = (option.flags & transform::Option::kList) != 0;
  for (const char* choice : option.choices) json["choices"].push_back(choice);
  return json;
}

class StepReader {
 public:
  explicit StepReader(size_t index) : path_("steps[" + std::to_string(index) + "]") {}

  Step read(const Json& json) const {
    if (!json.is_object() || !json.contains("verb") || !json["verb"].is_string() || !is_name(json["verb"])) {
      reject("", "an object with a `verb`");
    }
    Step step{.verb = json["verb"]};
    for (auto entry = json.begin(); entry != json.end(); ++entry) {
      if (!is_name(entry.key())) reject("", "an object whose keys are names");
      if (entry.key() == "verb") continue;
      if (entry.key() != "loops") {
        step.options.push_back({entry.key(), {value(entry.key(), *entry), {}}});
        continue;
      }
      if (!entry->is_array()) reject(".loops", "a list");
      for (const Json& operand : *entry) step.operands.push_back({word("loops", operand), {}});
    }
    return step;
  }

 private:
  [[noreturn]] void reject(const std::string& where, const std::string& expected) const {
    throw Error(Failure::kUsage, "malformed-step", "`" + path_ + where + "` must be " + expected + ".");
  }

  std::string word(const std::string& key, const Json& json) const {
    if (json.is_number_integer()) return json.dump();
    if (!json.is_string()) reject("." + key, "made of strings and integers");
    return json;
  }

  /// A list is joined by commas, and a list of lists is a matrix.
  std::string value(const std::string& key, const Json& json) const {
    if (!json.is_array()) return word(key, json);
    const bool is_matrix = !json.empty() && json[0].is_array();
    std::string text;
    for (const Json& item : json) {
      if (!text.empty()) text += ",";
      if (!is_matrix) {
        text += word(key, item);
        continue;
      }
      std::string row;
      for (const Json& cell : item) row.append(row.empty() ? "" : ",").append(word(key, cell));
      text.append("[").append(row).append("]");
    }
    return is_matrix ? "[" + text + "]" : text;
  }

  std::string path_;
};

}  // namespace

const char* type_name(transform::Argument type) {
  constexpr const char* kNames[] = {"loop", "statement",  "scalar",    "array",  "integer",
                                    "size", "expression", "condition", "matrix", "reduction",
                                    "name", "choice",     "schedule"};
  static_assert(std::size(kNames) == static_cast<size_t>(transform::Argument::kSchedule) + 1);
  return kNames[static_cast<size_t>(type)];
}

Json to_json(const Step& step) {
  Json json = Json::object();
  json["verb"] = step.verb;
  json["loops"] = Json::array();
  for (const Step::Word& operand : step.operands) json["loops"].push_back(operand.text);
  for (const auto& [key, value] : step.options) json[key] = option_to_json(key, value.text);
  return json;
}

Json words_json(const Script& script, const std::string& text) {
  const Locator locator(nullptr, {{SourceRange::kSteps, text}});
  const auto located = [&](const Step::Word& word) {
    Json json;
    json["text"] = word.text;
    locator.locate(json, word.range);
    return json;
  };
  Json list = Json::array();
  for (const Step& step : script) {
    Json& json = list.emplace_back();
    json["verb"] = located({step.verb, step.verb_range()});
    json["operands"] = Json::array();
    for (const Step::Word& operand : step.operands) json["operands"].push_back(located(operand));
    json["options"] = Json::object();
    const transform::StepKind* kind = transform::known_kind(step);
    for (const auto& [key, value] : step.options) {
      json["options"][key] = located(value);
      const auto is_list = [&key = key](const transform::Option& option) {
        return key == option.key && (option.flags & transform::Option::kList) != 0;
      };
      if (kind && std::ranges::any_of(kind->options, is_list))
        json["options"][key]["items"] = transform::split_at(value.text, ',');
    }
    json["chooses"] = chooses_steps(step);
    json["finishes"] = kind && kind->finishes;
    locator.locate(json, step.range);
  }
  return list;
}

Json step_table_json() {
  Json table = Json::array();
  for (const transform::StepKind* kind : transform::steps::kTable) {
    Json& entry = table.emplace_back();
    entry["verb"] = kind->verb;
    entry["summary"] = kind->summary;
    entry["example"] = kind->example;
    entry["operands"]["type"] = type_name(kind->operands.type);
    entry["operands"]["fewest"] = kind->operands.fewest;
    entry["operands"]["most"] = kind->operands.most;
    entry["options"] = Json::array();
    for (const transform::Option& option : kind->options)
      entry["options"].push_back(option_description(option));
  }
  return table;
}

void add_script_origin(Json& region, const RegionScript& script, const Sources& sources,
                       const Locator& locator) {
  constexpr const char* kOrigins[] = {"", "pragma", "regionSteps", "steps"};
  const bool has_none = script.origin == RegionScript::kSteps && script.steps.empty();
  if (script.origin != RegionScript::kNone && !has_none) region["stepsFrom"] = kOrigins[script.origin];
  if (!script.pragma) return;
  region["pragma"]["steps"] = sources.file(script.pragma->file).text;
  locator.locate(region["pragma"], script.pragma->pragma);
}

Json remarks_json(const std::vector<Remark>& remarks, const Locator& locator) {
  constexpr const char* kOutcomes[] = {"applied", "declined", "failed"};
  Json list = Json::array();
  for (const Remark& remark : remarks) {
    Json& entry = list.emplace_back();
    entry["rule"] = remark.rule;
    entry["outcome"] = kOutcomes[remark.outcome];
    entry["message"] = remark.message;
    locator.locate(entry, remark.range);
  }
  return list;
}

Json story_json(const std::vector<TakenStep>& story) {
  Json list = Json::array();
  for (const TakenStep& taken : story) {
    Json& entry = list.emplace_back();
    entry["step"] = to_text(taken.step);
    entry["summary"] = transform::kind_of(taken.step).summary;
    if (!taken.reason.empty()) entry["reason"] = taken.reason;
  }
  return list;
}

std::string script_from_json(const Json& steps) {
  std::string text;
  for (size_t index = 0; index < steps.size(); ++index) {
    text.append(index ? "\n" : "").append(to_text(StepReader(index).read(steps[index])));
  }
  return text;
}

}  // namespace polyplay
