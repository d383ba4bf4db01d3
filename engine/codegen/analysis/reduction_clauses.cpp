#include "codegen/analysis/reduction_clauses.h"

#include <algorithm>

#include "codegen/ir/instance.h"

namespace polyplay::codegen {

namespace {

/// Clang's atomic operations on anything wider need a library that it does not link.
constexpr int kWidestAtomic = 64;

/// The body of a `declare reduction`, where OpenMP's own operator would be wrong or would not link.
std::optional<std::string> own_combiner(const std::string& op, const Type& type) {
  if (is_extremum(op) && (type.kind == Type::kFloating || type.bits > kWidestAtomic)) {
    // OpenMP's identity may be finite, and would then replace an infinity or a NaN. Each copy can start
    // from the original value instead, since to meet that twice changes nothing.
    return std::string("omp_out = omp_in ") + (op.ends_with("min") ? "<" : ">") + " omp_out" +
           (op.starts_with('f') ? " || omp_out != omp_out" : "") +
           " ? omp_in : omp_out) initializer(omp_priv = omp_orig";
  }
  if (type.bits <= kWidestAtomic) return std::nullopt;
  return "omp_out " + op + "= omp_in) initializer(omp_priv = " + identity_of(op, type);
}

class ReductionPlanner {
 public:
  ReductionPlanner(const ReductionFacts& facts, const Reduction& reduction, const Code& loop,
                   const Sharing& outside)
      : facts_(facts),
        frame_(facts.frame),
        reduction_(reduction),
        array_(frame_.scop.arrays[reduction.array]),
        loop_(loop),
        outside_(outside) {
    for (const Code* instance : instances_in(loop)) {
      const Statement& statement = statement_of(*instance);
      if (statement.reduction && statement.reduction->array == reduction.array) {
        updates_.push_back(instance);
        unsigned_bits_ = std::max(unsigned_bits_, update_of(*instance).unsigned_bits);
        only_reduces_ &= statement.reduction->op == reduction.op;
      } else {
        only_reduces_ &= std::ranges::count(statement.accesses, reduction.array, &Access::array) == 0;
      }
    }
  }

  bool add_to(Directive& directive) const {
    if (updates_.empty() || outside_.shared_reductions.contains(reduction_.array)) return true;
    const auto outer = outside_.accumulators.find(reduction_.array);
    if (outer != outside_.accumulators.end()) {
      add_clause(outer->second, directive);
      return true;
    }
    if (!only_reduces_ || !updates_one_element()) return share(directive);

    const bool is_named =
        !cells_of(*updates_[0]) && array_.variable &&
        all_updates([&](const Update& update) { return update.variable() == array_.variable; });
    // A clause stores its result even if no update ran, which could race with another thread's update.
    const bool may_race = outside_.in_parallel && !outside_.copied.contains(reduction_.array);
    const bool may_store = is_named && !may_race;
    const std::optional<Code> first = may_store ? *updates_[0] : first_update(loop_.body, loop_);
    if (!first) return share(directive);
    directive.needs_an_iteration |= !may_store || may_hold_negative_zero();

    Accumulator accumulator =
        accumulator_for(frame_, *first, update_of(*first), unsigned_bits_, facts_.next_symbol++);
    // No clause may name a thread-local variable.
    if (is_named && unsigned_bits_ == 0 && !array_.variable->is_thread_local) {
      accumulator.variable = accumulator.target;
      accumulator.declaration.name = accumulator.target.text;
    } else {
      directive.added.accumulators[reduction_.array] = accumulator;
    }
    add_clause(accumulator, directive);
    return true;
  }

 private:
  const Statement& statement_of(const Code& instance) const {
    return frame_.scop.statements[instance.statement];
  }
  const Update& update_of(const Code& instance) const { return facts_.updates.at(instance.statement); }
  const Cells* cells_of(const Code& instance) const {
    return cells_for(facts_.cells, instance.statement, reduction_.array);
  }
  const Type& type() const { return *update_of(*updates_[0]).target->type; }

  template <class Test>
  bool all_updates(const Test& test) const {
    return std::ranges::all_of(updates_, [&](const Code* instance) { return test(update_of(*instance)); });
  }

  /// The subscripts of the element or the cell that the instance updates.
  std::optional<std::vector<Term>> element_of(const Code& instance) const {
    const Statement& statement = statement_of(instance);
    const Access& write = statement.accesses.back();
    if (!write.exact || !write.relation.is_single_valued()) return std::nullopt;
    if (const Cells* cells = cells_of(instance)) return cells->cell_of(frame_, instance);
    std::vector<Term> subscripts;
    const isl::pw_multi_aff function = write.relation.as_pw_multi_aff();
    for (int k = 0; k < static_cast<int>(write.relation.range_tuple_dim()); ++k) {
      subscripts.push_back(
          InstanceFunction(function.at(k), statement.domain).at(instance.iterators, frame_.parameters));
    }
    return subscripts;
  }

  bool updates_one_element() const {
    std::set<int> inner;
    for_each_code(loop_, [&](const Code& code) {
      if (code.kind == Code::kFor || code.kind == Code::kLet) inner.insert(code.symbol);
    });
    const std::optional<std::vector<Term>> element = element_of(*updates_[0]);
    if (!element || std::ranges::any_of(*element, [&](const Term& term) { return uses_any(term, inner); }))
      return false;
    const Cells* cells = cells_of(*updates_[0]);
    return std::ranges::all_of(updates_, [&](const Code* instance) {
      const Update& update = update_of(*instance);
      const Type& own = *update.target->type;
      return update.takes_accumulator() && own.kind == type().kind && own.bits == type().bits &&
             own.is_signed == type().is_signed && cells_of(*instance) == cells &&
             element_of(*instance) == element;
    });
  }

  /// An update that each iteration runs, as it is in the first. `body` belongs to `binder`.
  std::optional<Code> first_update(const std::vector<Code>& body, const Code& binder) const {
    for (const Code& code : body) {
      std::optional<Code> found;
      if (std::ranges::count(updates_, &code) > 0) found = code;
      if (code.kind == Code::kLet) found = first_update(code.body, code);
      if (!found) continue;
      substitute(*found, binder.symbol, binder.value);
      return found;
    }
    return std::nullopt;
  }

  /// False for a floating sum only if the region declares it, and starts it from a literal.
  bool may_hold_negative_zero() const {
    if (reduction_.op != "+" || type().kind != Type::kFloating) return false;
    const auto is_harmless = [&](const Statement& statement) {
      const bool writes = std::ranges::any_of(statement.accesses, [&](const Access& access) {
        return access.array == reduction_.array && access.kind != Access::kRead;
      });
      if (!writes || (statement.reduction && statement.reduction->op == "+")) return true;
      const Expr* effect = statement.body.effect;
      return statement.body.is_simple && effect && effect->kind == Expr::kAssign && effect->op == Op::kNone &&
             !has_part(*effect->operands[1], [](const Expr& part) {
               return part.kind != Expr::kCast && part.kind != Expr::kInteger && part.kind != Expr::kFloating;
             });
    };
    return !frame_.is_local(array_.variable) || !std::ranges::all_of(frame_.scop.statements, is_harmless);
  }

  void add_clause(const Accumulator& accumulator, Directive& directive) const {
    Value op = named(reduction_.op);
    Type held = type();
    held.bits = std::max(held.bits, accumulator.unsigned_bits);
    if (const std::optional<std::string> combiner = own_combiner(reduction_.op, held)) {
      Code& code = directive.combiners.emplace_back(accumulator.declaration);
      code.kind = Code::kCombiner;
      code.text = *combiner;
      code.symbol = facts_.next_symbol++;
      code.name += "_op";
      op = declared(code.symbol);
    }
    directive.mapping.reductions.push_back({std::move(op), accumulator.variable});
    directive.added.copied.insert(reduction_.array);
  }

  /// All updates of one array must exclude each other in the same way.
  bool share(Directive& directive) const {
    const bool is_atomic = std::ranges::all_of(updates_, [&](const Code* instance) {
      const Update& update = update_of(*instance);
      return !is_extremum(statement_of(*instance).reduction.value().op) &&
             std::max(update.target->type->bits, update.computing_bits) <= kWidestAtomic &&
             (update.has_atomic_form || update.takes_accumulator());
    });
    directive.added.shared_reductions[reduction_.array] = is_atomic ? Code::kAtomic : Code::kCritical;
    return all_updates([&](const Update& update) {
      return update.unsigned_bits == 0 || update.takes_accumulator() || (is_atomic && update.has_atomic_form);
    });
  }

  const ReductionFacts& facts_;
  const Frame& frame_;
  const Reduction& reduction_;
  const Array& array_;
  const Code& loop_;
  const Sharing& outside_;
  std::vector<const Code*> updates_;
  int unsigned_bits_ = 0;
  bool only_reduces_ = true;  ///< All that the loop does with the array is this reduction.
};

}  // namespace

bool add_reduction(const ReductionFacts& facts, const Reduction& reduction, const Code& loop,
                   const Sharing& outside, Directive& directive) {
  return ReductionPlanner(facts, reduction, loop, outside).add_to(directive);
}

}  // namespace polyplay::codegen
