#include "codegen/print/c_code.h"

#include <algorithm>
#include <stdexcept>

#include "codegen/print/lines.h"
#include "codegen/print/values.h"

namespace polyplay::codegen {

namespace {

/// False only where the statement is sure to declare nothing in the enclosing scope.
bool may_declare(const Body& body) {
  if (body.is_simple || body.has_jumps() || body.actions.empty()) return false;
  const Action& action = body.actions.back();
  if (action.kind != Action::kConstructs || action.ends_early || action.constructs.size() > 1) return false;
  const Construct::Kind kind = action.constructs[0].kind;
  return kind == Construct::kDeclaration || kind == Construct::kExpression || kind == Construct::kEmpty;
}

/// The variables of C89's loops are declared in one list for each type.
bool is_bare_counter(const Code& code) {
  return code.kind == Code::kDeclare && code.naming == Code::kLikeSource && code.values.empty();
}

Passage trap(const Program& program) {
  if (program.form == InputForm::kCpp) return Passage::statement("__builtin_abort();");
  Passage passage{{{{"extern void abort(void);"}}}, 1, {"abort"}};
  passage.extend(Passage::statement("abort();"));
  return passage;
}

/// Shell's sort of the spans by their starts, and then one pass that keeps the furthest end so far, of all
/// spans and of the written ones. `@` starts the name of one of the macro's own variables.
std::string definition_of_sweep(const Frame& frame) {
  const std::string text = R"((spans, used, apart) do { \
  unsigned )" + frame.wide.spelling +
                           R"( @gap = used / 3, @next, @at, @word, @kept, @end = 0, @written = 0; \
  while (@gap > 1) \
    for (@gap = @gap / 3 | 1, @next = 3 * @gap; @next < used; @next += 3) \
      for (@at = @next; @at >= 3 * @gap && spans[@at - 3 * @gap] > spans[@at]; @at -= 3 * @gap) \
        for (@word = @at; @word < @at + 3; @word++) \
          @kept = spans[@word], spans[@word] = spans[@word - 3 * @gap], spans[@word - 3 * @gap] = @kept; \
  for (apart = 1, @at = 0; @at < used; @at += 3) { \
    if (spans[@at] < (spans[@at + 2] ? @end : @written)) apart = 0; \
    if (spans[@at + 1] > @end) @end = spans[@at + 1]; \
    if (spans[@at + 2] && spans[@at + 1] > @written) @written = spans[@at + 1]; \
  } \
} while (0))";
  std::string renamed;
  for (size_t at = 0; at < text.size();) {
    const size_t end =
        text[at] == '@' ? text.find_first_not_of("abcdefghijklmnopqrstuvwxyz", at + 1) : at + 1;
    renamed +=
        text[at] == '@' ? frame.unused_name("pp_" + text.substr(at + 1, end - at - 1)) : text.substr(at, 1);
    at = end;
  }
  return renamed;
}

class CPrinter {
 public:
  CPrinter(const Frame& frame, const Passage& fallback)
      : frame_(frame), fallback_(fallback), values_(frame.program.sources) {}

  Passage print(const std::vector<Code>& list) {
    Passage all;
    bool only_declares = true;
    for (const Code& code : list) {
      const Code* before = &code == list.data() ? nullptr : &code - 1;
      if (before && is_bare_counter(*before) && is_bare_counter(code) &&
          before->type->spelling == code.type->spelling) {
        all.lines.back().text.insert(all.lines.back().text.size() - 1, ", " + code.name);
        all.declared.insert(code.name);
        continue;
      }
      Passage next = print(code);
      // The last block of a list needs no braces of its own if its declarations can join those before it.
      const bool joins = &code == &list.back() && only_declares && !all.clashes_with(next);
      if (code.declares() || code.kind == Code::kBuildIf || joins) {
        all.extend(std::move(next));
      } else {
        all.append(std::move(next));
      }
      only_declares &= code.declares() || (code.kind == Code::kBuildIf && code.values.empty());
    }
    return all;
  }

 private:
  Passage print(const Code& code) {
    Passage passage = unadorned(code);
    if (code.exclusion != Code::kNone) passage = exclusive(std::move(passage), code);
    if (passage.lines.empty()) return passage;
    for (auto comment = code.comments.rbegin(); comment != code.comments.rend(); ++comment)
      passage.put_comment(*comment);
    if (!code.note.empty()) passage.put_comment(frame_.comment(code.note));
    return passage;
  }

  Passage unadorned(const Code& code) {
    Passage passage;
    switch (code.kind) {
      case Code::kFor:
        return loop(code);
      case Code::kIf:
        return branch(code, true);
      case Code::kInstance:
        return instance(code);
      case Code::kLet:
      case Code::kBlock:
        return print(code.body);
      case Code::kDeclare:
      case Code::kAllocate:
      case Code::kCombiner:
        return declaration(code);
      case Code::kEvaluate:
        return Passage::statement(values_.print(code.values[0]) + ";");
      case Code::kDirective:
        passage.directive(directive_text(code));
        return passage;
      case Code::kBuildIf:
        return build_branch(code);
      case Code::kBarrier:
        passage = Passage::statement("#pragma omp barrier");
        ++passage.statements;  // It may stand only in a block.
        return passage;
      case Code::kCopyIn:
      case Code::kCopyOut:
        throw std::logic_error("a copy has not been lowered");
      case Code::kFallback:
      case Code::kOriginal:
        break;
    }
    passage = code.kind == Code::kFallback && frame_.options.trap ? trap(frame_.program) : fallback_;
    passage.statements = 2;
    return passage;
  }

  std::string directive_text(const Code& code) const {
    return code.values.empty() ? code.text : code.text + " " + values_.print(code.values[0], kComma);
  }

  Passage declaration(const Code& code) {
    values_.declare(code.symbol, code.name);
    std::string text;
    if (code.kind == Code::kCombiner) {
      text = "#pragma omp declare reduction(" + code.name + " : " + values_.declarator(code, "") + " : " +
             code.text + ")";
    } else if (code.kind == Code::kAllocate) {
      text =
          code.text + values_.declarator(code, code.name + "[" + values_.print(code.values[0]) + "]") + ";";
    } else {
      text = code.text + values_.declarator(code, code.name) +
             (code.values.empty() ? "" : " = " + values_.print(code.values[0])) + ";";
    }
    return {{{{std::move(text), -1, code.loop ? code.loop->id : -1}}}, 1, {code.name}};
  }

  Passage instance(const Code& code) const {
    const Body& body = frame_.scop.statements[code.statement].body;
    Passage passage = Passage::verbatim(values_.statement(body, code));
    for (Passage::Line& line : passage.lines) line.statement = code.statement;
    if (body.is_simple) passage.statements = 1;
    // A box may be a declaration, which must not meet that of its next copy.
    if (may_declare(body)) passage.declared = body.names;
    return passage;
  }

  Passage exclusive(Passage passage, const Code& code) const {
    // A `critical` without a name would wait for the caller's own.
    std::string pragma = code.exclusion == Code::kAtomic ? "#pragma omp atomic" : "#pragma omp master";
    if (code.exclusion == Code::kCritical)
      pragma = "#pragma omp critical(" + frame_.unused_name("pp_reduction") + ")";
    if (passage.needs_braces()) passage = std::move(passage).in_braces();
    passage.lines.insert(passage.lines.begin(), Passage::Line{{pragma, code.statement}});
    ++passage.statements;  // As for `parallel for`, GCC needs braces around the pragma.
    return passage;
  }

  Passage branch(const Code& code, bool with_else) {
    const std::string condition = values_.condition(code.values[0], std::string_view("if (").size());
    Passage then = print(code.body);
    if (!with_else) then.statements = 2;
    Passage passage =
        Passage::if_else(condition, std::move(then), with_else ? print(code.otherwise) : Passage{});
    if (code.is_constexpr) passage.lines[0].text.insert(std::string_view("if ").size(), "constexpr ");
    return passage;
  }

  Passage build_branch(const Code& code) {
    Passage all;
    all.directive(directive_text(code));
    const auto falls_back = [](const Code& test) {
      return !test.otherwise.empty() && test.otherwise[0].kind == Code::kFallback;
    };
    if (!falls_back(code) || code.body.empty() || !falls_back(code.body.back())) {
      all.extend(print(code.body));
      all.directive("#else");
      all.extend(falls_back(code) ? print(code.otherwise).in_braces() : print(code.otherwise));
      all.directive("#endif");
      return all;
    }
    // Both tests share one copy of the fallback.
    all.extend(print({code.body.begin(), code.body.end() - 1}));
    Passage guarded = branch(code.body.back(), false);
    guarded.put_comment(frame_.comment(code.body.back().note));
    guarded.lines.back().text += " else";
    all.extend(std::move(guarded));
    all.directive("#endif");
    all.extend(print(code.otherwise).in_braces());
    return all;
  }

  std::string pragma_for(const Mapping& mapping) const {
    std::string pragma = "#pragma omp";
    if (mapping.threads) pragma += mapping.is_shared ? " for" : " parallel for";
    if (mapping.lanes) pragma += " simd";
    if (mapping.safe_length > 0) pragma += " safelen(" + std::to_string(mapping.safe_length) + ")";
    if (mapping.collapsed > 0) pragma += " collapse(" + std::to_string(mapping.collapsed + 1) + ")";
    // Without a modifier, the test would turn off the lanes too.
    if (mapping.condition)
      pragma += (mapping.lanes ? " if (parallel: " : " if (") + values_.print(*mapping.condition) + ")";
    if (mapping.threads) pragma += mapping.team_clauses;
    std::vector<std::string> privates;
    privates.reserve(mapping.privates.size());
    for (const Value& variable : mapping.privates) privates.push_back(values_.print(variable));
    if (!privates.empty()) pragma += " private(" + joined(privates, ", ") + ")";
    for (const Mapping::Reduced& reduced : mapping.reductions)
      pragma += " reduction(" + values_.print(reduced.op) + ":" + values_.print(reduced.variable) + ")";
    return pragma;
  }

  Passage loop(const Code& code) {
    values_.declare(code.symbol, code.name);
    std::string header = "for (" + (code.type ? values_.declarator(code, code.name) : code.name) + " = " +
                         values_.print(code.values[0]) + ";";
    if (code.values.size() > 2) header += " " + values_.print(code.values[2]);
    header += "; " + code.name;
    if (code.step.is(1)) {
      header += code.descending ? "--)" : "++)";
    } else {
      header += (code.descending ? " -= " : " += ") + values_.print(code.values[1]) + ")";
    }
    const int id = code.loop ? code.loop->id : -1;
    Passage passage = Passage::headed({header, -1, id}, print(code.body));
    const Mapping& mapping = code.mapping;
    if (!mapping.threads && !mapping.lanes && !mapping.is_hinted) return passage;
    const std::string above =
        mapping.is_hinted ? frame_.helper_names.at(Helper::kIndependent) : pragma_for(mapping);
    passage.lines.insert(passage.lines.begin(), Passage::Line{{above, -1, id}});
    // With -fopenmp-simd, GCC takes a pragma that it ignores for a statement, so this one needs braces.
    if (mapping.threads && !mapping.lanes) ++passage.statements;
    return passage;
  }

  const Frame& frame_;
  const Passage& fallback_;
  ValuePrinter values_;
};

}  // namespace

Passage print_c(const Frame& frame, const Nest& nest, const Passage& fallback) {
  return CPrinter(frame, fallback).print(nest.code);
}

std::string definition_of(Helper helper, const Frame& frame) {
  const std::string start = "#define " + frame.helper_names.at(helper);
  const std::string cast = "(unsigned " + frame.wide.spelling + ")";
  switch (helper) {
    case Helper::kMin:
      return start + "(a, b) ((a) < (b) ? (a) : (b))";
    case Helper::kMax:
      return start + "(a, b) ((a) > (b) ? (a) : (b))";
    case Helper::kFloor:
      return start + "(a, b) ((a) / (b) - ((a) % (b) < 0))";
    case Helper::kIndependent:
      return "#if defined __clang__\n" + start +
             " _Pragma(\"clang loop vectorize(assume_safety)\")\n#elif defined __GNUC__\n" + start +
             " _Pragma(\"GCC ivdep\")\n#else\n" + start + "\n#endif";
    case Helper::kLibrary:
      return "#ifdef __GNUC__\n" + start + "(call) call\n#else\n" + start + "(call) 0\n#endif";
    case Helper::kAligned:
      return start + "(p) ((p) + (-(unsigned " + frame.wide.spelling + ")(p) & 63) / sizeof *(p))";
    case Helper::kOpenMp:
      return "#ifdef _OPENMP\n" + start + "(value, serial) (value)\n#else\n" + start +
             "(value, serial) (serial)\n#endif";
    case Helper::kNoteSpan:
      return start + "(spans, used, first, end, is_written) (spans[used] = " + cast +
             "(first), spans[used + 1] = " + cast + "(end), spans[used + 2] = is_written, used += 3)";
    case Helper::kSpansApart:
      return start + definition_of_sweep(frame);
    case Helper::kApart:
      break;
  }
  return start + "(a, a_end, b, b_end) (" + cast + "(a_end) <= " + cast + "(b) || " + cast +
         "(b_end) <= " + cast + "(a))";
}

}  // namespace polyplay::codegen
