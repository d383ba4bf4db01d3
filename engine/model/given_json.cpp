// Reads the scop form of the JSON Program.
//
// The model is taken as it is given. Each statement's "do" is printed into a C function, with its iterators
// declared before it, and read back: that checks its names and types, and gives code generation a file to
// splice into.
#include <algorithm>

#include "frontend/json_program.h"
#include "model/given.h"
#include "model/given_scop.h"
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
    if (action) statement.body.text = checked_expression(*action) + ";";
    statement.range = {c_file, here(), here() + static_cast<int>(statement.body.text.size()) - 1};
    if (action)
      file.derivations.push_back({statement.range.begin, statement.range.end, action->text_range()});
    file.text += statement.body.text + " }\n";
    file.derivations.push_back({start, here(), statements[k].range});
  }
  scop.placement.range.end = here() - 1;
  file.text += frame.after;
  return file;
}

struct Use {
  const Expr* name = nullptr;
  bool is_written = false;
};

void collect_uses(const Expr& expr, bool is_written, std::vector<Use>& uses) {
  if (expr.kind == Expr::kVariable) uses.push_back({&expr, is_written});
  const bool writes = expr.kind == Expr::kAssign || expr.kind == Expr::kIncrement;
  const bool passes_on = expr.kind == Expr::kSubscript || expr.kind == Expr::kCast ||
                         expr.kind == Expr::kMember || expr.kind == Expr::kUnary;
  for (size_t k = 0; k < expr.operands.size(); ++k)
    collect_uses(*expr.operands[k], k == 0 && (writes || (passes_on && is_written)), uses);
  // `x += 1` reads x too.
  if (writes && expr.text != "=") collect_uses(*expr.operands[0], false, uses);
}

std::vector<Use> uses_in(const Function& function, SourceRange range) {
  std::vector<Use> uses;
  for (const Block& block : function.blocks) {
    for (const Instruction& instruction : block.instructions) {
      if (instruction.effect && range.contains(instruction.range))
        collect_uses(*instruction.effect, false, uses);
    }
  }
  sort_by(uses, [](const Use& use) { return std::pair(use.name->range, use.is_written); });
  return uses;
}

void bind_iterators(const Scop& scop, const std::vector<Use>& uses, Statement& statement) {
  Body& body = statement.body;
  body.mentions.clear();
  body.bindings.clear();
  const isl::multi_aff iterators = statement.domain.space().identity_multi_aff_on_domain();
  for (const Use& use : uses) {
    const Variable* variable = use.name->variable;
    const int offset = use.name->range.begin - statement.range.begin;
    if (body.mentions.empty() || body.mentions.back().offset != offset)
      body.mentions.push_back({offset, variable});
    const auto iterator = std::ranges::find(statement.iterators, variable->name, &Iterator::name);
    const bool is_fixed = iterator != statement.iterators.end() ||
                          std::ranges::count(scop.parameters, variable->name, &Parameter::name) > 0;
    if (is_fixed && use.is_written)
      given::reject(use.name->range,
                    "A statement cannot change `" + variable->name + "`, on which the domains depend.");
    if (iterator != statement.iterators.end() &&
        std::ranges::count(body.bindings, variable, &Binding::variable) == 0) {
      body.bindings.push_back(
          {variable, iterators.at(static_cast<int>(iterator - statement.iterators.begin()))});
    }
  }
}

/// A variable that is written, and left out of a statement's accesses, would make illegal steps pass.
void require_accesses(const Scop& scop, const std::vector<std::vector<Use>>& uses) {
  std::set<std::string> written;
  for (const std::vector<Use>& own : uses) {
    for (const Use& use : own) {
      if (use.is_written) written.insert(use.name->variable->name);
    }
  }
  for (size_t k = 0; k < uses.size(); ++k) {
    const Statement& statement = scop.statements[k];
    for (const Use& use : uses[k]) {
      const std::string& name = use.name->variable->name;
      const bool listed = std::ranges::any_of(statement.accesses, [&](const Access& access) {
        return scop.arrays[access.array].name == name && (access.kind != Access::kRead) == use.is_written;
      });
      if (listed || !written.contains(name)) continue;
      const char* key = use.is_written ? "writes" : "reads";
      throw Error(
          Failure::kInput, "missing-access",
          "`" + statement.name + "` " + key + " `" + name + "`, which its \"" + key + "\" do not list.",
          use.name->range);
    }
  }
}

/// The function's parameter, global or local of this name.
const Variable* declared(const Program& program, const Function& function, const Scop& scop,
                         const std::string& name) {
  for (const Variable& variable : program.variables) {
    if (variable.name != name || scop.placement.range.contains(variable.range)) continue;
    if (variable.storage != Variable::kParameter || std::ranges::count(function.parameters, &variable) > 0)
      return &variable;
  }
  return nullptr;
}

isl::set elements_of(const Scop& scop, int array, bool& is_written, SourceRange& range) {
  isl::union_set all = isl::union_set::empty(isl_context());
  for (const Statement& statement : scop.statements) {
    for (const Access& access : statement.accesses) {
      if (access.array != array) continue;
      all = all.unite(access.relation.range());
      is_written |= access.kind != Access::kRead;
      range = access.range;
    }
  }
  return all.extract_set(
      all.space().add_named_tuple(make_id(scop.arrays[array].name), scop.arrays[array].extents.size()));
}

/// Gives each array its declaration, and tests those that a caller could pass overlapping.
void attach_arrays(const Program& program, const Function& function, const ModelOptions& options,
                   Scop& scop) {
  struct Passed {
    int array;
    isl::set elements;
    bool is_written;
  };
  std::vector<Passed> passed;
  for (int index = 0; index < static_cast<int>(scop.arrays.size()); ++index) {
    Array& array = scop.arrays[index];
    array.variable = declared(program, function, scop, array.name);
    if (!array.variable) continue;
    bool is_written = false;
    SourceRange range;
    const isl::set elements = elements_of(scop, index, is_written, range);
    size_t rank = 0;
    for (array.element = array.variable->type;
         array.element->kind == Type::kArray || (rank == 0 && array.element->kind == Type::kPointer);
         ++rank) {
      array.element = array.element->element;
    }
    if (rank != array.extents.size())
      given::reject(range, "`" + array.name + "` is declared with " + std::to_string(rank) + " dimensions.");
    array.element_bytes = size_in_bytes(*array.element).value_or(0);
    array.address = (rank == 0 ? "&" : "") + array.name;
    const bool is_reachable =
        array.variable->type->kind == Type::kPointer || array.variable->storage == Variable::kGlobal;
    if (!is_reachable || array.variable->type->is_restrict || options.assume_no_alias) continue;
    if (isl_set_is_bounded(elements.get()) != isl_bool_true)
      given::reject(range, "The accesses to `" + array.name + "` must bound each subscript on both sides.");
    for (const Passed& other : passed) {
      const bool both_global = array.variable->storage == Variable::kGlobal &&
                               scop.arrays[other.array].variable->storage == Variable::kGlobal;
      if ((is_written || other.is_written) && !both_global)
        scop.overlap_tests.push_back({other.array, index, other.elements, elements});
    }
    passed.push_back({index, elements, is_written});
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

Model read_json_scop(Program& program, const ModelOptions& options) {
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
  read_derived_c(program, print_function(program, root, scop), {});
  const Function& function = program.functions.back();
  scop.function = function.name->name;
  for (Parameter& parameter : scop.parameters) {
    if (const Variable* variable = declared(program, function, scop, parameter.name))
      parameter.type = variable->type;
  }
  std::vector<std::vector<Use>> uses;
  for (Statement& statement : scop.statements) {
    uses.push_back(uses_in(function, statement.range));
    bind_iterators(scop, uses.back(), statement);
  }
  require_accesses(scop, uses);
  attach_arrays(program, function, options, scop);
  return model;
}

}  // namespace polyplay
