// A long horizon with one graph and one controller for all steps.
//
// A mixture's weights depend on neither the step nor the discount. So the search runs without a
// horizon, at a discount that looks about as far ahead, and a sweep of its graph and its controller
// for each step bounds the real problem. What that leaves open is the last few steps.
#pragma once

#include "solvers/pinch/pinch.hpp"

namespace pinch::pinching {

/// What is known of a problem when another search takes over.
struct Incumbent {
  Bounds bounds;
  Policy policy;  ///< It earns the lower bound.
  std::int64_t rounds = 0;
  bool run_is_over = false;
};

/// If `can_go_on_by_stage`, it ends as soon as one policy for all steps has little more to gain.
Incumbent search_all_steps_at_once(const Model& model, Run& run, const Handover& handover,
                                   bool can_go_on_by_stage);

}  // namespace pinch::pinching
