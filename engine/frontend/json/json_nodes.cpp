// Each node of the structured form is the C statement of the same name.
#include "frontend/json/json_bodies.h"
#include "program/operators.h"

namespace polyplay::frontend {
namespace {

void print_braced(const JsonValue& nodes, CWriter& out) {
  out.open_block();
  print_nodes(nodes, out);
  out.close_block();
}

/// `keyword (condition)`, from the key of that name.
void print_test(const JsonValue& node, std::string_view keyword, CWriter& out) {
  out.write(keyword);
  out.write(" (");
  out.expression(node.at(keyword), kComma);
  out.write(")");
}

const JsonValue& loop_end(const JsonValue& loop) {
  const JsonValue* end = nullptr;
  for (const char* key : {"below", "to", "above"}) {
    const JsonValue* given = loop.find(key);
    if (given && end) given->fail("cannot stand with `" + end->key() + "`; a loop has one end");
    if (given) end = given;
  }
  if (!end) loop.fail("needs its end: `below` (exclusive) or `to` (inclusive)");
  return *end;
}

void print_for(const JsonValue& loop, CWriter& out) {
  loop.allow_keys({"for", "type", "from", "below", "to", "above", "step", "body", "source"});
  const JsonValue& end = loop_end(loop);
  const JsonValue* step = loop.find("step");
  const bool is_real = out.is_real(loop.find("type"), "int");
  std::string stride = end.key() == "above" ? "-1" : "1";
  if (step) stride = step->integer_text().value_or(checked_piece(*step, Piece::kExpression).text);
  std::erase(stride, ' ');
  const bool descends = stride.starts_with('-');
  if (step && stride == "0") step->fail("must not be 0");
  if (step && !descends && end.key() == "above")
    step->fail("must be negative in a loop that ends with `above`");

  out.write("for (");
  out.variable(loop, "for", "int");
  out.write(" = ");
  out.expression(loop.at("from"), kAssignment, is_real);
  out.write("; ");
  out.name(loop.at("for"));
  out.write(std::string(descends ? " >" : " <") + (end.key() == "to" ? "= " : " "));
  out.expression(end, binary_precedence("<") + 1, is_real);
  out.write("; ");
  out.derive(step ? *step : loop, [&] {
    out.name(loop.at("for"));
    if (!step || stride == "1" || stride == "-1") return out.write(descends ? "--" : "++");
    out.write(" += ");
    out.expression(*step, kAssignment, is_real);
  });
  out.write(")");
  print_braced(loop.at("body"), out);
}

void print_while(const JsonValue& loop, CWriter& out) {
  if (const JsonValue* body = loop.find("do")) {
    loop.allow_keys({"do", "while", "source"});
    out.write("do");
    print_braced(*body, out);
    out.write(" ");
    print_test(loop, "while", out);
    return out.write(";");
  }
  loop.allow_keys({"while", "body", "source"});
  print_test(loop, "while", out);
  print_braced(loop.at("body"), out);
}

void print_if(const JsonValue& node, CWriter& out) {
  node.allow_keys({"if", "then", "else", "source"});
  print_test(node, "if", out);
  print_braced(node.at("then"), out);
  if (node.list("else").empty()) return;
  out.write(" else");
  print_braced(node.at("else"), out);
}

void print_switch(const JsonValue& node, CWriter& out) {
  node.allow_keys({"switch", "cases", "default", "source"});
  print_test(node, "switch", out);
  out.open_block();
  for (const JsonValue& choice : node.at("cases").as_array()) {
    choice.allow_keys({"case", "body"});
    out.line();
    out.derive(choice, [&] {
      out.write("case ");
      out.expression(choice.at("case"), kConditional);
      out.write(":");
      print_braced(choice.at("body"), out);
    });
  }
  if (const JsonValue* otherwise = node.find("default")) {
    out.line("default:");
    print_braced(*otherwise, out);
  }
  out.close_block();
}

void print_let(const JsonValue& node, CWriter& out) {
  node.allow_keys({"let", "type", "shape", "value", "name", "source"});
  out.variable(node, "let", "double");
  const JsonValue* value = node.find("value");
  if (const JsonValue* label = value ? node.find("name") : nullptr) {  // C11 has no label on a declaration.
    out.write(";");
    out.line();
    out.name(*label);
    out.write(": ");
    out.name(node.at("let"));
  }
  if (value) {
    out.write(" = ");
    out.expression(*value, kAssignment, out.is_real(node.find("type"), "double"));
  }
  out.write(";");
}

void print_jump(const JsonValue& node, std::string_view keyword, CWriter& out) {
  node.allow_keys({keyword, "source"});
  const JsonValue& value = node.at(keyword);
  out.write(keyword);
  if (keyword != "return") {
    if (!value.as_boolean()) value.fail("must be true");
  } else if (value.kind != JsonValue::kNull) {
    out.write(" ");
    out.returned_value(value);
  }
  out.write(";");
}

void print_node(const JsonValue& node, CWriter& out) {
  if (node.find("for")) return print_for(node, out);
  if (node.find("while")) return print_while(node, out);
  if (node.find("if")) return print_if(node, out);
  if (node.find("switch")) return print_switch(node, out);
  if (node.find("let")) return print_let(node, out);
  if (node.find("do")) return out.statement(node);
  for (const char* keyword : {"break", "continue", "return"}) {
    if (node.find(keyword)) return print_jump(node, keyword, out);
  }
  node.fail(
      "needs one of the keys `for`, `while`, `if`, `switch`, `do`, `let`, `break`, `continue` and `return`");
}

}  // namespace

void print_nodes(const JsonValue& nodes, CWriter& out) {
  for (const JsonValue& node : nodes.as_array()) {
    out.line();
    out.derive(node, [&] { print_node(node, out); });
  }
}

}  // namespace polyplay::frontend
