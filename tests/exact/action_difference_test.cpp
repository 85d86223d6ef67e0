#include <algorithm>

#include <gtest/gtest.h>

#include "exact/difference.hpp"
#include "support/reference.hpp"

namespace pinch {
namespace {

constexpr double kTolerance = 1e-6;

Index action_at(const Policy& policy, SparseView belief) {
  return policy.first_stage()
      .nodes[best_node(policy.first_stage(), belief, policy.blocks).node]
      .action;
}

/// Tries a grid of beliefs over three states.
bool act_differently(const Policy& first, const Policy& second) {
  constexpr int kSteps = 40;
  for (int one = 0; one <= kSteps; ++one) {
    for (int two = 0; one + two <= kSteps; ++two) {
      const SparseVector belief{{0, 1.0 * one / kSteps},
                                {1, 1.0 * two / kSteps},
                                {2, 1.0 * (kSteps - one - two) / kSteps}};
      if (action_at(first, belief) != action_at(second, belief)) return true;
    }
  }
  return false;
}

TEST(ActionDifference, IsFoundWhereverAGridOfBeliefsFindsOne) {
  const Model model = test::random_model(0, {.states = 3});
  int differing = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    std::vector<Node> nodes(8);
    for (Node& node : nodes) {
      node = {.action = random.below(3),
              .values = {random.uniform(), random.uniform(), random.uniform()}};
    }
    const Policy first = stationary_policy(3, nodes);
    std::ranges::reverse(nodes);
    for (Node& node : nodes) node.values[0] += kTolerance * (random.uniform() - 0.5);
    const auto find = [&](const Policy& second, Index tying_action) {
      return find_action_difference(
          first, second, model, kTolerance,
          [&](const ActionDifference& found) { return found.second == tying_action; });
    };
    EXPECT_FALSE(find(stationary_policy(3, nodes), kNone));

    nodes[0].action = (nodes[0].action + 1) % 3;
    const Policy second = stationary_policy(3, nodes);
    const std::optional<ActionDifference> found = find(second, kNone);
    EXPECT_TRUE(found || !act_differently(first, second));
    if (!found) continue;
    ++differing;
    EXPECT_NE(action_at(first, found->belief), action_at(second, found->belief));
    // A tie elsewhere must not hide it.
    for (std::size_t index = 1; index < nodes.size(); ++index) nodes[index].action = 3;
    EXPECT_TRUE(find(stationary_policy(3, nodes), 3) || !act_differently(first, second));
  }
  EXPECT_GT(differing, 15);
}

}  // namespace
}  // namespace pinch
