#include "codegen/print/dump.h"

#include "codegen/analysis/term_types.h"
#include "codegen/print/lines.h"
#include "codegen/print/values.h"

namespace polyplay::codegen {

namespace {

class Dumper {
 public:
  explicit Dumper(const Frame& frame)
      : frame_(frame),
        values_(frame.program.sources),
        terms_({}, {{Helper::kMin, "min"}, {Helper::kMax, "max"}, {Helper::kFloor, "floord"}}) {
    for (int k = 0; k < std::ssize(frame.inputs); ++k) terms_.declare(k, named(frame.inputs[k].name), {});
  }

  std::string dump(const std::vector<Code>& list, const std::string& margin) {
    std::string text;
    const auto add = [&](const std::string& lines) {
      for (const std::string& line : lines_of(lines)) text += margin + line + "\n";
    };
    for (const Code& code : list) {
      if (!code.note.empty()) add("// " + code.note);
      std::ranges::for_each(code.comments, add);
      if (code.symbol != 0) {
        values_.declare(code.symbol, "%" + code.name);
        terms_.declare(code.symbol, declared(code.symbol), {});
      }
      const char* const exclusion[] = {"", "atomic ", "critical ", "master "};
      add(exclusion[code.exclusion] + heading(code));
      text += dump(code.body, margin + "  ");
      if (!code.otherwise.empty()) text += margin + "else\n" + dump(code.otherwise, margin + "  ");
    }
    return text;
  }

 private:
  Value typed(Value value) {
    for_each_index(value, {}, [&](Value& node, const Ranges& ranges) {
      node.become(terms_.convert(node.term, ranges).value);
    });
    return value;
  }
  std::string text(const Value& value) { return values_.print(typed(value)); }
  std::string text(const Term& term) { return text(index(term)); }

  std::string variable(Code code) {
    std::string name = code.symbol != 0 ? "%" + code.name : code.name;
    if (code.type_of) code.type_of = typed(*code.type_of);
    return code.type || code.type_of ? values_.declarator(code, name) : name;
  }

  std::string loop(const Code& code) {
    const Mapping& mapping = code.mapping;
    std::string line = "for ";
    if (code.values.empty()) {
      line += "%" + code.name + " = " + text(code.value);
      if (code.last) line += (code.descending ? " down to " : " to ") + text(*code.last);
    } else {
      line += variable({.symbol = code.symbol, .name = code.name, .type = code.type}) + " = " +
              text(code.values[0]);
      if (code.values.size() > 2) line += " while " + text(code.values[2]);
    }
    if (!code.step.is(1)) line += " step " + text(code.step);
    std::vector<std::string> marks;
    if (mapping.threads) marks.emplace_back(mapping.is_shared ? "team" : "threads");
    if (mapping.condition) marks.push_back("if " + text(*mapping.condition));
    if (mapping.is_collapsed) marks.emplace_back("collapsed");
    if (mapping.lanes) marks.emplace_back("lanes");
    if (mapping.safe_length > 0) marks.push_back("at most " + std::to_string(mapping.safe_length));
    if (mapping.is_hinted) marks.emplace_back("independent");
    for (const Value& own : mapping.privates) marks.push_back("private " + text(own));
    for (const Mapping::Reduced& one : mapping.reductions)
      marks.push_back("reduce " + text(one.op) + ":" + text(one.variable));
    return marks.empty() ? line : line + " [" + joined(marks, ", ") + "]";
  }

  std::string instance(Code code) {
    std::vector<std::string> parts;
    parts.reserve(code.iterators.size());
    for (const Term& iterator : code.iterators) parts.push_back(text(iterator));
    const Statement* statement = code.statement < 0 ? nullptr : &frame_.scop.statements[code.statement];
    std::string line =
        (statement ? statement->name : code.text) + (parts.empty() ? "" : "(" + joined(parts, ", ") + ")");
    if (!statement || code.values.empty()) return line;
    for (Value& tree : code.values) tree = typed(tree);
    line += ": " + values_.statement(statement->body, code);
    parts.clear();
    for (const Place& place : code.places)
      parts.push_back(place.variable->name + (place.is_memory ? " is " : " = ") + text(place.value));
    return parts.empty() ? line : line + "  where " + joined(parts, ", ");
  }

  std::string heading(const Code& code) {
    const std::string first = code.values.empty() || code.kind == Code::kInstance ? "" : text(code.values[0]);
    switch (code.kind) {
      case Code::kFor:
        return loop(code);
      case Code::kLet:
        return "let %" + code.name + " = " + text(code.value);
      case Code::kIf:
        return "if " + (first.empty() ? text(code.value) : first);
      case Code::kInstance:
        return instance(code);
      case Code::kCopyIn:
      case Code::kCopyOut:
        return (code.kind == Code::kCopyIn ? "copy in " : "copy out ") +
               frame_.scop.arrays[frame_.schedule.buffers[code.cells[0].buffer].array].name;
      case Code::kBlock:
        return "block";
      case Code::kDeclare:
        return "declare " + code.text + variable(code) + (first.empty() ? "" : " = " + first);
      case Code::kAllocate:
        return "allocate " + variable(code) + "[" + first + "]" + (code.is_on_heap ? " on the heap" : "");
      case Code::kCombiner:
        return "combiner " + variable(code);
      case Code::kEvaluate:
        return first + ";";
      case Code::kDirective:
      case Code::kBuildIf:
        return first.empty() ? code.text : code.text + " " + first;
      case Code::kBarrier:
        return "barrier";
      case Code::kOriginal:
        return "original";
      case Code::kFallback:
        break;
    }
    return "fallback";
  }

  const Frame& frame_;
  ValuePrinter values_;
  TermTyper terms_;
};

}  // namespace

std::string dump(const Frame& frame, const Nest& nest) { return Dumper(frame).dump(nest.code, ""); }

}  // namespace polyplay::codegen
