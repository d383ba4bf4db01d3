// The targets of `goto` and `return` are filled in at the end, when all are known.
#include "frontend/c/graph_builder.h"

namespace polyplay::frontend {

BlockId GraphBuilder::add(std::string name) {
  blocks_.push_back({.name = std::move(name)});
  return static_cast<BlockId>(blocks_.size()) - 1;
}

void GraphBuilder::end_with(Terminator terminator, BlockId next) {
  blocks_[current_].terminator = std::move(terminator);
  current_ = next;
}

void GraphBuilder::jump(BlockId target, BlockId next, SourceRange range) {
  end_with({.kind = Terminator::kJump, .targets = {target}, .range = range}, next);
}

void GraphBuilder::define_label(const Token& name) {
  if (!labels_.emplace(name.text, current_).second) {
    fail_input("declared-twice", "The label " + ticked(name.text) + " is defined twice.", name.range);
  }
  blocks_[current_].name = name.text;
}

void GraphBuilder::go_to(const Token& name, SourceRange range) {
  jumps_back_ |= labels_.contains(name.text);
  gotos_[current_] = name;
  jump(0, add("next"), range);
}

void GraphBuilder::leave_function(ExprPtr value, SourceRange range) {
  end_with({.kind = Terminator::kReturn, .value = std::move(value), .range = range}, add("next"));
}

void GraphBuilder::rewind(size_t count, BlockId restart) {
  blocks_.resize(count);
  blocks_[restart].instructions.clear();
  gotos_.erase(gotos_.lower_bound(static_cast<BlockId>(count)), gotos_.end());
  current_ = restart;
}

void GraphBuilder::finish(Function& function) {
  for (const auto& [from, name] : gotos_) {
    const auto found = labels_.find(name.text);
    if (found == labels_.end())
      fail_input("unknown-label", "There is no label " + ticked(name.text) + ".", name.range);
    blocks_[from].terminator.targets = {found->second};
  }
  for (Block& block : blocks_) {
    if (block.terminator.kind == Terminator::kReturn) block.terminator.targets = {current_};
  }
  blocks_[current_] = {.name = "exit", .terminator = {.kind = Terminator::kEnd}};
  function.exit = current_;
  function.blocks = std::move(blocks_);
}

}  // namespace polyplay::frontend
