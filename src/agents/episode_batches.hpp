// Shares a simulation's episodes among threads, and adds them up in order.
#pragma once

#include <functional>
#include <optional>

#include "pinch/simulation.hpp"

namespace pinch {

/// In the model's own units.
struct Episode {
  double earned = 0;
  double estimate = 0;  ///< Of the mean return.
  RareOutcomes rare;
  SparseVector actions;         ///< How often each was taken.
  std::optional<Index> ending;  ///< The last state, if it is absorbing.
};

/// Any thread may call it. It returns nothing if it is interrupted.
using PlayEpisode = std::function<std::optional<Episode>(std::size_t player, std::int64_t number)>;

struct EpisodeBatches {
  Index steps;
  Index actions;
  std::vector<std::optional<double>> exact_means;  ///< By player.
  bool one_by_one;  ///< Whether all must be played on the caller's thread.
};

/// Throws an `InputError` unless there is something to play.
void require_episodes(std::size_t players, const SimulationOptions& options);

Simulation play_episodes(const EpisodeBatches& batches, const SimulationOptions& options,
                         const PlayEpisode& play);

}  // namespace pinch
