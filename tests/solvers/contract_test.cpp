// What every method in the registry must do, as far as its traits say.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <string>

#include <gtest/gtest.h>

#include "base/parallel.hpp"
#include "controllers/controller_search.hpp"
#include "controllers/policy_value.hpp"
#include "io/policies/policy_file.hpp"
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

constexpr double kRounding = 1e-9;

/// Small enough to brute-force, and varied in sparsity, blocks and roots.
Model small_model(std::uint64_t seed, double discount) {
  return test::random_model(seed, {.states = static_cast<Index>(2 + seed % 3),
                                   .actions = 2,
                                   .discount = discount,
                                   .density = seed % 2 == 0 ? 0.3 : 0.9,
                                   .visible_values = seed % 6 == 3 ? 2U : 1U});
}

struct Interval {
  double least;
  double most;
};

/// Rewards lie in [-1, 1], which bounds what the steps beyond the search can add.
Interval optimum(const Model& model) {
  const Index steps = model.data().visible_values == 1 ? 7 : 5;
  const double value = test::brute_force_value(model, steps);
  const double rest = std::pow(model.discount(), steps) / (1 - model.discount());
  return {value - rest, value + rest};
}

class Contract : public testing::TestWithParam<std::string> {
 protected:
  const Method method_ = find_method(GetParam());

  void expect_promises_kept(const Model& model, const Result& result, Interval value) const {
    const auto& [lower, upper] = result.bounds;
    EXPECT_TRUE(lower || !method_.traits.lower_bound);
    EXPECT_TRUE(upper || !method_.traits.upper_bound);
    EXPECT_GE(upper.value_or(kInfinity), value.least - kRounding);
    if (!lower) return;
    EXPECT_LE(*lower, value.most + kRounding);
    EXPECT_LE(*lower, start_value(result.policy, model) + kRounding);
    const auto* stochastic = std::get_if<StochasticController>(&result.policy.form);
    if (stochastic != nullptr && stochastic->horizon) {
      EXPECT_LE(*lower, exact_return(model, result.policy) + kRounding);
    } else {
      EXPECT_LE(test::largest_unearned_value(model, result.policy), kRounding);
    }
  }
};

TEST_P(Contract, BoundsEncloseTheBruteForceValue) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = small_model(seed, 0.3);
    const Result result = solve(model, method_, {.limits = {.gap = 1e-3, .iterations = 300}});
    expect_promises_kept(model, result, optimum(model));
    if (method_.traits.closes_gap) {
      EXPECT_EQ(result.stop_reason, StopReason::kConverged);
      EXPECT_LE(result.bounds.gap().value_or(kInfinity), 1e-3);
    }
  }
}

TEST_P(Contract, BoundsEncloseTheValuesOfAwkwardModels) {
  for (const test::Row& row : test::read_table(test::project_file("tests/cases/expected.tsv"))) {
    if (row.at("outcome") != "value" || row.at("horizon") != "inf") continue;
    SCOPED_TRACE(row.at("file"));
    const Model model = read_model(test::project_file("tests/cases/" + row.at("file"))).model;
    if (model.discount() == 1) continue;
    const double value = std::stod(row.at("value_or_line"));
    const Result result = solve(model, method_, {.limits = {.iterations = 15}});
    const auto [lower, upper] = result.bounds.in_own_units(model);
    EXPECT_LE(lower.value_or(value), value + 1e-9 * std::abs(value));
    EXPECT_GE(upper.value_or(value), value - 1e-9 * std::abs(value));
  }
}

TEST_P(Contract, EndsThoughTheGapCannotBeReached) {
  const Model model = read_model(test::project_file("problems/crying-baby.pomdp")).model;
  const Result result = solve(model, method_, {.limits = {.gap = 0, .iterations = 20'000}});
  EXPECT_NE(result.stop_reason, StopReason::kIterationLimit);
  expect_promises_kept(model, result, {-16.3054833, -16.3054832});
}

TEST_P(Contract, ItsPolicyReloadsAndPlaysAlike) {
  const test::TempFolder folder;
  for (const std::uint64_t seed : {1, 3}) {
    SCOPED_TRACE(seed);
    const Model model = small_model(seed, 0.6);
    const Result result = solve(model, method_, {.limits = {.gap = 1e-2, .iterations = 5}});
    write_policy(folder / "policy.json", PolicyFormat::kJson, result.policy, model, "model");
    const Policy reloaded = read_policy(folder / "policy.json", model);
    // Reading a stochastic controller renormalises it, which may change last digits.
    if (!std::holds_alternative<StochasticController>(reloaded.form)) {
      EXPECT_TRUE(reloaded == result.policy);
    }

    const SimulationOptions options{.episodes = 300, .steps = 16};
    const Statistics returns = simulate(model, policy_player(model, reloaded), options);
    EXPECT_EQ(returns.mean(), simulate(model, policy_player(model, result.policy), options).mean());
    const double noise = 4 * returns.standard_error() + 1e-3;
    EXPECT_GE(returns.mean(), result.bounds.lower.value_or(-kInfinity) - noise);
    EXPECT_LE(returns.mean(), result.bounds.upper.value_or(kInfinity) + noise);
  }
}

TEST_P(Contract, ItsPolicyShrinksToAnEarnedController) {
  const auto run = [&](const Model& model, Limits limits, Index nodes) {
    const auto [result, lost] = solve_and_shrink(
        model, {.limits = std::move(limits)}, nodes,
        [&](Request request) { return solve(model, method_, std::move(request)); });
    EXPECT_LE(node_count(result.policy), nodes);
    EXPECT_TRUE(result.bounds.lower);
    EXPECT_TRUE(lost || !method_.traits.lower_bound);
    expect_promises_kept(model, result, optimum(model));
  };
  run(small_model(1, 0.4), {.iterations = 5}, 2);
  run(small_model(3, 0.4), {.iterations = 5}, 1);
  run(small_model(1, 0.4), {.seconds = 0}, 2);
}

TEST_P(Contract, SolvesOrRefusesAHorizon) {
  if (!method_.traits.horizon) {
    EXPECT_THROW(solve(small_model(0, 0.5), method_, {.horizon = 2}), InputError);
    return;
  }
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = small_model(seed, seed < 4 ? 1 : 0.9);
    const auto steps = static_cast<Index>(1 + (seed + seed / 4) % 4);
    const Result result = solve(model, method_, {.horizon = steps});
    const double value = test::brute_force_value(model, steps);
    expect_promises_kept(model, result, {value, value});
    EXPECT_EQ(result.policy.finite, result.policy.has_vectors());
    EXPECT_EQ(result.policy.stages.size(), result.policy.finite ? steps : 1);
    if (method_.traits.closes_gap) {
      EXPECT_LE(result.bounds.gap().value_or(kInfinity), 1e-5);
    }
  }
}

TEST_P(Contract, KeepsItsPromisesWhereverItIsInterrupted) {
  const Model model = small_model(1, 0.4);
  const Interval value = optimum(model);
  const double finite_value = test::brute_force_value(model, 4);
  for (const int allowed : {0, 1, 3, 10, 30, 100, 300}) {
    SCOPED_TRACE(allowed);
    std::atomic<int> checks = 0;
    Request request{.limits = {.interrupted = [&] { return ++checks > allowed; }}};
    const Result result = solve(model, method_, request);
    expect_promises_kept(model, result, value);
    if (!method_.traits.horizon) continue;
    checks = 0;
    request.horizon = 4;
    expect_promises_kept(model, solve(model, method_, request), {finite_value, finite_value});
  }
}

TEST_P(Contract, NamesTheLimitThatStoppedIt) {
  const Model model = small_model(1, 0.4);
  const Interval value = optimum(model);
  const auto expect_stop = [&](Limits limits, StopReason reason) {
    const Result result = solve(model, method_, {.limits = std::move(limits)});
    expect_promises_kept(model, result, value);
    if (result.stop_reason == reason) return;
    // A method with nothing to cut short may finish instead.
    EXPECT_TRUE(result.stop_reason == StopReason::kConverged ||
                result.stop_reason == StopReason::kStalled);
    EXPECT_TRUE(result.policy == solve(model, method_, {}).policy);
  };
  expect_stop({.interrupted = [] { return true; }}, StopReason::kInterrupted);
  expect_stop({.seconds = 0}, StopReason::kTimeLimit);
  expect_stop({.memory_bytes = 1}, StopReason::kMemoryLimit);
  EXPECT_LE(solve(model, method_, {.limits = {.iterations = 1}}).iterations, 1);
}

TEST_P(Contract, GivesTheSamePolicyOnAnyNumberOfThreads) {
  const Model model = test::random_model(7, {.states = 5, .discount = 0.9, .density = 0.5});
  const Request request{.limits = {.iterations = method_.traits.exact ? 3 : 12}, .seed = 3};
  Result alone;
  Result together;
  with_threads(1, [&] { alone = solve(model, method_, request); });
  with_threads(2, [&] { together = solve(model, method_, request); });
  EXPECT_TRUE(alone.policy == together.policy);
  EXPECT_EQ(alone.bounds.lower, together.bounds.lower);
  EXPECT_EQ(alone.bounds.upper, together.bounds.upper);
}

TEST_P(Contract, MakesOrRefusesACertificate) {
  const Request request{.limits = {.iterations = 1}, .certify = true};
  if (method_.traits.certificates) {
    EXPECT_TRUE(solve(small_model(0, 0.5), method_, request).certificate);
  } else {
    EXPECT_THROW(solve(small_model(0, 0.5), method_, request), InputError);
  }
}

TEST_P(Contract, RefusesAValueWithoutBound) {
  ModelData data = test::random_model_data(1, {.discount = 1});
  std::fill(data.rewards.begin(), data.rewards.end(), 1);
  EXPECT_THROW(solve(Model(data), method_, {}), DiscountError);
}

std::vector<std::string> method_names() {
  std::vector<std::string> names;
  for (const Method& method : all_methods()) names.emplace_back(method.name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Registry, Contract, testing::ValuesIn(method_names()),
                         [](const testing::TestParamInfo<std::string>& method) {
                           std::string name = method.param;
                           std::replace(name.begin(), name.end(), '-', '_');
                           return name;
                         });

}  // namespace
}  // namespace pinch
