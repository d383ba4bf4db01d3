// isl 0.27's reader of schedule trees takes a number that stands for a key or a string to be a pointer, so a
// tree's text must be checked before isl sees it.
#pragma once

#include <optional>
#include <string_view>

namespace polyplay {

/// The offset of the first number outside quotes, other than in `permutable: 1` and `coincident: [1, 0]`.
std::optional<size_t> stray_number_in_tree(std::string_view written);

}  // namespace polyplay
