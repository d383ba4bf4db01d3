#include "codegen/vectors/versions.h"

#include <algorithm>
#include <bit>

#include "codegen/analysis/footprint.h"
#include "codegen/ir/instance.h"
#include "dependence/private_buffers.h"

namespace polyplay::codegen {

namespace {

/// No machine has narrower vectors, so fewer lanes than fill one run as scalars.
constexpr int kNarrowestVectorBits = 128;

int power_of_two_below(Wide number) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(number)));
}

void substitute_all(std::vector<Code>& list, int variable, const Term& value) {
  rewrite_inside_out(list, [&](Code& code) {
    for (Term* term : {&code.value, &code.step, &code.known}) *term = replaced(*term, variable, value);
    if (code.last) code.last = replaced(*code.last, variable, value);
    substitute(code, variable, value);
  });
}

/// The lanes that all loops of lanes in some code have.
struct CommonLanes {
  Term first;
  Term last;
  Wide stride = 1;        ///< Negative if they count down.
  bool are_all = true;    ///< No loop has others.
  bool fit_width = true;  ///< No loop has more than `width`.
  int width = 0;          ///< Loop::lanes.
  int widest_bits = 8;    ///< Of any value in their statements.

  Term at(const Term& position) const { return first + constant(stride) * position; }

  /// The distances from each bound on the first lane to each on the last.
  std::vector<Term> spans() const {
    std::vector<Term> all;
    for (const Term& from : parts_of(stride > 0 ? Term::kMax : Term::kMin, first)) {
      for (const Term& to : parts_of(stride > 0 ? Term::kMin : Term::kMax, last))
        all.push_back(stride > 0 ? to - from : from - to);
    }
    return all;
  }
};

class Versioner {
 public:
  explicit Versioner(VectorContext& context) : context_(context), scop_(context.frame.scop) {}

  void visit(std::vector<Code>& list) {
    for (Code& code : list) {
      if (const std::optional<CommonLanes> lanes = common_lanes(code)) {
        code = versions_of(code, *lanes);
      } else {
        visit(code.body);
        visit(code.otherwise);
      }
    }
  }

  std::map<int, Diagnostic> warnings;  ///< By loop id.

 private:
  static bool runs_lanes(const Code& code) {
    return code.kind == Code::kFor && code.loop && code.loop->lanes > 0;
  }

  std::string why_no_vectors(const Code& loop) {
    if (!loop.last || !loop.step.is_constant()) return "it has no last iteration, or no constant step";
    if (context_.frame.program.uses_float_environment)
      return "the program sets or tests the floating-point environment";
    for (const int index : context_.facts.at(loop.loop->id).privates) {
      const Array& array = scop_.arrays[index];
      const auto needs_buffer = [&](const PrivateVariable& variable) {
        return variable.array == index && needs_private_buffer(scop_, variable);
      };
      if (!array.is_scalar() || !array.variable || !lane_type_of(*array.variable->type) ||
          std::ranges::count(context_.cells, index, &Cells::array) > 0 ||
          std::ranges::any_of(context_.frame.dependences.privates, needs_buffer))
        return "each lane would need its own `" + array.name + "`, which no vector can hold";
    }
    bool is_plain = true;
    for_each_code(loop, [&](const Code& code) {
      is_plain &= code.kind <= Code::kInstance && !code.mapping.has_directive() &&
                  (&code == &loop || !runs_lanes(code));
    });
    if (!is_plain) return "it holds copies, threads or other lanes";
    const auto has_form = [&](const Code& code) { return context_.form_of(code, *loop.loop) != nullptr; };
    return std::ranges::any_of(loop.body, has_form)
               ? ""
               : "it holds no assignment of arithmetic that vectors could do";
  }

  bool can_be_vectors(const Code& loop) {
    const std::string reason = why_no_vectors(loop);
    if (!reason.empty()) {
      warnings[loop.loop->id] = {Severity::kWarning, "no-vectors",
                                 "Loop `" + loop.loop->name + "` gets no explicit vectors: " + reason + ".",
                                 loop.loop->range};
    }
    return reason.empty();
  }

  /// False if some of its work is in no loop of lanes that can become vectors.
  bool find_lanes(const Code& code, std::vector<const Code*>& loops) {
    if (runs_lanes(code)) return loops.push_back(&code), can_be_vectors(code);
    const auto is_covered = [&](const Code& part) { return find_lanes(part, loops); };
    return code.kind <= Code::kIf && !code.mapping.has_directive() &&
           std::ranges::all_of(code.body, is_covered) && std::ranges::all_of(code.otherwise, is_covered);
  }

  /// Whether two lanes may take turns in a cell or in a scratch array, which no dependence shows.
  bool reuses_storage(const Code& code) const {
    return std::ranges::any_of(instances_in(code), [&](const Code* instance) {
      const auto is_contracted = [&](const CellUse& use) {
        return context_.cells[use.buffer].buffer->purpose == Buffer::kContracted;
      };
      const auto is_scratch = [&](const Access& access) {
        return access.kind != Access::kRead && !scop_.arrays[access.array].is_scalar() &&
               std::ranges::count(context_.frame.dependences.privates, access.array,
                                  &PrivateVariable::array) > 0;
      };
      return std::ranges::any_of(instance->cells, is_contracted) ||
             std::ranges::any_of(scop_.statements[instance->statement].accesses, is_scratch);
    });
  }

  /// Absent unless the code is a loop that can run once for each of several ranges of lanes.
  std::optional<CommonLanes> common_lanes(const Code& code) {
    std::vector<const Code*> loops;
    if (code.kind != Code::kFor || !code.loop || !find_lanes(code, loops) || loops.empty())
      return std::nullopt;
    if (!runs_lanes(code) && (!context_.facts.at(code.loop->id).keeps_lanes_apart || reuses_storage(code)))
      return std::nullopt;
    const Code& first = *loops[0];
    CommonLanes lanes{first.value, first.last.value(),
                      first.descending ? -first.step.constant : first.step.constant};
    lanes.width = first.loop->lanes;
    for (const Code* loop : loops) {
      if (loop->step != first.step || loop->descending != first.descending) return std::nullopt;
      lanes.fit_width &= std::ranges::any_of(
          CommonLanes{loop->value, loop->last.value(), lanes.stride}.spans(), [&](const Term& span) {
            return span.is_constant() && span.constant < loop->step.constant * lanes.width;
          });
      if (loop->value != first.value || loop->last != first.last) {
        if (lanes.stride != 1) return std::nullopt;
        lanes.first = combine(Term::kMax, {lanes.first, loop->value});
        lanes.last = combine(Term::kMin, {lanes.last, loop->last.value()});
        lanes.are_all = false;
      }
      for (const Code& part : loop->body) {
        if (const VectorForm* form = context_.form_of(part, *loop->loop))
          lanes.widest_bits = std::max(lanes.widest_bits, form->widest_bits);
      }
    }
    const std::set<int> inner = symbols_bound_in(code);
    if (uses_any(lanes.first, inner) || uses_any(lanes.last, inner)) return std::nullopt;
    return lanes;
  }

  /// A copy of the code, with each loop of lanes changed. Only the first copy has the author's comments.
  Code copy_of(const Code& code, const std::function<void(Code&)>& change) {
    std::vector<Code> copy{code};
    rewrite_inside_out(copy, [&](Code& part) {
      if (has_comments_) part.comments.clear();
      if (runs_lanes(part)) change(part);
    });
    has_comments_ = true;
    return std::move(copy[0]);
  }

  /// For `count` lanes, from the one at `start`.
  Code with_vectors(const Code& code, const CommonLanes& lanes, const Term& start, int count) {
    const int most = std::max(context_.frame.options.vector_bytes * 8 / lanes.widest_bits, 1);
    return copy_of(code, [&](Code& loop) {
      std::vector<Code> vectors;
      for (int done = 0, width = 0; done < count; done += width) {
        width = std::min(most, power_of_two_below(count - done));
        Code vector = context_.for_each_lane(width, {});
        vector.loop = loop.loop;
        vector.body = loop.body;
        const Term lane = width > 1 ? symbol(context_.lane) : constant(0);
        substitute_all(vector.body, loop.symbol, lanes.at(start + constant(done) + lane));
        vectors.push_back(width > 1 ? std::move(vector) : block(std::move(vector.body)));
        rewrite_inside_out(loop.body, [](Code& part) { part.comments.clear(); });
      }
      loop = block(std::move(vectors));
    });
  }

  /// For the lanes from the one at `start` on.
  Code with_scalars(const Code& code, const CommonLanes& lanes, const Term& start) {
    if (runs_lanes(code) || !lanes.are_all) {
      return copy_of(code, [&](Code& loop) { loop.value = lanes.at(start); });
    }
    // With the lanes outermost, `promote` can keep their sums in variables.
    Code outer{
        .kind = Code::kFor, .value = lanes.at(start), .symbol = context_.next_symbol++, .last = lanes.last};
    outer.body.push_back(copy_of(code, [&](Code& loop) {
      outer.name = loop.name;
      outer.type = loop.type;
      outer.step = loop.step;
      outer.descending = loop.descending;
      substitute_all(loop.body, loop.symbol, symbol(outer.symbol));
      loop = block(std::move(loop.body));
    }));
    flatten_blocks(outer.body);
    return outer;
  }

  static void flatten_blocks(std::vector<Code>& list) {
    std::vector<Code> flat;
    for (Code& code : list) {
      flatten_blocks(code.body);
      flatten_blocks(code.otherwise);
      if (code.kind == Code::kBlock) {
        std::ranges::move(code.body, std::back_inserter(flat));
      } else {
        flat.push_back(std::move(code));
      }
    }
    list = std::move(flat);
  }

  /// For the last `count` lanes, which are fewer than the width. `all` counts those before them too, if there
  /// are any.
  Code remainder(const Code& code, const CommonLanes& lanes, const Term& count,
                 const std::optional<Term>& all) {
    Code let{.kind = Code::kLet,
             .value = count,
             .symbol = context_.next_symbol++,
             .name = "rest",
             .naming = Code::kFresh};
    const Term rest = symbol(let.symbol);
    let.known = combine(Term::kAnd, {at_least(rest, constant(0)), at_least(constant(lanes.width - 1), rest)});
    let.note = "Remainder: fewer than " + std::to_string(lanes.width) + " lanes";
    const Term end = all.value_or(rest);
    Term left = rest;
    for (int width = power_of_two_below(lanes.width - 1); width * lanes.widest_bits >= kNarrowestVectorBits;
         width /= 2) {
      let.body.push_back(
          branch(at_least(left, constant(width)), with_vectors(code, lanes, end - left, width)));
      left = divide(Term::kRemainder, rest, constant(width));
    }
    let.body.push_back(with_scalars(code, lanes, end - left));
    return let;
  }

  Code versions_of(const Code& code, const CommonLanes& lanes) {
    has_comments_ = false;
    const Term step = constant(lanes.stride > 0 ? lanes.stride : -lanes.stride);
    const Term width = constant(lanes.width);
    const Term span = combine(Term::kMin, lanes.spans());
    const Term count = combine(Term::kMax, {constant(0), divide(Term::kFloor, span, step) + constant(1)});
    if (count.is_constant() && count.constant <= lanes.width && lanes.are_all)
      return with_vectors(code, lanes, constant(0), static_cast<int>(count.constant));

    std::vector<Term> is_full;
    for (const Term& one : lanes.spans()) is_full.push_back(at_least(one, step * (width - constant(1))));
    Code full = lanes.fit_width
                    ? Code{Code::kIf, combine(Term::kAnd, is_full)}
                    : counting_loop(context_.next_symbol++, "group", divide(Term::kQuotient, count, width));
    const Term start = lanes.fit_width ? constant(0) : width * symbol(full.symbol);
    full.body.push_back(with_vectors(code, lanes, start, lanes.width));

    std::vector<Code> all = lanes_before(code, lanes);
    if (lanes.fit_width) {
      all.push_back(remainder(code, lanes, count, std::nullopt));
      full.otherwise = std::move(all);
      return full;
    }
    all.push_back(std::move(full));
    all.push_back(remainder(code, lanes, divide(Term::kRemainder, count, width), count));
    return block(std::move(all));
  }

  /// Those that only some of the loops have, before the common ones.
  std::vector<Code> lanes_before(const Code& code, const CommonLanes& lanes) {
    bool has_any = false;
    Code before = copy_of(code, [&](Code& loop) {
      has_any |= loop.value != lanes.first;
      loop.last = combine(Term::kMin, {loop.last.value(), lanes.first - constant(1)});
    });
    return has_any ? std::vector{std::move(before)} : std::vector<Code>();
  }

  VectorContext& context_;
  const Scop& scop_;
  bool has_comments_ = false;
};

}  // namespace

std::vector<Diagnostic> make_versions(VectorContext& context, std::vector<Code>& code) {
  Versioner versioner(context);
  versioner.visit(code);
  std::vector<Diagnostic> warnings;
  warnings.reserve(versioner.warnings.size());
  for (auto& [loop, warning] : versioner.warnings) warnings.push_back(std::move(warning));
  return warnings;
}

}  // namespace polyplay::codegen
