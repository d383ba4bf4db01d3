#include "frontend/facts/name_facts.h"

#include <algorithm>

#include "frontend/c/walk.h"

namespace polyplay::frontend {
namespace {

class NameFactFinder {
 public:
  NameFactFinder(Program& program, UntestedText untested)
      : program_(program), untested_(std::move(untested)) {
    for (const MacroFact& fact : program.macro_facts) tested_.insert(fact.range);
    for (const Function& function : program.functions) {
      for (const Site& site : function.sites) sites_.insert(range_of(function, site));
    }
  }

  void note(const NameUse& use) {
    // What a site declares may not be in scope where the guard is.
    if (is_in_site(use.declaration)) return;
    for (std::string& condition : conditions_for(use)) {
      if (is_in_site(use.range)) {
        program_.macro_facts.push_back({std::move(condition), false, use.range});
      } else {
        untested_.expansions.insert(use.range);
      }
    }
  }

 private:
  bool is_in_site(SourceRange range) const {
    const auto after = sites_.lower_bound({range.file, range.begin + 1, 0});
    return after != sites_.begin() && std::prev(after)->contains(range);
  }

  bool is_untested(SourceRange text) {
    const auto [verdict, is_new] = verdicts_.try_emplace(text);
    if (!is_new) return verdict->second;
    const bool is_in_header = text.known() && text.file != program_.c_file;
    return verdict->second = holds_one_of(text, untested_.expansions) ||
                             (is_in_header && !holds_one_of(text, tested_)) ||
                             std::ranges::any_of(untested_.conditionals,
                                                 [&](SourceRange all) { return all.contains(text); });
  }

  std::vector<std::string> conditions_for(const NameUse& use) {
    std::vector<std::string> conditions;
    if (!use.type) {
      if (is_untested(use.declaration))
        conditions.push_back("(" + std::string(use.name) + ") == " + std::to_string(use.value));
      return conditions;
    }
    std::string whole(use.name);
    for (const Type* level = use.type.get(); level->kind == Type::kArray || level->kind == Type::kPointer;
         level = level->element.get()) {
      const bool has_length = level->kind == Type::kArray && level->length;
      const std::optional<long long> length = has_length ? constant_value(*level->length) : std::nullopt;
      std::string test = "sizeof(" + whole + ") == ";
      whole += "[0]";
      if (length && is_untested(level->length->range))
        conditions.push_back(test.append(std::to_string(*length)).append(" * sizeof(").append(whole) + ")");
    }
    return conditions;
  }

  Program& program_;
  UntestedText untested_;
  std::set<SourceRange> tested_;
  std::set<SourceRange> sites_;
  std::map<SourceRange, bool> verdicts_;
};

}  // namespace

bool holds_one_of(SourceRange text, const std::set<SourceRange>& parts) {
  const auto first = parts.lower_bound({text.file, text.begin, 0});
  return first != parts.end() && first->file == text.file && first->begin < text.end;
}

void find_name_facts(Program& program, const Parsed& parsed, UntestedText untested) {
  NameFactFinder finder(program, std::move(untested));
  for (const NameUse& use : parsed.name_uses) finder.note(use);
}

}  // namespace polyplay::frontend
