#include "agents/control_variate.hpp"

#include <algorithm>
#include <cmath>

namespace pinch {
namespace {

/// Playing costs one search of the vectors a step. Their luck costs one for each observation, so it
/// is asked for only if the observations or the vectors are few.
constexpr std::size_t kFewObservations = 3;
constexpr std::size_t kFewVectors = 512;
constexpr std::size_t kCacheBytes = 16 << 20;

/// One sweep of value iteration, which returns the largest change.
double sweep(const Model& model, std::vector<double>& values) {
  double change = 0;
  for (Index state = model.states(); state-- > 0;) {
    double best = -kInfinity;
    for (Index action = 0; action < model.actions(); ++action) {
      best = std::max(best, model.reward(action, state) +
                                model.discount() * dot(model.transitions(action, state), values));
    }
    change = std::max(change, std::abs(best - values[state]));
    values[state] = best;
  }
  return change;
}

}  // namespace

StateValues::StateValues(const Model& model, Index steps) : values(model.states()) {
  constexpr std::size_t kMostTerms = 30'000'000;
  const double typical = typical_reward(model);
  const std::size_t sweeps =
      std::min<std::size_t>(steps, 2 + kMostTerms / model.data().transitions.nonzeros());
  for (std::size_t done = 0; done < sweeps && sweep(model, values) > 1e-4 * typical;) ++done;

  largest = std::max(-model.min_reward(), model.max_reward());
  negligible_weight = largest > 0 ? 0.01 * typical / largest : 1;
  for (const double value : values) largest = std::max(largest, std::abs(value));
}

ControlVariate::ControlVariate(const World& world, const StateValues& states, const Player& player,
                               Index steps, std::span<const double> terminal_values)
    : world_(&world),
      states_(&states),
      player_(&player),
      steps_(steps),
      terminal_values_(terminal_values),
      last_weight_(world.model().discount() < 1 ? std::pow(world.model().discount(), steps) : 0),
      value_(player.make_value ? player.make_value() : nullptr),
      tracker_(world.model(), player.horizon.value_or(1) - 1),
      updater_(world.model()) {
  const Model& model = world.model();
  std::vector<Successor> roots;
  for (const auto& [probability, belief] : model.roots()) {
    roots.push_back({model.visible_part(belief[0].index), probability, belief});
  }
  weigh(roots, player.horizon.value_or(1) - 1, start_);
  for (const Luck& luck : start_.luck) rare_at_start_.add(luck.size, luck.chance);
}

void ControlVariate::begin(Index state) {
  tracker_.reset(world_->first_belief(state));
  follows_belief_ = true;
  total_ = 0;
  rare_ = rare_at_start_;
  take_out_luck(start_, world_->model().visible_part(state), 1);
}

void ControlVariate::add(Index time, double weight, Index state, Index action, Index observation) {
  const Model& model = world_->model();
  if (follows_belief_) {
    const Forecast& next = forecast(time, action);
    // The choice to stop depends only on what was observed, so it brings no bias.
    follows_belief_ = weight * next.live > states_->negligible_weight;
    if (follows_belief_) {
      total_ += weight * next.reward;
      if (time + 1 == steps_) {
        if (!terminal_values_.empty())
          total_ += weight * model.discount() *
                    dot(updater_.at(time).predict(tracker_.belief(), action), terminal_values_);
        return;
      }
      weight *= model.discount();
      for (const Luck& luck : next.luck) rare_.add(weight * luck.size, luck.chance);
      take_out_luck(next, observation, weight);
      tracker_.update(action, observation);
      follows_belief_ = !world_->over(tracker_.belief());
      return;
    }
    if (next.live > 0) rare_.add(weight * states_->largest, next.live);
  }
  const Model& tables = model.at_step(time);
  total_ += weight * tables.reward(action, state);
  if (time + 1 < steps_ || terminal_values_.empty()) return;
  total_ += weight * model.discount() * dot(tables.transitions(action, state), terminal_values_);
}

void ControlVariate::take_out_luck(const Forecast& forecast, Index observation, double weight) {
  const auto luck = std::ranges::lower_bound(forecast.luck, observation, {}, &Luck::observation);
  if (luck == forecast.luck.end()) return;
  // Values without a horizon count rewards that a short episode does not live to earn.
  const bool has_horizon = forecast.by_player && player_->horizon;
  total_ -= luck->value * (has_horizon ? weight : weight - last_weight_);
}

const ControlVariate::Forecast& ControlVariate::forecast(Index time, Index action) {
  const std::optional<Index> number = tracker_.number();
  if (number) {
    if (*number >= cache_.size()) cache_.resize(*number + 1);
    const std::optional<Forecast>& cached = cache_[*number];
    if (cached && cached->action == action) return *cached;
  }
  const SparseView belief = tracker_.belief();
  scratch_.action = action;
  scratch_.reward = dot(belief, world_->model().at_step(time).rewards(action));
  scratch_.live = 0;
  for (const auto& [state, mass] : belief) scratch_.live += world_->over(state) ? 0 : mass;
  weigh(updater_.at(time).successors(belief, action), std::max<Index>(tracker_.stage(), 1) - 1,
        scratch_);
  if (number && !cache_[*number] && cached_bytes_ < kCacheBytes) {
    cache_[*number] = scratch_;
    cached_bytes_ += scratch_.luck.size() * sizeof(Luck);
  }
  return scratch_;
}

void ControlVariate::weigh(std::span<const Successor> successors, Index stage,
                           Forecast& forecast) const {
  forecast.luck.clear();
  if (successors.size() == 1) return;
  const bool asks =
      value_ && (successors.size() <= kFewObservations || player_->vectors <= kFewVectors);
  double player_mean = 0;
  double mdp_mean = 0;
  for (const auto& [observation, chance, belief] : successors) {
    const double by_mdp = dot(belief, states_->values);
    const double by_player = asks ? value_(belief, stage) : by_mdp;
    forecast.luck.push_back({observation, chance, by_player, by_mdp});
    player_mean += chance * by_player;
    mdp_mean += chance * by_mdp;
  }
  forecast.by_player = asks && std::isfinite(player_mean);
  for (Luck& luck : forecast.luck) {
    const double by_mdp = luck.size - mdp_mean;
    luck.value = forecast.by_player ? luck.value - player_mean : by_mdp;
    luck.size = std::max(std::abs(luck.value), std::abs(by_mdp));
  }
}

}  // namespace pinch
