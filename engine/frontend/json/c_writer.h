// Collects the C that is printed from a JSON Program, and where each part of it came from.
#pragma once

#include <functional>

#include "frontend/json/json_text.h"

namespace polyplay::frontend {

class CWriter {
 public:
  /// If the JSON is not file 0, it was made from that file, and positions lead there by its "source" keys.
  CWriter(const Sources& sources, int json_file);

  void write(std::string_view text) { file_.text += text; }
  /// Starts a line.
  void line(std::string_view text = "");
  void open_block();
  void close_block();

  /// What `print` writes stands for this object.
  void derive(const JsonValue& object, const std::function<void()>& print);

  void name(const JsonValue& value);
  /// In parentheses unless it binds at least this tightly. A whole JSON number prints as an integer, unless
  /// it goes with a variable that `is_real`.
  void expression(const JsonValue& value, int precedence, bool is_real = false);
  /// Whether the type in `type`, or else `otherwise`, is a floating type.
  bool is_real(const JsonValue* type, std::string_view otherwise) const;
  /// Gives the type of the function that is printed next, for returned_value().
  void note_return_type(const JsonValue* type) { returns_real_ = is_real(type, "void"); }
  void returned_value(const JsonValue& value);
  void piece(const JsonValue& value, Piece::Kind kind);
  /// A declaration of the type in `type`, or else `otherwise`, round what `print_name` writes.
  void typed(const JsonValue* type, std::string_view otherwise, const std::function<void()>& print_name);
  /// The name under `key`, with the object's "type" and "shape".
  void variable(const JsonValue& object, std::string_view key, std::string_view default_type);
  /// `name: expression;` for a "do" object.
  void statement(const JsonValue& object);

  /// Counts names as used, or as functions of the program's own, for the sake of finish().
  void note_use(const Piece& piece);
  void note_function(const std::string& name) { functions_.insert(name); }
  /// `stem`, lengthened until the JSON does not hold it.
  std::string unused_name(std::string stem) const;

  size_t size() const { return file_.text.size(); }
  /// The text, under the `#include`s and helper macros that it needs.
  SourceFile finish();

 private:
  void write_from(const JsonValue& value, std::string_view text);
  SourceRange source_of(const JsonValue& position) const;
  bool names_real_type(const Piece& piece) const;

  const Sources& sources_;
  int json_file_;
  std::vector<int> line_starts_;  ///< Of file 0, and its end.
  SourceFile file_;
  int depth_ = 0;
  std::set<std::string> names_;
  std::set<std::string> called_;
  std::set<std::string> functions_;
  /// The words that make a type floating, with the program's own typedefs.
  std::set<std::string> real_types_{"float", "double", "_Float16", "_Float128", "__fp16", "__float128"};
  bool returns_real_ = false;
};

}  // namespace polyplay::frontend
