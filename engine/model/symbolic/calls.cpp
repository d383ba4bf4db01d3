// What a call yields and touches: memory intrinsics, integer helpers such as `min`, functions of the same
// file by their summaries, and all others by their CallEffect.
#include <algorithm>

#include "model/symbolic/call_site.h"
#include "model/symbolic/evaluator.h"

namespace polyplay::model {
namespace {

bool is_harmless_pointer(const Expr& argument) {
  const Expr& inner = without_casts(argument);
  return inner.kind == Expr::kString || inner.kind == Expr::kInteger || inner.type->kind == Type::kFunction;
}

}  // namespace

Term Evaluator::call(const Expr& expr) {
  const Variable* callee = callee_of(expr);
  if (callee == nullptr) value(*expr.operands[0]);
  std::vector<Term> arguments;
  for (size_t k = 1; k < expr.operands.size(); ++k) arguments.push_back(argument_value(*expr.operands[k]));

  const Program& program = scope_.program;
  const CallFacts facts = facts_of_call(program, expr);
  const CallEffect effect = facts.effect;
  if (callee != nullptr) {
    const auto body = std::ranges::find(program.functions, callee, &Function::name);
    if ((body == program.functions.end() && effect != CallEffect::kAnything) ||
        callee->name == "llvm_assume") {
      if (const Term known = builtin(callee->name, expr, arguments); known != kNone) return known;
    } else if (const std::optional<Term> known = summarised(expr, arguments)) {
      return *known;
    }
  }

  item_->calls = true;
  const bool keeps_order = facts.sets_errno && program.reads_errno;
  if (keeps_order) item_->ordered = &expr;
  if (effect == CallEffect::kAnything) item_->wild_writer = item_->ordered = &expr;
  if (effect == CallEffect::kAnything || effect == CallEffect::kReadsAnything) item_->wild_reader = &expr;
  for (size_t k = 0; k < arguments.size(); ++k) {
    const Expr& argument = *expr.operands[k + 1];
    if (argument.type->kind != Type::kPointer || is_harmless_pointer(argument)) continue;
    if (effect != CallEffect::kReadsArguments && effect != CallEffect::kUsesArguments) continue;
    MemoryUse use{.certain = false, .address = arguments[k], .guard = guard_, .expr = &argument};
    item_->memory.push_back(use);
    use.writes = true;
    if (effect == CallEffect::kUsesArguments) item_->memory.push_back(use);
  }
  return keeps_order ? unknown(expr) : pure_value(expr, arguments);
}

/// For a structure this is its address, which is where a helper's copy of it has its values from.
Term Evaluator::argument_value(const Expr& argument) {
  const bool is_object = argument.kind == Expr::kVariable || argument.kind == Expr::kSubscript ||
                         argument.kind == Expr::kMember || argument.kind == Expr::kUnary;
  if (argument.type->kind != Type::kRecord || !is_object) return value(argument);
  const Place where = place(argument);
  read(where, argument);
  return where.is_volatile ? unknown(argument) : address(where);
}

/// The call as one value that C can compute from its arguments, if it is a pure function of numbers.
Term Evaluator::pure_value(const Expr& expr, const std::vector<Term>& arguments) {
  const auto is_number = [](const Type& type) { return is_symbolic(type) && type.kind != Type::kPointer; };
  const bool takes_numbers = std::all_of(expr.operands.begin() + 1, expr.operands.end(),
                                         [&](const ExprPtr& argument) { return is_number(*argument->type); });
  if (facts_of_call(scope_.program, expr).effect != CallEffect::kNone || !takes_numbers ||
      !is_number(*expr.type) || arguments.size() > 9) {
    return unknown(expr);
  }
  // In C++, the name alone may mean another function where the region is, or for the types of a template.
  if (scope_.program.form == InputForm::kCpp && (callee_of(expr)->hides_another || expr.type->is_dependent))
    return unknown(expr);
  std::string format = callee_of(expr)->name + "(";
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
  const bool is_readers = scope_.program.mlir && (name == "min" || name == "max" || name == "floord");
  if (arguments.size() != 2 || (callee_of(expr)->storage != Variable::kFree && !is_readers) ||
      !expr.type->is_integer())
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

/// Adds a use of a helper's, unless the item has it already.
void Evaluator::add_use(const MemoryUse& use, const Guarded& risk) {
  const auto covers = [&](const MemoryUse& other) {
    return other.value == use.value && (other.guard == use.guard || other.guard == Terms::kOne);
  };
  const bool is_load = use.value != kNone && terms_.as(Atom::kLoad, use.value) != nullptr;
  if (use.guard == Terms::kZero || (is_load && std::ranges::any_of(item_->memory, covers))) return;
  item_->memory.push_back(use);
  if (is_load) item_->risky.push_back(risk);
}

std::optional<Term> Evaluator::summarised(const Expr& call, const std::vector<Term>& arguments) {
  const Summary* summary = trace_.summary_of(call);
  if (summary != nullptr && summary->writes &&
      CallSite(trace_, *summary, call, item_->node, arguments, *values_).has_unchecked_load())
    summary = scope_.summaries.with_varying_loads(scope_, *summary);
  if (summary == nullptr) return std::nullopt;
  for (const Function* helper : summary->read) {
    if (std::ranges::count(trace_.helpers, helper) == 0) trace_.helpers.push_back(helper);
  }

  CallSite site(trace_, *summary, call, item_->node, arguments, *values_);
  const Term result = site.translate(summary->result);
  const bool is_result_known = result != kNone && !site.has_lost_a_value();
  const bool follows_store = std::ranges::any_of(item_->memory, &MemoryUse::writes);
  for (const Summary::Use& own : summary->uses) {
    MemoryUse use = site.translate(own.memory);
    // The argument itself has been read whole. A field matters only as a value that may be a parameter.
    if (own.is_of_copy && terms_.as(Atom::kLoad, use.value == kNone ? Terms::kZero : use.value) == nullptr)
      continue;
    if (own.is_of_copy && terms_.base_of(use.address) == kNone && !terms_.is_fixed(use.value)) continue;
    use.guard = terms_.select(guard_, use.guard, Terms::kZero);
    add_use(use, {use.value, use.guard, trace_.stops.size() + own.stops_before,
                  follows_store || own.follows_store});
  }
  for (const Term stop : summary->stops) {
    const Term guard = terms_.select(guard_, site.translate(stop), Terms::kZero);
    trace_.stops.push_back({item_->node, guard, &call});
  }
  item_->calls |= !is_result_known || summary->writes;
  if (is_result_known) return result;
  const bool is_fixed = std::ranges::all_of(arguments, [&](Term one) { return terms_.is_fixed(one); });
  if (result == kNone || is_fixed) return pure_value(call, arguments);
  return call.type->kind == Type::kPointer && terms_.base_of(result) == kNone ? unknown(call) : result;
}

}  // namespace polyplay::model
