// Known values for the point-based, interpolating, searching and controller methods. The figures
// are textbook ones for tiger, heaven and hell, and the crying baby (Kochenderfer et al. 2022, ch.
// 21).
#include <atomic>
#include <bit>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "bounds/lookahead.hpp"
#include "bounds/sawtooth.hpp"
#include "bounds/simplex_grid.hpp"
#include "controllers/policy_value.hpp"
#include "pinch/agent.hpp"
#include "pinch/errors.hpp"
#include "pinch/model_file.hpp"
#include "pinch/simulation.hpp"
#include "pinch/solve.hpp"
#include "solvers/controllers/shrink.hpp"
#include "support/paths.hpp"
#include "support/reference.hpp"

namespace pinch {
namespace {

constexpr double kTiger = 19.371368;
constexpr double kBaby = -16.305483;
constexpr double kFork = 27.114863;

using Settings = std::vector<std::pair<std::string, std::string>>;

Model problem(const std::string& name) {
  return read_model(test::project_file("problems/" + name + ".pomdp")).model;
}

Result run(const Model& model, const std::string& name, const Settings& settings = {},
           Request request = {}) {
  Method method = find_method(name);
  for (const auto& [option, value] : settings) method.set(option, value);
  return solve(model, method, std::move(request));
}

double lower(const Result& result) { return result.bounds.lower.value_or(-kInfinity); }
double upper(const Result& result) { return result.bounds.upper.value_or(kInfinity); }

std::string first_action(const Model& model, const Policy& policy) {
  const auto agent = policy_player(model, policy).make_agent();
  agent->begin(model.start(), Random(0));
  return model.data().actions[agent->act()];
}

/// Two states that look alike. Each action leaves one of them for 1, and stays in the other for -1.
Model aliased_states() {
  return parse_model(R"(discount: 0.99 values: reward states: 2 actions: 2 observations: 1
start: 1 0
T: 0 : * : 1 1
T: 1 : * : 0 1
O: * uniform
R: * : * : * : * -1
R: 0 : 0 : * : * 1
R: 1 : 1 : * : * 1)",
                     "aliased")
      .model;
}

constexpr Index kLockLength = 25;

/// A lock that pays 1 for the right actions in a row, and starts over at a wrong one. Observations
/// hint at a hidden bit that is of no use, so that beliefs branch at each step.
Model combination_lock() {
  const Index open = 2 * kLockLength;
  std::string text = fmt::format(
      "discount: 0.99 values: reward states: {} actions: 2 observations: 2\n"
      "start include: 0 1\nT: * : {} : {} 1\nO: * uniform\n",
      open + 1, open, open);
  for (Index state = 0; state < open; ++state) {
    const Index bit = state % 2;
    const Index right = std::popcount(state / 2) % 2;  // A sequence with no period.
    text +=
        fmt::format("T: {0} : {1} : {2} 1\nT: {3} : {1} : {4} 1\nO: * : {1} {5}\n", right, state,
                    std::min(state + 2, open), 1 - right, bit, bit == 0 ? "0.6 0.4" : "0.4 0.6");
    if (state + 2 >= open) text += fmt::format("R: {} : {} : * : * 1\n", right, state);
  }
  return parse_model(text, "lock").model;
}

double interpolated_value(const LookaheadValues& values, SparseView belief) {
  if (const auto* stored = std::get_if<GridValues>(&values)) {
    const SimplexGrid grid(2, stored->granularity);
    return dot(SimplexGrid::Locator(grid).surround(belief), stored->values);
  }
  const auto& stored = std::get<SawtoothValues>(values);
  const Blocks blocks(2);
  SawtoothBound bound(blocks, stored.corners);
  double least = dot(belief, stored.corners);
  for (std::size_t point = 0; point < stored.values.size(); ++point) {
    least = std::min(
        least, bound.tooth(bound.add(stored.points.row(point), stored.values[point]), belief));
  }
  return least;
}

/// The most by which a method's upper bound exceeds the crying baby's value, over all starts.
double largest_baby_error(const std::string& name, const Settings& settings) {
  const Model baby = problem("crying-baby");
  const Policy exact = run(baby, "incprune").policy;
  const Policy policy = run(baby, name, settings).policy;
  const auto& values = std::get<LookaheadValues>(policy.form);
  double largest = 0;
  for (int percent = 0; percent <= 100; ++percent) {
    const Belief belief = to_sparse(std::vector{1 - percent / 100.0, percent / 100.0});
    const double error =
        interpolated_value(values, belief) - best_node(exact.stages[0], belief, exact.blocks).value;
    EXPECT_GE(error, -1e-5);
    largest = std::max(largest, error);
  }
  return largest;
}

TEST(Family, SearchesSolveTheTextbookProblems) {
  for (const char* method : {"hsvi", "sarsop", "sawtooth-search", "policy-iteration"}) {
    for (const auto& [name, value] :
         {std::pair{"tiger", kTiger}, {"crying-baby", kBaby}, {"fork", kFork}}) {
      SCOPED_TRACE(std::string(method) + " on " + name);
      const Result result = run(problem(name), method);
      EXPECT_NEAR(lower(result), value, 1e-4);
      EXPECT_NEAR(upper(result), value, 1e-4);
    }
  }
}

TEST(Family, SawtoothSearchEndsAtItsDepthLimit) {
  const Result shallow = run(problem("heaven-and-hell"), "sawtooth-search", {{"depth", "2"}});
  EXPECT_GT(upper(shallow) - lower(shallow), 0.1);
  EXPECT_NEAR(lower(run(problem("heaven-and-hell"), "sawtooth-search")), std::pow(0.95, 10), 1e-6);
}

TEST(Family, QmdpAndFibWaitAtTheForkAndEarnNothing) {
  const Model fork = problem("fork");
  for (const auto& [method, claim] : {std::pair{"qmdp", 190.0}, {"fib", 97.436}}) {
    const Result result = run(fork, method);
    EXPECT_NEAR(upper(result), claim, 1e-3);
    EXPECT_EQ(simulate(fork, policy_player(fork, result.policy), {.episodes = 20}).mean(), 0);
    EXPECT_EQ(first_action(fork, result.policy), "wait");
  }
}

// On five points plain PBVI cycles through 12.67, 16.19 and 14.39. Evaluating its controller does
// better, so the known figures are floors.
TEST(Family, PbviOnEvenGridsOfTiger) {
  EXPECT_NEAR(lower(run(problem("tiger"), "pbvi", {{"granularity", "2"}})), -20, 1e-6);
  for (const auto& [granularity, value] : {std::pair{"4", 16.19}, {"8", 19.37}}) {
    const Result result = run(problem("tiger"), "pbvi", {{"granularity", granularity}});
    EXPECT_GE(lower(result), value);
    EXPECT_LE(lower(result), kTiger + 1e-6);
    EXPECT_TRUE(result.bounds.upper);
    EXPECT_GE(upper(result), kTiger);
  }
}

TEST(Family, PbviBoundsItsErrorByTheDensity) {
  // Rewards span 110, and no belief is farther than 1 / 1,000 from the grid.
  const Result result = run(problem("tiger"), "pbvi", {{"granularity", "1000"}});
  EXPECT_GE(upper(result), kTiger);
  EXPECT_NEAR(upper(result) - lower(result), 110 * 1e-3 / 0.05 / 0.05, 1.5);
}

TEST(Family, PointBasedMethodsTakeGivenBeliefs) {
  // At neither belief is it worth opening a door, so the best plan found is to listen for ever.
  const Request request{.beliefs = {{{0, 0.3}, {1, 0.7}}, {{0, 0.7}, {1, 0.3}}}};
  EXPECT_NEAR(lower(run(problem("tiger"), "pbvi", {}, request)), -20, 1e-6);
  EXPECT_NEAR(lower(run(problem("tiger"), "perseus", {}, request)), -20, 1e-6);
}

TEST(Family, PointBasedMethodsVisitThePriest) {
  const Model maze = problem("heaven-and-hell");
  for (const char* method : {"pbvi", "perseus"}) {
    for (const char* source : {"exploratory", "random", "walk"}) {
      SCOPED_TRACE(std::string(method) + " " + source);
      const Result result = run(maze, method, {{"belief-set", source}});
      EXPECT_NEAR(lower(result), std::pow(0.95, 10), 1e-6);
      EXPECT_EQ(first_action(maze, result.policy), "down");
    }
  }
  // Its set holds every belief that can be reached, which proves the policy optimal.
  EXPECT_NEAR(upper(run(maze, "pbvi")), std::pow(0.95, 10), 1e-5);
  const Result qmdp = run(maze, "qmdp");
  EXPECT_NEAR(upper(qmdp), 0.815, 1e-3);
  EXPECT_NE(first_action(maze, qmdp.policy), "down");
}

TEST(Family, WalksFindADistantReward) {
  EXPECT_NEAR(lower(run(combination_lock(), "perseus")), std::pow(0.99, kLockLength - 1), 1e-4);
}

TEST(Family, AShortRunHasTheBlindBound) {
  const Model model = test::random_model(2, {.states = 8, .discount = 0.99, .density = 0.5});
  std::atomic<int> polls = 0;
  int allowed = 1'000'000;
  const Request request{.limits = {.interrupted = [&] { return ++polls > allowed; }}};
  const double blind = lower(run(model, "blind", {}, request));
  allowed = polls;
  for (const char* method : {"hsvi", "sarsop", "sawtooth-search", "pbvi", "perseus"}) {
    polls = 0;
    EXPECT_GE(lower(run(model, method, {}, request)), blind - 1e-9) << method;
  }
}

TEST(Family, ASawtoothPolicyIsNoMoreHopefulThanFib) {
  const Model model = test::random_model(4, {.states = 8, .discount = 0.9, .density = 0.5});
  const Policy sawtooth = run(model, "sawtooth", {{"points", "2"}}).policy;
  const ActionValuer value =
      action_valuers(model, sawtooth.blocks, std::get<LookaheadValues>(sawtooth.form))();
  const Policy fib = run(model, "fib").policy;
  Random random(0);
  for (int draw = 0; draw < 20; ++draw) {
    const Belief belief = test::random_distribution(random, model.states(), 0.6);
    for (const Node& node : fib.first_stage().nodes) {
      EXPECT_LE(value(belief, node.action), dot(belief, node.values) + 1e-3);
    }
  }
}

TEST(Family, ALargeGridStaysUnderTheMemoryLimit) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "The sanitizer's own memory counts as resident.";
#endif
  const Model model = test::random_model(1, {.states = 11});
  for (const char* method : {"triangulation", "sawtooth", "pbvi"}) {
    const std::size_t limit = resident_bytes() + (24 << 20);
    std::size_t peak = 0;
    const auto watch = [&] {
      peak = std::max(peak, resident_bytes());
      return false;
    };
    const Request request{.limits = {.memory_bytes = limit, .interrupted = watch},
                          .on_progress = [&](const Progress&) { watch(); }};
    with_threads(1, [&] {
      EXPECT_EQ(run(model, method, {{"granularity", "13"}}, request).stop_reason,
                StopReason::kMemoryLimit);
    });
    EXPECT_LE(peak, limit) << method;
  }
}

TEST(Family, InterpolatedBoundsOnTheCryingBaby) {
  EXPECT_NEAR(largest_baby_error("triangulation", {{"granularity", "2"}}), 2.45, 0.01);
  EXPECT_NEAR(largest_baby_error("triangulation", {{"granularity", "5"}}), 0.56, 0.01);
  EXPECT_NEAR(largest_baby_error("triangulation", {{"granularity", "10"}}), 0.17, 0.01);
  EXPECT_NEAR(largest_baby_error("sawtooth", {{"granularity", "5"}, {"corners", "fixed"}}), 1.07,
              0.01);
  EXPECT_LE(largest_baby_error("sawtooth", {{"granularity", "5"}}), 1.07);
}

TEST(Family, InterpolatedBoundsAskAtTheFork) {
  const Model fork = problem("fork");
  for (const char* method : {"triangulation", "sawtooth"}) {
    const Result result = run(fork, method);
    EXPECT_NEAR(upper(result), kFork, 1e-3);
    EXPECT_EQ(first_action(fork, result.policy), "ask");
  }
}

TEST(Family, RefusesAGridWithItsSize) {
  const Model model = test::random_model(1, {.states = 30});
  for (const char* method : {"triangulation", "pbvi", "sawtooth"}) {
    EXPECT_THAT(
        [&] {
          run(model, method, {{"granularity", "10"}});
        },
        testing::ThrowsMessage<InputError>(testing::HasSubstr("635745396 points")));
  }
}

/// The recursion that defines the bound, cut off after some steps. Beliefs need not sum to one.
double tib_by_definition(const Model& model, const std::vector<double>& belief, Index action,
                         int steps) {
  double value = dot(to_sparse(belief), model.rewards(action));
  for (Index observation = 0; steps > 1 && observation < model.observations(); ++observation) {
    double best = -kInfinity;
    for (Index next = 0; next < model.actions(); ++next) {
      double total = 0;
      for (const Entry& known : to_sparse(belief)) {
        const std::vector<double> corner = to_dense(SparseVector{known}, model.states());
        total += tib_by_definition(model, test::joint_successor(model, corner, action, observation),
                                   next, steps - 1);
      }
      best = std::max(best, total);
    }
    value += model.discount() * best;
  }
  return value;
}

TEST(Family, TibFollowsItsDefinition) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const Model model =
        test::random_model(seed, {.states = 2, .actions = 2, .discount = 0.1, .density = 0.9});
    const std::vector<double> start = to_dense(model.start(), 2);
    EXPECT_NEAR(
        upper(run(model, "tib")),
        std::max(tib_by_definition(model, start, 0, 5), tib_by_definition(model, start, 1, 5)),
        2e-5);
  }
  EXPECT_LT(upper(run(problem("tiger"), "tib")), upper(run(problem("tiger"), "fib")) - 30);
}

TEST(Family, TigersControllerHasFiveNodes) {
  const Model tiger = problem("tiger");
  EXPECT_EQ(run(tiger, "policy-iteration").policy.first_stage().nodes.size(), 5);
  EXPECT_NEAR(lower(run(tiger, "bpi")), kTiger, 1e-5);
}

TEST(Family, BpiKeepsToItsBudget) {
  const Model model = test::random_model(3, {.states = 6, .observations = 3, .discount = 0.9});
  for (const std::size_t budget : {1, 2, 4}) {
    const Result result = run(model, "bpi", {{"nodes", std::to_string(budget)}});
    EXPECT_LE(std::get<StochasticController>(result.policy.form).nodes.size(), budget);
    EXPECT_NEAR(exact_return(model, result.policy), lower(result), 1e-6);
  }
}

TEST(Family, ChanceAndMemoryHelpBetweenAliasedStates) {
  // The first action suits the start and pays 1. Later ones average -1, 0 and 1.
  const Model model = aliased_states();
  EXPECT_NEAR(lower(run(model, "memoryless", {{"reactive", "deterministic"}})), 1.99 - 98.01, 1e-4);
  EXPECT_NEAR(lower(run(model, "memoryless")), 1, 0.01);
  EXPECT_NEAR(lower(run(model, "bpi", {{"nodes", "4"}})), 100, 1e-4);
}

TEST(Family, EnumerationFindsTheBestReactivePolicy) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const Model model =
        test::random_model(seed, {.actions = 2, .observations = 3, .discount = 0.8});
    double best = -kInfinity;
    for (Index rule = 0; rule < 8; ++rule) {
      const std::vector<Link> links{{0, rule & 1}, {1, rule >> 1 & 1}, {2, rule >> 2}};
      Policy policy =
          stationary_policy(4, {{.action = 0, .links = links}, {.action = 1, .links = links}});
      evaluate_links(model, policy);
      best = std::max(best, start_value(policy, model));
    }
    EXPECT_NEAR(lower(run(model, "memoryless", {{"reactive", "deterministic"}})), best, 1e-6);
    EXPECT_NEAR(
        lower(run(model, "memoryless", {{"reactive", "deterministic"}, {"enumerate", "0"}})), best,
        1e-6);
    EXPECT_GE(lower(run(model, "memoryless")), best - 1e-6);
  }
}

Shrunk shrink(const Model& model, const std::string& method, Index nodes, Request request = {}) {
  return solve_and_shrink(model, std::move(request), nodes,
                          [&](Request first) { return run(model, method, {}, std::move(first)); });
}

TEST(Shrink, FindsTheSmallOptimalControllers) {
  for (const char* method : {"pinch", "incprune", "qmdp", "triangulation", "bpi"}) {
    SCOPED_TRACE(method);
    EXPECT_NEAR(lower(shrink(problem("tiger"), method, 5).result), kTiger, 1e-4);
  }
  EXPECT_NEAR(lower(shrink(problem("heaven-and-hell"), "pbvi", 14).result), std::pow(0.95, 10),
              1e-6);
}

TEST(Shrink, KeepsALongPlanWhole) {
  EXPECT_NEAR(lower(shrink(combination_lock(), "qmdp", kLockLength + 5).result),
              std::pow(0.99, kLockLength - 1), 1e-6);
}

TEST(Shrink, ReportsTheValueLost) {
  const Shrunk one = shrink(problem("tiger"), "pinch", 1);
  EXPECT_NEAR(lower(one.result), -20, 1e-6);
  EXPECT_NEAR(one.value_lost.value_or(0), kTiger + 20, 1e-4);
  EXPECT_NEAR(upper(one.result), kTiger, 1e-4);

  const Shrunk waiting = shrink(problem("fork"), "qmdp", 3);
  EXPECT_NEAR(lower(waiting.result), 0, 1e-9);
  EXPECT_FALSE(waiting.value_lost);
}

}  // namespace
}  // namespace pinch
