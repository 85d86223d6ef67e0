#include "model/outcome_rewards.hpp"

namespace pinch {

double largest_reward(const Model& model) {
  double largest = std::max(-model.min_reward(), model.max_reward());
  for (const Model* phase : model.phases()) {
    if (const auto& outcomes = phase->data().outcome_rewards)
      largest = std::max(largest, outcomes->largest);
  }
  return largest;
}

std::vector<OutcomeReward> list_outcome_rewards(const ModelData& data, Index action, Index state) {
  std::vector<OutcomeReward> list;
  if (!reward_varies(data, action, state)) return list;
  const OutcomeRewards& rewards = *data.outcome_rewards;
  const std::size_t first_row = std::size_t{action} * data.states.size();
  for (const Entry& next : data.transitions.row(first_row + state)) {
    const SparseView possible = data.emissions.row(first_row + next.index);
    const std::size_t before = list.size();
    RewardRange range;
    for (const Entry& seen : rewards.by_observation ? possible : possible.first(1)) {
      list.push_back(
          {next.index, seen.index, rewards.lookup(action, state, next.index, seen.index)});
      range.add(list.back().reward);
    }
    if (range.varies()) continue;
    list.resize(before + 1);
    list.back().observation.reset();
  }
  std::erase_if(list, [](const OutcomeReward& outcome) { return outcome.reward == 0; });
  return list;
}

}  // namespace pinch
