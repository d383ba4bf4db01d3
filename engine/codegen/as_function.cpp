#include "codegen/as_function.h"

#include <algorithm>
#include <set>

#include "frontend/c/library.h"
#include "frontend/c/walk.h"
#include "frontend/words.h"
#include "model/borrowed.h"

namespace polyplay {
namespace {

/// For a name that is the length of an array at file scope, and so has to be a constant.
constexpr const char* kDefaultLength = "100";

/// What the text of a bare nest does with a name that nothing declares.
struct FreeUse {
  const Variable* variable = nullptr;
  bool is_written = false;
  bool is_counter = false;  ///< A loop's first clause sets it.
  const Expr* call = nullptr;
};

/// The variables that the text sets and does not declare on the spot. Generated loops declare their own.
std::set<std::string> set_without_declaration(std::string_view text) {
  const Words words(text);
  const frontend::Tokens& tokens = words.tokens();
  std::set<std::string> names;
  for (size_t k = 0; k + 1 < tokens.size(); ++k) {
    if (tokens[k + 1].text != "=") continue;
    const bool follows_type = k > 0 && tokens[k - 1].kind == frontend::Token::kIdentifier &&
                              tokens[k - 1].text != "else" && tokens[k - 1].text != "do";
    if (!follows_type) names.emplace(tokens[k].text);
  }
  return names;
}

class NestFunction {
 public:
  NestFunction(const Program& program, const Function& nest, const std::vector<ScheduledRegion>& regions)
      : program_(program), nest_(nest), regions_(regions), text_(program.sources.file(program.c_file).text) {
    frontend::for_each_node(nest, [&](const Expr& expr) { note_use(expr); });
    for (const Block& block : nest.blocks) {
      for (const Instruction& instruction : block.instructions) {
        const Expr* effect = instruction.effect.get();
        if (!instruction.in_loop_header || effect == nullptr || effect->kind != Expr::kAssign) continue;
        FreeUse* use = use_of(*effect->operands[0]);
        if (use != nullptr && effect->op == Op::kNone && use->variable->type->is_integer())
          use->is_counter = true;
      }
    }
    for (const Variable& variable : program.variables) note_lengths(variable);
  }

  /// A name that is used as a structure, or in some other way that shows no type.
  const Variable* untyped() const {
    for (const auto& [index, use] : uses_) {
      const Type* type = use.variable->type.get();
      while (type->element) type = type->element.get();
      if (type->kind == Type::kUnknown) return use.variable;
    }
    return nullptr;
  }

  /// The nest's text, with the pragmas above and below it.
  SourceRange stretch() const {
    size_t begin = nest_.body.range.begin;
    size_t end = nest_.body.range.end;
    const auto line_before = [&](size_t at) { return at == 0 ? 0 : text_.find_last_of("\r\n", at - 1) + 1; };
    const auto is_pragma = [&](size_t at) {
      return at < text_.size() && text_.substr(at).starts_with("#pragma");
    };
    for (const Pragma& pragma : nest_.body.children.at(0).pragmas) {
      if (pragma.range.file == program_.c_file) begin = std::min<size_t>(begin, pragma.range.begin);
    }
    while (begin > 0) {
      const size_t last = text_.find_last_not_of(kBlank, begin - 1);
      if (last == std::string_view::npos) break;
      const size_t first = text_.find_first_not_of(kBlank, line_before(last + 1));
      if (!is_pragma(first)) break;
      begin = first;
    }
    while (begin > 0 && (text_[begin - 1] == ' ' || text_[begin - 1] == '\t')) --begin;
    for (size_t next = 0; is_pragma(next = text_.find_first_not_of(kBlank, end));)
      end = next + logical_line_length(text_.substr(next));
    if (&nest_ == &program_.functions.back()) end = text_.size();
    return {program_.c_file, static_cast<int>(begin), static_cast<int>(end)};
  }

  /// What goes at the top of the file: the headers, macros and functions that it names without declaring
  /// them.
  std::string prelude() const {
    std::set<std::string> headers;
    for (const std::string& name : program_.names) {
      const auto is_own = [&](const Variable& own) {
        return own.name == name && own.type->kind != Type::kFunction;
      };
      if (std::ranges::none_of(program_.variables, is_own)) headers.insert(frontend::library_header(name));
    }
    std::string lines;
    for (const std::string& header : headers) {
      if (!header.empty() && text_.find("<" + header + ">") == std::string_view::npos)
        lines += "#include <" + header + ">\n";
    }
    for (const std::string& name : constants_)
      lines.append("#ifndef ")
          .append(name)
          .append("\n#define ")
          .append(name)
          .append(" ")
          .append(kDefaultLength)
          .append("\n#endif\n");
    for (const auto& [index, use] : uses_) {
      if (use.call != nullptr) lines += declaration_of_callee(use);
    }
    return lines.empty() ? "" : lines + "\n";
  }

  std::string around(const std::string& body) const {
    std::vector<std::string> sizes;
    std::vector<std::string> others;
    std::string before;
    std::string after;
    const std::set<std::string> undeclared = set_without_declaration(body);
    for (const auto& [index, use] : uses_) {
      const std::string& name = use.variable->name;
      const Type& type = *use.variable->type;
      if (use.call != nullptr || constants_.contains(name)) continue;
      if (type.element) {
        others.push_back(array_parameter(*use.variable, sizes));
      } else if (use.is_counter) {
        if (undeclared.contains(name)) before += "  " + declare(type, name) + ";\n";
      } else if (use.is_written) {
        const std::string pointer = unused_name(name + "_inout");
        others.push_back(declare(type, "*restrict " + pointer));
        before.append("  ").append(declare(type, name)).append(" = *").append(pointer).append(";\n");
        after.append("  *").append(pointer).append(" = ").append(name).append(";\n");
      } else {
        (type.is_integer() ? sizes : others).push_back(declare(type, name));
      }
    }
    for (const std::string& name : names_of_steps()) sizes.push_back("int " + name);
    sizes.insert(sizes.end(), others.begin(), others.end());
    return signature(sizes) + " {\n" + before + indented(body) + after + "}\n";
  }

 private:
  static constexpr const char* kBlank = " \t\r\n";

  FreeUse* use_of(const Expr& expr) {
    if (expr.kind != Expr::kVariable || expr.variable->storage != Variable::kFree) return nullptr;
    return &uses_.try_emplace(expr.variable->index, FreeUse{expr.variable}).first->second;
  }

  void note_use(const Expr& expr) {
    use_of(expr);
    FreeUse* first = expr.operands.empty() ? nullptr : use_of(*expr.operands[0]);
    if (first == nullptr) return;
    if (expr.kind == Expr::kCall) first->call = &expr;
    first->is_written |=
        expr.kind == Expr::kAssign || expr.kind == Expr::kIncrement || expr.op == Op::kAddressOf;
  }

  void note_lengths(const Variable& variable) {
    for (const Type* type = variable.type.get(); type != nullptr; type = type->element.get()) {
      const bool is_global = variable.storage == Variable::kGlobal;
      if (!type->length || (!is_global && !nest_.body.range.contains(variable.range))) continue;
      for_each_part(*type->length, [&](const Expr& part) {
        if (use_of(part) != nullptr && is_global) constants_.insert(part.variable->name);
      });
    }
  }

  static std::string declaration_of_callee(const FreeUse& use) {
    const std::string& name = use.variable->name;
    for (const auto& [helper, definition] : frontend::helper_macros()) {
      if (name == helper) return "#define " + name + definition + "\n";
    }
    std::string parameters;
    for (size_t k = 1; k < use.call->operands.size(); ++k) {
      const Type& type = *use.call->operands[k]->type;
      parameters += (k > 1 ? ", " : "") + (type.element ? "void *" : declare(type, ""));
    }
    return declare(*use.call->type, name) + "(" + (parameters.empty() ? "void" : parameters) + ");\n";
  }

  std::string unused_name(std::string name) const {
    while (program_.names.contains(name)) name += "_";
    return name;
  }

  /// The integers that steps name and the nest does not, such as run-time tile sizes.
  std::set<std::string> names_of_steps() const {
    std::set<std::string> names;
    for (const ScheduledRegion& region : regions_) {
      if (!region.scop.function.empty()) continue;
      names.merge(borrowed_parameters(region.scop, region.schedule.root));
      for (const std::string& name : tile_size_names(region.schedule.root)) names.insert(name);
    }
    std::erase_if(names, [&](const std::string& name) { return program_.names.contains(name); });
    return names;
  }

  /// The size that the nest's subscripts fill along one dimension of the array, if it has one and is one
  /// region.
  std::string evident_length(const Variable& variable, int dimension) const {
    const auto is_whole = [&](const ScheduledRegion& region) {
      return region.scop.placement.range.contains(nest_.body.range);
    };
    const auto region = std::ranges::find_if(regions_, is_whole);
    if (region == regions_.end()) return "";
    const Scop& scop = region->scop;
    for (const Parameter& parameter : scop.parameters) {
      const auto is_size = [&](const auto& entry) {
        return entry.second.variable->name == parameter.name && !entry.second.is_written;
      };
      bool is_inside = std::ranges::any_of(uses_, is_size);
      bool is_reached = false;
      for (const Statement& statement : scop.statements) {
        for (const Access& access : statement.accesses) {
          if (!is_inside || scop.arrays[access.array].variable != &variable) continue;
          const isl::set elements = statement.domain.apply(access.relation);
          if (dimension >= static_cast<int>(elements.tuple_dim())) return "";
          const isl::pw_aff subscript = elements.space().identity_multi_aff_on_domain().at(dimension);
          is_inside =
              elements.is_subset(subscript.lt_set(elements.param_pw_aff_on_domain(make_id(parameter.name))));
          is_reached = true;
        }
      }
      if (is_inside && is_reached) return parameter.name;
    }
    return "";
  }

  /// Adds to `sizes` a parameter for each length that the nest does not show.
  std::string array_parameter(const Variable& variable, std::vector<std::string>& sizes) const {
    const Type* element = variable.type->element.get();
    std::string lengths;
    for (int dimension = 1; element->element; element = element->element.get(), ++dimension) {
      std::string length = evident_length(variable, dimension);
      if (length.empty()) {
        length = unused_name(variable.name + "_length" + std::to_string(dimension + 1));
        sizes.push_back("int " + length);
      }
      lengths += "[" + length + "]";
    }
    return declare(*element, variable.name + "[restrict]" + lengths);
  }

  std::string signature(const std::vector<std::string>& parameters) const {
    constexpr size_t kLineLength = 100;
    const std::string head = "void " + unused_name("nest") + "(";
    std::string text = head;
    for (const std::string& parameter : parameters) {
      const bool fits = text.size() - (text.rfind('\n') + 1) + parameter.size() < kLineLength;
      if (text != head) text += fits ? ", " : ",\n" + std::string(head.size(), ' ');
      text += parameter;
    }
    return text + (parameters.empty() ? "void)" : ")");
  }

  /// Directives stay at the margin, and so does a line that a backslash joins to the one before.
  static std::string indented(std::string_view body) {
    std::string text;
    while (body.find_first_not_of(kBlank) != std::string_view::npos) {
      const size_t length = std::min(body.find('\n', logical_line_length(body)), body.size());
      const std::string_view line = body.substr(0, length);
      text.append(line.empty() || line[0] == '#' || line[0] == '\r' ? "" : "  ").append(line).append("\n");
      body.remove_prefix(std::min(length + 1, body.size()));
    }
    return text;
  }

  const Program& program_;
  const Function& nest_;
  const std::vector<ScheduledRegion>& regions_;
  std::string_view text_;
  std::map<int, FreeUse> uses_;  ///< By Variable::index.
  std::set<std::string> constants_;
};

}  // namespace

std::optional<std::string> generate_with_function(const Program& program,
                                                  const std::vector<ScheduledRegion>& regions,
                                                  const CodeOptions& options,
                                                  std::vector<Diagnostic>& warnings) {
  const auto nest = std::ranges::find(program.functions, nullptr, &Function::name);
  if (program.form != InputForm::kC || nest == program.functions.end() || nest->body.children.empty())
    return std::nullopt;
  const auto decline = [&](const std::string& reason, SourceRange range) {
    warnings.push_back(
        {Severity::kWarning, "not-a-function", "The nest stays bare, because " + reason, range});
    return std::nullopt;
  };
  if (std::ranges::count(program.functions, nullptr, &Function::name) > 1)
    return decline("a function stands between its statements.", nest->body.range);
  const NestFunction function(program, *nest, regions);
  if (const Variable* unknown = function.untyped())
    return decline("its uses do not show the type of `" + unknown->name + "`. Declare it.", unknown->range);

  const auto spliced = [&](int begin, int end) {
    const SourceRange stretch{program.c_file, begin, end};
    SplicedFile file(program, options, stretch);
    for (const ScheduledRegion& region : regions) {
      if (stretch.contains(region.scop.placement.range)) file.replace(region);
    }
    return std::move(file).text();
  };
  const SourceRange body = function.stretch();
  std::string above = spliced(0, body.begin);
  const size_t mark = above.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  if (above.size() > mark && !above.ends_with('\n')) above += '\n';
  return above.insert(mark, function.prelude()) + function.around(spliced(body.begin, body.end)) +
         spliced(body.end, static_cast<int>(program.sources.file(program.c_file).text.size()));
}

}  // namespace polyplay
