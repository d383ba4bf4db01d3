// Checks only what the later stages rely on; the rest is left to the user's compiler.
#include "frontend/c/typing.h"

#include <algorithm>

#include "frontend/c/types.h"
#include "frontend/preprocess/lexer.h"
#include "program/operators.h"
#include "support/limits.h"

namespace polyplay::frontend {
namespace {

bool is_unknown(const ExprPtr& expr) { return expr->type->kind == Type::kUnknown; }
bool is_pointer(const ExprPtr& expr) { return expr->type->kind == Type::kPointer; }

[[noreturn]] void fail_type(const ExprPtr& expr, const std::string& needed) {
  fail_input("wrong-type",
             "Expected " + needed + ", but " + ticked(to_c(*expr)) + " has type " +
                 ticked(declare(*expr->type, "")) + ".",
             expr->range);
}

void require_operand(const std::string& op, const ExprPtr& operand) {
  if (is_unknown(operand) || operand->type->is_integer()) return;
  if (op.find_first_of("%&|^~") != std::string::npos || op == "<<" || op == ">>") {
    fail_type(operand, "an integer for " + ticked(op));
  }
  if (operand->type->kind != Type::kFloating) fail_type(operand, "a number for " + ticked(op));
}

void require_target(const std::string& op, const ExprPtr& target) {
  const bool names_memory = target->kind == Expr::kVariable || target->kind == Expr::kSubscript ||
                            target->kind == Expr::kMember || target->kind == Expr::kOpaque ||
                            target->op == Op::kDereference;
  if (target->type->kind == Type::kArray || target->type->kind == Type::kFunction) {
    fail_type(target, "a variable or an array's element for " + ticked(op) + " to change");
  }
  if (names_memory) return;
  std::vector<std::string> notes;
  if (target->kind == Expr::kCall) notes = {"C writes an array's element as `A[i][j]`."};
  fail_input("not-assignable",
             "Expected a variable or an array's element for " + ticked(op) + " to change, but found " +
                 ticked(to_c(*target)) + ".",
             target->range, notes);
}

}  // namespace

bool is_integer_helper(std::string_view name) {
  return name == "min" || name == "max" || name == "MIN" || name == "MAX" || name == "floord" ||
         name == "ceild";
}

std::shared_ptr<Expr> ExprBuilder::make(Expr expr) {
  if (expr.kind == Expr::kUnary) expr.op = unary_operator(expr.text);
  if (expr.kind == Expr::kBinary) expr.op = binary_operator(expr.text);
  if (expr.kind == Expr::kAssign || expr.kind == Expr::kIncrement)
    expr.op = binary_operator(expr.text.substr(0, expr.text.size() - 1));
  expr.is_inlined = is_inlining;
  expr.height = std::max(expr.type->height, expr.operand_type ? expr.operand_type->height : 0) + 1;
  for (const ExprPtr& operand : expr.operands) expr.height = std::max(expr.height, operand->height + 1);
  check_limit(expr.height, limits::kExpressionHeight, "levels in one expression", expr.range);
  check_limit(++nodes_, limits::kExpressionNodes, "operators and operands", expr.range);
  return std::make_shared<Expr>(std::move(expr));
}

ExprPtr ExprBuilder::integer(long long value, TypePtr type, SourceRange range) {
  return make({.kind = Expr::kInteger, .type = std::move(type), .value = value, .range = range});
}

ExprPtr ExprBuilder::implicit_cast(const ExprPtr& expr, TypePtr type) {
  return make({.kind = Expr::kCast,
               .type = std::move(type),
               .operands = {expr},
               .implicit = true,
               .range = expr->range});
}

ExprPtr ExprBuilder::decay(const ExprPtr& expr) {
  if (expr->type->kind == Type::kArray) return implicit_cast(expr, pointer_to(expr->type->element));
  if (expr->type->kind == Type::kFunction) return implicit_cast(expr, pointer_to(expr->type));
  return expr;
}

ExprPtr ExprBuilder::convert(const ExprPtr& expr, const TypePtr& type) {
  ExprPtr value = decay(expr);
  const bool converts = is_arithmetic(*type) || type->kind == Type::kPointer;
  if (!converts || same_representation(*value->type, *type)) return value;
  return implicit_cast(value, unqualified(type));
}

ExprPtr ExprBuilder::promote(const ExprPtr& expr) {
  return expr->type->is_integer() || expr->type->is_dependent ? convert(expr, promoted(expr->type))
                                                              : decay(expr);
}

ExprPtr ExprBuilder::unary(const std::string& op, const ExprPtr& operand, SourceRange range) {
  ExprPtr value = operand;
  TypePtr type;
  if (op == "&") {
    type = pointer_to(operand->type);
  } else if (op == "*") {
    value = decay(operand);
    if (!is_pointer(value) && !is_unknown(value)) fail_type(value, "a pointer after `*`");
    type = is_pointer(value) ? value->type->element : unknown_type();
  } else if (op == "!") {
    value = decay(operand);
    type = int_type();
  } else {
    require_operand(op, operand);
    value = promote(operand);
    type = unqualified(value->type);
  }
  return make({.kind = Expr::kUnary, .type = type, .text = op, .operands = {value}, .range = range});
}

ExprPtr ExprBuilder::pointer_arithmetic(const std::string& op, const ExprPtr& left, const ExprPtr& right,
                                        SourceRange range) {
  std::vector<ExprPtr> operands = {promote(left), promote(right)};
  TypePtr type = pointer_to((is_pointer(left) ? left : right)->type->element);
  if (is_comparison(op)) {
    if (!is_pointer(left) || !is_pointer(right)) operands = {convert(left, type), convert(right, type)};
    type = int_type();
  } else if (op == "-" && is_pointer(left) && !right->type->is_integer()) {
    type = is_pointer(right) ? integer_type(64, true) : unknown_type();
  } else {
    const ExprPtr& offset = is_pointer(left) || op == "-" ? right : left;
    if (!offset->type->is_integer() && !is_unknown(offset))
      fail_type(offset, "an integer to move a pointer by");
  }
  return make({.kind = Expr::kBinary, .type = type, .text = op, .operands = operands, .range = range});
}

ExprPtr ExprBuilder::binary(const std::string& op, const ExprPtr& left, const ExprPtr& right,
                            SourceRange range) {
  ExprPtr a = decay(left);
  ExprPtr b = decay(right);
  TypePtr type = int_type();
  if (op == ",") {
    type = b->type;
  } else if ((is_pointer(a) || is_pointer(b)) && (op == "+" || op == "-" || is_comparison(op))) {
    return pointer_arithmetic(op, a, b, range);
  } else if (op != "&&" && op != "||") {
    require_operand(op, left);
    require_operand(op, right);
    const bool shifts = op == "<<" || op == ">>";
    const TypePtr common = shifts ? promoted(a->type) : common_type(a->type, b->type);
    a = convert(a, common);
    b = shifts ? promote(b) : convert(b, common);
    if (!is_comparison(op)) type = common;
  }
  return make({.kind = Expr::kBinary, .type = type, .text = op, .operands = {a, b}, .range = range});
}

ExprPtr ExprBuilder::assign(const std::string& op, const ExprPtr& target, const ExprPtr& value,
                            SourceRange range) {
  require_target(op, target);
  Expr expr{.kind = Expr::kAssign, .type = unqualified(target->type), .text = op, .range = range};
  if (op == "=") {
    if (expr.type->kind == Type::kFloating && is_pointer(decay(value))) fail_type(value, "a number");
    expr.operands = {target, convert(value, expr.type)};
  } else if (is_pointer(target)) {
    expr.operand_type = expr.type;
    expr.operands = {target, promote(value)};
  } else {
    const std::string operation = op.substr(0, op.size() - 1);
    require_operand(operation, target);
    require_operand(operation, value);
    expr.operand_type = op.size() == 3 ? promoted(expr.type) : common_type(expr.type, value->type);
    expr.operands = {target, convert(value, expr.operand_type)};
  }
  return make(std::move(expr));
}

ExprPtr ExprBuilder::increment(const std::string& op, const ExprPtr& target, bool postfix,
                               SourceRange range) {
  require_target(op, target);
  if (!is_pointer(target)) require_operand(op, target);
  return make({.kind = Expr::kIncrement,
               .type = unqualified(target->type),
               .text = op,
               .operands = {target},
               .postfix = postfix,
               .range = range});
}

ExprPtr ExprBuilder::conditional(const ExprPtr& test, const ExprPtr& then, const ExprPtr& otherwise,
                                 SourceRange range) {
  const ExprPtr a = decay(then);
  const ExprPtr b = decay(otherwise);
  TypePtr type = common_type(a->type, b->type);
  if (is_pointer(a) || is_pointer(b)) {
    const bool first = is_pointer(a) && !(is_pointer(b) && a->type->element->kind == Type::kVoid);
    type = pointer_to((first ? a : b)->type->element);
  } else if (a->type->kind == b->type->kind && !is_arithmetic(*a->type)) {
    type = unqualified(a->type);
  }
  return make({.kind = Expr::kConditional,
               .type = type,
               .operands = {decay(test), convert(a, type), convert(b, type)},
               .range = range});
}

ExprPtr ExprBuilder::cast(const ExprPtr& operand, TypePtr type, SourceRange range) {
  const ExprPtr value = operand->kind == Expr::kInitializer ? operand : decay(operand);
  return make({.kind = Expr::kCast, .type = std::move(type), .operands = {value}, .range = range});
}

ExprPtr ExprBuilder::subscript(const ExprPtr& base, const ExprPtr& index, SourceRange range) {
  ExprPtr pointer = decay(base);
  ExprPtr offset = decay(index);
  if (is_pointer(offset) && pointer->type->is_integer()) std::swap(pointer, offset);
  if (!is_pointer(pointer) && !is_unknown(pointer)) fail_type(base, "an array or a pointer before `[`");
  if (!offset->type->is_integer() && !is_unknown(offset)) fail_type(index, "an integer as a subscript");
  return make({.kind = Expr::kSubscript,
               .type = is_pointer(pointer) ? pointer->type->element : unknown_type(),
               .operands = {pointer, offset},
               .range = range});
}

const Field* ExprBuilder::find_field(const Record& record, const std::string& name) {
  std::map<std::string, const Field*>& fields = fields_[&record];
  if (fields.empty()) {
    for (const Field& field : record.fields) fields[field.name] = &field;
  }
  const auto found = fields.find(name);
  return found == fields.end() ? nullptr : found->second;
}

ExprPtr ExprBuilder::member(const ExprPtr& whole, const std::string& name, SourceRange range) {
  TypePtr type = unknown_type();
  if (whole->type->kind == Type::kRecord) {
    const Record& record = *whole->type->record;
    if (const Field* field = find_field(record, name)) {
      type = qualified(field->type, {whole->type->is_const, whole->type->is_volatile});
    } else if (!record.fields.empty()) {
      fail_input("unknown-member", ticked(declare(*whole->type, "")) + " has no member " + ticked(name) + ".",
                 range);
    }
  } else if (!is_unknown(whole)) {
    fail_type(whole, "a structure with a member " + ticked(name));
  }
  return make({.kind = Expr::kMember, .type = type, .text = name, .operands = {whole}, .range = range});
}

ExprPtr ExprBuilder::call(const ExprPtr& callee, const std::vector<ExprPtr>& arguments, SourceRange range) {
  const Type& function = is_pointer(callee) ? *callee->type->element : *callee->type;
  if (function.kind != Type::kFunction && function.kind != Type::kUnknown)
    fail_type(callee, "a function before `(`");
  Expr expr{.kind = Expr::kCall,
            .type = function.element ? unqualified(function.element) : unknown_type(),
            .operands = {callee},
            .range = range};
  const bool is_helper = callee->kind == Expr::kVariable && callee->variable->storage == Variable::kFree &&
                         is_integer_helper(callee->variable->name) && !arguments.empty();
  if (is_helper) {
    expr.type = arguments[0]->type;
    for (const ExprPtr& argument : arguments) expr.type = common_type(expr.type, argument->type);
  }
  for (size_t k = 0; k < arguments.size(); ++k) {
    expr.operands.push_back(is_helper                        ? convert(arguments[k], expr.type)
                            : k < function.parameters.size() ? convert(arguments[k], function.parameters[k])
                                                             : promote(arguments[k]));
  }
  return make(std::move(expr));
}

ExprPtr ExprBuilder::size_of(const TypePtr& type, SourceRange range) {
  if (const auto bytes = size_in_bytes(*type)) return integer(*bytes, size_type(), range);
  return make({.kind = Expr::kSizeOf, .type = size_type(), .operand_type = type, .range = range});
}

}  // namespace polyplay::frontend
