#include "program/generated.h"

#include <algorithm>

namespace polyplay {

std::vector<SourceRange> find_generated_code(const Sources& sources, int file) {
  const std::string_view text = sources.file(file).text;
  std::vector<SourceRange> found;
  std::optional<size_t> begin;
  for (size_t at = 0, end = 0; at < text.size(); at = end + 1) {
    end = std::min(text.find_first_of("\r\n", at), text.size());
    at = std::min(text.find_first_not_of(" \t", at), end);
    const std::string_view line = text.substr(at, end - at);
    if (!line.starts_with("// ") && !line.starts_with("/* ")) continue;
    if (line.substr(3).starts_with(kGeneratedBegin)) begin = at;
    if (!begin || !line.substr(3).starts_with(kGeneratedEnd)) continue;
    found.push_back({file, static_cast<int>(*begin), static_cast<int>(end)});
    begin.reset();
  }
  return found;
}

}  // namespace polyplay
