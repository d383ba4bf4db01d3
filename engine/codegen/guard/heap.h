// Takes the allocations on the heap out of the loops. Each buffer gets its memory once, as a test of the
// guard, and where it was allocated there is then only a pointer.
//
//     for i [threads]                       if ((A_memory = calloc(1064, threads * sizeof *A_memory)) != 0)
//       allocate A[1000]          ->          for i [threads]
//                                               A = aligned(A_memory + 1064 * thread)
#pragma once

#include "codegen/frame.h"

namespace polyplay::codegen {

/// The lines that a C++ file needs at its start if new code calls `pp_get_thread_num`. Labels give the
/// symbols, since a declaration under OpenMP's own names would have to repeat the exception specification in
/// <omp.h>.
inline constexpr const char* kCppThreadFunctions[] = {
    "#if defined _OPENMP && defined __APPLE__",
    R"(int pp_get_max_threads() __asm__("_omp_get_max_threads"), pp_get_thread_num() __asm__("_omp_get_thread_num");)",
    "#elif defined _OPENMP",
    R"(int pp_get_max_threads() __asm__("omp_get_max_threads"), pp_get_thread_num() __asm__("omp_get_thread_num");)",
    "#endif"};

struct Heap {
  std::vector<Code> pointers;  ///< These stand before the guard,
  std::vector<Value> tests;    ///< these last in it,
  std::vector<Code> releases;  ///< and these after it.
};

Heap hoist_allocations(const Frame& frame, std::vector<Code>& code);

}  // namespace polyplay::codegen
