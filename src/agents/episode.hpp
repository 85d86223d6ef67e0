// Plays single episodes for the simulator.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "agents/control_variate.hpp"
#include "agents/episode_batches.hpp"

namespace pinch {

/// What the threads share.
struct SimulationPlan {
  World world;
  std::span<const Player> players;
  const SimulationOptions& options;
  Index steps;
  /// Whether the steps only stand in for episodes without end.
  bool endless;
  std::vector<std::optional<double>> exact_means;  ///< By player, in the model's own units.
  std::optional<StateValues> state_values;         ///< If any player needs a control variate.
  std::vector<World> later_worlds;                 ///< One for each of the model's changes.
  std::span<const double> terminal_values;  ///< Empty if there are none, or the steps stop short.

  const World& world_at(Index step) const;
};

/// One thread's agents.
class EpisodeRunner {
 public:
  explicit EpisodeRunner(const SimulationPlan& plan);

  /// Returns nothing if interrupted.
  std::optional<Episode> play(std::size_t player, std::int64_t number);

 private:
  void complete(EpisodeStep& step);
  double terminal_value(const EpisodeStep& step) const;
  void estimate(Episode& episode, std::size_t player, double weight_left);

  const SimulationPlan* plan_;
  std::vector<std::unique_ptr<Agent>> agents_;
  std::vector<std::optional<ControlVariate>> controls_;
  SparseAccumulator actions_;
  std::optional<BeliefFilter> filter_;
  Belief before_;
};

}  // namespace pinch
