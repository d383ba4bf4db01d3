// Grades the answer to an exercise by what it means, and checks the exercise itself.
#pragma once

#include "driver/job.h"

namespace polyplay {

/// Sets `passed`, `feedback`, and the place of a mistake in the attempt. Throws Error for a fault of the
/// exercise.
void add_grade(Json& result, const JsonRequest& request, Job& job);

/// Why answers would be graded wrongly, in sentences for the exercise's author.
std::vector<std::string> faults_of_exercise(const JsonRequest& request, Job& job);

}  // namespace polyplay
