#include "codegen/passes/storage.h"

#include <algorithm>
#include <optional>

#include "codegen/analysis/cell_positions.h"
#include "codegen/analysis/copy_loops.h"
#include "codegen/ir/instance.h"
#include "model/buffers.h"

namespace polyplay::codegen {

namespace {

void redirect(const Frame& frame, const BufferLayout& cells, const CellUse& use, Code& instance) {
  const Array& array = frame.scop.arrays[cells.array];
  if (array.is_scalar()) return keep_in(instance, *array.variable, cells.at(use.position));
  const AccessId id{instance.statement, use.access};
  Value cell = cells.at(use.position);
  const auto writes_there = [&](const auto& other) {
    return access_at(frame.scop, other.first).kind != Access::kRead &&
           have_one_text(frame.scop, id, other.first);
  };
  if (!cells.flags.empty() && std::ranges::any_of(cells.buffer->cells, writes_there)) {
    const Value flag = subscript(named(cells.flags), index(use.position));
    cell.operands[1] = binary(assignment(flag, number("1")), Op::kComma, index(use.position));
  }
  replace_parts(instance, {access_at(frame.scop, id).expr}, cell);
}

/// The copy statements of one buffer.
class Copier {
 public:
  Copier(Frame& frame, const BufferLayout& cells)
      : frame_(frame), cells_(cells), array_(frame.scop.arrays[cells.array]) {
    const Buffer& buffer = *cells.buffer;
    // A variable that the region declares has no value when the region starts.
    if (buffer.copy_in && (buffer.loop >= 0 || !frame.is_local(array_.variable)))
      in_.emplace(frame, cells, *buffer.copy_in);
    if (buffer.copy_out) out_.emplace(frame, cells, *buffer.copy_out);
    const bool is_fixed = std::ranges::none_of(frame.scop.arrays, [&](const Array& other) {
      return other.is_scalar() && other.variable == array_.variable;
    });
    if ((in_ || out_) && !array_.is_scalar() && !(is_fixed && is_subscripted_as_declared(array_)))
      start_ = frame.reserve(array_.variable->name + "_start");
  }

  /// What the copies and the array itself need at the region's start.
  void prepare(std::vector<Code>& declarations, std::vector<Code>& statements) const {
    const TypePtr pointer = pointer_to(cells_.type);
    if (!start_.empty())
      declarations.push_back(declaration(start_, pointer, cast(pointer, fragment(array_.address))));
    // Compilers warn of an array that nothing uses any longer.
    if (!in_ && !out_ && !array_.is_scalar() && frame_.has_guard &&
        frame_.visible(array_.variable->name) == array_.variable)
      statements.push_back(evaluation(cast(type_named("void"), named(array_.variable->name))));
  }

  std::vector<Code> at_start(const std::vector<Term>& times, int& next_symbol) const {
    std::vector<Code> all;
    const auto load = [&](const Term& position, const std::vector<Term>& subscripts) {
      return moving(cells_.at(position), element(subscripts), position);
    };
    if (in_) all = in_->at(times, load, next_symbol);
    if (cells_.flags.empty()) return all;
    const auto clear = [&](const Term& position, const std::vector<Term>&) {
      return moving(flag(position), number("0"), position);
    };
    std::ranges::move(out_->at(times, clear, next_symbol), std::back_inserter(all));
    return all;
  }

  std::vector<Code> at_end(const std::vector<Term>& times, int& next_symbol) const {
    const auto store = [&](const Term& position, const std::vector<Term>& subscripts) {
      Code code = moving(element(subscripts), cells_.at(position), position);
      return cells_.flags.empty() ? code
                                  : Code{.kind = Code::kIf, .body = {code}, .values = {flag(position)}};
    };
    return out_ ? out_->at(times, store, next_symbol) : std::vector<Code>();
  }

 private:
  Value flag(const Term& position) const { return subscript(named(cells_.flags), index(position)); }

  Code moving(Value to, Value from, const Term& position) const {
    Code code = evaluation(assignment(std::move(to), std::move(from)));
    code.cells = {{.buffer = cells_.number, .position = position}};
    return code;
  }

  Value element(const std::vector<Term>& subscripts) const {
    if (start_.empty()) {
      Value element = named(frame_.name_of(*array_.variable));
      for (const Term& term : subscripts) element = subscript(std::move(element), index(term));
      return element;
    }
    // The element exists, so its offset fits the type of an offset.
    const TypePtr wide = frame_.wide.as_type();
    Value offset =
        index(subscripts[0], subscripts.size() > 1 && frame_.dialect != Dialect::kPage ? wide : nullptr);
    for (size_t k = 1; k < subscripts.size(); ++k) {
      const Term row = value_for(array_.extents[k].value(), frame_.context, frame_.parameters);
      offset = binary(binary(std::move(offset), Op::kMultiply, index(row)), Op::kAdd, index(subscripts[k]));
    }
    return subscript(named(start_), std::move(offset));
  }

  const Frame& frame_;
  const BufferLayout& cells_;
  const Array& array_;
  std::optional<CopyLoops> in_;
  std::optional<CopyLoops> out_;
  std::string start_;  ///< A pointer to the first element, unless the array's own name can be subscripted.
};

/// Puts the copies in place of the scan's marks.
void place_copies(std::vector<Code>& list, const std::vector<Copier>& copiers, int& next_symbol) {
  std::vector<Code> all;
  for (Code& code : list) {
    place_copies(code.body, copiers, next_symbol);
    place_copies(code.otherwise, copiers, next_symbol);
    if (code.kind != Code::kCopyIn && code.kind != Code::kCopyOut) {
      all.push_back(std::move(code));
      continue;
    }
    const Copier& copier = copiers[code.cells[0].buffer];
    std::ranges::move(code.kind == Code::kCopyIn ? copier.at_start(code.times, next_symbol)
                                                 : copier.at_end(code.times, next_symbol),
                      std::back_inserter(all));
  }
  list = std::move(all);
}

/// Declares the buffer in the innermost marked loops that renew it. Returns whether other code uses it too.
bool declare_in_loops(const Frame& frame, const BufferLayout& cells, std::vector<Code>& list) {
  bool is_needed = false;
  for (Code& code : list) {
    const bool in_body = declare_in_loops(frame, cells, code.body);
    const bool holds_it = in_body && code.kind == Code::kFor && code.loop &&
                          (code.loop->parallel || code.loop->vectorize) &&
                          is_renewed_by(frame, *cells.buffer, *code.loop);
    if (holds_it) surround(code.body, cells.declarations());
    is_needed |= (in_body && !holds_it) || std::ranges::count(code.cells, cells.number, &CellUse::buffer) > 0;
    is_needed |= declare_in_loops(frame, cells, code.otherwise);
  }
  return is_needed;
}

}  // namespace

void lower_storage(Frame& frame, const std::vector<BufferLayout>& cells, Nest& nest) {
  Code loops = block(std::move(nest.code));
  loops.holds_counters = true;
  nest.code.clear();
  if (cells.empty()) return nest.code.push_back(std::move(loops));

  CellPositions positions(frame, cells);
  rewrite_inside_out(loops.body, [&](Code& code) {
    if (code.kind != Code::kInstance) return;
    code.cells = positions.of(code);
    code.times.clear();
    for (const CellUse& use : code.cells) redirect(frame, cells[use.buffer], use, code);
  });

  std::vector<Copier> copiers;
  copiers.reserve(cells.size());
  for (const BufferLayout& buffer : cells) copiers.emplace_back(frame, buffer);
  place_copies(loops.body, copiers, nest.next_symbol);
  for (const BufferLayout& buffer : cells) {
    const Copier& copier = copiers[buffer.number];
    if (buffer.buffer->loop < 0) {
      std::vector<Code> first = copier.at_start({}, nest.next_symbol);
      surround(loops.body, std::move(first), copier.at_end({}, nest.next_symbol));
    }
    if (declare_in_loops(frame, buffer, loops.body))
      std::ranges::move(buffer.declarations(), std::back_inserter(nest.code));
    nest.counts.push_back(buffer.extents());
  }
  std::vector<Code> statements;
  for (const Copier& copier : copiers) copier.prepare(nest.code, statements);
  std::ranges::move(statements, std::back_inserter(nest.code));
  nest.code.push_back(std::move(loops));
}

}  // namespace polyplay::codegen
