// A schedule while steps work on it, and the ways to find and rearrange its nodes.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "transform/transform.h"

namespace polyplay::transform {

/// An AST option as a step asked for it. It becomes a LoopOption once the loops have their last values.
struct Request {
  LoopOption::Kind kind = LoopOption::kAtomic;
  std::optional<isl::union_set> instances;  ///< Absent for all.
  SourceRange range;
  bool full_groups_only = false;  ///< Partial groups stay loops, as a person would write them.
};

/// A wish for separate code where the point loops that share `step` run in full, or for `instances`.
struct Isolation {
  int step = 0;
  bool full_tiles = true;
  std::optional<isl::union_set> instances;
};

/// By array that is to be packed: the accesses that are left out.
using PackRequests = std::map<int, std::set<AccessId>>;

/// What steps remember about a loop, beyond what later stages need.
struct LoopNotes {
  int family = 0;  ///< Shared by the copies that splitting makes of one loop.
  /// A copy that a step split off in passing, such as peeled iterations. Names prefer other loops.
  bool aside = false;
  /// Steps see the loop's variable as sign · value: -1 for a source loop that counts down. Unlike
  /// Loop::descending, `reverse` keeps it, because that step replaces the variable by its negation.
  int sign = 1;
  std::vector<std::string> aliases;  ///< The names of the loops fused into it.
  std::vector<Request> requests;
  std::optional<Isolation> isolation;
  int groups_loop =
      -1;  ///< For the copies that `unroll` or `jam` makes: the id of the loop over their groups.
  SourceRange coalesced_by;
  PackRequests packed;  ///< The arrays for which each iteration is to have a buffer.
  /// For a loop over groups: the scratch arrays that need a copy for each member, by
  /// PrivateVariable::array and ::loop, with instance -> member.
  std::map<std::pair<int, int>, isl::union_map> scratch;
};

/// A node and the way down to it. Any change to the tree's shape invalidates it.
struct Place {
  Node* node = nullptr;
  std::vector<Node*> above;  ///< From the root to the parent.

  Loop& loop() const { return *node->loop; }  // NOLINT(bugprone-unchecked-optional-access)
  Node& parent() const { return *above.back(); }
  size_t position() const { return node - parent().children.data(); }
  bool is_inside(const Place& outer) const;
  /// The loops around the node, outermost first.
  std::vector<const Loop*> loops_above() const;
};

struct Draft {
  explicit Draft(const Subject& of);
  /// A tree with only some of the outermost nodes of `whole`, which are the children of `top`.
  Draft(const Subject& of, const Draft& whole, const Node& top);

  const Scop& scop() const { return subject->scop; }
  Node& root() { return schedule.root; }
  const Node& root() const { return schedule.root; }

  Place locate(int loop_id);
  /// The node of that loop, or the root for a negative id.
  Node& node_at(int loop_id) { return loop_id < 0 ? root() : *locate(loop_id).node; }
  /// A loop with an id and notes of its own.
  Loop new_loop(std::string name, const isl::union_pw_aff& value, SourceRange range);
  /// The same loop under a new id, in the same family.
  Loop copy_of(const Loop& loop);
  /// Gives every loop at or below `node` a new id, so that it can stand beside what it was copied from.
  void renumber(Node& node);

  const Subject* subject;
  Schedule schedule;  ///< Always right about order, marks and buffers; `finish` adds the AST options.
  std::map<int, LoopNotes> notes;  ///< By loop id.
  PackRequests packed;             ///< The arrays to be packed once for the whole region.
  std::set<int> contracted;
  std::vector<Remark> remarks;
  Script unexplained;  ///< The steps that a rule of `auto` has taken since the last remark that one applied.
  std::vector<Diagnostic> warnings;
  int next_id = 0;
  int steps_done = 0;
};

Node node_of(Loop loop, std::vector<Node> children);
const Loop& loop_of(const Node& node);

std::vector<const Leaf*> leaves_under(const Node& node);
std::set<int> statements_under(const Node& node);
void for_each_loop(Node& node, const std::function<void(Loop&)>& visit);

/// The part of `node` whose instances `keep` returns, leaf by leaf. Absent if that is none.
std::optional<Node> restricted(const Node& node, const std::function<isl::set(const Leaf&)>& keep);

/// Puts `nodes` where child `position` was.
void replace_child(Node& parent, size_t position, std::vector<Node> nodes);

/// The loops around `place` that were made by tiling its loop.
std::vector<const Loop*> tile_loops_of(const Draft& draft, const Place& place);

bool is_unrolled(const Draft& draft, int loop);
/// Whether it prints as a loop with no other in it.
bool is_innermost(Draft& draft, int loop);

/// Whether it is, or holds, the lanes of explicit vectors.
bool holds_lanes(const Node& node);

/// The innermost loop of the coalesced group that `id` heads, or `id` itself.
int last_of_group(Draft& draft, int id);

/// Whether any of `leaves` lies at or below `node`.
bool holds_any(const Node& node, const std::vector<const Leaf*>& leaves);

/// The loops from `outer` down to `inner`, both included.
std::vector<Node*> chain_between(const Place& outer, const Place& inner);

}  // namespace polyplay::transform
