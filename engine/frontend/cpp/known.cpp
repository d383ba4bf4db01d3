// The test that a tree means in C++ what it would in C, which every tree must pass before a region can hold
// it.
#include "frontend/c/library.h"
#include "frontend/cpp/reader.h"

namespace polyplay::frontend::cpp {
namespace {

std::string quoted(const Expr& expr) { return ticked(to_c(expr)); }

bool is_row_of_vector(const Type& type) { return type.kind == Type::kArray && !type.length; }

}  // namespace

/// A `parent` that is the expression itself lets it be a whole structure.
void Reader::require_known(const Expr& expr, const Expr* parent) {
  spend();
  const Type& type = *expr.type;
  const bool awaits_types = frame_.is_bare && free_types_.empty();
  if (expr.kind == Expr::kOpaque ||
      (type.kind == Type::kUnknown && expr.kind != Expr::kInitializer && !awaits_types))
    not_read("polyplay does not know the type of " + quoted(expr) + ", and so what its operators do.",
             expr.range);
  if (const Path* path = path_of(expr)) {
    not_read("The object " + ticked(path->text.empty() ? path->name : path->text) +
                 " is used as a whole here, which may do anything.",
             expr.range);
  }
  if (type.kind == Type::kRecord) {
    const bool is_copied =
        parent &&
        (parent->kind == Expr::kCall || parent->kind == Expr::kInitializer ||
         (parent->kind == Expr::kAssign && parent->op == Op::kNone && parent->type->record == type.record));
    const bool is_place = parent && (parent == &expr || parent->kind == Expr::kMember ||
                                     (parent->op == Op::kAddressOf && class_of(type)->is_trivial));
    const bool is_statement = !parent && expr.kind == Expr::kAssign;
    if (!is_place && !((is_copied || is_statement) && is_trivial(type)))
      not_read("What this does with " + quoted(expr) + " may be an operator or a constructor of its class.",
               expr.range);
  }
  if (is_private_value(expr)) {
    not_read("A guard would need the private member behind " + ticked(expr.variable->name) +
                 ", and its class has no public function that gives it.",
             expr.range);
  }
  if (expr.kind == Expr::kAssign || expr.kind == Expr::kIncrement || expr.op == Op::kAddressOf)
    require_known_target(expr);
  if (!frame_.template_types.empty() && frame_.statement) note_requirements(type, frame_.statement_start);
  for (const ExprPtr& operand : expr.operands) require_known(*operand, &expr);
}

/// No region changes a stand-in, whether by its name or through a pointer.
void Reader::require_known_target(const Expr& change) const {
  const Expr& target = *change.operands[0];
  if (target.variable && target.variable->stand_in)
    not_read("A region cannot change " + quoted(target) + ", which says where an object's elements are.",
             change.range);
  if (change.op == Op::kAddressOf) {
    if (is_row_of_vector(*target.type))
      not_read("polyplay does not follow a pointer to a row of a vector.", change.range);
  } else if (target.type->kind == Type::kPointer && target.kind != Expr::kVariable) {
    not_read("A region of C++ cannot store a pointer in memory, where it may be a member of an object.",
             change.range);
  }
}

/// For an argument that the tree of a call holds several times, or evaluates only under a condition.
void Reader::require_repeatable(const Expr& expr) {
  constexpr int kMostNodes = 2000;
  int nodes = 0;
  for (std::vector<const Expr*> pending{&expr}; !pending.empty();) {
    const Expr& part = *pending.back();
    pending.pop_back();
    spend();
    if (++nodes > kMostNodes)
      not_read("This expression is too large once its calls are written out.", expr.range);
    const Variable* callee = part.kind == Expr::kCall ? part.operands[0]->variable : nullptr;
    const auto known =
        callee && !parsed_.traits.contains(callee->index) ? library_function(callee->name) : std::nullopt;
    if (part.kind == Expr::kAssign || part.kind == Expr::kIncrement || part.type->is_volatile ||
        (part.kind == Expr::kCall && !(known && known->effect == CallEffect::kNone)))
      not_read(quoted(part) + " may have an effect, so polyplay cannot write out the call round it.",
               part.range);
    for (const ExprPtr& operand : part.operands) pending.push_back(operand.get());
  }
}

/// A statement that a macro gives a part of is printed from its tree, which has lost some of C++'s types.
void Reader::require_own_text(const Expr& expr, size_t first) {
  const bool is_whole = in_.is_whole_since(first) && in_.marks_before(first + 1, in_.position()).empty();
  if (!is_whole && has_part(expr, [](const Expr& part) { return part.is_inlined; }))
    not_read("polyplay cannot follow an accessor in a statement that a macro gives only a part of.",
             expr.range);
}

}  // namespace polyplay::frontend::cpp
