// Penalties that only forbid actions, of any size and number, cost exact solving no precision.
#include <cmath>

#include <gtest/gtest.h>

#include "pinch/solve.hpp"
#include "support/reference.hpp"

namespace pinch {
namespace {

/// Each action is forbidden somewhere, but the agent sees enough to keep clear of that.
Model without_safe_action(std::uint64_t seed, double size, double discount) {
  ModelData data = test::random_model_data(
      seed, {.states = 2, .actions = 3, .discount = discount, .visible_values = 2});
  for (const std::size_t cell : {0, 1, 4, 5, 10, 11}) data.rewards[cell] = -size;
  return Model(std::move(data));
}

/// Good policies avoid every penalty, so the value stays of the size of the real rewards.
Model with_penalties(std::uint64_t seed, double size, double discount) {
  if (seed % 2 == 1) return without_safe_action(seed, size, discount);
  ModelData data = test::random_model_data(
      seed, {.states = 3, .actions = 4, .discount = discount, .density = 0.4});
  Random random(seed);
  const Index tenths_forbidden = 2 + seed % 9;
  // The first action stays allowed.
  for (std::size_t cell = 3; cell < data.rewards.size(); ++cell) {
    if (random.below(10) < tenths_forbidden) data.rewards[cell] = -size * (1 + random.below(1000));
  }
  return Model(std::move(data));
}

TEST(ExactPenalties, AHorizonsValueIsThatOfBruteForce) {
  for (const char* method : {"incprune", "witness", "enum", "onepass", "twopass", "linsup"}) {
    for (const double size : {1e3, 1e8, 1e13, 1e30, 1e96}) {
      for (std::uint64_t seed = 0; seed < 18; ++seed) {
        SCOPED_TRACE(testing::Message() << method << ", size " << size << ", seed " << seed);
        const Model model = with_penalties(seed, size, 0.9);
        const double value = test::brute_force_value(model, 4);
        const Bounds bounds =
            solve(model, find_method(method), {.limits = {.gap = 1e-7}, .horizon = 4}).bounds;
        EXPECT_NEAR(bounds.lower.value_or(kInfinity), value, 1e-5);
        EXPECT_NEAR(bounds.upper.value_or(kInfinity), value, 1e-5);
      }
    }
  }
}

TEST(ExactPenalties, TheirSizeDoesNotChangeADiscountedValue) {
  for (std::uint64_t seed = 0; seed < 18; ++seed) {
    const auto bounds_at = [&](double size) {
      const Request request{.limits = {.gap = 1e-7, .iterations = 100}};
      return solve(with_penalties(seed, size, 0.5), find_method("incprune"), request).bounds;
    };
    const double value = bounds_at(1e8).lower.value_or(kInfinity);
    for (const double size : {1e10, 1e13, 1e15, 1e17, 1e30, 1e90, 1e96}) {
      SCOPED_TRACE(testing::Message() << "size " << size << ", seed " << seed);
      const Bounds bounds = bounds_at(size);
      EXPECT_NEAR(bounds.lower.value_or(kInfinity), value, 1e-5);
      EXPECT_NEAR(bounds.upper.value_or(kInfinity), value, 1e-5);
    }
  }
}

}  // namespace
}  // namespace pinch
