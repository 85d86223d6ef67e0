// Facts about a model's structure that help its author to spot a slip.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "pinch/model.hpp"

namespace pinch {

/// The lists ascend.
struct Survey {
  std::vector<Index> absorbing;
  std::vector<Index> unreachable;  ///< From the start, under any policy.
  std::vector<Index> impossible_observations;
  std::optional<std::pair<Index, Index>> identical_actions;  ///< One such pair.
  bool observations_inform = false;  ///< Some action makes them depend on the state.
};

/// Takes time in proportion to the model's size.
Survey survey(const Model& model);

struct RewardSurvey {
  bool rewards_vary = false;  ///< Among the reachable states.
  /// Reachable absorbing states in which the best action has a reward other than zero. None are
  /// listed if the state never changes at all, as in a bandit.
  std::vector<Index> paying_for_ever;
};

/// Looks at each state once, and searches the whole model only if there is something to suspect.
RewardSurvey survey_rewards(const Model& model);

}  // namespace pinch
