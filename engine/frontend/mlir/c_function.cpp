#include "frontend/mlir/c_function.h"

#include <algorithm>
#include <cctype>

#include "frontend/mlir/cursor.h"
#include "frontend/mlir/roles.h"
#include "frontend/words.h"
#include "support/limits.h"

namespace polyplay::mlir {
namespace {

/// In characters. They keep the C text in proportion to the input, and within the C parser's limit on
/// nesting.
constexpr int kLongestExpression = 800;
constexpr int kLongestRepeatedExpression = 160;

class FunctionPrinter {
 public:
  explicit FunctionPrinter(Translation& out) : out_(out), code_(out.code), arithmetic_(out.arithmetic) {}

  void print(const Operation& function, const std::string& name) {
    has_blocks_ = function.has_blocks;
    const int begin = code_.size();
    const bool returns = has_plain_signature(function) && !function.result_types.empty();
    code_.text += (returns ? arithmetic_.c_type(function.result_types[0]) : "void") + " " + name + "(";
    const auto separate = [&] { code_.text += code_.text.ends_with('(') ? "" : ", "; };
    for (const SsaValue* argument : function.arguments) {
      if (argument->type.kind == ValueType::kUnknown) continue;
      declare_sizes(*argument, [&](const auto& declare) { separate(), declare(); });
      separate();
      declare(*argument, kArray);
    }
    code_.text += code_.text.ends_with('(') ? "void) {\n" : ") {\n";
    print(*function.bodies[0]);
    code_.text += "}\n";
    code_.derive(function.text, begin);
  }

 private:
  enum Shape { kArray, kPointer };

  /// The sizes of a memref, and the lengths of its C array.
  struct Extents {
    std::vector<CText> sizes;
    std::vector<CText> lengths;
  };

  std::string claim(std::string_view wish) {
    const std::string stem = c_name(wish);
    std::string name = stem;
    for (size_t count = names_.size(); out_.function_names.contains(name) || !names_.insert(name).second;
         ++count)
      name = std::string(stem).append("_").append(name == stem ? "" : std::to_string(count));
    claimed_.push_back(name);
    return name;
  }

  /// Writes a new variable's name, and returns it.
  CText write_name(std::string_view wish, SourceRange origin, Meaning meaning) {
    CText name{claim(wish)};
    const int begin = code_.size();
    out_.module.variables[begin] = meaning;
    code_.text += name.text;
    code_.derive(origin, begin);
    return name;
  }

  /// What the author calls this size of the memref, or else a name such as `A_dim0`.
  static std::string name_of_size(const SsaValue& memref, size_t dimension) {
    for (const SsaValue::Use& use : memref.uses) {
      if (use.user->kind != Operation::kDim ||
          integer_constant(*use.user->operands[1]) != static_cast<long long>(dimension))
        continue;
      const std::string& name = use.user->results[0]->name;
      if (std::isalpha(static_cast<unsigned char>(name[1])) && !name.starts_with("%dim")) return name;
    }
    return memref.name + "_dim" + std::to_string(dimension);
  }

  /// Declares a variable for each dynamic size, unless `given` has a name for it. `frame` writes what stands
  /// round each declaration.
  template <class Frame>
  void declare_sizes(const SsaValue& memref, const Frame& frame,
                     const std::vector<const SsaValue*>& given = {}) {
    const ValueType& type = memref.type;
    Extents& own = extents_[&memref];
    auto next = given.begin();
    const auto variable = [&](const std::string& wish, Meaning meaning) {
      CText name;
      frame([&] {
        code_.text += "long ";
        name = write_name(wish, memref.range, meaning);
      });
      return name;
    };
    for (int k = 0; type.kind == ValueType::kMemref && k < std::ssize(type.shape); ++k) {
      const SsaValue* size = type.shape[k] == kDynamic && next != given.end() ? *next++ : nullptr;
      if (size && !values_.at(size).reads && !integer_constant(*size) &&
          c_name(values_.at(size).text) == values_.at(size).text) {
        own.sizes.push_back(values_.at(size));
      } else {
        own.sizes.push_back(type.shape[k] == kDynamic
                                ? variable(name_of_size(memref, k), {.value = &memref, .size = k})
                                : c_integer(type.shape[k]));
      }
      if (type.is_strided && k > 0) {
        own.lengths.push_back(type.lengths[k] == kDynamic
                                  ? variable(memref.name + "_stride", {.value = &memref, .length = k})
                                  : c_integer(type.lengths[k]));
      } else {
        own.lengths.push_back(own.sizes.back());
      }
    }
  }

  void declare(const SsaValue& value, Shape shape = kPointer, Meaning meaning = {}) {
    const bool is_memref = value.type.kind == ValueType::kMemref;
    const std::vector<CText> lengths = is_memref ? extents_.at(&value).lengths : std::vector<CText>();
    const bool is_pointer = is_memref && shape == kPointer;
    code_.text +=
        arithmetic_.c_type(is_memref ? *value.type.element : value.type) + (is_pointer ? " (*" : " ");
    meaning.value = &value;
    values_[&value] = write_name((meaning.inside ? meaning.inside : &value)->name, value.range, meaning);
    if (is_pointer) code_.text += ")";
    if (is_memref && !is_pointer && lengths.empty()) code_.text += "[1]";
    for (size_t k = is_pointer ? 1 : 0; k < lengths.size(); ++k)
      code_.text += "[" + (lengths[k].text == "0" ? "" : lengths[k].text) + "]";
  }

  CText of(const SsaValue* value) const { return values_.at(value); }

  std::vector<CText> of(const std::vector<const SsaValue*>& values) const {
    std::vector<CText> all;
    all.reserve(values.size());
    for (const SsaValue* value : values) all.push_back(of(value));
    return all;
  }

  CText of(const Formula& formula, SourceRange range) const {
    if (formula.kind == Formula::kConstant) return c_integer(formula.constant);
    if (formula.kind == Formula::kValue) return of(formula.value);
    CText left = of(formula.operands[0], range);
    const CText right = of(formula.operands[1], range);
    check_count(left.size() + right.size(), 100LL * kLongestExpression,
                "characters of C for one affine expression", range);
    const auto is_literal = [](const CText& text) {
      return text.text.find_first_not_of("-0123456789") == std::string::npos;
    };
    if (is_literal(left) && is_literal(right)) left = c_cast("long", left);
    switch (formula.kind) {
      case Formula::kAdd:
        return c_binary(left, "+", right);
      case Formula::kSubtract:
        return c_binary(left, "-", right);
      case Formula::kMultiply:
        return c_binary(left, "*", right);
      case Formula::kFloorDivide:
        return c_call("floord", {left, right});
      case Formula::kCeilDivide:
        return c_call("floord", {c_binary(c_binary(left, "+", right), "-", c_integer(1)), right});
      default:
        return c_binary(left, "-", c_binary(right, "*", c_call("floord", {left, right})));
    }
  }

  CText extreme(const std::string& which, const std::vector<Formula>& formulas, SourceRange range) const {
    std::vector<CText> all;
    all.reserve(formulas.size());
    for (const Formula& formula : formulas) all.push_back(of(formula, range));
    return c_fold(which, all);
  }

  CText element(const Operation& access) const {
    CText text = of(access.operands.back());
    for (const Formula& subscript : access.formulas) {
      text.text += "[";
      text.append(of(subscript, access.range));
      text.text += "]";
    }
    if (access.formulas.empty()) text.text += "[0]";
    text.derive(access.text);
    return text;
  }

  bool is_known(const Operation& operation) const {
    if (operation.kind != Operation::kCall) return is_understood(operation);
    const auto callee = out_.callees.find(operation.detail);
    if (callee == out_.callees.end() || !is_understood(operation)) return false;
    const Callee& declared = out_.module.callees.at(callee->second);
    const auto fits = [](const SsaValue* value, const std::string& type) { return value->type.text == type; };
    return std::ranges::equal(operation.operands, declared.parameters, fits) &&
           declared.result == (operation.results.empty() ? "" : operation.results[0]->type.text);
  }

  /// Whether it only computes its one result.
  bool is_expression(const Operation& operation) const {
    switch (operation.kind) {
      case Operation::kCall:
        return is_known(operation) && out_.pure.contains(operation.detail) && !operation.results.empty();
      case Operation::kConstant:
      case Operation::kApply:
      case Operation::kArithmetic:
      case Operation::kLoad:
      case Operation::kDim:
        return is_known(operation);
      default:
        return false;
    }
  }

  CText expression(const Operation& operation) {
    CText text;
    if (operation.kind == Operation::kConstant) {
      text = arithmetic_.constant(operation);
    } else if (operation.kind == Operation::kApply) {
      text = extreme(operation.name == "affine.max" ? "max" : "min", operation.formulas, operation.range);
    } else if (operation.kind == Operation::kArithmetic) {
      text = arithmetic_.apply(operation, of(operation.operands));
    } else if (operation.kind == Operation::kDim) {
      text = extents_.at(operation.operands[0]).sizes[integer_constant(*operation.operands[1]).value_or(0)];
    } else {
      text = operation.kind == Operation::kLoad
                 ? element(operation)
                 : c_call(out_.callees.at(operation.detail), of(operation.operands));
      text.reads = true;
      text.calls |= operation.kind == Operation::kCall;
    }
    if (operation.kind == Operation::kArithmetic || operation.kind == Operation::kCall)
      text.derive(operation.text);
    return text;
  }

  bool can_inline(const Operation& operation, const CText& text) const {
    const SsaValue& value = *operation.results[0];
    if (operation.kind == Operation::kConstant || operation.kind == Operation::kDim) return true;
    if (value.uses.empty()) return !text.reads;
    if (value.uses.size() > 1 ? text.calls || text.size() > kLongestRepeatedExpression
                              : text.size() > kLongestExpression)
      return false;
    // The model works out integers itself, wherever they are written.
    if (!text.reads && value.type.is_integer()) return true;
    return std::ranges::all_of(value.uses, [&](const SsaValue::Use& use) {
      const Operation& user = *use.user;
      // C would skip a call in an operand of `?:`, `&&` or `||`, and MLIR skips nothing.
      const bool may_be_skipped =
          user.name == "arith.select" || (value.type.bits == 1 && user.kind == Operation::kArithmetic);
      if (text.calls && may_be_skipped) return false;
      const bool is_bound = user.kind == Operation::kLoop && value.type.is_integer();
      return user.parent == operation.parent && stores_before_.at(&user) == stores_before_.at(&operation) &&
             !is_bound && is_known(user) && user.kind != Operation::kAllocate;
    });
  }

  /// An affine operation takes a symbol only from the top of its function, and not from under a region's
  /// guard. So that value must be ready before the region, or be one that the printer can move there.
  bool must_stay_for_affine(const Operation& operation) const {
    return std::ranges::any_of(operation.results, [&](const SsaValue* value) {
      return !is_ready(value) &&
             (value->body->owner->kind == Operation::kFunction || operation.kind == Operation::kApply) &&
             std::ranges::any_of(value->uses, &SsaValue::Use::is_affine);
    });
  }

  bool is_ready(const SsaValue* value) const { return value->is_argument || ready_.contains(value); }

  void print(const Body& body) {
    int stores = 0;
    for (const Operation* operation : body.operations) {
      stores_before_[operation] = stores;
      stores += is_expression(*operation) ? 0 : 1;
    }
    const size_t outer = claimed_.size();
    for (const Operation* operation : body.operations) {
      const int begin = code_.size();
      const std::optional<Diagnostic> why = print(*operation);
      check_count(code_.size(), 2LL * limits::kSourceBytes, "bytes once it is written as C",
                  operation->range);
      if (code_.size() == begin) continue;
      code_.derive(operation->range, begin);
      if (!why) continue;
      while (!out_.kept.empty() && out_.kept.back().range.begin >= begin) out_.kept.pop_back();
      out_.kept.push_back({{0, begin, code_.size()}, *why});
      ready_.insert(operation->results.begin(), operation->results.end());
    }
    release_names(outer);
  }

  void release_names(size_t kept) {
    for (; claimed_.size() > kept; claimed_.pop_back()) names_.erase(claimed_.back());
  }

  /// Returns why no region may hold it, if none may.
  std::optional<Diagnostic> print(const Operation& operation) {
    if (frees_scratch(operation)) return std::nullopt;
    if (is_scratch_allocation(operation)) {
      begin_statement(&operation);
      declare_sizes(*operation.results[0], [](const auto&) {});
      declare(*operation.results[0], kArray);
      code_.text += ";\n";
      return std::nullopt;
    }
    if (!is_known(operation) || operation.kind == Operation::kAllocate) {
      print_kept(operation);
      return why_kept(operation, out_.file);
    }
    if (is_expression(operation)) {
      print_expression(operation);
    } else if (operation.kind == Operation::kLoop) {
      print_loop(operation);
    } else if (operation.kind == Operation::kIf) {
      print_branch(operation);
    } else if (operation.kind == Operation::kYield) {
      print_yield(operation);
    } else {
      print_effect(operation);
    }
    if (!must_stay_for_affine(operation)) return std::nullopt;
    return Diagnostic{Severity::kWarning, "affine-symbol",
                      "Affine operations use this value, so it must stay where it is.", operation.range};
  }

  void begin_statement(const Operation* operation) { out_.module.statements[code_.size()] = operation; }

  void end_with(const CText& value) {
    code_.text += " = ";
    code_.append(value);
    code_.text += ";\n";
  }

  void print_expression(const Operation& operation) {
    const SsaValue* result = operation.results[0];
    const CText text = expression(operation);
    const auto has_ready_value = [&](const auto& mention) { return is_ready(mention.second); };
    const bool is_inlined = can_inline(operation, text);
    const bool is_movable = !text.reads && std::ranges::all_of(operation.mentions, has_ready_value);
    if (is_inlined && is_movable) ready_.insert(result);
    if (is_inlined && !must_stay_for_affine(operation)) {
      values_[result] = text;
      out_.module.inlined.insert(&operation);
      if (text.reads) out_.module.inlined_reads.insert(&operation);
      return;
    }
    begin_statement(&operation);
    declare(*result);
    end_with(text);
  }

  /// A store, or a call that may do anything.
  void print_effect(const Operation& operation) {
    begin_statement(&operation);
    if (operation.kind == Operation::kStore) {
      code_.append(element(operation));
      end_with(of(operation.operands[0]));
    } else if (operation.results.empty()) {
      code_.append(expression(operation));
      code_.text += ";\n";
    } else {
      const CText call = expression(operation);
      declare(*operation.results[0]);
      end_with(call);
    }
  }

  void print_loop(const Operation& loop) {
    for (size_t k = 0; k < loop.results.size(); ++k) {
      const SsaValue& result = *loop.results[k];
      if (loop.reductions.empty()) {
        declare(result, kPointer, {.before = loop.operands[k], .inside = loop.arguments[k]});
        values_[loop.arguments[k]] = of(&result);
        end_with(of(loop.operands[k]));
      } else {
        declare(result);
        end_with(arithmetic_.identity(loop.reductions[k], result.type));
      }
    }
    const size_t outer = claimed_.size();
    for (const Range& range : loop.ranges) {
      const int begin = code_.size();
      begin_statement(&range == loop.ranges.data() ? &loop : nullptr);
      code_.text += "for (";
      declare(*range.variable);
      const CText variable = of(range.variable);
      code_.text += " = ";
      code_.append(extreme("max", range.lower, loop.range));
      code_.text += "; ";
      code_.append(c_binary(variable, "<", extreme("min", range.upper, loop.range)));
      code_.text += "; " + variable.text + " += ";
      code_.append(of(range.step, loop.range));
      code_.text += ") {\n";
      code_.derive({0, loop.text.begin,
                    static_cast<int>(
                        std::min<size_t>(out_.file.find_first_of("{\r\n", loop.text.begin), loop.text.end))},
                   begin);
    }
    print(*loop.bodies[0]);
    for (size_t k = 0; k < loop.ranges.size(); ++k) code_.text += "}\n";
    release_names(outer);
  }

  void print_branch(const Operation& branch) {
    for (const SsaValue* result : branch.results) {
      declare(*result);
      code_.text += ";\n";
    }
    CText condition = branch.operands.empty() ? c_integer(1) : of(branch.operands[0]);
    for (size_t k = 0; k < branch.formulas.size(); ++k) {
      const CText test =
          c_binary(of(branch.formulas[k], branch.range), branch.is_equality[k] ? "==" : ">=", c_integer(0));
      condition = k == 0 ? test : c_binary(condition, "&&", test);
    }
    begin_statement(&branch);
    code_.text += "if (";
    code_.append(condition);
    code_.text += ") {\n";
    for (const Body* body : branch.bodies) {
      if (body != branch.bodies[0]) code_.text += "} else {\n";
      print(*body);
    }
    code_.text += "}\n";
  }

  void print_yield(const Operation& yield) {
    const Operation& owner = *yield.parent->owner;
    std::vector<CText> values = of(yield.operands);
    // The values are all taken before any variable changes.
    for (size_t k = 1; k < owner.arguments.size(); ++k) {
      const auto is_read = [&](const SsaValue* earlier) {
        return names_in(values[k].text).contains(of(earlier).text);
      };
      if (std::none_of(owner.results.begin(), owner.results.begin() + static_cast<std::ptrdiff_t>(k),
                       is_read))
        continue;
      code_.text += arithmetic_.c_type(owner.results[k]->type) + " ";
      const CText next = write_name(owner.arguments[k]->name + "_next", yield.range, {});
      end_with(std::exchange(values[k], next));
    }
    for (size_t k = 0; k < values.size(); ++k) {
      const CText variable = of(owner.results[k]);
      if (values[k].text == variable.text && owner.reductions.empty()) continue;
      code_.append(variable);
      end_with(owner.reductions.empty()
                   ? values[k]
                   : arithmetic_.reduce(owner.reductions[k], owner.results[k]->type, variable, values[k]));
    }
  }

  void add_mentions(const Operation& operation, std::set<const SsaValue*>& seen,
                    std::vector<CText>& arguments) const {
    for (const auto& [range, value] : operation.mentions) {
      if (values_.contains(value) && seen.insert(value).second) arguments.push_back(of(value));
    }
    for (const Body* body : operation.bodies) {
      for (const Operation* inner : body->operations) add_mentions(*inner, seen, arguments);
    }
  }

  void print_kept(const Operation& operation) {
    const int begin = code_.size();
    // The C text does not show jumps between blocks, so it cannot tell that nothing reads an allocation any
    // longer.
    const bool allocates = operation.kind == Operation::kAllocate && is_known(operation) && !has_blocks_;
    const Operation& function = *operation.parent->owner;
    std::set<const SsaValue*> seen;
    std::vector<CText> arguments{c_integer(0)};
    add_mentions(operation, seen, arguments);
    if (operation.kind == Operation::kReturn && !function.has_blocks && has_plain_signature(function) &&
        operation.operands.size() == function.result_types.size() &&
        arguments.size() == operation.operands.size() + 1 &&
        (operation.operands.empty() || operation.operands[0]->type.text == function.result_types[0].text)) {
      code_.text += "return ";
      if (arguments.size() > 1) code_.append(arguments[1]);
    } else if (operation.name == "memref.dealloc" && arguments.size() == 2 &&
               operation.mentions[0].second->type.element) {
      code_.append(c_call("free", {arguments[1]}));
    } else if (arguments.size() > 1 ||
               (!allocates && (operation.kind != Operation::kReturn || function.has_blocks))) {
      code_.append(c_call("unknown_number", arguments));
    }
    code_.text += ";\n";
    for (const SsaValue* result : operation.results) {
      if (result->type.kind != ValueType::kUnknown) declare_unknown(*result, allocates);
    }
    if (hides_loops(operation, out_.file))
      out_.lost_loops.push_back({{0, begin, code_.size()}, why_kept(operation, out_.file)});
  }

  void declare_unknown(const SsaValue& value, bool is_allocated) {
    const auto as_statement = [&](const auto& declare) {
      declare();
      code_.text += " = unknown_number(0);\n";
    };
    declare_sizes(value, as_statement, is_allocated ? value.owner->operands : std::vector<const SsaValue*>());
    declare(value);
    if (is_allocated) {
      CText bytes{"sizeof(" + arithmetic_.c_type(*value.type.element) + ")"};
      for (const CText& size : extents_.at(&value).sizes) bytes = c_binary(bytes, "*", size);
      end_with(c_call("malloc", {bytes}));
    } else if (value.type.kind == ValueType::kOpaque) {
      end_with({"*(" + arithmetic_.c_type(value.type) + " *)unknown_pointer()"});
    } else {
      end_with({value.type.kind == ValueType::kMemref ? "unknown_pointer()" : "unknown_number(0)"});
    }
  }

  Translation& out_;
  CText& code_;
  Arithmetic& arithmetic_;
  bool has_blocks_ = false;
  std::map<const SsaValue*, CText> values_;
  std::map<const SsaValue*, Extents> extents_;
  std::map<const Operation*, int> stores_before_;  ///< In its body, counting all that is no expression.
  /// Results that no region computes, and those that follow from such values alone.
  std::set<const SsaValue*> ready_;
  std::set<std::string> names_;       ///< Of the variables in scope.
  std::vector<std::string> claimed_;  ///< The same, in their order.
};

}  // namespace

void print_function(const Operation& function, const std::string& name, Translation& out) {
  FunctionPrinter(out).print(function, name);
}

}  // namespace polyplay::mlir
