#include "codegen/passes/unswitch.h"

#include <algorithm>

#include "codegen/ir/uses.h"

namespace polyplay::codegen {
namespace {

bool is_same_value(const Value& a, const Value& b) {
  return a.kind == b.kind && a.op == b.op && a.text == b.text && a.term == b.term && a.symbol == b.symbol &&
         a.slot.expr == b.slot.expr && std::ranges::equal(a.operands, b.operands, is_same_value);
}

/// The first of the instance's predicates that it still tests itself.
std::optional<Value> next_predicate(const Scop& scop, const Code& code) {
  if (code.kind != Code::kInstance || code.statement < 0) return std::nullopt;
  const Body& body = scop.statements[code.statement].body;
  if (code.hoisted == body.count_predicates()) return std::nullopt;
  const Value& test = code.values[code.hoisted];
  return body.actions[code.hoisted].kind == Action::kOnlyIf ? test : unary(Op::kNot, test);
}

bool moves_with(const Code& loop, const Value& value) {
  Uses uses;
  uses.add(value);
  return uses.symbols.contains(loop.symbol);
}

class Unswitcher {
 public:
  explicit Unswitcher(const Scop& scop) : scop_(scop) {}

  /// Returns whether the code is now a test of predicates round a loop, and nothing else.
  bool visit(Code& code) {
    bool holds_a_test = false;
    for (Code& inner : code.body) holds_a_test = visit(inner) && code.body.size() == 1;
    for (Code& inner : code.otherwise) visit(inner);
    // Collapsed loops must stay perfectly nested, and each thread of a team must come to a shared loop.
    if (code.kind != Code::kFor || !code.last || code.body.empty() || code.mapping.is_collapsed ||
        code.mapping.is_shared)
      return false;
    std::vector<Value> tests = holds_a_test ? take_from_test(code) : take_from_instances(code);
    if (tests.empty()) return false;
    // A predicate may be safe to evaluate only where some instance has it.
    if (const Term entered = is_entered(code); !entered.is(1)) tests.insert(tests.begin(), index(entered));
    put_under(code, constant(0));
    code.values = {logical(Op::kAnd, std::move(tests))};
    return true;
  }

 private:
  std::vector<Value> take_from_instances(Code& loop) const {
    std::vector<Value> tests;
    while (const std::optional<Value> test = next_predicate(scop_, loop.body[0])) {
      const auto repeats_it = [&](const Code& code) {
        const std::optional<Value> own = next_predicate(scop_, code);
        return own && is_same_value(*own, *test);
      };
      if (moves_with(loop, *test) || !std::ranges::all_of(loop.body, repeats_it)) break;
      for (Code& instance : loop.body) ++instance.hoisted;
      tests.push_back(*test);
    }
    return tests;
  }

  static std::vector<Value> take_from_test(Code& loop) {
    Code& test = loop.body[0];
    if (moves_with(loop, test.values[0])) return {};
    std::vector<Value> tests = std::move(test.values);
    Code inner = std::move(test.body[0]);
    inner.note = std::move(test.note);
    inner.comments = std::move(test.comments);
    test = std::move(inner);
    return tests;
  }

  const Scop& scop_;
};

}  // namespace

void unswitch_predicates(const Frame& frame, Nest& nest) {
  for (Code& code : nest.code) Unswitcher(frame.scop).visit(code);
}

}  // namespace polyplay::codegen
