#include "model/given/given_scop.h"

#include <algorithm>

#include "model/assume.h"
#include "model/given/given.h"
#include "support/limits.h"
#include "support/sorting.h"

namespace polyplay {

namespace {

std::string callee_name(const std::string& tuple) { return tuple.empty() ? "S" : tuple; }

TypePtr make_type(Type::Kind kind, int bits, const std::string& spelling) {
  return std::make_shared<Type>(Type{.kind = kind, .bits = bits, .spelling = spelling});
}

const Variable* add_variable(Program& program, const std::string& name, TypePtr type,
                             Variable::Storage storage) {
  program.names.insert(name);
  return &program.variables.emplace_back(
      Variable{name, std::move(type), storage, static_cast<int>(program.variables.size())});
}

/// The names that the user gave to the dimensions, or made-up ones, all different.
std::vector<std::string> iterator_names(const isl::set& domain, std::vector<std::string> taken) {
  std::vector<std::string> names;
  for (int k = 0; k < static_cast<int>(domain.tuple_dim()); ++k) {
    const char* own = isl_set_get_dim_name(domain.get(), isl_dim_set, k);
    std::string name = own ? own : "i" + std::to_string(k);
    std::ranges::replace(name, '\'', '_');
    while (std::ranges::count(taken, name) > 0) name += '_';
    taken.push_back(name);
    names.push_back(name);
  }
  return names;
}

Statement make_statement(Program& program, const Scop& scop, const given::Located<isl::set>& given,
                         const std::vector<std::string>& parameters) {
  const std::string callee = callee_name(given::tuple_name(given.object.space()));
  Statement statement{.name = callee, .range = given.range};
  if (std::ranges::count(scop.statements, callee, &Statement::name) > 0)
    statement.name += "_" + std::to_string(given.object.tuple_dim());
  while (std::ranges::count(scop.statements, statement.name, &Statement::name) > 0) statement.name += '_';
  const auto use_of = [](const Variable* variable) {
    return std::make_shared<Expr>(
        Expr{.kind = Expr::kVariable, .type = variable->type, .variable = variable});
  };
  Expr call{.kind = Expr::kCall, .type = make_type(Type::kVoid, 0, "void")};
  call.operands = {
      use_of(add_variable(program, callee, make_type(Type::kFunction, 0, ""), Variable::kGlobal))};

  const std::vector<std::string> names = iterator_names(given.object, parameters);
  isl_set* domain = isl_set_set_tuple_id(given.object.flatten().release(), make_id(statement.name).release());
  for (int k = 0; k < static_cast<int>(names.size()); ++k)
    domain = isl_set_set_dim_name(domain, isl_dim_set, k, names[k].c_str());
  statement.domain = isl::manage(domain);

  Body& body = statement.body;
  const isl::multi_aff iterators = statement.domain.space().identity_multi_aff_on_domain();
  for (int k = 0; k < static_cast<int>(names.size()); ++k) {
    const Variable* variable =
        add_variable(program, names[k], make_type(Type::kInteger, 32, "int"), Variable::kLocal);
    statement.iterators.push_back({names[k], variable->type, -1});
    call.operands.push_back(use_of(variable));
    body.variables.push_back(variable);
    body.bindings.push_back({variable, iterators.at(k)});
  }
  body.made = std::make_shared<Expr>(std::move(call));
  body.actions = {{Action::kEvaluate, {body.made.get()}}};
  body.names = {callee};
  return statement;
}

int array_for(Program& program, Scop& scop, const isl::space& element, SourceRange range) {
  const std::string name = given::tuple_name(element);
  if (name.empty()) given::reject(range, "An access must name its array, as in `{ S[i] -> A[i] }`.");
  const auto rank = static_cast<size_t>(isl_space_dim(element.get(), isl_dim_set));
  auto array = std::ranges::find(scop.arrays, name, &Array::name);
  if (array == scop.arrays.end()) {
    program.names.insert(name);
    scop.arrays.push_back(
        {.name = name, .element = make_type(Type::kFloating, 64, "double"), .element_bytes = 8});
    array = scop.arrays.end() - 1;
    array->extents.resize(rank);
  }
  if (array->extents.size() != rank) {
    given::reject(range, "`" + name + "` has " + std::to_string(rank) + " subscripts here, and " +
                             std::to_string(array->extents.size()) + " elsewhere.");
  }
  return static_cast<int>(array - scop.arrays.begin());
}

void add_accesses(Program& program, Scop& scop, const std::vector<isl::space>& spaces,
                  const given::Description::Accesses& accesses) {
  std::vector<isl::map> relations;
  accesses.relation.foreach_map([&](const isl::map& relation) { relations.push_back(relation); });
  sort_by(relations, [](const isl::map& relation) { return to_text(relation.space()); });
  for (const isl::map& relation : relations) {
    const isl::space from = relation.space().domain();
    const auto space = std::ranges::find_if(spaces, [&](const isl::space& own) {
      return isl_space_has_equal_tuples(own.get(), from.get()) == isl_bool_true;
    });
    if (space == spaces.end()) {
      given::reject(accesses.range, "The domain has no statement `" + callee_name(given::tuple_name(from)) +
                                        "` with " + std::to_string(relation.domain_tuple_dim()) +
                                        " iterators.");
    }
    Statement& statement = scop.statements[space - spaces.begin()];
    const int array = array_for(program, scop, relation.space().range(), accesses.range);
    const isl::map flat = relation.flatten_domain()
                              .flatten_range()
                              .set_domain_tuple(make_id(statement.name))
                              .set_range_tuple(make_id(scop.arrays[array].name));
    statement.accesses.push_back({accesses.kind, array, flat.intersect_domain(statement.domain),
                                  accesses.kind != Access::kMayWrite, accesses.range});
  }
}

void add_context(Scop& scop, const given::Description& description, const ModelOptions& options) {
  isl::space space = isl::space::unit(isl_context());
  for (const Parameter& parameter : scop.parameters) space = space.add_param(make_id(parameter.name));
  scop.assumed = isl::set::universe(space);
  scop.invalid = isl::set::empty(space);
  scop.context = scop.assumed.intersect(description.context);
  if (!scop.assumed.is_subset(scop.context))
    scop.assumptions.push_back({Assumption::kKnown, scop.context, "The context says so."});
  for (const std::string& condition : options.assume) {
    const isl::set fact = parse_assumption(condition);
    scop.context = scop.context.intersect(fact);
    if (isl_set_dim(scop.context.get(), isl_dim_param) > static_cast<int>(scop.parameters.size())) {
      throw Error(Failure::kUsage, "bad-assumption",
                  "The assumption `" + condition + "` uses a name that is not a parameter.");
    }
    scop.assumptions.push_back({Assumption::kKnown, fact, "You vouch for `" + condition + "`."});
  }
}

/// Gives each iterator the id of the loop that has its name.
void link_iterators(Scop& scop) {
  for (const PlacedLeaf& placed : leaves_of(scop.original.root)) {
    for (Iterator& iterator : scop.statements[placed.leaf->statement].iterators) {
      const auto loop = std::ranges::find(placed.loops, iterator.name, &Loop::name);
      if (loop != placed.loops.end()) iterator.loop = (*loop)->id;
    }
  }
}

constexpr std::string_view kOnlyAsGiven =
    "This schedule runs an instance more than once or adds instances, so steps cannot be applied to it.";

bool same_marks(const Loop& a, const Loop& b) {
  return a.id == b.id && a.descending == b.descending && a.coalesced == b.coalesced &&
         a.parallel == b.parallel && a.vectorize == b.vectorize && a.options.size() == b.options.size() &&
         !a.isolated && !b.isolated && !a.tile && !b.tile &&
         std::ranges::equal(a.options, b.options, [](const LoopOption& x, const LoopOption& y) {
           return x.kind == y.kind && !x.where && !y.where;
         });
}

bool same_tree(const Node& a, const Node& b) {
  if (a.loop.has_value() != b.loop.has_value() || a.leaf.has_value() != b.leaf.has_value()) return false;
  if (a.loop && b.loop && !(same_marks(*a.loop, *b.loop) && a.loop->value.plain_is_equal(b.loop->value)))
    return false;
  if (a.leaf && b.leaf &&
      isl_set_plain_is_equal(a.leaf->instances.get(), b.leaf->instances.get()) != isl_bool_true)
    return false;
  return std::ranges::equal(a.children, b.children, same_tree);
}

}  // namespace

std::string given::tuple_name(const isl::space& space) {
  const bool named = isl_space_has_tuple_name(space.get(), isl_dim_set) == isl_bool_true;
  return named ? isl_space_get_tuple_name(space.get(), isl_dim_set) : "";
}

void given::require_scheduled(const isl::union_set& domain, const isl::union_map& schedule,
                              const Description& description) {
  std::vector<std::string> missing;
  domain.intersect_params(description.context)
      .subtract(schedule.domain())
      .foreach_set([&](const isl::set& instances) {
        if (!instances.is_empty()) missing.push_back(to_text(instances.coalesce()));
      });
  if (missing.empty()) return;
  reject(description.schedule_range, "The schedule gives no time to `" + std::ranges::min(missing) + "`.");
}

Model given::build_scop(Program& program, const Description& description,
                        const std::vector<std::string>& parameters, const ModelOptions& options) {
  if (description.domains.size() > limits::kStatements) {
    throw Error(Failure::kLimit, "statement-limit",
                "There are more than " + std::to_string(limits::kStatements) + " statements.");
  }
  Model model{.warnings = description.warnings};
  Scop& scop = model.regions.emplace_back();
  for (const std::string& name : parameters) {
    program.names.insert(name);
    scop.parameters.push_back({name, name, make_type(Type::kInteger, 32, "int")});
  }
  add_context(scop, description, options);

  std::vector<isl::space> spaces;
  for (const Located<isl::set>& domain : description.domains) {
    if (isl_set_is_params(domain.object.get()) == isl_bool_true) {
      reject(domain.range, "A domain needs a statement, as in `[n] -> { S[i] : 0 <= i < n }`.");
    }
    spaces.push_back(domain.object.space());
    scop.statements.push_back(make_statement(program, scop, domain, parameters));
  }
  for (const Access::Kind kind : {Access::kRead, Access::kWrite, Access::kMayWrite}) {
    for (const Description::Accesses& accesses : description.accesses) {
      if (accesses.kind == kind) add_accesses(program, scop, spaces, accesses);
    }
  }

  const GivenSchedule& schedule = description.schedule;
  const bool exact = has_loops(schedule);
  scop.given = description.verbatim || !exact || schedule.options ? schedule : GivenSchedule{};
  if (!exact) {
    model.warnings.push_back({Severity::kWarning,
                              "schedule-as-given",
                              std::string(kOnlyAsGiven),
                              description.schedule_range,
                              {"The code follows it, but dependences and plots show each statement in the "
                               "order of its iterators."}});
  }
  scop.original.root = to_loops(exact ? schedule : GivenSchedule{}, scop, spaces);
  link_iterators(scop);
  return model;
}

bool uses_given_schedule(const Scop& scop, const Schedule& schedule) {
  if (!scop.given || (!scop.given->tree && !scop.given->map)) return false;
  if (schedule.buffers.empty() && same_tree(scop.original.root, schedule.root)) return true;
  if (!given::has_loops(*scop.given))
    throw Error(Failure::kUsage, "schedule-as-given", std::string(kOnlyAsGiven));
  return false;
}

int given_statement(const Scop& scop, const std::string& callee, int arguments) {
  for (const std::string& name :
       {callee_name(callee), callee_name(callee) + "_" + std::to_string(arguments)}) {
    const auto found = std::ranges::find(scop.statements, name, &Statement::name);
    if (found != scop.statements.end() && static_cast<int>(found->iterators.size()) == arguments) {
      return static_cast<int>(found - scop.statements.begin());
    }
  }
  return -1;
}

}  // namespace polyplay
