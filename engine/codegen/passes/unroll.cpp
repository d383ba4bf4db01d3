#include "codegen/passes/unroll.h"

#include <algorithm>

#include "codegen/ir/isl_ast.h"
#include "codegen/ir/scan_tree.h"
#include "support/limits.h"

namespace polyplay::codegen {
namespace {

class Unroller {
 public:
  Unroller(const std::map<int, const Loop*>& coalesced, int& next_symbol)
      : coalesced_(coalesced), next_symbol_(next_symbol) {}

  void unroll(std::vector<Code>& list, const Known& known) {
    std::vector<Code> result;
    for (Code& code : list) {
      bool has_work = false;
      for_each_code(code, [&](const Code& part) { has_work |= is_still_rolled(part); });
      if (has_work && code.kind == Code::kIf) {
        unroll(code.body, known.given(code.value));
        unroll(code.otherwise, known.given(negation(code.value)));
      } else if (has_work) {
        unroll(code.body, known.inside(code));
      }
      if (!is_still_rolled(code) || !add_copies(code, known, result)) result.push_back(std::move(code));
    }
    list = std::move(result);
  }

 private:
  bool is_still_rolled(const Code& code) const {
    return code.kind == Code::kFor && code.loop && is_unrolled_after_scan(*code.loop) &&
           !coalesced_.contains(code.loop->id);
  }

  /// False, and so the loop stays, if its printed bounds do not show how often it can run.
  bool add_copies(const Code& loop, const Known& known, std::vector<Code>& list) {
    if (!loop.last || !loop.step.is_constant()) return false;
    const Term sign = constant(loop.descending ? -1 : 1);
    const Term span = sign * (*loop.last - loop.value);
    const std::optional<Wide> shortest = known.least(span);
    const std::optional<Wide> minus_longest = known.least(-span);
    if (!minus_longest || -*minus_longest / loop.step.constant >= limits::kUnrolledCopies) return false;

    // A first value such as `max(0, t)` is computed once.
    const bool names_first = std::ranges::any_of(as_sum(loop.value).operands,
                                                 [](const Term& part) { return part.kind != Term::kSymbol; });
    const Term first = names_first ? symbol(loop.symbol) : loop.value;
    std::vector<Code> copies;
    for (Wide offset = 0; offset <= -*minus_longest; offset += loop.step.constant) {
      const Term value = first + sign * constant(offset);
      std::vector<Term> tests;
      for (const Term& bound : parts_of(loop.descending ? Term::kMax : Term::kMin, *loop.last)) {
        const Term reach = sign * (bound - loop.value);
        if ((shortest && offset <= *shortest) || (reach.is_constant() && offset <= reach.constant)) continue;
        tests.push_back(at_least(sign * bound, sign * value));
      }
      std::vector<Code> body = loop.body;
      substitute(body, loop.symbol, value);
      add_under(combine(Term::kAnd, tests), std::move(body), copies);
    }
    check_copies(copies);
    if (names_first) {
      Code let{Code::kLet, loop.value, std::move(copies)};
      let.symbol = loop.symbol;
      let.name = loop.name;
      copies = {std::move(let)};
    }
    if (!copies.empty() && !loop.note.empty()) copies[0].note = loop.note;
    std::ranges::move(copies, std::back_inserter(list));
    return true;
  }

  static void add_under(const Term& test, std::vector<Code> body, std::vector<Code>& list) {
    if (test.is(0) || body.empty()) return;
    if (test.is_constant()) {
      std::ranges::move(body, std::back_inserter(list));
    } else {
      list.push_back({Code::kIf, test, std::move(body)});
    }
  }

  static void replace_in(Code& code, int variable, const Term& value) {
    for (Term* term : {&code.value, &code.step, &code.known}) *term = replaced(*term, variable, value);
    if (code.last) code.last = replaced(*code.last, variable, value);
    for (Term& iterator : code.iterators) iterator = replaced(iterator, variable, value);
    for (Term& time : code.times) time = replaced(time, variable, value);
  }

  /// Also gives the copy's own loops new symbols, and drops the branches that it cannot take.
  void substitute(std::vector<Code>& list, int variable, const Term& value) {
    rewrite_inside_out(list, [&](Code& code) { replace_in(code, variable, value); });
    settle(list);
  }

  void settle(std::vector<Code>& list) {
    std::vector<Code> result;
    for (Code& code : list) {
      if (code.kind == Code::kFor || code.kind == Code::kLet) {
        const int old = std::exchange(code.symbol, next_symbol_++);
        rewrite_inside_out(code.body, [&](Code& inner) { replace_in(inner, old, symbol(code.symbol)); });
      }
      settle(code.body);
      settle(code.otherwise);
      if (code.kind == Code::kIf && code.value.is_constant()) {
        std::ranges::move(code.value.is(0) ? code.otherwise : code.body, std::back_inserter(result));
      } else if (code.kind == Code::kIf && code.body.empty()) {
        add_under(negation(code.value), std::move(code.otherwise), result);
      } else if (!code.body.empty() || (code.kind != Code::kFor && code.kind != Code::kLet)) {
        result.push_back(std::move(code));
      }
    }
    list = std::move(result);
  }

  static void check_copies(const std::vector<Code>& list) {
    std::map<int, int> copies;
    for (const Code& code : list) {
      for (const Code* instance : instances_in(code)) check_printed_copies(++copies[instance->statement]);
    }
  }

  const std::map<int, const Loop*>& coalesced_;
  int& next_symbol_;
};

}  // namespace

void unroll_loops(const Known& known, const std::map<int, const Loop*>& coalesced, Nest& nest) {
  Unroller(coalesced, nest.next_symbol).unroll(nest.code, known);
}

}  // namespace polyplay::codegen
