#include "codegen/passes/storage.h"

#include <algorithm>

#include "codegen/ir/instance.h"

namespace polyplay::codegen {

namespace {

Value cell_at(const Cells& cells, Term position) {
  return subscript(named(cells.name), index(std::move(position)));
}

Code filling(const Cells& cells, const Value& scalar, int counter) {
  Code loop = counting_loop(counter, "cell", cells.count());
  loop.body = {evaluation(assignment(cell_at(cells, symbol(counter)), scalar))};
  return loop;
}

}  // namespace

void lower_storage(const Frame& frame, const std::vector<Cells>& cells, Nest& nest) {
  Code loops = block(std::move(nest.code));
  loops.holds_counters = true;
  std::vector<Code> before;
  std::vector<Code> after;
  for (const Cells& buffer : cells) {
    const Variable& variable = *frame.scop.arrays[buffer.array].variable;
    rewrite_inside_out(loops.body, [&](Code& code) {
      if (code.kind == Code::kInstance && buffer.coordinates.contains(code.statement))
        keep_in(code, variable, cell_at(buffer, buffer.index(buffer.cell_of(frame, code))));
    });
    before.push_back({.kind = Code::kAllocate,
                      .values = {index(buffer.count())},
                      .name = buffer.name,
                      .naming = Code::kExact,
                      .type = mutable_type(*variable.type),
                      .is_on_heap = !buffer.is_local()});
    nest.counts.push_back(buffer.sizes);
    const Value scalar = named(frame.name_of(variable));
    if (buffer.needs_initial_value)
      loops.body.insert(loops.body.begin(), filling(buffer, scalar, nest.next_symbol++));
    if (buffer.last)
      after.push_back(branch(buffer.last->condition,
                             evaluation(assignment(scalar, cell_at(buffer, buffer.last->index)))));
  }
  nest.code = std::move(before);
  nest.code.push_back(std::move(loops));
  std::ranges::move(after, std::back_inserter(nest.code));
}

}  // namespace polyplay::codegen
