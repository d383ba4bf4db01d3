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

  Term start_of_group;  ///< If they fit: the first lane, where there are `width`.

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

/// A bound on the loop's first lane from which it cannot go on for more than `width`.
std::optional<Term> start_of_group(const Code& loop, int width) {
  for (const Term& from : parts_of(loop.descending ? Term::kMin : Term::kMax, loop.value)) {
    const auto is_short = [&](const Term& span) {
      return span.is_constant() && span.constant < loop.step.constant * width;
    };
    if (std::ranges::any_of(CommonLanes{from, loop.last.value(), loop.descending ? -1 : 1}.spans(),
                            is_short) &&
        (loop.step.is(1) || from == loop.value))
      return from;
  }
  return std::nullopt;
}

class Versioner {
 public:
  explicit Versioner(VectorContext& context) : context_(context), scop_(context.frame.scop) {}

  void visit(std::vector<Code>& list) {
    std::vector<Code> all;
    bool follows_versions = false;
    for (Code& code : list) {
      const std::optional<CommonLanes> lanes = common_lanes(code);
      if (lanes) {
        code = versions_of(code, *lanes);
      } else {
        visit(code.body);
        visit(code.otherwise);
      }
      const bool has_versions = lanes && code.kind == Code::kIf;
      if (has_versions && follows_versions && all.back().value == code.value) {
        all.back().body.push_back(std::move(code.body[0]));
        all.back().otherwise.emplace_back(std::move(code.otherwise[0])).note.clear();
      } else {
        all.push_back(std::move(code));
      }
      follows_versions = has_versions;
    }
    list = std::move(all);
  }

  /// By the source loop, for those of which no part gets vectors.
  std::map<SourceRange, std::optional<Diagnostic>> warnings;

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
          std::ranges::count(context_.cells, index, &BufferLayout::array) > 0 ||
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
    const Diagnostic warning{Severity::kWarning, "no-vectors",
                             "Loop `" + loop.loop->name + "` gets no explicit vectors: " + reason + ".",
                             loop.loop->range};
    std::optional<Diagnostic>& known = warnings.try_emplace(warning.range, warning).first->second;
    if (reason.empty()) known.reset();
    return reason.empty();
  }

  /// False if some of its work is in no loop of lanes that can become vectors.
  bool find_lanes(const Code& code, std::vector<const Code*>& loops) {
    if (runs_lanes(code)) return loops.push_back(&code), can_be_vectors(code);
    const auto is_covered = [&](const Code& part) { return find_lanes(part, loops); };
    return code.kind <= Code::kIf && !code.mapping.has_directive() &&
           std::ranges::all_of(code.body, is_covered) && std::ranges::all_of(code.otherwise, is_covered);
  }

  /// Whether two lanes take turns in a cell or in a scratch array, which no dependence shows.
  bool reuses_storage(const std::vector<const Code*>& loops) const {
    std::map<std::pair<int, int>, isl::map> lanes_of_places;  // By array and buffer.
    for (const Code* loop : loops) {
      for (const Code* instance : instances_in(*loop)) {
        const std::vector<Access>& accesses = scop_.statements[instance->statement].accesses;
        for (int k = 0; k < std::ssize(accesses); ++k) {
          const int array = accesses[k].array;
          const CellUse* use = cell_for(*instance, k);
          const Buffer* buffer = use ? context_.cells[use->buffer].buffer : nullptr;
          const bool is_scratch =
              std::ranges::count(context_.frame.dependences.privates, array, &PrivateVariable::array) > 0;
          if (accesses[k].kind == Access::kRead || scop_.arrays[array].is_scalar() ||
              !(is_scratch || (buffer && buffer->purpose == Buffer::kContracted)))
            continue;
          const isl::map place = buffer ? buffer->cells.at({instance->statement, k}) : accesses[k].relation;
          const isl::map lanes = place.intersect_domain(instance->leaf->instances)
                                     .reverse()
                                     .apply_range(value_on(*loop->loop, *instance->leaf).as_map());
          isl::map& all = lanes_of_places.try_emplace({array, use ? use->buffer : -1}, lanes).first->second;
          all = all.unite(lanes);
        }
      }
    }
    return std::ranges::any_of(lanes_of_places,
                               [](const auto& entry) { return !entry.second.is_single_valued(); });
  }

  /// Absent unless the code is a loop that can run once for each of several ranges of lanes.
  std::optional<CommonLanes> common_lanes(const Code& code) {
    std::vector<const Code*> loops;
    if (code.kind != Code::kFor || !code.loop || !find_lanes(code, loops) || loops.empty())
      return std::nullopt;
    if (!runs_lanes(code) && (!context_.facts.at(code.loop->id).keeps_lanes_apart || reuses_storage(loops)))
      return std::nullopt;
    const Code& first = *loops[0];
    CommonLanes lanes{first.value, first.last.value(),
                      first.descending ? -first.step.constant : first.step.constant};
    lanes.width = first.loop->lanes;
    for (const Code* loop : loops) {
      if (loop->step != first.step || loop->descending != first.descending) return std::nullopt;
      const std::optional<Term> start = start_of_group(*loop, lanes.width);
      lanes.fit_width &= start.has_value();
      if (start) lanes.start_of_group = *start;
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
    const int most = lanes_in_vector(lanes);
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

  int lanes_in_vector(const CommonLanes& lanes) const {
    return std::max(context_.frame.options.vector_bytes * 8 / lanes.widest_bits, 1);
  }

  Code let_of(const Term& value, std::string name) {
    return {.kind = Code::kLet,
            .value = value,
            .symbol = context_.next_symbol++,
            .name = std::move(name),
            .naming = Code::kFresh};
  }

  /// A loop over as many runs of `width` lanes as `count` has.
  Code in_groups(const Code& code, const CommonLanes& lanes, const Term& count, int width) {
    Code groups =
        counting_loop(context_.next_symbol++, "group", divide(Term::kQuotient, count, constant(width)));
    groups.body.push_back(with_vectors(code, lanes, constant(width) * symbol(groups.symbol), width));
    return groups;
  }

  /// Whether a loop in it can keep sums in registers. The remainder of a `jam` cannot.
  static bool has_sums(const Code& code) {
    bool has_rolled_copies = false;
    for_each_code(code, [&](const Code& part) {
      has_rolled_copies |= part.kind == Code::kFor && part.loop &&
                           std::ranges::count(part.loop->options, LoopOption::kUnroll, &LoopOption::kind) > 0;
    });
    return !runs_lanes(code) && !has_rolled_copies;
  }

  /// For any number of lanes. Sums gain from the widest block that fits, and other code only from whole
  /// vectors.
  Code for_any_count(const Code& code, CommonLanes lanes, const Term& number) {
    std::vector<Code> all = lanes_before(code, lanes);
    Code counted = let_of(number, "lanes");
    const Term count = symbol(counted.symbol);
    counted.known = at_least(count, constant(0));
    if (lanes.fit_width)
      counted.known = combine(Term::kAnd, {counted.known, at_least(constant(lanes.width - 1), count)});
    // A sum with a maximum would be a maximum of sums, in which the lanes are no longer neighbours.
    Code first = let_of(lanes.first, "first");
    const bool names_first = lanes.first.kind != Term::kSum && lanes.first.kind != Term::kSymbol;
    if (names_first) lanes.first = symbol(first.symbol);

    const int group = has_sums(code) ? lanes.width : std::min(lanes.width, lanes_in_vector(lanes));
    Term rest = count;
    if (!lanes.fit_width || group < lanes.width) {
      counted.body.push_back(in_groups(code, lanes, count, group));
      rest = divide(Term::kRemainder, count, constant(group));
    }
    const Term after_groups = rest;
    for (int width = power_of_two_below(group - 1);
         has_sums(code) && width * lanes.widest_bits >= kNarrowestVectorBits; width /= 2) {
      counted.body.push_back(
          branch(at_least(rest, constant(width)), with_vectors(code, lanes, count - rest, width)));
      rest = divide(Term::kRemainder, after_groups, constant(width));
    }
    counted.body.push_back(with_scalars(code, lanes, count - rest));
    first.body.push_back(std::move(counted));
    all.push_back(std::move(names_first ? first : first.body[0]));
    return block(std::move(all));
  }

  Code versions_of(const Code& code, const CommonLanes& lanes) {
    has_comments_ = false;
    const Term step = constant(lanes.stride > 0 ? lanes.stride : -lanes.stride);
    const Term span = combine(Term::kMin, lanes.spans());
    const Term count = combine(Term::kMax, {constant(0), divide(Term::kFloor, span, step) + constant(1)});
    if (count.is_constant() && count.constant <= lanes.width && lanes.are_all)
      return with_vectors(code, lanes, constant(0), static_cast<int>(count.constant));
    if (!lanes.fit_width) return for_any_count(code, lanes, count);

    std::vector<Term> is_full;
    for (const Term& one : lanes.spans()) is_full.push_back(at_least(one, step * constant(lanes.width - 1)));
    Code test{Code::kIf, combine(Term::kAnd, is_full)};
    CommonLanes full = lanes;
    full.first = lanes.start_of_group;
    if (!test.value.is(0)) test.body.push_back(with_vectors(code, full, constant(0), lanes.width));
    test.otherwise.push_back(for_any_count(code, lanes, count));
    test.otherwise[0].note = "Remainder: fewer than " + std::to_string(lanes.width) + " lanes";
    return test.value.is(0) ? std::move(test.otherwise[0]) : std::move(test);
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
  for (auto& [loop, warning] : versioner.warnings) {
    if (warning) warnings.push_back(std::move(*warning));
  }
  return warnings;
}

}  // namespace polyplay::codegen
