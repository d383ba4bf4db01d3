#include "codegen/vectors/accumulators.h"

#include <algorithm>

#include "codegen/analysis/footprint.h"
#include "codegen/ir/instance.h"
#include "codegen/vectors/builder.h"

namespace polyplay::codegen {

/// One access of an instance in the loop.
struct AccumulatorPlanner::Touch {
  const Code* instance = nullptr;
  int access = 0;
  int array = 0;
  int buffer = -1;
  bool writes = false;
  /// These are set only if an operand of vectors makes the access, and the model knows its elements.
  std::optional<Reference> reference;
  const Expr* operand = nullptr;
  int lanes = 0;
  bool is_certain = false;
};

AccumulatorPlanner::AccumulatorPlanner(VectorContext& context) : context_(context) {
  for (PlacedLeaf& placed : leaves_of(context.frame.schedule.root))
    loops_around_[placed.leaf] = std::move(placed.loops);
}

void AccumulatorPlanner::add_instance(const Code& instance, const Code* vector_loop, bool is_certain,
                                      std::vector<Touch>& touches) {
  const std::vector<Access>& accesses = context_.frame.scop.statements[instance.statement].accesses;
  const size_t first = touches.size();
  for (int k = 0; k < std::ssize(accesses); ++k) {
    const CellUse* cell = cell_for(instance, k);
    touches.push_back(
        {&instance, k, accesses[k].array, cell ? cell->buffer : -1, accesses[k].kind != Access::kRead});
  }
  const VectorForm* form = vector_loop ? context_.form_of(instance, *vector_loop->loop) : nullptr;
  if (!form) return;
  for (const Operand& operand : form->operands) {
    const auto is_it = [&](const Expr* part) { return are_alike(*part, *operand.expr); };
    const std::optional<Reference> reference = context_.reference_of(instance, *operand.expr);
    if (!reference || std::ranges::any_of(form->in_subscripts, is_it) ||
        context_.frame.scop.arrays[reference->array].has_untested_overlap)
      continue;
    for (const int k : context_.accesses_of(instance, *operand.expr)) {
      Touch& touch = touches[first + k];
      if ((touch.writes ? !operand.writes : !operand.reads) || touch.is_certain) continue;
      touch.reference = reference;
      touch.operand = operand.expr;
      touch.lanes = VectorContext::lanes_of(*vector_loop);
      touch.is_certain = is_certain && operand.is_certain;
    }
  }
}

void AccumulatorPlanner::collect(const std::vector<Code>& list, bool is_certain,
                                 std::vector<Touch>& touches) {
  for (const Code& code : list) {
    if (context_.is_vector_loop(code)) {
      for (const Code& part : code.body) {
        for (const Code* instance : instances_in(part))
          add_instance(*instance, instance == &part ? &code : nullptr, is_certain, touches);
      }
      continue;
    }
    if (code.kind == Code::kInstance) add_instance(code, nullptr, is_certain, touches);
    const bool is_passed =
        code.kind == Code::kFor ? code.last && is_entered(code).is(1) : code.kind != Code::kIf;
    collect(code.body, is_certain && is_passed, touches);
    collect(code.otherwise, false, touches);
  }
}

/// The values of the loops round `loop`, and then an element that the access touches in that run of it.
isl::set AccumulatorPlanner::elements_by_run(const Code& loop, const Touch& touch) const {
  const Leaf& leaf = *touch.instance->leaf;
  const AccessId id{leaf.statement, touch.access};
  isl::map run = isl::manage(isl_map_from_domain(leaf.instances.copy()));
  for (const Loop* outer : loops_around_.at(&leaf)) {
    if (outer == loop.loop) break;
    if (!outer->has_runtime_size()) run = side_by_side(run, value_on(*outer, leaf).as_map());
  }
  const isl::map element = touch.buffer < 0 ? elements_touched(context_.frame.scop, id)
                                            : context_.cells[touch.buffer].buffer->cells.at(id);
  return side_by_side(run, element).range().intersect_params(context_.frame.context);
}

bool AccumulatorPlanner::may_meet(const Code& loop, const Touch& a, const Touch& b) {
  if (a.array != b.array || a.buffer != b.buffer) return false;
  for (size_t k = 0; a.reference && b.reference &&
                     k < std::min(a.reference->subscripts.size(), b.reference->subscripts.size());
       ++k) {
    const Term& first = a.reference->subscripts[k];
    const Term gap = b.reference->subscripts[k] - first;
    const std::optional<Wide> stride = context_.stride_of(first);
    if (!gap.is_constant() || !stride) continue;
    // Lane x of the first is lane y of the second where gap = stride · (x - y).
    const bool may_be_equal = *stride == 0
                                  ? gap.is(0)
                                  : gap.constant % *stride == 0 && gap.constant / *stride < a.lanes &&
                                        -gap.constant / *stride < b.lanes;
    if (!may_be_equal) return false;
  }
  const auto [known, is_new] =
      meetings_.try_emplace({loop.loop, a.instance->leaf, a.access, b.instance->leaf, b.access});
  if (is_new) known->second = !elements_by_run(loop, a).is_disjoint(elements_by_run(loop, b));
  return known->second;
}

void AccumulatorPlanner::hold(const std::vector<const Touch*>& uses, Accumulators& plan) {
  const Touch& first = **std::ranges::find(uses, true, &Touch::is_certain);
  const Reference& reference = first.reference.value();
  const Value element = part_of(*first.instance, first.operand);
  const LaneType type = lane_type_of(*first.operand->type).value();
  const bool is_contiguous = context_.is_contiguous(reference) && !first.operand->is_copy;
  const auto load = [&](VectorBuilder& out) {
    return is_contiguous ? out.in_memory(element, type) : out.gather(element, type, std::nullopt);
  };
  const auto writes = [](const Touch* use) { return use->writes; };
  const auto always_writes = [](const Touch* use) { return use->writes && use->is_certain; };

  VectorBuilder own(context_, first.lanes);
  const Lanewise variable = own.variable(
      context_.frame.scop.arrays[first.array].name + "_" + std::to_string(plan.held.size()), type);
  Code declaration = std::move(own).code()[0];
  VectorBuilder before(context_, first.lanes);
  if (is_contiguous) {
    declaration.values = {load(before).value};
  } else {
    before.assign(variable, load(before));
    plan.before.push_back(block(std::move(before).code()));
  }
  plan.before.insert(std::ranges::find_if_not(plan.before, &Code::declares), std::move(declaration));
  plan.held.push_back({reference, first.lanes, variable.value});

  if (std::ranges::none_of(uses, writes)) return;
  VectorBuilder after(context_, first.lanes);
  if (std::ranges::none_of(uses, always_writes)) {
    // The original may never have written a lane, so only those that have changed are stored.
    const Lanewise old = after.reinterpret(load(after), type.mask());
    after.scatter(element, variable,
                  after.compare(after.reinterpret(variable, type.mask()), Op::kNotEqual, old));
  } else if (is_contiguous) {
    after.assign(load(after), variable);
  } else {
    after.scatter(element, variable, std::nullopt);
  }
  plan.after.push_back(block(std::move(after).code()));
}

Accumulators AccumulatorPlanner::plan(const Code& loop, const std::vector<HeldVector>& outer) {
  if (!loop.loop || !loop.last || context_.frame.scop.may_stop_early) return {};
  std::set<int> inner = symbols_bound_in(loop);
  inner.erase(context_.lane);

  Accumulators plan{.is_entered = is_entered(loop)};
  const Code* innermost = &loop;
  while (innermost->body.size() == 1) {
    const Code& next = innermost->body[0];
    if (next.kind != Code::kFor || context_.is_vector_loop(next) || !next.last ||
        uses_any(is_entered(next), inner))
      break;
    plan.is_entered = combine(Term::kAnd, {plan.is_entered, is_entered(next)});
    innermost = &next;
  }
  std::vector<Touch> touches;
  collect(innermost->body, true, touches);

  const auto stays_in_lanes = [&](const Reference& reference) {
    const auto moves = [&](const Term& subscript) { return uses_any(subscript, inner); };
    const auto parts_lanes = [&](const Term& subscript) {
      return context_.stride_of(subscript).value_or(0) != 0;
    };
    return std::ranges::none_of(reference.subscripts, moves) &&
           std::ranges::any_of(reference.subscripts, parts_lanes);
  };
  std::set<const Touch*> seen;
  for (const Touch& touch : touches) {
    if (!touch.reference || !touch.is_certain || seen.contains(&touch) || !stays_in_lanes(*touch.reference))
      continue;
    const auto is_same = [&](const auto& other) {
      return other.reference == touch.reference && other.lanes == touch.lanes;
    };
    std::vector<const Touch*> uses;
    for (const Touch& other : touches) {
      if (is_same(other)) uses.push_back(&other);
    }
    seen.insert(uses.begin(), uses.end());
    const bool writes = std::ranges::any_of(uses, &Touch::writes);
    const auto has_one_type = [&](const Touch* use) {
      return lane_type_of(*use->operand->type) == lane_type_of(*touch.operand->type);
    };
    const auto interferes = [&](const Touch& other) {
      return !is_same(other) && (writes || other.writes) && may_meet(loop, touch, other);
    };
    bool is_named_outside = true;
    for_each_node(part_of(*touch.instance, touch.operand), [&](const Value& node) {
      const Variable* variable = node.is_written(Expr::kVariable) ? node.slot.expr->variable : nullptr;
      is_named_outside &= !(node.kind == Value::kIndex && uses_any(node.term, inner)) &&
                          !(variable && std::ranges::any_of(touches, [&](const Touch& other) {
                              const Array& array = context_.frame.scop.arrays[other.array];
                              return other.writes && array.is_scalar() && array.variable == variable;
                            }));
    });
    if (is_named_outside && std::ranges::none_of(outer, is_same) && std::ranges::all_of(uses, has_one_type) &&
        std::ranges::none_of(touches, interferes))
      hold(uses, plan);
  }
  return plan;
}

}  // namespace polyplay::codegen
