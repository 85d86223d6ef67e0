#include "agents/episode.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "model/outcome_rewards.hpp"
#include "pinch/errors.hpp"

namespace pinch {

const World& SimulationPlan::world_at(Index step) const {
  const std::vector<Change>& changes = world.model().data().changes;
  const auto begun = std::ranges::upper_bound(changes, step, {}, &Change::step) - changes.begin();
  return begun == 0 ? world : later_worlds[begun - 1];
}

EpisodeRunner::EpisodeRunner(const SimulationPlan& plan)
    : plan_(&plan), controls_(plan.players.size()), actions_(plan.world.model().actions()) {
  for (std::size_t player = 0; player < plan.players.size(); ++player) {
    agents_.push_back(plan.players[player].make_agent());
    if (!plan.state_values || plan.exact_means[player]) continue;
    controls_[player].emplace(plan.world, *plan.state_values, plan.players[player], plan.steps,
                              plan.terminal_values);
  }
  if (plan.options.on_step || plan.options.expected_rewards) filter_.emplace(plan.world.model());
}

std::optional<Episode> EpisodeRunner::play(std::size_t player, std::int64_t number) {
  const World& world = plan_->world;
  const SimulationOptions& options = plan_->options;
  const double discount = world.model().discount();
  Agent& agent = *agents_[player];
  std::optional<ControlVariate>& control = controls_[player];
  Random luck(options.seed, 2 * number);
  EpisodeStep step{.player = player, .episode = number, .state = world.draw_start(luck)};
  agent.begin(world.first_belief(step.state), Random(options.seed, 2 * number + 1));
  if (filter_) filter_->reset(world.first_belief(step.state));
  if (control) control->begin(step.state);

  Episode episode;
  Index last_earning = 0;
  double weight = 1;
  for (;; ++step.time, step.state = step.next_state) {
    if (options.interrupted && options.interrupted()) return std::nullopt;
    step.action = agent.act();
    const Transition next = plan_->world_at(step.time).step(step.state, step.action, luck);
    step.next_state = next.state;
    step.observation = next.observation;
    if (control) control->add(step.time, weight, step.state, step.action, step.observation);
    // The control variate may need some more steps, which are no part of the episode.
    if (!step.last) {
      complete(step);
      episode.earned += weight * (step.reward + discount * terminal_value(step));
      episode.ending = step.next_state;
      actions_.add(step.action, 1);
      if (step.reward != 0) last_earning = step.time;
    }
    weight *= discount;
    if (step.time + 1 == plan_->steps || (step.last && !(control && control->follows_belief())))
      break;
    agent.observe(step.action, step.observation);
  }
  const bool cut_short = plan_->endless && !step.over;
  if (cut_short && discount == 1 && last_earning > plan_->steps / 2) {
    throw InputError(fmt::format(
        "at discount 1 an episode was still earning after {} steps, so its return has no "
        "limit in sight; give `steps` or a `discount` below 1",
        last_earning));
  }
  if (episode.ending && !plan_->world.model().absorbing(*episode.ending)) episode.ending.reset();
  actions_.drain(episode.actions);
  estimate(episode, player, cut_short && discount < 1 ? weight / (1 - discount) : 0);
  return episode;
}

/// Fills in the reward and the beliefs, and whether the episode ends.
void EpisodeRunner::complete(EpisodeStep& step) {
  const World& world = plan_->world;
  const Model& model = world.model().at_step(step.time);
  const SimulationOptions& options = plan_->options;
  if (filter_) {
    before_.assign(filter_->belief().begin(), filter_->belief().end());
    filter_->update(step.action, step.observation);
    step.belief = before_;
    step.next_belief = filter_->belief();
  }
  if (options.expected_rewards) {
    step.reward = dot(step.belief, model.rewards(step.action));
    // Stopping on the true state would drop rewards that the belief still expects.
    step.over = world.over(step.next_belief);
  } else {
    step.reward = drawn_reward(model, step.action, step.state, step.next_state, step.observation);
    step.over = world.over(step.next_state);
  }
  step.reward = model.in_own_units(step.reward);
  step.last = step.over || step.time + 1 == plan_->steps;
  if (options.on_step) options.on_step(step);
}

/// In the model's own units, and zero before the last step.
double EpisodeRunner::terminal_value(const EpisodeStep& step) const {
  const std::span<const double> values = plan_->terminal_values;
  if (values.empty() || step.time + 1 < plan_->steps) return 0;
  return plan_->world.model().in_own_units(
      plan_->options.expected_rewards ? dot(step.next_belief, values) : values[step.next_state]);
}

/// `weight_left` is that of all the rewards after the last step, if they count.
void EpisodeRunner::estimate(Episode& episode, std::size_t player, double weight_left) {
  std::optional<ControlVariate>& control = controls_[player];
  if (!control) {
    episode.estimate = plan_->exact_means[player].value_or(episode.earned);
    return;
  }
  constexpr double kRounding = 1e-9;  // Beliefs keep twelve digits at each step.
  const Model& model = plan_->world.model();
  episode.estimate = model.in_own_units(control->total());
  episode.rare = std::move(control->rare_outcomes());
  episode.rare.add_bias(weight_left * largest_reward(model) +
                        kRounding * std::abs(episode.estimate));
}

}  // namespace pinch
