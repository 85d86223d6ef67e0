// The one simulator: plays episodes in parallel, and scores players on common random numbers.
//
// Each episode has its own random streams and returns are summed in episode order, so the results
// do not depend on the number of threads. All rewards here are in the model's own units.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "pinch/agent.hpp"
#include "pinch/model.hpp"
#include "pinch/statistics.hpp"

namespace pinch {

/// One step of one player's episode. The views last until the hook returns.
struct EpisodeStep {
  std::size_t player;
  std::int64_t episode;
  Index time;
  Index state;
  Index action;
  double reward;  ///< Undiscounted.
  Index next_state;
  Index observation;
  SparseView belief;  ///< The exact belief before the action, whatever the agent keeps.
  SparseView next_belief;
  bool over;  ///< Nothing more can be gained or lost, so the episode ends.
  bool last;  ///< The episode ends, for that reason or for lack of steps.
};

/// Sums over all episodes of one player.
struct EpisodeCounts {
  std::vector<double> actions;
  std::map<Index, double> endings;  ///< By absorbing state.
};

struct Simulation {
  Index steps = 0;
  std::vector<Statistics> returns;   ///< As earned and discounted, by player.
  std::vector<MeanEstimator> means;  ///< Of those, by player.
  /// Each later player's mean less the first player's, compared episode by episode.
  std::vector<MeanEstimator> differences;
  std::vector<EpisodeCounts> counts;
  bool reached_width = false;
  bool interrupted = false;

  /// What a target width applies to: the differences, or the mean of a single player.
  const std::vector<MeanEstimator>& judged() const {
    return differences.empty() ? means : differences;
  }
  /// The widest of their intervals by the normal law, which is quick and a little too narrow.
  double rough_width() const;
};

struct SimulationOptions {
  std::int64_t episodes = 1000;  ///< With a target width, the most to play.
  /// By default the shortest horizon of the players, or else so many that more would not matter.
  std::optional<Index> steps;
  std::uint64_t seed = 0;
  /// Stops once the 95% interval of everything `judged` is at most this wide.
  std::optional<double> width;
  /// Earns the belief's mean reward, not the drawn one.
  bool expected_rewards = false;
  /// Finds the means of controllers exactly, and others with a control variate. If not, they are
  /// plain averages, whose intervals know nothing of an outcome that never occurred.
  bool estimates = true;

  /// Called in order of episode, player and time. Setting it confines the run to one thread.
  std::function<void(const EpisodeStep&)> on_step;
  /// Called in order, on the caller's thread, after each episode.
  std::function<void(const Simulation&)> on_episode;
  /// Polled from any thread. The results then cover the episodes finished so far, if any.
  std::function<bool()> interrupted;
};

/// Runs on the threads of the caller (see `with_threads`). Throws an `InputError` if a player's
/// horizon is shorter than the steps, or if undiscounted returns do not settle in the default
/// steps.
Simulation simulate(const Model& model, std::span<const Player> players,
                    const SimulationOptions& options);

/// Only the returns of a single player.
Statistics simulate(const Model& model, const Player& player, SimulationOptions options);

}  // namespace pinch
