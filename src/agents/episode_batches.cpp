#include "agents/episode_batches.hpp"

#include <algorithm>
#include <chrono>

#include "agents/planning/search_team.hpp"
#include "base/parallel.hpp"
#include "pinch/errors.hpp"

namespace pinch {
namespace {

Simulation empty_simulation(const EpisodeBatches& batches) {
  const std::size_t count = batches.exact_means.size();
  Simulation simulation{.steps = batches.steps,
                        .returns = std::vector<Statistics>(count),
                        .counts = std::vector<EpisodeCounts>(
                            count, {.actions = std::vector<double>(batches.actions)})};
  const std::optional<double>& first = batches.exact_means[0];
  for (const std::optional<double>& exact : batches.exact_means) {
    simulation.means.push_back({.exact = exact});
    if (&exact == &first) continue;
    simulation.differences.emplace_back();
    if (exact && first) simulation.differences.back().exact = *exact - *first;
  }
  return simulation;
}

bool narrow_enough(const Simulation& simulation, double width) {
  constexpr std::int64_t kFewestEpisodes = 100;  // Fewer say too little about the spread.
  if (simulation.returns[0].count() < kFewestEpisodes || simulation.rough_width() > width)
    return false;
  return std::ranges::all_of(simulation.judged(), [&](const MeanEstimator& mean) {
    const auto [low, high] = mean.estimate().interval;
    return high - low <= width;
  });
}

/// Adds one episode of every player, and says whether to go on.
bool record(Simulation& simulation, std::span<const std::optional<Episode>> episodes,
            const SimulationOptions& options) {
  simulation.interrupted = !std::ranges::all_of(episodes, &std::optional<Episode>::has_value);
  if (simulation.interrupted) return false;
  const Episode& first = *episodes[0];
  for (std::size_t player = 0; player < episodes.size(); ++player) {
    const Episode& episode = *episodes[player];
    simulation.returns[player].add(episode.earned);
    simulation.means[player].sample.add(episode.estimate);
    simulation.means[player].rare.add(episode.rare);
    EpisodeCounts& counts = simulation.counts[player];
    for (const auto& [action, count] : episode.actions) counts.actions[action] += count;
    if (episode.ending) ++counts.endings[*episode.ending];
    if (player == 0) continue;
    MeanEstimator& difference = simulation.differences[player - 1];
    difference.sample.add(episode.estimate - first.estimate);
    difference.rare.add(episode.rare);
    difference.rare.add(first.rare);
  }
  if (options.on_episode) options.on_episode(simulation);
  simulation.reached_width = options.width && narrow_enough(simulation, *options.width);
  return !simulation.reached_width;
}

}  // namespace

void require_episodes(std::size_t players, const SimulationOptions& options) {
  if (players == 0) throw InputError("a simulation needs a player");
  if (options.episodes < 1) throw InputError("`episodes` must be at least 1");
}

Simulation play_episodes(const EpisodeBatches& batches, const SimulationOptions& options,
                         const PlayEpisode& play) {
  using Clock = std::chrono::steady_clock;
  constexpr std::int64_t kLargestBatch = 8192;
  constexpr std::chrono::milliseconds kBatchTime(150);

  const std::size_t count = batches.exact_means.size();
  Simulation simulation = empty_simulation(batches);
  std::vector<std::optional<Episode>> episodes;

  // Batches grow until threads rarely wait for each other, yet progress is still reported often.
  std::int64_t batch = batches.one_by_one ? 1 : 4 * static_cast<std::int64_t>(thread_slots());
  for (std::int64_t first = 0; first < options.episodes;) {
    const std::int64_t size = std::min(batch, options.episodes - first);
    const Clock::time_point started = Clock::now();
    episodes.resize(size * count);
    parallel_for(size, 1, [&](std::size_t offset) {
      const CoresShared shared(!batches.one_by_one && options.episodes > 1);
      for (std::size_t player = 0; player < count; ++player) {
        episodes[offset * count + player] = play(player, first + static_cast<std::int64_t>(offset));
      }
    });
    for (std::int64_t offset = 0; offset < size; ++offset) {
      if (!record(simulation, std::span(episodes).subspan(offset * count, count), options)) {
        return simulation;
      }
    }
    first += size;
    if (!batches.one_by_one && batch < kLargestBatch && Clock::now() - started < kBatchTime) {
      batch *= 2;
    }
  }
  return simulation;
}

}  // namespace pinch
