// Out of SSA form: see flow.h.
#include "llvm/c/flow.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

namespace polyplay::ir {
namespace {

using VariableSet = std::set<int>;

int variable_of(const ExprPtr& expr) { return expr && expr->kind == Expr::kVariable ? expr->variable : -1; }

std::vector<int> variables_in(const ExprPtr& expr) {
  std::vector<int> variables;
  if (expr) collect_variables(*expr, variables);
  return variables;
}

/// The pairs of variables that it would help to merge, copies first.
std::vector<std::pair<int, int>> wanted_merges(const Flow& flow) {
  std::vector<std::pair<int, int>> pairs;
  for (const Block& block : flow.blocks) {
    for (const Statement& statement : block.body) {
      const int to = variable_of(statement.target);
      const int from = variable_of(statement.value);
      if (to >= 0 && from >= 0 && flow.variables[to].may_merge && flow.variables[from].may_merge)
        pairs.emplace_back(to, from);
    }
  }
  std::map<std::pair<std::string, std::string>, int> first_iterator;
  for (int k = 0; std::cmp_less(k, flow.variables.size()); k++) {
    const Variable& variable = flow.variables[k];
    if (!variable.is_iterator) continue;
    const auto [first, is_new] = first_iterator.try_emplace({variable.name, variable.before}, k);
    if (!is_new) pairs.emplace_back(first->second, k);
  }
  return pairs;
}

/// For each of the `tracked` variables, those that cannot share its storage.
class Interference {
 public:
  Interference(const Flow& flow, VariableSet tracked)
      : conflicts(flow.variables.size()), tracked_(std::move(tracked)), live_in_(flow.blocks.size()) {
    for (bool changed = true; changed;) {
      changed = false;
      for (std::size_t k = flow.blocks.size(); k-- > 0;) {
        VariableSet live = walk_backwards(flow.blocks[k]);
        changed |= live.size() != live_in_[k].size();
        live_in_[k] = std::move(live);
      }
    }
  }

  std::vector<VariableSet> conflicts;

 private:
  void add_uses(const ExprPtr& expr, VariableSet& live) const {
    for (const int variable : variables_in(expr))
      if (tracked_.contains(variable)) live.insert(variable);
  }

  VariableSet walk_backwards(const Block& block) {
    VariableSet live;
    for (const int target : block.targets) live.insert(live_in_[target].begin(), live_in_[target].end());
    add_uses(block.value, live);
    for (auto statement = block.body.rbegin(); statement != block.body.rend(); ++statement) {
      if (const int assigned = variable_of(statement->target); tracked_.contains(assigned)) {
        live.erase(assigned);
        for (const int other : live) {
          if (other == variable_of(statement->value)) continue;  // A copy leaves the two equal.
          conflicts[assigned].insert(other);
          conflicts[other].insert(assigned);
        }
      } else {
        add_uses(statement->target, live);
      }
      add_uses(statement->value, live);
    }
    return live;
  }

  VariableSet tracked_;
  std::vector<VariableSet> live_in_;
};

}  // namespace

std::vector<Statement> in_sequence(std::vector<Statement> copies, Flow& flow) {
  std::map<int, int> readers;  // Of each variable, among the other copies that have yet to run.
  const auto count_reads = [&](const Statement& copy, int change) {
    for (const int variable : variables_in(copy.value))
      if (variable != copy.target->variable) readers[variable] += change;
  };
  for (const Statement& copy : copies) count_reads(copy, 1);

  std::vector<Statement> ordered;
  std::vector<Statement> last;
  while (!copies.empty()) {
    auto next = std::ranges::find_if(
        copies, [&](const Statement& copy) { return readers[copy.target->variable] == 0; });
    if (next != copies.end()) {
      ordered.push_back(*next);
    } else {
      next = copies.begin();
      Variable spare = flow.variables[next->target->variable];
      spare.name += "_next";
      spare.naming = Variable::kNumbered;
      spare.is_iterator = false;
      const ExprPtr use = variable_use(static_cast<int>(flow.variables.size()), spare.type);
      flow.variables.push_back(std::move(spare));
      ordered.push_back({use, next->value, next->line});
      last.push_back({next->target, use, next->line});
    }
    count_reads(*next, -1);
    copies.erase(next);
  }
  ordered.insert(ordered.end(), last.begin(), last.end());
  return ordered;
}

std::vector<int> merge_variables(Flow& flow) {
  const std::vector<std::pair<int, int>> wanted = wanted_merges(flow);
  VariableSet tracked;
  for (const auto& [a, b] : wanted) tracked.insert({a, b});
  std::vector<VariableSet> conflicts = Interference(flow, std::move(tracked)).conflicts;

  std::vector<int> merged_into(flow.variables.size());
  std::iota(merged_into.begin(), merged_into.end(), 0);
  const auto find = [&](int variable) {
    while (merged_into[variable] != variable)
      variable = merged_into[variable] = merged_into[merged_into[variable]];
    return variable;
  };
  for (const auto& pair : wanted) {
    int kept = find(pair.first);
    int gone = find(pair.second);
    if (flow.variables[gone].naming < flow.variables[kept].naming) std::swap(kept, gone);
    const Variable& a = flow.variables[kept];
    const Variable& b = flow.variables[gone];
    if (kept == gone || a.before != b.before || a.after != b.after) continue;
    if (b.naming != Variable::kNumbered && a.name != b.name) continue;
    if (std::ranges::any_of(conflicts[gone], [&](int other) { return find(other) == kept; })) continue;
    merged_into[gone] = kept;
    conflicts[kept].merge(conflicts[gone]);
  }
  for (int& variable : merged_into) variable = find(variable);

  for (Block& block : flow.blocks) {
    std::erase_if(block.body, [&](const Statement& statement) {
      const int to = variable_of(statement.target);
      const int from = variable_of(statement.value);
      return to >= 0 && from >= 0 && flow.variables[to].may_merge && merged_into[to] == merged_into[from];
    });
  }
  return merged_into;
}

void skip_empty_blocks(Flow& flow) {
  // Only forward jumps are skipped, so that each loop keeps its own latches and no cycle is followed.
  const int count = static_cast<int>(flow.blocks.size());
  std::vector<int> goes_to(count);
  for (int k = count - 1; k >= 0; k--) {
    const Block& block = flow.blocks[k];
    const bool skipped = k > 0 && block.body.empty() && block.exit == Block::kGoto && block.targets[0] > k;
    goes_to[k] = skipped ? goes_to[block.targets[0]] : k;
  }
  std::vector<int> new_index(count);
  std::vector<Block> kept;
  for (int k = 0; k < count; k++) {
    new_index[k] = static_cast<int>(kept.size());
    if (goes_to[k] == k) kept.push_back(std::move(flow.blocks[k]));
  }
  for (Block& block : kept)
    for (int& target : block.targets) target = new_index[goes_to[target]];
  flow.blocks = std::move(kept);
}

std::vector<std::string> name_variables(const Flow& flow, const std::vector<int>& merged_into, Names names) {
  std::vector<int> order(flow.variables.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int k) {
    const Variable& variable = flow.variables[k];
    return std::tuple(variable.naming, !variable.is_parameter, !variable.is_iterator, k);
  });
  std::vector<std::string> result(flow.variables.size());
  for (const int k : order)
    if (merged_into[k] == k) result[k] = names.claim(flow.variables[k].name);
  for (const int k : order) result[k] = result[merged_into[k]];
  return result;
}

}  // namespace polyplay::ir
