// What the preprocessor folded into the sites, as conditions that another compilation can test.
//
// A macro can change if `-D`, a header's constant or an `#if` gave it its definition. Each use of one
// yields the weakest of three kinds of fact that pins it down:
//     its value, for a constant                    (STEP) == 2
//     the conditions that chose its definition     !defined(USE_SCALAR_BOUNDS)
//     its text, where those cannot be asked again, as after `#ifndef BOUND`, `#define BOUND n`
// Every condition means the same at the start of any region that the fact concerns.
#pragma once

#include "frontend/c/parse.h"

namespace polyplay::frontend {

/// The preamble of a fact that tests what a macro expands to.
inline constexpr std::string_view kTextMacros =
    "#define POLYPLAY_QUOTE(...) #__VA_ARGS__\n#define POLYPLAY_TEXT(...) POLYPLAY_QUOTE(__VA_ARGS__)\n";

void find_macro_facts(Program& program, const Preprocessed& text, const Parsed& parsed);

}  // namespace polyplay::frontend
