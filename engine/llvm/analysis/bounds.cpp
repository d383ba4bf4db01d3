// The proofs of bounds.h.
#include "llvm/analysis/bounds.h"

namespace polyplay::ir {
namespace {

constexpr int kLinearDepth = 5;
constexpr int kConditionDepth = 4;
/// How many inequalities one proof may combine, and how many combinations a search may try.
constexpr int kProofLength = 7;
constexpr int kProofSteps = 400;
/// How many of the nearest dominating blocks supply their branches.
constexpr int kDominators = 48;

Linear alone(const Value& value, bool is_signed) { return {0, {{{&value, is_signed}, 1}}}; }

Wide number_of(const llvm::APInt& bits, bool is_signed) {
  return is_signed ? Wide{bits.getSExtValue()} : Wide{bits.getZExtValue()};
}

bool is_machine_integer(const Value& value) {
  return value.getType()->isIntegerTy() && value.getType()->getIntegerBitWidth() <= 64;
}

bool is_small(Wide scale) { return -Bounds::kScale <= scale && scale <= Bounds::kScale; }

bool has_small_coefficients(const Linear& sum) {
  return llvm::all_of(sum.terms, [](const auto& term) { return is_small(term.second); });
}

/// The condition of the branch that ends `from`, and the value for which it goes to `to`. Null if none.
std::pair<const Value*, bool> condition_of_edge(const BasicBlock& from, const BasicBlock& to) {
  const auto* branch = dyn_cast<llvm::BranchInst>(from.getTerminator());
  if (!branch || branch->isUnconditional() || branch->getSuccessor(0) == branch->getSuccessor(1)) return {};
  return {branch->getCondition(), branch->getSuccessor(0) == &to};
}

}  // namespace

Wide Linear::coefficient_of(Unknown unknown) const {
  const auto found = llvm::find_if(terms, [&](const auto& term) { return term.first == unknown; });
  return found == terms.end() ? 0 : found->second;
}

Linear Linear::plus(const Linear& other, Wide scale) const {
  Linear sum = *this;
  sum.constant += scale * other.constant;
  for (const auto& added : other.terms) {
    const auto found = llvm::find_if(sum.terms, [&](const auto& term) { return term.first == added.first; });
    (found == sum.terms.end() ? sum.terms.emplace_back(added.first, 0) : *found).second +=
        scale * added.second;
  }
  llvm::erase_if(sum.terms, [](const auto& term) { return term.second == 0; });
  return sum;
}

bool Bounds::never_wraps(const llvm::BinaryOperator& operation, bool is_signed, const Instruction& at) {
  if (const auto* either = dyn_cast<llvm::PossiblyDisjointInst>(&operation)) return either->isDisjoint();
  if (!isa<llvm::OverflowingBinaryOperator>(operation)) return false;
  if (!is_signed) return operation.hasNoUnsignedWrap();
  return operation.hasNoSignedWrap() || notes_.lookup(&operation).was_nsw ||
         (operation.getOpcode() != Instruction::Shl &&
          analyses_.never_overflows(operation.getOpcode(), *operation.getOperand(0), *operation.getOperand(1),
                                    at));
}

/// What the operation would yield in unbounded integers, if that is linear. An `or` counts as a sum.
std::optional<Linear> Bounds::exact_result(const llvm::BinaryOperator& operation, bool is_signed,
                                           const Instruction& at, int depth) {
  Linear left = linear(*operation.getOperand(0), is_signed, at, depth - 1);
  Linear right = linear(*operation.getOperand(1), is_signed, at, depth - 1);
  const auto opcode = operation.getOpcode();
  if (opcode != Instruction::Mul && opcode != Instruction::Shl)
    return left.plus(right, opcode == Instruction::Sub ? -1 : 1);
  if (opcode == Instruction::Mul && left.terms.empty()) std::swap(left, right);
  if (opcode == Instruction::Shl) {
    if (right.constant < 0 || right.constant >= 64) return std::nullopt;
    right.constant = Wide{1} << right.constant;
  }
  if (!right.terms.empty() || !is_small(right.constant) || !is_small(left.constant)) return std::nullopt;
  return Linear{}.plus(left, right.constant);
}

Linear Bounds::linear(const Value& value, bool is_signed, const Instruction& at) {
  return linear(value, is_signed, at, kLinearDepth);
}

Linear Bounds::linear(const Value& value, bool is_signed, const Instruction& at, int depth) {
  if (const auto* constant = dyn_cast<llvm::ConstantInt>(&value))
    return {number_of(constant->getValue(), is_signed)};
  const auto* instruction = dyn_cast<Instruction>(&value);
  if (!instruction || depth == 0) return alone(value, is_signed);
  if (const auto* operation = dyn_cast<llvm::BinaryOperator>(&value);
      operation && never_wraps(*operation, is_signed, at)) {
    const std::optional<Linear> result = exact_result(*operation, is_signed, at, depth);
    if (result && has_small_coefficients(*result)) return *result;
  }
  if (!isa<llvm::CastInst>(value) || !is_machine_integer(*instruction->getOperand(0)))
    return alone(value, is_signed);
  const Value& operand = *instruction->getOperand(0);
  if (isa<llvm::ZExtInst>(value)) return linear(operand, instruction->hasNonNeg(), at, depth - 1);
  const bool keeps_value = isa<llvm::TruncInst>(value) ? (is_signed ? instruction->hasNoSignedWrap()
                                                                    : instruction->hasNoUnsignedWrap())
                                                       : isa<llvm::SExtInst>(value) && is_signed;
  return keeps_value ? linear(operand, is_signed, at, depth - 1) : alone(value, is_signed);
}

std::pair<Wide, Wide> Bounds::range_of(Linear::Unknown unknown) {
  const llvm::SCEV* value = analyses_.evolution_of(*unknown.first);
  llvm::ScalarEvolution& evolution = analyses_.evolution;
  if (unknown.second)
    return {number_of(evolution.getSignedRangeMin(value), true),
            number_of(evolution.getSignedRangeMax(value), true)};
  return {number_of(evolution.getUnsignedRangeMin(value), false),
          number_of(evolution.getUnsignedRangeMax(value), false)};
}

void Bounds::add_condition(const Value& condition, bool holds, const Instruction& at, int depth,
                           Inequalities& known) {
  namespace pattern = llvm::PatternMatch;
  const Value* first = nullptr;
  const Value* second = nullptr;
  if (depth > 0 &&
      (holds ? match(&condition, pattern::m_LogicalAnd(pattern::m_Value(first), pattern::m_Value(second)))
             : match(&condition, pattern::m_LogicalOr(pattern::m_Value(first), pattern::m_Value(second))))) {
    add_condition(*first, holds, at, depth - 1, known);
    add_condition(*second, holds, at, depth - 1, known);
  }
  const auto* compare = dyn_cast<llvm::ICmpInst>(&condition);
  if (!compare || !is_machine_integer(*compare->getOperand(0))) return;
  const auto predicate = holds ? compare->getPredicate() : compare->getInversePredicate();
  const bool is_signed = llvm::CmpInst::isSigned(predicate);
  const Linear excess =
      linear(*compare->getOperand(0), is_signed, at).plus(linear(*compare->getOperand(1), is_signed, at), -1);
  const Linear margin{llvm::CmpInst::isTrueWhenEqual(predicate) ? 0 : -1};
  const bool is_less = llvm::ICmpInst::isLT(predicate) || llvm::ICmpInst::isLE(predicate);
  if (!compare->isEquality())
    known.push_back(margin.plus(excess, is_less ? -1 : 1));
  else if (predicate == llvm::CmpInst::ICMP_NE && match(compare->getOperand(1), pattern::m_Zero()))
    known.push_back(margin.plus(excess));
}

Bounds::Inequalities Bounds::on_edge(const BasicBlock& from, const BasicBlock& to) {
  Inequalities known;
  if (const auto [condition, holds] = condition_of_edge(from, to); condition)
    add_condition(*condition, holds, *from.getTerminator(), kConditionDepth, known);
  return known;
}

/// What holds in every iteration of a PHI that its loop steps by a constant.
Bounds::Inequalities Bounds::of_recurrence(const llvm::PHINode& phi, bool is_signed) {
  const llvm::Loop* loop = analyses_.loops.getLoopFor(phi.getParent());
  if (!loop || loop->getHeader() != phi.getParent()) return {};
  const BasicBlock* before = loop->getLoopPredecessor();
  const BasicBlock* latch = loop->getLoopLatch();
  if (!before || !latch) return {};
  const Linear now = alone(phi, is_signed);
  const Linear step =
      linear(*phi.getIncomingValueForBlock(latch), is_signed, *latch->getTerminator()).plus(now, -1);
  if (!step.terms.empty() || !is_small(step.constant)) return {};
  const Linear moved =
      now.plus(linear(*phi.getIncomingValueForBlock(before), is_signed, *before->getTerminator()), -1);
  Inequalities known{Linear{}.plus(moved, step.constant < 0 ? -1 : 1)};

  // The test that repeats the loop holds of the previous iteration's PHI. By induction it bounds this one
  // too, if it also holds of the value one step before the start.
  const BasicBlock* tester =
      latch->getSingleSuccessor() && latch->getSinglePredecessor() ? latch->getSinglePredecessor() : latch;
  const BasicBlock& repeat = tester == latch ? *loop->getHeader() : *latch;
  Inequalities tests = on_edge(*tester, repeat);
  const auto [condition, holds] = condition_of_edge(*tester, repeat);
  if (const auto* compare = dyn_cast_or_null<llvm::ICmpInst>(condition);
      compare && is_machine_integer(*compare->getOperand(0)) &&
      compare->getPredicate() == (holds ? llvm::CmpInst::ICMP_NE : llvm::CmpInst::ICMP_EQ)) {
    // A distance that shrinks by one and is not yet zero is at least one, if it never started below zero.
    const Instruction& at = *tester->getTerminator();
    const Linear distance = linear(*compare->getOperand(0), is_signed, at)
                                .plus(linear(*compare->getOperand(1), is_signed, at), -1);
    const Wide growth = distance.coefficient_of({&phi, is_signed}) * step.constant;
    if (growth == 1 || growth == -1) tests.push_back(Linear{-1}.plus(distance, -growth));
  }
  for (const Linear& test : tests) {
    const Wide scale = test.coefficient_of({&phi, is_signed});
    const bool is_otherwise_fixed = llvm::all_of(test.plus(now, -scale).terms, [&](const auto& term) {
      return loop->isLoopInvariant(term.first.first);
    });
    if (scale == 0 || !is_otherwise_fixed) continue;
    const Linear invariant = test.plus(step, -scale);
    Inequalities on_entry = of_block(*before);
    llvm::append_range(on_entry, on_edge(*before, *loop->getHeader()));
    int steps = kProofSteps;
    if (search(invariant.plus(moved, -scale), on_entry, kProofLength, steps)) known.push_back(invariant);
  }
  return known;
}

const Bounds::Inequalities& Bounds::of_unknown(Linear::Unknown unknown) {
  const auto [entry, is_new] = of_unknown_.try_emplace(unknown);
  if (!is_new) return entry->second;
  const auto [value, is_signed] = unknown;
  const Linear itself = alone(*value, is_signed);
  Inequalities known;
  if (const auto* phi = dyn_cast<llvm::PHINode>(value)) known = of_recurrence(*phi, is_signed);
  if (const auto* extremum = dyn_cast<llvm::MinMaxIntrinsic>(value);
      extremum && extremum->isSigned() == is_signed) {
    const Wide sign = llvm::ICmpInst::isGT(extremum->getPredicate()) ? 1 : -1;
    for (const Value* operand : extremum->args())
      known.push_back(Linear{}.plus(itself.plus(linear(*operand, is_signed, *extremum), -1), sign));
  }
  // An operation may be linear in this reading, though it came up as an unknown in the other.
  if (const auto* operation = dyn_cast<llvm::BinaryOperator>(value)) {
    const Linear difference = itself.plus(linear(*value, is_signed, *operation), -1);
    for (const Wide sign : {1, -1}) known.push_back(Linear{}.plus(difference, sign));
  }
  known.push_back(alone(*value, false).plus(alone(*value, true), -1));
  const auto [least, most] = range_of(unknown);
  known.push_back(Linear{-least}.plus(itself));
  known.push_back(Linear{most}.plus(itself, -1));
  return entry->second = std::move(known);
}

const Bounds::Inequalities& Bounds::of_block(const BasicBlock& block) {
  const auto [entry, is_new] = of_block_.try_emplace(&block);
  const llvm::DomTreeNode* node = analyses_.dominators.getNode(&block);
  for (int k = 0; is_new && node && k < kDominators; k++, node = node->getIDom()) {
    if (const BasicBlock* from = node->getBlock()->getSinglePredecessor())
      llvm::append_range(entry->second, on_edge(*from, *node->getBlock()));
  }
  return entry->second;
}

/// Cancels the goal's first unknown with each inequality in turn.
bool Bounds::search(const Linear& goal, const Inequalities& known, int depth, int& steps) {
  if (!has_small_coefficients(goal)) return false;
  Wide least = goal.constant;
  for (const auto& [unknown, scale] : goal.terms)
    least += scale * (scale > 0 ? range_of(unknown).first : range_of(unknown).second);
  if (least >= 0) return true;
  if (goal.terms.empty() || depth == 0 || --steps < 0) return false;

  const Linear::Unknown unknown = goal.terms.front().first;
  const Wide scale = goal.terms.front().second;
  const auto helps = [&](const Linear& fact) {
    const Wide divisor = fact.coefficient_of(unknown);
    return divisor != 0 && scale % divisor == 0 && scale / divisor > 0 &&
           search(goal.plus(fact, -scale / divisor), known, depth - 1, steps);
  };
  if (llvm::any_of(known, helps)) return true;
  // A recurrence may also bound the goal's other unknowns: `j < m` is a fact of `j`.
  for (const auto& term : goal.terms)
    if (llvm::any_of(of_unknown(term.first), helps)) return true;
  // Both readings of a value agree where it is not negative.
  const Linear as_signed = alone(*unknown.first, true);
  const Linear agreement = as_signed.plus(alone(*unknown.first, false), -1);
  return unknown.second == (scale > 0) && goal.terms.size() > 1 &&
         search(as_signed, known, depth - 1, steps) && helps(agreement);
}

bool Bounds::is_non_negative(const Linear& goal, const Instruction& at) {
  // Short proofs are the common ones, and a deep search could spend all its steps elsewhere.
  return llvm::any_of(std::array{2, 4, kProofLength}, [&](int length) {
    int steps = kProofSteps;
    return search(goal, of_block(*at.getParent()), length, steps);
  });
}

bool Bounds::fits(const llvm::BinaryOperator& operation, bool is_signed, const Instruction& at) {
  if (!is_machine_integer(operation)) return false;
  const std::optional<Linear> result = exact_result(operation, is_signed, at, kLinearDepth);
  const Wide count = Wide{1} << operation.getType()->getIntegerBitWidth();
  const Wide least = is_signed ? -count / 2 : 0;
  return result && is_non_negative(Linear{-least}.plus(*result), at) &&
         is_non_negative(Linear{least + count - 1}.plus(*result, -1), at);
}

}  // namespace polyplay::ir
