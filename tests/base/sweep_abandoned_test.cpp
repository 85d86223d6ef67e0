#include "base/sweep_abandoned.hpp"

#include <cmath>
#include <vector>

#include <gtest/gtest.h>

#include "base/fixed_point.hpp"

namespace pinch::test {
namespace {

TEST(FixedPoint, TakesNothingFromAnAbandonedSweep) {
  for (int whole_sweeps = 0; whole_sweeps < 6; ++whole_sweeps) {
    std::vector<double> values{0, 0};  // The fixed point is {10, 20}.
    int left = whole_sweeps;
    const auto sweep = [&] {
      values[0] = 1 + 0.9 * values[0];
      if (left-- == 0) throw SweepAbandoned();
      values[1] = 2 + 0.9 * values[1];
    };
    const double error = solve_fixed_point(values, 0.9, Side::kAbove, sweep, {});
    if (whole_sweeps == 0) {
      EXPECT_TRUE(std::isinf(error));
      EXPECT_EQ(values, std::vector<double>(2));
    } else {
      EXPECT_GE(values[0], 10);
      EXPECT_NEAR(values[1], 20, 1e-9);
    }
  }
}

}  // namespace
}  // namespace pinch::test
