#include "frontend/preprocess/clauses.h"

#include <algorithm>
#include <cstdlib>

#include "frontend/preprocess/macro_reach.h"
#include "support/limits.h"

namespace polyplay::frontend {
namespace {

/// A word of a directive's name, or a clause with what is in its parentheses.
struct Clause {
  std::string_view name;
  std::span<const Token> arguments;
  std::span<const Token> whole;
};

std::vector<Clause> clauses_of(std::span<const Token> words) {
  std::vector<Clause> clauses;
  for (size_t at = 1; at < words.size();) {
    const std::span<const Token> whole = use_at(words, at);
    at += whole.size();
    if (whole[0].is(",")) continue;
    clauses.push_back(
        {whole[0].text, whole.size() > 2 ? whole.subspan(2, whole.size() - 3) : whole.first(0), whole});
  }
  return clauses;
}

bool is_among(std::string_view word, std::string_view list) {
  return (" " + std::string(list) + " ").find(" " + std::string(word) + " ") != std::string::npos;
}

bool has_any(const std::vector<Clause>& clauses, std::string_view list) {
  return std::ranges::any_of(clauses, [&](const Clause& clause) { return is_among(clause.name, list); });
}

/// They choose the threads and share out the work, and new code prints them again.
constexpr std::string_view kTeamClauses = "num_threads if proc_bind schedule";
/// They hold numbers, or promises that new code does not pass on.
constexpr std::string_view kTuningClauses = "safelen simdlen aligned nontemporal order bind partial full";
constexpr std::string_view kSharingClauses =
    "private firstprivate lastprivate shared reduction default collapse";

/// The names in a list such as `+: sum, y[0:n]`, without its modifiers and subscripts.
std::vector<std::string_view> listed_names(std::span<const Token> arguments) {
  std::vector<std::string_view> names;
  int depth = 0;
  for (const Token& token : arguments) {
    depth += (token.is("[") || token.is("(")) - (token.is("]") || token.is(")"));
    if (depth == 0 && token.is(":")) names.clear();
    if (depth == 0 && token.kind == Token::kIdentifier) names.push_back(token.text);
  }
  return names;
}

/// The operator of a `reduction` clause as the model spells it; empty for one with a modifier, or for the
/// user's own.
std::string reduction_operator_of(const Clause& clause) {
  if (clause.arguments.size() < 3 || !clause.arguments[1].is(":")) return "";
  const std::string_view op = clause.arguments[0].text;
  return op == "-" ? "+" : is_among(op, "+ * & | ^ && || min max") ? std::string(op) : "";
}

/// Whether the clause leaves the loop with the meaning that it has on one thread.
bool keeps_serial_meaning(const Clause& clause) {
  if (clause.name == "reduction") return !reduction_operator_of(clause).empty();
  if (clause.name == "default")
    return spell(clause.arguments) == "shared" || spell(clause.arguments) == "none";
  return is_among(clause.name, "parallel for loop simd unroll nowait") ||
         is_among(clause.name, kTeamClauses) || is_among(clause.name, kTuningClauses) ||
         is_among(clause.name, kSharingClauses);
}

bool stands_alone(bool is_openmp, const std::vector<Clause>& clauses) {
  if (clauses.empty()) return false;
  const std::string_view name = clauses[0].name;
  if (!is_openmp) return is_among(name, "update wait enter exit init shutdown set cache declare");
  if (name == "target") return has_any(clauses, "update enter exit");
  if (name == "ordered") return has_any(clauses, "depend doacross");
  return is_among(name,
                  "barrier flush taskwait taskyield threadprivate declare begin end cancel cancellation "
                  "scan requires depobj nothing error allocate");
}

Pragma::Inside inside_of(bool is_openmp, const std::vector<Clause>& clauses) {
  if (clauses.empty()) return Pragma::kSealed;
  const std::string_view name = clauses[0].name;
  if (!is_openmp) return is_among(name, "data host_data") ? Pragma::kAnything : Pragma::kSealed;
  if (name == "target") return has_any(clauses, "data") ? Pragma::kAnything : Pragma::kSealed;
  if (is_among(name, "unroll tile")) return Pragma::kAnything;
  if (!is_among(name,
                "parallel for loop simd sections section single master masked critical ordered task "
                "taskloop taskgroup atomic scope")) {
    return Pragma::kSealed;
  }
  // A `critical` of ours inside the author's would wait for itself.
  return has_any(clauses, "simd loop order critical ordered") ? Pragma::kNoConstructs : Pragma::kInTeam;
}

int loops_taken_by(const Clause& clause) {
  if (is_among(clause.name, "for loop simd taskloop distribute unroll")) return 1;
  if (is_among(clause.name, "tile sizes"))
    return 1 + static_cast<int>(std::ranges::count(clause.arguments, ",", &Token::text));
  if (!is_among(clause.name, "collapse ordered") || clause.arguments.empty()) return 0;
  const long count =
      clause.arguments.size() == 1 ? std::strtol(spell(clause.arguments).c_str(), nullptr, 0) : 0;
  return count > 0 && count < limits::kNesting ? static_cast<int>(count) : limits::kNesting;
}

void read_clause(const Clause& clause, const Preprocessed& text, const FindVariable& find, Pragma& pragma) {
  pragma.loops = std::max(pragma.loops, loops_taken_by(clause));
  if (clause.name == "default" && spell(clause.arguments) != "shared") {
    pragma.lists_names = true;
    pragma.privatises_all |= spell(clause.arguments) != "none";
  }
  if (is_among(clause.name, kTeamClauses)) pragma.team_clauses += " " + spell(clause.whole);
  if (!is_among(clause.name, kSharingClauses)) {
    for (const std::string_view name : names_reached(text, clause.arguments)) {
      if (const Variable* variable = find(name)) pragma.reads.push_back(variable);
    }
    return;
  }
  for (const std::string_view name : listed_names(clause.arguments)) {
    const Variable* variable = find(name);
    if (!variable) continue;
    if (is_among(clause.name, "private firstprivate")) pragma.privates.push_back(variable);
    if (clause.name == "firstprivate") pragma.copied.push_back(variable);
    if (clause.name == "reduction") pragma.reductions.push_back({reduction_operator_of(clause), variable});
  }
}

}  // namespace

bool is_directive_for_threads(std::span<const Token> words) {
  return !words.empty() && (words[0].is("omp") || words[0].is("acc"));
}

Directive::Kind classify_directive(std::span<const Token> words) {
  const std::vector<Clause> clauses = clauses_of(words);
  const bool is_openmp = words[0].is("omp");
  if (stands_alone(is_openmp, clauses)) return Directive::kBarrier;
  if (!is_openmp || clauses.empty() || !std::ranges::all_of(clauses, keeps_serial_meaning))
    return Directive::kBinding;
  const bool forks = clauses[0].name == "parallel" && has_any(clauses, "for loop");
  // The last value of a private copy would be stored by each thread that runs the new code.
  const bool shares = clauses[0].name == "for" && !has_any(clauses, "lastprivate");
  return forks || shares || is_among(clauses[0].name, "simd unroll") ? Directive::kHint : Directive::kBinding;
}

bool hides_clauses(std::span<const Token> words, const Preprocessed& text) {
  const auto is_macro = [&](std::string_view name) { return text.definitions.contains(name); };
  return std::ranges::any_of(clauses_of(words), [&](const Clause& clause) {
    return is_macro(clause.name) || (is_among(clause.name, kSharingClauses) &&
                                     std::ranges::any_of(listed_names(clause.arguments), is_macro));
  });
}

Pragma read_pragma(std::span<const Token> words, const Preprocessed& text, const FindVariable& find) {
  Pragma pragma;
  if (!words.empty() && !is_directive_for_threads(words)) return pragma;
  const std::vector<Clause> clauses = clauses_of(words);
  const bool is_openmp = !words.empty() && words[0].is("omp");
  for (const Clause& clause : clauses) read_clause(clause, text, find, pragma);
  if (stands_alone(is_openmp, clauses)) return {.reads = pragma.reads};

  pragma.inside = hides_clauses(words, text) ? Pragma::kSealed : inside_of(is_openmp, clauses);
  pragma.forks = is_openmp && has_any(clauses, "parallel") && has_any(clauses, "for loop");
  pragma.shares = is_openmp && !clauses.empty() && clauses[0].name == "for";
  pragma.makes_team = is_openmp && !clauses.empty() && clauses[0].name == "parallel" &&
                      !has_any(clauses, "sections master masked");
  pragma.skips_barrier = has_any(clauses, "nowait");
  pragma.simd = is_openmp && has_any(clauses, "simd");
  // After a loop that is only `simd`, its iterator has the value that it has without the directive.
  pragma.privatises_iterators = pragma.loops > 0 && has_any(clauses, "for loop taskloop distribute");
  pragma.privatises_all |=
      !words.empty() && (pragma.inside == Pragma::kSealed || has_any(clauses, "task taskloop"));
  return pragma;
}

}  // namespace polyplay::frontend
