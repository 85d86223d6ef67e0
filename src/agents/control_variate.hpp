// An episode's return with most of its luck taken out, as an unbiased estimate of the mean.
//
// Each step earns the mean reward of the exact belief, which removes the luck of hidden outcomes.
// The luck of an observation is the value of the belief that it leads to, less the mean of that
// over all that could have been observed (as in MIVAT; White and Bowling 2009). Luck has mean zero
// whatever the values are, and the nearer they are to the player's own, the less spread is left.
// They are the player's vectors where those are quick to ask, and else those of the underlying MDP.
#pragma once

#include <optional>
#include <vector>

#include "agents/belief_tracker.hpp"
#include "agents/world.hpp"
#include "pinch/agent.hpp"
#include "pinch/statistics.hpp"

namespace pinch {

/// What the control variates of all players and threads share.
struct StateValues {
  StateValues(const Model& model, Index steps);

  std::vector<double> values;  ///< Roughly the optimal ones, if the state were seen.
  double largest = 0;          ///< The greatest size of a value or reward.
  double negligible_weight;    ///< Below this, a step's luck is not worth the work.
};

/// Serves one player on one thread. Its values are as maximised.
class ControlVariate {
 public:
  ControlVariate(const World& world, const StateValues& states, const Player& player, Index steps,
                 std::span<const double> terminal_values);

  void begin(Index state);
  /// `weight` is the discount of the step, and `state` the one that it started in.
  void add(Index time, double weight, Index state, Index action, Index observation);

  /// While this holds the episode must go on even if the true state is over, since the belief still
  /// expects rewards.
  bool follows_belief() const { return follows_belief_; }

  double total() const { return total_; }
  /// The observations that could have been made, by how far the values could be wrong about them.
  RareOutcomes& rare_outcomes() { return rare_; }

 private:
  struct Luck {
    Index observation;
    double chance;
    double value;
    double size;  ///< By the player's values or the MDP's, whichever makes more of it.
  };
  /// What may follow a belief and an action.
  struct Forecast {
    Index action;
    double reward;
    double live;             ///< The chance that the episode is not over.
    std::vector<Luck> luck;  ///< Ascending by observation; none if that is certain.
    bool by_player = false;
  };

  const Forecast& forecast(Index time, Index action);
  void weigh(std::span<const Successor> successors, Index stage, Forecast& forecast) const;
  void take_out_luck(const Forecast& forecast, Index observation, double weight);

  const World* world_;
  const StateValues* states_;
  const Player* player_;
  Index steps_;
  std::span<const double> terminal_values_;
  double last_weight_;  ///< The discount after the last step, or zero without one.
  BeliefValue value_;
  BeliefTracker tracker_;
  StepUpdater updater_;
  Forecast start_{};  ///< Its observations are the visible parts of the first state.
  RareOutcomes rare_at_start_;
  Forecast scratch_{};
  std::vector<std::optional<Forecast>> cache_;  ///< By the number of the belief.
  std::size_t cached_bytes_ = 0;

  bool follows_belief_ = false;
  double total_ = 0;
  RareOutcomes rare_;
};

}  // namespace pinch
