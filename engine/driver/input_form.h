// Tells the forms of input apart.
#pragma once

#include <string>

#include "program/program.h"

namespace polyplay {

/// By the name's extension, then by content.
InputForm guess_form(const std::string& name, const std::string& source);

}  // namespace polyplay
