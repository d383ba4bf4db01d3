// What the model must know of the variables that stand for parts of C++'s objects. See program/stand_in.h.
#pragma once

#include <optional>
#include <string>

#include "model/symbolic/trace.h"

namespace polyplay::model {

/// Throws if the value of a stand-in may change while the region runs, or new code may not compute it.
void check_stand_ins(const Trace& trace);

/// Whether the variable leads to the elements of a nested vector, whose rows lie anywhere.
bool has_separate_rows(const Variable* variable);

/// Where one of two arrays is a vector's storage and the owner tells them apart: the C++ condition under
/// which it does, which is empty if that is always so. Each array is given by the variable that points at it,
/// or with `is_variable` by the variable that it is.
std::optional<std::string> owners_differ(const Variable* a, bool a_is_variable, const Variable* b,
                                         bool b_is_variable);

/// Such a condition, with the macros that it needs.
MacroFact owners_test(const std::string& condition);

}  // namespace polyplay::model
