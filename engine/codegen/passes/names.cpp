#include "codegen/passes/names.h"

#include <algorithm>
#include <span>

#include "codegen/ir/uses.h"
#include "support/sorting.h"

namespace polyplay::codegen {

namespace {

class Namer {
 public:
  Namer(const Frame& frame, int& labels) : frame_(frame), labels_(labels) {
    for (const Variable& variable : frame.program.variables) variable_names_.insert(variable.name);
    for (const auto& [helper, name] : frame.helper_names) in_scope_.push_back(name);
  }

  void visit(std::vector<Code>& list) {
    const size_t outer = in_scope_.size();
    for (size_t k = 0; k < list.size(); ++k) {
      if (list[k].declares() && list[k].naming != Code::kExact)
        name(list[k], names_used_by(std::span(list).subspan(k), list[k]));
      visit(list[k]);
    }
    in_scope_.resize(outer);
  }

 private:
  /// Only a variable that may take a name of the program's needs to know them.
  std::set<std::string> names_used_by(std::span<const Code> scope, const Code& variable) const {
    Uses uses;
    if (variable.naming == Code::kLikeSource) {
      for (const Code& code : scope) uses.add_all(frame_.scop, code);
    }
    return std::move(uses.names);
  }

  void name(Code& code, std::set<std::string> taken) {
    taken.insert(in_scope_.begin(), in_scope_.end());
    // A name of the program that is no variable's may be a macro or a type.
    const bool is_free = code.naming == Code::kLikeSource && variable_names_.contains(code.name) &&
                         !taken.contains(code.name) && !frame_.reserved.contains(code.name);
    if (!is_free) code.name = frame_.unused_name(code.name, taken);
    in_scope_.push_back(code.name);
  }

  void visit(Code& code) {
    if (code.kind == Code::kFor) return visit_loop(code);
    if (code.kind == Code::kInstance && frame_.scop.statements[code.statement].body.has_jumps())
      code.label_suffix = "_pp" + std::to_string(++labels_);
    const bool hoists = code.holds_counters && !frame_.declares_in_for();
    if (hoists) used_by_all_ = names_used_by({&code, 1}, {});
    visit(code.body);
    visit(code.otherwise);
    if (!hoists) return;
    surround(code.body, hoisted_declarations());
    counters_.clear();
  }

  void visit_loop(Code& loop) {
    if (frame_.declares_in_for()) {
      name(loop, names_used_by({&loop, 1}, loop));
    } else {
      hoist(loop);
    }
    const size_t first_inner = counters_.size();
    visit(loop.body);
    in_scope_.pop_back();
    if (!loop.mapping.has_directive()) return;
    std::vector<Value>& privates = loop.mapping.privates;
    for (const Counter& inner : std::span(counters_).subspan(first_inner)) {
      if (std::ranges::count(privates, inner.name, &Value::text) == 0) privates.push_back(named(inner.name));
    }
  }

  void hoist(Code& loop) {
    const IntegerType type = IntegerType::of(std::exchange(loop.type, nullptr));
    std::set<std::string> taken = used_by_all_;
    for (const Counter& other : counters_) {
      if (!other.type.same_as(type)) taken.insert(other.name);
    }
    name(loop, std::move(taken));
    counters_.push_back({loop.name, type});
  }

  /// Whether the function has a variable like this whose value neither the region nor later code needs.
  bool is_spare(const std::string& name, const IntegerType& type) const {
    if (frame_.scop.is_shared_by_team()) return false;  // The threads may share that variable.
    const Variable* variable = frame_.visible(name);
    if (!variable || variable->storage != Variable::kLocal || variable->address_taken) return false;
    const Scop& scop = frame_.scop;
    const bool counted = std::ranges::any_of(scop.statements, [&](const Statement& statement) {
      return statement.body.binding_of(variable) &&
             std::ranges::count(statement.iterators, name, &Iterator::name) > 0;
    });
    return counted && variable->type->kind == Type::kInteger &&
           IntegerType::of(variable->type).same_as(type) &&
           std::ranges::count(scop.arrays, variable, &Array::variable) == 0 &&
           std::ranges::count(scop.placement.final_values, variable, &Binding::variable) == 0;
  }

  /// Those of one type stand together.
  std::vector<Code> hoisted_declarations() const {
    std::vector<Code> all;
    std::vector<std::string> types;
    for (const Counter& counter : counters_) {
      if (is_spare(counter.name, counter.type) || std::ranges::count(all, counter.name, &Code::name) > 0)
        continue;
      all.push_back({.kind = Code::kDeclare, .name = counter.name, .type = counter.type.as_type()});
      types.push_back(counter.type.spelling);
    }
    sort_by(all,
            [&](const Code& code) { return std::ranges::find(types, code.type->spelling) - types.begin(); });
    return all;
  }

  /// The variable of a loop that cannot declare it.
  struct Counter {
    std::string name;
    IntegerType type;
  };

  const Frame& frame_;
  int& labels_;
  std::set<std::string> variable_names_;
  std::vector<std::string> in_scope_;
  std::set<std::string> used_by_all_;
  std::vector<Counter> counters_;  ///< One for each such loop so far.
};

}  // namespace

void choose_names(const Frame& frame, Nest& nest, int& labels) { Namer(frame, labels).visit(nest.code); }

}  // namespace polyplay::codegen
