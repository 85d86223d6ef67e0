#include "pinch/session.hpp"

#include <utility>

#include <fmt/format.h>

#include "agents/belief_filter.hpp"
#include "model/checked_belief.hpp"

namespace pinch {

Session::Session(const Model& model, Player player, SparseView belief, std::uint64_t seed)
    : model_(&model),
      player_(std::move(player)),
      agent_(player_.make_agent()),
      filter_(std::make_unique<BeliefFilter>(model)),
      seed_(seed) {
  restart(belief);
}

Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

void Session::restart(SparseView belief) { set_belief(belief, 0); }

void Session::set_belief(SparseView belief, std::optional<Index> step) {
  const Index steps = step.value_or(steps_);
  require_step(steps);
  check_belief(*model_, belief);
  if (model_->visible_part(belief.front().index) != model_->visible_part(belief.back().index)) {
    throw InputError("`belief` must be certain of the part of the state that the agent sees");
  }
  const Belief first(belief.begin(), belief.end());  // The view may be of the filter's own.
  const Random random(seed_, episode_);
  const bool timed = steps > 0 && (player_.horizon || model_->changes());
  if (!timed || !agent_->resume(first, steps, random)) {
    if (timed && player_.horizon) {
      throw InputError("this player cannot take up a belief in the middle of its horizon");
    }
    agent_->begin(first, random);
  }
  filter_->reset(first, steps);
  ++episode_;
  steps_ = steps;
  action_.reset();
}

void Session::require_step(Index step) const {
  if (const std::optional<Index> horizon = player_.horizon; horizon && step >= *horizon) {
    throw InputError(
        fmt::format("the policy ends after {} action{}", *horizon, *horizon == 1 ? "" : "s"));
  }
}

Index Session::action() {
  if (!action_) action_ = agent_->act();
  return *action_;
}

std::vector<std::optional<double>> Session::action_values() {
  action();
  std::vector<std::optional<double>> values = agent_->action_values();
  values.resize(model_->actions());
  for (std::optional<double>& value : values) {
    if (value) value = model_->in_own_units(*value);
  }
  return values;
}

void Session::observe(Index action, Index observation) {
  require_step(steps_ + 1);
  filter_->require_possible(*model_, action, observation);
  if (!player_.plans) this->action();
  agent_->observe(action, observation);
  filter_->update(action, observation);
  ++steps_;
  action_.reset();
}

void Session::observe_nothing(Index action) {
  const Model& tables = model_->at_step(steps_);
  require_allowed(tables, belief(), action);
  BeliefUpdater updater(tables);
  const SparseView next = updater.predict(belief(), action);
  if (model_->visible_part(next.front().index) != model_->visible_part(next.back().index)) {
    throw InputError("this observation cannot be skipped: it tells the visible part of the state");
  }
  set_belief(next, steps_ + 1);
}

void Session::observe_afresh(Index action, Index observation) {
  const ModelData& data = model_->data();
  const Model& tables = model_->at_step(steps_);
  require_allowed(tables, belief(), action);
  require_among(data.observations, observation, "observation");
  Belief next;
  for (Index state = 0; state < model_->states(); ++state) {
    const double chance = value_at(tables.emissions(action, state), observation);
    if (chance > 0) next.push_back({state, chance});
  }
  if (next.empty()) {
    throw InputError(fmt::format("no state gives observation '{}' after action '{}'",
                                 data.observations[observation], data.actions[action]));
  }
  normalize(next);
  set_belief(next, steps_ + 1);
}

SparseView Session::belief() const { return filter_->belief(); }

}  // namespace pinch
