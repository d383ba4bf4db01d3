#include "codegen/passes/elements.h"

#include <algorithm>
#include <span>

#include "codegen/print/c_text.h"

namespace polyplay::codegen {

namespace {

bool is_plain_number(const Type& type) {
  return (type.is_integer() || type.kind == Type::kFloating) && !type.is_volatile && !type.spelling.empty();
}

bool may_take_address(const Expr& expr) {
  return (expr.kind == Expr::kUnary && expr.text == "&") || expr.kind == Expr::kOpaque;
}

/// Whether each evaluation of `whole` evaluates `part`.
bool always_reaches(const Expr& whole, const Expr* part) {
  if (&whole == part) return true;
  const bool chooses = whole.kind == Expr::kConditional ||
                       (whole.kind == Expr::kBinary && (whole.text == "&&" || whole.text == "||"));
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
        tokens_(tokens_of(body_.text)) {
    is_plain_ = body_.is_simple && body_.effect && !has_part(*body_.effect, may_take_address) &&
                std::ranges::count(tokens_, "#", &Token::text) == 0 &&
                std::ranges::none_of(body_.hidden, [&](const Variable* variable) {
                  return binding_of(body_, variable) || is_written(variable, -1);
                });
  }

  Element in_cells(const Cells& cells, const std::vector<InstanceFunction>& index) const {
    const Array& scalar = frame_.scop.arrays[cells.array];
    Element element{cells.array, &cells, cells.cell.intersect_domain(statement_.domain.space()).as_map()};
    bool certain = is_plain_ && is_plain_number(*scalar.variable->type);
    for (const Access& access : statement_.accesses) {
      if (access.array != cells.array) continue;
      (access.kind == Access::kRead ? element.reads : element.writes) = true;
      certain = certain && access.kind != Access::kMayWrite &&
                statement_.domain.is_subset(access.relation.domain());
    }
    if (!certain) return element;
    for (const Body::Mention& mention : body_.mentions) {
      if (mention.variable == scalar.variable)
        element.spans.push_back(
            {mention.offset, mention.offset + static_cast<int>(scalar.variable->name.size())});
    }
    element.type = scalar.variable->type;
    element.subscripts = index;
    return element;
  }

  /// Accesses that are written alike are one element.
  void add_subscripted(std::vector<Element>& elements) const {
    std::map<std::pair<int, int>, std::vector<const Access*>> alike;  // By array and first place in the text.
    for (const Access& access : statement_.accesses) {
      if (frame_.scop.arrays[access.array].is_scalar()) continue;
      const std::vector<TextSpan> spans = spans_of(access);
      if (spans.empty()) {
        elements.push_back(opaque(access));
      } else {
        alike[{access.array, spans[0].begin}].push_back(&access);
      }
    }
    for (const auto& [place, accesses] : alike) add_alike(accesses, elements);
  }

 private:
  static Element opaque(const Access& access) {
    return {access.array, nullptr, access.relation, access.kind == Access::kRead,
            access.kind != Access::kRead};
  }

  void add_alike(const std::vector<const Access*>& accesses, std::vector<Element>& elements) const {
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
    element.spans = spans_of(access);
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

  /// Whether the text starts with a variable, and means the same before the statement as in it.
  bool can_move(TextSpan span, int array) const {
    return std::ranges::count(body_.mentions, span.begin, &Body::Mention::offset) > 0 &&
           std::ranges::none_of(body_.mentions, [&](const Body::Mention& mention) {
             return span.begin <= mention.offset && mention.offset < span.end &&
                    !binding_of(body_, mention.variable) &&
                    is_written(mention.variable, mention.offset == span.begin ? array : -1);
           });
  }

  /// Each place where the access's own tokens stand.
  std::vector<TextSpan> spans_of(const Access& access) const {
    const Expr* expr = access.expr;
    if (!is_plain_ || !expr || expr->kind != Expr::kSubscript || !is_plain_number(*expr->type) ||
        may_have_effect(*expr) ||
        size_in_bytes(*expr->type) != frame_.scop.arrays[access.array].element_bytes)
      return {};
    const std::string text =
        body_.is_spelled ? std::string(frame_.program.sources.text(expr->range)) : to_c(*expr);
    const std::vector<Token> wanted = tokens_of(text);
    if (wanted.size() < 4 || wanted[1].text != "[" || wanted.back().text != "]") return {};
    std::vector<TextSpan> spans;
    for (auto at = tokens_.begin(); std::ssize(wanted) <= tokens_.end() - at; ++at) {
      const std::span<const Token> here(at, wanted.size());
      if (!std::ranges::equal(here, wanted, {}, &Token::text, &Token::text)) continue;
      spans.push_back({here.front().offset, here.back().end()});
      if (!can_move(spans.back(), access.array)) return {};
    }
    return spans;
  }

  const Frame& frame_;
  const Statement& statement_;
  const Body& body_;
  std::vector<Token> tokens_;
  bool is_plain_ = false;  ///< The text shows each use of memory for what it is.
};

}  // namespace

std::vector<Element> elements_of(const Frame& frame, const std::vector<Cells>& cells, int statement) {
  const ElementFinder finder(frame, statement);
  std::vector<Element> elements;
  for (const Cells& storage : cells) {
    if (!storage.coordinates.contains(statement)) continue;
    Element element = finder.in_cells(storage, storage.coordinates.at(statement));
    if (element.reads || element.writes) elements.push_back(std::move(element));
  }
  finder.add_subscripted(elements);
  return elements;
}

}  // namespace polyplay::codegen
