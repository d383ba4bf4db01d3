#include "support/source.h"

#include <algorithm>

#include "support/utf8.h"

namespace polyplay {

SourceRange join(SourceRange a, SourceRange b) {
  if (!a.known()) return b;
  if (a.file != b.file) return a;
  return {a.file, std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

bool ends_line(std::string_view text, size_t at) {
  return text[at] == '\n' || (text[at] == '\r' && text.substr(at + 1, 1) != "\n");
}

size_t logical_line_length(std::string_view text) {
  const auto is_continued = [&](size_t end) {
    const size_t last = text.substr(0, end).find_last_not_of(" \t");
    return last != std::string_view::npos && text[last] == '\\';
  };
  size_t end = text.find_first_of("\r\n");
  while (end != std::string_view::npos && is_continued(end))
    end = text.find_first_of("\r\n", end + (ends_line(text, end) ? 1 : 2));
  return std::min(end, text.size());
}

Position position_in(std::string_view text, int byte_offset) {
  Position position;
  const std::string_view before = text.substr(0, std::max(byte_offset, 0));
  for (size_t at = 0, length = 0; at < before.size(); at += length) {
    length = (text[at] & 0x80) == 0 ? 1 : first_character(text.substr(at)).length;
    position.utf16_offset += length == 4 ? 2 : 1;
    if (ends_line(text, at)) {
      ++position.line;
      position.column = 1;
    } else if (at != 0 || !text.starts_with("\xEF\xBB\xBF")) {
      ++position.column;
    }
  }
  return position;
}

int Sources::add(SourceFile file) {
  files_.push_back(std::move(file));
  return size() - 1;
}

std::string_view Sources::text(SourceRange range) const {
  if (range.file < 0) return {};
  return std::string_view(file(range.file).text).substr(range.begin, range.end - range.begin);
}

namespace {

/// The origin of [begin, end) by the innermost derivation that holds it.
SourceRange derived_from(const std::vector<Derivation>& derivations, int begin, int end) {
  const Derivation* best = nullptr;
  for (const Derivation& candidate : derivations) {
    if (candidate.begin > begin || end > candidate.end) continue;
    if (!best || candidate.end - candidate.begin < best->end - best->begin) best = &candidate;
  }
  if (!best) return {};
  if (best->end - best->begin != best->origin.end - best->origin.begin) return best->origin;
  const int shift = best->origin.begin - best->begin;
  return {best->origin.file, begin + shift, end + shift};
}

}  // namespace

SourceRange Sources::origin(SourceRange range) const {
  if (range.file < 0 || file(range.file).derivations.empty()) return range;
  const std::vector<Derivation>& derivations = file(range.file).derivations;
  const SourceRange whole = derived_from(derivations, range.begin, range.end);
  if (whole.known()) return origin(whole);
  return origin(join(derived_from(derivations, range.begin, range.begin + 1),
                     derived_from(derivations, range.end - 1, range.end)));
}

}  // namespace polyplay
