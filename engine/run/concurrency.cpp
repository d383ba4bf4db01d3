#include "run/concurrency.h"

#include <algorithm>
#include <cctype>

namespace polyplay::run {
namespace {

constexpr std::string_view kBlank = " \t\r\n";

/// The variables in each clause of this name: `a` and `y` in `reduction(+:a, y[i:1])`.
std::set<std::string> clause_variables(std::string_view directive, const std::string& clause) {
  std::set<std::string> names;
  const std::string start = " " + clause + "(";
  for (size_t at = directive.find(start); at != std::string_view::npos; at = directive.find(start, at)) {
    at = clause == "reduction" ? directive.find(':', at) : at + start.size() - 1;
    std::string name;
    for (int depth = 0; depth >= 0 && at < directive.size() - 1;) {
      const auto c = static_cast<unsigned char>(directive[++at]);
      if (depth == 0 && (std::isalnum(c) || c == '_' || c == '$' || c >= 0x80)) {
        name += static_cast<char>(c);
      } else if (!name.empty()) {
        names.insert(std::exchange(name, ""));
      }
      depth += (c == '(' || c == '[') - (c == ')' || c == ']');
    }
  }
  return names;
}

/// Whether the original has its pragma and its header word for word. Its body may hold a region.
bool is_authors_loop(const Sources& sources, const Construct& loop, std::string_view original) {
  const std::string_view start =
      sources.text(loop.range).substr(0, loop.children.back().range.begin - loop.range.begin);
  return original.find(start.substr(0, start.find_last_not_of(kBlank) + 1)) != std::string_view::npos;
}

void add_concurrent(const Sources& sources, const Construct& construct, std::string_view original,
                    Concurrency& found) {
  const std::string_view directive = directive_above(sources, construct);
  const auto has = [&](std::string_view word) { return directive.find(word) != std::string_view::npos; };
  if (directive.starts_with(" atomic") || directive.starts_with(" critical"))
    found.exclusive.push_back(construct.range);
  if (construct.kind == Construct::kFor && (directive.starts_with(" parallel for") || has(" simd")) &&
      !is_authors_loop(sources, construct, original)) {
    found.loops[construct.header] = {construct.range, clause_variables(directive, "private"),
                                     clause_variables(directive, "firstprivate"),
                                     clause_variables(directive, "reduction")};
  }
  for (const Construct& child : construct.children) {
    if (sources.text(child.range).starts_with(kFallbackMarker)) return;
    add_concurrent(sources, child, original, found);
  }
}

}  // namespace

std::string_view directive_above(const Sources& sources, const Construct& statement) {
  if (!statement.range.known()) return {};
  const std::string_view text = sources.file(statement.range.file).text;
  size_t start = statement.range.begin;
  // A loop's text starts with its pragmas.
  while (start < text.size() && text[start] == '#')
    start = text.find_first_not_of(kBlank, text.find_first_of("\r\n", start));
  std::string_view line = text.substr(0, start);
  line = line.substr(0, line.find_last_not_of(kBlank) + 1);
  line.remove_prefix(line.find_last_of("\r\n") + 1);
  line.remove_prefix(std::min(line.find_first_not_of(kBlank), line.size()));
  constexpr std::string_view kOpenMp = "#pragma omp";
  return line.starts_with(kOpenMp) ? line.substr(kOpenMp.size()) : std::string_view();
}

Concurrency::Concurrency(const Site& site, std::string_view original) {
  add_concurrent(site.program.sources, site.function->body, original, *this);
}

}  // namespace polyplay::run
