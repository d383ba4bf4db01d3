// Time is counted in directives obeyed. Within a site, no macro that can change is defined or undefined.
#include "frontend/facts/macro_facts.h"

#include <algorithm>

#include "frontend/c/cursor.h"
#include "frontend/c/library.h"
#include "frontend/c/literals.h"
#include "frontend/c/walk.h"
#include "frontend/facts/name_facts.h"
#include "frontend/facts/unseen_uses.h"
#include "frontend/preprocess/macro_reach.h"
#include "support/limits.h"

namespace polyplay::frontend {
namespace {

constexpr const char* kWork = "steps in tracing its macros";

using Facts = std::vector<MacroFact>;

/// What can be tested of one use of a macro.
struct Pin {
  Facts facts;
  bool by_value = false;
  bool is_whole = true;  ///< The facts leave no other meaning possible.
};

bool is_number(const Token& token) {
  if (token.kind != Token::kNumber) return token.kind == Token::kCharacter;
  try {
    read_literal(token);
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// Whether the tokens are numbers joined by operators, perhaps with casts and `sizeof` of basic types.
bool is_constant(const Tokens& tokens) {
  bool has_value = false;
  int depth = 0;
  for (const Token& token : tokens) {
    const bool is_value =
        is_number(token) || token.is("sizeof") || (library_constant(token.text) && !token.is("NAN"));
    const bool is_operator = token.kind == Token::kPunctuator &&
                             token.text.find_first_of(",;[]{}.#") == std::string_view::npos &&
                             !token.is("=") && !token.is("++") && !token.is("--");
    const bool is_type = depth > 0 && (is_keyword(token.text) || library_type(token.text));
    depth += token.is("(") - token.is(")");
    if ((!is_value && !is_operator && !is_type) || depth < 0) return false;
    has_value |= is_value;
  }
  const auto is_edge = [](const Token& token) {
    return token.kind != Token::kPunctuator || token.is("(") || token.is(")");
  };
  return has_value && depth == 0 && is_edge(tokens.back()) &&
         (is_edge(tokens[0]) || tokens[0].is("-") || tokens[0].is("~"));
}

/// Whether the word changes what a declaration promises of aliasing, threads or calls.
bool is_qualifying(std::string_view word) {
  return std::set<std::string_view>{"restrict", "const",         "volatile",
                                    "_Atomic",  "_Thread_local", "__attribute__"}
      .contains(standard_spelling(word));
}

/// Whether the tokens may put the code near them into a block, or jump to it.
bool changes_flow(std::span<const Token> tokens) {
  const auto count = [&](const char* text) { return std::ranges::count(tokens, text, &Token::text); };
  return count("{") != count("}") || count("goto") > 0;
}

std::string string_literal(const std::string& text) {
  std::string literal = "\"";
  for (const char c : text)
    literal += c == '"' || c == '\\' || c == '?' ? std::string{'\\', c} : std::string{c};
  return literal + '"';
}

class FactFinder {
 public:
  FactFinder(Program& program, const Preprocessed& text) : program_(program), text_(text) {
    for (size_t time = 0; time < text.directives.size(); ++time) {
      const SourceRange range = text.directives[time].range;
      if (range.file == program.c_file) time_of_offset_[range.begin] = static_cast<int>(time);
    }
    for (const auto& [name, changes] : text.changes) {
      for (const MacroChange& change : changes) {
        if (!change.skipped) timeline_.emplace(change.time, std::pair(name, change.macro));
      }
    }
    for (const Function& function : program.functions) {
      for (const Site& site : function.sites) {
        const SourceRange range = range_of(function, site);
        sites_[range.end] = {range, time_at(range.begin)};
      }
      if (!function.name || function.sites.empty()) continue;
      const SourceRange start =
          function.parameters.empty() ? function.body.range : function.parameters[0]->range;
      functions_[function.body.range.end] = {join(function.body.range, start), sites_.rbegin()->second.time};
    }
  }

  void run(const Parsed& parsed) {
    if (sites_.empty()) return;
    for (const std::string& name : program_.names) {
      if (is_qualifying(name)) qualifying_.insert(name);
    }
    qualifying_ = names_leading_to(text_, std::move(qualifying_));
    for (const Expansion& expansion : text_.expansions) note_expansion(expansion);
    for (const Conditional& conditional : text_.conditionals) note_conditional(conditional);
    for (const Token& token : text_.tokens) note_name(token);
    mark_unseen_uses(program_, text_, open_conditionals());
    for (const Reliance& reliance : parsed.reliances) {
      for (const auto& [condition, fact] : facts_under(reliance.basis)) add(fact, reliance.use);
    }
    note_untestable(parsed);
    inherit_from_callees();
    for (const auto& [key, fact] : facts_) program_.macro_facts.push_back(fact);
    find_name_facts(program_, parsed, std::move(untested_));
  }

 private:
  struct SiteText {
    SourceRange range;
    int time = 0;
  };

  int time_at(int offset) const {
    const auto next = time_of_offset_.lower_bound(offset);
    return next == time_of_offset_.end() ? static_cast<int>(text_.directives.size()) : next->second;
  }

  static const SiteText* holder(const std::map<int, SiteText>& texts, SourceRange range) {
    const auto found = texts.upper_bound(range.begin);
    return found != texts.end() && found->second.range.contains(range) ? &found->second : nullptr;
  }

  /// The time of the last site that can rest on this text.
  int last_use_of(SourceRange range) const {
    if (const SiteText* site = holder(sites_, range)) return site->time;
    const SiteText* function = holder(functions_, range);
    return function ? function->time : sites_.rbegin()->second.time;
  }

  std::span<const MacroChange> changes_of(std::string_view name) const {
    const auto found = text_.changes.find(name);
    return found == text_.changes.end() ? std::span<const MacroChange>() : found->second;
  }

  /// Whether the name is defined or undefined at some time in [from, until).
  bool changes_between(std::string_view name, int from, int until) const {
    const auto changes = changes_of(name);
    for (auto at = std::ranges::lower_bound(changes, from, {}, &MacroChange::time);
         at != changes.end() && at->time < until; ++at) {
      if (!at->skipped) return true;
    }
    return false;
  }

  /// What gave the name its meaning at that time: the last change made, and those skipped since.
  std::span<const MacroChange> deciding_changes(std::string_view name, int time) const {
    const auto changes = changes_of(name);
    const auto end = std::ranges::lower_bound(changes, time, {}, &MacroChange::time);
    auto begin = end;
    while (begin != changes.begin()) {
      if (!(--begin)->skipped) break;
    }
    return {begin, end};
  }

  /// Whether a test could come out otherwise in another compilation. Verdicts are kept, and are asked for
  /// in the order of time, so the recursion stays shallow.
  bool is_open(const Conditional::Test& test) {
    const auto [verdict, is_new] = open_tests_.emplace(&test, true);
    if (!is_new || depth_ >= limits::kNesting) return verdict->second;
    const Nesting nesting(depth_, {});
    return verdict->second = std::ranges::any_of(test.names, [&](std::string_view name) {
             const auto changes = deciding_changes(name, test.time);
             if (changes.empty() || changes[0].skipped)
               return !library_constant(name) && name != "__cplusplus";
             return (changes[0].macro && changes[0].macro->origin != Macro::kMainFile) ||
                    !open_tests(changes).empty();
           });
  }

  std::vector<const Conditional::Test*> open_tests(std::span<const MacroChange> changes) {
    std::vector<const Conditional::Test*> tests;
    for (const MacroChange& change : changes) {
      for (int at = change.conditional; at >= 0; at = text_.conditionals[at].parent) {
        for (const Conditional::Test& test : text_.conditionals[at].tests) {
          check_limit(++work_, limits::kExpandedTokens, kWork, text_.conditionals[at].lines[0]);
          if (is_open(test)) tests.push_back(&test);
        }
      }
    }
    return tests;
  }

  /// A test after the last site, as in a function that it calls, is asked ahead of its time.
  bool can_ask_again(const Conditional::Test& test, int until) const {
    const int from = test.time > until ? sites_.begin()->second.time : test.time;
    return std::ranges::none_of(test.names, [&](std::string_view name) {
      return changes_between(name, from, std::max(until, test.time));
    });
  }

  static MacroFact fact_of(const Conditional::Test& test) {
    const std::string& text = test.condition;
    const bool is_simple = text.find_first_of(" &|<>=?") == std::string::npos && text.find("defined(") <= 1;
    if (!is_simple) return {(test.value ? "(" : "!(") + text + ")", true};
    return {test.value ? text : text[0] == '!' ? text.substr(1) : "!" + text, true};
  }

  /// Expands the macro as of now, over placeholders if it takes arguments. Gives that use, and the result.
  std::pair<std::string, Tokens> probe(const Macro& macro, int now, int until, bool& is_steady) {
    for (; !timeline_.empty() && timeline_.begin()->first < now; timeline_.erase(timeline_.begin())) {
      const auto [name, definition] = timeline_.begin()->second;
      table_.erase(name);
      if (definition) table_[name] = definition;
    }
    std::string use(macro.name);
    for (size_t k = 0; k < macro.parameters.size(); ++k) use += (k ? ", _" : "(_") + std::to_string(k + 1);
    if (macro.takes_arguments) use += macro.parameters.empty() ? "()" : ")";
    Expander expander(table_, uses_, pool_, program_.sources);
    expander.on_expansion = [&](const Macro& inner, SourceRange) {
      check_limit(work_ += 1 + std::ssize(inner.body), limits::kExpandedTokens, kWork, {});
      is_steady &= !changes_between(inner.name, now, until);
    };
    try {
      return {use, expander.expand(lex(use, SourceRange::kNowhere, pool_))};
    } catch (const Error& error) {
      if (error.failure == Failure::kLimit) throw;
      is_steady = false;  // It makes sense only with real arguments.
      return {};
    }
  }

  bool may_differ(const Macro& macro, int now) {
    return macro.origin != Macro::kBuiltIn &&
           (macro.origin != Macro::kMainFile || !open_tests(deciding_changes(macro.name, now)).empty());
  }

  /// The facts that pin the macro down, for a use at `now` that regions up to `until` may rest on.
  Pin pin(const Macro& macro, int now, int until) {
    if (!may_differ(macro, now)) return {};
    const auto tests = open_tests(deciding_changes(macro.name, now));
    bool is_steady = true;
    const auto [use, tokens] = probe(macro, now, until, is_steady);
    const bool by_value = !macro.takes_arguments && is_constant(tokens);
    if (by_value && is_steady) {
      const std::string value = spell(tokens);
      if (tokens.size() == 1) return {{{"(" + use + ") == " + value}}, true};
      Facts facts = {{"(" + use + ") == (" + value + ")"}};
      // Without parentheses, `4 + 1` and `5` differ as operands.
      if (tokens.size() > 2 && !(tokens[0].is("(") && tokens.back().is(")")))
        facts.push_back({"(0 * " + use + ") == (0 * " + value + ")"});
      return {facts, true};
    }
    Facts facts;
    bool is_pinned = macro.origin != Macro::kCommandLine;
    for (const Conditional::Test* test : tests) {
      if (can_ask_again(*test, until)) facts.push_back(fact_of(*test));
      is_pinned &= can_ask_again(*test, until);
    }
    // The library's own macros expand to text that is not known here.
    const bool is_known = std::ranges::none_of(
        tokens, [](const Token& t) { return library_constant(t.text) || t.is("assert") || t.is("bool"); });
    if (is_pinned || !is_steady || !is_known || (tokens.size() == 1 && tokens[0].kind == Token::kString))
      return {facts, by_value, is_pinned && is_steady};
    const std::string same =
        "!__builtin_strcmp(POLYPLAY_TEXT(" + use + "), " + string_literal(spell(tokens)) + ")";
    return {{{same, false, {}, std::string(kTextMacros)}}};
  }

  void add(MacroFact fact, SourceRange range) {
    check_limit(work_ += 4 + std::ssize(fact.condition) / 16, limits::kExpandedTokens, kWork, range);
    fact.range = range;
    facts_.emplace(std::pair(range, fact.condition), std::move(fact));
  }

  void note_expansion(const Expansion& expansion) {
    const SiteText* site = holder(sites_, expansion.range);
    const int until = last_use_of(expansion.range);
    const Macro& macro = *expansion.macro;
    const int last_site = sites_.rbegin()->second.time;
    if ((expansion.time > last_site || changes_between(macro.name, expansion.time, last_site)) &&
        may_differ(macro, expansion.time))
      program_.passing_macro_uses.push_back(expansion.range);
    if (!site && expansion.time > until) return;
    const auto [known, is_new] = known_.try_emplace({expansion.macro->time, expansion.time, until});
    if (is_new) {
      known->second = pin(*expansion.macro, expansion.time, until);
      const Tokens& body = expansion.macro->body;
      const bool qualifies = body.empty() || qualifying_.contains(expansion.macro->name);
      for (MacroFact& fact : known->second.facts) {
        if (qualifies) fact.concern = MacroFact::kDeclaration;
      }
    }
    const auto& [facts, by_value, is_whole] = known->second;
    if (!is_whole) untested_.expansions.insert(expansion.range);
    // Other tokens could be anything, even another access, so all of the site rests on them.
    for (const MacroFact& fact : facts) add(fact, site && !by_value ? site->range : expansion.range);
  }

  /// A plain name may be a macro in another compilation, as after `#if OLD`, `#define restrict`.
  void note_name(const Token& name) {
    if (name.kind != Token::kIdentifier || !text_.changes.contains(name.text)) return;
    if (qualifying_.contains(name.text)) {
      const int until = last_use_of(name.range);
      for (const Conditional::Test* test : open_tests(deciding_changes(name.text, until))) {
        MacroFact fact = fact_of(*test);
        fact.concern = MacroFact::kDeclaration;
        if (can_ask_again(*test, until)) add(fact, name.range);
      }
    }
    const SiteText* site = holder(sites_, name.range);
    if (!site || !names_noted_.emplace(site->range.end, name.text).second) return;
    for (const Conditional::Test* test : open_tests(deciding_changes(name.text, site->time))) {
      if (can_ask_again(*test, site->time)) add(fact_of(*test), site->range);
    }
  }

  void note_conditional(const Conditional& conditional) {
    if (conditional.tests.empty()) return;
    const SourceRange extent = join(conditional.lines[0], conditional.lines.back());
    const SiteText* site = holder(sites_, extent);
    const SiteText* function = site ? nullptr : holder(functions_, extent);
    const int until = last_use_of(extent);
    const auto next_site = sites_.upper_bound(extent.begin);
    if (!site && next_site != sites_.end() && extent.contains(next_site->second.range)) return;
    for (const Conditional::Test& test : conditional.tests) {
      if (!is_open(test)) continue;
      if (!site && !can_ask_again(test, until)) {
        if (!conditional.mentioned.empty()) untested_.conditionals.push_back(extent);
        continue;
      }
      MacroFact fact = fact_of(test);
      const auto qualifies = [&](std::string_view name) { return qualifying_.contains(name); };
      if (std::ranges::any_of(conditional.mentioned, qualifies)) fact.concern = MacroFact::kDeclaration;
      add(fact, site ? site->range : extent);
      if (function && changes_flow(written_in(text_, extent))) add(fact, function->range);
      if (!site && !conditional.mentioned.empty()) chosen_.emplace_back(extent, fact);
    }
  }

  /// A fact without a condition, for each use of a type or a member that was made from a macro which is gone
  /// by the time of the region. Enumerators and arrays are left to find_name_facts, which can test them.
  void note_untestable(const Parsed& parsed) {
    if (untested_.expansions.empty()) return;
    std::set<SourceRange> named;
    for (const NameUse& use : parsed.name_uses) named.insert(use.range);
    std::set<SourceRange> resting = untested_.expansions;
    for (const Reliance& reliance : parsed.reliances) {
      if (named.contains(reliance.use) || !holds_one_of(reliance.basis, resting)) continue;
      resting.insert(reliance.use);
      add({}, reliance.use);
    }
    for (const Function& function : program_.functions) {
      if (function.sites.empty() && holds_one_of(function.body.range, resting)) add({}, function.body.range);
    }
  }

  std::vector<bool> open_conditionals() {
    std::vector<bool> open;
    open.reserve(text_.conditionals.size());
    for (const Conditional& conditional : text_.conditionals) {
      open.push_back(std::ranges::any_of(conditional.tests, [&](const auto& test) { return is_open(test); }));
    }
    return open;
  }

  /// A callee's effect was read from its body, which another compilation may see differently.
  void inherit_from_callees() {
    std::map<const Variable*, const Function*> bodies;
    for (const Function& function : program_.functions) {
      if (function.name && program_.calls[function.name->index].effect != CallEffect::kAnything)
        bodies[function.name] = &function;
    }
    std::map<const Function*, std::multimap<SourceRange, const Function*>> calls;
    for (const Function& function : program_.functions) {
      for_each_node(function, [&](const Expr& expr) {
        if (const auto body = bodies.find(callee_of(expr)); body != bodies.end())
          calls[&function].emplace(expr.range, body->second);
      });
    }
    std::set<std::pair<int, const Function*>> seen;
    for (const Function& function : program_.functions) {
      for (const auto& [range, callee] : calls[&function]) {
        const SiteText* site = holder(sites_, range);
        for (std::vector<const Function*> pending = {callee}; site && !pending.empty();) {
          const Function* next = pending.back();
          pending.pop_back();
          check_limit(++work_, limits::kExpandedTokens, kWork, range);
          if (!seen.emplace(site->range.end, next).second) continue;
          for (const auto& [condition, fact] : facts_under(next->body.range)) {
            if (fact.for_preprocessor || !fact.preamble.empty()) add(fact, site->range);
          }
          for (const auto& call : calls[next]) pending.push_back(call.second);
        }
      }
    }
  }

  /// The facts in a declaration's text, and those of the conditionals round it.
  const std::map<std::string, MacroFact>& facts_under(SourceRange basis) {
    const auto [known, is_new] = inherited_.try_emplace(basis);
    std::map<std::string, MacroFact>& found = known->second;
    if (is_new) {
      for (auto at = facts_.lower_bound({{basis.file, basis.begin, 0}, ""});
           at != facts_.end() && at->second.range.file == basis.file && at->second.range.begin < basis.end;
           ++at) {
        check_limit(++work_, limits::kExpandedTokens, kWork, basis);
        found.emplace(at->second.condition, at->second);
      }
      check_limit(work_ += std::ssize(chosen_) / 256, limits::kExpandedTokens, kWork, basis);
      for (const auto& [extent, fact] : chosen_) {
        if (extent.contains(basis)) found.emplace(fact.condition, fact);
      }
    }
    return found;
  }

  Program& program_;
  const Preprocessed& text_;
  std::map<int, int> time_of_offset_;
  std::map<int, SiteText> sites_;                                           ///< By where they end.
  std::multimap<int, std::pair<std::string_view, const Macro*>> timeline_;  ///< Changes not yet in table_.
  std::map<int, SiteText>
      functions_;  ///< Those with sites, from their parameters on, with the last site's time.
  std::vector<std::pair<SourceRange, MacroFact>> chosen_;  ///< Conditionals outside the sites that hold code.
  std::set<std::pair<int, std::string_view>> names_noted_;
  std::map<SourceRange, std::map<std::string, MacroFact>> inherited_;
  Names qualifying_;  ///< Qualifiers, and the macros that give one in some compilation.
  MacroTable table_;
  MacroUses uses_;
  TextPool pool_;
  std::map<const Conditional::Test*, bool> open_tests_;
  std::map<std::tuple<int, int, int>, Pin> known_;
  UntestedText untested_;
  std::map<std::pair<SourceRange, std::string>, MacroFact> facts_;
  long long work_ = 0;
  int depth_ = 0;
};

}  // namespace

void find_macro_facts(Program& program, const Preprocessed& text, const Parsed& parsed) {
  FactFinder(program, text).run(parsed);
}

}  // namespace polyplay::frontend
