#include "model/symbolic/flow.h"

#include <algorithm>
#include <queue>
#include <stdexcept>

namespace polyplay::model {
namespace {

using Edges = std::vector<std::vector<int>>;

Edges reversed(const Edges& edges) {
  Edges result(edges.size());
  for (int from = 0; from < std::ssize(edges); ++from) {
    for (const int to : edges[from]) {
      if (result[to].empty() || result[to].back() != from) result[to].push_back(from);
    }
  }
  return result;
}

/// Cooper, Harvey and Kennedy, "A simple, fast dominance algorithm" (2001).
struct Dominators {
  Dominators(const Edges& edges, int root) : rank(edges.size(), kNone), parent(edges.size(), kNone) {
    std::vector<std::pair<int, size_t>> stack{{root, 0}};
    rank[root] = 0;
    while (!stack.empty()) {
      auto& [node, next] = stack.back();
      if (next == edges[node].size()) {
        order.push_back(node);
        stack.pop_back();
      } else if (const int to = edges[node][next++]; rank[to] == kNone) {
        rank[to] = 0;
        stack.emplace_back(to, 0);
      }
    }
    std::ranges::reverse(order);
    for (int k = 0; k < std::ssize(order); ++k) rank[order[k]] = k;
    const Edges into = reversed(edges);
    for (bool changed = true; changed;) {
      changed = false;
      for (const int node : order) {
        if (node == root) continue;
        int best = kNone;
        for (const int from : into[node]) {
          if (from == root || parent[from] != kNone) best = best == kNone ? from : common(best, from);
        }
        changed |= std::exchange(parent[node], best) != best;
      }
    }
  }

  int common(int a, int b) const {
    while (a != b) {
      int& later = rank[a] > rank[b] ? a : b;
      later = parent[later];
    }
    return a;
  }
  bool retreats(int from, int to) const { return rank[to] <= rank[from]; }
  bool is_back_edge(int from, int to) const { return retreats(from, to) && common(from, to) == to; }

  std::vector<int> order;  ///< Reverse post-order.
  std::vector<int> rank;   ///< Place in `order`, or kNone if unreachable.
  std::vector<int> parent;
};

/// The graph before it is put in order. Its nodes 0 and 1 are the entry and the exit.
class Sketch {
 public:
  Sketch(const Function& function, BlockId entry, BlockId exit) {
    add(kNone);
    add(kNone);
    std::map<BlockId, int> ids{{exit, 1}, {function.exit, 1}};
    const auto id_of = [&](BlockId block) {
      if (!ids.contains(block)) ids[block] = add(block);
      return ids[block];
    };
    const int first = id_of(entry);
    edges[0] = {first};
    for (size_t node = 2; node < edges.size(); ++node) {
      const Terminator& end = function.blocks[blocks[node]].terminator;
      std::vector<BlockId> targets = end.targets;
      if (end.kind == Terminator::kBranch && end.value->kind == Expr::kInteger) {
        targets = {end.targets[end.value->value != 0 ? 0 : 1]};
      }
      for (const BlockId target : targets) {
        const int to = id_of(target);
        edges[node].push_back(to);
      }
    }
    add_loop_nodes();
    find_members();
  }

  /// A topological order that finishes each loop before it leaves it, and otherwise follows the text.
  std::vector<int> order(const Function& function) const {
    const Dominators dominators(edges, 0);
    const auto forward = [&](int from, int to) { return !dominators.retreats(from, to); };
    std::vector<int> waiting(edges.size(), 0);
    for (const int from : dominators.order) {
      for (const int to : edges[from]) waiting[to] += forward(from, to) ? 1 : 0;
    }
    // A preheader enters its loop at once, so the deepest ready node is in the loop that is under way.
    using Key = std::tuple<int, int, int>;
    std::priority_queue<Key, std::vector<Key>, std::greater<>> ready;
    ready.emplace(0, 0, 0);
    std::vector<int> result;
    while (!ready.empty()) {
      const int node = std::get<2>(ready.top());
      ready.pop();
      result.push_back(node);
      for (const int to : edges[node]) {
        if (!forward(node, to) || --waiting[to] > 0 || to == 1) continue;
        ready.emplace(loop_of[to] == kNone ? 0 : -loops[loop_of[to]].depth, position(function, to), to);
      }
    }
    result.push_back(1);
    return result;
  }

  Edges edges;
  std::vector<BlockId> blocks;
  std::vector<FlowLoop> loops;
  std::vector<LoopId> loop_of;

 private:
  int add(BlockId block) {
    blocks.push_back(block);
    edges.emplace_back();
    return static_cast<int>(blocks.size()) - 1;
  }

  int position(const Function& function, int node) const {
    while (blocks[node] == kNone && edges[node].size() == 1) node = edges[node][0];
    if (blocks[node] == kNone) return 0;
    const Block& block = function.blocks[blocks[node]];
    return block.instructions.empty() ? block.terminator.range.begin : block.instructions[0].range.begin;
  }

  void add_loop_nodes() {
    const Dominators dominators(edges, 0);
    const Edges into = reversed(edges);
    for (const int node : dominators.order) {
      const auto closes = [&](int from) { return dominators.is_back_edge(from, node); };
      if (std::ranges::none_of(into[node], closes)) continue;
      FlowLoop loop{.preheader = add(kNone), .header = add(kNone), .latch = add(kNone)};
      loop.source_header = blocks[node];
      for (const int from : into[node]) {
        std::ranges::replace(edges[from], node, closes(from) ? loop.latch : loop.preheader);
      }
      edges[loop.preheader] = edges[loop.latch] = {loop.header};
      edges[loop.header] = {node};
      loops.push_back(loop);
    }
  }

  void find_members() {
    const Edges into = reversed(edges);
    loop_of.assign(edges.size(), kNone);
    for (LoopId id = 0; id < std::ssize(loops); ++id) {
      FlowLoop& loop = loops[id];
      loop.parent = std::exchange(loop_of[loop.header], id);
      loop.depth = loop.parent == kNone ? 1 : loops[loop.parent].depth + 1;
      for (std::vector<int> stack{loop.latch}; !stack.empty();) {
        const int node = stack.back();
        stack.pop_back();
        if (std::exchange(loop_of[node], id) == id) continue;
        stack.insert(stack.end(), into[node].begin(), into[node].end());
      }
    }
  }
};

}  // namespace

Flow::Flow(const Function& function, BlockId entry, BlockId exit) {
  const Sketch draft(function, entry, exit);
  const std::vector<int> order = draft.order(function);
  std::vector<NodeId> number(draft.edges.size(), kNone);
  for (NodeId node = 0; node < std::ssize(order); ++node) number[order[node]] = node;

  std::vector<LoopId> loop_number(draft.loops.size(), kNone);
  Edges edges(order.size());
  nodes.resize(order.size());
  for (NodeId node = 0; node < std::ssize(order); ++node) {
    const int old = order[node];
    for (const int to : draft.edges[old]) edges[node].push_back(number[to]);
    nodes[node].successors = edges[node];
    if (draft.blocks[old] != kNone) {
      nodes[node].block = &function.blocks[draft.blocks[old]];
      nodes_by_block[draft.blocks[old]] = node;
      const Terminator& end = nodes[node].block->terminator;
      if (edges[node].size() > 1 || end.kind == Terminator::kSwitch) nodes[node].choice = end.value.get();
    }
    const LoopId old_loop = draft.loop_of[old];
    if (old_loop == kNone) continue;
    if (FlowLoop loop = draft.loops[old_loop]; loop.header == old) {
      loop.preheader = number[loop.preheader];
      loop.header = node;
      loop.latch = number[loop.latch];
      if (loop.parent != kNone) loop.parent = loop_number[loop.parent];
      loop_number[old_loop] = static_cast<LoopId>(loops.size());
      loops.push_back(loop);
    }
    nodes[node].loop = loop_number[old_loop];
    for (LoopId loop = nodes[node].loop; loop != kNone; loop = loops[loop].parent) loops[loop].last = node;
  }
  nodes_by_block[exit] = nodes_by_block[function.exit] = this->exit();

  const Edges into = reversed(edges);
  const Dominators dominators(edges, 0);
  const Dominators post_dominators(into, this->exit());
  for (NodeId node = 0; node < std::ssize(nodes); ++node) {
    nodes[node].predecessors = into[node];
    nodes[node].dominator = dominators.parent[node];
    nodes[node].post_dominator = post_dominators.parent[node];
    nodes[node].error = post_dominators.rank[node] == kNone;
  }
  for (NodeId node = 0; node < std::ssize(nodes); ++node) {
    for (const NodeId to : edges[node]) {
      if (to <= node && !dominates(to, node)) irreducible_edges.emplace_back(node, to);
    }
  }
}

bool Flow::encloses(LoopId outer, LoopId inner) const {
  return outer == kNone || (inner != kNone && loops[outer].contains(loops[inner].header));
}

bool Flow::dominates(NodeId above, NodeId below) const {
  while (below > above) below = nodes[below].dominator;
  return below == above;
}

NodeId Flow::common_dominator(NodeId a, NodeId b) const {
  while (a != b) {
    NodeId& later = a > b ? a : b;
    later = nodes[later].dominator;
  }
  return a;
}

NodeId Flow::common_post_dominator(NodeId a, NodeId b) const {
  // Both climb in turn, so the cost is their distance to the answer and not to the exit.
  for (std::set<NodeId> seen;; std::swap(a, b)) {
    if (a == kNone && b == kNone) throw std::logic_error("two nodes have no common post-dominator");
    if (a == kNone) continue;
    if (!seen.insert(a).second) return a;
    a = nodes[a].post_dominator;
  }
}

LoopId Flow::common_loop(LoopId a, LoopId b) const {
  while (!encloses(a, b)) a = loops[a].parent;
  return a;
}

NodeId Flow::node_of(BlockId block) const {
  const auto found = nodes_by_block.find(block);
  return found == nodes_by_block.end() ? kNone : found->second;
}

int Flow::arm_towards(NodeId branch, NodeId node) const {
  const std::vector<NodeId>& arms = nodes[branch].successors;
  for (int arm = 0; arm < std::ssize(arms); ++arm) {
    if (nodes[arms[arm]].predecessors.size() == 1 && std::ranges::count(arms, arms[arm]) == 1 &&
        dominates(arms[arm], node)) {
      return arm;
    }
  }
  return kNone;
}

}  // namespace polyplay::model
