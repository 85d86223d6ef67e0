// The parts of an explanation. Each takes the policy's player, which has checked that it fits.
#pragma once

#include <vector>

#include "agents/world.hpp"
#include "pinch/explanation.hpp"

namespace pinch {

inline std::optional<Index> horizon_of(const Model& model, const Player& player) {
  return player.horizon ? player.horizon : model.data().horizon;
}

/// One for each pair of states that the agent can be left to doubt between, and with a horizon, for
/// each step at which it can. A policy that does not act on beliefs has none.
std::vector<Thresholds> find_thresholds(const World& world, const Policy& policy,
                                        const Player& player, Play play);

/// Fills in the tree and the course.
void follow_histories(const World& world, const Policy& policy, const Player& player,
                      const ExplainOptions& options, Explanation& explanation);

Outcomes find_outcomes(const World& world, const Player& player, const ExplainOptions& options);

}  // namespace pinch
