#include "model/buffers.h"

#include <algorithm>
#include <stdexcept>

namespace polyplay {
namespace {

/// Whether the node is in the statement's own trees, and has a text of its own if that is the author's.
bool can_replace(const Body& body, const Expr& node) {
  return std::ranges::any_of(body.actions, [&](const Action& action) {
    bool found = false;
    for (const Expr* tree : action.trees)
      for_each_part(*tree, [&](const Expr& part) { found |= &part == &node; });
    return found && !node.is_inlined &&
           (!action.text.known() || (node.spelled && action.text.contains(node.range)));
  });
}

}  // namespace

std::vector<AccessId> accesses_to(const Scop& scop, int array) {
  std::vector<AccessId> found;
  for (int statement = 0; statement < std::ssize(scop.statements); ++statement) {
    const std::vector<Access>& accesses = scop.statements[statement].accesses;
    for (int access = 0; access < std::ssize(accesses); ++access) {
      if (accesses[access].array == array) found.push_back({statement, access});
    }
  }
  return found;
}

isl::map elements_touched(const Scop& scop, AccessId id) {
  return access_at(scop, id).relation.intersect_domain(scop.statements[id.statement].domain);
}

bool can_use_buffer(const Scop& scop, AccessId id) {
  const Access& access = access_at(scop, id);
  const Array& array = scop.arrays[access.array];
  if ((array.indirect_use && array.is_scalar()) || !array.variable || !array.element) return false;
  if (array.has_untested_overlap) return false;
  if (array.is_scalar())
    return array.variable->type->kind == array.element->kind && !array.variable->type->is_volatile;
  if (!access.expr) return false;
  const Expr& expr = *access.expr;
  const Type& type = *expr.type;
  const bool is_element =
      (expr.kind == Expr::kSubscript || (expr.kind == Expr::kUnary && expr.op == Op::kDereference)) &&
      (type.is_integer() || type.kind == Type::kFloating) && !type.is_volatile &&
      type.kind == array.element->kind && type.bits == array.element->bits &&
      type.is_signed == array.element->is_signed && !array.element->spelling.empty();
  return is_element && !may_have_effect(expr) && can_replace(scop.statements[id.statement].body, expr) &&
         access.relation.is_single_valued();
}

bool can_copy_elements(const Array& array) {
  return array.is_scalar() || is_subscripted_as_declared(array) ||
         (!array.address.empty() && std::all_of(array.extents.begin() + 1, array.extents.end(),
                                                [](const auto& extent) { return extent.has_value(); }));
}

bool is_subscripted_as_declared(const Array& array) {
  if (!array.variable || array.is_scalar()) return false;
  const std::optional<StandIn>& stand_in = array.variable->stand_in;
  if (array.variable->subscripted_as().empty()) return false;
  std::string first_element = "&" + array.variable->name;
  const Type* type = array.variable->type.get();
  for (size_t k = 0; k < array.extents.size(); ++k) {
    if (type->kind != Type::kArray && (k > 0 || type->kind != Type::kPointer)) return false;
    type = type->element.get();
    first_element += "[0]";
  }
  if (type->kind == Type::kArray || type->kind == Type::kVoid) return false;
  return (array.address == (stand_in ? stand_in->value : array.variable->name) ||
          array.address == first_element) &&
         size_in_bytes(*type).value_or(0) == array.element_bytes;
}

bool have_one_text(const Scop& scop, AccessId a, AccessId b) {
  const Expr* first = access_at(scop, a).expr;
  const Expr* second = access_at(scop, b).expr;
  return a.statement == b.statement && first && second &&
         (first == second || (first->spelled && second->spelled && first->range == second->range));
}

bool has_uncertain_write(const Scop& scop, const Buffer& buffer) {
  return std::ranges::any_of(buffer.cells, [&](const auto& entry) {
    const Access& access = access_at(scop, entry.first);
    return access.kind != Access::kRead && !is_certain_write(access);
  });
}

void add_copies(std::optional<isl::map>& copies, const isl::map& place, const isl::map& element) {
  const isl::map more = place.reverse().apply_range(element);
  if (!more.is_empty()) copies = (copies ? copies->unite(more) : more).coalesce();
}

bool is_used_by(const Buffer& buffer, int statement) {
  const auto first = buffer.cells.lower_bound({statement, 0});
  return first != buffer.cells.end() && first->first.statement == statement;
}

isl::union_map instance_to_cell(const Buffer& buffer) {
  isl::union_map all = isl::union_map::empty(isl_context());
  for (const auto& [id, cell] : buffer.cells) all = all.unite(cell);
  return all;
}

isl::map instance_to_iteration(const Scop& scop, const Node& root, int loop, int statement) {
  const isl::set& domain = scop.statements[statement].domain;
  if (loop < 0) return isl::manage(isl_map_from_domain(domain.copy()));
  std::optional<isl::map> all;
  for (const PlacedLeaf& placed : leaves_of(root)) {
    const auto last = std::ranges::find(placed.loops, loop, &Loop::id);
    if (last == placed.loops.end()) continue;
    if (!all) all = isl::map::empty(domain.space().add_unnamed_tuple(last - placed.loops.begin() + 1));
    if (placed.leaf->statement != statement) continue;
    isl::map values = isl::manage(isl_map_from_domain(placed.leaf->instances.copy()));
    for (auto at = placed.loops.begin(); at <= last; ++at)
      values = side_by_side(values, value_on(**at, *placed.leaf).as_map());
    all = all->unite(values);
  }
  if (!all) throw std::logic_error("a buffer lasts for a loop that the schedule does not have");
  return *all;
}

isl::map side_by_side(const isl::map& first, const isl::map& second) {
  return isl::manage(
      isl_map_reset_tuple_id(isl_map_flat_range_product(first.copy(), second.copy()), isl_dim_out));
}

}  // namespace polyplay
