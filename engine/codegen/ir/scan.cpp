// Turns isl's AST into ours: descending loops count down, and a loop over the origins of run-time tiles steps
// by their size.
#include "codegen/ir/scan.h"

#include <algorithm>

#include "codegen/ir/isl_ast.h"
#include "model/given/given.h"
#include "support/stage.h"

namespace polyplay::codegen {

namespace {

/// Neighbouring nests share their tests. In groups, their number does not count against the limit on work.
constexpr size_t kNestsAtOnce = 5;

/// isl may split a loop's body on a condition that changes nothing.
bool is_same_instance(const Code& a, const Code& b) {
  return a.kind == Code::kInstance && b.kind == Code::kInstance && a.leaf != nullptr && a.leaf == b.leaf &&
         a.iterators == b.iterators;
}

/// Takes a test that is all of a promoted loop's body, and does not change with it, out of the loop.
Code unswitched(Code loop) {
  if (loop.kind != Code::kFor || !loop.loop || !loop.loop->promote || loop.body.size() != 1) return loop;
  if (loop.body[0].kind != Code::kIf || uses_any(loop.body[0].value, {loop.symbol})) return loop;
  Code test = std::move(loop.body[0]);
  for (std::vector<Code>* branch : {&test.body, &test.otherwise}) {
    if (branch->empty()) continue;
    loop.body = std::move(*branch);
    *branch = {unswitched(loop)};
  }
  return test;
}

class Converter {
 public:
  Converter(const Scop& scop, const std::map<std::string, ScanTree::Place>& places, Environment parameters)
      : scop_(scop), places_(places), names_(std::move(parameters)) {}

  /// Adds to what `nest` holds.
  void convert(const isl::ast_node& root, Nest& nest) {
    next_symbol_ = nest.next_symbol;
    append(root, nest.code);
    nest.next_symbol = next_symbol_;
  }

 private:
  void append(const isl::ast_node& node, std::vector<Code>& list) {
    if (node.isa<isl::ast_node_block>()) {
      node.as<isl::ast_node_block>().children().foreach (
          [&](const isl::ast_node& child) { append(child, list); });
    } else if (node.isa<isl::ast_node_mark>()) {
      append(node.as<isl::ast_node_mark>().node(), list);
    } else if (node.isa<isl::ast_node_if>()) {
      const auto branch = node.as<isl::ast_node_if>();
      Code code{Code::kIf, to_term(branch.cond(), names_)};
      append(branch.then_node(), code.body);
      if (branch.has_else_node()) append(branch.else_node(), code.otherwise);
      if (std::ranges::equal(code.body, code.otherwise, is_same_instance)) {
        std::ranges::move(code.body, std::back_inserter(list));
      } else {
        list.push_back(std::move(code));
      }
    } else if (node.isa<isl::ast_node_for>()) {
      list.push_back(unswitched(loop(node.as<isl::ast_node_for>())));
    } else {
      list.push_back(instance(node.as<isl::ast_node_user>()));
    }
  }

  Term tile_size(const Loop::Tile& tile) const { return names_.at(tile.size_name) * constant(tile.extent); }

  const Loop* loop_of(const isl::ast_node_for& node, const std::string& iterator) const {
    if (!iterator.starts_with(kDepthPrefix)) return nullptr;
    const size_t depth = std::stoul(iterator.substr(kDepthPrefix.size()));
    const auto place = places_.find(first_callee(node));
    return place != places_.end() && depth < place->second.loops.size() ? place->second.loops[depth]
                                                                        : nullptr;
  }

  Code loop(const isl::ast_node_for& node) {
    const std::string iterator = node.iterator().as<isl::ast_expr_id>().id().name();
    Code code{node.is_degenerate() ? Code::kLet : Code::kFor, to_term(node.init(), names_)};
    code.symbol = next_symbol_++;
    code.loop = loop_of(node, iterator);
    code.name = code.loop ? code.loop->name : iterator.substr(iterator.starts_with('@') ? 1 : 0);
    code.descending = code.loop && counts_down(*code.loop);
    const Term time = code.descending ? -symbol(code.symbol) : symbol(code.symbol);

    if (code.kind == Code::kFor) {
      code.step = to_term(node.inc(), names_);
      if (const isl::ast_expr test = node.cond(); test.isa<isl::ast_expr_op>()) {
        const bool strict = isl_ast_expr_op_get_type(test.get()) == isl_ast_expr_op_lt;
        code.last = to_term(test.as<isl::ast_expr_op>().arg(1), names_) - constant(strict ? 1 : 0);
      }
      if (code.loop && code.loop->tile && code.loop->has_runtime_size() && code.step.is(1)) {
        code.step = tile_size(*code.loop->tile);
        code.value = code.step * divide(Term::kFloor, code.value + code.step - constant(1), code.step);
        origins_[code.loop->id] = time;
      }
    }
    if (code.descending) {
      code.value = -code.value;
      if (code.last) code.last = -*code.last;
    }
    names_[iterator] = time;
    append(node.body(), code.body);
    if (code.loop) origins_.erase(code.loop->id);
    return code;
  }

  Code instance(const isl::ast_node_user& node) const {
    const auto call = node.expr().as<isl::ast_expr_op>();
    Code code;
    for (int k = 1; k < static_cast<int>(call.n_arg()); ++k)
      code.iterators.push_back(to_term(call.arg(k), names_));
    const std::string callee = callee_of(node);
    const auto place = places_.find(callee);
    if (place == places_.end()) {
      code.statement = given_statement(scop_, callee, static_cast<int>(code.iterators.size()));
      if (code.statement < 0) code.text = callee;
      return code;
    }

    if (!place->second.leaf) {
      return {.kind = place->second.copies_out ? Code::kCopyOut : Code::kCopyIn,
              .times = std::move(code.iterators),
              .cells = {{place->second.buffer}}};
    }

    // Where isl fixed an origin instead of scanning it, nothing has made it a multiple of the size.
    code.leaf = place->second.leaf;
    code.statement = code.leaf->statement;
    const size_t own = scop_.statements[code.statement].domain.tuple_dim();
    std::vector<Term> tests;
    size_t next = own;
    for (const Loop* loop : place->second.loops) {
      if (!loop->tile || !loop->has_runtime_size()) continue;
      const Term& origin = code.iterators[next++];
      if (const auto scanned = origins_.find(loop->id);
          scanned == origins_.end() || scanned->second != origin) {
        tests.push_back(equal(divide(Term::kRemainder, origin, tile_size(*loop->tile)), constant(0)));
      }
    }
    code.times.assign(code.iterators.begin() + static_cast<int>(next), code.iterators.end());
    code.iterators.resize(own);
    return tests.empty() ? code : Code{Code::kIf, combine(Term::kAnd, tests), {code}};
  }

  const Scop& scop_;
  const std::map<std::string, ScanTree::Place>& places_;
  Environment names_;
  std::map<int, Term> origins_;  ///< By loop id: the variable of an enclosing loop that steps by tiles.
  int next_symbol_ = kFirstLocalSymbol;
};

}  // namespace

Nest scan(const Scop& scop, const Schedule& schedule, const isl::set& context,
          const Environment& parameters) {
  if (uses_given_schedule(scop, schedule)) {
    Nest nest;
    Converter(scop, {}, parameters).convert(generate_from(scop.given.value(), context), nest);
    return nest;
  }

  Nest nest;
  const std::span<const Node> nodes = schedule.root.children;
  for (size_t first = 0; first < nodes.size(); first += kNestsAtOnce) {
    const ScanTree tree = make_scan_tree(
        scop, nodes.subspan(first, std::min(kNestsAtOnce, nodes.size() - first)), schedule.buffers);
    const isl::ast_node ast = within_budget("Generating code", [&] { return generate_from(tree, context); });
    Converter(scop, tree.places, parameters).convert(ast, nest);
  }
  return nest;
}

std::vector<Code> loops_from(const Scop& scop, const isl::ast_node& ast, Environment names,
                             int& next_symbol) {
  Nest nest{.next_symbol = next_symbol};
  Converter(scop, {}, std::move(names)).convert(ast, nest);
  next_symbol = nest.next_symbol;
  return std::move(nest.code);
}

}  // namespace polyplay::codegen
