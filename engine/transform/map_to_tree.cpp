#include "transform/map_to_tree.h"

#include <algorithm>

#include "support/numbers.h"
#include "transform/linear.h"
#include "transform/names.h"
#include "transform/values.h"
#include "transform/words.h"

namespace polyplay::transform {
namespace {

using Group = std::vector<const TimedLeaf*>;

isl::pw_aff time_at(const TimedLeaf& timed, size_t position) {
  return position < timed.time.size() ? timed.time[position] : constant_on(timed.leaf.instances.space(), 0);
}

/// For a value floor(v / d): d.
std::optional<long long> divisor_of(const isl::pw_aff& value) {
  if (!value.isa_aff() || isl_aff_dim(value.as_aff().get(), isl_dim_div) != 1) return std::nullopt;
  const isl::aff quotient = isl::manage(isl_aff_get_div(value.as_aff().get(), 0));
  return try_integer(isl::manage(isl_aff_get_denominator_val(quotient.get())));
}

class TreeBuilder {
 public:
  explicit TreeBuilder(Draft& draft) : draft_(draft) {
    for_each_node(draft.scop().original.root, [&](const Node& node, const std::vector<const Loop*>&) {
      if (node.loop) source_loops_[node.loop->id] = &*node.loop;
    });
  }

  std::vector<Node> build(const Group& group, size_t position, const LoopPath& around) {
    const auto goes_on = [&](const TimedLeaf* timed) { return position < timed->time.size(); };
    if (std::ranges::none_of(group, goes_on)) return tied(group, around);

    std::map<long long, Group> siblings;
    const bool constant = std::ranges::all_of(group, [&](const TimedLeaf* timed) {
      const std::optional<long long> rank = constant_of(time_at(*timed, position));
      if (rank) siblings[*rank].push_back(timed);
      return rank.has_value();
    });
    std::vector<Node> nodes;
    if (constant) {
      for (const auto& [rank, part] : siblings) {
        std::ranges::move(build(part, position + 1, around), std::back_inserter(nodes));
      }
      return nodes;
    }
    std::vector<const Leaf*> leaves;
    for (const TimedLeaf* timed : group) leaves.push_back(&timed->leaf);
    const Loop loop = draft_.new_loop(
        "",
        value_from(leaves,
                   [&](const Leaf& leaf) {
                     return time_at(*group[std::ranges::find(leaves, &leaf) - leaves.begin()], position);
                   }),
        {});
    LoopPath inner = around;
    inner.push_back(&loop);
    nodes.push_back(node_of(loop, build(group, position + 1, inner)));
    return nodes;
  }

  /// Names the loops that follow a source loop, from the outside in.
  void adopt(Node& node, std::set<std::string> used) {
    if (!node.loop) return;
    Loop& loop = *node.loop;
    std::vector<PlacedLeaf> leaves = leaves_of(node);
    const PlacedLeaf& deepest = *std::ranges::max_element(
        leaves, {}, [](const PlacedLeaf& placed) { return placed.leaf->instances.tuple_dim(); });
    const std::vector<Iterator>& iterators = draft_.scop().statements[deepest.leaf->statement].iterators;
    // An inner loop that is one iterator alone has the better claim to its name.
    std::set<std::string> claimed = used;
    for (size_t k = 1; k < deepest.loops.size(); ++k) {
      const Row row = row_of(formula_of(*deepest.loops[k], *deepest.leaf)).value_or(Row());
      if (std::ranges::count(row, 0) + 1 != std::ssize(row) || row.size() != iterators.size()) continue;
      claimed.insert(
          iterators[std::ranges::find_if(row, [](long long c) { return c != 0; }) - row.begin()].name);
    }
    const Row row = row_of(formula_of(loop, *deepest.leaf)).value_or(Row());
    const bool alone = std::ranges::count(row, 0) + 1 == std::ssize(row);
    for (size_t k = std::min(row.size(), iterators.size()); k-- > 0;) {
      if (row[k] == 0 || (alone ? used : claimed).contains(iterators[k].name)) continue;
      follow(loop, iterators[k], row[k]);
      used.insert(loop.name);
      break;
    }
    for (Node& child : node.children) adopt(child, used);
  }

  /// Names the others: tile loops after their point loops, and the rest by their depth.
  void name_rest(Node& node, LoopPath around, const std::vector<std::string>& names) {
    if (!node.loop) return;
    Loop& loop = *node.loop;
    if (loop.name.empty()) {
      const Loop* point = find_point_loop(node, loop);
      const bool named = point != nullptr && !point->name.empty();
      loop.name =
          fresh_name(draft_, named ? "t" + point->name : "c" + std::to_string(around.size()), around, node);
    }
    if (around.size() < names.size()) loop.name = names[around.size()];
    around.push_back(&loop);
    for (Node& child : node.children) name_rest(child, around, names);
  }

 private:
  void follow(Loop& loop, const Iterator& iterator, long long coefficient) {
    loop.name = iterator.name;
    loop.descending = coefficient < 0;
    const auto found = source_loops_.find(iterator.loop);
    if (found == source_loops_.end()) return;
    const Loop& source = *found->second;
    loop.range = source.range;
    loop.step = source.step;
    if (adopted_.insert(source.id).second) loop.id = source.id;
    draft_.notes[loop.id] = {.family = source.id, .sign = loop.descending && source.descending ? -1 : 1};
  }

  static const Loop* find_point_loop(const Node& node, Loop& loop) {
    const PlacedLeaf first = leaves_of(node).at(0);
    const isl::pw_aff value = formula_of(loop, *first.leaf);
    const std::optional<long long> extent = divisor_of(value);
    for (size_t k = 1; extent && k < first.loops.size(); ++k) {
      const isl::pw_aff index = formula_of(*first.loops[k], *first.leaf).scale_down(to_val(*extent)).floor();
      if (!index.ne_set(value).is_empty()) continue;
      loop.tile = Loop::Tile{*extent, first.loops[k]->id, ""};
      loop.range = first.loops[k]->range;
      return first.loops[k];
    }
    return nullptr;
  }

  /// The original tree over these leaves, without the loops that `around` leaves nothing to order.
  std::vector<Node> tied(const Group& group, const LoopPath& around) {
    const Leaf& first = group[0]->leaf;
    if (group.size() == 1 && to_points(around, first).intersect_domain(first.instances).is_injective()) {
      return {Node{std::nullopt, first, {}}};
    }
    const std::optional<Node> original = restricted(draft_.scop().original.root, [&](const Leaf& leaf) {
      const auto found =
          std::ranges::find(group, leaf.statement, [](auto* timed) { return timed->leaf.statement; });
      return found == group.end() ? isl::set::empty(leaf.instances.space()) : leaf.instances;
    });
    return original ? without_settled_loops(*original, around) : std::vector<Node>();
  }

  std::vector<Node> without_settled_loops(const Node& node, LoopPath around) {
    if (node.leaf) return {node};
    bool settled = true;
    if (node.loop) {
      around.push_back(&*node.loop);
      settled = last_by_others(points_of(around, leaves_under(node))).is_single_valued();
      if (settled) around.pop_back();
    }
    std::vector<Node> children;
    for (const Node& child : node.children) {
      std::ranges::move(without_settled_loops(child, around), std::back_inserter(children));
    }
    if (settled) return children;
    return {node_of(draft_.new_loop("", loop_of(node).value, loop_of(node).range), std::move(children))};
  }

  Draft& draft_;
  std::map<int, const Loop*> source_loops_;
  std::set<int> adopted_;
};

/// `{ S[i, j] -> [(i + j)] }` to `S[i, j]` and `i + j`. The function is one expression.
std::pair<std::string, std::string> sides_of(const isl::pw_aff& function, const isl::set& domain) {
  isl::aff named = function.as_aff();
  for (unsigned k = 0; k < domain.tuple_dim(); ++k) {
    const char* name = isl_set_get_dim_name(domain.get(), isl_dim_set, k);
    if (name != nullptr) named = isl::manage(isl_aff_set_dim_name(named.release(), isl_dim_in, k, name));
  }
  const std::string text = to_text(named);
  const size_t open = text.find("{ ") + 2;
  const size_t arrow = text.find(" -> [(", open);
  return {text.substr(open, arrow - open), text.substr(arrow + 6, text.rfind(")]") - arrow - 6)};
}

}  // namespace

std::vector<Node> nodes_for(Draft& draft, const std::vector<TimedLeaf>& leaves,
                            const std::vector<std::string>& names) {
  Group group;
  for (const TimedLeaf& timed : leaves) group.push_back(&timed);
  if (group.empty()) return {};
  TreeBuilder builder(draft);
  std::vector<Node> nodes = builder.build(group, 0, {});
  for (Node& node : nodes) builder.adopt(node, {names.begin(), names.end()});
  for (Node& node : nodes) builder.name_rest(node, {}, names);
  return nodes;
}

std::string times_as_text(const Scop& scop, const Node& root) {
  std::vector<std::string> parts;
  for (const PlacedLeaf& placed : leaves_of(root)) {
    const isl::set& domain = scop.statements[placed.leaf->statement].domain;
    const std::string instance = sides_of(constant_on(domain.space(), 0), domain).first;
    std::vector<std::string> time;
    isl::map exact = isl::manage(isl_map_from_domain(isl_set_universe(domain.space().release())));
    bool in_pieces = false;
    const auto append = [&](const isl::pw_aff& value) {
      in_pieces = in_pieces || !value.isa_aff();
      if (!in_pieces) time.push_back(sides_of(value, domain).second);
      exact = isl::manage(isl_map_flat_range_product(exact.release(), value.as_map().release()));
    };
    const Node* node = &root;
    for (const int position : placed.positions) {
      if (node->children.size() > 1) append(constant_on(domain.space(), position));
      node = &node->children[position];
      if (node->loop) append(formula_of(*node->loop, *placed.leaf));
    }
    const std::string whole = in_pieces ? to_text(exact) : "";
    parts.push_back(in_pieces ? std::string(trimmed(whole.substr(whole.find('{') + 1,
                                                                 whole.rfind('}') - whole.find('{') - 1)))
                              : instance + " -> [" + joined(time, ", ") + "]");
  }
  return "{ " + joined(parts, "; ") + " }";
}

}  // namespace polyplay::transform
