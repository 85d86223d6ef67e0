#include "support/goal_models.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "support/reference.hpp"

namespace pinch::test {
namespace {

constexpr Index kGoal = 3;

/// The belief need not sum to one. Waiting is of use only for ever, and only if it is free.
double best_total(const Model& model, std::vector<double> belief, int steps) {
  if (steps == 0) return 0;
  belief[kGoal] = 0;
  double best = model.reward(0, 0) == 0 ? 0 : -kInfinity;
  for (Index action = 1; action < model.actions(); ++action) {
    double value = dot(to_sparse(belief), model.rewards(action));
    for (Index observation = 0; observation < model.observations(); ++observation) {
      value += best_total(model, joint_successor(model, belief, action, observation), steps - 1);
    }
    best = std::max(best, value);
  }
  return best;
}

using History = std::vector<std::pair<Index, Index>>;

double total_after(const Model& model, Agent& agent, History& history, std::vector<double> belief) {
  for (Index state = 0; state < model.states(); ++state) {
    if (model.terminal(state)) belief[state] = 0;
  }
  if (history.size() == 200 || sum(to_sparse(belief)) < 1e-11) return 0;
  agent.begin(model.start(), Random(0));
  for (const auto& [action, observation] : history) {
    agent.act();
    agent.observe(action, observation);
  }
  const Index action = agent.act();
  double total = dot(to_sparse(belief), model.rewards(action));
  for (Index observation = 0; observation < model.observations(); ++observation) {
    history.emplace_back(action, observation);
    total +=
        total_after(model, agent, history, joint_successor(model, belief, action, observation));
    history.pop_back();
  }
  return total;
}

}  // namespace

Model random_goal_model(std::uint64_t seed, Signs signs) {
  Random random(seed);
  ModelData data{.states = Names(kGoal + 1), .actions = Names(3), .observations = Names(2)};
  data.start = random_distribution(random, kGoal);
  for (Index action = 0; action < 3; ++action) {
    for (Index state = 0; state <= kGoal; ++state) {
      const bool stays = action == 0 || state == kGoal;
      SparseVector next =
          stays ? SparseVector{{state, 1}} : random_distribution(random, kGoal, 0.6);
      if (!stays) {
        for (Entry& entry : next) entry.value *= 0.2;
        next.push_back({kGoal, 0.8});
      }
      data.transitions.add_row(next);
      data.emissions.add_row(action == 0 ? SparseVector{{0, 1}} : random_distribution(random, 2));

      double reward = random.uniform();
      if (signs == Signs::kCosts) reward = -0.01 - reward;
      if (signs == Signs::kBoth) reward = 2 * reward - 1;
      const bool free = state == kGoal || (action == 0 && signs != Signs::kCosts);
      data.rewards.push_back(free ? 0 : reward);
    }
  }
  return Model(std::move(data));
}

double brute_force_total(const Model& model) {
  return best_total(model, to_dense(model.start(), model.states()), 6);
}

double total_of_play(const Model& model, const Player& player) {
  History history;
  return total_after(model, *player.make_agent(), history, to_dense(model.start(), model.states()));
}

}  // namespace pinch::test
