// The slow, obvious value of a way of playing: every history is played out.
#pragma once

#include <numeric>
#include <utility>
#include <vector>

#include "pinch/agent.hpp"
#include "support/reference.hpp"

namespace pinch::test {

/// An expected return, give or take what the histories that were cut off could still earn.
struct Played {
  double value = 0;
  double error = 0;
};

class HistoryTree {
 public:
  /// Without a horizon, a history ends once its discounted probability is below `least_weight`.
  HistoryTree(const Model& model, const Player& player, double least_weight)
      : model_(model),
        agent_(player.make_agent()),
        horizon_(player.horizon),
        least_(least_weight) {}

  Played play() {
    for (const Root& root : model_.roots()) {
      std::vector<double> masses(model_.states());
      for (const auto& [state, mass] : root.belief) masses[state] = root.probability * mass;
      visit(root.belief, masses);
    }
    return played_;
  }

 private:
  /// `masses` is the discounted probability of the history so far, with each state.
  void visit(SparseView start, const std::vector<double>& masses) {
    const double weight = std::reduce(masses.begin(), masses.end());
    if (weight == 0 || history_.size() == horizon_) return;
    if (!horizon_ && weight < least_) {
      played_.error +=
          weight * std::max(-model_.min_reward(), model_.max_reward()) / (1 - model_.discount());
      return;
    }
    agent_->begin(start, Random(0));
    for (const Index observation : history_) agent_->observe(agent_->act(), observation);
    const Index action = agent_->act();
    for (Index state = 0; state < masses.size(); ++state) {
      played_.value += masses[state] * model_.reward(action, state);
    }
    for (Index observation = 0; observation < model_.observations(); ++observation) {
      std::vector<double> next = joint_successor(model_, masses, action, observation);
      for (double& mass : next) mass *= model_.discount();
      history_.push_back(observation);
      visit(start, next);
      history_.pop_back();
    }
  }

  const Model& model_;
  std::unique_ptr<Agent> agent_;
  std::optional<Index> horizon_;
  double least_;
  std::vector<Index> history_;
  Played played_;
};

inline Played play_every_history(const Model& model, const Player& player,
                                 double least_weight = 1e-6) {
  return HistoryTree(model, player, least_weight).play();
}

}  // namespace pinch::test
