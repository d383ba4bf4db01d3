// A site and its transformed twin as WebAssembly modules, which a host runs on the same memory.
//
// The twin is compiled from the very C that `codegen` exports, read back through the C front end, so a run
// checks the printer and the guard along with the schedule.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codegen/codegen.h"
#include "frontend/frontend.h"
#include "run/compiler.h"

namespace polyplay::run {

struct Kernel {
  std::string traced;  ///< Checks and records each array access.
  std::string fast;
  std::string concurrent;  ///< See concurrency.h. Empty if no loop is marked, or none was asked for.
  std::vector<Fault> faults;
  int vector_loops = 0;
};

/// The same code from the original and from the exported file.
struct KernelPair {
  Memory memory;
  Kernel before;
  Kernel after;  ///< Its faults have no ranges.
};

/// The values that a run is made with.
struct Setting {
  ParameterValues parameters;
  bool keeps_context = true;         ///< False if those values contradict what is known or vouched for.
  std::vector<std::string> defines;  ///< `NAME=VALUE`, for the run-time tile sizes that are no variables.
};

struct Kernels {
  Setting setting;
  KernelPair site;
  /// Where the site's function does more than the site: all of it, or why that cannot be run.
  std::optional<KernelPair> function;
  std::string function_problem;
};

struct KernelInput {
  const Program& program;
  const ReadOptions& options;
  const Model& model;
  const std::vector<ScheduledRegion>& regions;
  size_t chosen = 0;  ///< The region whose site is run.
  ParameterValues wanted;
  int line_bytes = 64;
  int vector_bytes = 0;  ///< As in CodeOptions. The compiler to WebAssembly takes no explicit vectors.
  bool compares = true;  ///< False leaves out what only the comparison of results needs.
};

/// A size at which the region takes some milliseconds.
long long default_size(const Scop& scop);

/// Completes the wanted values. Throws Error for one that is no input of the site.
Setting choose_setting(const KernelInput& input, const Site& site);

/// The exported file, in which each fallback first says that it runs.
std::string exported_text(const KernelInput& input);

/// Throws Error for what cannot be run.
Kernels compile_kernels(const KernelInput& input);

}  // namespace polyplay::run
