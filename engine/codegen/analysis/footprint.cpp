#include "codegen/analysis/footprint.h"

#include <algorithm>

namespace polyplay::codegen {

namespace {

/// A box with more elements than this is taken to come from the range of an index's type.
constexpr Wide kLargestConstantBox = 1 << 22;

const Access* access_at(const Statement& statement, const Expr* node) {
  const auto found = std::ranges::find(statement.accesses, node, &Access::expr);
  return found == statement.accesses.end() ? nullptr : &*found;
}

/// Absent if that subscript is data, or moves in a loop of the statement's own.
std::optional<Term> affine_subscript(const Frame& frame, const Code& instance, const Access& access,
                                     size_t k) {
  const size_t later = access.relation.range_tuple_dim() - k - 1;
  const isl::map alone = isl::manage(isl_map_project_out(
      isl_map_project_out(access.relation.copy(), isl_dim_out, k + 1, later), isl_dim_out, 0, k));
  if (!alone.is_single_valued()) return std::nullopt;
  return InstanceFunction(alone.as_pw_multi_aff().at(0), frame.scop.statements[instance.statement].domain)
      .at(instance.iterators, frame.parameters);
}

/// Whether the node is `name[…]…[…]`, so that its subscripts are those of the model's array.
bool has_declared_subscripts(const Array& array, const Body& body, const Expr* node) {
  for (size_t left = array.extents.size(); left > 0; --left) {
    if (node->kind != Expr::kSubscript) return false;
    node = &without_conversions(*node->operands[0]);
  }
  return is_subscripted_as_declared(array) && node->variable == array.variable &&
         !body.binding_of(array.variable);
}

const Value& written_subscript(const Value& node, size_t later) {
  if (node.is_written(Expr::kCast)) return written_subscript(node.operands[0], later);
  return later == 0 ? node.operands[1] : written_subscript(node.operands[0], later - 1);
}

/// C bounds each subscript of an array by its declared length, but for the first one of a pointer.
isl::set within_declared_extents(const Array& array, isl::set elements) {
  if (!is_subscripted_as_declared(array) || array.variable->storage == Variable::kFree) return elements;
  const bool is_pointer =
      array.variable->type->kind != Type::kArray || array.variable->storage == Variable::kParameter;
  const isl::multi_aff subscripts = elements.space().identity_multi_aff_on_domain();
  for (int k = is_pointer ? 1 : 0; k < std::ssize(array.extents); ++k) {
    if (!array.extents[k]) continue;
    const isl::pw_aff subscript = subscripts.at(k);
    elements = elements.intersect(subscript.ge_set(elements.space().zero_aff_on_domain()))
                   .intersect(subscript.lt_set(array.extents[k]->insert_domain(elements.space())));
  }
  return elements;
}

bool can_name_elements(const Array& array, const Type& target) {
  if (array.is_scalar() || !array.element || !is_same_number(*array.element, target)) return false;
  return is_subscripted_as_declared(array) ||
         (!array.address.empty() && std::all_of(array.extents.begin() + 1, array.extents.end(),
                                                [](const auto& extent) { return extent.has_value(); }));
}

}  // namespace

std::set<int> symbols_bound_in(const Code& loop) {
  std::set<int> symbols;
  for_each_code(loop, [&](const Code& code) {
    if (code.kind == Code::kFor || code.kind == Code::kLet) symbols.insert(code.symbol);
  });
  return symbols;
}

std::optional<Footprint> Footprint::of(const Frame& frame, const Code& loop,
                                       const std::vector<UpdateSite>& sites) {
  Footprint box(frame, sites[0].update->source->reduction.array);
  const size_t rank = box.array_->extents.size();
  const std::set<int> inner = symbols_bound_in(loop);
  std::optional<isl::set> touched;
  std::vector<std::set<Term>> fixed(rank);  // For each side, the subscripts that stay the same in the loop.
  std::vector<bool> moves(rank, false);
  for (const auto& [instance, update] : sites) {
    const Statement& statement = frame.scop.statements[instance->statement];
    if (update->nodes.empty() || !can_name_elements(*box.array_, update->type())) return std::nullopt;
    for (const Expr* node : update->nodes) {
      const Access* access = access_at(statement, node);
      if (!access) return std::nullopt;
      touched = touched ? touched->unite(access->relation.range()) : access->relation.range();
      for (size_t k = 0; k < rank; ++k) {
        const std::optional<Term> subscript = affine_subscript(frame, *instance, *access, k);
        if (!subscript && !has_declared_subscripts(*box.array_, statement.body, node)) return std::nullopt;
        if (subscript) fixed[k].insert(*subscript);
        moves[k] = moves[k] || !subscript || uses_any(*subscript, inner) || fixed[k].size() > 1;
      }
    }
  }

  const isl::set loose =
      isl::manage(isl_set_remove_divs(within_declared_extents(*box.array_, touched.value()).release()))
          .coalesce();
  for (size_t k = 0; k < rank; ++k) {
    if (!moves[k]) {
      box.sides_.push_back({*fixed[k].begin(), constant(1)});
      continue;
    }
    if (isl_set_dim_is_bounded(loose.get(), isl_dim_set, k) != isl_bool_true) return std::nullopt;
    const auto end = [&](auto extreme) {
      return value_for(isl::manage(extreme(loose.copy(), static_cast<int>(k))), frame.context,
                       frame.parameters);
    };
    const Term first = end(isl_set_dim_min);
    box.sides_.push_back(
        {first, combine(Term::kMax, {constant(1), end(isl_set_dim_max) - first + constant(1)})});
  }
  Wide known = 1;
  for (const Side& side : box.sides_) {
    known *= side.size.is_constant() ? std::min(side.size.constant, kLargestConstantBox + 1) : 1;
    if (known > kLargestConstantBox) return std::nullopt;
  }
  return box;
}

std::vector<Term> Footprint::sizes() const {
  std::vector<Term> all;
  all.reserve(sides_.size());
  for (const Side& side : sides_) all.push_back(side.size);
  return all;
}

bool Footprint::is_one_element() const {
  return std::ranges::all_of(sides_, [](const Side& side) { return side.size.is(1); });
}

Value Footprint::element(const std::vector<Term>& offsets) const {
  if (is_subscripted_as_declared(*array_)) {
    Value element = named(frame_->name_of(*array_->variable));
    for (size_t k = 0; k < sides_.size(); ++k)
      element = subscript(std::move(element), index(sides_[k].first + offsets[k]));
    return element;
  }
  Term flat = sides_[0].first + offsets[0];
  for (size_t k = 1; k < sides_.size(); ++k)
    flat = flat * value_for(array_->extents[k].value(), frame_->context, frame_->parameters) +
           sides_[k].first + offsets[k];
  return subscript(cast(pointer_to(mutable_type(*array_->element)), fragment(array_->address)), index(flat));
}

Term Footprint::position(const std::vector<Term>& offsets) const {
  Term flat = constant(0);
  for (size_t k = 0; k < sides_.size(); ++k) flat = flat * sides_[k].size + offsets[k];
  return flat;
}

Value Footprint::position(const Code& instance, const Value& node) const {
  const Access& access = *access_at(frame_->scop.statements[instance.statement], node.slot.expr);
  std::vector<Term> offsets(sides_.size(), constant(0));
  std::vector<Value> parts;  // One for each subscript that is data.
  for (size_t k = 0; k < sides_.size(); ++k) {
    if (sides_[k].size.is(1)) continue;
    const std::optional<Term> subscript = affine_subscript(*frame_, instance, access, k);
    offsets[k] = subscript.value_or(constant(0)) - sides_[k].first;
    if (subscript) continue;
    std::vector<Term> one_step(sides_.size(), constant(0));
    one_step[k] = constant(1);
    const Value& written = written_subscript(node, sides_.size() - k - 1);
    if (sides_.size() == 1 && offsets[k].is(0)) return written;
    Value part = cast(frame_->wide.as_type(), written);
    const Term stride = position(one_step);
    parts.push_back(
        stride.is(1) ? std::move(part)
                     : binary(std::move(part), Op::kMultiply, cast(frame_->wide.as_type(), index(stride))));
  }
  Value sum = index(position(offsets), parts.empty() ? nullptr : frame_->wide.as_type());
  for (Value& part : parts) sum = binary(std::move(sum), Op::kAdd, std::move(part));
  return sum;
}

}  // namespace polyplay::codegen
