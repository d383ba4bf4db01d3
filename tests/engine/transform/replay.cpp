#include "replay.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "model/schedule_verifier.h"
#include "support/numbers.h"

namespace polyplay {
namespace {

/// Calls `visit` with the two sides of each pair.
void for_each_pair(const isl::map& map, const std::function<void(const Point&, const Point&)>& visit) {
  const auto split = static_cast<std::ptrdiff_t>(map.domain_tuple_dim());
  const int size = static_cast<int>(split + map.range_tuple_dim());
  map.wrap().foreach_point([&](const isl::point& point) {
    Point all;
    for (int k = 0; k < size; ++k) {
      all.push_back(to_integer(isl::manage(isl_point_get_coordinate_val(point.get(), isl_dim_set, k))));
    }
    visit({all.begin(), all.begin() + split}, {all.begin() + split, all.end()});
  });
}

}  // namespace

Scripted::Scripted(const Analysed& analysed, const std::string& steps)
    : subject{analysed.scop, analysed.dependences, analysed.program->names, analysed.program.get()},
      script(parse_script(steps)),
      transformed(apply_script(subject, script)),
      refusal(judge(subject, script, transformed.schedule)) {
  verify(analysed.scop, transformed.schedule);
  for (const Remark& remark : transformed.remarks)
    EXPECT_NE(remark.outcome, Remark::kFailed) << steps << ": " << remark.rule << ": " << remark.message;
}

Replay::Replay(const Scop& scop, const Schedule& schedule, const ParameterValues& parameters,
               long long tile_size)
    : scop_(scop) {
  const Node root = with_tile_sizes(schedule.root, [&](const std::string&) { return tile_size; });
  for (const PlacedLeaf& placed : leaves_of(root)) {
    const int statement = placed.leaf->statement;
    const isl::set& instances = placed.leaf->instances;
    const auto each = [&](const isl::map& map, const std::function<void(Facts&, const Point&)>& visit) {
      for_each_pair(
          at_parameters(map.intersect_domain(instances), parameters),
          [&](const Point& point, const Point& image) { visit(facts_[{statement, point}], image); });
    };
    for_each_pair(at_parameters(isl::manage(isl_map_from_domain(instances.copy())), parameters),
                  [&](const Point& point, const Point&) {
                    order_.push_back({statement, point});
                    facts_[order_.back()].time = {placed.positions[0]};
                  });
    for (size_t k = 0; k < placed.loops.size(); ++k) {
      each(value_on(*placed.loops[k], *placed.leaf).as_map(), [&](Facts& facts, const Point& value) {
        facts.time.insert(facts.time.end(), {value[0], placed.positions[k + 1]});
        facts.loops.push_back(*placed.loops[k]);
      });
    }
    const std::vector<Access>& accesses = scop.statements[statement].accesses;
    for (int index = 0; index < std::ssize(accesses); ++index) {
      const Access& access = accesses[index];
      each(access.relation, [&](Facts& facts, const Point& element) {
        facts.touches.push_back({access.array, element, access.kind != Access::kRead, index});
      });
      for (size_t buffer = 0; buffer < schedule.buffers.size(); ++buffer) {
        const auto cell = schedule.buffers[buffer].cells.find({statement, index});
        if (cell == schedule.buffers[buffer].cells.end()) continue;
        each(cell->second, [&](Facts& facts, const Point& at) { facts.cells[index] = {buffer, at}; });
      }
    }
  }
  for (const Buffer& buffer : schedule.buffers) {
    Copies& copies = buffers_.emplace_back(Copies{buffer.array, buffer.loop});
    for (const auto& [copy, list] :
         {std::pair(&buffer.copy_in, &copies.in), std::pair(&buffer.copy_out, &copies.out)}) {
      if (!*copy) continue;
      for_each_pair(at_parameters(**copy, parameters),
                    [&](const Point& place, const Point& element) { list->emplace(place, element); });
    }
  }
  std::ranges::sort(order_, [&](const Instance& a, const Instance& b) { return runs_before(a, b); });
}

bool Replay::runs_before(const Instance& a, const Instance& b) const {
  return facts_.at(a).time < facts_.at(b).time;
}

bool Replay::run_at_once(const Instance& a, const Instance& b, int array) const {
  const Facts& first = facts_.at(a);
  const size_t differs = std::ranges::mismatch(first.time, facts_.at(b).time).in1 - first.time.begin();
  if (differs % 2 == 0 || differs == first.time.size()) return false;
  for (size_t head = 0; head <= differs / 2; ++head) {
    const Loop& loop = first.loops[head];
    if ((loop.parallel || loop.vectorize) && head + loop.coalesced >= differs / 2) {
      const auto reduces = [&](const Instance& instance) {
        return scop_.statements[instance.statement].accumulation_into(array) != nullptr;
      };
      return std::ranges::count(loop.reductions, array, &Reduction::array) == 0 || !reduces(a) || !reduces(b);
    }
  }
  return false;
}

bool Replay::lanes_keep_order(const Instance& a, bool a_writes, const Instance& b, bool b_writes) const {
  const Facts& first = facts_.at(a);
  const Point& second = facts_.at(b).time;
  const size_t size = first.time.size();
  const Loop& loop = first.loops.back();
  if (!loop.vectorize || loop.parallel || second.size() != size ||
      !std::equal(second.begin(), second.end() - 2, first.time.begin()))
    return false;
  if (loop.safe_length > 0 && second[size - 2] - first.time[size - 2] >= loop.safe_length * loop.step)
    return true;
  return std::pair(first.time.back(), a_writes) < std::pair(second.back(), b_writes);
}

bool Replay::conflict(const Instance& a, const Instance& b, int array) const {
  for (const Touch& x : facts_.at(a).touches) {
    for (const Touch& y : facts_.at(b).touches) {
      if (x.array == array && y.array == array && x.element == y.element && (x.writes || y.writes))
        return true;
    }
  }
  return false;
}

std::optional<Point> Replay::iteration_of(const Facts& facts, int loop) const {
  Point values;
  for (size_t k = 0; loop >= 0 && k < facts.loops.size(); ++k) {
    values.push_back(facts.time[2 * k + 1]);
    if (facts.loops[k].id == loop) return values;
  }
  return loop < 0 ? std::optional(values) : std::nullopt;
}

Replay::Outcome Replay::execute() const {
  Outcome outcome;
  const auto in_array = [&](int array, const Point& element) -> Value& {
    return outcome.memory.try_emplace({array, element}, Value{-1, element}).first->second;
  };
  struct Life {
    std::optional<Point> iteration;
    std::map<Point, Value> cells;
  };
  std::vector<Life> lives(buffers_.size());
  const auto copy = [&](size_t buffer, bool inward) {
    Life& life = lives[buffer];
    for (const auto& [place, element] : inward ? buffers_[buffer].in : buffers_[buffer].out) {
      if (!life.iteration || !std::equal(life.iteration->begin(), life.iteration->end(), place.begin()))
        continue;
      Value& cell =
          life.cells.try_emplace({place.begin() + std::ssize(*life.iteration), place.end()}, Value{-2, {}})
              .first->second;
      Value& home = in_array(buffers_[buffer].array, element);
      (inward ? cell : home) = inward ? home : cell;
    }
  };
  for (const Instance& instance : order_) {
    const Facts& facts = facts_.at(instance);
    std::vector<size_t> renewed;
    for (size_t k = 0; k < buffers_.size(); ++k) {
      if (iteration_of(facts, buffers_[k].loop) == lives[k].iteration) continue;
      copy(k, false);
      lives[k] = {iteration_of(facts, buffers_[k].loop)};
      renewed.push_back(k);
    }
    for (const size_t k : renewed) copy(k, true);
    for (const Touch& touch : facts.touches) {
      const auto cell = facts.cells.find(touch.access);
      Value& place =
          cell == facts.cells.end()
              ? in_array(touch.array, touch.element)
              : lives[cell->second.first].cells.try_emplace(cell->second.second, Value{-2, {}}).first->second;
      if (touch.writes) {
        place = instance;
      } else if (place.statement >= 0 || scop_.arrays[touch.array].declared_depth == 0) {
        outcome.seen[instance].emplace_back(touch.array, place);
      }
    }
  }
  for (size_t k = 0; k < buffers_.size(); ++k) copy(k, false);
  std::erase_if(outcome.memory, [&](const auto& entry) {
    return !scop_.arrays[entry.first.first].live_after || entry.second == Value{-1, entry.first.second};
  });
  return outcome;
}

std::vector<Point> Replay::cells_in_order(size_t buffer) const {
  std::vector<Point> cells;
  for (const Instance& instance : order_) {
    for (const auto& [access, cell] : facts_.at(instance).cells) {
      if (cell.first == buffer && std::ranges::count(cells, cell.second) == 0) cells.push_back(cell.second);
    }
  }
  return cells;
}

std::string Replay::difference_from(const Replay& original,
                                    const std::vector<PrivateVariable>& privates) const {
  const auto name = [&](const Instance& instance) {
    return instance_text(scop_.statements[instance.statement].name, instance.point);
  };
  if (order_.size() != original.order_.size() || facts_.size() != order_.size()) return "other instances run";
  for (size_t k = 1; k < order_.size(); ++k) {
    if (!runs_before(order_[k - 1], order_[k])) return name(order_[k]) + " has no time of its own";
  }
  const Outcome now = execute();
  const Outcome before = original.execute();
  for (const auto& [instance, values] : before.seen) {
    if (!now.seen.contains(instance) || now.seen.at(instance) != values)
      return name(instance) + " reads another value";
    for (const auto& [array, writer] : values) {
      if (writer.statement >= 0 && run_at_once(writer, instance, array))
        return name(instance) + " runs at once with " + name(writer);
    }
  }
  if (now.memory != before.memory) return "an array ends with other values";
  std::map<std::pair<int, Point>, std::vector<std::pair<Instance, bool>>> uses;
  for (const Instance& instance : original.order_) {
    for (const Touch& touch : original.facts_.at(instance).touches) {
      const auto is_moved = [&](const Copies& buffer) {
        return buffer.array == touch.array && buffer.loop < 0;
      };
      if (!scop_.arrays[touch.array].live_after || std::ranges::any_of(buffers_, is_moved) ||
          std::ranges::count(privates, touch.array, &PrivateVariable::array) > 0)
        continue;
      auto& earlier = uses[{touch.array, touch.element}];
      for (const auto& [other, wrote] : earlier) {
        if (other == instance || !(wrote || touch.writes)) continue;
        if (!runs_before(other, instance) || (run_at_once(other, instance, touch.array) &&
                                              !lanes_keep_order(other, wrote, instance, touch.writes))) {
          return name(other) + " no longer precedes " + name(instance);
        }
      }
      earlier.emplace_back(instance, touch.writes);
    }
  }
  return "";
}

}  // namespace polyplay
