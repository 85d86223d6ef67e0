// Players of stored policies, and the baselines.
#pragma once

#include <memory>

#include "agents/agent.hpp"
#include "pinch/policy.hpp"

namespace pinch {

/// How alpha vectors are played. Other forms of policy have one way of their own.
enum class Play {
  kVector,      ///< The action of the best vector at the belief.
  kLookahead,   ///< The action whose reward and successors' best vectors are worth most.
  kController,  ///< Starts at the best vector, then follows the links and keeps no belief.
};

/// Throws an `InputError` if the policy cannot be played that way.
Player policy_player(const Model& model, const std::shared_ptr<const Policy>& policy,
                     Play play = Play::kVector);
Player policy_player(const Model& model, Policy policy, Play play = Play::kVector);

/// Repeats the action or, without one, draws each action at random.
Player baseline_player(const Model& model, std::optional<Index> action);

}  // namespace pinch
