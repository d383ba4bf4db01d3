#include "codegen/guard/inspection.h"

#include <algorithm>

#include "codegen/ir/isl_ast.h"
#include "codegen/ir/isl_terms.h"
#include "codegen/ir/scan.h"
#include "model/buffers.h"
#include "support/stage.h"

namespace polyplay::codegen {
namespace {

using PointCode = std::function<std::vector<Code>(const std::vector<Term>&)>;

/// Appends loops that run `visit`'s code at each of the points.
void add_loops_over(const Frame& frame, const isl::set& points, int& next_symbol, const PointCode& visit,
                    std::vector<Code>& list) {
  const isl::set named = isl::manage(isl_set_set_tuple_name(points.copy(), "@point"));
  const isl::map order = isl::manage(isl_map_reset_tuple_id(named.identity().release(), isl_dim_out));
  const isl::ast_node ast = within_budget("Generating the guard", [&] {
    return generate_from(GivenSchedule{.map = isl::union_map(order)}, useful_part(frame.context, frame.scop));
  });
  std::vector<Code> loops = loops_from(frame.scop, ast, frame.parameters, next_symbol);
  rewrite_inside_out(loops, [&](Code& code) {
    code.naming = Code::kFresh;
    if (code.kind == Code::kInstance) code = block(visit(code.iterators));
  });
  std::ranges::move(loops, std::back_inserter(list));
}

Code with_own_counters(std::vector<Code> loops) {
  Code all = block(std::move(loops));
  all.holds_counters = true;
  return all;
}

/// How many elements lie before this one, in the dimensions from `first` on.
Term flattened(const Frame& frame, const Array& array, size_t first, const std::vector<Term>& subscripts) {
  Term flat = subscripts[0];
  for (size_t k = 1; k < subscripts.size(); ++k)
    flat =
        flat * value_for(array.extents[first + k].value(), frame.context, frame.parameters) + subscripts[k];
  return flat;
}

Value scanned_element(const Frame& frame, const IndexScan& scan, const std::vector<Term>& subscripts) {
  const Array& array = frame.scop.arrays[scan.array];
  if (!is_subscripted_as_declared(array) || !is_same_number(*array.element, *scan.type)) {
    return subscript(cast(pointer_to(scan.type), fragment(array.address)),
                     index(flattened(frame, array, 0, subscripts)));
  }
  Value element = named(array.variable->subscripted_as());
  for (const Term& term : subscripts) element = subscript(std::move(element), index(term));
  return element;
}

/// `if (value op kept) kept = value;`
Code keeping(const Value& value, Op op, const std::string& kept) {
  return {.kind = Code::kIf,
          .body = {evaluation(assignment(named(kept), value))},
          .values = {binary(value, op, named(kept))}};
}

class RowTester {
 public:
  RowTester(Frame& frame, const Conditions& conditions, int& next_symbol)
      : frame_(frame),
        conditions_(conditions),
        next_symbol_(next_symbol),
        word_(type_named("unsigned " + frame.wide.spelling)),
        apart_(frame.reserve("rows_apart")),
        spans_(frame.reserve("spans")),
        used_(frame.reserve("spans_used")) {}

  Inspection run() {
    std::vector<Code> steps;
    std::map<Term, int> counts;
    int arrays = 1;  // One to spare, since `calloc` may fail for nothing.
    for (const RowSet& rows : frame_.scop.row_sets) {
      if (rows.depth > 0) {
        note_rows(rows, steps);
        ++counts[most_rows(rows)];
      } else {
        note_array(rows, steps);
        ++arrays;
      }
    }
    Value count = number(std::to_string(arrays));
    for (const auto& [rows, times] : counts) {
      Value all = cast(word_, index(rows));
      if (times > 1) all = binary(number(std::to_string(times)), Op::kMultiply, std::move(all));
      count = binary(std::move(count), Op::kAdd, std::move(all));
    }
    steps.push_back(evaluation(
        call(frame_.helper_names.at(Helper::kSpansApart), {named(spans_), named(used_), named(apart_)})));
    steps.push_back(evaluation(cast(type_named("void"), library_call("free", {named(spans_)}))));
    const Value bytes{.kind = Value::kText, .text = "3 * sizeof *" + spans_, .precedence = kMultiplicative};
    Value memory = library_call("calloc", {count, bytes});
    if (frame_.program.form == InputForm::kCpp) memory = cast(pointer_to(word_), std::move(memory));
    const Value allocation = assignment(named(spans_), std::move(memory));
    Code test{.kind = Code::kIf,
              .body = {with_own_counters(std::move(steps))},
              .values = {binary(allocation, Op::kNotEqual, number("0"))}};
    return {{declaration(apart_, type_named("int"), number("0")),
             declaration(spans_, pointer_to(word_), number("0")), declaration(used_, word_, number("0"))},
            {std::move(test)}};
  }

 private:
  Value library_call(const char* function, std::vector<Value> arguments) const {
    return call(frame_.helper_names.at(Helper::kLibrary),
                {call(std::string("__builtin_") + function, std::move(arguments))});
  }

  Code note(const RowSet& rows, Value first, Value end) const {
    return evaluation(call(frame_.helper_names.at(Helper::kNoteSpan),
                           {named(spans_), named(used_), std::move(first), std::move(end),
                            number(rows.is_written ? "1" : "0")}));
  }

  void note_array(const RowSet& whole, std::vector<Code>& steps) const {
    const Term is_touched = condition_for(whole.elements.params(), frame_.context, frame_.parameters);
    if (is_touched.is(0)) return;
    auto [first, end] = conditions_.ends_of(whole.array, whole.elements);
    steps.push_back(branch(is_touched, note(whole, std::move(first), std::move(end))));
  }

  Value pointer_of(const RowSet& rows, const std::vector<Term>& row) const {
    const Array& table = frame_.scop.arrays[rows.table];
    const bool is_as_declared = is_subscripted_as_declared(table) && table.extents.size() == 1 &&
                                table.element->kind == Type::kPointer;
    Value pointer = fragment(table.address);
    for (size_t k = 0; k < row.size(); ++k) {
      if (k > 0 || !is_as_declared) pointer = cast(type_named("void *const *"), std::move(pointer));
      pointer = subscript(std::move(pointer), index(row[k]));
    }
    return pointer;
  }

  void note_rows(const RowSet& rows, std::vector<Code>& steps) const {
    const Array& array = frame_.scop.arrays[rows.array];
    const isl::map in_row = isl::manage(isl_map_move_dims(isl_map_from_range(rows.elements.copy()),
                                                          isl_dim_in, 0, isl_dim_out, 0, rows.depth));
    const isl::set touched = in_row.domain().coalesce();
    const auto functions = [&](const isl::pw_multi_aff& end) {
      std::vector<InstanceFunction> all;
      all.reserve(in_row.range_tuple_dim());
      for (int k = 0; k < static_cast<int>(in_row.range_tuple_dim()); ++k)
        all.emplace_back(end.at(k), touched);
      return all;
    };
    const std::vector<InstanceFunction> first = functions(in_row.lexmin_pw_multi_aff());
    const std::vector<InstanceFunction> last = functions(in_row.lexmax_pw_multi_aff());
    const auto address = [&](const std::vector<Term>& row, const std::vector<InstanceFunction>& end,
                             int past) {
      std::vector<Term> subscripts;
      subscripts.reserve(end.size());
      for (const InstanceFunction& function : end) subscripts.push_back(function.at(row, frame_.parameters));
      const Term offset = flattened(frame_, array, rows.depth, subscripts) + constant(past);
      if (offset.is(0)) return pointer_of(rows, row);
      return binary(cast(word_, pointer_of(rows, row)), Op::kAdd,
                    binary(bytes_of_element(array), Op::kMultiply, cast(word_, index(offset))));
    };
    add_loops_over(
        frame_, touched, next_symbol_,
        [&](const std::vector<Term>& row) {
          return std::vector{note(rows, address(row, first, 0), address(row, last, 1))};
        },
        steps);
  }

  Term most_rows(const RowSet& rows) const {
    const isl::set loose = isl::manage(isl_set_remove_divs(rows.elements.copy())).coalesce();
    Term count = constant(1);
    for (int k = 0; k < rows.depth; ++k) {
      const isl::pw_aff span =
          isl::manage(isl_set_dim_max(loose.copy(), k)).sub(isl::manage(isl_set_dim_min(loose.copy(), k)));
      const Term length = value_for(span, frame_.context, frame_.parameters) + constant(1);
      count = count * combine(Term::kMax, {constant(0), length});
    }
    return count;
  }

  const Frame& frame_;
  const Conditions& conditions_;
  int& next_symbol_;
  TypePtr word_;
  std::string apart_;
  std::string
      spans_;  ///< Three words for each: its first byte, the byte past its last, and if it is written.
  std::string used_;
};

}  // namespace

Inspection scan_indices(const Frame& frame, int& next_symbol) {
  Inspection inspection;
  std::vector<Code> loops;
  const TypePtr wide = frame.wide.as_type();
  // A value beyond these fails the guard's limits on the parameters, so that a scan need not find it exactly.
  const Term far = constant(kLargestCount);
  for (const IndexScan& scan : frame.scop.index_scans) {
    inspection.variables.push_back(declaration(scan.least, wide, index(far)));
    inspection.variables.push_back(declaration(scan.greatest, wide, index(-far)));
    add_loops_over(
        frame, scan.elements, next_symbol,
        [&](const std::vector<Term>& subscripts) {
          Value element = scanned_element(frame, scan, subscripts);
          if (!scan.type->is_signed) element = cast(wide, std::move(element));
          return std::vector{keeping(element, Op::kLess, scan.least),
                             keeping(element, Op::kGreater, scan.greatest)};
        },
        loops);
    loops.push_back(
        {.kind = Code::kIf,
         .body = {evaluation(assignment(named(scan.least), assignment(named(scan.greatest), number("0"))))},
         .values = {binary(named(scan.least), Op::kGreater, named(scan.greatest))}});
  }
  if (!inspection.variables.empty()) inspection.code = {with_own_counters(std::move(loops))};
  return inspection;
}

Inspection test_rows(Frame& frame, const Conditions& conditions, int& next_symbol) {
  return frame.scop.row_sets.empty() ? Inspection{} : RowTester(frame, conditions, next_symbol).run();
}

}  // namespace polyplay::codegen
