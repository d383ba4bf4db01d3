#include "codegen/passes/hints.h"

#include <algorithm>

namespace polyplay::codegen {

namespace {

/// The functions for which compilers have vector instructions, whatever their options.
constexpr std::string_view kInstructions[] = {"abs", "fabs", "fabsf", "fmax", "fmaxf", "fmin", "fminf"};

bool stays_a_call(const Expr& expr) {
  return expr.kind == Expr::kCall && std::ranges::count(kInstructions, to_c(*expr.operands[0])) == 0;
}

/// Iterations that share a temporary in memory are independent only once each has a copy.
bool keeps_privates_in_registers(const Frame& frame, const std::vector<BufferLayout>& cells,
                                 const Statement& statement) {
  return std::ranges::all_of(statement.accesses, [&](const Access& access) {
    const Array& array = frame.scop.arrays[access.array];
    const auto buffer = std::ranges::find(cells, access.array, &BufferLayout::array);
    if (buffer != cells.end() && buffer->buffer->purpose == Buffer::kExpanded)
      return access.kind == Access::kRead;
    if (std::ranges::count(frame.dependences.privates, access.array, &PrivateVariable::array) == 0)
      return true;
    return array.is_scalar() && array.variable && array.variable->storage == Variable::kLocal &&
           !array.variable->address_taken;
  });
}

/// Whether it reads one element of an array and writes another, which a compiler would have to tell apart.
bool reads_what_it_writes(const Scop& scop, const Code& loop) {
  return std::ranges::any_of(instances_in(loop), [&](const Code* instance) {
    const std::vector<Access>& accesses = scop.statements[instance->statement].accesses;
    return std::ranges::any_of(accesses, [&](const Access& read) {
      const Access& write = accesses.back();
      return read.array == write.array && read.expr && write.expr && !are_alike(*read.expr, *write.expr);
    });
  });
}

/// Clang warns of a loop that has the hint and cannot be vectorised, so this keeps to plain arithmetic.
bool is_plain_arithmetic(const Frame& frame, const Statement& statement,
                         const std::vector<Element>& elements) {
  const bool is_certain =
      std::ranges::none_of(elements, [](const Element& element) { return element.nodes.empty(); });
  const bool is_plain = std::ranges::all_of(statement.accesses, [&](const Access& access) {
    const Array& array = frame.scop.arrays[access.array];
    return (access.exact || is_certain) && array.element && array.element->kind != Type::kRecord &&
           array.element_bytes <= 8;
  });
  return is_plain && statement.body.is_simple && !has_part(*statement.body.actions[0].trees[0], stays_a_call);
}

}  // namespace

void add_hints(const Frame& frame, const std::vector<BufferLayout>& cells, Elements& elements, Nest& nest) {
  if (frame.dialect == Dialect::kPage || frame.options.openmp) return;
  std::map<int, LoopFacts> facts;
  rewrite_inside_out(nest.code, [&](Code& loop) {
    if (loop.kind != Code::kFor || !loop.last || !loop.loop) return;
    const Loop& marks = *loop.loop;
    if (!marks.vectorize || marks.lanes > 0 || marks.author_loop >= 0 || !marks.reductions.empty()) return;
    if (loop.body.size() < 2 && !marks.promote && !reads_what_it_writes(frame.scop, loop)) return;
    loop.mapping.is_hinted = std::ranges::all_of(loop.body, [&](const Code& code) {
      if (code.kind != Code::kInstance) return code.kind == Code::kDeclare;
      const Statement& statement = frame.scop.statements[code.statement];
      return is_plain_arithmetic(frame, statement, elements.of(code)) &&
             keeps_privates_in_registers(frame, cells, statement);
    });
    if (!loop.mapping.is_hinted) return;
    if (facts.empty()) facts = loop_facts(frame.scop, frame.dependences, frame.schedule);
    const LoopFacts& own = facts.at(marks.id);
    loop.mapping.is_hinted = own.lanes == LaneOrder::kIndependent && own.reductions.empty();
  });
}

}  // namespace polyplay::codegen
