// The little that the model needs to know about C as text, to move statements without changing them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace polyplay::model {

/// The first offset from `at` on that is not in white space or a comment.
size_t skip_blanks(std::string_view text, size_t at);

/// Where a statement starts after its labels, `case` and `default` included.
size_t skip_labels(std::string_view text);

/// The identifiers that could name variables: not those in comments and literals, nor members.
std::vector<std::string_view> identifiers_in(std::string_view text);

/// The preprocessing directives, each from after its `#` to the end of its line.
std::vector<std::string_view> directives_in(std::string_view text);

/// Whether it has a directive other than `#pragma`.
bool has_directive(std::string_view text);

/// The offset of the `=` that starts a declarator's initialiser, or npos.
size_t find_initialiser(std::string_view declarator);

/// `p->size[0]` becomes `p_size_0`.
std::string as_identifier(std::string_view text);

}  // namespace polyplay::model
