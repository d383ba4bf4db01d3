#include "run/site.h"

#include <algorithm>
#include <set>

#include "model/flow.h"
#include "support/sorting.h"

namespace polyplay::run {
namespace {

std::string name_of(const Function& function) { return function.name ? function.name->name : ""; }

const Construct& compound_of(const Function& function, const polyplay::Site& site) {
  const Construct* compound = &function.body;
  for (const int child : site.path) compound = &compound->children[child];
  return *compound;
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
      own_.insert(callee.parameters.begin(), callee.parameters.end());
      blocks(callee, callee.body.entry, callee.exit);
    }
    std::erase_if(site_.inputs, [&](const Variable* variable) {
      return own_.contains(variable) && variable->storage != Variable::kGlobal;
    });
    sort_by(site_.inputs, &Variable::index);
  }

 private:
  void blocks(const Function& function, BlockId entry, BlockId exit) {
    for (const model::FlowNode& node : model::Flow(function, entry, exit).nodes) {
      if (!node.block) continue;
      for (const Instruction& instruction : node.block->instructions) {
        if (instruction.declares) {
          own_.insert(instruction.declares);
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
    if (expr) for_each_part(*expr, [&](const Expr& part) { note(part); });
  }

  void note(const Expr& part) {
    if (part.kind == Expr::kCall) site_.calls.push_back(&part);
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
  std::set<const Variable*> own_;
};

}  // namespace

void cannot_run(const std::string& what, const std::string& why, SourceRange range) {
  throw Error(Failure::kInput, "cannot-run", "`" + what + "` cannot be run: " + why + ".", range);
}

SiteName site_holding(const Program& program, SourceRange region) {
  for (const Function& function : program.functions) {
    for (size_t index = 0; index < function.sites.size(); ++index) {
      const polyplay::Site& site = function.sites[index];
      const std::vector<Construct>& siblings = compound_of(function, site).children;
      if (site.first == site.last) continue;
      const SourceRange text = join(siblings[site.first].range, siblings[site.last - 1].range);
      if (text.file == region.file && text.begin < region.end && region.begin < text.end)
        return {name_of(function), index};
    }
  }
  throw Error(Failure::kInput, "cannot-run",
              "This input has no statements to run: its model is given directly.");
}

Site::Site(const Program& whole, const SiteName& name) : program(whole) {
  const auto found = std::ranges::find(program.functions, name.function, name_of);
  if (found == program.functions.end()) throw std::logic_error("the generated file lacks the function");
  function = &*found;
  entry = function->body.entry;
  exit = function->exit;
  if (name.index < function->sites.size() && function->sites[name.index].marked) {
    const polyplay::Site& site = function->sites[name.index];
    const std::vector<Construct>& siblings = compound_of(*function, site).children;
    entry = site.first == site.last ? exit : siblings[site.first].entry;
    if (site.first != site.last) exit = siblings[site.last - 1].exit;
  }
  Survey(*this).run();
}

const Function* Site::definition_of(const Variable& callee) const {
  const auto found = std::ranges::find(program.functions, callee.name, name_of);
  return found == program.functions.end() ? nullptr : &*found;
}

}  // namespace polyplay::run
