#include "codegen/mlir/expressions.h"

#include <algorithm>
#include <cstdint>
#include <stdexcept>

namespace polyplay::codegen::to_mlir {
namespace {

bool is_real(const std::string& type) { return type == "f32" || type == "f64"; }
int bits_in(const std::string& type) { return type == "index" ? 64 : std::stoi(type.substr(1)); }

/// The operation for signed integers, for unsigned ones, and for reals.
struct Spellings {
  const char* with_sign;
  const char* without_sign;
  const char* real;

  const char* of(const Operand& value) const {
    return is_real(value.type) ? real : value.is_unsigned ? without_sign : with_sign;
  }
};

const Spellings& spellings_of(Op op) {
  static const std::map<Op, Spellings> all{{Op::kAdd, {"addi", "addi", "addf"}},
                                           {Op::kSubtract, {"subi", "subi", "subf"}},
                                           {Op::kMultiply, {"muli", "muli", "mulf"}},
                                           {Op::kDivide, {"divsi", "divui", "divf"}},
                                           {Op::kRemainder, {"remsi", "remui", "remf"}},
                                           {Op::kShiftLeft, {"shli", "shli", ""}},
                                           {Op::kShiftRight, {"shrsi", "shrui", ""}},
                                           {Op::kBitAnd, {"andi", "andi", ""}},
                                           {Op::kBitOr, {"ori", "ori", ""}},
                                           {Op::kBitXor, {"xori", "xori", ""}},
                                           {Op::kLess, {"slt", "ult", "olt"}},
                                           {Op::kLessEqual, {"sle", "ule", "ole"}},
                                           {Op::kGreater, {"sgt", "ugt", "ogt"}},
                                           {Op::kGreaterEqual, {"sge", "uge", "oge"}},
                                           {Op::kEqual, {"eq", "eq", "oeq"}},
                                           {Op::kNotEqual, {"ne", "ne", "une"}}};
  return all.at(op);
}

bool is_ring_operation(const Value& value) {
  return value.kind == Value::kBinary &&
         (value.op == Op::kAdd || value.op == Op::kSubtract || value.op == Op::kMultiply);
}

bool is_integer_typed(const Value& value) { return value.type && value.type->kind == Type::kInteger; }

}  // namespace

Expressions::Expressions(const Frame& frame, const PlainCode& code, Builder& builder, Incoming incoming)
    : indices(builder, [this](int symbol) { return convert(read(symbol), "index"); }),
      frame_(frame),
      module_(*frame.program.mlir),
      code_(code),
      builder_(builder),
      incoming_(std::move(incoming)) {}

mlir::ValueType Expressions::type_of(const Type& type) const {
  if (type.kind == Type::kRecord) return module_.opaque_types.at(type.record->tag);
  const std::string bits = std::to_string(type.bits);
  if (type.kind == Type::kFloating) return {mlir::ValueType::kFloat, "f" + bits, type.bits};
  if (!type.is_integer()) throw std::logic_error("`" + declare(type, "") + "` is no type of MLIR's");
  const bool is_index = type.bits == 64 && type.spelling.find("long long") == std::string::npos;
  return {is_index ? mlir::ValueType::kIndex : mlir::ValueType::kInteger, is_index ? "index" : "i" + bits,
          type.bits};
}

Operand Expressions::undefined(const std::string& type) {
  if (type.starts_with("vector")) {
    const bool of_reals = type.find('f') != std::string::npos;
    return builder_.real(of_reals ? "dense<0.0>" : "dense<0>", type);
  }
  if (type.starts_with("f") || type.starts_with("bf")) return builder_.real("0.0", type);
  if (type == "index" || (type.starts_with("i") && bits_in(type) <= 64)) return builder_.integer(0, type);
  throw unprintable("a first value of the type `" + type + "`", frame_.scop.placement.range);
}

Operand Expressions::read(int symbol) {
  if (const auto known = variables.find(symbol); known != variables.end()) return known->second;
  const PlainVariable& variable = code_.variables.at(symbol);
  if (const std::optional<Operand> first = variable.outer ? incoming_(*variable.outer, *this) : std::nullopt)
    return *first;
  return undefined(variable.type ? type_of(*variable.type).text : "index");
}

Operand Expressions::read_as_declared(int symbol) {
  const Operand value = read(symbol);
  const TypePtr& type = code_.variables.at(symbol).type;
  return !type || value.memref
             ? value
             : convert(value, type_of(*type).text, type->kind == Type::kInteger && !type->is_signed);
}

void Expressions::assign(int symbol, const Operand& value) {
  const TypePtr& type = code_.variables.at(symbol).type;
  if (value.memref || !type) {
    variables[symbol] = value;
    return;
  }
  const bool is_wide_input = symbol < kFirstLocalSymbol && type->bits == 64;
  variables[symbol] = convert(value, is_wide_input ? "index" : type_of(*type).text,
                              type->kind == Type::kInteger && !type->is_signed);
}

Operand Expressions::convert(const Operand& value, const std::string& type, bool is_unsigned) {
  const auto step = [&](const std::string& operation) {
    return builder_.compute("arith." + operation + " " + value.name + " : " + value.type + " to " + type,
                            type, {value});
  };
  const bool has_no_sign = value.is_unsigned || value.type == "i1";
  Operand result = value;
  if (value.memref) {
    result = convert(address({value}), type);
  } else if (value.type == type) {
  } else if (type == "i1") {
    result = builder_.compare(is_real(value.type) ? "une" : "ne", value, undefined(value.type));
  } else if (value.literal && !is_real(type)) {
    const bool is_wrapped = has_no_sign && *value.literal < 0;
    result = builder_.integer(*value.literal + (is_wrapped ? Wide{1} << bits_in(value.type) : 0), type);
  } else if (is_real(value.type) && is_real(type)) {
    result = step(type == "f64" ? "extf" : "truncf");
  } else if (is_real(value.type) || is_real(type)) {
    if (value.type == "index" || type == "index")
      return convert(convert(value, "i64", is_real(type) ? has_no_sign : is_unsigned), type, is_unsigned);
    result = step(is_real(type) ? (has_no_sign ? "uitofp" : "sitofp") : (is_unsigned ? "fptoui" : "fptosi"));
  } else if (value.type == "index" || type == "index") {
    result = step(has_no_sign && bits_in(value.type) < 64 ? "index_castui" : "index_cast");
  } else {
    result = step(bits_in(type) < bits_in(value.type) ? "trunci" : has_no_sign ? "extui" : "extsi");
  }
  result.is_unsigned = is_unsigned;
  return result;
}

/// The low bits of a sum or a product need only the low bits of its operands. This is how the reader's
/// `(int)((long)a + b)` becomes one `arith.addi` again.
Operand Expressions::truncated(const Value& value, const std::string& type) {
  if (value.kind == Value::kCast && is_integer_typed(value) && value.type->bits >= bits_in(type) &&
      (is_integer_typed(value.operands[0]) || value.operands[0].kind == Value::kIndex ||
       (value.operands[0].kind == Value::kSymbol && !is_real(read(value.operands[0].symbol).type))))
    return truncated(value.operands[0], type);
  if (!is_ring_operation(value) || !is_integer_typed(value) || value.type->bits < bits_in(type))
    return convert(evaluate(value), type);
  const Operand left = truncated(value.operands[0], type);
  return builder_.binary(std::string("arith.") + spellings_of(value.op).with_sign, left,
                         truncated(value.operands[1], type));
}

Operand Expressions::cast(const Value& operand, const Type& type) {
  if (type.kind == Type::kVoid) return {};
  if (type.kind == Type::kPointer) {
    // The passes convert only the address of an array's first element.
    Operand start = element(operand.op == Op::kAddressOf ? operand.operands[0] : operand).memref;
    start.is_flat = true;
    return start;
  }
  if (type.kind == Type::kRecord) return evaluate(operand);
  if (type.kind == Type::kBool) return truth(operand);
  const std::string wanted = type_of(type).text;
  const bool is_unsigned = type.kind == Type::kInteger && !type.is_signed;
  if (type.kind == Type::kInteger && type.bits < 64 && is_integer_typed(operand))
    return convert(truncated(operand, wanted), wanted, is_unsigned);
  const Operand value = evaluate(operand);
  // `index` and `i64` differ only where a value is stored or passed, and a truth needs no width before it is
  // added.
  const bool stays =
      type.kind == Type::kInteger &&
      (value.type == "index" || value.type == "i64" ? type.bits == 64
                                                    : value.type == "i1" && wanted == "i32" && !is_unsigned);
  return convert(value, stays ? value.type : wanted, is_unsigned);
}

Operand Expressions::literal(const std::string& text) {
  if (text.find_first_of(".eE") != std::string::npos) {
    std::string digits = text.ends_with('f') ? text.substr(0, text.size() - 1) : text;
    if (digits.find('.') == std::string::npos) digits.insert(digits.find_first_of("eE"), ".0");
    return builder_.real(digits, text.ends_with('f') ? "f32" : "f64");
  }
  const Wide value = std::stoull(text);
  const bool is_unsigned = text.find_first_of("uU") != std::string::npos;
  const bool is_wide =
      text.find_first_of("lL") != std::string::npos || value > (is_unsigned ? UINT32_MAX : INT32_MAX);
  Operand number = builder_.integer(value, is_wide ? "index" : "i32");
  number.is_unsigned = is_unsigned;
  return number;
}

Operand Expressions::unary(const Value& value) {
  const Value& operand = value.operands[0];
  if (value.op == Op::kAddressOf) return address(element(operand));
  if (value.op == Op::kNot) return builder_.binary("arith.xori", truth(operand), builder_.integer(1, "i1"));
  if (value.op == Op::kNegate && operand.kind == Value::kNumber &&
      operand.text.find('.') != std::string::npos)
    return literal("-" + operand.text);
  Operand own = evaluate(operand);
  if (value.op == Op::kPlus) return own;
  if (is_real(own.type))
    return builder_.compute("arith.negf " + own.name + " : " + own.type, own.type, {own});
  return arithmetic(Op::kSubtract, builder_.integer(value.op == Op::kNegate ? 0 : -1, "i32"), own);
}

Operand Expressions::connective(const Value& value) {
  Operand whole = truth(value.operands[0]);
  for (size_t k = 1; k < value.operands.size(); ++k) {
    const std::function<Operand()> next = [&] { return truth(value.operands[k]); };
    const std::function<Operand()> decided = [&] {
      return builder_.integer(value.op == Op::kOr ? 1 : 0, "i1");
    };
    whole =
        value.op == Op::kAnd ? builder_.choose(whole, next, decided) : builder_.choose(whole, decided, next);
  }
  return whole;
}

/// C's usual arithmetic conversions.
void Expressions::balance(Operand& left, Operand& right) {
  for (Operand* side : {&left, &right}) {
    if (side->memref) *side = convert(*side, "index", true);
    if (!is_real(side->type) && bits_in(side->type) < 32) *side = convert(*side, "i32");
  }
  const auto rank = [](const Operand& side) {
    return std::tuple(is_real(side.type), bits_in(side.type), !side.literal, side.type == "index");
  };
  const Operand wider = rank(left) < rank(right) ? right : left;
  const auto is_wide_unsigned = [&](const Operand& side) {
    return side.is_unsigned && bits_in(side.type) == bits_in(wider.type);
  };
  const bool is_unsigned = !is_real(wider.type) && (is_wide_unsigned(left) || is_wide_unsigned(right));
  left = convert(left, wider.type, is_unsigned);
  right = convert(right, wider.type, is_unsigned);
}

Operand Expressions::arithmetic(Op op, Operand left, Operand right, const std::string& flags) {
  const auto is_truth = [](const Operand& side) {
    return side.type == "i1" || side.literal == 0 || side.literal == 1;
  };
  if (precedence_of(op) == kEquality && (left.type == "i1" || right.type == "i1") && is_truth(left) &&
      is_truth(right))
    return builder_.compare(spellings_of(op).with_sign, convert(left, "i1"), convert(right, "i1"));
  if (precedence_of(op) == kBitShift) {
    if (bits_in(left.type) < 32) left = convert(left, "i32");
    right = convert(right, left.type, left.is_unsigned);
  } else {
    balance(left, right);
  }
  const std::string name = spellings_of(op).of(left);
  if (is_comparison(op)) return builder_.compare(name, left, right);
  const bool divides =
      !is_real(left.type) && (op == Op::kDivide || op == Op::kRemainder) && right.literal.value_or(0) <= 0;
  Operand result =
      op == Op::kSubtract && left.literal && right.literal
          ? builder_.integer(*left.literal - *right.literal, left.type)
          : builder_.compute("arith." + name + " " + left.name + ", " + right.name +
                                 (flags.empty() ? "" : " " + flags) + " : " + left.type,
                             left.type, {left, right}, divides ? Builder::kMayTrap : Builder::kSafe);
  result.is_unsigned = left.is_unsigned;
  return result;
}

Operand Expressions::select(const Value& value) {
  // The second arm is printed after the first has been converted, so their common type must be known before.
  // It is the statement's own, and in a parameter's text the arms are numbers of 64 bits.
  std::string type = value.type ? type_of(*value.type).text : "";
  bool is_unsigned = is_integer_typed(value) && !value.type->is_signed;
  const auto arm = [&](size_t k) {
    const Operand own = evaluate(value.operands[k]);
    if (type.empty()) {
      type = is_real(own.type) ? own.type : "index";
      is_unsigned = own.is_unsigned && bits_in(own.type) == 64;
    }
    return convert(own, type);
  };
  Operand chosen = builder_.choose(truth(value.operands[0]), [&] { return arm(1); }, [&] { return arm(2); });
  chosen.is_unsigned = is_unsigned;
  return chosen;
}

Operand Expressions::call(const Value& value) {
  if (value.text == "min" || value.text == "max" || value.text == "floord") return indices.value(term(value));
  std::vector<Operand> arguments;
  arguments.reserve(value.operands.size());
  for (const Value& operand : value.operands) arguments.push_back(evaluate(operand));
  if (value.text == frame_.helper_names.at(Helper::kApart)) {
    for (Operand& end : arguments) end = convert(end, "index");
    const Operand first_ends_before = builder_.compare("ule", arguments[1], arguments[2]);
    return builder_.binary("arith.ori", first_ends_before,
                           builder_.compare("ule", arguments[3], arguments[0]));
  }
  const auto found = module_.callees.find(value.text);
  if (found == module_.callees.end())
    throw unprintable("a call of `" + value.text + "`", frame_.scop.placement.range);
  const mlir::Callee& callee = found->second;
  std::string text = callee.pieces[0];
  for (size_t k = 0; k < arguments.size(); ++k) {
    arguments[k] = convert(arguments[k], callee.parameters.at(k));
    text += arguments[k].name + callee.pieces[k + 1];
  }
  if (callee.result.empty()) {
    builder_.execute(text);
    return {};
  }
  return builder_.compute(text, callee.result, arguments,
                          callee.is_call    ? Builder::kWrites
                          : callee.may_trap ? Builder::kMayTrap
                                            : Builder::kSafe);
}

Operand Expressions::assignment(const Value& value) {
  const Value& target = value.operands[0];
  Operand stored = evaluate(value.operands[1]);
  if (value.op != Op::kNone) stored = arithmetic(value.op, evaluate(target), stored);
  if (target.kind == Value::kSymbol) {
    assign(target.symbol, stored);
    return read(target.symbol);
  }
  const Element place = element(target);
  stored = convert(stored, place.memref.memref->element->text);
  builder_.execute(access(place, "store " + stored.name + ","));
  return stored;
}

Operand Expressions::evaluate(const Value& value) {
  switch (value.kind) {
    case Value::kIndex: {
      if (value.term.kind >= Term::kNonNegative) return indices.truth(value.term);
      const Operand own = indices.value(value.term);
      return value.type ? convert(own, value.type->bits == 64 ? "index" : type_of(*value.type).text,
                                  !value.type->is_signed)
                        : own;
    }
    case Value::kSymbol:
      return read_as_declared(value.symbol);
    case Value::kNumber:
      return literal(value.text);
    case Value::kUnary:
      return unary(value);
    case Value::kBinary: {
      if (is_logical(value.op)) return connective(value);
      const Operand left = evaluate(value.operands[0]);
      const Operand right = evaluate(value.operands[1]);
      return value.op == Op::kComma ? right : arithmetic(value.op, left, right, value.text);
    }
    case Value::kAssign:
      return assignment(value);
    case Value::kSelect:
      return select(value);
    case Value::kCast:
      return cast(value.operands[0], *value.type);
    case Value::kSubscript: {
      const Element place = element(value);
      return builder_.compute(access(place, "load"), place.memref.memref->element->text, {}, Builder::kReads);
    }
    case Value::kCall:
      return call(value);
    default:
      throw std::logic_error("this code is not plain");
  }
}

Operand Expressions::truth(const Value& value) {
  return value.kind == Value::kIndex && !value.type ? indices.truth(value.term)
                                                    : convert(evaluate(value), "i1");
}

Term Expressions::term(const Value& value) {
  const bool is_signed = !value.type || (is_integer_typed(value) && value.type->is_signed);
  if (value.kind == Value::kIndex && is_signed) return value.term;
  if (value.kind == Value::kCast && is_signed && value.type->bits == 64) return term(value.operands[0]);
  if (value.kind == Value::kUnary && value.op == Op::kNegate && is_signed) return -term(value.operands[0]);
  const bool is_helper =
      value.kind == Value::kCall && (value.text == "min" || value.text == "max" || value.text == "floord");
  if (!is_helper && (!is_ring_operation(value) || !is_signed))
    return indices.term_for(convert(evaluate(value), "index"));
  const Term left = term(value.operands[0]);
  const Term right = term(value.operands[1]);
  if (!is_helper)
    return value.op == Op::kAdd ? left + right : value.op == Op::kSubtract ? left - right : left * right;
  if (value.text == "floord") return divide(Term::kFloor, left, right);
  return combine(value.text == "min" ? Term::kMin : Term::kMax, {left, right});
}

}  // namespace polyplay::codegen::to_mlir
