#include <array>
#include <string>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "agents/models.hpp"
#include "pinch/agent.hpp"
#include "pinch/learning.hpp"
#include "pinch/simulation.hpp"

namespace pinch::test {
namespace {

/// problems/t-maze.pomdp with a corridor of any length. State 2 * position + cue is in the maze.
Model t_maze(Index length) {
  const Index outside = 2 * length + 2;
  const Index end = outside + 1;
  std::string text = fmt::format(
      "discount: 0.9 states: {0} actions: 2 observations: {1} start: {2} T: * : {2} : 0 0.5 "
      "T: * : {2} : 1 0.5 T: * : {3} : {3} 1 O: * : {2} : 0 1 O: * : {3} : 0 1 ",
      end + 1, length + 2, outside, end);
  for (Index state = 0; state < outside; ++state) {
    text += fmt::format("O: * : {} : {} 1 ", state, state < 2 ? state : state / 2 + 1);
    if (state / 2 == length) {
      text +=
          fmt::format("T: * : {0} : {1} 1 R: * : {0} -0.1 R: {2} : {0} 4 ", state, end, state % 2);
    } else {
      text += fmt::format("T: 0 : {0} : {1} 1 T: 1 : {0} : {2} 1 ", state,
                          state < 2 ? state : state - 2, state + 2);
    }
  }
  return model_from(text + "R: 0 : 0 -0.1 R: 0 : 1 -0.1");
}

/// How often the greedy policy turns the cued way, over several runs of 3,000 episodes.
double success_rate(Index length, const char* memory, LearningRule update, int runs) {
  const Model model = t_maze(length);
  const Index steps = length * length + 51;
  int successes = 0;
  for (std::uint64_t seed = 0; seed < static_cast<std::uint64_t>(runs); ++seed) {
    const Learned learned =
        learn(model,
              {.memory = memory, .update = update, .episodes = 3000, .steps = steps, .seed = seed});
    simulate(
        model, policy_player(model, learned.policy),
        {.episodes = 100, .steps = steps, .seed = seed, .on_step = [&](const EpisodeStep& step) {
           successes += step.reward > 0 ? 1 : 0;
         }});
  }
  return successes / (100.0 * runs);
}

struct Column {
  const char* name;
  const char* memory;
  LearningRule update;
  std::array<double, 4> published;  ///< For corridors of 2, 5, 10 and 20.
  double tolerance;
};

class TMaze : public testing::TestWithParam<Column> {};

// The published figures are means of five runs. A Monte Carlo run scores near 0, 0.5 or 1, so that
// row is known far less well than the others.
TEST_P(TMaze, MatchesTheTextbookTable) {
  const Column& learner = GetParam();
  const std::array<Index, 4> lengths{2, 5, 10, 20};
  for (std::size_t index = 0; index < lengths.size(); ++index) {
    const double rate = success_rate(lengths[index], learner.memory, learner.update, 5);
    RecordProperty(fmt::format("length_{}", lengths[index]), fmt::format("{}", rate));
    EXPECT_NEAR(rate, learner.published[index], learner.tolerance) << "length " << lengths[index];
  }
}

INSTANTIATE_TEST_SUITE_P(
    Learners, TMaze,
    testing::Values(
        Column{
            "observation", "observation", LearningRule::kQLearning, {0.51, 0.41, 0.52, 0.48}, 0.15},
        Column{"window4", "window:4", LearningRule::kQLearning, {1, 0.52, 0.48, 0.52}, 0.15},
        Column{"window12", "window:12", LearningRule::kQLearning, {1, 1, 1, 0.60}, 0.15},
        Column{"bitByQ", "bits:1", LearningRule::kQLearning, {0.57, 0.52, 0.52, 0.53}, 0.2},
        Column{"bitByMonteCarlo", "bits:1", LearningRule::kMonteCarlo, {1, 0.79, 0.40, 0.12}, 0.35},
        Column{"belief", "belief", LearningRule::kQLearning, {1, 1, 1, 1}, 0.001}),
    [](const auto& test) { return test.param.name; });

TEST(Learner, FindsTheOptimalValueOfTheBundledMaze) {
  const Model model = problem("t-maze");
  const Learned learned = learn(model, {.memory = "belief", .episodes = 3000});
  const auto agent = policy_player(model, learned.policy).make_agent();
  agent->begin(model.start(), Random(0));
  const Index action = agent->act();
  EXPECT_NEAR(agent->action_values()[action].value_or(0), 2.125764, 1e-3);
}

TEST(Learner, StopsAddingRowsAtItsSizeLimit) {
  const Learned learned =
      learn(problem("tiger"), {.memory = "window:30", .episodes = 20, .table_bytes = 10'000});
  EXPECT_TRUE(learned.table_full);
  EXPECT_LT(learned.rows, 100);
}

}  // namespace
}  // namespace pinch::test
