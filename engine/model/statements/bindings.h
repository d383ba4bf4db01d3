// Variables in closed form: before a statement, and after the region.
#pragma once

#include "model/domains/translator.h"

namespace polyplay::model {

/// Whether generated code can recompute this value of the variable from the iterators.
bool can_bind(const Analyses& in, const Variable& variable, Term value);

/// The value, which can_bind accepts, on the node's domain. A pointer's Binding::bases are left
/// empty: `bases` gets the atoms that it counts from.
Binding bind(const Analyses& in, Translator& translator, const Variable& variable, Term value, NodeId node,
             std::vector<AtomId>& bases);

/// A function on the domain of the statement's node, as one on the statement's instances.
isl::pw_aff on_instances_of(const Statement& statement, const isl::pw_aff& value);

/// A value that can_bind rejects because it comes from some earlier iteration, if that can be found.
std::optional<isl::pw_aff> leftover_value(const Analyses& in, Translator& translator, Term value,
                                          NodeId node);

/// The value after the region, defined for the parameter values with which the region assigns it.
std::optional<Binding> final_value(const Analyses& in, Translator& translator, const Variable& variable,
                                   std::vector<AtomId>& bases);

}  // namespace polyplay::model
