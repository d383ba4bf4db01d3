#include "transform/steps/loop_marks.h"

#include <algorithm>

#include "transform/call.h"
#include "transform/repair/strategies.h"
#include "transform/values.h"
#include "transform/words.h"

namespace polyplay::transform::steps {
namespace {

constexpr std::pair<const char*, const char*> kReductionNames[] = {
    {"sum", "+"}, {"product", "*"}, {"min", "min"}, {"max", "max"}, {"and", "&"}, {"or", "|"}, {"xor", "^"}};

/// Whether two iterations of the loop, or of its coalesced group, update one element in this statement.
bool accumulates_along(const Scop& scop, const Place& place, const Leaf& leaf, int array) {
  LoopPath path = affine_part(place.loops_above());
  const isl::map outer = to_points(path, leaf);
  const Node* member = place.node;
  for (int left = place.loop().coalesced; left > 0; --left, member = &member->children.at(0)) {
    path.push_back(&loop_of(*member));
  }
  path.push_back(&loop_of(*member));
  const isl::map iteration = to_points(path, leaf);
  return std::ranges::any_of(scop.statements[leaf.statement].accesses, [&](const Access& access) {
    if (access.array != array || access.kind == Access::kRead) return false;
    return !access.relation.range_product(outer).reverse().apply_range(iteration).is_single_valued();
  });
}

/// `word` is a variable, or else a kind of reduction.
void allow_reduction(const Call& call, const Place& place, const Step::Word& word) {
  const Scop& scop = call.draft.scop();
  std::string op = lower_case(word.text);
  for (const auto& [name, symbol] : kReductionNames) {
    if (op == name) op = symbol;
  }
  std::vector<std::pair<const Leaf*, const Accumulation*>> all;
  std::vector<std::string> names;
  for (const Leaf* leaf : leaves_under(*place.node)) {
    for (const Accumulation& own : scop.statements[leaf->statement].accumulations) {
      all.emplace_back(leaf, &own);
      const std::string& name = scop.arrays[own.reduction.array].name;
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  const bool by_name = std::ranges::count(names, word.text) > 0;
  std::erase_if(all, [&](const auto& entry) {
    const Reduction& own = entry.second->reduction;
    return by_name ? scop.arrays[own.array].name != word.text
                   : own.op != op && own.op != "f" + op && own.op != op + op;
  });
  if (all.empty()) {
    std::vector<std::string> notes = suggestions(word.text, names, "It has reductions into");
    notes.emplace_back(
        "A reduction is a statement such as `x += e`, where `e` does not use `x`. If `x` is an integer, `e` "
        "must be one too.");
    notes.emplace_back(
        "A maximum is `x = fmax(x, e)`, `if (e > x) x = e` or `x = e > x ? e : x`, where the type of `x` "
        "holds each `e`. In "
        "floating point, `x = x > e ? x : e` is none, because a NaN restarts it.");
    throw Error(Failure::kUsage, "unknown-reduction",
                call.spell(place.loop().id) + " has no reduction " + backticked(word.text) + ".", word.range,
                notes);
  }
  std::vector<Reduction>& allowed = place.loop().reductions;
  for (const auto& [leaf, named] : all) {
    if (!accumulates_along(scop, place, *leaf, named->reduction.array)) continue;
    // An extremum and its positions go together.
    for (const Accumulation& own : scop.statements[leaf->statement].accumulations) {
      const bool is_meant = &own == named || (!own.group.empty() && own.group == named->group);
      if (is_meant && std::ranges::count(allowed, own.reduction.array, &Reduction::array) == 0)
        allowed.push_back(own.reduction);
    }
  }
}

/// Retries the step with `reduce=` for each reduction that stands in its way.
void allow_reductions(Remedies& remedies) {
  const Scop& scop = remedies.before.scop();
  std::set<std::string> names;
  for (const Violation& violation : remedies.violations) {
    const Dependence& broken = violation.dependence;
    if (scop.statements[broken.source].accumulation_into(broken.array))
      names.insert(scop.arrays[broken.array].name);
  }
  if (names.empty()) return;
  if (const std::string own = option_of(remedies.step, "reduce"); !own.empty()) names.insert(own);
  remedies.add(taking(with_option(remedies.step, "reduce", joined({names.begin(), names.end()}, ","))));
}

}  // namespace

void need_threads(const Call& call) {
  const Scop& scop = call.draft.scop();
  if (!scop.thread_local_use.empty()) {
    throw Error(Failure::kIllegal, "thread-local",
                backticked(call.step.verb) + " would change the result: each thread has its own `" +
                    scop.thread_local_use + "`.",
                call.step.range);
  }
  if (scop.enclosing.inside == Pragma::kNoConstructs) {
    throw Error(Failure::kIllegal, "inside-construct",
                "These loops lie inside an OpenMP construct, such as `simd` or `critical`, that can hold no "
                "parallel loop.",
                call.step.range);
  }
}

void mark_loops_as(const Call& call, bool Loop::* flag) {
  for (const int id : call.loops()) {
    const Place place = call.draft.locate(id);
    place.loop().*flag = true;
    place.loop().marked_by = call.draft.steps_done;
    for (const Step::Word& word : call.list("reduce")) allow_reduction(call, place, word);
  }
}

void add_marks(Loop& loop, const Loop& other) {
  loop.parallel = loop.parallel || other.parallel;
  loop.vectorize = loop.vectorize || other.vectorize;
  loop.least_work = std::max(loop.least_work, other.least_work);
  loop.lanes = std::max(loop.lanes, other.lanes);
  if (loop.safe_length == 0) loop.safe_length = other.safe_length;
  loop.marked_by = std::max(loop.marked_by, other.marked_by);
  for (const Reduction& reduction : other.reductions) {
    if (std::ranges::count(loop.reductions, reduction.array, &Reduction::array) == 0)
      loop.reductions.push_back(reduction);
  }
}

void repair_mark(Remedies& remedies) {
  allow_reductions(remedies);
  take_on_distributed_pieces(remedies);
  let_another_loop_carry(remedies);
  take_on_cut_pieces(remedies);
  mend_afterwards(remedies);
  try_other_loops(remedies);
}

std::optional<isl::union_set> chosen_instances(const Call& call, int id) {
  const Step::Word* where = call.option("where");
  if (where == nullptr) return std::nullopt;
  const Place place = call.draft.locate(id);
  LoopPath path = place.loops_above();
  path.push_back(&place.loop());
  isl::union_set instances = isl::union_set::empty(isl_context());
  for (const Leaf* leaf : leaves_under(*place.node)) {
    const isl::set met = read_condition(*where, leaf->instances.space(), call.terms(*leaf, path));
    instances = instances.unite(met.intersect(leaf->instances));
  }
  return instances;
}

void request_option(const Call& call, LoopOption::Kind kind) {
  for (const int id : call.loops()) {
    call.need_affine(id);
    std::vector<Request>& requests = call.draft.notes.at(id).requests;
    const std::optional<isl::union_set> instances = chosen_instances(call, id);
    if (!instances) requests.clear();
    requests.push_back({kind, instances, call.step.range});
  }
}

}  // namespace polyplay::transform::steps
