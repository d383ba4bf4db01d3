// Names: declaring them in scopes, and finding what a use means. Where two meanings are possible, as through
// a using-directive or a base class that was not read, the name has none that is known.
#include <algorithm>

#include "frontend/c/library.h"
#include "frontend/cpp/reader.h"

namespace polyplay::frontend::cpp {
namespace {

/// Of using-directives, and of base classes.
constexpr int kLongestChain = 6;

}  // namespace

const Symbol* Reader::lookup(std::string_view name) const {
  const Entity* entity = find(name);
  return entity ? &entity->symbol : Parser::lookup(name);
}

Space& Reader::new_space(Space::Kind kind, Space* parent) {
  spend(16);
  return spaces_.emplace_back(Space{.kind = kind, .parent = parent});
}

/// Replaces any meaning that the name has in this scope, but keeps its place for the uses in between.
Entity& Reader::declare(std::string_view name) {
  Space& space = *here_.space;
  if (space.kind != Space::kLocal) declaring_spaces_[std::string(name)].insert(&space);
  const auto [entry, is_new] = space.names.try_emplace(std::string(name));
  const size_t position = is_new ? in_.position() : entry->second.position;
  return entry->second = {.position = position};
}

/// Hides each name that these tokens, which are some declaration, may declare.
void Reader::declare_unknown_names(size_t first, size_t last) {
  for (size_t at = first + 1; at < last; ++at) {
    const Token& token = in_.token(at);
    const Token& before = in_.token(at - 1);
    if (token.is("{") || (token.is("(") && !is_one_of(in_.token(at + 1).text, {"*", "&"}))) {
      if (attempt([&] { at = after_brackets(at) - 1; })) return;
      continue;
    }
    if (token.kind != Token::kIdentifier || is_keyword(token.text) ||
        !is_one_of(in_.token(at + 1).text, {"=", ";", ",", "(", ")", "{", "[", "]", ":"}) ||
        (before.kind != Token::kIdentifier &&
         !is_one_of(before.text, {">", ">>", "*", "&", "&&", ",", "[", "}"})))
      continue;
    const auto known = here_.space->names.find(token.text);
    if (known != here_.space->names.end() && !known->second.routines.empty()) {
      known->second.has_unknown_overloads = true;
    } else {
      declare(token.text).has_unknown_overloads = true;
    }
  }
}

/// As for a qualified name: in the scope itself, and failing that in its bases or the namespaces that it
/// uses.
const Entity* Reader::find_in(const Space& space, std::string_view name, int depth) const {
  const auto own = space.names.find(name);
  if (own != space.names.end() && (space.kind != Space::kNamespace || own->second.position <= in_.position()))
    return &own->second;
  if (depth > kLongestChain) return &unknown_;
  const Entity* found = nullptr;
  const auto look_into = [&](const Space& other) {
    const Entity* there = found == &unknown_ ? nullptr : find_in(other, name, depth + 1);
    if (there) found = found && found != there ? &unknown_ : there;
  };
  for (const auto& [used, position] : space.directives) {
    if (position <= in_.position() && used != &space) look_into(*used);
  }
  if (space.kind != Space::kClass) return found;
  for (const Class* base : space.owner->bases) look_into(*base->members);
  return found;
}

const Entity* Reader::find(std::string_view name) const {
  const Entity* found = nullptr;
  bool may_be_inherited = false;
  for (const Space* space = here_.space; space; space = space->parent) {
    const Entity* there = find_in(*space, name);
    const auto own = space->names.find(name);
    const bool is_own = own != space->names.end() && there == &own->second;
    if (there) found = found && found != there ? &unknown_ : there;
    // What a directive brings in counts as declared further out, where it may meet a namesake.
    if (is_own || (there && space->kind == Space::kClass)) break;
    may_be_inherited |= space->kind == Space::kClass && space->owner->has_unknown_members;
  }
  const bool names_scope = found && (found->space || found->class_template || found->symbol.type);
  return may_be_inherited && !names_scope ? &unknown_ : found;
}

bool Reader::sees_std() const {
  for (const Space* space = here_.space; space; space = space->parent) {
    for (const auto& [used, position] : space->directives) {
      if (used == std_ && position <= in_.position()) return true;
    }
  }
  return false;
}

bool Reader::at_qualified_name(size_t ahead) const { return in_.at_name(ahead + in_.peek(ahead).is("::")); }

const Space* Reader::scope_of(const Meaning& meaning) const {
  if (meaning.entity && meaning.entity->space) return meaning.entity->space;
  const Class* owner = meaning.type ? class_of(*meaning.type) : nullptr;
  return owner ? owner->members : nullptr;
}

/// Looks `meaning.name` up in `scope`, or where the cursor is, and takes the template arguments after it.
void Reader::resolve(Meaning& meaning, const Space* scope, bool is_type) {
  const Entity* entity = meaning.entity = scope ? find_in(*scope, meaning.name) : find(meaning.name);
  if (entity && !entity->library.empty()) {
    meaning.library = entity->library;
    meaning.is_in_std = true;
    entity = meaning.entity = nullptr;
  } else if (!entity && (!scope || scope == std_ || scope == global_)) {
    meaning.library = meaning.name;
    meaning.is_in_std = scope ? scope == std_ : sees_std();
  }
  const bool is_value = entity && entity->is_value();
  const bool is_template =
      entity ? entity->class_template || std::ranges::any_of(entity->routines, &Routine::is_template) ||
                   (entity->symbol.type && entity->symbol.type->record)
             : meaning.is_in_std && is_one_of(meaning.library, {"vector", "array", "span", "unique_ptr",
                                                                "numeric_limits", "min", "max", "clamp"});
  const bool has_arguments = in_.peek().is("<") && (is_template || (is_type && !is_value));
  if (has_arguments) meaning.arguments = template_arguments();
  if (!entity) {
    meaning.type = standard_type(meaning);
  } else if (entity->class_template) {
    const bool is_instance = has_arguments || !entity->symbol.type;
    meaning.type =
        is_instance ? instantiate(*entity->class_template, meaning.arguments) : entity->symbol.type;
  } else if (!entity->constant) {
    meaning.type = entity->symbol.type;
  }
}

/// With `is_type`, a `<` after a name that is not known starts template arguments.
Meaning Reader::read_name(bool is_type) {
  const Space* scope = in_.accept("::") ? global_ : nullptr;
  for (Meaning outer;;) {
    spend();
    const size_t at = in_.position();
    Meaning meaning{.is_qualified = scope != nullptr || !outer.name.empty()};
    meaning.name = in_.expect_name("a name").text;
    const Class* container = outer.type ? class_of(*outer.type) : nullptr;
    if (outer.name.empty() || scope) {
      resolve(meaning, scope, is_type);
    } else if (outer.is_in_std && outer.library == "numeric_limits") {
      meaning.library = "numeric_limits";
      meaning.is_in_std = true;
      meaning.arguments = outer.arguments;
    } else if (container && container->kind == Class::kVector && meaning.name == "size_type") {
      meaning.type = size_type();
    } else {
      meaning.entity = &unknown_;
      if (is_type && in_.peek().is("<")) template_arguments();
    }
    if (meaning.entity && meaning.type) rely(in_.token(at).range, meaning.entity->symbol.basis);
    if (here_.is_half_closed || !in_.peek().is("::") || !in_.at_name(1)) return meaning;
    in_.take();
    in_.accept("template");
    scope = scope_of(meaning);
    outer = std::move(meaning);
  }
}

/// From `using` through its semicolon.
void Reader::using_declaration() {
  in_.take();
  if (in_.accept("namespace")) {
    const Meaning used = read_name(false);
    if (used.entity && used.entity->space) {
      auto& directives = here_.space->directives;
      if (std::ranges::count(directives, used.entity->space, &std::pair<Space*, size_t>::first) == 0)
        directives.emplace_back(used.entity->space, in_.position());
    }
  } else if (in_.peek(1).is("=")) {
    const std::string_view name = in_.take().text;
    in_.take();
    const size_t first = in_.position();
    Declared declared;
    if (attempt([&] { declared = read_type(); }) || !in_.peek().is(";")) {
      in_.move_to(end_of_clause(first, false));
      declared = {.type = unknown_type()};
    }
    declare_alias(name, declared);
  } else {
    if (in_.peek().is("enum")) not_read("polyplay does not read `using enum`.", in_.peek().range);
    in_.accept("typename");
    const Meaning used = read_name(true);
    const bool has_namesake = here_.space->names.contains(used.name);
    const bool is_same = has_namesake && here_.space->names.find(used.name)->second.library == used.name;
    Entity copy = used.entity ? *used.entity : Entity{.library = used.is_in_std ? used.library : ""};
    // Overloads from two places are not merged.
    if (has_namesake && !is_same) copy = {.has_unknown_overloads = true};
    Entity& entity = declare(used.name);
    copy.position = entity.position;
    entity = std::move(copy);
  }
  in_.expect(";", "after the declaration");
}

}  // namespace polyplay::frontend::cpp
