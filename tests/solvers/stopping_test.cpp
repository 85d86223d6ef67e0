// However a run ends, and wherever, it leaves a policy that earns its lower bound.
#include <algorithm>
#include <atomic>
#include <new>
#include <stdexcept>

#include <gtest/gtest.h>

#include "base/parallel.hpp"
#include "controllers/policy_value.hpp"
#include "pinch/errors.hpp"
#include "pinch/model_file.hpp"
#include "pinch/solve.hpp"
#include "solvers/salvage.hpp"
#include "support/paths.hpp"
#include "support/reference.hpp"

namespace pinch {
namespace {

constexpr double kRounding = 1e-8;

/// `known` comes from a whole run.
void expect_sound(const Model& model, const Result& result, const Bounds& known) {
  const auto& [lower, upper] = result.bounds;
  EXPECT_GE(upper.value_or(kInfinity), known.lower.value_or(kInfinity) - kRounding);
  // Without a discount there is no lower bound until a policy is sure to reach the goal.
  EXPECT_TRUE(lower || model.discount() == 1 || !find_method(result.method).traits.lower_bound);
  if (!lower) return;
  EXPECT_LE(*lower, known.upper.value_or(-kInfinity) + kRounding);
  EXPECT_LE(*lower, start_value(result.policy, model) + kRounding);
  const auto* stochastic = std::get_if<StochasticController>(&result.policy.form);
  if (stochastic != nullptr && stochastic->horizon) {
    EXPECT_LE(*lower, exact_return(model, result.policy) + kRounding);
  } else {
    EXPECT_LE(test::largest_unearned_value(model, result.policy), kRounding);
  }
}

class Stopping : public testing::TestWithParam<std::string> {
 protected:
  /// Stops at the first check, then at ever later ones, until a run ends by itself.
  void stop_at_many_checks(const Model& model, std::optional<Index> horizon, int most) const {
    const Bounds known =
        solve(model, find_method("pinch"), {.limits = {.iterations = 20}, .horizon = horizon})
            .bounds;
    for (int allowed = 0; allowed < most; allowed += 1 + allowed / 4) {
      SCOPED_TRACE(allowed);
      std::atomic<int> checks = 0;
      const Request request{
          .limits = {.iterations = 12, .interrupted = [&] { return ++checks > allowed; }},
          .horizon = horizon};
      with_threads(2, [&] { expect_sound(model, solve(model, method_, request), known); });
      if (checks <= allowed) return;
    }
  }

  const Method method_ = find_method(GetParam());
  /// Large enough that exact updates nest their loops, and are stopped inside them.
  const Model model_ =
      test::random_model(5, {.states = 12, .actions = 4, .observations = 5, .discount = 0.9});
};

TEST_P(Stopping, AtAnyCheckOnTwoThreads) {
  const int most = method_.traits.exact || GetParam() == "auto" ? 150 : 1000;
  stop_at_many_checks(model_, std::nullopt, most);
  if (method_.traits.horizon) stop_at_many_checks(model_, 5, most);
}

TEST(StoppingWithoutDiscount, AtAnyCheckOnTwoThreads) {
  const Model model = read_model(test::project_file("tests/cases/discount_1_goal.pomdp")).model;
  for (const Method& method : all_methods()) {
    if (!method.traits.undiscounted) continue;
    const Bounds known = solve(model, find_method("incprune"), {}).bounds;
    for (int allowed = 0; allowed < 30; ++allowed) {
      SCOPED_TRACE(testing::Message() << method.name << " after " << allowed);
      std::atomic<int> checks = 0;
      const Request request{.limits = {.interrupted = [&] { return ++checks > allowed; }}};
      with_threads(2, [&] { expect_sound(model, solve(model, method, request), known); });
    }
  }
}

TEST_P(Stopping, WhenAnAllocationFailsAtAnyCheck) {
  const Model model = test::random_model(2, {.discount = 0.8});
  const Bounds known = solve(model, find_method("pinch"), {.limits = {.gap = 1e-3}}).bounds;
  for (int failing = 1; failing < 100; failing += 1 + failing / 2) {
    SCOPED_TRACE(failing);
    std::atomic<int> checks = 0;
    const auto check = [&] { return ++checks == failing ? throw std::bad_alloc() : false; };
    with_threads(2, [&] {
      const auto [result, bug] =
          solve_or_salvage(model, method_, {.limits = {.iterations = 4, .interrupted = check}});
      EXPECT_FALSE(bug);
      expect_sound(model, result, known);
    });
    if (checks < failing) return;
  }
}

std::vector<std::string> method_names() {
  std::vector<std::string> names;
  for (const Method& method : all_methods()) names.emplace_back(method.name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(EveryMethod, Stopping, testing::ValuesIn(method_names()),
                         [](const testing::TestParamInfo<std::string>& method) {
                           std::string name = method.param;
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

/// Runs `pinch` until its report of this iteration throws.
template <typename Failure>
Salvaged failing_at(const Model& model, std::int64_t iteration, const Failure& failure) {
  Request request;
  request.on_progress = [&](const Progress& progress) {
    if (progress.iteration == iteration) throw failure;
  };
  return solve_or_salvage(model, find_method("pinch"), request);
}

TEST(Salvage, RecoversThePolicyFromBeforeTheFailure) {
  const Model model = test::random_model(5, {.states = 12, .observations = 5, .discount = 0.9});
  const Policy sixth = solve(model, find_method("pinch"), {.limits = {.iterations = 6}}).policy;

  const Salvaged starved = failing_at(model, 6, std::bad_alloc());
  EXPECT_EQ(starved.result.stop_reason, StopReason::kMemoryLimit);
  EXPECT_TRUE(starved.result.policy == sixth);

  const Salvaged broken = failing_at(model, 7, InternalError("a check failed"));
  EXPECT_TRUE(broken.result.policy == sixth);
  ASSERT_TRUE(broken.bug);
  EXPECT_THROW(std::rethrow_exception(broken.bug), InternalError);

  EXPECT_THROW(failing_at(model, 0, std::logic_error("no policy yet")), std::logic_error);
  EXPECT_THROW(failing_at(model, 3, InputError("refused")), InputError);
}

}  // namespace
}  // namespace pinch
