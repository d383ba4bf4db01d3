#include "codegen/vectors/statements.h"

#include <algorithm>

#include "codegen/ir/instance.h"
#include "codegen/vectors/builder.h"

namespace polyplay::codegen {

namespace {

using VectorVariables = std::map<const Variable*, Lanewise>;

LaneType type_of(const Value& node) { return lane_type_of(*node.slot.expr->type).value(); }

class StatementWriter {
 public:
  StatementWriter(VectorContext& context, const Code& instance, int lanes, VectorVariables variables,
                  const std::vector<HeldVector>& held)
      : context_(context),
        instance_(instance),
        lanes_(lanes),
        variables_(std::move(variables)),
        held_(held),
        out_(context, lanes) {}

  std::vector<Code> write(const VectorForm& form) && {
    for (const Variable* own : form.own) {
      const LaneType type = lane_type_of(*own->type).value();
      variables_[own] = out_.variable(own->name + "_v", type, context_.types.zero(type, lanes_));
    }
    write(form.effects, std::nullopt);
    return std::move(out_).code();
  }

 private:
  void write(const std::vector<Effect>& effects, const Mask& mask) {
    for (const Effect& effect : effects) {
      const Value tree = part_of(instance_, effect.tree);
      if (!effect.is_test) {
        assign(tree, mask);
        continue;
      }
      const Lanewise holds = out_.kept(test(tree, mask), "mask");
      write(effect.then, out_.narrowed(mask, holds));
      write(effect.otherwise, out_.narrowed(mask, complement(holds)));
    }
  }

  static Lanewise complement(const Lanewise& vector) {
    return {unary(Op::kComplement, vector.value), vector.type};
  }

  /// The variable that stands for the operand, if one does.
  std::optional<Lanewise> variable_for(const Value& node, const std::optional<Reference>& reference) const {
    const Expr& expr = *node.slot.expr;
    if (const auto own = variables_.find(expr.variable);
        expr.kind == Expr::kVariable && own != variables_.end())
      return own->second;
    for (const HeldVector& one : held_) {
      if (reference == one.reference && one.lanes == lanes_) return Lanewise{one.variable, type_of(node)};
    }
    return std::nullopt;
  }

  bool is_uniform(const Value& value) const {
    bool uniform = true;
    for_each_node(value, [&](const Value& node) {
      const Expr* expr = node.slot.expr;
      uniform &= !(node.kind == Value::kIndex && uses_any(node.term, {context_.lane})) &&
                 !(expr && (expr->kind == Expr::kCall || variables_.contains(expr->variable)));
    });
    return uniform;
  }

  Lanewise scalar(const Value& node) const {
    const TypePtr plain = context_.types.scalar(type_of(node));
    return {node.slot.expr->type->spelling == plain->spelling ? node : cast(plain, node), type_of(node),
            false};
  }

  Lanewise read(const Value& node, const Mask& mask) {
    const Expr& expr = *node.slot.expr;
    const std::optional<Reference> reference = context_.reference_of(instance_, expr);
    if (const std::optional<Lanewise> variable = variable_for(node, reference)) return *variable;
    const bool is_safe =
        !mask || !is_element(expr) || (reference && std::ranges::count(loaded_, *reference) > 0);
    if (!mask && reference) loaded_.push_back(*reference);
    if (is_safe && is_uniform(node)) return scalar(node);
    if (is_safe && !expr.is_copy && reference && context_.is_contiguous(*reference) &&
        !has_vector_subscript(node))
      return out_.in_memory(node, type_of(node));
    return out_.gather(node, type_of(node), is_safe ? std::nullopt : mask);
  }

  bool has_vector_subscript(const Value& element) const {
    bool found = false;
    for_each_node(element, [&](const Value& node) {
      found |= node.slot.expr && variables_.contains(node.slot.expr->variable);
    });
    return found;
  }

  void assign(const Value& tree, const Mask& mask) {
    const Expr& expr = *tree.slot.expr;
    const Value& target = tree.operands[0];
    const LaneType type = type_of(target);
    Lanewise result = value(tree.operands[1], mask);
    const std::optional<Reference> reference = context_.reference_of(instance_, *target.slot.expr);
    const std::optional<Lanewise> variable = variable_for(target, reference);
    std::optional<Lanewise> whole = variable;
    if (!whole && reference && context_.is_contiguous(*reference) && !has_vector_subscript(target))
      whole = out_.in_memory(target, type);

    if (expr.op != Op::kNone) {
      const LaneType computed = lane_type_of(*expr.operand_type).value();
      if (whole && !mask && computed == type) return out_.assign(*whole, out_.convert(result, type), expr.op);
      result = arithmetic(out_.convert(read(target, mask), computed), expr.op, result, mask);
    }
    result = convert(result, type, mask);
    if (whole && !mask) return out_.assign(*whole, result);
    if (variable && mask) return out_.assign(*variable, out_.blend(*mask, result, *variable));
    out_.scatter(target, result, mask);
  }

  /// A floating number that no integer holds has no conversion to one.
  Lanewise convert(const Lanewise& operand, LaneType type, const Mask& mask) {
    if (!mask || operand.type.kind != LaneType::kFloating || type.kind == LaneType::kFloating)
      return out_.convert(operand, type);
    return out_.gather(cast(context_.types.scalar(type), out_.in_lane(operand)), type, mask);
  }

  Lanewise arithmetic(const Lanewise& left, Op op, Lanewise right, const Mask& mask) {
    right = out_.convert(right, left.type);  // Only the count of a shift has a type of its own.
    if (!mask || left.type.kind == LaneType::kFloating) return out_.arithmetic(left, op, right);
    if (op == Op::kDivide || op == Op::kRemainder || precedence_of(op) == kBitShift) {
      Value first = out_.in_lane(left);
      return out_.gather(binary(std::move(first), op, out_.in_lane(right)), left.type, mask);
    }
    const LaneType wrapping{LaneType::kUnsigned, left.type.bits};
    return out_.reinterpret(
        out_.arithmetic(out_.reinterpret(left, wrapping), op, out_.reinterpret(right, wrapping)), left.type);
  }

  /// What it says of a lane that is off means nothing.
  Lanewise test(const Value& node, const Mask& mask) {
    const Op op = node.kind == Value::kWritten ? node.slot.expr->op : Op::kNone;
    if (op == Op::kNot) return complement(test(node.operands[0], mask));
    if (is_logical(op)) {
      const Lanewise first = out_.kept(test(node.operands[0], mask), "mask");
      const Lanewise second =
          test(node.operands[1], out_.narrowed(mask, op == Op::kAnd ? first : complement(first)));
      return out_.arithmetic(first, op == Op::kAnd ? Op::kBitAnd : Op::kBitOr,
                             out_.convert(second, first.type));
    }
    if (!is_comparison(op)) {
      const Lanewise tested = out_.broadcast(value(node, mask));
      return out_.compare(tested, Op::kNotEqual, {context_.types.zero(tested.type, lanes_), tested.type});
    }
    const Lanewise left = value(node.operands[0], mask);
    return out_.compare(left, op, value(node.operands[1], mask));
  }

  Lanewise value(const Value& node, const Mask& mask) {
    const Expr& expr = *node.slot.expr;
    if (node.kind != Value::kWritten || node.operands.empty() || is_element(expr)) return read(node, mask);
    const LaneType type = type_of(node);
    if (expr.kind == Expr::kCast) return convert(value(node.operands[0], mask), type, mask);
    if (!mask && is_uniform(node)) return scalar(node);
    if (expr.kind == Expr::kConditional) {
      const Lanewise holds = out_.kept(test(node.operands[0], mask), "mask");
      const Lanewise then = value(node.operands[1], out_.narrowed(mask, holds));
      return out_.blend(holds, then, value(node.operands[2], out_.narrowed(mask, complement(holds))));
    }
    if (expr.kind == Expr::kCall) {
      std::vector<Value> arguments;
      for (size_t k = 1; k < node.operands.size(); ++k)
        arguments.push_back(out_.in_lane(value(node.operands[k], mask)));
      return out_.gather(call(expr.operands[0]->variable->name, std::move(arguments)), type, mask);
    }
    if (expr.op == Op::kNot || is_logical(expr.op) || is_comparison(expr.op))
      return {unary(Op::kNegate, out_.convert(test(node, mask), type).value), type};
    const Lanewise first = value(node.operands[0], mask);
    if (expr.kind == Expr::kBinary) return arithmetic(first, expr.op, value(node.operands[1], mask), mask);
    if (expr.op == Op::kNegate && mask && type.kind == LaneType::kSigned)
      return arithmetic({context_.types.zero(type, lanes_), type}, Op::kSubtract, first, mask);
    return {unary(expr.op, first.value), type, first.is_vector};
  }

  VectorContext& context_;
  const Code& instance_;
  int lanes_;
  VectorVariables variables_;
  const std::vector<HeldVector>& held_;
  VectorBuilder out_;
  std::vector<Reference> loaded_;  ///< In all lanes.
};

}  // namespace

Code write_with_vectors(VectorContext& context, Code vector_loop, const std::vector<HeldVector>& held) {
  const int lanes = VectorContext::lanes_of(vector_loop);
  VectorBuilder out(context, lanes);
  VectorVariables variables;
  for (const Variable* variable : context.privates_of(*vector_loop.loop)) {
    const LaneType type = lane_type_of(*variable->type).value();
    variables[variable] = out.variable(variable->name + "_v", type, context.types.zero(type, lanes));
  }
  for (Code& code : vector_loop.body) {
    const VectorForm* form = context.form_of(code, *vector_loop.loop);
    std::vector<Code> alone{std::move(code)};
    rewrite_inside_out(alone, [&](Code& part) {
      if (part.kind != Code::kInstance) return;
      for (const Variable* variable : context.frame.scop.statements[part.statement].body.variables) {
        if (variables.contains(variable)) keep_in(part, *variable, out.in_lane(variables.at(variable)));
      }
    });
    if (!form) {
      out.add(context.for_each_lane(lanes, std::move(alone[0])));
      continue;
    }
    Code written = block(StatementWriter(context, alone[0], lanes, variables, held).write(*form));
    written.comments = std::move(alone[0].comments);
    written.statement = alone[0].statement;
    out.add(std::move(written));
  }
  return block(std::move(out).code());
}

}  // namespace polyplay::codegen
