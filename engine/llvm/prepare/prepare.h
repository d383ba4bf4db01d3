// Rewrites a function's IR, keeping its meaning, into the form that prints as the simplest C.
#pragma once

#include "llvm/read/input.h"

namespace polyplay::ir {

/// Replaces `llvm.global_ctors` and `llvm.global_dtors` by a function for each priority, which calls their
/// entries in order and has a Note::attribute. A list that C cannot state stays. Returns whether it made any.
bool call_constructors(llvm::Module& module, Notes& notes);

/// These two run before find_unsupported, so that code which never runs or is never used causes no refusal.
void remove_unreachable_blocks(Function& function);
void remove_dead_code(Function& function);

/// Makes a call go through a volatile pointer where its callee is not what its name says: a library function
/// that is called `nobuiltin`, or a definition that another library may replace. Neither the engine nor a
/// C compiler can then reason from the name. The functions in `pure` keep their plain calls.
void hide_replaceable_callees(Function& function, Notes& notes, const std::set<std::string>& pure);

/// Runs mem2reg on the variables that steer loops and subscripts, and notes the source's name for each value.
/// Variables that hold data stay, so that each source statement that assigns one is still a statement.
void promote_variables(Function& function, Notes& notes);

/// Makes `undef` and `poison` zero, and clears the locals whose unset contents C would be undefined to use.
void define_unset_values(Function& function, Notes& notes);

/// Puts a branch round each `llvm.memcpy`, `llvm.memmove` and `llvm.memset` whose length may be zero. IR then
/// allows any pointers, and C's functions do not.
void skip_empty_ranges(Function& function, Notes& notes);

/// Turns a branch that only chooses between two values into a `select`, and joins straight runs of blocks.
/// With `guarding`, arms that load or divide are taken too: see Note::guarded.
void form_selects(Function& function, Notes& notes, bool guarding);

/// Leaves at most one `ret`.
void merge_returns(Function& function, Notes& notes);

/// Gives each edge into a PHI a block that has no other way out, to hold the PHI's assignment.
void split_edges(Function& function, Notes& notes);

/// Where the optimiser made a loop count one off from the source's iterator, makes that iterator the PHI.
void restore_iterators(Function& function, Notes& notes);

/// Where a PHI carries the value that the last iteration stored, loads that cell again instead.
void reload_stored_values(Function& function, Notes& notes);

/// Replaces stepping pointers, counters with a run-time step, and counters that run on from one inner loop
/// into the next, by ScalarEvolution's closed forms in the loops' own iterators.
void use_closed_forms(Function& function, Notes& notes);

}  // namespace polyplay::ir
