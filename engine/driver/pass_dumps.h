// The `dumps` of a `codegen` result: each region as it stands after the passes that `printAfter` names.
#pragma once

#include "codegen/codegen.h"
#include "driver/request.h"

namespace polyplay {

class PassDumps {
 public:
  /// Throws Error if the request names no pass.
  PassDumps(const JsonRequest& request, Json& result);

  void add_model(size_t region, const Scop& scop) const;
  void add_schedule(size_t region, const Scop& scop, const Schedule& schedule) const;
  Dumps for_region(size_t region) const;

 private:
  std::string wanted_;
  Json& result_;
};

}  // namespace polyplay
