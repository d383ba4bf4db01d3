#include "codegen/frame.h"

#include <algorithm>
#include <utility>

#include "dependence/private_buffers.h"
#include "frontend/words.h"
#include "model/borrowed.h"
#include "support/sorting.h"

namespace polyplay::codegen {

namespace {

constexpr std::string_view kDefaultTileSize = "32";

/// The function whose text holds the region.
const Function* function_of(const Program& program, const Scop& scop) {
  for (const Function& function : program.functions) {
    if (function.body.range.contains(scop.placement.range)) return &function;
  }
  return nullptr;
}

/// The constant that the region itself declares under this name, as in `int T = 8;`.
std::optional<long long> declared_constant(const Function& function, SourceRange region,
                                           const std::string& name) {
  for (const Block& block : function.blocks) {
    for (const Instruction& instruction : block.instructions) {
      const Variable* variable = instruction.declares;
      if (!variable || variable->name != name || !instruction.effect || !region.contains(variable->range))
        continue;
      const Expr* value = instruction.effect->operands.back().get();
      while (value->kind == Expr::kCast) value = value->operands[0].get();
      if (value->kind == Expr::kInteger) return value->value;
    }
  }
  return std::nullopt;
}

}  // namespace

/// The model writes its own conditions and conversions with C's `_Bool`.
std::string with_cpp_bool(std::string text) {
  constexpr std::string_view kCast = "(_Bool)";
  for (size_t at = text.find(kCast); at != std::string::npos; at = text.find(kCast, at))
    text.replace(at, kCast.size(), "(bool)");
  return text == "_Bool" ? "bool" : text;
}

bool has_directive(const Loop& loop, const CodeOptions& options) {
  if (!loop.parallel && (!loop.vectorize || (loop.lanes > 0 && options.vector_bytes > 0))) return false;
  return options.openmp || loop.author_loop >= 0;
}

Frame::Frame(const Program& program, const ScheduledRegion& region, const CodeOptions& options,
             Dialect dialect)
    : program(program),
      scop(region.scop),
      dependences(region.dependences),
      as_scheduled(region.schedule),
      schedule(with_private_buffers(scop, dependences, region.schedule,
                                    [&](const Loop& loop) { return has_directive(loop, options); })),
      refused_loops(region.refused_loops),
      options(options),
      dialect(dialect),
      context(scop.valid().coalesce()),
      macro_facts(scop.placement.macro_facts) {
  this->options.vector_bytes = options.vector_bytes_for(schedule);
  if (dialect != Dialect::kPage) wide = {64, true, dialect == Dialect::kStrictC89 ? "long" : "long long"};
  add_parameters();
  const std::vector<std::string> sizes = tile_size_names(schedule.root);
  for (const std::string& name : borrowed_parameters(scop, schedule.root)) {
    if (std::ranges::count(sizes, name) > 0) continue;
    const Variable* variable = visible(name);
    if (!variable) throw std::logic_error("a step has borrowed `" + name + "`, which is not in scope");
    parameters[name] = symbol(static_cast<int>(inputs.size()));
    inputs.push_back({name, IntegerType::of(variable->type)});
    context = context.intersect(isl::set::universe(isl::space::unit(isl_context()).add_param(make_id(name))));
    reserved.insert(name);
  }
  for (const auto& [helper, name] : {std::pair{Helper::kMin, "min"},
                                     {Helper::kMax, "max"},
                                     {Helper::kFloor, "floord"},
                                     {Helper::kApart, "apart"},
                                     {Helper::kIndependent, "independent"},
                                     {Helper::kLibrary, "gnu"},
                                     {Helper::kAligned, "aligned"},
                                     {Helper::kOpenMp, "openmp"},
                                     {Helper::kNoteSpan, "note_span"},
                                     {Helper::kSpansApart, "spans_apart"}}) {
    helper_names[helper] = dialect == Dialect::kPage ? name : reserve(std::string("pp_") + name);
  }
  for (const std::string& name : sizes) add_tile_size(name);
  reserve_unseen_names();
  add_bases();
  add_locals();
}

std::string Frame::comment(std::string text) const {
  // Nothing in it may end the comment early, or join the next line to it.
  for (size_t at = 0; at < text.size(); ++at) {
    if (static_cast<unsigned char>(text[at]) < ' ' || text[at] == '\\') text[at] = ' ';
    const std::string_view pair = std::string_view(text).substr(at, 2);
    if (pair == "*/" || pair == "/*" || pair == "??") text.insert(at + 1, " ");
  }
  return dialect == Dialect::kStrictC89 ? "/* " + text + " */" : "// " + text;
}

const std::string& Frame::name_of(const Variable& variable) const {
  const auto local = local_names_.find(&variable);
  if (local != local_names_.end()) return local->second;
  return variable.subscripted_as().empty() ? variable.name : variable.subscripted_as();
}

Code Frame::declaration_of(const Variable& local) const {
  Code code = declaration(name_of(local), mutable_type(*local.type));
  code.text = local.attributes;
  return code;
}

std::string Frame::unused_name(const std::string& wish, const std::set<std::string>& avoid) const {
  std::string name = program.safe_spelling(wish);
  for (int attempt = 1; program.names.contains(name) || reserved.contains(name) || avoid.contains(name);
       ++attempt) {
    name = program.safe_spelling(wish + "_" + (attempt == 1 ? "" : std::to_string(attempt)));
  }
  return name;
}

std::string Frame::reserve(const std::string& wish) {
  std::set<std::string> loops;
  for_each_node(schedule.root, [&](const Node& node, const std::vector<const Loop*>&) {
    if (node.loop) loops.insert(node.loop->name);
  });
  return *reserved.insert(unused_name(wish, loops)).first;
}

const Variable* Frame::visible(const std::string& name) const {
  const SourceRange region = scop.placement.range;
  const Function* function = function_of(program, scop);
  const Variable* found = nullptr;
  for (const Variable& variable : program.variables) {
    if (variable.name != name || variable.stand_in) continue;
    const bool earlier = variable.range.file != region.file || variable.range.begin < region.begin;
    bool in_scope = variable.storage == Variable::kFree;
    if (variable.storage == Variable::kParameter) {
      in_scope = function && std::ranges::count(function->parameters, &variable) > 0;
    } else if (variable.scope.known()) {
      in_scope = earlier && variable.scope.contains(region);
    } else if (variable.storage == Variable::kGlobal) {
      in_scope = earlier;
    }
    if (in_scope) found = &variable;
  }
  return found;
}

void Frame::add_parameters() {
  for (const Parameter& parameter : scop.parameters) {
    parameters[parameter.name] = symbol(static_cast<int>(inputs.size()));
    inputs.push_back({parameter.name, IntegerType::of(parameter.type),
                      parameter.text == parameter.name ? "" : parameter.text});
    reserved.insert(parameter.name);
    if (program.form != InputForm::kCpp) continue;
    for (std::string* text : {&inputs.back().text, &inputs.back().type.spelling})
      *text = with_cpp_bool(*text);
  }
  // An undeclared name may have another type than was guessed. New code must compile even so.
  const Function* function = function_of(program, scop);
  for (Input& input : inputs) {
    if (dialect == Dialect::kPage || !function || !function->name || !input.text.empty()) continue;
    const Variable* variable = visible(input.name);
    if (variable && variable->storage == Variable::kFree)
      input.text = std::exchange(input.name, reserve(input.name + "_value"));
  }
  for (size_t k = 0; k < inputs.size(); ++k) {
    const std::optional<isl::set>& when = scop.parameters[k].evaluate_when;
    if (!when || inputs[k].text.empty()) continue;
    // What is known of this parameter and later ones must not simplify the test that comes before them.
    isl::set known = scop.context;
    for (size_t later = k; later < inputs.size(); ++later)
      known = known.project_out_param(make_id(inputs[later].name));
    inputs[k].evaluate_when = condition_for(*when, known, parameters);
  }
}

bool Frame::changes(const Variable* variable) const {
  if (variable->address_taken || variable->type->is_volatile) return true;
  if (std::ranges::count(scop.arrays, variable, &Array::variable) > 0) return true;
  if (std::ranges::count(scop.placement.final_values, variable, &Binding::variable) > 0) return true;
  return std::ranges::any_of(scop.statements,
                             [&](const Statement& statement) { return statement.body.binding_of(variable); });
}

void Frame::add_tile_size(const std::string& name) {
  const isl::pw_aff size = isl::set::universe(context.space()).param_pw_aff_on_domain(make_id(name));
  context = context.intersect(isl::manage(isl_pw_aff_pos_set(size.copy())).params());
  if (const auto known = parameters.find(name); known != parameters.end()) {
    inputs[static_cast<size_t>(known->second.constant)].is_tile_size = true;
    return;
  }
  Input input{.name = name, .is_tile_size = true};
  const Variable* variable = visible(name);
  const Function* function = function_of(program, scop);
  if (variable && !variable->type->is_integer() && variable->type->kind != Type::kUnknown) {
    throw Error(Failure::kUsage, "tile-size-type", "The tile size `" + name + "` is not an integer variable.",
                variable->range);
  }
  if (dialect == Dialect::kPage || (!variable && function && !function->name)) {
    // A free name, like the others of a bare nest.
  } else if (!variable) {
    const auto declared = function ? declared_constant(*function, scop.placement.range, name) : std::nullopt;
    input = {
        reserve(name + "_size"), {}, declared ? std::to_string(*declared) : std::string(kDefaultTileSize)};
    input.is_tile_size = true;
    if (!declared) input.macro = name;
  } else if (variable->storage == Variable::kGlobal || !variable->type->is_integer() || changes(variable)) {
    input = {reserve(name + "_size"), IntegerType::of(variable->type), name, constant(1), true};
  } else {
    input.type = IntegerType::of(variable->type);
  }
  reserved.insert(input.name);
  parameters[name] = symbol(static_cast<int>(inputs.size()));
  inputs.push_back(std::move(input));
}

/// The names that new code uses and that no statement's text shows, which a moved declaration must not hide.
void Frame::reserve_unseen_names() {
  for (const NameInMacro& used : program.names_in_macros) {
    if (scop.placement.range.contains(used.use)) reserved.insert(used.name);
  }
  for (const AuthorLoop& author : scop.author_loops) {
    for (const Variable* variable : author.pragma->reads) reserved.insert(variable->name);
  }
  const auto reserve_type_of = [&](const Variable& variable) {
    reserved.merge(names_in(variable.attributes + declare(assignable(*variable.type), "")));
  };
  for (const Variable* local : scop.placement.locals) reserve_type_of(*local);
  for (const Statement& statement : scop.statements) {
    for (const Binding& binding : statement.body.bindings) reserve_type_of(*binding.variable);
  }
}

void Frame::add_bases() {
  std::vector<const Binding*> pointers;
  std::set<std::string> redeclared;
  const auto note = [&](const Binding& binding) {
    if (!binding.bases.empty()) pointers.push_back(&binding);
  };
  for (const Statement& statement : scop.statements) {
    std::ranges::for_each(statement.body.bindings, note);
    for (const Variable* variable : statement.body.hidden) {
      if (statement.body.binding_of(variable) || std::ranges::count(scop.placement.locals, variable) > 0)
        redeclared.insert(variable->name);
    }
    for (const Access& access : statement.accesses) {
      const Array& array = scop.arrays[access.array];
      if (access.kind != Access::kRead && array.is_scalar() && array.variable)
        redeclared.insert(array.variable->name);
    }
    // A box may declare any name that it spells.
    if (!statement.body.is_simple)
      redeclared.insert(statement.body.names.begin(), statement.body.names.end());
  }
  std::ranges::for_each(scop.placement.final_values, note);
  for (const Binding& last : scop.placement.final_values) redeclared.insert(last.variable->name);

  for (const Binding* pointer : pointers) {
    for (const std::string& base : pointer->bases) {
      std::set<std::string> names = names_in(base);
      const bool changes =
          std::ranges::any_of(names, [&](const std::string& name) { return redeclared.contains(name); });
      if (!changes) {
        reserved.merge(names);
      } else if (std::ranges::count(bases, base, &Base::text) == 0) {
        const std::string& name = pointer->choice && visible(base) ? base : pointer->variable->name;
        bases.push_back({base, reserve(name + "_start"), pointer->variable->type});
      }
    }
  }
}

void Frame::add_locals() {
  const std::vector<const Variable*>& locals = scop.placement.locals;
  const auto is_local = [&](const Variable* variable) { return std::ranges::count(locals, variable) > 0; };
  std::set<std::string> outer;
  std::set<const Variable*> pinned;
  for (const Statement& statement : scop.statements) {
    std::set<std::string> kept = statement.body.names;
    for (const Variable* variable : statement.body.variables) {
      if (!is_local(variable) && !statement.body.binding_of(variable)) outer.insert(variable->name);
    }
    for (const Variable* variable : statement.body.hidden) {
      if (is_local(variable)) {
        pinned.insert(variable);
        kept.erase(variable->name);
      } else {
        outer.insert(variable->name);
      }
    }
    outer.merge(kept);
  }
  for (const Binding& last : scop.placement.final_values) outer.insert(last.variable->name);
  for (const Array& array : scop.arrays) {
    if (array.variable && !is_local(array.variable)) outer.insert(array.variable->name);
  }

  // Those that a macro's body uses have first claim on their names.
  std::vector<const Variable*> in_order = locals;
  sort_by(in_order,
          [&](const Variable* variable) { return std::pair(!pinned.contains(variable), variable->index); });
  for (const Variable* variable : in_order) {
    const bool taken = outer.contains(variable->name) || reserved.contains(variable->name);
    local_names_[variable] = taken ? reserve(variable->name) : *reserved.insert(variable->name).first;
  }
}

}  // namespace polyplay::codegen
