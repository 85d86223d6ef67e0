// Plays episodes in a model that can only be sampled.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "agents/episode_batches.hpp"
#include "agents/world.hpp"
#include "base/parallel.hpp"
#include "model/belief.hpp"
#include "pinch/errors.hpp"
#include "pinch/generative_planners.hpp"

namespace pinch {
namespace {

struct GenerativePlan {
  const GenerativeModel& model;
  std::span<const GenerativePlayer> players;
  const SimulationOptions& options;
  const std::function<void(const GenerativeStep&)>& on_step;
  Index steps;
};

/// One thread's agents.
class GenerativeRunner {
 public:
  explicit GenerativeRunner(const GenerativePlan& plan)
      : plan_(&plan),
        actions_(plan.model.actions()),
        state_(plan.model.traits().state_words),
        observation_(plan.model.traits().observation_words) {
    for (const GenerativePlayer& player : plan.players) agents_.push_back(player.make_agent());
  }

  std::optional<Episode> play(std::size_t player, std::int64_t number) {
    const auto& [model, players, options, on_step, steps] = *plan_;
    GenerativeAgent& agent = *agents_[player];
    Random luck(options.seed, 2 * number);
    model.draw_start(state_, luck);
    std::ranges::fill(observation_, 0);
    model.first_observation(state_, observation_);
    agent.begin(observation_, Random(options.seed, 2 * number + 1));
    const LuckRemover without_luck = options.estimates && players[player].remove_luck
                                         ? players[player].remove_luck(observation_)
                                         : nullptr;
    Episode episode;
    double weight = 1;
    for (Index time = 0; time < steps && !model.over(state_); ++time) {
      if (options.interrupted && options.interrupted()) return std::nullopt;
      const Index action = agent.act();
      require_allowed(action);
      before_ = state_;
      const double reward = model.step(state_, action, observation_, luck);
      if (!std::isfinite(reward)) throw InputError("a simulator's rewards must be finite");
      episode.earned += weight * reward;
      episode.estimate += weight * (without_luck ? without_luck(action, observation_) : reward);
      weight *= model.traits().discount;
      actions_.add(action, 1);
      if (on_step) on_step({player, number, time, before_, action, reward, state_, observation_});
      if (time + 1 < steps && !model.over(state_)) agent.observe(action, observation_);
    }
    if (!options.steps && model.traits().discount == 1 && !model.over(state_)) {
      throw InputError(fmt::format(
          "at discount 1 an episode had not ended after {} steps; give `steps` or a `discount` "
          "below 1",
          steps));
    }
    actions_.drain(episode.actions);
    return episode;
  }

 private:
  void require_allowed(Index action) const {
    const GenerativeModel& model = plan_->model;
    if (action >= model.actions()) {
      throw InputError(fmt::format("the model has no action {}", action));
    }
    if (!model.traits().forbids_actions || model.allowed(state_, action)) return;
    throw InputError(fmt::format(
        "'{}' was chosen in a state that forbids it, which none of the agent's `particles` was in",
        model.traits().actions[action]));
  }

  const GenerativePlan* plan_;
  std::vector<std::unique_ptr<GenerativeAgent>> agents_;
  SparseAccumulator actions_;
  std::vector<Word> before_;
  std::vector<Word> state_;
  std::vector<Word> observation_;
};

}  // namespace

Simulation simulate(const GenerativeModel& model, std::span<const GenerativePlayer> players,
                    const SimulationOptions& options,
                    const std::function<void(const GenerativeStep&)>& on_step) {
  require_episodes(players.size(), options);
  if (options.expected_rewards || options.on_step) {
    throw InputError("expected rewards, and steps with their beliefs, need a flat model");
  }
  constexpr double kNegligible = 1e-5;
  const double discount = model.traits().discount;
  const Index usual =
      discount < 1 ? steps_to_fade(discount, kNegligible, kNone - 1) : kUndiscountedSteps;
  const GenerativePlan plan{model, players, options, on_step, options.steps.value_or(usual)};
  PerThread<GenerativeRunner> runners([&] { return GenerativeRunner(plan); });
  return play_episodes(
      {plan.steps, model.actions(), std::vector<std::optional<double>>(players.size()),
       on_step || !model.traits().thread_safe},
      options, [&](std::size_t player, std::int64_t number) {
        return runners.local().play(player, number);
      });
}

}  // namespace pinch
