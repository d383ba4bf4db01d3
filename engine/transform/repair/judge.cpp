// Takes a script and its schedule, and says why it is illegal and what would work.
//
// A repair replaces the step at fault by a remedy that is legal by itself, and goes on with the rest of
// the script, repairing that in turn. Failing that, it starts over from the same steps in another order. The
// search is bounded by a count of attempts, each with a budget of its own, so the same script always gets the
// same repairs.
#include <algorithm>

#include "support/deadline.h"
#include "transform/repair/rearrange.h"
#include "transform/repair/remedies.h"
#include "transform/words.h"

namespace polyplay::transform {
namespace {

constexpr size_t kMostRepairs = 3;
constexpr int kAttempts = 120;
constexpr int kAttemptsForVariant = 40;
constexpr int kAttemptsAfterSuccess = 6;
constexpr int kMostFaults = 4;
constexpr unsigned long kOperationsPerAttempt = 1'500'000;
constexpr int kCostOfSpentBudget = 40;  ///< In attempts.

std::vector<Violation> violations_of(const Draft& draft, Wanted wanted = Wanted::kAll) {
  return find_violations(draft.scop(), draft.subject->dependences, draft.schedule, wanted);
}

/// The step after which the schedule is never legal again.
struct Fault {
  size_t index = 0;
  Draft before;
  Draft after;
};

/// Applies script[first…] to `start`, which is legal. Absent if the result is.
std::optional<Fault> find_fault(const Draft& start, const Script& script, size_t first, bool known_illegal) {
  std::vector<Draft> drafts{start};
  for (size_t k = first; k < script.size(); ++k) {
    drafts.push_back(drafts.back());
    apply_step(drafts.back(), script[k]);
  }
  if (!known_illegal) finish(drafts.back());
  if (drafts.size() == 1 || (!known_illegal && violations_of(drafts.back(), Wanted::kFirst).empty()))
    return std::nullopt;
  size_t legal = drafts.size() - 2;
  while (legal > 0 && !violations_of(drafts[legal], Wanted::kFirst).empty()) --legal;
  return Fault{first + legal, drafts[legal], drafts[legal + 1]};
}

class RepairSearch {
 public:
  explicit RepairSearch(Script script) : script_(std::move(script)) {}

  std::vector<std::string> repairs_from(const Fault& fault) {
    search_from(fault);
    const Subject& subject = *fault.before.subject;
    std::vector<Script> variants;
    if (found_.empty())
      attempt([&] { return !(variants = rearrangements(subject, script_, fault.index)).empty(); });
    for (size_t k = 0; k < variants.size() && found_.empty(); ++k) {
      script_ = variants[k];
      attempts_left_ = kAttemptsForVariant;
      std::optional<Fault> own;
      if (!attempt([&] {
            own = find_fault(Draft(subject), script_, 0, false);
            return true;
          }))
        continue;
      own ? search_from(*own) : keep(to_text(script_));
    }
    return found_;
  }

 private:
  void search_from(const Fault& fault) {
    search({script_.begin(), script_.begin() + static_cast<std::ptrdiff_t>(fault.index)}, fault, 1);
  }

  /// Runs `work` under a budget. False if it says so, if a step in it does not apply, or if the budget ends.
  bool attempt(const std::function<bool()>& work) {
    --attempts_left_;
    const deadline::Attempt budget(kOperationsPerAttempt);
    try {
      return work();
    } catch (const Error&) {
      return false;
    } catch (const isl::exception&) {
      if (!WorkBudget::exhausted()) throw;
      attempts_left_ -= kCostOfSpentBudget;
      return false;
    }
  }

  /// `done` leads to `fault.before`. Returns whether it found a repair.
  bool search(const Script& done, const Fault& fault, int faults) {
    std::vector<Remedy> remedies;
    attempt([&] {
      const std::vector<Violation> violations = violations_of(fault.after);
      if (!violations.empty())
        remedies = remedies_for(fault.before, script_[fault.index], fault.after, violations);
      return true;
    });
    // The verbs of each repair found, so that the next is not the same steps with a larger number.
    std::set<std::string> kinds;
    for (const Remedy& remedy : remedies) {
      if (attempts_left_ <= 0 || found_.size() == kMostRepairs) break;
      Editor editor(fault.before);
      std::optional<Fault> next;
      const bool mended = attempt([&] {
        if (!remedy(editor) || kinds.contains(verbs_of(editor.script)) || !editor.is_legal()) return false;
        next = find_fault(editor.draft, script_, fault.index + 1, false);
        return true;
      });
      if (!mended) continue;
      Script repaired = done;
      repaired.insert(repaired.end(), editor.script.begin(), editor.script.end());
      for (size_t k = fault.index + 1; k < (next ? next->index : script_.size()); ++k)
        repaired.push_back(script_[k]);
      if (next && (faults == kMostFaults || !search(repaired, *next, faults + 1))) continue;
      if (!next) keep(to_text(repaired));
      kinds.insert(verbs_of(editor.script));
      if (faults > 1) break;
    }
    return !kinds.empty();
  }

  static std::string verbs_of(const Script& steps) {
    std::string verbs;
    for (const Step& step : steps) verbs += step.verb + " ";
    return verbs;
  }

  void keep(const std::string& repair) {
    if (std::ranges::count(found_, repair) == 0) found_.push_back(repair);
    attempts_left_ = std::min(attempts_left_, kAttemptsAfterSuccess);
  }

  Script script_;
  int attempts_left_ = kAttempts;
  std::vector<std::string> found_;
};

std::string what_it_does(const Scop& scop, const Violation& violation) {
  switch (violation.cause) {
    case Violation::kParallel:
      return "would run iterations at once that depend on each other";
    case Violation::kNotPermutable:
      return "reverses a dependence for some tile sizes";
    case Violation::kInputLost:
      return "loses a value that " + backticked(scop.arrays[violation.dependence.array].name) +
             " has before the loops";
    case Violation::kOutputLost:
      return "loses a value of " + backticked(scop.arrays[violation.dependence.array].name) +
             " that later code may read";
    case Violation::kInterleaved:
    case Violation::kMisplaced:
      return "parts a write of " + backticked(scop.arrays[violation.dependence.array].name) +
             " from its read";
    case Violation::kReversed:
      break;
  }
  return "reverses a dependence";
}

/// A statement of the violation that calls a function whose effects are not known.
const Statement* unknown_caller(const Scop& scop, const Violation& violation) {
  if (scop.given) return nullptr;
  for (const int end : {violation.dependence.source, violation.dependence.sink}) {
    for (const Access& access : scop.statements[end].accesses) {
      if (!access.exact && scop.arrays[access.array].variable == nullptr) return &scop.statements[end];
    }
  }
  return nullptr;
}

}  // namespace

}  // namespace polyplay::transform

namespace polyplay {

using namespace transform;

std::optional<Refusal> judge(const Subject& subject, const Script& script, const Schedule& schedule) {
  Refusal refusal;
  refusal.violations = find_violations(subject.scop, subject.dependences, schedule);
  if (refusal.violations.empty()) return std::nullopt;
  refusal.witness = find_witness(subject.scop, refusal.violations);
  Diagnostic& diagnostic = refusal.diagnostic;
  diagnostic.code = "illegal-step";
  diagnostic.notes.push_back(refusal.witness.sentence);

  const std::optional<Fault> fault = find_fault(Draft(subject), script, 0, true);
  const std::string culprit = fault ? backticked(to_text(script[fault->index])) : "The schedule";
  diagnostic.message = culprit + " " + what_it_does(subject.scop, refusal.witness.violation) + ".";
  for (const Violation& violation : refusal.violations) {
    const Statement* caller = unknown_caller(subject.scop, violation);
    if (caller == nullptr) continue;
    diagnostic.notes.push_back(caller->name +
                               " calls a function that may have side effects, so its calls keep their " +
                               "order. If it has none, say so with `--pure NAME`.");
    break;
  }
  if (!fault) return refusal;

  refusal.step = static_cast<int>(fault->index);
  diagnostic.range = script[fault->index].range;
  refusal.repairs = RepairSearch(script).repairs_from(*fault);
  if (!refusal.repairs.empty()) diagnostic.notes.push_back("Try `" + refusal.repairs[0] + "`.");
  return refusal;
}

}  // namespace polyplay
