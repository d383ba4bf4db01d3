// The stages in their order, each computed when first asked for and then kept:
//
//     text -> Program -> Model -> Dependences -> Schedule -> Refusal, LoopFacts, code
//
// A new script therefore redoes nothing before Schedule, and new parameter values redo nothing here.
#pragma once

#include <deque>
#include <exception>
#include <list>
#include <map>
#include <memory>
#include <optional>

#include "driver/request.h"
#include "driver/verdict.h"
#include "support/stage.h"
#include "transform/transform.h"

namespace polyplay {

/// The text that a script's ranges point into.
struct ScriptText {
  int file = SourceRange::kSteps;
  std::string text;

  bool operator==(const ScriptText&) const = default;
};

/// One region after one script.
class Outcome {
 public:
  Outcome(const Subject& subject, Script script);

  const Subject& subject() const { return subject_; }
  const Script& script() const { return script_; }
  const Transformed& transformed() const { return transformed_; }
  const Schedule& schedule() const { return transformed_.schedule; }
  ScheduledRegion scheduled(bool keeps_untouched = false) const;
  /// The author's pragmas that the steps leave no loop for.
  const std::vector<Diagnostic>& dropped_pragmas() const { return dropped_pragmas_; }
  const std::optional<Refusal>& refusal() const { return refusal_; }
  Verdict verdict() const { return {subject_.scop, schedule(), !refusal_}; }

  const std::map<int, LoopFacts>& facts();
  struct Listing {
    std::vector<CodeLine> lines;
    std::vector<Diagnostic> warnings;  ///< Why marked loops got no pragma.
  };
  const Listing& nest(const CodeOptions& options);

  /// What the report made of it and of its refusal, which is as costly as a stage.
  std::optional<Json> report;
  std::optional<Json> refusal_report;

 private:
  void check_directives();

  Subject subject_;
  Script script_;
  std::vector<Diagnostic> dropped_pragmas_;
  Transformed transformed_;
  std::optional<Refusal> refusal_;
  std::optional<std::map<int, LoopFacts>> facts_;
  std::map<bool, Listing> nests_;  ///< By CodeOptions::openmp.
};

/// For each of some dependences, its parts at each distance.
using DependenceParts = std::vector<std::vector<Dependence>>;

class RegionStages {
 public:
  RegionStages(const Program& program, const Scop& scop, const Target& target)
      : program_(program), scop_(scop), target_(target) {}

  const Scop& scop() const { return scop_; }
  const Dependences& dependences();
  Outcome& original();
  /// `script` is all the steps of `text`, or its `auto` steps. Valid until a few other scripts have been
  /// asked for.
  Outcome& after(const Script& script, const ScriptText& text);

  /// The part of the report that no script changes, and the parts that it lists for the value-based
  /// dependences.
  std::optional<Json> report;
  DependenceParts parts;

 private:
  Subject subject();

  const Program& program_;
  const Scop& scop_;
  const Target& target_;
  AutoMemory memory_;
  std::optional<Dependences> dependences_;
  std::optional<Outcome> original_;
  std::list<std::pair<ScriptText, Outcome>> recent_;
};

class ProgramStages {
 public:
  /// The stages of this input, from the few most recent or else new. Valid until the next call.
  static ProgramStages& of(ProgramInput input);

  explicit ProgramStages(ProgramInput input);

  /// Throws again the Error that reading gave, if any.
  const Program& program();
  /// As far as it was read, even if that failed.
  const Program& program_so_far() const { return program_; }
  /// Throws Error for a limit that `scope` does not pass over. It may have no region.
  const Model& model(const SearchScope& scope);
  /// The one that was asked for last, and its regions.
  const Model& model() const { return model_.value(); }
  std::deque<RegionStages>& regions() { return regions_; }
  /// The model once more, with its construction recorded.
  const Model& traced_model();

  const ProgramInput& input() const { return input_; }
  const Sources& sources() const { return program_.sources; }
  const std::set<std::string>& wanted_files() const { return wanted_files_; }

 private:
  void read();

  ProgramInput input_;
  Program program_;
  std::set<std::string> wanted_files_;
  bool is_read_ = false;
  std::exception_ptr read_failure_;
  bool ran_out_of_time_ = false;  ///< While reading, so the next request starts again.
  std::optional<Model> model_;
  SearchScope scope_;  ///< Of `model_`.
  std::optional<Model> traced_;
  std::deque<RegionStages> regions_;
};

}  // namespace polyplay
