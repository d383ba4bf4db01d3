#include "model/statements/statements.h"

#include <algorithm>

#include "support/limits.h"
#include "support/sorting.h"

namespace polyplay::model {
namespace {

std::string label_of(const Candidate& candidate) {
  if (candidate.box != nullptr) {
    const Run source = candidate.box->source;
    return source.empty() || source[0].kind == Construct::kEmpty ? "" : source[0].label;
  }
  return candidate.items[0]->instruction != nullptr ? candidate.items[0]->instruction->label : "";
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
isl::set possible_part(Parameters& parameters, const isl::set& domain) {
  if (domain.n_basic_set() <= 1) return domain.is_empty() ? isl::set::empty(domain.space()) : domain;
  isl::set kept = isl::set::empty(domain.space());
  domain.foreach_basic_set([&](const isl::basic_set& piece) {
    if (parameters.is_possible(piece)) kept = kept.unite(piece);
  });
  return kept.coalesce();
}

class StatementBuilder {
 public:
  StatementBuilder(const Analyses& in, Candidates candidates, Parameters& parameters, NameSupply& names)
      : in_(in), parameters_(parameters), names_(names), result_{.candidates = std::move(candidates)} {}

  ScheduledStatements run() {
    std::vector<Candidate*> by_place;
    for (Candidate& candidate : result_.candidates) {
      if (candidate.runs) by_place.push_back(&candidate);
    }
    if (std::ssize(by_place) > limits::kStatements) throw too_many_statements(in_.scope.range);
    sort_by(by_place, [&](const Candidate* candidate) {
      return std::pair(candidate->range.begin, candidate - result_.candidates.data());
    });
    std::set<std::string> labels;
    for (const Candidate* candidate : by_place) labels.insert(label_of(*candidate));
    for (size_t place = 0; place < by_place.size(); ++place) {
      Candidate& candidate = *by_place[place];
      const isl::set domain = possible_part(parameters_, in_.domains.of(candidate.node));
      if (domain.is_empty()) continue;
      std::string name = isl_name(label_of(candidate));
      if (name.empty()) {
        for (name = "S" + std::to_string(place); labels.contains(name);) name += "_";
      }
      candidate.statement = static_cast<int>(result_.statements.size());
      result_.statements.push_back({.name = name,
                                    .domain = domain,
                                    .boxed = candidate.box != nullptr || !candidate.tests.empty(),
                                    .range = candidate.range});
    }
    for (const Candidate& candidate : result_.candidates) {
      if (candidate.statement != kNone) place(candidate);
    }
    return std::move(result_);
  }

 private:
  Loop make_loop(LoopId id) {
    const Induction& induction = in_.trace.inductions[id];
    Loop loop{.id = static_cast<int>(iterators_.size()),
              .value = isl::manage(isl_union_pw_aff_empty_ctx(isl_context().get())),
              .descending = induction.step < 0,
              .step = static_cast<long long>(magnitude(induction.step)),
              .range = in_.trace.inductions[id].range};
    loop.name = induction.variable != nullptr ? induction.variable->name
                                              : names_.fresh("c" + std::to_string(loop.id));
    Iterator iterator{.name = loop.name, .loop = loop.id};
    if (!induction.counts) {
      iterator.type = induction.variable->type;
    } else if (induction.variable != nullptr) {
      iterator.name = names_.fresh(loop.name + "_count");
    }
    iterators_[id] = iterator;
    return loop;
  }

  void place(const Candidate& candidate) {
    Statement& statement = result_.statements[candidate.statement];
    std::vector<Loop*> path;
    Node* parent = &result_.original.root;
    for (const LoopId loop : loops_around(in_.flow, candidate.node)) {
      if (!iterators_.contains(loop)) parent->children.push_back({.loop = make_loop(loop)});
      parent = &parent->children.back();
      path.push_back(&*parent->loop);
      Iterator iterator = iterators_.at(loop);
      if (std::ranges::count(statement.iterators, iterator.name, &Iterator::name) > 0) {
        iterator.name = iterators_.at(loop).name = names_.fresh(iterator.name);
      }
      statement.iterators.push_back(iterator);
    }
    isl_set* domain = simplest(parameters_.tidy(statement.domain)).release();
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
    parent->children.push_back({.leaf = Leaf{candidate.statement, statement.domain}});
  }

  const Analyses& in_;
  Parameters& parameters_;
  NameSupply& names_;
  ScheduledStatements result_;
  std::map<LoopId, Iterator> iterators_;
};

}  // namespace

OrRefinements<ScheduledStatements> build_statements(const Analyses& in, Candidates candidates,
                                                    Parameters& parameters, NameSupply& names) {
  ScheduledStatements built = StatementBuilder(in, std::move(candidates), parameters, names).run();
  const auto is_loop = [](const Node& child) { return child.loop.has_value(); };
  const bool needs_loop = !in.flow.loops.empty() || !in.scope.is_marked;
  if (needs_loop ? std::ranges::any_of(built.original.root.children, is_loop) : !built.statements.empty())
    return built;
  if (!in.trace.refinements.keeps_assignments) return Refinements{.keeps_assignments = true};
  throw Error(Failure::kInput, "no-loop",
              needs_loop ? "No statement runs in a loop here." : "No statement runs here.", in.scope.range);
}

}  // namespace polyplay::model
