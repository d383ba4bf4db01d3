#include "frontend/preprocess/macro_reach.h"

#include <algorithm>

#include "program/operators.h"

namespace polyplay::frontend {
namespace {

bool is_step(const Token& token) { return token.is("++") || token.is("--"); }

/// Notes what the operators next to the name at `at` do to it.
void note_operators(std::span<const Token> tokens, size_t at, NameUses& uses) {
  size_t before = at;
  size_t after = at + 1;
  while (before > 0 && tokens[before - 1].is("(")) --before;
  while (after < tokens.size() && tokens[after].is(")")) ++after;
  const Token none;
  const Token& left = before > 0 ? tokens[before - 1] : none;
  const Token& right = after < tokens.size() ? tokens[after] : none;
  const bool assigns =
      right.kind == Token::kPunctuator && right.text.ends_with('=') && !is_comparison(right.text);
  if (assigns || is_step(left) || is_step(right)) uses.assigned.insert(tokens[at].text);
  // After a name or a number `&` is a bitwise operator, and `&p[i]` takes no address of `p`.
  const Token& operand = before > 1 ? tokens[before - 2] : none;
  const bool is_binary = (operand.kind == Token::kIdentifier && !operand.is("return")) ||
                         operand.kind == Token::kNumber || operand.is("]");
  if (left.is("&") && !is_binary && !right.is("[") && !right.is("->")) uses.addressed.insert(tokens[at].text);
}

}  // namespace

NameUses uses_reached(const Preprocessed& text, std::span<const Token> tokens) {
  NameUses uses;
  Names parameters;
  Names arguments;
  for (std::vector<std::span<const Token>> pending{tokens}; !pending.empty();) {
    const std::span<const Token> next = pending.back();
    pending.pop_back();
    for (size_t at = 0, end_of_use = 0; at < next.size(); ++at) {
      if (next[at].kind != Token::kIdentifier) continue;
      note_operators(next, at, uses);
      if (at < end_of_use) {
        arguments.insert(next[at].text);
      } else if (text.definitions.contains(next[at].text)) {
        end_of_use = at + use_at(next, at).size();
      }
      if (!uses.read.insert(next[at].text).second) continue;
      for (auto [found, end] = text.definitions.equal_range(next[at].text); found != end; ++found) {
        pending.emplace_back(found->second->body);
        parameters.insert(found->second->parameters.begin(), found->second->parameters.end());
      }
    }
  }
  // What a macro does to a parameter, it may do to any name in an argument.
  for (Names* changed : {&uses.assigned, &uses.addressed}) {
    if (std::ranges::any_of(parameters, [&](std::string_view name) { return changed->contains(name); }))
      changed->insert(arguments.begin(), arguments.end());
  }
  return uses;
}

Names names_reached(const Preprocessed& text, std::span<const Token> tokens) {
  return uses_reached(text, tokens).read;
}

Names names_leading_to(const Preprocessed& text, Names names) {
  std::multimap<std::string_view, std::string_view> users;
  for (const auto& [name, macro] : text.definitions) {
    for (const Token& token : macro->body) {
      if (token.kind == Token::kIdentifier) users.emplace(token.text, name);
    }
  }
  for (std::vector<std::string_view> pending(names.begin(), names.end()); !pending.empty();) {
    auto [user, end] = users.equal_range(pending.back());
    for (pending.pop_back(); user != end; ++user) {
      if (names.insert(user->second).second) pending.push_back(user->second);
    }
  }
  return names;
}

std::span<const Token> written_in(const Preprocessed& text, SourceRange range) {
  const auto from = [&](int offset) {
    return std::ranges::lower_bound(text.written, offset, {},
                                    [](const Token& token) { return token.range.begin; });
  };
  return {from(range.begin), from(std::max(range.begin, range.end))};
}

std::span<const Token> use_at(std::span<const Token> tokens, size_t at) {
  size_t end = at + 1;
  for (int depth = 0; end < tokens.size() && (depth > 0 || (end == at + 1 && tokens[end].is("("))); ++end)
    depth += tokens[end].is("(") - tokens[end].is(")");
  return tokens.subspan(at, end - at);
}

}  // namespace polyplay::frontend
