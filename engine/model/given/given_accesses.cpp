#include "model/given/given_accesses.h"

#include <algorithm>

#include "model/given/given_affine.h"
#include "model/given/given_text.h"
#include "model/given/given_touches.h"

namespace polyplay::given {

namespace {

bool is_write(const Access& access) { return access.kind != Access::kRead; }

bool is_bounded(const isl::set& elements) { return isl_set_is_bounded(elements.get()) == isl_bool_true; }

class AccessDeriver {
 public:
  AccessDeriver(const Program& program, const std::vector<Action>& actions, Model& model)
      : program_(program), actions_(actions), scop_(model.regions[0]), warnings_(model.warnings) {}

  void run(const ModelOptions& options) {
    for (size_t k = 0; k < actions_.size(); ++k) {
      const Expr* action = actions_[k].expr;
      touches_.push_back(action ? touches_of(program_, scop_, scop_.statements[k], *action) : Touches());
    }
    for (size_t index = 0; index < scop_.arrays.size(); ++index) declare(static_cast<int>(index));
    for (size_t k = 0; k < actions_.size(); ++k) {
      if (actions_[k].expr) derive(scop_.statements[k], actions_[k], touches_[k]);
    }
    if (!options.assume_no_alias) find_overlaps();
    // These come last, since two arrays that a call both touches need no test for its sake.
    for (size_t k = 0; k < actions_.size(); ++k) add_unknown_effects(scop_.statements[k], touches_[k]);
    for (Statement& statement : scop_.statements) {
      std::vector<Access> ordered;
      std::ranges::remove_copy_if(statement.accesses, std::back_inserter(ordered), is_write);
      std::ranges::copy_if(statement.accesses, std::back_inserter(ordered), is_write);
      statement.accesses = std::move(ordered);
    }
  }

 private:
  std::string quoted(SourceRange range) const {
    return "`" + std::string(program_.sources.text(range)) + "`";
  }

  isl::set everything_in(int array) const {
    const Array& own = scop_.arrays[array];
    return isl::set::universe(
        isl::space::unit(isl_context()).add_named_tuple(make_id(own.name), own.extents.size()));
  }

  /// Calls `visit` on each access to the array.
  template <class Visit>
  void for_each_access(int array, const Visit& visit) const {
    for (const Statement& statement : scop_.statements) {
      for (const Access& access : statement.accesses) {
        if (access.array == array) visit(access);
      }
    }
  }

  void declare(int index) {
    Array& array = scop_.arrays[index];
    array.variable = declared_variable(program_, scop_, array.name);
    if (!array.variable) return;
    const size_t rank = rank_of(*array.variable);
    for_each_access(index, [&](const Access& access) {
      if (rank == array.extents.size()) return;
      reject(access.range, "`" + array.name + "` is declared with " + std::to_string(rank) + " dimensions.");
    });
    array.element = array.variable->type;
    for (size_t k = 0; k < rank; ++k) array.element = array.element->element;
    array.element_bytes = size_in_bytes(*array.element).value_or(0);
    array.address = (rank == 0 ? "&" : "") + array.name;
  }

  int array_named(const std::string& name, size_t rank) {
    const auto index =
        static_cast<int>(std::ranges::find(scop_.arrays, name, &Array::name) - scop_.arrays.begin());
    if (index < std::ssize(scop_.arrays)) return index;
    scop_.arrays.push_back({.name = name, .element = std::make_shared<Type>()});
    scop_.arrays.back().extents.resize(rank);
    declare(index);
    return index;
  }

  /// Whether it is a scalar that no "do" assigns, which lists may leave out.
  bool is_unassigned_scalar(const Variable& variable) const {
    return rank_of(variable) == 0 && std::ranges::none_of(touches_, [&](const Touches& own) {
             return std::ranges::any_of(
                 own.named, [&](const Touch& touch) { return touch.writes && touch.variable == &variable; });
           });
  }

  static bool is_exposed(const Variable& variable) {
    return variable.storage == Variable::kGlobal || variable.address_taken || rank_of(variable) > 0;
  }

  void derive(Statement& statement, const Action& action, const Touches& touches) {
    const std::vector<Access> listed = std::exchange(statement.accesses, {});
    for (const Touch& touch : touches.named) {
      const Variable& variable = *touch.variable;
      const bool is_optional = is_unassigned_scalar(variable);
      if (is_optional && !is_exposed(variable) &&
          std::ranges::count(scop_.arrays, variable.name, &Array::name) == 0)
        continue;
      const int array = array_named(variable.name, rank_of(variable));
      isl::map covered = isl::map::empty(touch.relation.space());
      for (const Access& access : listed) {
        if (access.array == array && (touch.is_by_call || is_write(access) == touch.writes))
          covered = covered.unite(access.relation);
      }
      const bool has_list = touch.is_by_call ? action.lists_reads && action.lists_writes
                            : touch.writes   ? action.lists_writes
                                             : action.lists_reads;
      if (has_list && !is_optional) require_listed(statement, touch, covered);

      const bool exact = touch.is_certain && (touch.is_whole || !touch.writes);
      const Access::Kind kind = !touch.writes ? Access::kRead : exact ? Access::kWrite : Access::kMayWrite;
      statement.accesses.push_back(
          {kind, array, within_promise(statement, touch, covered), exact, touch.range});
    }
    for (const Access& access : listed) add_surplus(statement, access);
    for (const Assumption& assumption : touches.assumptions) {
      if (scop_.assumed.is_subset(assumption.parameters)) continue;
      scop_.assumed = scop_.assumed.intersect(assumption.parameters).coalesce();
      scop_.assumptions.push_back(assumption);
    }
  }

  /// Where data decide what is touched, a list is known to be wrong only if it has none of that.
  void require_listed(const Statement& statement, const Touch& touch, const isl::map& covered) const {
    const isl::map touched = touch.relation.intersect_params(scop_.context);
    const isl::map missing = touched.subtract(covered).coalesce();
    if (missing.is_empty() || (!touch.is_certain && !touched.is_disjoint(covered))) return;
    const std::string key = touch.writes ? "writes" : "reads";
    const std::string what = touch.is_by_call
                                 ? "passes " + quoted(touch.range) + " to a function, which its lists omit."
                                 : key + " " + quoted(touch.range) + ", which its \"" + key + "\" omit.";
    throw Error(Failure::kInput, "missing-access", "`" + statement.name + "` " + what, touch.range,
                {"Add `" + to_text(missing.gist_domain(statement.domain)) +
                 "`, or leave the list out to have it derived from \"do\"."});
  }

  /// The touch's relation. A subscript that is not affine may have any value, unless the statement's list
  /// agrees with the declared shape on its bounds.
  isl::map within_promise(const Statement& statement, const Touch& touch, const isl::map& covered) {
    if (touch.is_affine) return touch.relation;
    const ExprPtr& length = touch.variable->type->length;
    const std::optional<isl::pw_aff> rows =
        length ? AffineReader(scop_, statement).value(*length, statement.domain) : std::nullopt;
    if (rows) {
      const isl::map first =
          rows->as_map().apply_range(isl::map(isl_context(), "{ [n] -> [x] : 0 <= x < n }"));
      const auto inner = static_cast<unsigned>(rank_of(*touch.variable) - 1);
      const isl::map shape = isl::manage(isl_map_add_dims(first.copy(), isl_dim_out, inner))
                                 .set_range_tuple(make_id(touch.variable->name));
      if (touch.relation.intersect(shape).intersect_params(scop_.context).is_subset(covered))
        return touch.relation.intersect(covered.unite(shape)).coalesce();
    }
    const auto is_same = [&](const Diagnostic& earlier) { return earlier.range == touch.range; };
    if (!touch.is_by_call && std::ranges::none_of(warnings_, is_same)) {
      warnings_.push_back({Severity::kWarning, "non-affine",
                           quoted(touch.range) +
                               " has a subscript that is not affine or leaves its row, so " +
                               "that subscript is taken to have any value.",
                           touch.range});
    }
    return touch.relation;
  }

  /// Keeps the part of a listed access that "do" does not explain, as one that may happen.
  static void add_surplus(Statement& statement, Access access) {
    for (const Access& own : statement.accesses) {
      if (own.array == access.array && is_write(own) == is_write(access))
        access.relation = access.relation.subtract(own.relation);
    }
    if (access.relation.is_empty()) return;
    statement.accesses.push_back({is_write(access) ? Access::kMayWrite : Access::kRead, access.array,
                                  access.relation.coalesce(), false, access.range});
  }

  void find_overlaps() {
    struct Passed {
      int array = 0;
      isl::set elements;
      std::vector<Access> accesses;
    };
    std::vector<Passed> passed;
    for (int index = 0; index < std::ssize(scop_.arrays); ++index) {
      const Variable* variable = scop_.arrays[index].variable;
      if (!variable || variable->type->is_restrict) continue;
      if (variable->type->kind != Type::kPointer && variable->storage != Variable::kGlobal) continue;
      Passed& own = passed.emplace_back(Passed{index, isl::set::empty(everything_in(index).space())});
      for_each_access(index, [&](const Access& access) {
        own.elements = own.elements.unite(access.relation.range());
        own.accesses.push_back(access);
      });
      own.elements = own.elements.coalesce();
    }
    const auto is_pointer = [&](const Passed& one) {
      return scop_.arrays[one.array].variable->type->kind == Type::kPointer;
    };
    for (auto second = passed.begin(); second != passed.end(); ++second) {
      for (auto first = passed.begin(); first != second; ++first) {
        if (!is_pointer(*first) && !is_pointer(*second)) continue;
        if (std::ranges::none_of(first->accesses, is_write) &&
            std::ranges::none_of(second->accesses, is_write))
          continue;
        if (!is_bounded(first->elements)) {
          take_to_overlap(first->array, first->accesses, second->array);
        } else if (!is_bounded(second->elements)) {
          take_to_overlap(second->array, second->accesses, first->array);
        } else {
          scop_.overlap_tests.push_back({first->array, second->array, first->elements, second->elements});
        }
      }
    }
  }

  /// Each access to an array that has no bounds to test counts as one to all of the other.
  void take_to_overlap(int unbounded, const std::vector<Access>& accesses, int other) {
    for (const Access& access : accesses) {
      const auto statement =
          std::ranges::find(scop_.statements, access.relation.domain_tuple_id().name(), &Statement::name);
      touch_all(*statement, other, is_write(access), access.range);
    }
    warnings_.push_back({Severity::kWarning,
                         "untestable-overlap",
                         "The accesses to `" + scop_.arrays[unbounded].name +
                             "` have no bounds to test, so it is taken to overlap `" +
                             scop_.arrays[other].name + "`.",
                         accesses[0].range,
                         {"List all of its declared shape, or pass `--assume-no-alias`."}});
  }

  void touch_all(Statement& statement, int array, bool writes, SourceRange range) const {
    const isl::map all =
        isl::manage(isl_map_from_domain_and_range(statement.domain.copy(), everything_in(array).release()));
    statement.accesses.push_back({writes ? Access::kMayWrite : Access::kRead, array, all, false, range});
  }

  void add_unknown_effects(Statement& statement, const Touches& touches) {
    const Expr* cause = touches.does_anything ? touches.does_anything : touches.reads_anything;
    if (!cause) return;
    std::string state = "outside_state";
    while (program_.names.contains(state)) state += '_';
    array_named(state, 0);
    for (int index = 0; index < std::ssize(scop_.arrays); ++index) {
      const Variable* variable = scop_.arrays[index].variable;
      if (variable && !is_exposed(*variable)) continue;
      touch_all(statement, index, false, cause->range);
      if (!touches.does_anything) continue;
      if (variable && variable->storage == Variable::kGlobal && variable->type->kind == Type::kPointer &&
          !variable->type->is_const) {
        reject(cause->range, quoted(cause->range) + " may change the pointer `" + variable->name +
                                 "`, on which the accesses depend.");
      }
      touch_all(statement, index, true, cause->range);
    }
    if (!touches.does_anything || cause->kind != Expr::kCall) return;
    warnings_.push_back(
        {Severity::kWarning,
         "unknown-call",
         quoted(cause->range) + " may read and write any array, so its calls keep their order.",
         cause->range,
         {"If it has no side effects, say so with `--pure NAME`."}});
  }

  const Program& program_;
  const std::vector<Action>& actions_;
  Scop& scop_;
  std::vector<Diagnostic>& warnings_;
  std::vector<Touches> touches_;  ///< By statement.
};

}  // namespace

const Variable* declared_variable(const Program& program, const Scop& scop, const std::string& name) {
  const std::vector<const Variable*>& parameters = program.functions.back().parameters;
  const Variable* innermost = nullptr;
  for (const Variable& variable : program.variables) {
    if (variable.name != name || scop.placement.range.contains(variable.range)) continue;
    if (variable.storage != Variable::kParameter || std::ranges::count(parameters, &variable) > 0)
      innermost = &variable;
  }
  return innermost;
}

void derive_accesses(const Program& program, const std::vector<Action>& actions, const ModelOptions& options,
                     Model& model) {
  AccessDeriver(program, actions, model).run(options);
}

}  // namespace polyplay::given
