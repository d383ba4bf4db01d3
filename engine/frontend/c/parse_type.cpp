// Declaration specifiers (C11 6.7.1 to 6.7.5): the part of a declaration before its first declarator.
#include <algorithm>
#include <cstdint>

#include "frontend/c/library.h"
#include "frontend/c/parser.h"

namespace polyplay::frontend {
namespace {

bool is_ignored_specifier(std::string_view word) {
  return is_one_of(word, {"inline", "register", "auto", "_Thread_local"});
}

bool is_attribute(std::string_view word) {
  return is_one_of(word, {"__attribute__", "__declspec", "_Alignas"});
}

/// Compilers have many attributes that move members, so all but these are taken to.
bool leaves_layout_alone(std::string_view attribute) {
  return is_one_of(attribute, {"unused", "maybe_unused", "deprecated", "may_alias", "gnu"});
}

bool is_specifier_keyword(std::string_view word) {
  return is_type_word(word) || is_ignored_specifier(word) || is_attribute(word) ||
         is_one_of(word, {"const", "volatile", "restrict", "static", "extern", "typedef", "struct", "union",
                          "enum", "typeof", "_Atomic", "_BitInt", "_Noreturn"});
}

/// Members of an unnamed structure or union count as the outer one's.
void flatten_unnamed_members(Record& record) {
  std::vector<Field> fields;
  for (const Field& field : record.fields) {
    if (!field.name.empty() || !field.type->record || !field.type->record->tag.empty()) {
      fields.push_back(field);
      continue;
    }
    record.is_union |= field.type->record->is_union;
    for (const Field& inner : field.type->record->fields) {
      fields.push_back({inner.name, inner.type});
      if (field.byte_offset && inner.byte_offset)
        fields.back().byte_offset = *field.byte_offset + *inner.byte_offset;
    }
  }
  record.fields = std::move(fields);
}

}  // namespace

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_type_word(std::string_view word) {
  return is_one_of(word, {"int", "double", "float", "long", "unsigned", "char", "short", "signed", "void",
                          "_Bool", "_Complex", "__int128", "_Float16", "_Float128"});
}

TypePtr basic_type(const std::vector<std::string_view>& words) {
  const auto count = [&](std::string_view word) { return std::ranges::count(words, word); };
  TypePtr real;
  if (count("double")) real = floating_type(count("long") ? 128 : 64);
  if (count("float")) real = floating_type(32);
  if (count("_Float16")) real = floating_type(16);
  if (count("_Float128")) real = spelled_as(floating_type(128), "__float128");
  if (count("_Complex")) return unknown_type((real ? real->spelling : "double") + " _Complex");
  if (real) return real;
  if (count("void")) return void_type();
  if (count("_Bool")) return bool_type();
  const bool is_signed = !count("unsigned");
  if (count("char")) return integer_type(8, is_signed, words.size() == 1 ? "char" : "");
  if (count("long") > 1) return integer_type(64, is_signed, is_signed ? "long long" : "unsigned long long");
  return integer_type(count("__int128") ? 128 : count("long") ? 64 : count("short") ? 16 : 32, is_signed);
}

TypePtr Parser::named_type(std::string_view name) const {
  const Symbol* symbol = lookup(name);
  if (!symbol) return library_type(name);
  return symbol->constant ? nullptr : symbol->type;
}

bool Parser::at_type(size_t ahead) const {
  const Token& token = in_.peek(ahead);
  if (token.kind != Token::kIdentifier) return false;
  return is_specifier_keyword(standard_spelling(token.text)) || named_type(token.text);
}

/// An undeclared name that can only be a type or an attribute, of an absent header: `real x`, `real *p;`.
bool Parser::at_unknown_type() const {
  if (!in_.at_name() || lookup(in_.peek().text)) return false;
  size_t ahead = 1;
  while (in_.peek(ahead).is("*")) ++ahead;
  if (is_specifier_keyword(standard_spelling(in_.peek(ahead).text))) return true;
  return in_.at_name(ahead) &&
         (ahead == 1 || is_one_of(in_.peek(ahead + 1).text, {"=", ";", ",", "[", "(", ")"}));
}

void Attributes::add(const Attributes& more) {
  function.is_const |= more.function.is_const;
  function.is_pure |= more.function.is_pure;
  function.never_returns |= more.function.never_returns;
  changes_layout |= more.changes_layout;
  changes_type |= more.changes_type;
  is_thread_local |= more.is_thread_local;
  is_weak |= more.is_weak;
  is_alias |= more.is_alias;
  text += more.text;
  use_names |= more.use_names;
}

void Parser::attributes(Attributes& found) {
  for (;;) {
    const size_t start = in_.position();
    const std::string_view word = standard_spelling(in_.peek().text);
    const bool is_standard = word == "[" && in_.peek(1).is("[");
    if (!is_attribute(word) && !is_standard) return;
    found.changes_layout |= word == "_Alignas";
    if (!is_standard) in_.take();
    const size_t first = in_.position();
    in_.skip_brackets();
    // One in square brackets must come before all others.
    found.text.insert(is_standard ? 0 : found.text.size(), spell(in_.tokens_since(start)) + " ");
    for (const Token& token : in_.tokens_since(first)) {
      std::string_view name = token.text;
      const Symbol* symbol = lookup(name);
      found.use_names |= symbol && symbol->variable;
      if (name.size() > 4 && name.starts_with("__") && name.ends_with("__"))
        name = name.substr(2, name.size() - 4);
      found.function.is_const |= name == "const";
      found.function.is_pure |= name == "pure";
      found.function.never_returns |= name == "noreturn";
      found.is_weak |= is_one_of(name, {"weak", "weakref", "weak_import", "selectany"});
      found.is_alias |= is_one_of(name, {"alias", "weakref", "ifunc"});
      found.is_thread_local |= word == "__declspec" && name == "thread";
      found.changes_layout |= token.kind == Token::kIdentifier && !leaves_layout_alone(name);
      if (name == "cleanup") {
        fail_input("unsupported", "polyplay cannot follow the call that a `cleanup` attribute makes.",
                   token.range);
      }
      found.changes_type |= is_one_of(name, {"vector_size", "ext_vector_type", "mode"});
      // Only C's types keep arrays apart; in IR every access may alias already.
      found.changes_type |= name == "may_alias" && program_.form != InputForm::kLlvm;
    }
  }
}

Specifiers Parser::specifiers(bool type_required) {
  const Nesting nesting(depth_, in_.peek().range);
  const size_t first = in_.position();
  Specifiers result;
  Qualifiers qualifiers;
  std::vector<std::string_view> words;
  size_t type_begin = 0;
  size_t type_end = 0;
  for (attributes(result.attributes);; attributes(result.attributes)) {
    const Token& token = in_.peek();
    const size_t at = in_.position();
    const std::string_view word = standard_spelling(token.text);
    const bool untyped = !result.type && words.empty();
    const bool is_undeclared = in_.at_name() && !lookup(word) && !library_type(word);
    if (is_type_word(word) || (word == "complex" && is_undeclared &&
                               (untyped ? at_type(1) : in_.at_name(1) || in_.peek(1).is("*")))) {
      words.push_back(word == "complex" ? "_Complex" : word);
      in_.take();
    } else if (word == "_BitInt" || (untyped && (is_one_of(word, {"struct", "union", "enum", "typeof"}) ||
                                                 (word == "_Atomic" && in_.peek(1).is("("))))) {
      result.type = compound_specifier();
    } else if (untyped && in_.at_name() && !is_undeclared && named_type(word)) {
      if (const Symbol* symbol = lookup(word)) rely(token.range, symbol->basis);
      note_name_in_macro(token);
      result.type = named_type(in_.take().text);
    } else if (is_one_of(word, {"typedef", "extern", "static"})) {
      result.storage = in_.take().text;
      continue;
    } else if (qualifier(qualifiers)) {
      continue;
    } else if (is_ignored_specifier(word) || word == "_Noreturn" || word == "__extension__" ||
               (is_undeclared && untyped && at_type(1) && !in_.peek(1).is("const"))) {
      result.attributes.function.never_returns |= word == "_Noreturn" || word == "noreturn";
      result.attributes.changes_layout |= is_undeclared;  // An absent header's macro, such as `ALIGN16`.
      if (is_undeclared) result.attributes.text += std::string(word) + " ";
      result.attributes.is_thread_local |= word == "_Thread_local";
      in_.take();
      continue;
    } else if (untyped && is_undeclared && in_.at_name(1) && (in_.peek(2).is("*") || in_.at_name(2))) {
      // An annotation before a type, as in `__isl_take isl_set *set`.
      result.attributes.text += std::string(in_.take().text) + " ";
      result.attributes.changes_layout = true;
      continue;
    } else if (untyped && is_undeclared && (type_required || at_unknown_type())) {
      result.type = unknown_type(std::string(in_.take().text));
    } else {
      break;
    }
    if (untyped) type_begin = at;
    type_end = in_.position();
  }
  if (type_required && in_.position() == first) in_.fail_expected("a type");
  if (!result.type) result.type = basic_type(words);
  if (result.type->is_bit_precise && std::ranges::count(words, "unsigned")) {
    result.type = bit_precise_type(result.type->bits, false);
  }
  if (const std::string name = macro_spelling(type_begin, type_end); !name.empty()) {
    result.type = spelled_as(result.type, name);
  }
  result.type = qualified(result.type, qualifiers);
  if (in_.position() > first) result.basis = in_.outer_range_since(first);
  return result;
}

/// The macro that the tokens [first, last) are the whole of, if it keeps that meaning to the file's end.
std::string Parser::macro_spelling(size_t first, size_t last) {
  if (first == last || !in_.token(first).from_macro || in_.token(last - 1).is("}")) return "";
  Cursor cursor(text_);
  cursor.move_to(last);
  const std::string_view name = program_.sources.text(cursor.outer_range_since(first));
  const auto changes = text_.changes.find(name);
  if (changes == text_.changes.end() || !cursor.is_whole_since(first)) return "";
  const auto [known, is_new] = steady_macros_.try_emplace(changes->first);
  if (is_new) known->second = std::ranges::count(changes->second, false, &MacroChange::skipped) == 1;
  return known->second ? std::string(name) : "";
}

TypePtr Parser::compound_specifier() {
  const std::string_view word = standard_spelling(in_.peek().text);
  if (word == "struct" || word == "union") return record_specifier();
  if (word == "enum") return enum_specifier();
  const size_t first = in_.position();
  in_.take();
  in_.expect("(", "after " + ticked(word));
  TypePtr type;
  if (word == "_BitInt") {
    const long long bits = constant(integer_type(64, true), "a width");
    if (bits < 1 || bits > 65535)
      fail_input("bad-width", "A width must be from 1 to 65535.", in_.range_since(first));
    type = bit_precise_type(static_cast<int>(bits), true);
  } else {
    type = qualified(at_type() ? type_name() : expression()->type,
                     {.is_volatile = word == "_Atomic", .is_atomic = word == "_Atomic"});
  }
  in_.expect(")", "to close the type");
  return type->kind == Type::kUnknown && type->spelling.empty() ? unknown_type(spell(in_.tokens_since(first)))
                                                                : type;
}

TypePtr Parser::record_specifier() {
  const size_t first = in_.position();
  const std::string keyword(in_.take().text);
  Attributes given;
  attributes(given);
  const std::string tag(in_.at_name() ? in_.take().text : "");
  const std::string name = keyword + " " + tag;
  const bool defines = in_.peek().is("{");
  if (!defines && tag.empty()) in_.fail_expected("a name or `{` after " + ticked(keyword));
  const Symbol* known = tag.empty() || (defines && !scopes_.back().contains(name)) ? nullptr : lookup(name);
  Record* record = known ? known->record : nullptr;
  if (!record || (defines && record_ranges_[record].known())) {
    record = &program_.records.emplace_back(Record{tag, keyword == "union"});
    scopes_.back()[name].record = record;
  }
  if (defines) {
    record_ranges_[record] = in_.peek().range;
    record_fields(*record);
    attributes(given);
    if (given.changes_layout || text_.packs_records) {
      record->bytes = record->alignment = std::nullopt;
      for (Field& field : record->fields) field.byte_offset.reset();
    }
    if (given.changes_type) {
      for (Field& field : record->fields) field.type = unknown_type();
    }
    record_ranges_[record] = in_.outer_range_since(first);
  }
  return std::make_shared<const Type>(
      Type{.kind = Type::kRecord, .record = record, .spelling = tag.empty() ? keyword + " { ... }" : name});
}

void Parser::record_fields(Record& record) {
  in_.take();
  std::vector<Field> fields;
  bool has_plain_layout = true;
  while (!in_.accept("}")) {
    if (in_.accept(";") || static_assertion()) continue;
    const Specifiers base = specifiers(true);
    do {
      Declarator field = in_.peek().is(":") || in_.peek().is(";") ? Declarator{} : declarator(true);
      TypePtr type = apply(base, field);
      if (in_.accept(":")) {
        has_plain_layout = false;
        // A narrow bit-field is promoted to `int` and wraps at its own width, which no Type says.
        conditional();
        type = unknown_type();
      }
      attributes(field.attributes);
      has_plain_layout &= !base.attributes.changes_layout && !field.attributes.changes_layout;
      fields.push_back({field.name ? std::string(in_.token(*field.name).text) : "", type});
    } while (in_.accept(","));
    if (!in_.peek().is("}")) in_.expect(";", "after the member");
  }
  record.fields = std::move(fields);
  if (has_plain_layout) lay_out(record);
  flatten_unnamed_members(record);
}

/// As in GCC, an enumeration is unsigned unless it has a negative value.
TypePtr Parser::enum_specifier() {
  const size_t first = in_.position();
  in_.take();
  Attributes given;
  attributes(given);
  const std::string name = in_.at_name() ? "enum " + std::string(in_.take().text) : "";
  if (!in_.accept("{")) {
    if (name.empty()) in_.fail_expected("a name or `{` after `enum`");
    const Symbol* known = lookup(name);
    return known ? known->type : unknown_type(name);
  }
  bool is_signed = false;
  bool fits = true;
  std::optional<long long> value = 0;
  while (!in_.peek().is("}")) {
    const std::string enumerator(in_.expect_name("an enumerator's name").text);
    attributes(given);
    if (in_.accept("=")) value = constant_value(*conditional());
    if (value && (*value < INT32_MIN || *value > INT32_MAX)) value.reset();
    const SourceRange basis = in_.outer_range_since(first);
    scopes_.back()[enumerator] = {
        .type = int_type(), .constant = true, .value = value, .basis = basis, .declaration = basis};
    fits &= value.has_value();
    if (value) is_signed |= (*value)++ < 0;
    if (!in_.accept(",")) break;
  }
  in_.expect("}", "after the enumerators");
  attributes(given);
  const TypePtr type = fits && !given.changes_layout ? integer_type(32, is_signed, name) : unknown_type(name);
  return scopes_.back()[name].type = type;
}

}  // namespace polyplay::frontend
