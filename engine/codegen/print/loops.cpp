#include "codegen/print/loops.h"

#include <algorithm>

#include "codegen/print/register_text.h"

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

}  // namespace

LoopPrinter::LoopPrinter(const Frame& frame, const StatementPrinter& statements,
                         const DirectivePlanner& directives, TermPrinter& terms, int& labels)
    : frame_(frame), statements_(statements), directives_(directives), terms_(terms), labels_(labels) {
  for (const Variable& variable : frame.program.variables) variable_names_.insert(variable.name);
}

std::vector<std::string> LoopPrinter::declarations() const {
  std::vector<std::string> types;
  std::map<std::string, std::vector<std::string>> names;
  for (const Hoisted& variable : hoisted_) {
    if (variable.exists) continue;
    if (!names.contains(variable.type.spelling)) types.push_back(variable.type.spelling);
    names[variable.type.spelling].push_back(variable.name);
  }
  for (std::string& type : types) type += " " + joined(names[type], ", ");
  return types;
}

Passage LoopPrinter::print(const std::vector<Code>& list, const Scope& scope) {
  if (list.size() == 1) return print(list[0], scope);
  Passage passage;
  for (const Code& code : list) passage.append(print(code, scope));
  return passage;
}

Passage LoopPrinter::print(const Code& code, const Scope& scope) {
  Passage passage = unlabelled(code, scope);
  if (code.label != Code::kUnlabelled && !passage.lines.empty())
    passage.put_comment(frame_.comment(code.label == Code::kFullTiles ? "Full tiles" : "Remainder"));
  return passage;
}

Passage LoopPrinter::unlabelled(const Code& code, const Scope& scope) {
  if (code.kind == Code::kFor) return loop(code, scope);
  if (code.kind == Code::kLet) return let(code, scope);
  if (code.kind == Code::kIf) return branch(code, scope);
  return statements_.print(code, scope, terms_, labels_);
}

Passage LoopPrinter::branch(const Code& code, const Scope& scope) {
  const Term condition = scope.ranges.simplify(code.value);
  if (condition.is_constant()) return print(condition.is(0) ? code.otherwise : code.body, scope);
  const auto under = [&](const Term& known, const std::vector<Code>& list) {
    Scope inner = scope;
    inner.ranges = scope.ranges.given(known);
    return print(list, inner);
  };
  const std::string text = terms_.print(condition, scope.ranges).text;
  Passage then = under(condition, code.body);
  return Passage::if_else(text, std::move(then), under(negation(condition), code.otherwise));
}

IntegerType LoopPrinter::type_for(const Code& code, Interval values) {
  const Variable* source = nullptr;
  for_each_code(code, [&](const Code& inner) {
    if (inner.kind != Code::kInstance || (source && source->name == code.name)) return;
    if (const Variable* variable = statements_.variable_for(inner, code.symbol)) source = variable;
  });
  if (source && source->type->kind == Type::kInteger) {
    IntegerType own = IntegerType::of(source->type);
    if (terms_.fits(values, own)) return own;
  }
  constexpr Interval kSmall{-(1 << 20), 1 << 20};
  if (kSmall.contains(values)) return {};
  terms_.require_wide(values);
  return terms_.wide();
}

/// Whether the function has a variable like this whose value neither the region nor later code needs.
bool LoopPrinter::is_spare(const std::string& name, const IntegerType& type) const {
  const Variable* variable = frame_.visible(name);
  if (!variable || variable->storage != Variable::kLocal || variable->address_taken) return false;
  const Scop& scop = frame_.scop;
  const bool counted = std::ranges::any_of(scop.statements, [&](const Statement& statement) {
    const Binding* binding = binding_of(statement.body, variable);
    return binding && std::ranges::count(statement.iterators, name, &Iterator::name) > 0;
  });
  return counted && variable->type->kind == Type::kInteger && IntegerType::of(variable->type).same_as(type) &&
         std::ranges::count(scop.arrays, variable, &Array::variable) == 0 &&
         std::ranges::count(scop.placement.final_values, variable, &Binding::variable) == 0;
}

std::string LoopPrinter::name_for(const Code& code, const IntegerType& type, const Scope& scope) const {
  std::set<std::string> taken = scope.loop_names;
  if (frame_.declares_in_for() || code.kind == Code::kLet) {
    for_each_code(code, [&](const Code& inner) {
      if (inner.kind != Code::kInstance) return;
      if (inner.statement < 0) {
        taken.insert(inner.callee);
      } else {
        taken.insert(statements_.names_used_by(inner.statement).begin(),
                     statements_.names_used_by(inner.statement).end());
      }
    });
  } else {
    for (int k = 0; k < static_cast<int>(frame_.scop.statements.size()); ++k) {
      taken.insert(statements_.names_used_by(k).begin(), statements_.names_used_by(k).end());
    }
    for (const Hoisted& other : hoisted_) {
      if (!other.type.same_as(type)) taken.insert(other.name);
    }
  }
  for (const auto& [helper, name] : frame_.helper_names) taken.insert(name);
  // A name of the program that is no variable's may be a macro or a type.
  const bool is_free = variable_names_.contains(code.name) && !taken.contains(code.name) &&
                       !frame_.reserved.contains(code.name);
  return is_free ? code.name : frame_.unused_name(code.name, taken);
}

Passage LoopPrinter::let(const Code& code, Scope scope) {
  const Printed value = terms_.print(code.value, scope.ranges);
  scope.ranges.set(code.symbol, scope.ranges.of(code.value));
  scope.ranges = scope.ranges.given(code.known);
  const IntegerType type = type_for(code, scope.ranges.of(symbol(code.symbol)));
  const std::string name = name_for(code, type, scope);
  terms_.declare(code.symbol, name, type);
  scope.loop_names.insert(name);
  Passage body = print(code.body, scope);
  if (!terms_.used_symbols().contains(code.symbol)) return body;

  Passage passage;
  passage.declare(type.spelling + " " + name + " = " + value.text);
  if (code.loop) passage.lines[0].loop = code.loop->id;
  passage.extend(std::move(body));
  return passage;
}

/// GCC drops a hint on a loop whose test holds a `?:`, so this computes the bound before the loop.
Term LoopPrinter::named_bound(const Code& code, const Term& last, Scope& scope, Passage& declaration) {
  const int number = code.symbol + kFirstLocalSymbol;
  const Term past = constant(code.descending ? 0 : 1);
  const std::string name = frame_.unused_name(code.name + "_end", scope.loop_names);
  const Printed value = terms_.print(last + past, scope.ranges);
  declaration.declare("const " + value.type.spelling + " " + name + " = " + value.text);
  terms_.declare(number, name, value.type);
  scope.ranges.set(number, scope.ranges.of(last + past));
  scope.loop_names.insert(name);
  return symbol(number) - past;
}

std::string LoopPrinter::test(const Code& code, const Term& variable, const Term& last,
                              const Ranges& ranges) {
  if (code.descending) {
    const bool strict = std::ranges::all_of(parts_of(Term::kMax, last),
                                            [](const Term& part) { return as_sum(part).constant == 1; });
    return terms_.compare(variable, strict ? ">" : ">=", last - constant(strict ? 1 : 0), ranges).text;
  }
  const bool strict = reads_better_strict(last);
  return terms_.compare(variable, strict ? "<" : "<=", last + constant(strict ? 1 : 0), ranges).text;
}

std::string LoopPrinter::increment(const Code& code, const std::string& name, const Ranges& ranges) {
  if (code.step.is(1)) return name + (code.descending ? "--" : "++");
  Printed step = terms_.print(code.step, ranges);
  if (!step.type.is_signed) step = step.cast_to(terms_.wide());
  return name + (code.descending ? " -= " : " += ") + step.text;
}

Passage LoopPrinter::loop(const Code& code, Scope outer) {
  const Ranges& ranges = outer.ranges;
  const std::optional<Directive> directive = directives_.plan(code, outer, terms_);
  const Term variable = symbol(code.symbol);
  const Term sign = constant(code.descending ? -1 : 1);
  const std::optional<Term> last = code.last ? std::optional(ranges.simplify(*code.last)) : std::nullopt;

  const bool hinted = directives_.deserves_hint(code);
  Passage hint;
  std::optional<Term> bound = last;
  if (hinted && last && last->kind != Term::kSum) bound = named_bound(code, *last, outer, hint);

  Scope inner = outer;
  Term in_range = at_least(sign * variable, sign * code.value);
  if (last) in_range = combine(Term::kAnd, {in_range, at_least(sign * *last, sign * variable)});
  const Interval first = ranges.of(code.value);
  const Interval end = last ? ranges.of(*last) : Interval{};
  inner.ranges.set(code.symbol, code.descending ? Interval{std::min(end.low, first.high), first.high}
                                                : Interval{first.low, std::max(end.high, first.low)});
  inner.ranges = inner.ranges.given(in_range);

  const Interval held = hull(first, inner.ranges.of(variable + sign * code.step));
  Interval needed = held;
  if (directive && last) {
    // OpenMP computes the trip count beforehand, in the variable's type.
    const Term past = *last + sign * code.step;
    needed = hull(hull(held, ranges.of(past)), ranges.of(sign * (past - code.value)));
    needed = hull(needed, end);
  }
  IntegerType type = type_for(code, needed);
  Ranges at_test = ranges;
  at_test.set(code.symbol, held);
  std::string name;
  const auto declare_and_test = [&] {
    name = name_for(code, type, outer);
    terms_.declare(code.symbol, name, type);
    return bound ? " " + test(code, variable, *bound, at_test) : "";
  };
  std::string condition = declare_and_test();
  if (directive && !condition.starts_with(" " + name + " ")) {
    // OpenMP wants the bare variable in the test.
    terms_.require_wide(needed);
    type = terms_.wide();
    condition = declare_and_test();
  }
  if (!frame_.declares_in_for() && std::ranges::count(hoisted_, name, &Hoisted::name) == 0) {
    hoisted_.push_back({name, type, is_spare(name, type)});
  }
  const std::string header = "for (" + (frame_.declares_in_for() ? type.spelling + " " : "") + name + " = " +
                             terms_.print(code.value, ranges).text + ";" + condition + "; " +
                             increment(code, name, ranges) + ")";

  inner.loop_names.insert(name);
  if (directive) directive->enter(inner);
  counters_.push_back(name);
  const size_t first_inner = counters_.size();
  const int id = code.loop ? code.loop->id : -1;
  const bool independent = code.loop && (code.loop->vectorize || directive);
  std::vector<Register> held_elements = statements_.registers_of(code, independent);
  if (std::ranges::any_of(held_elements,
                          [&](const Register& one) { return inner.redirects(one.uses[0].element->array); }))
    held_elements.clear();
  const RegisterPrinter registers(frame_, statements_, terms_, std::move(held_elements), inner);
  Passage body = registers.around_body(print(code.body, inner), inner);
  if (directive) body = directive->around_body(std::move(body));
  Passage passage = Passage::headed({header, -1, id}, std::move(body));
  if (hinted) {
    hint.lines.push_back({{terms_.call(Helper::kIndependent), -1, id}});
    hint.extend(std::move(passage));
    passage = std::move(hint);
  }
  if (directive) {
    Directive full = *directive;
    for (size_t k = first_inner; k < counters_.size() && !frame_.declares_in_for(); ++k) {
      if (std::ranges::count(full.privates, counters_[k]) == 0) full.privates.push_back(counters_[k]);
    }
    passage = full.around(std::move(passage), id);
  }
  if (!last || !(registers.spans_loop() || (directive && directive->needs_an_iteration))) return passage;

  // What stands before the loop touches elements that may not exist when it is empty.
  const Term entered = ranges.simplify(at_least(sign * *last, sign * code.value));
  Scope before = outer;
  before.ranges = ranges.given(entered);
  passage = registers.around_loop(std::move(passage), code, before);
  if (code.is_entered || entered.is(1)) return passage;
  const bool is_plain = code.value.is_constant() && last->kind != Term::kMin && last->kind != Term::kMax;
  return Passage::if_else(
      is_plain ? terms_.print(entered, ranges).text : test(code, code.value, *last, ranges),
      std::move(passage), {});
}

}  // namespace polyplay::codegen
