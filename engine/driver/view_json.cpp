#include "driver/view_json.h"

#include "driver/region_json.h"

namespace polyplay {
namespace {

void write(std::string& out, long long number) { out += std::to_string(number); }

template <class Items, class Write>
void write_each(std::string& out, const Items& items, const Write& write_item) {
  out += '[';
  for (const auto& item : items) {
    if (out.back() != '[') out += ',';
    write_item(item);
  }
  out += ']';
}

template <class Item>
void write(std::string& out, const std::vector<Item>& items) {
  write_each(out, items, [&](const Item& item) { write(out, item); });
}

/// Writes points in their original order of execution, which is how the protocol numbers them.
class PlotWriter {
 public:
  explicit PlotWriter(const Plot& plot) : plot_(plot), in_order_(plot.instances.size()) {
    for (size_t k = 0; k < in_order_.size(); ++k) in_order_[plot.before.time[k]] = k;
  }

  /// Adds the long lists to `head`, an object with the short fields.
  std::string text(const Json& head) {
    out_ = head.dump(-1, ' ', false, Json::error_handler_t::replace);
    out_.pop_back();
    by_point(",\"statement\":", [&](size_t k) { write(out_, plot_.instances.statement(k)); });
    by_point(",\"iterators\":", [&](size_t k) { write(out_, plot_.instances.iterators(k)); });
    layout(",\"before\":", plot_.before);
    layout(",\"after\":", plot_.after);
    by_arrow(",\"arrows\":{\"source\":",
             [&](const Plot::Arrow& arrow) { write(out_, plot_.before.time[arrow.source]); });
    by_arrow(",\"sink\":", [&](const Plot::Arrow& arrow) { write(out_, plot_.before.time[arrow.sink]); });
    by_arrow(",\"dependence\":", [&](const Plot::Arrow& arrow) { write(out_, arrow.dependence); });
    by_arrow(",\"violated\":", [&](const Plot::Arrow& arrow) { out_ += arrow.violated ? "true" : "false"; });
    touches("},\"touches\":", plot_.touches);
    if (!plot_.cells.empty()) touches(",\"cells\":", plot_.cells);
    return out_ + "}";
  }

 private:
  template <class Write>
  void by_point(const char* key, const Write& write_item) {
    write_each(out_ += key, in_order_, write_item);
  }

  template <class Write>
  void by_arrow(const char* key, const Write& write_item) {
    write_each(out_ += key, plot_.arrows, write_item);
  }

  void touches(const char* key, const std::vector<std::vector<Plot::Touch>>& lists) {
    by_point(key, [&](size_t k) {
      write_each(out_, lists[k], [&](const Plot::Touch& touch) {
        Point row = {touch.array, touch.writes ? 1 : 0};
        row.insert(row.end(), touch.element.begin(), touch.element.end());
        write(out_, row);
      });
    });
  }

  void layout(const char* key, const Layout& layout) {
    write(out_.append(key).append("{\"nests\":"), layout.nests);
    by_point(",\"nest\":", [&](size_t k) { write(out_, layout.nest[k]); });
    by_point(",\"values\":", [&](size_t k) { write(out_, layout.values[k]); });
    by_point(",\"time\":", [&](size_t k) { write(out_, layout.time[k]); });
    by_point(",\"front\":", [&](size_t k) { write(out_, layout.front[k]); });
    if (!layout.misses.empty()) by_point(",\"misses\":", [&](size_t k) { write(out_, layout.misses[k]); });
    out_ += '}';
  }

  const Plot& plot_;
  std::vector<size_t> in_order_;
  std::string out_;
};

Json array_boxes(const Scop& scop, const Plot& plot) {
  const std::vector<Box> boxes = touched_boxes(scop, plot);
  Json list = Json::array();
  for (size_t array = 0; array < boxes.size(); ++array) {
    Json& entry = list.emplace_back();
    entry["name"] = scop.arrays[array].name;
    entry["lower"] = boxes[array].lower;
    entry["upper"] = boxes[array].upper;
  }
  return list;
}

}  // namespace

const char* purpose_name(const Buffer& buffer) {
  constexpr const char* kPurposes[] = {"expanded", "contracted", "packed", "private"};
  return kPurposes[buffer.purpose];
}

std::string plot_text(const Scop& scop, const std::vector<Buffer>& buffers, const Plot& plot) {
  Json head;
  const std::vector<Box> boxes = touched_boxes(buffers, plot);
  for (size_t k = 0; k < boxes.size(); ++k) {
    Json& entry = head["buffers"].emplace_back();
    entry["array"] = buffers[k].array;
    entry["purpose"] = purpose_name(buffers[k]);
    entry["lower"] = boxes[k].lower;
    entry["upper"] = boxes[k].upper;
  }
  head["parameters"] = to_json(plot.parameters);
  head["valid"] = plot.valid;
  head["arrays"] = array_boxes(scop, plot);
  head["counts"] = Json::array();
  for (const std::optional<long long>& count : plot.instances.counts())
    head["counts"].push_back(count ? Json(*count) : Json());
  if (plot.witness) {
    head["witness"]["source"] = plot.before.time[plot.witness->source];
    head["witness"]["sink"] = plot.before.time[plot.witness->sink];
  }
  if (!plot.omitted.empty()) head["omitted"] = plot.omitted;
  return PlotWriter(plot).text(head);
}

Json to_json(const std::vector<Described>& described) {
  Json list = Json::array();
  for (const Described& object : described) {
    Json& entry = list.emplace_back();
    entry["tuple"] = object.tuple;
    if (!object.formula.empty()) entry["formula"] = object.formula;
    entry["parts"] = Json::array();
    for (const Polyhedron& polyhedron : object.parts) {
      Json& part = entry["parts"].emplace_back();
      part["columns"] = polyhedron.columns;
      part["rows"] = Json::array();
      for (const Constraint& constraint : polyhedron.rows) {
        Json& row = part["rows"].emplace_back();
        row["equality"] = constraint.equality;
        row["coefficients"] = constraint.coefficients;
      }
      part["inequalities"] = polyhedron.inequalities;
    }
  }
  return list;
}

Json to_json(const Counterexample& example) {
  Json json;
  json["parameters"] = to_json(example.parameters);
  json["point"] = example.point;
  json["onlyIn"] = example.in_attempt ? "attempt" : "expected";
  return json;
}

}  // namespace polyplay
