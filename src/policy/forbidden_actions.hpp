// Holds alpha vectors and their links to a model's forbidden actions.
//
// A vector has `kEndlessLoss` in the states from which its node would break a rule. That rules it
// out wherever such a state is possible, even if the state is too faint to show in a sum.
#pragma once

#include "pinch/policy.hpp"

namespace pinch {

/// `best` is the best node at the belief, and `tables` are those of the step. Returns it if nothing
/// rules it out. Otherwise returns the best that is not ruled out; or else, with the value minus
/// infinity, the best whose own action is allowed; or else `best` with that value.
Best best_allowed_node(Best best, const Stage& stage, SparseView belief, const Blocks& blocks,
                       const Model& tables);

/// Throws an `InputError` if following the links from the start may take a forbidden action.
void require_allowed_links(const Model& model, const Policy& controller);

/// Gives the later stages of a horizon `kEndlessLoss` wherever the first stage's claims, its values
/// of at least `least`, do not lead.
void rule_out_unreached(const Model& model, Policy& controller, double least);

}  // namespace pinch
