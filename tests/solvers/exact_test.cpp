#include <atomic>
#include <cmath>

#include <gtest/gtest.h>

#include "base/parallel.hpp"
#include "bounds/informed_bounds.hpp"
#include "model/goals.hpp"
#include "pinch/model_file.hpp"
#include "solvers/exact/exact_methods.hpp"
#include "support/paths.hpp"
#include "support/reference.hpp"

namespace pinch {
namespace {

using enum ExactAlgorithm;

Model project_model(const std::string& path) { return read_model(test::project_file(path)).model; }

/// An object, so that it hides the `solve` that would choose a method.
const auto solve = [](const Model& model, Request request, const ExactOptions& options = {}) {
  Run run(model, std::move(request));
  return solve_exactly(model, run, options);
};

double lower(const Result& result) { return result.bounds.lower.value_or(-kInfinity); }
double upper(const Result& result) { return result.bounds.upper.value_or(kInfinity); }
std::size_t vectors(const Result& result) { return result.policy.first_stage().nodes.size(); }

/// The bounds enclose the optimum, and the policy earns the lower one.
void expect_valid(const Model& model, const Result& result, double optimum, double slack = 1e-9) {
  EXPECT_LE(lower(result), optimum + slack);
  EXPECT_GE(upper(result), optimum - slack);
  EXPECT_NEAR(start_value(result.policy, model), lower(result), slack);
  EXPECT_LE(test::largest_unearned_value(model, result.policy), slack);
}

void expect_solved(const Model& model, const Result& result, double optimum, double slack = 1e-9) {
  expect_valid(model, result, optimum, slack);
  EXPECT_EQ(result.stop_reason, StopReason::kConverged);
  EXPECT_LE(upper(result) - lower(result), 1e-4);
}

class EachAlgorithm : public testing::TestWithParam<ExactOptions> {};

INSTANTIATE_TEST_SUITE_P(
    Exact, EachAlgorithm,
    testing::Values(ExactOptions{}, ExactOptions{.variant = IncrementalVariant::kPlain},
                    ExactOptions{.variant = IncrementalVariant::kRestrictedRegion},
                    ExactOptions{.algorithm = kWitness}, ExactOptions{.algorithm = kEnumeration},
                    ExactOptions{.algorithm = kOnePass}, ExactOptions{.algorithm = kTwoPass},
                    ExactOptions{.algorithm = kLinearSupport}));

Model varied_model(std::uint64_t seed) {
  ModelData data = test::random_model_data(seed, {.states = static_cast<Index>(2 + seed % 4),
                                                  .observations = static_cast<Index>(1 + seed % 3),
                                                  .discount = seed % 5 == 0 ? 1 : 0.9,
                                                  .density = seed % 2 == 0 ? 0.3 : 1,
                                                  .visible_values = seed % 8 == 4 ? 2U : 1U});
  if (seed % 7 < 2) {
    for (double& reward : data.rewards) reward = std::round(reward);
  }
  return Model(std::move(data));
}

/// Compares with brute force at the start and at other beliefs, many on the sides of the simplex.
void expect_optimal_everywhere(const Model& model, const Result& result, Index horizon) {
  Random random(horizon);
  for (int draw = 0; draw < 20; ++draw) {
    const Belief belief = test::random_distribution(random, model.states(), 0.6);
    const double optimum =
        test::brute_force_value(model, to_dense(belief, model.states()), horizon);
    const double value = best_node(result.policy.first_stage(), belief, result.policy.blocks).value;
    const double slack = 1e-9 + 1e-13 * std::abs(optimum);
    EXPECT_LE(value, optimum + slack);
    EXPECT_GE(value + upper(result) - lower(result),
              optimum - slack - 1e-13 * std::abs(lower(result)));
  }
}

TEST_P(EachAlgorithm, FindsTheOptimalValueFunctionOfRandomModels) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = varied_model(seed);
    const Result result = solve(model, {.horizon = 4}, GetParam());
    expect_solved(model, result, test::brute_force_value(model, 4));
    expect_optimal_everywhere(model, result, 4);
    EXPECT_NEAR(vectors(result), vectors(solve(model, {.horizon = 4})), 0.03 * vectors(result));
  }
}

TEST_P(EachAlgorithm, CarriesACoarseEpsilonIntoTheBounds) {
  ExactOptions options = GetParam();
  options.epsilon = 0.1;
  double largest_shortfall = 0;
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = varied_model(seed);
    const Result result = solve(model, {.horizon = 4}, options);
    const double optimum = test::brute_force_value(model, 4);
    expect_valid(model, result, optimum);
    expect_optimal_everywhere(model, result, 4);
    largest_shortfall = std::max(largest_shortfall, optimum - lower(result));
  }
  EXPECT_GT(largest_shortfall, 1e-3);
}

TEST_P(EachAlgorithm, SeesSmallRewardsBesideHugePenalties) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    ModelData data = varied_model(seed).data();
    Random random(seed);
    for (int penalty = 0; penalty < 2; ++penalty) {
      data.rewards[random.below(std::size_t{2} * data.states.size())] = -1e15;
    }
    const Model model(std::move(data));
    const Result result = solve(model, {.limits = {.gap = 1e-6}, .horizon = 4}, GetParam());
    EXPECT_NEAR(lower(result), test::brute_force_value(model, 4), 1e-6);
    EXPECT_LE(upper(result) - lower(result), 1e-6);
    expect_optimal_everywhere(model, result, 4);
  }
}

// The counts and values are pomdp-solve's.
TEST_P(EachAlgorithm, MatchesTheKnownHorizonsOfTigerAndTheFork) {
  const Model tiger = project_model("problems/tiger.pomdp");
  const std::vector<std::size_t> counts{3, 5, 9, 7, 13, 15, 19, 25, 27, 27};
  const std::vector<double> values{-1,    -1.95, 2.310, 1.796, 2.763,
                                   4.429, 4.584, 5.324, 6.424, 6.693};
  for (Index horizon = 1; horizon <= 10; ++horizon) {
    const Result result = solve(tiger, {.horizon = horizon}, GetParam());
    EXPECT_EQ(vectors(result), counts[horizon - 1]);
    EXPECT_NEAR(lower(result), values[horizon - 1], 5e-4);
  }
  const Result fork = solve(project_model("problems/fork.pomdp"), {.horizon = 10}, GetParam());
  EXPECT_EQ(vectors(fork), 23);
  EXPECT_NEAR(lower(fork), 9.7326, 5e-5);
}

TEST_P(EachAlgorithm, SolvesTheTextbookModelsWithoutAHorizon) {
  const Model tiger = project_model("problems/tiger.pomdp");
  const Result result = solve(tiger, {}, GetParam());
  expect_solved(tiger, result, 19.371368, 1e-6);
  EXPECT_EQ(vectors(result), 9);
  EXPECT_EQ(vectors(solve(tiger, {.limits = {.gap = 0}}, GetParam())), 9);

  const Model baby = project_model("problems/crying-baby.pomdp");
  expect_solved(baby, solve(baby, {}, GetParam()), -16.305483, 1e-6);
  EXPECT_EQ(vectors(solve(baby, {}, GetParam())), 2);
  const Model fork = project_model("problems/fork.pomdp");
  expect_solved(fork, solve(fork, {}, GetParam()), 27.114863, 1e-6);
}

TEST_P(EachAlgorithm, GetsEveryCaseRight) {
  int cases = 0;
  for (const test::Row& row : test::read_table(test::project_file("tests/cases/expected.tsv"))) {
    if (row.at("outcome") != "value") continue;
    SCOPED_TRACE(row.at("file"));
    const Model model = project_model("tests/cases/" + row.at("file"));
    Request request;
    if (row.at("horizon") != "inf") request.horizon = std::stoi(row.at("horizon"));
    const Result result = solve(model, request, GetParam());
    const double optimum = model.in_own_units(std::stod(row.at("value_or_line")));
    EXPECT_EQ(result.stop_reason, StopReason::kConverged);
    EXPECT_LE(lower(result), optimum + 1e-10 * std::abs(optimum));
    EXPECT_GE(upper(result), optimum - 1e-10 * std::abs(optimum));
    EXPECT_LE(upper(result) - lower(result), 1e-5 * std::abs(optimum));
    ++cases;
  }
  EXPECT_GT(cases, 30);
}

TEST_P(EachAlgorithm, StaysValidWhereverItIsCutShort) {
  const Model model = test::random_model(3, {.density = 1});
  const double six_steps = test::brute_force_value(model, 6);
  const double for_ever = lower(solve(model, {.limits = {.gap = 1e-10}}));
  ExactOptions options = GetParam();
  for (std::uint64_t work = 1; work < 100'000; work *= 3) {
    options.work_limit = work;
    const Result finite = solve(model, {.horizon = 6}, options);
    expect_valid(model, finite, six_steps);
    EXPECT_EQ(finite.policy.stages.size(), 6);
    EXPECT_EQ(finite.stop_reason, StopReason::kIterationLimit);
    expect_valid(model, solve(model, {}, options), for_ever);
  }
}

TEST_P(EachAlgorithm, GivesTheSameResultOnAnyNumberOfThreads) {
  const Model model =
      test::random_model(5, {.states = 6, .observations = 4, .discount = 0.95, .density = 0.4});
  ExactOptions options = GetParam();
  options.work_limit = 100'000'000;
  for (const Request& request : {Request{}, Request{.horizon = 30}}) {
    Result alone;
    Result together;
    with_threads(1, [&] { alone = solve(model, request, options); });
    with_threads(0, [&] { together = solve(model, request, options); });
    EXPECT_EQ(alone.policy, together.policy);
    EXPECT_EQ(alone.bounds.upper, together.bounds.upper);
    EXPECT_EQ(alone.iterations, together.iterations);
  }
}

/// Its second epoch is quick, and its third would never end.
Model explosive_model() {
  return test::random_model(
      1, {.states = 30, .actions = 12, .observations = 40, .discount = 0.95, .density = 0.1});
}

TEST_P(EachAlgorithm, StopsInsideAnEpoch) {
  const Model model = explosive_model();
  std::atomic<int> polls = 0;
  const Limits limits{.memory_bytes = 4'000'000'000, .interrupted = [&] { return ++polls > 100; }};
  const Result result = solve(model, {.limits = limits, .horizon = 3}, GetParam());
  EXPECT_EQ(result.stop_reason, GetParam().algorithm == kEnumeration ? StopReason::kMemoryLimit
                                                                     : StopReason::kInterrupted);
  EXPECT_LT(result.iterations, 3);
  EXPECT_LE(test::largest_unearned_value(model, result.policy), 1e-9);
}

TEST(Exact, IsNoLooserThanTheInformedBoundWhenCutShort) {
  const Model model = test::random_model(2, {.discount = 0.99});
  const double informed =
      start_value(to_policy(fast_informed_bound(model, std::nullopt, {1e-9}), false), model);
  const Result result = solve(model, {.limits = {.iterations = 1}});
  EXPECT_LE(upper(result), informed + 1e-3);
  expect_valid(model, result, lower(solve(model, {.limits = {.gap = 1e-3}})), 1e-3);
}

TEST(Exact, HasNotConvergedWhileOnlyTheInformedBoundMeetsTheLowerOne) {
  // The start is a state that nothing leaves or pays in; elsewhere there is much left to solve.
  const std::string text =
      "discount: 0.99 values: reward states: 3 actions: 2 observations: 1 start: 1 0 0\n"
      "T: * identity O: * uniform R: 0 : 1 : * : * 1 R: 1 : 2 : * : * 2";
  const Model model = parse_model(text, "stuck").model;
  const Result result = solve(model, {.limits = {.iterations = 1}});
  EXPECT_NEAR(upper(result), 0, 1e-3);
  EXPECT_EQ(result.stop_reason, StopReason::kIterationLimit);
}

TEST(Exact, BoundsRandomModelsWithoutAHorizon) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    const Model model =
        test::random_model(seed, {.states = 2, .visible_values = 1 + static_cast<Index>(seed % 2)});
    const double optimum = lower(solve(model, {.limits = {.gap = 1e-9}, .horizon = 34}));
    expect_solved(model, solve(model, {}), optimum, 1e-8);
    expect_valid(model, solve(model, {}, {.epsilon = 0.05}), optimum, 1e-8);
  }
}

TEST(Exact, ContinuesFromTerminalValues) {
  const Model model = test::random_model(7, {.discount = 0.9, .density = 1});
  Request rest{.horizon = 3};
  for (const Result first = solve(model, {.horizon = 2});
       const Node& node : first.policy.first_stage().nodes) {
    rest.terminal_values.push_back(node.values);
  }
  const double optimum = test::brute_force_value(model, 5);
  EXPECT_NEAR(lower(solve(model, rest)), optimum, 1e-6);

  for (std::int64_t epochs = 0; epochs < 3; ++epochs) {
    rest.limits.iterations = epochs;
    const Result result = solve(model, rest);
    EXPECT_LE(lower(result), optimum);
    EXPECT_GE(upper(result), optimum);
    EXPECT_NEAR(start_value(result.policy, model), lower(result), 1e-12);
    EXPECT_EQ(result.stop_reason, StopReason::kIterationLimit);
  }
}

TEST(Exact, SolvesEveryStepOfAHorizonWhoseEndHardlyCounts) {
  const Result result =
      solve(test::random_model(2, {.states = 2, .discount = 0.1}), {.horizon = 50});
  EXPECT_EQ(result.iterations, 50);
}

TEST(Exact, RepeatsItsChoicesOnceOnlyAConstantChanges) {
  ModelData data = project_model("problems/tiger.pomdp").data();
  data.discount = 1;
  const Model model(std::move(data));
  // Solving all of these steps afresh would take far more work.
  const Result result = solve(model, {.horizon = 2000}, {.work_limit = 100'000'000});
  expect_valid(model, result, lower(solve(model, {.limits = {.gap = 1e-7}, .horizon = 2000})),
               1e-7);
  EXPECT_EQ(result.iterations, 2000);
  EXPECT_EQ(result.stop_reason, StopReason::kConverged);
}

/// Tiger at discount 1, where opening a door ends the episode. Later lines override earlier ones.
Model episodic_tiger(const std::string& changes = "") {
  return parse_model(R"(discount: 1
      values: reward
      states: left right out
      actions: listen open-left open-right
      observations: hear-left hear-right
      start: 0.5 0.5 0
      T: * : * : out 1
      T: listen identity
      O: * uniform
      O: listen : left 0.85 0.15
      O: listen : right 0.15 0.85
      R: listen : * : * : * -1
      R: open-left : left : * : * -100
      R: open-left : right : * : * 10
      R: open-right : left : * : * 10
      R: open-right : right : * : * -100
      R: * : out : * : * 0
      )" + changes,
                     "tiger")
      .model;
}

TEST(ExactUndiscounted, SolvesAModelWithAGoal) {
  // Listening until one side leads by n is a gambler's ruin, which is best for n = 3.
  const double wrong = 1 / (1 + std::pow(0.85 / 0.15, 3));
  const double optimum = 10 - 110 * wrong - 3 * (1 - 2 * wrong) / 0.7;
  const Model model = episodic_tiger();
  expect_solved(model, solve(model, {}), optimum);
  for (std::int64_t epochs = 0; epochs < 12; ++epochs) {
    const Result result = solve(model, {.limits = {.iterations = epochs}});
    EXPECT_LE(lower(result), optimum + 1e-9);
    EXPECT_GE(upper(result), optimum - 1e-9);
  }
}

TEST(ExactUndiscounted, DoesNotWaitForEverWhereWaitingIsFree) {
  const Model seeing = episodic_tiger("R: listen : * : * : * 0\nO: listen\n1 0\n0 1\n1 0\n");
  expect_solved(seeing, solve(seeing, {}), 10);

  // Listening teaches nothing, but value iteration from above cannot show that.
  const Model deaf = episodic_tiger(
      "R: listen : * : * : * 0\nO: listen uniform\nR: open-left : left : * : * -2\n");
  const Result result = solve(deaf, {});
  expect_valid(deaf, result, 4);
  EXPECT_NEAR(lower(result), 4, 1e-9);
  EXPECT_EQ(result.stop_reason, StopReason::kStalled);
}

TEST(ExactUndiscounted, PaysToLeaveWhereWaitingIsCheap) {
  // At discount 0.99, listening for ever would cost less than either door.
  const Model model = episodic_tiger(
      "R: open-left : left : * : * -900\nR: open-left : right : * : * -500\n"
      "R: open-right : left : * : * -500\nR: open-right : right : * : * -900\n");
  const Result result = solve(model, {.limits = {.iterations = 30}});
  EXPECT_GE(lower(result), -510);
  EXPECT_LE(upper(result), -500);
}

std::string refusal(const Model& model) {
  try {
    require_finite_total(model);
  } catch (const DiscountError& error) {
    return error.what();
  }
  return "";
}

TEST(ExactUndiscounted, RefusesAValueThatIsNotFinite) {
  const auto says = [](const Model& model, const std::string& cause) {
    return refusal(model).find(cause) != std::string::npos;
  };
  EXPECT_TRUE(says(project_model("tests/cases/err_discount_1_unbounded.pomdp"),
                   "keep mounting up along the cycle"));
  EXPECT_TRUE(says(episodic_tiger("R: listen : left : * : * 1\n"),
                   "along the cycle left (listen) -> left"));
  EXPECT_TRUE(says(episodic_tiger("T: listen\n0 1 0\n1 0 0\n0 0 1\nR: listen : left : * : * 2\n"),
                   "grows or swings"));
  EXPECT_TRUE(says(episodic_tiger("T: * : left 1 0 0\nR: * : left : * : * -1\n"), "sure to reach"));
}

TEST(ExactUndiscounted, AvoidsATrapOnlyIfItCanBeSeen) {
  const std::string doors = R"(discount: 1
      values: cost
      states: left right out trap
      actions: look go-left go-right
      observations: 2
      start: 0.5 0.5 0 0
      T: * identity
      T: go-left : left 0 0 1 0
      T: go-left : right 0 0 0 1
      T: go-right : left 0 0 0 1
      T: go-right : right 0 0 1 0
      O: * : * 1 0
      R: * : * : * : * 1
      R: * : out : * : * 0
      )";
  const Result result = solve(parse_model(doors + "O: look : right 0 1", "doors").model, {});
  EXPECT_NEAR(lower(result), -2, 1e-9);
  EXPECT_NEAR(upper(result), -2, 1e-6);
  EXPECT_NE(
      refusal(
          parse_model(doors + "O: look : right 0.1 0.9\nO: look : left 0.9 0.1", "doors").model),
      "");
}

}  // namespace
}  // namespace pinch
