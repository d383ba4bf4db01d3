// The results of the passes over a region's control flow, which all later passes read and none changes.
#pragma once

#include "model/domains/affinity.h"
#include "model/domains/domains.h"

namespace polyplay::model {

struct Analyses {
  Analyses(const Affinity& affine, const Domains& built)
      : trace(affine.trace), boxes(affine.boxes), affinity(affine), domains(built) {}

  const Trace& trace;
  const Boxes& boxes;
  const Affinity& affinity;
  const Domains& domains;
  const Scope& scope = trace.scope;
  const Flow& flow = trace.flow;
  Terms& terms = trace.terms;  ///< A pass may make new terms, which changes no old one.
};

}  // namespace polyplay::model
