#include "codegen/mlir/builder.h"

#include <algorithm>
#include <cctype>
#include <ranges>

namespace polyplay::codegen::to_mlir {

std::string Builder::new_name(const std::string& wish) {
  std::string name = wish.empty() ? "v" + std::to_string(count_++) : wish;
  for (int attempt = 1; !names_.in_function.insert(name).second; ++attempt)
    name = wish.empty() ? "v" + std::to_string(count_++) : wish + "_" + std::to_string(attempt);
  names_.visible.insert(name);
  return "%" + name;
}

Operand Builder::integer(Wide value, const std::string& type) {
  const int spare = type == "index" ? 0 : 64 - std::stoi(type.substr(1));
  const long long own = static_cast<long long>(static_cast<unsigned long long>(value) << spare) >> spare;
  const std::string truth = own == 0 ? "false" : "true";
  const std::string digits = std::to_string(own);
  Operand operand = type == "i1" ? compute("arith.constant " + truth, type, {}, kSafe, truth)
                                 : compute("arith.constant " + digits + " : " + type, type, {}, kSafe,
                                           "c" + digits + (type == "index" ? "" : "_" + type));
  operand.literal = type == "i1" ? own & 1 : own;
  if (type == "index") operand.role = Operand::kSymbol;
  return operand;
}

Operand Builder::real(const std::string& literal, const std::string& type) {
  return compute("arith.constant " + literal + " : " + type, type, {}, kSafe, "cst");
}

Operand Builder::compute(const std::string& text, const std::string& type, const std::vector<Operand>& inputs,
                         Effect effect, const std::string& wish, size_t results) {
  for (const Scope& scope : scopes_) {
    const std::map<std::string, Operand>& known = effect == kReads ? scope.loads : scope.values;
    if (const auto found = known.find(text); found != known.end()) return found->second;
  }
  const bool is_moved = effect == kSafe && std::ranges::all_of(inputs, &Operand::is_outermost);
  Scope& scope = is_moved ? scopes_.front() : scopes_.back();
  Operand operand{.name = new_name(wish), .type = type, .is_outermost = is_moved || is_outermost()};
  if (operand.is_outermost && is_at_top_ && type == "index") operand.role = Operand::kSymbol;
  Line line{is_moved ? CodeLine() : owner_, 0, effect == kWrites ? "" : operand.name};
  line.text = operand.name + (results == 1 ? "" : ":" + std::to_string(results)) + " = " + text;
  scope.lines.lines.push_back(std::move(line));
  scope.lines.is_safe &= effect == kSafe;
  if (effect == kWrites) {
    forget_loads();
  } else {
    (effect == kReads ? scope.loads : scope.values).emplace(text, operand);
  }
  return operand;
}

Operand Builder::binary(const std::string& operation, const Operand& a, const Operand& b, Effect effect) {
  return compute(operation + " " + a.name + ", " + b.name + " : " + a.type, a.type, {a, b}, effect);
}

Operand Builder::compare(const std::string& predicate, const Operand& a, const Operand& b) {
  return compute(std::string(a.type[0] == 'f' ? "arith.cmpf " : "arith.cmpi ") + predicate + ", " + a.name +
                     ", " + b.name + " : " + a.type,
                 "i1", {a, b});
}

Operand Builder::choose(const Operand& condition, const std::function<Operand()>& then,
                        const std::function<Operand()>& otherwise) {
  if (condition.literal) return *condition.literal != 0 ? then() : otherwise();
  open(false);
  const Operand first = then();
  Lines first_lines = close();
  open(false);
  const Operand second = otherwise();
  Lines second_lines = close();
  if (first_lines.is_safe && second_lines.is_safe) {
    put(std::move(first_lines), 0);
    put(std::move(second_lines), 0);
    if (first.type == "i1" && second.literal == 0) return binary("arith.andi", condition, first);
    if (first.type == "i1" && first.literal == 1) return binary("arith.ori", condition, second);
    return compute(
        "arith.select " + condition.name + ", " + first.name + ", " + second.name + " : " + first.type,
        first.type, {condition, first, second});
  }
  Operand chosen = result("", first.type);
  first_lines.lines.push_back({{"scf.yield " + first.name + " : " + first.type}});
  second_lines.lines.push_back({{"scf.yield " + second.name + " : " + first.type}});
  put(chosen.name + " = scf.if " + condition.name + " -> (" + first.type + ") {");
  put(std::move(first_lines));
  put("} else {");
  put(std::move(second_lines));
  put("}");
  return chosen;
}

void Builder::execute(std::string text) {
  put(std::move(text));
  scopes_.back().lines.is_safe = false;
  forget_loads();
}

void Builder::forget_loads() {
  for (Scope& scope : scopes_) scope.loads.clear();
}

void Builder::open(bool is_loop) {
  if (is_loop) forget_loads();
  scopes_.emplace_back();
}

Lines Builder::close() {
  for (const std::string& name : scopes_.back().arguments) names_.visible.erase(name);
  Lines lines = std::move(scopes_.back().lines);
  scopes_.pop_back();
  return lines;
}

void Builder::put(std::string text, std::string result) {
  scopes_.back().lines.lines.push_back(
      {{std::move(text), owner_.statement, owner_.loop}, 0, std::move(result)});
}

void Builder::put(Lines body, int indentation) {
  Lines& own = scopes_.back().lines;
  own.is_safe &= body.is_safe;
  for (Line& line : body.lines) {
    line.depth += indentation;
    own.lines.push_back(std::move(line));
  }
}

Operand Builder::argument(const std::string& wish, const std::string& type, Operand::Role role) {
  std::string name = wish;
  for (int attempt = 1; !names_.visible.insert(name).second; ++attempt)
    name = wish + "_" + std::to_string(attempt);
  names_.in_function.insert(name);
  scopes_.back().arguments.push_back(name);
  return {.name = "%" + name, .type = type, .role = role};
}

Operand Builder::result(const std::string& wish, const std::string& type) {
  const bool is_symbol = is_outermost() && is_at_top_ && type == "index";
  return {.name = new_name(wish),
          .type = type,
          .role = is_symbol ? Operand::kSymbol : Operand::kData,
          .is_outermost = is_outermost()};
}

std::vector<Line> Builder::finish(std::set<std::string> used_later) && {
  std::vector<Line> kept;
  for (Line& line : std::views::reverse(scopes_.front().lines.lines)) {
    if (!line.result.empty() && !used_later.contains(line.result)) continue;
    add_value_names(line.text, used_later);
    kept.push_back(std::move(line));
  }
  std::ranges::reverse(kept);
  return kept;
}

void add_value_names(std::string_view text, std::set<std::string>& names) {
  const auto continues = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) ||
           std::string_view("_$.-").find(letter) != std::string_view::npos;
  };
  for (size_t at = text.find('%'); at != std::string_view::npos; at = text.find('%', at + 1)) {
    const bool is_numbered = at + 1 < text.size() && std::isdigit(static_cast<unsigned char>(text[at + 1]));
    size_t end = at + 1;
    while (end < text.size() &&
           (is_numbered ? std::isdigit(static_cast<unsigned char>(text[end])) != 0 : continues(text[end])))
      ++end;
    names.emplace(text.substr(at, end - at));
  }
}

}  // namespace polyplay::codegen::to_mlir
