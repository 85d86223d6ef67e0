#include <algorithm>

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
  require_episodes(players.size(), options);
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

}  // namespace

double Simulation::rough_width() const {
  double width = 0;
  for (const MeanEstimator& each : judged()) width = std::max(width, each.rough_width());
  return width;
}

Simulation simulate(const Model& model, std::span<const Player> players,
                    const SimulationOptions& options) {
  const SimulationPlan plan = make_plan(model, players, options);
  PerThread<EpisodeRunner> runners([&] { return EpisodeRunner(plan); });
  return play_episodes({plan.steps, model.actions(), plan.exact_means, options.on_step != nullptr},
                       options, [&](std::size_t player, std::int64_t number) {
                         return runners.local().play(player, number);
                       });
}

Statistics simulate(const Model& model, const Player& player, SimulationOptions options) {
  options.estimates = false;
  return simulate(model, std::span(&player, 1), options).returns[0];
}

}  // namespace pinch
