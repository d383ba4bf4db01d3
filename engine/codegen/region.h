// All the new code for one region:
//
//     #define of the helpers that it calls
//     declarations that outlive the region
//     { parameters
//       if (guard) { variables; loops; final values } else { the original code } }
//     #undef
//
// Each part is left out where it is not needed.
#pragma once

#include "codegen/frame.h"
#include "codegen/print/passage.h"

namespace polyplay::codegen {

/// What the file gives to one region's code.
struct Surroundings {
  Dialect dialect = Dialect::kC99;
  Passage fallback;
  bool fills_block = false;  ///< The region is all that a pair of braces holds.
  std::string script;
};

/// The nest and the declarations that it needs, for reading.
Passage print_for_page(const Program& program, const ScheduledRegion& region, const CodeOptions& options);

/// The original order of a model that was given directly, as it must be printed where no guard has passed.
Passage print_original(const Program& program, const ScheduledRegion& region, Dialect dialect);

/// `labels` counts copies of labelled boxes, through the whole file.
Passage print_for_file(const Program& program, const ScheduledRegion& region, const CodeOptions& options,
                       const Surroundings& surroundings, int& labels);

}  // namespace polyplay::codegen
