// Expressions. An integer narrower than its wasm type is kept sign- or zero-extended.
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdlib>
#include <numbers>

#include "run/compiler.h"

namespace polyplay::run {

using wasm::Value;

namespace {

/// The lists follow the order of WebAssembly's opcodes.
template <size_t N>
int position_of(Op op, const Op (&operators)[N]) {
  const auto* found = std::find(std::begin(operators), std::end(operators), op);
  return found == std::end(operators) ? -1 : static_cast<int>(found - std::begin(operators));
}

constexpr Op kComparisons[] = {Op::kEqual,   Op::kNotEqual,  Op::kLess,
                               Op::kGreater, Op::kLessEqual, Op::kGreaterEqual};

/// The value of a constant of <math.h> or <float.h>, which a tree has only by its name.
std::optional<double> library_number(std::string_view name) {
  using namespace std::numbers;
  constexpr std::pair<std::string_view, double> kNumbers[] = {{"M_E", e},
                                                              {"M_LOG2E", log2e},
                                                              {"M_LOG10E", log10e},
                                                              {"M_LN2", ln2},
                                                              {"M_LN10", ln10},
                                                              {"M_PI", pi},
                                                              {"M_PI_2", pi / 2},
                                                              {"M_PI_4", pi / 4},
                                                              {"M_1_PI", inv_pi},
                                                              {"M_2_PI", 2 * inv_pi},
                                                              {"M_2_SQRTPI", 2 * inv_sqrtpi},
                                                              {"M_SQRT2", sqrt2},
                                                              {"M_SQRT1_2", sqrt2 / 2},
                                                              {"HUGE_VAL", HUGE_VAL},
                                                              {"HUGE_VALF", HUGE_VAL},
                                                              {"DBL_MAX", DBL_MAX},
                                                              {"DBL_MIN", DBL_MIN},
                                                              {"DBL_EPSILON", DBL_EPSILON},
                                                              {"FLT_MAX", FLT_MAX},
                                                              {"FLT_MIN", FLT_MIN},
                                                              {"FLT_EPSILON", FLT_EPSILON}};
  for (const auto& [own, number] : kNumbers) {
    if (own == name) return number;
  }
  return std::nullopt;
}

bool is_floating(Value type) { return type == Value::kF32 || type == Value::kF64; }
bool is_unsigned(const Type& type) {
  return type.kind == Type::kPointer || type.kind == Type::kBool || !type.is_signed;
}

bool yields_truth(const Expr& expr) {
  return expr.op == Op::kNot || is_logical(expr.op) || is_comparison(expr.op);
}

/// Whether evaluating it needlessly is cheap and harmless.
bool is_plain(const Expr& expr) {
  if (expr.kind == Expr::kCast) return is_plain(*expr.operands[0]);
  return expr.kind == Expr::kInteger || expr.kind == Expr::kFloating || expr.kind == Expr::kVariable;
}

/// For `a < b ? a : b` and its like, with no effects: which operand of the comparison is the first arm.
std::optional<int> first_arm_in_test(const Expr& choice) {
  const Expr& test = *choice.operands[0];
  if (!is_comparison(test.op) || declare(*test.operands[0]->type, "") != declare(*choice.type, "") ||
      may_have_effect(test))
    return std::nullopt;
  for (int first = 0; first < 2; ++first) {
    if (to_c(*test.operands[first]) == to_c(*choice.operands[1]) &&
        to_c(*test.operands[1 - first]) == to_c(*choice.operands[2]))
      return first;
  }
  return std::nullopt;
}

}  // namespace

Value value_type(const Type& type, SourceRange range) {
  if (type.kind == Type::kVoid) return Value::kNone;
  if (type.kind == Type::kPointer || type.kind == Type::kArray) return Value::kI32;
  if (type.is_integer() && type.bits <= 64) return type.bits <= 32 ? Value::kI32 : Value::kI64;
  if (type.kind == Type::kFloating && type.bits == 32) return Value::kF32;
  if (type.kind == Type::kFloating && type.bits == 64) return Value::kF64;
  cannot_run(declare(type, ""), "WebAssembly has no such type", range);
}

void Compiler::effect(const Expr& expr) {
  if (expr.kind == Expr::kOpaque && expr.operands.empty() && expr.text.empty()) return;
  value(expr);
  if (value_type(*expr.type, expr.range) != Value::kNone) code_.op(wasm::kDrop);
}

void Compiler::condition(const Expr& expr) {
  value(expr);
  if (yields_truth(expr)) return;
  code_.constant(value_type(*expr.type), 0);
  comparison(Op::kNotEqual, *expr.type);
}

void Compiler::index(const Expr& expr) {
  value(expr);
  if (value_type(*expr.type) == Value::kI64) code_.op(wasm::kI32WrapI64);
}

void Compiler::value(const Expr& expr) {
  if (const auto hoisted = hoisted_.find(&expr); hoisted != hoisted_.end()) {
    code_.get(hoisted->second);
    return;
  }
  if (expr.kind == Expr::kOpaque || expr.kind == Expr::kString || expr.kind == Expr::kInitializer ||
      expr.kind == Expr::kMember) {
    cannot_run(to_c(expr), "only arithmetic on numbers and arrays is supported", expr.range);
  }
  const Value type = value_type(*expr.type, expr.range);
  switch (expr.kind) {
    case Expr::kInteger:
      code_.constant(type, expr.value);
      break;
    case Expr::kFloating:
      floating(expr, type);
      break;
    case Expr::kUnary:
      unary(expr);
      break;
    case Expr::kBinary:
      binary(expr);
      break;
    case Expr::kAssign:
    case Expr::kIncrement:
      assignment(expr);
      break;
    case Expr::kConditional:
      choice(expr, type);
      break;
    case Expr::kCast:
      if (type == Value::kNone) return effect(*expr.operands[0]);
      value(*expr.operands[0]);
      convert(*expr.operands[0]->type, *expr.type);
      break;
    case Expr::kCall:
      call(expr);
      break;
    case Expr::kSizeOf:
      size_of(*expr.operand_type, expr.range);
      if (type == Value::kI64) code_.op(wasm::kI64ExtendI32S + 1);
      break;
    default:
      expr.type->kind == Type::kArray ? address(expr) : read(place(expr));
  }
}

void Compiler::floating(const Expr& expr, Value type) {
  const std::map<std::string, ExprPtr>& named = unit_.site.program.named_numbers;
  if (const auto found = named.find(expr.text); found != named.end()) return value(*found->second);
  if (const std::optional<double> known = library_number(expr.text)) {
    code_.floating(type, *known);
    return;
  }
  char* end = nullptr;
  const char* text = expr.text.c_str();
  code_.floating(type, type == Value::kF32 ? std::strtof(text, &end) : std::strtod(text, &end));
  if (end == text) cannot_run(expr.text, "its value is not known", expr.range);
}

void Compiler::choice(const Expr& expr, Value type) {
  const Expr& test = *expr.operands[0];
  if (const std::optional<int> first = unit_.traced ? std::nullopt : first_arm_in_test(expr)) {
    const int operands[] = {temporary(type), temporary(type)};
    for (const int k : {0, 1}) {
      value(*test.operands[k]);
      code_.set(operands[k]);
    }
    code_.get(operands[*first]).get(operands[1 - *first]).get(operands[0]).get(operands[1]);
    comparison(test.op, *expr.type);
    code_.op(wasm::kSelect);
    return;
  }
  condition(test);
  if (type != Value::kNone && is_plain(*expr.operands[1]) && is_plain(*expr.operands[2])) {
    const int truth = temporary(Value::kI32);
    code_.set(truth);
    value(*expr.operands[1]);
    value(*expr.operands[2]);
    code_.get(truth).op(wasm::kSelect);
    return;
  }
  code_.open(wasm::kIf, type);
  for (const int arm : {1, 2}) {
    type == Value::kNone ? effect(*expr.operands[arm]) : value(*expr.operands[arm]);
    code_.op(arm == 1 ? wasm::kElse : wasm::kEnd);
  }
}

void Compiler::unary(const Expr& expr) {
  const Expr& operand = *expr.operands[0];
  const Value type = value_type(*expr.type);
  if (expr.op == Op::kAddressOf) return address(operand);
  if (expr.op == Op::kDereference) return expr.type->kind == Type::kArray ? address(expr) : read(place(expr));
  if (expr.op == Op::kNot) {
    condition(operand);
    code_.op(wasm::kI32Eqz);
    return;
  }
  value(operand);
  if (expr.op == Op::kPlus) return;
  if (is_floating(type)) {
    code_.op((type == Value::kF32 ? wasm::kF32Abs : wasm::kF64Abs) + 1);
    return;
  }
  code_.constant(type, -1);
  operation(expr.op == Op::kNegate ? Op::kMultiply : Op::kBitXor, *expr.type);
}

void Compiler::binary(const Expr& expr) {
  const Expr& left = *expr.operands[0];
  const Expr& right = *expr.operands[1];
  const Op op = expr.op;
  const bool left_points = left.type->kind == Type::kPointer;
  const bool right_points = right.type->kind == Type::kPointer;
  if (op == Op::kComma) {
    effect(left);
    value(right);
  } else if (op == Op::kAnd || op == Op::kOr) {
    condition(left);
    if (op == Op::kOr) code_.op(wasm::kI32Eqz);
    code_.open(wasm::kIf, Value::kI32);
    condition(right);
    code_.op(wasm::kElse).i32(op == Op::kOr ? 1 : 0).op(wasm::kEnd);
  } else if (yields_truth(expr)) {
    value(left);
    value(right);
    convert(*right.type, *left.type);
    comparison(op, *left.type);
  } else if (left_points && right_points) {
    value(left);
    value(right);
    code_.op(wasm::kI32Sub);
    size_of(*left.type->element, expr.range);
    code_.op(wasm::kI32Add + 3).op(wasm::kI64ExtendI32S);
  } else if (left_points || right_points) {
    value(left_points ? left : right);
    scaled(left_points ? right : left, left_points ? left : right);
    code_.op(op == Op::kAdd ? wasm::kI32Add : wasm::kI32Sub);
  } else {
    value(left);
    value(right);
    if (op == Op::kShiftLeft || op == Op::kShiftRight) convert(*right.type, *left.type);
    operation(op, *expr.type);
  }
}

void Compiler::operation(Op op, const Type& type) {
  const Value kind = value_type(type);
  if (is_floating(kind)) {
    code_.op((kind == Value::kF32 ? wasm::kF32Abs : wasm::kF64Abs) + 7 +
             position_of(op, {Op::kAdd, Op::kSubtract, Op::kMultiply, Op::kDivide}));
    return;
  }
  const int position =
      position_of(op, {Op::kAdd, Op::kSubtract, Op::kMultiply, Op::kDivide, Op::kNone, Op::kRemainder,
                       Op::kNone, Op::kBitAnd, Op::kBitOr, Op::kBitXor, Op::kShiftLeft, Op::kShiftRight});
  const bool has_sign = op == Op::kDivide || op == Op::kRemainder || op == Op::kShiftRight;
  code_.op((kind == Value::kI32 ? wasm::kI32Add : wasm::kI64Add) + position +
           (has_sign && is_unsigned(type) ? 1 : 0));
  narrow(type);
}

void Compiler::comparison(Op op, const Type& type) {
  const Value kind = value_type(type);
  const int position = position_of(op, kComparisons);
  if (is_floating(kind)) {
    code_.op((kind == Value::kF32 ? wasm::kF32Eq : wasm::kF64Eq) + position);
    return;
  }
  const int first = kind == Value::kI32 ? wasm::kI32Eq : wasm::kI64Eq;
  code_.op(position < 2 ? first + position : first + 2 * position - 2 + (is_unsigned(type) ? 1 : 0));
}

void Compiler::narrow(const Type& type) {
  if (type.kind != Type::kInteger || type.bits == 32 || type.bits == 64) return;
  const Value kind = value_type(type);
  const int spare = (kind == Value::kI32 ? 32 : 64) - type.bits;
  const int shift_left = (kind == Value::kI32 ? wasm::kI32Add : wasm::kI64Add) + 10;
  code_.constant(kind, spare).op(shift_left).constant(kind, spare).op(shift_left + (type.is_signed ? 1 : 2));
}

void Compiler::convert(const Type& from, const Type& to) {
  const Value source = value_type(from);
  const Value target = value_type(to);
  const int source_unsigned = is_unsigned(from) ? 1 : 0;
  if (to.kind == Type::kBool) {
    code_.constant(source, 0);
    return comparison(Op::kNotEqual, from);
  }
  if (is_floating(source) && is_floating(target)) {
    if (source != target) code_.op(target == Value::kF32 ? wasm::kF32DemoteF64 : wasm::kF64PromoteF32);
  } else if (is_floating(target)) {
    code_.op((target == Value::kF32 ? wasm::kF32ConvertI32S : wasm::kF64ConvertI32S) +
             (source == Value::kI64 ? 2 : 0) + source_unsigned);
  } else if (is_floating(source)) {
    // The saturating truncations, which never trap.
    code_.op(wasm::kMiscPrefix,
             (target == Value::kI64 ? 4 : 0) + (source == Value::kF64 ? 2 : 0) + (is_unsigned(to) ? 1 : 0));
  } else if (source != target) {
    code_.op(target == Value::kI32 ? wasm::kI32WrapI64 : wasm::kI64ExtendI32S + source_unsigned);
  }
  narrow(to);
}

void Compiler::assignment(const Expr& expr) {
  const Expr& target = *expr.operands[0];
  const Type& type = *target.type;
  const Value kind = value_type(type, target.range);
  const Place object = place(target);
  const int result = temporary(kind);
  int yielded = result;
  if (expr.op == Op::kNone) {
    value(*expr.operands[1]);
  } else {
    const bool is_step = expr.kind == Expr::kIncrement;
    const Op op = expr.op;
    read(object);
    if (is_step && expr.postfix) code_.tee(yielded = temporary(kind));
    if (type.kind == Type::kPointer) {
      is_step ? size_of(*type.element, expr.range) : scaled(*expr.operands[1], target);
      code_.op(op == Op::kAdd ? wasm::kI32Add : wasm::kI32Sub);
    } else if (is_step) {
      code_.constant(kind, 1);
      operation(op, type);
      if (type.kind == Type::kBool) convert(type, type);
    } else {
      convert(type, *expr.operand_type);
      value(*expr.operands[1]);
      convert(*expr.operands[1]->type, *expr.operand_type);
      operation(op, *expr.operand_type);
      convert(*expr.operand_type, type);
    }
  }
  code_.set(result);
  write(object, result);
  code_.get(yielded);
}

}  // namespace polyplay::run
