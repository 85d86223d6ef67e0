// The gap that a run aims for unless it is given one: a millionth of what good policies earn.
//
// A penalty that good policies avoid shows in neither bound once they are close, so it has no say.
#pragma once

#include "pinch/request.hpp"

namespace pinch {

class DefaultGap {
 public:
  explicit DefaultGap(const Model& model);

  /// For a value within these bounds, which is the total of so many discounted steps. It errs on
  /// the small side while the bounds are far apart or missing.
  double at(const Bounds& bounds, double steps) const;

  /// The smallest amount that the rewards tell apart from zero, or from the best reward.
  double finest_reward() const { return finest_reward_; }

 private:
  double max_reward_;
  double finest_reward_;
};

/// The least size that a value within the bounds can have. A bound that stands alone is taken for
/// the value.
double least_size(const Bounds& bounds);

}  // namespace pinch
