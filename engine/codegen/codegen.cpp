// Fits each region's new code into the user's file, in that file's dialect and layout.
#include "codegen/codegen.h"

#include <algorithm>

#include "codegen/as_written.h"
#include "codegen/print/c_text.h"
#include "codegen/print/directives.h"
#include "codegen/print/line_numbers.h"
#include "codegen/region.h"
#include "support/stage.h"

namespace polyplay {

namespace {

using namespace codegen;

struct Layout {
  std::string margin;  ///< The indentation of the region's first line.
  std::string step = "  ";
  std::string line_end = "\n";
};

size_t line_start(std::string_view text, size_t offset) {
  return offset == 0 ? 0 : text.find_last_of("\r\n", offset - 1) + 1;
}

bool is_blank(std::string_view text) { return text.find_first_not_of(" \t") == std::string_view::npos; }

Layout layout_at(std::string_view file, SourceRange range) {
  const size_t start = line_start(file, range.begin);
  std::vector<std::string> lines = lines_of(file.substr(start, range.end - start));
  std::erase_if(lines, [](const std::string& line) { return line[indentation_of(line).size()] == '#'; });
  Layout layout{lines.empty() ? "" : std::string(indentation_of(lines[0]))};
  if (const size_t end = file.find_first_of("\r\n"); end != std::string_view::npos && file[end] == '\r') {
    layout.line_end = file.substr(end).starts_with("\r\n") ? "\r\n" : "\r";
  }
  if (layout.margin.ends_with('\t')) layout.step = "\t";
  for (const std::string& line : lines) {
    const std::string_view indentation = indentation_of(line);
    if (is_blank(line) || indentation.size() <= layout.margin.size() ||
        !indentation.starts_with(layout.margin))
      continue;
    const std::string_view step = indentation.substr(layout.margin.size());
    if (step == "\t" || (step.size() >= 2 && step.size() <= 8)) layout.step = step;
    break;
  }
  return layout;
}

Dialect dialect_of(const Program& program) {
  if (program.form != InputForm::kC) return Dialect::kC99;
  for (const Function& function : program.functions) {
    if (!function.name) return Dialect::kC99;
    for (const Block& block : function.blocks) {
      for (const Instruction& instruction : block.instructions) {
        if (instruction.declares && instruction.in_loop_header) return Dialect::kC99;
      }
    }
  }
  const std::string& text = program.sources.file(program.c_file).text;
  const bool strict = text.find("//") == std::string::npos && text.find("long long") == std::string::npos;
  return strict ? Dialect::kStrictC89 : Dialect::kC89;
}

/// Text of the file, without the margin that the layout will put back.
Passage without_margin(const std::string& text, const Layout& layout) {
  Passage passage = Passage::verbatim(text);
  for (Passage::Line& line : passage.lines) {
    if (!line.flush_left && line.text.starts_with(layout.margin)) line.text.erase(0, layout.margin.size());
  }
  return passage;
}

std::vector<CodeLine> laid_out(const Passage& passage, const Layout& layout) {
  std::vector<CodeLine> lines;
  for (const Passage::Line& line : passage.lines) {
    std::string indentation = line.flush_left ? "" : layout.margin;
    for (int level = 0; level < line.depth && !line.flush_left; ++level) indentation += layout.step;
    for (const std::string& text : lines_of(line.text)) {
      lines.push_back({text.empty() ? text : indentation + text, line.statement, line.loop});
    }
  }
  return lines;
}

std::string text_of(const std::vector<CodeLine>& lines, const std::string& line_end) {
  std::string text;
  for (const CodeLine& line : lines) text += (&line == lines.data() ? "" : line_end) + line.text;
  return text;
}

/// Whether only `{` comes before the range and `}` after it.
bool fills_block(const std::vector<Token>& tokens, SourceRange range) {
  const auto first = std::ranges::lower_bound(tokens, range.begin, {}, &Token::offset);
  const auto next = std::ranges::lower_bound(tokens, range.end, {}, &Token::offset);
  return first != tokens.begin() && std::prev(first)->text == "{" && next != tokens.end() &&
         next->text == "}";
}

}  // namespace

std::vector<CodeLine> generate_nest(const Program& program, const ScheduledRegion& region,
                                    const CodeOptions& options) {
  const ScheduledRegion all{region.scop, region.dependences, region.schedule, region.pragma_warnings};
  return laid_out(print_for_page(program, WithAuthorsWork(all).region(), options), {});
}

std::string generate_file(const Program& program, const std::vector<ScheduledRegion>& regions,
                          const CodeOptions& options) {
  std::string output;
  if (program.form == InputForm::kIsl) {
    for (const ScheduledRegion& region : regions)
      output += text_of(generate_nest(program, region, options), "\n") + "\n";
    return output;
  }

  const std::string_view file = program.sources.file(program.c_file).text;
  const std::vector<Token> tokens = tokens_of(file);
  const Dialect dialect = dialect_of(program);
  size_t done = 0;
  int labels = 0;
  std::string line_end;  // Of the last new code.
  const auto copy_up_to = [&](size_t end) {
    output += line_end.empty() ? std::string(file.substr(0, end))
                               : text_after_new_code(program, done, end, line_end);
  };
  for (const ScheduledRegion& region : regions) {
    if (within_budget("Generating code", [&] { return stays_as_written(program, region); })) continue;
    const Placement& placement = region.scop.placement;
    Layout layout = layout_at(file, placement.range);
    const size_t begin = placement.range.begin;
    Surroundings surroundings{dialect, without_margin(placement.fallback, layout),
                              fills_block(tokens, placement.range), region.script};
    if (region.scop.given) {
      // A model that is given directly has no text of its own to fall back on.
      surroundings.fallback = print_original(program, region, dialect);
    }

    const MacroDirectives macros = macro_directives(program.sources.text(placement.range));
    Passage code;
    for (const std::string& definition : macros.definitions) code.directive(definition);
    code.extend(within_budget("Generating code", [&] {
      return print_for_file(program, WithAuthorsWork(region).region(), options, surroundings, labels);
    }));
    for (const std::string& removal : macros.removals) code.directive(removal);

    // The new code takes whole lines, as its directives must.
    const size_t start = std::max(done, line_start(file, begin));
    const bool starts_line = start == line_start(file, begin) && is_blank(file.substr(start, begin - start));
    copy_up_to(starts_line ? start : begin);
    if (!starts_line) {
      output += layout.line_end;
      layout.margin += layout.step;
    }
    output += text_of(laid_out(code, layout), layout.line_end);
    done = placement.range.end;
    line_end = layout.line_end;
    const std::string_view rest = file.substr(done, file.find_first_of("\r\n", done) - done);
    if (code.lines.back().flush_left && !is_blank(rest)) output += layout.line_end;
  }
  copy_up_to(file.size());
  return output;
}

}  // namespace polyplay
