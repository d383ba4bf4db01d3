// Small helpers for the words of a script and of the messages about it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace polyplay::transform {

bool starts_name(char c);
bool continues_name(char c);
bool is_identifier(std::string_view text);
/// Whether C reserves the name.
bool is_keyword(const std::string& name);

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);

/// The pieces between separators, trimmed.
std::vector<std::string> split_at(std::string_view text, char separator);
std::string joined(const std::vector<std::string>& words, std::string_view separator);

/// In backticks, on one line, and shortened if it is long.
std::string backticked(std::string_view text);

/// "`a`, `b` or `c`", with `conjunction` for "or". A long list is cut short.
std::string listed(const std::vector<std::string>& words, std::string_view conjunction);

/// Notes for an unknown word: "Did you mean …?" if one of `known` is close, then `heading` and all of them.
std::vector<std::string> suggestions(std::string_view word, const std::vector<std::string>& known,
                                     const std::string& heading);

}  // namespace polyplay::transform
