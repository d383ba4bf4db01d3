#include "codegen/passes/registers.h"

#include <algorithm>

#include "codegen/analysis/register_plan.h"
#include "codegen/ir/instance.h"

namespace polyplay::codegen {

namespace {

/// The loads and the stores round a loop, or round one of its iterations.
struct Transfers {
  std::vector<Code> loads;
  std::vector<Code> stores;
};

Code register_for(const Frame& frame, const Register& held, const Value& element) {
  const Element& first = *held.uses[0].element;
  const Variable* variable = frame.scop.arrays[first.array].variable;
  Code code{.kind = Code::kDeclare, .naming = Code::kFresh};
  // The type of a bare nest's array is only a guess.
  if (frame.dialect != Dialect::kPage && variable && variable->storage == Variable::kFree) {
    code.type_of = element;
  } else {
    code.type = mutable_type(*first.type);
  }
  if (held.needs_value()) code.values = {element};
  return code;
}

/// The threads' pass has given some updates another target, which the plan does not know of.
bool holds_a_reduction(const Frame& frame, const Code& loop, const Register& held) {
  return std::ranges::any_of(loop.body, [&](const Code& code) {
    return code.is_redirected &&
           frame.scop.statements[code.statement].accumulation_into(held.uses[0].element->array);
  });
}

void promote(const Frame& frame, const std::vector<Register>& registers, Code& loop, int& next_symbol) {
  const int first_symbol = std::exchange(next_symbol, next_symbol + static_cast<int>(registers.size()));
  const auto variable = [&](size_t k) {
    return declared(first_symbol + static_cast<int>(k), mutable_type(*registers[k].uses[0].element->type));
  };
  Transfers of_loop;
  Transfers of_iteration;
  std::vector<Code> handing_on;
  std::map<int, int> counts;  // By array.
  for (size_t k = 0; k < registers.size(); ++k) {
    const Register& held = registers[k];
    const Element& first = *held.uses[0].element;
    const Value element = part_of(*held.uses[0].instance, first.nodes[0]);
    Code in_first_iteration = *held.uses[0].instance;
    substitute(in_first_iteration, loop.symbol, loop.value);
    const Value at_start = part_of(in_first_iteration, first.nodes[0]);

    const bool is_for_iteration = held.life == Register::kIteration;
    Code& load = (is_for_iteration ? of_iteration : of_loop)
                     .loads.emplace_back(register_for(frame, held, is_for_iteration ? element : at_start));
    load.symbol = variable(k).symbol;
    load.name = frame.scop.arrays[first.array].name + "_" + std::to_string(counts[first.array]++);
    if (held.writes && held.life == Register::kLoop) {
      of_loop.stores.push_back(evaluation(assignment(at_start, variable(k))));
    } else if (held.writes) {
      of_iteration.stores.push_back(evaluation(assignment(element, variable(k))));
    }
    if (held.life == Register::kCarried)
      handing_on.push_back(evaluation(assignment(variable(k), variable(held.from))));
  }
  for (size_t k = 0; k < registers.size(); ++k) {
    for (const Register::Use& use : registers[k].uses)
      replace_parts(*use.instance, use.element->nodes, variable(k));
  }

  std::ranges::move(handing_on, std::back_inserter(of_iteration.stores));
  surround(loop.body, std::move(of_iteration.loads), std::move(of_iteration.stores));
  if (of_loop.loads.empty()) return;
  // What stands before the loop touches elements that may not exist when it is empty.
  const Term entered = is_entered(loop);
  const bool needs_test = !std::exchange(loop.is_entered, true);
  surround(loop, std::move(of_loop.loads), std::move(of_loop.stores));
  if (needs_test) put_under(loop, entered);
}

}  // namespace

void keep_in_registers(const Frame& frame, Elements& elements, Nest& nest) {
  rewrite_inside_out(nest.code, [&](Code& loop) {
    if (loop.kind != Code::kFor || !loop.loop || !loop.loop->promote) return;
    const std::vector<Register> registers =
        plan_registers(frame, loop, elements, loop.loop->vectorize || loop.mapping.has_directive());
    if (std::ranges::none_of(registers,
                             [&](const Register& held) { return holds_a_reduction(frame, loop, held); }))
      promote(frame, registers, loop, nest.next_symbol);
  });
}

}  // namespace polyplay::codegen
