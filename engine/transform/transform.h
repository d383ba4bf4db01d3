// Scripts of steps: reading them, applying them, and explaining why one is illegal.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "dependence/witness.h"
#include "transform/target.h"

namespace polyplay {

/// `verb loop… key=value…`. Its JSON form is {"verb": "tile", "loops": ["i", "j"], "size": "4,8"}.
struct Step {
  struct Word {
    std::string text;
    SourceRange range;  ///< In file SourceRange::kSteps.
  };

  std::string verb;
  std::vector<Word> operands;
  std::vector<std::pair<std::string, Word>> options;
  SourceRange range;

  SourceRange verb_range() const;
};

using Script = std::vector<Step>;

/// Steps end at `;` or a line's end, and `#` starts a comment. Throws Error(Failure::kUsage).
Script parse_script(const std::string& text);
std::string to_text(const Step& step);
std::string to_text(const Script& script);

/// Whether the step is one like `auto`, which stands for steps that the engine chooses.
bool chooses_steps(const Step& step);

/// What one rule of `auto` did to a loop, or why it did nothing.
struct Remark {
  enum Outcome { kApplied, kDeclined, kFailed };  ///< A failure is a fault in polyplay.

  std::string rule;
  Outcome outcome = kApplied;
  std::string message;
  SourceRange range;
  Script steps;  ///< Those that the rule took.

  /// Copies of one loop get equal remarks, each for steps of its own.
  bool operator==(const Remark& other) const {
    return rule == other.rule && outcome == other.outcome && message == other.message && range == other.range;
  }
};

/// The loops that isl's scheduler gives one outermost nest, before tiling.
struct Reordering {
  std::vector<Node> nodes;
  Script expansions;
  std::optional<Script> named_steps;
  std::vector<Remark> remarks;
};

/// What `auto` has found of one region that no tile size changes.
struct AutoMemory {
  /// One for each outermost node, by whether a size was given at all.
  std::map<bool, std::vector<Reordering>> reorderings;
  /// The steps after those, for tiles of the usual size, and the remarks on them, which name no size.
  std::optional<Script> tiling;
  std::vector<Remark> tiling_remarks;
};

/// What steps work on.
struct Subject {
  const Scop& scop;
  const Dependences& dependences;
  const std::set<std::string>& taken_names;  ///< Program::names.
  /// Lets `at=`, `by=` and `where=` use integers in scope that the region itself does not.
  const Program* program = nullptr;
  AutoMemory* memory = nullptr;  ///< Kept from one script to the next, if there is one.
  const Target* target = &kTargets[0];
};

/// A step as it was taken: one of the script's own, or one that `auto` chose.
struct TakenStep {
  Step step;
  std::string reason;  ///< From the remark of the rule that chose it. Empty for the script's own.
};

struct Transformed {
  Schedule schedule;  ///< The final one, legal or not.
  /// The script with each `auto` replaced by steps that give the same schedule.
  std::string explicit_script;
  std::vector<Remark> remarks;       ///< Of the last `auto`.
  std::vector<Diagnostic> warnings;  ///< On steps that do less than they seem to.
  std::vector<TakenStep> story;
};

/// Applies the steps without judging them. Throws Error(Failure::kUsage or kLimit) for one that cannot be
/// applied.
Transformed apply_script(const Subject& subject, const Script& script);

struct Refusal {
  Diagnostic diagnostic;
  int step = 0;  ///< The step after which the schedule is never legal again.
  std::vector<Violation> violations;
  Witness witness;
  std::vector<std::string> repairs;  ///< Whole scripts, each checked legal, the closest first.
};

/// Absent if `schedule`, the result of `script`, is legal.
std::optional<Refusal> judge(const Subject& subject, const Script& script, const Schedule& schedule);

/// How a step names each loop of the tree, by id: `j`, or `S1.j` where that is ambiguous.
std::map<int, std::string> loop_references(const Scop& scop, const Node& root);

/// A step that applies to a loop, and whether the script is legal with it at the end.
struct Offer {
  std::string step;
  bool legal = false;
  std::string reason;  ///< The witness's sentence, if not.
};

std::vector<Offer> offers_for_loop(const Subject& subject, const Script& script, int loop_id);

/// For each of the commonest kinds of step, its best use: on the most loops, and then legal if it can be.
std::vector<Offer> offers_for_region(const Subject& subject, const Script& script);

}  // namespace polyplay
