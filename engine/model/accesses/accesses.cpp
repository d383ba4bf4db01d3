#include "model/accesses/accesses.h"

#include <algorithm>

#include "model/accesses/allocations.h"
#include "model/accesses/escapes.h"
#include "model/accesses/hull.h"
#include "model/accesses/memory.h"
#include "model/domains/blocks.h"
#include "model/stand_ins.h"
#include "model/statements/identifier.h"
#include "model/statements/long_running.h"
#include "model/statements/reductions.h"
#include "support/limits.h"

namespace polyplay::model {
namespace {

/// An access before arrays are numbered.
struct Draft {
  const Object* object = nullptr;
  Access access;
  const MemoryUse* use = nullptr;
  bool is_partial = false;
};

const Atom* invariant_load(const Terms& terms, const Touch& touch) {
  const Atom* load =
      touch.use != nullptr && touch.use->value != kNone ? terms.as(Atom::kLoad, touch.use->value) : nullptr;
  return load != nullptr && load->node == kNone ? load : nullptr;
}

class Builder {
 public:
  Builder(const Analyses& in, Translator& translator, NameSupply& names, const Candidates& candidates,
          std::vector<Statement> statements)
      : in_(in),
        translator_(translator),
        parameters_(translator.parameters()),
        names_(names),
        candidates_(candidates),
        result_{.statements = std::move(statements)},
        drafts_(result_.statements.size()),
        escapes_(find_escapes(in.trace)),
        scans_(in, parameters_, objects_) {}

  OrRefinements<MemoryModel> run() {
    objects_ = find_objects(in_, candidates_);
    for (const Object& object : objects_) {
      for (const Touch& touch : object.touches) {
        if (object.base == kNone && touch.use->call != nullptr) more_.unsummarised.insert(touch.use->call);
      }
    }
    if (!more_.empty()) return more_;
    for (Object& object : objects_) {
      name(object);
      shape_object(in_, translator_, object);
      result_.warnings.insert(result_.warnings.end(), object.warnings.begin(), object.warnings.end());
      result_.trusted.insert(result_.trusted.end(), object.trusted.begin(), object.trusted.end());
      result_.relied_on.insert(result_.relied_on.end(), object.relied_on.begin(), object.relied_on.end());
      for (const Touch& touch : object.touches) {
        add(touch.candidate, object, touch.writes, touch.relation, touch.exact, touch.range, touch.use,
            touch.is_partial);
        if (touch.writes && !touch.bounded && touch.offset != kNone)
          more_.add(find_loops_over_whole_blocks(in_.trace, touch.offset));
      }
      if (object.base == kNone) warn_unlocated(object);
      note_use_in_helper(object);
    }
    limit_pieces_of_calls();
    if (!more_.empty()) return more_;
    find_overlaps();
    for (const Object& object : objects_) check_invariant_loads(object);
    add_calls();
    check_inspected_data();
    if (!more_.empty()) return more_;
    publish();
    return std::move(result_);
  }

 private:
  bool is(const Object& object, Atom::Kind kind) const {
    return object.base != kNone && object.row_depth == 0 && in_.terms.atom(object.base).kind == kind;
  }

  bool is_variable(const Object& object) const {
    return is(object, Atom::kAddress) && object.variable->storage != Variable::kFree;
  }

  /// Whether a local array is seen by nothing but the region, and by calls in it that keep no pointer.
  bool is_only_lent(const Variable* variable) const {
    const Scope& scope = in_.scope;
    return variable->storage == Variable::kLocal && variable->type->kind == Type::kArray &&
           !in_.trace.is_repeated && !escapes_.contains(variable) &&
           !scope.facts.is_exposed_outside(variable, scope.range) &&
           !scope.facts.is_mentioned_after(variable, scope.range.end);
  }

  void name(Object& object) {
    std::string wanted = object.variable != nullptr ? object.variable->name : "memory";
    if (object.base != kNone && in_.terms.atom(object.base).kind == Atom::kLoad)
      wanted = as_identifier(to_c(*in_.terms.atom(object.base).origin));
    if (object.base == kNone || object.row_depth > 0) wanted += object.variable != nullptr ? "_data" : "";
    wanted = isl_name(wanted);
    const bool is_own = object.variable != nullptr && wanted == isl_name(object.variable->name);
    object.array.name = is_own && own_names_.insert(wanted).second ? wanted : names_.fresh(wanted);
    object.array.variable = object.variable;
  }

  void add(const Candidate* candidate, const Object& object, bool writes, const isl::map& relation,
           bool exact, SourceRange range, const MemoryUse* use = nullptr, bool is_partial = false) {
    if (candidate == nullptr || candidate->statement == kNone) return;
    const Access::Kind kind = !writes ? Access::kRead : exact ? Access::kWrite : Access::kMayWrite;
    drafts_[candidate->statement].push_back(
        {&object, {.kind = kind, .relation = relation, .exact = exact, .range = range}, use, is_partial});
  }

  void add_whole(const Candidate* candidate, const Object& object, bool writes, const isl::set& instances,
                 SourceRange range) {
    add(candidate, object, writes,
        isl::manage(isl_map_from_domain_and_range(instances.copy(), object.everything.copy())), false, range);
    covered_.emplace(&object, range);
    if (writes) clobbered_.insert(&object);
  }

  /// Dependences take time in the square of the pieces that a statement writes.
  void limit_pieces_of_calls() {
    constexpr unsigned kMostPieces = 48;
    std::map<const Expr*, unsigned> pieces;
    for (const Object& object : objects_) {
      for (const Touch& touch : object.touches) {
        const Expr* call = touch.writes && touch.use != nullptr ? touch.use->call : nullptr;
        if (call == nullptr) continue;
        pieces[call] += touch.relation.n_basic_map();
        if (pieces[call] > kMostPieces) more_.unsummarised.insert(call);
      }
    }
  }

  /// A helper reaches a global by its name, and would miss a copy of it.
  void note_use_in_helper(const Object& object) {
    if (!is(object, Atom::kAddress) || object.variable->storage != Variable::kGlobal) return;
    for (const Touch& touch : object.touches) {
      if (touch.use != nullptr && touch.use->call != nullptr) escapes_.emplace(object.variable, touch.range);
    }
  }

  void warn_unlocated(const Object& object) {
    const Touch& first = object.touches[0];
    result_.warnings.push_back(
        {Severity::kWarning,
         "varying-base",
         quote(*first.use->expr) +
             " goes through a pointer that changes in the loops, so it may touch anything.",
         first.range,
         {"If these are rows that never overlap, `--assume-no-alias` makes them one array."}});
  }

  /// All that the region may touch of it, if that is bounded. Only a test that is needed is worth a scan.
  std::optional<isl::set> touched(const Object& object, bool may_scan = false) {
    if (object.base == kNone) return std::nullopt;
    // The guard tests each whole row of a nested vector, if it can name the vector.
    if (has_rows_apart(object)) {
      if (object.variable->subscripted_as().empty()) return std::nullopt;
      return touched_[&object] = object.everything;
    }
    if (const auto known = touched_.find(&object); known != touched_.end() && (known->second || !may_scan))
      return known->second;
    if (object.row_depth > 0) return touched_[&object] = elements_in_rows(parameters_, object, objects_);
    if (!object.declared && !std::ranges::all_of(object.touches, &Touch::bounded)) {
      IndexScans more = scans_;
      const std::optional<isl::set> hull = hull_of(in_, translator_, object, may_scan ? &more : nullptr);
      if (hull) scans_ = std::move(more);
      return touched_[&object] = hull ? std::optional(parameters_.tidy(*hull)) : std::nullopt;
    }
    isl::set all = isl::set::empty(object.everything.space());
    for (const Touch& touch : object.touches) {
      all = all.unite(touch.bounded ? touch.relation.range()
                                    : touch.relation.range().intersect(*object.declared));
      if (all.n_basic_set() > 4) all = all.coalesce();
    }
    return touched_[&object] = parameters_.tidy(all.coalesce());
  }

  bool has_rows_apart(const Object& object) const {
    return is(object, Atom::kEntry) && has_separate_rows(object.variable);
  }

  /// The rows of a nested vector are tested against one range of addresses, and not against other rows.
  bool can_be_compared(const Object& a, const Object& b) const {
    const auto has_rows = [&](const Object& object) {
      return has_rows_apart(object) || object.row_depth > 0;
    };
    return !(has_rows_apart(a) && has_rows(b)) && !(has_rows_apart(b) && has_rows(a));
  }

  /// Distinct vectors own distinct storage, whatever the subscripts are. Notes the test of that.
  bool have_distinct_owners(const Object& a, const Object& b) {
    const auto named = [&](const Object& object) {
      return is_variable(object) || is(object, Atom::kEntry) ? object.variable : nullptr;
    };
    const std::optional<std::string> test = owners_differ(named(a), is_variable(a), named(b), is_variable(b));
    if (test && !test->empty()) result_.distinct_owners.push_back(*test);
    return test.has_value();
  }

  void find_overlaps() {
    std::vector<std::pair<const Object*, const Object*>> of_other_types;
    for (size_t second = 0; second < objects_.size(); ++second) {
      const Object& b = objects_[second];
      if (b.row_depth > 0 && b.is_written() && !in_.scope.options.assume_no_alias) {
        in_row_test_.insert(&b);
        if (!touched(b)) more_.tests_rows = false;
      }
      for (size_t first = 0; first < second; ++first) {
        const Object& a = objects_[first];
        if (is_variable(a) && is_variable(b) && !may_be_one(*a.variable, *b.variable)) continue;
        if ((!a.is_written() && !b.is_written()) || !may_overlap(in_, a, b)) continue;
        if (have_distinct_owners(a, b)) continue;
        if (!types_may_alias(in_, a, b) && !(is_variable(a) && is_variable(b))) {
          of_other_types.emplace_back(&a, &b);
          continue;
        }
        const bool is_needed = !is_restricted_from(in_, a, b);
        const size_t scans_before = scans_.all().size();
        if (!touched(a, is_needed) || !touched(b, is_needed) || !can_be_compared(a, b)) {
          // One of them has no bounds, so a scan for the other would be in vain.
          if (scans_.all().size() > scans_before) more_.scans_indices = false;
          if (a.row_depth + b.row_depth > 0) more_.tests_rows = false;
          if (is_needed) touched(a) ? merge(b, a) : merge(a, b);
          continue;
        }
        add_test(a, b);
        check_limits(a, b);
      }
    }
    for (const auto& [a, b] : of_other_types) test_or_trust(*a, *b);
  }

  void add_test(const Object& a, const Object& b) {
    if (a.row_depth + b.row_depth > 0) {
      in_row_test_.insert({&a, &b});
    } else {
      tests_.emplace_back(&a, &b);
    }
    for (const auto& [loaded, stored] : {std::pair(&a, &b), std::pair(&b, &a)}) {
      std::set<AtomId> loads;
      for (const Touch& touch : loaded->touches) {
        if (invariant_load(in_.terms, touch) != nullptr) loads.insert(in_.terms.as_atom(touch.use->value));
      }
      const bool is_of_other_type = !loads.empty() && !types_may_alias(in_, a, b);
      for (const AtomId load : loads) {
        for (const Touch& store : stored->touches) {
          if (store.writes) result_.overwrites.emplace(load, Overwrite{store.node, is_of_other_type});
        }
      }
    }
  }

  /// Asks the guard not to inspect data that the region may change without a test showing it.
  void check_inspected_data() {
    for (const IndexScans::Scan& scan : scans_.all()) {
      if (clobbered_.contains(scan.object)) more_.scans_indices = false;
    }
    for (const Object& rows : objects_) {
      if (rows.row_depth == 0 || in_.scope.options.assume_no_alias) continue;
      const auto changes_pointers = [&](const Object& table) {
        return table.base == rows.base && table.row_depth < rows.row_depth &&
               (table.is_written() || clobbered_.contains(&table));
      };
      if (table_of(rows) == nullptr || std::ranges::any_of(objects_, changes_pointers))
        more_.tests_rows = false;
    }
  }

  const Object* table_of(const Object& rows) const {
    const auto found = std::ranges::find_if(
        objects_, [&](const Object& table) { return table.base == rows.base && table.row_depth == 0; });
    return found == objects_.end() ? nullptr : &*found;
  }

  void publish_inspection() {
    for (const IndexScans::Scan& scan : scans_.all()) {
      const auto name = [&](Term value) { return parameters_.id_of({in_.terms.as_atom(value)}).name(); };
      result_.index_scans.push_back({index_of(*scan.object), in_array(scan.elements, *scan.object), scan.type,
                                     name(scan.least), name(scan.greatest)});
    }
    for (const Object* object : in_row_test_) {
      result_.row_sets.push_back({index_of(*object), in_array(touched_.at(object).value(), *object),
                                  object->is_written(), static_cast<int>(object->row_depth),
                                  object->row_depth > 0 ? index_of(*table_of(*object)) : 0});
    }
  }

  /// Arrays of types that C does not let alias are tested too, where a test can be written.
  void test_or_trust(const Object& a, const Object& b) {
    const auto is_testable = [&](const Object& object) {
      const std::optional<isl::set> elements = touched(object);
      return elements && isl_set_dim(elements->get(), isl_dim_param) <= limits::kExtentParameters;
    };
    if (is_testable(a) && is_testable(b) && can_be_compared(a, b)) return add_test(a, b);
    result_.trusted.push_back({a.array.name + " and " + b.array.name + " do not overlap",
                               "No test of this can be written, and C does not let their types alias.",
                               (is_testable(a) ? b : a).touches[0].range});
  }

  void check_limits(const Object& a, const Object& b) {
    const std::string advice = "Declare the pointers `restrict`, or pass `--assume-no-alias`.";
    for (const Object* object : {&a, &b}) {
      if (isl_set_dim(touched_.at(object).value().get(), isl_dim_param) <= limits::kExtentParameters)
        continue;
      throw Error(Failure::kLimit, "too-many-overlaps",
                  "Testing `" + object->array.name + "` for overlap would take more than " +
                      std::to_string(limits::kExtentParameters) + " parameters.",
                  {}, {advice});
    }
  }

  /// Without a test, each touch of `unbounded` also counts as a touch of all of `other`.
  void merge(const Object& unbounded, const Object& other) {
    if (other.touches[0].use == nullptr && !in_.trace.refinements.untracked.contains(other.variable))
      more_.untracked.insert(other.variable);
    for (const Touch& touch : unbounded.touches)
      add_whole(touch.candidate, other, touch.writes, touch.relation.domain(), touch.range);
    if (other.is_written()) clobbered_.insert(&unbounded);
    merged_.insert(&unbounded);
    const auto open = std::ranges::find(unbounded.touches, false, &Touch::bounded);
    if (unbounded.base == kNone || open == unbounded.touches.end()) return;
    const std::string& name = unbounded.array.name;
    result_.warnings.push_back({Severity::kWarning,
                                "untestable-overlap",
                                "`" + name +
                                    "` has no extent that can be tested, so it is taken to overlap `" +
                                    other.array.name + "`.",
                                open->range,
                                {"Make it `restrict`, or pass `--assume-no-alias`."}});
  }

  bool bounds_a_loop(AtomId load) const {
    const Flow& flow = in_.flow;
    for (NodeId node = 0; node < flow.exit(); ++node) {
      const LoopId loop = flow.nodes[node].loop;
      if (loop == kNone || in_.trace.choices[node] == kNone || !in_.boxes.is_modelled(node)) continue;
      const auto leaves = [&](NodeId to) { return !flow.loops[loop].contains(to); };
      if (std::ranges::any_of(flow.nodes[node].successors, leaves) &&
          in_.terms.contains(in_.trace.choices[node], load))
        return true;
    }
    return false;
  }

  void check_invariant_loads(const Object& object) {
    if (!object.is_written() && !clobbered_.contains(&object)) return;
    isl::set written;
    for (const Touch& touch : object.touches) {
      const Atom* load = invariant_load(in_.terms, touch);
      if (load == nullptr) continue;
      if (written.is_null()) {
        written =
            clobbered_.contains(&object) ? object.everything : isl::set::empty(object.everything.space());
        for (const Touch& other : object.touches) {
          if (other.writes) written = written.unite(other.relation.range());
        }
      }
      const isl::set bad = touch.relation.range().intersect(written).params().coalesce();
      if (!parameters_.is_possible(bad)) continue;
      const AtomId id = in_.terms.as_atom(touch.use->value);
      if (touch.bounded && bounds_a_loop(id) && !involves(bad, id) &&
          !parameters_.rules_out_ordinary(bad, touch.relation.domain().params())) {
        parameters_.add(Assumption::kInvalid, bad,
                        "The loops would overwrite their bound " + quote(*load->origin) + ".", touch.range);
      } else {
        more_.varying.insert(id);
      }
    }
  }

  /// Whether, for any other parameters, some value of the load lies in `bad`. Then it is the load's own value
  /// that decides whether it is overwritten, as in `for (i = 0; i < A[5]; i++) A[i] = 0`.
  bool involves(const isl::set& bad, AtomId load) {
    if (parameters_.entry_of({load}) == nullptr) return false;
    const isl::set some = bad.project_out_param(parameters_.id_of({load}));
    return !parameters_.is_possible(some.complement());
  }

  void add_calls() {
    for (const Candidate& candidate : candidates_) {
      if (candidate.statement == kNone) continue;
      const isl::set& instances = in_.domains.of(candidate.node);
      const auto first_with = [&](const Expr* Item::* effect, bool counts_errors) -> const Expr* {
        for (const Item* item : candidate.items) {
          if (item->*effect != nullptr && (counts_errors || !in_.flow.nodes[item->node].error))
            return item->*effect;
        }
        return nullptr;
      };
      const Expr* reader = first_with(&Item::wild_reader, true);
      const Expr* writer = first_with(&Item::wild_writer, false);
      const Expr* ordered = first_with(&Item::ordered, true);
      for (const Object& object : objects_) {
        if (reader == nullptr) break;
        if (!is_reachable(in_, object)) continue;
        add_whole(&candidate, object, false, instances, reader->range);
        if (writer != nullptr && !(is(object, Atom::kAddress) && is_read_only(*object.variable->type))) {
          add_whole(&candidate, object, true, instances, writer->range);
        }
      }
      if (reader == nullptr && ordered == nullptr) continue;
      const Expr& cause = ordered != nullptr ? *ordered : *reader;
      if (state_.array.name.empty()) {
        const Variable* callee = cause.kind == Expr::kCall ? callee_of(cause) : nullptr;
        state_.array.name = names_.fresh(callee != nullptr ? "state_of_" + callee->name : "outside_state");
        state_.array.element = std::make_shared<Type>();
      }
      add_whole(&candidate, state_, false, instances, cause.range);
      if (ordered == nullptr) continue;
      add_whole(&candidate, state_, true, instances, cause.range);
      drafts_[candidate.statement].back().access.kind = Access::kWrite;
    }
  }

  int declared_depth(const Object& object) const {
    if (!is(object, Atom::kAddress) || !in_.trace.declared.contains(object.variable)) return 0;
    LoopId loop = in_.flow.loop_of(in_.boxes.owner(in_.trace.declared.at(object.variable)));
    for (const Touch& touch : object.touches) {
      if (touch.candidate != nullptr)
        loop = in_.flow.common_loop(loop, in_.flow.loop_of(touch.candidate->node));
    }
    return in_.flow.depth(loop);
  }

  std::optional<SourceRange> indirect_use(const Object& object) const {
    if (!is(object, Atom::kAddress)) return std::nullopt;
    if (const auto escape = escapes_.find(object.variable); escape != escapes_.end()) return escape->second;
    const auto cover = covered_.find(&object);
    return cover == covered_.end() ? std::nullopt : std::optional(cover->second);
  }

  int index_of(const Object& object) const { return indices_.at(&object); }

  isl::set in_array(const isl::set& elements, const Object& object) const {
    return isl::manage(isl_set_set_tuple_id(elements.copy(), make_id(object.array.name).release()));
  }

  void publish() {
    std::set<const Object*> tested;
    for (const auto& [a, b] : tests_) tested.insert({a, b});
    for (const IndexScans::Scan& scan : scans_.all()) tested.insert(scan.object);
    for (const Object* object : in_row_test_)
      tested.insert({object, object->row_depth > 0 ? table_of(*object) : object});
    const auto is_constant = [&](const Object& object) {
      return object.array.is_scalar() && !object.is_written() && !clobbered_.contains(&object);
    };
    std::set<const Object*> used = tested;
    for (std::vector<Draft>& drafts : drafts_) {
      std::erase_if(drafts, [&](const Draft& draft) {
        return is_constant(*draft.object) || draft.access.relation.is_empty();
      });
      for (const Draft& draft : drafts) used.insert(draft.object);
    }
    for (const Object& object : objects_) {
      if (!used.contains(&object)) continue;
      Array array = object.array;
      const bool is_local = is(object, Atom::kAddress);
      array.live_after =
          !is_local || (in_.trace.is_live_after(object.variable) && !is_only_lent(object.variable));
      if (is_allocated(in_, object) && object.is_written())
        array.live_after = !is_only_freed_afterwards(in_.scope, object.variable);
      array.indirect_use = indirect_use(object);
      array.has_untested_overlap = merged_.contains(&object);
      // A call outside the variable's loop may be among its accesses, so it cannot be private to that loop.
      array.declared_depth = covered_.contains(&object) ? 0 : declared_depth(object);
      const bool has_address = object.base != kNone && object.row_depth == 0 &&
                               !(is_local && in_.trace.declared.contains(object.variable));
      // The start of an object's elements can be computed wherever the region is sure to touch one.
      const bool is_measurable = is(object, Atom::kEntry) && object.variable->stand_in &&
                                 std::ranges::all_of(object.touches, &Touch::exact) &&
                                 !has_rows_apart(object);
      const bool is_plain = has_address && (!in_.terms.atom(object.base).may_fault || is_measurable);
      if (has_address && (is_plain || tested.contains(&object))) parameters_.need_base(object.base);
      result_.array_bases.push_back(has_address && (is_plain || tested.contains(&object)) ? object.base
                                                                                          : kNone);
      indices_[&object] = static_cast<int>(result_.arrays.size());
      result_.arrays.push_back(std::move(array));
    }
    if (used.contains(&state_)) {
      indices_[&state_] = static_cast<int>(result_.arrays.size());
      result_.arrays.push_back(state_.array);
    }
    for (const auto& [a, b] : tests_) {
      result_.overlap_tests.push_back({index_of(*a), index_of(*b), in_array(touched_.at(a).value(), *a),
                                       in_array(touched_.at(b).value(), *b)});
    }
    publish_inspection();
    for (const Candidate& candidate : candidates_) {
      if (candidate.statement == kNone) continue;
      Statement& statement = result_.statements[candidate.statement];
      publish(candidate, statement);
      statement.accumulations = accumulations_of(candidate, statement);
      statement.length = length_of(in_.scope.program, in_.flow, candidate.node, candidate.items);
    }
  }

  std::vector<Accumulation> accumulations_of(const Candidate& candidate, const Statement& statement) const {
    std::vector<Accumulation> found =
        find_accumulations(in_.scope.program, in_.flow, candidate.all_items(), statement, result_.arrays);
    // A pointer to a scalar would miss the thread's copy of it.
    const auto escapes = [&](int index) {
      const Array& array = result_.arrays[index];
      return array.is_scalar() && array.variable != nullptr && escapes_.contains(array.variable);
    };
    std::erase_if(found, [&](const Accumulation& own) {
      // Of a template's numbers, only sums and products are known to start from 0 and from 1.
      const bool is_unknown =
          own.target().type->is_dependent && own.reduction.op != "+" && own.reduction.op != "*";
      return is_unknown || escapes(own.reduction.array) || std::ranges::any_of(own.group, escapes);
    });
    return found;
  }

  void publish(const Candidate& candidate, Statement& statement) {
    std::vector<Draft>& drafts = drafts_[candidate.statement];
    std::map<const MemoryUse*, int> order{{nullptr, 0}};
    for (const Item* item : candidate.all_items()) {
      for (const MemoryUse& use : item->memory) order.emplace(&use, order.size());
    }
    std::multimap<std::pair<bool, int>, Draft> sorted;
    for (const Draft& draft : drafts)
      sorted.emplace(std::pair(draft.access.kind != Access::kRead, order.at(draft.use)), draft);
    for (auto& [key, draft] : sorted) {
      Access& access = draft.access;
      access.array = index_of(*draft.object);
      if (draft.use != nullptr && draft.use->call == nullptr && !draft.is_partial)
        access.expr = draft.use->expr;
      isl_map* relation =
          isl_map_set_tuple_id(access.relation.release(), isl_dim_in, make_id(statement.name).release());
      for (size_t k = 0; k < statement.iterators.size(); ++k) {
        relation = isl_map_set_dim_id(relation, isl_dim_in, k,
                                      isl_set_get_dim_id(statement.domain.get(), isl_dim_set, k));
      }
      access.relation = isl::manage(
          isl_map_set_tuple_id(relation, isl_dim_out, make_id(draft.object->array.name).release()));
      if (in_.domains.of(candidate.node).n_basic_set() > 1)
        access.relation = access.relation.intersect_domain(statement.domain);
      access.relation = parameters_.tidy(access.relation.coalesce());
      statement.accesses.push_back(access);
    }
  }

  const Analyses& in_;
  Translator& translator_;
  Parameters& parameters_;
  NameSupply& names_;
  const Candidates& candidates_;
  MemoryModel result_;
  Refinements more_;
  std::vector<Object> objects_;
  Object state_;
  std::vector<std::vector<Draft>> drafts_;
  std::vector<std::pair<const Object*, const Object*>> tests_;
  std::map<const Object*, std::optional<isl::set>> touched_;
  std::map<const Object*, int> indices_;
  std::set<const Object*> clobbered_;  ///< Written by other means than its own touches.
  std::set<const Object*> merged_;     ///< Taken to overlap another, for want of a test.
  VariableMap<SourceRange> escapes_;
  IndexScans scans_;
  std::set<const Object*> in_row_test_;
  std::map<const Object*, SourceRange>
      covered_;  ///< Touched as a whole by a call, or through another object.
  std::set<std::string> own_names_;
};

}  // namespace

OrRefinements<MemoryModel> build_accesses(const Analyses& in, Translator& translator, NameSupply& names,
                                          const Candidates& candidates, std::vector<Statement> statements) {
  return Builder(in, translator, names, candidates, std::move(statements)).run();
}

}  // namespace polyplay::model
