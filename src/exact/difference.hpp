// Where two sets of alpha vectors differ most as value functions.
#pragma once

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

}  // namespace pinch
