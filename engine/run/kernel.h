// A site and its transformed twin as WebAssembly modules, which a host runs on the same memory.
//
// The twin is compiled from the very C that `codegen` exports, read back through the C front end, so a run
// checks the printer and the guard along with the schedule.
#pragma once

#include <string>
#include <vector>

#include "codegen/codegen.h"
#include "frontend/frontend.h"
#include "run/compiler.h"

namespace polyplay::run {

struct Kernel {
  std::string traced;  ///< Checks and records each array access.
  std::string fast;
  std::vector<Fault> faults;
  int vector_loops = 0;
};

struct Kernels {
  ParameterValues parameters;
  bool valid = true;  ///< False if the guard is known to choose the original code.
  Memory memory;
  Kernel before;
  Kernel after;  ///< Its faults have no ranges.
};

struct KernelInput {
  const Program& program;
  const ReadOptions& options;
  const Model& model;
  const std::vector<ScheduledRegion>& regions;
  size_t chosen = 0;  ///< The region whose site is run.
  ParameterValues wanted;
  int line_bytes = 64;
};

/// Throws Error for what cannot be run.
Kernels compile_kernels(const KernelInput& input);

}  // namespace polyplay::run
