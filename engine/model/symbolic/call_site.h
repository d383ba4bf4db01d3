// A helper's summary at one call: its terms as terms of the caller.
#pragma once

#include "model/symbolic/summaries.h"

namespace polyplay::model {

class CallSite {
 public:
  /// For a structure, the argument is its address. `values` are the caller's variables at the call.
  CallSite(Trace& trace, const Summary& summary, const Expr& call, NodeId node,
           const std::vector<Term>& arguments, const Values& values);

  /// kNone stays so.
  Term translate(Term term);
  MemoryUse translate(MemoryUse use);

  /// Whether some value that was translated has become an unknown.
  bool has_lost_a_value() const { return has_lost_a_value_; }
  /// Whether the summary takes a load to be invariant that the caller cannot check to be so.
  bool has_unchecked_load();

 private:
  Term translate_atom(AtomId id);
  Term translate_load(const Atom& load);
  Term argument_for(const Variable* parameter) const;
  Term lose(const TypePtr& type = nullptr);
  ExprPtr in_callers_words(const Expr& place) const;

  Trace& trace_;
  Terms& terms_;
  const Summary& summary_;
  const Expr& call_;
  NodeId node_;
  const std::vector<Term>& arguments_;
  const Values& values_;
  std::map<AtomId, Term> translated_;
  bool has_lost_a_value_ = false;
};

}  // namespace polyplay::model
