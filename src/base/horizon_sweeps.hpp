// Value iteration for a horizon, which ends early once every value grows at about the same rate.
#pragma once

#include <algorithm>
#include <functional>
#include <span>

#include "base/fixed_point.hpp"
#include "pinch/model.hpp"

namespace pinch {

/// The least and the greatest change that a step has made.
struct StepChange {
  double least = kInfinity;
  double most = -kInfinity;

  void note(double change) {
    least = std::min(least, change);
    most = std::max(most, change);
  }
  void note(std::span<const double> before, std::span<const double> after) {
    for (std::size_t index = 0; index < after.size(); ++index) note(after[index] - before[index]);
  }
};

/// `add_step` backs up all values at once, by a monotone operator. No later step can then change a
/// value by more, or by less, than the last one did anywhere (Odoni 1969). Returns what to add to
/// the values, in place of the steps that were not taken, to leave them on that side of the truth.
inline double sweep_for_horizon(Index horizon, double discount, Side side,
                                const std::function<StepChange()>& add_step,
                                const Precision& precision) {
  for (Index left = horizon - 1; true; --left) {
    const StepChange change = add_step();
    const double weight = discount * discounted_steps(discount, left);
    if (weight * (change.most - change.least) <= precision.tolerance ||
        (precision.stop && precision.stop())) {
      return weight * (side == Side::kAbove ? change.most : change.least);
    }
  }
}

}  // namespace pinch
