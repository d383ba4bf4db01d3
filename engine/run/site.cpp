#include "run/site.h"

#include <algorithm>
#include <set>

#include "model/symbolic/flow.h"
#include "model/symbolic/variables.h"
#include "support/sorting.h"

namespace polyplay::run {
namespace {

std::string name_of(const Function& function) { return function.name ? function.name->name : ""; }

const Construct& compound_of(const Function& function, const polyplay::Site& site) {
  const Construct* compound = &function.body;
  for (const int child : site.path) compound = &compound->children[child];
  return *compound;
}

/// The outermost statements that lie in the text.
void find_statements(const Construct& construct, SourceRange text, std::vector<const Construct*>& found) {
  if (text.contains(construct.range)) return found.push_back(&construct);
  for (const Construct& child : construct.children) find_statements(child, text, found);
}

/// Finds the inputs and the callees.
class Survey {
 public:
  explicit Survey(Site& site) : site_(site) {}

  void run() {
    blocks(*site_.function, site_.entry, site_.exit);
    // The list grows while it is walked.
    for (size_t next = 0; next != site_.callees.size();) {
      const Function& callee = *site_.callees[next++];
      site_.declared.insert(callee.parameters.begin(), callee.parameters.end());
      blocks(callee, callee.body.entry, callee.exit);
    }
    if (site_.is_part) {
      const model::FunctionFacts facts(*site_.function);
      for (const Variable* variable : site_.inputs) {
        if (facts.is_live(variable, site_.exit)) site_.live_after.insert(variable);
      }
    }
    std::erase_if(site_.inputs, [&](const Variable* variable) {
      const bool is_number = variable->type->is_integer() || variable->type->kind == Type::kFloating;
      return site_.declared.contains(variable) && variable->storage != Variable::kGlobal &&
             !(is_number && site_.live_after.contains(variable));
    });
    sort_by(site_.inputs, &Variable::index);
    // The order in which stand-ins are made depends on the code that uses them.
    std::vector<const Variable*> in_order = site_.inputs;
    sort_by(in_order, [](const Variable* input) {
      return std::pair(input->stand_in ? input->stand_in->value : "", input->index);
    });
    std::map<std::string, int> namesakes;
    for (const Variable* input : in_order) {
      const std::string name = scope_of(*input) + input->name;
      site_.keys[input] = name + "#" + std::to_string(namesakes[name]++);
    }
  }

 private:
  std::string scope_of(const Variable& variable) const {
    if (variable.storage != Variable::kGlobal) return "";
    for (const Function& function : site_.program.functions) {
      if (function.body.range.contains(variable.range)) return name_of(function) + "::";
    }
    return "::";
  }

  void blocks(const Function& function, BlockId entry, BlockId exit) {
    for (const model::FlowNode& node : model::Flow(function, entry, exit).nodes) {
      if (!node.block) continue;
      for (const Instruction& instruction : node.block->instructions) {
        if (instruction.declares) {
          site_.declared.insert(instruction.declares);
          lengths(*instruction.declares->type);
        }
        expression(instruction.effect);
      }
      expression(node.block->terminator.value);
    }
  }

  void lengths(const Type& type) {
    for (const Type* level = &type; level; level = level->element.get()) expression(level->length);
  }

  void expression(const ExprPtr& expr) {
    site_.expressions += expr ? 1 : 0;
    if (expr) for_each_part(*expr, [&](const Expr& part) { note(part); });
  }

  void note(const Expr& part) {
    if (part.kind == Expr::kCall) site_.calls.push_back(&part);
    const auto& numbers = site_.program.named_numbers;
    if (part.kind == Expr::kFloating && numbers.contains(part.text)) expression(numbers.at(part.text));
    if (part.kind == Expr::kSizeOf) lengths(*part.operand_type);
    if (part.kind == Expr::kAssign || part.kind == Expr::kIncrement)
      site_.assigned.insert(part.operands[0]->variable);
    if (part.kind != Expr::kVariable || !seen_.insert(part.variable).second) return;
    if (part.variable->type->kind != Type::kFunction) {
      site_.inputs.push_back(part.variable);
      lengths(*part.variable->type);
    } else if (const Function* callee = site_.definition_of(*part.variable)) {
      site_.callees.push_back(callee);
    }
  }

  Site& site_;
  std::set<const Variable*> seen_;
};

}  // namespace

void cannot_run(const std::string& what, const std::string& why, SourceRange range) {
  throw Error(Failure::kInput, "cannot-run", "`" + what + "` cannot be run: " + why + ".", range);
}

SiteName site_holding(const Program& program, SourceRange region) {
  if (program.form == InputForm::kCpp) return {.text = region};
  for (const Function& function : program.functions) {
    const auto holds = [&](const polyplay::Site& site) {
      if (site.first == site.last) return false;
      const std::vector<Construct>& siblings = compound_of(function, site).children;
      const SourceRange text = join(siblings[site.first].range, siblings[site.last - 1].range);
      return text.file == region.file && text.begin < region.end && region.begin < text.end;
    };
    if (std::ranges::none_of(function.sites, holds)) continue;
    const auto marked = std::ranges::find_if(function.marked_sites, holds);
    if (marked == function.marked_sites.end()) return {name_of(function)};
    return {name_of(function), marked - function.marked_sites.begin()};
  }
  throw Error(Failure::kInput, "cannot-run",
              "This input has no statements to run: its model is given directly.");
}

Site::Site(const Program& whole, const SiteName& name) : program(whole) {
  std::vector<const Construct*> statements;
  const auto found = std::ranges::find_if(program.functions, [&](const Function& one) {
    if (!name.text.known()) return name_of(one) == name.function;
    for (const Construct& child : one.body.children) find_statements(child, name.text, statements);
    return !statements.empty();
  });
  if (found == program.functions.end()) throw std::logic_error("the generated file lacks the function");
  function = &*found;
  entry = function->body.entry;
  exit = function->exit;
  is_part = name.index || !statements.empty();
  if (!statements.empty()) {
    entry = statements.front()->entry;
    exit = statements.back()->exit;
  } else if (name.index) {
    const polyplay::Site& site = function->marked_sites.at(*name.index);
    const std::vector<Construct>& siblings = compound_of(*function, site).children;
    entry = site.first == site.last ? exit : siblings[site.first].entry;
    if (site.first != site.last) exit = siblings[site.last - 1].exit;
  }
  Survey(*this).run();
}

const Function* Site::definition_of(const Variable& callee) const {
  const auto found = std::ranges::find_if(program.functions, [&](const Function& one) {
    return program.form == InputForm::kCpp ? one.name == &callee : name_of(one) == callee.name;
  });
  return found == program.functions.end() ? nullptr : &*found;
}

std::string Site::text_of(const Parameter& parameter) const {
  std::vector<std::pair<std::string, std::string>> names;
  for (const Variable* input : inputs) {
    if (!input->stand_in || input->stand_in->value.empty()) continue;
    const std::string& value = input->stand_in->value;
    if (!input->stand_in->is_one_object) {
      names.emplace_back(value, input->name);
      continue;
    }
    // The model reads through `(&m.n)` in one of these ways.
    const std::string cast = "(*(" + input->type->element->spelling + " *)(long long)";
    for (const std::string& read : {value + "[0]", cast + value + ")", value.substr(2, value.size() - 3)})
      names.emplace_back(read, input->name);
  }
  sort_by(names, [](const auto& entry) { return -std::ssize(entry.first); });
  std::string text = parameter.text;
  for (const auto& [value, name] : names) {
    for (size_t at = text.find(value); at != std::string::npos; at = text.find(value, at + name.size()))
      text.replace(at, value.size(), name);
  }
  return text;
}

}  // namespace polyplay::run
