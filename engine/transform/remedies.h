// Ideas for making one illegal step legal while keeping what it was meant to do.
#pragma once

#include "transform/editor.h"

namespace polyplay::transform {

/// Takes steps in place of the illegal one. Returns false, or throws Error, if the idea does not apply.
/// The result still has to be judged.
using Remedy = std::function<bool(Editor&)>;

/// `step` turns the legal `before` into `after`, which has `violations`. The closest remedy comes first.
std::vector<Remedy> remedies_for(Draft before, const Step& step, Draft after,
                                 const std::vector<Violation>& violations);

}  // namespace polyplay::transform
