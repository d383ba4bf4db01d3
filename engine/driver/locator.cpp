#include "driver/locator.h"

#include <algorithm>

namespace polyplay {
namespace {

/// `start`, which is at the start of a line, moved on over `text`.
Position advanced(Position start, std::string_view text) {
  const Position within = position_in(text, static_cast<int>(text.size()));
  return {start.line + within.line - 1, within.column, start.utf16_offset + within.utf16_offset};
}

}  // namespace

Position Locator::position(int file, int byte_offset) const {
  const std::string_view text = file < 0 ? scripts_.at(file) : sources_->file(file).text;
  std::vector<LineStart>& lines = lines_[file];
  if (lines.empty()) {
    lines.emplace_back();
    for (size_t start = 0, at = 0; at < text.size(); ++at) {
      if (!ends_line(text, at)) continue;
      lines.push_back(
          {static_cast<int>(at + 1), advanced(lines.back().position, text.substr(start, at + 1 - start))});
      start = at + 1;
    }
  }
  byte_offset = std::clamp(byte_offset, 0, static_cast<int>(text.size()));
  const LineStart& line =
      *std::prev(std::ranges::upper_bound(lines, byte_offset, {}, &LineStart::byte_offset));
  return advanced(line.position, text.substr(line.byte_offset, byte_offset - line.byte_offset));
}

void Locator::locate(Json& owner, SourceRange range) const {
  if (range.file >= 0) range = sources_ ? sources_->origin(range) : SourceRange();
  if (!range.known()) return;
  const Position begin = position(range.file, range.begin);
  const Position end = position(range.file, range.end);
  Json& source = owner["source"];
  if (range.file > 0) {
    source["file"] = sources_->file(range.file).name;
  } else if (const int region = SourceRange::kSteps - range.file; region >= 0) {
    source["file"] = region == 0 ? "steps" : "steps[" + std::to_string(region) + "]";
  }
  source["line"] = begin.line;
  source["column"] = begin.column;
  source["endLine"] = end.line;
  source["endColumn"] = end.column;
  source["offset"] = begin.utf16_offset;
  source["endOffset"] = end.utf16_offset;
}

Json Locator::to_json(const Diagnostic& diagnostic) const {
  Json json;
  json["severity"] = diagnostic.severity == Severity::kError     ? "error"
                     : diagnostic.severity == Severity::kWarning ? "warning"
                                                                 : "note";
  json["code"] = diagnostic.code;
  json["message"] = diagnostic.message;
  json["notes"] = diagnostic.notes;
  locate(json, diagnostic.range);
  return json;
}

}  // namespace polyplay
