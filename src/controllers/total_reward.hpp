// Evaluates a controller without discounting.
//
// At discount 1, waiting ties with progress, so exact values could have an agent that takes the
// best vector wait for ever. Each step towards a reward is therefore charged a trifle. That breaks
// such ties the right way, and it is the margin that makes inexact values safe.
#pragma once

#include "base/fixed_point.hpp"
#include "pinch/policy.hpp"

namespace pinch {

/// Replaces the values, which are a first guess, by earned ones: `kEndlessLoss` wherever rewards
/// may never stop. Returns false, and leaves values of no use, if it is stopped first.
bool evaluate_total_reward(const Model& model, const Blocks& blocks, Stage& controller,
                           const Precision& precision);

/// Where rewards are never negative, values that are earned with a discount are earned without.
/// This raises them towards the totals until `stop` says so, which is of use however soon that is.
void raise_towards_total(const Model& model, Policy& policy, const std::function<bool()>& stop);

/// The other way: gives a controller that has total values its earned ones in a discounted model.
void evaluate_with_discount(const Model& discounted, Policy& policy, const Precision& precision);

/// One node that promises nothing, for a run that has found no policy whose rewards are sure to
/// stop.
Policy hopeless_policy(const Model& model);

/// The value at the start, unless the rewards may never stop from there.
std::optional<double> finite_start_value(const Policy& policy, const Model& model);

}  // namespace pinch
