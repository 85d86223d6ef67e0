// Whether a goal makes the undiscounted value of a model finite.
#pragma once

#include <vector>

#include "pinch/model.hpp"

namespace pinch {

struct Goals {
  /// The states from which nothing can ever be earned or paid again.
  std::vector<bool> reached;
  /// By state, at least the value to an agent that sees the state. No policy earns more.
  std::vector<double> ceiling;
};

/// Throws a `DiscountError` with advice if there is no goal, if rewards can mount up for ever, or
/// if no policy is sure to reach a goal from the start.
Goals find_goals(const Model& model);

}  // namespace pinch
