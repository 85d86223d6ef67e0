#include "pinch/session.hpp"

#include <utility>

#include <fmt/format.h>

#include "agents/belief_filter.hpp"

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

void Session::restart(SparseView belief) {
  check_belief(*model_, belief);
  if (model_->visible_part(belief.front().index) != model_->visible_part(belief.back().index)) {
    throw InputError("`belief` must be certain of the part of the state that the agent sees");
  }
  const Belief first(belief.begin(), belief.end());  // The view may be of the filter's own.
  agent_->begin(first, Random(seed_, episode_++));
  filter_->reset(first);
  steps_ = 0;
  action_.reset();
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
  if (const std::optional<Index> horizon = player_.horizon; horizon && steps_ + 1 >= *horizon) {
    throw InputError(
        fmt::format("the policy ends after {} action{}", *horizon, *horizon == 1 ? "" : "s"));
  }
  filter_->require_possible(*model_, action, observation);
  if (!player_.plans) this->action();
  agent_->observe(action, observation);
  filter_->update(action, observation);
  ++steps_;
  action_.reset();
}

SparseView Session::belief() const { return filter_->belief(); }

}  // namespace pinch
