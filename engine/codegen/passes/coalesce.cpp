#include "codegen/passes/coalesce.h"

#include <algorithm>
#include <utility>

#include "codegen/ir/scan_tree.h"

namespace polyplay::codegen {

namespace {

/// Moves the parts of a bound that use `outer` into `tests`. Absent if that leaves no bound.
std::optional<Term> rectangular_bound(const Code& loop, const Term& bound, bool is_lower,
                                      const std::set<int>& outer, std::vector<Term>& tests) {
  const Term::Kind kind = is_lower ? Term::kMax : Term::kMin;
  std::vector<Term> kept;
  for (const Term& part : parts_of(kind, bound)) {
    if (!uses_any(part, outer)) {
      kept.push_back(part);
    } else {
      tests.push_back(is_lower ? at_least(symbol(loop.symbol), part) : at_least(part, symbol(loop.symbol)));
    }
  }
  if (kept.empty()) return std::nullopt;
  return combine(kind, kept);
}

Term trip_count(const Code& loop, const Term& last) {
  const Term span = (loop.descending ? loop.value - last : last - loop.value) + loop.step;
  return divide(Term::kQuotient, combine(Term::kMax, {constant(0), span}), loop.step);
}

Code let(int number, std::string name, Term value, std::vector<Code> body) {
  return {.kind = Code::kLet,
          .value = std::move(value),
          .body = std::move(body),
          .symbol = number,
          .name = std::move(name)};
}

class Coalescer {
 public:
  Coalescer(const Node& root, Nest& nest) : groups_(coalesced_groups(root)), nest_(nest) {}

  void visit(std::vector<Code>& list) {
    if (groups_.empty()) return;
    for (Code& code : list) {
      visit_below(code);
    }
  }

 private:
  struct Chain {
    std::vector<Code> loops;  ///< Without their bodies.
    std::vector<Term> tests;  ///< What isl put between the loops, or into their bounds.
    std::vector<Code> body;
  };

  const Loop* group_of(const Code& code) const {
    if (code.kind != Code::kFor || !code.loop || !code.last) return nullptr;
    const auto group = groups_.find(code.loop->id);
    return group == groups_.end() ? nullptr : group->second;
  }

  void visit_below(Code& code) {
    if (const Loop* group = group_of(code)) {
      Chain chain = chain_from(code, group);
      if (chain.loops.size() > 1) {
        visit(chain.body);
        code = merge(std::move(chain), *group);
        return;
      }
    }
    visit(code.body);
    visit(code.otherwise);
  }

  Chain chain_from(const Code& first, const Loop* group) const {
    Chain chain{{first}};
    std::set<int> outer;
    while (true) {
      chain.body = std::exchange(chain.loops.back().body, {});
      outer.insert(chain.loops.back().symbol);
      std::vector<Term> tests = chain.tests;
      const std::vector<Code>* inside = &chain.body;
      while (inside->size() == 1 && inside->front().kind == Code::kIf && inside->front().otherwise.empty()) {
        tests.push_back(inside->front().value);
        inside = &inside->front().body;
      }
      if (inside->size() != 1 || group_of(inside->front()) != group) return chain;
      Code next = inside->front();
      if (!next.step.is(1) && uses_any(next.value, outer)) return chain;
      const auto start = rectangular_bound(next, next.value, !next.descending, outer, tests);
      next.last = rectangular_bound(next, next.last.value(), next.descending, outer, tests);
      if (!start || !next.last) return chain;
      next.value = *start;
      chain.loops.push_back(std::move(next));
      chain.tests = std::move(tests);
    }
  }

  Code merge(Chain chain, const Loop& group) {
    std::vector<Term> counts;
    std::vector<Term> names;
    for (const Code& loop : chain.loops) {
      counts.push_back(trip_count(loop, loop.last.value()));
      names.push_back(counts.back().is_constant() ? counts.back() : symbol(nest_.next_symbol++));
    }
    // The guard can bound a product of parameters. Any other is left to the `widths` pass.
    std::set<int> symbols;
    for (const Term& count : counts) collect_symbols(count, symbols);
    const bool guarded = symbols.empty() || *symbols.rbegin() < kFirstLocalSymbol;
    if (guarded) nest_.counts.push_back(counts);
    const auto product_from = [&](size_t first) {
      if (guarded) return count_product({names.begin() + static_cast<int>(first), names.end()});
      Term product = constant(1);
      for (size_t k = first; k < names.size(); ++k) product = product * names[k];
      return product;
    };

    const int flat = nest_.next_symbol++;
    std::vector<Code> body = std::move(chain.body);
    if (!chain.tests.empty()) body = {Code{Code::kIf, combine(Term::kAnd, chain.tests), std::move(body)}};
    for (size_t k = chain.loops.size(); k-- > 0;) {
      const Code& loop = chain.loops[k];
      Term index = divide(Term::kQuotient, symbol(flat), product_from(k + 1));
      index = k == 0 ? within(index, names[k] - constant(1)) : divide(Term::kRemainder, index, names[k]);
      const Term offset = loop.step * index;
      Code recovered =
          let(loop.symbol, loop.name, loop.value + (loop.descending ? -offset : offset), std::move(body));
      const Term& lower = loop.descending ? loop.last.value() : loop.value;
      const Term& upper = loop.descending ? loop.value : loop.last.value();
      recovered.known =
          combine(Term::kAnd, {at_least(symbol(loop.symbol), lower), at_least(upper, symbol(loop.symbol))});
      recovered.loop = loop.loop;
      body = {std::move(recovered)};
    }

    Code result{.kind = Code::kFor,
                .body = std::move(body),
                .symbol = flat,
                .name = group.coalesced_name,
                .loop = &group,
                .last = product_from(0) - constant(1),
                .step = constant(1)};
    for (size_t k = counts.size(); k-- > 0;) {
      if (names[k].is_constant()) continue;
      result = let(static_cast<int>(names[k].constant), chain.loops[k].name + "_count", counts[k],
                   {std::move(result)});
    }
    return result;
  }

  std::map<int, const Loop*> groups_;
  Nest& nest_;
};

}  // namespace

void coalesce_loops(const Node& root, Nest& nest) { Coalescer(root, nest).visit(nest.code); }

}  // namespace polyplay::codegen
