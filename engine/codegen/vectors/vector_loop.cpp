#include "codegen/vectors/vector_loop.h"

#include <algorithm>

namespace polyplay::codegen {

VectorContext::VectorContext(Frame& frame, const std::vector<BufferLayout>& cells, int& next_symbol)
    : frame(frame),
      cells(cells),
      next_symbol(next_symbol),
      lane(next_symbol++),
      facts(loop_facts(frame.scop, frame.dependences, frame.as_scheduled)),
      types(frame) {}

Code VectorContext::for_each_lane(int lanes, Code body) const {
  Code loop = counting_loop(lane, "lane", constant(lanes));
  loop.body.push_back(std::move(body));
  return loop;
}

std::vector<const Variable*> VectorContext::privates_of(const Loop& loop) const {
  std::vector<const Variable*> variables;
  for (const int array : facts.at(loop.id).privates) variables.push_back(frame.scop.arrays[array].variable);
  return variables;
}

const VectorForm* VectorContext::form_of(const Code& code, const Loop& loop) {
  if (code.kind != Code::kInstance || code.is_redirected || code.exclusion != Code::kNone) return nullptr;
  const Statement& statement = frame.scop.statements[code.statement];
  // Several lanes may update one element of a reduction.
  for (const std::vector<Reduction>* reductions : {&loop.reductions, &facts.at(loop.id).reductions}) {
    if (std::ranges::any_of(*reductions,
                            [&](const Reduction& one) { return statement.accumulation_into(one.array); }))
      return nullptr;
  }
  const std::vector<const Variable*> privates = privates_of(loop);
  const auto cannot_be_replaced = [&](const Variable* variable) {
    return std::ranges::count(code.places, variable, &Place::variable) +
               std::ranges::count(privates, variable) >
           0;
  };
  const auto has_flags = [&](const CellUse& use) { return !cells[use.buffer].flags.empty(); };
  if (std::ranges::any_of(statement.body.hidden, cannot_be_replaced) ||
      std::ranges::any_of(code.cells, has_flags))
    return nullptr;
  const auto [known, is_new] = forms_.try_emplace(code.statement);
  std::optional<VectorForm>& form = known->second;
  if (is_new) form = vector_form(frame.program, frame.scop, statement);
  return form ? &*form : nullptr;
}

std::vector<int> VectorContext::accesses_of(const Code& instance, const Expr& operand) const {
  const std::vector<Access>& accesses = frame.scop.statements[instance.statement].accesses;
  std::vector<int> found;
  for (int k = 0; k < std::ssize(accesses); ++k) {
    const Array& array = frame.scop.arrays[accesses[k].array];
    if (operand.kind == Expr::kVariable ? array.is_scalar() && array.variable == operand.variable
                                        : accesses[k].expr == &operand)
      found.push_back(k);
  }
  return found;
}

std::optional<Reference> VectorContext::reference_of(const Code& instance, const Expr& operand) {
  const Statement& statement = frame.scop.statements[instance.statement];
  const std::vector<int> own = accesses_of(instance, operand);
  if (own.empty() || operand.kind == Expr::kMember) return std::nullopt;
  const Access& access = statement.accesses[own[0]];
  // An operand that may be in either of two arrays has an access to each.
  if (std::ranges::any_of(own, [&](int k) { return statement.accesses[k].array != access.array; }))
    return std::nullopt;
  for (const int k : own) {
    const CellUse* use = cell_for(instance, k);
    if (!use) continue;
    Reference reference{access.array, use->buffer, {use->position}};
    reference.subscripts.insert(reference.subscripts.end(), use->coordinates.begin(), use->coordinates.end());
    return reference;
  }
  const Array& array = frame.scop.arrays[access.array];
  if (array.is_scalar() || size_in_bytes(*operand.type) != array.element_bytes) return std::nullopt;

  const auto [known, is_new] = subscripts_.try_emplace({instance.statement, own[0]});
  std::optional<std::vector<InstanceFunction>>& functions = known->second;
  if (is_new && !access.relation.is_empty() && access.relation.is_single_valued()) {
    const isl::pw_multi_aff element = access.relation.as_pw_multi_aff();
    functions.emplace();
    for (int k = 0; k < static_cast<int>(access.relation.range_tuple_dim()); ++k)
      functions->emplace_back(element.at(k), access.relation.domain());
  }
  if (!functions) return std::nullopt;
  Reference reference{access.array};
  for (const InstanceFunction& function : *functions)
    reference.subscripts.push_back(function.at(instance.iterators, frame.parameters));
  return reference;
}

std::optional<Wide> VectorContext::stride_of(const Term& subscript) const {
  const Term sum = as_sum(subscript);
  Wide stride = 0;
  for (size_t k = 0; k < sum.operands.size(); ++k) {
    if (sum.operands[k].is_symbol(lane)) {
      stride = sum.factors[k];
    } else if (uses_any(sum.operands[k], {lane})) {
      return std::nullopt;
    }
  }
  return stride;
}

bool VectorContext::is_contiguous(const Reference& reference) const {
  if (reference.buffer >= 0) return stride_of(reference.subscripts[0]) == 1;
  return std::ranges::all_of(reference.subscripts, [&](const Term& subscript) {
    return stride_of(subscript) == (&subscript == &reference.subscripts.back() ? 1 : 0);
  });
}

}  // namespace polyplay::codegen
