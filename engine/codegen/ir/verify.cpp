#include "codegen/ir/verify.h"

#include <algorithm>
#include <stdexcept>

namespace polyplay::codegen {

namespace {

class Verifier {
 public:
  Verifier(const Scop& scop, const Nest& nest, int inputs, Form form, std::string_view pass)
      : scop_(scop), nest_(nest), inputs_(inputs), form_(form), pass_(pass) {}

  void check(const std::vector<Code>& list) {
    const size_t outer = in_scope_.size();
    bool has_statement = false;
    for (const Code& code : list) {
      require(!code.declares() || !has_statement, "a declaration follows a statement");
      has_statement |= !code.declares() && code.kind != Code::kDirective && code.kind != Code::kBuildIf;
      check(code);
    }
    in_scope_.resize(outer);
  }

 private:
  void require(bool holds, const char* otherwise) const {
    if (!holds) throw std::logic_error("after the pass `" + std::string(pass_) + "`, " + otherwise);
  }

  void use(Wide symbol) const {
    require((0 <= symbol && symbol < inputs_) || std::ranges::count(in_scope_, symbol) > 0,
            "a symbol is used outside its scope");
  }

  void declare(int symbol) {
    require(kFirstLocalSymbol <= symbol && symbol < nest_.next_symbol &&
                std::ranges::count(in_scope_, symbol) == 0,
            "a symbol is declared twice, or was never handed out");
    in_scope_.push_back(symbol);
  }

  void check(const Term& term) const {
    if (term.kind == Term::kSymbol) use(term.constant);
    for (const Term& operand : term.operands) check(operand);
  }

  void check(const Value& value) const {
    require(value.kind != Value::kIndex || form_ < Form::kTyped, "a term has no type");
    if (value.kind == Value::kIndex) check(value.term);
    if (value.kind == Value::kSymbol) use(value.symbol);
    for (const Value& operand : value.operands) {
      require(value.kind != Value::kWritten || operand.kind == Value::kWritten || operand.slot.is_replaceable,
              "a part of a macro's body is replaced");
      check(operand);
    }
  }

  void check_instance(const Code& code) const {
    require(code.statement < std::ssize(scop_.statements), "an instance is of no statement");
    require(code.places.empty() || form_ < Form::kBound, "a variable is not bound");
    for (const Term& iterator : code.iterators) check(iterator);
    if (code.statement < 0 || form_ < Form::kTrees) return;
    size_t trees = 0;
    for (const Action& action : scop_.statements[code.statement].body.actions) trees += action.trees.size();
    require(code.values.size() == trees, "an instance lacks its trees");
  }

  void check(const Code& code) {
    const size_t outer = in_scope_.size();
    if (code.kind == Code::kInstance) check_instance(code);
    if (code.values.empty()) {
      require(form_ < Form::kTyped || code.kind > Code::kIf, "a bound or a test has no type");
      check(code.value);
      check(code.step);
      if (code.last) check(*code.last);
    }
    require(code.kind == Code::kIf || code.kind == Code::kBuildIf || code.otherwise.empty(),
            "what is no test has an `else`");
    if (code.kind == Code::kFor || code.kind == Code::kLet) declare(code.symbol);
    for_each_value(code, [&](const Value& value) { check(value); });
    check(code.body);
    check(code.otherwise);
    in_scope_.resize(outer);
    if (code.declares() && code.symbol != 0) declare(code.symbol);
  }

  const Scop& scop_;
  const Nest& nest_;
  int inputs_;
  Form form_;
  std::string_view pass_;
  std::vector<int> in_scope_;
};

}  // namespace

void verify(const Scop& scop, const Nest& nest, int inputs, Form form, std::string_view pass) {
  Verifier(scop, nest, inputs, form, pass).check(nest.code);
}

}  // namespace polyplay::codegen
