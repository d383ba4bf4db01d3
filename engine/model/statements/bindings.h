// Variables in closed form: before a statement, and after the region.
#pragma once

#include "model/domains/translator.h"

namespace polyplay::model {

/// Whether generated code can recompute this value of the variable from the iterators.
bool can_bind(const Analyses& in, const Variable& variable, Term value);

/// The value, which can_bind accepts, on the node's domain. A pointer's Binding::base is left empty:
/// `base` gets the atom that it counts from, else kNone.
Binding bind(const Analyses& in, Translator& translator, const Variable& variable, Term value, NodeId node,
             AtomId& base);

/// A value that can_bind rejects because it comes from some earlier iteration, if that can be found.
std::optional<isl::pw_aff> leftover_value(const Analyses& in, Translator& translator, Term value,
                                          NodeId node);

/// The value after the region, defined for the parameter values with which the region assigns it.
std::optional<Binding> final_value(const Analyses& in, Translator& translator, const Variable& variable,
                                   AtomId& base);

}  // namespace polyplay::model
