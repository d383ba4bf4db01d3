// Reads the JSON that Polly exports for one of its SCoPs.
//
// Polly's own run-time test covers what the file leaves out: that arrays do not overlap, and that subscripts
// stay in their rows. So the accesses are all that a new schedule has to respect.
#include <algorithm>

#include "frontend/json/json_value.h"
#include "model/given/given.h"
#include "model/given/given_scop.h"
#include "model/given/given_text.h"
#include "support/limits.h"
#include "support/numbers.h"

namespace polyplay {
namespace {

given::Notation jscop_notation(const JsonValue& value) { return {value.as_string(), value.text_range()}; }

isl::map map_of_statement(const JsonValue& text, const isl::set& domain, given::Parser& parser) {
  const isl::union_map all = parser.map(jscop_notation(text));
  const bool is_own = all.isa_map() && isl_space_has_equal_tuples(all.as_map().space().domain().get(),
                                                                  domain.space().get()) == isl_bool_true;
  if (!is_own) text.fail("must be one map from the instances of `" + given::tuple_name(domain.space()) + "`");
  return all.as_map();
}

void describe_jscop_accesses(const JsonValue& statement, const isl::set& domain, given::Parser& parser,
                             given::Description& description) {
  // The file does not say which writes may not happen. In a statement for several blocks, any of them may
  // not.
  const bool has_branches = given::tuple_name(domain.space()).find("__TO__") != std::string::npos;
  for (const JsonValue& access : statement.at("accesses").as_array()) {
    const std::string& kind = access.at("kind").as_string();
    if (kind != "read" && kind != "write") access.at("kind").fail("must be \"read\" or \"write\"");
    const JsonValue& text = access.at("relation");
    if (parser.map(jscop_notation(text)).is_empty()) continue;
    const isl::map relation = map_of_statement(text, domain, parser);
    const bool is_certain = !has_branches && relation.intersect_domain(domain).is_single_valued();
    description.accesses.push_back({kind == "read" ? Access::kRead
                                    : is_certain   ? Access::kWrite
                                                   : Access::kMayWrite,
                                    relation, text.text_range()});
  }
}

isl::map describe_jscop_statement(const JsonValue& statement, given::Parser& parser,
                                  given::Description& description) {
  const JsonValue& text = statement.at("domain");
  const isl::union_set all = parser.set(jscop_notation(text));
  if (!all.isa_set() || given::tuple_name(all.as_set().space()).empty() || all.as_set().is_wrapping())
    text.fail("must be a set of one statement's instances, as in `{ Stmt0[i0] : 0 <= i0 < 8 }`");
  const isl::set domain = all.as_set();
  const std::string name = given::tuple_name(domain.space());
  const auto is_namesake = [&](const given::Located<isl::set>& other) {
    return given::tuple_name(other.object.space()) == name;
  };
  if (std::ranges::any_of(description.domains, is_namesake))
    text.fail("names the statement `" + name + "` a second time");
  if (isl_set_is_bounded(domain.intersect_params(description.context).get()) != isl_bool_true)
    text.fail("must bound each iterator on both sides");
  description.domains.push_back({domain, statement.range});
  describe_jscop_accesses(statement, domain, parser, description);
  const JsonValue& order = statement.at("schedule");
  const isl::map times = map_of_statement(order, domain, parser).intersect_domain(domain);
  if (!times.is_single_valued()) order.fail("must give each instance one time");
  if (!domain.intersect_params(description.context).is_subset(times.domain()))
    order.fail("must give a time to each instance");
  return times;
}

/// Gives the arrays the types and the constant sizes that the file lists, for the views of memory.
void describe_jscop_arrays(const JsonValue& root, Scop& scop) {
  static const std::map<std::string, int> kBits{{"float", 32}, {"double", 64}, {"i8", 8},  {"i16", 16},
                                                {"i32", 32},   {"i64", 64},    {"ptr", 64}};
  for (const JsonValue& listed : root.list("arrays")) {
    const auto array = std::ranges::find(scop.arrays, listed.at("name").as_string(), &Array::name);
    if (array == scop.arrays.end()) continue;
    if (const auto type = kBits.find(listed.at("type").as_string()); type != kBits.end()) {
      const bool is_real = type->first == "float" || type->first == "double";
      array->element = std::make_shared<Type>(Type{
          .kind = is_real ? Type::kFloating : Type::kInteger, .bits = type->second, .spelling = type->first});
      array->element_bytes = type->second / 8;
    }
    const std::vector<JsonValue>& sizes = listed.list("sizes");
    for (size_t k = 0; k < std::min(sizes.size(), array->extents.size()); ++k) {
      const std::string& size = sizes[k].as_string();
      if (!size.empty() && size.size() < 10 && size[0] != '0' &&
          size.find_first_not_of("0123456789") == std::string::npos)
        array->extents[k] = scop.assumed.pw_aff_on_domain(to_val(std::stoll(size)));
    }
  }
}

}  // namespace

Model read_jscop(Program& program, const ModelOptions& options) {
  const JsonValue root = parse_json(program.sources, 0);
  given::Parser parser;
  given::Description description;
  // This comes first, so that the parameters keep its order. Polly matches them by position.
  description.context = parser.context(jscop_notation(root.at("context")));
  const JsonValue& statements = root.at("statements");
  if (statements.as_array().empty()) statements.fail("must hold a statement");
  if (std::ssize(statements.as_array()) > limits::kStatements) {
    throw Error(Failure::kLimit, "statement-limit",
                "There are more than " + std::to_string(limits::kStatements) + " statements.",
                statements.key_range);
  }
  isl::union_map times = isl::union_map::empty(isl_context());
  for (const JsonValue& statement : statements.as_array())
    times = times.unite(describe_jscop_statement(statement, parser, description).flatten_range());
  description.schedule.map = times;
  description.schedule_range = statements.key_range;
  given::pad_times(description.schedule);
  Model model = given::build_scop(program, description, parser.parameters(), options);
  Scop& scop = model.regions[0];
  scop.placement.range = root.range;
  describe_jscop_arrays(root, scop);
  return model;
}

}  // namespace polyplay
