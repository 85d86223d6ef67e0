// Rewards that depend on the next state or the observation.
//
// Solvers need only their means, which the model holds. Episodes earn the reward that was drawn, so
// a reader leaves its tables behind as they were written, with their wildcards unexpanded.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "pinch/model.hpp"

namespace pinch {

class OutcomeRewards {
 public:
  using RewardFunction =
      std::function<double(Index action, Index state, Index next, Index observation)>;

  RewardFunction lookup;     ///< As maximised. Any thread may call it.
  std::vector<bool> varies;  ///< By row of the model. Every outcome of another row earns the mean.
  bool by_observation = false;  ///< If not, `lookup` ignores the observation.
  double largest = 0;           ///< About the greatest size of a reward in the rows that vary.
};

/// The least and the greatest of some rewards.
struct RewardRange {
  double low = kInfinity;
  double high = -kInfinity;

  void add(const RewardRange& more) {
    low = std::min(low, more.low);
    high = std::max(high, more.high);
  }
  void add(double reward) { add({reward, reward}); }
  bool varies() const { return low < high; }
  double largest() const { return std::max(-low, high); }
};

inline bool reward_varies(const ModelData& data, Index action, Index state) {
  return data.outcome_rewards &&
         data.outcome_rewards->varies[std::size_t{action} * data.states.size() + state];
}

inline bool rewards_by_observation(const Model& model) {
  return model.data().outcome_rewards && model.data().outcome_rewards->by_observation;
}

/// What one step earns, as maximised.
inline double drawn_reward(const Model& model, Index action, Index state, Index next,
                           Index observation) {
  return reward_varies(model.data(), action, state)
             ? model.data().outcome_rewards->lookup(action, state, next, observation)
             : model.reward(action, state);
}

/// The greatest size of a reward, be it a mean or drawn.
double largest_reward(const Model& model);

struct OutcomeReward {
  Index next;
  std::optional<Index> observation;  ///< Empty if all that can be made earn the same.
  double reward;

  bool operator==(const OutcomeReward&) const = default;
};

/// The outcomes that can occur and earn something, or none if the reward does not vary.
std::vector<OutcomeReward> list_outcome_rewards(const ModelData& data, Index action, Index state);

}  // namespace pinch
