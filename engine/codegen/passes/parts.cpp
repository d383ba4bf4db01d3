#include "codegen/passes/parts.h"

#include <algorithm>
#include <utility>

#include "codegen/ir/instance.h"

namespace polyplay::codegen {

namespace {

/// So many threads can share the loop. Each part costs a copy, and a pass over that to merge it.
constexpr Wide kParts = 16;
/// So many elements lie between two copies, so that their threads write different cache lines.
constexpr Wide kGap = 16;

class Partition {
 public:
  Partition(const Frame& frame, Code& loop, Nest& nest)
      : frame_(frame), loop_(loop), nest_(nest), part_(nest.next_symbol++), merged_(nest.next_symbol++) {}

  void add_copy(const ArrayCopy& copy, std::vector<Code>& allocations) {
    const int array = copy.update->source->reduction.array;
    const std::string& name = frame_.scop.arrays[array].name;
    std::set<std::string> taken;
    for (const Code& other : allocations) taken.insert(other.name);
    const Value all = named(frame_.unused_name(name + "_parts", taken));
    const Term size = count_product(copy.box.sizes());
    const Term pitch = size + constant(kGap);
    std::vector<Term>& counts = nest_.counts.emplace_back(copy.box.sizes());
    counts.push_back(constant(2 * kParts));
    allocations.push_back({.kind = Code::kAllocate,
                           .values = {index(constant(kParts) * pitch)},
                           .name = all.text,
                           .naming = Code::kExact,
                           .type = copy.element,
                           .is_on_heap = true});

    const Value own = declare(in_part_, name + "_part", pointer_to(copy.element),
                              binary(all, Op::kAdd, index(symbol(part_) * pitch)));
    Code filling = counting_loop(nest_.next_symbol++, "cell", size);
    filling.body = {evaluation(
        assignment(subscript(own, index(symbol(filling.symbol))), neutral_value(*copy.update).value()))};
    starts_.push_back(std::move(filling));
    for_each_update(array, [&](Code& instance, const Accumulation& accumulation) {
      for (Value& tree : instance.values) {
        for_each_node(tree, [&](Value& node) {
          if (node.kind == Value::kWritten && std::ranges::count(accumulation.uses, node.slot.expr) > 0)
            node.become(subscript(own, copy.box.position(instance, node)));
        });
      }
    });

    std::vector<Code> loops;
    std::vector<Term> offsets;
    for (const Footprint::Side& side : copy.box.sides()) {
      if (!side.size.is(1)) loops.push_back(counting_loop(nest_.next_symbol++, "cell", side.size));
      offsets.push_back(side.size.is(1) ? constant(0) : symbol(loops.back().symbol));
    }
    Code merge =
        merge_part(*copy.update, copy.box.element(offsets),
                   subscript(all, index(symbol(merged_) * pitch + copy.box.position(offsets))), copy.element);
    for (; !loops.empty(); loops.pop_back()) {
      loops.back().body = {std::move(merge)};
      merge = std::move(loops.back());
    }
    merges_.push_back(std::move(merge));
  }

  /// Each part starts from the extremum that the loop starts with. A part wins if it has bettered the best so
  /// far, or, where the last of equal values counts, if it has made an update that is as good.
  void add_positions(const std::vector<const Update*>& group) {
    const Update& leader = *group[0];
    std::vector<Value> tests;
    Code merge{Code::kIf};
    for (const Update* update : group) {
      const int array = update->source->reduction.array;
      const Value target = named(frame_.name_of(*update->variable()));
      Accumulator own = accumulator_for(frame_, *update, target, 0, nest_.next_symbol++);
      own.declaration.values = {is_extremum(update->op()) ? target : number("0")};
      for_each_update(array, [&](Code& instance, const Accumulation&) { redirect(instance, *update, own); });
      in_part_.push_back(own.declaration);
      const Value result = keep_result(own.declaration);
      merge.body.push_back(evaluation(assignment(target, result)));
      if (!is_extremum(update->op())) continue;
      const bool ties = update->source->takes_ties;
      const Op wins = update->op() == "max" ? (ties ? Op::kGreaterEqual : Op::kGreater)
                                            : (ties ? Op::kLessEqual : Op::kLess);
      tests.push_back(binary(result, wins, target));
    }
    if (tests.empty() || leader.source->takes_ties) tests.insert(tests.begin(), watch(leader));
    merge.values = {logical(Op::kAnd, std::move(tests))};
    merges_.push_back(std::move(merge));
  }

  void finish() {
    const Term sign = constant(loop_.descending ? -1 : 1);
    const Term span = sign * (loop_.last.value() - loop_.value);
    const Term entered = is_entered(loop_);
    const bool needs_test = !std::exchange(loop_.is_entered, false);
    const Term parts =
        combine(Term::kMin, {constant(kParts), divide(Term::kQuotient, span, loop_.step) + constant(1)});
    // How far the loop's variable moves in one part.
    Code length{
        .kind = Code::kLet,
        .value = (divide(Term::kQuotient, span, constant(kParts) * loop_.step) + constant(1)) * loop_.step,
        .symbol = nest_.next_symbol++,
        .name = loop_.name + "_part",
        .naming = Code::kFresh};
    loop_.value = loop_.value + sign * symbol(part_) * symbol(length.symbol);
    loop_.last = combine(loop_.descending ? Term::kMax : Term::kMin,
                         {*loop_.last, loop_.value + sign * (symbol(length.symbol) - constant(1))});

    Code threads = counting_loop(part_, "part", parts);
    threads.mapping = std::exchange(loop_.mapping, {});
    threads.body = std::move(in_part_);
    std::ranges::move(starts_, std::back_inserter(threads.body));
    threads.body.push_back(std::move(loop_));
    std::ranges::move(ends_, std::back_inserter(threads.body));
    Code merging = counting_loop(merged_, "part", parts);
    merging.body = std::move(merges_);
    length.body = std::move(results_);
    length.body.push_back(std::move(threads));
    length.body.push_back(std::move(merging));
    loop_ = std::move(length);
    if (needs_test) put_under(loop_, entered);
  }

 private:
  Value declare(std::vector<Code>& list, const std::string& name, const TypePtr& type, Value first) {
    list.push_back({.kind = Code::kDeclare,
                    .values = {std::move(first)},
                    .symbol = nest_.next_symbol++,
                    .name = name,
                    .naming = Code::kFresh,
                    .type = type});
    return declared(list.back().symbol, type);
  }

  void for_each_update(int array, const std::function<void(Code&, const Accumulation&)>& visit) {
    rewrite_inside_out(loop_.body, [&](Code& code) {
      if (code.kind != Code::kInstance) return;
      const Accumulation* own = frame_.scop.statements[code.statement].accumulation_into(array);
      if (!own) return;
      code.is_redirected = true;
      visit(code, *own);
    });
  }

  /// Stores a variable of each part when that ends. Returns the stored value of the part that is being
  /// merged.
  Value keep_result(const Code& variable) {
    Code& all = results_.emplace_back(variable);
    all.kind = Code::kAllocate;
    all.values = {index(constant(kParts))};
    all.symbol = nest_.next_symbol++;
    all.name += "s";
    ends_.push_back(evaluation(
        assignment(subscript(declared(all.symbol), index(symbol(part_))), declared(variable.symbol))));
    return subscript(declared(all.symbol), index(symbol(merged_)));
  }

  /// Makes the update set a flag. Returns whether the part that is being merged has done so.
  Value watch(const Update& update) {
    const Value flag = declare(in_part_, "hit", IntegerType().as_type(), number("0"));
    for_each_update(update.source->reduction.array, [&](Code& instance, const Accumulation& own) {
      Value* found = nullptr;
      for (Value& tree : instance.values) {
        for_each_node(tree, [&](Value& node) {
          if (node.slot.expr == own.updates[0]) found = &node;
        });
      }
      found->become(binary(assignment(flag, number("1")), Op::kComma, *found));
    });
    return keep_result(in_part_.back());
  }

  const Frame& frame_;
  Code& loop_;
  Nest& nest_;
  int part_;                   ///< The symbol of the loop that runs the parts.
  int merged_;                 ///< That of the one that merges them.
  std::vector<Code> results_;  ///< The arrays that hold each part's variables.
  std::vector<Code> in_part_;  ///< Declarations.
  std::vector<Code> starts_;
  std::vector<Code> ends_;
  std::vector<Code> merges_;
};

}  // namespace

void run_in_parts(const Frame& frame, const Directive& directive, Code& loop, Nest& nest,
                  std::vector<Code>& allocations) {
  Partition partition(frame, loop, nest);
  for (const ArrayCopy& copy : directive.copies) partition.add_copy(copy, allocations);
  for (const std::vector<const Update*>& group : directive.positions) partition.add_positions(group);
  partition.finish();
}

}  // namespace polyplay::codegen
