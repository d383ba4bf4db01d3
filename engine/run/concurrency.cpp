#include "run/concurrency.h"

#include <algorithm>
#include <cctype>
#include <charconv>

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

/// How many loops the directive runs at once: its own, and those that it collapses with that.
int loops_at_once(std::string_view directive) {
  if (!directive.starts_with(" parallel for") && !directive.starts_with(" for") &&
      !has_independent_lanes(directive))
    return 0;
  constexpr std::string_view kCollapse = " collapse(";
  const size_t at = directive.find(kCollapse);
  int count = 1;
  if (at != std::string_view::npos)
    std::from_chars(&directive[at + kCollapse.size()], &directive.back(), count);
  return count;
}

/// The loop that is all of this one's body, if there is one.
const Construct* only_loop_in(const Construct& loop) {
  const Construct* body = &loop.children.back();
  while (body->kind == Construct::kCompound && body->children.size() == 1) body = body->children.data();
  return body->kind == Construct::kFor ? body : nullptr;
}

void add_concurrent(const Sources& sources, const Construct& construct, std::string_view original,
                    Concurrency& found) {
  const std::string_view directive = directive_above(sources, construct);
  if (directive.starts_with(" atomic") || directive.starts_with(" critical"))
    found.exclusive.push_back(construct.range);
  const Construct* loop = construct.kind == Construct::kFor ? &construct : nullptr;
  for (int left = loops_at_once(directive);
       left > 0 && loop && !is_authors_loop(sources, construct, original); --left) {
    found.loops[loop->header] = {loop->range, clause_variables(directive, "private"),
                                 clause_variables(directive, "firstprivate"),
                                 clause_variables(directive, "reduction")};
    loop = only_loop_in(*loop);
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

bool has_independent_lanes(std::string_view directive) {
  return directive.find(" simd") != std::string_view::npos &&
         directive.find(" safelen") == std::string_view::npos;
}

Concurrency::Concurrency(const Site& site, std::string_view original) {
  add_concurrent(site.program.sources, site.function->body, original, *this);
  for (const Variable* variable : site.declared) {
    if (variable->type->kind != Type::kPointer || !variable->range.known()) continue;
    const std::string_view rest =
        std::string_view(site.program.sources.file(variable->range.file).text).substr(variable->range.begin);
    if (rest.substr(0, rest.find(';')).find("_get_thread_num") != std::string_view::npos)
      slices.insert(variable->name);
  }
}

}  // namespace polyplay::run
