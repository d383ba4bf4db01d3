#include "codegen/passes/variables.h"

#include "codegen/analysis/bound_values.h"

namespace polyplay::codegen {

namespace {

Code final_value(const Frame& frame, const Binding& binding) {
  const isl::set defined = binding.value.domain().params();
  const BoundTerms terms = terms_of(binding, [&](const isl::pw_aff& function) {
    return value_for(function, frame.context.intersect(defined), frame.parameters);
  });
  return branch(
      condition_for(defined, frame.context, frame.parameters),
      evaluation(assignment(named(binding.variable->name), as_assigned(value_of(frame, binding, terms)))));
}

}  // namespace

void declare_variables(const Frame& frame, Nest& nest) {
  const Placement& placement = frame.scop.placement;
  std::vector<Code> locals;
  locals.reserve(placement.locals.size());
  for (const Variable* variable : placement.locals) locals.push_back(frame.declaration_of(*variable));
  nest.code.insert(nest.code.begin(), locals.begin(), locals.end());
  if (frame.dialect == Dialect::kPage) return;
  for (const Binding& binding : placement.final_values) nest.code.push_back(final_value(frame, binding));
}

}  // namespace polyplay::codegen
