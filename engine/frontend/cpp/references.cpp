// References that a function declares, and range-based loops.
//
// After `double &c = C[i][j]`, the variable `c` holds `j`, and each use of it is the tree `C[i][c]`. The
// model then recomputes `c` as it does any index, and new code says `C[i][j]` where the source says `c`. That
// repeats `C[i]`, so where `C` or `i` may change in between, `c` holds the address instead. `for (auto &x :
// v)` counts with `x`.
#include "frontend/cpp/reader.h"

namespace polyplay::frontend::cpp {

ExprPtr Reader::use_of(const Variable& variable, SourceRange range) {
  return build_.make({.kind = Expr::kVariable, .type = variable.type, .variable = &variable, .range = range});
}

ExprPtr Reader::assignment_to(const Variable& variable, const ExprPtr& value, SourceRange range) {
  return build_.make({.kind = Expr::kAssign,
                      .type = unqualified(variable.type),
                      .text = "=",
                      .operands = {use_of(variable, range), build_.convert(value, variable.type)},
                      .range = range});
}

/// Whether it is a row that C++ can name, and that reads no memory to find.
bool Reader::can_repeat(const Expr& row, size_t position) const {
  const auto prevents_it = [](const Expr& part) {
    const bool is_place =
        part.kind == Expr::kSubscript || part.kind == Expr::kMember || part.op == Op::kDereference;
    return part.is_inlined || (is_place && part.type->kind != Type::kArray) || part.type->is_volatile;
  };
  return !unsteady_.contains(position) && !may_have_effect(row) && !has_part(row, prevents_it);
}

Variable& Reader::declare_subscript(const Declared& declared, const ExprPtr& row, const TypePtr& type) {
  Variable& variable = declare_own(declared, type, Variable::kLocal);
  const std::string start = to_c(*build_.subscript(row, build_.integer(0, int_type(), {}), {}));
  variable.stand_in = {.value = "(&" + variable.name + " - &" + start + ")", .is_reference = true};
  variable.attributes.clear();
  here_.space->names.at(variable.name).row = row;
  frame_.captures.push_back({*declared.name, &variable, row});
  return variable;
}

void Reader::declare_reference(Declared declared, const Initialiser& initialiser, Instruction instruction) {
  const Token& name = in_.token(*declared.name);
  const ExprPtr& target = initialiser.value;
  const Type& type = *declared.type;
  if (!target || type.kind == Type::kUnknown || is_object(*target->type) ||
      (target->variable && target->variable->stand_in))
    not_read("A region cannot declare the reference " + ticked(name.text) + ".", name.range);
  const bool is_place = target->kind == Expr::kVariable || target->kind == Expr::kSubscript ||
                        target->kind == Expr::kMember || target->op == Op::kDereference;
  const bool is_row = target->type->kind == Type::kArray;
  const bool is_same = is_row || same_representation(type, *target->type);
  // `long` and `long long` are one type here. In C++ a constant reference to the other is bound to a copy.
  if (is_same && type.is_const && type.kind == Type::kInteger && (type.bits == 64 || type.bits == 8) &&
      type.spelling != target->type->spelling)
    not_read("polyplay cannot tell whether " + ticked(name.text) +
                 " is bound to a copy. Declare it `const auto &`.",
             name.range);
  const SourceRange range = in_.range_since(*declared.name);
  instruction.spelled = false;
  require_known(*target, target.get());
  if (!is_place || !is_same || target->is_copy) {
    // It is bound to a temporary, unless this is an lvalue whose place the tree does not show.
    const bool is_temporary =
        !is_same || target->is_copy ||
        (target->form.empty() && target->kind == Expr::kBinary && target->op != Op::kComma);
    if (!is_temporary || !is_arithmetic(type) || !is_arithmetic(*target->type) || type.is_dependent ||
        target->type->is_dependent)
      not_read("polyplay cannot tell what the reference " + ticked(name.text) + " is bound to.",
               target->range);
    instruction.declares = &declare_own(declared, declared.type, Variable::kLocal);
    instruction.spelled = true;
    instruction.initialiser = initialiser.text;
    const ExprPtr effect = assignment_to(*instruction.declares, target, range);
    return emit(effect, *declared.name, std::move(instruction));
  }
  if (target->kind == Expr::kSubscript && target->form.empty() &&
      can_repeat(*target->operands[0], *declared.name)) {
    const ExprPtr& row = target->operands[0];
    const ExprPtr index = build_.promote(target->operands[1]);
    instruction.declares = &declare_subscript(declared, row, unqualified(index->type));
    // The row is in the tree so that its variables are replaced where this text is copied.
    const ExprPtr value = build_.binary(",", row, index, range);
    const ExprPtr effect = assignment_to(*instruction.declares, value, range);
    return emit(effect, *declared.name, std::move(instruction));
  }
  if ((is_row && !target->type->length) || target->type->kind == Type::kPointer)
    not_read("What " + ticked(name.text) + " is bound to may change while the reference lasts.", name.range);
  note_address_taken(*target);
  Variable& pointer = declare_own(declared, pointer_to(target->type), Variable::kLocal);
  pointer.stand_in = {.value = "(&" + pointer.name + ")", .is_reference = true};
  pointer.attributes.clear();
  instruction.declares = &pointer;
  emit(assignment_to(pointer, build_.unary("&", target, range), range), *declared.name,
       std::move(instruction));
}

ExprPtr Reader::use_of_reference(const Entity& entity, size_t first) {
  const Token& name = in_.token(first);
  if (!name.spelled || name.use >= 0)
    not_read("polyplay cannot follow the reference " + ticked(name.text) + " into a macro.", name.range);
  const ExprPtr own = use_of(*entity.symbol.variable, name.range);
  Expr use = entity.row ? *build_.subscript(entity.row, own, name.range)
                        : *build_.subscript(own, build_.integer(0, int_type(), name.range), name.range);
  use.form = name.text;
  use.reference = own.get();
  return build_.make(std::move(use));
}

/// The cursor is after the `(`, and `close` is the position of the `)`.
void Reader::range_loop(Construct& construct, size_t close) {
  const size_t first = in_.position();
  Declared declared{.type = unknown_type()};
  ExprPtr range;
  const std::optional<Error> failure = attempt([&] {
    declared = read_declarator(read_specifiers());
    if (!declared.name) in_.fail_expected("the name of one variable");
    in_.expect(":", "after the variable");
    range = expression();
    if (in_.position() != close) in_.fail_expected("`)` after the range");
    if (!is_container(*range))
      not_read("polyplay does not know the iterators of " + ticked(to_c(*range)) + ".", range->range);
    const ExprPtr element =
        build_.subscript(elements_of(range), build_.integer(0, int_type(), {}), range->range);
    declared.type = deduced(declared, {.is_given = true, .value = element});
    const bool is_bound = declared.is_reference && (element->type->kind == Type::kArray ||
                                                    same_representation(*declared.type, *element->type));
    if (!is_bound && (!is_trivial(*declared.type) || declared.type->kind == Type::kArray ||
                      declared.type->record != element->type->record ||
                      (declared.is_reference && element->type->is_dependent)))
      not_read("This loop copies objects, whose constructors may do anything.", declared.range);
    if (!can_repeat(*element->operands[0], *declared.name))
      not_read("The range " + ticked(to_c(*range)) + " may change while this loop runs.", range->range);
    require_known(*element, element.get());
    require_known(*size_of_container(range, first));
    declared.is_reference = is_bound;
  });
  here_.is_half_closed = false;
  in_.move_to(close);
  if (!failure) return counted_range_loop(construct, declared, range, first);

  mark_unread(*failure, first);
  GraphBuilder& graph = body_.graph;
  construct.header = graph.add("for.cond");
  const BlockId inside = graph.add("for.body");
  const BlockId end = graph.add("for.end");
  construct.kind = Construct::kWhile;
  graph.go_on(construct.header);
  branch(unread(first, int_type()), inside, end, inside);
  if (declared.name && range) {
    declare_unread(declared, first);
  } else {
    declare_unknown_names(first, close);
  }
  in_.take();
  graph.go_on(graph.add("next"));
  loop_body(construct, end, construct.header);
  graph.jump(construct.header, end);
}

void Reader::counted_range_loop(Construct& construct, Declared declared, const ExprPtr& range, size_t first) {
  const Token& name = in_.token(*declared.name);
  const SourceRange header = in_.range_since(first);
  const TypePtr counter_type = integer_type(64, true);
  const ExprPtr row = build_.decay(elements_of(range));
  const ExprPtr size = build_.cast(size_of_container(range, first), counter_type, header);
  in_.take();
  Variable* counter = nullptr;
  if (declared.is_reference) {
    counter = &declare_subscript(declared, row, counter_type);
  } else {
    std::string own = std::string(name.text) + "_index";
    while (program_.names.contains(own)) own += '_';
    here_.space->variables.push_back(counter =
                                         &new_variable(own, counter_type, Variable::kLocal, name.range));
    frame_.captures.push_back({*declared.name, counter, row});
  }
  const auto add = [&](ExprPtr effect, const Variable* declares, bool in_header) {
    body_.graph.emit({.effect = std::move(effect),
                      .declares = declares,
                      .range = header,
                      .spelled = false,
                      .in_loop_header = in_header});
  };
  const ExprPtr start = build_.binary(",", row, build_.integer(0, counter_type, header), header);
  add(assignment_to(*counter, start, header), counter, true);

  const auto copy_element = [&] {
    if (declared.is_reference) return;
    const Variable& copy = declare_own(declared, declared.type, Variable::kLocal);
    note_requirements(*copy.type, name.range);
    add(assignment_to(copy, build_.subscript(row, use_of(*counter, name.range), header), header), &copy,
        false);
    body_.graph.go_on(body_.graph.add("next"));
  };
  for_loop_of(
      construct, [&] { return build_.binary("<", use_of(*counter, name.range), size, header); },
      [&] { add(build_.increment("++", use_of(*counter, name.range), false, header), nullptr, true); },
      copy_element);
}

}  // namespace polyplay::frontend::cpp
