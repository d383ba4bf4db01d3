// Which script each region gets. There are three sources, and a later one replaces an earlier one:
//
//     #pragma polyplay   for the regions under it
//     regionSteps        for one region each, by number
//     steps              for the region that the request names
//
// Where no number is given, a script goes whole to the first region that has the loops which it names, and
// its `auto` steps go to every other region that has no script.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "driver/pipeline.h"

namespace polyplay {

struct RegionScript {
  enum Origin { kNone, kPragma, kRegionSteps, kSteps };

  Origin origin = kNone;
  ScriptText text;
  Script steps;                          ///< Those of `text`, or only its `auto` steps.
  std::optional<Error> error;            ///< Why `text` cannot be parsed.
  const SourceScript* pragma = nullptr;  ///< The one above the region, whether or not it is replaced.

  /// It leaves every choice to the engine, so it is no failure if the engine does nothing.
  bool is_automatic() const;
};

class Scripts {
 public:
  /// Parses the request's `steps`. A mistake in them becomes one of `errors()`.
  explicit Scripts(const JsonRequest& request);

  const RegionScript& given() const { return given_; }
  /// The texts that the request holds, by SourceRange::file.
  std::map<int, std::string> texts() const;

  /// Whether there is any script. Then what no step touches keeps its text.
  bool exist_for(const Program& program) const;
  /// Whether the request can do without the nests that have no model.
  bool spare_nests_of(const Program& program) const;
  /// Whether what becomes of one function does not depend on the others.
  bool treat_functions_apart(const Program& program) const;

  /// Gives each region its script. Throws Error for a region's number that does not exist.
  void assign(ProgramStages& stages, SourceRange stretch);
  const RegionScript& of(size_t region) const { return assigned_.at(region); }
  /// The region that the request names, or else the one that its steps went to, or else the first.
  size_t chosen() const { return chosen_; }

  /// Those that belong to no one region.
  const std::vector<Error>& errors() const { return errors_; }
  const std::vector<Diagnostic>& warnings() const { return warnings_; }

 private:
  void assign_pragma(ProgramStages& stages, const SourceScript& pragma);
  void assign_given(ProgramStages& stages);
  void give(size_t region, RegionScript script);
  size_t index_of(int number) const;

  RegionScript given_;
  std::optional<int> named_region_;
  std::map<int, std::string> by_number_;
  std::vector<RegionScript> assigned_;
  size_t chosen_ = 0;
  std::vector<Error> errors_;
  std::vector<Diagnostic> warnings_;
};

}  // namespace polyplay
