// The one simulator: plays episodes in parallel, and scores players on common random numbers.
//
// Each episode has its own random streams and returns are summed in episode order, so the results
// do not depend on the number of threads. All rewards here are in the model's own units.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "agents/agent.hpp"
#include "agents/statistics.hpp"
#include "pinch/model.hpp"

namespace pinch {

/// One step of one player's episode. The views last until the hook returns.
struct Step {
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

struct Simulation {
  Index steps = 0;
  std::vector<Statistics> returns;  ///< Discounted, by player.
  /// Each later player's return less the first player's in the same episode.
  std::vector<Statistics> differences;
  bool reached_width = false;
  bool interrupted = false;

  /// What a target width applies to: the differences, or the returns of a single player.
  const std::vector<Statistics>& judged() const {
    return differences.empty() ? returns : differences;
  }
  /// The widest of their intervals by the normal law, which is quick and a little too narrow.
  double rough_width() const;
};

struct SimulationOptions {
  std::int64_t episodes = 1000;  ///< With a target width, the most to play.
  /// By default the shortest horizon of the players, or else `default_steps`.
  std::optional<Index> steps;
  std::uint64_t seed = 0;
  /// Stops once the 95% interval of everything `judged` is at most this wide.
  std::optional<double> width;
  /// Earns the belief's mean reward, not the true state's: the same mean, usually less spread.
  bool expected_rewards = false;

  /// Called in order of episode, player and time. Setting it confines the run to one thread.
  std::function<void(const Step&)> on_step;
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

/// The returns of a single player.
Statistics simulate(const Model& model, const Player& player, const SimulationOptions& options);

}  // namespace pinch
