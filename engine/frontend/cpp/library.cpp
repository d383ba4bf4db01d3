// The functions of `std` whose meaning is known: the extrema, `swap`, `size`, `numeric_limits`, the overloads
// of <cmath>, and what C's library has.
#include "frontend/c/library.h"

#include <algorithm>

#include "frontend/cpp/reader.h"

namespace polyplay::frontend::cpp {

/// Null if the name is none of the library's.
ExprPtr Reader::library_value(const Meaning& meaning, size_t first) {
  const std::string& name = meaning.library;
  if (meaning.is_in_std && name == "numeric_limits") return numeric_limit(meaning, first);
  if (!in_.peek().is("(")) {
    if (std::optional<Expr> constant = library_constant(name))
      return shown_as(build_.make(*constant), name, {}, first);
    if (!library_variable(name) || build_.is_inlining) return nullptr;
    return function_named(name, in_.range_since(first));
  }
  if (meaning.is_in_std && is_one_of(name, {"min", "max", "clamp"})) return extremum(meaning, first);
  if (meaning.is_in_std && name == "swap") return exchange(first);
  if (meaning.is_in_std && is_one_of(name, {"size", "ssize"})) {
    const std::string callee = spelling_since(first);
    const std::vector<ExprPtr> arguments = read_arguments();
    if (arguments.size() != 1 || !is_container(*arguments[0])) return nullptr;
    require_repeatable(*arguments[0]);
    const ExprPtr size =
        build_.cast(size_of_container(arguments[0], first), integer_type(64, name == "ssize"), {});
    return shown_as(size, callee + "(@)", arguments, first);
  }
  return library_function(name) && name != "assert" ? library_call(meaning, first) : nullptr;
}

/// A function or a variable of C's library.
ExprPtr Reader::function_named(const std::string& name, SourceRange range) {
  Variable*& variable = linked_[name];
  if (!variable) {
    const std::optional<LibraryFunction> function = library_function(name);
    variable =
        &new_variable(name, function ? function->type : library_variable(name), Variable::kGlobal, range);
    variable->hides_another = declaring_spaces_.contains(name);
  }
  return use_of(*variable, range);
}

/// `min(a, b)` is `b < a ? b : a`, and `max(a, b)` is `a < b ? b : a`, as the standard says for ties and
/// NaNs.
ExprPtr Reader::extremum(const Meaning& meaning, size_t first) {
  const std::string callee = spelling_since(first);
  const bool is_list = in_.peek(1).is("{");
  std::vector<ExprPtr> arguments;
  in_.move_to(in_.position() + 1 + is_list);
  do {
    arguments.push_back(assignment());
  } while (in_.accept(","));
  if (is_list) in_.expect("}", "after the list");
  in_.expect(")", "after the arguments");
  const SourceRange range = in_.range_since(first);
  const bool clamps = meaning.library == "clamp";
  const TypePtr type =
      meaning.arguments.empty() ? unqualified(exact_type(*arguments[0])) : meaning.arguments[0].type;
  const bool has_count =
      clamps ? arguments.size() == 3 && !is_list : arguments.size() == 2 || (is_list && arguments.size() > 2);
  const auto is_number = [](const Type& one) { return is_arithmetic(one) || one.kind == Type::kUnknown; };
  if (!has_count || !type || !is_number(*type))
    not_read("polyplay knows " + ticked(callee) + " only of numbers, and without a comparison of its own.",
             range);
  const auto choose = [&](const ExprPtr& a, const ExprPtr& b, bool is_least) {
    require_repeatable(*a);
    require_repeatable(*b);
    return build_.conditional(is_least ? build_.binary("<", b, a, range) : build_.binary("<", a, b, range), b,
                              a, range);
  };
  const auto argument = [&](size_t k) {
    if (meaning.arguments.empty() && !frame_.is_bare &&
        !same_representation(*exact_type(*arguments[k]), *type))
      not_read("The arguments of " + ticked(callee) + " have different types here.", range);
    const bool is_same = same_representation(*arguments[k]->type, *type);
    return is_same || meaning.arguments.empty() ? build_.convert(arguments[k], type)
                                                : build_.cast(arguments[k], type, range);
  };
  ExprPtr result = argument(0);
  for (size_t k = 1; k < arguments.size(); ++k)
    result = choose(result, argument(k), clamps ? k == 2 : meaning.library == "min");
  if (!same_representation(*result->type, *type) && is_arithmetic(*type))
    result = build_.cast(result, type, range);
  const CallForm form = is_list ? CallForm{callee + "({", "})"} : CallForm{callee + "(", ")"};
  return shown_as(result, form.with(arguments.size()), arguments, first);
}

/// `swap(a, b)` is `t = a, a = b, b = t`, with a variable of its own.
ExprPtr Reader::exchange(size_t first) {
  const std::string callee = spelling_since(first);
  const std::vector<ExprPtr> arguments = read_arguments();
  const SourceRange range = in_.range_since(first);
  const auto is_scalar = [&](const ExprPtr& one) {
    return one->type->kind != Type::kArray && (is_trivial(*one->type) || one->type->kind == Type::kUnknown) &&
           !one->type->record;
  };
  if (arguments.size() != 2 || !std::ranges::all_of(arguments, is_scalar) || !frame_.statement ||
      build_.is_inlining)
    not_read("A region can swap only numbers and pointers.", range);
  for (const size_t k : {0, 1}) {
    require_repeatable(*arguments[k]);
    bool moves_the_other = false;
    for_each_part(*arguments[1 - k], [&](const Expr& part) {
      moves_the_other |= part.variable && part.variable == arguments[k]->variable;
    });
    if (moves_the_other) not_read("One argument of this `swap` says where the other is.", range);
  }
  Variable& spare = new_variable("pp_swap" + std::to_string(first), unqualified(arguments[0]->type),
                                 Variable::kLocal, range);
  spare.scope = range;
  spare.attributes = "__attribute__((unused)) ";
  body_.graph.emit({.declares = &spare, .range = range, .spelled = false});
  const ExprPtr keep = assignment_to(spare, arguments[0], range);
  const ExprPtr there = build_.assign("=", arguments[0], arguments[1], range);
  const ExprPtr back = build_.assign("=", arguments[1], use_of(spare, range), range);
  return shown_as(build_.binary(",", build_.binary(",", keep, there, range), back, range), callee + "(@, @)",
                  arguments, first);
}

ExprPtr Reader::numeric_limit(const Meaning& meaning, size_t first) {
  static const std::map<std::string_view, std::string> kFloatingLimits{
      {"min", "_MIN"},         {"max", "_MAX"},          {"lowest", "_MAX"},
      {"epsilon", "_EPSILON"}, {"infinity", "INFINITY"}, {"quiet_NaN", "NAN"}};
  const TypePtr type = meaning.arguments.size() == 1 ? meaning.arguments[0].type : nullptr;
  const std::string_view name = meaning.name;
  if (!type || !in_.accept("(") || !in_.accept(")")) return nullptr;
  const std::string text =
      "std::numeric_limits<" + polyplay::declare(*type, "") + ">::" + std::string(name) + "()";
  if (const auto macro = kFloatingLimits.find(name);
      type->kind == Type::kFloating && macro != kFloatingLimits.end()) {
    const std::string prefix = type->bits == 32 ? "FLT" : type->bits == 64 ? "DBL" : "LDBL";
    const SourceRange range = in_.range_since(first);
    if (const auto known = library_constant((macro->second.starts_with('_') ? prefix : "") + macro->second)) {
      const ExprPtr value = build_.cast(build_.make(*known), unqualified(type), range);
      program_.named_numbers[text] = name == "lowest" ? build_.unary("-", value, range) : value;
    }
    return build_.make({.kind = Expr::kFloating, .type = unqualified(type), .text = text, .range = range});
  }
  if (type->kind != Type::kInteger || type->bits > 64 || type->spelling == "char" ||
      !is_one_of(name, {"min", "max", "lowest"}))
    return nullptr;
  const auto most = static_cast<long long>(UINT64_MAX >> (64 - type->bits + type->is_signed));
  const long long value = name == "max" ? most : type->is_signed ? -most - 1 : 0;
  if (frame_.statement) note_requirements(*type, frame_.statement_start);
  return shown_as(build_.integer(value, unqualified(type), {}), text, {}, first);
}

/// Picks the function of C's that the overload for these arguments is.
ExprPtr Reader::library_call(const Meaning& meaning, size_t first) {
  const std::string written = spelling_since(first);
  std::string name = meaning.library;
  const std::vector<ExprPtr> arguments = read_arguments();
  const SourceRange range = in_.range_since(first);
  const auto is_of = [&](Type::Kind kind, int bits) {
    return [=](const ExprPtr& one) { return one->type->kind == kind && one->type->bits == bits; };
  };
  const bool is_abs = name == "abs" && arguments.size() == 1;
  const std::optional<LibraryFunction> for_floats = library_function(name + "f");
  const bool is_overloaded =
      is_abs || (for_floats && !name.starts_with("__") && library_header(name) == "math.h");
  if (is_overloaded && !arguments.empty()) {
    const Type& lead = *arguments[0]->type;
    if (is_abs) name = lead.kind == Type::kFloating ? "fabs" : lead.bits > 32 ? "labs" : "abs";
    const auto is_real = [](const ExprPtr& one) { return is_arithmetic(*one->type); };
    // Only the parameters that follow the function's own type count: the second of `ldexp` does not.
    const size_t reals =
        is_abs ? 1 : std::ranges::count(for_floats->type->parameters, Type::kFloating, &Type::kind);
    const auto deciding = std::span(arguments).first(std::min(reals, arguments.size()));
    if (name != "abs" && name != "labs") {
      name += std::ranges::any_of(deciding, is_of(Type::kFloating, 128))  ? "l"
              : std::ranges::all_of(deciding, is_of(Type::kFloating, 32)) ? "f"
                                                                          : "";
    }
    // Outside `std`, the headers decide whether there are overloads, and in a template the arguments do.
    const bool is_dependent =
        std::ranges::any_of(arguments, [](const ExprPtr& one) { return one->type->is_dependent; });
    if (is_dependent || (!meaning.is_in_std && name != meaning.library)) {
      if (!std::ranges::all_of(arguments, is_real))
        not_read("polyplay does not know which overload this calls.", range);
      std::string zeros;
      for (const ExprPtr& one : arguments)
        zeros += (zeros.empty() ? "(" : ", (") + one->type->spelling + ")0";
      const TypePtr type = dependent_type("decltype(" + std::string(meaning.is_in_std ? "std::" : "::") +
                                          meaning.library + "(" + zeros + "))");
      Expr call{.kind = Expr::kCall,
                .type = type,
                .operands = {function_named(is_abs ? "fabs" : meaning.library, range)}};
      call.operands.insert(call.operands.end(), arguments.begin(), arguments.end());
      return shown_as(build_.make(std::move(call)), CallForm{written + "(", ")"}.with(arguments.size()),
                      arguments, first);
    }
  }
  const auto points_at_dependent = [&](const ExprPtr& one) {
    return one->type->element && !has_known_size(*one->type->element);
  };
  if (std::ranges::any_of(arguments, points_at_dependent))
    not_read("polyplay does not know how many elements of a template's type this touches.", range);
  const ExprPtr call = build_.call(function_named(name, range), arguments, range);
  return shown_as(call, CallForm{written + "(", ")"}.with(arguments.size()), arguments, first);
}

}  // namespace polyplay::frontend::cpp
