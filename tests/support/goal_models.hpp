// Seeded models at discount 1, and slow ways to find their totals.
#pragma once

#include <cstdint>

#include "pinch/agent.hpp"
#include "pinch/model.hpp"

namespace pinch::test {

enum class Signs { kRewards, kCosts, kBoth };

/// Three states and a goal. Action 0 waits: it is free, changes nothing and shows nothing, unless
/// all other steps cost, when it costs too. Each other action ends the episode with 0.8.
Model random_goal_model(std::uint64_t seed, Signs signs);

/// The optimal total of such a model, to within `kGoalModelError`, by trying every history.
double brute_force_total(const Model& model);
inline constexpr double kGoalModelError = 1e-4;

/// What a deterministic player earns in up to 200 steps, over all but the faintest histories.
double total_of_play(const Model& model, const Player& player);

}  // namespace pinch::test
