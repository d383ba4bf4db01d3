// The rewrites of intrinsics.h.
#include "llvm/prepare/intrinsics.h"

#include "llvm/analysis/library.h"

namespace polyplay::ir {
namespace {

namespace Intrinsic = llvm::Intrinsic;

bool is_hint(const llvm::IntrinsicInst& call) {
  switch (call.getIntrinsicID()) {
    case Intrinsic::assume:
      return isa<llvm::Constant>(call.getArgOperand(0));
    case Intrinsic::donothing:
    case Intrinsic::experimental_noalias_scope_decl:
    case Intrinsic::invariant_end:
    case Intrinsic::invariant_start:
    case Intrinsic::lifetime_end:
    case Intrinsic::lifetime_start:
    case Intrinsic::prefetch:
    case Intrinsic::sideeffect:
    case Intrinsic::stackrestore:
    case Intrinsic::stacksave:
    case Intrinsic::var_annotation:
      return true;
    default:
      return false;
  }
}

/// The result in twice the width, where it cannot overflow.
Value* widened_result(const llvm::BinaryOpIntrinsic& call, llvm::IRBuilderBase& builder) {
  Type* wide = builder.getIntNTy(2 * call.getLHS()->getType()->getIntegerBitWidth());
  Value* left = builder.CreateIntCast(call.getLHS(), wide, call.isSigned());
  Value* right = builder.CreateIntCast(call.getRHS(), wide, call.isSigned());
  Value* result = builder.CreateBinOp(call.getBinaryOp(), left, right);
  if (auto* operation = dyn_cast<Instruction>(result))
    operation->setHasNoSignedWrap(call.isSigned() ||
                                  (call.getBinaryOp() != Instruction::Mul && !wide->isIntegerTy(2)));
  return result;
}

/// Replaces the uses of both halves of the pair. Returns false if the pair is also used whole.
bool expand_overflow_check(llvm::WithOverflowInst& call, llvm::IRBuilderBase& builder) {
  if (!llvm::all_of(call.users(), llvm::IsaPred<llvm::ExtractValueInst>)) return false;
  Value* wide = widened_result(call, builder);
  Value* narrow = builder.CreateBinOp(call.getBinaryOp(), call.getLHS(), call.getRHS());
  const unsigned bits = narrow->getType()->getIntegerBitWidth();
  const llvm::APInt least =
      call.isSigned() ? llvm::APInt::getSignedMinValue(bits).sext(2 * bits) : llvm::APInt(2 * bits, 0);
  const llvm::APInt most = least + llvm::APInt::getLowBitsSet(2 * bits, bits);
  Value* below = builder.CreateICmpSLT(wide, builder.getInt(least));
  Value* overflow = builder.CreateOr(below, builder.CreateICmpSGT(wide, builder.getInt(most)));
  for (llvm::User* user : llvm::make_early_inc_range(call.users())) {
    auto* half = cast<llvm::ExtractValueInst>(user);
    half->replaceAllUsesWith(half->getIndices()[0] == 0 ? narrow : overflow);
    half->eraseFromParent();
  }
  return true;
}

Value* expand_saturation(llvm::SaturatingInst& call, llvm::IRBuilderBase& builder) {
  Value* left = call.getLHS();
  Value* right = call.getRHS();
  Type* type = call.getType();
  if (call.isSigned()) {
    const unsigned bits = type->getIntegerBitWidth();
    Value* wide = widened_result(call, builder);
    Value* least = builder.getInt(llvm::APInt::getSignedMinValue(bits).sext(2 * bits));
    Value* most = builder.getInt(llvm::APInt::getSignedMaxValue(bits).sext(2 * bits));
    Value* capped = builder.CreateBinaryIntrinsic(Intrinsic::smin, wide, most);
    return builder.CreateTrunc(builder.CreateBinaryIntrinsic(Intrinsic::smax, capped, least), type);
  }
  Value* result = builder.CreateBinOp(call.getBinaryOp(), left, right);
  if (call.getBinaryOp() == Instruction::Sub)
    return builder.CreateSelect(builder.CreateICmpUGT(left, right), result,
                                llvm::Constant::getNullValue(type));
  return builder.CreateSelect(builder.CreateICmpUGE(result, left), result,
                              llvm::Constant::getAllOnesValue(type));
}

/// The high or low half of `first:second`, shifted.
Value* expand_funnel_shift(llvm::IntrinsicInst& call, llvm::IRBuilderBase& builder) {
  const bool is_left = call.getIntrinsicID() == Intrinsic::fshl;
  Value* bits = llvm::ConstantInt::get(call.getType(), call.getType()->getIntegerBitWidth());
  Value* amount = builder.CreateURem(call.getArgOperand(2), bits);
  Value* rest = builder.CreateSub(bits, amount);
  Value* high = builder.CreateShl(call.getArgOperand(0), is_left ? amount : rest);
  Value* both = builder.CreateOr(high, builder.CreateLShr(call.getArgOperand(1), is_left ? rest : amount));
  if (const auto* fixed = dyn_cast<llvm::ConstantInt>(amount); fixed && !fixed->isZero()) return both;
  return builder.CreateSelect(builder.CreateIsNull(amount), call.getArgOperand(is_left ? 0 : 1), both);
}

Value* expand_bit_reversal(Value& value, llvm::IRBuilderBase& builder) {
  const unsigned bits = value.getType()->getIntegerBitWidth();
  if (bits > 128) return nullptr;
  Value* result = llvm::Constant::getNullValue(value.getType());
  for (unsigned k = 0; k < bits; k++) {
    Value* bit = builder.CreateAnd(builder.CreateLShr(&value, k), 1);
    result = builder.CreateOr(builder.CreateShl(bit, bits - 1 - k), result);
  }
  return result;
}

/// Each class of a float or a double is a range of its bit patterns.
Value* expand_class_test(llvm::IntrinsicInst& call, llvm::IRBuilderBase& builder) {
  Type* type = call.getArgOperand(0)->getType();
  if (!type->isFloatTy() && !type->isDoubleTy()) return nullptr;
  const llvm::fltSemantics& format = type->getFltSemantics();
  const llvm::APInt normal = llvm::APFloat::getSmallestNormalized(format).bitcastToAPInt();
  const llvm::APInt infinity = llvm::APFloat::getInf(format).bitcastToAPInt();
  const llvm::APInt quiet = llvm::APFloat::getQNaN(format).bitcastToAPInt();
  const llvm::APInt sign = llvm::APInt::getSignMask(normal.getBitWidth());
  const llvm::APInt zero = llvm::APInt::getZero(normal.getBitWidth());
  const std::pair<llvm::FPClassTest, llvm::APInt> starts[] = {
      {llvm::fcZero, zero},    {llvm::fcSubnormal, zero + 1}, {llvm::fcNormal, normal},
      {llvm::fcInf, infinity}, {llvm::fcSNan, infinity + 1},  {llvm::fcQNan, quiet},
      {llvm::fcNone, sign}};
  const std::uint64_t wanted = cast<llvm::ConstantInt>(call.getArgOperand(1))->getZExtValue();
  Value* bits = builder.CreateBitCast(call.getArgOperand(0), builder.getIntNTy(normal.getBitWidth()));
  Value* result = builder.getFalse();
  for (const bool negative : {false, true}) {
    for (std::size_t k = 0; k + 1 < std::size(starts); k++) {
      if (!(wanted & starts[k].first & (llvm::fcNan | (negative ? llvm::fcNegative : llvm::fcPositive))))
        continue;
      Value* distance = builder.CreateSub(bits, builder.getInt(starts[k].second | (negative ? sign : zero)));
      result = builder.CreateOr(
          builder.CreateICmpULT(distance, builder.getInt(starts[k + 1].second - starts[k].second)), result);
    }
  }
  return result;
}

Value* expand_object_size(const llvm::IntrinsicInst& call, llvm::IRBuilderBase& builder) {
  const bool wants_least = call.getArgOperand(1) == builder.getTrue();
  llvm::ObjectSizeOpts options;
  options.EvalMode = wants_least ? llvm::ObjectSizeOpts::Mode::Min : llvm::ObjectSizeOpts::Mode::Max;
  options.NullIsUnknownSize = call.getArgOperand(2) == builder.getTrue();
  std::uint64_t bytes = 0;
  if (llvm::getObjectSize(call.getArgOperand(0), bytes, call.getDataLayout(), /*TLI=*/nullptr, options) &&
      llvm::isUIntN(call.getType()->getIntegerBitWidth(), bytes))
    return llvm::ConstantInt::get(call.getType(), bytes);
  return llvm::ConstantInt::getSigned(call.getType(), wants_least ? 0 : -1);
}

Value* expand(llvm::IntrinsicInst& call, llvm::IRBuilderBase& builder) {
  if (auto* saturating = dyn_cast<llvm::SaturatingInst>(&call))
    return expand_saturation(*saturating, builder);
  switch (call.getIntrinsicID()) {
    case Intrinsic::annotation:
    case Intrinsic::expect:
    case Intrinsic::expect_with_probability:
    case Intrinsic::launder_invariant_group:
    case Intrinsic::ptr_annotation:
    case Intrinsic::ssa_copy:
    case Intrinsic::strip_invariant_group:
    case Intrinsic::threadlocal_address:
      return call.getArgOperand(0);
    case Intrinsic::is_constant:
      return builder.getInt1(isa<llvm::ConstantData>(call.getArgOperand(0)));
    case Intrinsic::objectsize:
      return expand_object_size(call, builder);
    case Intrinsic::fmuladd: {
      // LLVM leaves fusing to the code generator, as C leaves it to the compiler.
      builder.getFastMathFlags().setAllowContract();
      Value* product = builder.CreateFMul(call.getArgOperand(0), call.getArgOperand(1));
      return builder.CreateFAdd(call.getArgOperand(2), product);
    }
    case Intrinsic::bitreverse:
      return expand_bit_reversal(*call.getArgOperand(0), builder);
    case Intrinsic::scmp:
    case Intrinsic::ucmp: {
      const auto above =
          call.getIntrinsicID() == Intrinsic::scmp ? llvm::CmpInst::ICMP_SGT : llvm::CmpInst::ICMP_UGT;
      Value* greater = builder.CreateICmp(above, call.getArgOperand(0), call.getArgOperand(1));
      Value* less = builder.CreateICmp(above, call.getArgOperand(1), call.getArgOperand(0));
      Value* one = builder.CreateZExt(greater, call.getType());
      return builder.CreateSub(one, builder.CreateZExt(less, call.getType()));
    }
    case Intrinsic::is_fpclass:
      return expand_class_test(call, builder);
    case Intrinsic::fshl:
    case Intrinsic::fshr:
      return expand_funnel_shift(call, builder);
    default:
      return nullptr;
  }
}

}  // namespace

void expand_intrinsics(Function& function, Notes& notes) {
  std::vector<llvm::IntrinsicInst*> calls;
  for (Instruction& instruction : llvm::instructions(function))
    if (auto* call = dyn_cast<llvm::IntrinsicInst>(&instruction)) calls.push_back(call);
  for (llvm::IntrinsicInst* call : calls) {
    if (call->getType()->isVectorTy() ||
        (call->arg_size() > 0 && call->getArgOperand(0)->getType()->isVectorTy()))
      continue;
    const Note note = notes.lookup(call);
    llvm::IRBuilder<llvm::ConstantFolder, llvm::IRBuilderCallbackInserter> builder(
        function.getContext(), llvm::ConstantFolder(),
        llvm::IRBuilderCallbackInserter([&](Instruction* added) { notes[added] = note; }));
    builder.SetInsertPoint(call);
    if (is_hint(*call)) {
      if (!call->use_empty()) call->replaceAllUsesWith(llvm::PoisonValue::get(call->getType()));
    } else if (auto* check = dyn_cast<llvm::WithOverflowInst>(call)) {
      if (!expand_overflow_check(*check, builder)) continue;
    } else if (Value* replacement = expand(*call, builder)) {
      call->replaceAllUsesWith(replacement);
    } else {
      continue;
    }
    call->eraseFromParent();
  }
}

bool is_printable_intrinsic(const llvm::CallInst& call) {
  switch (call.getIntrinsicID()) {
    case Intrinsic::abs:
    case Intrinsic::assume:
    case Intrinsic::smax:
    case Intrinsic::smin:
    case Intrinsic::trap:
    case Intrinsic::ubsantrap:
    case Intrinsic::umax:
    case Intrinsic::umin:
      return true;
    case Intrinsic::bswap:
    case Intrinsic::ctlz:
    case Intrinsic::ctpop:
    case Intrinsic::cttz:
      return call.getType()->getIntegerBitWidth() <= 64;
    case Intrinsic::ldexp:
      return call.getArgOperand(1)->getType()->isIntegerTy(32);
    default:
      if (const auto* range = dyn_cast<llvm::MemIntrinsic>(&call)) return !range->isVolatile();
      return !math_function_of(call).empty();
  }
}

}  // namespace polyplay::ir
