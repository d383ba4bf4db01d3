// Names for what the source writes as an expression.
#pragma once

#include <string>
#include <string_view>

namespace polyplay::model {

/// `p->size[0]` becomes `p_size_0`.
std::string as_identifier(std::string_view text);

}  // namespace polyplay::model
