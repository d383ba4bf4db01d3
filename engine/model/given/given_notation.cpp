// Reads a file of isl notation. It is one of:
//
//   - a schedule map, a context and options, one after another, as in isl's `.in` files;
//   - a schedule tree, as in isl's `.st` files;
//   - a bare set, or entries `domain:`, `schedule:`, `context:` and `options:`.
//
// Any of them may have entries `reads:`, `writes:` and `may_writes:`. A `#` starts a comment.
#include <algorithm>
#include <cctype>
#include <map>

#include "model/given/given.h"
#include "model/given/given_scop.h"
#include "support/sorting.h"

namespace polyplay {

namespace {

using given::Notation;
using given::reject;

constexpr std::string_view kSpace = " \t\r\n";

struct Entry {
  std::string key;  ///< Empty for a bare set or map.
  SourceRange key_range;
  Notation value;
};

SourceRange range_of(size_t begin, size_t end) { return {0, static_cast<int>(begin), static_cast<int>(end)}; }

void blank(std::string& text, size_t begin, size_t end) {
  for (size_t at = begin; at < std::min(end, text.size()); ++at) {
    if (text[at] != '\n') text[at] = ' ';
  }
}

/// The text with spaces in place of comments and with LF for a lone CR, so that positions stay.
std::string without_comments(std::string text) {
  if (text.starts_with("\xEF\xBB\xBF")) blank(text, 0, 3);
  for (size_t at = 0; at < text.size(); ++at) {
    if (ends_line(text, at)) text[at] = '\n';
  }
  for (size_t at = text.find('#'); at != std::string::npos; at = text.find('#', at))
    blank(text, at, text.find('\n', at));
  return text;
}

/// The `key` of `key:` at this place, or nothing.
std::string key_at(const std::string& text, size_t at) {
  size_t end = at;
  while (end < text.size() && (std::isalpha(static_cast<unsigned char>(text[end])) || text[end] == '_'))
    ++end;
  const size_t colon = text.find_first_not_of(" \t", end);
  return colon != std::string::npos && text[colon] == ':' ? text.substr(at, end - at) : "";
}

std::optional<Access::Kind> access_kind(const std::string& key) {
  if (key == "reads") return Access::kRead;
  if (key == "writes") return Access::kWrite;
  if (key == "may_writes" || key == "mayWrites") return Access::kMayWrite;
  return std::nullopt;
}

/// Reads the entry at `at`, and moves past it.
Entry read_entry(const std::string& text, size_t& at) {
  Entry entry{key_at(text, at)};
  entry.key_range = range_of(at, at + std::max<size_t>(entry.key.size(), 1));
  if (!entry.key.empty()) at = text.find_first_not_of(kSpace, text.find(':', at) + 1);
  const bool quoted = at != std::string::npos && text[at] == '"';
  const size_t begin = quoted ? at + 1 : at;
  if (begin >= text.size() || (text[begin] != '{' && text[begin] != '[')) {
    reject(begin < text.size() ? range_of(begin, begin + 1) : entry.key_range,
           "A set or a map should start here.",
           {"A set looks like `[n] -> { S[i, j] : 0 <= i < n and 0 <= j <= i }`."});
  }
  const size_t open = text.find('{', begin);
  const size_t close = open == std::string::npos ? open : text.find_first_of("{}", open + 1);
  if (close == std::string::npos || text[close] != '}') {
    reject(open == std::string::npos ? range_of(begin, begin + 1) : range_of(open, open + 1),
           "This set or map has no closing `}`.");
  }
  entry.value = {text.substr(begin, close + 1 - begin), range_of(begin, close + 1)};
  at = text.find_first_not_of(quoted ? "\" \t;" : " \t;", close + 1);
  return entry;
}

/// Removes the accesses from a schedule tree's text. They start their lines.
std::vector<Entry> take_accesses(std::string& text) {
  std::vector<Entry> entries;
  for (size_t line = 0; line < text.size(); line = std::min(text.find('\n', line), text.size()) + 1) {
    if (!access_kind(key_at(text, line))) continue;
    size_t end = line;
    entries.push_back(read_entry(text, end));
    blank(text, line, end);
  }
  return entries;
}

/// A tree's keys are its own: one without `child` is a tree only when it is in braces or quotes alone.
bool holds_tree(const std::string& text) {
  if (!given::is_tree(text)) return false;
  if (text[text.find_first_not_of(kSpace)] == '{') return true;
  size_t at = text.find_first_not_of(kSpace);
  const Entry domain = read_entry(text, at);
  at = text.find_first_not_of(kSpace, at);
  return at == std::string::npos ? text[domain.value.range.begin - 1] == '"' : key_at(text, at) == "child";
}

/// Where the statement's tuple is first written in the text.
SourceRange place_of(const std::string& name, const Notation& notation) {
  const std::string& text = notation.text;
  for (size_t at = name.empty() ? std::string::npos : text.find(name); at != std::string::npos;
       at = text.find(name, at + 1)) {
    const size_t next = text.find_first_not_of(kSpace, at + name.size());
    const bool starts_word =
        at == 0 || (!std::isalnum(static_cast<unsigned char>(text[at - 1])) && text[at - 1] != '_');
    if (!starts_word || next == std::string::npos || text[next] != '[') continue;
    const size_t end = std::min(text.find(']', next), text.size() - 1) + 1;
    return range_of(notation.range.begin + at, notation.range.begin + end);
  }
  return notation.range;
}

void set_domains(given::Description& description, const isl::union_set& instances, const Notation& notation) {
  instances.foreach_set([&](const isl::set& domain) {
    description.domains.push_back({domain, place_of(given::tuple_name(domain.space()), notation)});
  });
  sort_by(description.domains, [](const given::Located<isl::set>& domain) {
    return std::pair(domain.range, to_text(domain.object.space()));
  });
}

void read_tree(const Notation& notation, given::Parser& parser, given::Description& description) {
  const isl::schedule tree = parser.tree(notation);
  description.schedule.tree = tree;
  description.schedule_range = notation.range;
  description.verbatim = true;
  given::check_options(description, notation.range);
  set_domains(description, given::instances_scheduled(description.schedule), notation);
  if (const isl::schedule_node top = tree.root().child(0); top.isa<isl::schedule_node_context>()) {
    description.context = top.as<isl::schedule_node_context>().context().params();
  }
}

/// Gives each bare entry the key that its place implies.
std::map<std::string, Notation> by_key(const std::vector<Entry>& entries) {
  std::map<std::string, Notation> values;
  for (const Entry& entry : entries) {
    if (access_kind(entry.key)) continue;
    std::string key = entry.key;
    if (key.empty() && given::is_map(entry.value.text)) {
      key = values.contains("schedule") ? "options" : "schedule";
    } else if (key.empty()) {
      key = values.empty() ? "domain" : values.contains("context") ? "options" : "context";
    }
    if (key != "domain" && key != "schedule" && key != "context" && key != "options") {
      reject(
          entry.key_range, "`" + key + "` is not a key of isl notation.",
          {"The keys are `domain`, `schedule`, `context`, `options`, `reads`, `writes` and `may_writes`."});
    }
    if (!values.emplace(key, entry.value).second)
      reject(entry.key_range, "The input already has its `" + key + "`.");
  }
  return values;
}

void read_maps(const std::vector<Entry>& entries, given::Parser& parser, given::Description& description) {
  const std::map<std::string, Notation> values = by_key(entries);
  if (!values.contains("domain") && !values.contains("schedule")) {
    reject(range_of(0, 0), "The input has no domain and no schedule.",
           {"Write a set, such as `[n] -> { S[i] : 0 <= i < n }`."});
  }
  std::optional<isl::union_set> domain;
  if (values.contains("domain")) domain = parser.set(values.at("domain"));
  GivenSchedule& schedule = description.schedule;
  if (values.contains("schedule")) {
    description.schedule_range = values.at("schedule").range;
    const isl::union_map map = parser.map(values.at("schedule"));
    schedule.map = domain ? map.intersect_domain(*domain) : map;
  }
  if (values.contains("context")) description.context = parser.context(values.at("context"));
  if (values.contains("options")) {
    const isl::union_map options = parser.map(values.at("options"));
    if (!options.is_empty()) schedule.options = options;
    given::check_options(description, values.at("options").range);
  }
  if (domain && schedule.map) given::require_scheduled(*domain, *schedule.map, description);
  given::pad_times(schedule);
  description.verbatim = !domain;
  set_domains(description, domain ? *domain : given::instances_scheduled(schedule),
              values.at(domain ? "domain" : "schedule"));
}

}  // namespace

bool looks_like_isl(const std::string& text) {
  const std::string bare = without_comments(text);
  size_t at = bare.find_first_not_of(kSpace);
  if (at == std::string::npos) return false;
  const std::string key = key_at(bare, at);
  // Any key will do, so that a misspelt one is reported as such. After a label of C no set can follow.
  if (!key.empty()) at = bare.find_first_not_of(" \t\r\n\"", bare.find(':', at) + 1);
  if (at == std::string::npos || given::is_tree(bare)) return at != std::string::npos;
  if (bare[at] == '[') return bare.find("->", at) < bare.find('{', at);
  if (bare[at] != '{') return false;
  // `{ S[i] : …` or `{ [i] -> …`, where a block of C would have an assignment.
  const size_t tuple = bare.find_first_of("[(;=", at);
  if (tuple == std::string::npos || bare[tuple] != '[') return false;
  const size_t close = bare.find(']', tuple);
  const size_t next = close == std::string::npos ? close : bare.find_first_not_of(" \t\r\n]", close);
  return next != std::string::npos &&
         (bare[next] == ':' || bare[next] == '}' || bare.compare(next, 2, "->") == 0);
}

Model read_isl_notation(Program& program, const ModelOptions& options) {
  std::string text = without_comments(program.sources.file(0).text);
  given::Parser parser;
  given::Description description;
  std::vector<Entry> entries = take_accesses(text);
  if (holds_tree(text)) {
    read_tree({text, range_of(0, text.size())}, parser, description);
  } else {
    for (size_t at = 0; (at = text.find_first_not_of(kSpace, at)) != std::string::npos;)
      entries.push_back(read_entry(text, at));
    read_maps(entries, parser, description);
  }
  for (const Entry& entry : entries) {
    if (const auto kind = access_kind(entry.key))
      description.accesses.push_back({*kind, parser.map(entry.value), entry.value.range});
  }
  Model model = given::build_scop(program, description, parser.parameters(), options);
  for (Statement& statement : model.regions[0].statements)
    statement.has_unknown_accesses = statement.accesses.empty() && !statement.domain.is_empty();
  model.regions[0].placement.range = range_of(0, text.size());
  return model;
}

}  // namespace polyplay
