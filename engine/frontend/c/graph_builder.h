// One function's blocks, laid down as its statements are read.
//
// Between statements the current block is new and empty, so each statement starts a block of its own.
#pragma once

#include <map>

#include "frontend/preprocess/lexer.h"
#include "program/program.h"

namespace polyplay::frontend {

class GraphBuilder {
 public:
  GraphBuilder() : current_(add("entry")) {}

  BlockId current() const { return current_; }
  BlockId add(std::string name);
  Block& block(BlockId id) { return blocks_[id]; }
  void emit(Instruction instruction) { blocks_[current_].instructions.push_back(std::move(instruction)); }

  /// Each ends the current block, and goes on in `next`.
  void end_with(Terminator terminator, BlockId next);
  void jump(BlockId target, BlockId next, SourceRange range = {});
  void go_on(BlockId next) { jump(next, next); }

  void define_label(const Token& name);
  void go_to(const Token& name, SourceRange range);
  void leave_function(ExprPtr value, SourceRange range);
  /// Whether some `goto` leads to a label above it.
  bool jumps_back() const { return jumps_back_; }

  /// Forgets the blocks from `count` on, and starts again in an emptied `restart`.
  void rewind(size_t count, BlockId restart);
  size_t size() const { return blocks_.size(); }

  /// Makes the current block the exit, and hands the graph over.
  void finish(Function& function);

 private:
  std::vector<Block> blocks_;
  BlockId current_;
  std::map<std::string_view, BlockId> labels_;
  std::map<BlockId, Token> gotos_;
  bool jumps_back_ = false;
};

}  // namespace polyplay::frontend
