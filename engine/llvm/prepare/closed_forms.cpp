// use_closed_forms, of prepare.h.
//
// ScalarEvolution describes a PHI as a recurrence {start,+,step}, whose value is start + step·k after k
// iterations (Bachmann, Wang and Zima, "Chains of recurrences", 1994). The engine finds the recurrences with
// a constant step by itself. This file rewrites the rest, so that in
//
//     for (i = 0; i < n; i++) for (j = 0; j < m; j++) *p++ = 0;
//
// the store is `p[max(m, 0) * i + j] = 0`, which the engine can read as a row and a column.
#include "llvm/analysis/poison.h"
#include "llvm/prepare/prepare.h"

namespace polyplay::ir {
namespace {

using llvm::SCEV;

/// Larger closed forms are no help to the model.
constexpr unsigned kClosedFormSize = 24;

class Rewriter {
 public:
  Rewriter(Function& function, Notes& notes)
      : analyses_(function),
        bounds_(analyses_, notes),
        poison_(analyses_, bounds_, notes),
        notes_(notes),
        builder_(function.getContext()) {}

  /// Rewrites inner loops first, since an outer recurrence can show only once their exit values do.
  void run() {
    const llvm::SmallVector<llvm::Loop*, 4> loops = analyses_.loops.getLoopsInPreorder();
    for (llvm::Loop* loop : llvm::reverse(loops)) {
      if (!loop->getLoopPredecessor()) continue;
      std::vector<llvm::PHINode*> phis;
      for (llvm::PHINode& phi : loop->getHeader()->phis()) phis.push_back(&phi);
      for (llvm::PHINode* phi : phis) {
        const auto* recurrence = recurrence_of(*phi, *loop);
        if (!recurrence) replace_last_value(*phi, *loop);
        if (!recurrence || !is_simple(recurrence->getStepRecurrence(analyses_.evolution))) continue;
        const bool carried = loop->getParentLoop() && replace_exit_value(*phi, *recurrence);
        if (phi->getType()->isIntegerTy()) {
          const llvm::PHINode* iterator = analyses_.iterator_of(*loop);
          const bool constant_step =
              isa<llvm::SCEVConstant>(recurrence->getStepRecurrence(analyses_.evolution));
          if (!iterator || iterator == phi || (constant_step && !carried)) continue;
        }
        Value* count = iteration_count(*loop);
        build_at_header(*loop);
        if (Value* closed = value_after(*phi, *recurrence, count)) replace(*phi, closed);
      }
    }
  }

 private:
  const llvm::SCEVAddRecExpr* recurrence_of(llvm::PHINode& phi, const llvm::Loop& loop) {
    if (!phi.getType()->isIntOrPtrTy() || phi.getType()->getScalarSizeInBits() > 64) return nullptr;
    const auto* recurrence = dyn_cast<llvm::SCEVAddRecExpr>(analyses_.evolution_of(phi));
    return recurrence && recurrence->getLoop() == &loop && recurrence->isAffine() ? recurrence : nullptr;
  }

  void replace(llvm::PHINode& phi, Value* value) {
    analyses_.evolution.forgetValue(&phi);
    phi.replaceAllUsesWith(value);
  }

  void build_at_header(const llvm::Loop& loop) {
    builder_.SetInsertPoint(loop.getHeader(), loop.getHeader()->getFirstInsertionPt());
    if (auto* count = dyn_cast_or_null<Instruction>(counts_.lookup(&loop));
        count && !isa<llvm::PHINode>(count))
      builder_.SetInsertPoint(count->getNextNode());
  }

  /// How many iterations have run before this one, as an i64.
  Value* iteration_count(const llvm::Loop& loop) {
    if (Value* known = counts_.lookup(&loop)) return known;
    build_at_header(loop);
    Type* type = builder_.getInt64Ty();
    if (llvm::PHINode* iterator = analyses_.iterator_of(loop)) {
      const auto* recurrence = recurrence_of(*iterator, loop);
      const SCEV* step = recurrence ? recurrence->getStepRecurrence(analyses_.evolution) : nullptr;
      if (step && recurrence->hasNoSignedWrap() && (step->isOne() || step->isAllOnesValue()) &&
          poison_.is_excluded(*iterator, *loop.getHeader()->getFirstNonPHI())) {
        Value* now = builder_.CreateSExt(iterator, type);
        Value* start =
            builder_.CreateSExt(iterator->getIncomingValueForBlock(loop.getLoopPredecessor()), type);
        return counts_[&loop] =
                   step->isOne() ? builder_.CreateNSWSub(now, start) : builder_.CreateNSWSub(start, now);
      }
    }
    BasicBlock* header = loop.getHeader();
    auto* counter = llvm::PHINode::Create(type, 2, "", header->getFirstNonPHIIt());
    notes_[counter].line = notes_.lookup(&header->front()).line;
    Value* next = builder_.CreateAdd(counter, builder_.getInt64(1), "", /*HasNUW=*/true, /*HasNSW=*/true);
    for (BasicBlock* from : llvm::predecessors(header))
      counter->addIncoming(loop.contains(from) ? next : builder_.getInt64(0), from);
    return counts_[&loop] = counter;
  }

  static bool is_simple(const SCEV* value) {
    return !isa<llvm::SCEVCouldNotCompute>(value) && value->getExpressionSize() <= kClosedFormSize &&
           !llvm::SCEVExprContains(value, [](const SCEV* part) {
             if (const auto* quotient = dyn_cast<llvm::SCEVUDivExpr>(part))
               return !isa<llvm::SCEVConstant>(quotient->getRHS()) || quotient->getRHS()->isZero();
             return part->getType()->isPointerTy() || part->getType()->getScalarSizeInBits() > 64 ||
                    isa<llvm::SCEVAddRecExpr, llvm::SCEVSequentialMinMaxExpr, llvm::SCEVVScale>(part);
           });
  }

  /// Builds instructions for an expression that is_simple accepts. They get no `nsw`: the printer proves
  /// for itself which of them cannot overflow.
  Value* expand(const SCEV* value) {
    if (const auto* constant = dyn_cast<llvm::SCEVConstant>(value)) return constant->getValue();
    if (const auto* unknown = dyn_cast<llvm::SCEVUnknown>(value)) return unknown->getValue();
    Value* result = expand(value->operands().back());
    if (isa<llvm::SCEVCastExpr>(value))
      return builder_.CreateIntCast(result, value->getType(), isa<llvm::SCEVSignExtendExpr>(value));
    for (const SCEV* operand : llvm::reverse(value->operands().drop_back())) {
      Value* other = expand(operand);
      if (isa<llvm::SCEVAddExpr>(value))
        result = builder_.CreateAdd(result, other);
      else if (isa<llvm::SCEVMulExpr>(value))
        result = builder_.CreateMul(result, other);
      else if (isa<llvm::SCEVUDivExpr>(value))
        result = builder_.CreateUDiv(other, result);
      else
        result = builder_.CreateBinaryIntrinsic(extremum_of(*value), result, other);
    }
    return result;
  }

  static llvm::Intrinsic::ID extremum_of(const SCEV& value) {
    if (isa<llvm::SCEVSMaxExpr>(value)) return llvm::Intrinsic::smax;
    if (isa<llvm::SCEVSMinExpr>(value)) return llvm::Intrinsic::smin;
    return isa<llvm::SCEVUMaxExpr>(value) ? llvm::Intrinsic::umax : llvm::Intrinsic::umin;
  }

  /// The PHI's value after `count` iterations, or null if 64 bits might not hold the way there.
  Value* value_after(llvm::PHINode& phi, const llvm::SCEVAddRecExpr& recurrence, Value* count) {
    const SCEV* step = recurrence.getStepRecurrence(analyses_.evolution);
    Value* start = phi.getIncomingValueForBlock(recurrence.getLoop()->getLoopPredecessor());
    const bool is_pointer = phi.getType()->isPointerTy();
    if (!is_pointer && !recurrence.hasNoSignedWrap()) return nullptr;
    if (!is_pointer && analyses_.evolution.getSignedRange(recurrence.getStart()).getMinSignedBits() > 32)
      return nullptr;
    Value* stride = builder_.CreateSExt(expand(step), count->getType());
    if (is_pointer) {
      const bool within_object = recurrence.hasNoSelfWrap();
      Value* bytes = builder_.CreateMul(count, stride, "", /*HasNUW=*/false, within_object);
      return within_object ? builder_.CreateInBoundsPtrAdd(start, bytes)
                           : builder_.CreatePtrAdd(start, bytes);
    }
    Value* distance = builder_.CreateNSWMul(count, stride);
    Value* sum = builder_.CreateNSWAdd(builder_.CreateSExt(start, count->getType()), distance);
    return builder_.CreateTrunc(sum, phi.getType(), "", /*IsNUW=*/false, /*IsNSW=*/true);
  }

  /// A variable that every iteration leaves the same, such as an inner loop's iterator, is a PHI only so that
  /// code after the loop can read it. That code can tell its value from whether the loop went round at all.
  void replace_last_value(llvm::PHINode& phi, const llvm::Loop& loop) {
    const auto is_inside = [&](const llvm::User* user) { return loop.contains(cast<Instruction>(user)); };
    if (!phi.getType()->isIntegerTy() || !loop.getLoopLatch() || llvm::any_of(phi.users(), is_inside)) return;
    llvm::ScalarEvolution& evolution = analyses_.evolution;
    const SCEV* each = evolution.getSCEVAtScope(phi.getIncomingValueForBlock(loop.getLoopLatch()), &loop);
    const SCEV* trips = evolution.getBackedgeTakenCount(&loop);
    if (!is_simple(each) || !is_simple(trips) || !evolution.isLoopInvariant(each, &loop)) return;
    build_at_header(loop);
    Value* never = builder_.CreateIsNull(expand(trips));
    replace(phi, builder_.CreateSelect(never, phi.getIncomingValueForBlock(loop.getLoopPredecessor()),
                                       expand(each)));
  }

  /// Where the enclosing loop takes the PHI's last value round to be its next start, computes that value
  /// with one addition, which is how ScalarEvolution knows a recurrence. Returns whether it did.
  bool replace_exit_value(llvm::PHINode& phi, const llvm::SCEVAddRecExpr& recurrence) {
    const llvm::Loop& inner = *recurrence.getLoop();
    const llvm::Loop& outer = *inner.getParentLoop();
    auto* carrier = dyn_cast<llvm::PHINode>(phi.getIncomingValueForBlock(inner.getLoopPredecessor()));
    BasicBlock* latch = outer.getLoopLatch();
    if (!carrier || carrier->getParent() != outer.getHeader() || !latch || !outer.getLoopPredecessor() ||
        carrier->getIncomingValueForBlock(latch) != &phi)
      return false;
    llvm::ScalarEvolution& evolution = analyses_.evolution;
    const SCEV* trips = evolution.getBackedgeTakenCount(&inner);
    const SCEV* step = recurrence.getStepRecurrence(evolution);
    if (!is_simple(trips)) return false;

    builder_.SetInsertPoint(latch->getTerminator());
    Value* last = nullptr;
    if (phi.getType()->isPointerTy()) {
      last = value_after(phi, recurrence, builder_.CreateZExt(expand(trips), builder_.getInt64Ty()));
    } else {
      // A counter that climbs from zero or more never moves further than its type's largest value.
      const SCEV* first =
          analyses_.evolution_of(*carrier->getIncomingValueForBlock(outer.getLoopPredecessor()));
      if (!recurrence.hasNoSignedWrap() || !evolution.isKnownNonNegative(first) ||
          !evolution.isKnownPositive(step))
        return false;
      Value* count = builder_.CreateZExtOrTrunc(expand(trips), phi.getType());
      last = builder_.CreateNSWAdd(carrier, builder_.CreateNSWMul(count, expand(step)));
    }
    evolution.forgetValue(carrier);
    carrier->setIncomingValueForBlock(latch, last);
    return true;
  }

  Analyses analyses_;
  Bounds bounds_;
  Poison poison_;
  Notes& notes_;
  llvm::IRBuilder<> builder_;
  llvm::DenseMap<const llvm::Loop*, Value*> counts_;
};

}  // namespace

void use_closed_forms(Function& function, Notes& notes) { Rewriter(function, notes).run(); }

}  // namespace polyplay::ir
