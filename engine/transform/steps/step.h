// All that there is to know about one kind of step. Each file in the folders below defines one StepKind, and
// table.h lists them. docs/steps.md says what they mean.
#pragma once

#include <initializer_list>

#include "support/limits.h"
#include "transform/transform.h"

namespace polyplay::transform {

class Call;
class OfferSite;
class Remedies;

/// The type of an operand, or of an option's value.
enum class Argument {
  kLoop,
  kStatement,  ///< Or a loop, for all the statements in it.
  kScalar,
  kArray,
  kInteger,
  kSize,        ///< A positive integer, or the name of one that is read at run time.
  kExpression,  ///< Affine.
  kCondition,   ///< Affine.
  kMatrix,
  kReduction,  ///< A variable, or a kind of reduction.
  kNewName,
  kChoice,
  kSchedule,  ///< In isl's notation.
};

/// As many operands as a nest can have loops.
inline constexpr size_t kWholeNest = limits::kScheduleDepth;

struct Operands {
  Argument type = Argument::kLoop;
  size_t fewest = 0;
  size_t most = 0;
};

struct Option {
  enum Flag : unsigned { kRequired = 1, kList = 2 };

  const char* key;
  Argument type;
  const char* meaning;
  unsigned flags = 0;
  std::initializer_list<const char*> choices = {};  ///< For Argument::kChoice.
};

struct StepKind {
  const char* verb;
  const char* summary;
  const char* example;
  /// It cuts loops into groups or marks them, and keeps their values. So a skew or a shift that the user adds
  /// by dragging belongs before it.
  bool finishes = false;
  std::initializer_list<const char*> other_names = {};  ///< What other tools call it, for "Did you mean".
  Operands operands;
  std::initializer_list<Option> options = {};

  /// Changes the call's draft, or throws Error. It never judges legality. The count of operands and the
  /// keys have been checked.
  void (*apply)(const Call&) = nullptr;
  /// In place of `apply`, for a step that starts afresh and chooses other steps: takes those, and returns
  /// them. Repairs move no step past it.
  Script (*choose)(const Call&) = nullptr;
  /// Lists what to try when the step is illegal, the closest first. The default is `mend_afterwards` alone.
  void (*repair)(Remedies&) = nullptr;
  /// Proposes uses of the step for the menu of one loop.
  void (*offer)(OfferSite&) = nullptr;

  /// It only claims that loops carry no dependence, so a repair may move it to the script's end.
  bool claims_independence = false;
  /// It makes one loop of its operands, so a repair may take a later step on one of those first.
  bool merges_nest = false;
};

}  // namespace polyplay::transform
