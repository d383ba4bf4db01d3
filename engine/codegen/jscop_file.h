// A schedule in, Polly's JSON out: the user's file, with a new "schedule" for each statement.
#pragma once

#include "codegen/codegen.h"

namespace polyplay {

class JscopFile {
 public:
  explicit JscopFile(const Program& program) : program_(program), text_(program.sources.file(0).text) {}

  /// The file has one region. Its steps must be ones that only change the order.
  void replace(const ScheduledRegion& region);
  std::string text() && { return std::move(text_); }

 private:
  const Program& program_;
  std::string text_;
};

}  // namespace polyplay
