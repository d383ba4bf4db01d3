#include "codegen/print/mention.h"

#include <algorithm>
#include <map>

namespace polyplay::codegen {

namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

/// An `int` literal in decimal.
bool is_small_number(std::string_view text) {
  return !text.empty() && text.size() < 10 &&
         text.find_first_not_of("0123456789") == std::string_view::npos &&
         (text[0] != '0' || text.size() == 1);
}

/// An operator that binds more loosely than a sum, or a delimiter.
bool is_loose(std::string_view text) {
  return is_one_of(
      text, {",", "<", ">", "<=", ">=", "==", "!=", "&&", "||", "?", ":", "=", "+=", "-=", "*=", "/="});
}

class Reader {
 public:
  Reader(const Body& body, const std::set<std::string>& functions) : tokens_(tokens_of(body.text)) {
    for (const Body::Mention& mention : body.mentions) variables_[mention.offset] = mention.variable;
    std::vector<int> open;
    for (int k = 0; k < static_cast<int>(tokens_.size()); ++k) {
      if (is_one_of(text(k), {")", "]"}) && !open.empty()) open.pop_back();
      Nesting nesting = open.empty() ? Nesting{} : nesting_[open.back()];
      if (text(k) == "[") nesting = {k, false};
      if (text(k) == "(" && k > 0 && tokens_[k - 1].is_name() &&
          !functions.contains(std::string(text(k - 1)))) {
        nesting.in_macro |= !is_one_of(text(k - 1), {"if", "while", "for", "switch"});
      }
      nesting_.push_back(nesting);
      if (is_one_of(text(k), {"(", "["})) open.push_back(k);
    }
  }

  MentionSite site(const Body::Mention& mention) const {
    MentionSite site{mention.variable, mention.offset,
                     mention.offset + static_cast<int>(mention.variable->name.size())};
    const auto token = std::ranges::lower_bound(tokens_, mention.offset, {}, &Token::offset);
    if (token == tokens_.end()) return site;
    const int at = static_cast<int>(token - tokens_.begin());
    if (nesting_[at].in_macro) return site;
    site.precedence = precedence_at(at);
    site.is_subscript = text(at - 1) == "[" && text(at + 1) == "]";
    site.in_signed_subscript = is_signed_subscript(nesting_[at].subscript);
    if (site.in_signed_subscript && site.precedence <= Precedence::kSum &&
        is_one_of(text(at + 1), {"+", "-"}) && is_small_number(text(at + 2)) &&
        is_one_of(text(at + 3), {"]", ")", "+", "-"})) {
      const long long size = std::stoll(std::string(text(at + 2)));
      site.addend = {text(at + 1) == "+" ? size : -size, tokens_[at + 2].end()};
    }
    return site;
  }

 private:
  struct Nesting {
    int subscript = -1;     ///< The innermost open `[`.
    bool in_macro = false;  ///< Since then, what may be a macro's argument list has opened.
  };

  std::string_view text(int at) const {
    return at >= 0 && at < static_cast<int>(tokens_.size()) ? tokens_[at].text : "";
  }

  Precedence precedence_at(int at) const {
    const std::string_view before = text(at - 1);
    const std::string_view after = text(at + 1);
    if (before == "[" && after == "]") return Precedence::kConditional;
    const bool loose_before = is_loose(before) || is_one_of(before, {"[", "("});
    const bool loose_after = is_loose(after) || is_one_of(after, {"]", ")", ";", "+", "-"});
    if (loose_before && loose_after) return Precedence::kSum;
    if (!loose_after && !is_one_of(after, {"*", "/", "%"})) return Precedence::kPrimary;
    const bool added =
        is_one_of(before, {"+", "-"}) && at >= 2 &&
        (text(at - 2) == "]" || tokens_[at - 2].is_number() || variables_.contains(tokens_[at - 2].offset));
    if (loose_before || added) return Precedence::kProduct;
    return is_one_of(before, {"*", "/", "%", "+", "-"}) ? Precedence::kUnary : Precedence::kPrimary;
  }

  bool is_signed_subscript(int open) const {
    if (open < 0) return false;
    for (int at = open + 1; text(at) != "]"; ++at) {
      if (is_small_number(text(at)) || is_one_of(text(at), {"+", "-", "*", "/", "%", "(", ")"})) continue;
      if (text(at).empty()) return false;
      const auto variable = variables_.find(tokens_[at].offset);
      if (variable == variables_.end()) return false;
      const Type& type = *variable->second->type;
      if (type.kind != Type::kInteger || !type.is_signed) return false;
    }
    return true;
  }

  std::vector<Token> tokens_;
  std::vector<Nesting> nesting_;  ///< By token.
  std::map<int, const Variable*> variables_;
};

}  // namespace

std::vector<MentionSite> mention_sites(const Body& body, const std::set<std::string>& functions) {
  const Reader reader(body, functions);
  std::vector<MentionSite> sites;
  sites.reserve(body.mentions.size());
  for (const Body::Mention& mention : body.mentions) sites.push_back(reader.site(mention));
  return sites;
}

}  // namespace polyplay::codegen
