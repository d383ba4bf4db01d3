// The loop whose menu is being made, as each kind of step sees it.
#pragma once

#include "transform/editor.h"

namespace polyplay::transform {

class OfferSite {
 public:
  /// The steps that `kind` offers for the loop are appended to `offered`.
  OfferSite(Draft& draft, int loop, const StepKind& kind, Script& offered);

  /// How a step names the loop with this id.
  std::string word(int loop) const;
  void offer(const std::vector<std::string>& operands, const Options& options = {});

  Place place;
  std::string self;
  std::optional<std::string> outer;  ///< The loop just around it.
  std::optional<std::string> inner;  ///< The first loop just inside it.

 private:
  const Draft& draft_;
  const StepKind& kind_;
  Script& offered_;
};

}  // namespace polyplay::transform
