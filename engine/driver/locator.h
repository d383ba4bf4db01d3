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
  /// `sources` is null for a request without a program.
  Locator(const Sources* sources, const std::string* steps) : sources_(sources), steps_(steps) {}

  /// Sets `owner["source"]`, if the range leads to such a text.
  void locate(Json& owner, SourceRange range) const;

  Json to_json(const Diagnostic& diagnostic) const;

 private:
  struct LineStart {
    int byte_offset = 0;
    Position position;
  };

  Position position(int file, int byte_offset) const;

  const Sources* sources_;
  const std::string* steps_;
  mutable std::map<int, std::vector<LineStart>> lines_;  ///< By file.
};

}  // namespace polyplay
