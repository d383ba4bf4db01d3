// Integers and floating values, of printer.h.
//
// The model reads signed C arithmetic as exact and everything else as wrapping, at the price of run-time
// tests. So wherever LLVM's flags or ScalarEvolution show that signs and wrapping do not matter, the
// operation is printed in its signed form.
#include "llvm/print/printer.h"

namespace polyplay::ir {
namespace {

namespace pattern = llvm::PatternMatch;
using llvm::CmpInst;

Wide power_of_two(unsigned exponent) { return Wide{1} << exponent; }

char operator_of(unsigned opcode) {
  switch (opcode) {
    case Instruction::Add:
    case Instruction::FAdd:
      return '+';
    case Instruction::Sub:
    case Instruction::FSub:
      return '-';
    case Instruction::Mul:
    case Instruction::FMul:
      return '*';
    case Instruction::SRem:
    case Instruction::URem:
      return '%';
    case Instruction::And:
      return '&';
    case Instruction::Or:
      return '|';
    case Instruction::Xor:
      return '^';
    default:
      return '/';
  }
}

}  // namespace

int width_of(const Value& value) { return static_cast<int>(value.getType()->getIntegerBitWidth()); }

Int received(ExprPtr expr, int width) {
  const IntType type = expr->type;
  const Int whole{std::move(expr), type.bits, type.is_unsigned ? Int::kUnsigned : Int::kSigned,
                  type.is_unsigned && width >= 32};
  return type.bits == width ? whole : truncate(whole, width);
}

std::string comparison_operator(CmpInst::Predicate predicate) {
  const llvm::StringRef name = CmpInst::getPredicateName(predicate).take_back(2);
  if (name == "eq") return "==";
  if (name == "ne") return "!=";
  return std::string(name[0] == 'l' ? "<" : ">") + (name[1] == 'e' ? "=" : "");
}

ExprPtr Printer::variable_of(const Value& value) const {
  const int variable = variables_.lookup(&value).variable;
  return variable_use(variable, flow_.variables[variable].type);
}

void Printer::move_to(const Instruction& at, const Value* defining) {
  at_ = &at;
  defining_ = defining;
  trusts_flags_ = false;
}

ExprPtr Printer::value_for(const Value& holder, const Value& value) {
  if (value.getType()->isPointerTy())
    return converted_pointer(pointer(value), pointer_type(arrays_.shape_of(holder)));
  return passed(value, variable_of(holder)->type.is_unsigned);
}

ExprPtr Printer::passed(const Value& value, bool is_unsigned) {
  if (value.getType()->isPointerTy()) return pointer(value).expr;
  if (!value.getType()->isIntegerTy()) return floating(value);
  return (is_unsigned || width_of(value) == 1 ? as_unsigned(integer(value)) : as_signed(integer(value))).expr;
}

Int Printer::integer(const Value& value) {
  const int width = width_of(value);
  if (isa<llvm::Argument>(value)) return received(variable_of(value), width);
  if (has_variable(value)) {
    const ExprPtr variable = variable_of(value);
    const bool is_unsigned = variable->type.is_unsigned;
    return {variable, width, is_unsigned ? Int::kUnsigned : Int::kSigned, is_unsigned && width >= 32};
  }
  if (const auto* constant = dyn_cast<llvm::ConstantInt>(&value))
    return constant_int(signed_value(constant->getValue()), width);
  const auto* operation = dyn_cast<llvm::Operator>(&value);
  if (!operation) return constant_int(0, width);  // undef and poison may be anything.
  return trusting(trusts_flags_ || deserves_trust(value), [&] { return computed_integer(*operation); });
}

Int Printer::with_known_sign(const Value& value, bool promised) {
  Int result = integer(value);
  if (result.reading != Int::kEither && result.width > 1 && !result.is_constant() &&
      ((promised && trusts_flags_) ||
       ((trusts_flags_ || deserves_trust(value)) && analyses_.fits_unsigned(value, result.width - 1, *at_))))
    result.reading = Int::kEither;
  return result;
}

Int Printer::arithmetic(const llvm::Operator& operation, Instruction::BinaryOps opcode, const Value& right) {
  const Value& left = *operation.getOperand(0);
  const Int a = integer(left);
  const Int b = integer(right);
  const auto* flagged = dyn_cast<llvm::OverflowingBinaryOperator>(&operation);
  const bool promised = !flagged || flagged->hasNoSignedWrap() || notes_.lookup(&operation).was_nsw;
  const bool exact = a.width > 1 && !a.source_unsigned && !b.source_unsigned && trusts_flags_ &&
                     (promised || analyses_.never_overflows(opcode, left, right, *at_));
  return exact ? exact_arithmetic(operator_of(opcode), a, b) : wrapping_arithmetic(operator_of(opcode), a, b);
}

/// Too large an amount gives poison in IR, and is undefined in C.
Int Printer::shift_amount(const Value& value) {
  Int amount = integer(value);
  const auto* constant = dyn_cast<llvm::ConstantInt>(&value);
  if (trusts_flags_ || amount.width == 1 || (constant && constant->getValue().ult(amount.width)))
    return amount;
  return division('%', amount, constant_int(amount.width, amount.width), /*is_signed=*/false);
}

Int Printer::low_bits_of(const Value& value, int width) {
  // A widened `i - 2` is `i + 4294967294`. Only the constant's low bits count.
  const Value* rest = nullptr;
  const llvm::APInt* constant = nullptr;
  if (has_variable(value) ||
      !match(&value, pattern::m_Add(pattern::m_Value(rest), pattern::m_APInt(constant))) ||
      constant->getSignificantBits() <= static_cast<unsigned>(width))
    return truncate(integer(value), width);
  return wrapping_arithmetic('+', truncate(integer(*rest), width),
                             constant_int(signed_value(constant->trunc(width)), width));
}

const Value* Printer::narrowed_operand(const Value& value) const {
  const Value* operand = nullptr;
  const bool found =
      !has_variable(value) && value.getType()->isIntegerTy(64) &&
      match(&value, pattern::m_And(pattern::m_Value(operand), pattern::m_SpecificInt(UINT32_MAX)));
  return found ? operand : nullptr;
}

/// The optimiser writes remainders and rounding as masks. A mask with one run of set bits is printed as a
/// shift, a low mask and a product, which the model reads as quasi-affine.
Int Printer::masked(const llvm::Operator& operation) {
  const Value& operand = *operation.getOperand(0);
  const auto* mask = dyn_cast<llvm::ConstantInt>(operation.getOperand(1));
  const int width = width_of(operation);
  unsigned low = 0;
  unsigned length = 0;
  if (!mask || width == 1 || folding_.is_data(operation) || !trusts_flags_ ||
      !mask->getValue().isShiftedMask(low, length) || std::cmp_greater_equal(low + 1, width))
    return bitwise('&', integer(operand), integer(*operation.getOperand(1)));

  // What is left of a conversion to `unsigned` is printed as one. The model then assumes that it does not
  // wrap, where a mask would give it a remainder by a number so large that isl's analyses take minutes.
  const bool fits = analyses_.fits_unsigned(operand, low + length, *at_);
  const bool ends_as_unsigned = !fits && width == 64 && low + length == 32;
  Int value = ends_as_unsigned ? zero_extend(low_bits_of(operand, 32), width) : with_known_sign(operand);
  if (ends_as_unsigned &&
      llvm::computeKnownBits(&operand, at_->getDataLayout()).countMinTrailingZeros() >= low)
    return value;
  if (low > 0) value = shift_right(value, constant_int(low, width), /*is_signed=*/true);
  if (!fits && width == 64 && length == 32 && low > 0) {
    value = zero_extend(truncate(value, 32), width);
  } else if (!fits && !ends_as_unsigned) {
    value = bitwise('&', value, constant_int((power_of_two(length - 1) - 1) * 2 + 1, width));
  }
  if (low == 0) return value;
  Int result = exact_arithmetic('*', value, constant_int(power_of_two(low), width));
  if (!mask->isNegative()) result.reading = Int::kEither;
  return result;
}

Int Printer::truncated(const llvm::Operator& operation) {
  const Value& operand = *operation.getOperand(0);
  const int width = width_of(operation);
  const Int value = integer(operand);
  const auto* instruction = dyn_cast<llvm::TruncInst>(&operation);
  if (!instruction || !trusts_flags_ || value.source_unsigned) return truncate(value, width);
  if (width > 1 && (instruction->hasNoSignedWrap() || analyses_.fits_signed(operand, width, *at_)))
    return {as_signed(value).expr, width, instruction->hasNoUnsignedWrap() ? Int::kEither : Int::kSigned};
  // A lossless truncation leaves the top bit clear, so the wide value has one reading.
  if (instruction->hasNoUnsignedWrap() || analyses_.fits_unsigned(operand, width, *at_))
    return {value.expr, width, Int::kUnsigned};
  return truncate(value, width);
}

/// A value that the type does not hold gives poison in IR, and is undefined in C.
Int Printer::from_floating(const llvm::Operator& operation) {
  const Value& operand = *operation.getOperand(0);
  const int width = width_of(operation);
  const bool is_unsigned = operation.getOpcode() == Instruction::FPToUI;
  if (trusts_flags_)
    return {cast_to(storage_type(std::max(width, 8), is_unsigned), floating(operand)), width,
            is_unsigned ? Int::kUnsigned : Int::kSigned};
  // As processors do, this goes through a signed type that holds every result, where there is one.
  const bool stays_unsigned = is_unsigned && (width == 64 || width == 128);
  const IntType type = storage_type(std::max(32, width + (is_unsigned && !stays_unsigned)), stays_unsigned);
  const std::string from = unit_.type(*operand.getType());
  const std::string to = unit_.spelling.type(type);
  const std::string end = "0x1p" + std::to_string(type.bits - !stays_unsigned);
  const std::string outside =
      unit_.spelling.text(*literal(stays_unsigned ? 0 : -2 * power_of_two(type.bits - 2)));
  const std::string callee = unit_.helper(
      {to,
       from + "_to_" + to,
       {from},
       (stays_unsigned ? "x > -1" : "x >= -" + end) + " && x < " + end + " ? (" + to + ")x : " + outside});
  Int result = received(call_of(atom(callee), {floating(operand)}, type), width);
  result.source_unsigned = false;
  return result;
}

Int Printer::compared(CmpInst::Predicate predicate, const Value& left, const Value& right) {
  const auto* bound = dyn_cast<llvm::ConstantInt>(&right);
  if (const Value* narrowed = narrowed_operand(left);
      narrowed && bound && bound->getValue().isIntN(32) && CmpInst::isEquality(predicate))
    return comparison(comparison_operator(predicate), low_bits_of(*narrowed, 32),
                      constant_int(signed_value(bound->getValue().trunc(32)), 32), /*is_signed=*/true);
  return comparison(comparison_operator(predicate), with_known_sign(left), with_known_sign(right),
                    CmpInst::isSigned(predicate));
}

Int Printer::computed_integer(const llvm::Operator& operation) {
  if (const auto* instruction = dyn_cast<llvm::CallInst>(&operation)) return integer_call(*instruction);
  const int width = width_of(operation);
  const unsigned opcode = operation.getOpcode();
  const Value& first = *operation.getOperand(0);
  const Value& second = *operation.getOperand(operation.getNumOperands() > 1 ? 1 : 0);
  const auto* amount = dyn_cast<llvm::ConstantInt>(&second);
  switch (opcode) {
    case Instruction::Add:
    case Instruction::Sub:
    case Instruction::Mul:
      return arithmetic(operation, static_cast<Instruction::BinaryOps>(opcode), second);
    case Instruction::SDiv:
    case Instruction::SRem:
      return division(operator_of(opcode), integer(first), integer(second), /*is_signed=*/true);
    case Instruction::UDiv:
    case Instruction::URem:
      return division(operator_of(opcode), with_known_sign(first), with_known_sign(second),
                      /*is_signed=*/false);
    case Instruction::Shl:
      if (!amount || amount->getValue().uge(width - 1) || folding_.is_data(operation))
        return shift_left(integer(first), shift_amount(second));
      return arithmetic(
          operation, Instruction::Mul,
          *llvm::ConstantInt::get(first.getType(), llvm::APInt::getOneBitSet(width, amount->getZExtValue())));
    case Instruction::LShr:
      return shift_right(with_known_sign(first), shift_amount(second), /*is_signed=*/false);
    case Instruction::AShr: {
      // Shifting up and back down is the optimiser's `sext (trunc x)`.
      const Value* inner = nullptr;
      if (amount && !amount->isZero() && amount->getValue().ult(width) && !has_variable(first) &&
          match(&first, pattern::m_Shl(pattern::m_Value(inner), pattern::m_Specific(amount))))
        return sign_extend(low_bits_of(*inner, width - static_cast<int>(amount->getZExtValue())), width);
      return shift_right(integer(first), shift_amount(second), /*is_signed=*/true);
    }
    case Instruction::And:
      return masked(operation);
    case Instruction::Or:
      if (const auto* disjoint = dyn_cast<llvm::PossiblyDisjointInst>(&operation);
          disjoint && disjoint->isDisjoint() && width > 1)
        return arithmetic(operation, Instruction::Add, second);
      return bitwise('|', integer(first), integer(second));
    case Instruction::Xor:
      if (amount && amount->isMinusOne() && width > 1)
        return exact_arithmetic('-', integer(second), integer(first));
      return bitwise('^', integer(first), integer(second));
    case Instruction::SExt:
      return sign_extend(integer(first), width);
    case Instruction::ZExt:
      return zero_extend(with_known_sign(first, isa<llvm::ZExtInst>(operation) &&
                                                    cast<llvm::ZExtInst>(operation).hasNonNeg()),
                         width);
    case Instruction::Trunc:
      return truncated(operation);
    case Instruction::ICmp:
      if (first.getType()->isPointerTy()) return compared_pointers(cast<llvm::ICmpInst>(operation));
      return compared(cast<CmpInst>(operation).getPredicate(), first, second);
    case Instruction::FCmp:
      return truth(compared_floats(cast<llvm::FCmpInst>(operation)));
    case Instruction::Select:
      return choice(integer(first), integer(second), integer(*operation.getOperand(2)));
    case Instruction::FPToSI:
    case Instruction::FPToUI:
      return from_floating(operation);
    case Instruction::PtrToInt: {
      const int bits = static_cast<int>(at_->getDataLayout().getPointerSizeInBits());
      const Int address = received(cast_to(storage_type(bits), pointer(first).expr), bits);
      return width == bits ? address : width < bits ? truncate(address, width) : zero_extend(address, width);
    }
    case Instruction::BitCast:
      return first.getType()->isIntegerTy() ? integer(first) : received(reinterpreted(operation), width);
    case Instruction::Freeze:
      return trusting(false, [&] { return integer(first); });
    default:
      return received(cell(cast<llvm::LoadInst>(operation)), width);
  }
}

ExprPtr Printer::compared_floats(const llvm::FCmpInst& compare) {
  // C's comparisons are false for a NaN, except for `!=`. The others are their opposites' negations.
  CmpInst::Predicate predicate = compare.getPredicate();
  if (predicate == CmpInst::FCMP_TRUE || predicate == CmpInst::FCMP_FALSE)
    return literal(predicate == CmpInst::FCMP_TRUE);
  const ExprPtr a = floating(*compare.getOperand(0));
  const ExprPtr b = floating(*compare.getOperand(1));
  if (predicate == CmpInst::FCMP_UNE) return binary("!=", a, b);
  const bool negated = CmpInst::isUnordered(predicate);
  if (negated) predicate = CmpInst::getInversePredicate(predicate);
  ExprPtr result;
  if (predicate == CmpInst::FCMP_ONE)
    result = binary("||", binary("<", a, b), binary(">", a, b));
  else if (predicate == CmpInst::FCMP_ORD)
    result = binary("||", binary("<=", a, b), binary(">", a, b));
  else
    result = binary(comparison_operator(predicate), a, b);
  return negated ? prefix("!", result, kInt) : result;
}

ExprPtr Printer::floating(const Value& value) {
  if (has_variable(value)) return variable_of(value);
  if (const auto* constant = dyn_cast<llvm::ConstantFP>(&value)) return atom(floating_literal(*constant));
  const auto* operation = dyn_cast<llvm::Operator>(&value);
  if (!operation) return floating(*llvm::ConstantFP::getZero(value.getType()));
  if (const auto* instruction = dyn_cast<llvm::CallInst>(&value)) return call(*instruction);
  const Value& first = *operation->getOperand(0);
  const std::string type = unit_.type(*value.getType());
  switch (operation->getOpcode()) {
    case Instruction::FAdd:
    case Instruction::FSub:
    case Instruction::FMul:
    case Instruction::FDiv: {
      const ExprPtr left = floating(first);
      return binary({operator_of(operation->getOpcode())}, left, floating(*operation->getOperand(1)));
    }
    case Instruction::FRem:
      return math_call("fmod", *operation, 2);
    case Instruction::FNeg:
      return prefix("-", floating(first));
    case Instruction::FPExt:
    case Instruction::FPTrunc:
      return cast_to(type, floating(first));
    case Instruction::SIToFP:
      return cast_to(type, as_signed(integer(first)).expr);
    case Instruction::UIToFP:
      return cast_to(type, as_unsigned(with_known_sign(first, isa<Instruction>(value) &&
                                                                  cast<Instruction>(value).hasNonNeg()))
                               .expr);
    case Instruction::Select: {
      const ExprPtr condition = passed(first);
      const ExprPtr then = floating(*operation->getOperand(1));
      return conditional(condition, then, floating(*operation->getOperand(2)));
    }
    case Instruction::BitCast:
      return first.getType()->isIntegerTy() ? reinterpreted(*operation) : floating(first);
    case Instruction::Freeze:
      return trusting(false, [&] { return floating(first); });
    default:
      return cell(cast<llvm::LoadInst>(value));
  }
}

}  // namespace polyplay::ir
