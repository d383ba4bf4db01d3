// The construction of the domains, for the page to replay.
#pragma once

#include "model/domains/wraps.h"

namespace polyplay::model {

/// `invalid` adds to the invalid points that the domains have themselves.
Construction record_construction(const Analyses& in, Parameters& parameters, const InvalidPoints& invalid);

}  // namespace polyplay::model
