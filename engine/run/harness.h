// A function and its transformed twin as C files for the user's own compiler. Each is the whole file,
// followed by three functions that take memory as `memory.h` lays it out:
//
//     void polyplay_load(char *memory)     gives the globals their data
//     void polyplay_call(char *memory)     calls the function
//     void polyplay_store(char *memory)    copies the globals back, and says which fallbacks ran
#pragma once

#include <string>

#include "run/kernel.h"

namespace polyplay::run {

struct Harness {
  Setting setting;
  Memory memory;
  std::string before;
  std::string after;
};

/// Throws Error for what cannot be given data, or called.
Harness write_harness(const KernelInput& input);

}  // namespace polyplay::run
