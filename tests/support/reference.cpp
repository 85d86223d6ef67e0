#include "support/reference.hpp"

#include <algorithm>
#include <numeric>

namespace pinch::test {
namespace {

SparseVector shifted(SparseVector distribution, Index offset) {
  for (Entry& entry : distribution) entry.index += offset;
  return distribution;
}

double backed_up_value(const Model& model, const Blocks& blocks, const Node& node, Index state,
                       const Stage& later) {
  double future = 0;
  for (const auto& [next, moved] : model.transitions(node.action, state)) {
    for (const auto& [observation, seen] : model.emissions(node.action, next)) {
      const Index successor = node.next(observation);
      if (successor == kNone && blocks.contains(node.block, state)) return -kInfinity;
      future +=
          moved * seen *
          (successor == kNone ? later.outside
                              : value_at(later.nodes.at(successor), next, blocks, later.outside));
    }
  }
  return model.reward(node.action, state) + model.discount() * future;
}

double backed_up_value(const Model& model, const StochasticController& controller, const Move& move,
                       Index state) {
  double future = 0;
  for (const auto& [next, moved] : model.transitions(move.action, state)) {
    for (const auto& [observation, seen] : model.emissions(move.action, next)) {
      if (move.next(observation).empty()) return -kInfinity;
      for (const auto& [node, drawn] : move.next(observation)) {
        future += moved * seen * drawn * controller.nodes.at(node).values[next];
      }
    }
  }
  return model.reward(move.action, state) + model.discount() * future;
}

double largest_unearned_value(const Model& model, const StochasticController& controller) {
  double largest = 0;
  for (const StochasticNode& node : controller.nodes) {
    for (Index state = 0; state < model.states(); ++state) {
      double earned = 0;
      for (const Move& move : node.moves) {
        earned += move.probability * backed_up_value(model, controller, move, state);
      }
      largest = std::max(largest, node.values[state] - earned);
    }
  }
  return largest;
}

}  // namespace

SparseVector random_distribution(Random& random, Index size, double density) {
  const Index certain = random.below(size);
  SparseVector distribution;
  for (Index index = 0; index < size; ++index) {
    const double weight = 0.1 + random.uniform();
    if (index == certain || random.uniform() < density) {
      distribution.push_back({index, weight * weight * weight});
    }
  }
  normalize(distribution);
  return distribution;
}

ModelData random_model_data(std::uint64_t seed, const Shape& shape) {
  Random random(seed);
  const Index states = shape.states * shape.visible_values;
  ModelData data{.states = Names(states),
                 .actions = Names(shape.actions),
                 .observations = Names(shape.observations * shape.visible_values),
                 .discount = shape.discount,
                 .start = random_distribution(random, states, shape.density),
                 .visible_values = shape.visible_values};
  for (Index action = 0; action < shape.actions; ++action) {
    for (Index state = 0; state < states; ++state) {
      data.transitions.add_row(random_distribution(random, states, shape.density));
      data.emissions.add_row(shifted(random_distribution(random, shape.observations, shape.density),
                                     state / shape.states * shape.observations));
      data.rewards.push_back(2 * random.uniform() - 1);
    }
  }
  return data;
}

Model random_model(std::uint64_t seed, const Shape& shape) {
  return Model(random_model_data(seed, shape));
}

std::vector<double> joint_successor(const Model& model, const std::vector<double>& belief,
                                    Index action, Index observation) {
  std::vector<double> joint(model.states());
  for (Index state = 0; state < model.states(); ++state) {
    for (const auto& [next, moved] : model.transitions(action, state)) {
      joint[next] += belief[state] * moved * value_at(model.emissions(action, next), observation);
    }
  }
  return joint;
}

double brute_force_value(const Model& model, const std::vector<double>& belief, Index steps) {
  // Values scale with the belief, so it need not be normalised.
  if (steps == 0 || std::accumulate(belief.begin(), belief.end(), 0.0) == 0) return 0;
  double best = -kInfinity;
  for (Index action = 0; action < model.actions(); ++action) {
    double value =
        std::inner_product(belief.begin(), belief.end(), model.rewards(action).begin(), 0.0);
    for (Index observation = 0; steps > 1 && observation < model.observations(); ++observation) {
      const std::vector<double> next = joint_successor(model, belief, action, observation);
      value += model.discount() * brute_force_value(model, next, steps - 1);
    }
    best = std::max(best, value);
  }
  return best;
}

double brute_force_value(const Model& model, Index steps) {
  double total = 0;
  for (const auto& [probability, belief] : model.roots()) {
    total += probability * brute_force_value(model, to_dense(belief, model.states()), steps);
  }
  return total;
}

double largest_unearned_value(const Model& model, const Policy& policy) {
  if (const auto* controller = std::get_if<StochasticController>(&policy.form)) {
    return largest_unearned_value(model, *controller);
  }
  double largest = 0;
  for (std::size_t index = 0; index < policy.stages.size(); ++index) {
    const Stage& stage = policy.stages[index];
    const bool last_step = policy.finite && index == 0;
    for (const Node& node : stage.nodes) {
      for (Index state = 0; state < model.states(); ++state) {
        const double earned = last_step
                                  ? model.reward(node.action, state)
                                  : backed_up_value(model, policy.blocks, node, state,
                                                    policy.stages[policy.finite ? index - 1 : 0]);
        largest = std::max(largest, value_at(node, state, policy.blocks, stage.outside) - earned);
      }
    }
  }
  return largest;
}

}  // namespace pinch::test
