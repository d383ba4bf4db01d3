// What a call yields and touches: memory intrinsics, integer helpers such as `min`, small functions of the
// same file, and all others by their CallEffect.
#include <algorithm>

#include "model/symbolic/evaluator.h"

namespace polyplay::model {
namespace {

constexpr int kInlineDepth = 4;
constexpr int kInlinedBlocks = 64;

bool is_harmless_pointer(const Expr& argument) {
  const Expr& inner = without_casts(argument);
  return inner.kind == Expr::kString || inner.kind == Expr::kInteger || inner.type->kind == Type::kFunction;
}

}  // namespace

Term Evaluator::call(const Expr& expr) {
  const Variable* callee = callee_of(expr);
  if (callee == nullptr) value(*expr.operands[0]);
  std::vector<Term> arguments;
  for (size_t k = 1; k < expr.operands.size(); ++k) arguments.push_back(value(*expr.operands[k]));

  const Program& program = scope_.program;
  const CallFacts facts = facts_of_call(program, expr);
  const CallEffect effect = facts.effect;
  if (callee != nullptr) {
    const auto body = std::ranges::find(program.functions, callee, &Function::name);
    Term known = kNone;
    if ((body == program.functions.end() && effect != CallEffect::kAnything) ||
        callee->name == "llvm_assume") {
      known = builtin(callee->name, expr, arguments);
    } else if (effect == CallEffect::kNone && expr.type->is_integer() && !callee->is_weak) {
      known = inlined(*body, arguments);
    }
    if (known != kNone) return known;
  }

  item_->calls = true;
  const bool keeps_order = facts.sets_errno && program.reads_errno;
  if (keeps_order) item_->ordered = &expr;
  if (effect == CallEffect::kAnything) item_->wild_writer = item_->ordered = &expr;
  if (effect == CallEffect::kAnything || effect == CallEffect::kReadsAnything) item_->wild_reader = &expr;
  bool takes_numbers = true;
  for (size_t k = 0; k < arguments.size(); ++k) {
    const Expr& argument = *expr.operands[k + 1];
    takes_numbers &= is_symbolic(*argument.type) && argument.type->kind != Type::kPointer;
    if (argument.type->kind != Type::kPointer || is_harmless_pointer(argument)) continue;
    if (effect != CallEffect::kReadsArguments && effect != CallEffect::kUsesArguments) continue;
    MemoryUse use{.certain = false, .address = arguments[k], .guard = guard_, .expr = &argument};
    item_->memory.push_back(use);
    use.writes = true;
    if (effect == CallEffect::kUsesArguments) item_->memory.push_back(use);
  }
  if (effect != CallEffect::kNone || keeps_order || !takes_numbers || !is_symbolic(*expr.type) ||
      expr.type->kind == Type::kPointer || arguments.size() > 9) {
    return unknown(expr);
  }
  std::string format = callee->name + "(";
  for (size_t k = 0; k < arguments.size(); ++k) {
    format += (k > 0 ? ", (" : "(") + plain_name(*expr.operands[k + 1]->type) + ")$" + std::to_string(k);
  }
  return note_risk(terms_.make({.kind = Atom::kApply,
                                .operands = arguments,
                                .type = expr.type,
                                .format = format + ")",
                                .may_fault = true,
                                .origin = &expr}));
}

Term Evaluator::builtin(const std::string& spelling, const Expr& expr, const std::vector<Term>& arguments) {
  const std::string name = spelling.starts_with("__builtin_") ? spelling.substr(10) : spelling;
  const bool copies = name == "memcpy" || name == "memmove";
  if ((copies || name == "memset") && arguments.size() == 3) {
    MemoryUse use{
        .address = arguments[1], .bytes = arguments[2], .guard = guard_, .expr = expr.operands[2].get()};
    if (copies) item_->memory.push_back(use);
    use.writes = true;
    use.address = arguments[0];
    use.expr = expr.operands[1].get();
    item_->memory.push_back(use);
    return arguments[0];
  }
  if (spelling == "__builtin_expect" && !arguments.empty()) return arguments[0];
  const auto is_integer = [](const ExprPtr& argument) { return argument->type->is_integer(); };
  if (!std::all_of(expr.operands.begin() + 1, expr.operands.end(), is_integer)) return kNone;
  if (arguments.size() == 1) {
    if (spelling == "__builtin_assume" ||
        (spelling == "llvm_assume" && scope_.program.form == InputForm::kLlvm)) {
      item_->promises.push_back({terms_.truth(arguments[0]), guard_});
      return Terms::kZero;
    }
    const bool is_abs = name == "abs" || name == "labs" || name == "llabs";
    if (!is_abs || !expr.type->is_integer()) return kNone;
    const Term number = convert(terms_, arguments[0], *expr.operands[1]->type, expr.type, expr);
    return terms_.extremum(Atom::kMax, number, terms_.scale(number, -1));
  }

  // These names mean what they say only where nothing declares them otherwise.
  if (arguments.size() != 2 || callee_of(expr)->storage != Variable::kFree || !expr.type->is_integer())
    return kNone;
  if (expr.operands[1]->type->is_signed != expr.operands[2]->type->is_signed) return kNone;
  if (name == "min" || name == "MIN" || name == "imin")
    return terms_.extremum(Atom::kMin, arguments[0], arguments[1]);
  if (name == "max" || name == "MAX" || name == "imax")
    return terms_.extremum(Atom::kMax, arguments[0], arguments[1]);
  const Int divisor = terms_.as_constant(arguments[1]).value_or(0);
  // CLooG and Omega each have their own names for rounded division.
  const bool rounds_up = name == "ceild" || name == "intCeil";
  if (divisor <= 0 || (!rounds_up && name != "floord" && name != "intFloor")) return kNone;
  return terms_.division(Atom::kFloor, terms_.add_constant(arguments[0], rounds_up ? divisor - 1 : 0),
                         divisor);
}

Term Evaluator::inlined(const Function& callee, const std::vector<Term>& arguments) {
  const auto is_number = [](const Variable* parameter) { return parameter->type->is_integer(); };
  if (inline_depth_ >= kInlineDepth || callee.parameters.size() != arguments.size() ||
      !std::ranges::all_of(callee.parameters, is_number)) {
    return kNone;
  }
  VariableMap<Term> bound;
  for (size_t k = 0; k < arguments.size(); ++k) bound[callee.parameters[k]] = arguments[k];
  std::swap(bound, arguments_);
  ++inline_depth_;
  Item inside{.node = item_->node};
  Item* const outside = std::exchange(item_, &inside);
  int budget = kInlinedBlocks;
  const Term result = returned_value(callee, callee.body.entry, budget);
  item_ = outside;
  --inline_depth_;
  std::swap(bound, arguments_);
  return inside.memory.empty() && inside.variables.empty() && !inside.calls ? result : kNone;
}

Term Evaluator::returned_value(const Function& callee, BlockId block, int& budget) {
  const Terminator& end = callee.blocks[block].terminator;
  // Only a body that computes with its own parameters alone, and folds in no macro.
  bool is_plain = --budget > 0 && callee.blocks[block].instructions.empty();
  for_each_expr(callee.blocks[block], [&](const Expr& part) {
    const bool is_foreign = part.kind == Expr::kVariable && part.type->kind != Type::kFunction &&
                            !arguments_.contains(part.variable);
    is_plain &= !is_foreign && assigned_by(part) == nullptr && part.kind != Expr::kOpaque;
  });
  for (const MacroFact& fact : scope_.program.macro_facts) {
    is_plain &= fact.range.file != callee.body.range.file || fact.range.begin < callee.body.range.begin ||
                fact.range.begin >= callee.body.range.end;
  }
  if (!is_plain) return kNone;
  if (end.kind == Terminator::kJump) return returned_value(callee, end.targets[0], budget);
  if (end.kind == Terminator::kReturn && end.value) return value(*end.value);
  if (end.kind != Terminator::kBranch) return kNone;
  const Term test = condition(*end.value);
  const Term then = returned_value(callee, end.targets[0], budget);
  const Term otherwise = returned_value(callee, end.targets[1], budget);
  return then == kNone || otherwise == kNone ? kNone : terms_.select(test, then, otherwise);
}

}  // namespace polyplay::model
