#include "driver/grading.h"

#include "driver/locator.h"
#include "transform/words.h"
#include "view/goals.h"
#include "view/notation.h"

namespace polyplay {
namespace {

struct Grade {
  std::vector<std::string> feedback;  ///< Empty for a right answer.
  SourceRange mistake;
};

bool asks_for_set(const JsonRequest& request) { return request.choice("kind", {"steps", "set"}) == 1; }

Grade refused(const std::string& lead, const Diagnostic& diagnostic) {
  Grade grade{{lead, diagnostic.message}, diagnostic.range};
  grade.feedback.insert(grade.feedback.end(), diagnostic.notes.begin(), diagnostic.notes.end());
  return grade;
}

Grade grade_set(const JsonRequest& request, const std::string& attempt) {
  try {
    const std::optional<Counterexample> example = within_budget("Comparing the sets", [&] {
      return compare(attempt, request.text("solution"), request.text("context"));
    });
    if (!example) return {};
    return {
        {when(example->parameters) + "`" + example->point + "` " +
         (example->in_attempt ? "is in your answer, but should not be." : "is missing from your answer.")}};
  } catch (const Error& error) {
    if (!error.diagnostic.range.known()) throw;
    return refused("That cannot be read.", error.diagnostic);
  }
}

Goal goal_of(const JsonRequest& json) {
  const std::optional<int> kind =
      json.choice("goal", {"parallel", "innermost-parallel", "all-parallel", "tiled", "fused", "order",
                           "concurrent-start", "threads", "vectors", "packed", "contracted"});
  Goal goal{static_cast<Goal::Kind>(kind.value_or(0)), static_cast<size_t>(json.count("depth").value_or(1)),
            json.counts("sizes"), static_cast<size_t>(json.count("rows").value_or(1)), json.text("array")};
  if (!kind || goal.depth == 0)
    throw Error(Failure::kUsage, "bad-request", "A goal needs a `goal`, and its `depth` counts from 1.");
  return goal;
}

Grade grade_script(const JsonRequest& request, RegionStages& region, const std::string& attempt) {
  Outcome* outcome = nullptr;
  try {
    outcome = &region.after(parse_script(attempt), {.text = attempt});
  } catch (const Error& error) {
    return refused("The steps are refused.", error.diagnostic);
  }
  if (const std::optional<Refusal>& refusal = outcome->refusal()) {
    // The other notes would give a repair away.
    return {{"The steps are refused.", refusal->diagnostic.message, refusal->witness.sentence},
            refusal->diagnostic.range};
  }
  const ParameterValues shown = request.parameters();
  const Answer answer{region.scop(), region.dependences(), outcome->schedule(), outcome->facts(), shown};
  for (const JsonRequest& json : request.objects("goals")) {
    const Goal goal = goal_of(json);
    const std::string solution = goal.kind == Goal::kOrder ? request.text("solution") : "";
    const Schedule& wanted = region.after(parse_script(solution), {.text = solution}).schedule();
    Grade grade{within_budget("Grading", [&] { return misses(answer, goal, wanted); })};
    if (!grade.feedback.empty()) return grade;
  }
  return {};
}

Grade grade_of(const JsonRequest& request, Job& job, const std::string& attempt) {
  if (asks_for_set(request)) return grade_set(request, attempt);
  return grade_script(request, job.regions().front().stages, attempt);
}

}  // namespace

void add_grade(Json& result, const JsonRequest& request, Job& job) {
  const std::string attempt = request.text("attempt");
  Grade grade = grade_of(request, job, attempt);
  result["passed"] = grade.feedback.empty();
  result["feedback"] = grade.feedback;
  if (!asks_for_set(request) && grade.mistake.file != SourceRange::kSteps) return;
  Sources text;
  if (grade.mistake.known()) grade.mistake.file = text.add({"", attempt, {}});
  Locator(&text, {}).locate(result, grade.mistake);
}

std::vector<std::string> faults_of_exercise(const JsonRequest& request, Job& job) {
  if (!asks_for_set(request) && request.objects("goals").empty())
    return {"It has no `goals`, so every legal script would pass."};
  try {
    const Grade solution = grade_of(request, job, request.text("solution"));
    if (!solution.feedback.empty())
      return {"Its own solution does not pass. " + transform::joined(solution.feedback, " ")};
    if (grade_of(request, job, request.text("start")).feedback.empty())
      return {"Its start passes already, so there is nothing to do."};
  } catch (const Error& error) {
    const char* part = asks_for_set(request) ? "Its solution or its context" : "Its program or a goal";
    return {std::string(part) + " has an error. " + error.diagnostic.message};
  }
  return {};
}

}  // namespace polyplay
