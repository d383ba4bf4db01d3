// What of the author's own work carries over into new code: the text of the nests that no step touched, and
// the OpenMP directives of the others.
#pragma once

#include <optional>

#include "codegen/codegen.h"

namespace polyplay::codegen {

/// Whether the region's text stays as it is, byte for byte.
bool stays_as_written(const Program& program, const ScheduledRegion& region);

/// A region with the author's directives on its loops. If it `keeps_untouched`, each nest that no step
/// touched is one statement, whose body is that nest's text.
class WithAuthorsWork {
 public:
  explicit WithAuthorsWork(const ScheduledRegion& region);

  ScheduledRegion region() const {
    return {scop_ ? *scop_ : given_.scop,
            given_.dependences,
            schedule_,
            given_.pragma_warnings,
            false,
            "",
            given_.dumps,
            given_.refused_loops};
  }

 private:
  void keep_untouched_nests();

  const ScheduledRegion& given_;
  std::optional<Scop> scop_;
  Schedule schedule_;
};

}  // namespace polyplay::codegen
