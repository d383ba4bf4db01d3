// Calls: to functions in the file, to C's mathematics, and to the few others that kernels use.
#include <algorithm>
#include <string_view>

#include "run/compiler.h"

namespace polyplay::run {

using wasm::Value;

namespace {

/// What the host computes, in `double`, as module `math`.
const std::map<std::string, size_t>& host_mathematics() {
  static const std::map<std::string, size_t> arity = {
      {"acos", 1},  {"acosh", 1}, {"asin", 1},  {"asinh", 1}, {"atan", 1}, {"atan2", 2}, {"atanh", 1},
      {"cbrt", 1},  {"cos", 1},   {"cosh", 1},  {"exp", 1},   {"exp2", 1}, {"expm1", 1}, {"fmod", 2},
      {"hypot", 2}, {"log", 1},   {"log10", 1}, {"log1p", 1}, {"log2", 1}, {"pow", 2},   {"round", 1},
      {"sin", 1},   {"sinh", 1},  {"tan", 1},   {"tanh", 1}};
  return arity;
}

/// The callee's name without `__builtin_`, and without the `f` of a function that returns `float`.
std::string plain_name(const Expr& call) {
  const Expr& callee = *call.operands[0];
  std::string name = callee.kind == Expr::kVariable ? callee.variable->name : to_c(callee);
  if (name.starts_with("__builtin_")) name.erase(0, std::string_view("__builtin_").size());
  if (name.ends_with('f') && call.type->kind == Type::kFloating && call.type->bits == 32) name.pop_back();
  return name;
}

}  // namespace

std::vector<wasm::Import> imports_for(const Site& site) {
  std::vector<wasm::Import> imports = {{"host", "flush", {{Value::kI32}}},
                                       {"host", "fault", {{Value::kI32, Value::kI32}}},
                                       {"host", "allocate", {{Value::kF64}, Value::kI32}},
                                       {"host", "loop", {std::vector(2, Value::kI32)}},
                                       {"host", "access", {std::vector(4, Value::kI32)}},
                                       {"host", "forget", {std::vector(2, Value::kI32)}}};
  for (const auto& [name, arity] : host_mathematics()) {
    if (std::ranges::any_of(site.calls, [&](const Expr* call) { return plain_name(*call) == name; })) {
      imports.push_back({"math", name, {std::vector(arity, Value::kF64), Value::kF64}});
    }
  }
  return imports;
}

void Compiler::call(const Expr& expr) {
  const Expr& callee = *expr.operands[0];
  const Function* defined =
      callee.kind == Expr::kVariable ? unit_.site.definition_of(*callee.variable) : nullptr;
  if (defined && defined->parameters.size() + 1 == expr.operands.size()) {
    for (size_t k = 1; k < expr.operands.size(); ++k) {
      value(*expr.operands[k]);
      convert(*expr.operands[k]->type, *defined->parameters[k - 1]->type);
    }
    const auto position = std::ranges::find(unit_.site.callees, defined) - unit_.site.callees.begin();
    code_.op(wasm::kCall, unit_.imports.size() + 1 + position);
    return;
  }
  const std::string name = plain_name(expr);
  if (name == "abort" || name == "exit" || name == "trap" || name == "unreachable" ||
      name == "__assert_fail") {
    code_.i32(0);
    return fault({to_c(expr), "", false, expr.range});
  }
  if (name == kFallbackMarker) {
    const std::uint32_t cell = unit_.memory.find(kFallbackCell)->start;
    code_.i32(cell)
        .i32(cell)
        .op(wasm::kI32Load)
        .memory_operand(0)
        .i32(constant_value(*expr.operands.at(1)).value_or(0));
    code_.op(wasm::kI32Or).op(wasm::kI32Store).memory_operand(0);
    if (const Value type = value_type(*expr.type); type != Value::kNone) code_.constant(type, 0);
    return;
  }
  if (name == "assume" || name == "free") return;
  if (name == "omp_get_max_threads" || name == "omp_get_thread_num") {
    code_.i32(name == "omp_get_max_threads" ? 1 : 0);
    return;
  }
  if (name == "expect" && expr.operands.size() == 3) {
    value(*expr.operands[1]);
    return convert(*expr.operands[1]->type, *expr.type);
  }
  if (math_call(name, expr) || memory_call(name, expr)) return;
  throw Error(
      Failure::kInput, "unknown-function",
      "`" + to_c(callee) + "` cannot be run: it is not defined in this file.", expr.range,
      {"A run can call C's math functions, `memset`, `memcpy`, `memmove` and the file's own functions."});
}

bool Compiler::math_call(const std::string& name, const Expr& expr) {
  const Type& type = *expr.type;
  if (!type.is_integer() && type.kind != Type::kFloating) return false;
  const Value kind = value_type(type, expr.range);
  const size_t arity = expr.operands.size() - 1;
  std::vector<int> arguments;
  const auto evaluate = [&] {
    for (size_t k = 1; k <= arity; ++k) {
      value(*expr.operands[k]);
      convert(*expr.operands[k]->type, type);
      code_.set(arguments.emplace_back(temporary(kind)));
    }
  };

  const auto import = std::ranges::find(unit_.imports, name, &wasm::Import::name);
  if (type.kind == Type::kFloating && import != unit_.imports.end() &&
      import->signature.parameters.size() == arity) {
    evaluate();
    for (const int argument : arguments) {
      code_.get(argument);
      if (kind == Value::kF32) code_.op(wasm::kF64PromoteF32);
    }
    code_.op(wasm::kCall, import - unit_.imports.begin());
    if (kind == Value::kF32) code_.op(wasm::kF32DemoteF64);
    return true;
  }
  // By their place after `abs` among wasm's operators.
  static const std::map<std::string, int> native = {{"fabs", 0},  {"ceil", 2},     {"floor", 3},
                                                    {"trunc", 4}, {"rint", 5},     {"nearbyint", 5},
                                                    {"sqrt", 6},  {"copysign", 13}};
  if (type.kind == Type::kFloating && native.contains(name) && arity == (name == "copysign" ? 2 : 1)) {
    evaluate();
    for (const int argument : arguments) code_.get(argument);
    code_.op((kind == Value::kF32 ? wasm::kF32Abs : wasm::kF64Abs) + native.at(name));
    return true;
  }
  const bool least = name == "min" || name == "MIN" || name == "fmin";
  if (arity == 2 && (least || name == "max" || name == "MAX" || name == "fmax")) {
    evaluate();
    // The first, also where the second is NaN.
    code_.get(arguments[0]).get(arguments[1]).get(arguments[0]).get(arguments[1]);
    comparison(least ? Op::kLess : Op::kGreater, type);
    code_.get(arguments[1]).get(arguments[1]);
    comparison(Op::kNotEqual, type);
    code_.op(wasm::kI32Add).op(wasm::kSelect);
    return true;
  }
  if (!type.is_integer()) return false;
  if (arity == 1 && (name == "abs" || name == "labs" || name == "llabs")) {
    evaluate();
    code_.constant(kind, 0).get(arguments[0]);
    operation(Op::kSubtract, type);
    code_.get(arguments[0]).get(arguments[0]).constant(kind, 0);
    comparison(Op::kLess, type);
    code_.op(wasm::kSelect);
    return true;
  }
  if (arity != 2 || (name != "floord" && name != "ceild")) return false;
  evaluate();
  code_.get(arguments[0]).get(arguments[1]);
  operation(Op::kDivide, type);
  code_.constant(kind, name == "floord" ? -1 : 1).constant(kind, 0).get(arguments[0]).get(arguments[1]);
  operation(Op::kRemainder, type);
  code_.constant(kind, 0);
  comparison(name == "floord" ? Op::kLess : Op::kGreater, type);
  code_.op(wasm::kSelect);
  operation(Op::kAdd, type);
  return true;
}

/// Checks and traces each element in `length` bytes from `start`.
void Compiler::trace_range(const Expr& pointer, int start, int length) {
  if (!unit_.traced) return;
  const Expr* typed = &pointer;
  while (typed->kind == Expr::kCast && typed->type->element && typed->type->element->kind == Type::kVoid)
    typed = typed->operands[0].get();
  const Type* element = typed->type.get();
  while (element->element) element = element->element.get();
  const auto bytes = static_cast<int>(std::max(size_in_bytes(*element).value_or(1), 1LL));
  const int at = temporary(Value::kI32);
  code_.get(start)
      .set(at)
      .open(wasm::kLoop)
      .get(at)
      .get(start)
      .op(wasm::kI32Sub)
      .get(length)
      .op(wasm::kI32LtU)
      .open(wasm::kIf);
  check_and_trace(*typed, at, 1, true);
  code_.get(at).i32(bytes).op(wasm::kI32Add).set(at).op(wasm::kBr, 1).op(wasm::kEnd).op(wasm::kEnd);
}

bool Compiler::memory_call(const std::string& name, const Expr& expr) {
  const size_t arity = expr.operands.size() - 1;
  if ((arity == 1 && (name == "malloc" || name == "alloca")) || (arity == 2 && name == "calloc")) {
    const Type number{.kind = Type::kFloating, .bits = 64};
    for (size_t k = 1; k <= arity; ++k) {
      value(*expr.operands[k]);
      convert(*expr.operands[k]->type, number);
    }
    if (arity == 2) operation(Op::kMultiply, number);
    code_.op(wasm::kCall, kAllocate);
    return true;
  }
  if (arity != 3 || (name != "memset" && name != "memcpy" && name != "memmove")) return false;
  std::vector<int> arguments;
  for (size_t k = 1; k <= arity; ++k) {
    index(*expr.operands[k]);
    code_.set(arguments.emplace_back(temporary(Value::kI32)));
  }
  if (name != "memset") trace_range(*expr.operands[2], arguments[1], arguments[2]);
  trace_range(*expr.operands[1], arguments[0], arguments[2]);
  for (const int argument : arguments) code_.get(argument);
  // memory.fill and memory.copy, each naming memory 0.
  name == "memset" ? code_.op(wasm::kMiscPrefix, 11).op(0) : code_.op(wasm::kMiscPrefix, 10).op(0).op(0);
  if (value_type(*expr.type) != Value::kNone) code_.get(arguments[0]);
  return true;
}

}  // namespace polyplay::run
