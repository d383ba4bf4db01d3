#include "model/accesses/memory.h"

#include <algorithm>

#include "model/accesses/allocations.h"
#include "model/accesses/inspection.h"
#include "model/symbolic/evaluator.h"

namespace polyplay::model {
namespace {

/// The first pointer or array that an lvalue names.
const Variable* root_variable(const Expr& expr) {
  const Variable* root = nullptr;
  for_each_expr(expr, [&](const Expr& part) {
    const bool is_number =
        part.type->is_integer() || part.type->kind == Type::kFloating || part.type->kind == Type::kFunction;
    if (root == nullptr && part.kind == Expr::kVariable && !is_number) root = part.variable;
  });
  return root;
}

/// Whether the region may change a pointer in memory.
bool may_store_pointers(const Trace& trace) {
  const auto stores_pointer = [](const MemoryUse& use) {
    return use.writes && use.type && use.type->kind == Type::kPointer;
  };
  return std::ranges::any_of(trace.items, [&](const Item& item) {
    return !trace.flow.nodes[item.node].error &&
           (item.wild_writer != nullptr || std::ranges::any_of(item.memory, stores_pointer));
  });
}

class Finder {
 public:
  Finder(const Analyses& in, const Candidates& candidates)
      : in_(in), terms_(in.terms), candidates_(candidates) {
    const bool can_test = in.trace.refinements.tests_rows && can_inspect(in.scope);
    has_rows_ = (in.scope.options.assume_no_alias || can_test) && !may_store_pointers(in.trace);
  }

  std::vector<Object> run() {
    find_all();
    // `A[0][j]` has a base of its own, unless `A[i][j]` has shown `A` to be a table of rows.
    if (!tables_.empty()) {
      objects_.clear();
      watched_.clear();
      find_all();
    }
    std::vector<Object> objects;
    for (auto& [key, object] : objects_) {
      const bool is_box_local = object.base != kNone && object.row_depth == 0 &&
                                terms_.atom(object.base).kind == Atom::kAddress &&
                                in_.trace.declared.contains(object.variable) && is_inside_text(object);
      if (!is_box_local) objects.push_back(std::move(object));
    }
    return objects;
  }

 private:
  void find_all() {
    for (const Candidate& candidate : candidates_) {
      if (candidate.runs && candidate.statement == kNone) continue;
      for (const auto& [variable, use] : candidate.variables) add_variable(candidate, *variable, use);
      for (const Item* item : candidate.all_items()) {
        for (const MemoryUse& use : item->memory) {
          if (!candidate.runs && (use.value == kNone || !terms_.is_fixed(use.value))) continue;
          locate({.candidate = &candidate,
                  .use = &use,
                  .node = item->node,
                  .writes = use.writes,
                  .guard = use.guard,
                  .range = (use.call != nullptr ? use.call : use.expr)->range},
                 use.address, kMostBaseChoices);
        }
      }
    }
  }

  bool is_inside_text(const Object& object) const {
    const Candidate* candidate = object.touches[0].candidate;
    return candidate != nullptr && candidate->box != nullptr && !candidate->box->source.empty() &&
           candidate->range.contains(object.variable->range);
  }

  Object& object_at(AtomId base, const Variable* variable, size_t row_depth = 0) {
    if (base != kNone) {
      const Atom& atom = terms_.atom(base);
      variable = atom.variable;
      if (variable == nullptr && in_.scope.range.contains(atom.origin->range))
        variable = root_variable(*atom.origin);
    }
    Object& object = objects_[{variable != nullptr ? variable->index : kNone, base, row_depth}];
    object.base = base;
    object.variable = variable;
    object.row_depth = row_depth;
    return object;
  }

  void add_variable(const Candidate& candidate, const Variable& variable, const VariableUse& use) {
    const bool is_watched = in_.trace.assigned.contains(&variable) && in_.scope.facts.is_exposed(&variable);
    if (!candidate.loads.contains(&variable) && !candidate.stores.contains(&variable) && !is_watched) return;
    Object& object =
        object_at(terms_.as_atom(terms_.make({.kind = Atom::kAddress, .variable = &variable})), nullptr);
    Touch touch{.candidate = &candidate, .node = candidate.node, .offset = Terms::kZero, .range = use.range};
    if (candidate.loads.contains(&variable)) object.touches.push_back(touch);
    touch.writes = true;
    touch.exact = use.kills;
    if (candidate.stores.contains(&variable)) object.touches.push_back(touch);
    if (is_watched && watched_.insert(&variable).second) {
      object.touches.push_back({.writes = true, .offset = Terms::kZero, .range = use.range});
    }
  }

  bool is_located(AtomId base) const {
    return base != kNone && terms_.atom(base).kind != Atom::kApply &&
           (terms_.atom(base).kind == Atom::kAddress || in_.affinity.is_printable(base));
  }

  /// Whether it is a pointer that is loaded, directly or not, from a table of rows.
  bool is_row_pointer(AtomId id) const {
    if (id == kNone || terms_.atom(id).kind != Atom::kLoad) return false;
    const AtomId table = terms_.base_of(terms_.atom(id).operands[0]);
    return !is_located(id) || tables_.contains(table) || is_row_pointer(table);
  }

  void locate(Touch touch, Term address, int choices) {
    const AtomId base = terms_.base_of(address);
    if (has_rows_ && is_row_pointer(base) && locate_row(touch, address)) return;
    if (is_located(base)) {
      touch.offset = terms_.subtract(address, terms_.of_atom(base));
      object_at(base, nullptr).touches.push_back(std::move(touch));
      return;
    }
    if (choices > 0 && split_choice(touch, address, choices - 1)) return;

    std::set<AtomId> roots;
    const bool is_carried = find_roots(address, roots);
    if (roots.size() > 1 && is_carried && !roots.contains(kNone)) {
      throw Error(Failure::kInput, "varying-base",
                  quote(*touch.use->expr) + " is not in the same array in every iteration.", touch.range);
    }
    if (roots.empty() || roots.contains(kNone)) roots = {kNone};
    for (const AtomId root : roots) object_at(root, root_variable(*touch.use->expr)).touches.push_back(touch);
  }

  /// `(c ? A : B)[i]` touches A where c holds, and B elsewhere. So does `(c ? A : B)[i][j]`, for tables of
  /// rows.
  bool split_choice(const Touch& touch, Term address, int choices) {
    Term root = address;
    while (has_rows_ && is_row_pointer(terms_.base_of(root)))
      root = terms_.atom(terms_.base_of(root)).operands[0];
    const AtomId id = terms_.choice_of_base(root);
    if (id == kNone) return false;
    const Atom& choice = terms_.atom(id);
    const Term test = terms_.without_rows(choice.operands[0]);
    for (const int arm : {1, 2}) {
      if (choice.operands[arm] == Terms::kZero) continue;
      Touch part = touch;
      part.guard = terms_.select(touch.guard, arm == 1 ? test : terms_.negation(test), Terms::kZero);
      part.is_partial = true;
      locate(std::move(part), terms_.substitute(address, id, choice.operands[arm]), choices);
    }
    return true;
  }

  /// `A[i][j]` of a `double **A`, as two subscripts.
  bool locate_row(Touch touch, Term address) {
    AtomId base = terms_.base_of(address);
    touch.offset = terms_.subtract(address, terms_.of_atom(base));
    while (is_row_pointer(base)) {
      const Term slot = terms_.atom(base).operands[0];
      base = terms_.base_of(slot);
      if (base == kNone) return false;
      const auto [row, rest] =
          terms_.divide(terms_.subtract(slot, terms_.of_atom(base)), terms_.constant(kPointerBytes));
      if (rest != Terms::kZero) return false;
      touch.rows.insert(touch.rows.begin(), row);
    }
    if (!is_located(base)) return false;
    tables_.insert(base);
    object_at(base, nullptr, touch.rows.size()).touches.push_back(std::move(touch));
    return true;
  }

  /// The bases that the address may count from, with kNone for an unknown one. Returns whether a loop
  /// carries the pointer.
  bool find_roots(Term address, std::set<AtomId>& roots) {
    bool is_carried = false;
    std::set<AtomId> seen;
    for (std::vector<Term> stack{address}; !stack.empty();) {
      const Term term = stack.back();
      stack.pop_back();
      const AtomId base = terms_.base_of(term);
      const Atom* choice = base == kNone ? pointer_choice(term) : nullptr;
      if (choice != nullptr) {
        if (!seen.insert(terms_.as_atom(terms_.make(*choice))).second) continue;
        stack.insert(stack.end(), choice->operands.begin() + (choice->kind == Atom::kSelect ? 1 : 0),
                     choice->operands.end());
      } else if (base != kNone && terms_.atom(base).kind == Atom::kCarried) {
        is_carried = true;
        const Carry& carry = in_.trace.carries.at(base);
        if (seen.insert(base).second)
          stack.insert(stack.end(),
                       {in_.trace.resolver().address(carry.start), in_.trace.resolver().address(carry.next)});
      } else if (term != Terms::kZero && terms_.as(Atom::kUndefined, term) == nullptr) {
        roots.insert(is_located(base) ? base : kNone);
      }
    }
    return is_carried;
  }

  const Atom* pointer_choice(Term term) const {
    for (const auto& [monomial, coefficient] : terms_[term]) {
      if (monomial.size() != 1 || coefficient != 1) continue;
      const Atom& atom = terms_.atom(monomial[0]);
      if (atom.kind != Atom::kSelect && atom.kind != Atom::kJoin) continue;
      if (std::ranges::any_of(atom.operands, [&](Term part) { return terms_.base_of(part) != kNone; }))
        return &atom;
    }
    return nullptr;
  }

  const Analyses& in_;
  Terms& terms_;
  const Candidates& candidates_;
  bool has_rows_ = false;    ///< What a table of pointers leads to is one array.
  std::set<AtomId> tables_;  ///< The bases of such tables.
  std::map<std::tuple<int, AtomId, size_t>, Object> objects_;
  Variables watched_;  ///< Tracked although a pointer could reach them, so that they need overlap tests.
};

/// The type that the touch goes by, or null where C lets it reach objects of any type.
const Type* strict_type(const Object& object, const Touch& touch) {
  if (touch.use == nullptr)
    return object.variable->type->is_dependent ? nullptr : object.variable->type.get();
  bool in_union = false;
  for_each_expr(*touch.use->expr, [&](const Expr& part) {
    in_union |= part.type->record != nullptr && part.type->record->is_union;
  });
  const Type* type = touch.use->type.get();
  if (type == nullptr || in_union || type->is_dependent || !is_symbolic(*type)) return nullptr;
  return type->kind == Type::kInteger && type->bits <= 8 ? nullptr : type;
}

bool is_free(const Object& object) {
  return object.variable != nullptr && object.variable->storage == Variable::kFree;
}

/// False for rows, since what is known of a table's address says nothing of the pointers in it.
bool is_based_on(const Analyses& in, const Object& object, Atom::Kind kind) {
  return object.base != kNone && object.row_depth == 0 && in.terms.atom(object.base).kind == kind;
}

/// One number for all the types that may alias each other, and 0 for those that alias everything.
std::set<int> alias_classes(const Object& object) {
  std::set<int> classes;
  for (const Touch& touch : object.touches) {
    const Type* type = strict_type(object, touch);
    classes.insert(type == nullptr ? 0 : type->kind * 1024 + (type->kind == Type::kPointer ? 0 : type->bits));
  }
  return classes;
}

}  // namespace

bool Object::is_written() const { return std::ranges::any_of(touches, &Touch::writes); }

std::vector<Object> find_objects(const Analyses& in, const Candidates& candidates) {
  return Finder(in, candidates).run();
}

bool is_reachable(const Analyses& in, const Object& object) {
  if (!is_based_on(in, object, Atom::kAddress)) return true;
  return in.scope.facts.is_exposed(object.variable) ||
         (object.variable->storage == Variable::kFree && object.variable->type->kind == Type::kArray);
}

bool is_allocated(const Analyses& in, const Object& object) {
  return is_based_on(in, object, Atom::kEntry) && holds_own_allocation(in.scope, object.variable);
}

bool may_be_one(const Variable& a, const Variable& b) {
  return a.storage == Variable::kGlobal && b.storage == Variable::kGlobal && (a.is_alias || b.is_alias);
}

bool may_overlap(const Analyses& in, const Object& a, const Object& b) {
  if (!is_reachable(in, a) || !is_reachable(in, b)) return false;
  const auto is = [&](const Object& object, Atom::Kind kind) { return is_based_on(in, object, kind); };
  // An argument that still has the caller's value.
  const auto is_argument = [&](const Object& object) {
    return is(object, Atom::kEntry) && object.variable->storage == Variable::kParameter &&
           !in.scope.facts.is_assigned_outside(object.variable, in.scope.range) &&
           !(in.trace.is_repeated && in.trace.assigned.contains(object.variable));
  };
  const auto is_apart = [&](const Object& one, const Object& other) {
    if (is(one, Atom::kAddress) && is_read_only(*one.variable->type)) return true;
    if (one.base == kNone || other.base == kNone) return false;
    if (in.scope.options.assume_no_alias) return true;
    // A bare nest's names are arrays of their own. In a function, a header may make them pointers.
    if (is_free(one) || is_free(other)) return in.scope.function.name == nullptr;
    if (is(one, Atom::kAddress)) {
      return (is(other, Atom::kAddress) && !may_be_one(*one.variable, *other.variable)) ||
             in.trace.declared.contains(one.variable) ||
             (one.variable->storage != Variable::kGlobal && is_argument(other));
    }
    if (is_allocated(in, one))
      return is(other, Atom::kAddress) || is_argument(other) || is_allocated(in, other);
    return is_argument(one) && one.variable->type->is_restrict &&
           (is(other, Atom::kAddress) || is_argument(other));
  };
  return !is_apart(a, b) && !is_apart(b, a);
}

bool is_restricted_from(const Analyses& in, const Object& a, const Object& b) {
  const auto is_set_once = [&](const Object& object) {
    return is_based_on(in, object, Atom::kEntry) && in.scope.facts.is_constant(object.variable) &&
           (object.variable->storage == Variable::kLocal || object.variable->storage == Variable::kParameter);
  };
  const auto restricts = [&](const Object& one, const Object& other) {
    return is_set_once(one) && one.variable->type->is_restrict &&
           (is_based_on(in, other, Atom::kAddress) ||
            (is_set_once(other) && other.variable->index < one.variable->index));
  };
  return restricts(a, b) || restricts(b, a);
}

bool types_may_alias(const Analyses& in, const Object& a, const Object& b) {
  if (in.scope.program.form == InputForm::kLlvm || in.scope.program.mlir || is_free(a) || is_free(b))
    return true;
  const std::set<int> first = alias_classes(a);
  const std::set<int> second = alias_classes(b);
  return first.contains(0) || second.contains(0) ||
         std::ranges::any_of(first, [&](int kind) { return second.contains(kind); });
}

}  // namespace polyplay::model
