#include <algorithm>
#include <chrono>

#include <fmt/format.h>

#include "agents/controller_return.hpp"
#include "agents/episode.hpp"
#include "base/parallel.hpp"
#include "controllers/policy_value.hpp"
#include "model/ordinary_form.hpp"
#include "pinch/errors.hpp"
#include "pinch/simulation.hpp"

namespace pinch {
namespace {

std::optional<Index> shortest_horizon(std::span<const Player> players) {
  std::optional<Index> shortest;
  for (const Player& player : players) {
    if (player.horizon && (!shortest || player.horizon < shortest)) shortest = player.horizon;
  }
  return shortest;
}

std::optional<double> exact_mean(const SimulationPlan& plan, const Player& player) {
  if (!player.controller || !plan.options.estimates) return std::nullopt;
  const Model& model = plan.world.model();
  const bool plays_to_its_end = plan.endless ? model.discount() < 1 : player.horizon == plan.steps;
  // The forward pass reads one set of tables, and a fixed point knows of no last step.
  const bool by_step = model.changes() || !model.data().terminal_values.empty();
  if (by_step && player.horizon != plan.steps) return std::nullopt;
  const std::optional<double> value =
      plays_to_its_end ? exact_return(model, *player.controller)
                       : controller_return(plan.world, *player.controller, plan.steps);
  return value ? std::optional(model.in_own_units(*value)) : std::nullopt;
}

SimulationPlan make_plan(const Model& model, std::span<const Player> players,
                         const SimulationOptions& options) {
  if (players.empty()) throw InputError("a simulation needs a player");
  if (options.episodes < 1) throw InputError("`episodes` must be at least 1");
  const std::optional<Index> horizon = shortest_horizon(players);
  if (horizon && options.steps > horizon) {
    throw InputError(fmt::format("the policy has a horizon of {}, so it cannot play {} steps",
                                 *horizon, *options.steps));
  }
  const std::optional<Index> end = horizon ? horizon : model.data().horizon;
  const std::optional<Index> steps = options.steps ? options.steps : end;
  require_horizon_if_needed(model, steps);
  SimulationPlan plan{World(model), players, options, steps ? *steps : default_steps(model),
                      !steps};
  for (const Change& change : model.data().changes) plan.later_worlds.emplace_back(*change.model);
  if (steps >= end) plan.terminal_values = model.data().terminal_values;
  for (const Player& player : players) plan.exact_means.push_back(exact_mean(plan, player));
  if (options.estimates &&
      !std::ranges::all_of(plan.exact_means, &std::optional<double>::has_value)) {
    plan.state_values.emplace(model, plan.steps);
  }
  return plan;
}

Simulation empty_simulation(const SimulationPlan& plan) {
  const std::size_t count = plan.players.size();
  Simulation simulation{.steps = plan.steps,
                        .returns = std::vector<Statistics>(count),
                        .counts = std::vector<EpisodeCounts>(
                            count, {.actions = std::vector<double>(plan.world.model().actions())})};
  const std::optional<double>& first = plan.exact_means[0];
  for (const std::optional<double>& exact : plan.exact_means) {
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
            const SimulationPlan& plan) {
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
    if (plan.world.model().absorbing(episode.last_state)) ++counts.endings[episode.last_state];
    if (player == 0) continue;
    MeanEstimator& difference = simulation.differences[player - 1];
    difference.sample.add(episode.estimate - first.estimate);
    difference.rare.add(episode.rare);
    difference.rare.add(first.rare);
  }
  const SimulationOptions& options = plan.options;
  if (options.on_episode) options.on_episode(simulation);
  simulation.reached_width = options.width && narrow_enough(simulation, *options.width);
  return !simulation.reached_width;
}

}  // namespace

double Simulation::rough_width() const {
  double width = 0;
  for (const MeanEstimator& each : judged()) width = std::max(width, each.rough_width());
  return width;
}

Simulation simulate(const Model& model, std::span<const Player> players,
                    const SimulationOptions& options) {
  using Clock = std::chrono::steady_clock;
  constexpr std::int64_t kLargestBatch = 8192;
  constexpr std::chrono::milliseconds kBatchTime(150);

  const SimulationPlan plan = make_plan(model, players, options);
  const std::size_t count = players.size();
  Simulation simulation = empty_simulation(plan);
  PerThread<EpisodeRunner> runners([&] { return EpisodeRunner(plan); });
  std::vector<std::optional<Episode>> episodes;

  // Batches grow until threads rarely wait for each other, yet progress is still reported often.
  std::int64_t batch = options.on_step ? 1 : 4 * static_cast<std::int64_t>(thread_slots());
  for (std::int64_t first = 0; first < options.episodes;) {
    const std::int64_t size = std::min(batch, options.episodes - first);
    const Clock::time_point started = Clock::now();
    episodes.resize(size * count);
    parallel_for(size, 1, [&](std::size_t offset) {
      for (std::size_t player = 0; player < count; ++player) {
        episodes[offset * count + player] = runners.local().play(player, first + offset);
      }
    });
    for (std::int64_t offset = 0; offset < size; ++offset) {
      if (!record(simulation, std::span(episodes).subspan(offset * count, count), plan)) {
        return simulation;
      }
    }
    first += size;
    if (!options.on_step && batch < kLargestBatch && Clock::now() - started < kBatchTime) {
      batch *= 2;
    }
  }
  return simulation;
}

Statistics simulate(const Model& model, const Player& player, SimulationOptions options) {
  options.estimates = false;
  return simulate(model, std::span(&player, 1), options).returns[0];
}

}  // namespace pinch
