// A result while it is being made: its fields, its status and its diagnostics.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "driver/locator.h"

namespace polyplay {

struct Reply {
  Json result{{"version", 1}, {"status", 0}};
  Json diagnostics = Json::array();
  Locator locator;

  bool has_failed() const { return result["status"] != 0; }

  /// A `detail` is one that a short report leaves out.
  void warn(const std::vector<Diagnostic>& warnings, bool are_details = false) {
    for (const Diagnostic& warning : warnings) {
      Json& entry = diagnostics.emplace_back(locator.to_json(warning));
      if (are_details) entry["detail"] = true;
    }
  }

  /// The first failure gives the status. A script that goes to several regions fails once.
  void fail(const Error& error) {
    if (failures_.emplace(error.diagnostic.range, error.diagnostic.message).second)
      fail(error.failure, locator.to_json(error.diagnostic));
  }

  void fail(Failure failure, Json diagnostic) {
    if (!has_failed() || failure == Failure::kLimit) result["status"] = failure;
    diagnostics.push_back(std::move(diagnostic));
  }

 private:
  std::set<std::pair<SourceRange, std::string>> failures_;
};

}  // namespace polyplay
