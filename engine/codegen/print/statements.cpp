#include "codegen/print/statements.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace polyplay::codegen {

namespace {

/// A value that is used twice and longer than this gets a variable.
constexpr size_t kLongValue = 20;

/// The functions for which compilers have vector instructions, whatever their options.
constexpr std::string_view kInstructions[] = {"abs", "fabs", "fabsf", "fmax", "fmaxf", "fmin", "fminf"};

bool stays_a_call(const Expr& expr) {
  return expr.kind == Expr::kCall && std::ranges::count(kInstructions, to_c(*expr.operands[0])) == 0;
}

Wide common_divisor(const Term& term) {
  const Term sum = as_sum(term);
  Wide divisor = sum.constant;
  for (Wide factor : sum.factors) {
    while (factor != 0) divisor = std::exchange(factor, divisor % factor);
  }
  return divisor < 0 ? -divisor : divisor;
}

Term divided_exactly(const Term& term, Wide divisor) {
  const Term sum = as_sum(term);
  Term result = constant(sum.constant / divisor);
  for (size_t k = 0; k < sum.factors.size(); ++k)
    result = result + constant(sum.factors[k] / divisor) * sum.operands[k];
  return result;
}

/// The same value modulo 2^64, with a constant near 2^64 made small: what a `size_t` holds after `0 - 2`.
Term modulo_64_bits(const Term& term) {
  if (term.kind == Term::kSelect) {
    return select(term.operands[0], modulo_64_bits(term.operands[1]), modulo_64_bits(term.operands[2]));
  }
  return term.kind == Term::kSum && term.constant >= Wide{1} << 63 ? term - constant(Wide{1} << 64) : term;
}

/// Replaces the `@` that a box has in each of its labels.
std::string with_unique_labels(const std::string& text, int copy) {
  std::string result;
  int done = 0;
  for (const Token& token : tokens_of(text)) {
    if (token.text != "@") continue;
    result += text.substr(done, token.offset - done) + "_pp" + std::to_string(copy);
    done = token.end();
  }
  return result + text.substr(done);
}

}  // namespace

Term product_of(const std::vector<Term>& factors) {
  Term product = constant(1);
  Term scale = constant(1);
  for (const Term& factor : factors) {
    if (factor.is(0)) return factor;
    const Wide divisor = common_divisor(factor);
    scale = scale * constant(divisor);
    product = product * divided_exactly(factor, divisor);
  }
  return scale * product;
}

/// The printing of one instance.
class StatementPrinter::Instance {
 public:
  Instance(const StatementPrinter& owner, const Code& code, const Scope& scope, TermPrinter& terms)
      : owner_(owner),
        frame_(owner.frame_),
        code_(code),
        scope_(scope),
        terms_(terms),
        statement_(frame_.scop.statements[code.statement]),
        body_(statement_.body),
        prepared_(owner.prepared_[code.statement]) {}

  std::string text_of(TextSpan element) {
    for (size_t k = 0; k < body_.bindings.size(); ++k) {
      const Binding& binding = body_.bindings[k];
      if (uses_of(*binding.variable, element) == 0) continue;
      const Term value = owner_.evaluate(prepared_.values[k], code_);
      values_[binding.variable] = {value, owner_.value_of(binding, value, scope_.ranges, terms_)};
    }
    return substituted(element);
  }

  Accumulator accumulator(int unsigned_bits) {
    const Update& update = prepared_.update;
    const std::string& array = frame_.scop.arrays[statement_.reduction.value().array].name;
    const std::string target = update.variable() ? place_of(*update.variable()) : text_of(update.spans.at(0));
    return {frame_.unused_name(array + "_part", scope_.loop_names),
            accumulator_type(frame_, update, unsigned_bits, target), target, unsigned_bits};
  }

  Passage print(int& labels) {
    if (const auto own = scope_.stand_ins.find(&code_); own != scope_.stand_ins.end())
      stand_ins_ = own->second;
    if (!statement_.reduction) return print_text(labels);
    const int array = statement_.reduction->array;
    if (const auto shared = scope_.shared_reductions.find(array); shared != scope_.shared_reductions.end())
      return print_exclusive(statement_.reduction->op, shared->second, labels);
    if (const auto outer = scope_.accumulators.find(array); outer != scope_.accumulators.end())
      redirect_to(outer->second);
    return print_text(labels);
  }

 private:
  void redirect_to(const Accumulator& accumulator) {
    accumulator_ = accumulator;
    for (const TextSpan span : prepared_.update.spans) stand_ins_[span.begin] = {span.end, accumulator.name};
  }

  /// An update that other threads make too.
  Passage print_exclusive(const std::string& op, Scope::Exclusion exclusion, int& labels) {
    const Update& update = prepared_.update;
    const auto exclusive = [&](Passage passage) {
      // A `critical` without a name would wait for the caller's own.
      const std::string pragma = exclusion == Scope::kAtomic
                                     ? "#pragma omp atomic"
                                     : "#pragma omp critical(" + frame_.unused_name("pp_reduction") + ")";
      if (passage.needs_braces()) passage = std::move(passage).in_braces();
      passage.lines.insert(passage.lines.begin(), Passage::Line{{pragma, code_.statement}});
      ++passage.statements;  // As for `parallel for`, GCC needs braces around the pragma.
      return passage;
    };
    if (exclusion == Scope::kAtomic && update.has_atomic_form) return print_text(labels, exclusive);
    if (is_extremum(op) || !update.takes_accumulator()) return exclusive(print_text(labels));

    const Accumulator part = Instance(owner_, code_, scope_, terms_).accumulator(update.unsigned_bits);
    redirect_to(part);
    Passage all;
    all.declare(part.type + " " + part.name + " = " + identity_of(op, *update.target->type));
    all.append(print_text(labels));
    all.extend(exclusive(Passage::statement(part.target + " " + op + "= " + part.name + ";")));
    return all;
  }

  /// The statement, through `wrap`, with the declarations that it needs.
  Passage print_text(int& labels, const std::function<Passage(Passage)>& wrap = std::identity()) {
    for (size_t k = 0; k < body_.bindings.size(); ++k)
      bind(body_.bindings[k], owner_.evaluate(prepared_.values[k], code_));
    for (const Variable* variable : body_.hidden) {
      if (!binding_of(body_, variable)) copy_in_and_out(*variable);
    }
    std::string text = substituted(whole());
    if (body_.has_labels) text = with_unique_labels(text, ++labels);
    Passage own = Passage::verbatim(text);
    for (Passage::Line& line : own.lines) line.statement = code_.statement;
    if (body_.is_simple) own.statements = 1;
    // A box may start with a declaration, which must not meet that of its next copy.
    own.declares = !body_.is_simple && starts_a_declaration(text);

    own = wrap(std::move(own));
    if (before_.declares) {
      before_.append(std::move(own));
    } else {
      before_.extend(std::move(own));
    }
    before_.extend(std::move(after_));
    return std::move(before_);
  }

  /// False only where the text is sure to declare nothing in the enclosing scope.
  static bool starts_a_declaration(const std::string& text) {
    int depth = 0;
    bool at_start = true;
    for (const Token& token : tokens_of(text)) {
      static const std::set<std::string_view> keywords{"if", "else", "while", "do", "for", "switch", "{"};
      if (depth == 0 && at_start && !keywords.contains(token.text)) return true;
      depth += (token.text == "{" || token.text == "(") - (token.text == "}" || token.text == ")");
      at_start = token.text == ";" || token.text == "}";
    }
    return false;
  }

  bool is_hidden(const Variable* variable) const { return std::ranges::count(body_.hidden, variable) > 0; }

  TextSpan whole() const { return {0, static_cast<int>(body_.text.size())}; }

  /// Calls `visit` on each stand-in in the span, and on each mention that none covers. It may move the end of
  /// what the mention takes.
  template <class Visit>
  void for_each_site(TextSpan span, const Visit& visit) const {
    int done = span.begin;
    const auto visit_stand_ins = [&](int through) {
      for (const auto& [begin, stand_in] : stand_ins_) {
        if (begin < done || begin > through) continue;
        done = stand_in.end;
        visit(MentionSite{.begin = begin}, &stand_in.name, done);
      }
    };
    for (const MentionSite& site : prepared_.sites) {
      if (site.begin >= span.end) continue;
      visit_stand_ins(site.begin);
      if (site.begin < done) continue;  // A macro may use its argument twice.
      done = site.end;
      visit(site, nullptr, done);
    }
    visit_stand_ins(span.end - 1);
  }

  int uses_of(const Variable& variable, TextSpan span) const {
    int uses = 0;
    for_each_site(span, [&](const MentionSite& site, const std::string* stand_in, int&) {
      uses += !stand_in && site.variable == &variable ? 1 : 0;
    });
    return uses;
  }

  void bind(const Binding& binding, const Term& value) {
    const Variable& variable = *binding.variable;
    const int uses = uses_of(variable, whole());
    if (uses == 0 && !is_hidden(&variable)) return;
    const Printed printed = owner_.value_of(binding, value, scope_.ranges, terms_);
    if (!is_hidden(&variable) && (uses == 1 || printed.text.size() <= kLongValue)) {
      values_[&variable] = {value, printed};
      return;
    }
    std::string name = variable.name;
    if (!is_hidden(&variable) && (scope_.loop_names.contains(name) || frame_.reserved.contains(name))) {
      name = frame_.unused_name(name, scope_.loop_names);
    }
    before_.declare(declare_mutable(*variable.type, name) + " = " + printed.text);
    names_[&variable] = name;
  }

  /// Where generated code keeps a variable that is memory.
  std::string place_of(const Variable& variable) const {
    if (accumulator_ && prepared_.update.variable() == &variable) return accumulator_->name;
    const Cells* cells = owner_.cells_for(code_.statement, &variable);
    if (!cells) return frame_.name_of(variable);
    std::vector<Term> cell;
    for (const InstanceFunction& coordinate : cells->coordinates.at(code_.statement)) {
      cell.push_back(coordinate.at(code_.iterators, frame_.parameters));
    }
    return cells->name + "[" + terms_.print(cells->index(cell), scope_.ranges).text + "]";
  }

  /// A macro's body names a variable that now lives elsewhere.
  void copy_in_and_out(const Variable& variable) {
    const std::string place = place_of(variable);
    if (place == variable.name || names_.contains(&variable)) return;
    names_[&variable] = variable.name;
    if (variable.type->kind == Type::kArray) {
      before_.directive("#define " + variable.name + " " + place);
      after_.directive("#undef " + variable.name);
      return;
    }
    const bool is_accumulated = accumulator_ && prepared_.update.variable() == &variable;
    before_.declare((is_accumulated ? accumulator_->type + " " + variable.name
                                    : declare_mutable(*variable.type, variable.name)) +
                    " = " + place);
    const bool written = std::ranges::any_of(statement_.accesses, [&](const Access& access) {
      return access.kind != Access::kRead && frame_.scop.arrays[access.array].variable == &variable;
    });
    if (written) after_.append(Passage::statement(place + " = " + variable.name + ";"));
  }

  static bool serves_as_is(const Printed& value, const MentionSite& site) {
    const IntegerType own = IntegerType::of(site.variable->type);
    return value.type.same_as(own) || site.is_subscript ||
           (site.in_signed_subscript && value.type.is_signed && value.type.bits >= own.bits);
  }

  /// What replaces a mention. It may take the constant after it too, and then moves `end`.
  std::string replacement(const MentionSite& site, int& end) const {
    if (const auto name = names_.find(site.variable); name != names_.end()) return name->second;
    const auto bound = values_.find(site.variable);
    if (bound == values_.end()) return place_of(*site.variable);
    auto [value, printed] = bound->second;
    if (!site.variable->type->is_integer()) return printed.at(Precedence::kPrimary);
    if (site.addend && value.kind == Term::kSum && (value.constant != 0 || value.is_constant())) {
      const Printed folded = terms_.print(value + constant(site.addend->value), scope_.ranges);
      if (serves_as_is(folded, site)) {
        end = site.addend->end;
        printed = folded;
      }
    }
    if (!serves_as_is(printed, site)) printed = printed.cast_to(IntegerType::of(site.variable->type));
    const bool after_operator = site.precedence >= Precedence::kProduct;
    return printed.at(after_operator && printed.text.starts_with('-') ? Precedence::kPrimary
                                                                      : site.precedence);
  }

  std::string substituted(TextSpan span) const {
    std::string text;
    int done = span.begin;
    for_each_site(span, [&](const MentionSite& site, const std::string* stand_in, int& end) {
      text += body_.text.substr(done, site.begin - done);
      text += stand_in ? *stand_in : replacement(site, end);
      done = end;
    });
    return text + body_.text.substr(done, span.end - done);
  }

  const StatementPrinter& owner_;
  const Frame& frame_;
  const Code& code_;
  const Scope& scope_;
  TermPrinter& terms_;
  const Statement& statement_;
  const Body& body_;
  const Prepared& prepared_;

  std::map<const Variable*, std::pair<Term, Printed>> values_;
  std::map<const Variable*, std::string> names_;  ///< Of the variables that `before_` declares.
  std::map<int, Scope::StandIn> stand_ins_;
  std::optional<Accumulator> accumulator_;  ///< What takes the place of a reduction's target.
  Passage before_;
  Passage after_;
};

StatementPrinter::StatementPrinter(const Frame& frame, const std::vector<Cells>& cells)
    : frame_(frame), cells_(cells) {
  std::set<std::string> functions;
  for (const Variable& variable : frame.program.variables) {
    if (variable.type && variable.type->kind == Type::kFunction && variable.storage == Variable::kGlobal)
      functions.insert(variable.name);
  }
  for (const Statement& statement : frame.scop.statements) {
    const Body& body = statement.body;
    Prepared prepared{mention_sites(body, functions)};
    prepared.names = names_kept_by(body, [&](const Variable* variable) {
      return binding_of(body, variable) || frame.is_local(variable);
    });
    for (const Variable* variable : body.hidden) prepared.names.insert(variable->name);
    const auto is_called = [&](const std::string& name) { return functions.contains(name); };
    prepared.calls_function =
        body.effect ? has_part(*body.effect, stays_a_call) : std::ranges::any_of(prepared.names, is_called);
    for (const Binding& binding : body.bindings) {
      BoundValue bound{{binding.value, statement.domain}};
      for (const std::vector<isl::pw_aff>& product : binding.products) {
        bound.products.emplace_back();
        for (const isl::pw_aff& factor : product)
          bound.products.back().emplace_back(factor, statement.domain);
      }
      prepared.values.push_back(std::move(bound));
    }
    if (statement.reduction) prepared.update = update_of(frame, statement);
    prepared_.push_back(std::move(prepared));
  }
}

Term StatementPrinter::evaluate(const BoundValue& bound, const Code& instance) const {
  Term value = bound.value.at(instance.iterators, frame_.parameters);
  for (const std::vector<InstanceFunction>& product : bound.products) {
    std::vector<Term> factors;
    factors.reserve(product.size());
    for (const InstanceFunction& factor : product)
      factors.push_back(factor.at(instance.iterators, frame_.parameters));
    value = value + product_of(factors);
  }
  return value;
}

const Cells* StatementPrinter::cells_for(int statement, const Variable* variable) const {
  const auto found = std::ranges::find_if(cells_, [&](const Cells& cells) {
    return frame_.scop.arrays[cells.array].variable == variable && cells.coordinates.contains(statement);
  });
  return found == cells_.end() ? nullptr : &*found;
}

const Variable* StatementPrinter::variable_for(const Code& instance, int symbol) const {
  if (instance.statement < 0) return nullptr;
  const std::vector<Binding>& bindings = frame_.scop.statements[instance.statement].body.bindings;
  for (size_t k = 0; k < bindings.size(); ++k) {
    if (!bindings[k].base.empty()) continue;
    if (evaluate(prepared_[instance.statement].values[k], instance).is_symbol(symbol))
      return bindings[k].variable;
  }
  return nullptr;
}

bool StatementPrinter::needs_storage(const Variable* variable) const {
  for (int index = 0; index < static_cast<int>(prepared_.size()); ++index) {
    const Body& body = frame_.scop.statements[index].body;
    if (binding_of(body, variable) || cells_for(index, variable)) continue;
    if (std::ranges::count(body.hidden, variable) +
            std::ranges::count(body.mentions, variable, &Body::Mention::variable) >
        0)
      return true;
  }
  return std::ranges::any_of(cells_, [&](const Cells& cells) {
    return cells.last && frame_.scop.arrays[cells.array].variable == variable;
  });
}

Printed StatementPrinter::pointer(const Binding& binding, const Term& bytes, const Ranges& ranges,
                                  TermPrinter& terms) const {
  const Type& type = *binding.variable->type;
  const auto copy = std::ranges::find(frame_.bases, binding.base, &Frame::Base::text);
  Printed base{copy == frame_.bases.end() ? binding.base : copy->name};
  const Variable* named = frame_.visible(binding.base);
  const TypePtr base_type = copy != frame_.bases.end() ? copy->type : named ? named->type : nullptr;
  if (tokens_of(base.text).size() > 1) base.precedence = Precedence::kConditional;

  const auto cast = [](const Printed& value, const std::string& to) {
    return Printed{"(" + to + ")" + value.at(Precedence::kUnary), Precedence::kUnary};
  };
  const auto advanced = [&](const Printed& from, const Term& offset) {
    if (offset.is(0)) return from;
    return Printed{from.at(Precedence::kSum) + " + " + terms.print(offset, ranges).at(Precedence::kProduct),
                   Precedence::kSum};
  };
  const std::string own_type = declare_mutable(type, "");
  const std::optional<long long> size = type.element ? size_in_bytes(*type.element) : std::nullopt;
  if (!size || *size == 0 || common_divisor(bytes) % *size != 0)
    return cast(advanced(cast(base, "char *"), bytes), own_type);
  const bool same_type =
      base_type && base_type->element && declare(*base_type->element, "") == declare(*type.element, "");
  return advanced(same_type ? base : cast(base, own_type), divided_exactly(bytes, *size));
}

Printed StatementPrinter::value_of(const Binding& binding, const Term& value, const Ranges& ranges,
                                   TermPrinter& terms) const {
  if (!binding.base.empty()) return pointer(binding, value, ranges, terms);
  return terms.print(modulo_64_bits(value), ranges);
}

std::string StatementPrinter::text_of(const Code& instance, TextSpan element, const Scope& scope,
                                      TermPrinter& terms) const {
  return Instance(*this, instance, scope, terms).text_of(element);
}

Accumulator StatementPrinter::accumulator_for(const Code& instance, int unsigned_bits, const Scope& scope,
                                              TermPrinter& terms) const {
  return Instance(*this, instance, scope, terms).accumulator(unsigned_bits);
}

const std::vector<Element>& StatementPrinter::elements(int statement) const {
  if (!elements_.contains(statement)) elements_.emplace(statement, elements_of(frame_, cells_, statement));
  return elements_.at(statement);
}

const std::vector<Register>& StatementPrinter::registers_of(const Code& loop, bool independent) const {
  const auto [known, is_new] = registers_.try_emplace({&loop, independent});
  if (!is_new || !loop.loop || !loop.loop->promote) return known->second;
  return known->second =
             plan_registers(frame_, loop, std::bind_front(&StatementPrinter::elements, this), independent);
}

Passage StatementPrinter::print(const Code& instance, const Scope& scope, TermPrinter& terms,
                                int& labels) const {
  if (instance.statement >= 0) return Instance(*this, instance, scope, terms).print(labels);
  std::vector<std::string> arguments;
  arguments.reserve(instance.iterators.size());
  for (const Term& iterator : instance.iterators)
    arguments.push_back(terms.print(iterator, scope.ranges).text);
  return Passage::statement(instance.callee + "(" + joined(arguments, ", ") + ");");
}

}  // namespace polyplay::codegen
