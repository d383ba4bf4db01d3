#include "model/symbolic/variables.h"

#include <algorithm>

namespace polyplay::model {
namespace {

bool is_decay(const Expr& expr) {
  return expr.kind == Expr::kCast && expr.operands[0]->type->kind == Type::kArray;
}

/// The variable that a subscript or member expression selects a part of, or null if it goes by a pointer.
const Variable* object_of(const Expr* place) {
  while (place->kind == Expr::kMember || (place->kind == Expr::kSubscript && is_decay(*place->operands[0]))) {
    place = place->kind == Expr::kMember ? place->operands[0].get() : place->operands[0]->operands[0].get();
  }
  return place->kind == Expr::kVariable ? place->variable : nullptr;
}

}  // namespace

std::vector<const Expr*> lengths_in(const Type& type) {
  std::vector<const Expr*> lengths;
  for (const Type* level = &type; level != nullptr; level = level->element.get()) {
    if (level->kind == Type::kArray && level->length) lengths.push_back(level->length.get());
  }
  return lengths;
}

void for_each_expr(const Expr& expr, const std::function<void(const Expr&)>& visit) {
  visit(expr);
  for (const ExprPtr& operand : expr.operands) for_each_expr(*operand, visit);
  const bool names_type = expr.kind == Expr::kCast && !expr.implicit;
  const Type* named = names_type                   ? expr.type.get()
                      : expr.kind == Expr::kSizeOf ? expr.operand_type.get()
                                                   : nullptr;
  if (named == nullptr) return;
  for (const Expr* length : lengths_in(*named)) for_each_expr(*length, visit);
}

void for_each_expr(const Block& block, const std::function<void(const Expr&)>& visit) {
  for (const Instruction& instruction : block.instructions) {
    if (instruction.declares != nullptr) {
      for (const Expr* length : lengths_in(*instruction.declares->type)) for_each_expr(*length, visit);
    }
    if (instruction.effect) for_each_expr(*instruction.effect, visit);
  }
  if (block.terminator.value) for_each_expr(*block.terminator.value, visit);
}

const Expr& without_casts(const Expr& expr) {
  const Expr* inner = &expr;
  while (inner->kind == Expr::kCast) inner = inner->operands[0].get();
  return *inner;
}

const Variable* assigned_by(const Expr& expr) {
  if (expr.kind != Expr::kAssign && expr.kind != Expr::kIncrement) return nullptr;
  return expr.operands[0]->kind == Expr::kVariable ? expr.operands[0]->variable : nullptr;
}

const Variable* callee_of(const Expr& call) {
  const Expr& callee = *call.operands[0];
  const bool direct = callee.kind == Expr::kVariable && callee.variable->type->kind != Type::kPointer;
  return direct ? callee.variable : nullptr;
}

CallFacts facts_of_call(const Program& program, const Expr& call) {
  const Variable* callee = callee_of(call);
  return callee != nullptr && callee->index < std::ssize(program.calls) ? program.calls[callee->index]
                                                                        : CallFacts{};
}

bool is_symbolic(const Type& type) {
  return (type.is_integer() && type.bits <= 64) || type.kind == Type::kPointer ||
         type.kind == Type::kFloating;
}

bool is_read_only(const Type& type) {
  return type.is_const || (type.kind == Type::kArray && is_read_only(*type.element));
}

FunctionFacts::FunctionFacts(const Function& function)
    : function_(function), predecessors_(function.blocks.size()) {
  for (BlockId id = 0; id < std::ssize(function.blocks); ++id) {
    const Block& block = function.blocks[id];
    for (const Instruction& instruction : block.instructions) {
      if (const Variable* declared = instruction.declares) {
        locals_.emplace(declared->name, declared);
        for (const Expr* length : lengths_in(*declared->type)) scan(*length, id, true, false);
        Touch& touch = uses_[declared].blocks[id];
        touch.kills = true;
        touch.declares_bare = !instruction.effect;
      }
      if (instruction.effect) scan(*instruction.effect, id, true, instruction.declares != nullptr);
    }
    if (block.terminator.value) scan(*block.terminator.value, id, true, false);
  }
  scan_pragmas(function.body);
  find_outlived_copies(function.body);
  std::vector<bool> reached(function.blocks.size());
  for (std::vector<BlockId> stack{function.body.entry}; !stack.empty();) {
    const BlockId id = stack.back();
    stack.pop_back();
    if (reached[id]) continue;
    reached[id] = true;
    for (const BlockId target : function.blocks[id].terminator.targets) {
      predecessors_[target].push_back(id);
      stack.push_back(target);
    }
  }
}

void FunctionFacts::scan_pragmas(const Construct& construct) {
  for (const Pragma& pragma : construct.pragmas) {
    for (const Variable* variable : pragma.reads) {
      Use& use = uses_[variable];
      use.last_mention = std::max(use.last_mention, pragma.range.begin);
      use.blocks[construct.entry].reads_first = true;
    }
  }
  for (const Construct& child : construct.children) scan_pragmas(child);
}

void FunctionFacts::find_outlived_copies(const Construct& construct) {
  for (const Pragma& pragma : construct.pragmas) {
    for (const Variable* variable : copies_under(construct, pragma))
      uses_[variable].outlives_copies |= is_read_from(variable, construct.exit);
  }
  for (const Construct& child : construct.children) find_outlived_copies(child);
}

Variables FunctionFacts::copies_under(const Construct& construct, const Pragma& pragma) const {
  Variables copies(pragma.privates.begin(), pragma.privates.end());
  if (pragma.privatises_all) {
    for (const auto& [variable, use] : uses_) {
      if (use.assignments.overlaps(construct.range)) copies.insert(variable);
    }
  }
  const auto add_iterators = [&](const auto& self, const Construct& inner, int loops) -> void {
    if (loops == 0) return;
    if (inner.kind == Construct::kFor) {
      for (const Instruction& start : function_.blocks[inner.entry].instructions) {
        if (start.declares == nullptr && assigned_by(*start.effect) != nullptr)
          copies.insert(assigned_by(*start.effect));
      }
    }
    for (const Construct& child : inner.children)
      self(self, child, loops - (inner.kind == Construct::kFor ? 1 : 0));
  };
  if (pragma.privatises_iterators) add_iterators(add_iterators, construct, pragma.loops);
  return copies;
}

void FunctionFacts::scan_place(const Expr& place, BlockId block, bool certain) {
  if (place.kind == Expr::kSubscript && is_decay(*place.operands[0])) {
    scan(*place.operands[0]->operands[0], block, certain, false);
    scan(*place.operands[1], block, certain, false);
    return;
  }
  for (const ExprPtr& operand : place.operands) scan(*operand, block, certain, false);
}

void FunctionFacts::scan(const Expr& expr, BlockId block, bool certain, bool declaration) {
  if (expr.kind == Expr::kVariable) {
    Use& use = uses_[expr.variable];
    use.last_mention = std::max(use.last_mention, expr.range.begin);
    use.blocks[block].reads_first |= !use.blocks[block].kills;
  } else if (const Variable* target = assigned_by(expr)) {
    if (expr.op != Op::kNone) scan(*expr.operands[0], block, certain, false);
    if (expr.kind == Expr::kAssign) scan(*expr.operands[1], block, certain, false);
    Use& use = uses_[target];
    use.last_mention = std::max(use.last_mention, expr.range.begin);
    use.values.push_back(expr.op == Op::kNone ? expr.operands[1].get() : nullptr);
    if (!declaration) use.assignments = join(use.assignments, expr.range);
    Touch& touch = use.blocks[block];
    touch.may_assign = true;
    touch.kills |= certain;
    touch.declares_bare &= !certain;
  } else if (expr.kind == Expr::kSubscript) {
    scan_place(expr, block, certain);
  } else {
    const bool takes_address = is_decay(expr) || expr.op == Op::kAddressOf;
    const bool chooses = expr.kind == Expr::kConditional || is_logical(expr.op);
    for (const ExprPtr& operand : expr.operands) {
      scan(*operand, block, certain && (!chooses || operand == expr.operands[0]), false);
      const Variable* object =
          takes_address || expr.kind == Expr::kOpaque ? object_of(operand.get()) : nullptr;
      if (object == nullptr) continue;
      Use& use = uses_[object];
      use.decays = join(use.decays, expr.range);
      use.escapes |= !is_decay(expr) || !expr.range.known() || !use.decays.contains(expr.range);
    }
    if (expr.kind == Expr::kCast && !expr.implicit) {
      for (const Expr* length : lengths_in(*expr.type)) scan(*length, block, certain, false);
    }
  }
}

const FunctionFacts::Use& FunctionFacts::use_of(const Variable* variable) const {
  static const Use kUnused;
  const auto found = uses_.find(variable);
  return found == uses_.end() ? kUnused : found->second;
}

bool FunctionFacts::is_exposed(const Variable* variable) const { return is_exposed_outside(variable, {}); }

bool FunctionFacts::is_exposed_outside(const Variable* variable, SourceRange range) const {
  const Use& use = use_of(variable);
  return variable->storage == Variable::kGlobal || variable->address_taken || use.escapes ||
         (use.decays.known() && !range.contains(use.decays));
}

bool FunctionFacts::is_constant(const Variable* variable) const {
  if (variable->type->is_volatile) return false;
  return variable->type->is_const || !is_assigned_outside(variable, {});
}

bool FunctionFacts::is_assigned_outside(const Variable* variable, SourceRange range) const {
  const SourceRange assignments = use_of(variable).assignments;
  return is_exposed(variable) || variable->may_be_written_unseen ||
         (assignments.known() && !range.contains(assignments));
}

std::vector<const Expr*> FunctionFacts::values_of(const Variable* variable) const {
  const std::vector<const Expr*>& values = use_of(variable).values;
  const bool is_complete = variable->storage == Variable::kLocal && !is_exposed(variable) &&
                           !variable->may_be_written_unseen && std::ranges::count(values, nullptr) == 0;
  return is_complete ? values : std::vector<const Expr*>{};
}

bool FunctionFacts::is_mentioned_after(const Variable* variable, int offset) const {
  return (variable->may_be_read_unseen && variable->scope.end > offset) ||
         use_of(variable).last_mention >= offset;
}

bool FunctionFacts::is_hidden(const Variable* variable, SourceRange where) const {
  const auto [first, last] = locals_.equal_range(variable->name);
  return std::any_of(first, last, [&](const auto& entry) {
    const Variable& other = *entry.second;
    return other.index > variable->index && other.range.begin < where.begin && other.scope.end >= where.end;
  });
}

bool FunctionFacts::declares(const std::string& name) const {
  return locals_.contains(name) || std::ranges::count(function_.parameters, name, &Variable::name) > 0;
}

bool FunctionFacts::is_live(const Variable* variable, BlockId block) const {
  return variable->storage == Variable::kFree || variable->may_be_read_unseen || is_exposed(variable) ||
         use_of(variable).outlives_copies || is_read_from(variable, block);
}

bool FunctionFacts::is_read_from(const Variable* variable, BlockId block) const {
  const Use& use = use_of(variable);
  std::set<BlockId> seen;
  for (std::vector<BlockId> stack{block}; !stack.empty();) {
    const BlockId id = stack.back();
    stack.pop_back();
    if (!seen.insert(id).second) continue;
    if (const auto touch = use.blocks.find(id); touch != use.blocks.end()) {
      if (touch->second.reads_first) return true;
      if (touch->second.kills) continue;
    }
    const std::vector<BlockId>& targets = function_.blocks[id].terminator.targets;
    stack.insert(stack.end(), targets.begin(), targets.end());
  }
  return false;
}

FunctionFacts::Initialised FunctionFacts::is_initialised(const Variable* variable, BlockId block) const {
  if (variable->storage != Variable::kLocal || is_exposed(variable)) return kAlways;
  const Use& use = use_of(variable);
  bool bare = false;
  bool assigned = variable->may_be_written_unseen;
  std::set<BlockId> seen;
  for (std::vector<BlockId> stack = predecessors_[block]; !stack.empty();) {
    const BlockId id = stack.back();
    stack.pop_back();
    if (!seen.insert(id).second) continue;
    if (const auto touch = use.blocks.find(id); touch != use.blocks.end()) {
      assigned |= touch->second.may_assign;
      bare |= touch->second.declares_bare;
      if (touch->second.kills) continue;
    }
    bare |= id == function_.body.entry;
    stack.insert(stack.end(), predecessors_[id].begin(), predecessors_[id].end());
  }
  return !assigned ? kNever : bare ? kSometimes : kAlways;
}

}  // namespace polyplay::model
