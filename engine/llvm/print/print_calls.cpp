// Calls and intrinsics, of printer.h.
#include "llvm/analysis/library.h"
#include "llvm/print/printer.h"

namespace polyplay::ir {
namespace {

IntType result_type(const Type& type, bool is_unsigned = false) {
  return type.isIntegerTy() ? storage_type(static_cast<int>(type.getIntegerBitWidth()), is_unsigned)
                            : IntType{};
}

}  // namespace

ExprPtr Printer::math_call(llvm::StringRef name, const llvm::User& operation, unsigned operands) {
  std::vector<ExprPtr> arguments;
  std::vector<std::string> parameters;
  for (unsigned k = 0; k < operands; k++) {
    arguments.push_back(passed(*operation.getOperand(k)));
    parameters.push_back(unit_.type(*operation.getOperand(k)->getType()));
  }
  const std::string suffix = parameters[0] == "float" ? "f" : parameters[0] == "double" ? "" : "l";
  const Type& type = *operation.getType();
  // `long` may be too short for the result.
  const std::string longer =
      type.isIntegerTy(64) && !unit_.spelling.long_has_64_bits && !name.starts_with("ll") ? "l" : "";
  const std::string symbol = longer + name.str() + suffix;
  const std::string result = !type.isIntegerTy()        ? parameters[0]
                             : symbol.starts_with("ll") ? "long long"
                                                        : "long";
  std::string callee = unit_.library_function(result, symbol, llvm::join(parameters, ", "));

  // An intrinsic leaves `errno` alone, and the library's function may not.
  if (const llvm::GlobalObject* state = errno_of(*at_->getModule()); state && may_set_errno(name)) {
    const std::string number = isa<Function>(state) ? "*(int *)" + unit_.name_of(*state) + "()"
                                                    : "*(int *)&" + unit_.name_of(*state);
    const std::string call = callee + "(" + std::string("x, y, z", 3 * operands - 2) + ")";
    callee = unit_.helper({result,
                           "quiet_" + symbol,
                           parameters,
                           "result",
                           {"int saved", result + " result"},
                           {"saved = " + number, "result = " + call, number + " = saved"}});
  }
  const bool is_short = result == "long" && !unit_.spelling.long_has_64_bits;
  return call_of(atom(callee), std::move(arguments),
                 !type.isIntegerTy() ? IntType{}
                 : is_short          ? kInt
                                     : kLong);
}

ExprPtr Printer::reinterpreted(const llvm::Operator& operation) {
  const std::string from = unit_.type(*operation.getOperand(0)->getType());
  const std::string to = unit_.type(*operation.getType());
  const std::string callee = unit_.helper(
      {to, from + "_as_" + to, {from}, "u.to", {unit_.union_type(from, to) + " u"}, {"u.from = x"}});
  return call_of(atom(callee), {passed(*operation.getOperand(0))}, result_type(*operation.getType()));
}

ExprPtr Printer::bit_count(const llvm::CallInst& call) {
  const int width = width_of(call);
  const std::string bits = std::to_string(width);
  std::string name = "swap_bytes";
  std::string value = "__builtin_bswap64(x) >> " + std::to_string(64 - width);
  if (call.getIntrinsicID() == llvm::Intrinsic::ctpop) {
    name = "count_ones";
    value = "__builtin_popcountll(x)";
  } else if (call.getIntrinsicID() == llvm::Intrinsic::ctlz) {
    name = "leading_zeros";
    value = "x ? __builtin_clzll(x) - " + std::to_string(64 - width) + " : " + bits;
  } else if (call.getIntrinsicID() == llvm::Intrinsic::cttz) {
    name = "trailing_zeros";
    value = "x ? __builtin_ctzll(x) : " + bits;
  }
  const std::string callee =
      unit_.helper({unit_.type(*call.getType()), name + bits, {unit_.type(*call.getType(), true)}, value});
  return call_of(atom(callee), {passed(*call.getArgOperand(0), true)}, storage_type(width));
}

/// After skip_empty_ranges the length is not zero, so the pointers are valid.
ExprPtr Printer::memory_call(const llvm::MemIntrinsic& call) {
  const bool is_set = isa<llvm::MemSetInst>(call);
  // `llvm.memcpy` may copy a range onto itself, and `memcpy` may not.
  const bool is_apart = are_apart(*call.getRawDest(), *call.getArgOperand(1));
  const std::string name = is_set ? "memset" : is_apart ? "memcpy" : "memmove";
  const std::string callee = unit_.library_function(
      "void *", name,
      std::string("void *, ") + (is_set ? "int" : "const void *") + ", " +
          (call.getDataLayout().getPointerSize() == 8 ? unit_.spelling.type({64, true}) : "unsigned"));
  // No object has 2^63 bytes, so a 64-bit length has the same value in both readings.
  const Int length = with_known_sign(*call.getLength(), width_of(*call.getLength()) == 64);
  const auto range = [&](const Value& start) { return pointer_into(arrays_.address_of(start)).expr; };
  const ExprPtr target = range(*call.getRawDest());
  const ExprPtr source = is_set ? trusting(false, [&] { return passed(*call.getArgOperand(1)); })
                                : range(*call.getArgOperand(1));
  return call_of(atom(callee), {target, source, as_unsigned(length).expr});
}

Int Printer::integer_call(const llvm::CallInst& instruction) {
  if (const auto* extremum = dyn_cast<llvm::MinMaxIntrinsic>(&instruction)) {
    const Int left = with_known_sign(*extremum->getLHS());
    const Int right = with_known_sign(*extremum->getRHS());
    const auto read = extremum->isSigned() ? as_signed : as_unsigned;
    const Int first =
        comparison(comparison_operator(extremum->getPredicate()), left, right, extremum->isSigned());
    return choice(first, read(left), read(right));
  }
  if (instruction.getIntrinsicID() == llvm::Intrinsic::abs) {
    const Int value = as_signed(integer(*instruction.getArgOperand(0)));
    const Int zero = constant_int(0, value.width);
    const bool exact = trusts_flags_ && cast<llvm::Constant>(instruction.getArgOperand(1))->isOneValue();
    return choice(comparison("<", value, zero, /*is_signed=*/true),
                  exact ? exact_arithmetic('-', zero, value) : wrapping_arithmetic('-', zero, value), value);
  }
  return received(call(instruction), width_of(instruction));
}

ExprPtr Printer::call(const llvm::CallInst& call) {
  if (const auto* range = dyn_cast<llvm::MemIntrinsic>(&call))
    return trusting(true, [&] { return memory_call(*range); });
  if (const llvm::StringRef name = math_function_of(call); !name.empty())
    return math_call(name, call, call.arg_size());
  if (isa<llvm::AssumeInst>(call))
    return call_of(atom(unit_.helper({"int", kAssumeFunction, {"int"}, "x"})),
                   {passed(*call.getArgOperand(0))});
  if (isa<llvm::IntrinsicInst>(call))
    return call.getType()->isVoidTy() ? call_of(atom("__builtin_trap"), {}) : bit_count(call);
  return trusting(false, [&] { return plain_call(call); });
}

ExprPtr Printer::plain_call(const llvm::CallInst& call) {
  const auto* callee = dyn_cast<Function>(call.getCalledOperand());
  const bool unprototyped = callee && is_unprototyped(*callee);
  if (callee && (callee->getReturnType() != call.getType() || (!unprototyped && !call.getCalledFunction())))
    callee = nullptr;
  const llvm::AttributeList attributes =
      callee && !unprototyped ? callee->getAttributes() : call.getAttributes();
  const unsigned fixed = callee ? callee->arg_size() : call.getFunctionType()->getNumParams();

  std::vector<ExprPtr> arguments;
  for (unsigned k = 0; k < call.arg_size(); k++) {
    const Value& argument = *call.getArgOperand(k);
    const bool is_unsigned = attributes.hasParamAttr(k, llvm::Attribute::ZExt);
    ExprPtr value = passed(argument, is_unsigned);
    if (argument.getType()->isIntegerTy() && k >= fixed)
      value = cast_to(storage_type(std::max(32, width_of(argument))), value);
    // `void *` converts to whatever the parameter is: a typed pointer in a function of this file, or the
    // `const char *` of a format.
    if (argument.getType()->isPointerTy() && callee && k < fixed &&
        (!callee->isDeclaration() || callee->isVarArg()))
      value = cast_to("void *", value);
    arguments.push_back(std::move(value));
  }
  const ExprPtr target = callee ? atom(unit_.name_of(*callee))
                                : cast_to(unit_.prototype(*call.getFunctionType(), attributes, "(*)"),
                                          passed(*call.getCalledOperand()));
  const bool returns_unsigned =
      (callee ? callee->getAttributes() : attributes).hasRetAttr(llvm::Attribute::ZExt);
  const bool is_defined_here = callee && !callee->isDeclaration();
  return call_of(target, std::move(arguments),
                 is_defined_here ? result_type(*call.getType(), returns_unsigned)
                                 : foreign_result_type(*call.getType(), returns_unsigned));
}

}  // namespace polyplay::ir
