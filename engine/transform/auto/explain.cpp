#include "transform/auto/explain.h"

#include <algorithm>
#include <cstdlib>

#include "transform/linear.h"
#include "transform/values.h"

namespace polyplay::transform {
namespace {

constexpr int kRoot = -1;

/// Whole factors, one for each of `loops`, whose combination differs from `wanted` by constants.
std::optional<Row> factors_for(const LoopPath& loops, const Loop& wanted,
                               const std::vector<const Leaf*>& leaves) {
  std::vector<Row> equations;
  for (const Leaf* leaf : leaves) {
    const size_t first = equations.size();
    equations.resize(first + leaf->instances.tuple_dim());
    for (size_t k = 0; k <= loops.size(); ++k) {
      const std::optional<Row> row = row_of(formula_of(k < loops.size() ? *loops[k] : wanted, *leaf));
      if (!row) return std::nullopt;
      for (size_t d = 0; d < row->size(); ++d) equations[first + d].push_back((*row)[d]);
    }
  }
  for (Row solution : null_space(equations, loops.size() + 1)) {
    const long long own = solution.back();
    if (std::llabs(own) != 1) continue;
    solution.pop_back();
    for (long long& factor : solution) factor *= -own;
    return solution;
  }
  return std::nullopt;
}

bool shift_to(Editor& editor, int id, const Loop& wanted) {
  const Place place = editor.draft.locate(id);
  std::map<long long, Statements> by_amount;
  for (const Leaf* leaf : leaves_under(*place.node)) {
    const std::optional<long long> gap =
        constant_of(formula_of(wanted, *leaf).sub(formula_of(place.loop(), *leaf)));
    if (!gap || *gap % place.loop().step != 0) return false;
    by_amount[*gap / place.loop().step].insert(leaf->statement);
  }
  for (const auto& [amount, statements] : by_amount) {
    Options options{{"by", std::to_string(amount)}};
    if (by_amount.size() > 1) options.emplace_back("only", editor.statement_names(statements));
    if (amount != 0) editor.run(steps::kShift, {id}, options);
  }
  return true;
}

/// Gives the outermost loop of the nest at `top` the wanted value. Appends its id to `made`, or the ids
/// of the pieces that it had to be distributed into.
bool realise(Editor& editor, int top, const Loop& wanted, std::vector<int>& made) {
  const Place place = editor.draft.locate(top);
  const std::vector<int> chain = perfect_chain(*place.node);
  LoopPath loops = place.loops_above();
  const size_t outer = loops.size();
  for (const int id : chain) loops.push_back(&editor.draft.locate(id).loop());
  const std::optional<Row> factors = factors_for(loops, wanted, leaves_under(*place.node));
  if (!factors) {
    std::vector<Statements> groups;
    for (const Node& child : editor.draft.locate(chain.back()).node->children)
      groups.push_back(statements_under(child));
    return groups.size() > 1 && std::ranges::all_of(editor.distribute(top, groups), [&](int piece) {
             return realise(editor, piece, wanted, made);
           });
  }

  std::vector<int> ids;
  std::optional<size_t> own;
  for (size_t k = 0; k < loops.size(); ++k) {
    ids.push_back(loops[k]->id);
    if (k >= outer && std::llabs((*factors)[k]) == 1 && (!own || loops[k]->name == wanted.name)) own = k;
  }
  if (!own) return false;
  const int id = ids[*own];
  if (id != top) editor.run(steps::kInterchange, {top, id});
  if ((*factors)[*own] < 0) editor.run(steps::kReverse, {id});
  for (size_t k = 0; k < ids.size(); ++k) {
    if (k != *own && (*factors)[k] != 0) editor.skew(id, ids[k], (*factors)[k]);
  }
  made.push_back(id);
  return shift_to(editor, id, wanted);
}

bool explain_children(Editor& editor, int parent, const std::vector<Node>& targets) {
  std::map<int, size_t> target_of;
  for (size_t k = 0; k < targets.size(); ++k) {
    for (const int statement : statements_under(targets[k])) target_of[statement] = k;
  }
  const auto children = [&]() -> const std::vector<Node>& { return editor.draft.node_at(parent).children; };
  std::vector<std::vector<int>> members(targets.size());  // One statement of each child that goes there.
  for (size_t k = 0; k < children().size(); ++k) {
    std::map<size_t, Statements> parts;
    for (const int statement : statements_under(children()[k]))
      parts[target_of.at(statement)].insert(statement);
    std::vector<Statements> groups;
    for (const auto& [target, statements] : parts) {
      groups.push_back(statements);
      members[target].push_back(*statements.begin());
    }
    if (groups.size() > 1) editor.distribute(loop_of(children()[k]).id, groups);
    k += groups.size() - 1;
  }
  std::vector<int> wanted;
  for (const std::vector<int>& some : members) wanted.insert(wanted.end(), some.begin(), some.end());
  editor.order_children(parent, wanted);

  for (size_t k = 0; k < targets.size(); ++k) {
    std::vector<int> pieces;
    for (size_t m = 0; m < members[k].size(); ++m) {
      const Node& child = children()[k + m];
      if (child.loop.has_value() != targets[k].loop.has_value()) return false;
      if (child.loop) pieces.push_back(child.loop->id);
    }
    if (pieces.empty()) continue;
    std::vector<int> made;
    for (const int piece : pieces) {
      if (!realise(editor, piece, loop_of(targets[k]), made)) return false;
    }
    const auto sign = [&](int id) { return editor.draft.notes.at(id).sign; };
    if (!std::ranges::all_of(made, [&](int id) { return sign(id) == sign(made[0]); })) return false;
    if (made.size() > 1) editor.run(steps::kFuse, made);
    if (!explain_children(editor, made[0], targets[k].children)) return false;
  }
  return true;
}

}  // namespace

bool explain(Editor& editor, const Node& target) { return explain_children(editor, kRoot, target.children); }

}  // namespace polyplay::transform
