// Reads the scop form of the JSON Program.
//
// Domains and the schedule are taken as they are given. Each statement's "do" is printed into a C function,
// with its iterators declared before it, and read back: that checks its names and types, shows what it
// touches, and gives code generation a file to splice into.
#include <algorithm>

#include "frontend/json/json_program.h"
#include "model/given/given.h"
#include "model/given/given_accesses.h"
#include "model/given/given_scop.h"
#include "support/sorting.h"

namespace polyplay {

namespace {

given::Notation notation_of(const JsonValue& value) { return {value.as_string(), value.text_range()}; }

/// A tuple without a name takes the statement's.
void describe_statement(const JsonValue& statement, given::Parser& parser, given::Description& description) {
  statement.allow_keys({"name", "domain", "reads", "writes", "mayWrites", "do"});
  const JsonValue& text = statement.at("domain");
  const isl::union_set all = parser.set(notation_of(text));
  if (!all.isa_set()) text.fail("must be a set of one statement's instances, and not an empty one");
  isl::set domain = all.as_set();
  const std::string tuple = given::tuple_name(domain.space());
  const JsonValue* name = statement.find("name");
  if (name && !tuple.empty() && name->as_string() != tuple)
    name->fail("must be `" + tuple + "`, as in the domain");
  if (isl_set_is_params(domain.get()) == isl_bool_true)
    text.fail("must have a tuple, as in `{ S[i] : 0 <= i < n }`");
  if (isl_set_is_bounded(domain.get()) != isl_bool_true) text.fail("must bound each iterator on both sides");
  const std::string own = name            ? name->as_string()
                          : tuple.empty() ? "S" + std::to_string(description.domains.size())
                                          : tuple;
  if (tuple.empty()) domain = isl::manage(isl_set_set_tuple_id(domain.release(), make_id(own).release()));
  for (const given::Located<isl::set>& other : description.domains) {
    if (given::tuple_name(other.object.space()) == own)
      text.fail("names the statement `" + own + "` a second time");
  }
  description.domains.push_back({domain, statement.range});

  for (const auto& [key, kind] :
       {std::pair{"reads", Access::kRead}, {"writes", Access::kWrite}, {"mayWrites", Access::kMayWrite}}) {
    for (const JsonValue& access : statement.list(key)) {
      isl::union_map relation = isl::union_map::empty(isl_context());
      parser.map(notation_of(access)).foreach_map([&](const isl::map& part) {
        const std::string from = given::tuple_name(part.space().domain());
        if (!from.empty() && from != own) access.fail("must map the instances of `" + own + "`");
        relation = relation.unite(from.empty() ? part.set_domain_tuple(make_id(own)) : part);
      });
      description.accesses.push_back({kind, relation, access.text_range()});
    }
  }
}

void describe_order(const JsonValue& root, given::Parser& parser, given::Description& description) {
  if (const JsonValue* context = root.find("context"))
    description.context = parser.context(notation_of(*context));
  isl::union_set domain = isl::union_set::empty(isl_context());
  for (const given::Located<isl::set>& own : description.domains) domain = domain.unite(own.object);
  GivenSchedule& schedule = description.schedule;
  if (const JsonValue* order = root.find("schedule")) {
    description.schedule_range = order->text_range();
    if (given::is_tree(order->as_string())) {
      const isl::schedule tree = parser.tree(notation_of(*order));
      schedule.tree = isl::manage(isl_schedule_intersect_domain(tree.copy(), domain.copy()));
      given::check_options(description, order->text_range());
      given::require_scheduled(domain, isl::union_map::from_domain(tree.domain()), description);
      description.verbatim = true;
    } else {
      schedule.map = parser.map(notation_of(*order)).intersect_domain(domain);
      given::require_scheduled(domain, *schedule.map, description);
    }
    if (!given::has_loops(schedule)) order->fail("must give each instance one time, and add no instances");
  }
  if (const JsonValue* options = root.find("options")) {
    if (const isl::union_map map = parser.map(notation_of(*options)); !map.is_empty()) schedule.options = map;
    given::check_options(description, options->text_range());
  }
  given::pad_times(schedule);
}

/// Prints the function, and sets each statement's range to its text there.
SourceFile print_function(const Program& program, const JsonValue& root, Scop& scop) {
  JsonFrame frame = print_json_frame(program.sources, root);
  SourceFile file{program.sources.file(0).name + ".c", frame.before, std::move(frame.derivations)};
  const int c_file = program.sources.size();
  const auto here = [&] { return static_cast<int>(file.text.size()); };
  const std::vector<JsonValue>& statements = root.at("statements").as_array();
  for (size_t k = 0; k < statements.size(); ++k) {
    const Statement& statement = scop.statements[k];
    if (statements[k].find("do") || frame.before.find(" " + statement.name + "(") != std::string::npos)
      continue;
    std::string parameters;
    for (size_t count = 0; count < statement.iterators.size(); ++count)
      parameters += count == 0 ? "int" : ", int";
    file.text += "  void " + statement.name + "(" + (parameters.empty() ? "void" : parameters) + ");\n";
  }
  scop.placement.range = {c_file, here() + 2, 0};
  for (size_t k = 0; k < statements.size(); ++k) {
    Statement& statement = scop.statements[k];
    const int start = here();
    file.text += "  { ";
    for (const Iterator& iterator : statement.iterators) file.text += "int " + iterator.name + "; ";
    const JsonValue* action = statements[k].find("do");
    const std::string text =
        action ? checked_expression(*action) + ";" : to_c(program.sources, statement.body);
    statement.range = {c_file, here(), here() + static_cast<int>(text.size()) - 1};
    if (action)
      file.derivations.push_back({statement.range.begin, statement.range.end, action->text_range()});
    file.text += text + " }\n";
    file.derivations.push_back({start, here(), statements[k].range});
  }
  scop.placement.range.end = here() - 1;
  file.text += frame.after;
  return file;
}

/// The expression that the function has for this statement's "do".
const Expr* action_at(const Function& function, SourceRange range) {
  for (const Block& block : function.blocks) {
    for (const Instruction& instruction : block.instructions) {
      if (instruction.effect && range.contains(instruction.range)) return instruction.effect.get();
    }
  }
  throw Error(Failure::kInput, "unknown-access", "This \"do\" is not an expression that can be modelled.",
              range);
}

void give_body(const Sources& sources, const Expr& action, Statement& statement) {
  Body& body = statement.body = {{{Action::kEvaluate, {&action}, statement.range}}};
  find_uses(sources, body, [](const Variable*) { return false; });
  const isl::multi_aff iterators = statement.domain.space().identity_multi_aff_on_domain();
  for (const Variable* variable : body.variables) {
    const auto iterator = std::ranges::find(statement.iterators, variable->name, &Iterator::name);
    if (iterator != statement.iterators.end())
      body.bindings.push_back(
          {variable, iterators.at(static_cast<int>(iterator - statement.iterators.begin()))});
  }
}

}  // namespace

bool is_json_scop(const std::string& text) {
  if (text.find("\"statements\"") == std::string::npos) return false;
  Sources sources;
  try {
    const JsonValue root = parse_json(sources, sources.add({"", text, {}}));
    return root.kind == JsonValue::kObject && root.find("statements") != nullptr;
  } catch (const Error&) {
    return false;  // read_json reports it.
  }
}

Model read_json_scop(Program& program, const ReadOptions& reading, const ModelOptions& options) {
  const JsonValue root = parse_json(program.sources, 0);
  print_json_frame(program.sources, root);
  given::Parser parser;
  for (const JsonValue& parameter : root.list("parameters")) {
    parser.declare((parameter.kind == JsonValue::kObject ? parameter.at("name") : parameter).as_string());
  }
  const size_t listed = parser.parameters().size();
  given::Description description;
  if (root.at("statements").as_array().empty()) root.at("statements").fail("must hold a statement");
  for (const JsonValue& statement : root.at("statements").as_array())
    describe_statement(statement, parser, description);
  describe_order(root, parser, description);
  if (parser.parameters().size() > listed) {
    given::reject(root.at("statements").key_range,
                  "`" + parser.parameters()[listed] + "` is not one of the \"parameters\".");
  }

  Program untyped;
  Model model = given::build_scop(untyped, description, parser.parameters(), options);
  Scop& scop = model.regions[0];
  read_derived_c(program, print_function(program, root, scop), {.pure = reading.pure});
  const Function& function = program.functions.back();
  scop.function = function.name->name;
  for (Parameter& parameter : scop.parameters) {
    if (const Variable* variable = given::declared_variable(program, scop, parameter.name))
      parameter.type = variable->type;
  }
  std::vector<given::Action> actions;
  for (Statement& statement : scop.statements) {
    const JsonValue& json = root.at("statements").as_array()[actions.size()];
    const Expr* expr = action_at(function, statement.range);
    give_body(program.sources, *expr, statement);
    const given::Action& action =
        actions.emplace_back(given::Action{json.find("do") ? expr : nullptr, json.find("reads") != nullptr,
                                           json.find("writes") || json.find("mayWrites")});
    statement.has_unknown_accesses = !action.expr && !action.lists_reads && !action.lists_writes;
  }
  given::derive_accesses(program, actions, options, model);
  return model;
}

}  // namespace polyplay
