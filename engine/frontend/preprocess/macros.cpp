// A macro's replacement is pushed back on the input, and the macro stays disabled until that is read.
#include "frontend/preprocess/macros.h"

#include <algorithm>
#include <utility>

#include "support/limits.h"

namespace polyplay::frontend {
namespace {

size_t parse_parameters(Macro& macro, std::span<const Token> line) {
  macro.takes_arguments = true;
  size_t at = 2;
  const auto accept = [&](std::string_view text) {
    const bool found = at < line.size() && line[at].is(text);
    at += found;
    return found;
  };
  const auto fail = [&](const std::string& what) {
    fail_input("expected", "Expected " + what + " in the parameters of the macro " + ticked(macro.name) + ".",
               line[std::min(at, line.size() - 1)].range);
  };
  if (accept(")")) return at;
  do {
    const bool named = at < line.size() && line[at].kind == Token::kIdentifier;
    macro.parameters.push_back(named ? line[at++].text : "__VA_ARGS__");
    macro.is_variadic = accept("...");
    if (!named && !macro.is_variadic) fail("a name");
    check_limit(std::ssize(macro.parameters), limits::kNesting, "parameters of a macro", line[0].range);
  } while (!macro.is_variadic && accept(","));
  if (!accept(")")) fail("`)`");
  return at;
}

/// Whether the parameter at this place in the body is an operand of # or ##.
bool is_taken_as_text(const Macro& macro, size_t at) {
  return (at > 0 && (macro.body[at - 1].is("#") || macro.body[at - 1].is("##"))) ||
         (at + 1 < macro.body.size() && macro.body[at + 1].is("##"));
}

/// GNU's `, ## __VA_ARGS__`, which drops the comma before no arguments and pastes nothing.
bool follows_optional_comma(const Macro& macro, size_t at) {
  return macro.is_variadic && at >= 2 && macro.parameter_at[at] + 1 == std::ssize(macro.parameters) &&
         macro.body[at - 1].is("##") && macro.body[at - 2].is(",");
}

}  // namespace

Macro parse_macro(std::span<const Token> line, SourceRange directive) {
  if (line.empty() || line[0].kind != Token::kIdentifier) {
    fail_input("expected", "Expected a macro's name after `#define`.", directive);
  }
  Macro macro;
  macro.name = line[0].text;
  const bool has_parameters = line.size() > 1 && line[1].is("(") && !line[1].after_space;
  for (const Token& token : line.subspan(has_parameters ? parse_parameters(macro, line) : 1)) {
    const auto found = std::ranges::find(macro.parameters, token.text);
    macro.body.push_back(token);
    macro.parameter_at.push_back(
        found == macro.parameters.end() ? -1 : static_cast<int>(found - macro.parameters.begin()));
  }
  if (!macro.body.empty() && (macro.body.front().is("##") || macro.body.back().is("##"))) {
    fail_input("expected", "Expected a token on each side of `##`.", directive);
  }
  return macro;
}

int MacroUses::add(Place place) {
  uses_.push_back(place);
  return static_cast<int>(uses_.size()) - 1;
}

MacroUses::Place MacroUses::cover(Place a, Place b) const {
  // A use is numbered after those round it.
  while (a.use != b.use) {
    Place& deeper = a.use > b.use ? a : b;
    deeper = uses_[deeper.use];
  }
  return {join(a.range, b.range), a.use};
}

MacroUses::Place MacroUses::place_of(std::span<const Token> tokens) const {
  Place place = cover({tokens.front().range, tokens.front().use}, {tokens.back().range, tokens.back().use});
  for (size_t k = 1; k < tokens.size() && place.use >= 0; ++k) {
    place = cover(place, {tokens[k].range, tokens[k].use});
  }
  return place;
}

SourceRange MacroUses::outermost(const Token& token) const {
  Place place{token.range, token.use};
  while (place.use >= 0) place = uses_[place.use];
  return place.range;
}

/// The source, behind the replacements that are still to be read.
class Expander::Input {
 public:
  Input(const TokenSource& source, std::set<const Macro*>& active) : source_(source), active_(active) {}

  Token next() {
    while (!open_.empty() && open_.back().second >= pending_.size()) {
      active_.erase(open_.back().first);
      open_.pop_back();
    }
    if (pending_.empty()) return source_();
    const Token token = pending_.back();
    pending_.pop_back();
    return token;
  }
  void put_back(const Token& token) { pending_.push_back(token); }
  void push(const Macro& macro, const Tokens& replacement) {
    open_.emplace_back(&macro, pending_.size());
    active_.insert(&macro);
    pending_.insert(pending_.end(), replacement.rbegin(), replacement.rend());
  }

 private:
  const TokenSource& source_;
  std::set<const Macro*>& active_;
  Tokens pending_;                                     ///< Last to first.
  std::vector<std::pair<const Macro*, size_t>> open_;  ///< With the size of pending_ below its tokens.
};

struct Expander::Call {
  const Macro& macro;
  Token name;
  MacroUses::Place place;
  std::vector<Tokens> arguments;
  std::map<int, Tokens> expanded;  ///< Made on first need, so that an unused argument leaves no trace.
};

void Expander::count(size_t tokens, SourceRange range) {
  work_ += static_cast<long long>(tokens);
  check_limit(work_, limits::kExpandedTokens, "tokens in macro expansions", range);
}

void Expander::expand(const TokenSource& source, Tokens& out) {
  Input input(source, active_);
  bool space_is_due = false;
  for (Token token = input.next(); token.kind != Token::kEnd; token = input.next()) {
    token.after_space |= std::exchange(space_is_due, false);
    const bool may_expand = token.kind == Token::kIdentifier && !token.painted;
    const auto found = may_expand ? table_.find(token.text) : table_.end();
    if (found == table_.end()) {
      out.push_back(may_expand ? built_in(token).value_or(token) : token);
      continue;
    }
    Call call{*found->second, token, {token.range, token.use}};
    token.painted = active_.contains(&call.macro);
    if (token.painted || (call.macro.takes_arguments && !collect_arguments(call, input))) {
      out.push_back(token);
      continue;
    }
    if (on_expansion) on_expansion(call.macro, call.place.range);
    input.push(call.macro, substitute(call));
    space_is_due = token.after_space;
  }
}

Tokens Expander::expand(std::span<const Token> tokens) {
  const Nesting nesting(depth_, tokens.empty() ? SourceRange{} : tokens[0].range);
  size_t next = 0;
  Tokens out;
  expand([&] { return next < tokens.size() ? tokens[next++] : Token{}; }, out);
  return out;
}

bool Expander::collect_arguments(Call& call, Input& input) {
  const Macro& macro = call.macro;
  Token token = input.next();
  if (!token.is("(")) {
    input.put_back(token);
    return false;
  }
  call.arguments.emplace_back();
  int depth = 0;
  for (token = input.next(); depth > 0 || !token.is(")"); token = input.next()) {
    if (token.kind == Token::kEnd) {
      fail_input("expected", "Expected `)` to close this use of the macro " + ticked(macro.name) + ".",
                 call.name.range);
    }
    count(1, call.name.range);
    depth += token.is("(") - token.is(")");
    const bool in_rest = macro.is_variadic && call.arguments.size() == macro.parameters.size();
    if (depth == 0 && token.is(",") && !in_rest) {
      call.arguments.emplace_back();
      continue;
    }
    const auto named = table_.find(token.text);
    token.painted |= named != table_.end() && active_.contains(named->second);
    call.arguments.back().push_back(token);
  }
  call.place = uses_.cover(call.place, {token.range, token.use});
  if (call.place.range != call.name.range && call.place.range != token.range) {
    const int use = uses_.add(call.place);
    for (Tokens& argument : call.arguments) {
      for (Token& inner : argument) inner.use = inner.use == call.place.use ? use : inner.use;
    }
  }

  if (macro.parameters.empty() && call.arguments.size() == 1 && call.arguments[0].empty())
    call.arguments.clear();
  if (macro.is_variadic && call.arguments.size() + 1 == macro.parameters.size())
    call.arguments.emplace_back();
  if (call.arguments.size() != macro.parameters.size()) {
    fail_input("macro-arguments",
               "The macro " + ticked(macro.name) + " takes " + std::to_string(macro.parameters.size()) +
                   " argument(s), but is given " + std::to_string(call.arguments.size()) + ".",
               call.place.range);
  }
  return true;
}

Tokens Expander::substitute(Call& call) {
  const Macro& macro = call.macro;
  count(macro.body.size() + 1, call.place.range);
  std::set<int> taken_as_text;
  for (size_t at = 0; at < macro.body.size(); ++at) {
    const int parameter = macro.parameter_at[at];
    if (parameter < 0 || !is_taken_as_text(macro, at) || follows_optional_comma(macro, at)) continue;
    if (!taken_as_text.insert(parameter).second) continue;
    for (Token& token : call.arguments[parameter]) {
      if (std::exchange(token.spelled, false)) uses_.taken_as_text.insert(token.range);
    }
  }
  const auto supply = [&](Token& token) {
    token.range = call.place.range;
    token.use = call.place.use;
    token.spelled = token.painted = false;
    token.from_macro = true;
  };

  Tokens out;
  size_t left_operand = 0;  // Where what a following ## joins to starts in `out`.
  for (size_t at = 0; at < macro.body.size(); ++at) {
    const bool pastes = macro.body[at].is("##") && at + 1 < macro.body.size();
    if (pastes) ++at;
    const size_t start = out.size();
    const bool after_space = macro.body[at].after_space && at > 0;
    if (macro.body[at].is("#") && at + 1 < macro.body.size() && macro.parameter_at[at + 1] >= 0) {
      supply(out.emplace_back(stringify(call.arguments[macro.parameter_at[++at]])));
    } else if (macro.parameter_at[at] >= 0) {
      append_argument(call, at, out);
    } else {
      supply(out.emplace_back(macro.body[at]));
    }
    if (out.size() > start) out[start].after_space = after_space;
    if (!pastes) {
      left_operand = start;
    } else if (follows_optional_comma(macro, at)) {
      if (out.size() == start) out.pop_back();
    } else if (start > left_operand && out.size() > start) {
      supply(out[start - 1]);
      paste(out[start - 1], out[start]);
      out.erase(out.begin() + static_cast<std::ptrdiff_t>(start));
    }
  }
  return out;
}

void Expander::append_argument(Call& call, size_t at, Tokens& out) {
  const int parameter = call.macro.parameter_at[at];
  const Tokens* tokens = &call.arguments[parameter];
  if (!is_taken_as_text(call.macro, at)) {
    if (!call.expanded.contains(parameter)) call.expanded[parameter] = expand(*tokens);
    tokens = &call.expanded[parameter];
  }
  count(tokens->size(), call.place.range);
  for (const Token& token : *tokens) out.emplace_back(token).from_macro = true;
}

Token Expander::stringify(const Tokens& tokens) {
  std::string text = "\"";
  for (const Token& token : tokens) {
    count(1 + token.text.size() / 16, token.range);
    if (token.after_space && text.size() > 1) text += ' ';
    for (const char c : token.text) {
      if (c == '"' || c == '\\') text += '\\';
      text += c;
    }
  }
  return {.text = pool_.emplace_back(text + '"'), .kind = Token::kString};
}

void Expander::paste(Token& left, const Token& right) {
  const std::string text = std::string(left.text) + std::string(right.text);
  count(1 + text.size() / 8, left.range);
  const Tokens pasted = text.starts_with("/*") ? Tokens{} : lex(text, left.range.file, pool_);
  if (pasted.size() != 2) {
    fail_input("macro-paste", "`##` makes " + ticked(text) + " here, which is not one token.", left.range);
  }
  left.text = pasted[0].text;
  left.kind = pasted[0].kind;
}

std::optional<Token> Expander::built_in(const Token& name) {
  if (!name.is("__LINE__") && !name.is("__COUNTER__")) return {};
  int value = 1;
  if (name.is("__COUNTER__")) {
    value = counter_++;
  } else if (name.range.file >= 0) {
    const std::string_view before = sources_.text({name.range.file, 0, name.range.begin});
    count(before.size() / 1024, name.range);
    value += static_cast<int>(std::ranges::count(before, '\n'));
  }
  Token token = name;
  token.kind = Token::kNumber;
  token.text = pool_.emplace_back(std::to_string(value));
  return token;
}

}  // namespace polyplay::frontend
