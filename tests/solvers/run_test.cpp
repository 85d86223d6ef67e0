// The default gap, and the reason that a run gives for stopping.
#include "solvers/run.hpp"

#include <cmath>
#include <string>

#include <gtest/gtest.h>

#include "pinch/model_file.hpp"
#include "pinch/random.hpp"
#include "pinch/solve.hpp"
#include "support/paths.hpp"
#include "support/reference.hpp"

namespace pinch {
namespace {

Model model_in(const std::string& path) { return read_model(test::project_file(path)).model; }

/// Adds actions that do as the first does, for a penalty that differs by state.
ModelData with_forbidden_actions(const ModelData& plain, Index count, double size, Random& random) {
  ModelData data = plain;
  data.actions = Names(plain.actions.size() + count);
  for (Index action = 0; action < count; ++action) {
    for (Index state = 0; state < plain.states.size(); ++state) {
      data.transitions.add_row(plain.transitions.row(state));
      data.emissions.add_row(plain.emissions.row(state));
      data.rewards.push_back(-size * (1 + 9 * random.uniform()));
    }
  }
  return data;
}

TEST(DefaultGap, SeveralPenaltiesDoNotOutvoteTheRewards) {
  const Model model = model_in("tests/faults/forbidden.pomdp");
  for (const char* method : {"auto", "pinch", "sarsop", "incprune", "policy-iteration"}) {
    SCOPED_TRACE(method);
    const Result result = solve(model, find_method(method), {});
    EXPECT_EQ(result.stop_reason, StopReason::kConverged);
    // Three steps and a collection, for ever.
    EXPECT_NEAR(*result.bounds.lower, std::pow(0.95, 3) / (1 - std::pow(0.95, 4)), 1e-5);
  }
}

TEST(DefaultGap, ADiscountNearOneDoesNotLoosenIt) {
  const Result result =
      solve(model_in("tests/faults/loose_default_gap.pomdp"), find_method("auto"), {});
  EXPECT_NEAR(*result.bounds.lower, -3.49975, 1e-5);
  EXPECT_LE(*result.bounds.gap(), 1e-5);
}

TEST(DefaultGap, IgnoresPenaltiesOfAnySizeAndNumberAndAShift) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const ModelData plain = test::random_model_data(seed, {.states = 2, .discount = 0.8});
    ModelData data =
        with_forbidden_actions(plain, 1 + seed % 7, std::pow(10, 4 + random.below(20)), random);
    const double shift = seed % 3 == 0 ? 1e4 : 0;
    for (double& reward : data.rewards) reward += shift;
    Request request;
    if (seed % 4 == 3) request.horizon = 5;
    const double steps = discounted_steps(0.8, request.horizon ? 5 : kInfinity);

    const Method method = find_method(seed % 2 == 0 ? "pinch" : "auto");
    const Result result = solve(Model(data), method, request);
    EXPECT_EQ(result.stop_reason, StopReason::kConverged);
    EXPECT_LE(*result.bounds.gap(), 1e-5);
    EXPECT_NEAR(*result.bounds.lower - shift * steps,
                *solve(Model(plain), method, request).bounds.lower, 1e-5);
  }
}

TEST(RelativeGap, FollowsTheLargerBound) {
  const Model model = test::random_model(3, {.states = 8, .observations = 3, .discount = 0.95});
  const Result result = solve(model, find_method("pinch"), {.limits = {.relative_gap = 0.01}});
  const double size = std::max(std::abs(*result.bounds.lower), std::abs(*result.bounds.upper));
  EXPECT_EQ(result.stop_reason, StopReason::kConverged);
  EXPECT_LE(*result.bounds.gap(), 0.01 * size);
  EXPECT_GT(*result.bounds.gap(), 1e-4 * size);
}

TEST(StopReason, OnlyAGapOrAFixedPointConverges) {
  const Model tiger = model_in("problems/tiger.pomdp");
  for (const char* method : {"qmdp", "fib", "blind", "tib", "sawtooth", "triangulation"}) {
    EXPECT_EQ(solve(tiger, find_method(method), {}).stop_reason, StopReason::kConverged) << method;
  }
  for (const char* method : {"perseus", "bpi", "memoryless"}) {
    EXPECT_EQ(solve(tiger, find_method(method), {}).stop_reason, StopReason::kStalled) << method;
  }
  Method coarse = find_method("pbvi");
  coarse.set("granularity", "2");
  EXPECT_EQ(solve(tiger, coarse, {}).stop_reason, StopReason::kStalled);
}

TEST(StopReason, BoundsThatCrossAreAnInternalError) {
  const Model tiger = model_in("problems/tiger.pomdp");
  const pinch::Run run(tiger, {});
  const Policy policy = solve(tiger, find_method("blind"), {}).policy;
  EXPECT_EQ(run.finish(policy, {1 + 1e-15, 1}).bounds.gap(), 0);
  try {
    run.finish(policy, {1.001, 1});
    FAIL();
  } catch (const CrossedBounds& error) {
    EXPECT_TRUE(error.result().policy == policy);
    EXPECT_FALSE(error.result().bounds.lower);
  }
}

}  // namespace
}  // namespace pinch
