#include "codegen/print/line_numbers.h"

#include <algorithm>
#include <set>
#include <utility>

namespace polyplay::codegen {

std::string text_after_new_code(const Program& program, size_t begin, size_t end,
                                const std::string& line_end) {
  const std::string& file = program.sources.file(program.c_file).text;
  if (program.line_numbers.empty()) return file.substr(begin, end - begin);
  const auto next_line = [&](size_t at) {
    while (at < file.size() && !ends_line(file, at)) ++at;
    return std::min(at + 1, file.size());
  };
  const auto directive_for = [&](size_t offset) {
    const auto [from, first] = *std::prev(program.line_numbers.upper_bound(static_cast<int>(offset)));
    long long number = first;
    for (size_t at = from == 0 ? 0 : next_line(from); at < offset; ++at)
      number += ends_line(file, at) ? 1 : 0;
    return "#line " + std::to_string(number) + line_end;
  };

  std::set<size_t> starts;
  for (size_t reach = begin, before = 0; std::exchange(before, reach) < reach;) {
    for (const Tie& tie : program.ties) {
      if (tie.first.file != program.c_file || std::cmp_greater_equal(tie.first.begin, reach)) continue;
      starts.insert(next_line(tie.second.end));
      reach = std::max<size_t>(reach, tie.second.end);
    }
  }
  std::string text = line_end + directive_for(begin);
  for (auto start = starts.upper_bound(begin); start != starts.end() && *start <= end && *start < file.size();
       ++start) {
    text += file.substr(begin, *start - begin) + directive_for(*start);
    begin = *start;
  }
  return text + file.substr(begin, end - begin);
}

}  // namespace polyplay::codegen
