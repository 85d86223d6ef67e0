// Evaluates a controller without discounting.
#pragma once

#include "exact/pruning/effort.hpp"
#include "pinch/policy.hpp"

namespace pinch {

/// Stands for minus infinity, in arithmetic and in files: the value of a node in a state from which
/// its rewards may never stop.
inline constexpr double kEndlessLoss = -1e30;

/// Replaces the values, which are a first guess, by earned ones within about `tolerance` of the
/// controller's total reward. The nodes belong to `kWhole`.
void evaluate_total_reward(const Model& model, Stage& controller, double tolerance, Effort& effort);

}  // namespace pinch
