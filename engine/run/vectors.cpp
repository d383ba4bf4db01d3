// The vector form of an inner loop. Each lane rounds as the scalar operation does, so results are the same.
#include <algorithm>

#include "run/inner_loop.h"

namespace polyplay::run {
namespace {

constexpr int kVectorLoad = 0x00;
constexpr int kVectorStore = 0x0B;

int lanes_of(const Type& element) { return 128 / element.bits; }

/// Operators of f32x4, which those of f64x2 follow in the same order.
int opcode_of(const std::string& name, const Type& element) {
  static const std::map<std::string, int> single = {{"fabs", 0xE0}, {"fabsf", 0xE0}, {"negate", 0xE1},
                                                    {"sqrt", 0xE3}, {"sqrtf", 0xE3}, {"+", 0xE4},
                                                    {"-", 0xE5},    {"*", 0xE6},     {"/", 0xE7}};
  const auto found = single.find(name);
  return found == single.end() ? -1 : found->second + (element.bits == 64 ? 12 : 0);
}

/// What opcode_of knows an operation by.
std::string operation_of(const Expr& expr) {
  if (expr.kind == Expr::kCall) return expr.operands.size() == 2 ? to_c(*expr.operands[0]) : "";
  if (expr.kind == Expr::kUnary) return expr.op == Op::kNegate ? "negate" : "";
  return expr.kind == Expr::kBinary || expr.kind == Expr::kAssign ? std::string(spelling_of(expr.op)) : "";
}

bool is_same(const Type& a, const Type& b) { return a.kind == b.kind && a.bits == b.bits; }

const Construct* loop_with_header(const Construct& construct, BlockId header) {
  if (construct.header == header) return &construct;
  for (const Construct& child : construct.children) {
    if (const Construct* found = loop_with_header(child, header)) return found;
  }
  return nullptr;
}

}  // namespace

bool InnerLoop::is_marked_simd(const model::FlowLoop& loop) const {
  const Site& site = compiler_.unit_.site;
  const Construct* construct =
      compiler_.is_site_ ? loop_with_header(site.function->body, loop.source_header) : nullptr;
  return construct && has_independent_lanes(directive_above(site.program.sources, *construct));
}

bool InnerLoop::is_vectorisable(const Expr& expr, const Type& element) const {
  if (!is_same(*expr.type, element)) return false;
  if (is_invariant(expr) || (expr.kind == Expr::kVariable && vector_locals_.contains(expr.variable)))
    return true;
  if (const auto cursor = compiler_.cursors_.find(&expr); cursor != compiler_.cursors_.end()) {
    return cursor->second.stride == 0 || cursor->second.stride == element.bits / 8;
  }
  if (expr.kind == Expr::kAssign || opcode_of(operation_of(expr), element) < 0) return false;
  if (expr.kind == Expr::kCall && compiler_.unit_.site.definition_of(*expr.operands[0]->variable))
    return false;
  return std::all_of(expr.operands.begin() + (expr.kind == Expr::kCall ? 1 : 0), expr.operands.end(),
                     [&](const ExprPtr& operand) { return is_vectorisable(*operand, element); });
}

/// The one type that the whole body computes in, or null if the loop has to stay scalar.
const Type* InnerLoop::vector_element() {
  if (steps_.size() != 1 || steps_[0].second != 1 || test_->kind != Expr::kBinary) return nullptr;
  if ((test_->op != Op::kLess && test_->op != Op::kLessEqual) || !is_invariant(*test_->operands[1]))
    return nullptr;
  const std::optional<Linear> counter = linear(*test_->operands[0]);
  if (!counter || counter->stride != 1) return nullptr;
  const Type* element = nullptr;
  for (const Instruction* instruction : body_) {
    if (derived_.contains(instruction->declares)) continue;
    const Variable* declared = instruction->declares;
    if (declared && (declared->type->kind != Type::kFloating || compiler_.lives_in_memory(*declared)))
      return nullptr;
    if (declared) vector_locals_[declared] = compiler_.new_local(wasm::Value::kV128);
    if (!instruction->effect) continue;
    const Expr& effect = *instruction->effect;
    if (effect.kind != Expr::kAssign) return nullptr;
    const Expr& target = *effect.operands[0];
    if (!element) element = target.type.get();
    const auto cursor = compiler_.cursors_.find(&target);
    const bool stays = cursor != compiler_.cursors_.end() && cursor->second.stride == 0;
    if (element->kind != Type::kFloating || stays || !is_vectorisable(target, *element) ||
        !is_vectorisable(*effect.operands[1], *element)) {
      return nullptr;
    }
  }
  return element;
}

void InnerLoop::vector_value(const Expr& expr, const Type& element) {
  const auto cursor = compiler_.cursors_.find(&expr);
  if (is_invariant(expr) || (cursor != compiler_.cursors_.end() && cursor->second.stride == 0)) {
    compiler_.value(expr);
    code_.op(wasm::kSimdPrefix, element.bits == 64 ? 0x14 : 0x13);  // splat
  } else if (expr.kind == Expr::kVariable) {
    code_.get(vector_locals_.at(expr.variable));
  } else if (cursor != compiler_.cursors_.end()) {
    const Compiler::Place place = compiler_.place(expr);
    code_.get(place.local).op(wasm::kSimdPrefix, kVectorLoad).memory_operand(place.offset);
  } else {
    for (size_t k = expr.kind == Expr::kCall ? 1 : 0; k < expr.operands.size(); ++k)
      vector_value(*expr.operands[k], element);
    code_.op(wasm::kSimdPrefix, opcode_of(operation_of(expr), element));
  }
}

void InnerLoop::vector_assignment(const Expr& effect, const Type& element) {
  const Expr& target = *effect.operands[0];
  const Expr& value = effect.op == Op::kNone ? *effect.operands[1] : effect;
  compiler_.temporaries_used_.clear();
  if (target.kind == Expr::kVariable) {
    vector_value(value, element);
    code_.set(vector_locals_.at(target.variable));
    return;
  }
  const Compiler::Place place = compiler_.place(target);
  code_.get(place.local);
  vector_value(value, element);
  code_.op(wasm::kSimdPrefix, kVectorStore).memory_operand(place.offset);
}

/// Runs while a whole vector of iterations is left.
void InnerLoop::vector_loop(const Type& element) {
  const Expr& counter = *test_->operands[0];
  const auto has_room = [&] {
    compiler_.value(counter);
    code_.constant(value_type(*counter.type), lanes_of(element) - 1);
    compiler_.operation(Op::kAdd, *counter.type);
    compiler_.value(*test_->operands[1]);
    compiler_.comparison(test_->op, *counter.type);
  };
  has_room();
  code_.open(wasm::kIf).open(wasm::kLoop);
  for (const Instruction* instruction : body_) {
    if (instruction->effect && !derived_.contains(instruction->declares))
      vector_assignment(*instruction->effect, element);
  }
  advance(lanes_of(element));
  has_room();
  code_.op(wasm::kBrIf, 0).op(wasm::kEnd).op(wasm::kEnd);
  ++compiler_.unit_.vector_loops;
}

}  // namespace polyplay::run
