#include "model/ordinary_form.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "model/shielded_model.hpp"
#include "model/unroll.hpp"

namespace pinch {
namespace {

/// Finds the shield, on the unrolled model if the step matters. That is so too if a dead end may
/// lie beyond the horizon.
Shield find_shield(const Model& model, const Ending& ending, std::optional<Model>& unrolled) {
  require_horizon_if_needed(model, ending.horizon);
  std::optional<Shield> shield;
  if (!ending.horizon || !(model.changes() || ending.built_in)) shield.emplace(model);
  if (ending.horizon && (!shield || shield->dead_end())) {
    // Every method takes a discount below 1, and this one scales no reward by more than e.
    const double discount = std::min(model.discount(), 1 - 1 / (*ending.horizon + 1.0));
    unrolled.emplace(unroll(model, *ending.horizon, ending.terminal_values, discount));
    shield.emplace(*unrolled);
  }
  if (const std::optional<DeadEnd>& dead_end = shield->dead_end();
      dead_end && !dead_end->avoidable) {
    throw InputError(fmt::format("every policy can be left with no action; for one, {}",
                                 describe(*dead_end, model)));
  }
  return std::move(*shield);
}

}  // namespace

OrdinaryForm::OrdinaryForm(const Model& source, const Ending& ending) : source_(&source) {
  shield_ = find_shield(source, ending, made_);
  if (made_) steps_ = ending.horizon;
  if (needs_no_shield(model(), *shield_)) return;
  ShieldedModel shielded = shielded_model(model(), *shield_, source.data().visible_values);
  made_.emplace(std::move(shielded.data));
  origins_ = std::move(shielded.origins);
  members_ = std::move(shielded.members);
}

OrdinaryForm::Start OrdinaryForm::start_from(SparseView belief, Index step) const {
  Belief placed(belief.begin(), belief.end());
  for (Entry& entry : placed) entry.index += steps_ ? step * source_->states() : 0;
  const auto place_in = [&](Index situation) {
    Start start{situation};
    const std::span<const Index> states = members(situation);
    for (const auto& [state, mass] : placed) {
      const auto found =
          std::ranges::lower_bound(states, state, {}, [&](Index each) { return origin(each); });
      if (found != states.end() && origin(*found) == state) start.belief.push_back({*found, mass});
    }
    return start;
  };
  if (!source_->has_forbidden_actions()) return {kNone, placed};
  for (std::size_t root = 0; root < source_->roots().size(); ++root) {
    if (std::ranges::equal(source_->roots()[root].belief, placed, {}, &Entry::index,
                           &Entry::index)) {
      return place_in(shield_->starts()[root]);
    }
  }
  for (Index situation = 0; shield_->by_blocks() && situation < shield_->size(); ++situation) {
    if (Start start = place_in(situation); start.belief.size() == belief.size()) return start;
  }
  throw InputError(
      "with forbidden actions, a planner must begin from a belief that allows the same states as "
      "the model's start; give a history from there, or change the start");
}

std::optional<std::string> dead_end_warning(const Model& model, std::optional<Index> horizon) {
  if (!model.has_forbidden_actions() || (model.changes() && !horizon)) return std::nullopt;
  std::optional<Model> unrolled;
  const Shield shield = find_shield(model, {horizon}, unrolled);
  if (!shield.dead_end()) return std::nullopt;
  return fmt::format(
      "the agent can be left with no action: {}; solved policies steer clear of that",
      describe(*shield.dead_end(), model));
}

std::string describe(const DeadEnd& dead_end, const Model& model) {
  constexpr std::size_t kStatesShown = 8;
  const ModelData& data = model.data();
  std::string history;
  for (const auto& [action, observation] : dead_end.history) {
    history += fmt::format("{}{}:{}", history.empty() ? "after " : ",", data.actions[action],
                           data.observations[observation]);
  }
  std::string states;
  for (std::size_t at = 0; at < std::min(dead_end.states.size(), kStatesShown); ++at) {
    (states += at == 0 ? "" : ", ") += data.states[dead_end.states[at] % model.states()];
  }
  return fmt::format("{} each action is forbidden in a state that the agent may be in ({}{})",
                     history.empty() ? "at the start" : history, states,
                     dead_end.states.size() > kStatesShown ? ", ..." : "");
}

void require_horizon_if_needed(const Model& model, std::optional<Index> horizon) {
  if (horizon || (!model.changes() && model.data().terminal_values.empty())) return;
  throw InputError(
      fmt::format("the model {}, so it needs a horizon; add a line such as 'horizon: 50'",
                  model.changes() ? "changes with the step" : "has terminal values"));
}

}  // namespace pinch
