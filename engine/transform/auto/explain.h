// Finds named steps that turn one tree into another.
#pragma once

#include "transform/editor.h"

namespace polyplay::transform {

/// Takes steps until the editor's tree has the shape and the values of `target`. Each statement has one
/// leaf in both. Returns false where distribution, fusion and unimodular changes cannot get there, as when
/// a statement sinks into a loop.
bool explain(Editor& editor, const Node& target);

}  // namespace polyplay::transform
