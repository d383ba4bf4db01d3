// New code has another number of lines than what it replaces. In a file that uses `__LINE__`, `#line` gives
// the text after it its numbers back.
#pragma once

#include <string>

#include "program/program.h"

namespace polyplay::codegen {

/// Bytes [begin, end) of the C file, to follow new code. Another compilation may skip that code with its
/// `#line`, so each later `#else` and `#endif` of the conditionals around it gets one too.
std::string text_after_new_code(const Program& program, size_t begin, size_t end,
                                const std::string& line_end);

}  // namespace polyplay::codegen
