#include "codegen/passes/widths.h"

#include <algorithm>

#include "codegen/analysis/term_types.h"

namespace polyplay::codegen {

namespace {

/// Whether `i < last + 1` reads better than `i <= last`: `i < n` and `i < 100`, but `j <= i`.
bool reads_better_strict(const Term& last) {
  bool ends_in_variable = false;
  for (const Term& part : parts_of(Term::kMin, last)) {
    if (part.is_constant()) continue;
    const Wide offset = as_sum(part).constant;
    if (offset < 0) return true;
    ends_in_variable |= offset == 0;
  }
  return !ends_in_variable;
}

bool serves_as_is(const IntegerType& has, const IntegerType& wanted, Slot::Takes takes) {
  return has.same_as(wanted) || takes == Slot::kAnyInteger ||
         (takes == Slot::kWiderSigned && has.is_signed && has.bits >= wanted.bits);
}

class WidthChooser {
 public:
  WidthChooser(const Frame& frame, Nest& nest)
      : nest_(nest), terms_(frame.wide, frame.helper_names), is_cpp_(frame.program.form == InputForm::kCpp) {
    for (int k = 0; k < std::ssize(frame.inputs); ++k)
      terms_.declare(k, named(frame.inputs[k].name), frame.inputs[k].type);
  }

  void visit(std::vector<Code>& list, const Ranges& ranges) {
    for (Code& code : list) {
      if (code.kind == Code::kFor) {
        visit_loop(code, ranges);
      } else if (code.kind == Code::kLet) {
        visit_let(code, ranges);
      } else {
        if (!code.body.empty()) visit(code.body, inside(code, ranges));
        if (!code.otherwise.empty()) visit(code.otherwise, in_else(code, ranges));
        if (code.kind == Code::kIf && code.values.empty()) code.values = {index(code.value)};
        for_each_value(code, [&](Value& value) { convert(value, ranges); });
      }
    }
  }

  const TermTyper& terms() const { return terms_; }

 private:
  /// C++ tells `long` from `long long`, and `std::min` takes no mixture of the two.
  bool may_be_other_long(const Value& node, const IntegerType& has, const IntegerType& wanted) const {
    return is_cpp_ && wanted.bits == 64 && node.slot.expr && node.slot.takes == Slot::kOwnType &&
           (node.term.kind != Term::kSymbol || has.spelling != wanted.spelling);
  }

  void convert(Value& value, const Ranges& ranges) {
    for_each_index(value, ranges, [&](Value& node, const Ranges& there) {
      Typed typed = terms_.convert(node.term, there);
      if (const IntegerType wanted = IntegerType::of(node.type);
          node.type &&
          (!serves_as_is(typed.type, wanted, node.slot.takes) || may_be_other_long(node, typed.type, wanted)))
        typed = std::move(typed).cast_to(wanted);
      node.become(std::move(typed.value));
    });
  }

  void declare(Code& code, const IntegerType& type) {
    code.type = type.as_type();
    terms_.declare(code.symbol, declared(code.symbol), type);
  }

  IntegerType type_for(const Code& code, Interval values) {
    if (code.type && code.type->kind == Type::kInteger) {
      IntegerType own = IntegerType::of(code.type);
      if (terms_.fits(values, own)) return own;
    }
    constexpr Interval kSmall{-(1 << 20), 1 << 20};
    if (kSmall.contains(values)) return {};
    terms_.require_wide(values);
    return terms_.wide();
  }

  void visit_let(Code& code, const Ranges& ranges) {
    const Ranges inner = inside(code, ranges);
    Code variable{.kind = Code::kDeclare,
                  .values = {terms_.convert(code.value, ranges).value},
                  .symbol = code.symbol,
                  .name = code.name,
                  .loop = code.loop};
    declare(variable, type_for(code, inner.of(symbol(code.symbol))));
    visit(code.body, inner);
    code.kind = Code::kBlock;
    code.value = {};
    code.body.insert(code.body.begin(), std::move(variable));
  }

  Value test(const Code& loop, const Term& last, const Ranges& ranges) {
    const Term variable = symbol(loop.symbol);
    if (loop.descending) {
      const bool strict = std::ranges::all_of(parts_of(Term::kMax, last),
                                              [](const Term& part) { return as_sum(part).constant == 1; });
      return terms_.compare(variable, strict ? Op::kGreater : Op::kGreaterEqual,
                            last - constant(strict ? 1 : 0), ranges);
    }
    const bool strict = reads_better_strict(last);
    return terms_.compare(variable, strict ? Op::kLess : Op::kLessEqual, last + constant(strict ? 1 : 0),
                          ranges);
  }

  /// GCC drops a hint on a loop whose test holds a `?:`, so this computes the bound before the loop.
  Code named_bound(Code& loop, Ranges& ranges) {
    const Term past = constant(loop.descending ? 0 : 1);
    const Term bound = loop.last.value() + past;
    const Typed value = terms_.convert(bound, ranges);
    Code end{.kind = Code::kDeclare,
             .values = {value.value},
             .text = "const ",
             .symbol = nest_.next_symbol++,
             .name = loop.name + "_end",
             .naming = Code::kFresh};
    declare(end, value.type);
    ranges.set(end.symbol, ranges.of(bound));
    loop.last = symbol(end.symbol) - past;
    return end;
  }

  void visit_loop(Code& loop, const Ranges& ranges) {
    const Ranges inner = inside(loop, ranges);
    const Term stride = constant(loop.descending ? -1 : 1) * loop.step;
    const Interval held = hull(ranges.of(loop.value), inner.of(symbol(loop.symbol) + stride));
    Interval needed = held;
    if (loop.mapping.has_directive()) {
      // OpenMP computes the trip count beforehand, in the variable's type.
      const Term past = loop.last.value() + stride;
      needed = hull(hull(held, ranges.of(past)),
                    ranges.of(loop.descending ? loop.value - past : past - loop.value));
      needed = hull(needed, ranges.of(*loop.last));
    }
    declare(loop, type_for(loop, needed));

    Typed step = terms_.convert(loop.step, ranges);
    if (!step.type.is_signed) step = std::move(step).cast_to(terms_.wide());
    loop.values = {terms_.convert(loop.value, ranges).value, step.value};
    Ranges at_test = ranges;
    at_test.set(loop.symbol, held);
    std::vector<Code> before;
    if (loop.mapping.is_hinted && loop.last.value().kind != Term::kSum) before = {named_bound(loop, at_test)};
    if (loop.last) loop.values.push_back(test(loop, *loop.last, at_test));
    if (loop.mapping.has_directive() && loop.values.back().operands[0].kind != Value::kSymbol) {
      // OpenMP wants the bare variable in the test.
      terms_.require_wide(needed);
      declare(loop, terms_.wide());
      loop.values.back() = test(loop, loop.last.value(), at_test);
    }
    for_each_value(loop, [&](Value& value) { convert(value, ranges); });
    visit(loop.body, inner);
    surround(loop, std::move(before));
  }

  Nest& nest_;
  TermTyper terms_;
  bool is_cpp_;
};

}  // namespace

std::optional<std::set<int>> choose_widths(const Frame& frame, Nest& nest) {
  WidthChooser chooser(frame, nest);
  chooser.visit(nest.code, nest.ranges);
  if (!chooser.terms().overflowed()) return std::nullopt;
  const std::set<int>& used = chooser.terms().used_symbols();
  return std::set<int>(used.begin(), used.lower_bound(kFirstLocalSymbol));
}

}  // namespace polyplay::codegen
