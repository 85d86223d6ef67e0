// Learns a stochastic finite-state controller by gradient ascent on its sampled return (Meuleau,
// Peshkin, Kim and Kaelbling 1999).
//
// Beyond the paper, it subtracts a baseline, steps by Adam (Kingma and Ba 2015), and at first pays
// a bonus for random actions. Without that it settles on acting without memory before it has any.
#pragma once

#include "agents/learning/learner.hpp"

namespace pinch {

std::unique_ptr<Learner> make_policy_gradient_learner(const Task& task, Index nodes);

}  // namespace pinch
