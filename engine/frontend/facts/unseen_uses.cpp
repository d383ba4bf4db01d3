#include "frontend/facts/unseen_uses.h"

#include <algorithm>

#include "frontend/c/walk.h"
#include "frontend/preprocess/macro_reach.h"
#include "support/limits.h"

namespace polyplay::frontend {
namespace {

class UnseenUses {
 public:
  UnseenUses(Program& program, const Preprocessed& text, const std::vector<bool>& is_open)
      : program_(program), text_(text), is_open_(is_open) {
    for (Variable& variable : program.variables) {
      if (variable.storage != Variable::kGlobal) variables_.emplace(variable.name, &variable);
    }
    for (const Function& function : program.functions) {
      if (function.name && !function.sites.empty()) functions_[function.body.range.end] = &function;
    }
  }

  void run() {
    for (size_t index = 0; index < text_.conditionals.size(); ++index) {
      const std::vector<SourceRange>& lines = text_.conditionals[index].lines;
      if (!is_open_[index] || lines[0].file != program_.c_file) continue;
      note(written_in(text_, join(lines[0], lines.back())));
    }
    const Names macros = names_leading_to(text_, changeable_macros());
    for (size_t at = 0; at < text_.written.size() && !macros.empty(); ++at) {
      if (!macros.contains(text_.written[at].text)) continue;
      const std::span<const Token> use = use_at(text_.written, at);
      note(use);
      at += use.size() - 1;
    }
  }

 private:
  Names changeable_macros() const {
    Names names;
    for (const auto& [name, changes] : text_.changes) {
      for (const MacroChange& change : changes) {
        if (change.macro && change.macro->origin == Macro::kCommandLine) names.insert(name);
        for (int at = change.conditional; at >= 0; at = text_.conditionals[at].parent) {
          if (is_open_[at]) names.insert(name);
        }
      }
    }
    return names;
  }

  /// Text inside a function's only site is tested by the guard, and text round all of its sites replaces
  /// them.
  bool is_beside_a_site(SourceRange range) const {
    const auto found = functions_.upper_bound(range.begin);
    if (found == functions_.end() || !found->second->body.range.contains(range)) return false;
    const Function& function = *found->second;
    const SourceRange sites =
        join(range_of(function, function.sites.front()), range_of(function, function.sites.back()));
    return !range.contains(sites) && (function.sites.size() > 1 || !sites.contains(range));
  }

  void note(std::span<const Token> tokens) {
    if (tokens.empty()) return;
    const SourceRange range = join(tokens.front().range, tokens.back().range);
    if (!is_beside_a_site(range)) return;
    const NameUses uses = uses_reached(text_, tokens);
    for (const std::string_view name : uses.read) {
      const auto [first, last] = variables_.equal_range(name);
      check_limit(work_ += 1 + std::distance(first, last), limits::kExpandedTokens,
                  "steps in tracing its macros", range);
      for (auto found = first; found != last; ++found) {
        Variable& variable = *found->second;
        if (!variable.scope.contains(range)) continue;
        variable.may_be_read_unseen = true;
        variable.may_be_written_unseen |= uses.assigned.contains(name);
        variable.address_taken |= uses.addressed.contains(name);
      }
    }
  }

  Program& program_;
  const Preprocessed& text_;
  const std::vector<bool>& is_open_;
  std::multimap<std::string_view, Variable*> variables_;
  std::map<int, const Function*> functions_;  ///< Those with sites, by where they end.
  long long work_ = 0;
};

}  // namespace

void mark_unseen_uses(Program& program, const Preprocessed& text, const std::vector<bool>& is_open) {
  UnseenUses(program, text, is_open).run();
}

}  // namespace polyplay::frontend
