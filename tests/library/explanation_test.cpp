#include "pinch/explanation.hpp"

#include <cmath>
#include <memory>

#include <gmock/gmock.h>

#include "pinch/model_file.hpp"
#include "pinch/session.hpp"
#include "pinch/simulation.hpp"
#include "pinch/solve.hpp"
#include "support/paths.hpp"
#include "support/reference.hpp"

namespace pinch::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using SharedPolicy = std::shared_ptr<const Policy>;

Model problem(const std::string& name) {
  return read_model(project_file("problems/" + name + ".pomdp")).model;
}

SharedPolicy solved(const Model& model, std::optional<Index> horizon = {}) {
  Request request{.horizon = horizon};
  return std::make_shared<const Policy>(solve(model, request).policy);
}

/// The last state is absorbing and free, so that episodes end.
Model model_with_an_end(std::uint64_t seed, double discount) {
  ModelData data = random_model_data(seed, {.states = 5, .discount = discount});
  SparseMatrix transitions;
  for (Index row = 0; row < data.transitions.rows(); ++row) {
    const bool end = row % 5 == 4;
    const Entry stay{4, 1};
    transitions.add_row(end ? SparseView(&stay, 1) : data.transitions.row(row));
    if (end) data.rewards[row] = 0;
  }
  data.transitions = std::move(transitions);
  return Model(std::move(data));
}

SharedPolicy random_controller(const Model& model, std::uint64_t seed, bool stochastic) {
  constexpr Index kNodes = 4;
  Random random(seed);
  std::vector<Node> nodes(kNodes);
  StochasticController drawn{std::vector<StochasticNode>(kNodes)};
  for (Index node = 0; node < kNodes; ++node) {
    nodes[node].action = random.below(model.actions());
    drawn.nodes[node].values = nodes[node].values = std::vector<double>(model.states(), node);
    for (const auto& [action, chance] : random_distribution(random, model.actions(), 0.6)) {
      drawn.nodes[node].moves.push_back({action, chance});
    }
    for (Index observation = 0; observation < model.observations(); ++observation) {
      nodes[node].links.push_back({observation, random.below(kNodes)});
      for (Move& move : drawn.nodes[node].moves) {
        move.links.push_back({observation, random_distribution(random, kNodes, 0.6)});
      }
    }
  }
  return std::make_shared<const Policy>(stochastic ? policy_of_form(model.states(), drawn)
                                                   : stationary_policy(model.states(), nodes));
}

constexpr const char* kWaitOrTest = R"(discount: 0.9
states: well ill dead
actions: wait test
observations: negative positive gone
start: 0.9 0.1 0
T: * : well 0.8 0.2 0
T: * : ill 0 0.5 0.5
T: * : dead : dead 1
O: * : * : negative 1
O: test : ill 0.25 0.75 0
O: * : dead 0 0 1
R: * : well : * : * 1
)";

TEST(Explanation, TigerHasItsKnownThresholdsAndValuesOfInformation) {
  const Model model = problem("tiger");
  const Explanation found = explain(model, solved(model));
  ASSERT_EQ(found.thresholds.size(), 1U);
  const std::vector<ActionRange>& ranges = found.thresholds[0].ranges;
  ASSERT_EQ(ranges.size(), 3U);
  // Where (-81.5972, 28.4028) meets (0.6909, 25.0050), two of pomdp-solve's vectors.
  EXPECT_NEAR(ranges[0].to, 0.039654, 1e-5);
  EXPECT_NEAR(ranges[2].from, 1 - 0.039654, 1e-5);
  EXPECT_THAT((std::vector{ranges[0].action, ranges[1].action, ranges[2].action}),
              testing::ElementsAre(1, 0, 2));
  // 10 at every step, and -1 at every step.
  EXPECT_NEAR(found.information.value().perfect.value.value(), 200, 1e-3);
  EXPECT_NEAR(found.information.value().none.value.value(), -20, 1e-4);
  EXPECT_NEAR(found.outcomes.value.value().mean, 19.371368, 1e-6);
  EXPECT_EQ(found.nodes, 5U);
  EXPECT_EQ(found.course.size(), 3U);
  EXPECT_EQ(found.course_repeats_from, 0U);
  EXPECT_THAT(explanation_text(model, found),
              HasSubstr("Take open-right when the probability of tiger-left is above 0.9603."));
}

TEST(Explanation, ThresholdsGiveTheAgentsActionAtEachStepAndVisibleState) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const Model model =
        random_model(seed, {.states = 2, .discount = 0.9, .density = 1, .visible_values = 2});
    const SharedPolicy policy = solved(model, 3);
    for (const Play play : {Play::kVector, Play::kLookahead}) {
      const Explanation found =
          explain(model, policy, {.play = play, .episodes = 1, .information = false});
      EXPECT_EQ(found.thresholds.size(), 6U);
      Session session(model, policy_player(model, policy, play), model.roots()[0].belief);
      for (const auto& [step, state, other, ranges] : found.thresholds) {
        double covered = 0;
        for (const auto& [from, to, action] : ranges) {
          EXPECT_EQ(from, std::exchange(covered, to));
          for (const double share : {0.001, 0.5, 0.999}) {
            const double first = from + share * (to - from);
            session.set_belief(Belief{{state, first}, {other, 1 - first}}, step);
            EXPECT_EQ(session.action(), action) << seed << ' ' << first;
          }
        }
        EXPECT_EQ(covered, 1);
      }
    }
  }
}

TEST(Explanation, AForbiddenActionGetsOnlyTheCornerThatAllowsIt) {
  const Model model = parse_model(R"(discount: 0.9
states: thick thin over
actions: probe cross
observations: 2
start: 0.5 0.5 0
T: probe identity
T: cross : * : over 1
O: * 1 0 0 1 1 0
R: probe : * : * : * -1
R: cross : thick : * : * 10
R: cross : thin : * : * -inf
R: * : over : * : * 0
)",
                                  "ice")
                          .model;
  const Explanation found = explain(model, solved(model));
  ASSERT_EQ(found.thresholds.size(), 1U);
  EXPECT_THAT(explanation_text(model, found),
              HasSubstr("Take cross when the probability of thick is exactly 1."));
}

TEST(Explanation, AChangingModelIsFollowedByItsOwnStatesAndSteps) {
  const Model model = parse_model(R"(discount: 0.5
horizon: 3
states: sound worn
actions: run
observations: 1
start: sound
T: run identity
O: * uniform
R: run : sound : * : * 1
from-step: 1
T: run : sound 0.75 0.25
terminal-values: 16 8
)",
                                  "wear")
                          .model;
  const SharedPolicy policy = solved(model);
  const Explanation found = explain(model, policy);
  const double value = 1 + 0.5 + 0.25 * 0.75 + 0.125 * (8 + 8 * 0.75 * 0.75);
  EXPECT_DOUBLE_EQ(found.outcomes.value.value().mean, value);
  EXPECT_NEAR(found.information.value().none.value.value(), value, 1e-6);
  ASSERT_EQ(found.tree.size(), 3U);
  EXPECT_EQ(found.tree[1].belief, (Belief{{0, 1}}));
  EXPECT_EQ(found.tree[2].belief, (Belief{{0, 0.75}, {1, 0.25}}));
  EXPECT_EQ(found.thresholds.back().step, 2U);
  EXPECT_THAT(policy_graph(model, policy),
              HasSubstr(R"(n2 [label="run\nsound: 0.75\nworn: 0.25")"));
}

TEST(Explanation, ExactOutcomesAgreeWithSampling) {
  constexpr double kEpisodes = 4000;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const Model model = model_with_an_end(seed, 0.6);
    const SharedPolicy policy =
        seed % 3 == 2 ? solved(model, 4) : random_controller(model, seed, seed % 3 == 1);
    const Outcomes exact = explain(model, policy, {.information = false}).outcomes;
    const std::vector players{policy_player(model, policy, Play::kController)};
    const Simulation sampled = simulate(model, players, {.episodes = 4000, .seed = seed});
    ASSERT_EQ(exact.episodes, 0);
    EXPECT_EQ(exact.most_steps, sampled.steps);
    EXPECT_NEAR(exact.value.value().mean, sampled.means[0].estimate().mean, 1e-8);
    // Four standard errors, for a count between 0 and the most steps that has this mean.
    for (Index action = 0; action < model.actions(); ++action) {
      const double mean = exact.actions[action];
      EXPECT_NEAR(sampled.counts[0].actions[action] / kEpisodes, mean,
                  1e-9 + 4 * std::sqrt(mean * std::abs(exact.most_steps - mean) / kEpisodes));
    }
    std::map<Index, double> endings = sampled.counts[0].endings;
    EXPECT_NEAR(endings[4] / kEpisodes, value_at(exact.endings, 4), 2 / std::sqrt(kEpisodes));
  }
}

TEST(Explanation, TheTreeAddsUpToTheChanceOfEachActionAtEachStep) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    const Model model = random_model(seed, {.visible_values = 1 + static_cast<Index>(seed / 4)});
    const Explanation found = explain(model, random_controller(model, seed, seed % 2 == 1),
                                      {.depth = 3, .least_probability = 0, .information = false});
    std::vector chances(3, std::vector<double>(model.actions()));
    for (const Branch& branch : found.tree)
      chances.at(branch.step).at(branch.action) += branch.probability;
    for (Index step = 0; step < 3; ++step) {
      EXPECT_THAT(chances[step],
                  testing::Pointwise(testing::DoubleNear(1e-12),
                                     to_dense(found.outcomes.schedule[step], model.actions())));
    }
  }
}

TEST(Explanation, TheTreeOfAnAgentIsCutByLikelihoodAndSaysHowMuch) {
  const Model model = problem("tiger");
  const std::vector<Branch> tree = explain(model, solved(model),
                                           {.play = Play::kVector,
                                            .depth = 3,
                                            .least_probability = 0.2,
                                            .episodes = 1,
                                            .information = false})
                                       .tree;
  ASSERT_EQ(tree.size(), 5U);
  EXPECT_NEAR(tree[1].omitted, 2 * 0.85 * 0.15, 1e-12);
  EXPECT_NEAR(tree[2].probability, 0.3725, 1e-12);
  EXPECT_NEAR(tree[2].belief[0].value, 0.85 * 0.85 / 0.745, 1e-12);
  EXPECT_EQ(tree[2].action, 2U);
  EXPECT_EQ(tree[4].action, 1U);
}

TEST(Explanation, EpisodesThatCircleForEverAreCountedInFull) {
  const Model model = parse_model(R"(discount: 1
states: start ping pong goal
actions: go finish
observations: 1
start: start
T: go : start 0 0.25 0 0.75
T: go : ping : pong 1
T: go : pong : ping 1
T: finish : * : goal 1
T: * : goal : goal 1
O: * uniform
R: go : start : goal : * 1
R: finish : ping : * : * 1
)",
                                  "circle")
                          .model;
  const auto going = std::make_shared<const Policy>(
      stationary_policy(4, {{.values = {0, 0, 0, 0}, .links = {{0, 0}}}}));
  const Outcomes outcomes = explain(model, going, {.information = false}).outcomes;
  EXPECT_DOUBLE_EQ(outcomes.steps, 0.75 + 0.25 * outcomes.most_steps);
  EXPECT_EQ(outcomes.endings, (SparseVector{{3, 0.75}}));
  EXPECT_NEAR(outcomes.value.value().mean, 0.75, 1e-6);
}

TEST(Explanation, SeeingNothingIsWorthTheBestSequenceOfActions) {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const Model model = random_model(seed, {.discount = 0.9});
    double blind = -kInfinity;
    for (Index plan = 0; plan < 27; ++plan) {
      std::vector<double> belief = to_dense(model.start(), model.states());
      double value = 0;
      for (Index step = 0, rest = plan; step < 3; ++step, rest /= 3) {
        value += std::pow(0.9, step) * dot(to_sparse(belief), model.rewards(rest % 3));
        const std::vector<double> second = joint_successor(model, belief, rest % 3, 1);
        std::ranges::transform(joint_successor(model, belief, rest % 3, 0), second, belief.begin(),
                               std::plus());
      }
      blind = std::max(blind, value);
    }
    std::vector<double> seen(model.states());
    for (Index step = 0; step < 3; ++step) {
      const std::vector<double> later =
          std::exchange(seen, std::vector(model.states(), -kInfinity));
      for (Index row = 0; row < 12; ++row) {
        seen[row % 4] =
            std::max(seen[row % 4], model.reward(row / 4, row % 4) +
                                        0.9 * dot(model.transitions(row / 4, row % 4), later));
      }
    }
    const Information found = value_of_information(model, {.horizon = 3});
    EXPECT_NEAR(found.none.value.value(), blind, 1e-6);
    EXPECT_NEAR(found.perfect.value.value(), dot(model.start(), seen), 1e-6);
  }
}

TEST(Explanation, APolicyForOtherTerminalValuesIsNotComparedWithTheModelsOptima) {
  const Model model = problem("tiger");
  Request request{.horizon = 2};
  request.terminal_values = {{7, 7}};
  const Explanation found =
      explain(model, std::make_shared<const Policy>(solve(model, request).policy));
  EXPECT_TRUE(found.other_terminal_values && !found.information);
  EXPECT_TRUE(explain(model, solved(model, 2)).information);
}

TEST(Explanation, AGraphHasOnlyTheEdgesThatCanOccur) {
  const Model model = parse_model(kWaitOrTest, "screening").model;
  const std::vector<double> zeros(3);
  // It waits and tests in turn. Only a positive result of waiting, or being gone, leads to node 2.
  const auto policy = std::make_shared<const Policy>(
      stationary_policy(3, {{0, kWhole, {1, 1, 1}, {{0, 1}, {1, 2}, {2, 2}}},
                            {1, kWhole, zeros, {{0, 0}, {1, 0}, {2, 2}}},
                            {1, kWhole, zeros, {{0, 2}, {1, 2}, {2, 2}}}}));
  const std::string dot = policy_graph(model, policy);
  EXPECT_THAT(dot, HasSubstr(R"(n0 -> n1 [label="negative\n)"));
  EXPECT_THAT(dot, HasSubstr(R"(n1 [label="test\nwell: )"));
  for (const char* absent : {"n2", "gone", "dead"}) EXPECT_THAT(dot, Not(HasSubstr(absent)));

  const Model tiger = problem("tiger");
  EXPECT_THAT(policy_graph(tiger, solved(tiger)), HasSubstr(R"([label="hear-left\n0.745")"));
  EXPECT_THAT(policy_graph(tiger, solved(tiger), 3), HasSubstr(R"(n1 -> more_n1 [label="0.745")"));
}

TEST(Explanation, APolicyForAnotherModelIsRefused) {
  const Model tiger = problem("tiger");
  const SharedPolicy other = solved(problem("t-maze"));
  EXPECT_THROW(explain(tiger, other), InputError);
  EXPECT_THROW(policy_graph(tiger, other), InputError);
  EXPECT_THROW(explain(random_model(0, {.states = 2, .observations = 1}), solved(tiger)),
               InputError);
}

}  // namespace
}  // namespace pinch::test
