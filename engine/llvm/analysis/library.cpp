// The tables of library.h.
#include "llvm/analysis/library.h"

namespace polyplay::ir {
namespace {

// The functions of <math.h> that take and return only numbers.
constexpr llvm::StringRef kMathWithErrors =
    " acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 expm1 fdim fma fmod hypot ldexp"
    " llrint llround log log10 log1p log2 logb lrint lround pow remainder sin sinh sqrt tan tanh tgamma ";
constexpr llvm::StringRef kMathWithoutErrors =
    " ceil copysign fabs floor fmax fmin nearbyint rint round trunc ";

bool is_listed(llvm::StringRef name, llvm::StringRef list) {
  return !name.contains(' ') && list.contains((" " + name + " ").str());
}

bool is_math_name(llvm::StringRef name) {
  return is_listed(name, kMathWithErrors) || is_listed(name, kMathWithoutErrors);
}

bool is_integer_abs(const Function& function) {
  const Type* type = function.getReturnType();
  return function.arg_size() == 1 && function.getArg(0)->getType() == type && type->isIntegerTy() &&
         (function.getName() == "labs" || (function.getName() == "abs" && type->isIntegerTy(32)));
}

}  // namespace

const llvm::GlobalObject* errno_of(const llvm::Module& module) {
  for (const char* name : {"__errno_location", "__error", "_errno", "__errno"}) {
    const Function* function = module.getFunction(name);
    if (function && function->arg_empty() && function->getReturnType()->isPointerTy()) return function;
  }
  return module.getNamedGlobal("errno");
}

llvm::StringRef as_math_function(const Function& function) {
  if (function.arg_empty() || function.isVarArg()) return "";
  const Type* real = function.getArg(0)->getType();
  llvm::StringRef name = function.getName();
  if (!real->isFloatingPointTy() ||
      (!real->isDoubleTy() && !name.consume_back(real->isFloatTy() ? "f" : "l")) || !is_math_name(name))
    return "";
  const unsigned count = name == "fma" ? 3
                         : is_listed(name, " atan2 copysign fdim fmax fmin fmod hypot ldexp pow remainder ")
                             ? 2
                             : 1;
  const Type* result = function.getReturnType();
  const bool fits =
      function.arg_size() == count &&
      (is_listed(name, " llrint llround lrint lround ") ? result->isIntegerTy() : result == real) &&
      llvm::all_of(llvm::drop_begin(function.args()), [&](const llvm::Argument& argument) {
        return name == "ldexp" ? argument.getType()->isIntegerTy(32) : argument.getType() == real;
      });
  return fits ? name : "";
}

llvm::StringRef math_function_of(const llvm::CallInst& call) {
  const llvm::Intrinsic::ID id = call.getIntrinsicID();
  if (id == llvm::Intrinsic::not_intrinsic) return "";
  if (id == llvm::Intrinsic::minnum) return "fmin";
  if (id == llvm::Intrinsic::maxnum) return "fmax";
  const llvm::StringRef name = llvm::Intrinsic::getBaseName(id).split('.').second;
  return is_math_name(name) ? name : "";
}

bool may_set_errno(llvm::StringRef math_function) { return is_listed(math_function, kMathWithErrors); }

bool sets_errno(const llvm::CallInst& call) {
  const Function* callee = call.getCalledFunction();
  const llvm::Module& module = *call.getModule();
  return callee && may_set_errno(as_math_function(*callee)) && !call.onlyReadsMemory() &&
         (errno_of(module) || module.getFunction("perror"));
}

bool is_arithmetic_call(const llvm::CallInst& call) {
  const Function* callee = call.getCalledFunction();
  if (!callee || !callee->isDeclaration() || call.getType()->isVoidTy()) return false;
  return callee->isIntrinsic() || is_integer_abs(*callee) ||
         (!as_math_function(*callee).empty() && !sets_errno(call));
}

bool is_unprototyped(const Function& function) { return function.isVarArg() && function.arg_empty(); }

}  // namespace polyplay::ir
