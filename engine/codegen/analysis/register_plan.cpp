#include "codegen/analysis/register_plan.h"

#include <algorithm>
#include <span>

#include "support/sorting.h"

namespace polyplay::codegen {

namespace {

/// One iteration of a body as a point, with a coordinate for each operand of the sums that give its
/// instances. What is known of the point is that all of those instances exist.
class Iteration {
 public:
  Iteration(const Frame& frame, std::span<const Code> body) {
    std::vector<Term> operands;
    for (const Code& instance : body) {
      for (const Term& iterator : instance.iterators) {
        for (const Term& operand : as_sum(iterator).operands) {
          if (std::ranges::count(operands, operand) == 0) operands.push_back(operand);
        }
      }
    }
    const isl::space space = frame.context.space().add_unnamed_tuple(operands.size());
    points_ = isl::set::universe(space);
    const isl::multi_aff coordinates = space.identity_multi_aff_on_domain();
    const auto coordinate = [&](const Term& operand) {
      return coordinates.at(static_cast<int>(std::ranges::find(operands, operand) - operands.begin()));
    };
    for (const auto& [name, term] : frame.parameters) {
      if (std::ranges::count(operands, term) > 0)
        points_ = points_.intersect(points_.param_pw_aff_on_domain(make_id(name)).eq_set(coordinate(term)));
    }
    for (const Code& instance : body) {
      isl::aff_list values(isl_context(), static_cast<int>(instance.iterators.size()));
      for (const Term& iterator : instance.iterators) {
        const Term sum = as_sum(iterator);
        isl::aff value = space.zero_aff_on_domain().add_constant(from_wide(sum.constant));
        for (size_t k = 0; k < sum.operands.size(); ++k)
          value = value.add(coordinate(sum.operands[k]).scale(from_wide(sum.factors[k])));
        values = values.add(value);
      }
      const isl::set& instances = instance.leaf->instances;
      const isl::id tuple = isl::manage(isl_set_get_tuple_id(instances.get()));
      const isl::multi_aff function(space.add_named_tuple(tuple, instances.tuple_dim()), values);
      points_ = points_.intersect(instances.preimage(function));
      instances_.emplace(&instance, function);
    }
  }

  bool may_meet(const Register::Use& a, const Register::Use& b) const {
    return !touched(a).intersect_domain(points_).intersect(touched(b)).is_empty();
  }

 private:
  isl::map touched(const Register::Use& use) const {
    return use.element->relation.preimage_domain(instances_.at(use.instance));
  }

  isl::set points_;
  std::map<const Code*, isl::multi_aff> instances_;
};

/// The uses that are the same element in every iteration.
struct Candidate : Register {
  std::vector<Term> subscripts;
  bool qualifies = false;

  const Element& element() const { return *uses[0].element; }
  bool is_named() const { return !element().nodes.empty(); }
  bool shares_storage(const Candidate& other) const {
    return element().array == other.element().array && element().cells == other.element().cells;
  }
  bool is_like(const Candidate& other) const {
    if (!is_named() || !other.is_named() || !shares_storage(other)) return false;
    const Type& a = *element().type;
    const Type& b = *other.element().type;
    return a.kind == b.kind && a.is_signed == b.is_signed;
  }
};

class RegisterPlanner {
 public:
  RegisterPlanner(const Frame& frame, const Code& loop, std::span<Code> body)
      : frame_(frame), loop_(loop), body_(body) {}

  std::vector<Register> plan(Elements& elements, bool independent) {
    for (Code& instance : body_) {
      for (const Element& element : elements.of(instance)) add({&instance, &element});
    }
    for (Candidate& candidate : candidates_) {
      const bool moves = std::ranges::any_of(
          candidate.subscripts, [&](const Term& subscript) { return uses_any(subscript, {loop_.symbol}); });
      candidate.life = moves ? Register::kIteration : Register::kLoop;
      const bool pays = moves ? candidate.uses.front().instance != candidate.uses.back().instance
                              : !(independent && candidate.writes);
      candidate.qualifies = pays && is_alone(candidate);
    }
    if (!independent) carry();

    std::vector<size_t> order;
    for (size_t k = 0; k < candidates_.size(); ++k) {
      if (candidates_[k].qualifies) order.push_back(k);
    }
    sort_by(order,
            [&](size_t k) { return std::tuple(candidates_[k].life != Register::kLoop, -age_of(k), k); });
    std::vector<Register> registers;
    for (const size_t k : order) {
      registers.push_back(candidates_[k]);
      registers.back().from = std::ranges::find(order, candidates_[k].from) - order.begin();
    }
    return registers;
  }

 private:
  void add(const Register::Use& use) {
    Candidate made;
    made.uses = {use};
    made.writes = use.element->writes;
    for (const InstanceFunction& subscript : use.element->subscripts)
      made.subscripts.push_back(subscript.at(use.instance->iterators, frame_.parameters));
    if (use.element->cells) made.subscripts = {cell_for(*use.instance, use.element->access)->position};
    const auto same = std::ranges::find_if(candidates_, [&](const Candidate& other) {
      return other.is_like(made) && other.subscripts == made.subscripts;
    });
    if (same == candidates_.end()) {
      candidates_.push_back(std::move(made));
      return;
    }
    // All of a statement's reads come before its writes.
    const bool reads_first = same->uses[0].instance == use.instance && use.element->reads;
    same->uses.insert(reads_first ? same->uses.begin() : same->uses.end(), use);
    same->writes |= made.writes;
  }

  bool is_alone(const Candidate& candidate) {
    return candidate.is_named() && std::ranges::none_of(candidates_, [&](const Candidate& other) {
             return &other != &candidate && candidate.shares_storage(other) &&
                    (candidate.writes || other.writes) && may_meet(candidate, other);
           });
  }

  bool may_meet(const Candidate& a, const Candidate& b) {
    for (size_t k = 0; a.is_named() && b.is_named() && k < a.subscripts.size(); ++k) {
      const Term gap = a.subscripts[k] - b.subscripts[k];
      if (gap.is_constant() && !gap.is(0)) return false;
    }
    const auto [known, is_new] = meetings_.try_emplace(std::minmax(&a, &b));
    if (!is_new) return known->second;
    if (!iteration_) iteration_.emplace(frame_, body_);
    return known->second = iteration_->may_meet(a.uses[0], b.uses[0]);
  }

  /// Passes what an iteration writes on to those that read it next, and so shortens a recurrence.
  void carry() {
    std::vector<size_t> sources;
    for (size_t k = 0; k < candidates_.size(); ++k) {
      if (candidates_[k].writes && candidates_[k].life == Register::kIteration) sources.push_back(k);
    }
    const Term before = symbol(loop_.symbol) + (loop_.descending ? loop_.step : -loop_.step);
    for (size_t next = 0; next < sources.size(); ++next) {
      Candidate& source = candidates_[sources[next]];
      std::vector<Term> earlier;
      earlier.reserve(source.subscripts.size());
      for (const Term& subscript : source.subscripts)
        earlier.push_back(replaced(subscript, loop_.symbol, before));
      const auto taker = std::ranges::find_if(candidates_, [&](const Candidate& other) {
        return &other != &source && other.life == Register::kIteration && other.is_like(source) &&
               other.subscripts == earlier && other.needs_value();
      });
      if (taker == candidates_.end() || !is_alone(source) || !is_alone(*taker)) continue;
      source.qualifies = taker->qualifies = true;
      taker->life = Register::kCarried;
      taker->from = sources[next];
      if (!taker->writes) sources.push_back(taker - candidates_.begin());
    }
  }

  /// For how many iterations its value has been carried.
  int age_of(size_t k) const {
    int age = 0;
    for (; candidates_[k].life == Register::kCarried && age < std::ssize(candidates_); ++age)
      k = candidates_[k].from;
    return age;
  }

  const Frame& frame_;
  const Code& loop_;
  std::span<Code> body_;
  std::vector<Candidate> candidates_;
  std::optional<Iteration> iteration_;
  std::map<std::pair<const Candidate*, const Candidate*>, bool> meetings_;
};

}  // namespace

std::vector<Register> plan_registers(const Frame& frame, Code& loop, Elements& elements, bool independent) {
  const std::span<Code> body(std::ranges::find_if_not(loop.body, &Code::declares), loop.body.end());
  const bool is_straight = std::ranges::all_of(
      body, [](const Code& code) { return code.kind == Code::kInstance && code.leaf != nullptr; });
  if (!is_straight || !loop.last) return {};
  return RegisterPlanner(frame, loop, body).plan(elements, independent);
}

}  // namespace polyplay::codegen
