#include "codegen/passes/team.h"

#include <algorithm>

namespace polyplay::codegen {

namespace {

bool holds_shared_loop(const Code& code) {
  bool found = false;
  for_each_code(code, [&](const Code& part) { found |= part.mapping.is_shared; });
  return found;
}

void leave_rest_to_master(std::vector<Code>& list) {
  std::vector<Code> result;
  Code* rest = nullptr;
  for (Code& code : list) {
    if (code.declares() || holds_shared_loop(code)) {
      if (!code.mapping.is_shared) {
        leave_rest_to_master(code.body);
        leave_rest_to_master(code.otherwise);
      }
      result.push_back(std::move(code));
      rest = nullptr;
      continue;
    }
    if (!rest) {
      result.push_back({.kind = Code::kBlock, .exclusion = Code::kMaster});
      result.push_back({Code::kBarrier});
      rest = &result[result.size() - 2];
    }
    rest->body.push_back(std::move(code));
  }
  list = std::move(result);
}

/// `promote` may yet put its loop under a test.
bool ends_in_barrier(const std::vector<Code>& list) {
  if (list.empty()) return false;
  const Code& last = list.back();
  return last.kind == Code::kBarrier || (last.mapping.is_shared && !last.loop->promote) ||
         (last.kind == Code::kBlock && ends_in_barrier(last.body));
}

}  // namespace

void share_with_team(const Frame& frame, Nest& nest) {
  if (!frame.scop.is_shared_by_team()) return;
  leave_rest_to_master(nest.code);
  if (!ends_in_barrier(nest.code)) nest.code.push_back({Code::kBarrier});
  if (frame.scop.author_loops[0].may_start_early) surround(nest.code, {{Code::kBarrier}});
}

}  // namespace polyplay::codegen
