#include "transform/steps/storage/requests.h"

#include <algorithm>

#include "dependence/private_buffers.h"
#include "model/buffers.h"
#include "transform/words.h"

namespace polyplay::transform::steps {
namespace {

/// An array that gets none keeps its one copy, and legality judges that.
void add_scratch_buffers(Draft& draft) {
  std::vector<Buffer>& buffers = draft.schedule.buffers;
  for_each_node(draft.root(), [&](const Node& node, const std::vector<const Loop*>& around) {
    if (!node.loop || node.loop->coalesced > 0 || std::ranges::any_of(around, &Loop::has_runtime_size))
      return;
    const auto& wanted = draft.notes.at(node.loop->id).scratch;
    for (const PrivateVariable& variable : draft.subject->dependences.privates) {
      const auto slot = wanted.find({variable.array, variable.loop});
      const auto is_elsewhere = [&](const Buffer& other) {
        return other.array == variable.array &&
               !instance_to_cell(other).domain().is_disjoint(instances_of(node));
      };
      if (slot == wanted.end() || std::ranges::any_of(buffers, is_elsewhere)) continue;
      Buffer buffer = copies_side_by_side(draft.scop(), draft.root(), variable, node.loop->id, slot->second);
      if (!buffer.cells.empty()) buffers.push_back(std::move(buffer));
    }
  });
}

/// Inner loops come first, so that an access uses the innermost buffer that it can.
void add_packed_buffers(const Call& call, const Node& node, int coalesced_above, PackRequests arrays) {
  // Loops that are coalesced have one body, which is the innermost's.
  const int coalesced = node.loop ? std::max(node.loop->coalesced, coalesced_above - 1) : 0;
  const PackRequests& own = node.loop ? call.draft.notes.at(node.loop->id).packed : call.draft.packed;
  arrays.insert(own.begin(), own.end());
  for (const Node& child : node.children) {
    if (child.loop) add_packed_buffers(call, child, coalesced, coalesced > 0 ? arrays : PackRequests());
  }
  if (coalesced > 0) return;
  for (const auto& [array, left_out] : arrays) {
    if (std::optional<Buffer> buffer = packed_buffer(call, array, node.loop ? node.loop->id : -1, left_out))
      call.draft.schedule.buffers.push_back(std::move(*buffer));
  }
}

}  // namespace

void renew_buffers(const Call& call) {
  Draft& draft = call.draft;
  std::erase_if(draft.schedule.buffers, [&](const Buffer& buffer) {
    return buffer.purpose == Buffer::kPacked || buffer.purpose == Buffer::kPrivate ||
           draft.contracted.contains(buffer.array);
  });
  for (const int array : draft.contracted) {
    if (std::optional<Buffer> buffer = contracted_buffer(draft, array))
      draft.schedule.buffers.push_back(std::move(*buffer));
  }
  add_scratch_buffers(draft);
  add_packed_buffers(call, draft.root(), 0, {});
}

std::vector<int> arrays_called(const Call& call) {
  const std::vector<Array>& arrays = call.draft.scop().arrays;
  std::vector<std::string> names;
  for (const Array& array : arrays) {
    if (!array.is_scalar()) names.push_back(array.name);
  }
  std::vector<int> found;
  for (const Step::Word& word : call.step.operands) {
    const auto array = std::ranges::find(arrays, word.text, &Array::name);
    if (array == arrays.end()) {
      throw Error(Failure::kUsage, "unknown-array", "These loops use no array " + backticked(word.text) + ".",
                  word.range, suggestions(word.text, names, "Their arrays are"));
    }
    if (array->is_scalar()) {
      throw Error(
          Failure::kUsage, "not-array",
          backticked(call.step.verb) + " takes an array, and " + backticked(word.text) + " is a scalar.",
          word.range);
    }
    found.push_back(static_cast<int>(array - arrays.begin()));
  }
  return found;
}

}  // namespace polyplay::transform::steps
