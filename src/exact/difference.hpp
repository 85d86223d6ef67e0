// Where two sets of alpha vectors differ, as value functions or in how they act.
#pragma once

#include <functional>
#include <optional>

#include "pinch/policy.hpp"

namespace pinch {

struct ValueDifference {
  SparseVector belief;  ///< Empty if they agree everywhere.
  double first = 0;
  double second = 0;

  double size() const { return first > second ? first - second : second - first; }
};

/// Compares the first decisions, over every belief that the agent could hold. The result is within
/// 1%, or `resolution`, of the largest difference.
ValueDifference largest_difference(const Policy& first, const Policy& second, const Model& model,
                                   double resolution);

struct ActionDifference {
  SparseVector belief;
  Index first = 0;
  Index second = 0;
};

/// For policies whose values agree within the tolerance: a belief at which the first prefers its
/// action by more than that, and the second takes another. Those that `is_tie` accepts do not
/// count.
std::optional<ActionDifference> find_action_difference(
    const Policy& first, const Policy& second, const Model& model, double tolerance,
    const std::function<bool(const ActionDifference&)>& is_tie);

}  // namespace pinch
