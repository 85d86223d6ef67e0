#include <cmath>
#include <numeric>
#include <string>

#include <gmock/gmock.h>

#include "agents/learning/controller_gradient.hpp"
#include "agents/learning/predictive_filter.hpp"
#include "agents/learning/suffix_tree.hpp"
#include "agents/models.hpp"
#include "io/models/generators/generators.hpp"
#include "pinch/belief.hpp"
#include "pinch/learning.hpp"
#include "pinch/simulation.hpp"

namespace pinch::test {
namespace {

double mean_return(const Model& model, const Learned& learned) {
  const std::vector players{policy_player(model, learned.policy)};
  return simulate(model, players, {.episodes = 100}).means[0].estimate().mean;
}

/// The agent looks at the sign, walks to the junction and turns.
double best_in_maze(Index corridor) { return 4 * std::pow(0.9, corridor + 2); }

TEST(LearnedMemory, CarriesTheSignThroughAMaze) {
  const Model maze(t_maze_model(2));
  for (const char* memory : {"suffix", "nodes:8", "predictive"}) {
    const Learned learned = learn(maze, {.memory = memory, .episodes = 10'000, .steps = 30});
    EXPECT_GT(mean_return(maze, learned), 0.9 * best_in_maze(2)) << memory;
  }
}

TEST(LearnedMemory, SavesAPlayablePolicyAfterAnyNumberOfEpisodes) {
  const Model tiger = problem("tiger");
  for (const char* memory : {"suffix:1", "nodes:1", "predictive:1"}) {
    for (const int episodes : {0, 1, 40}) {
      LearningOptions options{.memory = memory, .steps = episodes == 1 ? 1 : 20};
      options.interrupted = [left = episodes]() mutable { return left-- <= 0; };
      const Learned learned = learn(tiger, options);
      EXPECT_EQ(learned.episodes, episodes);
      EXPECT_LE(mean_return(tiger, learned), 19.38) << memory;
    }
  }
}

TEST(LearnedMemory, RefusesWhatALearnerCannotHonour) {
  const auto expect_refusal = [](const ModelData& data, const char* cause) {
    EXPECT_THAT([&] { learn(Model(data)); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(cause)));
  };
  ModelData data = problem("tiger").data();
  data.horizon = 3;
  EXPECT_EQ(learn(Model(data), {.episodes = 1}).steps, 3);
  data.terminal_values = {1, 2};
  expect_refusal(data, "terminal values");
  data.changes.push_back({1, std::make_shared<const Model>(problem("tiger"))});
  expect_refusal(data, "changes with the step");
  data.forbidden = {false, false, false, false, false, true};
  expect_refusal(data, "forbidden actions");
}

TEST(UtileSuffixes, StayShortWhereHistoryPredictsNothing) {
  const Model dice = model_from(
      "discount: 0.9 states: 2 actions: 2 observations: 2 T: * uniform O: * 0.9 0.1 0.1 0.9 "
      "R: 0 : 0 : * : * 1 R: 1 : 1 : * : * 2");
  const Learned learned = learn(dice, {.memory = "suffix", .episodes = 1000, .steps = 50});
  EXPECT_EQ(std::get<ActionTable>(learned.policy.form).recall.size, 1);
}

TEST(SuffixTree, FindsTheLongestKeyThatEndsTheHistory) {
  using Key = std::vector<Index>;
  SuffixTree tree;
  tree.add(Key{2}, 0);
  tree.add(Key{5, 1, 2}, 1);
  EXPECT_EQ(tree.longest(Key{9, 5, 1, 2}), 1);
  EXPECT_EQ(tree.longest(Key{4, 1, 2}), 0);
  EXPECT_EQ(tree.longest(Key{2, 1}), kNone);
}

TEST(PolicyGradient, MatchesFiniteDifferences) {
  Random random(1);
  const LearningOptions options;
  SoftController controller({3, 2, 2, 0.9, 10, options, random}, 4);
  const std::vector<double> factors{0.5, -1, 2, 0.3, 1};
  const auto objective = [&](const std::vector<double>& weights) {
    controller.set_weights(weights);
    controller.begin(1);
    double total = 0;
    for (Index step = 0; step < factors.size(); ++step) {
      total += factors[step] * std::log(controller.action_chances()[step % 3]);
      controller.advance(step % 3, step % 2);
    }
    return total;
  };
  std::vector<double> weights(controller.size());
  for (double& weight : weights) weight = 3 * random.uniform();
  const double here = objective(weights);
  std::vector<double> gradient(weights.size());
  controller.add_gradient(factors, gradient);
  controller.through_softmax(gradient);
  for (std::size_t at = 0; at < weights.size(); ++at) {
    std::vector<double> moved = weights;
    moved[at] += 1e-7;
    EXPECT_NEAR(gradient[at], (objective(moved) - here) / 1e-7, 1e-6) << at;
  }
}

/// The largest error of a forecast after any history of up to this many more steps.
double worst_forecast(const Model& model, const Belief& belief, const PredictiveFilter& filter,
                      int steps) {
  double worst = 0;
  for (Index action = 0; action < model.actions(); ++action) {
    const SparseVector forecast = filter.forecast(action);
    for (const auto& [observation, chance] : observation_chances(model, belief, action)) {
      worst = std::max(worst, std::abs(value_at(forecast, observation) - chance));
      if (steps == 0) continue;
      PredictiveFilter next = filter;
      next.update(action, observation);
      worst =
          std::max(worst, worst_forecast(model, update_belief(model, belief, action, observation),
                                         next, steps - 1));
    }
  }
  return worst;
}

TEST(PredictiveState, ForecastsTheTiger) {
  const Model tiger = problem("tiger");
  const Learned learned = learn(tiger, {.memory = "predictive", .episodes = 3000});
  const auto& table = std::get<ActionTable>(learned.policy.form);
  EXPECT_EQ(table.recall.size, 2);
  PredictiveFilter filter(table.predictive);
  filter.begin(0);
  EXPECT_LT(worst_forecast(tiger, tiger.data().start, filter, 3), 0.02);
  EXPECT_GT(mean_return(tiger, learned), 19);
}

}  // namespace
}  // namespace pinch::test
