#include "model/statements/bodies.h"

#include <algorithm>

#include "model/statements/bindings.h"
#include "model/statements/text.h"

namespace polyplay::model {
namespace {

class Writer {
 public:
  Writer(const Analyses& in, Translator& translator, const Candidate& candidate, Bodies& result)
      : in_(in),
        translator_(translator),
        sources_(in.scope.program.sources),
        candidate_(candidate),
        result_(result),
        body_(result.bodies[std::max(candidate.statement, 0)]) {}

  /// Binds no variable without a statement.
  void run(const Statement* statement) {
    if (candidate_.box == nullptr) {
      write_item(*candidate_.items[0]);
    } else if (candidate_.box->source.empty()) {
      write_flow(*candidate_.box);
    } else {
      write_constructs(*candidate_.box);
    }
    body_.is_simple = candidate_.box == nullptr;
    find_unseen_names();
    std::erase_if(hidden_, [&](const Variable* variable) { return is_own(variable); });
    std::erase_if(body_.mentions, [&](const Body::Mention& mention) { return is_own(mention.variable); });
    if (statement != nullptr) bind_variables(*statement);
    body_.hidden.assign(hidden_.begin(), hidden_.end());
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

  /// Appends source text, with its later lines indented relative to its first.
  void copy(SourceRange range, const std::vector<const Expr*>& exprs,
            const std::vector<SourceRange>& cuts = {}) {
    std::map<int, const Variable*> names;
    for (const Expr* expr : exprs) {
      for_each_expr(*expr, [&](const Expr& part) {
        if (part.kind != Expr::kVariable || part.type->kind == Type::kFunction) return;
        if (part.spelled && range.contains(part.range) && sources_.text(part.range) == part.variable->name) {
          names[part.range.begin] = part.variable;
        } else {
          hidden_.insert(part.variable);
        }
      });
    }
    const std::string& text = sources_.file(range.file).text;
    const size_t line = range.begin == 0 ? 0 : text.rfind('\n', range.begin - 1) + 1;
    const int indent = static_cast<int>(text.find_first_not_of(" \t", line) - line);
    auto cut = cuts.begin();
    for (int at = range.begin; at < range.end;) {
      if (cut != cuts.end() && cut->begin <= at) {
        at = std::max(at, cut++->end);
        continue;
      }
      if (const auto name = names.find(at); name != names.end()) mention(name->second);
      body_.text += text[at];
      const bool starts_line = text[at] == '\n' && text[at - 1] != '\\';
      ++at;
      for (int k = 0; starts_line && k < indent && at < range.end && (text[at] == ' ' || text[at] == '\t');
           ++k)
        ++at;
    }
  }

  void mention(const Variable* variable) {
    body_.mentions.push_back({static_cast<int>(body_.text.size()), variable});
  }

  void print(const Expr& expr) {
    std::map<std::string, Variables, std::less<>> by_name;
    for_each_expr(expr, [&](const Expr& part) {
      if (part.kind == Expr::kVariable && part.type->kind != Type::kFunction)
        by_name[part.variable->name].insert(part.variable);
    });
    const std::string text = to_c(expr);
    for (const std::string_view name : identifiers_in(text)) {
      const auto found = by_name.find(name);
      if (found == by_name.end()) continue;
      body_.mentions.push_back(
          {static_cast<int>(body_.text.size() + (name.data() - text.data())), *found->second.begin()});
    }
    body_.text += text;
    body_.is_spelled = false;
    result_.relied_on.push_back(expr.range);
  }

  void write_item(const Item& item) {
    const Instruction* instruction = item.instruction;
    body_.effect = item.expr;
    if (instruction != nullptr && instruction->declares != nullptr) {
      write_initialiser(*instruction);
    } else if (instruction != nullptr && instruction->spelled) {
      copy(instruction->range, {item.expr});
    } else {
      print(*item.expr);
    }
    body_.text += ";";
  }

  void write_initialiser(const Instruction& instruction) {
    const Initialiser parts = initialiser_of(sources_, instruction);
    body_.text += parts.before;
    mention(instruction.declares);
    body_.text += instruction.declares->name + parts.between;
    if (parts.value.known()) {
      copy(parts.value, {instruction.effect->operands[1].get()});
    } else {
      print(*instruction.effect->operands[1]);
    }
    body_.text += parts.after;
  }

  void find_labels(const Construct& construct, std::vector<SourceRange>& cuts) const {
    const std::string_view text = sources_.text(construct.range);
    if (!construct.label.empty()) {
      for (const std::string_view name : identifiers_in(text.substr(0, skip_labels(text)))) {
        const auto at = static_cast<size_t>(name.data() - text.data());
        const size_t colon = skip_blanks(text, at + name.size());
        if (name != construct.label || text[colon] != ':') continue;
        cuts.push_back({construct.range.file, construct.range.begin + static_cast<int>(at),
                        construct.range.begin + static_cast<int>(skip_blanks(text, colon + 1))});
      }
    }
    for (const Construct& child : construct.children) find_labels(child, cuts);
  }

  void write_constructs(const Box& box) {
    std::vector<const Expr*> exprs;
    for (const Item* item : candidate_.items) {
      if (item->expr != nullptr) exprs.push_back(item->expr);
      if (item->instruction == nullptr || item->instruction->declares == nullptr) continue;
      for (const Expr* length : lengths_in(*item->instruction->declares->type)) exprs.push_back(length);
    }
    std::vector<SourceRange> cuts;
    for (const Construct& construct : box.source) find_labels(construct, cuts);
    SourceRange range = candidate_.range;
    range.begin += static_cast<int>(skip_labels(sources_.text(range)));
    const bool is_wrapped = box.jumps || box.source.size() > 1;
    if (is_wrapped) body_.text += box.jumps ? "do {\n" : "{\n";
    copy(range, exprs, cuts);
    if (!is_wrapped) return;
    indent_later_lines();
    body_.text += box.jumps ? "\n} while (0);" : "\n}";
  }

  void indent_later_lines() {
    std::string text;
    auto mention = body_.mentions.begin();
    for (size_t at = 0; at < body_.text.size(); ++at) {
      if (mention != body_.mentions.end() && mention->offset == static_cast<int>(at))
        mention++->offset = static_cast<int>(text.size());
      text += body_.text[at];
      if (body_.text[at] == '\n' && body_.text[at - 1] != '\\') text += "  ";
    }
    body_.text = text;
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

  void write_flow(const Box& box) {
    std::set<NodeId> reached;
    for (const NodeId node : box.members) {
      for (const NodeId target : in_.flow.nodes[node].successors) reached.insert(skip_empty(target));
    }
    std::vector<NodeId> order{skip_empty(box.entry)};
    for (const NodeId node : reached) {
      if (node != box.exit && node != order[0]) order.push_back(node);
    }
    order.push_back(box.exit);

    // The first round only finds the labels that are used.
    std::set<NodeId> targets;
    const auto label = [&](NodeId node) {
      return "box" + std::to_string(std::ranges::find(order, node) - order.begin()) + "@";
    };
    const auto jump = [&](NodeId node) {
      targets.insert(skip_empty(node));
      return "goto " + label(skip_empty(node)) + ";";
    };
    for (int round = 0; round < 2; ++round) {
      body_.text = "{";
      body_.mentions.clear();
      for (size_t k = 0; k < order.size(); ++k) {
        if (targets.contains(order[k])) body_.text += "\n" + label(order[k]) + ":;";
        if (k + 1 < order.size()) write_node(order[k], order[k + 1], jump);
      }
      body_.text += "\n}";
    }
    body_.has_labels = true;
  }

  void write_node(NodeId id, NodeId next, const std::function<std::string(NodeId)>& jump) {
    const FlowNode& node = in_.flow.nodes[id];
    for (const int index : in_.trace.items_of[id]) {
      const Item& item = in_.trace.items[index];
      if (item.instruction == nullptr || item.expr == nullptr) continue;
      body_.text += "\n  ";
      write_item(item);
    }
    if (node.successors.empty()) return;
    NodeId otherwise = node.successors.back();
    if (node.is_switch()) {
      body_.text += "\n  switch (";
      print(*node.choice);
      body_.text += ") {";
      const std::vector<long long>& cases = node.block->terminator.cases;
      for (size_t k = 0; k < cases.size(); ++k)
        body_.text += "\n    case " + std::to_string(cases[k]) + ": " + jump(node.successors[k]);
      body_.text += "\n  }";
    } else if (node.choice != nullptr) {
      const bool negates = skip_empty(node.successors[0]) == next;
      body_.text += negates ? "\n  if (!(" : "\n  if (";
      print(*node.choice);
      body_.text += (negates ? ")) " : ") ") + jump(node.successors[negates ? 1 : 0]);
      otherwise = node.successors[negates ? 0 : 1];
    }
    if (skip_empty(otherwise) != next) body_.text += "\n  " + jump(otherwise);
  }

  /// `sizeof t`, and code in a box that never runs, name variables that no expression shows.
  void find_unseen_names() {
    const auto has = [&](const char* word) { return body_.text.find(word) != std::string::npos; };
    if (candidate_.box == nullptr && !has("sizeof") && !has("typeof")) return;
    for (const std::string_view name : identifiers_in(body_.text)) {
      const auto offset = static_cast<int>(name.data() - body_.text.data());
      if (std::ranges::count(body_.mentions, offset, &Body::Mention::offset) > 0) continue;
      for (const auto& [variable, node] : in_.trace.declared) {
        if (variable->name == name && variable->scope.contains(candidate_.range) && !declares(name))
          hidden_.insert(variable);
      }
    }
  }

  void bind_variables(const Statement& statement) {
    const auto on_statement = [&](const isl::pw_aff& value) {
      const isl::multi_aff rename = isl::manage(isl_multi_aff_identity(
          isl_space_map_from_domain_and_range(isl_space_drop_all_params(statement.domain.space().release()),
                                              isl_space_drop_all_params(value.domain().space().release()))));
      return value.pullback(rename);
    };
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
        value = variable->type->kind == Type::kPointer
                    ? in_.terms.of_atom(in_.terms.base_of(own->second.after))
                    : Terms::kZero;
      }
      AtomId base = kNone;
      Binding binding = bind(in_, translator_, *variable, value, candidate_.node, base);
      binding.value = on_statement(candidate_.leftovers.contains(variable) ? candidate_.leftovers.at(variable)
                                                                           : binding.value);
      for (std::vector<isl::pw_aff>& factors : binding.products)
        std::ranges::transform(factors, factors.begin(), on_statement);
      result_.bases.push_back({candidate_.statement, body_.bindings.size(), base});
      body_.bindings.push_back(std::move(binding));
      if (use.assigns) hidden_.insert(variable);
    }
  }

  const Analyses& in_;
  Translator& translator_;
  const Sources& sources_;
  const Candidate& candidate_;
  Bodies& result_;
  Body& body_;
  Variables hidden_;
};

}  // namespace

Initialiser initialiser_of(const Sources& sources, const Instruction& declarator) {
  Initialiser parts{.between = " = "};
  const Type& type = *declarator.declares->type;
  const Expr& value = *declarator.effect->operands[1];
  const std::string_view text = sources.text(declarator.range);
  if (const size_t sign = find_initialiser(text); declarator.spelled && sign != std::string_view::npos) {
    parts.value = declarator.range;
    parts.value.begin += static_cast<int>(skip_blanks(text, sign + 1));
  }
  const bool is_braced =
      parts.value.known() ? sources.text(parts.value).starts_with("{") : value.kind == Expr::kInitializer;

  const std::string cast = "(" + declare(type, "") + ")";
  if (type.kind == Type::kArray) {
    parts.before = "__builtin_memcpy(";
    parts.between = ", " + cast + (is_braced ? "" : "{");
    parts.after = (is_braced ? "" : "}") + (", sizeof" + cast + ")");
  } else if (is_braced) {
    parts.between += cast;
  }
  return parts;
}

Bodies body_of_construct(const Analyses& in, Translator& translator, const Candidates& candidates,
                         const Construct& construct) {
  const Box box{.source = Run(&construct, 1)};
  Candidate candidate{.box = &box, .range = construct.range};
  for (const Candidate& part : candidates) {
    if (construct.range.contains(part.range))
      candidate.items.insert(candidate.items.end(), part.items.begin(), part.items.end());
  }
  Bodies result{.bodies = std::vector<Body>(1)};
  Writer(in, translator, candidate, result).run(nullptr);
  return result;
}

Bodies build_bodies(const Analyses& in, Translator& translator, const Candidates& candidates,
                    const std::vector<Statement>& statements) {
  Bodies result{.bodies = std::vector<Body>(statements.size())};
  for (const Candidate& candidate : candidates) {
    if (candidate.statement != kNone)
      Writer(in, translator, candidate, result).run(&statements[candidate.statement]);
  }
  return result;
}

}  // namespace polyplay::model
