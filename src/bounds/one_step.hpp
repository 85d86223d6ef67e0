// The backup of the tighter informed bound, which takes the state as revealed two steps late.
#pragma once

#include <span>
#include <vector>

#include "pinch/lookahead_values.hpp"
#include "pinch/model.hpp"

namespace pinch {

/// Holds scratch space, so each thread needs its own.
class OneStepBackup {
 public:
  /// Reads `values` afresh at each call, so they may change in between.
  OneStepBackup(const Model& model, const OneStepValues& values);

  /// An upper bound on the action's value, if the stored values are upper bounds.
  double action_value(SparseView belief, Index action);

 private:
  const Model* model_;
  const OneStepValues* values_;
  std::vector<double> sums_;  ///< By observation, then by next action.
  std::vector<char> is_observed_;
  std::vector<Index> observed_;
};

}  // namespace pinch
