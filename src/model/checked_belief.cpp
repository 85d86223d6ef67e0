// The belief update for callers whose arguments may be wrong.
#include "model/checked_belief.hpp"

#include <cmath>

#include <fmt/format.h>

#include "model/belief.hpp"

namespace pinch {

void require_among(const Names& names, Index index, std::string_view noun) {
  if (index >= names.size()) throw InputError(fmt::format("the model has no {} {}", noun, index));
}

void require_allowed(const Model& model, SparseView belief, Index action) {
  require_among(model.data().actions, action, "action");
  for (const Entry& entry : belief) {
    if (!model.forbids(action, entry.index)) continue;
    throw InputError(
        fmt::format("action '{}' is forbidden in state '{}', which the agent may be in",
                    model.data().actions[action], model.data().states[entry.index]));
  }
}

void check_belief(const Model& model, SparseView belief, std::string_view name) {
  constexpr double kTolerance = 1e-5;  // Lets single precision pass.
  Index least = 0;
  for (const auto& [state, mass] : belief) {
    if (state < least || state >= model.states()) {
      throw InputError(fmt::format("{} lists state {}, but its states must ascend and be below {}",
                                   name, state, model.states()));
    }
    if (!(mass > 0))
      throw InputError(fmt::format("{}[{}] must be above 0, not {}", name, state, mass));
    least = state + 1;
  }
  if (std::abs(sum(belief) - 1) > kTolerance) {
    throw InputError(fmt::format("{} sums to {:.7g}, not 1", name, sum(belief)));
  }
}

Successor possible_successor(BeliefUpdater& updater, const Model& model, SparseView belief,
                             Index action, Index observation) {
  const ModelData& data = model.data();
  require_allowed(model, belief, action);
  require_among(data.observations, observation, "observation");
  const Successor next = updater.successor(belief, action, observation);
  if (next.probability > 0) return next;
  throw InputError(fmt::format("observation '{}' is impossible after action '{}' at this belief",
                               data.observations[observation], data.actions[action]));
}

SparseVector observation_chances(const Model& model, SparseView belief, Index action) {
  check_belief(model, belief);
  require_allowed(model, belief, action);
  BeliefUpdater updater(model);
  SparseVector chances;
  for (const Successor& next : updater.successors(belief, action))
    chances.push_back({next.observation, next.probability});
  return chances;
}

Belief update_belief(const Model& model, SparseView belief, Index action, Index observation) {
  check_belief(model, belief);
  BeliefUpdater updater(model);
  const SparseView next = possible_successor(updater, model, belief, action, observation).belief;
  return {next.begin(), next.end()};
}

}  // namespace pinch
