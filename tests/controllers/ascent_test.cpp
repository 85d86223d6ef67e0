// The controller that the default method grows beside its search, and the tools behind it.
#include "controllers/ascent.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include <gtest/gtest.h>

#include "controllers/controller_search.hpp"
#include "controllers/occupancy.hpp"
#include "controllers/policy_value.hpp"
#include "pinch/solve.hpp"
#include "policy/controller.hpp"
#include "support/reference.hpp"

namespace pinch {
namespace {

Policy random_controller(const Model& model, Random& random, Index size) {
  std::vector<Node> nodes(size);
  for (Node& node : nodes) {
    node.action = random.below(model.actions());
    node.links = links_to(model, 0);
    for (Link& link : node.links) link.node = random.below(size);
  }
  Policy policy = stationary_policy(model.states(), std::move(nodes));
  evaluate_controller(model, policy.blocks, policy.stages[0], {.tolerance = 1e-10});
  return policy;
}

/// By node and state, summed step by step.
std::vector<std::vector<double>> slow_occupancy(const Model& model, const Stage& controller) {
  const std::vector<std::vector<double>> zero(controller.nodes.size(),
                                              std::vector<double>(model.states()));
  auto total = zero;
  auto now = zero;
  now[0] = to_dense(model.start(), model.states());
  for (int step = 0; step < 200; ++step) {
    auto next = zero;
    for (std::size_t id = 0; id < now.size(); ++id) {
      std::ranges::transform(total[id], now[id], total[id].begin(), std::plus<>());
      for (const auto& [observation, target] : controller.nodes[id].links) {
        const std::vector<double> joint =
            test::joint_successor(model, now[id], controller.nodes[id].action, observation);
        for (Index state = 0; state < model.states(); ++state) {
          next[target][state] += model.discount() * joint[state];
        }
      }
    }
    now = std::move(next);
  }
  return total;
}

TEST(ControllerOccupancy, MatchesASumOverSteps) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = test::random_model(seed, {.observations = 3, .discount = 0.9});
    Random random(seed);
    const Policy policy = random_controller(model, random, 6);
    const auto fast = controller_occupancy(model, policy.blocks, policy.stages[0], {0}, {});
    const auto slow = slow_occupancy(model, policy.stages[0]);
    StochasticController same;
    for (const Node& node : policy.stages[0].nodes) same.nodes.push_back(as_stochastic(node));
    same.nodes[0].values.assign(model.states(), 1e9);  // Makes it the start.
    const auto stochastic = controller_occupancy(model, same, {});
    for (std::size_t node = 0; node < slow.size(); ++node) {
      for (Index state = 0; state < model.states(); ++state) {
        EXPECT_NEAR(value_at(fast[node], state), slow[node][state], 0.02);
        EXPECT_NEAR(value_at(stochastic[node], state), slow[node][state], 0.02);
      }
    }
  }
}

TEST(Ascent, StaysEarnedAndNeverFalls) {
  int risen = 0;
  for (std::uint64_t seed = 0; seed < 18; ++seed) {
    SCOPED_TRACE(seed);
    const Model model =
        test::random_model(seed, {.observations = 3,
                                  .discount = std::array{0.5, 0.95, 0.999}[seed % 3],
                                  .density = 0.4,
                                  .visible_values = seed % 2 == 0 ? 1U : 3U});
    const Blocks blocks = find_blocks(model);
    const ActionValues upper = qmdp_bound(model, {}, {});
    LowerBound blind(model, blocks, blind_policy(model, {}, {}), upper);
    LowerBound::Workspace workspace(model, blocks);
    const double first = blind.start_value(workspace);
    Ascent ascent(model, blocks, blind.seeds(), upper, [] { return false; });
    ascent.start_from(blind.stage(0), blind.starts(), {1e-6, 4});
    for (int step = 0; step < 6; ++step) {
      const double before = ascent.value();
      ascent.step({1e-4, 20});
      EXPECT_LE(ascent.size(), 20 + model.actions());
      EXPECT_GE(ascent.value(), before);
      EXPECT_EQ(ascent.value(), start_value(ascent.controller(), model));
      EXPECT_LE(test::largest_unearned_value(model, ascent.controller()), 1e-9);
    }
    risen += static_cast<int>(ascent.value() > first + 1e-3);

    ascent.give_to(blind);
    EXPECT_NEAR(blind.start_value(workspace), ascent.value(), 1e-9);
    EXPECT_LE(test::largest_unearned_value(model, blind.policy()), 1e-9);
  }
  EXPECT_GE(risen, 12);
}

TEST(Ascent, ClosesMostOfTheGapInFewRoundsAtAHighDiscount) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = test::random_model(
        seed, {.states = 8, .observations = 4, .discount = 0.9999, .density = 0.3});
    const double blind = *solve(model, find_method("blind"), {}).bounds.lower;
    const double informed = *solve(model, find_method("fib"), {}).bounds.upper;
    const Result result = solve(model, find_method("pinch"),
                                {.limits = {.gap = 0.2 * (informed - blind), .iterations = 120}});
    EXPECT_EQ(result.stop_reason, StopReason::kConverged);
  }
}

TEST(Ascent, ClosesTheLoopOfAPolicyThatTheSearchOnlyUnrolls) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = test::random_model(
        seed, {.states = 8, .observations = 4, .discount = 0.9999, .density = 0.1});
    // Backups alone would need tens of thousands of rounds.
    const Result result =
        solve(model, find_method("pinch"), {.limits = {.gap = 200, .iterations = 1500}});
    EXPECT_EQ(result.stop_reason, StopReason::kConverged);
  }
}

TEST(LowerBound, CollectingFreesOnlyWhatNothingLeadsTo) {
  const Model model = test::random_model(2, {.states = 6, .observations = 3, .discount = 0.9});
  const Blocks blocks(model.states());
  LowerBound bound(model, blocks, blind_policy(model, {}, {}), qmdp_bound(model, {}, {}));
  LowerBound::Workspace workspace(model, blocks);
  Random random(2);
  std::vector<Belief> beliefs(12);
  for (Belief& belief : beliefs) belief = test::random_distribution(random, model.states());
  // Old lookups are kept, so that some hold nodes that have been freed.
  std::vector<std::vector<Lookup>> lookups(beliefs.size() * model.actions());
  std::size_t freed = 0;
  for (Index round = 1; round <= 60; ++round) {
    for (int backup = 0; backup < 5; ++backup) {
      const Index place = random.below(lookups.size());
      const Belief& belief = beliefs[place / model.actions()];
      const Index action = place % model.actions();
      bound.action_value(belief, 0, action, lookups[place], workspace);
      bound.add(bound.make_node(belief, 0, action, lookups[place], workspace), 0, belief);
    }
    const double value = bound.start_value(workspace);
    bound.touch({}, 0, round);
    bound.retire(round - 1);
    const std::size_t stored = bound.stored().vectors;
    bound.collect();
    freed += stored - bound.stored().vectors;
    EXPECT_EQ(bound.start_value(workspace), value);
    EXPECT_LE(test::largest_unearned_value(model, bound.policy()), 1e-12);
  }
  EXPECT_GT(freed, 50);
}

}  // namespace
}  // namespace pinch
