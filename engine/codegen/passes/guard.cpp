#include "codegen/passes/guard.h"

#include <algorithm>
#include <stdexcept>

#include "codegen/print/c_text.h"

namespace polyplay::codegen {

namespace {

std::string address_type(const Frame& frame) { return "unsigned " + frame.wide.spelling; }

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

/// A typedef or a macro may name another type in another compilation, so C works out its size.
std::string bytes_of_element(const Array& array) {
  static const std::set<std::string> kPlain{"char",     "short", "int",    "long",  "signed",
                                            "unsigned", "float", "double", "const", "volatile"};
  const std::string type = declare(assignable(*array.element), "");
  const bool is_plain = array.element->kind == Type::kPointer || type.find('{') != std::string::npos ||
                        std::ranges::includes(kPlain, names_in(type));
  return is_plain && array.element_bytes > 0 ? std::to_string(array.element_bytes) : "sizeof(" + type + ")";
}

std::string as_operand(const std::string& condition) {
  const bool loose = std::ranges::any_of(tokens_of(condition), [](const Token& token) {
    return token.text == "||" || token.text == "?" || token.text == ",";
  });
  return loose ? "(" + condition + ")" : condition;
}

}  // namespace

Term Limit::test(const std::set<int>& among) const {
  std::vector<Term> tests;
  for (const int number : symbols) {
    if (!among.contains(number)) continue;
    tests.push_back(at_least(symbol(number), constant(-size)));
    tests.push_back(at_least(constant(size), symbol(number)));
  }
  return combine(Term::kAnd, tests);
}

Guard::Guard(const Frame& frame, std::vector<std::vector<Term>> counts)
    : frame_(frame), counts_(std::move(counts)) {
  const Scop& scop = frame.scop;
  std::vector<Term> tests;
  for (int k = 0; k < static_cast<int>(frame.inputs.size()); ++k) {
    // In isl notation, parameters are any integers.
    if (frame.program.form != InputForm::kIsl) known_.set(k, frame.inputs[k].type.values());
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

Guard::Extent Guard::extent_of(int array, const isl::set& elements) const {
  Extent extent{&frame_.scop.arrays[array]};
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
std::string Guard::address(const Extent& extent, bool end, const Ranges& ranges, TermPrinter& terms) const {
  const Array& array = *extent.array;
  const std::vector<Term>& subscripts = end ? extent.last : extent.first;
  if (extent.has_addresses) {
    std::string text = "&" + array.variable->name;
    for (size_t k = 0; k < subscripts.size(); ++k) {
      const bool past = end && k + 1 == subscripts.size();
      text += "[" + terms.print(subscripts[k] + constant(past ? 1 : 0), ranges).text + "]";
    }
    return text;
  }
  // Unsigned arithmetic cannot overflow, and gives the true address whenever there is one.
  const std::string cast = "(" + address_type(frame_) + ")";
  std::string offset;
  for (size_t k = 0; k < subscripts.size(); ++k) {
    if (!offset.empty())
      offset.insert(0, "(").append(") * ").append(
          terms.print(extent.sizes[k - 1], ranges).at(Precedence::kUnary));
    const Term subscript = subscripts[k] + constant(end && k + 1 == subscripts.size() ? 1 : 0);
    if (subscript.is(0)) continue;
    offset += (offset.empty() ? cast : " + ") + terms.print(subscript, ranges).at(Precedence::kUnary);
  }
  if (subscripts.empty() && end) offset = "1";
  return offset.empty()
             ? array.address
             : cast + "(" + array.address + ") + " + bytes_of_element(array) + " * (" + offset + ")";
}

std::vector<std::string> Guard::macro_tests(bool for_preprocessor) const {
  std::vector<std::string> tests;
  for (const MacroFact& fact : frame_.scop.placement.macro_facts) {
    std::string test = as_operand(fact.condition);
    if (fact.for_preprocessor == for_preprocessor && std::ranges::count(tests, test) == 0)
      tests.push_back(std::move(test));
  }
  return tests;
}

std::vector<std::string> Guard::print(const Limit& limit, Ranges& ranges, TermPrinter& terms) const {
  std::vector<std::string> tests = macro_tests(false);
  for (const Term& part : parts_of(Term::kAnd, combine(Term::kAnd, {limit.test(limit.symbols), holds_}))) {
    const Term test = ranges.simplify(part);
    if (!test.is(1)) tests.push_back(terms.print(test, ranges).at(Precedence::kAnd));
    ranges = ranges.given(part);
  }

  for (const std::vector<Term>& counts : counts_) {
    Interval product{1, 1};
    for (const Term& count : counts)
      product = product * Interval{1, std::max<Wide>(ranges.of(count).high, 1)};
    if (counts.size() < 2 || product.high <= kLargestCount) continue;
    // A zero must not hide a product of the other counts that overflows.
    std::vector<std::string> factors;
    factors.reserve(counts.size());
    for (const Term& count : counts)
      factors.push_back(
          terms.print(combine(Term::kMax, {constant(1), count}), ranges).at(Precedence::kUnary));
    std::string test = "(double)" + joined(factors, " * ") + " < 4e18";
    if (std::ranges::count(tests, test) == 0) tests.push_back(std::move(test));
  }

  std::vector<Term> done;
  for (const Overlap& overlap : overlaps_) {
    if (std::ranges::count(done, overlap.touched) > 0) continue;
    done.push_back(overlap.touched);
    tests.push_back(apart_where(overlap.touched, ranges, terms));
  }
  return tests;
}

/// All the tests of pairs that are touched under this same condition.
std::string Guard::apart_where(const Term& touched, const Ranges& ranges, TermPrinter& terms) const {
  const Ranges inside = ranges.given(touched);
  std::vector<std::string> calls;
  for (const Overlap& overlap : overlaps_) {
    if (overlap.touched != touched) continue;
    std::vector<std::string> addresses;
    for (const Extent* extent : {&overlap.first, &overlap.second}) {
      for (const bool end : {false, true}) addresses.push_back(address(*extent, end, inside, terms));
    }
    calls.push_back(terms.call(Helper::kApart) + "(" + joined(addresses, ", ") + ")");
  }
  const Term untouched = ranges.simplify(negation(touched));
  if (untouched.is(0)) return joined(calls, " &&\n    ");
  const std::string empty = terms.print(untouched, ranges)
                                .at(untouched.kind == Term::kAnd ? Precedence::kComparison : Precedence::kOr);
  return "(" + empty +
         (calls.size() == 1 ? " || " + calls[0] : " ||\n     (" + joined(calls, " &&\n      ") + ")") + ")";
}

std::string definition_of(Helper helper, const Frame& frame) {
  const std::string start = "#define " + frame.helper_names.at(helper);
  switch (helper) {
    case Helper::kMin:
      return start + "(a, b) ((a) < (b) ? (a) : (b))";
    case Helper::kMax:
      return start + "(a, b) ((a) > (b) ? (a) : (b))";
    case Helper::kFloor:
      return start + "(a, b) ((a) / (b) - ((a) % (b) < 0))";
    case Helper::kIndependent:
      return "#if defined __clang__\n" + start +
             " _Pragma(\"clang loop vectorize(assume_safety)\")\n#elif defined __GNUC__\n" + start +
             " _Pragma(\"GCC ivdep\")\n#else\n" + start + "\n#endif";
    case Helper::kApart:
      break;
  }
  const std::string cast = "(" + address_type(frame) + ")";
  return start + "(a, a_end, b, b_end) (" + cast + "(a_end) <= " + cast + "(b) || " + cast +
         "(b_end) <= " + cast + "(a))";
}

}  // namespace polyplay::codegen
