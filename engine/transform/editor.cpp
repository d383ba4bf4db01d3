#include "transform/editor.h"

#include <algorithm>

#include "model/buffers.h"
#include "transform/names.h"
#include "transform/values.h"
#include "transform/words.h"

namespace polyplay::transform {
namespace {

/// Whether distributing the loop would let one iteration's value of the variable overwrite another's.
bool holds_together(const Draft& draft, const Place& place, const PrivateVariable& variable) {
  const auto expands = [&](const Buffer& buffer) {
    if (buffer.array != variable.array || buffer.purpose != Buffer::kExpanded) return false;
    const isl::union_map iterations = instance_to_cell(buffer).reverse().apply_range(variable.to_iteration);
    return !iterations.is_empty() && iterations.is_single_valued();
  };
  if (std::ranges::any_of(draft.schedule.buffers, expands)) return false;
  return std::ranges::any_of(leaves_under(*place.node), [&](const Leaf* leaf) {
    const isl::union_map outer = to_points(affine_part(place.loops_above()), *leaf);
    return !outer.reverse()
                .apply_range(variable.to_iteration.intersect_domain(leaf->instances))
                .is_single_valued();
  });
}

}  // namespace

std::string Editor::reference(int loop) {
  std::string word = reference_to(draft, loop);
  const size_t dot = word.find('.');
  if (!qualifies || (dot != std::string::npos && statement_called(draft.scop(), word.substr(0, dot)) >= 0))
    return word;
  if (!is_identifier(word)) return qualified_reference(draft, loop);
  return statement_name(leaves_under(*draft.locate(loop).node).at(0)->statement) + "." + word;
}

void Editor::run(const Step& step) {
  apply_step(draft, step);
  script.push_back(step);
  draft.unexplained.push_back(step);
}

void Editor::run(const StepKind& kind, const std::vector<int>& loops, const Options& options) {
  std::vector<std::string> operands;
  operands.reserve(loops.size());
  for (const int loop : loops) operands.push_back(reference(loop));
  run(make_step(kind, operands, options));
}

void Editor::skew(int loop, int by, long long factor) {
  const long long written = factor * draft.notes.at(loop).sign * draft.notes.at(by).sign;
  run(steps::kSkew, {loop}, {{"by", reference(by)}, {"factor", std::to_string(written)}});
}

void Editor::order_children(int loop, const std::vector<int>& wanted) {
  for (size_t k = 0; k < wanted.size(); ++k) {
    const Node& parent = draft.node_at(loop);
    const Node& child = parent.children.at(k);
    if (statements_under(child).contains(wanted[k])) continue;
    const std::vector<const Leaf*> leaves = leaves_under(parent);
    const Leaf& moved = **std::ranges::find(leaves, wanted[k], &Leaf::statement);
    run(make_step(steps::kMove, {reference_to(draft, moved)},
                  {{"before", reference_to(draft, *leaves_under(child)[0])}}));
  }
}

std::pair<int, int> Editor::split_off(int loop, const Statements& first) {
  const auto is_first = [&](int statement) { return first.contains(statement); };
  std::vector<int> wanted;
  for (size_t k = 0; k < draft.locate(loop).node->children.size(); ++k) {
    const Node* child = &draft.locate(loop).node->children[k];
    const Statements own = statements_under(*child);
    if (std::ranges::none_of(own, is_first)) continue;
    if (!std::ranges::all_of(own, is_first))
      child = draft.locate(split_off(loop_of(*child).id, first).first).node;
    wanted.push_back(leaves_under(*child).back()->statement);
  }
  order_children(loop, wanted);
  const bool two_children = draft.locate(loop).node->children.size() == 2;
  run(steps::kDistribute, {loop},
      two_children ? Options() : Options{{"after", statement_name(wanted.back())}});
  const Place place = draft.locate(loop);
  return {loop, loop_of(place.parent().children.at(place.position() + 1)).id};
}

std::vector<int> Editor::distribute(int loop, const std::vector<Statements>& groups) {
  std::vector<int> pieces;
  const Place place = draft.locate(loop);
  if (groups.size() > 1 && std::ranges::equal(place.node->children, groups, {}, statements_under)) {
    run(steps::kDistribute, {loop});
    const Place first = draft.locate(loop);
    for (size_t k = 0; k < groups.size(); ++k)
      pieces.push_back(loop_of(first.parent().children[first.position() + k]).id);
    return pieces;
  }
  for (size_t k = 0; k + 1 < groups.size(); ++k) {
    const auto [piece, rest] = split_off(loop, groups[k]);
    pieces.push_back(piece);
    loop = rest;
  }
  pieces.push_back(loop);
  return pieces;
}

std::optional<Editor::Halves> Editor::split(const StepKind& kind, int loop, const Options& options) {
  const Place place = draft.locate(loop);
  const size_t position = place.position();
  const size_t siblings = place.parent().children.size();
  const int parent = place.parent().loop ? loop_of(place.parent()).id : -1;
  Editor attempt = *this;
  attempt.run(kind, {loop}, options);
  const std::vector<Node>& nodes = attempt.draft.node_at(parent).children;
  if (nodes.size() == siblings) return std::nullopt;
  const Halves halves{loop_of(nodes[position]).id, loop_of(nodes[position + 1]).id};
  *this = std::move(attempt);
  return halves;
}

bool Editor::is_legal() const {
  return polyplay::is_legal(draft.scop(), draft.subject->dependences, draft.schedule);
}

std::string Editor::statement_names(const Statements& statements) const {
  std::vector<std::string> names;
  for (const int statement : statements) names.push_back(statement_name(statement));
  return joined(names, ",");
}

namespace {

/// The dependence's pairs that lie in one run of the loop.
std::vector<Order::Pairs> open_pairs(const Order& order, const Place& place, const Dependence& dependence) {
  const size_t depth = place.loops_above().size();
  std::vector<Order::Pairs> open;
  for (Order::Pairs pairs : order.split(dependence.source, dependence.sink, dependence.relation)) {
    if (order.shared_depth(pairs) <= depth || order.loop_at(pairs, depth).id != place.loop().id) continue;
    for (size_t outer = 0; outer < depth; ++outer) pairs = order.tied(pairs, outer);
    if (order.occurs(pairs.relation)) open.push_back(pairs);
  }
  return open;
}

}  // namespace

std::vector<std::pair<const Dependence*, Order::Pairs>> open_dependences(const Draft& draft,
                                                                         const Order& order,
                                                                         const Place& place) {
  const Statements inside = statements_under(*place.node);
  std::vector<std::pair<const Dependence*, Order::Pairs>> open;
  for (const Dependence& dependence : draft.subject->dependences.value_based) {
    if (!inside.contains(dependence.source) || !inside.contains(dependence.sink)) continue;
    for (const Order::Pairs& pairs : open_pairs(order, place, dependence))
      open.emplace_back(&dependence, pairs);
  }
  return open;
}

std::vector<Statements> components_of(Draft& draft, int loop) {
  const Place place = draft.locate(loop);
  std::vector<int> statements;
  for (const Leaf* leaf : leaves_under(*place.node)) {
    if (std::ranges::count(statements, leaf->statement) == 0) statements.push_back(leaf->statement);
  }
  const size_t count = statements.size();
  if (count == 1) return {{statements[0]}};
  std::vector<std::vector<char>> reaches(count, std::vector<char>(count, 0));
  const auto index = [&](int statement) {
    return std::ranges::find(statements, statement) - statements.begin();
  };
  const Order order(draft.scop(), draft.root());
  // Memory-based dependences reach just as far as value-based ones, and need no dataflow.
  for (const Dependence& dependence : draft.subject->dependences.memory_based) {
    const auto source = static_cast<size_t>(index(dependence.source));
    const auto sink = static_cast<size_t>(index(dependence.sink));
    if (source < count && sink < count && source != sink && reaches[source][sink] == 0)
      reaches[source][sink] = open_pairs(order, place, dependence).empty() ? 0 : 1;
  }
  for (const PrivateVariable& variable : draft.subject->dependences.privates) {
    const isl::union_set users = variable.to_iteration.domain();
    std::vector<int> here = statements;
    std::erase_if(
        here, [&](int statement) { return users.is_disjoint(draft.scop().statements[statement].domain); });
    if (here.size() < 2 || !holds_together(draft, place, variable)) continue;
    for (size_t k = 0; k < here.size(); ++k) reaches[index(here[k])][index(here[(k + 1) % here.size()])] = 1;
  }
  for (size_t via = 0; via < count; ++via) {
    for (std::vector<char>& row : reaches) {
      for (size_t to = 0; row[via] != 0 && to < count; ++to)
        row[to] = static_cast<char>(row[to] | reaches[via][to]);
    }
  }

  std::vector<Statements> groups;
  std::vector<size_t> left(count);
  for (size_t k = 0; k < count; ++k) left[k] = k;
  while (!left.empty()) {
    const size_t ready = *std::ranges::find_if(left, [&](size_t k) {
      return std::ranges::none_of(
          left, [&](size_t other) { return reaches[other][k] != 0 && reaches[k][other] == 0; });
    });
    groups.emplace_back();
    std::erase_if(left, [&](size_t k) {
      const bool member = k == ready || (reaches[k][ready] != 0 && reaches[ready][k] != 0);
      if (member) groups.back().insert(statements[k]);
      return member;
    });
  }
  return groups;
}

std::vector<int> perfect_chain(const Node& node) {
  std::vector<int> chain{loop_of(node).id};
  for (const Node* at = &node; at->children.size() == 1 && at->children[0].loop; at = &at->children[0]) {
    chain.push_back(loop_of(at->children[0]).id);
  }
  return chain;
}

}  // namespace polyplay::transform
