#include "pinch/model.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <iterator>
#include <tuple>
#include <utility>

#include "model/outcome_rewards.hpp"

namespace pinch {

bool ModelData::operator==(const ModelData& other) const {
  const auto tables = [](const ModelData& data) {
    return std::tie(data.states, data.actions, data.observations, data.discount, data.objective,
                    data.start, data.transitions, data.emissions, data.rewards, data.visible_values,
                    data.forbidden, data.horizon, data.terminal_values);
  };
  const auto same = [](const Change& ours, const Change& theirs) {
    return ours.step == theirs.step && ours.model->data() == theirs.model->data();
  };
  if (tables(*this) != tables(other) || !std::ranges::equal(changes, other.changes, same))
    return false;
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
  for (Change& change : data_.changes) {
    min_reward_ = std::min(min_reward_, change.model->min_reward());
    max_reward_ = std::max(max_reward_, change.model->max_reward());
    if (change.model->discount() == discount()) continue;
    ModelData later = change.model->data();
    later.discount = discount();
    change.model = std::make_shared<const Model>(std::move(later));
  }

  Index visible = kNone;
  for (const Entry& entry : data_.start) {
    if (visible_part(entry.index) != visible) roots_.emplace_back();
    visible = visible_part(entry.index);
    roots_.back().belief.push_back(entry);
  }
  const double total = sum(data_.start);
  for (Root& root : roots_) root.probability = normalize(root.belief) / total;
}

bool Model::allows(SparseView belief, Index action) const {
  return data_.forbidden.empty() || std::ranges::none_of(belief, [&](const Entry& entry) {
           return forbids(action, entry.index);
         });
}

bool Model::has_forbidden_actions() const {
  return !data_.forbidden.empty() || std::ranges::any_of(data_.changes, [](const Change& change) {
    return !change.model->data().forbidden.empty();
  });
}

const Model& Model::at_step(Index step) const {
  const auto next = std::ranges::upper_bound(data_.changes, step, {}, &Change::step);
  return next == data_.changes.begin() ? *this : *std::prev(next)->model;
}

std::vector<const Model*> Model::phases() const {
  std::vector<const Model*> all{this};
  for (const Change& change : data_.changes) all.push_back(change.model.get());
  return all;
}

bool Model::ordinary() const {
  return data_.forbidden.empty() && !changes() && !data_.horizon && data_.terminal_values.empty();
}

bool Model::absorbing(Index state) const {
  for (Index action = 0; action < actions(); ++action) {
    const SparseView next = transitions(action, state);
    if (next.size() != 1 || next[0].index != state) return false;
  }
  return std::ranges::all_of(data_.changes,
                             [&](const Change& change) { return change.model->absorbing(state); });
}

bool Model::terminal(Index state) const {
  for (Index action = 0; action < actions(); ++action) {
    if (reward(action, state) != 0) return false;
  }
  return absorbing(state) && (data_.terminal_values.empty() || data_.terminal_values[state] == 0) &&
         std::ranges::all_of(data_.changes,
                             [&](const Change& change) { return change.model->terminal(state); });
}

double discounted_steps(double discount, double steps) {
  return discount == 1 ? steps : (1 - std::pow(discount, steps)) / (1 - discount);
}

}  // namespace pinch
