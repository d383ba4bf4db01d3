// One request's work on one program: it models the program, gives each region its script, applies the
// scripts, and decides which failures fail the whole request.
//
// A region with no script, or with only `auto`, was asked for nothing in particular. Where it passes a limit
// other than the one on time, it stays as it is.
#pragma once

#include <optional>
#include <vector>

#include "driver/reply.h"
#include "driver/scripts.h"

namespace polyplay {

class Job {
 public:
  /// What becomes of one region.
  struct Region {
    RegionStages& stages;
    const RegionScript& script;
    Outcome* outcome = nullptr;       ///< Null until the script is applied, and if that fails.
    std::optional<Diagnostic> limit;  ///< Why it stays as it is.
  };

  /// Reads and models nothing yet.
  Job(const JsonRequest& request, Reply& reply);

  ProgramStages& stages() { return stages_; }
  const Scripts& scripts() const { return scripts_; }
  const Program& program();
  /// How many parts `codegen` can do apart: up to one for each function with a site, or else one in all.
  size_t most_parts();
  /// The text of Program::c_file that the request is about: all of it, or its `part`.
  SourceRange stretch();

  /// Throws Error if there is none, unless `may_be_none`.
  std::vector<Region>& regions(bool may_be_none = false);
  Region& chosen();
  /// If the request has neither steps nor a region, the first region with a script of its own.
  Region& chosen_to_run();
  size_t number_of(const Region& region) const { return &region - regions_.data() + 1; }

  /// Sets the region's outcome, and reports a refusal and the caveats. Throws Error for a bad step.
  Outcome& apply(Region& region);
  /// The same for every region, but a bad step is reported. Without `even_unscripted`, a region whose text is
  /// sure to stay is passed over, and so is never analysed.
  void apply_all(bool even_unscripted);

  /// Runs `work` for the region. False if it passes a limit that the region may stay as it is for.
  bool unless_too_costly(Region& region, const std::function<void()>& work);
  ScheduledRegion scheduled(const Region& region);

  /// Adds the warnings of the stages that have run, and the headers that are wanted.
  void finish();

 private:
  SearchScope scope();

  const JsonRequest& request_;
  Reply& reply_;
  ProgramStages& stages_;
  Scripts scripts_;
  bool is_read_ = false;
  bool is_modelled_ = false;
  std::vector<Region> regions_;
};

}  // namespace polyplay
