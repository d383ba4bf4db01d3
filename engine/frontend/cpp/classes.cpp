// The author's classes: their members, and whether their objects are memory of a known layout.
#include <algorithm>

#include "frontend/cpp/reader.h"

namespace polyplay::frontend::cpp {
namespace {

const Type& without_arrays(const Type& type) {
  return type.kind == Type::kArray ? without_arrays(*type.element) : type;
}

}  // namespace

Class& Reader::new_class(std::string name, std::string spelling) {
  spend(16);
  Class& made = classes_.emplace_back(Class{.record = &program_.records.emplace_back(Record{name})});
  made.name = std::move(name);
  made.type = std::make_shared<const Type>(
      Type{.kind = Type::kRecord, .record = made.record, .spelling = std::move(spelling)});
  return *(class_by_record_[made.record] = &made);
}

Class* Reader::class_of(const Type& type) const {
  return type.kind == Type::kRecord ? class_by_record_.at(type.record) : nullptr;
}

/// Whether a name of this type is the root of Paths.
bool Reader::is_object(const Type& type) const {
  return type.kind == Type::kRecord && !class_of(type)->is_plain;
}

/// Whether it points at something whose members have no known offsets.
bool Reader::points_at_object(const Type& type) const {
  return type.kind == Type::kPointer && type.element->kind == Type::kRecord && !type.element->record->bytes;
}

/// Whether a variable of this type behaves as in C.
bool Reader::is_trivial(const Type& type) const {
  const Type& part = without_arrays(type);
  if (const Class* owner = class_of(part)) return owner->is_plain && owner->is_trivial;
  return is_arithmetic(part) || (part.kind == Type::kPointer && !points_at_object(part));
}

/// From `class`, `struct` or `union` on.
TypePtr Reader::read_class(bool& defines) {
  const size_t head = in_.position();
  in_.take();
  Attributes ignored;
  attributes(ignored);
  const bool has_name = in_.at_name();
  const std::string name(has_name ? in_.peek().text : "");
  defines = is_one_of(in_.peek(has_name).text, {"{", ":", "final", ";"});
  if (!defines) {
    const Meaning meaning = read_name(true);
    if (in_.peek().is("{") || in_.peek().is(":"))
      not_read("polyplay does not read a class that is defined under a qualified name.",
               in_.token(head).range);
    return meaning.type ? meaning.type : unknown_type(name);
  }
  const auto earlier = here_.space->names.find(name);
  const TypePtr known =
      has_name && earlier != here_.space->names.end() ? earlier->second.symbol.type : nullptr;
  Class* owner = known ? class_of(*known) : nullptr;
  if (!owner || (owner->members && !in_.peek(1).is(";")) || owner->kind != Class::kUser) {
    owner = &new_class(name, has_name ? here_.space->prefix + name : "struct { ... }");
    if (has_name) declare(name).symbol.type = owner->type;
  }
  if (in_.peek(has_name).is(";")) {
    if (has_name) in_.take();
    return owner->type;
  }
  in_.move_to(head);
  define_class(*owner);
  // The members of an unnamed union are names of the scope around it.
  if (!has_name && in_.peek().is(";")) {
    for (const auto& [member, entity] : owner->members->names) declare(member);
    if (Class* outer = here_.space->owner) outer->has_simple_layout = false;
  }
  return owner->type;
}

void Reader::read_bases(Class& owner) {
  owner.has_simple_layout = false;
  do {
    while (in_.accept("public") || in_.accept("protected") || in_.accept("private") ||
           in_.accept("virtual")) {
    }
    const Meaning meaning = read_name(true);
    Class* base = meaning.type ? class_of(*meaning.type) : nullptr;
    // The members of a base are not looked for if it depends on the arguments of a template.
    const bool is_known = base && base->members && base != &owner && !(owner.origin && base->origin) &&
                          !(owner.origin && meaning.entity && meaning.entity->symbol.type);
    if (is_known) owner.bases.push_back(base);
    owner.has_unknown_members |= !is_known || base->has_unknown_members;
  } while (in_.accept(","));
}

/// The cursor is at `class`.
void Reader::define_class(Class& owner) {
  const size_t head = owner.head = in_.position();
  const Token& key = in_.take();
  Attributes given;
  attributes(given);
  if (in_.at_name()) in_.take();
  in_.accept("final");
  if (in_.accept(":")) read_bases(owner);
  if (!in_.peek().is("{")) in_.fail_expected("`{` before the members of a class");
  spend(static_cast<long long>(after_brackets(in_.position()) - head));
  in_.take();
  owner.members = &new_space(Space::kClass, here_.space);
  owner.members->owner = &owner;
  owner.members->prefix = owner.type->spelling + "::";
  owner.record->is_union = key.is("union");
  {
    const Visit inside(*this, *owner.members);
    Entity& own_name = owner.members->names[owner.name];
    own_name.symbol.type = owner.type;
    own_name.class_template = owner.origin;
    owner.access = key.is("class") ? "private" : "public";
    outline_items(true);
  }
  in_.expect("}", "after the members");
  attributes(given);
  owner.has_simple_layout &= !given.changes_layout && !text_.packs_records;
  record_ranges_[owner.record] = in_.outer_range_since(head);
  lay_out_class(owner);
}

/// Takes the rest of the declarator, with any width and default value.
void Reader::declare_member(const CppSpecifiers& specifiers, const Declared& declared) {
  Class& owner = *here_.space->owner;
  const bool is_bit_field = in_.peek().is(":");
  const size_t end = end_of_clause(in_.position(), true);
  owner.is_trivial &= end == in_.position();
  owner.has_simple_layout &= !is_bit_field && !declared.is_reference && !declared.attributes.changes_layout;
  in_.move_to(end);
  if (!declared.name) return;
  const std::string name(in_.token(*declared.name).text);
  const TypePtr type = is_bit_field ? unknown_type() : declared.type;
  Entity& entity = declare(name);
  entity.member = {type,
                   &owner,
                   declared.is_reference,
                   owner.access == "public",
                   specifiers.is_mutable,
                   owner.access == "protected"};
  entity.symbol.basis = declared.range;
  owner.record->fields.push_back({name, type});
}

void Reader::lay_out_class(Class& owner) {
  Record& record = *owner.record;
  bool holds_only_numbers = true;
  for (const Field& field : record.fields) {
    const Type& part = without_arrays(*field.type);
    const Class* inner = class_of(part);
    const std::optional<Member>& member = owner.members->names.at(field.name).member;
    const bool is_public = member && member->is_public;
    owner.has_simple_layout &= !part.is_dependent;
    holds_only_numbers &= is_public && (is_arithmetic(part) || (inner && inner->is_plain));
    owner.is_trivial &= !inner || inner->is_trivial;
  }
  if (owner.has_simple_layout && !owner.has_unknown_members && !record.fields.empty()) lay_out(record);
  owner.is_plain = holds_only_numbers && record.bytes;
}

}  // namespace polyplay::frontend::cpp
