// Statements, their names and domains, and the original schedule: the loop tree with its nodes in order.
#include <algorithm>

#include "model/region.h"
#include "support/limits.h"
#include "support/sorting.h"

namespace polyplay::model {
namespace {

std::string label_of(const Unit& unit) {
  if (unit.box != nullptr) {
    const Run source = unit.box->source;
    return source.empty() || source[0].kind == Construct::kEmpty ? "" : source[0].label;
  }
  return unit.items[0]->instruction != nullptr ? unit.items[0]->instruction->label : "";
}

/// Outermost first.
std::vector<LoopId> loops_around(const Flow& flow, NodeId node) {
  std::vector<LoopId> loops;
  for (LoopId loop = flow.nodes[node].loop; loop != kNone; loop = flow.loops[loop].parent)
    loops.push_back(loop);
  std::ranges::reverse(loops);
  return loops;
}

/// Subtracting residues leaves inequalities between floors, which are often one equality.
isl::set simplest(const isl::set& domain) {
  isl::set plain = isl::manage(isl_set_remove_redundancies(domain.copy()));
  if (!plain.involves_locals()) return plain;
  isl::set other = isl::manage(isl_set_remove_redundancies(plain.detect_equalities().coalesce().release()));
  return to_text(other).size() < to_text(plain).size() ? other : plain;
}

/// Without the pieces that no parameter values have.
isl::set possible_part(Region& region, const isl::set& domain) {
  if (domain.n_basic_set() <= 1) return domain.is_empty() ? isl::set::empty(domain.space()) : domain;
  isl::set kept = isl::set::empty(domain.space());
  domain.foreach_basic_set([&](const isl::basic_set& piece) {
    if (region.parameters.is_possible(piece)) kept = kept.unite(piece);
  });
  return kept.coalesce();
}

class StatementBuilder {
 public:
  explicit StatementBuilder(Region& region) : region_(region), scop_(region.scop) {}

  void run() {
    std::vector<Unit*> by_place;
    for (Unit& unit : region_.units) {
      if (unit.runs) by_place.push_back(&unit);
    }
    if (std::ssize(by_place) > limits::kStatements) throw too_many_statements(region_.scope.range);
    sort_by(by_place,
            [&](const Unit* unit) { return std::pair(unit->range.begin, unit - region_.units.data()); });
    std::set<std::string> labels;
    for (const Unit* unit : by_place) labels.insert(label_of(*unit));
    for (size_t place = 0; place < by_place.size(); ++place) {
      Unit& unit = *by_place[place];
      const isl::set domain = possible_part(region_, region_.domains.of(unit.node));
      if (domain.is_empty()) continue;
      std::string name = isl_name(label_of(unit));
      if (name.empty()) {
        for (name = "S" + std::to_string(place); labels.contains(name);) name += "_";
      }
      unit.statement = static_cast<int>(scop_.statements.size());
      scop_.statements.push_back(
          {.name = name, .domain = domain, .boxed = unit.box != nullptr, .range = unit.range});
    }
    for (const Unit& unit : region_.units) {
      if (unit.statement != kNone) place(unit);
    }
  }

 private:
  Loop make_loop(LoopId id) {
    const Induction& induction = region_.trace.inductions[id];
    Loop loop{.id = static_cast<int>(iterators_.size()),
              .value = isl::manage(isl_union_pw_aff_empty_ctx(isl_context().get())),
              .descending = induction.step < 0,
              .step = static_cast<long long>(magnitude(induction.step)),
              .range = region_.loop_range(id)};
    loop.name = induction.variable != nullptr ? induction.variable->name
                                              : region_.fresh_name("c" + std::to_string(loop.id));
    Iterator iterator{.name = loop.name, .loop = loop.id};
    if (!induction.counts) {
      iterator.type = induction.variable->type;
    } else if (induction.variable != nullptr) {
      iterator.name = region_.fresh_name(loop.name + "_count");
    }
    iterators_[id] = iterator;
    return loop;
  }

  void place(const Unit& unit) {
    Statement& statement = scop_.statements[unit.statement];
    std::vector<Loop*> path;
    Node* parent = &scop_.original.root;
    for (const LoopId loop : loops_around(region_.flow, unit.node)) {
      if (!iterators_.contains(loop)) parent->children.push_back({.loop = make_loop(loop)});
      parent = &parent->children.back();
      path.push_back(&*parent->loop);
      Iterator iterator = iterators_.at(loop);
      if (std::ranges::count(statement.iterators, iterator.name, &Iterator::name) > 0) {
        iterator.name = iterators_.at(loop).name = region_.fresh_name(iterator.name);
      }
      statement.iterators.push_back(iterator);
    }
    isl_set* domain = simplest(region_.parameters.tidy(statement.domain)).release();
    for (size_t k = 0; k < path.size(); ++k) {
      domain = isl_set_set_dim_id(domain, isl_dim_set, k,
                                  make_id(isl_name(statement.iterators[k].name)).release());
    }
    statement.domain = isl::manage(isl_set_set_tuple_id(domain, make_id(statement.name).release()));
    const isl::multi_aff identity = isl::multi_aff::identity_on_domain(statement.domain.space());
    for (size_t k = 0; k < path.size(); ++k) {
      const isl::aff own = identity.at(static_cast<int>(k));
      const isl::union_pw_aff time = isl::pw_aff(path[k]->descending ? own.neg() : own);
      isl::union_pw_aff& value = path[k]->value;
      value = isl::manage(isl_union_pw_aff_union_add(value.release(), time.copy()));
    }
    parent->children.push_back({.leaf = Leaf{unit.statement, statement.domain}});
  }

  Region& region_;
  Scop& scop_;
  std::map<LoopId, Iterator> iterators_;
};

bool is_same(const Expr& a, const Expr& b) { return to_c(without_casts(a)) == to_c(without_casts(b)); }

/// The value without implicit conversions that keep to one kind of number.
const Expr& plain(const Expr& expr) {
  const bool is_plain =
      expr.kind == Expr::kCast && expr.implicit && expr.type->kind == expr.operands[0]->type->kind;
  return is_plain ? plain(*expr.operands[0]) : expr;
}

/// Whether `target` is one of the operands of a chain of `op`, added and not subtracted.
bool is_operand(const Expr& target, const Expr& chain, const std::string& op) {
  const Expr& value = plain(chain);
  if (value.kind == Expr::kCast) return false;
  if (is_same(value, target)) return true;
  if (value.kind != Expr::kBinary || (value.text != op && (op != "+" || value.text != "-"))) return false;
  return is_operand(target, *value.operands[0], op) ||
         (value.text == op && is_operand(target, *value.operands[1], op));
}

}  // namespace

void build_statements(Region& region) { StatementBuilder(region).run(); }

std::optional<std::string> reduction_operator(const Item& item) {
  const Expr& expr = *item.expr;
  if (expr.kind != Expr::kAssign && expr.kind != Expr::kIncrement) return std::nullopt;
  const Expr& target = *expr.operands[0];
  if (target.type->kind != Type::kInteger && target.type->kind != Type::kFloating) return std::nullopt;
  if (expr.kind == Expr::kIncrement) return "+";
  const auto associative = [](const std::string& op) -> std::optional<std::string> {
    if (op == "+" || op == "-") return "+";
    return op == "*" || op == "&" || op == "|" || op == "^" ? std::optional(op) : std::nullopt;
  };
  const Expr& value = plain(*expr.operands[1]);
  if (expr.text != "=") {
    if (expr.operands[1]->type->kind != target.type->kind) return std::nullopt;
    return associative(expr.text.substr(0, expr.text.size() - 1));
  }
  if (value.kind == Expr::kBinary) {
    const std::optional<std::string> op = associative(value.text);
    return op && is_operand(target, value, *op) ? op : std::nullopt;
  }
  if (value.type->bits > target.type->bits && target.type->is_integer()) return std::nullopt;
  if (value.kind == Expr::kCall && value.operands.size() == 3 && callee_of(value) != nullptr) {
    const std::string& name = callee_of(value)->name;
    const bool is_known = name == "fmin" || name == "fmax" || name == "fminf" || name == "fmaxf";
    if (is_known && (is_same(*value.operands[1], target) || is_same(*value.operands[2], target)))
      return name.substr(1, 3);
  }
  if (value.kind == Expr::kConditional) {
    const Expr& test = *value.operands[0];
    const Expr& then = *value.operands[1];
    const Expr& otherwise = *value.operands[2];
    const bool compares = test.kind == Expr::kBinary &&
                          (test.text == "<" || test.text == "<=" || test.text == ">" || test.text == ">=");
    if (!compares || is_same(then, target) == is_same(otherwise, target)) return std::nullopt;
    const bool in_order = is_same(*test.operands[0], then) && is_same(*test.operands[1], otherwise);
    if (!in_order && !(is_same(*test.operands[1], then) && is_same(*test.operands[0], otherwise)))
      return std::nullopt;
    const Expr& other = is_same(then, target) ? otherwise : then;
    bool is_apart = true;
    for_each_expr(other,
                  [&](const Expr& part) { is_apart &= part.kind == Expr::kCast || !is_same(part, target); });
    if (is_apart) return (test.text[0] == '<') == in_order ? "min" : "max";
  }
  return std::nullopt;
}

}  // namespace polyplay::model
