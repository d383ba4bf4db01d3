// `schedule`: reads an isl schedule map or tree, checks that it gives each instance exactly one time, and
// makes it the draft's tree.
#include <algorithm>

#include "support/limits.h"
#include "support/tree_text.h"
#include "transform/call.h"
#include "transform/map_to_tree.h"
#include "transform/repair/strategies.h"
#include "transform/steps/table.h"
#include "transform/values.h"
#include "transform/words.h"

namespace polyplay::transform::steps {
namespace {

[[noreturn]] void refuse(const Call& call, const std::string& message, std::vector<std::string> notes = {}) {
  throw Error(Failure::kUsage, "bad-schedule", message, call.step.operands[0].range, std::move(notes));
}

/// isl's parser recurses on brackets, signs and a tree's children, and ignores what follows a whole object.
void check_shape(const Call& call, const std::string& text, bool is_tree) {
  if (is_tree && stray_number_in_tree(text))
    refuse(call, "This schedule tree has a number where a key or quoted text belongs.");
  int depth = 0;
  int prefixes = 0;
  int children = 0;
  for (size_t k = 0; k < text.size(); ++k) {
    const std::string_view rest = std::string_view(text).substr(k);
    const char c = text[k];
    if (c == '(' || c == '[' || c == '{') ++depth;
    if (c == ')' || c == ']' || c == '}') --depth;
    prefixes =
        c == ';' ? 0 : prefixes + (c == '-' || c == '!' || c == '?' || rest.starts_with("not") ? 1 : 0);
    if (rest.starts_with("child") && depth == 0) ++children;
    if (depth + children > limits::kNesting || prefixes > 16 * limits::kNesting) {
      throw Error(Failure::kLimit, "too-deep",
                  "This schedule nests more than " + std::to_string(limits::kNesting) + " deep.",
                  call.step.operands[0].range);
    }
    if (!is_tree && c == '}' && depth == 0 && !trimmed(rest.substr(1)).empty()) {
      refuse(call, backticked(trimmed(rest.substr(1))) + " follows the end of the map.");
    }
  }
}

isl::union_map read_times(const Call& call) {
  const std::string& text = call.step.operands[0].text;
  const size_t first_word = text.find_first_not_of("{ \t\r\n\"");
  const bool is_tree = first_word != std::string::npos && text.compare(first_word, 6, "domain") == 0 &&
                       text.find(':') < text.find('[');
  check_shape(call, text, is_tree);
  std::vector<std::string> parameters;
  for (const Parameter& parameter : call.draft.scop().parameters) parameters.push_back(parameter.name);
  // A map may leave out its list of parameters.
  for (const std::string& attempt : {text, "[" + joined(parameters, ", ") + "] -> " + text}) {
    try {
      if (!is_tree) return isl::union_map(isl_context(), attempt);
      const isl::schedule tree(isl_context(), attempt);
      return tree.map().intersect_domain(tree.domain());
    } catch (const isl::exception&) {
      if (WorkBudget::exhausted()) throw;
    }
  }
  refuse(
      call, std::string("isl cannot read this schedule ") + (is_tree ? "tree." : "map."),
      {"A map looks like `{ S0[i,j] -> [j,i] }`, with affine expressions of the iterators and parameters."});
}

std::string instance_text(const Statement& statement) {
  std::vector<std::string> names;
  names.reserve(statement.iterators.size());
  for (const Iterator& iterator : statement.iterators) names.push_back(iterator.name);
  return statement.name + "[" + joined(names, ",") + "]";
}

std::string example_of(const Statement& statement, const isl::set& instances) {
  const isl::multi_val point = instances.sample_point().multi_val();
  std::vector<std::string> values;
  values.reserve(point.size());
  for (unsigned k = 0; k < point.size(); ++k) values.push_back(to_text(point.at(static_cast<int>(k))));
  return statement.name + "(" + joined(values, ",") + ")";
}

void check_parameters(const Call& call, isl::map& times) {
  const std::vector<Parameter>& parameters = call.draft.scop().parameters;
  times = isl::manage(isl_map_drop_unused_params(times.release()));
  for (int k = 0; k < isl_map_dim(times.get(), isl_dim_param); ++k) {
    const std::string name = isl_map_get_dim_name(times.get(), isl_dim_param, k);
    if (std::ranges::count(parameters, name, &Parameter::name) > 0 ||
        is_steady_integer(*call.draft.subject, name))
      continue;
    std::vector<std::string> names;
    names.reserve(parameters.size());
    for (const Parameter& parameter : parameters) names.push_back(parameter.name);
    refuse(call, backticked(name) + " is not a parameter of these loops.",
           suggestions(name, names, "The parameters are"));
  }
}

/// Each statement's times, in a space without names and with `length` coordinates.
std::map<int, isl::map> times_by_statement(const Call& call, const isl::union_map& all) {
  const std::vector<Statement>& statements = call.draft.scop().statements;
  std::map<std::string, int> index;
  std::vector<std::string> names;
  for (size_t k = 0; k < statements.size(); ++k) {
    const char* name = isl_set_get_tuple_name(statements[k].domain.get());
    names.emplace_back(name != nullptr ? name : "");
    index[names.back()] = static_cast<int>(k);
  }
  std::vector<isl::map> maps;
  all.foreach_map([&](const isl::map& map) { maps.push_back(map); });
  std::map<int, isl::map> found;
  for (isl::map& map : maps) {
    const std::string name = map.has_domain_tuple_id() ? map.domain_tuple_id().name() : "";
    if (!index.contains(name)) {
      refuse(call,
             name.empty() ? "Each part of the map must start with a statement's name."
                          : "There is no statement " + backticked(name) + ".",
             suggestions(name, names, "The statements are"));
    }
    const Statement& statement = statements[index[name]];
    if (map.domain_tuple_dim() != statement.domain.tuple_dim()) {
      refuse(call, backticked(name) + " has the wrong number of iterators: write " +
                       backticked(instance_text(statement)) + ".");
    }
    if (map.range_tuple_dim() > 2 * limits::kScheduleDepth) {
      throw Error(Failure::kLimit, "too-deep",
                  "A time can have at most " + std::to_string(2 * limits::kScheduleDepth) + " coordinates.",
                  call.step.operands[0].range);
    }
    check_parameters(call, map);
    map = isl::manage(isl_map_reset_tuple_id(map.flatten_range().release(), isl_dim_out));
    const auto [entry, is_new] = found.try_emplace(index[name], map);
    if (is_new) continue;
    const unsigned length = std::max(map.range_tuple_dim(), entry->second.range_tuple_dim());
    for (isl::map* part : {&map, &entry->second}) {
      for (unsigned k = part->range_tuple_dim(); k < length; ++k) {
        *part =
            isl::manage(isl_map_fix_si(isl_map_add_dims(part->release(), isl_dim_out, 1), isl_dim_out, k, 0));
      }
    }
    entry->second = entry->second.unite(map);
  }
  return found;
}

void apply_schedule(const Call& call) {
  Draft& draft = call.draft;
  const Scop& scop = draft.scop();
  const std::map<int, isl::map> times = times_by_statement(call, read_times(call));
  const isl::set valid = scop.valid();
  std::vector<TimedLeaf> leaves;
  for (const int index : statements_under(scop.original.root)) {
    const Statement& statement = scop.statements[index];
    const isl::set runs = statement.domain.intersect_params(valid);
    const auto found = times.find(index);
    if (found == times.end()) {
      if (runs.is_empty()) continue;
      refuse(call, "The schedule leaves out " + backticked(instance_text(statement)) + ".",
             {"It must give every statement a time."});
    }
    if (const isl::set left_out = runs.subtract(found->second.domain()); !left_out.is_empty()) {
      refuse(call,
             "The schedule gives " + example_of(statement, left_out) + " no time, so it would never run.");
    }
    const isl::map time =
        found->second.is_single_valued() ? found->second : found->second.intersect_domain(runs);
    if (!time.is_single_valued()) {
      const isl::map pairs = time.range_product(time);
      const isl::set twice = pairs.subtract_range(time.range().identity().wrap()).domain().as_set();
      refuse(call, "The schedule gives " + example_of(statement, twice) +
                       " more than one time, so it would run twice.");
    }
    leaves.push_back({{index, statement.domain}, {}});
    const isl::pw_multi_aff function = time.as_pw_multi_aff();
    for (unsigned k = 0; k < time.range_tuple_dim(); ++k) {
      leaves.back().time.push_back(simplified(function.at(static_cast<int>(k)), statement.domain));
    }
  }
  draft.root().children = nodes_for(draft, leaves, call.new_names(call.list("as").size()));
}

void repair_schedule(Remedies& remedies) {
  distribute_or_reverse_afterwards(remedies);
  mend_afterwards(remedies);
}

}  // namespace

const StepKind kSchedule{
    .verb = "schedule",
    .summary = "Give any isl schedule",
    .example = "schedule \"{ S0[i,j] -> [j,i] }\"",
    .operands = {Argument::kSchedule, 1, 1},
    .options = {{"as", Argument::kNewName, "names for the outermost loops", Option::kList}},
    .apply = apply_schedule,
    .repair = repair_schedule,
};

}  // namespace polyplay::transform::steps
