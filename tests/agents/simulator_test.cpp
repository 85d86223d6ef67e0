#include <cmath>
#include <string>

#include <gtest/gtest.h>

#include "agents/belief_filter.hpp"
#include "agents/models.hpp"
#include "agents/stage_value.hpp"
#include "agents/world.hpp"
#include "base/parallel.hpp"
#include "controllers/policy_value.hpp"
#include "pinch/agent.hpp"
#include "pinch/errors.hpp"
#include "pinch/simulation.hpp"
#include "support/reference.hpp"

namespace pinch::test {
namespace {

constexpr std::array kPlays{Play::kVector, Play::kLookahead, Play::kController};

void expect_mean(const Statistics& returns, double value) {
  EXPECT_NEAR(returns.mean(), value, 4 * returns.standard_error() + 1e-3);
}

class Problems : public testing::TestWithParam<const char*> {};

TEST_P(Problems, HaveTheValueInTheirCommentAndEveryWayOfPlayingEarnsIt) {
  const std::string text =
      read_text(project_file("problems/" + std::string(GetParam()) + ".pomdp"));
  const double stated = std::stod(text.substr(text.find(':', text.find("# Optimal ")) + 1));
  const Model model = problem(GetParam());
  const Result result = solved(model);
  EXPECT_NEAR(model.in_own_units(result.bounds.lower.value_or(NAN)), stated, 1e-4);
  EXPECT_NEAR(model.in_own_units(result.bounds.upper.value_or(NAN)), stated, 1e-4);
  EXPECT_NEAR(model.in_own_units(exact_return(model, result.policy)), stated, 1e-4);
  for (const Play play : kPlays) {
    expect_mean(simulate(model, policy_player(model, result.policy, play), {.episodes = 200}),
                stated);
  }
}

INSTANTIATE_TEST_SUITE_P(Bundled, Problems,
                         testing::Values("tiger", "crying-baby", "fork", "heaven-and-hell",
                                         "t-maze", "pump-maintenance"));

TEST(Simulator, PlaysHorizonsFromSeveralRootsToTheBruteForceValue) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const Model model = random_model(seed, {.states = 3, .discount = 0.9, .visible_values = 2});
    const Policy policy = solved(model, 3).policy;
    const double value = brute_force_value(model, 3);
    EXPECT_NEAR(exact_return(model, policy), value, 1e-4);
    for (const Play play : kPlays) {
      const Player player = policy_player(model, policy, play);
      expect_mean(simulate(model, player, {.episodes = 4000}), value);
      expect_mean(simulate(model, player, {.episodes = 4000, .expected_rewards = true}), value);
      EXPECT_THROW(simulate(model, player, {.steps = 4}), InputError);
    }
  }
}

TEST(Simulator, RememberedBeliefsGetTheActionOfThePlainScan) {
  const Model model = random_model(5, {.states = 5, .density = 0.4, .visible_values = 2});
  const Policy policy = solved(model).policy;
  const Stage& stage = policy.first_stage();
  int checked = 0;
  const auto check = [&](const EpisodeStep& step) {
    double best_for_action = -kInfinity;
    for (const Node& node : stage.nodes) {
      if (node.action != step.action) continue;
      best_for_action =
          std::max(best_for_action, value_at(node, step.belief, policy.blocks, stage.outside));
    }
    EXPECT_NEAR(best_for_action, best_node(stage, step.belief, policy.blocks).value, 1e-9);
    ++checked;
  };
  simulate(model, policy_player(model, policy), {.episodes = 200, .steps = 8, .on_step = check});
  EXPECT_EQ(checked, 1600);
}

class StageValues : public testing::TestWithParam<Index> {};

INSTANTIATE_TEST_SUITE_P(OfEachDepth, StageValues, testing::Values(3, 40, 64, 68, 1030, 1100));

TEST_P(StageValues, AgreeWithThePlainScanWithinAndAcrossBlocks) {
  Random random(1);
  const Blocks blocks({0, 1, 0, 2, 1, 2, 3});
  Stage stage{.outside = -2};
  for (Index node = 0; node < GetParam(); ++node) {
    stage.nodes.push_back({.block = node % 4});
    for (std::size_t left = blocks.states(node % 4).size(); left > 0; --left) {
      stage.nodes.back().values.push_back(random.uniform() * (node % 4 == kWhole ? 1 : 3) - 1);
    }
  }
  const StageValue value(stage, blocks);
  StageValue::Scratch scratch;
  for (int trial = 0; trial < 300; ++trial) {
    const Belief belief = random_distribution(random, 7, 0.25);
    EXPECT_NEAR(value.best(belief, scratch).value, best_node(stage, belief, blocks).value, 1e-12);
    EXPECT_GE(value.ceiling(belief) + 1e-12, best_node(stage, belief, blocks).value);
  }
}

TEST(StageValue, FindsTheBestAtAnyScaleAndBesideAHugePenalty) {
  for (const double scale : {1e-300, 1e-80, 1.0, 1e38, 1e80}) {
    Random random(2);
    Stage stage;
    for (Index node = 0; node < 300; ++node) {
      stage.nodes.push_back({.values = to_dense(random_distribution(random, 4), 4)});
      for (double& value : stage.nodes.back().values) value *= scale;
      if (node % 3 == 0 && scale == 1) stage.nodes.back().values[0] *= -1e90;
    }
    const Blocks blocks(4);
    const StageValue value(stage, blocks);
    StageValue::Scratch scratch;
    for (int trial = 0; trial < 100; ++trial) {
      const Belief belief = random_distribution(random, 4, 0.7);
      ASSERT_EQ(value.best(belief, scratch).value, best_node(stage, belief, blocks).value) << scale;
    }
  }
}

TEST(StageValue, TellsApartWhatFloatsCannotAndTakesTheFirstOfEquals) {
  Stage stage;
  for (Index node = 0; node < 100; ++node) {
    stage.nodes.push_back(
        {.values = {node == 60 || node == 80 ? 1 + 1e-12 : 1, -1e15, -kInfinity}});
  }
  stage.nodes.push_back({.values = {-1e15, 0, -kInfinity}});
  const Blocks blocks(3);
  StageValue::Scratch scratch;
  EXPECT_EQ(StageValue(stage, blocks).best(Belief{{0, 1}, {1, 1e-15}}, scratch).node, 60);
}

TEST(Lookahead, TakesTheActionThatThePlainSumsFavour) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const Model model =
        random_model(seed, {.states = 5, .actions = 4, .observations = 6, .discount = 0.9});
    Random random(seed);
    std::vector<Node> nodes(50);
    for (Node& node : nodes) {
      node = {random.below(4), kWhole, to_dense(random_distribution(random, 5), 5)};
    }
    const auto agent =
        policy_player(model, stationary_policy(5, nodes), Play::kLookahead).make_agent();
    for (int trial = 0; trial < 20; ++trial) {
      const Belief belief = random_distribution(random, 5);
      std::vector<double> values;
      for (Index action = 0; action < 4; ++action) {
        values.push_back(dot(belief, model.rewards(action)));
        for (Index observation = 0; observation < 6; ++observation) {
          const Belief joint =
              to_sparse(joint_successor(model, to_dense(belief, 5), action, observation));
          values.back() += 0.9 * best_node({nodes}, joint, Blocks(5)).value;
        }
      }
      agent->begin(belief, random);
      EXPECT_EQ(agent->act(), std::ranges::max_element(values) - values.begin());
      EXPECT_NEAR(agent->action_values()[3].value_or(NAN), values[3], 1e-12);
    }
  }
}

TEST(World, DrawsFromLongRowsAsAPlainWalkDoes) {
  const Model model = random_model(2, {.states = 150, .actions = 2, .observations = 200});
  const World world(model);
  Random random(0);
  Random plain(0);
  for (Index step = 0; step < 1000; ++step) {
    const Transition next = world.step(step % 150, step % 2, random);
    ASSERT_EQ(next.state, plain.sample(model.transitions(step % 2, step % 150)));
    ASSERT_EQ(next.observation, plain.sample(model.emissions(step % 2, next.state)));
  }
}

TEST(Simulator, GivesTheSameNumbersOnAnyThreadsAndOthersForAnotherSeed) {
  const Model model = problem("tiger");
  const Player player = policy_player(model, solved(model).policy);
  const auto mean = [&](int threads, std::uint64_t seed) {
    double result = 0;
    with_threads(threads,
                 [&] { result = simulate(model, player, {.episodes = 300, .seed = seed}).mean(); });
    return result;
  };
  EXPECT_EQ(mean(1, 0), mean(2, 0));
  EXPECT_NE(mean(1, 0), mean(1, 1));
}

TEST(Simulator, ComparesPlayersOnCommonRandomNumbers) {
  const Model model = problem("tiger");
  const Policy policy = solved(model).policy;
  const std::vector players{policy_player(model, policy),
                            policy_player(model, policy, Play::kController),
                            baseline_player(model, 0)};
  const Simulation result = simulate(model, players, {.episodes = 200});
  EXPECT_GT(result.returns[0].deviation(), 10);
  EXPECT_EQ(result.returns[0].mean(), result.returns[1].mean());
  EXPECT_NEAR(result.differences[0].estimate().mean, 0, 0.05);
  EXPECT_NEAR(result.differences[1].estimate().mean, -20 - result.means[0].estimate().mean, 1e-6);
}

TEST(Simulator, EarnsTheRewardThatWasDrawnEvenIfItsMeanIsZero) {
  const Model model = model_from(
      "discount: 0.5 states: 1 actions: 1 observations: 2 T: * identity O: * uniform R: * : * : * "
      "1 -1");
  int steps = 0;
  const auto check = [&](const EpisodeStep& step) {
    EXPECT_EQ(step.reward, step.observation == 0 ? 1 : -1);
    ++steps;
  };
  simulate(model, baseline_player(model, 0), {.episodes = 5, .on_step = check});
  EXPECT_GT(steps, 5 * 10);
}

TEST(Simulator, StopsAtTheTargetWidth) {
  const Model model = problem("tiger");
  const std::vector<Player> players{{baseline_player(model, {}).make_agent}};
  const Simulation result =
      simulate(model, players, {.episodes = 1'000'000, .steps = 5, .width = 10});
  const auto [low, high] = result.means[0].estimate().interval;
  EXPECT_LE(high - low, 10);
  EXPECT_GT(high - low, 9.9);
}

TEST(Simulator, KeepsTheEpisodesFinishedBeforeAnInterruption) {
  const Model model = problem("tiger");
  const std::vector players{baseline_player(model, 0)};
  with_threads(1, [&] {
    int polls = 0;
    const Simulation result =
        simulate(model, players, {.steps = 10, .interrupted = [&] { return ++polls > 35; }});
    EXPECT_TRUE(result.interrupted);
    EXPECT_EQ(result.returns[0].count(), 3);
  });
}

TEST(Simulator, RunsUndiscountedEpisodesToTheirGoalOrRefuses) {
  const Model model = model_from(
      "discount: 1 values: cost states: far near goal actions: go stay observations: 1 start: far "
      "T: stay identity T: go 0.999 0.001 0  0 0 1  0 0 1 O: * uniform R: * : far : * : * 1");
  expect_mean(simulate(model, baseline_player(model, 0), {.episodes = 500}), 1000);
  EXPECT_THROW(simulate(model, baseline_player(model, 1), {}), InputError);
  EXPECT_EQ(simulate(model, baseline_player(model, 1), {.steps = 7}).mean(), 7);
}

TEST(Simulator, DefaultStepsOutlastARewardThatIsLateButHuge) {
  ModelData data = problem("tiger").data();
  const Index usual = default_steps(Model(data));
  EXPECT_LT(std::pow(0.95, usual) * 100 / 0.05, 0.01);
  data.rewards[0] = 1e12;
  EXPECT_LT(std::pow(0.95, default_steps(Model(data))) * 1e12 / 0.05, 0.03);
}

TEST(Statistics, MatchHandComputedFigures) {
  Statistics statistics;
  for (const double value : {4, 1, 3, 2}) statistics.add(1e9 + value);
  EXPECT_EQ(statistics.mean(), 1e9 + 2.5);
  EXPECT_NEAR(statistics.deviation(), std::sqrt(5.0 / 3), 1e-6);
  EXPECT_NEAR(statistics.interval()[1] - statistics.mean(), 3.182446 * std::sqrt(5.0 / 12), 1e-5);
  EXPECT_EQ(statistics.quantile(0), 1e9 + 1);
  EXPECT_EQ(statistics.quantile(0.5), 1e9 + 2);
  EXPECT_EQ(statistics.quantile(1), 1e9 + 4);
}

TEST(StochasticController, EarnsItsExactValue) {
  const Model model = random_model(3, {.discount = 0.8});
  Random random(3);
  StochasticController controller{std::vector<StochasticNode>(3)};
  for (StochasticNode& node : controller.nodes) {
    for (const auto& [action, chance] : random_distribution(random, model.actions(), 0.7)) {
      node.moves.push_back(
          {action,
           chance,
           {{0, random_distribution(random, 3)}, {1, random_distribution(random, 3)}}});
    }
  }
  EXPECT_LT(evaluate_controller(model, controller, {.tolerance = 1e-9}), 1e-8);
  const Policy policy = policy_of_form(model.states(), controller);
  EXPECT_NEAR(exact_return(model, policy), start_value(policy, model), 1e-8);
  expect_mean(simulate(model, policy_player(model, policy), {.episodes = 20'000}),
              start_value(policy, model));
  EXPECT_THROW(policy_player(model, policy, Play::kLookahead), InputError);
}

TEST(Baselines, HaveTheirClosedFormValuesOnTiger) {
  const Model model = problem("tiger");
  EXPECT_NEAR(exact_return(model, *baseline_player(model, 0).controller), -20, 1e-8);
  EXPECT_NEAR(exact_return(model, *baseline_player(model, {}).controller), -91.0 / 3 * 20, 1e-7);
  expect_mean(simulate(model, baseline_player(model, {}), {}), -91.0 / 3 * 20);
}

TEST(BeliefFilter, NeverLosesAStateToUnderflow) {
  const Model model = problem("tiger");
  BeliefFilter filter(model);
  filter.reset(model.start());
  for (int step = 0; step < 1000; ++step) filter.update(0, 0);
  EXPECT_EQ(filter.belief().size(), 2);
}

}  // namespace
}  // namespace pinch::test
