#include "frontend/mlir/arithmetic.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>

namespace polyplay::mlir {
namespace {

using Table = std::map<std::string_view, std::string_view>;

std::string_view looked_up(const Table& table, std::string_view key) {
  const auto found = table.find(key);
  return found == table.end() ? "" : found->second;
}

/// `addf`, for `arith.addf`. An operation in the generic form has its predicate and flags elsewhere, and
/// gives nothing.
std::string_view mnemonic(const Operation& operation) {
  return operation.name.starts_with('"')
             ? ""
             : std::string_view(operation.name).substr(operation.name.find('.') + 1);
}

std::optional<unsigned long long> bits_of(std::string_view literal) {
  const bool is_negative = literal.starts_with('-');
  if (is_negative) literal.remove_prefix(1);
  const bool is_hexadecimal = literal.starts_with("0x");
  const std::string digits(literal.substr(is_hexadecimal ? 2 : 0));
  unsigned long long bits = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), bits, is_hexadecimal ? 16 : 10);
  if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  return is_negative ? -bits : bits;
}

/// C for a floating constant that is written by its bits, as MLIR prints those that have no short decimal
/// form.
std::string real_from_bits(unsigned long long bits, int width) {
  const double value =
      width == 32 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
  if (std::isnan(value)) return "0.0 / 0.0";
  if (std::isinf(value)) return value < 0 ? "-1.0 / 0.0" : "1.0 / 0.0";
  int exponent = 0;
  const auto digits = static_cast<long long>(std::ldexp(std::frexp(value, &exponent), 53));
  return std::to_string(digits) + " * 0x1p-53 * 0x1p" + std::to_string(exponent - 1) + " * 2";
}

/// What a function for the operation returns, so that the page can run it. Empty if that is not known.
std::string body_for(std::string_view name, std::string_view predicate, const ValueType& type) {
  static const Table kBodies{{"maximumf", "a != a || a > b || (a == b && 1 / a > 0) ? a : b"},
                             {"minimumf", "a != a || a < b || (a == b && 1 / a < 0) ? a : b"},
                             {"maxnumf", "b != b || a > b ? a : b"},
                             {"minnumf", "b != b || a < b ? a : b"},
                             {"floordivsi", "a / b - (a % b != 0 && (a < 0) != (b < 0))"},
                             {"ceildivsi", "a / b + (a % b != 0 && (a < 0) == (b < 0))"},
                             {"maxui", "(unsigned long)a > (unsigned long)b ? a : b"},
                             {"minui", "(unsigned long)a < (unsigned long)b ? a : b"},
                             {"absi", "a < 0 ? -(unsigned long)a : a"}};
  static const Table kComparisons{{"one", "a < b || a > b"},   {"ueq", "!(a < b || a > b)"},
                                  {"ult", "!(a >= b)"},        {"ule", "!(a > b)"},
                                  {"ugt", "!(a <= b)"},        {"uge", "!(a < b)"},
                                  {"ord", "a == a && b == b"}, {"uno", "a != a || b != b"}};
  static const Table kLibrary{
      {"absf", "fabs(a)"},     {"remf", "fmod(a, b)"},   {"powf", "pow(a, b)"},
      {"fpowi", "pow(a, b)"},  {"atan2", "atan2(a, b)"}, {"copysign", "copysign(a, b)"},
      {"fma", "fma(a, b, c)"}, {"rsqrt", "1 / sqrt(a)"}, {"roundeven", "rint(a)"}};
  constexpr std::string_view kOfOneOperand =
      " acos acosh asin asinh atan atanh cbrt ceil cos cosh erf exp exp2 expm1 floor log log10 log1p log2 "
      "round sin "
      "sinh sqrt tan tanh trunc ";
  if (type.kind == ValueType::kOpaque || type.bits == 1) return "";
  if (name == "cmpf") return std::string(looked_up(kComparisons, predicate));
  std::string call(looked_up(kLibrary, name));
  if (kOfOneOperand.find(" " + std::string(name) + " ") != std::string_view::npos)
    call = std::string(name) + "(a)";
  if (call.empty()) return std::string(looked_up(kBodies, name));
  return type.bits == 32 ? call.insert(call.find('('), "f") : call;
}

}  // namespace

std::optional<long long> integer_constant(const SsaValue& value) {
  if (value.is_argument || !value.owner || value.owner->kind != Operation::kConstant ||
      !value.type.is_integer())
    return std::nullopt;
  const std::string& literal = value.owner->detail;
  const std::optional<unsigned long long> bits = literal == "true"    ? 1
                                                 : literal == "false" ? 0
                                                                      : bits_of(literal);
  if (!bits) return std::nullopt;
  if (value.type.bits == 1) return *bits & 1;
  const int spare = 64 - value.type.bits;
  return static_cast<long long>(*bits << spare) >> spare;
}

std::string Arithmetic::c_type(const ValueType& type) {
  static const std::map<int, std::string> kIntegers{
      {1, "_Bool"}, {8, "signed char"}, {16, "short"}, {32, "int"}, {64, "long long"}};
  if (type.kind == ValueType::kIndex) return "long";
  if (type.kind == ValueType::kInteger) return kIntegers.at(type.bits);
  if (type.kind == ValueType::kFloat) return type.bits == 32 ? "float" : "double";
  std::string tag = "opaque_" + c_name(type.text);
  if (module_.opaque_types.emplace(tag, type).second)
    declarations_ +=
        "typedef struct " + tag + " { char bytes[" + std::to_string(type.bits / 8) + "]; } " + tag + ";\n";
  return tag;
}

CText Arithmetic::constant(const Operation& operation) {
  const ValueType& type = operation.results[0]->type;
  const std::string& literal = operation.detail;
  if (const std::optional<long long> value = integer_constant(*operation.results[0]))
    return c_integer(*value);
  const bool is_real = type.kind == ValueType::kFloat;
  const bool is_decimal = literal.find('.') != std::string::npos &&
                          literal.find_first_not_of("0123456789.eE+-") == std::string::npos;
  if (is_real && is_decimal)
    return {literal + (type.bits == 32 ? "f" : ""), literal[0] == '-' ? kUnary : kPostfix};
  const std::optional<unsigned long long> bits = is_real ? bits_of(literal) : std::nullopt;
  return as_call(operation, {}, bits ? real_from_bits(*bits, type.bits) : "");
}

CText Arithmetic::as_unsigned(const CText& value, const ValueType& type) {
  return type.bits == 1 ? value
                        : c_cast(type.bits == 8 ? "unsigned char" : "unsigned " + c_type(type), value);
}

CText Arithmetic::wrapping(std::string_view op, const ValueType& type, const CText& left,
                           const CText& right) {
  return c_cast(c_type(type),
                c_binary(type.bits == 64 ? as_unsigned(left, type) : c_cast("long", left), op, right));
}

std::optional<CText> Arithmetic::integer_operation(const Operation& operation,
                                                   const std::vector<CText>& operands) {
  static const Table kRing{{"addi", "+"}, {"subi", "-"}, {"muli", "*"}};
  static const Table kSigned{{"divsi", "/"}, {"remsi", "%"}, {"shrsi", ">>"},
                             {"andi", "&"},  {"ori", "|"},   {"xori", "^"}};
  static const Table kUnsigned{{"divui", "/"}, {"remui", "%"}, {"shrui", ">>"}, {"shli", "<<"}};
  static const Table kOfTruths{{"andi", "&&"}, {"ori", "||"}, {"xori", "!="}};
  static const Table kOrders{{"lt", "<"}, {"le", "<="}, {"gt", ">"}, {"ge", ">="}};
  const std::string_view name = mnemonic(operation);
  const ValueType& type = operation.operands[0]->type;
  const std::string& predicate = operation.detail;
  const CText& right = operands[1];
  if (name == "cmpi" && (predicate == "eq" || predicate == "ne"))
    return c_binary(operands[0], predicate == "eq" ? "==" : "!=", right);
  if (type.bits == 1) {
    if (!kOfTruths.contains(name)) return std::nullopt;
    return c_binary(operands[0], kOfTruths.at(name), right);
  }
  if (name == "cmpi" && kOrders.contains(std::string_view(predicate).substr(1))) {
    const std::string_view op = kOrders.at(std::string_view(predicate).substr(1));
    return predicate[0] == 's' ? c_binary(operands[0], op, right)
                               : c_binary(as_unsigned(operands[0], type), op, as_unsigned(right, type));
  }
  // A literal is an `int` in C, whatever its type here, and two of them would compute in 32 bits.
  const bool is_literal =
      type.bits == 64 && operands[0].text.find_first_not_of("0123456789-+*/%()&|^<>?: ") == std::string::npos;
  const bool may_be_narrow = type.bits == 64 && (is_literal || operands[0].precedence == kConditional);
  const CText left = may_be_narrow ? c_cast(c_type(type), operands[0]) : operands[0];
  const auto in_own_type = [&](const CText& value) {
    return type.bits < 32 ? c_cast(c_type(type), value) : value;
  };
  if (kRing.contains(name)) {
    // A large factor is a hash's, which is meant to wrap.
    const auto is_large = [](const SsaValue* value) {
      const long long number = integer_constant(*value).value_or(0);
      return number > INT32_MAX || number < INT32_MIN;
    };
    const bool is_trusted =
        operation.flags.find("nsw") != std::string::npos ||
        (type.kind == ValueType::kIndex && std::ranges::none_of(operation.operands, is_large));
    return is_trusted ? in_own_type(c_binary(left, kRing.at(name), right))
                      : wrapping(kRing.at(name), type, operands[0], right);
  }
  if (kSigned.contains(name)) return in_own_type(c_binary(left, kSigned.at(name), right));
  if (kUnsigned.contains(name))
    return c_cast(c_type(type), c_binary(as_unsigned(operands[0], type), kUnsigned.at(name),
                                         name[0] == 's' ? right : as_unsigned(right, type)));
  const auto from_long = [&](const CText& value) {
    return type.bits < 64 ? c_cast(c_type(type), value) : value;
  };
  if (name == "minsi" || name == "maxsi") return from_long(c_call(std::string(name.substr(0, 3)), operands));
  if (integer_constant(*operation.operands[1]).value_or(0) <= 0) return std::nullopt;
  if (name == "floordivsi") return from_long(c_call("floord", operands));
  if (name == "ceildivsi" && type.bits < 64)
    return from_long(c_prefixed("-", c_call("floord", {c_prefixed("-", c_cast("long", left)), right})));
  if (name == "ceildivsi" && type.kind == ValueType::kIndex)
    return c_prefixed("-", c_call("floord", {c_prefixed("-", left), right}));
  return std::nullopt;
}

std::optional<CText> Arithmetic::conversion(const Operation& operation, const CText& operand) {
  const std::string_view name = mnemonic(operation);
  const ValueType& from = operation.operands[0]->type;
  const ValueType& to = operation.results[0]->type;
  if (to.bits == 1 || (name == "truncf" && !operation.flags.empty())) return std::nullopt;
  if (name == "extui" || name == "index_castui" || name == "uitofp")
    return from.is_integer() ? std::optional(c_cast(c_type(to), as_unsigned(operand, from))) : std::nullopt;
  if (name == "extsi" || name == "index_cast" || name == "sitofp")
    return c_cast(c_type(to), from.bits == 1 ? c_prefixed("-", operand) : operand);
  if (name == "trunci" || name == "extf" || name == "truncf" || name == "fptosi")
    return c_cast(c_type(to), operand);
  if (name == "fptoui" && to.is_integer()) return c_cast(c_type(to), as_unsigned(operand, to));
  return std::nullopt;
}

CText Arithmetic::apply(const Operation& operation, const std::vector<CText>& operands) {
  static const Table kReal{{"addf", "+"}, {"subf", "-"}, {"mulf", "*"}, {"divf", "/"}};
  static const Table kRealOrders{{"oeq", "=="}, {"une", "!="}, {"olt", "<"},
                                 {"ole", "<="}, {"ogt", ">"},  {"oge", ">="}};
  const std::string_view name = mnemonic(operation);
  const ValueType& type =
      operation.operands.empty() ? operation.results[0]->type : operation.operands[0]->type;
  std::optional<CText> written;
  if (type.kind == ValueType::kOpaque || operation.results[0]->type.kind == ValueType::kOpaque)
    return as_call(operation, operands, "");
  if (operands.size() == 3 && name == "select") {
    const ValueType& result = operation.results[0]->type;
    const bool may_be_narrow = result.is_integer() && result.bits == 64;
    written =
        c_choice(operands[0], may_be_narrow ? c_cast(c_type(result), operands[1]) : operands[1], operands[2]);
  } else if (operands.size() == 1) {
    written = name == "negf" ? c_prefixed("-", operands[0]) : conversion(operation, operands[0]);
  } else if (operands.size() == 2 && type.is_integer()) {
    written = integer_operation(operation, operands);
  } else if (operands.size() == 2) {
    const std::string_view op =
        name == "cmpf" ? looked_up(kRealOrders, operation.detail) : looked_up(kReal, name);
    if (!op.empty()) written = c_binary(operands[0], op, operands[1], operation.flags);
  }
  if (written) return *written;
  const std::string body = body_for(name, operation.detail, type);
  const size_t needed = body.find(", c)") != std::string::npos ? 3
                        : body.find(" b") != std::string::npos ? 2
                                                               : 1;
  return as_call(operation, operands, needed == operands.size() ? body : "");
}

CText Arithmetic::as_call(const Operation& operation, const std::vector<CText>& operands,
                          const std::string& body) {
  Callee callee;
  std::vector<ValueType> parameters;
  int done = operation.text.begin;
  for (const auto& [range, value] : operation.mentions) {
    callee.pieces.emplace_back(file_.substr(done, range.begin - done));
    parameters.push_back(value->type);
    done = range.end;
  }
  callee.pieces.emplace_back(file_.substr(done, operation.text.end - done));
  return c_call(function_for(operation.name, std::move(callee), parameters, operation.results[0]->type, body),
                operands);
}

std::string Arithmetic::function_for(const std::string& operation, Callee callee,
                                     const std::vector<ValueType>& parameters, const ValueType& result,
                                     const std::string& body) {
  std::string key;
  for (const std::string& piece : callee.pieces) key += piece + "%";
  std::string& name = functions_[key];
  if (!name.empty()) return name;
  name = c_name(operation).substr(1);
  if (module_.callees.contains(name)) name += "_" + std::to_string(functions_.size());
  std::string list;
  for (const ValueType& type : parameters) {
    const size_t k = callee.parameters.size();
    list += (k > 0 ? ", " : "") + c_type(type) +
            (body.empty() ? "" : std::string{' ', static_cast<char>('a' + k)});
    callee.parameters.push_back(type.text);
  }
  const std::string head = c_type(result) + " " + name + "(" + (list.empty() ? "void" : list) + ")";
  declarations_ += body.empty() ? "__attribute__((const)) " + head + ";\n"
                                : "static " + head + " { return " + body + "; }\n";
  callee.result = result.text;
  callee.may_trap = name.find("div") != std::string::npos || name.find("rem") != std::string::npos;
  module_.callees[name] = std::move(callee);
  return name;
}

bool Arithmetic::can_reduce(const std::string& kind, const ValueType& type) {
  if (type.kind == ValueType::kFloat)
    return kind == "addf" || kind == "mulf" || kind == "maximumf" || kind == "minimumf";
  return type.is_integer() && type.bits > 1 &&
         (kind == "addi" || kind == "muli" || kind == "andi" || kind == "ori" || kind == "maxs" ||
          kind == "mins");
}

CText Arithmetic::identity(const std::string& kind, const ValueType& type) {
  if (kind == "addf" || kind == "mulf")
    return {std::string(kind == "addf" ? "0.0" : "1.0") + (type.bits == 32 ? "f" : "")};
  if (type.kind == ValueType::kFloat) {
    const std::string bits =
        std::string(kind == "maximumf" ? "0xFF" : "0x7F") + (type.bits == 32 ? "800000" : "F0000000000000");
    return c_call(function_for("arith.constant", {{"arith.constant " + bits + " : " + type.text}}, {}, type,
                               real_from_bits(bits_of(bits).value_or(0), type.bits)),
                  {});
  }
  const long long greatest = INT64_MAX >> (64 - type.bits);
  return c_integer(kind == "muli"   ? 1
                   : kind == "andi" ? -1
                   : kind == "mins" ? greatest
                   : kind == "maxs" ? -greatest - 1
                                    : 0);
}

CText Arithmetic::reduce(const std::string& kind, const ValueType& type, const CText& sum,
                         const CText& value) {
  if (kind == "maxs" || kind == "mins") return c_call(kind.substr(0, 3), {sum, value});
  if (kind == "addi" || kind == "muli") return wrapping(kind == "addi" ? "+" : "*", type, sum, value);
  static const Table kPlain{{"addf", "+"}, {"mulf", "*"}, {"andi", "&"}, {"ori", "|"}};
  if (kPlain.contains(kind)) return c_binary(sum, kPlain.at(kind), value);
  const std::string name = "arith." + kind;
  return c_call(function_for(name, {{name + " ", ", ", " : " + type.text}}, {type, type}, type,
                             body_for(kind, "", type)),
                {sum, value});
}

}  // namespace polyplay::mlir
