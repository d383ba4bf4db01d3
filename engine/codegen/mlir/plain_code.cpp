#include "codegen/mlir/plain_code.h"

#include <algorithm>
#include <stdexcept>

#include "codegen/mlir/fragments.h"
#include "program/mlir.h"
#include "support/sorting.h"

namespace polyplay::codegen::to_mlir {
namespace {

class Flattener {
 public:
  Flattener(const Frame& frame, const Nest& nest) : frame_(frame), next_symbol_(nest.next_symbol) {}

  PlainCode run(const Nest& nest, const std::vector<const Variable*>& kept) {
    for (int k = 0; k < std::ssize(frame_.inputs); ++k) {
      const Input& input = frame_.inputs[k];
      const auto is_its_result = [&](const IndexScan& scan) {
        return scan.least == input.name || scan.greatest == input.name;
      };
      const bool is_declared =
          !input.text.empty() || std::ranges::any_of(frame_.scop.index_scans, is_its_result);
      result_.variables[k] = {input.name, input.type.as_type(),
                              is_declared ? nullptr : outer_variable(input.name)};
      outer_[input.name] = k;
    }
    for (const Variable* variable : kept) add_outer(variable);
    result_.code = list(nest.code);
    return std::move(result_);
  }

 private:
  /// One that is in scope where the region starts, or that the region declares for later code.
  const Variable* outer_variable(const std::string& name) const {
    if (const Variable* variable = frame_.visible(name)) return variable;
    const SourceRange region = frame_.scop.placement.range;
    for (const Variable& variable : frame_.program.variables) {
      if (variable.name == name && region.contains(variable.range) && variable.scope.end > region.end)
        return &variable;
    }
    throw std::logic_error("nothing declares `" + name + "`");
  }

  int add_outer(const Variable* variable) {
    result_.variables[next_symbol_] = {variable->name, variable->type, variable};
    return outer_[variable->name] = next_symbol_++;
  }

  int symbol_of(const std::string& name) {
    if (const auto own = scope_.find(name); own != scope_.end()) return own->second;
    const auto known = outer_.find(name);
    return known == outer_.end() ? add_outer(outer_variable(name)) : known->second;
  }

  int declare(const std::string& name, const TypePtr& type) {
    result_.variables[next_symbol_] = {name, resolved(type)};
    return scope_[name] = next_symbol_++;
  }

  Value from_written(const Value& written) {
    const Expr& expr = *written.slot.expr;
    Value own{.op = expr.op, .type = expr.type};
    for (size_t k = expr.kind == Expr::kCall ? 1 : 0; k < written.operands.size(); ++k)
      own.operands.push_back(value(written.operands[k]));
    switch (expr.kind) {
      case Expr::kInteger:
        return index(constant(expr.value), expr.type);
      case Expr::kFloating:
        return number(expr.text);
      case Expr::kVariable:
        return declared(symbol_of(expr.variable->name));
      case Expr::kUnary:
        own.kind = Value::kUnary;
        return own;
      case Expr::kBinary: {
        own.kind = Value::kBinary;
        const std::map<int, std::string>& flags = frame_.program.mlir->flags;
        const auto next = flags.lower_bound(expr.operands[0]->range.end);
        if (next != flags.end() && next->first < expr.operands[1]->range.begin) own.text = next->second;
        return own;
      }
      case Expr::kAssign:
        own.kind = Value::kAssign;
        return own;
      case Expr::kConditional:
        own.kind = Value::kSelect;
        return own;
      case Expr::kCast:
        own.kind = Value::kCast;
        return expr.type->kind == Type::kPointer ? own.operands[0] : own;
      case Expr::kSubscript:
        own.kind = Value::kSubscript;
        return own;
      case Expr::kCall:
        own.kind = Value::kCall;
        own.text = to_c(without_conversions(*expr.operands[0]));
        return own;
      default:
        throw std::logic_error("the MLIR reader does not write `" + to_c(expr) + "`");
    }
  }

  Value value(const Value& given) {
    if (given.kind == Value::kWritten) return from_written(given);
    if (given.kind == Value::kName) return declared(symbol_of(given.text));
    if (given.kind == Value::kSymbol)
      return declared(renumbered_.contains(given.symbol) ? renumbered_.at(given.symbol) : given.symbol);
    if (given.kind == Value::kText) return fragment_as_tree(given.text);
    Value own{given.kind, given.op, {}, given.text, resolved(given.type), given.term};
    for (const Value& operand : given.operands) own.operands.push_back(value(operand));
    return own;
  }

  Value fragment_as_tree(const std::string& text) {
    for (const auto& [tag, type] : frame_.program.mlir->opaque_types) {
      if (text == "sizeof(" + tag + ")") return index(constant(type.bits / 8));
    }
    const std::optional<Value> tree = parse_fragment(text);
    bool dereferences = false;
    if (tree) for_each_node(*tree, [&](const Value& node) { dereferences |= node.op == Op::kDereference; });
    if (!tree || dereferences) throw unprintable("a guard on `" + text + "`", frame_.scop.placement.range);
    return value(*tree);
  }

  std::vector<Code> list(const std::vector<Code>& given, const std::vector<Value>& privates = {}) {
    const std::map<std::string, int> outside = scope_;
    std::vector<Code> all;
    all.reserve(privates.size() + given.size());
    for (const Value& variable : privates) all.push_back(private_copy(variable.text));
    for (const Code& code : given) add(code, all);
    scope_ = outside;
    return all;
  }

  Code private_copy(const std::string& name) {
    const int shared = symbol_of(name);
    const auto array = allocations_.find(shared);
    Code copy = array == allocations_.end() ? Code{.kind = Code::kDeclare} : array->second;
    copy.symbol = declare(name, result_.variables.at(shared).type);
    if (copy.kind == Code::kAllocate) allocations_[copy.symbol] = copy;
    return copy;
  }

  void add(const Code& given, std::vector<Code>& all) {
    if (given.kind == Code::kInstance) return add_instance(given, all);
    if (given.kind == Code::kBuildIf) {
      // MLIR has no macro that could give a tile size another value.
      for (const Code& code : given.otherwise) add(code, all);
      return;
    }
    Code own{.kind = given.kind,
             .value = given.value,
             .symbol = given.symbol,
             .is_on_heap = given.is_on_heap,
             .loop = given.loop,
             .last = given.last,
             .step = given.step,
             .descending = given.descending,
             .known = given.known,
             .mapping = {.threads = given.mapping.threads},
             .note = given.note};
    for (const Value& operand : given.values) own.values.push_back(value(operand));
    if (given.declares()) {
      own.symbol = declare_as(given);
      if (own.kind == Code::kAllocate) allocations_[own.symbol] = own;
    } else if (given.kind == Code::kFor || given.kind == Code::kLet) {
      result_.variables[given.symbol] = {given.name};
    }
    own.body = list(given.body, given.mapping.privates);
    own.otherwise = list(given.otherwise);
    all.push_back(std::move(own));
  }

  int declare_as(const Code& declaration) {
    if (declaration.symbol != 0) {
      result_.variables[next_symbol_] = {declaration.name, resolved(declaration.type)};
      return renumbered_[declaration.symbol] = next_symbol_++;
    }
    const auto input = outer_.find(declaration.name);
    const bool is_input = input != outer_.end() && input->second < kFirstLocalSymbol &&
                          !result_.variables.at(input->second).outer;
    return is_input ? input->second : declare(declaration.name, declaration.type);
  }

  void add_instance(const Code& instance, std::vector<Code>& all) {
    const Statement& statement = frame_.scop.statements[instance.statement];
    const Body& body = statement.body;
    if (body.has_jumps()) throw unprintable("this part of a loop or a branch on its own", statement.range);
    const size_t predicates = body.count_predicates();
    std::vector<Code> own;
    const std::map<std::string, int> outside = scope_;
    const Action& action = body.actions.at(predicates);
    if (action.kind != Action::kConstructs) own.push_back(evaluate(instance.values.at(predicates), instance));
    for (const Construct& construct : action.constructs) add_construct(construct, instance, own);
    scope_ = outside;
    for (size_t k = predicates; k-- > instance.hoisted;) {
      Value test = value(instance.values[k]);
      if (body.actions[k].kind == Action::kOnlyUnless) test = unary(Op::kNot, std::move(test));
      Code branch{.kind = Code::kIf,
                  .body = std::exchange(own, {}),
                  .values = {std::move(test)},
                  .statement = instance.statement};
      own.push_back(std::move(branch));
    }
    std::ranges::move(own, std::back_inserter(all));
  }

  Code evaluate(const Value& tree, const Code& instance) {
    return {.kind = Code::kEvaluate, .values = {value(tree)}, .statement = instance.statement};
  }

  /// Those that the construct evaluates itself, in the order of its text. Code that never runs has none.
  static std::vector<const Value*> own_trees(const Construct& construct, const Code& instance) {
    std::vector<const Value*> trees;
    for (const Value& tree : instance.values) {
      const SourceRange range = tree.slot.expr->range;
      const auto holds_it = [&](const Construct& part) { return part.range.contains(range); };
      if (holds_it(construct) && std::ranges::none_of(construct.children, holds_it)) trees.push_back(&tree);
    }
    sort_by(trees, [](const Value* tree) { return tree->slot.expr->range.begin; });
    return trees;
  }

  const Variable& variable_declared_by(const Construct& construct) const {
    for (const Variable& variable : frame_.program.variables) {
      if (construct.range.contains(variable.range) && variable.storage == Variable::kLocal) return variable;
    }
    throw std::logic_error("a declaration has no variable");
  }

  std::vector<Code> nested(const Construct& compound, const Code& instance) {
    const std::map<std::string, int> outside = scope_;
    std::vector<Code> all;
    for (const Construct& child : compound.children) add_construct(child, instance, all);
    scope_ = outside;
    return all;
  }

  void add_construct(const Construct& construct, const Code& instance, std::vector<Code>& all) {
    const std::vector<const Value*> trees = own_trees(construct, instance);
    Code own{.statement = instance.statement};
    if (construct.kind == Construct::kCompound) {
      all.push_back(block(nested(construct, instance)));
    } else if (construct.kind == Construct::kIf) {
      own.kind = Code::kIf;
      if (trees.empty()) return add_decided(construct, instance, all);
      own.values = {value(*trees[0])};
      own.body = nested(construct.children[0], instance);
      if (construct.children.size() > 1) own.otherwise = nested(construct.children[1], instance);
      all.push_back(std::move(own));
    } else if (construct.kind == Construct::kFor) {
      add_loop(construct, trees, instance, all);
    } else {
      if (construct.kind == Construct::kDeclaration) {
        const Variable& variable = variable_declared_by(construct);
        all.push_back({.kind = Code::kDeclare, .symbol = declare(variable.name, variable.type)});
      }
      for (const Value* tree : trees) all.push_back(evaluate(*tree, instance));
    }
  }

  /// A branch on a constant has no tree, and neither has any statement of the arm that is not taken.
  void add_decided(const Construct& branch, const Code& instance, std::vector<Code>& all) {
    for (const Construct& arm : branch.children) all.push_back(block(nested(arm, instance)));
  }

  /// The reader writes each loop as `for (T i = first; i < end; i += step)`.
  void add_loop(const Construct& construct, const std::vector<const Value*>& trees, const Code& instance,
                std::vector<Code>& all) {
    if (trees.empty()) return;
    if (trees.size() != 3) throw unprintable("this loop, whose body never ends", construct.range);
    const std::map<std::string, int> outside = scope_;
    const Variable& variable = variable_declared_by(construct);
    Code loop{
        .kind = Code::kFor, .symbol = declare(variable.name, variable.type), .statement = instance.statement};
    for (const size_t clause : {0, 2, 1}) loop.values.push_back(value(trees[clause]->operands.at(1)));
    loop.body = nested(construct.children[0], instance);
    scope_ = outside;
    all.push_back(std::move(loop));
  }

  const Frame& frame_;
  int next_symbol_;
  PlainCode result_;
  std::map<std::string, int> scope_;  ///< What the code has declared by its exact name.
  std::map<std::string, int> outer_;
  std::map<int, int> renumbered_;  ///< Copies of one piece of code may share a symbol.
  std::map<int, Code> allocations_;
};

}  // namespace

PlainCode make_plain(const Frame& frame, const Nest& nest, const std::vector<const Variable*>& kept) {
  return Flattener(frame, nest).run(nest, kept);
}

Error unprintable(const std::string& what, SourceRange range) {
  return {Failure::kInput, "no-mlir-form",
          "The new loops would need " + what + ", which polyplay cannot write in MLIR.", range};
}

}  // namespace polyplay::codegen::to_mlir
