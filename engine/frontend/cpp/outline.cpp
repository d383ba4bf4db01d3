// The first pass: all that namespaces and classes declare. Function bodies are only located, and are read
// afterwards, when every class is complete. What cannot be outlined is passed over, and hides its names.
#include <algorithm>

#include "frontend/cpp/parse_cpp.h"
#include "frontend/cpp/reader.h"
#include "support/limits.h"
#include "support/sorting.h"

namespace polyplay::frontend {

Parsed parse_cpp(const Preprocessed& text, const ReadOptions& options, const FreeTypes& free_types,
                 Program& program) {
  return cpp::Reader(text, options, free_types, program).run();
}

namespace cpp {

Reader::Reader(const Preprocessed& text, const ReadOptions& options, const FreeTypes& free_types,
               Program& program)
    : Parser(text, options, free_types, program) {
  here_.space = global_ = &new_space(Space::kNamespace, nullptr);
  global_->prefix = "::";
  std_ = &new_space(Space::kNamespace, global_);
  std_->prefix = "::std::";
  global_->names["std"].space = std_;
}

Parsed Reader::run() {
  has_pragmas_ = holds_scop(0, text_.tokens.size());
  is_bare_ = has_bare_loop(text_.tokens);
  outline_items(false);
  for (ClassTemplate& pattern : class_templates_) {
    if (pattern.head == 0 || in_.token(pattern.head).range.file != program_.c_file) continue;
    const Visit there(*this, new_space(Space::kLocal, pattern.space), pattern.head);
    const size_t end = in_.end_of_item(pattern.head);
    attempt([&] { instantiate(pattern, bind_generically(pattern.parameters, pattern.head, end), true); });
  }
  queues_members_ = false;
  sort_by(queue_, [](const Routine* routine) { return routine->body; });
  for (size_t k = 0; k < queue_.size(); ++k) read_function(*queue_[k]);  // NOLINT: calls add to the queue.
  // The model names a global by its bare name, which must then mean nothing else in any function.
  for (const auto& [name, entity] : global_->names) {
    if (entity.symbol.variable) entity.symbol.variable->hides_another |= declaring_spaces_[name].size() > 1;
  }
  unspell_shared_arguments();
  return std::move(parsed_);
}

void Reader::outline_items(bool until_brace) {
  while (!in_.at_end() && !(until_brace && in_.peek().is("}"))) {
    const size_t first = in_.position();
    const bool may_be_nest =
        is_bare_ && !until_brace && in_.peek().range.file == program_.c_file &&
        !is_one_of(in_.peek().text, {";", "using", "namespace", "template", "static_assert"});
    if (may_be_nest && (holds_scop(first, first + 1) || !starts_declaration())) {
      frame_ = {.is_bare = true};
      in_block([&] { bare_nest(); });
      if (!frame_.captures.empty())
        not_read("A range-based loop or a reference needs a function round it.",
                 frame_.captures[0].row->range);
      frame_ = {};
    } else if (const std::optional<Error> failure = attempt([&] { outline_item(); })) {
      pass_over(first, *failure);
    }
  }
}

void Reader::outline_item() {
  Class* owner = here_.space->owner;
  const size_t first = in_.position();
  if (in_.accept(";") || static_assertion()) return;
  if (owner && is_one_of(in_.peek().text, {"public", "protected", "private"})) {
    owner->access = in_.take().text;
    return in_.expect(":", "after the access");
  }
  if (in_.peek().is("extern") && in_.peek(1).kind == Token::kString) {
    in_.move_to(first + 2);
    if (!in_.accept("{")) return outline_item();
    const Nesting nesting(depth_, in_.peek().range);
    outline_items(true);
    return in_.expect("}", "after the declarations");
  }
  const bool is_inline = in_.peek().is("inline") && in_.peek(1).is("namespace") && in_.accept("inline");
  if (!owner && in_.accept("namespace")) return outline_namespace(is_inline);
  if (in_.peek().is("using")) return using_declaration();
  std::vector<TemplateHead> heads;
  while (in_.peek().is("template") && in_.peek(1).is("<")) heads.push_back(template_head());
  const bool instantiates =
      in_.peek().is("template") || (in_.peek().is("extern") && in_.peek(1).is("template"));
  if (instantiates || (owner && in_.peek().is("friend"))) {
    const size_t end = std::max(in_.end_of_item(in_.position()), first + 1);
    for (size_t at = first; owner && at < end && !in_.token(at).is("(") && !in_.token(at).is("{"); ++at) {
      if (is_one_of(in_.token(at + 1).text, {"(", ";", "<"})) owner->friends.emplace(in_.token(at).text);
    }
    in_.move_to(end);
    return note_lost_loops(
        first, {Failure::kInput, "unsupported",
                "polyplay does not read a friend that is defined inside its class.", in_.token(first).range});
  }
  if (!heads.empty() && outline_class_template(heads.back())) return;
  if (std::optional<Routine> routine = scan_routine())
    return add_routine(std::move(*routine), std::move(heads));
  if (!heads.empty())
    not_read("polyplay reads templates of classes and of functions only.", in_.peek().range);
  read_declaration(false, "");
}

/// The cursor is after `namespace`.
void Reader::outline_namespace(bool is_inline) {
  if (in_.peek(1).is("=")) {
    const std::string_view alias = in_.take().text;
    in_.take();
    const Meaning meaning = read_name(false);
    Space* named = meaning.entity ? meaning.entity->space : nullptr;
    declare(alias).space = named;
    return in_.expect(";", "after the alias");
  }
  Space* space = here_.space;
  // An unnamed or an inline namespace is read as a part of the one around it.
  if (is_inline && in_.at_name()) declare(in_.take().text).space = space;
  while (in_.at_name()) {
    const std::string name(in_.take().text);
    Entity& entity = space->names[name];
    if (!entity.space) {
      entity = {.position = in_.position(), .space = &new_space(Space::kNamespace, space)};
      entity.space->prefix = space->prefix + name + "::";
    }
    space = entity.space;
    if (!in_.accept("::")) break;
  }
  in_.expect("{", "after the name of a namespace");
  const Visit inside(*this, *space);
  outline_items(true);
  in_.expect("}", "at the end of a namespace");
}

/// False if the cursor is at something else than a class.
bool Reader::outline_class_template(const TemplateHead& head) {
  const size_t first = in_.position();
  if (!is_one_of(in_.peek().text, {"class", "struct", "union"})) return false;
  in_.take();
  Attributes ignored;
  attributes(ignored);
  if (in_.peek(1).is("<") || in_.peek(1).is("::")) {
    const Space* scope = nullptr;
    for (; in_.at_name(); in_.accept("::")) {
      const Entity* entity = scope ? find_in(*scope, in_.take().text) : find(in_.take().text);
      if (entity && entity->class_template) entity->class_template->is_specialised = true;
      scope = entity ? entity->space : nullptr;
    }
    not_read("polyplay does not read the specialisations of a class template.", in_.token(first).range);
  }
  const std::string_view name = in_.expect_name("the name of a class").text;
  const auto earlier = here_.space->names.find(name);
  ClassTemplate* pattern = earlier == here_.space->names.end() ? nullptr : earlier->second.class_template;
  // Only the templates of namespaces are read for their own loops, so only those are listed.
  std::deque<ClassTemplate>& list =
      here_.space->kind == Space::kNamespace ? class_templates_ : member_templates_;
  if (!pattern)
    pattern = declare(name).class_template =
        &list.emplace_back(ClassTemplate{std::string(name), here_.space});
  if (!in_.peek().is(";")) {
    pattern->parameters = head;
    pattern->head = first;
  }
  in_.move_to(std::max(in_.end_of_item(first), in_.position()));
  return true;
}

/// If the cursor is at a function, takes all of it.
std::optional<Routine> Reader::scan_routine() {
  Routine routine{.space = here_.space, .first = in_.position(), .name_at = in_.position()};
  size_t at = routine.first;
  bool has_type = false;
  for (bool follows_name = false; !in_.token(at).is("(") || !follows_name;) {
    spend();
    const Token& token = in_.token(at);
    const std::string_view word = standard_spelling(token.text);
    const bool continues_name = at > routine.first && is_one_of(in_.token(at - 1).text, {"::", "~"});
    if (token.is("[") && in_.token(at + 1).is("[")) {
      at = after_brackets(at);
    } else if (is_one_of(word,
                         {"__attribute__", "__declspec", "_Alignas", "decltype", "explicit", "requires"}) &&
               in_.token(at + 1).is("(")) {
      has_type |= word == "decltype";
      at = after_brackets(at + 1);
    } else if (token.kind == Token::kIdentifier && !is_keyword(word) &&
               !is_one_of(word, {"constexpr", "consteval", "virtual", "explicit", "typename"})) {
      has_type |= follows_name && !continues_name;
      if (!continues_name) routine.name_at = at;
      routine.name = (in_.token(at - 1).is("~") && continues_name ? "~" : "") + std::string(word);
      ++at;
      if (word == "operator") {
        for (const size_t sign = at; at == sign || !in_.token(at).is("("); ++at) {
          if (in_.token(at).kind == Token::kEnd || in_.token(at).is(";")) return std::nullopt;
          routine.name += in_.token(at).text;
        }
      } else if (in_.token(at).is("<")) {
        at = after_angles(at).value_or(at);
      }
      follows_name = true;
    } else if (token.kind == Token::kIdentifier || is_one_of(word, {"*", "&", "&&", "::", "~"})) {
      routine.is_static |= word == "static";
      routine.is_virtual |= word == "virtual";
      has_type |= is_type_word(word) || is_one_of(word, {"auto", "*", "&", "&&"});
      if (word == "typedef") return std::nullopt;
      if (word == "~" && !continues_name) routine.name_at = at;
      follows_name &= is_one_of(word, {"::", "const"});
      ++at;
    } else {
      return std::nullopt;
    }
  }
  routine.parameters = at;
  routine.is_special = !has_type;
  const Token& inside = in_.token(at + 1);
  const Entity* entity = inside.kind == Token::kIdentifier ? find(inside.text) : nullptr;
  const bool takes_value =
      entity ? entity->symbol.variable || entity->constant || entity->root
             : inside.kind != Token::kIdentifier && !is_one_of(inside.text, {")", "...", "[", "::"});
  if (takes_value) return std::nullopt;
  scan_routine_tail(routine);
  return routine;
}

/// All after the parameters.
void Reader::scan_routine_tail(Routine& routine) {
  in_.move_to(after_brackets(routine.parameters));
  bool initialises = false;
  while (!in_.accept(";")) {
    const Token& token = in_.peek();
    const Token& before = in_.token(in_.position() - 1);
    if (token.is("{") && !(initialises && !before.is(")") && !before.is("}") && !before.is("..."))) {
      routine.body = in_.position();
      in_.skip_brackets();
      break;
    }
    if (in_.at_end() || token.is("}") || token.is("try") ||
        (token.is(",") && !initialises && !routine.is_unusual))
      not_read("polyplay cannot read this form of a function.", token.range);
    initialises |= token.is(":");
    routine.is_const |= token.is("const") && !routine.is_unusual;
    routine.is_virtual |= token.is("override") || token.is("final");
    if (token.is("->") && !initialises) {
      routine.result_at = in_.position() + 1;
      while (!is_one_of(in_.peek().text, {"{", ";", "=", "}", "", "requires", "override", "final"}))
        in_.move_to(is_one_of(in_.peek().text, {"(", "["}) ? after_brackets(in_.position())
                                                           : in_.position() + 1);
      continue;
    }
    routine.is_unusual |= is_one_of(token.text, {"requires", "=", "&", "&&", "volatile", "asm", "__asm__"});
    if (is_one_of(token.text, {"(", "[", "{"})) {
      in_.skip_brackets();
    } else {
      in_.take();
    }
  }
  routine.end = in_.position();
}

void Reader::add_routine(Routine routine, std::vector<TemplateHead> heads) {
  // A qualified name defines what another scope has declared.
  const Space* scope = nullptr;
  Class* owner = here_.space->owner;
  size_t class_head = 0;
  for (size_t at = routine.name_at;
       in_.token(at).kind == Token::kIdentifier && !in_.token(at).is("operator");) {
    const size_t next = in_.token(at + 1).is("<") ? after_angles(at + 1).value_or(at + 1) : at + 1;
    if (!in_.token(next).is("::")) break;
    const Entity* entity = scope ? find_in(*scope, in_.token(at).text) : find(in_.token(at).text);
    owner = entity && entity->symbol.type ? class_of(*entity->symbol.type) : nullptr;
    ClassTemplate* pattern = entity && !owner ? entity->class_template : nullptr;
    if (!pattern && owner) pattern = owner->origin;
    if (pattern) pattern->is_specialised |= heads.empty() || heads[0].size() != pattern->parameters.size();
    if (routine.class_template || (pattern ? pattern->is_specialised
                                   : owner ? !owner->members
                                           : !entity || !entity->space))
      not_read("polyplay has not read the class or the namespace " + ticked(in_.token(at).text) + ".",
               in_.token(at).range);
    if (pattern) {
      routine.class_template = pattern;
      routine.class_head = std::move(heads[0]);
      heads.erase(heads.begin());
    } else {
      scope = routine.space = owner ? owner->members : entity->space;
    }
    class_head = pattern ? pattern->head : owner ? owner->head : 0;
    at = next + 1;
  }
  if (routine.is_special && !owner && !routine.class_template)
    not_read("This is no function that polyplay knows. It may be the use of a macro.",
             in_.token(routine.first).range);
  if (!heads.empty()) routine.template_head = std::move(heads.back());
  Routine& kept = routines_.emplace_back(std::move(routine));
  if (kept.body && queues_members_ && in_.token(kept.body).range.file == program_.c_file) queue(kept);
  if (class_head != 0) {
    outside_.emplace(std::pair(class_head, kept.name), &kept);
    return;
  }
  if (owner) {
    kept.is_public = owner->access == "public";
    owner->has_simple_layout &= !kept.is_virtual;
    owner->is_trivial &=
        !kept.is_special && kept.name != "operator=" && kept.name != "operator&" && kept.name != "operator,";
    if (kept.is_special) return;
  } else if (kept.name.starts_with("operator")) {
    for (size_t at = kept.parameters, end = after_brackets(at); at < end; ++at)
      overloaded_for_.insert(in_.token(at).text);
  }
  const Visit there(*this, *kept.space, kept.name_at);
  const auto earlier = kept.space->names.find(kept.name);
  const bool is_first = earlier == kept.space->names.end();
  Entity& entity = is_first ? declare(kept.name) : earlier->second;
  if (!is_first && entity.routines.empty())
    entity = {.position = entity.position, .has_unknown_overloads = true};
  entity.routines.push_back(&kept);
}

void Reader::pass_over(size_t first, const Error& why) {
  here_.is_half_closed = false;
  size_t end = std::max(in_.end_of_item(first), first + 1);
  while (in_.token(end).is("catch") || in_.token(end).is("{") || in_.token(end).is(","))
    end = std::max(in_.end_of_item(end), end + 1);
  in_.move_to(end);
  count_skipped(first);
  if (Class* owner = here_.space->owner) owner->has_simple_layout = owner->is_trivial = false;
  declare_unknown_names(first, end);
  note_lost_loops(first, why);
}

/// Reports the loops among the tokens since `first`, which will have no site.
void Reader::note_lost_loops(size_t first, const Error& why) {
  const size_t end = in_.position();
  if (in_.token(first).range.file != program_.c_file || !(frame_.routine || queues_members_)) return;
  const std::span<const Token> tokens = in_.tokens_since(first);
  const auto head = tokens.first(std::ranges::find(tokens, "{", &Token::text) - tokens.begin());
  const bool is_wanted = options_.function.empty() ? !has_pragmas_ || holds_scop(first + 1, end)
                         : frame_.routine          ? is_chosen(*frame_.routine)
                                          : std::ranges::count(head, options_.function, &Token::text) > 0;
  if (!is_wanted || !holds_loop(first, end)) return;
  const Error reason(Failure::kInput, "unsupported", why.diagnostic.message, why.diagnostic.range, {kPassIr});
  const SourceRange range = in_.outer_range_since(first);
  if (std::ranges::count(parsed_.skipped, range, &Parsed::Skipped::range) > 0) return;
  check_limit(std::ssize(parsed_.skipped), limits::kStatements, "pieces of C++ with loops that are not read",
              range);
  parsed_.skipped.insert(parsed_.skipped.begin() + static_cast<std::ptrdiff_t>(parsed_.lost_sites++),
                         {range, reason});
}

}  // namespace cpp
}  // namespace polyplay::frontend
