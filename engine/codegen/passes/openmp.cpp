#include "codegen/passes/openmp.h"

#include <algorithm>
#include <utility>

#include "codegen/passes/reduction_clauses.h"

namespace polyplay::codegen {

namespace {

bool is_marked(const Loop& loop) { return loop.parallel || loop.vectorize; }

/// Whether the array is the variable's own storage, so that a clause can name it.
bool is_whole_variable(const Array& array) {
  if (!array.variable || array.variable->is_thread_local) return false;
  if (!array.is_scalar()) return array.variable->type->kind == Type::kArray;
  return array.element && array.variable->type->kind == array.element->kind;
}

}  // namespace

void Directive::enter(Scope& scope) const {
  scope.in_parallel |= forks;
  scope.in_simd |= simd;
  scope.copied.insert(copied.begin(), copied.end());
  scope.shared_reductions.insert(shared_reductions.begin(), shared_reductions.end());
  for (const auto& [array, accumulator] : accumulators) {
    scope.accumulators[array] = accumulator;
    scope.loop_names.insert(accumulator.name);
  }
}

Passage Directive::around_body(Passage body) const {
  if (declarations.empty()) return body;
  Passage all;
  for (const std::string& declaration : declarations) all.declare(declaration);
  all.append(std::move(body));
  return all;
}

Passage Directive::around(Passage loop, int id) const {
  std::string pragma = std::string("#pragma omp") + (forks ? " parallel for" : "") + (simd ? " simd" : "");
  if (forks) pragma += team_clauses;
  if (!privates.empty()) pragma += " private(" + joined(privates, ", ") + ")";
  for (const std::string& reduction : reductions) pragma += " reduction(" + reduction + ")";
  loop.lines.insert(loop.lines.begin(), Passage::Line{{pragma, -1, id}});
  // With -fopenmp-simd, GCC takes a pragma that it ignores for a statement, so this one needs braces.
  if (!simd) ++loop.statements;

  Passage all;
  for (const auto& [array, accumulator] : accumulators)
    all.declare(accumulator.type + " " + accumulator.name + " = " + accumulator.target);
  for (const std::string& declaration : operators) {
    all.lines.push_back({{declaration}});
    all.declares = true;
  }
  all.extend(std::move(loop));
  for (const auto& [array, accumulator] : accumulators)
    all.extend(Passage::statement(accumulator.target + " = " + accumulator.name + ";"));
  return all;
}

DirectivePlanner::DirectivePlanner(const Frame& frame, const std::vector<Cells>& cells,
                                   const StatementPrinter& statements)
    : frame_(frame), cells_(cells), statements_(statements) {
  bool any = false;
  for_each_node(frame.schedule.root, [&](const Node& node, const std::vector<const Loop*>&) {
    any |= node.loop && is_marked(*node.loop) && (frame.options.openmp || node.loop->author_loop >= 0);
  });
  if (any) facts_ = loop_facts(frame.scop, frame.dependences, frame.schedule);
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
  // A `private` clause would put a second copy on the first thread's stack, and need not keep an alignment.
  if (frame_.is_local(own.variable) && (!own.is_scalar() || !own.variable->attributes.empty())) {
    if (statements_.needs_storage(own.variable))
      directive.declarations.push_back(frame_.declaration_of(*own.variable));
    return true;
  }
  if (!is_whole_variable(own)) return false;
  if (statements_.needs_storage(own.variable)) directive.privates.push_back(frame_.name_of(*own.variable));
  return true;
}

bool DirectivePlanner::declares_for_all(const Variable* variable, const std::vector<Code>& list) const {
  const auto is_covered = [&](const auto& self, const Code& code) -> bool {
    if (declared_.contains({&code, variable})) return true;
    if (code.kind == Code::kInstance && code.statement >= 0) {
      const Body& body = frame_.scop.statements[code.statement].body;
      return std::ranges::count(body.hidden, variable) +
                 std::ranges::count(body.mentions, variable, &Body::Mention::variable) ==
             0;
    }
    const auto covers = [&](const Code& inner) { return self(self, inner); };
    return std::ranges::all_of(code.body, covers) && std::ranges::all_of(code.otherwise, covers);
  };
  const auto is_expanded = [&](const Cells& cells) {
    return frame_.scop.arrays[cells.array].variable == variable;
  };
  return !declared_.empty() && std::ranges::none_of(cells_, is_expanded) &&
         std::ranges::all_of(list, [&](const Code& code) { return is_covered(is_covered, code); });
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
  if (!loop.loop || !loop.loop->vectorize || loop.loop->author_loop >= 0 || !loop.loop->reductions.empty())
    return false;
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

void DirectivePlanner::withhold(const Loop& loop, const std::string& pragma,
                                const std::string& reason) const {
  const std::string& name = loop.coalesced > 0 ? loop.coalesced_name : loop.name;
  warnings_[{loop.id, pragma}] = {Severity::kWarning, "no-pragma",
                                  "Loop `" + name + "` gets no `omp " + pragma + "`: " + reason + ".",
                                  loop.range};
}

std::vector<Diagnostic> DirectivePlanner::warnings() const {
  for_each_node(frame_.schedule.root, [&](const Node& node, const std::vector<const Loop*>&) {
    if (!node.loop || !is_marked(*node.loop) || !frame_.options.openmp || planned_.contains(node.loop->id))
      return;
    withhold(*node.loop, node.loop->parallel ? "parallel for" : "simd",
             "it is unrolled or runs at most once, so the code has no such loop");
  });
  std::vector<Diagnostic> all;
  all.reserve(warnings_.size());
  for (const auto& [key, warning] : warnings_) all.push_back(warning);
  return all;
}

std::optional<Directive> DirectivePlanner::plan(const Code& loop, const Scope& scope,
                                                TermPrinter& terms) const {
  if (!loop.loop || !is_marked(*loop.loop) || !facts_.contains(loop.loop->id)) return std::nullopt;
  const Pragma* const authors =
      loop.loop->author_loop < 0 ? nullptr : frame_.scop.author_loops[loop.loop->author_loop].pragma;
  if (!frame_.options.openmp && !authors) return std::nullopt;
  planned_.insert(loop.loop->id);
  Directive directive{loop.loop->parallel && (frame_.options.openmp || authors->forks), loop.loop->vectorize,
                      authors ? authors->team_clauses : ""};
  const auto keep_from_threads = [&](const std::string& reason) {
    if (authors && authors->forks && !scope.in_parallel) {
      throw Error(Failure::kIllegal, "loses-threads",
                  "This parallel loop would run on one thread: " + reason + ".", authors->range);
    }
    if (std::exchange(directive.forks, false)) withhold(*loop.loop, "parallel for", reason);
  };
  const auto keep_from_lanes = [&](const std::string& reason) {
    if (std::exchange(directive.simd, false)) withhold(*loop.loop, "simd", reason);
  };
  const auto give_up = [&](const std::string& reason) {
    keep_from_threads(reason);
    keep_from_lanes(reason);
    return std::nullopt;
  };
  const auto name_of = [&](int array) { return "`" + frame_.scop.arrays[array].name + "`"; };

  if (!loop.last) return give_up("it has no last iteration");
  if (scope.in_simd) return give_up("it is inside a vector loop");
  if (scope.in_parallel) keep_from_threads("it is inside a loop that already runs on threads");
  if (!directive.forks && !directive.simd) return std::nullopt;

  for (const int array : facts_.at(loop.loop->id).privates) {
    if (!add_private(array, loop, directive))
      return give_up("each iteration needs its own " + name_of(array) +
                     ", which no `private` clause can copy");
    directive.copied.insert(array);
  }
  Scope named = scope;
  for (const Reduction& reduction : loop.loop->reductions) {
    if (directive.copied.contains(reduction.array)) continue;
    if (!add_reduction(frame_, statements_, reduction, loop, named, terms, directive)) {
      return give_up("a part of the reduction into " + name_of(reduction.array) +
                     " could overflow, and its statement cannot be rewritten to prevent that");
    }
    for (const auto& [array, accumulator] : directive.accumulators) named.loop_names.insert(accumulator.name);
  }
  for (const Code* instance : instances_in(loop)) {
    const std::optional<Reduction>& reduction = frame_.scop.statements[instance->statement].reduction;
    if (reduction && (directive.shared_reductions.contains(reduction->array) ||
                      scope.shared_reductions.contains(reduction->array))) {
      keep_from_lanes("its updates of " + name_of(reduction->array) +
                      " must run one at a time, since no `reduction` clause covers them");
    }
  }
  if (!directive.forks && !directive.simd) return std::nullopt;
  for (const int array : directive.copied) {
    const Variable* variable = frame_.scop.arrays[array].variable;
    if (frame_.is_local(variable) &&
        std::ranges::count(directive.declarations, frame_.declaration_of(*variable)) > 0)
      declared_.emplace(&loop, variable);
  }
  return directive;
}

}  // namespace polyplay::codegen
