// A request's fields as typed values. A field of the wrong type is Error(Failure::kUsage), naming it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "codegen/codegen.h"
#include "driver/json.h"
#include "frontend/frontend.h"
#include "model/model.h"
#include "run/cache.h"
#include "support/points.h"
#include "transform/target.h"

namespace polyplay {

/// All that a model depends on, and what steps are chosen for.
struct ProgramInput {
  std::string name;
  std::string source;
  InputForm form = InputForm::kC;
  std::string lowered;
  ReadOptions read;
  ModelOptions model;
  const Target* target = &kTargets[0];

  bool operator==(const ProgramInput&) const = default;
};

/// One of `count` stretches of a file, each of whole functions.
struct Part {
  size_t index = 0;
  size_t count = 1;
  double spent_seconds = 0;  ///< By the same worker, on earlier parts.
};

class JsonRequest {
 public:
  explicit JsonRequest(const std::string& text);

  std::string text(const char* key) const;
  std::vector<std::string> texts(const char* key) const;
  bool flag(const char* key, bool otherwise = false) const;
  std::optional<int> count(const char* key) const;
  std::vector<std::uint32_t> counts(const char* key) const;
  std::vector<long long> integers(const char* key) const;
  std::vector<JsonRequest> objects(const char* key) const;
  /// The index of the field's value in `choices`.
  std::optional<int> choice(const char* key, const std::vector<std::string>& choices) const;

  ProgramInput program() const;
  /// The script as text, also where it came in its JSON form.
  std::string steps() const;
  /// The same for each region that has its own, by the region's number.
  std::map<int, std::string> region_steps() const;
  std::optional<Part> part() const;
  const Target& target() const;
  CodeOptions code_options() const;
  ParameterValues parameters() const;
  std::optional<std::vector<CacheLevel>> cache() const;

 private:
  const Json* field(const char* key) const;

  Json json_;
};

const std::string& name_of(InputForm form);

}  // namespace polyplay
