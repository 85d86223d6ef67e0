#include "controllers/controlled_chain.hpp"

#include <algorithm>
#include <utility>

#include "controllers/controller_search.hpp"
#include "controllers/repeated_controller.hpp"
#include "controllers/total_reward.hpp"
#include "model/belief.hpp"
#include "policy/controller.hpp"

namespace pinch {
namespace {

void add_successors(const Model& model, const Move& move, Index state, SparseAccumulator& pairs) {
  for (const auto& [next, moved] : model.transitions(move.action, state)) {
    for (const auto& [observation, seen] : model.emissions(move.action, next)) {
      if (move.next(observation).empty()) {
        throw InputError("the controller has no successor for an observation that can occur");
      }
      for (const auto& [node, share] : move.next(observation)) {
        pairs.add(node * model.states() + next, move.probability * moved * seen * share);
      }
    }
  }
}

/// The Markov chain over pairs of a node and a state, as a model with one action. What evaluates a
/// deterministic controller can evaluate that.
Model controlled_chain(const Model& model, const StochasticController& controller) {
  const auto count = static_cast<Index>(controller.nodes.size() * model.states());
  ModelData chain{.states = Names(count),
                  .actions = Names(1),
                  .observations = Names(1),
                  .discount = model.discount(),
                  .start = {{0, 1}}};
  SparseAccumulator pairs(count);
  SparseVector row;
  for (const StochasticNode& node : controller.nodes) {
    for (Index state = 0; state < model.states(); ++state) {
      double& reward = chain.rewards.emplace_back();
      for (const Move& move : node.moves) {
        reward += move.probability * model.reward(move.action, state);
        add_successors(model, move, state, pairs);
      }
      pairs.drain(row);
      chain.transitions.add_row(row);
      chain.emissions.add_row(chain.start);
    }
  }
  return Model(std::move(chain));
}

}  // namespace

bool evaluate_without_discounting(const Model& model, StochasticController& controller,
                                  const std::optional<RepeatedController>& horizon,
                                  const Precision& precision) {
  const Model chain = controlled_chain(model, controller);
  Node only{.links = {{0, 0}}};
  RepeatedController ending = horizon.value_or(RepeatedController());
  const std::vector<double> terminal = std::exchange(ending.terminal_values, {});
  for (const StochasticNode& node : controller.nodes) {
    only.values.insert(only.values.end(), node.values.begin(), node.values.end());
    ending.terminal_values.insert(ending.terminal_values.end(), terminal.begin(), terminal.end());
  }
  Policy policy = stationary_policy(chain.states(), {std::move(only)});
  if (horizon) {
    policy = repeated(chain, std::move(policy), std::move(ending), precision);
  } else if (!evaluate_total_reward(chain, policy.blocks, policy.stages[0], precision)) {
    return false;
  }
  if (horizon) controller.horizon = horizon->horizon;
  const double* values = policy.stages[0].nodes[0].values.data();
  for (StochasticNode& node : controller.nodes) {
    node.values.assign(values, values + model.states());
    values += model.states();
  }
  return true;
}

std::optional<double> finite_start_value(const StochasticController& controller,
                                         const Model& model) {
  std::vector<Node> nodes;
  nodes.reserve(controller.nodes.size());
  for (const StochasticNode& node : controller.nodes) nodes.push_back({.values = node.values});
  return finite_start_value(stationary_policy(model.states(), std::move(nodes)), model);
}

}  // namespace pinch
