// Fixed terms as C, to be computed at the region's start. The text never overflows: what might is
// computed in unsigned arithmetic, which is right modulo 2^64.
#include <algorithm>

#include "model/domains/parameters.h"
#include "model/symbolic/evaluator.h"

namespace polyplay::model {
namespace {

std::string literal(Int value) {
  if (value >= power(63)) return to_string(value) + "ULL";
  if (value == -power(63)) return "(-9223372036854775807LL - 1)";
  return value < 0 ? "(" + to_string(value) + ")" : to_string(value);
}

std::string filled(const std::string& format, const std::vector<std::string>& operands) {
  std::string text;
  for (size_t at = 0; at < format.size(); ++at) {
    const size_t operand =
        at + 1 < format.size() && format[at] == '$' ? format[at + 1] - '0' : operands.size();
    if (operand < operands.size()) {
      text += operands[operand];
      ++at;
    } else {
      text += format[at];
    }
  }
  return text;
}

std::string address_text(const Variable& variable) {
  if (variable.type->is_std_array) {
    std::string first = "&" + variable.name;
    for (const Type* level = variable.type.get(); level->kind == Type::kArray; level = level->element.get())
      first += "[0]";
    return first;
  }
  return variable.type->kind == Type::kArray ? variable.name : "&" + variable.name;
}

}  // namespace

std::string Parameters::text(const Monomial& monomial) {
  if (monomial.size() > 1) return text(terms_.make(Polynomial{{monomial, 1}}));
  const std::string own = text_of_atom(monomial[0]);
  return terms_.is_pointer(monomial[0]) ? "(long long)" + own : own;
}

std::string Parameters::text(Term term) {
  const Terms& terms = terms_;
  if (const std::optional<Int> value = terms.as_constant(term)) return literal(*value);
  if (const AtomId id = terms.as_atom(term); id != kNone) return text_of_part(id);
  double largest = 0;
  for (const auto& [monomial, coefficient] : terms[term]) {
    auto size = static_cast<double>(magnitude(coefficient));
    for (const AtomId id : monomial) size *= static_cast<double>(describe({id}).high + 1);
    largest += size;
  }
  const bool fits = largest < static_cast<double>(power(63));
  std::string sum;
  for (const auto& [monomial, coefficient] : terms[term]) {
    if (!sum.empty() || coefficient < 0) sum += coefficient > 0 ? " + " : sum.empty() ? "-" : " - ";
    const bool has_factor = magnitude(coefficient) != 1 || monomial.empty();
    if (has_factor) {
      sum += to_string(magnitude(coefficient) % power(64)) + (fits ? "LL" : "ULL");
    } else {
      sum += fits ? "(long long)" : "(unsigned long long)";
    }
    for (size_t k = 0; k < monomial.size(); ++k)
      sum += (k > 0 || has_factor ? " * " : "") + text_of_part(monomial[k]);
  }
  return fits ? "(" + sum + ")" : "(long long)(" + sum + ")";
}

/// The atom as an operand.
std::string Parameters::text_of_part(AtomId id) {
  if (const auto own = indices_.find({id}); own != indices_.end() && terms_.atom(id).may_fault) {
    return entries_[own->second].name;
  }
  return text(Monomial{id});
}

std::string Parameters::text_of_atom(AtomId id) {
  const Atom& atom = terms_.atom(id);
  if (atom.kind == Atom::kEntry)
    return atom.variable->stand_in ? atom.variable->stand_in->value : atom.variable->name;
  if (atom.kind == Atom::kAddress) return address_text(*atom.variable);
  if (atom.kind == Atom::kLoad) return text_of_load(atom);
  std::vector<std::string> operands;
  operands.reserve(atom.operands.size());
  for (const Term operand : atom.operands) operands.push_back(text(operand));
  // Operands are compared as signed numbers, unless one is an unsigned 64-bit value.
  const bool is_unsigned = std::ranges::any_of(atom.operands, [&](Term operand) {
    const AtomId part = terms_.as_atom(operand);
    return part != kNone && describe({part}).high >= power(63);
  });
  const std::string wide = is_unsigned ? "(unsigned long long)" : "(long long)";
  const auto compare = [&](const std::string& op) { return wide + "$0 " + op + " " + wide + "$1"; };
  switch (atom.kind) {
    case Atom::kWrap:
      return filled("(" + plain_name(*atom.type) + ")$0", operands);
    case Atom::kFloor:
      return filled("(" + wide + "$0 / $1 - (" + wide + "$0 % $1 < 0))", operands);
    case Atom::kQuotient:
      return filled("(" + wide + "$0 / $1)", operands);
    case Atom::kRemainder:
      return filled("(" + wide + "$0 % $1)", operands);
    case Atom::kLess:
      return filled("(" + compare("<") + ")", operands);
    case Atom::kEqual:
      return filled("(" + compare("==") + ")", operands);
    case Atom::kSelect:
      return filled("($0 ? " + wide + "$1 : " + wide + "$2)", operands);
    case Atom::kMin:
    case Atom::kMax:
      return filled(
          "(" + compare(atom.kind == Atom::kMin ? "<" : ">") + " ? " + wide + "$0 : " + wide + "$1)",
          operands);
    case Atom::kRow:
      return operands[0];
    default:
      return filled(atom.format, operands);
  }
}

std::string Parameters::text_of_load(const Atom& load) {
  bool means_the_same = trace_.scope.range.contains(load.origin->range);  // If not, it is a helper's.
  for_each_expr(*load.origin, [&](const Expr& part) {
    means_the_same &= assigned_by(part) == nullptr && part.kind != Expr::kAssign &&
                      part.kind != Expr::kIncrement && part.kind != Expr::kCall &&
                      (part.kind != Expr::kVariable || !trace_.assigned.contains(part.variable));
  });
  if (means_the_same) return to_c(*load.origin);
  const std::string type = load.type->kind == Type::kPointer ? "void *" : plain_name(*load.type) + " ";
  const bool may_alias = trace_.scope.program.form == InputForm::kLlvm && load.type->is_integer();
  return "(*(" + (may_alias ? declare(*load.type, "") + " " : type) + "*)" + text(load.operands[0]) + ")";
}

std::string Parameters::base_text(AtomId base) {
  if (!evaluate_when_.contains(base)) return text_of_atom(base);
  return "(char *)" + entries_[indices_.at({base})].name;
}

}  // namespace polyplay::model
