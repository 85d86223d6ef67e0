// The pinch method without a discount, with terminal values, and with a very long horizon.
#include <cmath>
#include <string>

#include <gmock/gmock.h>

#include "controllers/policy_value.hpp"
#include "pinch/certificate.hpp"
#include "pinch/model_file.hpp"
#include "pinch/solve.hpp"
#include "policy/controller.hpp"
#include "solvers/controllers/shrink.hpp"
#include "support/goal_models.hpp"
#include "support/paths.hpp"
#include "support/reference.hpp"

namespace pinch {
namespace {

using test::kGoalModelError;

Result run(const Model& model, const char* method, Request request = {}) {
  return solve(model, find_method(method), std::move(request));
}

Model goal_model(std::uint64_t seed) {
  return test::random_goal_model(seed, static_cast<test::Signs>(seed % 3));
}

Result certified(const Model& model, std::int64_t rounds,
                 std::shared_ptr<const Certificate> resume = {}) {
  return run(model, "pinch",
             {.limits = {.iterations = rounds}, .certify = true, .resume = std::move(resume)});
}

TEST(TotalRewardSearch, EnclosesTheBruteForceTotalAndClosesOnIt) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = goal_model(seed);
    const double total = test::brute_force_total(model);
    const Result result = run(model, "pinch", {.limits = {.gap = 1e-4, .iterations = 300}});
    EXPECT_EQ(result.stop_reason, StopReason::kConverged);
    EXPECT_LE(*result.bounds.lower, total + kGoalModelError);
    EXPECT_GE(*result.bounds.upper, total - kGoalModelError);
    EXPECT_GE(exact_return(model, result.policy), *result.bounds.lower - 1e-9);

    const double informed = *run(model, "fib").bounds.upper;
    EXPECT_GE(informed, *result.bounds.lower);
    EXPECT_GE(*run(model, "qmdp").bounds.upper, informed - 1e-6);
  }
}

// The first two totals follow from the comments in their files; the last was worked out without a
// solver.
TEST(TotalRewardSearch, SolvesSlowGoalsFreeLooksAndShortEpisodes) {
  for (const auto& [name, total] :
       {std::pair{"slow_goal", 1e5}, {"free_look", 1.0}, {"menu_discount_1", -21.865685}}) {
    SCOPED_TRACE(name);
    const Result result = run(
        read_model(test::project_file(std::string("tests/hard/") + name + ".pomdp")).model, "auto");
    EXPECT_EQ(result.stop_reason, StopReason::kConverged);
    EXPECT_NEAR(*result.bounds.lower, total, 1.1e-6 * std::abs(total));
    EXPECT_GE(*result.bounds.upper, total - 1e-5);
  }
}

TEST(TotalRewardSearch, CertifiesAndResumes) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = goal_model(seed);
    const Result first = certified(model, 2);
    ASSERT_TRUE(first.certificate);
    const auto [lower, upper] = verify(model, *first.certificate);
    EXPECT_NEAR(lower, *first.bounds.lower, 1e-9);
    EXPECT_NEAR(upper, *first.bounds.upper, 1e-7);

    const Result later = certified(model, 10, first.certificate);
    EXPECT_NO_THROW(verify(model, *later.certificate));
    EXPECT_LE(*later.bounds.gap(), *first.bounds.gap());
  }
}

TEST(TotalRewardSearch, AnAlteredCertificateProvesNothingFalse) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = goal_model(seed);
    const double total = test::brute_force_total(model);
    const Certificate honest = *certified(model, 10).certificate;

    // Without a discount, a shift of every value leaves each backup as it was.
    Certificate raised = honest;
    raised.lower += 1;
    for (Node& node : raised.policy.stages[0].nodes) {
      for (double& value : node.values) value += 1;
    }
    Certificate lowered = honest;
    lowered.upper -= 1;
    for (double& value : lowered.corners) value -= 1;
    for (Certificate::Expansion& expansion : lowered.expansions) expansion.value -= 1;
    // A node that waits for ever is consistent with any value.
    Certificate waiting = honest;
    waiting.lower = total + 1;
    waiting.policy = stationary_policy(
        model.states(), {{0, kWhole, {total + 1, total + 1, total + 1, 0}, links_to(model, 0)}});

    for (const Certificate& altered : {raised, lowered, waiting}) {
      EXPECT_THROW(verify(model, altered), Refuted);
    }
  }
}

TEST(TotalRewardSearch, ShrinksToAControllerThatEarnsItsTotal) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = goal_model(seed);
    const Result result =
        solve_and_shrink(model, {.limits = {.iterations = 20}}, 2, [&](Request request) {
          return run(model, "pinch", std::move(request));
        }).result;
    EXPECT_LE(result.policy.first_stage().nodes.size(), 2);
    EXPECT_NEAR(exact_return(model, result.policy), *result.bounds.lower, 1e-5);
  }
}

TEST(Horizon, TerminalValuesGiveWhatExactSolvingDoes) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = test::random_model(seed, {.states = 3,
                                                  .discount = seed % 2 == 0 ? 1 : 0.9,
                                                  .visible_values = seed % 3 == 0 ? 2U : 1U});
    Random random(seed);
    Request request{.horizon = 1 + seed % 4, .terminal_values = {{}}};
    for (Index state = 0; state < model.states(); ++state) {
      request.terminal_values[0].push_back(20 * random.uniform() - 15);
    }
    const double value = *run(model, "incprune", request).bounds.lower;
    const Result result = run(model, "pinch", request);
    EXPECT_NEAR(*result.bounds.lower, value, 1e-4);
    EXPECT_NEAR(*result.bounds.upper, value, 1e-4);
    EXPECT_GE(*run(model, "fib", request).bounds.upper, value - 1e-9);
    EXPECT_LE(*run(model, "blind", request).bounds.lower, value + 1e-5);
  }
}

TEST(Horizon, OneThatTheDiscountOutlastsNeedsNoPolicyForEachStep) {
  const Model tiger = read_model(test::project_file("problems/tiger.pomdp")).model;
  const Result result = run(tiger, "auto", {.horizon = 1'000'000});
  EXPECT_NEAR(*result.bounds.lower, 19.371368, 2e-5);
  EXPECT_EQ(result.policy.stages.size(), 1);
  EXPECT_EQ(run(tiger, "pinch", {.limits = {.gap = 1}, .horizon = 200}).policy.stages.size(), 200);
}

TEST(Horizon, OneThatCannotFitIsRefusedBeforeAnyWork) {
  const Model model = test::random_model(1, {.states = 200, .discount = 1, .density = 0.02});
  EXPECT_THAT(
      [&] { run(model, "pinch", {.limits = {.memory_bytes = 700 << 20}, .horizon = 20'000}); },
      testing::ThrowsMessage<InputError>(testing::HasSubstr("needs at least")));
}

}  // namespace
}  // namespace pinch
