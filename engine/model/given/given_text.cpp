#include "model/given/given_text.h"

#include <isl/stream.h>

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <memory>

#include "support/limits.h"
#include "support/tree_text.h"

namespace polyplay::given {

namespace {

bool is_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_' || c == '\''; }

bool is_space(char c) { return std::isspace(static_cast<unsigned char>(c)); }

/// Bytes [begin, end) of the text, or all of it where escapes have made its range longer.
SourceRange part_of(const Notation& notation, int begin, int end) {
  const SourceRange whole = notation.range;
  if (whole.end - whole.begin != static_cast<int>(notation.text.size()) || begin < 0) return whole;
  return {whole.file, whole.begin + begin, whole.begin + end};
}

/// Even reading a tuple takes isl time that is cubic in its length.
void check_tuples(const Notation& notation) {
  int commas = 0;
  for (int at = 0; at < static_cast<int>(notation.text.size()); ++at) {
    const char c = notation.text[at];
    commas = std::string_view("[]{}:;").find(c) != std::string_view::npos ? 0 : commas + (c == ',');
    if (commas < limits::kNesting) continue;
    throw Error(Failure::kLimit, "depth-limit",
                "This has more than " + std::to_string(limits::kNesting) + " dimensions.",
                part_of(notation, at, at + 1));
  }
}

/// Nothing can interrupt isl while it reads a number, or raises one to a power.
void check_numbers(const Notation& notation) {
  const std::string& text = notation.text;
  constexpr const char* kDigits = "0123456789";
  for (size_t at = text.find_first_of(kDigits), end = 0; at != std::string::npos;
       at = text.find_first_of(kDigits, end)) {
    end = std::min(text.find_first_not_of(kDigits, at), text.size());
    const size_t before = at == 0 ? std::string::npos : text.find_last_not_of(" \t\r\n", at - 1);
    const bool is_exponent = before != std::string::npos && text[before] == '^';
    if (end - at <= limits::kNotationDigits &&
        (!is_exponent || std::strtoul(&text[at], nullptr, 10) <= limits::kNotationDigits))
      continue;
    throw Error(Failure::kLimit, "number-limit",
                "This number's digits or exponent are past the limit of " +
                    std::to_string(limits::kNotationDigits) + ".",
                part_of(notation, static_cast<int>(at), static_cast<int>(end)));
  }
}

/// isl's parser recurses on brackets, on chains of operators and on a tree's levels, with no limit of its
/// own.
void check_nesting(const Notation& notation) {
  const std::string& text = notation.text;
  int brackets = 0;
  int prefixes = 0;
  int indentation = 0;
  for (int at = 0; at < static_cast<int>(text.size()); ++at) {
    const char c = text[at];
    brackets += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
    indentation = c == ' ' || c == '\t' ? indentation + 1 : 0;
    const bool nests =
        c == '?' || (c == '-' && text[at + 1] != '>') || text.compare(at, 3, "not") == 0 || c == '!';
    prefixes = c == ';' || c == '}' ? 0 : prefixes + nests;
    const bool deep_line = indentation > 2 * limits::kNesting && !is_space(text[at + 1]) &&
                           (at < indentation || text[at - indentation] == '\n');
    if (brackets > limits::kNesting || prefixes > 16 * limits::kNesting || deep_line) {
      throw Error(Failure::kLimit, "nesting-limit",
                  "This is nested more than " + std::to_string(limits::kNesting) + " levels deep.",
                  part_of(notation, at, at + 1));
    }
  }
}

/// The token that ends at or before `end`: a word, or one other character.
std::pair<int, int> token_before(const std::string& text, int end) {
  while (end > 0 && is_space(text[end - 1])) --end;
  int begin = std::max(end - 1, 0);
  while (begin > 0 && is_word(text[begin]) && is_word(text[begin - 1])) --begin;
  while (begin + 1 < end && std::isdigit(static_cast<unsigned char>(text[begin])) &&
         !std::isdigit(static_cast<unsigned char>(text[end - 1])))
    ++begin;
  return {begin, end};
}

/// Whether this is a name that nothing before it could have declared, and that is no tuple's or key's.
bool is_new_name(const std::string& text, int begin, int end) {
  if (begin == end || !std::isalpha(static_cast<unsigned char>(text[begin]))) return false;
  const std::string name = text.substr(begin, end - begin);
  for (const char* keyword :
       {"and", "or", "not", "exists", "implies", "mod", "floor", "ceil", "min", "max", "true", "false"}) {
    if (name == keyword) return false;
  }
  const size_t next = text.find_first_not_of(" \t", end);
  if (next != std::string::npos && (text[next] == '[' || text[next] == ':')) return false;
  for (auto token = token_before(text, begin); token.second > 0; token = token_before(text, token.first)) {
    if (text.compare(token.first, token.second - token.first, name) == 0) return false;
  }
  return true;
}

/// Signs of C or of print, at or before byte `read`, for which isl has another.
void reject_foreign_sign(const Notation& notation, size_t read) {
  constexpr std::pair<std::string_view, const char*> kSigns[] = {
      {"==", "="}, {"=<", "<="}, {"=>", ">="}, {"≤", "<="},  {"≥", ">="}, {"≠", "!="},
      {"−", "-"},  {"·", "*"},   {"→", "->"},  {"∧", "and"}, {"∨", "or"}};
  for (size_t at = 0; at < notation.text.size() && at <= read; ++at) {
    for (const auto& [sign, own] : kSigns) {
      if (notation.text.compare(at, sign.size(), sign) != 0) continue;
      reject(part_of(notation, static_cast<int>(at), static_cast<int>(at + sign.size())),
             "In isl notation, write `" + std::string(own) + "` in place of `" + std::string(sign) + "`.");
    }
  }
}

/// isl keeps the place of an error to itself, but it reads a file at most one token past it.
[[noreturn]] void reject_near(const Notation& notation, int read, const std::string& expected) {
  const std::string& text = notation.text;
  read = std::clamp(read, 0, static_cast<int>(text.size()));
  reject_foreign_sign(notation, read);
  const auto last = token_before(text, read);
  auto token = last;
  // To see where a token ends, isl reads one character more.
  for (int back = 0; back < 3; ++back, token = token_before(text, token.first)) {
    if (!is_new_name(text, token.first, token.second)) continue;
    const std::string name = text.substr(token.first, token.second - token.first);
    reject(part_of(notation, token.first, token.second),
           "`" + name + "` is not declared, or does not belong here.",
           {"If it is a parameter, declare it first: `[" + name + "] -> { … }`."});
  }
  reject(part_of(notation, last.first, last.second),
         "This cannot be read as " + expected + " in isl notation.",
         {"Constraints are affine, and are joined by `and` and `or`: `[n] -> { S[i, j] : 0 <= i < n and 0 <= "
          "2j <= i }`."});
}

void reject_missing_brace(const Notation& notation, const std::string& expected) {
  for (const char brace : {'{', '}'}) {
    if (notation.text.find(brace) != std::string::npos) continue;
    const auto last = token_before(notation.text, static_cast<int>(notation.text.size()));
    reject(part_of(notation, brace == '{' ? 0 : last.first, last.second),
           "This lacks the `" + std::string(1, brace) + "` of " + expected + ".",
           {"A set looks like `[n] -> { S[i] : 0 <= i < n }`, and a map like `{ S[i] -> A[i + 1] }`."});
  }
}

/// `full` is `notation` with `added` bytes before it.
template <class Object>
auto parse(const Notation& notation, Notation full, int added, Object* (*read)(isl_stream*),
           const std::string& expected) {
  check_nesting(notation);
  check_tuples(notation);
  check_numbers(notation);
  full.text += '\n';
  const std::unique_ptr<FILE, int (*)(FILE*)> file(fmemopen(full.text.data(), full.text.size(), "r"), fclose);
  if (!file) throw std::bad_alloc();
  const std::unique_ptr<isl_stream, void (*)(isl_stream*)> stream(
      isl_stream_new_file(isl_context().get(), file.get()), isl_stream_free);
  Object* const object = stream ? read(stream.get()) : nullptr;
  if (!object && WorkBudget::exhausted())
    isl::exception::throw_error(isl_error_quota, "", __FILE__, __LINE__);
  if (!object && !is_tree(notation.text)) reject_missing_brace(notation, expected);
  if (!object) reject_near(notation, static_cast<int>(ftell(file.get())) - added, expected);
  auto result = isl::manage(object);
  const int end = static_cast<int>(ftell(file.get())) - added;
  if (isl_stream_is_empty(stream.get())) return result;
  const std::string& text = notation.text;
  const size_t rest = text.find_first_not_of(" \t\r\n", end);
  if (is_tree(text) || rest == std::string::npos)
    reject_near(notation, static_cast<int>(ftell(file.get())) - added, expected);
  reject(part_of(notation, static_cast<int>(rest), token_before(text, static_cast<int>(text.size())).second),
         "Nothing can follow the closing `}` of " + expected + ".",
         {"Conditions go inside the braces, joined by `and`, and so do further pieces, after a `;`."});
}

}  // namespace

void reject(SourceRange range, const std::string& message, std::vector<std::string> notes) {
  throw Error(Failure::kInput, "bad-notation", message, range, std::move(notes));
}

void Parser::declare(const std::string& parameter) {
  if (std::ranges::count(parameters_, parameter) == 0) parameters_.push_back(parameter);
}

void Parser::declare_all(const isl::space& space) {
  for (int k = 0; k < isl_space_dim(space.get(), isl_dim_param); ++k)
    declare(isl_space_get_dim_name(space.get(), isl_dim_param, k));
}

Notation Parser::with_parameters(const Notation& notation, int& added) const {
  const size_t first = notation.text.find_first_not_of(" \t\r\n");
  if (parameters_.empty() || first == std::string::npos || notation.text[first] != '{') return notation;
  std::string prefix;
  for (const std::string& name : parameters_) prefix += (prefix.empty() ? "[" : ", ") + name;
  prefix += "] -> ";
  added = static_cast<int>(prefix.size());
  return {prefix + notation.text, notation.range};
}

isl::union_set Parser::set(const Notation& notation) {
  int added = 0;
  const Notation full = with_parameters(notation, added);
  isl::union_set result = parse(notation, full, added, isl_stream_read_union_set, "a set");
  declare_all(result.space());
  return result;
}

isl::union_map Parser::map(const Notation& notation) {
  // As it stands first: a dimension that is named like a parameter would take that parameter's value.
  try {
    isl::union_map result = parse(notation, notation, 0, isl_stream_read_union_map, "a map");
    declare_all(result.space());
    return result;
  } catch (const Error&) {
    int added = 0;
    const Notation full = with_parameters(notation, added);
    return parse(notation, full, added, isl_stream_read_union_map, "a map");
  }
}

isl::set Parser::context(const Notation& notation) {
  const isl::union_set values = set(notation);
  values.foreach_set([&](const isl::set& part) {
    if (part.tuple_dim() > 0)
      reject(notation.range, "A context constrains only parameters, as in `[n] -> { : n > 0 }`.");
  });
  return isl::manage(isl_union_set_params(values.copy()));
}

isl::schedule Parser::tree(const Notation& notation) {
  if (const std::optional<size_t> at = stray_number_in_tree(notation.text)) {
    reject(part_of(notation, static_cast<int>(*at), static_cast<int>(*at) + 1),
           "Expected a key or quoted text here, but found a number.",
           {"A tree has numbers only in `permutable: 1` and `coincident: [1, 0]`."});
  }
  isl::schedule result = parse(notation, notation, 0, isl_stream_read_schedule, "a schedule tree");
  declare_all(result.domain().space());
  result.root().foreach_descendant_top_down([&](const isl::schedule_node& node) {
    if (node.isa<isl::schedule_node_context>())
      declare_all(node.as<isl::schedule_node_context>().context().space());
    if (node.isa<isl::schedule_node_guard>())
      declare_all(node.as<isl::schedule_node_guard>().guard().space());
    if (node.isa<isl::schedule_node_filter>())
      declare_all(node.as<isl::schedule_node_filter>().filter().space());
    if (node.isa<isl::schedule_node_band>()) {
      declare_all(node.as<isl::schedule_node_band>().partial_schedule().space());
      declare_all(node.as<isl::schedule_node_band>().ast_build_options().space());
    }
    return true;
  });
  return result;
}

bool is_tree(const std::string& text) {
  const size_t start = text.find_first_not_of(" \t\r\n{\"");
  if (start == std::string::npos || text.compare(start, 6, "domain") != 0) return false;
  const size_t colon = text.find_first_not_of(" \t\"", start + 6);
  if (colon == std::string::npos || text[colon] != ':') return false;
  const size_t value = text.find_first_not_of(" \t\r\n\"", colon + 1);
  return value != std::string::npos && (text[value] == '{' || text[value] == '[');
}

bool is_map(const std::string& text) {
  int brackets = 0;
  for (size_t at = text.find('{'); at < text.size(); ++at) {
    brackets += (text[at] == '[') - (text[at] == ']');
    if (brackets == 0 && text.compare(at, 2, "->") == 0) return true;
  }
  return false;
}

}  // namespace polyplay::given
