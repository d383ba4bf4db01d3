#include "transform/call.h"

#include <algorithm>
#include <charconv>

#include "support/limits.h"
#include "support/sorting.h"
#include "transform/names.h"
#include "transform/values.h"
#include "transform/words.h"

namespace polyplay::transform {

void Call::fail(const std::string& code, const std::string& message, std::vector<std::string> notes) const {
  throw Error(Failure::kUsage, code, message, step.range, std::move(notes));
}

void Call::warn(const std::string& code, const std::string& message, std::vector<std::string> notes) const {
  draft.warnings.push_back({Severity::kWarning, code, message, step.range, std::move(notes)});
}

void Call::malformed(const std::string& message, SourceRange range) const {
  throw Error(Failure::kUsage, "malformed-step", message, range.known() ? range : step.range,
              {"For example: `" + usage_ + "`."});
}

std::vector<int> Call::loops() const { return find_loops(draft, step.operands); }

std::vector<int> Call::nested(std::vector<int> ids) const {
  sort_by(ids, [&](int id) { return draft.locate(id).above.size(); });
  for (size_t k = 1; k < ids.size(); ++k) {
    if (!draft.locate(ids[k]).is_inside(draft.locate(ids[k - 1]))) {
      fail("not-nested", backticked(step.verb) + " needs loops of one nest, and neither of " +
                             spell(ids[k - 1]) + " and " + spell(ids[k]) + " is inside the other.");
    }
  }
  return ids;
}

void Call::need_affine(int loop_id) const {
  const Loop& loop = draft.locate(loop_id).loop();
  if (loop.coalesced == 0 && !loop.has_runtime_size()) return;
  const bool coalesced = loop.coalesced > 0;
  fail("non-affine-loop",
       backticked(step.verb) + " needs the value of " + spell(loop_id) + ", which is not affine: " +
           (coalesced ? "it multiplies an iterator by a trip count that is known only at run time."
                      : "it divides an iterator by a tile size that is known only at run time."),
       {coalesced ? "Take this step before `coalesce`."
                  : "Use a constant size, or take this step before `tile`."});
}

void Call::need_affine_bounds(int loop_id) const {
  for (const Loop* tile : tile_loops_of(draft, draft.locate(loop_id))) need_affine(tile->id);
}

std::string Call::spell(int loop_id) const {
  const std::string reference = reference_to(draft, loop_id);
  return backticked(reference.empty() ? draft.locate(loop_id).loop().name : reference);
}

const Step::Word* Call::option(const std::string& key) const {
  for (const auto& [name, value] : step.options) {
    if (lower_case(name) == key) return &value;
  }
  return nullptr;
}

const Step::Word& Call::required(const std::string& key) const {
  const Step::Word* value = option(key);
  if (value == nullptr)
    malformed(backticked(step.verb) + " needs " + backticked(key + "=") + ".", step.range);
  return *value;
}

std::vector<Step::Word> Call::list(const std::string& key) const {
  const Step::Word* value = option(key);
  if (value == nullptr) return {};
  std::vector<Step::Word> items;
  for (std::string& item : split_at(value->text, ',')) {
    if (item.empty()) malformed("The list " + backticked(value->text) + " has an empty item.", value->range);
    items.push_back({std::move(item), value->range});
  }
  return items;
}

long long Call::integer(const Step::Word& word, const std::string& what) const {
  std::string_view text = trimmed(word.text);
  if (text.starts_with("+")) text.remove_prefix(1);
  long long value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (problem == std::errc::invalid_argument || end != text.data() + text.size()) {
    malformed(what + " must be a whole number, not " + backticked(word.text) + ".", word.range);
  }
  if (problem != std::errc() || value > limits::kStepNumber || value < -limits::kStepNumber) {
    malformed(backticked(word.text) + " is too large: numbers in steps go up to " +
                  std::to_string(limits::kStepNumber) + ".",
              word.range);
  }
  return value;
}

long long Call::positive(const Step::Word& word, const std::string& what) const {
  const long long value = integer(word, what);
  if (value < 1) malformed(what + " must be at least 1, not " + std::to_string(value) + ".", word.range);
  return value;
}

std::vector<std::string> Call::new_names(size_t count) const {
  std::vector<std::string> names;
  for (const Step::Word& word : list("as")) {
    if (!is_identifier(word.text) || is_keyword(word.text)) {
      malformed(backticked(word.text) + " cannot be the name of a loop in C.", word.range);
    }
    if (std::ranges::count(names, word.text) > 0) {
      malformed("`as=` gives the name " + backticked(word.text) + " twice.", word.range);
    }
    names.push_back(word.text);
  }
  if (!names.empty() && names.size() != count) {
    malformed("This step makes " + std::to_string(count) + (count == 1 ? " loop" : " loops") +
                  ", but `as=` names " + std::to_string(names.size()) + ".",
              required("as").range);
  }
  return names;
}

std::vector<NamedValue> Call::terms(const Leaf& leaf, const std::vector<const Loop*>& loops) const {
  const isl::space space = leaf.instances.space();
  std::vector<NamedValue> terms;
  for (const auto& [key, word] : step.options) {
    for (auto begin = word.text.begin(); begin != word.text.end();) {
      begin = std::find_if(begin, word.text.end(), starts_name);
      const auto end = std::find_if_not(begin, word.text.end(), continues_name);
      const std::string name(begin, end);
      if (is_steady_integer(*draft.subject, name)) terms.push_back({name, parameter_on(space, name)});
      begin = end;
    }
  }
  for (const Parameter& parameter : draft.scop().parameters) {
    if (is_identifier(parameter.text)) terms.push_back({parameter.text, parameter_on(space, parameter.name)});
    terms.push_back({parameter.name, parameter_on(space, parameter.name)});
  }
  for (const Loop* loop : affine_part(loops)) {
    const LoopNotes& notes = draft.notes.at(loop->id);
    const isl::pw_aff variable = formula_of(*loop, leaf).scale(notes.sign);
    for (const std::string& alias : notes.aliases) terms.push_back({alias, variable});
    terms.push_back({loop->name, variable});
  }
  return terms;
}

bool is_steady_integer(const Subject& subject, const std::string& name) {
  const Scop& scop = subject.scop;
  if (subject.program == nullptr) return false;
  const auto function = std::ranges::find_if(subject.program->functions, [&](const Function& candidate) {
    return candidate.name != nullptr && candidate.name->name == scop.function;
  });
  const Variable* found = nullptr;
  for (const Variable& variable : subject.program->variables) {
    if (variable.name != name || variable.stand_in) continue;
    const bool visible = variable.storage == Variable::kParameter
                             ? function != subject.program->functions.end() &&
                                   std::ranges::count(function->parameters, &variable) > 0
                             : variable.range.begin < scop.placement.range.begin &&
                                   (!variable.scope.known() || variable.scope.contains(scop.placement.range));
    if (visible) found = &variable;
  }
  if (found == nullptr || found->type->kind != Type::kInteger || !found->type->is_signed) return false;
  if (found->type->is_volatile || found->address_taken) return false;
  if (found->storage == Variable::kGlobal && !found->type->is_const) return false;
  return std::ranges::none_of(scop.statements, [&](const Statement& statement) {
    const auto writes = [&](const Access& access) {
      return access.kind != Access::kRead && scop.arrays[access.array].variable == found;
    };
    return std::ranges::any_of(statement.accesses, writes) ||
           std::ranges::count(statement.iterators, name, &Iterator::name) > 0 ||
           std::ranges::count(statement.body.bindings, found, &Binding::variable) > 0;
  });
}

}  // namespace polyplay::transform
