// JSON text in, a tree of values out. Unlike nlohmann's, each value knows its place in the text and its
// path, so that a mistake found later is reported as `body[0].for`, on its line.
#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/diagnostic.h"

namespace polyplay {

/// The accessors throw a located Error where the value is not what they ask for.
struct JsonValue {
  enum Kind { kNull, kBoolean, kNumber, kString, kArray, kObject };

  /// One step of a path, shared by all that lies below it.
  struct Step {
    std::shared_ptr<const Step> parent;
    std::string key;
    int index = -1;  ///< In an array; -1 for a key.
  };

  Kind kind = kNull;
  std::string text;              ///< A string's value; for a number or a Boolean, the literal.
  std::vector<JsonValue> items;  ///< An array's elements, or an object's values in the text's order.
  SourceRange range;
  SourceRange key_range;  ///< For a value in an object.
  std::shared_ptr<const Step> step;

  const std::string& key() const { return step->key; }
  std::string path() const;

  /// The range of `text`: for a string, without its quotes.
  SourceRange text_range() const;

  const JsonValue* find(std::string_view name) const;
  const JsonValue& at(std::string_view name) const;
  /// The elements of the array under `name`; none if that key is absent.
  const std::vector<JsonValue>& list(std::string_view name) const;
  /// Requires an object with no other keys.
  void allow_keys(std::initializer_list<std::string_view> names) const;

  /// A whole number of up to 64 bits in plain digits, however it is written: "100" for `100.0` and `1e2`.
  /// JSON has one kind of number, and many writers spell an integer so. Absent for any other value.
  std::optional<std::string> integer_text() const;

  const std::string& as_string() const;
  long long as_integer() const;
  bool as_boolean() const;
  const std::vector<JsonValue>& as_array() const;
  const std::vector<JsonValue>& as_object() const;

  /// Throws "`path` complaint", as in fail("must be a name").
  [[noreturn]] void fail(const std::string& complaint, std::vector<std::string> notes = {}) const;
};

/// Reads one of `sources`. A byte-order mark and a Markdown fence round the value are skipped.
JsonValue parse_json(const Sources& sources, int file);

/// Requires `"version": 1` in a JSON Program of any form.
void check_program_version(const JsonValue& root);

}  // namespace polyplay
