#include "codegen/ir/code.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace polyplay::codegen {

namespace {

void take_remarks(Code& wrapper, Code& inner) {
  wrapper.note = std::exchange(inner.note, {});
  wrapper.comments = std::exchange(inner.comments, {});
}

}  // namespace

Code block(std::vector<Code> body) { return {.kind = Code::kBlock, .body = std::move(body)}; }

Code declaration(std::string name, TypePtr type, std::optional<Value> first) {
  Code code{.kind = Code::kDeclare, .name = std::move(name), .naming = Code::kExact, .type = std::move(type)};
  if (first) code.values.push_back(std::move(*first));
  return code;
}

Code evaluation(Value value) {
  Code code{Code::kEvaluate};
  code.values.push_back(std::move(value));
  return code;
}

Code branch(Term condition, Code then) {
  Code code{Code::kIf, std::move(condition)};
  code.body.push_back(std::move(then));
  return code;
}

Code counting_loop(int symbol, std::string name, const Term& count) {
  return {.kind = Code::kFor,
          .symbol = symbol,
          .name = std::move(name),
          .naming = Code::kFresh,
          .last = count - constant(1),
          .step = constant(1)};
}

void surround(Code& code, std::vector<Code> before, std::vector<Code> after) {
  if (before.empty() && after.empty()) return;
  Code wrapper = block(std::move(before));
  take_remarks(wrapper, code);
  wrapper.body.push_back(std::move(code));
  std::ranges::move(after, std::back_inserter(wrapper.body));
  code = std::move(wrapper);
}

void put_under(Code& code, Term condition) {
  Code wrapper = branch(std::move(condition), std::move(code));
  take_remarks(wrapper, wrapper.body[0]);
  code = std::move(wrapper);
}

void surround(std::vector<Code>& body, std::vector<Code> before, std::vector<Code> after) {
  const auto first_statement = std::ranges::find_if_not(body, &Code::declares);
  body.insert(first_statement, std::make_move_iterator(before.begin()),
              std::make_move_iterator(before.end()));
  std::ranges::move(after, std::back_inserter(body));
}

Term is_entered(const Code& loop) {
  return loop.descending ? at_least(loop.value, loop.last.value()) : at_least(loop.last.value(), loop.value);
}

Ranges inside(const Code& code, const Ranges& ranges) {
  if (code.kind == Code::kIf)
    return ranges.given(code.values.empty() ? code.value : implied_by(code.values[0]));
  Ranges inner = ranges;
  if (code.kind == Code::kLet) {
    inner.set(code.symbol, ranges.of(code.value));
    return inner.given(code.known);
  }
  if (code.kind != Code::kFor) return inner;
  const Term sign = constant(code.descending ? -1 : 1);
  const Term time = sign * symbol(code.symbol);
  Term in_range = at_least(time, sign * code.value);
  if (code.last) in_range = combine(Term::kAnd, {in_range, at_least(sign * *code.last, time)});
  const Interval first = ranges.of(code.value);
  const Interval end = code.last ? ranges.of(*code.last) : Interval{};
  inner.set(code.symbol, code.descending ? Interval{std::min(end.low, first.high), first.high}
                                         : Interval{first.low, std::max(end.high, first.low)});
  return inner.given(in_range);
}

Ranges in_else(const Code& code, const Ranges& ranges) {
  return code.kind == Code::kIf && code.values.empty() ? ranges.given(negation(code.value)) : ranges;
}

void for_each_code(const Code& code, const std::function<void(const Code&)>& visit) {
  visit(code);
  for (const Code& inner : code.body) for_each_code(inner, visit);
  for (const Code& inner : code.otherwise) for_each_code(inner, visit);
}

void rewrite_inside_out(std::vector<Code>& list, const std::function<void(Code&)>& visit) {
  for (Code& code : list) {
    rewrite_inside_out(code.body, visit);
    rewrite_inside_out(code.otherwise, visit);
    visit(code);
  }
}

void for_each_value(Code& code, const std::function<void(Value&)>& visit) {
  for (Value& value : code.values) visit(value);
  if (code.type_of) visit(*code.type_of);
  for (Place& place : code.places) visit(place.value);
  if (code.mapping.condition) visit(*code.mapping.condition);
  for (Value& variable : code.mapping.privates) visit(variable);
  for (Mapping::Reduced& reduced : code.mapping.reductions) {
    visit(reduced.op);
    visit(reduced.variable);
  }
}

void for_each_value(const Code& code, const std::function<void(const Value&)>& visit) {
  for_each_value(const_cast<Code&>(code), [&](Value& value) { visit(value); });
}

std::vector<const Code*> instances_in(const Code& code) {
  std::vector<const Code*> instances;
  for_each_code(code, [&](const Code& part) {
    if (part.kind == Code::kInstance && part.statement >= 0) instances.push_back(&part);
  });
  return instances;
}

}  // namespace polyplay::codegen
