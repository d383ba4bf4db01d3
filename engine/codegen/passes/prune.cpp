#include "codegen/passes/prune.h"

#include <utility>

#include "codegen/ir/uses.h"

namespace polyplay::codegen {

namespace {

void decide(std::vector<Code>& list, const Ranges& ranges) {
  for (Code& code : list) {
    code.value = ranges.simplify(code.value);
    if (code.last) code.last = ranges.simplify(*code.last);
    for_each_value(code, [&](Value& value) {
      for_each_index(value, ranges,
                     [](Value& node, const Ranges& there) { node.term = there.simplify(node.term); });
    });
    if (std::optional<Value>& enough = code.mapping.condition;
        enough && enough->kind == Value::kIndex && enough->term.is(1))
      enough.reset();
    if (code.kind == Code::kIf && code.values.empty() && code.value.is_constant()) {
      code.kind = Code::kBlock;
      if (code.value.is(0)) code.body = std::move(code.otherwise);
      code.otherwise.clear();
    }
    if (!code.body.empty()) decide(code.body, inside(code, ranges));
    if (!code.otherwise.empty()) decide(code.otherwise, in_else(code, ranges));
  }
}

class DeadCodeRemover {
 public:
  explicit DeadCodeRemover(const Frame& frame) : frame_(frame) {}

  /// Returns what the list uses and does not declare. `live` is what the code after it in its scope uses.
  Uses visit(std::vector<Code>& list, Uses live = {}) const {
    std::vector<Code> kept;
    for (auto code = list.rbegin(); code != list.rend(); ++code) {
      if (keeps(*code, live)) kept.push_back(std::move(*code));
    }
    list.assign(std::make_move_iterator(kept.rbegin()), std::make_move_iterator(kept.rend()));
    return live;
  }

 private:
  static void unite(Uses& all, Uses more) {
    all.names.merge(more.names);
    all.symbols.merge(more.symbols);
  }

  bool keeps(Code& code, Uses& live) const {
    if (code.kind == Code::kBuildIf) {
      Uses in_one = visit(code.body, live);
      live = visit(code.otherwise, std::move(live));
      unite(live, std::move(in_one));
      return !code.body.empty() || !code.otherwise.empty();
    }
    if (code.declares() &&
        (code.symbol != 0 ? live.symbols.erase(code.symbol) : live.names.erase(code.name)) == 0)
      return false;
    Uses inner = visit(code.body);
    std::erase_if(code.mapping.privates,
                  [&](const Value& variable) { return !inner.names.contains(variable.text); });
    if (code.kind == Code::kLet && !inner.symbols.contains(code.symbol)) {
      code.kind = Code::kBlock;
      code.value = {};
    }
    unite(inner, visit(code.otherwise));
    if (code.kind == Code::kBlock && code.body.empty()) return false;
    inner.add_own(frame_.scop, code);
    // Parameters are declared by name.
    for (auto symbol = inner.symbols.begin(); symbol != inner.symbols.end() && *symbol < kFirstLocalSymbol;
         symbol = inner.symbols.erase(symbol))
      inner.names.insert(frame_.inputs[*symbol].name);
    unite(live, std::move(inner));
    return true;
  }

  const Frame& frame_;
};

}  // namespace

void prune(const Frame& frame, Nest& nest) {
  decide(nest.code, nest.ranges);
  DeadCodeRemover(frame).visit(nest.code);
}

}  // namespace polyplay::codegen
