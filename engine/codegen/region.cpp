#include "codegen/region.h"

#include <algorithm>

#include "codegen/passes/guard.h"
#include "codegen/print/loops.h"

namespace polyplay::codegen {

namespace {

constexpr size_t kGuardWidth = 90;

/// The operands of `&&`, on as few lines as keeps them readable.
std::string wrapped(const std::vector<std::string>& tests) {
  std::string text;
  size_t width = 0;
  for (const std::string& test : tests) {
    const bool breaks = width + test.size() > kGuardWidth;
    if (!text.empty()) text += breaks ? " &&\n    " : " && ";
    text += test;
    width = (breaks ? 0 : width) + test.size() + 4;
  }
  return text;
}

/// The work of isl, which is done once however often the region is printed.
struct Plan {
  struct FinalValue {
    const Binding* binding = nullptr;
    Term condition;
    Term value;
  };

  Plan(const Program& program, const ScheduledRegion& region, const CodeOptions& options, Dialect dialect)
      : frame(program, region, options, dialect),
        cells(lay_out_cells(frame)),
        nest(scan(frame.scop, frame.schedule, frame.context, frame.parameters, dialect != Dialect::kPage)),
        statements(frame, cells),
        directives(frame, cells, statements),
        guard(frame, products()) {
    if (dialect == Dialect::kPage) return;
    for (const Binding& binding : frame.scop.placement.final_values) {
      const isl::set defined = binding.value.domain().params();
      const auto value_of = [&](const isl::pw_aff& function) {
        return value_for(function, frame.context.intersect(defined), frame.parameters);
      };
      FinalValue last{&binding, condition_for(defined, frame.context, frame.parameters),
                      value_of(binding.value)};
      for (const std::vector<isl::pw_aff>& product : binding.products) {
        std::vector<Term> factors;
        std::ranges::transform(product, std::back_inserter(factors), value_of);
        last.value = last.value + product_of(factors);
      }
      final_values.push_back(std::move(last));
    }
  }

  std::vector<std::vector<Term>> products() const {
    std::vector<std::vector<Term>> all = nest.counts;
    for (const Cells& storage : cells) all.push_back(storage.sizes);
    return all;
  }

  void report_to(const ScheduledRegion& region) const {
    if (region.pragma_warnings && frame.options.openmp) *region.pragma_warnings = directives.warnings();
  }

  Frame frame;
  std::vector<Cells> cells;
  Nest nest;
  StatementPrinter statements;
  DirectivePlanner directives;
  Guard guard;
  std::vector<FinalValue> final_values;
};

/// One printing of a region, with its parameters under one limit.
class RegionPrinter {
 public:
  RegionPrinter(const Plan& plan, const Limit& limit, int labels)
      : plan_(plan),
        frame_(plan.frame),
        limit_(limit),
        terms_(frame_.wide, frame_.helper_names),
        ranges_(plan.guard.known()),
        labels_(labels) {
    for (int k = 0; k < static_cast<int>(frame_.inputs.size()); ++k)
      terms_.declare(k, frame_.inputs[k].name, frame_.inputs[k].type);
  }

  Passage for_page() {
    TermPrinter unseen = terms_;
    plan_.guard.print(limit_, ranges_, unseen);
    Passage code = new_code();
    Passage all = inputs(code);
    all.extend(std::move(code));
    return all;
  }

  Passage for_file(const Surroundings& surroundings) {
    std::vector<std::string> tests = plan_.guard.print(limit_, ranges_, terms_);
    Passage block;
    Passage release;
    for (const Cells& cells : plan_.cells) {
      if (cells.is_local()) continue;
      const Type pointer{.kind = Type::kPointer, .element = std::make_shared<Type>(element_of(cells))};
      block.declare(declare(pointer, cells.name) + " = 0");
      tests.push_back("(" + cells.name + " = __builtin_calloc(" + print(cells.count()) + ", sizeof *" +
                      cells.name + ")) != 0");
      release.append(Passage::statement("__builtin_free(" + cells.name + ");"));
    }
    Passage code = new_code();
    const std::vector<std::string> macros = plan_.guard.macro_tests(true);
    Passage fallback = frame_.options.trap ? trap() : surroundings.fallback;
    fallback.statements = 2;
    fallback.put_comment(
        frame_.comment(frame_.options.trap ? "Fallback: a trap" : "Fallback: the original code"));
    if (!macros.empty()) {
      block.directive("#if " + joined(macros, " && "));
      block.extend(guarded(tests, std::move(code), {}));
      if (!tests.empty()) block.lines.back().text += " else";
      block.directive(tests.empty() ? "#else" : "#endif");
      block.append(std::move(fallback).in_braces());
      if (tests.empty()) block.directive("#endif");
    } else {
      block.extend(guarded(tests, std::move(code), std::move(fallback)));
    }
    block.extend(std::move(release));
    return with_helpers(std::move(block), surroundings);
  }

  bool overflowed() const { return terms_.overflowed(); }
  int labels() const { return labels_; }

  /// The parameters and tile sizes that the code uses, but for addresses, which may be anywhere.
  std::set<int> boundable_inputs() const {
    std::set<int> used{terms_.used_symbols().begin(), terms_.used_symbols().lower_bound(kFirstLocalSymbol)};
    const std::vector<Parameter>& parameters = frame_.scop.parameters;
    std::erase_if(used,
                  [&](int input) { return input < std::ssize(parameters) && parameters[input].is_address; });
    return used;
  }

 private:
  std::string print(const Term& term) { return terms_.print(term, ranges_).text; }

  Type element_of(const Cells& cells) const {
    return assignable(*frame_.scop.arrays[cells.array].variable->type);
  }

  static Passage trap() {
    Passage passage;
    passage.declare("extern void abort(void)");
    passage.append(Passage::statement("abort();"));
    return passage;
  }

  Passage guarded(const std::vector<std::string>& tests, Passage code, Passage fallback) {
    Passage uses = code;
    uses.lines.push_back({{joined(tests, " ")}});
    Passage all = inputs(uses);
    if (!tests.empty()) {
      code.statements = 2;
      code = Passage::if_else(wrapped(tests), std::move(code), std::move(fallback));
      code.put_comment(frame_.comment("Guard: the new loops are right where this holds"));
    }
    all.extend(std::move(code));
    return all;
  }

  /// The declarations of the parameters that `code` uses, or that those use in turn.
  Passage inputs(const Passage& code) {
    std::set<std::string> used;
    for (const Passage::Line& line : code.lines) used.merge(names_in(line.text));
    Passage all;
    for (const Frame::Base& base : frame_.bases) {
      if (!used.contains(base.name)) continue;
      const Type& type = *base.type;
      const Variable* named = frame_.visible(base.text);
      const bool as_is = named && named->type == base.type;
      all.declare(declare_mutable(type, base.name) + " = " +
                  (as_is ? base.text : "(" + declare_mutable(type, "") + ")(" + base.text + ")"));
      used.merge(names_in(base.text));
    }
    for (size_t k = frame_.inputs.size(); k-- > 0;) {
      const Input& input = frame_.inputs[k];
      if (input.text.empty() || !used.contains(input.name)) continue;
      Passage own = declaration_of(input);
      for (const Passage::Line& line : own.lines) used.merge(names_in(line.text));
      own.extend(std::move(all));
      all = std::move(own);
    }
    return all;
  }

  Passage declaration_of(const Input& input) {
    const std::string start = "const " + input.type.spelling + " " + input.name + " = ";
    Passage passage;
    if (!input.macro.empty()) {
      passage.directive("#ifdef " + input.macro);
      passage.declare(start + input.macro);
      passage.directive("#else");
      passage.declare(start + input.text);
      passage.directive("#endif");
      return passage;
    }
    const Ranges& known = plan_.guard.known();
    if (frame_.dialect == Dialect::kPage || known.simplify(input.evaluate_when).is(1)) {
      passage.declare(start + input.text);
      return passage;
    }
    // This runs before the guard, so it repeats the parts of the guard that it rests on.
    std::set<int> symbols;
    collect_symbols(input.evaluate_when, symbols);
    std::vector<std::string> tests = plan_.guard.macro_tests(false);
    tests.push_back(terms_.print(combine(Term::kAnd, {limit_.test(symbols), input.evaluate_when}), known)
                        .at(tests.empty() ? Precedence::kOr : Precedence::kAnd));
    passage.declare(start + joined(tests, " && ") + " ? " + input.text + " : 0");
    return passage;
  }

  Passage new_code() {
    LoopPrinter printer(frame_, plan_.statements, plan_.directives, terms_, labels_);
    Passage nest = printer.print(plan_.nest.code, {ranges_});

    Passage code;
    for (const Variable* variable : frame_.scop.placement.locals) {
      if (plan_.statements.needs_storage(variable) &&
          !plan_.directives.declares_for_all(variable, plan_.nest.code))
        code.declare(frame_.declaration_of(*variable));
    }
    for (const Cells& cells : plan_.cells) {
      if (!cells.is_local() && frame_.dialect != Dialect::kPage) continue;
      code.declare(declare(element_of(cells), cells.name + "[" + print(cells.count()) + "]"));
    }
    for (const Cells& cells : plan_.cells) {
      if (cells.needs_initial_value) code.append(fill(cells));
    }

    Passage loops;
    for (const std::string& declaration : printer.declarations()) loops.declare(declaration);
    loops.extend(std::move(nest));
    Passage after = final_values();
    const bool only_declarations = code.statements == static_cast<int>(code.lines.size());
    if (only_declarations && after.lines.empty()) {
      code.extend(std::move(loops));
    } else {
      code.append(std::move(loops));
    }
    code.extend(std::move(after));
    return code;
  }

  const std::string& scalar_of(const Cells& cells) const {
    return frame_.name_of(*frame_.scop.arrays[cells.array].variable);
  }

  Passage fill(const Cells& cells) {
    const std::string index = frame_.unused_name("cell");
    Passage passage;
    if (!frame_.declares_in_for()) passage.declare(frame_.wide.spelling + " " + index);
    const std::string header =
        "for (" + (frame_.declares_in_for() ? frame_.wide.spelling + " " : "") + index + " = 0; " + index +
        " < " + terms_.print(cells.count(), ranges_).at(Precedence::kSum) + "; " + index + "++)";
    passage.extend(Passage::headed(
        {header}, Passage::statement(cells.name + "[" + index + "] = " + scalar_of(cells) + ";")));
    return passage;
  }

  Passage final_values() {
    Passage passage;
    const auto assign_if = [&](const Term& condition, const auto& assignment) {
      const Term test = ranges_.simplify(condition);
      if (test.is(0)) return;
      Passage statement = Passage::statement(assignment(ranges_.given(test)) + ";");
      passage.append(test.is(1) ? std::move(statement)
                                : Passage::if_else(print(test), std::move(statement), {}));
    };
    for (const Cells& cells : plan_.cells) {
      if (!cells.last) continue;
      assign_if(cells.last->condition, [&](const Ranges& ranges) {
        return scalar_of(cells) + " = " + cells.name + "[" + terms_.print(cells.last->index, ranges).text +
               "]";
      });
    }
    for (const Plan::FinalValue& last : plan_.final_values) {
      assign_if(last.condition, [&](const Ranges& ranges) {
        return last.binding->variable->name + " = " +
               plan_.statements.value_of(*last.binding, last.value, ranges, terms_).text;
      });
    }
    return passage;
  }

  /// Whether the block's variables may go in the function's own scope.
  bool hides_no_argument(const Passage& block) const {
    if (!block.declares) return true;
    return frame_.declares_in_for() && frame_.scop.placement.declarations.empty() &&
           std::ranges::none_of(frame_.scop.placement.locals, [&](const Variable* local) {
             return frame_.visible(frame_.name_of(*local));
           });
  }

  Passage with_helpers(Passage block, const Surroundings& surroundings) const {
    std::set<std::string> used;
    for (const Passage::Line& line : block.lines) used.merge(names_in(line.text));
    std::vector<Helper> helpers;
    for (const auto& [helper, name] : frame_.helper_names) {
      if (used.contains(name)) helpers.push_back(helper);
    }

    Passage all;
    if (!surroundings.script.empty()) all.directive(frame_.comment("polyplay: " + surroundings.script));
    for (const Helper helper : helpers) all.directive(definition_of(helper, frame_));
    std::set<std::string> defined;
    for (const MacroFact& fact : frame_.scop.placement.macro_facts) {
      for (const std::string& line : lines_of(fact.preamble)) {
        if (!line.empty() && defined.insert(line).second) all.directive(line);
      }
    }
    for (const std::string& declaration : frame_.scop.placement.declarations) {
      all.declare(declaration.ends_with(';') ? declaration.substr(0, declaration.size() - 1) : declaration);
    }
    if (block.statements == 0) block.append(Passage::statement(";"));
    if (surroundings.fills_block && hides_no_argument(block)) {
      all.extend(std::move(block));
    } else {
      all.append(std::move(block));
    }
    for (const Helper helper : helpers) all.directive("#undef " + frame_.helper_names.at(helper));
    return frame_.scop.placement.needs_braces ? std::move(all).in_braces() : all;
  }

  const Plan& plan_;
  const Frame& frame_;
  const Limit& limit_;
  TermPrinter terms_;
  Ranges ranges_;
  int labels_;
};

}  // namespace

Passage print_for_page(const Program& program, const ScheduledRegion& region, const CodeOptions& options) {
  const Plan plan(program, region, options, Dialect::kPage);
  const Limit none;
  Passage code = RegionPrinter(plan, none, 0).for_page();
  plan.report_to(region);
  return code;
}

Passage print_original(const Program& program, const ScheduledRegion& region, Dialect dialect) {
  Scop scop = region.scop;
  scop.assumed = isl::set::universe(scop.assumed.space());  // These loops run where the assumptions fail.
  const Plan plan(program, {scop, region.dependences, region.scop.original}, {}, dialect);
  const Limit none;
  return RegionPrinter(plan, none, 0).for_page();
}

Passage print_for_file(const Program& program, const ScheduledRegion& region, const CodeOptions& options,
                       const Surroundings& surroundings, int& labels) {
  const Plan plan(program, region, options, surroundings.dialect);
  // First with no limit on the parameters, then with ever tighter ones until nothing can overflow.
  Limit limit;
  for (const Wide next :
       {Wide{1'000'000'000'000'000'000}, Wide{1'000'000'000'000'000}, Wide{1'000'000'000'000},
        Wide{4'000'000'000}, Wide{1'000'000'000}, Wide{100'000'000}, Wide{1'000'000}, Wide{100'000},
        Wide{10'000}, Wide{1'000}, Wide{100}, Wide{0}}) {
    RegionPrinter printer(plan, limit, labels);
    Passage code = printer.for_file(surroundings);
    if (!printer.overflowed()) {
      labels = printer.labels();
      plan.report_to(region);
      return code;
    }
    limit.size = next;
    limit.symbols.merge(printer.boundable_inputs());
  }
  throw Error(Failure::kLimit, "number-too-large", "The new loops would count beyond 64 bits.",
              region.scop.placement.range);
}

}  // namespace polyplay::codegen
