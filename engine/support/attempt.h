// Work that may be left undone: it improves a result, and the result is right without it.
#pragma once

#include "support/stage.h"

namespace polyplay {

/// Whether `work` ended within that many of isl's operations, and so alike on every machine.
template <class Work>
bool within_attempt(unsigned long operations, const Work& work) {
  const deadline::Attempt budget(operations);
  try {
    work();
    return true;
  } catch (const isl::exception&) {
    if (!WorkBudget::exhausted()) throw;
    return false;
  }
}

}  // namespace polyplay
