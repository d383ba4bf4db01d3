// A guard cannot name a private member that no getter returns, but it can measure it through a public
// accessor. If `m(i, j)` is `cells_[i * n_ + j]`, the storage starts at `&m(0, 0)`, and the stride is `&m(1,
// 0) - &m(0, 0)`. That works for any offset which is linear in the arguments, such as `((i - 1) * ny_ + j -
// 1) * nz_ + k - 1`.
#include <algorithm>

#include "frontend/cpp/reader.h"

namespace polyplay::frontend::cpp {
namespace {

/// Each monomial lists its factors in order: the indices of variables, and -1 - k for the accessor's argument
/// k. Coefficients count modulo 2^64.
using Polynomial = std::map<std::vector<int>, unsigned long long>;

Polynomial constant_polynomial(long long number) {
  return number == 0 ? Polynomial{} : Polynomial{{{}, static_cast<unsigned long long>(number)}};
}

void add_term(Polynomial& sum, const std::vector<int>& monomial, unsigned long long coefficient) {
  sum[monomial] += coefficient;
  if (sum[monomial] == 0) sum.erase(monomial);
}

/// Works an offset out, with all arguments at one number or else as unknowns.
class OffsetEvaluator {
 public:
  OffsetEvaluator(const std::vector<ExprPtr>& arguments, std::optional<int> at)
      : arguments_(arguments), at_(at) {}

  std::optional<Polynomial> sum(const std::vector<const Expr*>& parts) const {
    Polynomial all;
    for (const Expr* part : parts) {
      const std::optional<Polynomial> one = value(*part);
      if (!one) return std::nullopt;
      for (const auto& [monomial, coefficient] : *one) add_term(all, monomial, coefficient);
    }
    return all;
  }

 private:
  /// Absent unless it is a polynomial. An unknown argument may be negative, so a narrow unsigned type could
  /// wrap.
  std::optional<Polynomial> value(const Expr& expr) const {
    if (const auto found = std::ranges::find(arguments_, &expr, &ExprPtr::get); found != arguments_.end())
      return at_ ? constant_polynomial(*at_)
                 : Polynomial{{{static_cast<int>(arguments_.begin() - found) - 1}, 1}};
    if (!expr.type->is_integer()) return std::nullopt;
    if (expr.kind == Expr::kInteger) return constant_polynomial(expr.value);
    if (expr.kind == Expr::kVariable) return Polynomial{{{expr.variable->index}, 1}};
    if (expr.kind == Expr::kCast && expr.type->bits >= 32) return value(*expr.operands[0]);
    if (expr.kind != Expr::kBinary) return std::nullopt;
    const bool may_wrap = !at_ && !expr.type->is_signed && expr.type->bits < 64;
    const std::optional<Polynomial> left = value(*expr.operands[0]);
    const std::optional<Polynomial> right = value(*expr.operands[1]);
    const bool left_is_zero = left && left->empty();
    if (expr.op == Op::kMultiply && (left_is_zero || (right && right->empty()))) return Polynomial{};
    if (expr.op == Op::kDivide && left_is_zero && constant_value(*expr.operands[1]) > 0) return Polynomial{};
    if (!left || !right || (may_wrap && !is_plain_sum(expr))) return std::nullopt;
    if (expr.op == Op::kMultiply) return product(*left, *right);
    if (expr.op != Op::kAdd && expr.op != Op::kSubtract) return std::nullopt;
    Polynomial result = *left;
    for (const auto& [monomial, coefficient] : *right)
      add_term(result, monomial, expr.op == Op::kAdd ? coefficient : -coefficient);
    return result;
  }

  /// Whether it has no constant, with which `i + 1` could bring an `i` of -1u back to 0.
  bool is_plain_sum(const Expr& expr) const {
    if (std::ranges::count(arguments_, &expr, &ExprPtr::get) > 0) return true;
    return expr.kind != Expr::kInteger && expr.op != Op::kSubtract &&
           std::ranges::all_of(expr.operands, [&](const ExprPtr& part) { return is_plain_sum(*part); });
  }

  static std::optional<Polynomial> product(const Polynomial& a, const Polynomial& b) {
    constexpr size_t kMostTerms = 64;
    if (a.size() * b.size() > kMostTerms) return std::nullopt;
    Polynomial result;
    for (const auto& [first, x] : a) {
      for (const auto& [second, y] : b) {
        std::vector<int> both;
        std::ranges::merge(first, second, std::back_inserter(both));
        add_term(result, both, x * y);
      }
    }
    return result;
  }

  const std::vector<ExprPtr>& arguments_;
  std::optional<int> at_;
};

/// An address as a pointer variable and what is added to it.
struct Address {
  const Expr* base = nullptr;
  std::vector<const Expr*> offsets;
  bool has_rows = false;  ///< The offsets count in different units.
};

Address address_in(const Expr& pointer, Address found) {
  const Expr* place =
      pointer.op == Op::kAddressOf || pointer.kind == Expr::kCast ? pointer.operands[0].get() : nullptr;
  if (pointer.kind == Expr::kVariable) {
    found.base = &pointer;
  } else if (pointer.kind == Expr::kCast && place->type->kind == Type::kPointer) {
    if (same_representation(*place->type, *pointer.type)) return address_in(*place, found);
  } else if (place && place->kind == Expr::kSubscript && place->type->kind != Type::kPointer) {
    found.has_rows |= place->type->kind == Type::kArray;
    found.offsets.push_back(place->operands[1].get());
    return address_in(*place->operands[0], found);
  } else if (pointer.kind == Expr::kBinary && pointer.op == Op::kAdd &&
             pointer.operands[1]->type->is_integer()) {
    found.offsets.push_back(pointer.operands[1].get());
    return address_in(*pointer.operands[0], found);
  }
  return found;
}

/// Of the element that an accessor returns, or the pointer that it returns.
Address address_of_result(const Expr& result) {
  if (result.type->kind == Type::kPointer) return address_in(result, {});
  if (result.kind != Expr::kSubscript) return {};
  return address_in(*result.operands[0],
                    {nullptr, {result.operands[1].get()}, result.type->kind == Type::kArray});
}

/// By argument, what the offset gains when that grows by 1. Empty if the offset is not linear in them.
std::vector<Polynomial> strides_in(const Polynomial& offset, size_t arguments) {
  std::vector<Polynomial> strides(arguments);
  for (const auto& [monomial, coefficient] : offset) {
    if (monomial.size() > 1 && monomial[1] < 0) return {};
    if (!monomial.empty() && monomial[0] < 0)
      strides[-1 - monomial[0]][{monomial.begin() + 1, monomial.end()}] = coefficient;
  }
  return strides;
}

/// C++ for the address that an accessor gives.
class Probe {
 public:
  Probe(std::string object, const Routine& accessor, const Expr& result,
        const std::vector<ExprPtr>& arguments)
      : object_(std::move(object)), name_(accessor.name), type_(*result.type), arguments_(arguments) {}

  /// With all arguments at `origin`, and the one at `next` one further.
  std::string at(int origin, std::optional<size_t> next = std::nullopt) const {
    std::string list;
    for (size_t k = 0; k < arguments_.size(); ++k) {
      const std::string& type = arguments_[k]->type->spelling;
      list += (k > 0 ? ", " : "") + (type == "int" ? "" : "(" + type + ")") +
              std::to_string(origin + (k == next));
    }
    const std::string call = name_ == "operator[]"   ? object_ + "[" + list + "]"
                             : name_ == "operator()" ? object_ + "(" + list + ")"
                                                     : member_text(object_, name_) + "(" + list + ")";
    return (type_.kind == Type::kPointer ? "" : "&") + call + (type_.kind == Type::kArray ? "[0]" : "");
  }

 private:
  std::string object_;
  const std::string& name_;
  const Type& type_;
  const std::vector<ExprPtr>& arguments_;
};

}  // namespace

bool is_private_value(const Expr& expr) {
  return expr.variable && expr.variable->stand_in && expr.variable->stand_in->value.empty();
}

/// `result` in terms that a guard can compute, or as it is if there are none. `place` is what `accessor`
/// returns: the same element, by reference.
ExprPtr Reader::measured(const ExprPtr& result, const Routine& accessor, const Expr& place, Path& object,
                         const std::vector<ExprPtr>& arguments) {
  const Address address = address_of_result(place);
  const Address own = address_of_result(*result);
  const auto is_index = [](const ExprPtr& one) { return one->type->kind == Type::kInteger; };
  if (!address.base || !own.base || address.base->variable != own.base->variable ||
      !own.base->variable->stand_in || !std::ranges::all_of(arguments, is_index) ||
      (place.type->kind == Type::kRecord && !is_trivial(*place.type)))
    return result;
  const auto offset_at = [&](std::optional<int> at) {
    return OffsetEvaluator(arguments, at).sum(address.offsets);
  };
  const auto starts_at = [&](int origin) {
    return std::ranges::all_of(address.offsets, [&](const Expr* part) {
      return OffsetEvaluator(arguments, origin).sum({part}) == Polynomial{};
    });
  };
  const Probe probe(callable_text(object, accessor), accessor, place, arguments);
  const int origin = !starts_at(0) && starts_at(1) ? 1 : 0;
  StandIn& storage = *program_.variables[own.base->variable->index].stand_in;
  if (starts_at(origin) && storage.value.empty()) {
    storage.value = "(" + probe.at(origin) + ")";
    storage.may_fault = true;
  }
  if (!has_part(*result, is_private_value) || address.has_rows || own.has_rows) return result;

  const std::optional<Polynomial> offset = offset_at(std::nullopt);
  const std::optional<Polynomial> start = offset_at(origin);
  const std::vector<Polynomial> strides =
      offset ? strides_in(*offset, arguments.size()) : std::vector<Polynomial>{};
  // An element before the storage would not exist.
  const auto is_negative = [](const auto& term) { return static_cast<long long>(term.second) < 0; };
  if (strides.empty() || !start || std::ranges::any_of(*start, is_negative) ||
      offset != OffsetEvaluator(arguments, std::nullopt).sum(own.offsets))
    return result;
  const bool was_inlining = std::exchange(build_.is_inlining, true);
  const SourceRange range = result->range;
  const TypePtr wide = integer_type(64, true);
  // Parts of the key of a stand-in that is measured, so that two accessors share one just if it is the same.
  const auto key_of = [&](const Polynomial& polynomial) {
    std::string key = std::to_string(own.base->variable->index);
    for (const auto& [monomial, coefficient] : polynomial) {
      key += "+" + std::to_string(coefficient);
      for (const int factor : monomial) key += "*" + std::to_string(factor);
    }
    return key;
  };
  const auto use = [&](const std::string& key, const std::string& name, const TypePtr& type,
                       const StandIn& meaning) {
    Variable& variable = stand_in(object, key, type, meaning);
    variable.name = name;
    return use_of(variable, range);
  };
  ExprPtr index = build_.integer(0, wide, range);
  for (size_t k = 0; k < arguments.size(); ++k) {
    const Polynomial& stride = strides[k];
    const bool is_number = stride.empty() || (stride.size() == 1 && stride.begin()->first.empty());
    int lengths = 0;
    for (const auto& [monomial, coefficient] : stride)
      lengths = std::max(lengths, static_cast<int>(monomial.size()));
    const StandIn meaning{.value = "(" + probe.at(origin, k) + " - " + probe.at(origin) + ")",
                          .may_change = true,
                          .may_fault = true,
                          .is_measured = true,
                          .lengths = lengths};
    const ExprPtr factor =
        is_number
            ? build_.integer(stride.empty() ? 0 : static_cast<long long>(stride.begin()->second), wide, range)
            : use("stride " + key_of(stride), object.name + "_stride" + std::to_string(k), wide, meaning);
    const ExprPtr steps = build_.binary("-", build_.cast(arguments[k], wide, range),
                                        build_.integer(origin, wide, range), range);
    index = build_.binary("+", index, build_.binary("*", steps, factor, range), range);
  }
  // Where the storage starts before the first element, only a pointer to that element can be had.
  const ExprPtr base =
      start->empty()
          ? use_of(*own.base->variable, range)
          : use("start " + key_of(*start), own.base->variable->name, pointer_to(own.base->type->element),
                {.value = "(" + probe.at(origin) + ")", .may_change = true, .may_fault = true});
  ExprPtr rebuilt = result->type->kind == Type::kPointer ? build_.binary("+", base, index, range)
                                                         : build_.subscript(base, index, range);
  build_.is_inlining = was_inlining;
  return rebuilt;
}

}  // namespace polyplay::frontend::cpp
