#include "pinch/planners.hpp"

#include <cmath>

#include <gtest/gtest.h>

#include "agents/models.hpp"
#include "agents/planning/blind_walk.hpp"
#include "agents/planning/flat_space.hpp"
#include "agents/planning/root_belief.hpp"
#include "base/parallel.hpp"
#include "controllers/policy_value.hpp"
#include "pinch/agent.hpp"
#include "pinch/simulation.hpp"
#include "support/reference.hpp"

namespace pinch::test {
namespace {

/// The discounted sum of what each action gives away against the optimum. Its mean is the optimal
/// value less the player's, without the noise of the returns.
double regret(const Model& model, const Player& player, std::int64_t episodes, Index steps) {
  const std::unique_ptr<Agent> oracle =
      policy_player(model, solve(model, find_method("pinch"), {.limits = {.gap = 1e-4}}).policy)
          .make_agent();
  double total = 0;
  const auto add = [&](const EpisodeStep& step) {
    oracle->begin(step.belief, Random(0));
    const std::vector<std::optional<double>> values = oracle->action_values();
    const double loss = std::ranges::max(values).value_or(NAN) - values[step.action].value_or(NAN);
    total += std::pow(model.discount(), step.time) * loss;
  };
  simulate(model, player, {.episodes = episodes, .steps = steps, .on_step = add});
  return total / static_cast<double>(episodes);
}

class EveryPlanner : public testing::TestWithParam<std::string_view> {
 protected:
  static Player player(const Model& model, PlannerOptions options) {
    return Planners(model, std::move(options)).player(GetParam());
  }
  /// An expansion does far more than a simulation.
  static std::int64_t budget(std::int64_t expansions) {
    return GetParam() == "aems" ? expansions : 10 * expansions;
  }
};

TEST_P(EveryPlanner, IsNearlyOptimalWithItsDefaults) {
  for (const char* name : {"tiger", "fork"}) {
    const Model model = problem(name);
    EXPECT_LT(regret(model, player(model, {.simulations = budget(30)}), 5, 12), 0.5) << name;
  }
  const Model maze = problem("heaven-and-hell");
  EXPECT_NEAR(simulate(maze, player(maze, {.simulations = budget(30)}), {.episodes = 4}).mean(),
              std::pow(0.95, 10), 1e-9);
}

TEST_P(EveryPlanner, ImprovesOnTheBlindBoundAsItsBudgetGrows) {
  for (const char* name : {"tiger", "fork"}) {
    const Model model = problem(name);
    const auto loss = [&](std::int64_t simulations) {
      return regret(model, player(model, {.simulations = simulations, .solve_first = false}), 4,
                    10);
    };
    const double small = loss(1);
    const double large = loss(budget(200));
    EXPECT_LE(large, small) << name;
    EXPECT_LT(large, 2) << name;
  }
}

TEST_P(EveryPlanner, RepeatsOnAnyThreadsAlsoWithParticles) {
  const Model model =
      random_model(2, {.states = 5, .observations = 6, .density = 0.5, .visible_values = 2});
  const Player planner = player(
      model,
      {.simulations = 20, .particles = 3, .solve_first = false, .widening = 1, .scenarios = 20});
  const auto mean = [&](int threads) {
    double result = 0;
    with_threads(threads,
                 [&] { result = simulate(model, planner, {.episodes = 40, .steps = 8}).mean(); });
    return result;
  };
  EXPECT_EQ(mean(1), mean(2));
}

TEST_P(EveryPlanner, ReachesAnUndiscountedGoal) {
  const Model model = model_from(
      "discount: 1 values: cost states: a b goal actions: stay go observations: 1 start: a "
      "T: stay identity T: go 0 1 0  0 0 1  0 0 1 O: * uniform R: * : * : * : * 1 R: * : goal : * "
      ": * 0");
  EXPECT_EQ(simulate(model, player(model, {}), {.episodes = 2}).mean(), 2);
}

TEST_P(EveryPlanner, TakesAStoredPolicyAsLeafValue) {
  const Model model = problem("heaven-and-hell");
  const auto leaf = std::make_shared<const Policy>(solved(model).policy);
  EXPECT_NEAR(
      simulate(model, player(model, {.simulations = 20, .leaf = leaf}), {.episodes = 4}).mean(),
      std::pow(0.95, 10), 1e-9);
}

INSTANTIATE_TEST_SUITE_P(All, EveryPlanner, testing::Values("pomcp", "pomcpow", "despot", "aems"),
                         [](const auto& test) { return std::string(test.param); });

// The textbook's experiment: twelve steps of tiger, where the optimum earns 7.94. With 100
// simulations it reports -33.6 +- 12.5 for random rollouts and -1.6 +- 5.0 for listening ones.
TEST(Pomcp, DoesFarBetterWithListeningThanWithRandomRollouts) {
  const Model model = problem("tiger");
  const auto mean = [&](std::optional<Index> action) {
    Planners planners(model,
                      {.simulations = 100, .depth = 30, .rollout = Rollout{.action = action}});
    return simulate(model, planners.player("pomcp"), {.episodes = 200, .steps = 12}).mean();
  };
  EXPECT_NEAR(mean(std::nullopt), -33.6, 20);
  EXPECT_NEAR(mean(0), -1.6, 8);
}

TEST(Pomcp, RollsOutAStoredPolicy) {
  const Model model = problem("heaven-and-hell");
  const Rollout rollout{policy_player(model, solved(model).policy)};
  Planners planners(model, {.simulations = 200, .rollout = rollout, .exploration = 0.01});
  EXPECT_GT(simulate(model, planners.player("pomcp"), {.episodes = 4}).mean(), 0.5);
  EXPECT_FALSE(planners.start_bounds().lower);
}

TEST(BlindWalk, EarnsTheExactValueOfItsBaseline) {
  const Model model = random_model(4, {.states = 7, .discount = 0.7});
  const World world(model);
  for (const std::optional<Index> action : {std::optional<Index>(), std::optional<Index>(1)}) {
    const BlindWalk walk(world, action);
    Statistics returns;
    for (Random random(0); returns.count() < 50'000;) {
      const Index state = world.draw_start(random);
      returns.add(walk.run(state, 40, Random(random())));
    }
    EXPECT_NEAR(returns.mean(), exact_return(model, *baseline_player(model, action).controller),
                4 * returns.standard_error());
  }
}

TEST(Aems, RaisesItsLowerBoundTowardsTheOptimumButNeverPastIt) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    const Model model = random_model(seed);
    const double optimum = solved(model).bounds.upper.value_or(NAN);
    double last = -kInfinity;
    for (const std::int64_t simulations : {1, 10, 100, 2000}) {
      const auto agent =
          Planners(model, {.simulations = simulations, .depth = 30, .solve_first = false})
              .player("aems")
              .make_agent();
      agent->begin(model.start(), Random(0));
      const Index action = agent->act();
      const double lower = agent->action_values()[action].value_or(NAN);
      EXPECT_GE(lower, last - 1e-12);
      EXPECT_LE(lower, optimum + 1e-9);
      last = lower;
    }
    EXPECT_NEAR(last, optimum, 5e-3);
  }
}

RootBelief particles_for(const Model& model, Index count, std::optional<SearchSetup>& setup) {
  setup.emplace(std::make_shared<FlatSimulator>(model), PlannerOptions{.particles = count});
  setup->make_space = [&model] { return make_flat_space(model, nullptr); };
  return RootBelief(*setup);
}

TEST(RootBelief, ParticlesTrackTheExactBeliefAndRecoverFromDeprivation) {
  Random random(0);
  std::array<std::optional<SearchSetup>, 2> setups;
  const Model tiger = problem("tiger");
  RootBelief many = particles_for(tiger, 1000, setups[0]);
  many.reset(tiger.start(), random);
  EXPECT_TRUE(many.update(0, std::array{Word{0}}, random));
  EXPECT_NEAR(value_at(many.belief(), 0), 0.85, 2e-3);

  const Model seen =
      model_from("discount: 0.9 states: 2 actions: 1 observations: 2 T: 0 identity O: 0 identity");
  RootBelief one = particles_for(seen, 1, setups[1]);
  one.reset(seen.start(), random);
  const Index other = 1 - one.belief()[0].index;
  EXPECT_FALSE(one.update(0, std::array{Word{other}}, random));
  EXPECT_EQ(value_at(one.belief(), other), 1);
}

TEST(Planners, PoolTheSearchesOfAllThreadsWhenTheBudgetIsTime) {
  const Model model = problem("tiger");
  Planners planners(model, {.step_seconds = 0.005, .solve_first = false});
  for (const char* name : {"pomcp", "pomcpow", "despot", "aems"}) {
    const auto agent = planners.player(name).make_agent();
    agent->begin(model.start(), Random(0));
    for (int step = 0; step < 2; ++step) {
      EXPECT_LT(agent->act(), model.actions());
      EXPECT_TRUE(agent->action_values()[0]) << name;
      agent->observe(0, step);
    }
  }
}

/// Two arms, each of which leads to state 1, and so pays, or to state 0. Entry `2 * state + arm`
/// counts a row's losses and wins, and the prior puts one of each in every row.
using BanditCounts = std::array<std::array<double, 2>, 4>;

double bayes_value(BanditCounts counts, Index state, Index arm, int steps) {
  std::array<double, 2>& row = counts[2 * state + arm];
  double value = 0;
  for (Index won = 0; won < 2; ++won) {
    const double chance = (row[won] + 1) / (row[0] + row[1] + 2);
    ++row[won];
    const double later = steps == 1 ? 0
                                    : std::max(bayes_value(counts, won, 0, steps - 1),
                                               bayes_value(counts, won, 1, steps - 1));
    --row[won];
    value += chance * (won + 0.95 * later);
  }
  return value;
}

TEST(Bamcp, ApproachesTheBayesOptimalValueOfABandit) {
  const Model model = model_from(
      "discount: 0.95 states: 2 actions: 2 start: 1 0 T: 0 0.9 0.1 0.9 0.1 T: 1 0.3 0.7 0.3 0.7 "
      "R: * : * : 1 1");
  const double exact = bayes_value({}, 0, 0, 5);
  const auto error = [&](std::int64_t simulations) {
    const auto agent = Planners(model, {.simulations = simulations, .depth = 5, .prior = 2})
                           .player("bamcp")
                           .make_agent();
    agent->begin(model.start(), Random(0));
    const Index action = agent->act();
    return std::abs(agent->action_values()[action].value_or(NAN) - exact);
  };
  EXPECT_GT(exact - 0.5 * discounted_steps(0.95, 5), 0.1);  // What learning is worth.
  EXPECT_LT(error(300'000), 0.02);
}

TEST(Bamcp, FindsTheBetterLoopAndNeedsAnMdp) {
  const Model model = read_model(project_file("problems/double-loop.mdp")).model;
  double late = 0;
  const auto add = [&](const EpisodeStep& step) { late += step.time < 150 ? 0 : step.reward; };
  simulate(model, Planners(model, {.prior = 1}).player("bamcp"),
           {.episodes = 1, .steps = 200, .on_step = add});
  EXPECT_GE(late, 16);  // The easy loop would pay 10, and the better one pays 20.
  const Model tiger = problem("tiger");
  EXPECT_THROW(Planners(tiger, {}).player("bamcp"), InputError);
}

TEST(Pomcp, WithRolloutsPlaysTheActionOfTheBestValue) {
  const Model model = problem("tiger");
  const auto agent = Planners(model, {.simulations = 12, .depth = 5, .rollout = Rollout{}})
                         .player("pomcp")
                         .make_agent();
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    agent->begin(model.start(), Random(seed));
    const Index action = agent->act();
    const std::vector<std::optional<double>> values = agent->action_values();
    ASSERT_EQ(values[action], std::ranges::max(values)) << seed;
  }
}

}  // namespace
}  // namespace pinch::test
