#include "codegen/analysis/elements.h"

#include <algorithm>

#include "codegen/analysis/trees.h"

namespace polyplay::codegen {

namespace {

bool is_plain_number(const Type& type) {
  return (type.is_integer() || type.kind == Type::kFloating) && !type.is_volatile && !type.spelling.empty();
}

bool may_take_address(const Expr& expr) { return expr.op == Op::kAddressOf || expr.kind == Expr::kOpaque; }

/// Whether each evaluation of `whole` evaluates `part`.
bool always_reaches(const Expr& whole, const Expr* part) {
  if (&whole == part) return true;
  const bool chooses = whole.kind == Expr::kConditional || is_logical(whole.op);
  if (chooses) return always_reaches(*whole.operands[0], part);
  return std::ranges::any_of(whole.operands,
                             [&](const ExprPtr& inner) { return always_reaches(*inner, part); });
}

class ElementFinder {
 public:
  ElementFinder(const Frame& frame, int statement)
      : frame_(frame),
        statement_(frame.scop.statements[statement]),
        body_(statement_.body),
        trees_(trees_of(frame.program.sources, statement_)) {
    is_plain_ = body_.is_simple && body_.effect && !has_part(*body_.effect, may_take_address) &&
                shows_all_uses(frame.program.sources, body_) &&
                std::ranges::none_of(body_.hidden, [&](const Variable* variable) {
                  return body_.binding_of(variable) || frame.is_local(variable) ||
                         std::ranges::any_of(frame.scop.arrays, [&](const Array& array) {
                           return array.variable == variable && array.is_scalar() && is_written(variable, -1);
                         });
                });
  }

  Element in_cells(const BufferLayout& cells, int first_access) const {
    const Array& scalar = frame_.scop.arrays[cells.array];
    Element element{
        .array = cells.array, .relation = statement_.accesses[first_access].relation, .access = first_access};
    bool certain = is_plain_ && is_plain_number(*scalar.variable->type);
    for (const Access& access : statement_.accesses) {
      if (access.array != cells.array) continue;
      (access.kind == Access::kRead ? element.reads : element.writes) = true;
      certain = certain && access.kind != Access::kMayWrite &&
                statement_.domain.is_subset(access.relation.domain());
    }
    if (!certain) return element;
    for_each_part(*body_.effect, [&](const Expr& part) {
      if (part.variable == scalar.variable) element.nodes.push_back(&part);
    });
    element.type = scalar.variable->type;
    return element;
  }

  /// Accesses that are written alike are one element.
  void add_subscripted(std::vector<Element>& elements) const {
    std::vector<std::pair<std::vector<const Expr*>, std::vector<const Access*>>> alike;
    for (const Access& access : statement_.accesses) {
      if (frame_.scop.arrays[access.array].is_scalar()) continue;
      std::vector<const Expr*> nodes = nodes_of(access);
      const auto same = std::ranges::find_if(alike, [&](const auto& group) {
        return group.first == nodes && group.second[0]->array == access.array;
      });
      if (nodes.empty()) {
        elements.push_back(opaque(access));
      } else if (same == alike.end()) {
        alike.emplace_back(std::move(nodes), std::vector{&access});
      } else {
        same->second.push_back(&access);
      }
    }
    for (const auto& [nodes, accesses] : alike) add_alike(nodes, accesses, elements);
  }

 private:
  int index_of(const Access& access) const { return static_cast<int>(&access - statement_.accesses.data()); }

  Element opaque(const Access& access) const {
    return {
        access.array,    nullptr, access.relation, access.kind == Access::kRead, access.kind != Access::kRead,
        index_of(access)};
  }

  void add_alike(const std::vector<const Expr*>& nodes, const std::vector<const Access*>& accesses,
                 std::vector<Element>& elements) const {
    const auto is_certain = [&](const Access* access) {
      return access->exact && always_reaches(*body_.effect, access->expr);
    };
    const auto writes = [](const Access* access) { return access->kind != Access::kRead; };
    const auto certain = std::ranges::find_if(accesses, is_certain);
    if (certain == accesses.end() || !(*certain)->relation.is_single_valued() ||
        std::ranges::any_of(accesses, [&](const Access* one) { return writes(one) && !is_certain(one); })) {
      for (const Access* access : accesses) elements.push_back(opaque(*access));
      return;
    }
    const Access& access = **certain;
    Element element{access.array, nullptr, access.relation};
    element.reads = !std::ranges::all_of(accesses, writes);
    element.writes = std::ranges::any_of(accesses, writes);
    element.access = index_of(access);
    element.nodes = nodes;
    // The first node is the one that is loaded and stored. Another's cell may be right only where it is
    // evaluated.
    const auto own = std::ranges::find(element.nodes, access.expr);
    if (own != element.nodes.end()) std::iter_swap(element.nodes.begin(), own);
    element.type = access.expr->type;
    const isl::pw_multi_aff function = access.relation.as_pw_multi_aff();
    for (int k = 0; k < static_cast<int>(access.relation.range_tuple_dim()); ++k)
      element.subscripts.emplace_back(function.at(k), statement_.domain);
    elements.push_back(std::move(element));
  }

  /// Whether the region writes to the variable, or to what it points at, other than to the array `except`.
  bool is_written(const Variable* variable, int except) const {
    return std::ranges::any_of(frame_.scop.statements, [&](const Statement& statement) {
      return std::ranges::any_of(statement.accesses, [&](const Access& access) {
        return access.kind != Access::kRead && access.array != except &&
               frame_.scop.arrays[access.array].variable == variable;
      });
    });
  }

  /// Whether it is an element of a variable, and means the same before the statement as in it.
  bool can_move(const Expr& element, int array) const {
    const Expr* base = &element;
    while (base->kind == Expr::kSubscript) base = &without_conversions(*base->operands[0]);
    bool can = base->kind == Expr::kVariable;
    for_each_part(element, [&](const Expr& part) {
      if (part.kind == Expr::kVariable && !body_.binding_of(part.variable))
        can &= !is_written(part.variable, &part == base ? array : -1);
    });
    return can;
  }

  std::vector<const Expr*> nodes_of(const Access& access) const {
    const Expr* expr = access.expr;
    if (frame_.scop.arrays[access.array].has_untested_overlap) return {};
    if (!is_plain_ || !expr || expr->kind != Expr::kSubscript || !is_plain_number(*expr->type) ||
        may_have_effect(*expr) || !can_move(*expr, access.array) ||
        size_in_bytes(*expr->type) != frame_.scop.arrays[access.array].element_bytes)
      return {};
    return replaceable_copies(trees_, *expr);
  }

  const Frame& frame_;
  const Statement& statement_;
  const Body& body_;
  std::vector<Value> trees_;
  bool is_plain_ = false;  ///< The text shows each use of memory for what it is.
};

}  // namespace

const std::vector<Element>& Elements::of(const Code& instance) {
  const auto [known, is_new] = found_.try_emplace({instance.statement, instance.leaf});
  std::vector<Element>& elements = known->second;
  if (!is_new) return elements;
  const ElementFinder finder(frame_, instance.statement);
  for (const CellUse& use : instance.cells) {
    const BufferLayout& cells = cells_[use.buffer];
    if (frame_.scop.arrays[cells.array].is_scalar() && !cells.is_variable() &&
        std::ranges::count(elements, cells.array, &Element::array) == 0)
      elements.push_back(finder.in_cells(cells, use.access));
  }
  finder.add_subscripted(elements);
  for (Element& element : elements) {
    const CellUse* use = cell_for(instance, element.access);
    if (!use) continue;
    element.cells = &cells_[use->buffer];
    element.relation = element.cells->buffer->cells.at({instance.statement, element.access});
    element.subscripts.clear();
    // A store from a variable would not set the cell's flag.
    if (!element.cells->flags.empty()) element.nodes.clear();
  }
  std::erase_if(elements,
                [](const Element& element) { return element.cells && element.cells->is_variable(); });
  return elements;
}

}  // namespace polyplay::codegen
