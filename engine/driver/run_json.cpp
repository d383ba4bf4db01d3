#include "driver/run_json.h"

#include <optional>

#include "driver/byte_strings.h"
#include "driver/region_json.h"

namespace polyplay {
namespace {

std::optional<CacheSimulator>& simulation() {
  static std::optional<CacheSimulator> current;
  return current;
}

std::string hexadecimal(const std::string& bytes) {
  std::string text;
  for (const unsigned char byte : bytes)
    text.append({"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]});
  return text;
}

std::string number_type(const run::Datum& datum) {
  const Type& type = *datum.element;
  if (type.kind == Type::kBool) return "bool";
  return (type.kind == Type::kFloating ? "f"
          : type.is_signed             ? "i"
                                       : "u") +
         std::to_string(datum.element_bytes * 8);
}

Json kernel_json(const run::Kernel& kernel, const Locator& locator) {
  Json json;
  json["traced"] = hexadecimal(kernel.traced);
  json["fast"] = hexadecimal(kernel.fast);
  if (!kernel.concurrent.empty()) json["concurrent"] = hexadecimal(kernel.concurrent);
  json["vectorLoops"] = kernel.vector_loops;
  json["faults"] = Json::array();
  for (const run::Fault& fault : kernel.faults) {
    Json& entry = json["faults"].emplace_back();
    entry["text"] = fault.text;
    entry["array"] = fault.array;
    entry["isAccess"] = fault.is_access;
    locator.locate(entry, fault.range);
  }
  return json;
}

Json memory_json(const run::Memory& memory) {
  Json json;
  json["data"] = Json::array();
  for (const run::Datum& datum : memory.data) {
    Json& entry = json["data"].emplace_back();
    entry["name"] = datum.name;
    entry["type"] = number_type(datum);
    entry["start"] = datum.start;
    entry["lower"] = datum.lower;
    entry["shape"] = datum.shape;
    entry["value"] = datum.value;
    entry["isResult"] = datum.is_result;
  }
  json["end"] = memory.end;
  json["fallback"] = memory.find(run::kFallbackCell)->start;
  return json;
}

void add_setting(Json& json, const run::Setting& setting, bool may_round) {
  json["parameters"] = to_json(setting.parameters);
  json["keepsContext"] = setting.keeps_context;
  json["mayRound"] = may_round;
}

Json pair_json(const run::KernelPair& pair, const Locator& locator) {
  Json json = memory_json(pair.memory);
  json["ran"] = pair.memory.find(run::kRanCell)->start;
  json["before"] = kernel_json(pair.before, locator);
  json["after"] = kernel_json(pair.after, locator);
  return json;
}

}  // namespace

Json plan_json(const run::Kernels& kernels, bool may_round, const std::vector<CacheLevel>& cache,
               const Locator& locator) {
  Json json = pair_json(kernels.site, locator);
  add_setting(json, kernels.setting, may_round);
  json["cache"] = Json::array();
  for (const CacheLevel& level : cache) {
    Json& entry = json["cache"].emplace_back();
    entry["bytes"] = level.bytes;
    entry["line"] = level.line;
    entry["ways"] = level.ways;
  }
  json["mostBytes"] = limits::kRunBytes;
  if (kernels.function) json["function"] = pair_json(*kernels.function, locator);
  if (!kernels.function_problem.empty()) json["functionProblem"] = kernels.function_problem;
  return json;
}

Json harness_json(const run::Harness& harness, bool may_round, bool as_bytes) {
  Json json = memory_json(harness.memory);
  add_setting(json, harness.setting, may_round);
  json["before"] = as_bytes ? to_byte_string(harness.before) : harness.before;
  json["after"] = as_bytes ? to_byte_string(harness.after) : harness.after;
  return json;
}

void start_simulation(const std::vector<CacheLevel>& cache, const std::vector<std::uint32_t>& starts,
                      bool with_reuse) {
  if (starts.empty()) throw Error(Failure::kUsage, "bad-request", "`starts` must not be empty.");
  simulation().emplace(cache, starts, with_reuse);
}

bool feed_simulation(std::span<const std::uint32_t> addresses) noexcept {
  std::optional<CacheSimulator>& simulator = simulation();
  try {
    if (simulator) simulator->feed(addresses);
  } catch (const std::exception&) {
    simulator.reset();
  }
  return simulator.has_value();
}

Json finish_simulation() {
  std::optional<CacheSimulator> simulator;
  simulator.swap(simulation());
  if (!simulator) throw Error(Failure::kUsage, "bad-request", "No simulation has been started.");
  Json json;
  json["accesses"] = simulator->accesses();
  for (size_t level = 0; level < simulator->level_count(); ++level)
    json["misses"].push_back(simulator->misses(level));
  json["reuse"] = simulator->reuse();
  return json;
}

}  // namespace polyplay
