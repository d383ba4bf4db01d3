// Bodies are summarised from the least effect upwards until nothing changes, which settles recursion too.
#include "frontend/facts/call_effects.h"

#include <algorithm>
#include <numeric>

#include "frontend/c/library.h"
#include "frontend/c/typing.h"
#include "frontend/c/walk.h"

namespace polyplay::frontend {
namespace {

/// Finds the effect of one body, given those of the functions that it calls.
class BodyEffect {
 public:
  BodyEffect(const Function& function, const std::vector<CallEffect>& effects)
      : function_(function), effects_(effects) {
    for_each_node(function, [this](const Expr& expr) {
      if (expr.kind == Expr::kAssign && expr.op == Op::kNone) reassigned_.insert(expr.operands[0]->variable);
    });
    for_each_root(function, [this](const Expr& root) { value(root); });
  }

  CallEffect effect() const {
    if (writes_ == kAnywhere || (writes_ == kArguments && reads_ == kAnywhere)) return CallEffect::kAnything;
    if (writes_ == kArguments) return CallEffect::kUsesArguments;
    if (reads_ == kAnywhere) return CallEffect::kReadsAnything;
    return reads_ == kArguments ? CallEffect::kReadsArguments : CallEffect::kNone;
  }

 private:
  /// Where an object lies. kPrivate is the function's own variables, and constants.
  enum Place { kPrivate, kArguments, kAnywhere };

  static bool is_object(const Expr& expr) {
    return expr.kind == Expr::kVariable || expr.kind == Expr::kSubscript || expr.kind == Expr::kMember ||
           expr.op == Op::kDereference;
  }

  /// Counts what finding the object reads.
  Place object(const Expr& expr) {
    if (expr.type->is_volatile) writes_ = kAnywhere;
    if (!is_object(expr)) {
      value(expr);
      return kPrivate;
    }
    if (expr.kind == Expr::kMember) return object(*expr.operands[0]);
    if (expr.kind == Expr::kSubscript) value(*expr.operands[1]);
    if (expr.kind != Expr::kVariable) return value(*expr.operands[0]);
    if (is_of_an_object(*expr.variable)) return kAnywhere;
    const Type* type = expr.type.get();
    while (type->kind == Type::kArray) type = type->element.get();
    const Variable::Storage storage = expr.variable->storage;
    const bool is_own = storage == Variable::kLocal || storage == Variable::kParameter;
    return is_own || type->is_const || type->kind == Type::kFunction ? kPrivate : kAnywhere;
  }

  /// Counts what evaluating the expression does. For a pointer, says where it points.
  Place value(const Expr& expr) {
    if (is_object(expr)) {
      const Place place = object(expr);
      reads_ = std::max(reads_, place);
      return expr.kind == Expr::kVariable ? target_of(*expr.variable) : kAnywhere;
    }
    if (expr.kind == Expr::kAssign || expr.kind == Expr::kIncrement) {
      const Place place = object(*expr.operands[0]);
      writes_ = std::max(writes_, place);
      if (expr.kind == Expr::kAssign) value(*expr.operands[1]);
      return expr.operands[0]->variable ? target_of(*expr.operands[0]->variable) : kAnywhere;
    }
    const bool takes_address = expr.op == Op::kAddressOf ||
                               (expr.kind == Expr::kCast && expr.operands[0]->type->kind == Type::kArray);
    if (takes_address) return object(*expr.operands[0]);
    if (expr.kind == Expr::kOpaque) writes_ = kAnywhere;
    if (expr.kind == Expr::kSizeOf) reads_ = kAnywhere;
    std::optional<Place> pointers;
    for (const ExprPtr& operand : expr.operands) {
      const Place place = value(*operand);
      const Type::Kind kind = operand->type->kind;
      if (kind == Type::kPointer || kind == Type::kUnknown)
        pointers = std::max(pointers.value_or(kPrivate), place);
    }
    if (expr.kind != Expr::kCall) return pointers.value_or(kAnywhere);
    call(expr, pointers.value_or(kPrivate));
    return kAnywhere;
  }

  /// Whether it stands for a part of a C++ object, which no argument of the call gives.
  bool is_of_an_object(const Variable& variable) const {
    return variable.stand_in && !variable.is_reference() &&
           std::ranges::count(function_.parameters, &variable) == 0;
  }

  Place target_of(const Variable& pointer) const {
    if (is_of_an_object(pointer)) return kAnywhere;
    const bool keeps_target = pointer.storage == Variable::kParameter &&
                              pointer.type->kind == Type::kPointer && !pointer.address_taken &&
                              !reassigned_.contains(&pointer);
    return keeps_target ? kArguments : kAnywhere;
  }

  void call(const Expr& expr, Place arguments) {
    const Variable* callee = callee_of(expr);
    const CallEffect effect = callee ? effects_[callee->index] : CallEffect::kAnything;
    if (effect == CallEffect::kAnything) writes_ = kAnywhere;
    if (effect == CallEffect::kReadsAnything) reads_ = kAnywhere;
    if (effect == CallEffect::kUsesArguments) writes_ = std::max(writes_, arguments);
    if (effect == CallEffect::kReadsArguments) reads_ = std::max(reads_, arguments);
  }

  const Function& function_;
  const std::vector<CallEffect>& effects_;
  std::set<const Variable*> reassigned_;
  Place reads_ = kPrivate;
  Place writes_ = kPrivate;
};

/// How the program calls one function.
struct Calls {
  std::set<size_t> callers;  ///< Indices in Program::functions.
  bool pass_pointers = false;
  bool only_for_value = true;  ///< Each is in a bare nest, which uses its value.
};

const Variable* called_for_effect(const Instruction& instruction) {
  const Expr* expr = instruction.effect.get();
  while (expr && expr->kind == Expr::kCast) expr = expr->operands[0].get();
  return expr ? callee_of(*expr) : nullptr;
}

std::vector<Calls> find_calls(const Program& program) {
  std::vector<Calls> calls(program.variables.size());
  for (size_t index = 0; index < program.functions.size(); ++index) {
    const Function& function = program.functions[index];
    for_each_node(function, [&](const Expr& expr) {
      const Variable* callee = callee_of(expr);
      if (!callee) return;
      Calls& found = calls[callee->index];
      found.callers.insert(index);
      found.only_for_value &= !function.name;
      found.pass_pointers |= std::ranges::any_of(
          expr.operands, [](const ExprPtr& e) { return e->type->kind == Type::kPointer; });
    });
    for (const Block& block : function.blocks) {
      for (const Instruction& instruction : block.instructions) {
        if (const Variable* callee = called_for_effect(instruction))
          calls[callee->index].only_for_value = false;
      }
    }
  }
  return calls;
}

/// Ends the blocks that call a function marked in `stops`. Returns whether the exit can still be reached.
bool cut_after_calls(Function& function, const std::vector<bool>& stops) {
  for (Block& block : function.blocks) {
    if (block.instructions.empty() || block.instructions.back().in_loop_header) continue;
    const Variable* callee = called_for_effect(block.instructions.back());
    if (callee && stops[callee->index]) {
      block.terminator = {.kind = Terminator::kUnreachable, .range = block.instructions.back().range};
    }
  }
  std::vector<bool> seen(function.blocks.size());
  for (std::vector<BlockId> pending = {function.body.entry}; !pending.empty();) {
    const BlockId id = pending.back();
    pending.pop_back();
    if (seen[id]) continue;
    seen[id] = true;
    const std::vector<BlockId>& targets = function.blocks[id].terminator.targets;
    pending.insert(pending.end(), targets.begin(), targets.end());
  }
  return seen[function.exit];
}

/// Passes the use of `errno` and of thread-local variables up from each function to its callers.
void find_hidden_state(Program& program, const std::vector<Calls>& calls) {
  const auto names_one = [&](std::initializer_list<const char*> names) {
    return std::ranges::any_of(names, [&](const char* name) { return program.names.contains(name); });
  };
  const bool has_pointer_to_errno =
      names_one({"__errno_location", "__error", "__errno", "_errno"}) ||
      std::ranges::any_of(program.variables, [](const Variable& one) {
        return one.name == "errno" && (one.address_taken || !one.type->is_volatile);
      });
  program.reads_errno = has_pointer_to_errno || names_one({"errno", "perror"});
  program.uses_float_environment =
      names_one({"fesetround", "feclearexcept", "fetestexcept", "fesetenv", "feholdexcept"});

  std::vector<CallFacts>& facts = program.calls;
  for (const Function& function : program.functions) {
    for_each_node(function, [&](const Expr& expr) {
      if (function.name && expr.variable && expr.variable->is_thread_local)
        facts[function.name->index].thread_local_use = expr.variable;
    });
  }
  std::vector<size_t> pending(facts.size());
  std::iota(pending.begin(), pending.end(), 0);
  while (!pending.empty()) {
    const CallFacts callee = facts[pending.back()];
    const std::set<size_t>& callers = calls[pending.back()].callers;
    pending.pop_back();
    for (const size_t caller : callers) {
      const Variable* name = program.functions[caller].name;
      if (!name) continue;
      CallFacts& own = facts[name->index];
      if ((own.sets_errno || !callee.sets_errno) && (own.thread_local_use || !callee.thread_local_use))
        continue;
      own.sets_errno |= callee.sets_errno;
      if (!own.thread_local_use) own.thread_local_use = callee.thread_local_use;
      pending.push_back(name->index);
    }
  }
  // A load through any pointer may then be one of `errno`.
  for (CallFacts& one : facts) {
    if (one.sets_errno && has_pointer_to_errno) one.effect = CallEffect::kAnything;
  }
}

}  // namespace

void find_call_effects(Program& program, const Parsed& parsed, const ReadOptions& options) {
  const std::vector<Calls> calls = find_calls(program);
  program.calls.assign(program.variables.size(), {});
  std::vector<CallEffect> effects(program.variables.size(), CallEffect::kAnything);
  std::vector<bool> stops(effects.size());
  std::vector<bool> promised(effects.size());
  for (const Variable& function : program.variables) {
    if (function.type->kind != Type::kFunction) continue;
    const int index = function.index;
    const FunctionTraits traits = parsed.traits.contains(index) ? parsed.traits.at(index) : FunctionTraits{};
    auto known = traits.is_defined || function.is_alias ? std::nullopt : library_function(function.name);
    if (known && !can_be(*known, *function.type)) known.reset();
    stops[index] = traits.never_returns || (known && !known->returns);
    const bool presumed = function.storage == Variable::kFree &&
                          (calls[index].only_for_value || is_integer_helper(function.name));
    promised[index] = traits.is_const || presumed || options.pure.contains(function.name);
    program.calls[index].is_presumed_pure = presumed && !options.pure.contains(function.name);
    program.calls[index].sets_errno = known && known->sets_errno;
    program.calls[index].allocates =
        known && (function.name == "malloc" || function.name == "calloc" || function.name == "aligned_alloc");
    program.calls[index].is_library = known.has_value();
    program.calls[index].frees = known && function.name == "free";
    if (traits.is_pure) effects[index] = CallEffect::kReadsAnything;
    if (known) effects[index] = known->effect;
    if (promised[index])
      effects[index] = calls[index].pass_pointers ? CallEffect::kReadsArguments : CallEffect::kNone;
  }

  const std::vector<CallEffect> declared = effects;
  std::set<size_t> pending;
  for (size_t index = 0; index < program.functions.size(); ++index) {
    const Variable* name = program.functions[index].name;
    if (name && !name->is_weak && !promised[name->index]) effects[name->index] = CallEffect::kNone;
    pending.insert(index);
  }
  // In rounds, so that a caller of many functions is not summarised again after each.
  for (size_t next = 0; !pending.empty(); ++next) {
    next = pending.extract(next > *pending.rbegin() ? pending.begin() : pending.lower_bound(next)).value();
    Function& function = program.functions[next];
    const bool returns = cut_after_calls(function, stops);
    if (!function.name || function.name->is_weak) continue;
    const int index = function.name->index;
    CallEffect effect = promised[index] ? effects[index]
                        : returns       ? BodyEffect(function, effects).effect()
                                        : CallEffect::kAnything;
    if (declared[index] == CallEffect::kReadsAnything && effect > CallEffect::kReadsArguments)
      effect = declared[index];
    effect = std::max(effect, effects[index]);
    if (effect == effects[index] && (returns || stops[index])) continue;
    effects[index] = effect;
    stops[index] = stops[index] || !returns;
    pending.insert(calls[index].callers.begin(), calls[index].callers.end());
  }
  for (size_t index = 0; index < effects.size(); ++index) program.calls[index].effect = effects[index];
  find_hidden_state(program, calls);
}

}  // namespace polyplay::frontend
