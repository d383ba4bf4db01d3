// A topological sort of the forward edges that finishes each loop before it takes a block outside.
#include "llvm/analysis/block_order.h"

namespace polyplay::ir {

std::vector<const BasicBlock*> printing_order(const Function& function, const llvm::LoopInfo& loops) {
  // Reverse post-order tells forward edges from backward ones, in irreducible flow too.
  llvm::DenseMap<const BasicBlock*, unsigned> rank;
  for (const BasicBlock* block : llvm::ReversePostOrderTraversal<const Function*>(&function))
    rank.try_emplace(block, rank.size());
  llvm::DenseMap<const BasicBlock*, unsigned> position;
  llvm::DenseMap<const BasicBlock*, int> waiting_for;
  for (const BasicBlock& block : function) {
    position.try_emplace(&block,
                         isa<llvm::ReturnInst>(block.getTerminator()) ? rank.size() : position.size());
    for (const BasicBlock* next : llvm::successors(&block))
      if (rank[next] > rank[&block]) waiting_for[next]++;
  }

  std::map<unsigned, const BasicBlock*> ready{{0, &function.getEntryBlock()}};
  std::vector<const BasicBlock*> order;
  const llvm::Loop* open = nullptr;
  while (!ready.empty()) {
    const auto next =
        llvm::find_if(ready, [&](const auto& entry) { return !open || open->contains(entry.second); });
    if (next == ready.end()) {
      open = open->getParentLoop();
      continue;
    }
    const BasicBlock* block = order.emplace_back(next->second);
    ready.erase(next);
    open = loops.getLoopFor(block);
    for (const BasicBlock* successor : llvm::successors(block))
      if (rank[successor] > rank[block] && --waiting_for[successor] == 0)
        ready.emplace(position[successor], successor);
  }
  return order;
}

}  // namespace polyplay::ir
