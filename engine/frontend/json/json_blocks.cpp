// Takes the cfg form out of SSA: every PHI and `let` is a variable of the function, and a PHI is assigned
// on each edge into its block. A block's label goes on an empty statement, so that it names no statement.
#include <map>

#include "frontend/c/library.h"
#include "frontend/json/json_bodies.h"
#include "program/operators.h"

namespace polyplay::frontend {
namespace {

/// One PHI's assignment on one edge.
struct Copy {
  const JsonValue* phi = nullptr;
  const JsonValue* value = nullptr;
  std::vector<size_t> reads;  ///< The other copies whose targets `value` mentions.
  int readers = 0;            ///< Copies still to be made that mention this target.
};

class BlockPrinter {
 public:
  BlockPrinter(const JsonValue& blocks, CWriter& out) : blocks_(blocks.as_array()), out_(out) {
    if (blocks_.empty()) blocks.fail("must hold at least one block");
  }

  void run() {
    std::set<std::string> taken;
    for (const JsonValue& block : blocks_) {
      block.allow_keys({"label", "phis", "body", "goto", "if", "then", "else", "switch", "cases", "default",
                        "return", "unreachable", "source"});
      const JsonValue& label = block.at("label");
      if (!targets_.emplace(label.as_string(), Target{&block}).second)
        label.fail("is the label of another block too");
      for (const JsonValue& item : block.list("body")) {
        if (const JsonValue* name = item.find("name")) taken.insert(name->as_string());
      }
    }
    if (!blocks_[0].list("phis").empty())
      blocks_[0].at("phis").fail("cannot be in the first block, where no edge gives them a value");
    for (const JsonValue& block : blocks_) {
      const std::string& label = block.at("label").text;
      targets_[label].c_label = c_label(label, taken);
      declare_variables(block);
    }
    for (const JsonValue& block : blocks_) print_block(block);
  }

 private:
  struct Target {
    const JsonValue* block = nullptr;
    std::string c_label;
    std::map<std::string, std::vector<Copy>> copies;  ///< By the predecessor's label.
  };

  static std::string c_label(std::string label, std::set<std::string>& taken) {
    for (char& c : label) c = is_c_name(std::string{'_', c}) ? c : '_';
    if (!is_c_name(label) || !library_header(label).empty()) label.insert(0, "block_");
    while (!taken.insert(label).second) label += "_" + std::to_string(taken.size());
    return label;
  }

  Target& target(const JsonValue& label, const std::string& text) {
    const auto found = targets_.find(text);
    if (found == targets_.end()) label.fail("names no block");
    return found->second;
  }

  void declare(const JsonValue& object, std::string_view key) {
    out_.line();
    out_.derive(object, [&] {
      out_.variable(object, key, "double");
      out_.write(";");
    });
  }

  void declare_variables(const JsonValue& block) {
    Target& self = targets_[block.at("label").text];
    for (const JsonValue& phi : block.list("phis")) {
      phi.allow_keys({"name", "type", "from", "source"});
      phi.at("type");
      declare(phi, "name");
      for (const JsonValue& value : phi.at("from").as_object()) {
        target(value, value.key());
        self.copies[value.key()].push_back({&phi, &value});
      }
    }
    for (const JsonValue& item : block.list("body")) {
      if (!item.find("let")) continue;
      item.allow_keys({"let", "type", "shape", "value", "name", "source"});
      declare(item, "let");
    }
  }

  void print_block(const JsonValue& block) {
    out_.line();
    out_.derive(block, [&] {
      out_.write(targets_[block.at("label").text].c_label + ":;");
      for (const JsonValue& item : block.list("body")) {
        const bool is_let = item.find("let");
        if (is_let && !item.find("value")) continue;
        out_.line();
        out_.derive(item, [&] { is_let ? print_let(item) : out_.statement(item); });
      }
      print_way_out(block);
    });
  }

  void print_let(const JsonValue& item) {
    if (const JsonValue* label = item.find("name")) {
      out_.name(*label);
      out_.write(": ");
    }
    out_.name(item.at("let"));
    out_.write(" = ");
    out_.expression(item.at("value"), kAssignment, out_.is_real(item.find("type"), "double"));
    out_.write(";");
  }

  void print_way_out(const JsonValue& block) {
    const JsonValue* way = nullptr;
    for (const char* key : {"goto", "if", "switch", "return", "unreachable"}) {
      const JsonValue* given = block.find(key);
      if (given && way) given->fail("cannot stand with `" + way->key() + "`; a block has one way out");
      if (given) way = given;
    }
    if (!way) block.fail("needs a way out: `goto`, `if`, `switch`, `return` or `unreachable`");
    const std::string& kind = way->key();
    if (kind == "goto") return print_edge(block, *way);
    if (kind == "unreachable") {
      if (!way->as_boolean()) way->fail("must be true");
      return out_.line("__builtin_unreachable();");
    }
    if (kind == "return") {
      out_.line(way->kind == JsonValue::kNull ? "return" : "return ");
      if (way->kind != JsonValue::kNull) out_.returned_value(*way);
      return out_.write(";");
    }
    out_.line(kind + " (");
    out_.expression(*way, kComma);
    out_.write(")");
    if (kind == "switch") return print_cases(block);
    print_braced_edge(block, block.at("then"));
    out_.write(" else");
    print_braced_edge(block, block.at("else"));
  }

  void print_cases(const JsonValue& block) {
    out_.open_block();
    for (const JsonValue& choice : block.at("cases").as_array()) {
      choice.allow_keys({"case", "goto"});
      out_.line("case ");
      out_.expression(choice.at("case"), kConditional);
      out_.write(":");
      print_braced_edge(block, choice.at("goto"));
    }
    out_.line("default:");
    print_braced_edge(block, block.at("default"));
    out_.close_block();
  }

  void print_braced_edge(const JsonValue& from, const JsonValue& label) {
    out_.open_block();
    print_edge(from, label);
    out_.close_block();
  }

  void print_edge(const JsonValue& from, const JsonValue& label) {
    Target& to = target(label, label.as_string());
    const std::string& predecessor = from.at("label").text;
    const std::vector<Copy>& copies = to.copies[predecessor];
    if (copies.size() < to.block->list("phis").size()) {
      for (const JsonValue& phi : to.block->list("phis")) phi.at("from").at(predecessor);
    }
    print_copies(copies);
    out_.line("goto " + to.c_label + ";");
  }

  /// The copies happen at once. So each is made after those that read its target, and the ones left over,
  /// which read each other's, go through temporaries.
  void print_copies(std::vector<Copy> copies) {
    std::erase_if(copies, [](const Copy& copy) {
      return copy.value->kind == JsonValue::kNull || copy.value->text == copy.phi->at("name").text;
    });
    std::map<std::string, size_t> by_target;
    for (size_t k = 0; k < copies.size(); ++k) by_target[copies[k].phi->at("name").text] = k;
    for (size_t k = 0; k < copies.size(); ++k) {
      for (const std::string& name : checked_piece(*copies[k].value, Piece::kExpression).names) {
        const auto read = by_target.find(name);
        if (read == by_target.end() || read->second == k) continue;
        copies[k].reads.push_back(read->second);
        ++copies[read->second].readers;
      }
    }
    std::set<size_t> ready;
    for (size_t k = 0; k < copies.size(); ++k) {
      if (copies[k].readers == 0) ready.insert(k);
    }
    while (!ready.empty()) {
      const Copy& copy = copies[ready.extract(ready.begin()).value()];
      print_copy(copy, [&] { out_.name(copy.phi->at("name")); });
      for (const size_t read : copy.reads) {
        if (--copies[read].readers == 0) ready.insert(read);
      }
    }
    std::erase_if(copies, [](const Copy& copy) { return copy.readers == 0; });
    if (!copies.empty()) print_cycles(copies);
  }

  void print_cycles(const std::vector<Copy>& copies) {
    if (suffix_.empty()) suffix_ = out_.unused_name("_new");
    out_.line();
    out_.open_block();
    for (const Copy& copy : copies) {
      const std::string temporary = copy.phi->at("name").text + suffix_;
      print_copy(copy, [&] { out_.typed(copy.phi->find("type"), "", [&] { out_.write(temporary); }); });
    }
    for (const Copy& copy : copies) {
      out_.line();
      out_.derive(*copy.phi, [&] {
        out_.name(copy.phi->at("name"));
        out_.write(" = " + copy.phi->at("name").text + suffix_ + ";");
      });
    }
    out_.close_block();
  }

  void print_copy(const Copy& copy, const std::function<void()>& print_target) {
    out_.line();
    out_.derive(*copy.phi, [&] {
      print_target();
      out_.write(" = ");
      out_.expression(*copy.value, kAssignment, out_.is_real(copy.phi->find("type"), "double"));
      out_.write(";");
    });
  }

  const std::vector<JsonValue>& blocks_;
  CWriter& out_;
  std::map<std::string, Target> targets_;
  std::string suffix_;  ///< Makes a temporary's name from a PHI's.
};

}  // namespace

void print_blocks(const JsonValue& blocks, CWriter& out) { BlockPrinter(blocks, out).run(); }

}  // namespace polyplay::frontend
