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

}  // namespace

void build_statements(Region& region) { StatementBuilder(region).run(); }

}  // namespace polyplay::model
