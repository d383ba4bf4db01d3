#include "driver/request.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "driver/byte_strings.h"
#include "driver/forms/input_form.h"
#include "driver/step_json.h"

namespace polyplay {
namespace {

const std::vector<std::string>& form_names() {
  static const std::vector<std::string> names = {"c", "json", "isl", "llvm", "cpp", "mlir", "jscop"};
  return names;
}

[[noreturn]] void reject(const std::string& key, const std::string& expected) {
  throw Error(Failure::kUsage, "bad-request", "`" + key + "` must be " + expected + ".");
}

/// Makes `8.0` and `1e2` integers as they are parsed. No field of a request is a real.
bool read_whole_numbers(int /*depth*/, Json::parse_event_t event, Json& value) {
  if (event != Json::parse_event_t::value || !value.is_number_float()) return true;
  const auto real = value.get<double>();
  if (real != std::trunc(real) || std::abs(real) > 0x1p53) return true;
  value = real < 0 ? Json(static_cast<long long>(real)) : Json(static_cast<unsigned long long>(real));
  return true;
}

}  // namespace

const std::string& name_of(InputForm form) { return form_names()[static_cast<size_t>(form)]; }

JsonRequest::JsonRequest(const std::string& text) : json_(Json::parse(text, read_whole_numbers, false)) {
  if (!json_.is_object()) {
    throw Error(Failure::kUsage, "bad-request",
                "The request is not a JSON object of well-formed Unicode text.");
  }
}

const Json* JsonRequest::field(const char* key) const {
  const auto found = json_.find(key);
  return found == json_.end() || found->is_null() ? nullptr : &*found;
}

std::string JsonRequest::text(const char* key) const {
  const Json* value = field(key);
  if (value && !value->is_string()) reject(key, "a string");
  return value ? value->get<std::string>() : "";
}

std::vector<std::string> JsonRequest::texts(const char* key) const {
  const Json* list = field(key);
  std::vector<std::string> items;
  if (!list) return items;
  for (const Json& item : *list) {
    if (!list->is_array() || !item.is_string()) reject(key, "a list of strings");
    items.push_back(item.get<std::string>());
  }
  return items;
}

bool JsonRequest::flag(const char* key, bool otherwise) const {
  const Json* value = field(key);
  if (value && !value->is_boolean()) reject(key, "true or false");
  return value ? value->get<bool>() : otherwise;
}

std::optional<int> JsonRequest::count(const char* key) const {
  const Json* value = field(key);
  if (!value) return std::nullopt;
  if (!value->is_number_unsigned() || value->get<unsigned long long>() > std::numeric_limits<int>::max()) {
    reject(key, "a whole number");
  }
  return value->get<int>();
}

std::vector<long long> JsonRequest::integers(const char* key) const {
  std::vector<long long> items;
  const Json* list = field(key);
  for (const Json& item : list ? *list : Json::array()) {
    if (!list->is_array() || !item.is_number_integer()) reject(key, "a list of integers");
    items.push_back(item.get<long long>());
  }
  return items;
}

std::vector<JsonRequest> JsonRequest::objects(const char* key) const {
  std::vector<JsonRequest> items;
  const Json* list = field(key);
  for (const Json& item : list ? *list : Json::array()) {
    if (!list->is_array() || !item.is_object()) reject(key, "a list of objects");
    items.emplace_back(item.dump());
  }
  return items;
}

std::optional<int> JsonRequest::choice(const char* key, const std::vector<std::string>& choices) const {
  if (!field(key)) return std::nullopt;
  const auto found = std::ranges::find(choices, text(key));
  if (found != choices.end()) return static_cast<int>(found - choices.begin());
  std::string listed;
  for (const std::string& name : choices) listed.append(listed.empty() ? "one of " : ", ").append(name);
  reject(key, listed);
}

ProgramInput JsonRequest::program() const {
  if (!field("source")) reject("source", "a string");
  const auto content = [is_bytes = flag("bytes")](const char* key, std::string given) {
    if (!is_bytes) return given;
    std::optional<std::string> bytes = from_byte_string(given);
    if (!bytes) reject(key, "one byte in each character when `bytes` is set");
    return std::move(*bytes);
  };
  ProgramInput input{
      .name = text("name"), .source = content("source", text("source")), .lowered = text("lowered")};
  const std::optional<int> form = choice("from", form_names());
  input.form = form ? static_cast<InputForm>(*form) : guess_form(input.name, input.source);
  input.read.defines = texts("defines");
  input.read.include_dirs = texts("includeDirs");
  input.read.headers_by_name = flag("headersByName");
  input.read.function = text("function");
  input.read.may_lack_loops = flag("copyIfNoLoop");
  for (const std::string& name : texts("pure")) input.read.pure.insert(name);
  if (const Json* files = field("files")) {
    for (auto file = files->begin(); file != files->end(); ++file) {
      if (!files->is_object() || !file->is_string()) reject("files", "an object of strings");
      input.read.files[file.key()] = content("files", file->get<std::string>());
    }
  }
  // Code with OpenMP is meant for a compiler that defines this. The user's own -D comes later, and wins.
  const auto asks = [](const std::string& text) { return text.find("_OPENMP") != std::string::npos; };
  if (code_options().openmp &&
      (asks(input.source) || std::ranges::any_of(input.read.files | std::views::values, asks)))
    input.read.defines.insert(input.read.defines.begin(), "_OPENMP=201511");
  input.model.assume = texts("assume");
  input.model.assume_no_alias = flag("assumeNoAlias");
  input.target = &target();
  return input;
}

const Target& JsonRequest::target() const {
  std::vector<std::string> names;
  for (const Target& target : kTargets) names.emplace_back(target.name);
  return kTargets[choice("target", names).value_or(0)];
}

std::string JsonRequest::steps() const {
  const Json* steps = field("steps");
  return steps && steps->is_array() ? script_from_json(*steps) : text("steps");
}

std::map<int, std::string> JsonRequest::region_steps() const {
  std::map<int, std::string> scripts;
  const Json* given = field("regionSteps");
  if (!given) return scripts;
  for (const Json& json : *given) {
    if (!given->is_array() || !json.is_object()) reject("regionSteps", "a list of objects");
    const JsonRequest entry(json.dump());
    const int number = entry.count("region").value_or(0);
    if (number < 1 || number > limits::kParsedStatements || !scripts.emplace(number, entry.steps()).second)
      reject("regionSteps", "a list in which each entry has another `region`, counted from 1");
  }
  return scripts;
}

std::optional<Part> JsonRequest::part() const {
  const Json* given = field("part");
  if (!given) return std::nullopt;
  if (!given->is_object()) reject("part", "an object");
  const JsonRequest part(given->dump());
  const size_t index = part.count("index").value_or(0);
  const size_t parts = part.count("count").value_or(0);
  if (index >= parts) reject("part.index", "less than `part.count`");
  return Part{index, parts, part.count("spent").value_or(0) / 1000.0};
}

CodeOptions JsonRequest::code_options() const {
  return {.openmp = choice("emit", {"c", "openmp"}) == 1,
          .trap = choice("fallback", {"original", "trap"}) == 1,
          .says_generated = true,
          .vector_bytes = target().vector_bytes,
          .is_for_any_build = field("target") == nullptr};
}

std::optional<std::vector<CacheLevel>> JsonRequest::cache() const {
  if (!field("cache")) return std::nullopt;
  std::vector<CacheLevel> levels;
  for (const JsonRequest& level : objects("cache")) {
    levels.push_back(
        {level.count("bytes").value_or(0), level.count("line").value_or(0), level.count("ways").value_or(0)});
  }
  return levels;
}

std::vector<std::uint32_t> JsonRequest::counts(const char* key) const {
  std::vector<std::uint32_t> list;
  const Json* given = field(key);
  for (const Json& entry : given ? *given : Json::array()) {
    if (!entry.is_number_unsigned()) reject(key, "a list of whole numbers");
    list.push_back(entry.get<std::uint32_t>());
  }
  return list;
}

ParameterValues JsonRequest::parameters() const {
  ParameterValues values;
  const Json* given = field("parameters");
  if (!given) return values;
  for (auto entry = given->begin(); entry != given->end(); ++entry) {
    if (!given->is_object() || !entry->is_number_integer()) reject("parameters", "an object of integers");
    values.emplace_back(entry.key(), entry->get<long long>());
  }
  return values;
}

}  // namespace polyplay
