// Domains, a schedule and accesses, as both direct forms give them, made into a Scop.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/given/given_text.h"
#include "model/model.h"

namespace polyplay::given {

template <class Object>
struct Located {
  Object object;
  SourceRange range;
};

struct Description {
  /// One for each statement, in the order in which they run if there is no schedule.
  std::vector<Located<isl::set>> domains;
  isl::set context = isl::set::universe(isl::space::unit(isl_context()));
  GivenSchedule schedule;
  SourceRange schedule_range;
  /// Print as isl's own generator does, even where a Schedule could say the same.
  bool verbatim = false;

  struct Accesses {
    Access::Kind kind = Access::kRead;
    isl::union_map relation;
    SourceRange range;
  };
  std::vector<Accesses> accesses;
  std::vector<Diagnostic> warnings;
};

/// Each statement prints as a call, and each array is of unknown shape, until the caller says more.
Model build_scop(Program& program, const Description& description, const std::vector<std::string>& parameters,
                 const ModelOptions& options);

/// The instances that a schedule orders.
isl::union_set instances_scheduled(const GivenSchedule& schedule);

/// Brings the times of a schedule map to one length, since isl does not order times of different lengths.
/// Shorter ones are padded with zeros, and come first where that makes a tie. Options follow their times.
void pad_times(GivenSchedule& schedule);

/// False where the schedule runs an instance twice or adds instances of its own, as no tree of loops does.
bool has_loops(const GivenSchedule& schedule);

/// The order as a tree of loops. `spaces` holds each statement's space as the user wrote it.
Node to_loops(const GivenSchedule& schedule, const Scop& scop, const std::vector<isl::space>& spaces);

/// isl silently ignores an option that it does not know, or that applies to nothing. The first is an error
/// here, and the second a warning.
void check_options(Description& description, SourceRange range);

/// Rejects a schedule map that gives no time to some of the domain.
void require_scheduled(const isl::union_set& domain, const isl::union_map& schedule,
                       const Description& description);

std::string tuple_name(const isl::space& space);

}  // namespace polyplay::given
