// Paths: the objects that chains of names denote, their members, and the stand-ins for what those hold.
//
// An accessible number is memory behind a pointer, so the model sees each store to it and tests it for
// overlap. A private one is a fixed value, since only its class can change it, and a guard gets it from a
// public function.
#include <algorithm>

#include "frontend/cpp/reader.h"

namespace polyplay::frontend::cpp {
namespace {

std::string trimmed_name(std::string_view name) {
  if (name.starts_with("m_") && name.size() > 2 && std::isdigit(name[2]) == 0) name.remove_prefix(2);
  while (name.size() > 1 && name.ends_with('_')) name.remove_suffix(1);
  return std::string(name);
}

bool derives_from(const Class* derived, const Class* base, int depth = 0) {
  constexpr int kDeepest = 6;
  const auto leads_there = [&](const Class* next) { return derives_from(next, base, depth + 1); };
  return derived == base || (depth < kDeepest && std::ranges::any_of(derived->bases, leads_there));
}

}  // namespace

std::string member_text(const std::string& whole, std::string_view name) {
  const bool is_pointed_at = whole.starts_with("(*") && whole.find(')') + 1 == whole.size();
  return (is_pointed_at ? whole.substr(2, whole.size() - 3) + "->" : whole + ".") + std::string(name);
}

/// Each function has its own copy, since what is accessible differs between functions.
Path& Reader::root_for(const Path& pattern) {
  Path*& root = frame_.roots[&pattern];
  if (root) return *root;
  root = &paths_.emplace_back(pattern);
  root->root = root->object = &new_variable(root->name, root->type, Variable::kParameter, root->range);
  root->object->stand_in = {.value = root->text};
  return *(path_by_object_[root->object] = root);
}

Path* Reader::path_of(const Expr& expr) const {
  const auto found = expr.variable ? path_by_object_.find(expr.variable) : path_by_object_.end();
  return found == path_by_object_.end() ? nullptr : found->second;
}

/// `key` is what follows the Path's name in that of the variable.
Variable& Reader::stand_in(Path& path, const std::string& key, TypePtr type, StandIn meaning) {
  Variable*& variable = path.stand_ins[key];
  if (variable) return *variable;
  const std::string name = key.empty() ? path.name : trimmed_name(path.name) + "_" + key;
  variable = &new_variable(name, std::move(type), Variable::kParameter, path.range);
  meaning.root = path.root;
  meaning.root_is_object = path.root_is_object;
  meaning.owner = path.owner;
  // What it points at may be a variable of this function, which a parameter that keeps its value cannot
  // reach.
  variable->may_be_written_unseen = meaning.vector_depth == 0 && (meaning.may_change || !path.is_from_caller);
  variable->is_thread_local = path.is_thread_local;
  variable->stand_in = std::move(meaning);
  return *variable;
}

/// The expression for the tokens since `first`, which denote the Path.
ExprPtr Reader::contents_of(Path& path, size_t first) {
  const SourceRange range = in_.range_since(first);
  const Type& type = *path.type;
  const bool is_private = path.text.empty();
  const auto use = [&](const TypePtr& own, StandIn meaning) {
    if (is_private) meaning.value = meaning.elements = "";
    meaning.may_change |= path.may_fault;
    return use_of(stand_in(path, "", own, std::move(meaning)), range);
  };
  if (is_object(type) || (type.kind == Type::kRecord && is_private)) return use_of(*path.object, range);
  if (points_at_object(type)) {
    Path*& target = path.members["*"];
    if (!target) {
      const std::string text = is_private ? "" : "(*" + path.text + ")";
      target = &root_for(paths_.emplace_back(Path{.type = type.element,
                                                  .name = path.name,
                                                  .text = text,
                                                  .owner = text,
                                                  .range = path.range,
                                                  .may_fault = true}));
    }
    if (!is_private) return build_.unary("&", use_of(*target->object, range), range);
  } else if (type.kind == Type::kPointer) {
    const StandIn pointer{
        .value = path.text, .elements = path.text, .may_change = true, .may_fault = path.may_fault};
    return shown_as(use(pointer_to(type.element), pointer), path.text, {}, first);
  } else if (type.kind == Type::kArray && type.length && is_in_memory(*type.element)) {
    Type pointer = *pointer_to(type.element);
    pointer.length = type.length;
    const StandIn start{
        .value = "(&" + path.text + "[0])", .elements = path.text, .is_member_address = path.is_member};
    return shown_as(use(std::make_shared<const Type>(std::move(pointer)), start), path.text, {}, first);
  } else if (is_arithmetic(type) && is_private) {
    if (!path.is_lent && !type.is_volatile)
      return use(unqualified(path.type), {.may_change = true, .may_fault = path.may_fault});
  } else if (is_arithmetic(type) || type.kind == Type::kRecord) {
    const ExprPtr address =
        use(pointer_to(path.type),
            {.value = "(&" + path.text + ")", .is_one_object = true, .is_member_address = path.is_member});
    const ExprPtr place = build_.subscript(address, build_.integer(0, int_type(), range), range);
    const bool is_one_name = in_.position() == first + 1 && !build_.is_inlining;
    return shown_as(place, is_one_name ? std::string(in_.token(first).text) : path.text, {}, first);
  }
  not_read("polyplay does not know what " + ticked(is_private ? path.name : path.text) +
               " holds, or what its operators do.",
           range);
}

bool Reader::is_accessible(const Member& member, const Path& whole) const {
  if (whole.text.empty()) return false;
  const Class& owner = *member.owner;
  const bool is_friend = (frame_.routine && owner.friends.contains(frame_.routine->name)) ||
                         (frame_.owner && owner.friends.contains(frame_.owner->name));
  const bool is_inherited = frame_.owner && class_of(*whole.type) == frame_.owner && member.is_protected &&
                            derives_from(frame_.owner, &owner);
  return member.is_public || frame_.owner == &owner || is_friend || is_inherited;
}

Path& Reader::member_path(Path& whole, std::string_view name, const Member& member) {
  Path*& known = whole.members[std::to_string(member.owner->head) + std::string(name)];
  if (known) return *known;
  // A derived class may hide the name.
  const Entity* visible = find_in(*class_of(*whole.type)->members, name);
  const bool has_text =
      is_accessible(member, whole) && visible && visible->member && visible->member->owner == member.owner;
  const bool is_const = whole.type->is_const && !member.is_mutable && !member.is_reference;
  const bool holds_elements = !is_arithmetic(*member.type);
  Path path{.type = qualified(member.type, {is_const, whole.type->is_volatile}),
            .name = whole.name == "this"          ? std::string(name)
                    : !has_text && holds_elements ? whole.name
                                                  : trimmed_name(whole.name) + "_" + trimmed_name(name),
            .text = has_text ? member_text(whole.text, name) : ""};
  path.owner = has_text ? path.text : whole.owner;
  path.range = whole.range;
  path.is_from_caller = whole.is_from_caller && !member.is_reference;
  path.is_thread_local = whole.is_thread_local;
  path.is_member = !member.is_reference;
  path.may_fault = whole.may_fault;
  if (member.is_reference && !has_text) path.type = unknown_type();
  const Class* inner = class_of(*member.type);
  path.hides_rows = !has_text && inner && inner->kind == Class::kVector && !hands_out_rows(*member.owner);
  known = &root_for(paths_.emplace_back(std::move(path)));
  if (!member.is_reference) {
    known->root = whole.root;
    known->root_is_object = whole.root_is_object;
  }
  return *known;
}

ExprPtr Reader::member_of(const ExprPtr& whole, std::string_view name, const Member& member, size_t first) {
  const SourceRange range = in_.range_since(first);
  const Class* owner = class_of(*whole->type);
  if (!owner || !derives_from(owner, member.owner))
    not_read("polyplay does not know whose member " + ticked(name) + " is.", range);
  if (Path* path = path_of(*whole)) {
    if (owner->record->is_union) not_read("polyplay does not read this union.", range);
    find_getters(*path);
    Path& own = member_path(*path, name, member);
    if (own.text.empty() && !build_.is_inlining)
      not_read("polyplay cannot tell whether a guard may name " + ticked(name) + ".", range);
    return contents_of(own, first);
  }
  if (!owner->record->bytes)
    not_read("polyplay does not know where the members of a " + ticked(owner->name) +
                 " lie, unless one name denotes it.",
             range);
  rely(range, record_ranges_[owner->record]);
  return build_.member(whole, std::string(name), range);
}

/// Whether a member function may return a reference or a pointer to more than numbers.
bool Reader::hands_out_rows(const Class& owner) {
  bool does = !owner.friends.empty() || owner.has_unknown_members;
  for (const auto& [name, entity] : owner.members->names) {
    does |= entity.has_unknown_overloads;
    for (const Routine* routine : entity.routines) {
      does |= attempt([&] {
                const Declared result = read_signature(*routine, scope_for(*routine)).result;
                const Type& type = result.type->kind == Type::kPointer ? *result.type->element : *result.type;
                const bool is_own_class = type.record == owner.record;
                does |= !is_arithmetic(type) && type.kind != Type::kVoid && !is_own_class;
              }).has_value();
    }
  }
  return does;
}

/// Gives private parts the text of a public function without parameters that returns them.
void Reader::find_getters(Path& path) {
  const Class* owner = class_of(*path.type);
  if (path.text.empty() || owner == frame_.owner || std::exchange(path.has_tried_getters, true)) return;
  for (const auto& [name, entity] : owner->members->names) {
    if (entity.routines.empty() || name.starts_with("operator")) continue;
    attempt([&, &entity = entity, &name = name] {
      const ExprPtr self = use_of(*path.object, path.range);
      for (const Candidate& getter : best_candidates({.entity = &entity, .name = name}, {}, {})) {
        const Routine& routine = *getter.routine;
        const Declared& declared = getter.signature.result;
        if (!routine.is_public || !routine.body || !in_.token(routine.body + 1).is("return")) continue;
        ExprPtr result = inlined(getter, self, {}, {});
        const auto keeps_value = [](const Type& from, const Type& to) {
          return same_representation(from, to) || (from.is_integer() && to.is_integer() &&
                                                   to.bits > from.bits && (to.is_signed || !from.is_signed));
        };
        while (result->kind == Expr::kCast && keeps_value(*result->operands[0]->type, *result->type))
          result = result->operands[0];
        const std::string text = member_text(callable_text(path, routine), name) + "()";
        if (Path* part = path_of(*result); part && part->text.empty()) {
          part->text = part->owner = text;
          part->members.clear();
          part->stand_ins.clear();
        }
        if (!result->variable || !result->variable->stand_in || path_of(*result)) continue;
        StandIn& meaning = *program_.variables[result->variable->index].stand_in;
        if (meaning.value.empty()) meaning.value = text;
        if (!declared.is_reference || declared.type->is_const || routine.is_const) continue;
        for (const auto& [key, member] : path.members)
          member->is_lent |= member->stand_ins.contains("") && member->stand_ins.at("") == result->variable &&
                             is_arithmetic(*member->type);
      }
    });
  }
}

}  // namespace polyplay::frontend::cpp
