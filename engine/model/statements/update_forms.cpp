#include "model/statements/update_forms.h"

#include <algorithm>

#include "frontend/words.h"

namespace polyplay::model {
namespace {

using Operator = std::optional<std::string>;

bool is_written_alike(const Expr& a, const Expr& b) {
  return are_alike(without_conversions(a), without_conversions(b));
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

bool is_place(const Expr& expr) {
  return expr.kind == Expr::kVariable || expr.kind == Expr::kSubscript || expr.kind == Expr::kMember ||
         expr.op == Op::kDereference;
}

bool is_truth_value(const Expr& expr) {
  return expr.type->kind == Type::kBool || is_comparison(expr.op) || is_logical(expr.op) ||
         expr.op == Op::kNot;
}

/// Whether the value is an integer in every build of the file. A macro or a typedef may name a floating type
/// in another, and the type of what a bare nest does not declare is only a guess.
bool is_surely_integer(const Expr& expr) {
  static const std::set<std::string_view> words{
      "signed",  "unsigned", "char",    "short",   "int",      "long",     "_Bool",    "bool",   "int8_t",
      "int16_t", "int32_t",  "int64_t", "uint8_t", "uint16_t", "uint32_t", "uint64_t", "size_t", "ptrdiff_t"};
  if (!expr.type->is_integer()) return false;
  if (expr.kind == Expr::kInteger || (!is_place(expr) && is_truth_value(expr))) return true;
  if (!is_place(expr) && expr.kind != Expr::kCall && (expr.kind != Expr::kCast || expr.implicit)) {
    return std::all_of(expr.operands.begin() + (expr.kind == Expr::kConditional ? 1 : 0), expr.operands.end(),
                       [](const ExprPtr& operand) { return is_surely_integer(*operand); });
  }
  const Expr* root = &expr;
  while (!root->operands.empty() && (is_place(*root) || root->implicit || root->kind == Expr::kCall))
    root = root->operands[0].get();
  if (root->variable != nullptr && root->variable->storage == Variable::kFree) return false;
  const std::set<std::string> spelling = names_in(expr.type->spelling);
  return !spelling.empty() &&
         std::ranges::all_of(spelling, [&](const std::string& word) { return words.contains(word); });
}

bool is_never_negative(const Expr& expr) {
  if (const std::optional<long long> constant = constant_value(expr)) return *constant >= 0;
  if (is_truth_value(expr) || (expr.type->is_integer() && !expr.type->is_signed)) return true;
  if (expr.kind == Expr::kCast)
    return holds_all(*expr.type, *expr.operands[0]->type) && is_never_negative(*expr.operands[0]);
  if (expr.kind == Expr::kConditional)
    return is_never_negative(*expr.operands[1]) && is_never_negative(*expr.operands[2]);
  return expr.kind == Expr::kBinary && expr.op == Op::kBitAnd &&
         (is_never_negative(*expr.operands[0]) || is_never_negative(*expr.operands[1]));
}

/// Matches an assignment or an increment against the forms of a reduction.
class UpdateMatcher {
 public:
  UpdateMatcher(const Program& program, const Expr& effect)
      : program_(program), effect_(effect), target_(*effect.operands[0]), type_(*target_.type) {}

  std::optional<UpdateForm> plain() const {
    const Operator op = is_reducible() ? match() : std::nullopt;
    // Other operators would see the conversion to `_Bool` after each update.
    if (!op || (type_.kind == Type::kBool && *op != "|" && *op != "&" && !is_flag(*op))) return std::nullopt;
    return form(*op);
  }

  std::optional<UpdateForm> under(const Expr& test, bool outcome) const {
    if (!is_reducible() || effect_.kind != Expr::kAssign || effect_.op != Op::kNone ||
        type_.kind == Type::kBool || may_have_effect(target_))
      return std::nullopt;
    const Expr& value = *effect_.operands[1];
    const Operator op = outcome ? match_choice(test, value, target_) : match_choice(test, target_, value);
    if (!op) return std::nullopt;
    UpdateForm found = form(*op);
    find_uses(test, found.uses);
    found.takes_ties = (test.op == Op::kLessEqual || test.op == Op::kGreaterEqual) == outcome;
    found.holds_values = holds_all(type_, *without_conversions(value).type);
    return found;
  }

 private:
  bool is_reducible() const { return is_like_target(type_) && !type_.is_volatile && !is_bit_field(target_); }
  static bool is_flag(const std::string& op) { return op[0] == '=' || op == "&&" || op == "||"; }

  UpdateForm form(const std::string& op) const {
    UpdateForm found{&effect_, op, exactness(op)};
    find_uses(effect_, found.uses);
    return found;
  }

  Operator match() const {
    if (effect_.kind == Expr::kIncrement) return "+";
    const Expr& value = *effect_.operands[1];
    if (effect_.op != Op::kNone) {
      if (!is_like_target(*value.type) || count_target(value) > 0) return std::nullopt;
      return associative(effect_.op);
    }
    if (const std::optional<long long> constant = constant_value(value); constant && type_.is_integer()) {
      // New code compares with the number, so it may come from no macro that another build can change.
      const std::string number = std::to_string(*constant);
      const std::string_view text = program_.sources.text(value.range);
      return text == number || text == "true" || text == "false" ? Operator("=" + number) : std::nullopt;
    }
    return may_have_effect(target_) ? std::nullopt : match_value(without_conversions(value));
  }

  Operator match_value(const Expr& value) const {
    if (value.kind == Expr::kConditional) {
      const Expr& test = *value.operands[0];
      const Expr& then = without_conversions(*value.operands[1]);
      const Expr& otherwise = without_conversions(*value.operands[2]);
      if (count_target(test) > 0) return match_choice(test, *value.operands[1], *value.operands[2]);
      // `x = c ? x + e : x`, as compilers write an update under a test.
      if (!holds_all(*value.type, type_) || !is_like_target(*value.type)) return std::nullopt;
      const bool keeps_if_true = is_written_alike(then, target_);
      if (!keeps_if_true && !is_written_alike(otherwise, target_)) return std::nullopt;
      return match_value(keeps_if_true ? otherwise : then);
    }
    if (count_target(value) != 1) return std::nullopt;
    if (value.kind == Expr::kCall) return match_call(value);
    if (value.kind != Expr::kBinary) return std::nullopt;
    if (is_logical(value.op)) return match_logical(value);
    const Operator op = associative(value.op);
    return op && is_operand_of(value, *op) ? op : std::nullopt;
  }

  /// `x = x || e`. Another order may compute an `e` that the original skipped.
  Operator match_logical(const Expr& value) const {
    const Expr* first = &value;
    while (first->kind == Expr::kBinary && first->op == value.op)
      first = &without_conversions(*first->operands[0]);
    const bool is_last = is_written_alike(*value.operands[1], target_);
    const bool is_first = is_written_alike(*first, target_) && is_plain_arithmetic(value);
    return type_.is_integer() && (is_first || is_last) ? Operator(spelling_of(value.op)) : std::nullopt;
  }

  Accumulation::Exactness exactness(const std::string& op) const {
    const auto if_so = [](bool is_exact) { return is_exact ? Accumulation::kAlways : Accumulation::kNever; };
    if (op == "&" || op == "|" || op == "^") return Accumulation::kAlways;
    if (op == "&&" || op == "||") return if_so(!may_skip_a_load());
    if (!is_surely_integer(effect_)) return Accumulation::kNever;
    if (op != "+" && op != "*") return Accumulation::kAlways;
    if (effect_.kind == Expr::kIncrement) {
      if (!type_.is_signed || type_.bits < kIntBits) return Accumulation::kAlways;
      return effect_.op == Op::kAdd ? Accumulation::kRising : Accumulation::kFalling;
    }
    const Expr& value = *effect_.operands[1];
    const bool is_compound = effect_.op != Op::kNone;
    if (is_compound ? !value.type->is_signed : wraps(without_conversions(value)))
      return Accumulation::kAlways;
    const Expr* term = is_compound ? &value : nullptr;
    const Expr& sum = without_conversions(value);
    if (!is_compound && sum.kind == Expr::kBinary && is_written_alike(*sum.operands[0], target_))
      term = sum.operands[1].get();
    if (op != "+" || term == nullptr) return Accumulation::kNever;
    if (type_.bits < kIntBits)
      return if_so(without_conversions(*term).type->bits < kIntBits ||
                   is_truth_value(without_conversions(*term)));
    if (!is_same_number(*term->type, type_) || !is_never_negative(*term)) return Accumulation::kNever;
    return (is_compound ? effect_.op : sum.op) == Op::kAdd ? Accumulation::kRising : Accumulation::kFalling;
  }

  /// Whether each operation on the target is unsigned, so that none can overflow.
  bool wraps(const Expr& value) const {
    if (count_target(value) == 0 || is_written_alike(value, target_)) return true;
    return (value.kind != Expr::kBinary || !value.type->is_signed) &&
           std::ranges::all_of(value.operands, [&](const ExprPtr& operand) { return wraps(*operand); });
  }

  /// Whether the original leaves out a load once the flag is settled, as it may to stop at the end of an
  /// array.
  bool may_skip_a_load() const {
    const Expr& value = without_conversions(*effect_.operands[1]);
    if (value.kind == Expr::kBinary && is_written_alike(*value.operands[1], target_)) return false;
    return has_part(value, [](const Expr& part) { return is_place(part) && part.kind != Expr::kVariable; });
  }

  static Operator associative(Op op) {
    if (op == Op::kAdd || op == Op::kSubtract) return "+";
    const bool is_so = op == Op::kMultiply || op == Op::kBitAnd || op == Op::kBitOr || op == Op::kBitXor;
    return is_so ? Operator(spelling_of(op)) : std::nullopt;
  }

  /// An integer that is updated in floating point is truncated each time, so that the order matters.
  bool is_like_target(const Type& type) const {
    return !type.is_bit_precise &&
           (type_.is_integer() ? type.is_integer()
                               : type.kind == Type::kFloating && type_.kind == Type::kFloating);
  }

  void find_uses(const Expr& expr, std::vector<const Expr*>& uses) const {
    for_each_part(expr, [&](const Expr& part) {
      if (part.kind == target_.kind && is_written_alike(part, target_)) uses.push_back(&part);
    });
  }

  size_t count_target(const Expr& expr) const {
    std::vector<const Expr*> uses;
    find_uses(expr, uses);
    return uses.size();
  }

  /// Whether the target is one of the operands of a chain of `op`, added and not subtracted.
  bool is_operand_of(const Expr& chain, const std::string& op) const {
    const Expr& value = without_conversions(chain);
    if (is_written_alike(value, target_)) return true;
    if (value.kind != Expr::kBinary || associative(value.op) != op || !is_like_target(*value.type))
      return false;
    return is_operand_of(*value.operands[0], op) ||
           (value.op != Op::kSubtract && is_operand_of(*value.operands[1], op));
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

  /// The new value `e > x ? e : x`, and its mirror images.
  Operator match_choice(const Expr& test, const Expr& then, const Expr& otherwise) const {
    if (precedence_of(test.op) != kRelational) return std::nullopt;
    const Expr& left = *test.operands[0];
    const Expr& right = *test.operands[1];
    const bool in_order = is_written_alike(left, then) && is_written_alike(right, otherwise);
    if (!in_order && !(is_written_alike(right, then) && is_written_alike(left, otherwise)))
      return std::nullopt;
    const bool keeps_if_false = is_written_alike(otherwise, target_);
    const Expr& other = without_conversions(keeps_if_false ? then : otherwise);
    if ((!keeps_if_false && !is_written_alike(then, target_)) || count_target(other) > 0) return std::nullopt;
    const auto assigns = [](const Expr& part) {
      return part.kind == Expr::kAssign || part.kind == Expr::kIncrement;
    };
    if (has_part(other, assigns)) return std::nullopt;

    // The comparison must order the values as the target's own type does once they are stored.
    const Type& compared = *left.type;
    if (!holds_all(compared, type_)) return std::nullopt;
    if (type_.is_integer() && !holds_all(type_, compared) && !holds_all(type_, *other.type))
      return std::nullopt;
    // `x > e ? x : e` takes a NaN, and then the next value whatever it is, so that the order matters.
    if (!keeps_if_false && type_.kind == Type::kFloating) return std::nullopt;
    return (test.op == Op::kLess || test.op == Op::kLessEqual) == in_order ? "min" : "max";
  }

  static constexpr int kIntBits = 32;

  const Program& program_;
  const Expr& effect_;
  const Expr& target_;
  const Type& type_;
};

bool is_update(const Expr& effect) { return effect.kind == Expr::kAssign || effect.kind == Expr::kIncrement; }

}  // namespace

std::optional<UpdateForm> match_update(const Program& program, const Expr& effect) {
  return is_update(effect) ? UpdateMatcher(program, effect).plain() : std::nullopt;
}

std::optional<UpdateForm> match_tested_extremum(const Program& program, const Expr& test, bool outcome,
                                                const Expr& effect) {
  return is_update(effect) ? UpdateMatcher(program, effect).under(test, outcome) : std::nullopt;
}

bool is_plain_arithmetic(const Expr& expr) {
  return !may_have_effect(expr) && !has_part(expr, [](const Expr& part) {
    return (part.op == Op::kDivide || part.op == Op::kRemainder) && part.type->is_integer() &&
           constant_value(*part.operands[1]).value_or(0) <= 0;
  });
}

}  // namespace polyplay::model
