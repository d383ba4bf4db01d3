// Tells the forms of input apart.
#pragma once

#include <string>

#include "program/program.h"

namespace polyplay {

/// By the name's extension, then by content.
InputForm guess_form(const std::string& name, const std::string& source);

/// Throws Error if a text that would be read as C or C++ is Fortran, Python or CUDA.
void refuse_other_languages(const std::string& name, const std::string& source);

}  // namespace polyplay
