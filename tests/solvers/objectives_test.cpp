// The pinch method without a discount, with terminal values, and with a very long horizon.
#include <cmath>
#include <string>

#include <gmock/gmock.h>

#include "controllers/policy_value.hpp"
#include "controllers/repeated_controller.hpp"
#include "model/goals.hpp"
#include "pinch/pinch.hpp"
#include "policy/controller.hpp"
#include "solvers/controllers/shrink.hpp"
#include "solvers/shared/horizon.hpp"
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
  const Request request{.limits = {.memory_bytes = 700 << 20}, .horizon = 20'000, .certify = true};
  EXPECT_THAT([&] { run(model, "pinch", request); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("needs at least")));
}

/// Seeded models with and without a discount, a visible part and terminal values.
std::pair<Model, Request> horizon_problem(std::uint64_t seed, Index horizon) {
  Model model = test::random_model(seed, {.states = 2,
                                          .actions = 2,
                                          .discount = seed % 2 == 0 ? 1 : 0.98,
                                          .visible_values = seed % 3 == 0 ? 2U : 1U});
  Request request{.horizon = horizon};
  if (seed % 4 < 2) return {std::move(model), request};
  Random random(seed);
  request.terminal_values = {std::vector<double>(model.states())};
  for (double& value : request.terminal_values[0]) value = 20 * random.uniform() - 15;
  return {std::move(model), request};
}

TEST(Horizon, ALongOneIsEnclosedAfterAnyRoundAndClosedInTheEnd) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    auto [model, request] = horizon_problem(seed, 30);
    const Bounds exact = run(model, "incprune", request).bounds;
    request.limits.gap = 1e-3;
    for (const std::int64_t rounds : {1, 3, 10, 5000}) {
      request.limits.iterations = rounds;
      const Result result = run(model, "pinch", request);
      EXPECT_LE(*result.bounds.lower, *exact.upper + 1e-9);
      EXPECT_GE(*result.bounds.upper, *exact.lower - 1e-9);
      EXPECT_NEAR(start_value(result.policy, model), *result.bounds.lower, 1e-9);
      if (rounds == 5000) {
        EXPECT_EQ(result.stop_reason, StopReason::kConverged);
      }
    }
  }
}

TEST(Horizon, AVeryLongOneGetsOneControllerThatEarnsItsBound) {
  const Model tiger =
      with_discount(read_model(test::project_file("problems/tiger.pomdp")).model, 1);
  const Result result = run(
      tiger, "pinch", {.limits = {.relative_gap = 1e-3, .iterations = 2000}, .horizon = 50'000});
  EXPECT_EQ(result.stop_reason, StopReason::kConverged);
  ASSERT_TRUE(std::holds_alternative<RepeatedController>(result.policy.form));
  EXPECT_LT(result.policy.first_stage().nodes.size(), 100);
  const double earned = exact_return(tiger, result.policy);
  EXPECT_GE(earned, *result.bounds.lower - 1e-6);
  EXPECT_LE(earned, *result.bounds.upper);
  EXPECT_EQ(policy_player(tiger, result.policy).horizon, 50'000);
}

TEST(Horizon, ARepeatedControllerIsWorthNoMoreThanItsStagesAndSurvivesAFile) {
  const test::TempFolder folder;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const auto [model, request] = horizon_problem(seed, 60);
    const Policy controller =
        run(with_discount(model, 0.8), "pinch", {.limits = {.iterations = 5}}).policy;
    const Policy policy = repeated(model, controller, *ending_of(request), {.tolerance = 0.01});
    const Policy staged = in_stages(model, policy);
    EXPECT_LE(start_value(policy, model), start_value(staged, model) + 1e-9);
    EXPECT_GE(start_value(policy, model), start_value(staged, model) - 0.01);
    if (request.terminal_values.empty()) {
      EXPECT_LE(test::largest_unearned_value(model, staged), 1e-9);
    }
    write_policy(folder / "policy.json", PolicyFormat::kJson, policy, model, "model");
    EXPECT_TRUE(read_policy(folder / "policy.json", model) == policy);
  }
}

TEST(Horizon, ACertificateCoversTerminalValues) {
  const test::TempFolder folder;
  for (const std::uint64_t seed : {2, 3, 6, 7}) {
    SCOPED_TRACE(seed);
    auto [model, request] = horizon_problem(seed, 4);
    const double value = *run(model, "incprune", request).bounds.lower;
    request.certify = true;
    write_certificate(folder / "proof", *run(model, "pinch", request).certificate, model);
    Certificate certificate = read_certificate(folder / "proof", model);
    const auto [lower, upper] = verify(model, certificate);
    EXPECT_NEAR(lower, value, 1e-4);
    EXPECT_NEAR(upper, value, 1e-4);

    request.resume = std::make_shared<Certificate>(certificate);
    EXPECT_NEAR(*run(model, "pinch", request).bounds.upper, value, 1e-4);
    for (const double shift : {1.0, -2.0}) {
      for (double& terminal : certificate.terminal_values) terminal += shift;
      EXPECT_THROW(verify(model, certificate), Refuted);
    }
    request.terminal_values.clear();
    EXPECT_THROW(run(model, "pinch", request), InputError);
  }
}

TEST(Horizon, ShrinksToAControllerThatEarnsItsBound) {
  for (const std::uint64_t seed : {0, 1, 4, 5}) {
    SCOPED_TRACE(seed);
    const auto problem = horizon_problem(seed, seed < 4 ? 5 : 40);
    const Model& model = problem.first;
    const Result result = solve_and_shrink(model, problem.second, 2, [&](Request request) {
                            return run(model, "auto", std::move(request));
                          }).result;
    EXPECT_LE(result.policy.first_stage().nodes.size(), 2);
    EXPECT_NEAR(exact_return(model, result.policy), *result.bounds.lower, 1e-5);
  }
}

TEST(Memoryless, EarnsItsTotalAtDiscountOne) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = goal_model(seed);
    const Result result = run(model, "memoryless", {.limits = {.iterations = 2}});
    ASSERT_TRUE(result.bounds.lower);
    EXPECT_LE(*result.bounds.lower, test::brute_force_total(model) + kGoalModelError);
    EXPECT_NEAR(exact_return(model, result.policy), *result.bounds.lower, 1e-4);
  }
}

TEST(Memoryless, EarnsItsBoundInAHorizon) {
  for (const std::uint64_t seed : {0, 1, 4, 5}) {
    SCOPED_TRACE(seed);
    const auto [model, request] = horizon_problem(seed, 7);
    const Result result = run(model, "memoryless", request);
    const Player player = policy_player(model, result.policy);
    EXPECT_NEAR(simulate(model, {&player, 1}, {.episodes = 2}).means[0].exact.value_or(kInfinity),
                *result.bounds.lower, 1e-5);
  }
}

}  // namespace
}  // namespace pinch
