#include "transform/names.h"

#include <algorithm>

#include "transform/words.h"

namespace polyplay::transform {
namespace {

/// The loops of one tree that steps can name.
class Directory {
 public:
  struct Entry {
    const Node* node = nullptr;
    std::vector<const Loop*> around;

    const Loop& loop() const { return loop_of(*node); }
    bool is_inside(const Entry& other) const { return std::ranges::count(around, &other.loop()) > 0; }
  };
  using Matches = std::vector<const Entry*>;

  Directory(const Scop& scop, const Node& root, const std::map<int, LoopNotes>* notes)
      : scop_(scop), notes_(notes) {
    for_each_node(root, [&](const Node& node, const std::vector<const Loop*>& around) {
      if (!node.loop) return;
      for (size_t k = 0; k < around.size(); ++k) {
        if (k + around[k]->coalesced >= around.size()) {
          swallowed_[node.loop->name] = around[k]->coalesced_name;
          return;
        }
      }
      if (node.loop->coalesced > 0) swallowed_[node.loop->name] = node.loop->coalesced_name;
      entries_.push_back({&node, around});
    });
    for (const Entry& entry : entries_) {
      by_name_[name_of(entry.loop())].push_back(&entry);
      if (notes_ == nullptr) continue;
      for (const std::string& alias : notes_->at(entry.loop().id).aliases) {
        Matches& named = by_name_[alias];
        if (named.empty() || named.back() != &entry) named.push_back(&entry);
      }
    }
  }

  const std::vector<Entry>& entries() const { return entries_; }

  Matches matches(const std::string& word) const {
    std::vector<std::string> parts = split_at(word, '.');
    const std::vector<std::string> numbered = split_at(parts.back(), '@');
    parts.pop_back();
    Matches found = called(numbered[0]);
    for (const std::string& qualifier : parts) {
      const int statement = statement_called(scop_, qualifier);
      std::erase_if(found, [&](const Entry* entry) {
        if (statement >= 0) return !statements_under(*entry->node).contains(statement);
        return std::ranges::none_of(called(qualifier), [&](auto* outer) { return entry->is_inside(*outer); });
      });
    }
    if (numbered.size() > 1) {
      for (size_t k = 0; k < found.size(); ++k) {
        if (numbered.size() == 2 && numbered[1] == std::to_string(k + 1)) return {found[k]};
      }
      return {};
    }
    const auto aside = [&](const Entry* entry) { return notes_ && notes_->at(entry->loop().id).aside; };
    if (!std::ranges::all_of(found, aside)) std::erase_if(found, aside);
    return found;
  }

  std::string reference(const Entry& entry) const {
    const std::string& name = name_of(entry.loop());
    const auto names_it = [&](const std::string& word) { return matches(word) == Matches{&entry}; };
    if (names_it(name)) return name;
    for (const int statement : statements_under(*entry.node)) {
      std::string word = scop_.statements[statement].name + "." + name;
      if (names_it(word)) return word;
    }
    for (const Loop* outer : entry.around) {
      std::string word = name_of(*outer) + "." + name;
      if (names_it(word)) return word;
    }
    const Matches& all = called(name);
    return name + "@" + std::to_string(std::ranges::find(all, &entry) - all.begin() + 1);
  }

  std::vector<std::string> references(const Matches& some) const {
    std::vector<std::string> words;
    words.reserve(some.size());
    for (const Entry* entry : some) words.push_back(reference(*entry));
    return words;
  }

  [[noreturn]] void fail_unknown(const Step::Word& word) const {
    const std::vector<std::string> parts = split_at(word.text, '.');
    Matches all;
    for (const Entry& entry : entries_) all.push_back(&entry);
    std::vector<std::string> notes = suggestions(word.text, references(all), "The loops are");
    std::string message = "There is no loop " + backticked(word.text) + ".";
    if (parts.size() == 2 && statement_called(scop_, parts[0]) >= 0) {
      message = "There is no loop " + backticked(parts[1]) + " around " + backticked(parts[0]) + ".";
    } else if (parts.size() == 2 && called(parts[0]).empty()) {
      message = "There is no statement or loop " + backticked(parts[0]) + ".";
    } else if (statement_called(scop_, word.text) >= 0) {
      message = backticked(word.text) + " is a statement, and this step needs a loop.";
    }
    if (const auto whole = swallowed_.find(parts.back()); whole != swallowed_.end()) {
      message = backticked(whole->first) + " has been coalesced into " + backticked(whole->second) + ".";
    } else if (std::ranges::any_of(scop_.statements, &Statement::boxed)) {
      notes.emplace_back(
          "A loop that is not affine is part of one boxed statement, and steps cannot reach it.");
    }
    throw Error(Failure::kUsage, "unknown-loop", message, word.range, notes);
  }

 private:
  const Matches& called(const std::string& name) const {
    static const Matches none;
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? none : found->second;
  }

  const Scop& scop_;
  const std::map<int, LoopNotes>* notes_;
  std::vector<Entry> entries_;
  std::map<std::string, Matches> by_name_;
  std::map<std::string, std::string> swallowed_;  ///< A coalesced loop's name -> the name of the whole.
};

/// Of several copies of one loop, keeps those that share a nest with a choice for each other word.
void keep_nested(const Draft& draft, Directory::Matches& copies, const std::vector<Directory::Matches>& all) {
  const auto family = [&](const Directory::Entry* entry) { return draft.notes.at(entry->loop().id).family; };
  if (!std::ranges::all_of(copies, [&](auto* copy) { return family(copy) == family(copies[0]); })) return;
  Directory::Matches kept = copies;
  for (const Directory::Matches& others : all) {
    if (&others == &copies) continue;
    std::erase_if(kept, [&](auto* copy) {
      return std::ranges::none_of(others,
                                  [&](auto* o) { return o->is_inside(*copy) || copy->is_inside(*o); });
    });
  }
  if (!kept.empty()) copies = kept;
}

std::vector<const Leaf*> pieces_of(const Draft& draft, int statement) {
  std::vector<const Leaf*> leaves = leaves_under(draft.root());
  std::erase_if(leaves, [&](const Leaf* leaf) { return leaf->statement != statement; });
  return leaves;
}

std::string numbered_piece(const Draft& draft, const Leaf& leaf) {
  const std::vector<const Leaf*> pieces = pieces_of(draft, leaf.statement);
  return draft.scop().statements[leaf.statement].name + "@" +
         std::to_string(std::ranges::find(pieces, &leaf) - pieces.begin() + 1);
}

}  // namespace

std::string reference_to(const Draft& draft, const Leaf& leaf) {
  const bool is_whole = pieces_of(draft, leaf.statement).size() == 1;
  return is_whole ? draft.scop().statements[leaf.statement].name : numbered_piece(draft, leaf);
}

const std::string& name_of(const Loop& loop) { return loop.coalesced > 0 ? loop.coalesced_name : loop.name; }

void rename(Node& node, const std::string& name) {
  if (node.loop) (node.loop->coalesced > 0 ? node.loop->coalesced_name : node.loop->name) = name;
}

int statement_called(const Scop& scop, const std::string& name) {
  const auto found = std::ranges::find(scop.statements, name, &Statement::name);
  return found == scop.statements.end() ? -1 : static_cast<int>(found - scop.statements.begin());
}

std::vector<int> find_loops(const Draft& draft, const std::vector<Step::Word>& words) {
  const Directory directory(draft.scop(), draft.root(), &draft.notes);
  std::vector<Directory::Matches> choices;
  for (const Step::Word& word : words) {
    choices.push_back(directory.matches(word.text));
    if (choices.back().empty()) directory.fail_unknown(word);
  }
  std::vector<int> ids;
  for (size_t k = 0; k < words.size(); ++k) {
    if (choices[k].size() > 1) keep_nested(draft, choices[k], choices);
    if (choices[k].size() > 1) {
      throw Error(Failure::kUsage, "ambiguous-loop",
                  backticked(words[k].text) + " is ambiguous: it could be " +
                      listed(directory.references(choices[k]), "or") + ".",
                  words[k].range);
    }
    const int id = choices[k][0]->loop().id;
    if (std::ranges::count(ids, id) > 0) {
      throw Error(Failure::kUsage, "malformed-step",
                  "This step names the loop " + backticked(words[k].text) + " twice.", words[k].range);
    }
    ids.push_back(id);
  }
  return ids;
}

std::vector<const Leaf*> find_leaves(Draft& draft, const Step::Word& word) {
  const std::string name = word.text.substr(0, word.text.find('@'));
  if (const int statement = statement_called(draft.scop(), name); statement >= 0) {
    std::vector<const Leaf*> leaves = pieces_of(draft, statement);
    if (leaves.empty())
      throw Error(Failure::kUsage, "unknown-statement", backticked(name) + " never runs.", word.range);
    if (name == word.text) return leaves;
    for (const Leaf* leaf : leaves) {
      if (numbered_piece(draft, *leaf) == word.text) return {leaf};
    }
    throw Error(Failure::kUsage, "unknown-statement",
                "There is no " + backticked(word.text) + ": the last piece of " + backticked(name) + " is " +
                    backticked(numbered_piece(draft, *leaves.back())) + ".",
                word.range);
  }
  if (Directory(draft.scop(), draft.root(), &draft.notes).matches(word.text).empty()) {
    std::vector<std::string> names;
    for (const Statement& statement : draft.scop().statements) names.push_back(statement.name);
    throw Error(Failure::kUsage, "unknown-statement",
                "There is no statement or loop " + backticked(word.text) + ".", word.range,
                suggestions(word.text, names, "The statements are"));
  }
  return leaves_under(*draft.locate(find_loops(draft, {word})[0]).node);
}

std::string reference_to(const Draft& draft, int loop_id) {
  const Directory directory(draft.scop(), draft.root(), &draft.notes);
  for (const Directory::Entry& entry : directory.entries()) {
    if (entry.loop().id == loop_id) return directory.reference(entry);
  }
  return {};
}

std::string qualified_reference(const Draft& draft, int loop_id) {
  const Directory directory(draft.scop(), draft.root(), &draft.notes);
  const auto entry =
      std::ranges::find(directory.entries(), loop_id, [](const auto& e) { return e.loop().id; });
  const int statement = leaves_under(*entry->node).at(0)->statement;
  const std::string word = draft.scop().statements[statement].name + "." + name_of(entry->loop()) + "@";
  size_t number = 1;
  while (directory.matches(word + std::to_string(number)).at(0) != &*entry) ++number;
  return word + std::to_string(number);
}

std::string fresh_name(const Draft& draft, const std::string& wish, const std::vector<const Loop*>& around,
                       const Node& inside) {
  std::set<std::string> used;
  const auto add = [&](const Loop& loop) { used.insert({loop.name, loop.coalesced_name}); };
  for (const Loop* loop : around) add(*loop);
  for_each_node(inside, [&](const Node& node, const std::vector<const Loop*>&) {
    if (node.loop) add(*node.loop);
    if (node.loop && node.loop->tile) used.insert(node.loop->tile->size_name);
  });
  for (const Parameter& parameter : draft.scop().parameters) used.insert(parameter.name);
  std::string name = wish;
  for (int number = 2; used.contains(name) || draft.subject->taken_names.contains(name); ++number) {
    name = wish + std::to_string(number);
  }
  return name;
}

}  // namespace polyplay::transform

namespace polyplay {

using namespace transform;

std::map<int, std::string> loop_references(const Scop& scop, const Node& root) {
  const Directory directory(scop, root, nullptr);
  std::map<int, std::string> references;
  for (const Directory::Entry& entry : directory.entries()) {
    const std::string word = directory.reference(entry);
    const Node* member = entry.node;
    for (int left = entry.loop().coalesced; left > 0; --left, member = &member->children.at(0)) {
      references[loop_of(*member).id] = word;
    }
    references[loop_of(*member).id] = word;
  }
  return references;
}

}  // namespace polyplay
