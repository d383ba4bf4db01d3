// A chain of nodes with one way in and one way out is drawn as one block.
#include "model/domains/construction.h"

#include <algorithm>

namespace polyplay::model {
namespace {

class Recorder {
 public:
  Recorder(const Analyses& in, Parameters& parameters, const InvalidPoints& invalid)
      : in_(in),
        parameters_(parameters),
        invalid_(in.domains.invalid_points),
        flow_(in.flow),
        block_of_(flow_.nodes.size(), kNone) {
    for (const auto& [node, points] : invalid) add_invalid_points(invalid_, node, points);
  }

  Construction run() {
    draw_blocks();
    replay();
    propagate_invalid();
    return std::move(result_);
  }

 private:
  bool continues_block(NodeId node) const {
    const FlowNode& here = flow_.nodes[node];
    if (here.predecessors.size() != 1 || node == flow_.exit()) return false;
    const NodeId from = here.predecessors[0];
    const FlowNode& before = flow_.nodes[from];
    return before.successors.size() == 1 && before.loop == here.loop &&
           in_.boxes.around(from) == in_.boxes.around(node);
  }

  /// An empty join that only leads on is left out of the picture.
  NodeId drawn(NodeId node) const {
    for (const FlowNode* here = &flow_.nodes[node];
         here->is_empty() && here->successors.size() == 1 && !here->error &&
         (here->loop == kNone || flow_.loops[here->loop].header != node);
         here = &flow_.nodes[node]) {
      node = here->successors[0];
    }
    return node;
  }

  /// The `break` or `continue` that an edge takes, in its source or in the empty joins that are left out
  /// after it.
  std::string jump_on(NodeId from, NodeId to) const {
    for (NodeId node = from, next = to;; node = std::exchange(next, flow_.nodes[next].successors[0])) {
      const Block* block = flow_.nodes[node].block;
      if (block != nullptr && block->terminator.kind == Terminator::kJump &&
          block->terminator.range.file >= 0) {
        const std::string_view word = in_.scope.program.sources.text(block->terminator.range);
        if (word == "break" || word == "continue") return std::string(word);
      }
      if (next == drawn(to)) return "";
    }
  }

  void draw_blocks() {
    const Sources& sources = in_.scope.program.sources;
    for (NodeId node = 0; node <= flow_.exit(); ++node) {
      const FlowNode& here = flow_.nodes[node];
      if (continues_block(node) && block_of_[here.predecessors[0]] != kNone) {
        block_of_[node] = block_of_[here.predecessors[0]];
      } else if (node == 0 || drawn(node) == node) {
        block_of_[node] = static_cast<int>(result_.blocks.size());
        heads_.push_back(node);
        result_.blocks.push_back({.name = node == 0              ? "entry"
                                          : node == flow_.exit() ? "exit"
                                                                 : "",
                                  .loop_depth = flow_.depth(here.loop),
                                  .boxed = in_.boxes.around(node) != nullptr,
                                  .error = here.error});
      } else {
        continue;
      }
      Construction::Block& block = result_.blocks[block_of_[node]];
      if (block.name.empty() && here.block != nullptr) block.name = here.block->name;
      for (const int index : in_.trace.items_of[node]) {
        const Item& item = in_.trace.items[index];
        if (item.expr == nullptr) continue;
        const bool is_spelled = item.instruction != nullptr && item.instruction->spelled;
        block.text += (block.text.empty() ? "" : "\n") +
                      (is_spelled ? std::string(sources.text(item.range())) : to_c(*item.expr));
        block.range = join(block.range, item.range());
      }
    }
    for (NodeId node = 0; node < flow_.exit(); ++node) {
      const FlowNode& here = flow_.nodes[node];
      for (size_t k = 0; k < here.successors.size() && block_of_[node] != kNone; ++k) {
        if (continues_block(here.successors[k])) continue;
        std::string label = here.choice == nullptr ? "" : k == 0 ? "true" : "false";
        if (here.is_switch())
          label =
              k + 1 == here.successors.size() ? "default" : std::to_string(here.block->terminator.cases[k]);
        const std::string jump = jump_on(node, here.successors[k]);
        label += (label.empty() || jump.empty() ? "" : ": ") + jump;
        result_.blocks[block_of_[node]].successors.emplace_back(block_of_[drawn(here.successors[k])], label);
      }
    }
  }

  std::string text_of(const isl::set& points, NodeId node) const {
    isl_set* named = parameters_.tidy(points.coalesce()).release();
    std::set<std::string> names;
    for (LoopId loop = in_.flow.loop_of(node); loop != kNone; loop = flow_.loops[loop].parent) {
      const Induction& induction = in_.trace.inductions[loop];
      if (induction.counts || !names.insert(induction.variable->name).second) continue;
      named = isl_set_set_dim_id(named, isl_dim_set, flow_.depth(loop) - 1,
                                 make_id(isl_name(induction.variable->name)).release());
    }
    return to_text(isl::manage(named));
  }

  bool is_head(NodeId node) const { return block_of_[node] != kNone && heads_[block_of_[node]] == node; }

  void replay() {
    std::optional<LoopId> current;
    for (const Domains::Step& step : in_.domains.steps) {
      if (!is_head(step.node)) continue;
      if (std::exchange(current, step.loop) != step.loop) {
        result_.passes.push_back(
            step.loop == kNone
                ? Construction::Pass{"Follow the branches",
                                     "Each block gets what its incoming edges carry, and a condition splits "
                                     "its block's domain "
                                     "in two. Back edges are ignored, so a loop has no end yet.",
                                     {}}
                : Construction::Pass{
                      "Bound the " + in_.trace.inductions[step.loop].phrase(),
                      "An iteration runs only if every earlier one took the back edge. All that comes after "
                      "the first that does not is removed.",
                      {}});
      }
      result_.passes.back().updates.push_back({block_of_[step.node], text_of(step.domain, step.node),
                                               text_of(isl::set::empty(step.domain.space()), step.node)});
    }
  }

  static isl::set resized(const isl::set& set, int depth) {
    const int extra = static_cast<int>(set.tuple_dim()) - depth;
    return isl::manage(extra > 0 ? isl_set_project_out(set.copy(), isl_dim_set, depth, extra)
                                 : isl_set_add_dims(set.copy(), isl_dim_set, -extra));
  }

  void propagate_invalid() {
    Construction::Pass pass{
        "Find the invalid domains",
        "A block is invalid where a value that it uses would wrap around, where it starts a loop that never "
        "ends or is an error path, and where it follows such a block. The original code runs there.",
        {}};
    std::vector<isl::set> invalid(flow_.nodes.size());
    std::map<int, Construction::Update> updates;
    for (NodeId node = 0; node <= flow_.exit(); ++node) {
      const int depth = flow_.depth(in_.flow.loop_of(node));
      const bool is_error = flow_.nodes[node].error;
      if (in_.boxes.owner(node) != node) continue;
      isl::set points = isl::set::empty(in_.domains.universe(in_.flow.loop_of(node)).space());
      if (const auto own = invalid_.find(node); own != invalid_.end()) {
        points = resized(own->second, depth);
      }
      for (const NodeId from : flow_.nodes[node].predecessors) {
        const isl::set& before = invalid[in_.boxes.owner(from)];
        if (from < node && !before.is_null() && is_error == flow_.nodes[from].error)
          points = points.unite(resized(before, depth));
      }
      const isl::set domain = is_error ? isl::set::empty(points.space()) : in_.domains.of(node);
      if (points.is_empty()) continue;
      invalid[node] =
          (is_error ? points : points.intersect(domain)).gist_params(parameters_.known(points)).coalesce();
      if (block_of_[node] != kNone)
        updates[block_of_[node]] = {block_of_[node], text_of(domain, node), text_of(invalid[node], node)};
    }
    for (auto& [block, update] : updates) pass.updates.push_back(std::move(update));
    result_.passes.push_back(std::move(pass));
  }

  const Analyses& in_;
  Parameters& parameters_;
  InvalidPoints invalid_;
  const Flow& flow_;
  std::vector<int> block_of_;
  std::vector<NodeId> heads_;
  Construction result_;
};

}  // namespace

Construction record_construction(const Analyses& in, Parameters& parameters, const InvalidPoints& invalid) {
  return Recorder(in, parameters, invalid).run();
}

}  // namespace polyplay::model
