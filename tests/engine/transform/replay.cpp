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
    for (const Access& access : scop.statements[statement].accesses) {
      each(access.relation, [&](Facts& facts, const Point& element) {
        facts.touches.push_back({access.array, element, access.kind != Access::kRead});
      });
    }
    for (const Buffer& buffer : schedule.buffers) {
      for (const auto& [id, cell] : buffer.cells) {
        if (id.statement == statement)
          each(cell, [&](Facts& facts, const Point& index) { facts.cells[buffer.array] = index; });
      }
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

std::map<Instance, std::vector<Instance>> Replay::writers_seen() const {
  std::map<std::pair<int, Point>, Instance> last;
  std::map<Instance, std::vector<Instance>> seen;
  for (const Instance& instance : order_) {
    const Facts& facts = facts_.at(instance);
    for (const Touch& touch : facts.touches) {
      const auto cell = facts.cells.find(touch.array);
      const std::pair place(touch.array, cell == facts.cells.end() ? touch.element : cell->second);
      if (touch.writes) {
        last[place] = instance;
      } else {
        seen[instance].push_back(last.contains(place) ? last[place] : Instance{-1, {}});
      }
    }
  }
  return seen;
}

std::string Replay::difference_from(const Replay& original) const {
  const auto name = [&](const Instance& instance) {
    return instance_text(scop_.statements[instance.statement].name, instance.point);
  };
  if (order_.size() != original.order_.size() || facts_.size() != order_.size()) return "other instances run";
  for (size_t k = 1; k < order_.size(); ++k) {
    if (!runs_before(order_[k - 1], order_[k])) return name(order_[k]) + " has no time of its own";
  }
  const auto seen = writers_seen();
  for (const auto& [instance, writers] : original.writers_seen()) {
    if (!seen.contains(instance) || seen.at(instance) != writers)
      return name(instance) + " reads another value";
  }
  std::map<std::pair<int, Point>, std::vector<std::pair<Instance, bool>>> uses;
  for (const Instance& instance : original.order_) {
    for (const Touch& touch : original.facts_.at(instance).touches) {
      if (!scop_.arrays[touch.array].live_after || facts_.at(instance).cells.contains(touch.array)) continue;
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
