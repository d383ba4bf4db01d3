#include "codegen/ir/uses.h"

#include "frontend/words.h"

namespace polyplay::codegen {

namespace {

/// Loops are declared with a few types over and over, and those name nothing.
void add_type(const Type& type, std::set<std::string>& names) {
  if (type.spelling != "int" && type.spelling != "long long") names.merge(names_in(declare(type, "")));
}

void add_node(const Value& value, const Body* known, Uses& uses) {
  switch (value.kind) {
    case Value::kWritten:
      if (value.slot.body != known)
        uses.names.insert(value.slot.body->names.begin(), value.slot.body->names.end());
      known = value.slot.body;
      if (value.slot.expr->kind == Expr::kVariable) uses.names.insert(value.slot.expr->variable->name);
      break;
    case Value::kIndex:
      collect_symbols(value.term, uses.symbols);
      break;
    case Value::kSymbol:
      uses.symbols.insert(value.symbol);
      break;
    case Value::kName:
    case Value::kCall:
      uses.names.insert(value.text);
      break;
    case Value::kText:
      uses.names.merge(names_in(value.text));
      break;
    case Value::kCast:
      add_type(*value.type, uses.names);
      break;
    default:
      break;
  }
  for (const Value& operand : value.operands) add_node(operand, known, uses);
}

}  // namespace

void Uses::add(const Value& value) { add_node(value, nullptr, *this); }

void Uses::add_own(const Scop& scop, const Code& code) {
  const Body* body = nullptr;
  if (code.kind == Code::kInstance && code.statement >= 0) {
    body = &scop.statements[code.statement].body;
    names.insert(body->names.begin(), body->names.end());
  }
  for_each_value(code, [&](const Value& value) { add_node(value, body, *this); });
  if (code.declares() && code.type) add_type(*code.type, names);
  if (!code.values.empty()) return;
  for (const Term* term : {&code.value, &code.step}) collect_symbols(*term, symbols);
  if (code.last) collect_symbols(*code.last, symbols);
}

void Uses::add_all(const Scop& scop, const Code& code) {
  for_each_code(code, [&](const Code& part) {
    add_own(scop, part);
    if (part.declares() && part.naming == Code::kExact) names.insert(part.name);
  });
}

}  // namespace polyplay::codegen
