// Where a controller spends its time.
#pragma once

#include <functional>
#include <vector>

#include "model/belief.hpp"
#include "pinch/policy.hpp"

namespace pinch {

/// For each node, about the discounted time spent there in each state, from a start node for
/// each root. It is for steering only. Terminal states do not count, and neither does the time
/// after one of the first `exits` nodes is reached.
std::vector<SparseVector> controller_occupancy(const Model& model, const Policy& controller,
                                               const std::vector<Index>& starts, Index exits,
                                               const std::function<bool()>& stop);

}  // namespace pinch
