// Makes a file that compiles out of a bare nest, whose names are declared nowhere. The nest becomes the body
// of a function:
//
//     for (i = 0; i < n; i++)          void nest(int n, double A[restrict][n], double *restrict sum_inout) {
//       sum += A[i][i];                  int i;
//                                        double sum = *sum_inout;
//                                        …
//                                        *sum_inout = sum;
//                                      }
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codegen/codegen.h"

namespace polyplay {

/// The whole file with these regions replaced, and with its bare nest as a function. Absent if it has no bare
/// nest, and also, with a warning, if the nest's names cannot be declared.
std::optional<std::string> generate_with_function(const Program& program,
                                                  const std::vector<ScheduledRegion>& regions,
                                                  const CodeOptions& options,
                                                  std::vector<Diagnostic>& warnings);

}  // namespace polyplay
