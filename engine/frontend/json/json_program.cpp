// A JSON Program in, printed as C and read as C. schema/program-v1.schema.json describes the input.
#include "frontend/json/json_program.h"

#include "frontend/c/library.h"
#include "frontend/c/read_c.h"
#include "frontend/json/json_bodies.h"
#include "frontend/preprocess/lexer.h"
#include "support/limits.h"

namespace polyplay {
namespace frontend {
namespace {

/// A name, a C declaration, or an object with a name and a type.
void print_declared(const JsonValue& value, std::string_view default_type, CWriter& out) {
  if (value.kind == JsonValue::kObject) {
    value.allow_keys({"name", "type", "shape", "source"});
    return out.variable(value, "name", default_type);
  }
  if (value.kind == JsonValue::kString && value.text.find_first_of(" *") != std::string::npos) {
    return out.piece(value, Piece::kParameter);
  }
  out.typed(nullptr, default_type, [&] { out.name(value); });
}

void print_parameters(const JsonValue& function, CWriter& out) {
  out.write("(");
  const size_t start = out.size();
  for (const std::string_view key : {"parameters", "scalars", "arrays"}) {
    for (const JsonValue& parameter : function.list(key)) {
      if (out.size() > start) out.write(", ");
      out.derive(parameter, [&] {
        if (key == "arrays" && parameter.list("shape").empty()) {
          parameter.allow_keys({"name", "type", "shape", "source"});
          return out.typed(parameter.find("type"), "double", [&] {
            out.name(parameter.at("name"));
            out.write(parameter.find("shape") ? "[1]" : "[]");
          });
        }
        print_declared(parameter, key == "parameters" ? "int" : "double", out);
      });
    }
  }
  out.write(out.size() > start ? ")" : "void)");
}

void print_signature(const JsonValue& function, CWriter& out) {
  const JsonValue* is_static = function.find("static");
  if (is_static && is_static->as_boolean()) out.write("static ");
  out.typed(function.find("returns"), "void", [&] {
    const JsonValue* name = function.find("name");
    name ? out.name(*name) : out.write("kernel");
    if (name) out.note_function(name->text);
    print_parameters(function, out);
  });
}

void open_function(const JsonValue& function, CWriter& out) {
  print_signature(function, out);
  out.note_return_type(function.find("returns"));
  out.open_block();
  for (const JsonValue& local : function.list("locals")) {
    out.line();
    out.derive(local, [&] {
      print_declared(local, "double", out);
      out.write(";");
    });
  }
}

void print_function(const JsonValue& function, CWriter& out) {
  const JsonValue* blocks = function.find("blocks");
  if (blocks && function.find("body"))
    blocks->fail("cannot stand with `body`; a function has one or the other");
  out.line();
  out.line();
  out.derive(function, [&] {
    open_function(function, out);
    blocks ? print_blocks(*blocks, out) : print_nodes(function.at("body"), out);
    out.close_block();
  });
}

void print_declarations(const JsonValue& root, CWriter& out) {
  check_program_version(root);
  root.allow_keys({"version", "description", "name",        "parameters", "scalars",   "arrays",
                   "locals",  "returns",     "static",      "types",      "functions", "globals",
                   "body",    "blocks",      "definitions", "statements", "context",   "schedule",
                   "options", "source",      "$schema",     "contract"});
  if (const JsonValue* contract = root.find("contract"); contract && !contract->as_boolean()) {
    // gcc ignores the standard pragma.
    for (const char* line : {"#ifdef __clang__", "#pragma STDC FP_CONTRACT OFF", "#else",
                             "#pragma GCC optimize(\"fp-contract=off\")", "#endif"})
      out.line(line);
  }
  const auto print_list = [&](std::string_view key) {
    for (const JsonValue& declaration : root.list(key)) {
      out.line();
      out.derive(declaration, [&] {
        out.piece(declaration, Piece::kDeclaration);
        out.write(";");
      });
    }
  };
  print_list("types");
  print_list("functions");
  const std::vector<JsonValue>& definitions = root.list("definitions");
  for (const JsonValue& function : definitions) {
    function.allow_keys({"name", "parameters", "scalars", "arrays", "locals", "returns", "static", "body",
                         "blocks", "source"});
    function.at("name");
    if (definitions.size() == 1 && root.list("globals").empty()) continue;
    out.line();
    out.derive(function, [&] {
      print_signature(function, out);
      out.write(";");
    });
  }
  print_list("globals");
}

SourceFile print_program(const Sources& sources, const JsonValue& root) {
  CWriter out(sources, root.range.file);
  print_declarations(root, out);
  for (const char* key : {"statements", "context", "schedule", "options"}) {
    if (const JsonValue* misplaced = root.find(key))
      misplaced->fail("belongs to the scop form, which has `statements` and no `body`");
  }
  if (!root.find("definitions")) {
    print_function(root, out);
    return out.finish();
  }
  for (const char* key : {"parameters", "scalars", "arrays", "locals", "body", "blocks"}) {
    if (const JsonValue* misplaced = root.find(key))
      misplaced->fail("belongs inside one of the `definitions`");
  }
  std::set<std::string> defined;
  for (const JsonValue& function : root.list("definitions")) {
    if (!defined.insert(function.at("name").as_string()).second) function.at("name").fail("is defined twice");
    print_function(function, out);
  }
  return out.finish();
}

/// The path of the innermost value that holds the range.
std::string path_at(const JsonValue& value, SourceRange range) {
  for (const JsonValue& item : value.items) {
    if (item.range.contains(range)) return path_at(item, range);
  }
  return value.path();
}

/// The output has to compile as it stands, so nothing may be left to guess.
void require_declarations(const Program& program) {
  for (const Variable& variable : program.variables) {
    if (variable.storage == Variable::kFree) {
      const bool is_function = variable.type->kind == Type::kFunction;
      fail_input("undeclared", ticked(variable.name) + " is not declared.", variable.range,
                 {is_function ? "Declare it in `functions`, as in \"double " + variable.name + "(int)\"."
                              : "Add it to `parameters`, `scalars`, `arrays` or `locals`."});
    }
    const Type* type = variable.type.get();
    while (type->element) type = type->element.get();
    if (type->kind == Type::kUnknown && is_c_name(type->spelling) && !library_type(type->spelling) &&
        program.sources.file(program.c_file).text.find("typedef") == std::string::npos) {
      // The type stands before the name in the C text.
      const std::string& text = program.sources.file(variable.range.file).text;
      const auto at = static_cast<int>(text.rfind(type->spelling, variable.range.begin));
      const SourceRange written{variable.range.file, at, at + static_cast<int>(type->spelling.size())};
      fail_input("undeclared", ticked(type->spelling) + " is not a C type.",
                 at < 0 ? variable.range : written,
                 {"Use `double`, `float` or `int`, or declare it in `types`."});
    }
  }
}

}  // namespace
}  // namespace frontend

JsonFrame print_json_frame(const Sources& sources, const JsonValue& root) {
  frontend::CWriter out(sources, root.range.file);
  frontend::print_declarations(root, out);
  for (const JsonValue& statement : root.list("statements")) {
    if (const JsonValue* text = statement.find("do"))
      out.note_use(frontend::checked_piece(*text, frontend::Piece::kExpression));
  }
  out.line();
  out.line();
  out.derive(root, [&] { frontend::open_function(root, out); });
  SourceFile file = out.finish();
  return {std::move(file.text), "}\n", std::move(file.derivations)};
}

std::string checked_expression(const JsonValue& value) {
  return frontend::checked_piece(value, frontend::Piece::kExpression).text;
}

void read_derived_c(Program& program, SourceFile file, const ReadOptions& options) {
  program.c_file = program.sources.add(std::move(file));
  std::set<std::string> wanted_files;
  frontend::read_c_file(program, {.function = options.function, .pure = options.pure}, wanted_files, true);
  frontend::require_declarations(program);
}

void read_json(Program& program, int json_file, const ReadOptions& options) {
  if (json_file == 0)
    frontend::check_limit(std::ssize(program.sources.file(0).text), limits::kSourceBytes, "bytes", {0, 0, 0});
  const JsonValue root = parse_json(program.sources, json_file);
  SourceFile file = frontend::print_program(program.sources, root);
  try {
    read_derived_c(program, std::move(file), options);
  } catch (Error& error) {
    const std::string path = frontend::path_at(root, program.sources.origin(error.diagnostic.range));
    if (!path.empty()) error.diagnostic.message.insert(0, "In `" + path + "`: ");
    throw;
  }
}

}  // namespace polyplay
