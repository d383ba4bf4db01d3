// The syntax of the operations that can be modelled, each from just after its name.
#include <algorithm>
#include <cctype>

#include "frontend/mlir/parser.h"
#include "support/limits.h"

namespace polyplay::mlir {
namespace {

Formula formula_of(const SsaValue* value) { return {.kind = Formula::kValue, .value = value}; }

void put_operands(Formula& formula, const std::vector<SsaValue*>& operands) {
  if (formula.kind == Formula::kValue) formula = formula_of(operands[formula.constant]);
  for (Formula& operand : formula.operands) put_operands(operand, operands);
}

bool is_arithmetic(std::string_view name) {
  if (name.starts_with('"')) name.remove_prefix(1);
  return (name.starts_with("arith.") || name.starts_with("math.")) &&
         name.find("_extended") == std::string_view::npos && name != "arith.constant\"";
}

}  // namespace

bool Parser::read_known(Operation& operation) {
  struct Syntax {
    Operation::Kind kind;
    void (Parser::*read)(Operation&);
  };
  static const std::map<std::string_view, Syntax> known{
      {"affine.for", {Operation::kLoop, &Parser::read_for}},
      {"scf.for", {Operation::kLoop, &Parser::read_for}},
      {"affine.parallel", {Operation::kLoop, &Parser::read_parallel}},
      {"affine.if", {Operation::kIf, &Parser::read_if}},
      {"scf.if", {Operation::kIf, &Parser::read_if}},
      {"affine.yield", {Operation::kYield, &Parser::read_terminator}},
      {"scf.yield", {Operation::kYield, &Parser::read_terminator}},
      {"return", {Operation::kReturn, &Parser::read_terminator}},
      {"func.return", {Operation::kReturn, &Parser::read_terminator}},
      {"call", {Operation::kCall, &Parser::read_call}},
      {"func.call", {Operation::kCall, &Parser::read_call}},
      {"arith.constant", {Operation::kConstant, &Parser::read_constant}},
      {"affine.apply", {Operation::kApply, &Parser::read_apply}},
      {"affine.min", {Operation::kApply, &Parser::read_apply}},
      {"affine.max", {Operation::kApply, &Parser::read_apply}},
      {"affine.load", {Operation::kLoad, &Parser::read_access}},
      {"memref.load", {Operation::kLoad, &Parser::read_access}},
      {"affine.store", {Operation::kStore, &Parser::read_access}},
      {"memref.store", {Operation::kStore, &Parser::read_access}},
      {"memref.dim", {Operation::kDim, &Parser::read_dim}},
      {"memref.alloc", {Operation::kAllocate, &Parser::read_allocation}},
      {"memref.alloca", {Operation::kAllocate, &Parser::read_allocation}}};
  const auto found = known.find(operation.name);
  if (found == known.end() && !is_arithmetic(operation.name)) return false;
  const Syntax syntax =
      found == known.end() ? Syntax{Operation::kArithmetic, &Parser::read_arithmetic} : found->second;
  operation.kind = syntax.kind;
  (this->*syntax.read)(operation);
  return true;
}

AffineMap Parser::applied_map(Operation& user, std::string_view keyword) {
  const int begin = cursor_.offset();
  AffineMap map = attributes_.map(cursor_, keyword);
  cursor_.expect("(");
  Values operands = uses(user, true);
  cursor_.expect(")");
  const size_t dimensions = operands.size();
  if (cursor_.accept("[")) {
    for (SsaValue* symbol : uses(user, true)) operands.push_back(symbol);
    cursor_.expect("]");
  }
  if (dimensions != map.dimensions || operands.size() != dimensions + map.symbols) {
    cursor_.fail("This takes " + std::to_string(map.dimensions) + " dimensions and " +
                     std::to_string(map.symbols) + " symbols.",
                 cursor_.since(begin));
  }
  if (map.formulas.empty() && keyword == "affine_map")
    cursor_.fail("This map needs a result.", cursor_.since(begin));
  for (Formula& formula : map.formulas) put_operands(formula, operands);
  return map;
}

Formula Parser::formula_of_values(Operation& user) {
  return parse_formula(cursor_, [&] {
    if (!cursor_.accept("symbol")) return formula_of(use(user, true));
    cursor_.expect("(");
    const SsaValue* symbol = use(user, true);
    cursor_.expect(")");
    return formula_of(symbol);
  });
}

std::vector<Formula> Parser::bound(Operation& loop, std::string_view extreme) {
  const int begin = cursor_.offset();
  const bool has_extreme = cursor_.accept(extreme);
  if (cursor_.peek() == '%') return {formula_of(use(loop, true))};
  if (cursor_.peek() == '-' || std::isdigit(static_cast<unsigned char>(cursor_.peek())))
    return {{.constant = cursor_.integer()}};
  std::vector<Formula> formulas = applied_map(loop, "affine_map").formulas;
  if (formulas.size() > 1 && !has_extreme)
    cursor_.fail("A bound with several results needs `" + std::string(extreme) + "` before it.",
                 cursor_.since(begin));
  return formulas;
}

void Parser::read_for(Operation& loop) {
  std::vector<Argument> arguments{{new_name(), index_type()}};
  skip_location();
  cursor_.expect("=");
  Range range;
  Values bounds;
  if (loop.name == "affine.for") {
    range.lower = bound(loop, "max");
    cursor_.expect("to");
    range.upper = bound(loop, "min");
    const int begin = cursor_.offset();
    if (cursor_.accept("step")) range.step.constant = cursor_.integer();
    if (range.step.constant <= 0) cursor_.fail("A step must be positive.", cursor_.since(begin));
  } else {
    for (const std::string_view next : {"to", "step", ""}) {
      bounds.push_back(use(loop));
      if (!next.empty()) cursor_.expect(next);
    }
    range = {nullptr, {formula_of(bounds[0])}, {formula_of(bounds[1])}, formula_of(bounds[2])};
  }
  if (cursor_.accept("iter_args")) {
    Values starts;
    cursor_.expect("(");
    while (!cursor_.accept(")")) {
      if (!starts.empty()) cursor_.expect(",");
      arguments.push_back({new_name()});
      skip_location();
      cursor_.expect("=");
      starts.push_back(use(loop));
    }
    cursor_.expect("->");
    loop.result_types = attributes_.types(cursor_);
    require_types(starts, loop.result_types, loop);
    for (size_t k = 0; k < starts.size(); ++k) arguments[k + 1].type = loop.result_types[k];
  }
  if (!bounds.empty() && cursor_.accept(":")) arguments[0].type = attributes_.type(cursor_);
  for (SsaValue* value : bounds) require_type(*value, arguments[0].type, loop);
  const Values values = read_body(loop, arguments);
  range.variable = values[0];
  loop.ranges = {std::move(range)};
  loop.arguments.assign(values.begin() + 1, values.end());
  cursor_.skip_optional('{');
  check_yields(loop);
}

std::vector<std::vector<Formula>> Parser::parallel_bounds(Operation& loop, std::string_view extreme) {
  std::vector<std::vector<Formula>> bounds;
  cursor_.expect("(");
  while (!cursor_.accept(")")) {
    if (!bounds.empty()) cursor_.expect(",");
    const bool has_several = cursor_.accept(extreme);
    if (has_several) cursor_.expect("(");
    bounds.push_back({formula_of_values(loop)});
    while (has_several && cursor_.accept(",")) bounds.back().push_back(formula_of_values(loop));
    if (has_several) cursor_.expect(")");
  }
  return bounds;
}

void Parser::read_parallel(Operation& loop) {
  std::vector<Argument> arguments;
  cursor_.expect("(");
  while (!cursor_.accept(")")) {
    if (!arguments.empty()) cursor_.expect(",");
    arguments.push_back({new_name(), index_type()});
    skip_location();
    check_count(std::ssize(arguments), limits::kLoopDepth, "variables of one loop", arguments.back().name);
  }
  cursor_.expect("=");
  const std::vector<std::vector<Formula>> lower = parallel_bounds(loop, "max");
  cursor_.expect("to");
  const std::vector<std::vector<Formula>> upper = parallel_bounds(loop, "min");
  std::vector<std::vector<Formula>> steps(arguments.size(), {Range().step});
  if (cursor_.accept("step")) steps = parallel_bounds(loop, "step");
  const auto is_step = [](const std::vector<Formula>& step) {
    return step[0].kind == Formula::kConstant && step[0].constant > 0;
  };
  if (lower.size() != arguments.size() || upper.size() != arguments.size() ||
      steps.size() != arguments.size() || !std::ranges::all_of(steps, is_step))
    cursor_.fail("Each variable needs two bounds, and a step that is a positive number.",
                 cursor_.since(loop.text.begin));
  if (cursor_.accept("reduce")) {
    cursor_.expect("(");
    do {
      const std::string_view kind = cursor_.name('"', "a reduction such as `\"addf\"`");
      loop.reductions.emplace_back(kind.substr(1, kind.size() - 2));
    } while (cursor_.accept(","));
    cursor_.expect(")");
  }
  if (cursor_.accept("->")) loop.result_types = attributes_.types(cursor_);
  if (loop.reductions.size() != loop.result_types.size())
    cursor_.fail("Each result needs one reduction.", cursor_.since(loop.text.begin));
  const Values values = read_body(loop, arguments);
  for (size_t k = 0; k < values.size(); ++k)
    loop.ranges.push_back({values[k], lower[k], upper[k], steps[k][0]});
  cursor_.skip_optional('{');
  check_yields(loop);
}

void Parser::read_if(Operation& branch) {
  if (branch.name == "affine.if") {
    AffineMap set = applied_map(branch, "affine_set");
    branch.formulas = std::move(set.formulas);
    branch.is_equality = std::move(set.is_equality);
  } else {
    require_types({use(branch)}, {boolean_type()}, branch);
  }
  if (cursor_.accept("->")) branch.result_types = attributes_.types(cursor_);
  read_body(branch, {});
  if (!branch.result_types.empty() && cursor_.next() != "else") cursor_.fail_expecting("`else`");
  if (cursor_.accept("else")) read_body(branch, {});
  cursor_.skip_optional('{');
  check_yields(branch);
}

void Parser::check_yields(const Operation& owner) const {
  for (const Body* body : owner.bodies) {
    const bool yields = !body->operations.empty() && body->operations.back()->kind == Operation::kYield;
    const std::vector<const SsaValue*> values =
        yields ? body->operations.back()->operands : std::vector<const SsaValue*>();
    const auto fits = [](const SsaValue* value, const ValueType& type) {
      return value->type.kind == type.kind && value->type.bits == type.bits;
    };
    if (!std::ranges::equal(values, owner.result_types, fits))
      cursor_.fail("The body of this `" + owner.name + "` must yield a value for each of its results.",
                   owner.text);
  }
}

void Parser::read_terminator(Operation& terminator) {
  cursor_.skip_optional('{');
  const Values values = uses(terminator);
  std::vector<ValueType> types;
  if (!values.empty()) {
    cursor_.expect(":");
    do {
      types.push_back(attributes_.type(cursor_));
    } while (cursor_.accept(","));
  }
  require_types(values, types, terminator);
  if ((terminator.kind == Operation::kReturn) != (terminator.parent->owner->kind == Operation::kFunction))
    cursor_.fail("`" + terminator.name + "` cannot end the body of `" + terminator.parent->owner->name + "`.",
                 terminator.text);
  if (cursor_.next() != "loc" && cursor_.peek() != '}' && cursor_.peek() != '^')
    cursor_.fail_expecting("`}`");
}

void Parser::read_function_type(const Values& operands, Operation& operation) {
  cursor_.skip_optional('<');
  cursor_.skip_optional('{');
  cursor_.expect(":");
  require_types(operands, attributes_.types(cursor_), operation);
  cursor_.expect("->");
  operation.result_types = attributes_.types(cursor_);
}

void Parser::read_call(Operation& call) {
  call.detail = cursor_.name('@', "the name of a function").substr(1);
  cursor_.expect("(");
  const Values operands = uses(call);
  cursor_.expect(")");
  read_function_type(operands, call);
}

void Parser::read_constant(Operation& constant) {
  cursor_.skip_optional('{');
  if (cursor_.accept("-")) constant.detail = "-";
  if (cursor_.at_end() || cursor_.peek() == ':') cursor_.fail_expecting("a value");
  constant.detail += cursor_.take();
  cursor_.skip_optional('<');
  if (constant.detail == "true" || constant.detail == "false") {
    constant.result_types = {boolean_type()};
  } else if (cursor_.accept(":")) {
    constant.result_types = {attributes_.type(cursor_)};
  } else {
    const bool is_real = constant.detail.find('.') != std::string::npos;
    constant.result_types = {is_real ? ValueType{ValueType::kFloat, "f64", 64}
                                     : ValueType{ValueType::kInteger, "i64", 64}};
  }
}

void Parser::read_apply(Operation& apply) {
  apply.formulas = applied_map(apply, "affine_map").formulas;
  if (apply.name == "affine.apply" && apply.formulas.size() > 1)
    cursor_.fail("The map of `affine.apply` must have one result.", cursor_.since(apply.text.begin));
  cursor_.skip_optional('{');
  apply.result_types = {index_type()};
}

void Parser::read_arithmetic(Operation& operation) {
  if (operation.name.starts_with('"')) {
    cursor_.expect("(");
    const Values operands = uses(operation);
    cursor_.expect(")");
    return read_function_type(operands, operation);
  }
  const bool compares = operation.name == "arith.cmpi" || operation.name == "arith.cmpf";
  if (compares) {
    operation.detail = cursor_.take();
    std::erase(operation.detail, '"');
    cursor_.expect(",");
  }
  const Values operands = uses(operation);
  if (operands.empty()) cursor_.fail_expecting("an operand");
  const int flags = cursor_.offset();
  while (std::isalpha(static_cast<unsigned char>(cursor_.peek())) && !cursor_.starts_line()) {
    cursor_.take();
    cursor_.skip_optional('<');
  }
  operation.flags = cursor_.text(cursor_.since(flags));
  cursor_.skip_optional('{');
  cursor_.expect(":");
  std::vector<ValueType> types(operands.size(), attributes_.type(cursor_));
  ValueType result = types[0];
  if (cursor_.accept("to")) {
    result = attributes_.type(cursor_);
  } else if (cursor_.accept(",")) {
    std::fill(types.begin() + 1, types.end(), attributes_.type(cursor_));
    if (operation.name == "arith.select") result = types.back();
  } else if (operation.name == "arith.select") {
    types[0] = boolean_type();
  }
  // A comparison of vectors or tensors has their shape, and its uses spell that type.
  if (compares) result = result.text.find('<') == std::string::npos ? boolean_type() : ValueType();
  require_types(operands, types, operation);
  operation.result_types = {result};
}

void Parser::read_access(Operation& access) {
  Values operands;
  if (access.kind == Operation::kStore) {
    operands.push_back(use(access));
    cursor_.expect(",");
  }
  operands.push_back(use(access));
  cursor_.expect("[");
  while (!cursor_.accept("]")) {
    if (!access.formulas.empty()) cursor_.expect(",");
    if (access.name.starts_with("affine.")) {
      access.formulas.push_back(formula_of_values(access));
      continue;
    }
    SsaValue* subscript = use(access);
    require_type(*subscript, index_type(), access);
    access.formulas.push_back(formula_of(subscript));
  }
  cursor_.skip_optional('{');
  cursor_.expect(":");
  const ValueType memref = attributes_.type(cursor_);
  require_type(*operands.back(), memref, access);
  access.operands.assign(operands.begin(), operands.end());
  if (!memref.text.starts_with("memref"))
    cursor_.fail("`" + access.name + "` needs a memref.", cursor_.since(access.text.begin));
  if (memref.element && memref.shape.size() != access.formulas.size()) {
    cursor_.fail(
        "`" + operands.back()->name + "` needs " + std::to_string(memref.shape.size()) + " subscripts.",
        cursor_.since(access.text.begin));
  }
  if (access.kind == Operation::kLoad) {
    access.result_types = {memref.element ? *memref.element : ValueType()};
  } else if (memref.element) {
    require_type(*operands[0], *memref.element, access);
  }
}

void Parser::read_dim(Operation& dim) {
  cursor_.skip_optional('{');
  const Values operands = uses(dim);
  cursor_.expect(":");
  require_types(operands, {attributes_.type(cursor_), index_type()}, dim);
  dim.result_types = {index_type()};
}

void Parser::read_allocation(Operation& allocation) {
  cursor_.expect("(");
  const Values sizes = uses(allocation);
  cursor_.expect(")");
  if (cursor_.accept("[")) {
    uses(allocation);
    cursor_.expect("]");
  }
  cursor_.skip_optional('{');
  cursor_.expect(":");
  const ValueType memref = attributes_.type(cursor_);
  const size_t count = memref.element ? std::ranges::count(memref.shape, kDynamic) : sizes.size();
  require_types(sizes, std::vector(count, index_type()), allocation);
  allocation.result_types = {memref};
}

}  // namespace polyplay::mlir
