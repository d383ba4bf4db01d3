// Which runs of sibling statements can be a region, judged by their jumps and their text alone.
#pragma once

#include "model/scope.h"

namespace polyplay::model {

/// For each block, the jumps and switches that lead to it.
using JumpSources = std::multimap<BlockId, SourceRange>;
JumpSources find_jump_sources(const Function& function);

/// The children of one statement.
class Siblings {
 public:
  Siblings(const Program& program, const Function& function, const JumpSources& sources,
           const Construct& parent);

  /// Why the statement cannot be in a region with its neighbours, if it cannot.
  std::optional<Diagnostic> obstacle(size_t index) const;
  /// The end of the shortest run from `first`, up to `last`, with one way in and one way out; or else 0,
  /// with the reason in `why`.
  size_t closed_end(size_t first, size_t last, std::optional<Diagnostic>& why) const;
  /// Why child `index` cannot follow other statements in a region of the children [first, last): a jump or a
  /// `switch` outside those leads to it.
  std::optional<Diagnostic> way_in(size_t index, size_t first, size_t last) const;
  bool has_loop(size_t first, size_t last) const;
  /// Whether it can stay ahead of a region without being missed.
  bool is_inert(size_t index) const;
  /// The text that a region replaces. Throws Error if that would cut through a preprocessor conditional.
  SourceRange text_of(size_t first, size_t last) const;

 private:
  struct Jump {
    SourceRange from;
    BlockId to = 0;
    bool has_value = false;
  };

  void collect(const Construct& construct, int child);
  std::optional<Diagnostic> obstacle_in(const Construct& construct) const;
  bool ends_like(const Jump& jump, size_t last) const;
  BlockId skip_empty(BlockId block) const;

  const Program& program_;
  const Function& function_;
  const Construct& parent_;
  std::map<BlockId, int> child_of_;          ///< For blocks that a jump may name.
  std::vector<std::vector<Jump>> jumps_;     ///< By child: those that start in it.
  std::vector<std::vector<Jump>> arrivals_;  ///< By child: those from elsewhere that end in it.
};

}  // namespace polyplay::model
