// Declares a function's variables, prints its statements block by block, and writes the result as JSON.
#include "llvm/print/function.h"

#include "llvm/analysis/block_order.h"
#include "llvm/analysis/library.h"
#include "llvm/analysis/storage.h"
#include "llvm/print/printer.h"

namespace polyplay::ir {
namespace {

namespace json = llvm::json;

/// The names of loops that the IR does not name, from the outside in.
constexpr std::string_view kIteratorNames = "ijklpqrstuvw";

/// What `__builtin_alloca` gives unasked.
constexpr std::uint64_t kAllocaAlignment = 16;

std::string bracketed(std::uint64_t extent) {
  return "[" + std::to_string(std::max<std::uint64_t>(extent, 1)) + "]";
}

/// On x86-64, C counts on the caller to extend a narrow integer. IR does so only if an attribute says it.
bool has_stray_bits(const llvm::Argument& argument) {
  const Function& function = *argument.getParent();
  return width_of(argument) <= 16 && !argument.hasSExtAttr() && !argument.hasZExtAttr() &&
         (!function.hasLocalLinkage() || function.hasAddressTaken()) && is_x86_64(*function.getParent());
}

/// Whether its memory can be taken on entry: the IR takes it on every call, before anything could leave the
/// function, and its length is known by then.
bool can_declare_on_entry(const llvm::AllocaInst& local) {
  if (local.isStaticAlloca()) return true;
  const Value* length = local.getArraySize();
  if (const auto* extension = dyn_cast<llvm::ZExtInst>(length)) length = extension->getOperand(0);
  const BasicBlock& block = *local.getParent();
  return isa<llvm::Argument>(length) && block.isEntryBlock() &&
         std::none_of(block.begin(), local.getIterator(), [](const Instruction& earlier) {
           return isa<llvm::CallInst>(earlier) && !earlier.willReturn();
         });
}

/// A math call that is made only for the `errno` that it sets. Its result goes to a volatile variable, since
/// gcc would otherwise skip the call for some arguments that underflow.
bool runs_for_errno(const Instruction& instruction) {
  const auto* call = dyn_cast<llvm::CallInst>(&instruction);
  return call && call->use_empty() && sets_errno(*call);
}

class FunctionPrinter {
 public:
  FunctionPrinter(Function& function, const Notes& notes, const std::set<std::string>& pure,
                  TranslationUnit& unit)
      : function_(function),
        notes_(notes),
        unit_(unit),
        analyses_(function),
        folding_(function, notes, pure),
        bounds_(analyses_, notes),
        poison_(analyses_, bounds_, notes),
        arrays_(function, notes, folding_, analyses_, bounds_, unit),
        printer_(notes, folding_, analyses_, poison_, arrays_, unit, flow_),
        order_(printing_order(function, analyses_.loops)) {}

  Flow print() {
    printer_.move_to(function_.getEntryBlock().front());
    for (const llvm::Argument& argument : function_.args()) declare_parameter(argument);
    for (const BasicBlock* block : order_) {
      index_.try_emplace(block, index_.size());
      for (const Instruction& instruction : *block) {
        if (const auto* local = dyn_cast<llvm::AllocaInst>(&instruction))
          declare_local(*local);
        else if (folding_.is_statement(instruction) && !instruction.getType()->isVoidTy() &&
                 (!instruction.use_empty() || !isa<llvm::CallInst>(instruction) ||
                  runs_for_errno(instruction)))
          declare_value(instruction);
      }
    }
    name_iterators();
    for (const BasicBlock* block : order_) flow_.blocks.push_back(print_block(*block));
    return std::move(flow_);
  }

 private:
  /// A variable of the value's own type, named by the source or else by the IR's label.
  Variable variable_for(const Value& value, const std::string& stem) {
    const Note note = notes_.lookup(&value);
    Variable variable{note.name, Variable::kSource};
    if (note.name.empty()) {
      const bool is_numbered = note.label.empty() || llvm::isDigit(note.label[0]);
      variable = {is_numbered ? stem + note.label : note.label, Variable::kNumbered};
    }
    const auto* argument = dyn_cast<llvm::Argument>(&value);
    if (value.getType()->isPointerTy()) {
      const Shape& shape = arrays_.shape_of(value);
      variable.before = declared(printer_.element_type(shape), shape.rows.empty() ? "*" : "(*");
      if (argument && argument->hasNoAliasAttr()) variable.before += "restrict ";
      if (!shape.rows.empty()) variable.after = ")";
      for (const Extent& row : shape.rows) {
        if (argument)
          variable.extents.push_back(printer_.row_length(row));
        else
          variable.after += bracketed(row.constant);
      }
      return variable;
    }
    // Debug information may name a widened or narrowed copy, but any reading is right for any variable.
    const bool is_unsigned = argument && argument->hasSExtAttr()
                                 ? false
                                 : note.is_unsigned || (argument && argument->hasZExtAttr());
    if (!value.getType()->isIntegerTy()) {
      variable.before = unit_.type(*value.getType()) + " ";
      return variable;
    }
    variable.type = argument && has_stray_bits(*argument) ? kInt : storage_type(width_of(value), is_unsigned);
    variable.before = unit_.spelling.type(variable.type) + " ";
    return variable;
  }

  void add(const Value& value, Variable variable, bool is_object = false) {
    index_of_variable_[&value] = static_cast<int>(flow_.variables.size());
    printer_.bind(value, static_cast<int>(flow_.variables.size()), is_object);
    flow_.variables.push_back(std::move(variable));
  }

  void declare_parameter(const llvm::Argument& argument) {
    Variable variable = variable_for(argument, "arg" + std::to_string(argument.getArgNo()));
    if (function_.getName() == "main" && argument.getType()->isPointerTy())
      variable = {variable.name, variable.naming, "char **"};
    variable.is_parameter = true;
    add(argument, std::move(variable));
  }

  void declare_value(const Instruction& instruction) {
    Variable variable = variable_for(instruction, "t");
    variable.may_merge = true;
    if (runs_for_errno(instruction)) variable.before.insert(0, "volatile ");
    add(instruction, std::move(variable));
  }

  /// A variable at the function's top, or else a pointer to what `__builtin_alloca` gives later.
  void declare_local(const llvm::AllocaInst& local) {
    Variable variable = variable_for(local, "local");
    const Storage storage = storage_of(local.getAllocatedType(), function_.getDataLayout());
    if (!can_declare_on_entry(local)) {
      allocated_later_.insert(&local);
      return add(local, std::move(variable));
    }
    if (local.isArrayAllocation()) {
      // IR allows a length of zero, and C does not.
      const Value* count = local.getArraySize();
      if (const auto* extension = dyn_cast<llvm::ZExtInst>(count)) count = extension->getOperand(0);
      const ExprPtr length = as_unsigned(printer_.integer(*count)).expr;
      variable.extents = {length->kind == Expr::kInteger
                              ? literal(std::max<Wide>(length->value, 1))
                              : conditional(printer_.passed(*count), length, literal(1))};
      for (const std::uint64_t extent : storage.extents)
        variable.extents.push_back(literal(std::max<std::uint64_t>(extent, 1)));
    }
    variable.after.clear();
    if (variable.extents.empty())
      for (const std::uint64_t extent : storage.extents) variable.after += bracketed(extent);
    variable.before = declared(printer_.element_type({storage.element}), "");
    if (needs_alignment(storage, local.getAlign(), *function_.getParent()) &&
        !(local.isArrayAllocation() && local.getAlign() == 16))
      variable.before.insert(0, "_Alignas(" + std::to_string(local.getAlign().value()) + ") ");
    if (storage.element->isIntegerTy() && variable.after.empty() && variable.extents.empty())
      variable.type = storage_type(std::max(8, static_cast<int>(storage.element->getIntegerBitWidth())));
    add(local, std::move(variable), /*is_object=*/true);
  }

  void name_iterators() {
    std::vector<std::string> free_names;
    for (const char letter : kIteratorNames) {
      const std::string name(1, letter);
      if (llvm::none_of(flow_.variables, [&](const Variable& variable) { return variable.name == name; }))
        free_names.push_back(name);
    }
    for (const llvm::Loop* loop : analyses_.loops.getLoopsInPreorder()) {
      const llvm::PHINode* iterator = analyses_.iterator_of(*loop);
      if (!iterator) continue;
      Variable& variable = flow_.variables[index_of_variable_[iterator]];
      variable.is_iterator = true;
      if (variable.naming == Variable::kSource || loop->getLoopDepth() > free_names.size()) continue;
      variable.name = free_names[loop->getLoopDepth() - 1];
      variable.naming = Variable::kIterator;
    }
  }

  ExprPtr allocation(const llvm::AllocaInst& local) {
    const llvm::DataLayout& layout = function_.getDataLayout();
    const IntType address =
        storage_type(static_cast<int>(layout.getPointerSizeInBits()), /*is_unsigned=*/true);
    const ExprPtr length = cast_to(address, printer_.passed(*local.getArraySize(), /*is_unsigned=*/true));
    const ExprPtr bytes =
        binary("*", length, literal(layout.getTypeAllocSize(local.getAllocatedType()).getFixedValue()));
    if (local.getAlign() <= kAllocaAlignment) return call_of(atom("__builtin_alloca"), {bytes});
    const ExprPtr slack = cast_to(address, literal(local.getAlign().value() - 1));
    const ExprPtr start = cast_to(address, call_of(atom("__builtin_alloca"), {binary("+", bytes, slack)}));
    return cast_to("void *", binary("&", binary("+", start, slack), prefix("~", slack, address)));
  }

  void print_statement(const Instruction& instruction, std::vector<Statement>& body) {
    printer_.move_to(instruction, &instruction);
    const Note note = notes_.lookup(&instruction);
    Statement statement{nullptr, nullptr, note.line, note.statement};
    if (const auto* store = dyn_cast<llvm::StoreInst>(&instruction)) {
      statement.target = printer_.cell(*store);
      statement.value = printer_.passed(*store->getValueOperand());
    } else if (const auto* local = dyn_cast<llvm::AllocaInst>(&instruction)) {
      if (!allocated_later_.contains(local)) return;
      statement.target = printer_.variable_of(instruction);
      statement.value = allocation(*local);
    } else if (isa<llvm::FenceInst>(instruction)) {
      statement.value = call_of(atom(unit_.library_function("void", "__sync_synchronize", "void")), {});
    } else if (index_of_variable_.contains(&instruction)) {
      statement.target = printer_.variable_of(instruction);
      statement.value = printer_.value_for(instruction, instruction);
    } else {
      statement.value = printer_.call(cast<llvm::CallInst>(instruction));
    }
    body.push_back(std::move(statement));
  }

  std::vector<Statement> phi_assignments(const BasicBlock& from, const BasicBlock& to) {
    std::vector<Statement> copies;
    for (const llvm::PHINode& phi : to.phis()) {
      const Value* value = phi.getIncomingValueForBlock(&from);
      if (value == &phi) continue;
      const int line = isa<Instruction>(value) ? notes_.lookup(value).line : 0;
      copies.push_back({printer_.variable_of(phi), printer_.value_for(phi, *value),
                        line ? line : notes_.lookup(&phi).line});
    }
    return in_sequence(std::move(copies), flow_);
  }

  void print_switch(const llvm::SwitchInst& choice, Block& block) {
    Int value = printer_.integer(*choice.getCondition());
    if (value.width == 1) value = as_unsigned(value);
    const bool is_unsigned = value.reading == Int::kUnsigned;
    block.exit = Block::kSwitch;
    // C converts each case to the type of the value.
    const IntType type = storage_type(std::max(32, value.width), is_unsigned);
    block.value = common_type(value.expr->type, kInt) == type ? value.expr : cast_to(type, value.expr);
    block.targets.clear();
    for (const auto& entry : choice.cases()) {
      block.cases.push_back(printer_.passed(*entry.getCaseValue(), is_unsigned));
      block.targets.push_back(index_[entry.getCaseSuccessor()]);
    }
    block.targets.push_back(index_[choice.getDefaultDest()]);
  }

  Block print_block(const BasicBlock& source) {
    Block block{notes_.lookup(&source).label};
    if (block.label.empty()) block.label = source.isEntryBlock() ? "entry" : "block";
    for (const Instruction& instruction : llvm::drop_end(source))
      if (folding_.is_statement(instruction) && !isa<llvm::PHINode>(instruction))
        print_statement(instruction, block.body);

    const Instruction& last = *source.getTerminator();
    printer_.move_to(last);
    block.line = notes_.lookup(&last).line;
    for (const BasicBlock* target : llvm::successors(&source)) block.targets.push_back(index_[target]);
    if (const auto* choice = dyn_cast<llvm::SwitchInst>(&last)) {
      print_switch(*choice, block);
    } else if (block.targets.size() == 1) {
      llvm::append_range(block.body, phi_assignments(source, *last.getSuccessor(0)));
    } else {
      block.exit = isa<llvm::BranchInst>(last)   ? Block::kIf
                   : isa<llvm::ReturnInst>(last) ? Block::kReturn
                                                 : Block::kUnreachable;
      const bool is_unsigned = function_.hasRetAttribute(llvm::Attribute::ZExt);
      if (last.getNumOperands() > 0) block.value = printer_.passed(*last.getOperand(0), is_unsigned);
    }
    return block;
  }

  Function& function_;
  const Notes& notes_;
  TranslationUnit& unit_;
  Flow flow_;
  Analyses analyses_;
  Folding folding_;
  Bounds bounds_;
  Poison poison_;
  Arrays arrays_;
  Printer printer_;
  std::vector<const BasicBlock*> order_;
  llvm::DenseMap<const BasicBlock*, int> index_;
  llvm::DenseMap<const Value*, int> index_of_variable_;
  llvm::DenseSet<const Value*> allocated_later_;
};

json::Object with_source(json::Object object, int line) {
  if (line > 0) object["source"] = json::Object{{"line", line}};
  return object;
}

json::Array blocks_json(const Flow& flow, const Spelling& spelling) {
  std::vector<std::string> labels;
  std::set<std::string> taken;
  for (const Block& block : flow.blocks) {
    std::string label = json::isUTF8(block.label) ? block.label : json::fixUTF8(block.label);
    while (!taken.insert(label).second) label += "." + std::to_string(labels.size());
    labels.push_back(std::move(label));
  }
  json::Array blocks;
  Names statement_names;
  for (const auto& [label, block] : llvm::zip(labels, flow.blocks)) {
    json::Array body;
    for (const Statement& statement : block.body) {
      const std::string text = statement.target ? spelling.assignment(*statement.target, *statement.value)
                                                : spelling.text(*statement.value);
      json::Object object{{"do", text}};
      if (!statement.name.empty()) object["name"] = statement_names.claim(statement.name);
      body.push_back(with_source(std::move(object), statement.line));
    }
    json::Object object{{"label", label}, {"body", std::move(body)}};
    const json::Value value = block.value ? json::Value(spelling.text(*block.value)) : nullptr;
    if (block.exit == Block::kGoto) object["goto"] = labels[block.targets[0]];
    if (block.exit == Block::kReturn) object["return"] = value;
    if (block.exit == Block::kUnreachable) object["unreachable"] = true;
    if (block.exit == Block::kIf) {
      object["if"] = value;
      object["then"] = labels[block.targets[0]];
      object["else"] = labels[block.targets[1]];
    }
    if (block.exit == Block::kSwitch) {
      json::Array cases;
      for (const auto& [constant, target] : llvm::zip(block.cases, block.targets))
        cases.push_back(json::Object{{"case", spelling.text(*constant)}, {"goto", labels[target]}});
      object["switch"] = value;
      object["cases"] = std::move(cases);
      object["default"] = labels[block.targets.back()];
    }
    blocks.push_back(with_source(std::move(object), block.line));
  }
  return blocks;
}

}  // namespace

void print_function(Function& function, const Notes& notes, const std::set<std::string>& pure,
                    TranslationUnit& unit) {
  const std::string name = unit.name_of(function);
  unit.take_mentioned();
  Flow flow = FunctionPrinter(function, notes, pure, unit).print();
  const std::vector<int> merged_into = merge_variables(flow);
  skip_empty_blocks(flow);
  const Spelling spelling{unit.spelling.long_has_64_bits,
                          name_variables(flow, merged_into, unit.take_mentioned())};

  std::vector<std::string> parameters;
  json::Array locals;
  for (const auto& [index, variable] : llvm::enumerate(flow.variables)) {
    if (std::cmp_not_equal(merged_into[index], index)) continue;
    std::string text = variable.before + spelling.variables[index] + variable.after;
    for (const ExprPtr& extent : variable.extents) text += "[" + spelling.text(*extent) + "]";
    if (variable.is_parameter)
      parameters.push_back(std::move(text));
    else
      locals.push_back(std::move(text));
  }
  const std::string result =
      unit.type(*function.getReturnType(), function.hasRetAttribute(llvm::Attribute::ZExt));
  json::Object definition{{"name", name},
                          {"returns", result},
                          {"static", function.hasLocalLinkage()},
                          {"parameters", parameters},
                          {"locals", std::move(locals)},
                          {"blocks", blocks_json(flow, spelling)}};
  unit.define(
      function, notes.lookup(&function), with_source(std::move(definition), notes.lookup(&function).line),
      declared(result, name) + "(" + (parameters.empty() ? "void" : llvm::join(parameters, ", ")) + ")");
}

}  // namespace polyplay::ir
