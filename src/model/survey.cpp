#include "model/survey.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "pinch/random.hpp"

namespace pinch {
namespace {

/// The search ends early at a state for which `enough` holds.
template <typename Enough>
std::vector<bool> reachable_states(const Model& model, const Enough& enough) {
  std::vector<bool> reached(model.states());
  std::vector<Index> frontier;
  const auto visit = [&](SparseView states) {
    for (const Entry& entry : states) {
      if (!reached[entry.index]) frontier.push_back(entry.index);
      reached[entry.index] = true;
    }
  };
  const std::vector<const Model*> phases = model.phases();
  visit(model.start());
  while (!frontier.empty() && !enough(frontier.back())) {
    const Index state = frontier.back();
    frontier.pop_back();
    for (const Model* phase : phases) {
      for (Index action = 0; action < model.actions(); ++action)
        visit(phase->transitions(action, state));
    }
  }
  return reached;
}

void survey_states(const Model& model, Survey& facts) {
  const std::vector<bool> reachable = reachable_states(model, [](Index) { return false; });
  for (Index state = 0; state < model.states(); ++state) {
    if (model.absorbing(state)) facts.absorbing.push_back(state);
    if (!reachable[state]) facts.unreachable.push_back(state);
  }
}

void survey_observations(const Model& model, Survey& facts) {
  std::vector<bool> possible(model.observations());
  for (const Model* phase : model.phases()) {
    for (Index action = 0; action < model.actions(); ++action) {
      for (Index state = 0; state < model.states(); ++state) {
        const SparseView row = phase->emissions(action, state);
        for (const Entry& entry : row) possible[entry.index] = true;
        facts.observations_inform =
            facts.observations_inform || !std::ranges::equal(row, phase->emissions(action, 0));
      }
    }
  }
  for (Index observation = 0; observation < possible.size(); ++observation) {
    if (!possible[observation]) facts.impossible_observations.push_back(observation);
  }
}

/// Equal for actions that act alike, and all but certainly different otherwise.
std::uint64_t fingerprint(const Model& model, Index action) {
  std::uint64_t hash = 0;
  const auto add = [&](const Entry& entry) {
    hash = Random::mix(hash + entry.index + 1) + std::bit_cast<std::uint64_t>(entry.value + 0.0);
  };
  for (const Model* phase : model.phases()) {
    for (Index state = 0; state < model.states(); ++state) {
      std::ranges::for_each(phase->transitions(action, state), add);
      add({state, phase->forbids(action, state) ? -kInfinity : phase->reward(action, state)});
      std::ranges::for_each(phase->emissions(action, state), add);
    }
  }
  return hash;
}

}  // namespace

RewardSurvey survey_rewards(const Model& model) {
  RewardSurvey facts;
  bool all_absorbing = true;
  for (Index state = 0; state < model.states(); ++state) {
    if (!model.absorbing(state)) {
      all_absorbing = false;
      continue;
    }
    double best = -kInfinity;
    for (Index action = 0; action < model.actions(); ++action) {
      best = std::max(best, model.reward(action, state));
    }
    if (best != 0) facts.paying_for_ever.push_back(state);
  }
  if (all_absorbing) facts.paying_for_ever.clear();

  const double some_reward = model.reward(0, model.start()[0].index);
  const std::vector<bool> reachable = reachable_states(model, [&](Index state) {
    for (Index action = 0; !facts.rewards_vary && action < model.actions(); ++action) {
      facts.rewards_vary = model.reward(action, state) != some_reward;
    }
    return facts.rewards_vary && facts.paying_for_ever.empty();
  });
  std::erase_if(facts.paying_for_ever, [&](Index state) { return !reachable[state]; });
  return facts;
}

Survey survey(const Model& model) {
  Survey facts;
  survey_states(model, facts);
  survey_observations(model, facts);
  std::unordered_map<std::uint64_t, Index> actions;
  for (Index action = 0; action < model.actions() && !facts.identical_actions; ++action) {
    const auto [first, is_new] = actions.emplace(fingerprint(model, action), action);
    if (!is_new) facts.identical_actions = {first->second, action};
  }
  return facts;
}

}  // namespace pinch
