#include "model/statements/reductions.h"

#include <algorithm>

namespace polyplay::model {
namespace {

using Operator = std::optional<std::string>;

const Expr& as_written(const Expr& expr) {
  return expr.kind == Expr::kCast && expr.implicit ? as_written(*expr.operands[0]) : expr;
}

bool is_written_alike(const Expr& a, const Expr& b) {
  return as_written(a).kind == as_written(b).kind && to_c(a) == to_c(b);
}

/// Whether `wide` has each value of `narrow`.
bool holds_all(const Type& wide, const Type& narrow) {
  if (wide.kind == Type::kFloating) return narrow.kind == Type::kFloating && wide.bits >= narrow.bits;
  if (!wide.is_integer() || !narrow.is_integer()) return false;
  return wide.is_signed == narrow.is_signed ? wide.bits >= narrow.bits
                                            : wide.is_signed && wide.bits > narrow.bits;
}

bool is_bit_field(const Expr& expr) {
  if (expr.kind != Expr::kMember) return false;
  const Record* record = expr.operands[0]->type->record;
  return record == nullptr || std::ranges::none_of(record->fields, [&](const Field& field) {
           return field.name == expr.text && field.byte_offset;
         });
}

/// Matches an assignment or an increment against the forms of a reduction.
class UpdateMatcher {
 public:
  UpdateMatcher(const Program& program, const Expr& effect)
      : program_(program), effect_(effect), target_(*effect.operands[0]), type_(*target_.type) {}

  Operator match() const {
    if (!is_like_target(type_) || is_bit_field(target_)) return std::nullopt;
    if (effect_.kind == Expr::kIncrement) return "+";
    const Expr& value = *effect_.operands[1];
    if (effect_.text != "=") {
      if (!is_like_target(*value.type) || count_target(value) > 0) return std::nullopt;
      return associative(effect_.text.substr(0, effect_.text.size() - 1));
    }
    if (may_have_effect(target_)) return std::nullopt;
    const Expr& written = as_written(value);
    if (written.kind == Expr::kConditional) return match_choice(written);
    if (count_target(value) != 1) return std::nullopt;
    if (written.kind == Expr::kCall) return match_call(written);
    const Operator op = written.kind == Expr::kBinary ? associative(written.text) : std::nullopt;
    return op && is_operand_of(written, *op) ? op : std::nullopt;
  }

 private:
  static Operator associative(const std::string& op) {
    if (op == "+" || op == "-") return "+";
    return op == "*" || op == "&" || op == "|" || op == "^" ? Operator(op) : std::nullopt;
  }

  /// An integer that is updated in floating point is truncated each time, so that the order matters.
  bool is_like_target(const Type& type) const {
    return (type.kind == Type::kInteger || type.kind == Type::kFloating) && type.kind == type_.kind &&
           !type.is_bit_precise;
  }

  int count_target(const Expr& expr) const {
    int count = 0;
    for_each_part(expr, [&](const Expr& part) {
      count += part.kind == target_.kind && is_written_alike(part, target_) ? 1 : 0;
    });
    return count;
  }

  /// Whether the target is one of the operands of a chain of `op`, added and not subtracted.
  bool is_operand_of(const Expr& chain, const std::string& op) const {
    const Expr& value = as_written(chain);
    if (is_written_alike(value, target_)) return true;
    if (value.kind != Expr::kBinary || associative(value.text) != op || !is_like_target(*value.type))
      return false;
    return is_operand_of(*value.operands[0], op) ||
           (value.text == op && is_operand_of(*value.operands[1], op));
  }

  /// `x = fmax(x, e)`, with the library's function for a type that holds `x`.
  Operator match_call(const Expr& call) const {
    const Variable* callee = call.operands[0]->variable;
    if (callee == nullptr || call.operands.size() != 3 || type_.kind != Type::kFloating ||
        !holds_all(*call.type, type_) || std::ranges::count(program_.functions, callee, &Function::name) > 0)
      return std::nullopt;
    if (!is_written_alike(*call.operands[1], target_) && !is_written_alike(*call.operands[2], target_))
      return std::nullopt;
    for (std::string op : {"fmin", "fmax"}) {
      if (callee->name == op || callee->name == op + "f" || callee->name == op + "l") return op;
    }
    return std::nullopt;
  }

  /// `x = e > x ? e : x`, and its mirror images.
  Operator match_choice(const Expr& choice) const {
    const Expr& test = *choice.operands[0];
    const Expr& then = *choice.operands[1];
    const Expr& otherwise = *choice.operands[2];
    if (test.kind != Expr::kBinary ||
        (test.text != "<" && test.text != "<=" && test.text != ">" && test.text != ">="))
      return std::nullopt;
    const Expr& left = *test.operands[0];
    const Expr& right = *test.operands[1];
    const bool in_order = is_written_alike(left, then) && is_written_alike(right, otherwise);
    if (!in_order && !(is_written_alike(right, then) && is_written_alike(left, otherwise)))
      return std::nullopt;
    const bool keeps_if_false = is_written_alike(otherwise, target_);
    const Expr& other = as_written(keeps_if_false ? then : otherwise);
    if ((!keeps_if_false && !is_written_alike(then, target_)) || count_target(other) > 0) return std::nullopt;

    // The comparison must order the values as the target's own type does once they are stored.
    const Type& compared = *left.type;
    if (!holds_all(compared, type_)) return std::nullopt;
    if (type_.is_integer() && !holds_all(type_, compared) && !holds_all(type_, *other.type))
      return std::nullopt;
    // `x > e ? x : e` takes a NaN, and then the next value whatever it is, so that the order matters.
    if (!keeps_if_false && type_.kind == Type::kFloating) return std::nullopt;
    return (test.text[0] == '<') == in_order ? "min" : "max";
  }

  const Program& program_;
  const Expr& effect_;
  const Expr& target_;
  const Type& type_;
};

}  // namespace

std::optional<Reduction> find_reduction(const Program& program, const Expr& effect,
                                        const Statement& statement) {
  if (effect.kind != Expr::kAssign && effect.kind != Expr::kIncrement) return std::nullopt;
  const auto writes = [](const Access& access) { return access.kind != Access::kRead; };
  if (std::ranges::count_if(statement.accesses, writes) != 1 ||
      statement.accesses.back().kind != Access::kWrite)
    return std::nullopt;
  const int array = statement.accesses.back().array;
  const Expr& target = *effect.operands[0];
  // A variable that the model tracks has one read and one write, which no expression names.
  int unnamed = 0;
  for (const Access& access : statement.accesses) {
    if (access.array != array) continue;
    const bool is_target = access.expr != nullptr
                               ? is_written_alike(*access.expr, target)
                               : target.kind == Expr::kVariable && access.exact && ++unnamed <= 2;
    if (!is_target) return std::nullopt;
  }
  const Operator op = UpdateMatcher(program, effect).match();
  return op ? std::optional(Reduction{array, *op}) : std::nullopt;
}

}  // namespace polyplay::model
