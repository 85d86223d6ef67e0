// Puts a policy for a model's ordinary form in the model's own states and steps.
#pragma once

#include "model/ordinary_form.hpp"
#include "pinch/policy.hpp"

namespace pinch {

/// Each node becomes one for each situation in which it is met, with a safe action. Where actions
/// are forbidden, its vector has `kEndlessLoss` in the other states of its block, and outside the
/// block less than any policy earns. So the best vector at a belief never breaks a rule.
///
/// It keeps what the start can reach; or, if `everywhere` or without links, also each node in each
/// situation where no other is better in every state. The terminal values are those that it was
/// solved for.
Policy source_policy(const Policy& solved, const OrdinaryForm& form,
                     std::span<const double> terminal_values, bool everywhere);

}  // namespace pinch
