// A string's text maps back byte for byte, so an error inside an expression points inside the string.
#include "frontend/json/c_writer.h"

#include <algorithm>

#include "frontend/c/library.h"
#include "frontend/preprocess/lexer.h"
#include "program/operators.h"
#include "support/limits.h"

namespace polyplay::frontend {

CWriter::CWriter(const Sources& sources, int json_file)
    : sources_(sources), json_file_(json_file), line_starts_{0} {
  const std::string& text = sources.file(0).text;
  file_.name = sources.file(0).name;
  for (int at = 0; at < std::ssize(text); ++at) {
    if (ends_line(text, at)) line_starts_.push_back(at + 1);
  }
  line_starts_.push_back(static_cast<int>(text.size()));
}

void CWriter::line(std::string_view text) {
  check_limit(std::ssize(file_.text), limits::kSourceBytes, "bytes when it is printed as C", {0, 0, 0});
  if (!file_.text.empty()) file_.text += '\n';
  file_.text.append(2 * static_cast<size_t>(depth_), ' ');
  file_.text += text;
}

void CWriter::open_block() {
  write(file_.text.ends_with(' ') ? "{" : " {");
  ++depth_;
}

void CWriter::close_block() {
  --depth_;
  line("}");
}

SourceRange CWriter::source_of(const JsonValue& position) const {
  position.allow_keys({"line", "column", "endLine", "endColumn"});
  const std::string_view text = sources_.file(0).text;
  const auto offset = [&](const JsonValue& line, const JsonValue* column, bool at_end) {
    const auto index =
        static_cast<size_t>(std::clamp<long long>(line.as_integer(), 1, std::ssize(line_starts_) - 1));
    const int start = line_starts_[index - 1];
    const std::string_view row = text.substr(start, line_starts_[index] - start);
    const auto length = std::ssize(row.substr(0, row.find_last_not_of(" \t\r\n") + 1));
    const auto indent = static_cast<long long>(std::min(row.find_first_not_of(" \t"), row.size()));
    const long long wanted = column ? std::max(column->as_integer(), 1LL) - 1 : at_end ? length : indent;
    return start + static_cast<int>(std::min<long long>(wanted, length));
  };
  const JsonValue& line = position.at("line");
  const JsonValue* end_line = position.find("endLine");
  const int begin = offset(line, position.find("column"), false);
  return {0, begin, std::max(begin, offset(end_line ? *end_line : line, position.find("endColumn"), true))};
}

void CWriter::derive(const JsonValue& object, const std::function<void()>& print) {
  const JsonValue* position = object.kind == JsonValue::kObject ? object.find("source") : nullptr;
  const SourceRange source = position ? source_of(*position) : SourceRange{};
  const SourceRange origin = json_file_ == 0 ? object.range : source;
  const int begin = static_cast<int>(size());
  print();
  if (origin.known()) file_.derivations.push_back({begin, static_cast<int>(size()), origin});
}

void CWriter::write_from(const JsonValue& value, std::string_view text) {
  const int begin = static_cast<int>(size());
  write(text);
  if (json_file_ == 0) file_.derivations.push_back({begin, static_cast<int>(size()), value.text_range()});
}

void CWriter::name(const JsonValue& value) { write_from(value, checked_name(value)); }

void CWriter::note_use(const Piece& piece) {
  names_.insert(piece.names.begin(), piece.names.end());
  called_.insert(piece.called.begin(), piece.called.end());
}

bool CWriter::names_real_type(const Piece& piece) const {
  return std::ranges::any_of(piece.names, [&](const std::string& name) {
    const TypePtr known = library_type(name);
    return real_types_.contains(name) || (known && known->kind == Type::kFloating);
  });
}

bool CWriter::is_real(const JsonValue* type, std::string_view otherwise) const {
  if (!type) return real_types_.contains(std::string(otherwise));
  return names_real_type(checked_piece(*type, Piece::kType));
}

void CWriter::returned_value(const JsonValue& value) { expression(value, kComma, returns_real_); }

void CWriter::expression(const JsonValue& value, int precedence, bool is_real) {
  Piece piece = checked_piece(value, Piece::kExpression);
  if (!is_real) piece.text = value.integer_text().value_or(piece.text);
  note_use(piece);
  if (piece.precedence < precedence) write("(");
  write_from(value, piece.text);
  if (piece.precedence < precedence) write(")");
}

void CWriter::piece(const JsonValue& value, Piece::Kind kind) {
  const Piece piece = checked_piece(value, kind);
  note_use(piece);
  if (kind == Piece::kDeclaration) functions_.insert(piece.called.begin(), piece.called.end());
  if (piece.names.contains("typedef") && names_real_type(piece) &&
      piece.text.find_first_of("{*") == std::string::npos) {
    for (const std::string& name : piece.names) {
      if (is_c_name(name)) real_types_.insert(name);
    }
  }
  write_from(value, piece.text);
}

void CWriter::typed(const JsonValue* type, std::string_view otherwise,
                    const std::function<void()>& print_name) {
  if (!type) {
    write(otherwise);
    write(" ");
    return print_name();
  }
  const Piece piece = checked_piece(*type, Piece::kType);
  note_use(piece);
  write_from(*type, piece.text.substr(0, piece.name_offset));
  if (!file_.text.ends_with('*') && !file_.text.ends_with(' ')) write(" ");
  print_name();
  if (piece.name_offset < piece.text.size()) write_from(*type, piece.text.substr(piece.name_offset));
}

void CWriter::variable(const JsonValue& object, std::string_view key, std::string_view default_type) {
  typed(object.find("type"), default_type, [&] {
    name(object.at(key));
    for (const JsonValue& extent : object.list("shape")) {
      if (extent.kind == JsonValue::kNull && extent.step->index > 0)
        extent.fail("must be given; only the first extent may be null");
      write("[");
      if (extent.kind != JsonValue::kNull) expression(extent, kAssignment);
      write("]");
    }
  });
}

void CWriter::statement(const JsonValue& object) {
  object.allow_keys({"do", "name", "source"});
  if (const JsonValue* label = object.find("name")) {
    name(*label);
    write(": ");
  }
  object.at("do").as_string();
  expression(object.at("do"), kComma);
  write(";");
}

std::string CWriter::unused_name(std::string stem) const {
  while (sources_.file(json_file_).text.find(stem) != std::string::npos) stem += "_1";
  return stem;
}

SourceFile CWriter::finish() {
  std::set<std::string> headers;
  for (const std::string& name : names_) {
    const bool needs_header =
        library_function(name) ? called_.contains(name) && !functions_.contains(name) : true;
    if (needs_header) headers.insert(library_header(name));
  }
  headers.erase("");
  std::string top;
  for (const std::string& header : headers) top += "#include <" + header + ">\n";
  for (const auto& [name, definition] : helper_macros()) {
    if (called_.contains(name) && !functions_.contains(name))
      top += std::string("#define ") + name + definition + "\n";
  }
  if (!top.empty()) top += '\n';
  file_.text = top + file_.text + "\n";
  for (Derivation& derivation : file_.derivations) {
    derivation.begin += static_cast<int>(top.size());
    derivation.end += static_cast<int>(top.size());
  }
  return std::move(file_);
}

}  // namespace polyplay::frontend
