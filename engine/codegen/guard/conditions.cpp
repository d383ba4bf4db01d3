#include "codegen/guard/conditions.h"

#include <algorithm>
#include <stdexcept>

#include "frontend/words.h"
#include "model/stand_ins.h"

namespace polyplay::codegen {

namespace {

/// Those of the elements that exist, because the original is sure to touch them.
isl::set surely_touched(const Scop& scop, int array, const isl::set& elements) {
  isl::set sure = isl::set::empty(elements.space());
  if (scop.may_stop_early) return sure;
  bool has_others = false;
  for (const Statement& statement : scop.statements) {
    for (const Access& access : statement.accesses) has_others |= access.array == array && !access.exact;
  }
  if (!has_others) return elements;
  for (const Statement& statement : scop.statements) {
    for (const Access& access : statement.accesses) {
      if (access.array == array && access.exact) sure = sure.unite(access.relation.range());
    }
  }
  return sure;
}

/// A C++ lambda which tests that no row of a nested vector reaches into a range of addresses.
std::string rows_miss_range(const StandIn& vector) {
  std::string text = "[&](unsigned long long pp_first, unsigned long long pp_end) { ";
  std::string row = vector.elements;
  for (int level = 1; level < vector.vector_depth; ++level) {
    const std::string outer = std::exchange(row, "pp_row" + std::to_string(level));
    text.append("for (const auto &").append(row).append(" : ").append(outer).append(") ");
  }
  return text + "if (pp_first < (unsigned long long)(" + row + ".data() + " + row +
         ".size()) && (unsigned long long)" + row + ".data() < pp_end) return false; return true; }";
}

Value macro_test(const MacroFact& fact) {
  const Words words(fact.condition);
  const bool is_loose = std::ranges::any_of(words.tokens(), [](const frontend::Token& token) {
    return token.is("||") || token.is("?") || token.is(",");
  });
  return {.kind = Value::kText, .text = fact.condition, .precedence = is_loose ? kComma : kEquality};
}

}  // namespace

Value bytes_of_element(const Array& array) {
  static const std::set<std::string> kPlain{"char",     "short", "int",    "long",  "signed",
                                            "unsigned", "float", "double", "const", "volatile"};
  const std::string type = declare(assignable(*array.element), "");
  const bool is_plain = array.element->kind == Type::kPointer || type.find('{') != std::string::npos ||
                        std::ranges::includes(kPlain, names_in(type));
  return is_plain && array.element_bytes > 0 ? number(std::to_string(array.element_bytes))
                                             : Value{.kind = Value::kText, .text = "sizeof(" + type + ")"};
}

Term Limit::test(const std::set<int>& among) const {
  std::vector<Term> tests;
  for (const int number : symbols) {
    if (!among.contains(number)) continue;
    tests.push_back(at_least(symbol(number), constant(-size)));
    tests.push_back(at_least(constant(size), symbol(number)));
  }
  return combine(Term::kAnd, tests);
}

Conditions::Conditions(const Frame& frame, std::vector<std::vector<Term>> counts)
    : frame_(frame), counts_(std::move(counts)) {
  const Scop& scop = frame.scop;
  std::vector<Term> tests;
  for (int k = 0; k < static_cast<int>(frame.inputs.size()); ++k) {
    // In isl notation, parameters are any integers.
    if (!frame.program.is_notation()) known_.set(k, frame.inputs[k].type.values());
    if (frame.inputs[k].is_tile_size) tests.push_back(at_least(symbol(k), constant(1)));
  }
  const isl::set everything = isl::set::universe(scop.context.space());
  const isl::set box = isl::manage(isl_set_remove_divs(scop.context.copy())).unshifted_simple_hull();
  known_ = known_.given(condition_for(box, everything, frame.parameters));

  tests.push_back(condition_for(scop.assumed, scop.context, frame.parameters));
  tests.push_back(
      negation(condition_for(scop.invalid, scop.context.intersect(scop.assumed), frame.parameters)));
  holds_ = combine(Term::kAnd, tests);
  if (frame.dialect == Dialect::kPage) return;

  std::vector<std::pair<isl::set, Extent>> measured;
  const auto extent = [&](int array, const isl::set& elements) {
    for (const auto& [set, known] : measured) {
      if (known.array == &scop.arrays[array] &&
          isl_set_plain_is_equal(set.get(), elements.get()) == isl_bool_true)
        return known;
    }
    return measured.emplace_back(elements, extent_of(array, elements)).second;
  };
  for (const OverlapTest& test : scop.overlap_tests) {
    const isl::set both = test.first_elements.params().intersect(test.second_elements.params());
    Term touched = condition_for(both, frame.context, frame.parameters);
    if (touched.is(0)) continue;
    overlaps_.push_back({std::move(touched), extent(test.first, test.first_elements),
                         extent(test.second, test.second_elements)});
  }
}

Conditions::Extent Conditions::extent_of(int array, const isl::set& elements) const {
  Extent extent{&frame_.scop.arrays[array]};
  if (model::has_separate_rows(extent.array->variable)) return extent;
  const isl::set touched = elements.intersect_params(frame_.context);
  const isl::set loose =
      isl::manage(isl_set_remove_divs(elements.copy())).intersect_params(frame_.context).coalesce();
  const isl::set sure = surely_touched(frame_.scop, array, elements);
  const auto value = [&](const isl::pw_aff& function) {
    return value_for(function, frame_.context, frame_.parameters);
  };
  const int rank = static_cast<int>(touched.tuple_dim());
  extent.has_addresses = is_subscripted_as_declared(*extent.array);
  for (const bool is_last : {false, true}) {
    // A corner of the box round the elements is the simplest end, if it is one of them.
    isl::pw_aff_list corner(isl_context(), rank);
    for (int k = 0; k < rank; ++k)
      corner = corner.add(isl::manage((is_last ? isl_set_dim_max : isl_set_dim_min)(loose.copy(), k)));
    isl::multi_pw_aff end(loose.space(), corner);
    isl::set point = end.as_set().intersect_params(touched.params());
    if (rank > 0 && !point.is_subset(touched)) {
      end = is_last ? touched.lexmax_pw_multi_aff() : touched.lexmin_pw_multi_aff();
      point = end.as_set();
    }
    extent.has_addresses = extent.has_addresses && point.is_subset(sure);
    for (int k = 0; k < rank; ++k) (is_last ? extent.last : extent.first).push_back(value(end.at(k)));
  }
  const std::vector<std::optional<isl::pw_aff>>& sizes = extent.array->extents;
  for (int k = 1; k < rank && !extent.has_addresses; ++k) {
    if (sizes[k]) {
      extent.sizes.push_back(value(*sizes[k]));
    } else if (is_subscripted_as_declared(*extent.array)) {
      extent.has_addresses = true;  // Nothing declares the array, so only the compiler knows its rows.
    } else {
      throw std::logic_error("an overlap test needs the size of a dimension of " + extent.array->name);
    }
  }
  return extent;
}

/// Of the first element, or just past the last.
Value Conditions::address(const Extent& extent, bool end) const {
  const Array& array = *extent.array;
  std::vector<Term> subscripts = end ? extent.last : extent.first;
  // A container's `[]` may check its subscript, so the end is reached from the last element.
  const bool steps_past = end && extent.has_addresses && frame_.program.form == InputForm::kCpp;
  if (end && !steps_past && !subscripts.empty()) subscripts.back() = subscripts.back() + constant(1);
  if (extent.has_addresses) {
    Value element = named(array.variable->subscripted_as());
    for (const Term& term : subscripts) element = subscript(std::move(element), index(term));
    Value place = unary(Op::kAddressOf, std::move(element));
    return steps_past ? binary(std::move(place), Op::kAdd, number("1")) : place;
  }
  // Unsigned arithmetic cannot overflow, and gives the true address whenever there is one.
  const TypePtr integer = type_named("unsigned " + frame_.wide.spelling);
  std::optional<Value> offset;
  for (size_t k = 0; k < subscripts.size(); ++k) {
    if (offset) offset = binary(*offset, Op::kMultiply, index(extent.sizes[k - 1]));
    if (subscripts[k].is(0)) continue;
    offset = offset ? binary(*offset, Op::kAdd, index(subscripts[k])) : cast(integer, index(subscripts[k]));
  }
  if (subscripts.empty() && end) offset = number("1");
  if (!offset) return fragment(array.address);
  return binary(cast(integer, fragment(array.address)), Op::kAdd,
                binary(bytes_of_element(array), Op::kMultiply, *offset));
}

std::vector<Value> Conditions::macro_tests(bool for_preprocessor) const {
  std::vector<Value> tests;
  for (const MacroFact& fact : frame_.macro_facts) {
    if (fact.for_preprocessor == for_preprocessor && !fact.for_template &&
        std::ranges::count(tests, fact.condition, &Value::text) == 0)
      tests.push_back(macro_test(fact));
  }
  return tests;
}

std::vector<Value> Conditions::tests(const Limit& limit, Ranges& ranges) const {
  std::vector<Value> tests = macro_tests(false);
  for (const Term& part : parts_of(Term::kAnd, combine(Term::kAnd, {limit.test(limit.symbols), holds_}))) {
    const Term test = ranges.simplify(part);
    if (!test.is(1)) tests.push_back(index(test));
    ranges = ranges.given(test);
  }

  std::set<std::vector<Term>> tested;
  for (const std::vector<Term>& counts : counts_) {
    Interval most{1, 1};
    for (const Term& count : counts) most = most * Interval{1, std::max<Wide>(ranges.of(count).high, 1)};
    if (counts.size() < 2 || most.high <= kLargestCount || !tested.insert(counts).second) continue;
    // A zero must not hide a product of the other counts that overflows.
    const auto factor = [&](size_t k) { return index(combine(Term::kMax, {constant(1), counts[k]})); };
    Value product = cast(type_named("double"), factor(0));
    for (size_t k = 1; k < counts.size(); ++k) product = binary(std::move(product), Op::kMultiply, factor(k));
    tests.push_back(binary(std::move(product), Op::kLess, number("4e18")));
  }
  return tests;
}

bool Conditions::follows_scans(const Input& input) const {
  const std::set<std::string> names = names_in(input.name + " " + input.text);
  return std::ranges::any_of(frame_.scop.index_scans, [&](const IndexScan& scan) {
    return names.contains(scan.least) || names.contains(scan.greatest);
  });
}

std::vector<Value> Conditions::tests_before_scans(const Limit& limit) const {
  isl::set valid = frame_.scop.valid();
  isl::set known = frame_.scop.context;
  std::set<int> earlier;
  for (int k = 0; k < std::ssize(frame_.inputs); ++k) {
    if (!follows_scans(frame_.inputs[k])) {
      earlier.insert(k);
      continue;
    }
    for (isl::set* set : {&valid, &known}) *set = set->project_out_param(make_id(frame_.inputs[k].name));
  }
  std::vector<Value> tests = macro_tests(false);
  const Term holds = condition_for(valid.coalesce(), known.coalesce(), frame_.parameters);
  for (const Term& part : parts_of(Term::kAnd, combine(Term::kAnd, {limit.test(earlier), holds}))) {
    if (!known_.simplify(part).is(1)) tests.push_back(index(part));
  }
  return tests;
}

std::pair<Value, Value> Conditions::ends_of(int array, const isl::set& elements) const {
  const Extent extent = extent_of(array, elements);
  return {address(extent, false), address(extent, true)};
}

std::vector<Value> Conditions::overlap_tests(const Ranges& ranges) const {
  std::vector<Value> tests;
  std::set<Term> done;
  for (const Overlap& overlap : overlaps_) {
    if (done.insert(overlap.touched).second) tests.push_back(apart_where(overlap.touched, ranges));
  }
  return tests;
}

/// All the tests of pairs that are touched under this same condition.
Value Conditions::apart_where(const Term& touched, const Ranges& ranges) const {
  std::vector<Value> calls;
  for (const Overlap& overlap : overlaps_) {
    if (overlap.touched != touched) continue;
    const bool is_first = model::has_separate_rows(overlap.first.array->variable);
    if (is_first || model::has_separate_rows(overlap.second.array->variable)) {
      const Extent& other = is_first ? overlap.second : overlap.first;
      const TypePtr integer = type_named("unsigned " + frame_.wide.spelling);
      calls.push_back(
          call(rows_miss_range(*(is_first ? overlap.first : overlap.second).array->variable->stand_in),
               {cast(integer, address(other, false)), cast(integer, address(other, true))}));
      continue;
    }
    calls.push_back(call(frame_.helper_names.at(Helper::kApart),
                         {address(overlap.first, false), address(overlap.first, true),
                          address(overlap.second, false), address(overlap.second, true)}));
  }
  const Term untouched = ranges.simplify(negation(touched));
  Value apart = logical(Op::kAnd, std::move(calls));
  return untouched.is(0) ? apart : logical(Op::kOr, {index(untouched), std::move(apart)});
}

}  // namespace polyplay::codegen
