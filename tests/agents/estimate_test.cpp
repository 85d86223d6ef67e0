// The mean that the simulator reports, and how often its interval holds the truth.
#include <cmath>
#include <string>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "agents/models.hpp"
#include "pinch/agent.hpp"
#include "pinch/simulation.hpp"
#include "support/reference.hpp"

namespace pinch::test {
namespace {

Estimate estimate(const Model& model, const Player& player, const SimulationOptions& options) {
  return simulate(model, std::span(&player, 1), options).means[0].estimate();
}

using History = std::vector<std::pair<Index, Index>>;

/// What an agent that draws nothing earns, by trying every history. `joint` is not normalised.
double slow_return(const Model& model, Agent& agent, const std::vector<double>& joint,
                   const History& history, Index steps) {
  if (steps == 0 || to_sparse(joint).empty()) return 0;
  agent.begin(model.start(), Random(0));
  for (const auto& [action, observation] : history) {
    agent.act();
    agent.observe(action, observation);
  }
  const Index action = agent.act();
  double total = dot(to_sparse(joint), model.rewards(action));
  for (Index observation = 0; observation < model.observations(); ++observation) {
    History longer = history;
    longer.emplace_back(action, observation);
    total += model.discount() * slow_return(model, agent,
                                            joint_successor(model, joint, action, observation),
                                            longer, steps - 1);
  }
  return total;
}

double slow_return(const Model& model, const Player& player, Index steps) {
  return slow_return(model, *player.make_agent(), to_dense(model.start(), model.states()), {},
                     steps);
}

/// Two ordinary states, and one that is entered with this chance and pays `prize` a step.
Model hazard_model(std::uint64_t seed, double chance, double prize, bool seen) {
  Random random(seed);
  std::string text = "discount: 0.8 states: 3 actions: 2 observations: 3 start: 0.5 0.5 0\n";
  for (Index row = 0; row < 4; ++row) {
    const double first = random.uniform() * (1 - chance);
    const double heard = random.uniform();
    text +=
        fmt::format("T: {0} : {1} {2} {3} {4} O: {0} : {1} {5} {6} 0 R: {0} : {1} {7}\n", row / 2,
                    row % 2, first, 1 - chance - first, chance, heard, 1 - heard, random.uniform());
  }
  return model_from(text + fmt::format("T: * : 2 {} O: * : 2 {} R: * : 2 {}",
                                       seed % 2 == 0 ? "1 0 0" : "0 0 1",
                                       seen ? "0 0 1" : "0.5 0.5 0", prize));
}

Policy rough_solution(const Model& model) {
  return solve(model, find_method("pinch"), {.limits = {.gap = 1e-2}}).policy;
}

enum class Values { kRight, kIgnorant, kMissing };

class Coverage : public testing::TestWithParam<std::tuple<bool, Values>> {};

INSTANTIATE_TEST_SUITE_P(SeenOrHidden, Coverage,
                         testing::Combine(testing::Bool(),
                                          testing::Values(Values::kRight, Values::kIgnorant,
                                                          Values::kMissing)));

TEST_P(Coverage, IsAtLeast93PercentWithARareLargeOutcome) {
  const auto [seen, values] = GetParam();
  constexpr Index kSteps = 5;
  int covered = 0;
  int plainly_covered = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const double chance = std::pow(10.0, -2 - static_cast<double>(seed % 5));
    const Model model = hazard_model(seed, chance, (seed % 3 == 0 ? 1 : -1) / chance, seen);
    Player player = policy_player(
        model,
        rough_solution(values == Values::kRight ? model : hazard_model(seed, chance, 0, seen)));
    if (values == Values::kMissing) player.make_value = nullptr;
    const double truth = slow_return(model, player, kSteps);
    const auto holds = [&](std::array<double, 2> range) {
      return range[0] <= truth && truth <= range[1] ? 1 : 0;
    };
    for (std::uint64_t run = 0; run < 50; ++run) {
      const Simulation result =
          simulate(model, std::span(&player, 1),
                   {.episodes = 100, .steps = kSteps, .seed = 50 * seed + run});
      covered += holds(result.means[0].estimate().interval);
      plainly_covered += holds(result.returns[0].interval());
    }
  }
  RecordProperty("covered", covered);
  RecordProperty("plainly_covered", plainly_covered);
  EXPECT_GE(covered, 930);
  EXPECT_LT(plainly_covered, 600);
}

TEST(Estimate, CoversALossAtTheEndOfALongRunOfLikelySteps) {
  std::string text =
      "discount: 1 states: 16 actions: 1 observations: 16 start: 0 O: * identity\n"
      "T: * : 14 : 15 1 T: * : 15 : 15 1 R: * : 0 1 R: * : 14 -65536\n";
  for (int state = 0; state < 14; ++state) {
    text += fmt::format("T: * : {0} : {1} 0.5 T: * : {0} : 15 0.5\n", state, state + 1);
  }
  const Model model = model_from(text);
  const Player player{baseline_player(model, 0).make_agent};
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    EXPECT_NEAR(estimate(model, player, {.episodes = 50, .seed = seed}).mean, 1 - 4, 1e-6);
  }
}

TEST(Estimate, IsUnbiasedWhateverTheValuesAndHoweverTheEpisodeEnds) {
  // The end is hidden, and the start is partly seen.
  const Model fading = model_from(
      "discount: 1 states: 2 actions: 1 observations: 2 start: 0 T: * 0.6 0.4 0 1 O: * 0.6 0.4 0.3 "
      "0.7 R: * : 0 1");
  const Model rooted = random_model(1, {.states = 2, .visible_values = 2});
  for (const Model* model : {&fading, &rooted}) {
    Player player = baseline_player(*model, 0);
    const double truth = estimate(*model, player, {.episodes = 1}).mean;
    player.controller = nullptr;
    player.make_value = [] {
      return [](SparseView belief, Index) { return std::sin(9 * belief[0].value); };
    };
    const Estimate sampled = estimate(*model, player, {.episodes = 20'000});
    EXPECT_NEAR(sampled.mean, truth, 4 * sampled.standard_error);
    EXPECT_LT(sampled.standard_error, 0.02);
  }
}

TEST(Estimate, OfTigerIsManyTimesNarrowerThanThePlainOne) {
  const Model model = problem("tiger");
  const std::vector players{policy_player(model, solved(model).policy)};
  const Simulation result = simulate(model, players, {});
  const auto [low, high] = result.means[0].estimate().interval;
  EXPECT_LT(low, 19.371368);
  EXPECT_GT(high, 19.371368);
  EXPECT_LT(20 * (high - low), 2 * 1.96 * result.returns[0].standard_error());
}

TEST(Estimate, OfAControllerIsExactForAnyNumberOfSteps) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const Model model = random_model(seed, {.discount = 0.7});
    const Policy policy =
        solved(model, seed % 2 == 0 ? std::optional<Index>(5) : std::nullopt).policy;
    for (const Player& player :
         {policy_player(model, policy, Play::kController), baseline_player(model, 1)}) {
      for (const Index steps : {1, 3, 5}) {
        const Estimate found = estimate(model, player, {.episodes = 2, .steps = steps});
        EXPECT_TRUE(found.exact);
        EXPECT_NEAR(found.mean, slow_return(model, player, steps), 1e-9);
      }
    }
  }
}

TEST(RareOutcomes, AddUpTheLargestUntilTheyAreDueAFewTimes) {
  RareOutcomes rare;
  rare.add(1, 50);
  rare.add(1000, 0.01);
  RareOutcomes more;
  more.add(10, 2);
  more.add_bias(0.5);
  rare.add(more);
  EXPECT_NEAR(rare.effect(), 1000 * 0.01 + 10 * 2 + 1 * (3.7 - 2.01) + 0.5, 1e-12);
}

}  // namespace
}  // namespace pinch::test
