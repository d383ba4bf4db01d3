#include "model/accesses/memory.h"

#include <algorithm>

#include "model/symbolic/evaluator.h"

namespace polyplay::model {
namespace {

constexpr int kMostBaseChoices = 4;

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

class Finder {
 public:
  explicit Finder(Region& region) : region_(region), terms_(region.terms) {}

  std::vector<Object> run() {
    for (const Unit& unit : region_.units) {
      if (unit.runs && unit.statement == kNone) continue;
      for (const auto& [variable, use] : unit.variables) add_variable(unit, *variable, use);
      for (const Item* item : unit.items) {
        for (const MemoryUse& use : item->memory) {
          if (!unit.runs && (use.value == kNone || !terms_.is_fixed(use.value))) continue;
          locate({.unit = &unit,
                  .use = &use,
                  .node = item->node,
                  .writes = use.writes,
                  .guard = use.guard,
                  .range = use.expr->range},
                 use.address, kMostBaseChoices);
        }
      }
    }
    std::vector<Object> objects;
    for (auto& [key, object] : objects_) {
      const bool is_box_local = object.base != kNone && terms_.atom(object.base).kind == Atom::kAddress &&
                                region_.trace.declared.contains(object.variable) && is_inside_text(object);
      if (!is_box_local) objects.push_back(std::move(object));
    }
    return objects;
  }

 private:
  bool is_inside_text(const Object& object) const {
    const Unit* unit = object.touches[0].unit;
    return unit != nullptr && unit->box != nullptr && !unit->box->source.empty() &&
           unit->range.contains(object.variable->range);
  }

  Object& object_at(AtomId base, const Variable* variable, size_t row_depth = 0) {
    if (base != kNone) {
      const Atom& atom = terms_.atom(base);
      variable = atom.variable != nullptr ? atom.variable : root_variable(*atom.origin);
    }
    Object& object = objects_[{variable != nullptr ? variable->index : kNone, base, row_depth}];
    object.base = base;
    object.variable = variable;
    object.row_depth = row_depth;
    return object;
  }

  void add_variable(const Unit& unit, const Variable& variable, const VariableUse& use) {
    const bool is_watched =
        region_.trace.assigned.contains(&variable) && region_.scope.facts.is_exposed(&variable);
    if (!unit.loads.contains(&variable) && !unit.stores.contains(&variable) && !is_watched) return;
    Object& object =
        object_at(terms_.as_atom(terms_.make({.kind = Atom::kAddress, .variable = &variable})), nullptr);
    Touch touch{.unit = &unit, .node = unit.node, .offset = Terms::kZero, .range = use.range};
    if (unit.loads.contains(&variable)) object.touches.push_back(touch);
    touch.writes = true;
    touch.exact = use.kills;
    if (unit.stores.contains(&variable)) object.touches.push_back(touch);
    if (is_watched && watched_.insert(&variable).second) {
      object.touches.push_back({.writes = true, .offset = Terms::kZero, .range = use.range});
    }
  }

  bool is_located(AtomId base) const {
    return base != kNone && terms_.atom(base).kind != Atom::kApply &&
           (terms_.atom(base).kind == Atom::kAddress || region_.affinity.is_printable(base));
  }

  void locate(Touch touch, Term address, int choices) {
    const AtomId base = terms_.base_of(address);
    if (is_located(base)) {
      touch.offset = terms_.subtract(address, terms_.of_atom(base));
      object_at(base, nullptr).touches.push_back(std::move(touch));
      return;
    }
    if (choices > 0 && base == kNone && split_choice(touch, address, choices - 1)) return;
    if (region_.options.assume_no_alias && locate_row(touch, address)) return;

    std::set<AtomId> roots;
    const bool is_carried = find_roots(address, roots);
    if (roots.size() > 1 && is_carried && !roots.contains(kNone)) {
      throw Error(Failure::kInput, "varying-base",
                  region_.quote(*touch.use->expr) + " is not in the same array in every iteration.",
                  touch.range);
    }
    if (roots.empty() || roots.contains(kNone)) roots = {kNone};
    for (const AtomId root : roots) object_at(root, root_variable(*touch.use->expr)).touches.push_back(touch);
  }

  /// `(c ? A : B)[i]` touches A where c holds, and B elsewhere.
  bool split_choice(const Touch& touch, Term address, int choices) {
    for (const auto& [monomial, coefficient] : terms_[address]) {
      if (monomial.size() != 1 || coefficient != 1) continue;
      const Atom& choice = terms_.atom(monomial[0]);
      if (choice.kind != Atom::kSelect || terms_.base_of(choice.operands[1]) == kNone) continue;
      const Term rest = terms_.subtract(address, terms_.of_atom(monomial[0]));
      const Term test = terms_.without_rows(choice.operands[0]);
      for (const int arm : {1, 2}) {
        if (choice.operands[arm] == Terms::kZero) continue;
        Touch part = touch;
        part.guard = terms_.select(touch.guard, arm == 1 ? test : terms_.negation(test), Terms::kZero);
        locate(std::move(part), terms_.add(rest, choice.operands[arm]), choices);
      }
      return true;
    }
    return false;
  }

  /// `A[i][j]` of a `double **A`, as two subscripts.
  bool locate_row(Touch touch, Term address) {
    constexpr Int kPointerBytes = 8;
    AtomId base = terms_.base_of(address);
    if (base == kNone || region_.stores_pointers) return false;
    touch.offset = terms_.subtract(address, terms_.of_atom(base));
    while (base != kNone && !is_located(base) && terms_.atom(base).kind == Atom::kLoad) {
      const Term slot = terms_.atom(base).operands[0];
      base = terms_.base_of(slot);
      if (base == kNone) return false;
      const auto [row, rest] =
          terms_.divide(terms_.subtract(slot, terms_.of_atom(base)), terms_.constant(kPointerBytes));
      if (rest != Terms::kZero) return false;
      touch.rows.insert(touch.rows.begin(), row);
    }
    if (!is_located(base)) return false;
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
        const Carry& carry = region_.trace.carries.at(base);
        if (seen.insert(base).second)
          stack.insert(stack.end(),
                       {region_.resolver.address(carry.start), region_.resolver.address(carry.next)});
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

  Region& region_;
  Terms& terms_;
  std::map<std::tuple<int, AtomId, size_t>, Object> objects_;
  Variables watched_;  ///< Tracked although a pointer could reach them, so that they need overlap tests.
};

/// The type that the touch goes by, or null where C lets it reach objects of any type.
const Type* strict_type(const Object& object, const Touch& touch) {
  if (touch.use == nullptr) return object.variable->type.get();
  bool in_union = false;
  for_each_expr(*touch.use->expr, [&](const Expr& part) {
    in_union |= part.type->record != nullptr && part.type->record->is_union;
  });
  const Type* type = touch.use->type.get();
  if (type == nullptr || in_union || !is_symbolic(*type)) return nullptr;
  return type->kind == Type::kInteger && type->bits <= 8 ? nullptr : type;
}

bool is_free(const Object& object) {
  return object.variable != nullptr && object.variable->storage == Variable::kFree;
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

std::vector<Object> find_objects(Region& region) { return Finder(region).run(); }

bool is_reachable(const Region& region, const Object& object) {
  if (object.base == kNone || region.terms.atom(object.base).kind != Atom::kAddress) return true;
  return region.scope.facts.is_exposed(object.variable) ||
         (object.variable->storage == Variable::kFree && object.variable->type->kind == Type::kArray);
}

bool may_be_one(const Variable& a, const Variable& b) {
  return a.storage == Variable::kGlobal && b.storage == Variable::kGlobal && (a.is_alias || b.is_alias);
}

bool may_overlap(const Region& region, const Object& a, const Object& b) {
  if (!is_reachable(region, a) || !is_reachable(region, b)) return false;
  const auto is = [&](const Object& object, Atom::Kind kind) {
    return object.base != kNone && region.terms.atom(object.base).kind == kind;
  };
  // An argument that still has the caller's value.
  const auto is_argument = [&](const Object& object) {
    return is(object, Atom::kEntry) && object.variable->storage == Variable::kParameter &&
           !region.scope.facts.is_assigned_outside(object.variable, region.scope.range) &&
           !(region.is_repeated && region.trace.assigned.contains(object.variable));
  };
  const auto is_apart = [&](const Object& one, const Object& other) {
    if (is(one, Atom::kAddress) && is_read_only(*one.variable->type)) return true;
    if (one.base == kNone || other.base == kNone) return false;
    if (region.options.assume_no_alias) return true;
    // A bare nest's names are arrays of their own. In a function, a header may make them pointers.
    if (is_free(one) || is_free(other)) return region.scope.function.name == nullptr;
    if (is(one, Atom::kAddress)) {
      return (is(other, Atom::kAddress) && !may_be_one(*one.variable, *other.variable)) ||
             region.trace.declared.contains(one.variable) ||
             (one.variable->storage != Variable::kGlobal && is_argument(other));
    }
    return is_argument(one) && one.variable->type->is_restrict &&
           (is(other, Atom::kAddress) || is_argument(other));
  };
  return !is_apart(a, b) && !is_apart(b, a);
}

bool types_may_alias(const Region& region, const Object& a, const Object& b) {
  if (region.scope.program.form == InputForm::kLlvm || is_free(a) || is_free(b)) return true;
  const std::set<int> first = alias_classes(a);
  const std::set<int> second = alias_classes(b);
  return first.contains(0) || second.contains(0) ||
         std::ranges::any_of(first, [&](int kind) { return second.contains(kind); });
}

void check_loads(Region& region) {
  Terms& terms = region.terms;
  std::set<Term> stored;
  bool has_wild_call = false;
  for (const Item& item : region.trace.items) {
    if (region.flow.nodes[item.node].error) continue;
    has_wild_call |= item.wild_writer != nullptr;
    for (const MemoryUse& use : item.memory) {
      if (!use.writes) continue;
      stored.insert(terms.without_rows(use.address));
      region.stores_pointers |= use.type && use.type->kind == Type::kPointer;
    }
  }
  region.stores_pointers |= has_wild_call;
  for (const Item& item : region.trace.items) {
    for (const MemoryUse& use : item.memory) {
      const Atom* load = use.value == kNone ? nullptr : terms.as(Atom::kLoad, use.value);
      if (load == nullptr || load->node != kNone) continue;
      const AtomId base = terms.base_of(load->operands[0]);
      const Variable* variable =
          base != kNone && terms.atom(base).kind == Atom::kAddress ? terms.atom(base).variable : nullptr;
      const bool is_safe = variable != nullptr &&
                           (is_read_only(*variable->type) || (variable->storage != Variable::kFree &&
                                                              !region.scope.facts.is_exposed(variable)));
      const bool is_local = variable != nullptr && region.trace.declared.contains(variable);
      if (base == kNone || is_local || stored.contains(load->operands[0]) || (has_wild_call && !is_safe)) {
        region.retry |= terms.varying.insert(terms.as_atom(use.value)).second;
      }
    }
  }
}

}  // namespace polyplay::model
