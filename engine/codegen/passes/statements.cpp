#include "codegen/passes/statements.h"

#include <map>

#include "codegen/analysis/bound_values.h"
#include "codegen/analysis/trees.h"
#include "codegen/ir/instance.h"

namespace polyplay::codegen {

namespace {

class Instantiator {
 public:
  explicit Instantiator(const Frame& frame) : frame_(frame) {}

  void visit(std::vector<Code>& list) {
    for (Code& code : list) {
      if (code.kind == Code::kInstance) {
        instantiate(code);
        continue;
      }
      if (code.kind != Code::kIf) binders_[code.symbol] = {&code};
      visit(code.body);
      visit(code.otherwise);
    }
  }

 private:
  struct Binder {
    Code* code = nullptr;
    bool has_namesake = false;  ///< It stands for a variable of its own name, and no other matters.
  };

  void instantiate(Code& code) {
    if (code.statement < 0) {
      std::vector<Value> arguments;
      arguments.reserve(code.iterators.size());
      for (const Term& iterator : code.iterators) arguments.push_back(index(iterator));
      code = evaluation(call(code.text, std::move(arguments)));
      return;
    }
    const Statement& statement = frame_.scop.statements[code.statement];
    const auto [trees, is_new] = trees_.try_emplace(code.statement);
    if (is_new) trees->second = trees_of(frame_.program.sources, statement);
    code.values = trees->second;

    for (const Binding& binding : statement.body.bindings) {
      const BoundTerms terms = terms_of(binding, [&](const isl::pw_aff& function) {
        return functions_.try_emplace(&function, function, statement.domain)
            .first->second.at(code.iterators, frame_.parameters);
      });
      if (binding.bases.empty()) note_source(terms.value, *binding.variable);
      code.places.push_back({binding.variable, value_of(frame_, binding, terms)});
    }
    for (const Variable* variable : statement.body.variables) {
      if (!variable->stand_in && frame_.name_of(*variable) != variable->name &&
          !statement.body.binding_of(variable))
        keep_in(code, *variable, named(frame_.name_of(*variable)));
    }
  }

  void note_source(const Term& term, const Variable& variable) {
    const auto binder = binders_.find(static_cast<int>(term.constant));
    if (term.kind != Term::kSymbol || binder == binders_.end() || binder->second.has_namesake) return;
    binder->second.code->type = variable.type;
    binder->second.has_namesake = variable.name == binder->second.code->name;
  }

  const Frame& frame_;
  std::map<int, std::vector<Value>> trees_;  ///< By statement.
  std::map<const isl::pw_aff*, InstanceFunction> functions_;
  std::map<int, Binder> binders_;  ///< By symbol.
};

}  // namespace

void instantiate_statements(const Frame& frame, Nest& nest) { Instantiator(frame).visit(nest.code); }

}  // namespace polyplay::codegen
