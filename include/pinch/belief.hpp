// Beliefs, and what one action and observation make of them.
#pragma once

#include <string_view>

#include "pinch/errors.hpp"
#include "pinch/model.hpp"

namespace pinch {

/// A distribution over the model's states. `to_sparse` makes one from a number for each state.
using Belief = SparseVector;

/// Throws an `InputError`, which calls it by this name, unless it is a belief over these states.
void check_belief(const Model& model, SparseView belief, std::string_view name = "belief");

/// The chance of each observation after the action.
SparseVector observation_chances(const Model& model, SparseView belief, Index action);

/// Bayes' rule. Throws an `InputError` if the action is forbidden or the observation cannot
/// follow. Where the tables change with the step, pass `model.at_step(step)`.
Belief update_belief(const Model& model, SparseView belief, Index action, Index observation);

}  // namespace pinch
