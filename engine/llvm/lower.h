// LLVM IR in, the cfg form of the JSON Program out. This is the whole interface of the LLVM module.
//
// The Program is a decompilation: compiled as C, it defines the same symbols and computes the same results
// as the IR, wherever the IR's behaviour is defined. The engine models it as it models any C.
#pragma once

#include <string>
#include <string_view>

namespace polyplay::ir {

/// Takes `{"source", "function"?, "pure"?}` and returns protocol.ts's ProgramResult, both as JSON text.
std::string answer(std::string_view request);

}  // namespace polyplay::ir
