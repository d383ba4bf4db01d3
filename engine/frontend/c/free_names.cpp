// Three passes: what must be an integer, what then holds floating values, and what is left in conditions.
#include "frontend/c/free_names.h"

#include <algorithm>

#include "frontend/c/types.h"
#include "frontend/c/typing.h"
#include "frontend/c/walk.h"
#include "program/operators.h"

namespace polyplay::frontend {
namespace {

struct Usage {
  int rank = 0;
  bool is_pointer = false;  ///< It is dereferenced, or stepped while it has subscripts.
  bool is_stepped = false;
  bool is_called = false;
  bool is_record = false;
  bool is_integer = false;
  bool is_floating = false;
  std::vector<const Expr*> values;  ///< Assigned to it.
  std::vector<Usage*> feeds;        ///< The names that it is assigned to.
};

class Inference {
 public:
  explicit Inference(const Program& program) : program_(program), usages_(program.variables.size()) {}

  FreeTypes run() {
    for (const Function& function : program_.functions) {
      for_each_node(function, [this](const Expr& expr) { note_shape(expr); });
      for (const Block& block : function.blocks) note_block(block);
    }
    for (const Variable& variable : program_.variables) {
      for (const Type* type = variable.type.get(); type; type = type->element.get()) {
        if (type->length) require_integer(*type->length, true);
      }
    }
    spread_integers();
    spread_floats();
    for (const Expr* test : tests_) {
      if (!looks_floating(*test)) require_integer(*test, false);
    }
    spread_integers();

    FreeTypes types;
    for (const Variable& variable : program_.variables) {
      if (variable.storage == Variable::kFree) types[variable.name] = type_of(usages_[variable.index]);
    }
    return types;
  }

 private:
  static TypePtr type_of(const Usage& usage) {
    TypePtr type = usage.is_record ? unknown_type() : usage.is_integer ? int_type() : floating_type(64);
    if (usage.is_called) return function_returning(type, {}, false);
    for (int k = usage.rank; k > 0; --k) {
      type = k == 1 && (usage.is_pointer || usage.is_stepped) ? pointer_to(type) : array_of(type, nullptr);
    }
    return type;
  }

  /// The free name that an expression is, or is an element or a result of, and under how many subscripts.
  std::pair<Usage*, int> root_of(const Expr& whole) {
    const Expr& expr = without_conversions(whole);
    if (expr.kind == Expr::kVariable) {
      return {expr.variable->storage == Variable::kFree ? &usages_[expr.variable->index] : nullptr, 0};
    }
    const bool indexes = expr.kind == Expr::kSubscript || expr.op == Op::kDereference;
    if (!indexes && expr.kind != Expr::kCall) return {nullptr, 0};
    const Expr* base = expr.operands[0].get();
    while (indexes &&
           (base->kind == Expr::kIncrement || (base->kind == Expr::kBinary && base->op == Op::kAdd))) {
      base = base->operands[0].get();
    }
    const auto [usage, rank] = root_of(*base);
    return {usage, rank + indexes};
  }

  static bool is_helper_call(const Expr& expr) {
    return expr.kind == Expr::kCall && expr.operands[0]->variable &&
           is_integer_helper(expr.operands[0]->variable->name);
  }

  /// Visits the operands whose type an arithmetic expression takes.
  static void for_each_leaf(const Expr& whole, const Visit& visit) {
    const Expr& expr = without_conversions(whole);
    const bool combines =
        expr.kind == Expr::kBinary || expr.kind == Expr::kAssign || expr.kind == Expr::kIncrement ||
        (expr.kind == Expr::kUnary && expr.op != Op::kDereference && expr.op != Op::kAddressOf);
    const bool skips_first = expr.kind == Expr::kConditional || is_helper_call(expr);
    if (!combines && !skips_first) return visit(expr);
    for (size_t k = skips_first; k < expr.operands.size(); ++k) {
      if (!is_comparison(without_conversions(*expr.operands[k]).op)) for_each_leaf(*expr.operands[k], visit);
    }
  }

  void require_integer(const Expr& expr, bool arrays_too) {
    for_each_leaf(expr, [&](const Expr& leaf) {
      Usage* usage = root_of(leaf).first;
      if (!usage || usage->is_integer || (!arrays_too && leaf.kind != Expr::kVariable)) return;
      if (leaf.kind == Expr::kVariable) {
        pending_.push_back(usage);
      } else {
        usage->is_integer = true;
      }
    });
  }

  void spread_integers() {
    while (!pending_.empty()) {
      Usage* usage = pending_.back();
      pending_.pop_back();
      if (usage->is_integer || usage->rank > 0) continue;  // An array's bare name is a pointer.
      usage->is_integer = true;
      for (const Expr* value : usage->values) {
        if (!has_floating_type(*value)) require_integer(*value, true);
      }
    }
  }

  static bool has_floating_type(const Expr& expr) {
    bool found = false;
    for_each_leaf(expr, [&](const Expr& leaf) { found |= leaf.type->kind == Type::kFloating; });
    return found;
  }

  bool looks_floating(const Expr& expr) {
    bool found = has_floating_type(expr);
    for_each_leaf(expr, [&](const Expr& leaf) {
      const Usage* usage = root_of(leaf).first;
      found |= usage && !usage->is_integer && (usage->is_floating || leaf.kind != Expr::kVariable);
    });
    return found;
  }

  void spread_floats() {
    std::vector<Usage*> found;
    for (Usage& usage : usages_) {
      if (std::ranges::any_of(usage.values, [&](const Expr* value) { return looks_floating(*value); }))
        found.push_back(&usage);
    }
    while (!found.empty()) {
      Usage* usage = found.back();
      found.pop_back();
      if (usage->is_floating || usage->is_integer) continue;
      usage->is_floating = true;
      found.insert(found.end(), usage->feeds.begin(), usage->feeds.end());
    }
  }

  void note_shape(const Expr& expr) {
    if (const auto [usage, rank] = root_of(expr); usage) {
      usage->rank = std::max(usage->rank, rank);
      usage->is_pointer |= expr.kind == Expr::kUnary && rank == 1;
      usage->is_called |= expr.kind == Expr::kCall;
    }
    if (expr.operands.empty()) return;
    Usage* first = root_of(*expr.operands[0]).first;
    if (expr.kind == Expr::kMember && first) first->is_record = true;
    if (expr.kind == Expr::kSubscript) require_integer(*expr.operands[1], true);
    if (expr.kind == Expr::kConditional) note_test(*expr.operands[0]);
    for (const Op op : {Op::kRemainder, Op::kShiftLeft, Op::kShiftRight, Op::kBitAnd, Op::kBitOr, Op::kBitXor,
                        Op::kComplement}) {
      if (expr.op == op) require_integer(expr, true);
    }
    if (expr.kind == Expr::kCall) note_call(expr);
    if (expr.kind == Expr::kAssign || expr.kind == Expr::kIncrement) note_change(expr, first);
  }

  void note_call(const Expr& call) {
    const std::vector<TypePtr>& parameters = call.operands[0]->type->parameters;
    for (size_t k = 0; k < parameters.size() && k + 1 < call.operands.size(); ++k) {
      const Expr& argument = without_conversions(*call.operands[k + 1]);
      if (parameters[k]->is_integer() && !has_floating_type(argument)) require_integer(argument, false);
      if (parameters[k]->kind != Type::kPointer) continue;
      if (const auto [usage, rank] = root_of(argument); usage && argument.kind != Expr::kCall) {
        usage->rank = std::max(usage->rank, rank + 1);
      }
    }
  }

  void note_change(const Expr& change, Usage* target) {
    const Expr& object = *change.operands[0];
    const Expr& value = *change.operands.back();
    if (object.kind != Expr::kVariable) return;
    if (object.type->is_integer() && !has_floating_type(value)) require_integer(value, false);
    if (!target) return;
    target->is_stepped = true;
    if (change.kind == Expr::kIncrement) return pending_.push_back(target);
    target->values.push_back(&value);
    for_each_leaf(value, [&](const Expr& leaf) {
      if (Usage* source = root_of(leaf).first) source->feeds.push_back(target);
    });
  }

  void note_test(const Expr& test) {
    if (!is_logical(test.op) && test.op != Op::kNot) return tests_.push_back(&test);
    for (const ExprPtr& operand : test.operands) note_test(*operand);
  }

  void note_block(const Block& block) {
    for (const Instruction& instruction : block.instructions) {
      const ExprPtr& effect = instruction.effect;
      if (instruction.in_loop_header && effect && !has_floating_type(*effect)) note_header(*effect);
    }
    const ExprPtr& value = block.terminator.value;
    if (block.terminator.kind == Terminator::kSwitch) require_integer(*value, true);
    if (block.terminator.kind != Terminator::kBranch) return;
    note_test(*value);
    // `k < row[i + 1]` bounds a counter, so `row` holds integers.
    const bool bounds = block.name == "for.cond" && is_comparison(value->op) && !has_floating_type(*value) &&
                        without_conversions(*value->operands[0]).kind == Expr::kVariable;
    if (bounds) require_integer(*value, true);
  }

  /// A start or a step. `sum = 0` and `sum += A[i]` may stand there too, and say nothing.
  void note_header(const Expr& effect) {
    if (effect.kind == Expr::kAssign && effect.operands[0]->type->is_integer()) require_integer(effect, true);
  }

  const Program& program_;
  std::vector<Usage> usages_;  ///< By Variable::index.
  std::vector<Usage*> pending_;
  std::vector<const Expr*> tests_;
};

}  // namespace

FreeTypes infer_free_types(const Program& program) { return Inference(program).run(); }

}  // namespace polyplay::frontend
