#include "model/stand_ins.h"

#include <algorithm>

#include "model/names.h"
#include "model/regions/author_pragmas.h"

namespace polyplay::model {
namespace {

bool owns_storage(const Variable* variable) {
  return variable != nullptr && variable->stand_in && variable->stand_in->vector_depth > 0;
}

const Type& element_of_vector(const Variable& storage) { return innermost(*storage.type->element); }

bool holds_numbers(const Variable& storage) {
  return element_of_vector(storage).is_integer() || element_of_vector(storage).kind == Type::kFloating;
}

bool hold_different_numbers(const Variable& a, const Variable& b) {
  const Type& x = element_of_vector(a);
  const Type& y = element_of_vector(b);
  return holds_numbers(a) && holds_numbers(b) && !x.is_dependent && !y.is_dependent &&
         (x.kind != y.kind || x.bits != y.bits);
}

std::string as_argument(const std::string& text) {
  return text.find(',') == std::string::npos ? text : "(" + text + ")";
}

std::optional<std::string> vectors_differ(const Variable& a, const Variable& b) {
  const StandIn& x = *a.stand_in;
  const StandIn& y = *b.stand_in;
  if (x.root == y.root || (x.root_is_object && y.root_is_object) || hold_different_numbers(a, b)) return "";
  // A reference to a vector may be bound to a row of a deeper one.
  const StandIn& deeper = x.vector_depth > y.vector_depth ? x : y;
  const StandIn& flatter = x.vector_depth > y.vector_depth ? y : x;
  if (x.vector_depth != y.vector_depth && !deeper.hides_rows && !flatter.root_is_object) return std::nullopt;
  if (x.owner == x.elements && y.owner == y.elements)
    return "(const void *)&" + x.owner + " != (const void *)&" + y.owner;
  return "POLYPLAY_APART(" + as_argument(x.owner) + ", " + as_argument(y.owner) + ")";
}

}  // namespace

void check_stand_ins(const Trace& trace) {
  const Scope& scope = trace.scope;
  const Variable* changeable = nullptr;
  for (const Variable* variable : trace.mentioned) {
    if (!variable->stand_in || trace.declared.contains(variable)) continue;
    if (variable->stand_in->may_change && changeable == nullptr) changeable = variable;
    const bool is_shared = std::ranges::any_of(scope.run, [](const Construct& construct) {
      return std::ranges::any_of(construct.pragmas, &Pragma::shares);
    });
    const bool has_copies = std::ranges::any_of(
        scope.pragmas, [](const Pragma* pragma) { return pragma->lists_names || pragma->privatises_all; });
    if (is_shared || has_copies) {
      throw Error(Failure::kInput, "left-as-it-is",
                  "Under this OpenMP directive, new code cannot be sure that all threads see the same `" +
                      variable->name + "`.",
                  scope.range, {"Use `omp parallel for`, or take a pointer to the elements first."});
    }
  }
  for (const Item& item : trace.items) {
    const Expr* call = item.wild_writer;
    if (changeable == nullptr || call == nullptr || trace.flow.nodes[item.node].error) continue;
    if (call->kind == Expr::kCall && facts_of_call(scope.program, *call).is_library) continue;
    throw Error(Failure::kInput, "may-resize",
                quote(*call) + " may do anything, such as to resize or move `" + changeable->name + "`.",
                call->range);
  }
}

MacroFact owners_test(const std::string& condition) {
  constexpr const char* kApart =
      "#define POLYPLAY_BEFORE(a, b) ((unsigned long long)(__builtin_addressof(a) + 1) <= "
      "(unsigned long long)__builtin_addressof(b))\n"
      "#define POLYPLAY_APART(a, b) (POLYPLAY_BEFORE((a), (b)) || POLYPLAY_BEFORE((b), (a)))\n";
  return {.condition = condition,
          .preamble = condition.starts_with("POLYPLAY_APART") ? kApart : "",
          .for_objects = true};
}

bool has_separate_rows(const Variable* variable) {
  return owns_storage(variable) && variable->stand_in->vector_depth > 1;
}

std::optional<std::string> owners_differ(const Variable* a, bool a_is_variable, const Variable* b,
                                         bool b_is_variable) {
  if (owns_storage(a) && owns_storage(b)) return vectors_differ(*a, *b);
  const auto is_outside = [](const Variable* storage, const Variable* other, bool is_variable) {
    if (!owns_storage(storage) || other == nullptr) return false;
    return is_variable || (other->stand_in && other->stand_in->is_member_address && holds_numbers(*storage));
  };
  if (is_outside(a, b, b_is_variable) || is_outside(b, a, a_is_variable)) return "";
  return std::nullopt;
}

}  // namespace polyplay::model
