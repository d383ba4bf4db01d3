#include "codegen/analysis/cells.h"

#include <algorithm>
#include <stdexcept>

#include "model/buffers.h"
#include "support/extremes.h"
#include "support/limits.h"

namespace polyplay::codegen {

namespace {

/// Constant sizes make constant strides. Up to this many cells, that is worth memory which small inputs leave
/// untouched.
constexpr Wide kMostConstantCells = Wide{1} << 24;
/// In a larger buffer, only a dimension shorter than this has a constant size.
constexpr Wide kShortDimension = 2048;

void measure(const Frame& frame, const isl::set& used, BufferLayout& cells) {
  const int rank = static_cast<int>(used.tuple_dim());
  if (used.is_empty()) {
    cells.lower.assign(rank, constant(0));
    cells.sizes.assign(rank, constant(1));
    return;
  }
  std::vector<Interval> spans;
  Wide count = 1;
  for (int k = 0; k < rank; ++k) {
    const isl::val least = least_along(used, k);
    const isl::val most = greatest_along(used, k);
    spans.push_back(least.is_int() && most.is_int() ? Interval{to_wide(least), to_wide(most)} : Interval{});
    const Wide size = std::min(spans[k].high - spans[k].low, kMostConstantCells) + 1;
    count = std::min(count * size, kMostConstantCells + 1);
  }
  for (int k = 0; k < rank; ++k) {
    if (count <= kMostConstantCells || spans[k].high - spans[k].low < kShortDimension) {
      cells.lower.push_back(constant(spans[k].low));
      cells.sizes.push_back(constant(spans[k].high - spans[k].low + 1));
      continue;
    }
    const auto bound = [&](isl_pw_aff* (*extreme)(isl_set*, int)) {
      return value_for(isl::manage(extreme(isl_set_remove_divs(used.copy()), k)), frame.context,
                       frame.parameters);
    };
    cells.lower.push_back(bound(isl_set_dim_min));
    cells.sizes.push_back(bound(isl_set_dim_max) - cells.lower.back() + constant(1));
  }
}

TypePtr type_of_cell(const Frame& frame, const Array& array) {
  if (frame.dialect == Dialect::kPage || array.variable->storage != Variable::kFree)
    return mutable_type(array.is_scalar() ? *array.variable->type : *array.element);
  // The type of a bare nest's variable is only a guess. The comma drops a `const`.
  std::string element = array.variable->name;
  for (const Type* type = array.variable->type.get(); !array.is_scalar() && type->element;
       type = type->element.get())
    element += "[0]";
  return type_named("__typeof__((void)0, " + element + ")");
}

/// Whether a cell may be copied out that its iteration has not written.
bool needs_flags(const Frame& frame, const Buffer& buffer) {
  const Scop& scop = frame.scop;
  if (!buffer.copy_out || !has_uncertain_write(scop, buffer)) return false;
  isl::set uncertain = buffer.copy_out->domain().intersect_params(frame.context);
  for (const auto& [id, cell] : buffer.cells) {
    if (!is_certain_write(access_at(scop, id))) continue;
    const isl::map iteration = instance_to_iteration(scop, frame.schedule.root, buffer.loop, id.statement);
    uncertain = uncertain.subtract(
        side_by_side(iteration, cell).intersect_domain(elements_touched(scop, id).domain()).range());
  }
  if (uncertain.is_empty()) return false;
  if (scop.arrays[buffer.array].is_scalar())
    throw std::logic_error("a scalar's cell may be copied out unwritten");
  return true;
}

}  // namespace

std::vector<Term> BufferLayout::extents() const {
  std::vector<Term> all;
  all.reserve(sizes.size());
  for (const Term& size : sizes) all.push_back(combine(Term::kMax, {constant(1), size}));
  return all;
}

Term BufferLayout::position_of(const std::vector<Coordinate>& cell) const {
  Term position;
  Wide stride = 1;
  std::vector<Term> factors;  // Those of the stride that are not constant.
  for (size_t k = cell.size(); k-- > 0;) {
    const auto& [numerator, denominator] = cell[k];
    const Term offset = numerator - constant(denominator) * lower[k];
    std::vector<Term> product{stride % denominator == 0 ? constant(stride / denominator) * offset
                                                        : constant(stride) * divide(Term::kQuotient, offset,
                                                                                    constant(denominator))};
    product.insert(product.end(), factors.begin(), factors.end());
    position = position + count_product(product);
    if (sizes[k].is_constant()) {
      stride *= sizes[k].constant;
    } else {
      factors.push_back(sizes[k]);
    }
  }
  return position;
}

Value BufferLayout::at(const Term& position) const {
  return is_variable() ? named(name) : subscript(named(name), index(position));
}

std::vector<Term> BufferLayout::cell_of(const Code& instance) const {
  const auto use = std::ranges::find(instance.cells, number, &CellUse::buffer);
  return use == instance.cells.end() ? std::vector<Term>() : std::vector{use->position};
}

bool BufferLayout::is_used_in(const Code& code) const {
  bool found = false;
  for_each_code(
      code, [&](const Code& part) { found |= std::ranges::count(part.cells, number, &CellUse::buffer) > 0; });
  return found;
}

std::vector<Code> BufferLayout::declarations() const {
  if (is_variable()) return {declaration(name, type)};
  Code cells{.kind = Code::kAllocate,
             .values = {index(count_product(extents()))},
             .name = name,
             .naming = Code::kExact,
             .type = type,
             .is_on_heap = is_on_heap};
  if (flags.empty()) return {cells};
  Code marks = cells;
  marks.name = flags;
  marks.type = type_named("char");
  return {cells, marks};
}

std::vector<BufferLayout> lay_out_cells(Frame& frame) {
  constexpr const char* kSuffixes[] = {"_cells", "_cells", "_packed", "_private"};
  std::vector<BufferLayout> all;
  for (const Buffer& buffer : frame.schedule.buffers) {
    const Array& array = frame.scop.arrays[buffer.array];
    if ((array.indirect_use && array.is_scalar()) || !array.variable)
      throw std::logic_error("a step has moved `" + array.name + "`, which must stay in place");
    const std::string& name = array.variable->name;
    BufferLayout cells{&buffer,
                       static_cast<int>(all.size()),
                       buffer.array,
                       frame.reserve(name + kSuffixes[buffer.purpose]),
                       needs_flags(frame, buffer) ? frame.reserve(name + "_written") : "",
                       type_of_cell(frame, array)};
    isl::set used = isl::set::empty(buffer.cells.begin()->second.space().range());
    for (const auto& [id, cell] : buffer.cells)
      used = used.unite(frame.scop.statements[id.statement].domain.apply(cell));
    measure(frame, used.coalesce().intersect_params(frame.context), cells);
    Wide bytes = array.element_bytes > 0 ? array.element_bytes : sizeof(double);
    for (const Term& size : cells.sizes) {
      cells.is_on_heap =
          cells.is_on_heap || !size.is_constant() || bytes * size.constant > limits::kStackBufferBytes;
      if (!cells.is_on_heap) bytes *= size.constant;
    }
    all.push_back(std::move(cells));
  }
  return all;
}

bool is_renewed_by(const Frame& frame, const Buffer& buffer, const Loop& loop) {
  bool found = false;
  for_each_node(frame.schedule.root, [&](const Node& node, const std::vector<const Loop*>& around) {
    if (node.loop && node.loop->id == buffer.loop)
      found = loop.id == buffer.loop || std::ranges::count(around, loop.id, &Loop::id) > 0;
  });
  return found;
}

const BufferLayout* cells_for(const std::vector<BufferLayout>& all, int statement, int array) {
  const auto found = std::ranges::find_if(all, [&](const BufferLayout& cells) {
    return cells.array == array && is_used_by(*cells.buffer, statement);
  });
  return found == all.end() ? nullptr : &*found;
}

const CellUse* cell_for(const Code& instance, int access) {
  const auto found = std::ranges::find(instance.cells, access, &CellUse::access);
  return found == instance.cells.end() ? nullptr : &*found;
}

}  // namespace polyplay::codegen
