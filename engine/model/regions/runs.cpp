#include "model/regions/runs.h"

#include <algorithm>

#include "frontend/words.h"

namespace polyplay::model {
namespace {

Diagnostic stop(std::string code, std::string message, SourceRange range) {
  return {Severity::kError, std::move(code), std::move(message), range, {}};
}

Diagnostic entering(SourceRange jump) {
  return stop("jump", "This jump enters the loops from outside.", jump);
}

const Obstacle* first_kept_in(const Program& program, const Construct& construct) {
  const auto kept = std::ranges::upper_bound(program.kept, construct.range.begin, {},
                                             [](const Obstacle& one) { return one.range.end; });
  return kept != program.kept.end() && kept->range.overlaps(construct.range) ? &*kept : nullptr;
}

bool holds_loop(const Construct& construct) {
  return construct.header >= 0 || std::ranges::any_of(construct.children, holds_loop);
}

}  // namespace

JumpSources find_jump_sources(const Function& function) {
  JumpSources sources;
  const auto visit = [&](const auto& self, const Construct& construct) -> void {
    for (const Construct& child : construct.children) self(self, child);
    if (construct.kind != Construct::kJump && construct.kind != Construct::kSwitch) return;
    for (const BlockId target : function.blocks[construct.entry].terminator.targets)
      sources.emplace(target, construct.range);
  };
  visit(visit, function.body);
  return sources;
}

Siblings::Siblings(const Program& program, const Function& function, const JumpSources& sources,
                   const Construct& parent)
    : program_(program),
      function_(function),
      parent_(parent),
      jumps_(parent.children.size()),
      arrivals_(parent.children.size()) {
  for (int child = 0; child < std::ssize(parent.children); ++child) collect(parent.children[child], child);
  for (const auto& [block, child] : child_of_) {
    for (auto [source, end] = sources.equal_range(block); source != end; ++source) {
      if (!parent.children[child].range.contains(source->second))
        arrivals_[child].push_back({source->second, block});
    }
  }
}

void Siblings::collect(const Construct& construct, int child) {
  child_of_[construct.entry] = child;
  if (construct.header >= 0) child_of_[construct.header] = child;
  for (const Construct& inner : construct.children) {
    child_of_.emplace(inner.exit, child);
    // Where `continue` leads.
    const std::vector<BlockId>& next = function_.blocks[inner.exit].terminator.targets;
    if ((construct.kind == Construct::kFor || construct.kind == Construct::kDo) && !next.empty())
      child_of_[next[0]] = child;
    collect(inner, child);
  }
  if (&construct == &parent_.children[child]) child_of_.erase(construct.exit);
  if (construct.kind != Construct::kJump && construct.kind != Construct::kReturn) return;
  const Terminator& end = function_.blocks[construct.entry].terminator;
  if (end.targets.empty()) return;
  const bool has_value = construct.kind == Construct::kReturn &&
                         (end.value || !function_.blocks[construct.entry].instructions.empty());
  jumps_[child].push_back({construct.range, end.targets[0], has_value});
}

BlockId Siblings::skip_empty(BlockId block) const {
  for (size_t hops = 0; hops < function_.blocks.size(); ++hops) {
    const Block& here = function_.blocks[block];
    const bool goes_on = here.terminator.kind == Terminator::kJump ||
                         (here.terminator.kind == Terminator::kReturn && !here.terminator.value);
    if (!here.instructions.empty() || !goes_on) break;
    block = here.terminator.targets[0];
  }
  return block;
}

std::optional<Diagnostic> Siblings::obstacle_in(const Construct& construct) const {
  if (construct.unread) return *construct.unread;
  if (construct.kind == Construct::kDeclaration) {
    const std::vector<Instruction>& instructions = function_.blocks[construct.entry].instructions;
    const auto is_local = [](const Instruction& one) {
      return one.declares == nullptr || one.declares->storage == Variable::kLocal;
    };
    const Words words(program_.sources.text(construct.range));
    const auto brace = std::ranges::find(words.tokens(), "{", &frontend::Token::text);
    // In C++ a brace may start an initialiser, and the front end has refused the definitions of types.
    const bool defines_type = program_.form != InputForm::kCpp &&
                              brace < std::ranges::find(words.tokens(), "=", &frontend::Token::text);
    if (instructions.empty() || defines_type || !std::ranges::all_of(instructions, is_local)) {
      return stop("declaration", "A region cannot declare a type, a function or a `static` variable.",
                  construct.range);
    }
  }
  for (const Construct& child : construct.children) {
    if (std::optional<Diagnostic> found = obstacle_in(child)) return found;
  }
  return std::nullopt;
}

std::optional<Diagnostic> Siblings::obstacle(size_t index) const {
  if (const Obstacle* kept = first_kept_in(program_, parent_.children[index])) return kept->why;
  return obstacle_in(parent_.children[index]);
}

size_t Siblings::closed_end(size_t first, size_t last, std::optional<Diagnostic>& why) const {
  const std::vector<Construct>& children = parent_.children;
  size_t end = first + 1;
  for (size_t child = first; child < end; ++child) {
    if (end > last) {
      why = stop("jump", "A jump leads from here to outside the region.", children[first].range);
      return 0;
    }
    why = obstacle(child);
    if (why) return 0;
    // Statements that come from one use of a macro cannot be parted.
    if (child + 1 < children.size() && children[child + 1].range.begin < children[child].range.end)
      end = std::max(end, child + 2);
    for (const Jump& jump : jumps_[child]) {
      const auto target = child_of_.find(jump.to);
      if (target == child_of_.end() || target->second < static_cast<int>(first) ||
          target->second >= static_cast<int>(last)) {
        if (!ends_like(jump, last)) {
          why = stop("jump",
                     jump.has_value ? "This `return` leaves early with a value."
                                    : "This jump skips code that follows the region.",
                     jump.from);
          return 0;
        }
        end = std::max(end, last);
      } else {
        const bool is_to_start =
            jump.to == children[target->second].entry && target->second > static_cast<int>(child);
        end = std::max<size_t>(end, target->second + (is_to_start ? 0 : 1));
      }
    }
    for (const Jump& jump : arrivals_[child]) {
      const auto from = std::ranges::find_if(
          children, [&](const Construct& other) { return other.range.contains(jump.from); });
      const auto source = static_cast<size_t>(from - children.begin());
      if (source >= first && source < last) {
        end = std::max(end, source + 1);
      } else if (jump.to != children[first].entry) {
        why = entering(jump.from);
        return 0;
      }
    }
  }
  return end;
}

std::optional<Diagnostic> Siblings::way_in(size_t index, size_t first, size_t last) const {
  const Run run = Run(parent_.children).subspan(first, last - first);
  for (const Jump& jump : arrivals_[index]) {
    if (std::ranges::none_of(run, [&](const Construct& child) { return child.range.contains(jump.from); }))
      return entering(jump.from);
  }
  return std::nullopt;
}

/// Whether the jump goes where control would go after the children up to `last`.
bool Siblings::ends_like(const Jump& jump, size_t last) const {
  const BlockId exit = parent_.children[last - 1].exit;
  return !jump.has_value &&
         (jump.to == exit || (jump.to == function_.exit && skip_empty(exit) == function_.exit));
}

bool Siblings::has_loop(size_t first, size_t last) const {
  for (size_t child = first; child < last; ++child) {
    const auto goes_back = [&](const Jump& jump) {
      const auto target = child_of_.find(jump.to);
      return target != child_of_.end() && target->second >= static_cast<int>(first) &&
             target->second <= static_cast<int>(child);
    };
    if (holds_loop(parent_.children[child]) || std::ranges::any_of(jumps_[child], goes_back)) return true;
  }
  return false;
}

bool Siblings::is_inert(size_t index) const {
  const Construct& construct = parent_.children[index];
  if (construct.unread && !holds_loop(construct)) return true;
  if (construct.children.empty() && first_kept_in(program_, construct)) return true;
  if (construct.kind != Construct::kDeclaration) return false;
  return obstacle(index) ||
         std::ranges::all_of(function_.blocks[construct.entry].instructions, [](const Instruction& one) {
           return !one.effect || (one.declares != nullptr && one.declares->type->kind == Type::kArray);
         });
}

SourceRange Siblings::text_of(size_t first, size_t last) const {
  const std::vector<Construct>& children = parent_.children;
  SourceRange range = join(children[first].range, children[last - 1].range);
  const auto is_outside = [&](const Jump& jump) { return !range.contains(jump.from) || jump.from == range; };
  const bool shares_macro =
      (first > 0 && children[first - 1].range.end > range.begin) ||
      (!children[first].spelled && parent_.range.begin >= range.begin && &parent_ != &function_.body);
  if (range.file != program_.c_file || shares_macro) {
    throw Error(Failure::kInput, "macro",
                "These statements come from a macro or a header, and cannot be replaced.", range);
  }
  if (program_.parts_a_tie(range)) {
    throw Error(Failure::kInput, "directive",
                "A preprocessing directive ties these statements to their neighbours.");
  }
  // Code outside may still jump to the region's start, so its labels stay in place.
  const int labels_end = children[first].labels_end;
  if (labels_end == 0 || std::ranges::none_of(arrivals_[first], is_outside)) return range;
  if (labels_end < 0) {
    throw Error(Failure::kInput, "macro",
                "A macro gives this statement together with a label that other code jumps to.",
                children[first].range);
  }
  range.begin = labels_end;
  range.begin += Words(program_.sources.text(range)).tokens()[0].range.begin;
  return range;
}

}  // namespace polyplay::model
