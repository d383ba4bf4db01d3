#include "codegen/openmp.h"

#include <algorithm>

namespace polyplay::codegen {

namespace {

bool is_marked(const Loop& loop) { return loop.parallel || loop.vectorize; }

/// Whether the array is the variable's own storage, so that a clause can name it.
bool is_whole_variable(const Array& array) {
  if (!array.variable) return false;
  if (!array.is_scalar()) return array.variable->type->kind == Type::kArray;
  return array.element && array.variable->type->kind == array.element->kind;
}

std::vector<const Code*> instances_in(const Code& loop) {
  std::vector<const Code*> instances;
  for_each_code(loop, [&](const Code& code) {
    if (code.kind == Code::kInstance && code.statement >= 0) instances.push_back(&code);
  });
  return instances;
}

}  // namespace

std::string Directive::text() const {
  std::string text = std::string("#pragma omp") + (forks ? " parallel for" : "") + (simd ? " simd" : "");
  if (!privates.empty()) text += " private(" + joined(privates, ", ") + ")";
  for (const std::string& reduction : reductions) text += " reduction(" + reduction + ")";
  return text;
}

DirectivePlanner::DirectivePlanner(const Frame& frame, const std::vector<Cells>& cells,
                                   const StatementPrinter& statements)
    : frame_(frame), cells_(cells), statements_(statements) {
  bool any = false;
  for_each_node(frame.schedule.root, [&](const Node& node, const std::vector<const Loop*>&) {
    any |= node.loop && is_marked(*node.loop);
  });
  if (any && frame.options.openmp) facts_ = loop_facts(frame.scop, frame.dependences, frame.schedule);
}

bool DirectivePlanner::add_private(int array, const Code& loop, Directive& directive) const {
  const std::vector<const Code*> instances = instances_in(loop);
  for (const Cells& cells : cells_) {
    const bool used = std::ranges::any_of(
        instances, [&](const Code* code) { return cells.coordinates.contains(code->statement); });
    if (cells.array != array || !used) continue;
    if (!cells.is_local()) return false;
    directive.privates.push_back(cells.name);
  }
  const Array& own = frame_.scop.arrays[array];
  if (!is_whole_variable(own)) return false;
  if (statements_.needs_storage(own.variable)) directive.privates.push_back(frame_.name_of(*own.variable));
  return true;
}

/// `x[i:1]`, if that is all that the loop touches of the array, and each of its iterations does.
std::optional<std::string> DirectivePlanner::reduced_element(int array, const Code& loop,
                                                             const Ranges& ranges, TermPrinter& terms) const {
  const Array& own = frame_.scop.arrays[array];
  if (!is_subscripted_as_declared(own)) return std::nullopt;
  std::set<int> inner;
  for_each_code(loop, [&](const Code& code) {
    if (code.kind == Code::kFor || code.kind == Code::kLet) inner.insert(code.symbol);
  });
  std::optional<std::vector<Term>> element;
  bool always = false;
  for (const Code* instance : instances_in(loop)) {
    const Statement& statement = frame_.scop.statements[instance->statement];
    for (const Access& access : statement.accesses) {
      if (access.array != array) continue;
      if (!access.exact || !access.relation.is_single_valued()) return std::nullopt;
      // Through another pointer, the statement would miss the thread's copy.
      if (std::ranges::count(statement.body.mentions, own.variable, &Body::Mention::variable) == 0 ||
          binding_of(statement.body, own.variable)) {
        return std::nullopt;
      }
      const isl::pw_multi_aff function = access.relation.as_pw_multi_aff();
      std::vector<Term> subscripts;
      for (int k = 0; k < static_cast<int>(own.extents.size()); ++k) {
        subscripts.push_back(
            InstanceFunction(function.at(k), statement.domain).at(instance->iterators, frame_.parameters));
        if (uses_any(subscripts.back(), inner)) return std::nullopt;
      }
      if (element && *element != subscripts) return std::nullopt;
      element = subscripts;
      always |= std::ranges::any_of(loop.body, [&](const Code& child) { return &child == instance; });
    }
  }
  if (!element || !always) return std::nullopt;
  std::string text = frame_.name_of(*own.variable);
  for (const Term& subscript : *element)
    text += "[" + terms.print(subscript, ranges).at(Precedence::kSum) + ":1]";
  return text;
}

/// Iterations that share a temporary in memory are independent only once each has a copy.
bool DirectivePlanner::keeps_privates_in_registers(const Statement& statement) const {
  return std::ranges::all_of(statement.accesses, [&](const Access& access) {
    const Array& array = frame_.scop.arrays[access.array];
    if (std::ranges::count(cells_, access.array, &Cells::array) > 0) return access.kind == Access::kRead;
    if (std::ranges::count(frame_.dependences.privates, access.array, &PrivateVariable::array) == 0)
      return true;
    return array.is_scalar() && array.variable && array.variable->storage == Variable::kLocal &&
           !array.variable->address_taken;
  });
}

bool DirectivePlanner::deserves_hint(const Code& loop) const {
  if (frame_.dialect == Dialect::kPage || frame_.options.openmp || !loop.last) return false;
  if (!loop.loop || !loop.loop->vectorize || !loop.loop->reductions.empty()) return false;
  if (loop.body.size() < 2 && !loop.loop->promote) return false;
  // Clang warns of a loop that has the hint and cannot be vectorised, so keep to plain arithmetic.
  return std::ranges::all_of(loop.body, [&](const Code& code) {
    if (code.kind != Code::kInstance || code.statement < 0) return false;
    const Statement& statement = frame_.scop.statements[code.statement];
    const bool is_certain = std::ranges::none_of(
        statements_.elements(code.statement), [](const Element& element) { return element.spans.empty(); });
    const bool is_plain = std::ranges::all_of(statement.accesses, [&](const Access& access) {
      const Array& array = frame_.scop.arrays[access.array];
      return (access.exact || is_certain) && array.element && array.element->kind != Type::kRecord &&
             array.element_bytes <= 8;
    });
    return statement.body.is_simple && is_plain && !statements_.calls_function(code.statement) &&
           keeps_privates_in_registers(statement);
  });
}

std::optional<Directive> DirectivePlanner::plan(const Code& loop, const Scope& scope,
                                                TermPrinter& terms) const {
  if (!loop.loop || !loop.last || scope.in_simd || !facts_.contains(loop.loop->id)) return std::nullopt;
  Directive directive{loop.loop->parallel && !scope.in_parallel, loop.loop->vectorize};
  if (!directive.forks && !directive.simd) return std::nullopt;
  for (const int array : facts_.at(loop.loop->id).privates) {
    if (std::ranges::count(loop.loop->reductions, array, &Reduction::array) > 0) continue;
    if (!add_private(array, loop, directive)) return std::nullopt;
  }
  for (const Reduction& reduction : loop.loop->reductions) {
    const Array& array = frame_.scop.arrays[reduction.array];
    const bool expanded = std::ranges::count(cells_, reduction.array, &Cells::array) > 0;
    std::optional<std::string> target;
    if (!expanded && !scope.shared_reductions.contains(reduction.array)) {
      target = array.is_scalar() && is_whole_variable(array)
                   ? frame_.name_of(*array.variable)
                   : reduced_element(reduction.array, loop, scope.ranges, terms);
    }
    if (target) {
      directive.reductions.push_back(reduction.op + ":" + *target);
      directive.needs_an_iteration |= !array.is_scalar();
    } else {
      directive.shared_reductions.insert(reduction.array);
    }
  }
  // An atomic update cannot be done in vector lanes.
  for (const Code* instance : instances_in(loop)) {
    const std::optional<Reduction>& reduction = frame_.scop.statements[instance->statement].reduction;
    if (reduction && (directive.shared_reductions.contains(reduction->array) ||
                      scope.shared_reductions.contains(reduction->array))) {
      directive.simd = false;
    }
  }
  if (!directive.forks && !directive.simd) return std::nullopt;
  return directive;
}

}  // namespace polyplay::codegen
