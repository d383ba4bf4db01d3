#include "model/statements/bodies.h"

#include <algorithm>

#include "model/statements/bindings.h"

namespace polyplay::model {
namespace {

class BodyBuilder {
 public:
  BodyBuilder(const Analyses& in, Translator& translator, const Candidate& candidate, Bodies& result)
      : in_(in),
        translator_(translator),
        sources_(in.scope.program.sources),
        candidate_(candidate),
        result_(result),
        body_(result.bodies[std::max(candidate.statement, 0)]) {}

  /// Binds no variable without a statement.
  void run(const Statement* statement) {
    for (const Candidate::Test& test : candidate_.tests) {
      const Expr* tree = test.item->expr;
      add({test.outcome ? Action::kOnlyIf : Action::kOnlyUnless,
           {tree},
           tree->spelled ? tree->range : SourceRange{}});
    }
    body_.is_simple = candidate_.box == nullptr && candidate_.tests.empty();
    if (body_.is_simple) body_.effect = candidate_.items[0]->expr;
    if (candidate_.box == nullptr) {
      add_item(*candidate_.items[0]);
    } else if (candidate_.box->source.empty()) {
      add_flow(*candidate_.box);
    } else {
      add_constructs(*candidate_.box);
    }
    if (statement != nullptr) bind_variables(*statement);
    const auto own = [&](const Variable* variable) { return is_own(variable); };
    find_uses(sources_, body_, own);
    if (hide_unseen_variables()) find_uses(sources_, body_, own);
  }

 private:
  /// Declared by the text itself.
  bool is_own(const Variable* variable) const {
    return candidate_.box != nullptr && !candidate_.box->source.empty() &&
           in_.trace.declared.contains(variable) && candidate_.range.contains(variable->range);
  }

  bool declares(std::string_view name) const {
    return std::ranges::any_of(candidate_.items, [&](const Item* item) {
      return item->instruction != nullptr && item->instruction->declares != nullptr &&
             item->instruction->declares->name == name;
    });
  }

  void add(Action action) {
    if (!action.text.known() && !action.trees.empty()) {
      const Expr& tree = *action.trees[0];
      result_.relied_on.push_back(action.kind == Action::kInitialise ? tree.operands[1]->range : tree.range);
    }
    body_.actions.push_back(std::move(action));
  }

  void add_item(const Item& item) {
    const Instruction* instruction = item.instruction;
    if (instruction != nullptr && instruction->declares != nullptr) return add(initialisation(*instruction));
    const bool is_spelled = instruction != nullptr && instruction->spelled;
    add({Action::kEvaluate, {item.expr}, is_spelled ? instruction->range : SourceRange{}});
  }

  void add_constructs(const Box& box) {
    Action action{Action::kConstructs, {}, candidate_.range, box.source, box.jumps};
    for (const Item* item : candidate_.items) {
      if (item->expr != nullptr) action.trees.push_back(item->expr);
      if (item->instruction == nullptr || item->instruction->declares == nullptr) continue;
      for (const Expr* length : lengths_in(*item->instruction->declares->type))
        action.trees.push_back(length);
    }
    add(std::move(action));
  }

  NodeId skip_empty(NodeId node) const {
    const Flow& flow = in_.flow;
    for (size_t hops = 0; hops < candidate_.box->members.size() && node != candidate_.box->exit &&
                          flow.nodes[node].is_empty() && flow.nodes[node].successors.size() == 1;
         ++hops) {
      node = flow.nodes[node].successors[0];
    }
    return node;
  }

  void add_flow(const Box& box) {
    std::set<NodeId> reached;
    for (const NodeId node : box.members) {
      for (const NodeId target : in_.flow.nodes[node].successors) reached.insert(skip_empty(target));
    }
    std::vector<NodeId> order{skip_empty(box.entry)};
    for (const NodeId node : reached) {
      if (node != box.exit && node != order[0]) order.push_back(node);
    }
    order.push_back(box.exit);

    const auto label_of = [&](NodeId node) {
      return static_cast<int>(std::ranges::find(order, skip_empty(node)) - order.begin());
    };
    for (int k = 0; k < std::ssize(order); ++k) {
      add({.kind = Action::kLabel, .labels = {k}});
      if (k + 1 < std::ssize(order)) add_node(order[k], k + 1, label_of);
    }
    std::set<int> targets;
    for (const Action& action : body_.actions) {
      if (action.kind != Action::kLabel) targets.insert(action.labels.begin(), action.labels.end());
    }
    std::erase_if(body_.actions, [&](const Action& action) {
      return action.kind == Action::kLabel && !targets.contains(action.labels[0]);
    });
  }

  /// Control falls through to the label `next`.
  void add_node(NodeId id, int next, const std::function<int(NodeId)>& label_of) {
    const FlowNode& node = in_.flow.nodes[id];
    for (const int index : in_.trace.items_of[id]) {
      const Item& item = in_.trace.items[index];
      if (item.instruction != nullptr && item.expr != nullptr) add_item(item);
    }
    std::vector<int> labels;
    std::ranges::transform(node.successors, std::back_inserter(labels), label_of);
    if (labels.empty()) return;
    const bool negates = !node.is_switch() && node.choice != nullptr && labels[0] == next;
    if (negates) std::swap(labels[0], labels[1]);
    const int otherwise = labels.back();
    labels.pop_back();
    if (node.is_switch()) {
      add({.kind = Action::kSwitch,
           .trees = {node.choice},
           .labels = labels,
           .cases = node.block->terminator.cases});
    } else if (node.choice != nullptr) {
      add({.kind = negates ? Action::kGotoUnless : Action::kGotoIf,
           .trees = {node.choice},
           .labels = labels});
    }
    if (otherwise != next) add({.kind = Action::kGoto, .labels = {otherwise}});
  }

  /// `sizeof t`, and code in a box that never runs, name variables that no tree shows. True if there are any.
  bool hide_unseen_variables() {
    const auto asks_for_type = [](const std::string& name) {
      return name == "sizeof" || name == "decltype" || name.find("typeof") != std::string::npos;
    };
    if (body_.is_simple && std::ranges::none_of(body_.names, asks_for_type)) return false;
    const size_t known = body_.hidden.size();
    for (const auto& [variable, node] : in_.trace.declared) {
      if (body_.names.contains(variable->name) && variable->scope.contains(candidate_.range) &&
          !declares(variable->name) && !body_.hides(variable))
        body_.hidden.push_back(variable);
    }
    return body_.hidden.size() > known;
  }

  void bind_variables(const Statement& statement) {
    const auto on_statement = [&](const isl::pw_aff& value) { return on_instances_of(statement, value); };
    for (const auto& [variable, use] : candidate_.variables) {
      if (!in_.trace.assigned.contains(variable) || candidate_.loads.contains(variable) ||
          candidate_.stores.contains(variable))
        continue;
      if (!use.reads && !use.assigns) continue;
      // One that it only sets needs a copy to set, whatever that starts from.
      Term value = use.before;
      for (const Item* item : candidate_.items) {
        const auto own = item->variables.find(variable);
        if (use.reads || own == item->variables.end() || !own->second.assigns) continue;
        const AtomId base = in_.terms.base_of(own->second.after);
        value = variable->type->kind != Type::kPointer ? Terms::kZero
                : base != kNone                        ? in_.terms.of_atom(base)
                                                       : own->second.after;
      }
      std::vector<AtomId> bases;
      Binding binding = bind(in_, translator_, *variable, value, candidate_.node, bases);
      if (binding.choice) binding.choice = on_statement(*binding.choice);
      binding.value = on_statement(candidate_.leftovers.contains(variable) ? candidate_.leftovers.at(variable)
                                                                           : binding.value);
      for (std::vector<isl::pw_aff>& factors : binding.products)
        std::ranges::transform(factors, factors.begin(), on_statement);
      result_.bases.push_back({candidate_.statement, body_.bindings.size(), std::move(bases)});
      body_.bindings.push_back(std::move(binding));
      if (use.assigns) body_.hidden.push_back(variable);
    }
  }

  const Analyses& in_;
  Translator& translator_;
  const Sources& sources_;
  const Candidate& candidate_;
  Bodies& result_;
  Body& body_;
};

}  // namespace

Bodies body_of_construct(const Analyses& in, Translator& translator, const Candidates& candidates,
                         const Construct& construct) {
  const Box box{.source = Run(&construct, 1)};
  Candidate candidate{.box = &box, .range = construct.range};
  for (const Candidate& part : candidates) {
    if (construct.range.contains(part.range))
      candidate.items.insert(candidate.items.end(), part.items.begin(), part.items.end());
  }
  Bodies result{.bodies = std::vector<Body>(1)};
  BodyBuilder(in, translator, candidate, result).run(nullptr);
  return result;
}

Bodies build_bodies(const Analyses& in, Translator& translator, const Candidates& candidates,
                    const std::vector<Statement>& statements) {
  Bodies result{.bodies = std::vector<Body>(statements.size())};
  for (const Candidate& candidate : candidates) {
    if (candidate.statement != kNone)
      BodyBuilder(in, translator, candidate, result).run(&statements[candidate.statement]);
  }
  return result;
}

}  // namespace polyplay::model
