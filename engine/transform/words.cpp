#include "transform/words.h"

#include <algorithm>

namespace polyplay::transform {
namespace {

constexpr size_t kQuotedBytes = 72;
constexpr size_t kListedWords = 32;

/// Insertions, deletions, changes and swaps of neighbours.
size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t x = 0; x <= a.size(); ++x) {
    for (size_t y = 0; y <= b.size(); ++y) {
      if (x == 0 || y == 0) {
        cost[x][y] = x + y;
        continue;
      }
      const size_t change = cost[x - 1][y - 1] + (a[x - 1] == b[y - 1] ? 0 : 1);
      cost[x][y] = std::min({cost[x - 1][y] + 1, cost[x][y - 1] + 1, change});
      if (x > 1 && y > 1 && a[x - 1] == b[y - 2] && a[x - 2] == b[y - 1]) {
        cost[x][y] = std::min(cost[x][y], cost[x - 2][y - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

std::string closest(std::string_view word, const std::vector<std::string>& known) {
  if (word.size() > kQuotedBytes) return {};
  const std::string wanted = lower_case(word);
  std::string best;
  size_t least = wanted.size() < 2 ? 1 : wanted.size() < 6 ? 2 : 3;
  for (const std::string& candidate : known) {
    const std::string other = lower_case(candidate);
    size_t distance = edit_distance(wanted, other);
    if (std::min(wanted.size(), other.size()) > 2 &&
        (wanted.starts_with(other) || other.starts_with(wanted))) {
      distance = std::min<size_t>(distance, 1);
    }
    if (distance < least) {
      least = distance;
      best = candidate;
    }
  }
  return best;
}

}  // namespace

bool starts_name(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || static_cast<unsigned char>(c) > 127;
}

bool continues_name(char c) { return starts_name(c) || (c >= '0' && c <= '9'); }

bool is_identifier(std::string_view text) {
  return !text.empty() && starts_name(text[0]) && std::ranges::all_of(text, continues_name);
}

bool is_keyword(const std::string& name) {
  static constexpr std::string_view kKeywords =
      " alignas alignof asm auto bool break case char const constexpr continue default do double else enum"
      " extern false float for goto if inline int long nullptr register restrict return short signed sizeof"
      " static static_assert struct switch thread_local true typedef typeof union unsigned void volatile"
      " while ";
  return kKeywords.find(" " + name + " ") != std::string_view::npos ||
         (name.size() > 1 && name[0] == '_' && (name[1] == '_' || (name[1] >= 'A' && name[1] <= 'Z')));
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string_view trimmed(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\r\n") + 1 - first);
}

std::vector<std::string> split_at(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (size_t begin = 0; begin <= text.size();) {
    const size_t end = std::min(text.find(separator, begin), text.size());
    pieces.emplace_back(trimmed(text.substr(begin, end - begin)));
    begin = end + 1;
  }
  return pieces;
}

std::string joined(const std::vector<std::string>& words, std::string_view separator) {
  std::string text;
  for (size_t k = 0; k < words.size(); ++k) {
    if (k > 0) text += separator;
    text += words[k];
  }
  return text;
}

std::string backticked(std::string_view text) {
  std::string line(text);
  if (line.size() > kQuotedBytes) {
    size_t end = kQuotedBytes;
    while (end > 0 && (static_cast<unsigned char>(line[end]) & 0xc0) == 0x80) --end;
    line.resize(end);
    line += "\u2026";
  }
  std::ranges::replace(line, '\n', ' ');
  return "`" + line + "`";
}

std::string listed(const std::vector<std::string>& words, std::string_view conjunction) {
  std::vector<std::string> items;
  for (size_t k = 0; k < words.size() && k < kListedWords; ++k) items.push_back(backticked(words[k]));
  if (words.size() > kListedWords) items.push_back(std::to_string(words.size() - kListedWords) + " more");
  if (items.size() < 2) return joined(items, "");
  const std::string last = items.back();
  items.pop_back();
  return joined(items, ", ") + " " + std::string(conjunction) + " " + last;
}

std::vector<std::string> suggestions(std::string_view word, const std::vector<std::string>& known,
                                     const std::string& heading) {
  std::vector<std::string> notes;
  if (const std::string near = closest(word, known); !near.empty()) {
    notes.push_back("Did you mean " + backticked(near) + "?");
  }
  if (!known.empty()) notes.push_back(heading + " " + listed(known, "and") + ".");
  return notes;
}

}  // namespace polyplay::transform
