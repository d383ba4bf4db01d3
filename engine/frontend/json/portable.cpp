// Copies what it is asked for, and remembers what that needed.
#include "frontend/json/portable.h"

#include "frontend/c/types.h"
#include "frontend/preprocess/lexer.h"
#include "support/limits.h"

namespace polyplay::frontend {
namespace {

[[noreturn]] void refuse(const std::string& what, SourceRange range) {
  fail_input("not-in-json", "A JSON Program cannot hold " + what + ".", range);
}

}  // namespace

std::string Portable::fresh(const std::string& stem) {
  for (size_t k = 1;; ++k) {
    std::string name = stem + "_" + std::to_string(k);
    if (!program_.names.contains(name) && taken_.emplace(name, false).second) return name;
  }
}

const Variable& Portable::variable(const Variable& original) {
  const auto [found, is_new] = variables_.emplace(original.index, original);
  Variable& copy = found->second;
  if (!is_new) return copy;
  if (original.storage == Variable::kGlobal && original.scope.known())
    refuse("a `static` local variable", original.range);
  const bool is_counter = counters_.contains(&original);
  const auto [holder, is_free] = taken_.emplace(original.name, is_counter);
  const bool may_rename = original.storage == Variable::kLocal || original.name.empty() || original.stand_in;
  if (may_rename && (original.name.empty() || (!is_free && !(is_counter && holder->second))))
    copy.name = fresh(original.name);
  const bool lacks_extents =
      original.storage == Variable::kFree || (original.stand_in && original.stand_in->vector_depth > 1);
  copy.stand_in.reset();
  copy.type =
      lacks_extents ? with_extents(*original.type, original.name, 0) : type(*original.type, original.range);
  return copy;
}

TypePtr Portable::with_extents(const Type& original, const std::string& array, int dimension) {
  if (original.kind == Type::kPointer)
    return pointer_to(with_extents(*original.element, array, dimension + 1));
  if (original.kind != Type::kArray || original.length) return type(original, {});
  ExprPtr length;
  if (dimension > 0) {
    extents_.push_back(fresh(array + "_size"));
    length = std::make_shared<const Expr>(
        Expr{.kind = Expr::kOpaque, .type = int_type(), .text = extents_.back()});
  }
  return array_of(with_extents(*original.element, array, dimension + 1), length);
}

TypePtr Portable::type(const Type& original, SourceRange range) {
  const Nesting nesting(depth_, range);
  check_limit(++types_, limits::kExpressionNodes, "types when they are written out", range);
  if (original.kind == Type::kUnknown && original.spelling != "FILE" &&
      !original.spelling.ends_with("_Complex")) {
    refuse("a type that polyplay does not know", range);
  }
  if (original.is_dependent) refuse("a type that is a template's parameter", range);
  Type copy = original;
  if (original.element) copy.spelling.clear();
  if (original.element) copy.element = type(*original.element, range);
  if (original.length) copy.length = rewrite(*original.length);
  for (TypePtr& parameter : copy.parameters) parameter = type(*parameter, range);
  if (original.kind == Type::kVoid) copy.spelling = "void";
  if (original.kind == Type::kBool) copy.spelling = "_Bool";
  if (original.kind == Type::kFloating) copy.spelling = floating_type(original.bits)->spelling;
  if (original.kind == Type::kRecord) copy.spelling = record_name(*original.record, range);
  if (original.kind == Type::kInteger && original.spelling != "char") {
    copy.spelling = (original.is_bit_precise ? bit_precise_type(original.bits, original.is_signed)
                                             : integer_type(original.bits, original.is_signed))
                        ->spelling;
  }
  return std::make_shared<const Type>(std::move(copy));
}

std::string Portable::record_name(const Record& record, SourceRange range) {
  const auto [found, is_new] = record_names_.emplace(&record, "");
  std::string& name = found->second;
  if (!is_new) return name;
  const bool overlaps = record.fields.size() > 1 && record.fields.back().byte_offset == 0;
  if (!record.fields.empty() &&
      (!record.bytes || (record.is_union && !overlaps && record.fields.size() > 1))) {
    refuse("a structure with a special layout", range);
  }
  const bool keeps_tag = !record.tag.empty() && taken_.emplace("tag " + record.tag, false).second;
  name = (record.is_union ? "union " : "struct ") + (keeps_tag ? record.tag : fresh("record"));
  std::string fields;
  for (const Field& field : record.fields) fields += declare(*type(*field.type, range), field.name) + "; ";
  records_.push_back(fields.empty() ? name : name + " { " + fields + "}");
  return name;
}

ExprPtr Portable::rewrite(const Expr& expr) {
  if (expr.kind == Expr::kOpaque || expr.kind == Expr::kInitializer) refuse(ticked(to_c(expr)), expr.range);
  if (expr.kind == Expr::kFloating && expr.text.find("::") != std::string::npos) {
    if (!program_.named_numbers.contains(expr.text)) refuse(ticked(expr.text), expr.range);
    return rewrite(*program_.named_numbers.at(expr.text));
  }
  // A function that is written out converts each argument, mostly to the type that it has.
  if (expr.kind == Expr::kCast && program_.form == InputForm::kCpp && is_arithmetic(*expr.type) &&
      same_representation(*expr.type, *expr.operands[0]->type) && !expr.operands[0]->implicit)
    return rewrite(*expr.operands[0]);
  Expr copy = expr;
  copy.form.clear();
  copy.shown.clear();
  copy.reference = nullptr;
  if (expr.variable) copy.variable = &variable(*expr.variable);
  if (expr.kind == Expr::kCast && !expr.implicit) copy.type = type(*expr.type, expr.range);
  if (expr.kind == Expr::kSizeOf) copy.operand_type = type(*expr.operand_type, expr.range);
  for (ExprPtr& operand : copy.operands) operand = rewrite(*operand);
  return std::make_shared<const Expr>(std::move(copy));
}

std::vector<const Variable*> Portable::originals() const {
  std::vector<const Variable*> result;
  result.reserve(variables_.size());
  for (const auto& [index, copy] : variables_) result.push_back(&program_.variables[index]);
  return result;
}

}  // namespace polyplay::frontend
