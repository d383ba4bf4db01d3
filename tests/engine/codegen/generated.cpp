#include "generated.h"

#include <algorithm>

#include "codegen/frame.h"
#include "codegen/ir/scan.h"
#include "codegen/passes/coalesce.h"
#include "codegen/passes/simplify.h"
#include "model/given/given.h"
#include "transform/transform.h"

namespace polyplay {

using codegen::Code;
using codegen::Term;
using codegen::Wide;

namespace {

void interpret(const Scop& scop, const std::vector<Code>& list, std::map<int, Wide>& symbols, Point& loops,
               std::vector<Visit>& visits) {
  for (const Code& code : list) {
    if (code.kind == Code::kInstance) {
      Visit visit{code.statement < 0 ? code.text : scop.statements[code.statement].name, {}, loops};
      for (const Term& iterator : code.iterators)
        visit.iterators.push_back(static_cast<long long>(evaluate(iterator, symbols)));
      visits.push_back(std::move(visit));
    } else if (code.kind == Code::kIf) {
      interpret(scop, evaluate(code.value, symbols) != 0 ? code.body : code.otherwise, symbols, loops,
                visits);
    } else if (code.kind == Code::kLet) {
      symbols[code.symbol] = evaluate(code.value, symbols);
      interpret(scop, code.body, symbols, loops, visits);
    } else {
      const int sign = code.descending ? -1 : 1;
      const Wide last = evaluate(code.last.value(), symbols);
      for (Wide at = evaluate(code.value, symbols); sign * at <= sign * last;
           at += sign * evaluate(code.step, symbols)) {
        symbols[code.symbol] = at;
        loops.push_back(static_cast<long long>(at));
        interpret(scop, code.body, symbols, loops, visits);
        loops.pop_back();
      }
    }
  }
}

}  // namespace

Wide evaluate(const Term& term, const std::map<int, Wide>& symbols) {
  const auto operand = [&](size_t k) { return evaluate(term.operands[k], symbols); };
  const auto holds = [&](const Term& test) { return evaluate(test, symbols) != 0; };
  Wide result = term.constant;
  switch (term.kind) {
    case Term::kSum:
      for (size_t k = 0; k < term.operands.size(); ++k) result += term.factors[k] * operand(k);
      return result;
    case Term::kSymbol:
      return symbols.at(static_cast<int>(term.constant));
    case Term::kProduct:
      return operand(0) * operand(1);
    case Term::kWithin:
      EXPECT_TRUE(0 <= operand(0) && operand(0) <= operand(1));
      return operand(0);
    case Term::kQuotient:
      return operand(0) / operand(1);
    case Term::kFloor:
      return (operand(0) - (operand(0) % operand(1) + operand(1)) % operand(1)) / operand(1);
    case Term::kRemainder:
      return operand(0) % operand(1);
    case Term::kMin:
    case Term::kMax:
      result = operand(0);
      for (size_t k = 1; k < term.operands.size(); ++k)
        result = term.kind == Term::kMin ? std::min(result, operand(k)) : std::max(result, operand(k));
      return result;
    case Term::kSelect:
      return operand(operand(0) != 0 ? 1 : 2);
    case Term::kNonNegative:
      return operand(0) >= 0;
    case Term::kZero:
      return operand(0) == 0;
    case Term::kNonZero:
      return operand(0) != 0;
    case Term::kAnd:
      return std::ranges::all_of(term.operands, holds);
    case Term::kOr:
      return std::ranges::any_of(term.operands, holds);
  }
  return result;
}

Generated::Generated(const std::string& source, const std::string& steps) {
  program_.sources.add({"test", source, {}});
  if (is_json_scop(source)) {
    program_.form = InputForm::kJson;
    model_ = read_json_scop(program_, {}, {});
  } else if (looks_like_isl(source)) {
    program_.form = InputForm::kIsl;
    model_ = read_isl_notation(program_, {});
  } else {
    std::set<std::string> wanted_files;
    read_c(program_, {}, wanted_files);
    model_ = build_model(program_, {});
  }
  for (const Scop& scop : model_.regions) {
    dependences_.push_back(find_dependences(scop));
    schedules_.push_back(
        apply_script({scop, dependences_.back(), program_.names}, parse_script(steps)).schedule);
  }
}

std::vector<CodeLine> Generated::lines() const {
  return generate_nest(program_, {model_.regions[0], dependences_[0], schedules_[0]}, {});
}

std::string Generated::nest(const CodeOptions& options) const {
  std::string text;
  for (const CodeLine& line :
       generate_nest(program_, {model_.regions[0], dependences_[0], schedules_[0]}, options))
    text += line.text + "\n";
  return text;
}

std::string Generated::file(const CodeOptions& options) const {
  std::vector<ScheduledRegion> regions;
  regions.reserve(schedules_.size());
  for (size_t k = 0; k < schedules_.size(); ++k)
    regions.push_back({model_.regions[k], dependences_[k], schedules_[k]});
  return generate_file(program_, regions, options);
}

std::string Generated::after(const std::string& pass, const CodeOptions& options) const {
  std::string last;
  const Dumps dumps{pass, [&](const std::string&, const std::string& text) { last = text; }};
  generate_file(program_,
                {{.scop = model_.regions[0],
                  .dependences = dependences_[0],
                  .schedule = schedules_[0],
                  .dumps = dumps}},
                options);
  return last;
}

std::vector<Visit> Generated::run(const Values& parameters) const {
  const codegen::Frame frame(program_, {model_.regions[0], dependences_[0], schedules_[0]}, {},
                             codegen::Dialect::kPage);
  std::map<int, Wide> symbols;
  for (const auto& [name, value] : parameters) {
    if (frame.parameters.contains(name))
      symbols[static_cast<int>(frame.parameters.at(name).constant)] = value;
  }
  Point loops;
  std::vector<Visit> visits;
  codegen::Nest nest = codegen::scan(frame.scop, frame.schedule, frame.context, frame.parameters);
  codegen::coalesce_loops(frame.schedule.root, nest);
  codegen::simplify_conditions(nest.code, {frame.context, frame.parameters});
  interpret(frame.scop, nest.code, symbols, loops, visits);
  return visits;
}

Error failure_of(const std::string& source, const std::string& steps) {
  try {
    ADD_FAILURE() << "no error, but:\n" << Generated(source, steps).file();
  } catch (const Error& error) {
    return error;
  }
  return {Failure::kInput, "", ""};
}

int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace polyplay
