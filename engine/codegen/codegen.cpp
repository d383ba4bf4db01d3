// Fits each region's new code into the user's file, in that file's dialect and layout.
#include "codegen/codegen.h"

#include <algorithm>

#include "codegen/as_written.h"
#include "codegen/guard/heap.h"
#include "codegen/print/directives.h"
#include "codegen/print/line_numbers.h"
#include "codegen/print/lines.h"
#include "codegen/region.h"
#include "frontend/words.h"
#include "program/generated.h"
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
bool fills_block(const frontend::Tokens& tokens, SourceRange range) {
  const auto offset = [](const frontend::Token& token) { return token.range.begin; };
  const auto first = std::ranges::lower_bound(tokens, range.begin, {}, offset);
  const auto next = std::ranges::lower_bound(tokens, range.end, {}, offset);
  return first != tokens.begin() && std::prev(first)->is("{") && next != tokens.end() && next->is("}");
}

}  // namespace

std::vector<CodeLine> generate_nest(const Program& program, const ScheduledRegion& region,
                                    const CodeOptions& options) {
  ScheduledRegion all = region;
  all.keeps_untouched = false;
  return laid_out(print_for_page(program, WithAuthorsWork(all).region(), options), {});
}

class SplicedFile::Splicer {
 public:
  Splicer(const Program& program, const CodeOptions& options, SourceRange stretch)
      : program_(program),
        options_(options),
        file_(program.sources.file(program.c_file).text),
        words_(program.form == InputForm::kIsl ? "" : file_),
        done_(stretch.begin),
        end_(stretch.end) {
    if (program.form != InputForm::kIsl) dialect_ = dialect_of(program);
  }

  void replace(const ScheduledRegion& region) {
    if (program_.form == InputForm::kIsl) {
      output_ += text_of(generate_nest(program_, region, options_), "\n") + "\n";
    } else if (!stays_as_written(program_, region)) {
      Layout layout = layout_at(file_, region.scop.placement.range);
      splice(new_code(region, layout), region.scop.placement.range, layout);
    }
  }

  std::string finish() {
    if (program_.form != InputForm::kIsl) copy_up_to(end_);
    if (program_.form == InputForm::kCpp && output_.find("pp_get_thread_num()") != std::string::npos)
      declare_thread_functions();
    return std::move(output_);
  }

 private:
  void declare_thread_functions() {
    if (output_.find(kCppThreadFunctions[1]) != std::string::npos) return;
    std::string lines;
    for (const char* line : kCppThreadFunctions) lines += line + line_end_;
    if (!program_.line_numbers.empty()) lines += "#line 1" + line_end_;
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    output_.insert(output_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0, lines);
  }

  Passage new_code(const ScheduledRegion& region, const Layout& layout) {
    const Placement& placement = region.scop.placement;
    Surroundings surroundings{dialect_, without_margin(placement.fallback, layout),
                              fills_block(words_.tokens(), placement.range), region.script};
    if (region.scop.given) {
      // A model that is given directly has no text of its own to fall back on.
      surroundings.fallback = print_original(program_, region, dialect_);
    }
    const MacroDirectives macros = macro_directives(program_.sources.text(placement.range));
    Passage code;
    for (const std::string& definition : macros.definitions) code.directive(definition);
    code.extend(print_for_file(program_, WithAuthorsWork(region).region(), options_, surroundings,
                               labels_[region.scop.function]));
    for (const std::string& removal : macros.removals) code.directive(removal);
    return code;
  }

  /// The new code takes whole lines, as its directives and the comments round it must.
  void splice(const Passage& code, SourceRange range, Layout layout) {
    const size_t begin = range.begin;
    const size_t start = std::max(done_, line_start(file_, begin));
    const bool starts_line =
        start == line_start(file_, begin) && is_blank(file_.substr(start, begin - start));
    copy_up_to(starts_line ? start : begin);
    if (!starts_line) {
      output_ += layout.line_end;
      layout.margin += layout.step;
    }
    std::vector<CodeLine> lines = laid_out(code, layout);
    if (options_.says_generated) {
      lines.insert(lines.begin(), {layout.margin + comment(kGeneratedBegin)});
      lines.push_back({layout.margin + comment(kGeneratedEnd)});
    }
    output_ += text_of(lines, layout.line_end);
    done_ = range.end;
    line_end_ = layout.line_end;
    const std::string_view rest = file_.substr(done_, file_.find_first_of("\r\n", done_) - done_);
    if ((options_.says_generated || code.lines.back().flush_left) && !is_blank(rest))
      output_ += layout.line_end;
  }

  std::string comment(std::string_view words) const {
    return dialect_ == Dialect::kStrictC89 ? "/* " + std::string(words) + ". */"
                                           : "// " + std::string(words) + ".";
  }

  void copy_up_to(size_t end) {
    output_ += line_end_.empty() ? std::string(file_.substr(done_, end - done_))
                                 : text_after_new_code(program_, done_, end, line_end_);
  }

  const Program& program_;
  const CodeOptions options_;
  const std::string_view file_;
  const Words words_;
  Dialect dialect_ = Dialect::kC99;
  size_t done_;
  size_t end_;
  std::map<std::string, int> labels_;  ///< How many have been made up, by function.
  std::string line_end_;               ///< Of the last new code.
  std::string output_;
};

SplicedFile::SplicedFile(const Program& program, const CodeOptions& options, SourceRange stretch)
    : splicer_(std::make_unique<Splicer>(program, options, stretch)) {}

SplicedFile::~SplicedFile() = default;

void SplicedFile::replace(const ScheduledRegion& region) {
  within_budget("Generating code", [&] { splicer_->replace(region); });
}

std::string SplicedFile::text() && { return splicer_->finish(); }

std::string generate_file(const Program& program, const std::vector<ScheduledRegion>& regions,
                          const CodeOptions& options) {
  const int size = static_cast<int>(program.sources.file(program.c_file).text.size());
  SplicedFile file(program, options, {program.c_file, 0, size});
  for (const ScheduledRegion& region : regions) file.replace(region);
  return std::move(file).text();
}

}  // namespace polyplay
