#include "pinch/model.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <tuple>
#include <utility>

#include "model/outcome_rewards.hpp"

namespace pinch {

bool ModelData::operator==(const ModelData& other) const {
  const auto tables = [](const ModelData& data) {
    return std::tie(data.states, data.actions, data.observations, data.discount, data.objective,
                    data.start, data.transitions, data.emissions, data.rewards,
                    data.visible_values);
  };
  if (tables(*this) != tables(other)) return false;
  if (outcome_rewards == other.outcome_rewards) return true;
  for (Index action = 0; action < actions.size(); ++action) {
    for (Index state = 0; state < states.size(); ++state) {
      if (list_outcome_rewards(*this, action, state) !=
          list_outcome_rewards(other, action, state)) {
        return false;
      }
    }
  }
  return true;
}

Model::Model(ModelData data) : data_(std::move(data)) {
  assert(data_.transitions.rows() == row(actions(), 0));
  assert(data_.emissions.rows() == row(actions(), 0));
  assert(data_.rewards.size() == row(actions(), 0));
  assert(states() % data_.visible_values == 0);

  const auto [lowest, highest] = std::minmax_element(data_.rewards.begin(), data_.rewards.end());
  min_reward_ = *lowest;
  max_reward_ = *highest;

  Index visible = kNone;
  for (const Entry& entry : data_.start) {
    if (visible_part(entry.index) != visible) roots_.emplace_back();
    visible = visible_part(entry.index);
    roots_.back().belief.push_back(entry);
  }
  const double total = sum(data_.start);
  for (Root& root : roots_) root.probability = normalize(root.belief) / total;
}

bool Model::absorbing(Index state) const {
  for (Index action = 0; action < actions(); ++action) {
    const SparseView next = transitions(action, state);
    if (next.size() != 1 || next[0].index != state) return false;
  }
  return true;
}

bool Model::terminal(Index state) const {
  for (Index action = 0; action < actions(); ++action) {
    if (reward(action, state) != 0) return false;
  }
  return absorbing(state);
}

double discounted_steps(double discount, double steps) {
  return discount == 1 ? steps : (1 - std::pow(discount, steps)) / (1 - discount);
}

}  // namespace pinch
