#include "model/accesses/allocations.h"

#include <algorithm>

#include "model/symbolic/evaluator.h"

namespace polyplay::model {
namespace {

/// Follows one allocation through a function: which locals point into it, and where its memory is touched.
class AllocationTracker {
 public:
  AllocationTracker(const Scope& scope, const Variable* pointer) : scope_(scope), holders_{pointer} {}

  /// The blocks that touch it; absent if its address gets anywhere but into a local.
  std::optional<std::set<BlockId>> touching_blocks() {
    const std::vector<Block>& blocks = scope_.function.blocks;
    for (size_t known = 0; std::exchange(known, holders_.size()) != holders_.size();) {
      for (block_ = 0; block_ < std::ssize(blocks); ++block_) {
        for (const Instruction& instruction : blocks[block_].instructions) {
          if (instruction.effect) points_into(*instruction.effect);
        }
        const Terminator& end = blocks[block_].terminator;
        if (end.value && points_into(*end.value)) escapes_ |= end.kind == Terminator::kReturn;
      }
    }
    const auto is_unseen = [&](const Variable* holder) {
      return holder->storage != Variable::kLocal || holder->may_be_read_unseen ||
             scope_.facts.is_exposed(holder);
    };
    return escapes_ || std::ranges::any_of(holders_, is_unseen) ? std::nullopt : std::optional(touching_);
  }

 private:
  /// Whether the expression is an object in the allocation.
  bool lies_in(const Expr& place) {
    if (place.kind == Expr::kMember) return lies_in(*place.operands[0]);
    if (place.kind != Expr::kSubscript && place.op != Op::kDereference) {
      points_into(place);
      return false;
    }
    if (place.kind == Expr::kSubscript) points_into(*place.operands[1]);
    return points_into(*place.operands[0]);
  }

  bool points_into(const Expr& expr) {
    if (expr.kind == Expr::kVariable) return holders_.contains(expr.variable);
    if (expr.op == Op::kAddressOf ||
        (expr.kind == Expr::kCast && expr.operands[0]->type->kind == Type::kArray))
      return lies_in(*expr.operands[0]);
    if (expr.kind == Expr::kSubscript || expr.kind == Expr::kMember || expr.op == Op::kDereference) {
      if (lies_in(expr)) touching_.insert(block_);
      return false;
    }
    bool is_operand = false;
    bool is_last_operand = false;
    for (const ExprPtr& operand : expr.operands) is_operand |= is_last_operand = points_into(*operand);
    if (!is_operand) return false;
    if (expr.kind == Expr::kCall) return passes_to_call(expr);
    if (expr.kind == Expr::kAssign && is_last_operand) {
      escapes_ |= assigned_by(expr) == nullptr;
      if (assigned_by(expr) != nullptr) holders_.insert(assigned_by(expr));
    }
    escapes_ |= expr.kind == Expr::kOpaque || expr.kind == Expr::kInitializer ||
                (expr.kind == Expr::kCast && expr.type->kind != Type::kPointer &&
                 expr.type->kind != Type::kBool && expr.type->kind != Type::kVoid);
    return expr.type->kind == Type::kPointer;
  }

  bool passes_to_call(const Expr& call) {
    const CallFacts facts = facts_of_call(scope_.program, call);
    if (facts.frees) return false;
    touching_.insert(block_);
    const auto can_keep_it = [](const Type& type) {
      return !type.is_integer() && type.kind != Type::kFloating && type.kind != Type::kVoid;
    };
    const bool may_store_it =
        std::any_of(call.operands.begin() + 1, call.operands.end(), [&](const ExprPtr& one) {
          return one->type->kind == Type::kPointer && can_keep_it(innermost(*one->type->element));
        });
    escapes_ |= facts.effect == CallEffect::kAnything || may_store_it ||
                (can_keep_it(*call.type) && call.type->kind != Type::kPointer);
    return call.type->kind == Type::kPointer;
  }

  const Scope& scope_;
  Variables holders_;
  BlockId block_ = 0;
  std::set<BlockId> touching_;
  bool escapes_ = false;
};

}  // namespace

bool holds_own_allocation(const Scope& scope, const Variable* pointer) {
  const Program& program = scope.program;
  const std::vector<const Expr*> values = scope.facts.values_of(pointer);
  return !values.empty() && std::ranges::all_of(values, [&](const Expr* value) {
    const Expr& inner = without_casts(*value);
    const auto may_differ = [&](const MacroFact& fact) {
      return fact.range.overlaps(value->range) &&
             (fact.for_preprocessor || !fact.preamble.empty() || fact.condition.empty());
    };
    return (inner.kind == Expr::kCall ? facts_of_call(program, inner).allocates
                                      : constant_value(inner) == 0) &&
           std::ranges::none_of(program.macro_facts, may_differ);
  });
}

bool is_only_freed_afterwards(const Scope& scope, const Variable* pointer) {
  const std::optional<std::set<BlockId>> touching = AllocationTracker(scope, pointer).touching_blocks();
  if (!touching) return false;
  const std::set<BlockId> later = blocks_reached_from(scope.function, scope.exit);
  return std::ranges::none_of(*touching, [&](BlockId block) { return later.contains(block); });
}

}  // namespace polyplay::model
