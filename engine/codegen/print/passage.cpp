#include "codegen/print/passage.h"

#include <algorithm>

#include "codegen/print/lines.h"

namespace polyplay::codegen {

Passage Passage::statement(std::string text) { return {{{{std::move(text)}}}, 1}; }

Passage Passage::verbatim(const std::string& text) {
  Passage passage{{}, 2};
  bool continued = false;
  for (std::string& line : lines_of(text)) {
    const bool flush_left = continued || line.starts_with('#');
    continued = line.ends_with('\\');
    passage.lines.push_back({{std::move(line)}, 0, flush_left});
  }
  return passage;
}

Passage Passage::headed(CodeLine header, Passage body, bool braces) {
  braces |= body.needs_braces();
  const int loop = header.loop;
  if (braces) header.text += header.text.empty() ? "{" : " {";
  Passage passage{{{std::move(header)}}, 1, {}, !braces && body.takes_else};
  for (Line& line : body.lines) {
    ++line.depth;
    passage.lines.push_back(std::move(line));
  }
  if (braces) passage.lines.push_back({{"}", -1, loop}});
  return passage;
}

Passage Passage::if_else(const std::string& condition, Passage then, Passage otherwise) {
  if (otherwise.lines.empty()) {
    // Compilers warn of an `else` whose `if` is the unbraced body of another.
    bool braces = false;
    for (const Line& line : then.lines)
      braces |= line.text.starts_with("else") || line.text.starts_with("} else");
    Passage passage = headed({"if (" + condition + ")"}, std::move(then), braces);
    passage.takes_else = true;
    return passage;
  }
  const bool chained = !otherwise.needs_braces() && otherwise.lines[0].text.starts_with("if (");
  const bool braces = then.needs_braces() || then.lines.size() > 1 || then.takes_else ||
                      (chained ? otherwise.lines[0].text.ends_with('{') : otherwise.lines.size() > 1);
  Passage passage = headed({"if (" + condition + ")"}, std::move(then), braces);
  if (chained) {
    otherwise.lines[0].text.insert(0, "else ");
  } else {
    otherwise = headed({"else"}, std::move(otherwise), braces);
  }
  if (braces) {
    passage.lines.pop_back();
    otherwise.lines[0].text.insert(0, "} ");
  }
  passage.extend(std::move(otherwise));
  passage.statements = 1;
  return passage;
}

void Passage::put_comment(const std::string& comment) {
  const Passage own = verbatim(comment);
  lines.insert(lines.begin(), own.lines.begin(), own.lines.end());
}

bool Passage::clashes_with(const Passage& other) const {
  return std::ranges::any_of(other.declared,
                             [&](const std::string& name) { return declared.contains(name); });
}

void Passage::directive(std::string text) { lines.push_back({{std::move(text)}, 0, true}); }

void Passage::extend(Passage next) {
  if (next.lines.empty()) return;
  lines.insert(lines.end(), std::make_move_iterator(next.lines.begin()),
               std::make_move_iterator(next.lines.end()));
  statements += next.statements;
  declared.merge(next.declared);
  takes_else = next.takes_else;
}

void Passage::append(Passage next) {
  extend(next.declared.empty() ? std::move(next) : std::move(next).in_braces());
}

Passage Passage::in_braces() && { return headed({}, std::move(*this), true); }

}  // namespace polyplay::codegen
