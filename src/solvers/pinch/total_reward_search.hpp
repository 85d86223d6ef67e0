// The pinch method at discount 1 without a horizon.
//
// A mixture's weights do not depend on the discount, and neither do a controller's links. So the
// search runs just below 1, where every value is finite and progress beats waiting. Now and then
// its graph is swept, and its controller evaluated, at 1. Only those bounds are reported.
#pragma once

#include "solvers/pinch/pinch.hpp"

namespace pinch::pinching {

/// The model's total must be finite. A bound is missing until one has been proven.
Result solve_total_reward(const Model& model, Run& run, const Handover& handover);

}  // namespace pinch::pinching
