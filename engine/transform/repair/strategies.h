// The remedies that several kinds of step share. Each function adds some to the list.
#pragma once

#include "transform/repair/remedies.h"

namespace polyplay::transform {

/// Before the step, makes the band of its loops permutable: by skews and shifts, by a reversal, or by fusing
/// sibling loops first.
void prepare_band(Remedies& remedies);
/// The same for every loop under the step's outermost one.
void prepare_whole_nest(Remedies& remedies);
void reverse_first(Remedies& remedies, int loop);

/// Before the step, interchanges or skews so that another loop carries the dependences of its outermost one.
void let_another_loop_carry(Remedies& remedies);

/// Distributes the step's outermost loop, and takes the step on each piece that allows it.
void take_on_distributed_pieces(Remedies& remedies);

/// Cuts or peels the step's outermost loop where the broken dependences cross it, and takes the step on the
/// pieces (cuts.cpp).
void take_on_cut_pieces(Remedies& remedies);

/// The step with 1, -1, 2, -2, … as the value of `key`.
void try_small_amounts(Remedies& remedies, const std::string& key);

/// After the step, distributes, reverses or skews each loop at which the order breaks, outermost first.
void distribute_or_reverse_afterwards(Remedies& remedies);

/// After the step, one `move`, `reverse`, `skew` or `shift` where the order first breaks. It is never of the
/// step's own kind, since that would only undo it.
void mend_afterwards(Remedies& remedies);

/// The same step on a loop inside the one that it names, or else on one around it, if that `suits`.
void try_other_loops(Remedies& remedies, const std::function<bool(const Node&)>& suits = nullptr);

}  // namespace polyplay::transform
