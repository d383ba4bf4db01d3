#include "codegen/analysis/reduction_clauses.h"

#include <algorithm>

#include "codegen/analysis/trees.h"
#include "codegen/ir/instance.h"

namespace polyplay::codegen {

namespace {

/// Clang's atomic operations on anything wider need a library that it does not link.
constexpr int kWidestAtomic = 64;

/// The body of a `declare reduction`, where OpenMP's own operator would be wrong or would not link.
std::optional<std::string> own_combiner(const std::string& op, const Type& type) {
  if (is_arithmetic(op)) {
    if (type.bits <= kWidestAtomic) return std::nullopt;
    return "omp_out " + op + "= omp_in) initializer(omp_priv = " + identity_of(op, type);
  }
  // OpenMP's identity for an extremum may be finite, and would then replace an infinity or a NaN. Its `&&`
  // and
  // `||` make a 1 of a value that no iteration changes. Each copy can start from the original value instead,
  // since to meet that twice changes nothing.
  std::string wins;
  if (is_extremum(op)) {
    if (type.kind != Type::kFloating && type.bits <= kWidestAtomic) return std::nullopt;
    wins = std::string(op.ends_with("min") ? "omp_in < omp_out" : "omp_in > omp_out") +
           (op.starts_with('f') ? " || omp_out != omp_out" : "");
  } else if (op == "&&") {
    wins = "omp_in == 0 || (omp_in == 1 && omp_out)";
  } else {
    wins = "omp_in == " + (op == "||" ? "1" : op.substr(1));
  }
  return "omp_out = " + wins + " ? omp_in : omp_out) initializer(omp_priv = omp_orig";
}

class ReductionPlanner {
 public:
  ReductionPlanner(const ReductionFacts& facts, const Reduction& reduction, const Code& loop,
                   const Sharing& outside, Directive& directive)
      : facts_(facts),
        frame_(facts.frame),
        index_(reduction.array),
        array_(frame_.scop.arrays[reduction.array]),
        loop_(loop),
        outside_(outside),
        directive_(directive) {
    for (const Code* instance : instances_in(loop)) {
      const Statement& statement = frame_.scop.statements[instance->statement];
      if (statement.accumulation_into(index_)) {
        const Update& update = facts.update(instance->statement, index_);
        sites_.push_back({instance, &update});
        unsigned_bits_ = std::max(unsigned_bits_, update.unsigned_bits);
        only_reduces_ &= update.op() == first().op() && is_same_number(update.type(), first().type());
      } else {
        only_reduces_ &= std::ranges::count(statement.accesses, index_, &Access::array) == 0;
      }
    }
  }

  std::string plan() {
    if (sites_.empty() || outside_.shared_reductions.contains(index_)) return "";
    if (outside_.in_parts.contains(index_))
      return "its updates of " + name() + " go to a thread's own copy, which no `reduction` clause covers";
    if (!all_updates([](const Update& update) { return update.source->group.empty(); }))
      return add_positions();
    if (const auto outer = outside_.accumulators.find(index_); outer != outside_.accumulators.end()) {
      add_clause(outer->second);
      return "";
    }
    if (only_reduces_ && (add_plain_clause() || add_neutral_parts())) return "";
    return share();
  }

 private:
  const Update& first() const { return *sites_[0].update; }
  std::string name() const { return "`" + array_.name + "`"; }
  const BufferLayout* cells_of(const Code& instance) const {
    return cells_for(facts_.cells, instance.statement, index_);
  }

  bool all_updates(bool (*test)(const Update&)) const {
    return std::ranges::all_of(sites_, [&](const UpdateSite& site) { return test(*site.update); });
  }

  /// Whether each update names the variable, and that is where it is kept.
  bool is_named() const {
    return array_.variable && std::ranges::all_of(sites_, [&](const UpdateSite& site) {
             return site.update->variable() == array_.variable && !cells_of(*site.instance);
           });
  }

  bool is_authors() const {
    return directive_.author &&
           std::ranges::count(directive_.author->reductions, index_, &Reduction::array) > 0;
  }

  /// A clause on the variable, or on an accumulator that starts with the target's value and is stored back.
  bool add_plain_clause() {
    const bool is_certain = all_updates([](const Update& update) { return update.is_whole_statement; });
    // A clause stores its result even if no update ran, which could race with another thread's update.
    const bool may_race = outside_.in_parallel && !outside_.copied.contains(index_);
    const bool may_store = is_named() && !may_race;
    const bool may_lose_sign = !directive_.mapping.is_shared && may_hold_negative_zero();
    if (may_store && !is_certain && may_lose_sign && !is_authors() && neutral_value(first())) return false;
    if (!may_store && !updates_one_element()) return false;
    const std::optional<Code> instance = may_store ? *sites_[0].instance : first_update(loop_.body, loop_);
    // The threads of the author's team would each have an accumulator of their own.
    if (!instance || (directive_.mapping.is_shared && !(may_store && is_authors()))) return false;
    directive_.needs_an_iteration |= !may_store || may_lose_sign;

    const Update& update = facts_.update(instance->statement, index_);
    const int bits = directive_.mapping.is_shared ? 0 : unsigned_bits_;
    Accumulator accumulator =
        accumulator_for(frame_, update, target_of(*instance, update), bits, facts_.next_symbol++);
    // No clause may name a thread-local variable.
    if (is_named() && bits == 0 && !array_.variable->is_thread_local) {
      accumulator.variable = accumulator.target;
      accumulator.declaration.name = accumulator.target.text;
    } else {
      directive_.added.accumulators[index_] = accumulator;
    }
    add_clause(accumulator);
    return true;
  }

  /// An accumulator, or copies of the array, that start from the neutral value.
  bool add_neutral_parts() {
    const std::optional<Value> neutral = neutral_value(first());
    const bool has_cells = std::ranges::any_of(
        sites_, [&](const UpdateSite& site) { return cells_of(*site.instance) != nullptr; });
    if (!neutral || has_cells || directive_.mapping.is_shared) return false;
    const std::optional<Footprint> box = is_named() ? std::nullopt : Footprint::of(frame_, loop_, sites_);
    if (!is_named() && !box) return false;
    Value target = box ? box->element(std::vector(box->sides().size(), constant(0)))
                       : target_of(*sites_[0].instance, first());
    Accumulator accumulator =
        accumulator_for(frame_, first(), std::move(target), unsigned_bits_, facts_.next_symbol++);
    const TypePtr type = accumulator.declaration.type;
    if (!type) return false;
    if (!box || box->is_one_element()) {
      accumulator.declaration.values = {*neutral};
      accumulator.merge = merge_part(first(), accumulator.target, accumulator.variable, type);
      add_clause(directive_.added.accumulators[index_] = accumulator);
      return true;
    }
    if (!directive_.mapping.threads) return false;
    directive_.copies.push_back({&first(), *box, type});
    directive_.added.in_parts.insert(index_);
    return true;
  }

  std::string add_positions() {
    if (directive_.added.in_parts.contains(index_)) return "";
    const Code& instance = *sites_[0].instance;
    const Statement& statement = frame_.scop.statements[instance.statement];
    if (!directive_.mapping.threads || directive_.mapping.is_shared)
      return "no `reduction` clause keeps " + name() + " in the order of the iterations";
    std::vector<const Update*> group;
    for (const int array : first().source->group) {
      const Update& update = facts_.update(instance.statement, array);
      if (!update.variable() || cells_for(facts_.cells, instance.statement, array) ||
          directive_.added.copied.contains(array) ||
          replaceable_copies(instance.values, *update.source->updates[0]).empty() ||
          !shows_all_uses(frame_.program.sources, statement.body))
        return "a position is reduced only in plain variables, which no macro assigns";
      group.push_back(&update);
      directive_.added.in_parts.insert(array);
    }
    directive_.positions.push_back(std::move(group));
    return "";
  }

  /// The subscripts of the element or the cell that the instance updates.
  std::optional<std::vector<Term>> element_of(const Code& instance) const {
    const Statement& statement = frame_.scop.statements[instance.statement];
    const Access& write = statement.accesses.back();
    if (write.array != index_ || !write.exact || !write.relation.is_single_valued()) return std::nullopt;
    if (const BufferLayout* cells = cells_of(instance)) return cells->cell_of(instance);
    std::vector<Term> subscripts;
    subscripts.reserve(write.relation.range_tuple_dim());
    const isl::pw_multi_aff function = write.relation.as_pw_multi_aff();
    for (int k = 0; k < static_cast<int>(write.relation.range_tuple_dim()); ++k) {
      subscripts.push_back(
          InstanceFunction(function.at(k), statement.domain).at(instance.iterators, frame_.parameters));
    }
    return subscripts;
  }

  bool updates_one_element() const {
    if (!all_updates([](const Update& update) { return update.stands_alone; })) return false;
    const std::set<int> inner = symbols_bound_in(loop_);
    const std::optional<std::vector<Term>> element = element_of(*sites_[0].instance);
    if (!element || std::ranges::any_of(*element, [&](const Term& term) { return uses_any(term, inner); }))
      return false;
    return std::ranges::all_of(sites_, [&](const UpdateSite& site) {
      return cells_of(*site.instance) == cells_of(*sites_[0].instance) &&
             element_of(*site.instance) == element;
    });
  }

  /// An update that each iteration runs, as it is in the first. `body` belongs to `binder`.
  std::optional<Code> first_update(const std::vector<Code>& body, const Code& binder) const {
    for (const Code& code : body) {
      std::optional<Code> found;
      if (std::ranges::count(sites_, &code, &UpdateSite::instance) > 0) found = code;
      if (code.kind == Code::kLet) found = first_update(code.body, code);
      if (!found) continue;
      substitute(*found, binder.symbol, binder.value);
      return found;
    }
    return std::nullopt;
  }

  /// False for a floating sum only if the region declares it, and starts it from a literal.
  bool may_hold_negative_zero() const {
    if (first().op() != "+" || first().type().kind != Type::kFloating) return false;
    const auto is_harmless = [&](const Statement& statement) {
      const bool writes = std::ranges::any_of(statement.accesses, [&](const Access& access) {
        return access.array == index_ && access.kind != Access::kRead;
      });
      const Accumulation* own = statement.accumulation_into(index_);
      if (!writes || (own && own->reduction.op == "+")) return true;
      const Expr* effect = statement.body.effect;
      return statement.body.is_simple && effect && effect->kind == Expr::kAssign && effect->op == Op::kNone &&
             !has_part(*effect->operands[1], [](const Expr& part) {
               return part.kind != Expr::kCast && part.kind != Expr::kInteger && part.kind != Expr::kFloating;
             });
    };
    return !frame_.is_local(array_.variable) || !std::ranges::all_of(frame_.scop.statements, is_harmless);
  }

  void add_clause(const Accumulator& accumulator) {
    const std::string& own = first().op();
    Value op = named(own);
    Type held = first().type();
    held.bits = std::max(held.bits, accumulator.unsigned_bits);
    const bool is_as_written = is_authors() && (own == "&&" || own == "||");
    if (const std::optional<std::string> combiner = is_as_written ? std::nullopt : own_combiner(own, held)) {
      Code& code = directive_.combiners.emplace_back(accumulator.declaration);
      code.kind = Code::kCombiner;
      code.values.clear();
      code.text = *combiner;
      code.symbol = facts_.next_symbol++;
      code.name += "_op";
      op = declared(code.symbol);
    }
    directive_.mapping.reductions.push_back({std::move(op), accumulator.variable});
    directive_.added.copied.insert(index_);
  }

  /// All updates of one array must exclude each other in the same way.
  std::string share() {
    const bool is_atomic = all_updates([](const Update& update) {
      return is_arithmetic(update.op()) &&
             std::max(update.type().bits, update.computing_bits) <= kWidestAtomic &&
             (update.has_atomic_form || update.stands_alone);
    });
    directive_.added.shared_reductions[index_] = is_atomic ? Code::kAtomic : Code::kCritical;
    const bool is_safe = is_atomic || all_updates([](const Update& update) {
                           return update.unsigned_bits == 0 || update.stands_alone ||
                                  update.source->exactness != Accumulation::kNever;
                         });
    return is_safe ? ""
                   : "a part of the reduction into " + name() +
                         " could overflow, and its statement cannot be rewritten to prevent that";
  }

  const ReductionFacts& facts_;
  const Frame& frame_;
  int index_;
  const Array& array_;
  const Code& loop_;
  const Sharing& outside_;
  Directive& directive_;
  std::vector<UpdateSite> sites_;
  int unsigned_bits_ = 0;
  bool only_reduces_ = true;  ///< All that the loop does with the array is this reduction.
};

}  // namespace

const Update& ReductionFacts::update(int statement, int array) const {
  return updates.at({statement, array});
}

std::string add_reduction(const ReductionFacts& facts, const Reduction& reduction, const Code& loop,
                          const Sharing& outside, Directive& directive) {
  return ReductionPlanner(facts, reduction, loop, outside, directive).plan();
}

}  // namespace polyplay::codegen
