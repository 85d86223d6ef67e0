// The rewards of a model whose probabilities have been fitted.
#pragma once

#include "fitting/passes.hpp"

namespace pinch {

/// A step's mean reward is linear in the belief before it, so least squares on that belief is
/// consistent, where an average weighted by the belief would blur the states together. Each reward
/// stays within the range of the action's in the log and the model. The model's count as `prior`
/// steps each, and those that are `fixed` stay. If it is stopped, the steps so far decide.
void fit_rewards(ModelData& model, const std::vector<bool>& fixed, double prior,
                 const CodedLog& log, Passes& passes, const Stop& stop);

/// Rewards that depend on the outcome have new means under new probabilities.
void average_outcome_rewards(ModelData& model);

}  // namespace pinch
