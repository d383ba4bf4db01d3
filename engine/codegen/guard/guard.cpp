#include "codegen/guard/guard.h"

#include <algorithm>
#include <utility>

#include "codegen/guard/heap.h"

namespace polyplay::codegen {

namespace {

Code constant_named(const Input& input, Value value) {
  Code code = declaration(input.name, input.type.as_type(), std::move(value));
  code.text = "const ";
  return code;
}

Code declaration_of(const Frame& frame, const Conditions& conditions, const Limit& limit,
                    const Input& input) {
  Code plain = constant_named(input, fragment(input.text));
  if (!input.macro.empty()) {
    return {.kind = Code::kBuildIf,
            .body = {constant_named(input, named(input.macro))},
            .otherwise = {plain},
            .text = "#ifdef " + input.macro};
  }
  if (frame.dialect == Dialect::kPage || conditions.known().simplify(input.evaluate_when).is(1)) return plain;
  // This runs before the guard, so it repeats the parts of the guard that it rests on.
  std::set<int> symbols;
  collect_symbols(input.evaluate_when, symbols);
  std::vector<Value> tests = conditions.macro_tests(false);
  tests.push_back(index(combine(Term::kAnd, {limit.test(symbols), input.evaluate_when})));
  return constant_named(input,
                        selection(logical(Op::kAnd, std::move(tests)), fragment(input.text), number("0")));
}

std::vector<Code> inputs_of(const Frame& frame, const Conditions& conditions, const Limit& limit,
                            bool after_scans) {
  std::vector<Code> all;
  for (const Input& input : frame.inputs) {
    if (!input.text.empty() && conditions.follows_scans(input) == after_scans)
      all.push_back(declaration_of(frame, conditions, limit, input));
  }
  if (after_scans) return all;
  for (const Frame::Base& base : frame.bases) {
    const Variable* variable = frame.visible(base.text);
    const TypePtr type = mutable_type(*base.type);
    const bool as_is = variable && variable->type == base.type;
    all.push_back(declaration(base.name, type, as_is ? named(base.text) : cast(type, fragment(base.text))));
  }
  return all;
}

/// Appends the inspection, to run where all of the tests pass.
void add_inspection(const Inspection& inspection, std::vector<Value> tests, std::string note,
                    std::vector<Code>& list) {
  if (inspection.code.empty()) return;
  list.insert(list.end(), inspection.variables.begin(), inspection.variables.end());
  Code code = block(inspection.code);
  code.note = std::move(note);
  if (!tests.empty()) {
    code.kind = Code::kIf;
    code.values = {logical(Op::kAnd, std::move(tests))};
  }
  list.push_back(std::move(code));
}

}  // namespace

void add_guard(const Frame& frame, const Conditions& conditions, const Inspections& inspections,
               const Limit& limit, Nest& nest) {
  Ranges passed = nest.ranges = conditions.known();
  std::vector<Value> tests = conditions.tests(limit, passed);
  std::vector<Code> all = inputs_of(frame, conditions, limit, false);
  if (!frame.has_guard) {
    nest.ranges = passed;
    std::ranges::move(nest.code, std::back_inserter(all));
    nest.code = std::move(all);
    if (const long long least = frame.schedule.least_work; least > 0 && frame.dialect == Dialect::kPage) {
      const std::string note =
          "With fewer than " + std::to_string(least) + " instances, the original code runs.";
      nest.code.push_back({.kind = Code::kDirective, .text = frame.comment(note)});
    }
    return;
  }

  Heap heap = frame.dialect == Dialect::kMlir ? Heap() : hoist_allocations(frame, nest.code);
  std::vector<Value> later = conditions.overlap_tests(passed);
  const std::optional<Value>& pays = inspections.pays;
  const auto and_pays = [&](std::vector<Value> parts) {
    if (pays && !frame.options.trap) parts.push_back(*pays);
    return parts;
  };
  std::vector<Code> after_scans = inputs_of(frame, conditions, limit, true);
  if (!inspections.indices.code.empty()) {
    add_inspection(inspections.indices, and_pays(conditions.tests_before_scans(limit)),
                   "The range of the indices, for the guard", all);
  }
  if (!inspections.rows.code.empty()) {
    add_inspection(inspections.rows, and_pays(tests), "Whether the rows are apart, for the guard",
                   after_scans);
    later.push_back(named(inspections.rows.variables[0].name));
  }
  later.insert(later.end(), heap.tests.begin(), heap.tests.end());
  const Code fallback{.kind = Code::kFallback,
                      .note = frame.options.trap ? "Fallback: a trap" : "Fallback: the original code"};
  const auto guard = [&](std::vector<Value> parts, const Code& otherwise, std::string note) {
    if (parts.empty()) return;
    Code test{.kind = Code::kIf,
              .body = std::exchange(nest.code, {}),
              .otherwise = {otherwise},
              .values = {logical(Op::kAnd, std::move(parts))},
              .note = std::move(note)};
    nest.code.push_back(std::move(test));
  };
  std::string note = "Guard: the new loops are right where this holds";
  if (pays && frame.options.trap) {
    guard(std::exchange(later, {}), fallback, note);
    guard({*pays}, {.kind = Code::kOriginal, .note = "Small inputs: the original code"}, "");
  } else if (pays) {
    tests.push_back(*pays);
    note = "Guard: the new loops pay, and are right, where this holds";
  }
  tests.insert(tests.end(), later.begin(), later.end());
  guard(std::move(tests), fallback, note);
  nest.code.insert(nest.code.begin(), after_scans.begin(), after_scans.end());
  if (!inspections.indices.code.empty()) nest.code = {block(std::move(nest.code))};
  std::ranges::move(nest.code, std::back_inserter(all));

  nest.code = std::move(heap.pointers);
  if (std::vector<Value> macros = conditions.macro_tests(true); macros.empty()) {
    std::ranges::move(all, std::back_inserter(nest.code));
  } else {
    nest.code.push_back({.kind = Code::kBuildIf,
                         .body = std::move(all),
                         .otherwise = {fallback},
                         .values = {logical(Op::kAnd, std::move(macros))},
                         .text = "#if"});
  }
  std::ranges::move(heap.releases, std::back_inserter(nest.code));

  std::vector<Value> arguments;
  for (const MacroFact& fact : frame.macro_facts) {
    if (fact.for_template) arguments.push_back({.kind = Value::kText, .text = fact.condition});
  }
  if (arguments.empty()) return;
  guard(std::move(arguments), fallback, "The new loops are for these arguments of the template");
  nest.code.back().is_constexpr = true;
}

}  // namespace polyplay::codegen
