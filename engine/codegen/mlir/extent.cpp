#include "codegen/mlir/extent.h"

#include <algorithm>
#include <ranges>

#include "codegen/mlir/plain_code.h"

namespace polyplay::codegen::to_mlir {
namespace {

using mlir::Operation;

Extent::Operations operations_of(const mlir::Module& module, SourceRange region) {
  auto statement = module.statements.lower_bound(region.begin);
  const Operation* first =
      statement == module.statements.end() || statement->first >= region.end ? nullptr : statement->second;
  if (!first) throw unprintable("only some of the variables of this `affine.parallel`", region);
  const Operation* last = first;
  for (; statement != module.statements.end() && statement->first < region.end; ++statement) {
    if (statement->second && statement->second->parent == first->parent) last = statement->second;
  }
  const Extent::Operations& siblings = first->parent->operations;
  auto begin = std::ranges::find(siblings, first);
  // The loads and calls of the first statement would be done twice if they stayed.
  for (auto earlier = begin;
       first->bodies.empty() && earlier != siblings.begin() && module.inlined.contains(earlier[-1]);) {
    if (module.inlined_reads.contains(*--earlier)) begin = earlier;
  }
  return {begin, std::ranges::find(siblings, last) + 1};
}

}  // namespace

Extent extent_of(const mlir::Module& module, const Scop& scop) {
  const Extent::Operations all = operations_of(module, scop.placement.range);
  Extent extent{join(all.front()->range, all.back()->range), all.front()->parent};
  std::set<const Operation*> moved;
  for (const Operation* operation : all) {
    const auto is_ready = [&](const auto& mention) {
      return !extent.defines(*mention.second) || moved.contains(mention.second->owner);
    };
    const bool is_fixed = module.inlined.contains(operation) && !module.inlined_reads.contains(operation) &&
                          std::ranges::all_of(operation->mentions, is_ready);
    if (is_fixed || operation->kind == Operation::kAllocate) {
      moved.insert(operation);
      extent.before.push_back(operation);
    } else if (operation->kind != Operation::kUnknown) {
      extent.original.push_back(operation);
    }
  }
  std::set<const Operation*> repeated;
  const auto is_later = [&](const mlir::SsaValue::Use& use) {
    return !extent.range.contains(use.range) || repeated.contains(use.user);
  };
  for (const Operation* operation : std::views::reverse(all)) {
    // The only unknown operation in a region frees an allocation that has moved before it.
    bool is_repeated = operation->kind == Operation::kUnknown;
    for (const mlir::SsaValue* result : operation->results) {
      if (std::ranges::none_of(result->uses, is_later)) continue;
      extent.escaping.push_back(result);
      if (moved.contains(operation)) continue;
      is_repeated = module.inlined.contains(operation);
      if (!is_repeated) extent.results.push_back(result);
    }
    if (!is_repeated) continue;
    repeated.insert(operation);
    extent.after.insert(extent.after.begin(), operation);
  }
  return extent;
}

}  // namespace polyplay::codegen::to_mlir
