// Valuing and comparing whole policies, each against a plain version.
#include <algorithm>
#include <cmath>

#include <gtest/gtest.h>

#include "controllers/policy_value.hpp"
#include "exact/difference.hpp"
#include "exact/pruning/excess.hpp"
#include "policy/controller.hpp"
#include "support/reference.hpp"

namespace pinch {
namespace {

/// Most links lead to later nodes, so there are chains before, between and after the loops.
Policy random_controller(const Model& model, Random& random, double share_of_any_links) {
  constexpr Index kNodes = 30;
  std::vector<Node> nodes(kNodes);
  for (Index id = 0; id < kNodes; ++id) {
    nodes[id].action = random.below(model.actions());
    for (Index observation = 0; observation < model.observations(); ++observation) {
      const Index least = random.uniform() < share_of_any_links ? 0 : id + 1;
      if (least < kNodes) nodes[id].links.push_back({observation, least});
      if (least < kNodes) nodes[id].links.back().node += random.below(kNodes - least);
    }
  }
  return stationary_policy(model.states(), std::move(nodes));
}

TEST(EvaluateLinks, MatchesSolvingForAllNodesAtOnce) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Model model = test::random_model(seed, {.discount = 0.95});
    Random random(seed);
    Policy policy = random_controller(model, random, 0.1 * static_cast<double>(seed % 4));
    Stage plain = policy.stages[0];
    plain.outside = worst_value(model, kInfinity);
    evaluate_controller(model, policy.blocks, plain, {.tolerance = 1e-11});
    evaluate_links(model, policy);
    for (std::size_t id = 0; id < plain.nodes.size(); ++id) {
      for (Index state = 0; state < model.states(); ++state) {
        EXPECT_NEAR(policy.stages[0].nodes[id].values[state], plain.nodes[id].values[state], 1e-8);
      }
    }
  }
}

Policy random_vectors(const Blocks& blocks, Random& random, double outside) {
  Policy policy{.blocks = blocks, .stages = {{.nodes = std::vector<Node>(12), .outside = outside}}};
  for (Node& node : policy.stages[0].nodes) {
    node.block = random.below(blocks.size());
    node.values.resize(blocks.states(node.block).size());
    for (double& value : node.values) value = random.uniform();
  }
  return policy;
}

Policy without_blocks(const Policy& policy, Index states) {
  std::vector<Node> nodes;
  for (const Node& node : policy.stages[0].nodes) {
    std::vector<double>& values = nodes.emplace_back().values;
    for (Index state = 0; state < states; ++state) {
      values.push_back(value_at(node, state, policy.blocks, policy.stages[0].outside));
    }
  }
  return stationary_policy(states, std::move(nodes));
}

TEST(LargestDifference, IsThatOfTheDenseVectors) {
  const Model model = test::random_model(0, {.states = 7});
  const Blocks blocks(std::vector<Index>{0, 1, 0, 2, 1, 2, 2});
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Policy first = random_vectors(blocks, random, -1);
    Policy second = random_vectors(blocks, random, seed % 3 == 0 ? -0.1 : -1);
    if (seed % 2 == 0) {
      std::copy_n(first.stages[0].nodes.begin(), 10, second.stages[0].nodes.begin());
    }
    const Policy dense_first = without_blocks(first, model.states());
    const Vectors left = vectors_of(dense_first.stages[0]);
    const Vectors right = vectors_of(without_blocks(second, model.states()).stages[0]);
    EffortBudget effort;
    const double truth = std::max(largest_excess(left, right, 1e-9, effort, 1e-6).seen,
                                  largest_excess(right, left, 1e-9, effort, 1e-6).seen);
    for (const Policy* same : {&first, &dense_first}) {
      EXPECT_NEAR(largest_difference(*same, second, model, 1e-9).size(), truth,
                  0.011 * truth + 1e-8);
      EXPECT_TRUE(largest_difference(first, *same, model, 1e-9).belief.empty());
    }
  }
}

}  // namespace
}  // namespace pinch
