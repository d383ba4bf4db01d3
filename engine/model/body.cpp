#include "model/body.h"

#include <algorithm>
#include <stdexcept>

#include "frontend/words.h"
#include "model/symbolic/variables.h"

namespace polyplay {
namespace {

/// New text for parts of the source that do not overlap.
using Edits = std::map<SourceRange, std::string>;

void add_edits(const Expr& expr, const Replacements& replacements, Edits& edits) {
  const auto found = replacements.find(&expr);
  if (found == replacements.end() && expr.reference != nullptr) {
    if (replacements.contains(expr.reference)) edits[expr.range] = to_c(expr, replacements);
  } else if (found == replacements.end()) {
    for (const ExprPtr& operand : expr.operands) add_edits(*operand, replacements, edits);
  } else if (!expr.spelled || edits.try_emplace(expr.range, found->second).first->second != found->second) {
    throw std::logic_error("the text of `" + to_c(expr) + "` cannot be replaced");
  }
}

std::string edited(const Sources& sources, SourceRange range, const Edits& edits) {
  const std::string& file = sources.file(range.file).text;
  const size_t line = range.begin == 0 ? 0 : file.rfind('\n', range.begin - 1) + 1;
  const int indent = static_cast<int>(file.find_first_not_of(" \t", line) - line);
  std::string text;
  auto edit = edits.begin();
  for (int at = range.begin; at < range.end;) {
    if (edit != edits.end() && edit->first.begin <= at) {
      text += edit->second;
      at = std::max(at, edit++->first.end);
      continue;
    }
    text += file[at];
    const bool starts_line = file[at] == '\n' && file[at - 1] != '\\';
    ++at;
    for (int k = 0; starts_line && k < indent && at < range.end && (file[at] == ' ' || file[at] == '\t'); ++k)
      ++at;
  }
  return text;
}

std::string text_or_tree(const Sources& sources, SourceRange text, const Expr& tree,
                         const Replacements& replacements) {
  if (!text.known()) return to_c(tree, replacements);
  Edits edits;
  add_edits(tree, replacements, edits);
  return edited(sources, text, edits);
}

std::string initialisation_text(const Sources& sources, const Action& action,
                                const Replacements& replacements) {
  const Expr& target = *action.trees[0]->operands[0];
  const Expr& value = *action.trees[0]->operands[1];
  const std::string name = to_c(target, replacements);
  const std::string text = text_or_tree(sources, action.text, value, replacements);
  const Type& type = *target.variable->type;
  const bool is_braced = value.kind == Expr::kInitializer;
  if (type.kind != Type::kArray && !is_braced)
    return name + " = " + (!action.text.known() && value.op == Op::kComma ? "(" + text + ")" : text);
  // C++ has no compound literals. Its front end marks a braced list by giving it a form.
  if (is_braced && !value.form.empty()) {
    if (type.kind != Type::kArray) return name + " = " + declare(assignable(type), "") + text;
    return "do { " + declare(type, "pp_initial") + " = " + text + "; __builtin_memcpy(&" + name +
           "[0], &pp_initial, sizeof pp_initial); } while (0)";
  }
  const std::string cast = "(" + declare(type, "") + ")";
  if (type.kind != Type::kArray) return name + " = " + cast + text;
  return "__builtin_memcpy(" + name + ", " + cast + (is_braced ? text : "{" + text + "}") + ", sizeof" +
         cast + ")";
}

/// Leaves out a label with the space after it, unless that would take a directive off its own line.
void omit_label(const Sources& sources, SourceRange label, bool is_first, Edits& edits) {
  const std::string& file = sources.file(label.file).text;
  const size_t next = std::min(file.find_first_not_of(" \t\r\n", label.end), file.size());
  if (is_first || file[next] != '#') label.end = static_cast<int>(next);
  edits[label];
}

void omit_labels(const Sources& sources, const Construct& construct, Edits& edits) {
  for (const SourceRange label : construct.label_texts) omit_label(sources, label, false, edits);
  for (const Construct& child : construct.children) omit_labels(sources, child, edits);
}

std::string in_braces(const std::string& inner) {
  std::string text = "{\n  ";
  for (size_t at = 0; at < inner.size(); ++at) {
    text += inner[at];
    if (inner[at] == '\n' && (at == 0 || inner[at - 1] != '\\')) text += "  ";
  }
  return text + "\n}";
}

std::string constructs_text(const Sources& sources, const Action& action, const Replacements& replacements) {
  Edits edits;
  for (const Expr* tree : action.trees) add_edits(*tree, replacements, edits);
  for (const Construct& construct : action.constructs) omit_labels(sources, construct, edits);
  if (const Construct& first = action.constructs[0]; first.labels_end > 0) {
    omit_label(sources, {first.range.file, first.labels_begin, first.labels_end},
               first.labels_begin == action.text.begin, edits);
  }
  std::string inner = edited(sources, action.text, edits);
  if (!action.ends_early && action.constructs.size() == 1) return inner;
  return action.ends_early ? "do " + in_braces(inner) + " while (0);" : in_braces(inner);
}

std::string action_text(const Sources& sources, const Action& action, const Replacements& replacements,
                        const std::string& label_suffix) {
  const auto label = [&](size_t k) { return "box" + std::to_string(action.labels[k]) + label_suffix; };
  const auto jump = [&](size_t k) { return "goto " + label(k) + ";"; };
  const auto tree = [&] { return text_or_tree(sources, action.text, *action.trees[0], replacements); };
  switch (action.kind) {
    case Action::kEvaluate:
      return tree() + ";";
    case Action::kInitialise:
      return initialisation_text(sources, action, replacements) + ";";
    case Action::kConstructs:
      return constructs_text(sources, action, replacements);
    case Action::kOnlyIf:
      return "if (" + tree() + ")";
    case Action::kOnlyUnless:
      return "if (!(" + tree() + "))";
    case Action::kLabel:
      return label(0) + ":;";
    case Action::kGoto:
      return jump(0);
    case Action::kGotoIf:
      return "if (" + tree() + ") " + jump(0);
    case Action::kGotoUnless:
      return "if (!(" + tree() + ")) " + jump(0);
    case Action::kSwitch:
      break;
  }
  std::string text = "switch (" + tree() + ") {";
  for (size_t k = 0; k < action.cases.size(); ++k)
    text += "\n    case " + std::to_string(action.cases[k]) + ": " + jump(k);
  return text + "\n  }";
}

/// Sorts the uses of variables in an action into those that can be replaced and those that cannot.
class UseFinder {
 public:
  explicit UseFinder(const Sources& sources) : sources_(sources) {}

  void add(const Action& action) {
    for (const Expr* tree : action.trees) {
      const bool declares = action.kind == Action::kInitialise;
      if (declares) replaceable.push_back(tree->operands[0].get());
      add(declares ? *tree->operands[1] : *tree, action.text);
    }
  }

  std::vector<const Expr*> replaceable;
  model::Variables hidden;

 private:
  void add(const Expr& expr, SourceRange text) {
    const auto hide = [&](const Expr& part) {
      if (part.kind == Expr::kVariable && part.type->kind != Type::kFunction) hidden.insert(part.variable);
    };
    if (expr.kind == Expr::kOpaque || expr.kind == Expr::kSizeOf) return model::for_each_expr(expr, hide);
    if (expr.kind == Expr::kCast && !expr.implicit) {
      for (const Expr* length : model::lengths_in(*expr.type)) model::for_each_expr(*length, hide);
    }
    // The use of a reference is printed anew from its tree.
    for (const ExprPtr& operand : expr.operands)
      add(*operand, expr.reference != nullptr ? SourceRange{} : text);
    if (expr.kind != Expr::kVariable || expr.type->kind == Type::kFunction) return;
    if (expr.variable->stand_in && !expr.variable->is_reference()) return hide(expr);
    if (!text.known() ||
        (expr.spelled && text.contains(expr.range) && sources_.text(expr.range) == expr.variable->name)) {
      replaceable.push_back(&expr);
    } else {
      hide(expr);
    }
  }

  const Sources& sources_;
};

}  // namespace

size_t Body::count_predicates() const { return std::ranges::count_if(actions, &Action::is_predicate); }

bool Body::has_jumps() const {
  const size_t first = count_predicates();
  return !is_simple && first < actions.size() && actions[first].kind != Action::kConstructs &&
         (first == 0 || first + 1 < actions.size());
}

bool Body::uses(const Variable* variable) const { return std::ranges::count(variables, variable) > 0; }

bool Body::hides(const Variable* variable) const { return std::ranges::count(hidden, variable) > 0; }

const Binding* Body::binding_of(const Variable* variable) const {
  const auto found = std::ranges::find(bindings, variable, &Binding::variable);
  return found == bindings.end() ? nullptr : &*found;
}

std::string to_c(const Sources& sources, const Body& body, const Replacements& replacements,
                 const std::string& label_suffix) {
  std::string tests;
  std::string text;
  for (const Action& action : body.actions) {
    const std::string own = action_text(sources, action, replacements, label_suffix);
    if (action.is_predicate()) {
      tests += own + " ";
      continue;
    }
    if (body.has_jumps()) text += action.kind == Action::kLabel ? "\n" : "\n  ";
    text += own;
  }
  if (body.has_jumps() || text.empty()) return tests + "{" + text + "\n}";
  return tests.empty() || body.actions.back().kind != Action::kConstructs ? tests + text
                                                                          : tests + in_braces(text);
}

std::string as_written(const Sources& sources, const Expr& expr, const Replacements& replacements) {
  return text_or_tree(sources, expr.range, expr, replacements);
}

std::string as_written(const Sources& sources, SourceRange text) { return edited(sources, text, {}); }

Action initialisation(const Instruction& declarator) {
  return {Action::kInitialise, {declarator.effect.get()}, declarator.initialiser};
}

void find_uses(const Sources& sources, Body& body, const std::function<bool(const Variable*)>& is_own) {
  UseFinder finder(sources);
  finder.hidden.insert(body.hidden.begin(), body.hidden.end());
  for (const Action& action : body.actions) finder.add(action);
  std::erase_if(finder.hidden, is_own);

  model::Variables variables = finder.hidden;
  Replacements blanks;
  for (const Expr* use : finder.replaceable) {
    if (is_own(use->variable) || finder.hidden.contains(use->variable)) continue;
    variables.insert(use->variable);
    blanks[use] = " 0 ";
  }
  body.variables.assign(variables.begin(), variables.end());
  body.hidden.assign(finder.hidden.begin(), finder.hidden.end());
  body.names = names_in(to_c(sources, body, blanks));
  for (const Variable* variable : body.hidden) body.names.insert(variable->name);
}

}  // namespace polyplay
