#include "transform/draft.h"

#include <algorithm>
#include <stdexcept>

#include "model/buffers.h"

namespace polyplay::transform {
namespace {

bool find_loop(Node& node, int id, Place& place) {
  if (node.loop && node.loop->id == id) {
    place.node = &node;
    return true;
  }
  place.above.push_back(&node);
  for (Node& child : node.children) {
    if (find_loop(child, id, place)) return true;
  }
  place.above.pop_back();
  return false;
}

void collect_leaves(const Node& node, std::vector<const Leaf*>& leaves) {
  if (node.leaf) leaves.push_back(&*node.leaf);
  for (const Node& child : node.children) collect_leaves(child, leaves);
}

}  // namespace

bool Place::is_inside(const Place& outer) const { return std::ranges::count(above, outer.node) > 0; }

std::vector<const Loop*> Place::loops_above() const {
  std::vector<const Loop*> loops;
  for (const Node* outer : above) {
    if (outer->loop) loops.push_back(&*outer->loop);
  }
  return loops;
}

Draft::Draft(const Subject& of) : subject(&of), schedule(of.scop.original) {
  for_each_loop(root(), [&](Loop& loop) {
    notes[loop.id] = {.family = loop.id, .sign = loop.descending ? -1 : 1};
    next_id = std::max(next_id, loop.id + 1);
  });
}

Draft::Draft(const Subject& of, const Draft& whole, const Node& top)
    : subject(&of), schedule{top, {}}, next_id(whole.next_id), steps_done(whole.steps_done) {
  for_each_loop(root(), [&](const Loop& loop) {
    notes[loop.id] = whole.notes.at(loop.id);
    if (loop.tile) notes[loop.tile->point_loop] = whole.notes.at(loop.tile->point_loop);
  });
  const std::set<int> statements = statements_under(top);
  for (const Buffer& buffer : whole.schedule.buffers) {
    // A contracted array's cells suit only the present order, and are worked out again for the whole tree.
    if (buffer.purpose != Buffer::kContracted &&
        std::ranges::any_of(statements, [&](int statement) { return is_used_by(buffer, statement); }))
      schedule.buffers.push_back(buffer);
  }
}

Place Draft::locate(int loop_id) {
  Place place;
  if (!find_loop(root(), loop_id, place)) throw std::logic_error("no loop has this id");
  return place;
}

Loop Draft::new_loop(std::string name, const isl::union_pw_aff& value, SourceRange range) {
  Loop loop;
  loop.id = next_id++;
  loop.name = std::move(name);
  loop.value = value;
  loop.range = range;
  notes[loop.id] = {.family = loop.id};
  return loop;
}

Loop Draft::copy_of(const Loop& loop) {
  Loop copy = loop;
  copy.id = next_id++;
  notes[copy.id] = notes.at(loop.id);
  return copy;
}

void Draft::renumber(Node& node) {
  for_each_loop(node, [&](Loop& loop) { loop = copy_of(loop); });
}

Node node_of(Loop loop, std::vector<Node> children) {
  return {std::move(loop), std::nullopt, std::move(children)};
}

const Loop& loop_of(const Node& node) {
  if (!node.loop) throw std::logic_error("this node is not a loop");
  return *node.loop;
}

std::vector<const Leaf*> leaves_under(const Node& node) {
  std::vector<const Leaf*> leaves;
  collect_leaves(node, leaves);
  return leaves;
}

std::set<int> statements_under(const Node& node) {
  std::set<int> statements;
  for (const Leaf* leaf : leaves_under(node)) statements.insert(leaf->statement);
  return statements;
}

void for_each_loop(Node& node, const std::function<void(Loop&)>& visit) {
  if (node.loop) visit(*node.loop);
  for (Node& child : node.children) for_each_loop(child, visit);
}

std::optional<Node> restricted(const Node& node, const std::function<isl::set(const Leaf&)>& keep) {
  if (node.leaf) {
    const isl::set instances = keep(*node.leaf);
    if (instances.is_empty()) return std::nullopt;
    return Node{std::nullopt, Leaf{node.leaf->statement, instances}, {}};
  }
  Node part{node.loop, std::nullopt, {}};
  for (const Node& child : node.children) {
    if (std::optional<Node> kept = restricted(child, keep)) part.children.push_back(std::move(*kept));
  }
  if (part.children.empty()) return std::nullopt;
  return part;
}

void replace_child(Node& parent, size_t position, std::vector<Node> nodes) {
  const auto at = parent.children.erase(parent.children.begin() + static_cast<std::ptrdiff_t>(position));
  parent.children.insert(at, std::make_move_iterator(nodes.begin()), std::make_move_iterator(nodes.end()));
}

std::vector<const Loop*> tile_loops_of(const Draft& draft, const Place& place) {
  std::vector<const Loop*> loops = place.loops_above();
  std::erase_if(loops, [&](const Loop* outer) {
    return !outer->tile ||
           draft.notes.at(outer->tile->point_loop).family != draft.notes.at(place.loop().id).family;
  });
  return loops;
}

bool is_unrolled(const Draft& draft, int loop) {
  return std::ranges::count(draft.notes.at(loop).requests, LoopOption::kUnroll, &Request::kind) > 0;
}

bool is_innermost(Draft& draft, int loop) {
  bool innermost = true;
  for_each_loop(*draft.locate(loop).node, [&](const Loop& each) {
    innermost &= (is_unrolled(draft, each.id) || each.lanes > 0) != (each.id == loop);
  });
  return innermost;
}

bool holds_lanes(const Node& node) {
  return (node.loop && node.loop->lanes > 0) || std::ranges::any_of(node.children, holds_lanes);
}

int last_of_group(Draft& draft, int id) {
  const Node* node = draft.locate(id).node;
  for (int left = loop_of(*node).coalesced; left > 0; --left) node = &node->children.at(0);
  return loop_of(*node).id;
}

bool holds_any(const Node& node, const std::vector<const Leaf*>& leaves) {
  const std::vector<const Leaf*> own = leaves_under(node);
  return std::ranges::find_first_of(own, leaves) != own.end();
}

std::vector<Node*> chain_between(const Place& outer, const Place& inner) {
  std::vector<Node*> chain(std::ranges::find(inner.above, outer.node), inner.above.end());
  chain.push_back(inner.node);
  return chain;
}

}  // namespace polyplay::transform
