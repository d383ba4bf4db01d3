// Ranges and diagnostics as JSON, in the texts that the user wrote.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "driver/json.h"
#include "support/diagnostic.h"

namespace polyplay {

class Locator {
 public:
  Locator() = default;
  /// `sources` is null for a request without a program. `scripts` are by SourceRange::file.
  Locator(const Sources* sources, std::map<int, std::string> scripts)
      : sources_(sources), scripts_(std::move(scripts)) {}

  /// Sets `owner["source"]`, if the range leads to such a text.
  void locate(Json& owner, SourceRange range) const;

  /// There must be a program.
  const Sources& sources() const { return *sources_; }

  Json to_json(const Diagnostic& diagnostic) const;

 private:
  struct LineStart {
    int byte_offset = 0;
    Position position;
  };

  Position position(int file, int byte_offset) const;

  const Sources* sources_ = nullptr;
  std::map<int, std::string> scripts_;
  mutable std::map<int, std::vector<LineStart>> lines_;  ///< By file.
};

}  // namespace polyplay
