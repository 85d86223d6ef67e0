// The pinch method: squeezes the value between a controller and a small MDP over stored beliefs.
//
// HSVI and SARSOP spend their time rescanning points for a loose sawtooth bound. Here each
// successor is written once, by LP, as a mixture of points, and the weights are kept, as in GapMin
// (Poupart, Kim and Kim 2011). Unlike there, the LP bounds each action apart, and new points go
// where the mixtures give away the most information.
//
// Both bounds are valid after every round. Each step is a batch of jobs over frozen data, merged in
// a fixed order, so the result does not depend on the number of threads.
#pragma once

#include "solvers/method.hpp"

namespace pinch {

/// Sees the state between rounds, and returns true to end the search there.
using Handover = std::function<bool(const Progress&)>;

Result solve_by_pinching(const Model& model, Run& run, const Handover& handover = {});

Method pinch_method();

}  // namespace pinch
