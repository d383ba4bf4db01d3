#include "transform/auto/remarks.h"

#include <algorithm>

#include "support/deadline.h"
#include "support/stage.h"
#include "transform/names.h"
#include "transform/words.h"

namespace polyplay::transform {
namespace {

constexpr unsigned long kOperationsPerRule = 8'000'000;

}  // namespace

void Rule::add(Draft& draft, int loop, Remark::Outcome outcome, std::string message) const {
  const Node& node = draft.node_at(loop);
  SourceRange range = node.loop ? node.loop->range : SourceRange();
  const std::vector<const Leaf*> leaves = leaves_under(node);
  if (!range.known() && !leaves.empty()) range = draft.scop().statements[leaves[0]->statement].range;
  Script steps;
  if (outcome == Remark::kApplied) steps.swap(draft.unexplained);
  add_remarks(draft, {{name_, outcome, std::move(message), range, std::move(steps)}});
}

void Rule::applied(Draft& draft, int loop, std::string message) const {
  add(draft, loop, Remark::kApplied, std::move(message));
}

void Rule::declined(Draft& draft, int loop, std::string message) const {
  add(draft, loop, Remark::kDeclined, std::move(message));
}

bool Rule::attempt(Draft& draft, int loop, const std::function<bool()>& work) const {
  const deadline::Attempt budget(kOperationsPerRule);
  const auto fail = [&](const std::exception& error) {
    add(draft, loop, Remark::kFailed,
        "`auto` leaves out its rule " + backticked(name_) + ", through a fault in polyplay: " + error.what());
  };
  bool succeeded = false;
  try {
    succeeded = work();
  } catch (const isl::exception& error) {
    WorkBudget::exhausted() ? declined(draft, loop, "It takes more work than one rule may.") : fail(error);
  } catch (const Error& error) {
    error.failure == Failure::kLimit ? declined(draft, loop, error.diagnostic.message) : fail(error);
  }
  // What is chosen, and remembered, must not depend on the machine's speed.
  check_work("`auto`", {}, false);
  return succeeded;
}

std::string loop_names(Draft& draft, const std::vector<int>& loops) {
  std::vector<std::string> names;
  names.reserve(loops.size());
  for (const int loop : loops) names.push_back(name_of(draft.locate(loop).loop()));
  return listed(names, "and");
}

void add_remarks(Draft& to, const std::vector<Remark>& remarks) {
  for (const Remark& remark : remarks) {
    const auto known = std::ranges::find(to.remarks, remark);
    if (known == to.remarks.end()) {
      to.remarks.push_back(remark);
    } else {
      known->steps.insert(known->steps.end(), remark.steps.begin(), remark.steps.end());
    }
  }
}

}  // namespace polyplay::transform
